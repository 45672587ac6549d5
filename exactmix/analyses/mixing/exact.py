"""The exact distances of a listed chain, by exact steps, and what they cost."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np
from flint import fmpq

from exactmix import budget
from exactmix.analyses.long_run import stationary_values
from exactmix.analyses.mixing.cases import ONE_START, Cases, needs_slow_pi
from exactmix.analyses.mixing.distances import is_within, largest_distance, suits_integers
from exactmix.analyses.mixing.metrics import Metric
from exactmix.budget import Plan
from exactmix.budget.costs import FORMULA, FRACTION, multiplication
from exactmix.chain.caching import cached
from exactmix.chain.core import Chain
from exactmix.linalg.stepping.evolution import Evolution, Rows
from exactmix.linalg.stepping.integer_steps import ENDLESS
from exactmix.linalg.stepping.powers import Start
from exactmix.numbers.public.scalars import Number

_BYTES_PER_MASS = 200
# Fewer masses than this are measured without asking. Their steps have a limit of their own.
_MANY_MASSES = 10**5
# A longer evolution either is refused by its own estimate, or repeats and so stays small.
_LONGEST_COUNTED = 10**4


@cached
def evolution_of(chain: Chain) -> Evolution:
    """The chain's matrix, ready for exact steps."""
    return Evolution(chain.matrix)


@cached
def _stationary_rows(chain: Chain) -> Rows:
    return Rows.of([stationary_values(chain)], chain.size)


class ExactDistances:
    """The largest distance among some cases, whose rows start from `source` or else from states."""

    def __init__(self, chain: Chain, source: Start, metric: Metric) -> None:
        self._chain, self._source, self._metric = chain, source, metric
        self._evolution = evolution_of(chain)
        self._latest: dict[int, tuple[int, Rows]] = {}
        masses = source.values() if source else ()
        self.is_rational = chain.matrix.is_rational and all(type(mass) is fmpq for mass in masses)

    def value(self, t: int, cases: Cases) -> Number:
        """The distance at time t."""
        return largest_distance(self._metric, *self._compared(self._at(t, cases), cases))

    def is_within(self, t: int, cases: Cases, eps: Number) -> bool:
        """Whether it is at most eps."""
        return is_within(self._metric, *self._compared(self._at(t, cases), cases), eps)

    def values(self, cases: Cases) -> Iterator[Number]:
        """The distances at times 0, 1, 2 and so on."""
        for block in self._evolution.steps(self._initial(cases)):
            yield largest_distance(self._metric, *self._compared(block, cases))

    def next_value(self, t: int, cases: Cases) -> Number:
        """The distance, for calls at rising times. Each row goes on from its last use."""
        rows = []
        for row in cases.needed.tolist():
            time, block = self._latest.get(row) or (0, self._initial(Cases(np.array([row]))))
            rows.append(self._evolution.advance(block, t - time))
            self._latest[row] = t, rows[-1]
        return largest_distance(self._metric, *self._compared(Rows.stacked(rows), cases))

    def _at(self, t: int, cases: Cases) -> Rows:
        if cases.size * self._chain.size > _MANY_MASSES:
            budget.require(
                "measuring every start that may be the worst",
                seconds=self._measuring_seconds(min(t, _LONGEST_COUNTED), cases),
                memory=_BYTES_PER_MASS * len(cases.needed) * self._chain.size,
                hint=ONE_START if cases.is_worst_start else "",
            )
        return self._evolution.advance(self._initial(cases), t)

    def _initial(self, cases: Cases) -> Rows:
        if self._source is None:
            return Rows.units(cases.needed, self._chain.size)
        return Rows.of([self._source], self._chain.size)

    def _compared(self, block: Rows, cases: Cases) -> tuple[Rows, Rows]:
        rows, partners = cases.split(block.numerators)
        if partners is None:
            return block, _stationary_rows(self._chain)
        return Rows(partners, block.denominator), Rows(rows, block.denominator)

    def plan(self, t: int, cases: Cases) -> Plan[Number]:
        """The route to `value`."""
        memory = len(cases.needed) * self._chain.size * (_BYTES_PER_MASS + self.bytes(t))
        # Such a pi has about as many words in each mass as there are states.
        solving = needs_slow_pi(self._chain, self._metric) * self._chain.size**2 * FRACTION
        return Plan(partial(self.value, t, cases), self.seconds(t, cases) + solving, memory)

    def seconds(self, t: int, cases: Cases) -> float:
        """An estimate for `value`."""
        return self._evolution.seconds(len(cases.needed), t) + self._measuring_seconds(t, cases)

    def sweep_seconds(self, horizon: int, cases: Cases) -> float:
        """An estimate for `values` up to the horizon: half as many steps as long as the last."""
        step = self._evolution.seconds(len(cases.needed), 1, int(self._evolution.bits(horizon)))
        return horizon / 2 * (step + self._measuring_seconds(horizon, cases))

    def bytes(self, t: int) -> float:
        """A bound on the length of a mass at time t."""
        return self._evolution.bits(t) / 8

    def _measuring_seconds(self, t: int, cases: Cases) -> float:
        bits, size = self._evolution.bits(t), self._chain.size
        if not self.is_rational:
            each = 10 * (FORMULA + self._evolution.seconds(1, t) / size / min(t or 1, ENDLESS))
        elif suits_integers(self._metric):
            each = FRACTION + multiplication(bits, 64) * (23 if self._metric.divides_by_pi else 3)
            if (p := self._metric.exponent) > 2:
                each += 10 * multiplication(float(p) * bits, float(p) * (bits + size))
        else:
            # The definition is followed in public numbers, with a few reductions to lowest terms.
            each = 10 * FORMULA + 50 * multiplication(bits, bits)
        return cases.size * size * each
