"""The distance curve of a chain whose states are listed.

Floats bound the distance from every start, balls of rising precision take over where floats
cannot decide, and only the starts that may still be the worst are ever computed exactly.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from flint import arb, fmpq

from exactmix import budget
from exactmix.analyses.long_run import stationary_values
from exactmix.analyses.mixing.bounds import (
    BallBounds,
    Cases,
    DeviationBounds,
    Enclosed,
    FloatBounds,
    bits_to_see,
)
from exactmix.analyses.mixing.curve import DistanceCurve
from exactmix.analyses.mixing.distances import PAIRWISE, TV, Metric
from exactmix.analyses.mixing.limits import Phases
from exactmix.analyses.structure import closed_class_positions, is_aperiodic, require_irreducible
from exactmix.chain.caching import cached
from exactmix.chain.core import Chain, require_values
from exactmix.errors import Undefined
from exactmix.linalg.graphs.symmetry import representatives
from exactmix.linalg.stepping.deferred_powers import FORMULA_SECONDS
from exactmix.linalg.stepping.evolution import Evolution, Rows
from exactmix.linalg.stepping.integer_steps import Array, multiplication_seconds
from exactmix.linalg.stepping.powers import (
    EARLY_TIMES,
    HAS_WIDE_FLOATS,
    BallPowers,
    FloatPowers,
    Start,
)
from exactmix.numbers.balls import precision
from exactmix.numbers.rational import Rational, to_fmpq
from exactmix.numbers.scalars import Number, Scalar, export
from exactmix.numbers.symbolic.functions import RationalFunction
from exactmix.once import once

# Balls that still overlap this far beyond the precision that a problem calls for mean a tie.
TIE_BITS = 1 << 13
# Fewer states than this are measured faster than their symmetries are found.
SYMMETRY_STATES = 40
# On this few, the calls cost more than the arithmetic.
FEW_STATES = 16


@cached
def evolution_of(chain: Chain) -> Evolution:
    """The chain's matrix, ready for exact steps."""
    return Evolution(chain.matrix)


@cached
def _distinct_starts(chain: Chain, beside: int | None = None) -> Array:
    size = chain.matrix.size
    return np.arange(size) if size < SYMMETRY_STATES else representatives(chain.matrix, beside)


def _thinned(chain: Chain, cases: Cases) -> Cases:
    """Drop the partners that a symmetry of a few rows takes to other partners."""
    if cases.partners is None or len(cases.rows) > 4 or len(cases.partners) <= 4:
        return cases
    distinct = np.concatenate([_distinct_starts(chain, row) for row in cases.rows.tolist()])
    return Cases(cases.rows, np.intersect1d(cases.partners, distinct))


@cached
def _stationary_rows(chain: Chain) -> Rows:
    return Rows.of([stationary_values(chain)], chain.size)


def reference_masses(chain: Chain, start: Start, metric: Metric) -> Sequence[Scalar]:
    """The pi that a metric measures against, if it needs one. Refuse a chain that lacks it."""
    require_values(chain, "a distance or a mixing time")
    for mass in start.values() if start else ():
        if isinstance(mass, RationalFunction) and not mass.has_values:
            raise Undefined(
                f"a distance needs values for {', '.join(mass.parameters)} in the start"
            )
    if metric is PAIRWISE:
        return ()
    pi = stationary_values(chain)
    if metric.relative:
        way_out = 'This metric divides by pi, which is 0 at a transient state; "tv" does not'
        require_irreducible(chain, f"the {metric.name} distance", way_out)
    return pi


def all_cases(chain: Chain, start: Start, metric: Metric) -> tuple[Start, Cases]:
    """The distribution that the rows start from, unless they start from states, and the cases."""
    if start is None:
        partners = np.arange(chain.size) if metric is PAIRWISE else None
        return None, _thinned(chain, Cases(_distinct_starts(chain), partners))
    return (None, Cases(np.array(list(start)))) if len(start) == 1 else (start, Cases(np.arange(1)))


@dataclass
class ListedCurve(DistanceCurve):
    """d(t) from a distribution on positions, or from the worst start if that is None."""

    _chain: Chain
    _start: Start
    _metric: Metric

    def __post_init__(self) -> None:
        chain, start, metric = self._chain, self._start, self._metric
        self._pi = reference_masses(chain, start, metric)
        self._source, self._cases = all_cases(chain, start, metric)
        self._balls: dict[int, BallBounds] = {}
        # The cases that were not yet within a threshold at some time; no others matter later.
        self._open: tuple[Number, int, Cases] = None, 0, self._cases

    def __reduce__(self) -> tuple[Any, ...]:
        return ListedCurve, (self._chain, self._start, self._metric)

    def value(self, t: int) -> Number:
        cases = self._cases
        one_row = self._exact_seconds(t, Cases(cases.rows[:1]))
        # At irrational values a long formula is worth it only where the distance may be exactly 1.
        if not self._is_rational and one_row > 40 * FORMULA_SECONDS:
            return self._enclosed(t)
        if (cases.size > 1 or not self._is_rational) and budget.fits(seconds=one_row):
            for rung in self._ladder(t, 64, 3 * self._is_rational):
                if self._exact_seconds(t, cases) < 3 * rung.seconds(t, cases):
                    break
                lower, uppers = rung.bounds(t, cases)
                if self._attains_one(t, cases, uppers):
                    return export(1)
                cases = _thinned(self._chain, self._contenders(rung, t, cases, lower, uppers))
                if cases.size == 1:
                    break
        if not self._is_rational and self._exact_seconds(t, cases) > FORMULA_SECONDS:
            return self._enclosed(t)
        return self._metric.export(self._exact(t, cases))

    def at_most(self, t: int, eps: Number) -> bool:
        threshold, since, cases = self._open
        if threshold is not eps or t < since:
            cases = self._cases
        spent = 0.0
        if self._exact_seconds(t, cases) > 1e-4:
            for rung in self._ladder(t, bits_to_see(eps), 64):
                spent += rung.seconds(t, cases)
                if self._exact_seconds(t, cases) < spent:
                    break
                (lower, uppers), (below, above) = rung.bounds(t, cases), rung.bracket(eps)
                cases = cases.where(~(uppers <= below))
                if lower > above:
                    self._open = eps, t, cases
                    return False
                if not cases.size:
                    return True
        power = self._exact(t, _thinned(self._chain, cases))
        if type(power) is fmpq and type(eps) is Rational:
            return bool(power <= to_fmpq(eps) ** self._metric.degree)
        return bool(self._metric.export(power) <= eps)

    def first_time(self, eps: Number) -> int:
        if self._pi and len(self._pi) <= FEW_STATES and self._floats.applies(EARLY_TIMES):
            below, above = self._floats.bracket(eps)
            for t, (lower, upper) in enumerate(zip(*self._floats.early_bounds(self._cases.rows))):
                if lower <= above and (upper <= below or self.at_most(t, eps)):
                    return t
        return super().first_time(eps)

    def sweep(self, horizon: int) -> list[Number]:
        cases = self._cases
        budget.require("a distance curve", memory=200 * horizon)
        if not self._is_rational:
            return super().sweep(horizon)
        # Measuring every time costs about as much as measuring half as many at the end.
        everything = horizon / 2 * self._measuring_seconds(horizon, cases, stepping=True)
        one_by_one = horizon / 2 * (self._exact_seconds(horizon, Cases(cases.rows[:1])) + 1e-3)
        budget.require(
            f"the exact distances up to time {horizon:,}",
            seconds=min(everything, one_by_one),
            memory=horizon * self._evolution.bits(horizon) / 8,
        )
        if cases.size > 8 and everything > 0.05:
            return self._sweep_contenders(horizon)
        history = islice(self._evolution.steps(self._initial(cases)), horizon + 1)
        return [self._metric.export(self._measure(rows, cases)) for rows in history]

    def sketch(self, times: Sequence[int]) -> list[Number]:
        if len(times) * self._exact_seconds(times[-1], self._cases) < 0.1:
            return super().sketch(times)
        # The last time costs most, so a curve that is too long is refused before the others.
        last = self._sketched(times[-1])
        return [*map(self._sketched, times[:-1]), last]

    def _sketched(self, t: int) -> Number:
        for rung in self._ladder(t, 64, 1):
            if self._exact_seconds(t, self._cases) < rung.seconds(t, self._cases):
                break
            lower, uppers = rung.bounds(t, self._cases)
            if lower > (1 - 1e-4) * uppers.max():
                return float(lower)
        return self.value(t)

    def limit(self) -> Number:
        if self._metric is PAIRWISE:
            mixes = is_aperiodic(self._chain) and len(closed_class_positions(self._chain)) == 1
            return export(int(not mixes))
        return export(0) if is_aperiodic(self._chain) else self._phases.limit(self._metric)

    def attains_limit(self) -> bool:
        if self._start is not None:
            return self._phases.attains_limit(self._metric)
        # In total variation each start ends up above pi on some classes, which leaves 1 - 1/period
        # at most. In the other metrics each row must equal its limit, by time n or never.
        return self._metric is TV or self.at_most(self._chain.size, self.limit())

    def obstacle(self) -> str:
        if len(closed_class_positions(self._chain)) > 1:
            return "the chain has several closed classes. See em.closed_classes"
        return super().obstacle()

    def enclosure(self, t: int, bits: int) -> arb:
        """A ball around d(t) that shrinks as `bits` grows."""
        cases = self._cases
        if cases.size > 1:
            for rung in self._float_rungs(t):
                lower, uppers = rung.bounds(t, cases)
                cases = cases.where(uppers >= lower)
                break
        balls = self._ball_rung(bits + t.bit_length() + 32)
        with precision(balls.bits):
            return balls.bounds(t, cases).ball()

    def _enclosed(self, t: int) -> Number:
        exact = partial(self._formula, t)
        return Enclosed(self, "enclosure", (t,)).real(f"{self._metric.name} distance", exact)

    def _formula(self, t: int) -> Number:
        return self._metric.export(self._exact(t, self._cases))

    @once
    def _evolution(self) -> Evolution:
        return evolution_of(self._chain)

    @once
    def _deviations(self) -> DeviationBounds | None:
        """The rung for tiny distances, where the chain mixes and its squares are affordable."""
        n = self._chain.size
        if (
            self.limit() != 0
            or not is_aperiodic(self._chain)
            or not budget.fits(memory=300 * n * n)
        ):
            return None
        return DeviationBounds(self._floats.powers, self._metric, stationary_values(self._chain))

    @once
    def _is_rational(self) -> bool:
        masses = self._start.values() if self._start else ()
        return self._chain.matrix.is_rational and all(type(mass) is fmpq for mass in masses)

    @once
    def _phases(self) -> Phases:
        # No start is worse in the limit than a state of the closed class.
        worst = {closed_class_positions(self._chain)[0][0]: fmpq(1)}
        return Phases(self._chain, self._start or worst)

    @once
    def _floats(self) -> FloatBounds:
        return FloatBounds(FloatPowers(self._chain.matrix, self._source), self._metric, self._pi)

    @once
    def _wide_floats(self) -> FloatBounds:
        powers = FloatPowers(self._chain.matrix, self._source, wide=True)
        return FloatBounds(powers, self._metric, self._pi)

    def _float_rungs(self, t: int) -> Iterator[FloatBounds]:
        if self._floats.applies(t):
            yield self._floats
        elif HAS_WIDE_FLOATS and self._metric.relative and self._wide_floats.applies(t):
            yield self._wide_floats

    def _ball_rung(self, bits: int) -> BallBounds:
        bits = 1 << (bits - 1).bit_length()
        if bits not in self._balls:
            powers = BallPowers(self._chain.matrix, self._source, bits)
            self._balls[bits] = BallBounds(powers, self._metric, self._pi)
        return self._balls[bits]

    def _ladder(
        self, t: int, bits: int, rungs: int
    ) -> Iterator[FloatBounds | DeviationBounds | BallBounds]:
        """Ever more precise bounds. The balls begin with those that see differences of 2**-bits."""
        yield from self._float_rungs(t)
        if self._chain.size > FEW_STATES and self._floats.applies(t) and self._deviations:
            balls = self._ball_rung(bits + 64)
            if self._deviations.seconds(t, self._cases) < balls.seconds(t, self._cases):
                yield self._deviations
        # Neighbouring times differ by one part in t, and the errors grow like t.
        bits += 2 * t.bit_length() + 32
        for doublings in range(rungs):
            if bits << doublings > 2 * bits + TIE_BITS:
                break
            yield self._ball_rung(bits << doublings)

    def _contenders(self, rung: object, t: int, cases: Cases, lower: Any, uppers: Array) -> Cases:
        """The cases that may be the worst, given a rung's bounds on them."""
        marks = uppers >= lower
        if self._metric is TV and isinstance(rung, FloatBounds) and lower > 0.99:
            marks &= rung.may_overlap_least(t, cases.rows)
        return cases.where(marks)

    def _attains_one(self, t: int, cases: Cases, uppers: Array) -> bool:
        """Settle the common tie at the greatest possible distance, with one exact case."""
        if not self._metric.bounded or self._metric is TV or not (uppers >= 1).any():
            return False
        worst = np.zeros(uppers.shape, dtype=bool)
        worst.flat[uppers.argmax()] = True
        return bool(self._exact(t, cases.where(worst)) == 1)

    def _sweep_contenders(self, horizon: int) -> list[Number]:
        """Step only the rows that floats leave in contention, each on from when it last was."""
        latest: dict[int, tuple[int, Rows]] = {}

        def row_at(t: int, row: int) -> Rows:
            time, rows = latest.get(row) or (0, self._initial(Cases(np.array([row]))))
            latest[row] = t, self._evolution.advance(rows, t - time)
            return latest[row][1]

        def measure(t: int, cases: Cases) -> Scalar:
            rows = [row_at(t, row) for row in cases.needed.tolist()]
            return self._measure(Rows.stacked(rows), cases)

        values = []
        for t in range(horizon + 1):
            cases = self._cases
            for rung in self._float_rungs(t):
                lower, uppers = rung.bounds(t, cases)
                if self._attains_one(t, cases, uppers):
                    values.append(export(1))
                    break
                cases = self._contenders(rung, t, cases, lower, uppers)
            else:
                values.append(self._metric.export(measure(t, cases)))
        return values

    def _exact_seconds(self, t: int, cases: Cases) -> float:
        stepping = self._evolution.seconds(len(cases.needed), t)
        return stepping + self._measuring_seconds(t, cases)

    def _measuring_seconds(self, t: int, cases: Cases, stepping: bool = False) -> float:
        bits, size = self._evolution.bits(t), self._chain.size
        each = 3e-7 + multiplication_seconds(bits, 64) * (3 + 20 * self._metric.relative)
        if not self._is_rational:
            each = 1e-4 + 10 * self._evolution.seconds(1, t) / size / max(t, 1)
        step = self._evolution.seconds(len(cases.needed), 1, int(bits)) if stepping else 0
        return cases.size * size * each + step

    def _initial(self, cases: Cases) -> Rows:
        if self._source is None:
            return Rows.units(cases.needed, self._chain.size)
        return Rows.of([self._source], self._chain.size)

    def _exact(self, t: int, cases: Cases) -> Scalar:
        if cases.size * self._chain.size > 10**5:
            budget.require(
                "measuring every start that may be the worst",
                seconds=self._measuring_seconds(min(t, 10**4), cases),
                memory=200 * len(cases.needed) * self._chain.size,
                hint="One `start` is much cheaper",
            )
        return self._measure(self._evolution.advance(self._initial(cases), t), cases)

    def _measure(self, block: Rows, cases: Cases) -> Scalar:
        rows, partners = cases.split(block.numerators)
        if partners is None:
            return self._metric.exact(block, _stationary_rows(self._chain))
        return self._metric.exact(Rows(partners, block.denominator), Rows(rows, block.denominator))
