"""The lazy version and the time reversal of a chain."""

from exactmix.analyses.long_run import class_stationary_values
from exactmix.analyses.properties import is_reversible
from exactmix.analyses.structure import transient_positions
from exactmix.chain.caching import cached
from exactmix.chain.core import Chain, require_chain
from exactmix.errors import Undefined, brief
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.scalars import Scalar

__all__ = ["lazy", "time_reversal"]


def lazy(chain: Chain) -> Chain:
    """Return the chain (I + P)/2, which stays where it is half of the time.

    >>> em.lazy(em.families.cycle(5)).step(0)
    {0: Fraction(1, 2), 1: Fraction(1, 4), 4: Fraction(1, 4)}
    """
    matrix = require_chain(chain).matrix
    rows = []
    for i, denominator in enumerate(matrix.denominators):
        start, end = matrix.starts[i], matrix.starts[i + 1]
        row = dict(zip(matrix.columns[start:end], matrix.numerators[start:end]))
        row[i] = row.get(i, 0) + denominator
        rows.append(row)
    return Chain.assemble(chain.space, SparseMatrix.from_rows(rows, normalise=True), chain.labels)


@cached
def time_reversal(chain: Chain) -> Chain:
    """Return the chain with entries pi(y) P(y, x) / pi(x), which runs a stationary path backwards.

    Every state must be recurrent. Each closed class is reversed on its own.

    >>> em.time_reversal(em.Chain([[0, 1, 0], [0, 0, 1], [1, 0, 0]])).step(0)
    {2: Fraction(1, 1)}
    """
    if is_reversible(chain):
        return chain
    if transient := transient_positions(chain):
        raise Undefined(
            f"the time reversal divides by pi, which is 0 at the transient state "
            f"{brief(chain.states[transient[0]])}"
        )
    pi = {i: mass for masses in class_stationary_values(chain) for i, mass in masses.items()}
    rows: list[dict[int, Scalar]] = [{} for _ in range(chain.size)]
    for i, mass in pi.items():
        for j, entry in chain.matrix.row(i):
            rows[j][i] = mass * entry / pi[j]
    return Chain.assemble(chain.space, SparseMatrix.from_rows(rows), chain.labels)
