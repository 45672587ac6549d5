"""The whole law of a hitting or a return time: point masses, tail and generating function."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from typing import Any

import numpy as np
from flint import arb, fmpq

from exactmix import budget
from exactmix.analyses.hitting.first_passage import (
    NOWHERE,
    Problem,
    hitting_probability_values,
    may_be_slow,
    reached_part,
    visit_counts,
)
from exactmix.analyses.hitting.passage import Passage
from exactmix.analyses.mixing.quantities import distribution
from exactmix.analyses.registry import Stepwise, quantity
from exactmix.analyses.trajectories.means import check_time_symbol, linear_combination
from exactmix.budget import costs
from exactmix.chain.base import MarkovChain
from exactmix.chain.core import Chain
from exactmix.chain.kinds import at_rate
from exactmix.chain.rates import RateChain
from exactmix.chain.space import StateSpace
from exactmix.errors import Advice, InvalidInput, brief
from exactmix.linalg.eigen.transfer import transfer_function
from exactmix.linalg.graphs.connectivity import depths
from exactmix.linalg.graphs.reachability import leading_to
from exactmix.linalg.sparse import SparseMatrix
from exactmix.linalg.stepping.deferred_powers import is_long_row
from exactmix.linalg.stepping.evolution import Evolution, Rows, evolve
from exactmix.linalg.stepping.limbs import LimbsOrBalls
from exactmix.numbers.kernel.balls import precision
from exactmix.numbers.kernel.functions import RationalFunction, parameter_names
from exactmix.numbers.public.elementary import exp
from exactmix.numbers.public.reading import read_count, read_scalar
from exactmix.numbers.public.scalars import Number, NumberLike, Scalar, export, show, sign
from exactmix.once import once

__all__ = [
    "hitting_time_generating_function",
    "hitting_time_laplace_transform",
    "hitting_time_law",
    "hitting_time_mass",
    "hitting_time_tail",
    "return_time_generating_function",
    "return_time_laplace_transform",
    "return_time_law",
    "return_time_mass",
    "return_time_tail",
]

_NO_MASS = Stepwise(
    "no time after 0 has a mass of its own",
    Advice(
        "hitting_time_tail and return_time_tail give the law, also for a sympy symbol t",
        "hitting-time-tail and return-time-tail give the law",
    ),
)
_NO_SERIES = Stepwise(
    "there is no series of masses",
    Advice(
        "Its counterparts are hitting_time_laplace_transform and return_time_laplace_transform",
        "Its counterparts are hitting-time-laplace-transform and return-time-laplace-transform",
    ),
)


class _Law:
    """A passage, followed only while the chain is outside the target and can still hit it."""

    def __init__(self, passage: Passage, given_finite: bool) -> None:
        self.passage, self.given_finite = passage, given_finite
        self.matrix = passage.chain.matrix
        self.scale = passage.condition() if given_finite else fmpq(1)
        self.at_once = sum((x for i, x in passage.start.items() if i in passage.target), fmpq(0))

    @once
    def inside(self) -> list[int]:
        return leading_to(self.matrix, self.passage.target)

    @once
    def entering(self) -> list[Scalar]:
        return self.matrix.sums_into(self.inside, self.passage.target)

    def _start_on(self, inside: list[int]) -> list[Scalar]:
        return [self.passage.start.get(i, fmpq(0)) for i in inside]

    def _survivors(self, inside: list[int], steps: int) -> list[Scalar]:
        if not inside:
            return []
        return evolve(self.matrix.restricted(inside), self._start_on(inside), steps)

    def mass(self, t: int) -> Number:
        steps = read_count(t, "t") - self.passage.delay
        if steps <= 0:
            return export(self.at_once / self.scale if steps == 0 else 0)
        if is_long_row(self.matrix, self.passage.start, steps - 1):
            return self.tail(read_count(t, "t") - 1) - self.tail(t)
        return export(_dot(self._survivors(self.inside, steps - 1), self.entering) / self.scale)

    def tail(self, t: Any) -> Number:
        if self.passage.rate is not None:
            mass = self._hit_by(at_rate(self.stopped[0], self.passage.rate), t)
            tail: Number = linear_combination([(1, export(1)), (export(-1 / self.scale), mass)])
            return tail
        chain, target = self.passage.chain, self.passage.target
        steps = read_count(t, "t") - self.passage.delay
        if steps < 0:
            return export(1)
        if is_long_row(self.matrix, self.passage.start, steps):
            return 1 - self._hit_by(self.stopped[0], steps) / export(self.scale)
        if not self.given_finite:
            outside = [i for i in range(chain.size) if i not in target]
            return export(sum(self._survivors(outside, steps), fmpq(0)))
        chances = hitting_probability_values(chain, target, NOWHERE)
        survivors = self._survivors(self.inside, steps)
        return export(_dot(survivors, [chances[i] for i in self.inside]) / self.scale)

    @once
    def stopped(self) -> tuple[Chain, list[Scalar]]:
        """The chain on what the start reaches, then a hit, and then all the rest; and its start."""
        start, steps = self.passage.start, self.matrix.restricted(self.inside)
        reached = sorted(depths(steps, [k for k, i in enumerate(self.inside) if i in start]))
        steps, hit = steps.restricted(reached), len(reached)
        rows = [row | {hit: self.entering[k]} for row, k in zip(steps.rows(), reached)]
        for row in rows:
            row[hit + 1] = 1 - sum(row.values(), fmpq())
        law = [*self._start_on([self.inside[k] for k in reached]), self.at_once]
        law.append(1 - sum(law, fmpq()))
        matrix = SparseMatrix.from_rows([*rows, {hit: 1}, {hit + 1: 1}])
        return Chain.assemble(StateSpace(range(hit + 2)), matrix), law

    def _hit_by(self, stopped: MarkovChain, t: Any) -> Number:
        law = self.stopped[1]
        return distribution(stopped, t, dict(enumerate(map(export, law))))[len(law) - 2]

    def masses(self, horizon: int) -> tuple[Number, ...]:
        count = read_count(horizon, "horizon") + 1
        job = f"the law up to time {brief(count - 1)}"
        budget.require(job, memory=100 * count)
        masses = [fmpq(0)] * self.passage.delay + [self.at_once]
        if self.inside:
            evolution = Evolution(self.matrix.restricted(self.inside))
            bits = count * max(self.matrix.denominators).bit_length()
            # Each step ends by bringing its masses to lowest terms.
            reducing = len(self.inside) * costs.multiplication(bits, bits) * 64
            step_seconds = evolution.seconds(1, 1, bits) + reducing
            if smaller := self.passage.reduced(count * step_seconds):
                return _Law(smaller, self.given_finite).masses(count - 1)
            budget.require(job, seconds=count * step_seconds, memory=count * bits / 8)
            rows = Rows.of([self._start_on(self.inside)], len(self.inside))
            border = [k for k, value in enumerate(self.entering) if value != 0]
            entering = [self.entering[k] for k in border]
            for now in islice(evolution.steps(rows), max(0, count - len(masses))):
                arriving = _dot(now.numerators[0, border].tolist(), entering)
                masses.append(arriving / (now.denominator or 1))
        masses += [fmpq(0)] * (count - len(masses))
        return tuple(export(mass / self.scale) for mass in masses[:count])

    def generating_function(self, variable: NumberLike) -> Number:
        z = _read_variable(self.passage.chain, variable, "z", "s")
        if sign(1 - z * z) == -1:
            raise InvalidInput(
                f"z must be a symbol or lie in [-1, 1], where the series converges, not {show(z)}"
            )
        return self._series(z)

    def laplace_transform(self, s: Scalar) -> Number:
        if self.passage.rate is not None:
            return self._series(self.passage.rate / (self.passage.rate + s))
        if sign(s) is not None:
            return self._series(read_scalar(exp(-export(s))))
        import sympy

        # The variable's first name stands for exp(-s) until the end.
        name = parameter_names([s])[0]
        series = sympy.sympify(self._series(read_scalar(name)), strict=True)
        transform: Number = series.xreplace(
            {x: sympy.exp(-export(s)) for x in series.free_symbols if x.name == name}
        )
        return transform

    def _series(self, z: Scalar) -> Number:
        weight, start = z**self.passage.delay / self.scale, self.passage.start
        if type(z) is fmpq and z > 0 and may_be_slow(self.matrix, len(self.inside)):
            known = [int(i in self.passage.target) for i in range(self.matrix.size)]
            side = [z * chance for chance in self.entering]
            with suppress(budget.Declined):
                means = Problem(self.matrix.scaled(z), self.inside, side, known)
                return means.pending(start) * export(weight)
        return export(weight * (self.at_once + self._later(z)))

    def _later(self, z: Scalar) -> Scalar:
        """The part of the series that comes from the starts outside the target."""
        start, entering = self.passage.start, dict(zip(self.inside, self.entering))
        is_rational = self.matrix.is_rational and all(type(x) is fmpq for x in start.values())
        if is_rational and isinstance(z, RationalFunction) and z.parameters:
            reached, steps = reached_part(self.matrix, start, self.inside)
            law = {k: start[i] for k, i in enumerate(reached) if i in start}
            exits = [entering[i] for i in reached]
            return transfer_function(steps, law, exits, 1 / z) if law else fmpq()
        visits = visit_counts(self.matrix, start, self.inside, discount=z)
        return z * sum(count * entering[i] for i, count in visits.items())


def _read_variable(chain: MarkovChain, given: NumberLike, name: str, other: str) -> Scalar:
    """Read a number, or a formula in names that the chain does not use."""
    value = read_scalar(given)
    names = set(parameter_names([value]))
    if names and (shared := names.intersection(chain.parameters)):
        raise InvalidInput(
            f"{min(shared)} is a parameter of the chain; give {name} another name, as in "
            f"{name}={other!r}"
        )
    return value


def sketched_masses(chain: Chain, start: Any, target: Any, times: Sequence[int]) -> list[float]:
    """Return the mean of P(tau = t) from each rising time up to the next, to about 2^-50."""
    stopped, law = _Law(Passage.hitting(chain, start, target), False).stopped
    masses = {i: mass for i, mass in enumerate(law) if mass != 0}
    powers = LimbsOrBalls(stopped.matrix, masses, 96 + times[-1].bit_length())
    row = np.arange(1)
    at_once = powers.plan(times[-1], row)
    seconds = at_once.seconds + len(times) * len(law) * costs.ENTRY / 2
    at_once._replace(seconds=seconds).require(f"the law up to time {brief(times[-1])}")
    with precision(powers.bits):
        # No single stretch repays the squares that all of them can share.
        if 2 * at_once.seconds < len(times) * powers.plan(times[1], row).seconds:
            at_once.run()
        before = [powers.at(t - 1, row)[0, -2] if t else arb() for t in times]
        return [float((y - x) / (b - a)) for (a, x), (b, y) in pairwise(zip(times, before))]


def _transform(passage: Passage, s: NumberLike, given_finite: bool) -> Number:
    chain, rate = passage.chain, passage.rate
    value = _read_variable(chain if rate is None else RateChain.assemble(chain, rate), s, "s", "u")
    if sign(value) == -1:
        raise InvalidInput(
            f"s must be a symbol or a number that is not negative, not {show(value)}"
        )
    return _Law(passage, given_finite).laplace_transform(value)


def _dot(left: list[Scalar], right: list[Scalar]) -> Scalar:
    return sum((x * y for x, y in zip(left, right)), fmpq(0))


@quantity(rates=_NO_MASS)
def hitting_time_mass(
    chain: Chain, start: Any, target: Any, t: int, *, given_finite: bool = False
) -> Number:
    """Return the probability that `target` is first hit at time t, or that given a hit.

    >>> em.hitting_time_mass(em.families.cycle(4), 0, 2, 4)
    Fraction(1, 4)
    """
    return _Law(Passage.hitting(chain, start, target), given_finite).mass(t)


@quantity(rates="direct")
def hitting_time_tail(
    chain: MarkovChain, start: Any, target: Any, t: Any, *, given_finite: bool = False
) -> Number:
    """Return P(tau > t) for the hitting time tau. It includes never, unless `given_finite`.

    For a `RateChain`, t is a real time or a sympy symbol.

    >>> em.hitting_time_tail(em.families.gamblers_ruin(3), 1, 3, 2)
    Fraction(3, 4)
    """
    return _Law(Passage.hitting(chain, start, target), given_finite).tail(
        check_time_symbol(chain, t)
    )


@quantity(rates=_NO_MASS)
def hitting_time_law(
    chain: Chain, start: Any, target: Any, horizon: int, *, given_finite: bool = False
) -> tuple[Number, ...]:
    """Return P(tau = t) for t from 0 to `horizon`, for the hitting time tau.

    >>> em.hitting_time_law(em.families.cycle(3), 0, 1, 2)
    (Fraction(0, 1), Fraction(1, 2), Fraction(1, 4))
    """
    return _Law(Passage.hitting(chain, start, target), given_finite).masses(horizon)


@quantity(rates=_NO_SERIES)
def hitting_time_generating_function(
    chain: Chain, start: Any, target: Any, z: NumberLike = "z", *, given_finite: bool = False
) -> Number:
    """Return the sum of P(tau = t) z^t for the hitting time tau. z is a symbol, or in [-1, 1].

    At z = 1 it is the probability of a hit.

    >>> em.hitting_time_generating_function(em.families.cycle(3), 0, 1)
    -z/(z - 2)
    """
    return _Law(Passage.hitting(chain, start, target), given_finite).generating_function(z)


@quantity(rates=_NO_MASS)
def return_time_mass(
    chain: Chain, state: Hashable, t: int, *, given_finite: bool = False
) -> Number:
    """Return the probability that the first return to `state` is at time t, or that given one.

    >>> em.return_time_mass(em.families.cycle(3), 0, 3)
    Fraction(1, 4)
    """
    return _Law(Passage.returning(chain, state), given_finite).mass(t)


@quantity(rates="direct")
def return_time_tail(
    chain: MarkovChain, state: Hashable, t: Any, *, given_finite: bool = False
) -> Number:
    """Return P(tau > t) for the return time tau. It includes never, unless `given_finite`.

    For a `RateChain`, t is a real time or a sympy symbol.

    >>> em.return_time_tail(em.families.cycle(3), 0, 2)
    Fraction(1, 2)
    """
    return _Law(Passage.returning(chain, state), given_finite).tail(check_time_symbol(chain, t))


@quantity(rates=_NO_MASS)
def return_time_law(
    chain: Chain, state: Hashable, horizon: int, *, given_finite: bool = False
) -> tuple[Number, ...]:
    """Return P(tau = t) for t from 0 to `horizon`, for the return time tau.

    >>> em.return_time_law(em.families.cycle(3), 0, 2)
    (Fraction(0, 1), Fraction(0, 1), Fraction(1, 2))
    """
    return _Law(Passage.returning(chain, state), given_finite).masses(horizon)


@quantity(rates=_NO_SERIES)
def return_time_generating_function(
    chain: Chain, state: Hashable, z: NumberLike = "z", *, given_finite: bool = False
) -> Number:
    """Return the sum of P(tau = t) z^t for the return time tau. z is a symbol, or in [-1, 1].

    >>> em.return_time_generating_function(em.families.cycle(3), 0, "1/2")
    Fraction(1, 6)
    """
    return _Law(Passage.returning(chain, state), given_finite).generating_function(z)


@quantity(rates="direct")
def hitting_time_laplace_transform(
    chain: MarkovChain, start: Any, target: Any, s: NumberLike = "s", *, given_finite: bool = False
) -> Number:
    """Return E exp(-s tau) for the hitting time tau. s is a symbol, or at least 0.

    An infinite time counts as 0, so at s = 0 it is the probability that tau is finite.

    >>> em.hitting_time_laplace_transform(em.RateChain([[0, "a"], [0, 0]]), 0, 1)
    a/(a + s)
    """
    return _transform(Passage.hitting(chain, start, target), s, given_finite)


@quantity(rates="direct")
def return_time_laplace_transform(
    chain: MarkovChain, state: Hashable, s: NumberLike = "s", *, given_finite: bool = False
) -> Number:
    """Return E exp(-s tau) for the return time tau. s is a symbol, or at least 0.

    An infinite time counts as 0, so at s = 0 it is the probability that tau is finite.

    >>> em.return_time_laplace_transform(em.RateChain([[0, 1], [2, 0]]), 0, 1)
    Fraction(1, 3)
    """
    return _transform(Passage.returning(chain, state), s, given_finite)
