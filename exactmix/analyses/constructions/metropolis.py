"""Chains with a given stationary distribution: Metropolis and Glauber."""

from collections.abc import Mapping
from typing import Any

from flint import fmpq

from exactmix.analyses.arguments import normalized, require_listing
from exactmix.chain.core import Chain, assuming_positive, with_matrix
from exactmix.chain.kinds import construction
from exactmix.chain.space import StateSpace
from exactmix.errors import InvalidInput, Undefined, brief
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.public.scalars import Scalar, show, sign

__all__ = ["glauber", "metropolis"]


def _read_weights(space: StateSpace, weights: Any) -> list[Scalar]:
    masses = space.function(weights, weight=True)
    for state, mass in zip(space.states, masses):
        if sign(mass) == -1:
            raise InvalidInput(f"the state {brief(state)} has the negative weight {show(mass)}")
    if not any(masses):
        raise InvalidInput("the weights are all 0")
    return masses


def _holding_the_rest(rows: list[dict[int, Scalar]]) -> SparseMatrix:
    for i, row in enumerate(rows):
        row[i] = fmpq(1) - sum(row.values())
    return SparseMatrix.from_rows(rows)


@construction
def metropolis(chain: Chain, weights: Any = None) -> Chain:
    """Return the chain that proposes by `chain` and is reversible for these weights.

    A proposed move from x to y is accepted with probability min(1, w(y) P(y, x) / (w(x) P(x, y))),
    and always if w(x) = 0. `weights` is a mapping, a function or a list in the order of the states.
    It need not add up to 1, and is uniform if left out. A `RateChain` proposes at its rates.

    >>> tilted = em.metropolis(em.families.cycle(3), [1, 2, 3])
    >>> print(*em.stationary(tilted).values())
    1/6 1/3 1/2
    """
    matrix, states = chain.matrix, chain.states
    # A move is held as a fraction of its own, and again over the long denominator of its row.
    require_listing(
        "listing the Metropolis chain", matrix.size, 5 * len(matrix.columns) // matrix.size
    )
    masses = [fmpq(1)] * matrix.size if weights is None else _read_weights(chain.space, weights)
    rows: list[dict[int, Scalar]] = []
    for i, mass in enumerate(masses):
        row = {j: proposal for j, proposal in matrix.row(i) if j != i}
        for j, proposal in row.items() if mass != 0 else ():
            ratio = masses[j] * matrix.entry(j, i) / (mass * proposal)
            order = sign(ratio - 1)
            if order is None:
                raise Undefined(
                    f"the Metropolis chain needs values for its parameters, to compare "
                    f"{show(ratio)} with 1 on the move {brief(states[i])} -> {brief(states[j])}"
                )
            if order == -1:
                row[j] = proposal * ratio
        rows.append(row)
    return assuming_positive(with_matrix(chain, _holding_the_rest(rows)), masses)


def glauber(weights: Mapping[tuple[Any, ...], object]) -> Chain:
    """Return the Glauber dynamics, or Gibbs sampler, for a distribution on configurations.

    `weights` maps tuples of one length to numbers that need not add up to 1. Those of positive
    weight are the states. A step picks a uniform coordinate and draws it anew, from its law given
    the other coordinates.

    >>> sampler = em.glauber({(0, 0): 1, (0, 1): "x", (1, 0): "x"})
    >>> sampler[(0, 0), (0, 1)]
    x/(2*x + 2)
    """
    if not isinstance(weights, Mapping) or not weights:
        raise InvalidInput(f"weights must map configurations to numbers, not be {brief(weights)}")
    first = next(iter(weights))
    for x in weights:
        if not isinstance(x, tuple) or not x or len(x) != len(first):
            raise InvalidInput(
                f"configurations must be non-empty tuples of one length, and {brief(x)} is not"
            )
    sites, job = len(first), "listing the Glauber dynamics"
    require_listing(job, len(weights), sites, sites)
    given = zip(weights, _read_weights(StateSpace(weights), weights))
    states, masses = zip(*((x, mass) for x, mass in given if mass != 0))
    groups: list[list[int]] = []
    for site in range(sites):
        alike: dict[tuple[Any, ...], list[int]] = {}
        for i, x in enumerate(states):
            alike.setdefault(x[:site] + x[site + 1 :], []).append(i)
        groups += [group for group in alike.values() if len(group) > 1]
    require_listing(job, len(states), sum(len(group) ** 2 for group in groups) // len(states))
    rows: list[dict[int, Scalar]] = [{} for _ in states]
    for group in groups:
        for j, share in zip(group, normalized([masses[i] for i in group], "the weights")):
            chance = share / sites
            for i in group:
                if i != j:
                    rows[i][j] = chance
    return assuming_positive(Chain.assemble(StateSpace(states), _holding_the_rest(rows)), masses)
