"""The distance from stationarity and the mixing time, in continuous time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import tee

from flint import arb, fmpq

from exactmix import budget
from exactmix.analyses.mixing.bounds import (
    BallBounds,
    BallMethod,
    DistanceBounds,
    FloatBounds,
    bits_to_see,
    past_leading_zeros,
)
from exactmix.analyses.mixing.cases import Cases, all_cases, reference_masses, require_reference
from exactmix.analyses.mixing.curve import (
    SEVERAL_CLASSES,
    SKETCH_ERROR,
    DistanceCurve,
    last_first,
    least_time,
    never_reached,
)
from exactmix.analyses.mixing.distances import largest_between
from exactmix.analyses.mixing.kernels import BYTES_PER_REAL, Semigroup
from exactmix.analyses.mixing.ladder import FEW_STATES, TIE_MARGIN
from exactmix.analyses.mixing.listed import ListedCurve
from exactmix.analyses.mixing.metrics import PAIRWISE, FloatRule, Metric
from exactmix.analyses.structure import closed_class_positions
from exactmix.budget.costs import SYMPY
from exactmix.errors import Undecided
from exactmix.linalg.stepping.evolution import evolve
from exactmix.linalg.stepping.heat import FINE_TICKS, TICKS, FloatHeatPowers, HeatPowers
from exactmix.linalg.stepping.integer_steps import objects
from exactmix.linalg.stepping.powers import enclose
from exactmix.numbers.kernel.balls import FLOAT_BITS, precision, precisions
from exactmix.numbers.public.extrema import ball
from exactmix.numbers.public.scalars import Number, export
from exactmix.once import once


@dataclass
class HeatCurve(Semigroup, DistanceCurve[Number]):
    """d(t) for real t. Where it is positive and tends to 0 it falls strictly, being analytic
    between the times at which an absolute value or a maximum changes its branch."""

    metric: Metric

    def __post_init__(self) -> None:
        super().__post_init__()
        require_reference(self.steps, self.start, self.metric)
        self._pi = partial(reference_masses, self.steps, self.metric)
        self._source, self._cases = all_cases(self.steps, self.start, self.metric)
        self._lumped: HeatCurve | None = None

    def value(self, t: Number) -> Number:
        if t == 0 or self._is_stuck or self._is_stationary:
            return self._initial
        if smaller := self._smaller(t):
            return smaller.value(t)
        enclosed, name = BallMethod(self, "distance_ball", (t,)), f"{self.metric.name} distance"
        return self.real(enclosed, name, partial(self.distance_formula, t))

    def sweep(self, horizon: int) -> list[Number]:
        budget.require("a distance curve", memory=BYTES_PER_REAL * horizon)
        return [self.value(export(t)) for t in range(horizon + 1)]

    def sketch(self, times: Sequence[Number]) -> Sequence[Number | float]:
        def roughly(t: Number) -> Number | float:
            if around := self._between_ticks(t, self._cases, TICKS):
                lower, upper = around.lower, around.uppers.max()
                if lower > (1 - SKETCH_ERROR) * upper:
                    return float(lower)
            value = self.value(t)
            first = ball(value, FLOAT_BITS)
            return float(first) if first.rad() < first.mid() * SKETCH_ERROR / 2 < 1e300 else value

        return last_first(roughly, times)

    def first_time(self, eps: Number) -> Number:
        if self._at_first.at_most(0, eps):
            return export(0)
        if self._is_stuck:
            raise never_reached(self._initial, eps, *SEVERAL_CLASSES)
        # The time is not known yet. It seldom takes fewer jumps than there are states.
        if smaller := self._smaller(self.steps.size / export(self.rate)):
            return smaller.first_time(eps)
        return BallMethod(self, "time_ball", (eps,)).real(f"{self.metric.name} mixing time")

    def distance_ball(self, t: Number, bits: int) -> arb:
        return past_leading_zeros(partial(self._ball, t), bits)

    def _ball(self, t: Number, bits: int) -> arb:
        cases = self._contenders_at(t, bits)
        block = self.plan(self._source, t, cases.needed, bits, self._bits_lost).run()
        with precision(bits + self._bits_lost + 32):
            balls = BallBounds(self.powers(self._source, bits), self.metric, self._pi)
            return balls.measure(cases, block).ball()

    def distance_formula(self, t: Number) -> Number:
        laws = [self._source or {i: fmpq(1)} for i in self._cases.needed.tolist()]
        # Each entry has a term for each eigenvalue, in a field of as high a degree.
        seconds = len(laws) * self.steps.size**3 * SYMPY
        budget.require("this distance in closed form", seconds=seconds)
        block = objects(self.formula(t, law, j) for law in laws for j in range(self.steps.size))
        rows, partners = self._cases.split(block.reshape(len(laws), -1))
        references = [objects(map(export, self._pi(0)))] if partners is None else partners
        return largest_between(self.metric, rows, references)

    def time_ball(self, eps: Number, bits: int) -> arb:
        needed = bits + bits_to_see(eps) + self._bits_lost + 32
        cases = self._last_to_reach(eps, needed)
        for working in precisions(needed, 2 * needed + TIE_MARGIN):
            powers = self.powers(self._source, working)
            with precision(powers.bits):
                jumps = self._crossing(powers, cases, ball(eps, powers.bits), bits)
                if jumps is not None:
                    return jumps / arb(enclose([self.rate], powers.bits)[0])
        raise Undecided(f"{working:,} bits do not locate this mixing time")

    @once
    def _floats(self) -> dict[int, FloatBounds]:
        """By their ticks, bounds that single out the worst starts, if there are enough of those."""
        if self._cases.size <= FEW_STATES or not isinstance(self.metric, FloatRule):
            return {}
        return {
            ticks: FloatBounds(FloatHeatPowers(self.steps.matrix, ticks), self.metric, self._pi())
            for ticks in (TICKS, FINE_TICKS)
        }

    def _is_worth_fine_ticks(self, t: Number, cases: Cases, bits: int) -> bool:
        """Whether they cost much less than the balls of all these cases at time t."""
        if cases.size <= FEW_STATES or not self._floats:
            return False
        fine, after = self._floats[FINE_TICKS], self._ticks_around(t, FINE_TICKS)[1]
        if not fine.applies(after) or not (plan := fine.plan(after, cases)).fits():
            return False
        return 4 * plan.seconds < self.plan(self._source, t, cases.needed, bits).seconds

    def _contenders_at(self, t: Number, bits: int) -> Cases:
        """Drop the cases that just before t are already below where another is just after."""
        cases = self._cases
        for ticks, floats in self._floats.items():
            if ticks == TICKS or self._is_worth_fine_ticks(t, cases, bits):
                if around := self._between_ticks(t, cases, ticks):
                    cases = cases.where(around.uppers >= around.lower)
                floats.powers.make_room()
        return cases

    def _ticks_around(self, t: Number, ticks: int) -> tuple[int, int]:
        with precision(64):
            count = ball(t * export(self.rate), 64) * ticks
            return int(count.lower().floor().fmpz()), int(count.upper().ceil().fmpz())

    def _between_ticks(self, t: Number, cases: Cases, ticks: int) -> DistanceBounds | None:
        """Bounds at time t: from above at the tick before it, and from below at the next."""
        if (floats := self._floats.get(ticks)) is None:
            return None
        before, after = self._ticks_around(t, ticks)
        if before < 0 or not floats.applies(after):
            return None
        uppers = floats.bounds(before, cases).uppers
        return DistanceBounds(floats.bounds(after, cases).lower, uppers)

    def _last_to_reach(self, eps: Number, bits: int) -> Cases:
        """Drop the cases that are within eps at a time when another is not."""
        if not self._floats:
            return self._cases
        cases, ticks = _outlasting(self._floats[TICKS], self._cases, eps)
        if self._is_worth_fine_ticks(export(fmpq(ticks, TICKS) / self.rate), cases, bits):
            cases, _ = _outlasting(self._floats[FINE_TICKS], cases, eps)
        return cases

    def _smaller(self, t: Number) -> HeatCurve | None:
        """The same curve on a lumping, where one start is all that counts."""
        if self._lumped or self._source or self._cases.size > 1 or self.metric is PAIRWISE:
            return self._lumped
        lumped = Semigroup(self.steps, self.rate, {int(self._cases.rows[0]): fmpq(1)}).lumped(t)
        if lumped and lumped[0].chain.size < self.steps.size:
            self._lumped = HeatCurve(lumped[0].chain, self.rate, {lumped[1]: fmpq(1)}, self.metric)
        return self._lumped

    @once
    def _at_first(self) -> ListedCurve:
        return ListedCurve(self.steps, self.start, self.metric)

    @once
    def _initial(self) -> Number:
        return self._at_first.value(0)

    @once
    def _is_stationary(self) -> bool:
        if self.start is None:
            return self.steps.size == 1
        masses = [self.start.get(j, fmpq()) for j in range(self.steps.size)]
        return evolve(self.steps.matrix, self.start, 1) == masses

    @once
    def _is_stuck(self) -> bool:
        return self.metric is PAIRWISE and len(closed_class_positions(self.steps)) > 1

    @once
    def _bits_lost(self) -> int:
        """What the division by pi costs."""
        if not self.metric.divides_by_pi:
            return 0
        mantissa, exponent = min(x.mid() for x in enclose(self._pi(), 32)).man_exp()
        return max(0, -int(exponent + mantissa.bit_length()))

    def _crossing(self, powers: HeatPowers, cases: Cases, eps: arb, bits: int) -> arb | None:
        """When the distance crosses eps, in expected jumps; None if the balls are too wide."""
        balls = BallBounds(powers, self.metric, self._pi)

        def may_be_within(time: int) -> bool:
            nonlocal cases
            if time == 0:
                return False
            lower, uppers = balls.bounds(time, cases)
            if lower > eps:
                cases = cases.where(~(uppers < eps.lower()))
            return not lower > eps

        whole = least_time(may_be_within) - 1
        [series] = tee(powers.jumps(powers.at(whole, cases.needed)), 1)

        def excess(fraction: arb) -> arb:
            block = powers.average(series.__copy__(), fraction)  # type: ignore[attr-defined]
            return balls.measure(cases, block).ball() / eps - 1

        # The search has made sure of the lower end. The crossing may be exactly at the next whole.
        found = _root(excess, arb(0), arb(1.125), lambda x: (whole + x) * arb(2) ** -bits)
        return None if found is None else whole + found


def _outlasting(floats: FloatBounds, cases: Cases, eps: Number) -> tuple[Cases, int]:
    """Return the cases that may be the last to reach eps, and about how many ticks that takes."""
    below, above = floats.bracket(eps)

    def may_be_within(ticks: int) -> bool:
        nonlocal cases
        if not floats.applies(ticks):
            return True
        lower, uppers = floats.bounds(ticks, cases)
        if lower > above:
            cases = cases.where(~(uppers <= below))
        return not lower > above

    ticks = least_time(may_be_within)
    floats.powers.make_room()
    return cases, ticks


def _root(
    falling: Callable[[arb], arb], low: arb, high: arb, width: Callable[[arb], arb]
) -> arb | None:
    """Enclose the zero of a falling function that is known to be positive at `low`.

    Secants guess and signs decide. Returns None where the balls are too wide to go on.
    """
    earlier, latest = (low, falling(low)), (high, falling(high))
    if not latest[1] < 0:
        return None
    moves = [high - low] * 2
    while not high - low < 4 * width(low):
        (a, at_a), (b, at_b) = earlier, latest
        guess = (b - at_b.mid() * (b - a) / (at_b.mid() - at_a.mid())).mid()
        if abs(guess - b) < width(b):
            # Step just past the zero, to close the bracket from its other side.
            guess = (b + width(b) * at_b.sgn()).mid()
        if not (low < guess < high and abs(guess - b) < moves[-2]):
            guess = ((low + high) / 2).mid()
        moves.append(abs(guess - b) / 2)
        value = falling(guess)
        if not (value > 0 or value < 0):
            low, high = (guess - width(guess)).mid().max(low), (guess + width(guess)).mid()
            return low.union(high) if falling(low) > 0 > falling(high) else None
        low, high = (guess, high) if value > 0 else (low, guess)
        earlier, latest = latest, (guess, value)
    return low.union(high)
