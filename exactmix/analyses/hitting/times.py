"""Hitting probabilities, and the means and higher moments of hitting and return times."""

import math
from collections.abc import Hashable, Set
from functools import partial
from typing import Any

from flint import fmpq

from exactmix.analyses.hitting.declared import declared_or_listed, entrance, stationary_mass
from exactmix.analyses.hitting.first_passage import (
    Problem,
    hitting_probability_problem,
    hitting_time_problem,
)
from exactmix.analyses.hitting.passage import Passage
from exactmix.analyses.long_run import stationary, stationary_on_class
from exactmix.analyses.registry import in_time, quantity, unchanged
from exactmix.analyses.structure import closed_class_positions, is_irreducible
from exactmix.chain.arguments import Law, placed, positions_of, read_start, read_target
from exactmix.chain.base import MarkovChain
from exactmix.chain.core import Chain
from exactmix.chain.declarations import Structure
from exactmix.chain.kinds import jumps_from
from exactmix.chain.results import Vector
from exactmix.chain.space import State
from exactmix.errors import InvalidInput, brief
from exactmix.linalg.solving.solver import LEAST_FOR_DIGITS
from exactmix.numbers.public.reading import read_count, read_scalar
from exactmix.numbers.public.scalars import Number, Scalar, export

__all__ = [
    "commute_time",
    "escape_probability",
    "hitting_probabilities",
    "hitting_probability",
    "hitting_time",
    "hitting_time_moment",
    "hitting_time_variance",
    "hitting_times",
    "return_probability",
    "return_time",
    "return_time_moment",
    "return_time_variance",
]


def read_disjoint(
    chain: Chain, first: Any, second: Any, names: str
) -> tuple[frozenset[State], frozenset[State]]:
    """Read two targets that may not share a state."""
    one, other = read_target(chain, first), read_target(chain, second)
    if shared := one & other:
        raise InvalidInput(f"the state {min(map(brief, shared))} is in both {names}")
    return one, other


def _read_target_and_avoid(
    chain: Chain, target: Any, avoid: Any
) -> tuple[frozenset[State], frozenset[State]]:
    return read_disjoint(chain, target, [] if avoid is None else avoid, "the target and avoid")


def _chances_before(chain: Chain, target: Set[State], avoid: Set[State]) -> Problem:
    """Return, by position, the probability of hitting the target before `avoid`."""
    return hitting_probability_problem(
        chain, positions_of(chain, target), positions_of(chain, avoid)
    )


def _chance_before(
    chain: Chain, start: Law, target: Set[State], avoid: Set[State]
) -> Scalar | Number:
    def declared(_: Structure) -> Scalar | Number:
        if target and avoid and not start.keys() <= target | avoid:
            return entrance(chain, start, target, avoid).probability
        return sum(
            (mass for x, mass in start.items() if x in target or (target and not avoid)), fmpq()
        )

    def listed() -> Scalar | Number:
        return _chances_before(chain, target, avoid).number(placed(chain, start))

    return declared_or_listed(chain, declared, listed, len(target) + len(avoid) if avoid else 0)


@quantity(rates=unchanged)
def hitting_probabilities(chain: Chain, target: Any, avoid: Any = None) -> Vector:
    """Return, from each state, the probability of ever hitting `target`, and before `avoid`.

    >>> em.hitting_probabilities(em.families.cycle(3), 0, avoid=1)
    {0: Fraction(1, 1), 1: Fraction(0, 1), 2: Fraction(1, 2)}
    """
    problem = _chances_before(chain, *_read_target_and_avoid(chain, target, avoid))
    return Vector(chain.space, problem.numbers())


@quantity(rates=unchanged)
def hitting_probability(chain: Chain, start: Any, target: Any, avoid: Any = None) -> Number:
    """Return the probability of ever hitting `target` from `start`, and before `avoid`.

    >>> em.hitting_probability(em.families.gamblers_ruin(4, "2/3"), 1, 4)
    Fraction(8, 15)
    """
    stops = _read_target_and_avoid(chain, target, avoid)
    return export(_chance_before(chain, read_start(chain, start), *stops))


@quantity(rates=in_time)
def hitting_times(chain: Chain, target: Any) -> Vector:
    """Return, from each state, the expected first time t >= 0 at which the chain is in `target`.

    It is `math.inf` exactly where the hit is not certain.

    >>> em.hitting_times(em.families.gamblers_ruin(3), {0, 3})
    {0: Fraction(0, 1), 1: Fraction(2, 1), 2: Fraction(2, 1), 3: Fraction(0, 1)}
    """
    space = chain.space
    return Vector(space, hitting_time_problem(chain, space.positions(target)).numbers())


@quantity(rates=in_time)
def hitting_time(chain: Chain, start: Any, target: Any, *, given_finite: bool = False) -> Number:
    """Return the expected first time t >= 0 at which the chain is in `target`.

    It is `math.inf` if the hit is not certain, unless `given_finite` conditions on a hit.

    >>> ruin = em.families.gamblers_ruin(4)
    >>> em.hitting_time(ruin, 1, 4), em.hitting_time(ruin, 1, 4, given_finite=True)
    (inf, Fraction(5, 1))
    """
    law, states = read_start(chain, start), read_target(chain, target)

    def by_passage() -> Scalar | Number:
        passage = Passage.between(chain, law, states)
        if given_finite:
            return passage.number(1, True)
        return hitting_time_problem(passage.chain, passage.target).number(passage.start)

    if len(states) < 2 or law.keys() <= states:
        return export(by_passage())
    return export(
        declared_or_listed(
            chain, lambda _: entrance(chain, law, states).time, by_passage, len(states)
        )
    )


@quantity(rates="direct")
def hitting_time_moment(
    chain: MarkovChain, start: Any, target: Any, order: int, *, given_finite: bool = False
) -> Number:
    """Return E tau^order for the hitting time tau, or its mean given that tau is finite.

    >>> em.hitting_time_moment(em.families.cycle(3), 0, 1, 3)
    Fraction(26, 1)
    """
    passage = Passage.hitting(chain, start, target)
    return passage.number(read_count(order, "order"), given_finite)


@quantity(rates="direct")
def hitting_time_variance(
    chain: MarkovChain, start: Any, target: Any, *, given_finite: bool = False
) -> Number:
    """Return the variance of the hitting time. It is `math.inf` where the mean is.

    >>> em.hitting_time_variance(em.families.gamblers_ruin(4), 2, {0, 4})
    Fraction(8, 1)
    """
    return Passage.hitting(chain, start, target).variance(given_finite)


@quantity(rates=in_time)
def commute_time(chain: Chain, x: Hashable, y: Hashable) -> Number:
    """Return the expected time to go from x to y and back.

    >>> em.commute_time(em.families.cycle(6), 0, 3)
    Fraction(18, 1)
    """
    x, y = map(chain.require_state, (x, y))
    if chain.size >= LEAST_FOR_DIGITS and chain.structure is None and chain.with_hub.is_rational:
        first = hitting_time(chain, x, [y])
        second = first if isinstance(first, float) else hitting_time(chain, y, [x])
        return math.inf if isinstance(second, float) else first + second
    there = Passage.hitting(chain, x, [y]).moment(1, False)
    back = there if isinstance(there, float) else Passage.hitting(chain, y, [x]).moment(1, False)
    return math.inf if isinstance(there, float) or isinstance(back, float) else export(there + back)


@quantity(rates="direct")
def return_probability(chain: MarkovChain, state: Hashable) -> Number:
    """Return the probability of being at `state` again at some time t >= 1.

    In continuous time a return comes after the first jump, so an absorbing state has none.

    >>> em.return_probability(em.families.gamblers_ruin(4), 2)
    Fraction(1, 2)
    """
    chain.require_state(state)
    is_sure = is_irreducible(chain) and chain.size > 1
    return export(1 if is_sure else Passage.returning(chain, state).probability())


@quantity(rates="direct")
def escape_probability(chain: MarkovChain, state: Hashable, target: Any) -> Number:
    """Return the probability of hitting `target` from `state` before returning to `state`.

    In continuous time a return comes after the first jump.

    >>> em.escape_probability(em.families.cycle(6), 0, 3)
    Fraction(1, 3)
    """
    home, away = read_disjoint(chain.steps, [state], target, "the start and the target")
    first_move, _ = jumps_from(chain, state)
    return export(_chance_before(chain.steps, first_move, away, home))


@quantity(rates="direct")
def return_time(chain: MarkovChain, state: Hashable, *, given_finite: bool = False) -> Number:
    """Return the expected first time t >= 1 at which the chain is back at `state`.

    It is 1/pi(state) in a closed class, and `math.inf` for a transient state unless
    `given_finite` conditions on a return. In continuous time a return comes after the first jump:
    the mean is 1/(pi(state) q), for the rate q of leaving, and `math.inf` at an absorbing state.

    >>> em.return_time(em.families.ehrenfest(4), 0)
    Fraction(16, 1)
    """
    chain.require_state(state)
    steps = chain.steps

    def listed() -> Scalar:
        i = steps.space.position(state)
        for number, members in enumerate(closed_class_positions(steps)):
            if i in members:
                return stationary_on_class(steps, number)[members.index(i)]
        return fmpq()

    is_large = steps.structure is None and steps.size >= LEAST_FOR_DIGITS
    if (
        is_large
        and steps.with_hub.is_rational
        and type(chain.rate) is fmpq
        and is_irreducible(steps)
    ):
        leaving = (1 - steps[state, state]) * export(chain.rate) if chain.is_continuous else 1
        return 1 / (stationary(steps)[state] * leaving)
    mass = declared_or_listed(steps, partial(stationary_mass, steps, state), listed)
    if chain.is_continuous:
        mass *= (1 - read_scalar(steps[state, state])) * chain.rate
    if not (isinstance(mass, fmpq) and mass == 0):
        return export(1 / mass)
    return Passage.returning(chain, state).number(1, True) if given_finite else math.inf


@quantity(rates="direct")
def return_time_moment(
    chain: MarkovChain, state: Hashable, order: int, *, given_finite: bool = False
) -> Number:
    """Return E tau^order for the return time tau, or its mean given that tau is finite.

    >>> em.return_time_moment(em.families.cycle(3), 0, 2)
    Fraction(11, 1)
    """
    passage = Passage.returning(chain, state)
    return passage.number(read_count(order, "order"), given_finite)


@quantity(rates="direct")
def return_time_variance(
    chain: MarkovChain, state: Hashable, *, given_finite: bool = False
) -> Number:
    """Return the variance of the return time. It is `math.inf` where the mean is.

    >>> em.return_time_variance(em.families.cycle(3), 0)
    Fraction(2, 1)
    """
    return Passage.returning(chain, state).variance(given_finite)
