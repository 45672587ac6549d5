"""How long coupled copies take to meet: two of them, or one from every state."""

from functools import cache
from itertools import accumulate, pairwise
from typing import Any

from flint import fmpq

from exactmix import budget
from exactmix.analyses.coupling.markovian import Pair, is_pair, markovian_coupling
from exactmix.analyses.coupling.random_mappings import RandomMapping, random_mapping
from exactmix.analyses.hitting.laws import hitting_time_tail
from exactmix.analyses.hitting.pairs import largest_hitting_time
from exactmix.analyses.hitting.times import hitting_time
from exactmix.analyses.trajectories.means import heat_means
from exactmix.budget import costs
from exactmix.chain.base import MarkovChain
from exactmix.chain.caching import cached
from exactmix.chain.core import Chain
from exactmix.chain.kinds import steps_of, stopped_at
from exactmix.chain.results import Vector
from exactmix.chain.space import State
from exactmix.errors import InvalidInput, brief
from exactmix.linalg.stepping.evolution import evolve_column
from exactmix.numbers.public.extrema import maximum
from exactmix.numbers.public.ordering import largest
from exactmix.numbers.public.reading import read_count
from exactmix.numbers.public.scalars import Number, Scalar, export

__all__ = [
    "coalescence_tail",
    "coalescence_time",
    "coupling_tail",
    "coupling_tails",
    "coupling_time",
    "grand_coupling",
]


def met_pairs(coupling: MarkovChain) -> list[Pair]:
    """Return the pairs (x, x), and refuse a chain that is not on pairs."""
    return _met_pairs(steps_of(coupling))


@cached
def _met_pairs(coupling: Chain) -> list[Pair]:
    for state in coupling.states:
        if not is_pair(state):
            raise InvalidInput(
                f"expected a coupling, whose states are pairs, and {brief(state)} is not one; "
                "build it with em.markovian_coupling or em.independent_coupling"
            )
    return [(x, y) for x, y in coupling.states if x == y]


def coupling_time(coupling: MarkovChain, start: Any = None) -> Number:
    """Return the expected first time at which the two copies agree, or `math.inf`.

    `start` is a pair (x, y) or a law on pairs. Left out, it is the worst pair.

    >>> em.coupling_time(em.families.cycle_coupling(10), (0, 3))
    Fraction(21, 1)
    """
    met = met_pairs(coupling)
    if start is None:
        return largest_hitting_time(coupling, met)
    return hitting_time(coupling, start, met)


def coupling_tail(coupling: MarkovChain, t: Any, start: Any = None) -> Number:
    """Return the probability that the copies have not met by time t.

    `start` is a pair (x, y) or a law on pairs. Left out, it is the worst pair, and then the tail
    is at least the pairwise distance at time t.

    >>> em.coupling_tail(em.families.hypercube_coupling(3), 3)
    Fraction(7, 9)
    """
    if start is not None:
        return hitting_time_tail(coupling, start, met_pairs(coupling), t)
    tails = _tails(coupling, t)
    return maximum(tails) if coupling.is_continuous else export(largest(tails))


def coupling_tails(coupling: MarkovChain, t: Any) -> Vector:
    """Return the `coupling_tail` from each pair, for about the work of one.

    >>> tails = em.coupling_tails(em.families.cycle_coupling(4), 2)
    >>> tails[0, 0], tails[0, 1], tails[0, 2]
    (Fraction(0, 1), Fraction(1, 2), Fraction(1, 2))
    """
    tails = _tails(coupling, t)
    return Vector(coupling.steps.space, tails)


def _tails(coupling: MarkovChain, t: Any) -> list[Any]:
    met = met_pairs(coupling)
    if coupling.is_continuous:
        stopped = stopped_at(coupling, coupling.steps.space.positions(met))
        return heat_means(stopped, [fmpq(x != y) for x, y in coupling.states], t)
    apart = [i for i, (x, y) in enumerate(coupling.states) if x != y]
    t, steps = read_count(t, "t"), coupling.steps.matrix.restricted(apart)
    tails = dict(zip(apart, evolve_column(steps, [fmpq(1)] * len(apart), t))) if apart else {}
    return [tails.get(i, fmpq()) for i in range(coupling.size)]


def grand_coupling(mapping: RandomMapping | Chain, *, pairs: Any = None) -> Chain:
    """Return the coupling in which both copies are updated with the same noise.

    A chain stands for its `random_mapping`, which feeds one uniform number to every row.

    >>> em.coupling_time(em.grand_coupling(em.families.segment(3)))
    Fraction(6, 1)
    """
    update = read_mapping(mapping)
    states, position, images = update.states, update.space.position, update.images
    before = list(accumulate(update.probabilities, initial=fmpq()))

    @cache
    def changes(i: int) -> set[int]:
        return {k for k in range(1, len(images)) if images[k][i] != images[k - 1][i]}

    def step(x: State, y: State) -> Any:
        """A run of outcomes that move both copies alike counts as one."""
        i, j = position(x), position(y)
        for k, end in pairwise([0, *sorted(changes(i) | changes(j)), len(images)]):
            yield (states[images[k][i]], states[images[k][j]]), before[end] - before[k]

    return markovian_coupling(update.chain, step, pairs=pairs)


def coalescence_time(mapping: RandomMapping | Chain) -> Number:
    """Return the expected time until copies from all states, sharing their noise, have merged.

    >>> refresh = em.RandomMapping(
    ...     em.families.hypercube(3).states,
    ...     lambda x, z: (*x[: z[0]], z[1], *x[z[0] + 1 :]),
    ...     [(site, bit) for site in range(3) for bit in (0, 1)],
    ... )
    >>> em.coalescence_time(refresh)
    Fraction(11, 2)
    """
    images, merged = occupied_sets(mapping)
    return hitting_time(images, images.states[0], merged)


def coalescence_tail(mapping: RandomMapping | Chain, t: Any) -> Number:
    """Return the probability that copies from all states have not all merged by time t.

    >>> em.coalescence_tail(em.families.segment(3), 3)
    Fraction(3, 4)
    """
    images, merged = occupied_sets(mapping)
    return hitting_time_tail(images, images.states[0], merged, t)


def read_mapping(mapping: RandomMapping | Chain) -> RandomMapping:
    return mapping if isinstance(mapping, RandomMapping) else _standard_mapping(mapping)


_standard_mapping = cached(random_mapping)


def occupied_sets(mapping: RandomMapping | Chain) -> tuple[Chain, list[State]]:
    """The chain of the set of occupied positions, which starts full, and where it has one left."""
    update = read_mapping(mapping)
    return _chain_of_images(update.chain, update.images, update.probabilities)


@cached
def _chain_of_images(
    chain: Chain, images: tuple[tuple[int, ...], ...], probabilities: tuple[Scalar, ...]
) -> tuple[Chain, list[State]]:
    meter = budget.Meter("listing the sets of occupied states")

    def step(occupied: tuple[int, ...]) -> Any:
        if len(occupied) == 1:
            return {occupied: 1}
        meter.charge(len(images) * (costs.ENTRY + len(occupied) * costs.LOOP))
        return (
            (tuple(sorted({image[i] for i in occupied})), p)
            for image, p in zip(images, probabilities)
        )

    sets = Chain.from_rule(tuple(range(chain.size)), step)
    return sets, [occupied for occupied in sets.states if len(occupied) == 1]
