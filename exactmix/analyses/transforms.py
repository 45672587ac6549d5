"""The lazy version and the time reversal of a chain."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from exactmix.analyses.declared.reductions import read_spectrum
from exactmix.analyses.long_run import class_stationary_values, stationary_on_class
from exactmix.analyses.properties import is_reversible
from exactmix.analyses.structure import class_positions, closed_class_positions, transient_positions
from exactmix.chain.caching import cached, inherit
from exactmix.chain.core import Chain, require_chain
from exactmix.chain.declarations import Draw, Lumping, Structure
from exactmix.chain.rules import next_states
from exactmix.chain.space import State
from exactmix.errors import Undefined, brief
from exactmix.linalg.ratios import over_one_denominator
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.reading import exact
from exactmix.numbers.scalars import Number, Scalar

__all__ = ["lazy", "time_reversal"]


def lazy(chain: Chain) -> Chain:
    """Return the chain (I + P)/2, which stays where it is half of the time.

    >>> em.lazy(em.families.cycle(5)).step(0)
    {0: Fraction(1, 2), 1: Fraction(1, 4), 4: Fraction(1, 4)}
    """
    if (structure := require_chain(chain).structure) is not None:
        return Chain.from_structure(Lazy(structure))
    matrix, rows = chain.matrix, []
    for i, denominator in enumerate(matrix.denominators):
        start, end = matrix.starts[i], matrix.starts[i + 1]
        row = dict(zip(matrix.columns[start:end], matrix.numerators[start:end]))
        row[i] = row.get(i, 0) + denominator
        rows.append(row)
    slower = Chain.assemble(chain.space, SparseMatrix.from_rows(rows, normalise=True), chain.labels)
    return inherit(slower, chain, class_positions, closed_class_positions, stationary_on_class)


@dataclass(repr=False)
class Lazy(Structure):
    """The lazy version of a structure. Formulas in t reach it through `without_laziness`."""

    inner: Structure

    def __post_init__(self) -> None:
        self.is_transitive = self.inner.is_transitive
        self.is_reversible = self.inner.is_reversible

    @property
    def size(self) -> int:
        return self.inner.size

    def states(self) -> Iterable[State]:
        return self.inner.states()

    def __contains__(self, state: Any) -> bool:
        return state in self.inner

    def step(self, state: State) -> Iterator[tuple[State, Scalar]]:
        half = fmpq(1, 2)
        yield state, half
        yield from ((y, half * entry) for y, entry in next_states(self.inner.step, state).items())

    def entry(self, x: State, y: State) -> Number:
        return (exact(self.inner.entry(x, y)) + int(x == y)) / 2

    def sample(self, state: State, draw: Draw) -> State:
        return self.inner.sample(state, draw) if draw((False, True)) else state

    def lumping(self, start: State) -> Lumping | None:
        found = self.inner.lumping(start)
        return found and Lumping(lazy(found.chain), found.block)

    def spectrum(self) -> Mapping[Any, int] | None:
        found = read_spectrum(self.inner)
        return found and {(1 + value) / 2: count for value, count in found.items()}

    def alternatives(self) -> str:
        return self.inner.alternatives()

    def __repr__(self) -> str:
        return f"lazy({self.inner!r})"


def without_laziness(structure: Structure) -> tuple[Structure, fmpq]:
    """Return the structure under any laziness, and the chance that a step is one of its own."""
    moving = fmpq(1)
    while isinstance(structure, Lazy):
        structure, moving = structure.inner, moving / 2
    return structure, moving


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
    matrix = chain.matrix
    rows: list[dict[int, Any]] = [{} for _ in range(chain.size)]
    # Row j is the flow into j. Scaling it to add up to 1 spares each entry a division by pi(j).
    for masses in class_stationary_values(chain):
        shares, _ = over_one_denominator([x / matrix.denominators[i] for i, x in masses.items()])
        for i, share in zip(masses, map(int, shares) if matrix.is_rational else shares):
            for k in range(matrix.starts[i], matrix.starts[i + 1]):
                rows[matrix.columns[k]][i] = share * matrix.numerators[k]
    return Chain.assemble(chain.space, SparseMatrix.from_rows(rows, normalise=True), chain.labels)
