"""The distance curve of a chain whose states are listed.

Floats bound the distance from every start, balls of rising precision take over where floats
cannot decide, and only the starts that may still be the worst are ever computed exactly.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from typing import Any, cast

import numpy as np
from flint import arb, fmpq

from exactmix import budget
from exactmix.analyses.mixing.bounds import (
    BallMethod,
    DistanceBounds,
    bits_to_see,
    past_leading_zeros,
)
from exactmix.analyses.mixing.cases import (
    Cases,
    all_cases,
    needs_slow_pi,
    require_reference,
)
from exactmix.analyses.mixing.curve import (
    PERIODIC,
    SEVERAL_CLASSES,
    SKETCH_ERROR,
    StepCurve,
    last_first,
    least_time,
    never_reached,
    require_sweep,
)
from exactmix.analyses.mixing.distances import suits_integers
from exactmix.analyses.mixing.exact import ExactDistances
from exactmix.analyses.mixing.ladder import FEW_STATES, Ladder
from exactmix.analyses.mixing.limits import Phases
from exactmix.analyses.mixing.metrics import PAIRWISE, LimitRule, Metric
from exactmix.analyses.structure import closed_class_positions, is_aperiodic
from exactmix.budget import Plan
from exactmix.budget.costs import ARRAY_CALL
from exactmix.chain.core import Chain
from exactmix.chain.reduction import Distances, reduce
from exactmix.errors import TooLarge, Undecided
from exactmix.linalg.stepping.deferred_powers import FORMULA_SECONDS, LONG_SECONDS
from exactmix.linalg.stepping.integer_steps import NEGLIGIBLE
from exactmix.linalg.stepping.powers import (
    BATCH,
    EARLY_TIMES,
    Start,
)
from exactmix.numbers.kernel.balls import TIE_BITS, precision
from exactmix.numbers.kernel.rationals import to_fmpq
from exactmix.numbers.public.classes import Rational
from exactmix.numbers.public.pending import Pending
from exactmix.numbers.public.scalars import Number, export
from exactmix.once import once

# No rung takes less than this, even on two states.
_LEAST_RUNG = 20 * ARRAY_CALL
# Among more starts than this, a sample finds a time at which nearly all the others are mixed.
_MANY_STARTS = 16 * BATCH
_FEW_CONTENDERS, _TINY = 4, 1e-6


@dataclass
class ListedCurve(StepCurve):
    """d(t) from a distribution on positions, or from the worst start if that is None."""

    _chain: Chain
    _start: Start
    _metric: Metric

    def __post_init__(self) -> None:
        chain, start, metric = self._chain, self._start, self._metric
        require_reference(chain, start, metric)
        self._source, self._cases = all_cases(chain, start, metric)
        self._ladder = Ladder(chain, self._source, metric)

    def __reduce__(self) -> tuple[Any, ...]:
        return ListedCurve, (self._chain, self._start, self._metric)

    def value(self, t: int) -> Number:
        exact, row = self._exact, self._cases.first_row
        one_row = exact.seconds(t, row)
        if self._is_irrational:
            # A long formula is worth it only where the distance may be exactly 1.
            if one_row > 40 * FORMULA_SECONDS:
                return self._enclosed(t)
        elif (
            (one_row > LONG_SECONDS or needs_slow_pi(self._chain, self._metric))
            and suits_integers(self._metric)
            and (budget.fits(seconds=one_row, memory=exact.plan(t, row).memory) or self._shows(t))
        ):
            return self._enclosed(t) if self._metric.root != 1 else self._pending(t)
        if (cases := self._contenders(t)) is None:
            return export(1)
        if self._is_irrational and exact.seconds(t, cases) > FORMULA_SECONDS:
            return self._enclosed(t)
        return exact.value(t, cases)

    def _shows(self, t: int) -> bool:
        """Whether cheap bounds show that d(t) is positive, so that its digits need no fraction."""
        cases = self._cases
        if any(rung.bounds(t, cases).lower > 0 for rung in self._ladder.float_rungs(t, cases)):
            return True
        balls = self._ladder.ball_rung(96 + t.bit_length())
        plan = balls.plan(t, cases)
        return plan.seconds < LONG_SECONDS and plan.fits() and bool(plan.run().lower > 0)

    def _pending(self, t: int) -> Number:
        enclose = partial(past_leading_zeros, partial(self.enclosure, t))
        return Pending.of(enclose, lambda: to_fmpq(cast(Rational, self._formula(t))))

    def _contenders(self, t: int) -> Cases | None:
        """The cases that may be the worst, or None if one has the greatest possible distance."""
        cases, exact = self._cases, self._exact
        if cases.size == 1 and exact.is_rational:
            return cases
        if budget.fits(seconds=exact.seconds(t, cases.first_row)):
            for rung in self._ladder.rungs(t, cases, balls=3 * exact.is_rational):
                plan = rung.plan(t, cases)
                # Bounds only thin out the cases, so they must cost much less than measuring all.
                if self._is_exact_cheaper(t, cases, plan, 3 * plan.seconds):
                    break
                found = rung.bounds(t, cases, plan)
                if self._attains_one(t, cases, found):
                    return None
                cases = cases.where(rung.may_be_worst(t, cases, found)).up_to_symmetry(self._chain)
                if cases.size == 1:
                    break
        return cases

    def at_most(self, t: int, eps: Number) -> bool:
        return self._unmixed(t, eps, self._cases) is None

    def _unmixed(self, t: int, eps: Number, cases: Cases) -> Cases | None:
        """None if the cases are all within eps, and otherwise the ones that may not be."""
        spent = 0.0
        if self._exact.seconds(t, cases) > _LEAST_RUNG:
            for rung in self._ladder.rungs(t, cases, bits_to_see(eps)):
                plan = rung.plan(t, cases)
                spent += plan.seconds
                if self._is_exact_cheaper(t, cases, plan, spent):
                    break
                (lower, uppers), (below, above) = rung.bounds(t, cases, plan), rung.bracket(eps)
                cases = cases.where(~(uppers <= below))
                if lower > above:
                    return cases
                if not cases.size:
                    return None
        try:
            is_within = self._exact.is_within(t, cases.up_to_symmetry(self._chain), eps)
        except TooLarge as refusal:
            raise refusal.within("comparing the distance with eps") from None
        return None if is_within else cases

    def first_time(self, eps: Number) -> int:
        is_small = self._chain.size <= FEW_STATES and self._metric is not PAIRWISE
        floats = self._ladder.floats if is_small else None
        if floats and floats.applies(EARLY_TIMES):
            below, above = floats.bracket(eps)
            for t, (lower, upper) in enumerate(zip(*floats.early_bounds(self._cases.rows))):
                if lower <= above and (upper <= below or self.at_most(t, eps)):
                    return t
        limit = self.limit()
        if limit != 0 and limit >= eps and not (limit == eps and self.attains_limit()):
            is_split = len(closed_class_positions(self._chain)) > 1
            raise never_reached(limit, eps, *(SEVERAL_CLASSES if is_split else PERIODIC))
        t, cases = 0, self._cases
        while cases.is_worst_start and cases.size > _MANY_STARTS:
            sample = cases.rows[:: -(-cases.size // BATCH)]
            t = self._search(eps, Cases(sample), t)
            if not (others := self._unmixed(t, eps, Cases(np.setdiff1d(cases.rows, sample)))):
                return t
            t, cases = t + 1, others
        return self._search(eps, cases, t)

    def _search(self, eps: Number, cases: Cases, first: int) -> int:
        """The least time from `first` on at which these cases are within eps."""
        curve = self

        def holds(later: int) -> bool:
            nonlocal cases, curve
            if curve is self and self._ladder.seconds_on_powers and (lumped := self._lumped()):
                curve, cases = lumped, lumped._cases
            unmixed = curve._unmixed(first + later, eps, cases)
            # The search goes on only after a time that fails, when the others no longer matter.
            cases = unmixed or cases
            return unmixed is None

        return first + least_time(holds)

    def _lumped(self) -> ListedCurve | None:
        """The curve of one start on fewer states, once powers have cost as much as the search."""
        if self._cases.size > 1 or self._source or self._metric is PAIRWISE:
            return None
        state = self._chain.states[self._cases.rows[0]]
        found = reduce(self._chain, Distances(state), 20 * self._ladder.seconds_on_powers)
        if found is None or found.chain.size >= self._chain.size:
            return None
        return ListedCurve(found.chain, {found.position(state): fmpq(1)}, self._metric)

    def sweep(self, horizon: int) -> list[Number]:
        cases, exact = self._cases, self._exact
        if self._is_irrational:
            return super().sweep(horizon)
        require_sweep(horizon)
        memory = horizon * exact.bytes(horizon)
        seconds = exact.sweep_seconds(horizon, cases)
        plans = [Plan(lambda: list(islice(exact.values(cases), horizon + 1)), seconds, memory)]
        if cases.size > 1 and any(self._ladder.plain_floats(horizon)):
            one_row = exact.sweep_seconds(horizon, cases.first_row)
            seconds = _FEW_CONTENDERS * one_row + horizon * NEGLIGIBLE
            plans.append(Plan(partial(self._sweep_contenders, horizon), seconds, memory))
        job = f"the exact distances up to time {horizon:,}"
        every: Any = cache(partial(budget.run_cheapest, job, plans))
        is_slow = plans[0].seconds > LONG_SECONDS or needs_slow_pi(self._chain, self._metric)
        is_fraction = suits_integers(self._metric) and self._metric.root == 1
        if not (cases.size == 1 and is_slow and is_fraction and plans[0].fits()):
            return every()  # type: ignore[no-any-return]

        def pending(t: int) -> Number:
            return Pending.of(partial(self.enclosure, t), lambda: to_fmpq(every()[t]))

        return list(map(pending, range(horizon + 1)))

    def sketch(self, times: Sequence[int]) -> Sequence[Number | float]:
        if len(times) * self._exact.seconds(times[-1], self._cases) < 100 * NEGLIGIBLE:
            return super().sketch(times)
        if self._ladder.floats and self._ladder.leading_rung(times[-1], self._cases) is None:
            self._ladder.floats.prepare(times, self._cases)
        return last_first(self._sketched, times)

    def limit(self) -> Number:
        """The limit of d(t)."""
        if self._metric is PAIRWISE:
            mixes = is_aperiodic(self._chain) and len(closed_class_positions(self._chain)) == 1
            return export(int(not mixes))
        return export(0) if is_aperiodic(self._chain) else self._phases.limit(self._metric)

    def attains_limit(self) -> bool:
        """Whether some d(t) equals the limit, in a periodic chain."""
        metric = self._metric
        if isinstance(metric, LimitRule):
            if self._start is not None:
                return self._phases.attains_limit(metric)
            if self._phases.is_attained_from_every_state(metric):
                return True
        # A row that has to equal its limit does so by time n or never.
        is_attained = self.at_most(self._chain.size, self.limit())
        if not (is_attained or isinstance(metric, LimitRule)):
            raise Undecided(f"the {metric.name} distance tends to eps, and may never equal it")
        return is_attained

    def enclosure(self, t: int, bits: int) -> arb:
        """A ball around d(t) that shrinks as `bits` grows."""
        cases = self._cases
        for rung in self._ladder.float_rungs(t, cases) if cases.size > 1 else ():
            cases = cases.where(rung.may_be_worst(t, cases, rung.bounds(t, cases)))
        balls = self._ladder.ball_rung(bits + t.bit_length() + 32)
        with precision(balls.bits):
            return balls.bounds(t, cases).ball()

    def _enclosed(self, t: int) -> Number:
        formula = partial(self._formula, t)
        # A distance of 0 must come out as a fraction.
        is_in_reach = self._exact.is_rational and self._exact.plan(t, self._cases.first_row).fits()
        if is_in_reach and not (self._shows(t) or self.enclosure(t, TIE_BITS) > 0):
            return formula()
        return BallMethod(self, "enclosure", (t,)).real(f"{self._metric.name} distance", formula)

    def _formula(self, t: int) -> Number:
        cases = self._contenders(t)
        return export(1) if cases is None else self._exact.value(t, cases)

    def _sketched(self, t: int) -> Number | float:
        cases = self._cases
        for rung in self._ladder.rungs(t, cases, balls=1):
            plan = rung.plan(t, cases)
            if self._is_exact_cheaper(t, cases, plan, plan.seconds):
                break
            lower, uppers = rung.bounds(t, cases, plan)
            if lower > (1 - SKETCH_ERROR) * uppers.max():
                return float(lower)
        return self.value(t)

    def _sweep_contenders(self, horizon: int) -> list[Number]:
        """Step only the rows that floats leave in contention."""
        if self._ladder.floats:
            self._ladder.floats.prepare(range(horizon + 1), self._cases)

        def value(t: int) -> Number:
            cases, is_tiny = self._cases, False
            for rung in self._ladder.plain_floats(t):
                found = rung.bounds(t, cases)
                is_tiny = found.lower < _TINY
                if self._attains_one(t, cases, found):
                    return export(1)
                cases = cases.where(rung.may_be_worst(t, cases, found))
            # Plain floats cannot tell tiny distances apart.
            if cases.size > _FEW_CONTENDERS and is_tiny:
                cases = self._contenders(t) or cases
            return self._exact.next_value(t, cases)

        return list(map(budget.metered("this curve", value), range(horizon + 1)))

    def _attains_one(self, t: int, cases: Cases, found: DistanceBounds) -> bool:
        """Settle the common tie at the greatest possible distance, with one exact case."""
        if not (self._metric.is_often_one and (found.uppers >= 1).any()):
            return False
        worst = np.zeros(found.uppers.shape, dtype=bool)
        worst.flat[found.uppers.argmax()] = True
        return bool(self._exact.value(t, cases.where(worst)) == 1)

    def _is_exact_cheaper(self, t: int, cases: Cases, rung: Plan[object], seconds: float) -> bool:
        """Whether exact steps are the better route, with the rung charged these seconds."""
        exact = self._exact.plan(t, cases)
        return budget.cheapest([exact, Plan(rung.run, seconds, rung.memory)]) is exact

    @once
    def _is_irrational(self) -> bool:
        return self._metric.is_irrational or not self._exact.is_rational

    @once
    def _exact(self) -> ExactDistances:
        return ExactDistances(self._chain, self._source, self._metric)

    @once
    def _phases(self) -> Phases:
        # No start is worse in the limit than a state of the closed class.
        worst = {closed_class_positions(self._chain)[0][0]: fmpq(1)}
        return Phases(self._chain, self._start or worst)
