"""Stationary distributions, and where a chain spends its time in the long run."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

import numpy as np
from flint import arb, fmpq

from exactmix import budget
from exactmix.analyses.hitting.first_passage import (
    NOWHERE,
    average,
    exit_masses,
    hitting_probability_problem,
    hitting_time_problem,
    may_be_slow,
)
from exactmix.analyses.properties import balancing_weights, is_doubly_stochastic
from exactmix.analyses.registry import quantity, unchanged
from exactmix.analyses.structure import closed_class_positions
from exactmix.chain.arguments import placed
from exactmix.chain.caching import cached
from exactmix.chain.core import Chain, step_from
from exactmix.chain.results import Vector
from exactmix.chain.space import StateSpace
from exactmix.errors import Advice, Undefined, brief
from exactmix.linalg.ratios import divide, over_one_denominator, readable, spread
from exactmix.linalg.solving.solver import LEAST_FOR_DIGITS, digits_first, is_thin, solve
from exactmix.linalg.solving.symbolic import suits_balls
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.kernel.balls import precision, precisions
from exactmix.numbers.kernel.rationals import to_fmpq
from exactmix.numbers.public.pending import OneOrAll, Pending
from exactmix.numbers.public.scalars import Number, Scalar, export

__all__ = ["long_run_distribution", "stationary", "stationary_distributions"]

_POWER_STEPS = 30
# A chain this small is solved without floats, so its conditioning does not matter.
_MOST_FOR_DENSE = 100
# Whoever asks for more masses than this, one by one, is likely to want them all.
_MOST_RETURN_TIMES = 3
# Masses that are too small to be enclosed with this many more bits are found exactly.
_MOST_EXTRA_BITS = 1000


@cached
def stationary_on_class(chain: Chain, number: int) -> Sequence[Scalar]:
    """Return the stationary masses of the members of the closed class with this number."""
    members = closed_class_positions(chain)[number]
    if len(members) == 1:
        return [fmpq(1)]
    matrix, count = chain.with_hub, len(members)
    # The masses of a chain are in proportion to those of the one that also stops at its hub.
    if matrix.size > chain.size and any(matrix.numerator(i, chain.size) for i in members):
        members = [*members, chain.size]
    if len(members) != chain.size or matrix.size > chain.size:
        chain = Chain.assemble(StateSpace(members), matrix.restricted(members))
    weights = over_one_denominator(_stationary_weights(chain))[0][:count]
    return divide(weights, sum(weights))


def _stationary_weights(chain: Chain) -> Sequence[Scalar]:
    """Return a multiple of the stationary distribution of an irreducible chain."""
    matrix = chain.matrix
    # Along a path the formulas in a constant grow with each state, and balls are far cheaper.
    is_long_path = matrix.size > _MOST_FOR_DENSE and len(matrix.columns) <= 3 * matrix.size
    is_deferred = is_long_path and not matrix.is_rational and suits_balls(matrix)
    if not is_deferred and (weights := balancing_weights(chain)):
        return weights
    # One column rules out most chains at a fraction of the cost.
    first_column = sum(matrix.entry(i, 0) for i in range(chain.size))
    if first_column == 1 and is_doubly_stochastic(chain):
        return [fmpq(1)] * chain.size
    return _visits_per_tour(chain.matrix)


def _visits_per_tour(matrix: SparseMatrix) -> Sequence[Scalar]:
    """Return the expected visits to each state of an irreducible chain, between visits to one."""
    _, others, first_step = _tour(matrix)
    [visits] = solve(matrix.restricted(others), [first_step], transposed=True)
    return spread(visits, others, [1] * matrix.size)


def _tour(matrix: SparseMatrix) -> tuple[int, list[int], list[Scalar]]:
    """Return a root for the tours, the other positions, and the chance of a first step to each."""
    root = _busy_state(matrix)
    others = [i for i in range(matrix.size) if i != root]
    return root, others, [matrix.entry(root, j) for j in others]


def _busy_state(matrix: SparseMatrix) -> int:
    """Guess a state of large mass: tours from a rare one make an ill-conditioned system."""
    if not matrix.is_rational or matrix.size <= _MOST_FOR_DENSE:
        return 0
    rows, _, numerators, denominators = matrix.arrays
    floats = matrix.pattern.T.copy()
    floats.data[:] = numerators / denominators[rows]
    masses = np.ones(matrix.size)
    for _ in range(min(_POWER_STEPS, matrix.size**2 // len(rows))):
        masses += floats @ masses
    return int(masses.argmax())


@cached
def class_stationary_values(chain: Chain) -> Sequence[Mapping[int, Scalar]]:
    """Return the stationary masses by position, for each closed class."""
    classes = enumerate(closed_class_positions(chain))
    return [dict(zip(members, stationary_on_class(chain, k))) for k, members in classes]


def _on_all_states(chain: Chain, number: int) -> Sequence[Scalar]:
    members = closed_class_positions(chain)[number]
    return spread(stationary_on_class(chain, number), members, [0] * chain.size)


def require_one_closed_class(chain: Chain) -> None:
    """Refuse a chain with several stationary distributions."""
    classes = closed_class_positions(chain)
    if len(classes) > 1:
        first, second = (brief(chain.states[members[0]]) for members in classes[:2])
        raise Undefined(
            f"the stationary distribution is not unique: the chain has {len(classes)} closed "
            f"classes, such as those of {first} and {second}",
            Advice(
                "Call em.stationary_distributions for one per class, or em.long_run_distribution "
                "with a start",
                "`exactmix analyze` gives one per class",
            ),
        )


def stationary_ratios(chain: Chain) -> Sequence[Scalar]:
    """Return the one stationary distribution by position, unreduced, or refuse several."""
    require_one_closed_class(chain)
    return _on_all_states(chain, 0)


@cached
def stationary_values(chain: Chain) -> Sequence[Scalar]:
    """Return `stationary_ratios` in lowest terms, for those who read an entry more than once."""
    return list(stationary_ratios(chain))


@quantity(r"\pi", rates=unchanged)
@cached
def stationary(chain: Chain) -> Vector:
    """Return the distribution pi with pi P = pi, for a chain with one closed class.

    >>> em.stationary(em.Chain([["3/4", "1/4"], ["1/3", "2/3"]]))
    {0: Fraction(4, 7), 1: Fraction(3, 7)}
    >>> em.stationary(em.Chain([["1-p", "p"], ["q", "1-q"]]))[0]
    q/(p + q)
    """
    require_one_closed_class(chain)
    return Vector(chain.space, _masses(chain))


def _masses(chain: Chain) -> Sequence[Any]:
    """Return the one stationary distribution for a user, who may read only a few digits."""
    [members] = closed_class_positions(chain)
    if len(members) < LEAST_FOR_DIGITS:
        return readable(_on_all_states(chain, 0))
    # Whoever reads all the fractions has no use for the digits.
    masses = cache(lambda: _masses_on_demand(_class_alone(chain, 0)))
    place = {i: k for k, i in enumerate(members)}
    return OneOrAll(
        chain.size,
        lambda i: masses()[place[i]] if i in place else 0,
        lambda: readable(_on_all_states(chain, 0)),
    )


@cached
def _class_alone(chain: Chain, number: int) -> Chain:
    members = closed_class_positions(chain)[number]
    if len(members) == chain.size:
        return chain
    return Chain.assemble(StateSpace(members), chain.matrix.restricted(members))


@cached
def _enclosed_visits(chain: Chain) -> Callable[[int], list[arb]] | None:
    """Return what encloses a multiple of pi and then its sum, if the exact pi is far slower.

    The chain is irreducible.
    """
    matrix = chain.with_hub
    if chain.size < LEAST_FOR_DIGITS or not matrix.is_rational or is_thin(matrix):
        return None
    if matrix.size == chain.size and balancing_weights(chain):
        return None
    root, others, first_step = _tour(matrix)
    try:
        enclose = digits_first(matrix.restricted(others), first_step, transposed=True)
    except budget.Declined:
        return None
    return with_total(lambda bits: [*(x := enclose(bits))[:root], arb(1), *x[root:]][: chain.size])


def with_total(counts: Callable[[int], Sequence[arb]]) -> Callable[[int], list[arb]]:
    """Return what encloses some counts to so many bits, and then their sum."""
    return cache(lambda bits: [*(balls := counts(bits)), sum(balls, arb())])


def pending_shares(
    size: int, counts: Callable[[int], list[arb]], exact: Callable[[], Sequence[Any]]
) -> OneOrAll:
    """Return the shares of enclosed counts in their total, which comes last, digits first."""
    exact = cache(exact)

    def share(i: int) -> Pending:
        return Pending.of(
            lambda bits: counts(bits)[i] / counts(bits)[-1], lambda: to_fmpq(exact()[i])
        )

    return OneOrAll(size, share, exact)


def _masses_on_demand(chain: Chain) -> OneOrAll:
    """Return the masses of a large irreducible chain, or decline unless one is far cheaper.

    On a line or a tree, one mass is the inverse of a return time. Elsewhere its digits come first.
    """

    def every() -> Sequence[Any]:
        return readable(_on_all_states(chain, 0))

    def by_return_time(i: int) -> Scalar:
        if next(asked) >= _MOST_RETURN_TIMES:
            raise budget.Declined
        times = hitting_time_problem(chain, frozenset([i]))
        mean: Scalar = times.mean(placed(chain, step_from(chain, chain.states[i])))
        return 1 / (1 + mean)

    if visits := _enclosed_visits(chain):
        return pending_shares(chain.size, visits, every)
    if not is_thin(chain.with_hub):
        raise budget.Declined
    asked = itertools.count()
    return OneOrAll(chain.size, by_return_time, every)


def is_pi_slow(chain: Chain) -> bool:
    """Say whether the chain has one pi, whose digits come far sooner than its fractions."""
    is_large = chain.size >= LEAST_FOR_DIGITS and len(closed_class_positions(chain)) == 1
    return is_large and bool(_enclosed_visits(_class_alone(chain, 0)))


@cached
def stationary_to(chain: Chain, bits: int) -> Sequence[Any]:
    """Return pi as balls with so many correct bits where `is_pi_slow`, and else as scalars."""
    if is_pi_slow(chain) and (visits := _enclosed_visits(_class_alone(chain, 0))):
        masses = [arb(0)] * chain.size
        with suppress(budget.Declined):
            for working in precisions(bits + 16, 2 * bits + _MOST_EXTRA_BITS):
                with precision(working):
                    *counts, total = visits(working)
                    for i, count in zip(closed_class_positions(chain)[0], counts):
                        masses[i] = count / total
                if min(map(arb.rel_accuracy_bits, masses)) >= bits:
                    return masses
    return stationary_values(chain)


def stationary_mean(chain: Chain, f: Mapping[int, Scalar]) -> Number:
    """Return the mean under pi of a function by position, which is 0 where it is not given."""

    def mean(bits: int = 0) -> Any:
        return average(stationary_to(chain, bits) if bits else stationary_values(chain), f)

    if is_pi_slow(chain) and all(type(value) is fmpq for value in f.values()):
        return Pending.of(lambda bits: arb(mean(bits)), mean)
    return export(mean())  # type: ignore[no-any-return]


@quantity(rates=unchanged)
def stationary_distributions(chain: Chain) -> list[Vector]:
    """Return the stationary distribution on each closed class. Every other one mixes these.

    >>> [pi[0] for pi in em.stationary_distributions(em.families.gamblers_ruin(3))]
    [Fraction(1, 1), Fraction(0, 1)]
    """

    count = len(closed_class_positions(chain))
    budget.require(f"listing {count:,} stationary distributions", memory=16 * count * chain.size)
    return [Vector(chain.space, readable(_on_all_states(chain, k))) for k in range(count)]


def long_run_values(chain: Chain, start: Mapping[int, Scalar]) -> Sequence[Scalar]:
    """Return the long-run distribution by position, from a distribution on positions."""
    classes = closed_class_positions(chain)
    if len(classes) == 1:
        return stationary_values(chain)
    arrivals = exit_masses(chain, start, frozenset().union(*classes))
    values: list[Scalar] = [fmpq(0)] * chain.size
    for number, members in enumerate(classes):
        masses = [arrivals[i] for i in members if i in arrivals]
        if masses:
            share = sum(masses)
            for i, mass in zip(members, stationary_on_class(chain, number)):
                values[i] = share * mass
    return values


@quantity(rates=unchanged)
def long_run_distribution(chain: Chain, start: Any) -> Vector:
    """Return the expected share of time spent in each state, in the long run, from `start`.

    It is the limit of the average of the distributions at times 0 to t, and for an aperiodic
    chain the limit of the distribution itself.

    >>> em.long_run_distribution(em.families.gamblers_ruin(3), 1)
    {0: Fraction(2, 3), 1: Fraction(0, 1), 2: Fraction(0, 1), 3: Fraction(1, 3)}
    """
    space, classes = chain.space, closed_class_positions(chain)
    law = space.distribution(start)
    if len(classes) == 1:
        return Vector(space, _masses(chain))

    def one(i: int) -> Number:
        """A mass is the chance of ending in its class, times its share there."""
        for number, members in enumerate(classes):
            if i in members:
                chances = hitting_probability_problem(chain, frozenset(members), NOWHERE)
                share: Scalar = _masses(_class_alone(chain, number))[members.index(i)]
                return chances.number(law) * export(share)
        return export(0)

    every = partial(long_run_values, chain, law)
    is_slow = may_be_slow(chain.matrix, chain.size) and all(type(x) is fmpq for x in law.values())
    return Vector(space, OneOrAll(chain.size, one, every) if is_slow else every())
