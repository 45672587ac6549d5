"""The chain watched only while it is in a subset."""

from collections.abc import Mapping, Sequence
from typing import Any

from flint import fmpq

from exactmix import budget
from exactmix.analyses.structure import closed_class_positions
from exactmix.chain.core import Chain, require_chain
from exactmix.chain.space import StateSpace
from exactmix.errors import InvalidInput, Undefined, brief
from exactmix.linalg.connectivity import depths
from exactmix.linalg.solver import solve
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.scalars import Scalar

__all__ = ["watched_chain"]

# For a state of the subset, its probabilities to or from the states outside, by their places.
Crossings = Mapping[int, Mapping[int, Scalar]]


def _excursion_states(chain: Chain, inside: frozenset[int]) -> list[int]:
    """The states outside that the chain can visit between two visits to the subset."""
    reached = depths(chain.matrix, inside)
    for members in closed_class_positions(chain):
        if inside.isdisjoint(members) and members[0] in reached:
            raise Undefined(
                f"the chain can leave the subset for good, by reaching "
                f"{brief(chain.states[members[0]])}; add a state of each such closed class"
            )
    return sorted(reached.keys() - inside)


def _through_outside(
    steps: SparseMatrix, given: Crossings, others: Crossings, *, transposed: bool
) -> dict[tuple[int, int], Scalar]:
    """Apply (I - Q)^-1 to each given vector, and take the product with each of the others."""
    budget.require("watching this subset", memory=100 * len(given) * (steps.size + len(others)))
    sides = [[vector.get(k, fmpq()) for k in range(steps.size)] for vector in given.values()]
    solutions: Sequence[Sequence[Scalar]] = solve(steps, sides, transposed=transposed)
    return {
        (a, b) if transposed else (b, a): sum((solution[k] * p for k, p in other.items()), fmpq())
        for a, solution in zip(given, solutions)
        for b, other in others.items()
    }


def watched_chain(chain: Chain, subset: Any) -> Chain:
    """Return the chain of successive visits to a subset, also called the induced or censored chain.

    Its entry (x, y) is the probability that from x, the first visit to the subset after time 0 is
    at y. The chain must be certain to come back.

    >>> em.watched_chain(em.families.cycle(7), {0, 3}).step(0)
    {0: Fraction(17, 24), 3: Fraction(7, 24)}
    """
    matrix, inside = require_chain(chain).matrix, chain.space.positions(subset)
    if not inside:
        raise InvalidInput("the subset is empty")
    outside = _excursion_states(chain, inside)
    places = {i: place for place, i in enumerate(sorted(inside))}
    outer_places = {i: place for place, i in enumerate(outside)}
    rows = [{places[j]: p for j, p in matrix.row(i) if j in places} for i in places]
    exits: dict[int, dict[int, Scalar]] = {}
    entries: dict[int, dict[int, Scalar]] = {}
    for i in [*places, *outside]:
        for j, p in matrix.row(i):
            if i in places and j not in places:
                exits.setdefault(places[i], {})[outer_places[j]] = p
            elif j in places and i not in places:
                entries.setdefault(places[j], {})[outer_places[i]] = p
    if outside:
        # One system is solved for each state that is left, or each that is entered: the fewer.
        transposed = len(exits) < len(entries)
        given, others = (exits, entries) if transposed else (entries, exits)
        returns = _through_outside(matrix.restricted(outside), given, others, transposed=transposed)
        for (x, y), p in returns.items():
            rows[x][y] = p + rows[x].get(y, 0)
    space = StateSpace(chain.states[i] for i in places)
    labels = {name: frozenset(filter(space.__contains__, m)) for name, m in chain.labels.items()}
    return Chain.assemble(space, SparseMatrix.from_rows(rows), labels)
