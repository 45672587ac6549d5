"""Making a chain smaller without changing an answer: by what it declares, or else by a search."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from flint import fmpq

from exactmix.chain.caching import cached
from exactmix.chain.core import Chain, require_chain
from exactmix.chain.space import State, StateSpace
from exactmix.errors import TooLarge
from exactmix.linalg.graphs.connectivity import grouped, strong_components
from exactmix.linalg.graphs.set_orbits import SetOrbits
from exactmix.linalg.graphs.symmetry import orbit_labels, representatives
from exactmix.linalg.quotient import Quotient, is_worth_searching
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.public.scalars import Scalar

# Fewer states than this are measured faster than their symmetries are found.
_LEAST_FOR_SYMMETRY = 40


@dataclass(frozen=True)
class Hitting:
    """Keep the law of the times at which the chain is in these states, from every start.

    That takes a lumping in which the target is made of whole blocks.
    """

    target: frozenset[State]


@dataclass(frozen=True)
class Distances:
    """Keep P^t(start, .)/pi at all times, and so the distance from this state in every metric.

    That takes blocks on which the ratio is constant, with the start alone in its own.
    """

    start: State


@dataclass(frozen=True)
class Returns:
    """Keep P^t(state, state) at all times, in a chain whose eigenvalues are some of the whole's.

    That takes a lumping with the state alone in its block. It is meant for one state of an orbit,
    whose discovery has cost as much as this search, so the search is always made.
    """

    state: State


class Reduction(NamedTuple):
    """A smaller chain, and the state of it that stands for each state of the whole."""

    chain: Chain
    block: Callable[[State], State]

    def position(self, state: State) -> int:
        """Return the position of a state's block."""
        return self.chain.space.position(self.block(state))

    def project(self, law: Mapping[State, Scalar]) -> dict[int, Scalar]:
        """Return the mass of each block, by position."""
        masses: dict[int, Scalar] = {}
        for i, mass in zip(map(self.position, law), law.values()):
            masses[i] = masses[i] + mass if i in masses else mass
        return masses


def reduce(
    chain: Chain, keep: Hitting | Distances | Returns, seconds: float = 0
) -> Reduction | None:
    """Return a smaller chain that keeps what is asked, or None if none is found.

    A declared lumping comes first. Without one the chain is listed and searched, if that costs
    little beside `seconds`, the estimate for the job on the whole chain.
    """
    if isinstance(keep, Returns):
        return _declared(chain, keep.state) or _searched(chain, Hitting(frozenset([keep.state])))
    states: Collection[State] = keep.target if isinstance(keep, Hitting) else [keep.start]
    if not states:
        return to_one_state()
    if chain.structure is not None and len(states) == 1 and (found := _declared(chain, *states)):
        return found
    return _searched(chain, keep) if seconds and is_worth_searching(chain.matrix, seconds) else None


def unreduced(chain: Chain) -> Reduction:
    """Return the lumping that tells all states apart."""
    return Reduction(chain, lambda state: state)


def to_one_state() -> Reduction:
    """Return the lumping that tells no states apart."""
    return Reduction(Chain([[1]]), lambda _: 0)


@cached
def _declared(chain: Chain, state: State) -> Reduction | None:
    found = chain.structure.lumping(state) if chain.structure else None
    return Reduction(require_chain(found.chain), found.block) if found else None


@cached
def _searched(chain: Chain, keep: Hitting | Distances) -> Reduction | None:
    matrix, space = chain.matrix, chain.space
    if isinstance(keep, Hitting):
        from scipy.sparse.csgraph import dijkstra

        # Refinement would take a round for each distance to the target.
        target = [i for i, x in enumerate(space.states) if x in keep.target]
        steps_away = dijkstra(matrix.pattern.T, indices=target, unweighted=True, min_only=True)
        quotient = Quotient.coarsest(matrix, steps_away.tolist())
    elif len(strong_components(matrix)) == 1:
        # States that receive alike have equal masses at all times, and so equal masses under pi.
        start = space.position(keep.start)
        try:
            arrivals = matrix.transposed()
        except TooLarge:
            return None
        quotient = Quotient.coarsest(arrivals, (i == start for i in range(matrix.size)))
    else:
        return None
    if not quotient.is_much_smaller:
        return None
    steps = quotient.matrix if isinstance(keep, Hitting) else _between_blocks(quotient)
    smaller = Chain.assemble(StateSpace(range(quotient.size)), steps)
    return Reduction(smaller, dict(zip(space.states, quotient.block_of)).__getitem__)


def _between_blocks(arrivals: Quotient) -> SparseMatrix:
    """Return the steps of a walk that is uniform within each block, from what a state receives."""
    sizes, received = list(map(len, arrivals.blocks)), arrivals.matrix.transposed()
    return SparseMatrix.from_rows(
        [{b: x * fmpq(sizes[b], size) for b, x in received.row(a)} for a, size in enumerate(sizes)]
    )


@cached
def distinct_starts(chain: Chain, fixed: int | None = None) -> Sequence[int]:
    """Return sorted positions such that a symmetry of the chain takes any position to one of them.

    Only symmetries that keep the position `fixed` in place count.
    """
    if fixed is None and chain.structure is not None and chain.structure.is_transitive:
        return [0]
    if chain.matrix.size < _LEAST_FOR_SYMMETRY:
        return range(chain.size)
    return list(map(int, representatives(chain.matrix, fixed)))


@cached
def orbits(chain: Chain) -> Sequence[Sequence[int]]:
    """Return a partition of the positions, in which symmetries connect each part's members."""
    if chain.structure is not None and chain.structure.is_transitive:
        return [range(chain.size)]
    return grouped(orbit_labels(chain.matrix).tolist())


@cached
def set_orbits(chain: Chain, kept: frozenset[int], fixed: int | None) -> SetOrbits:
    """Return the orbits of sets, under the symmetries that keep a set and a position in place."""
    return SetOrbits(chain.matrix, ((i in kept, i == fixed) for i in range(chain.size)))
