"""Balls and floats around exp(-s (I - P)), the Poisson average of the powers of P."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from flint import arb, arb_mat

from exactmix import budget
from exactmix.budget import Plan
from exactmix.budget.costs import ARRAY_CALL, ARRAY_ENTRY, ENTRY
from exactmix.linalg.floats import Array
from exactmix.linalg.sparse import SparseMatrix
from exactmix.linalg.stepping.integer_steps import ENDLESS, NEGLIGIBLE, objects
from exactmix.linalg.stepping.limbs import LimbPowers, LimbsOrBalls, most_arrivals
from exactmix.linalg.stepping.powers import HAS_WIDE_FLOATS, BallPowers, FloatPowers
from exactmix.numbers.kernel.balls import precision
from exactmix.once import once

# Floats follow the chain in ticks, of which this many make one expected jump. Finer ones tell
# closer starts apart, and gather more error.
TICKS, FINE_TICKS = 64, 2**16
_TERMS = 14
# Floats are of use if they keep this many bits, which is what ten digits take.
_LEAST_FLOAT_BITS = 38
# The Poisson weights that they leave out are below 2 to the minus this.
_FLOAT_TAIL_BITS = 400


def poisson(mean: arb, bits: int) -> tuple[int, list[arb]]:
    """Return the Poisson weights above about 2^-bits, and the count that the first belongs to."""
    with precision(bits + 128):
        first = max(0, int(mean.mid().floor().fmpz()))
        peak = (-mean + (first * mean.log() - arb(first + 1).lgamma() if first else 0)).exp()
        later, earlier, least = [peak], [peak], arb((1, -bits))
        while later[-1] > least:
            later.append(later[-1] * mean / (first + len(later)))
        while first and earlier[-1] > least:
            earlier.append(earlier[-1] * first / mean)
            first -= 1
        return first, earlier[:0:-1] + later


def _weights_needed(mean: float, bits: int) -> float:
    return float(2.4 * (mean * bits) ** 0.5 + bits / 4)


class FloatAverage(FloatPowers):
    """The Poisson average in the widest floats, in which even a tiny entry keeps its digits."""

    def plan_at(self, time: arb, rows: Array) -> Plan[Array] | None:
        """The route to balls around these rows, unless too few of their bits would be right."""
        mean, entries = min(float(time), ENDLESS), len(rows) * self.matrix.size
        terms = _weights_needed(mean, _FLOAT_TAIL_BITS)
        if self._relative(mean + terms) > 2.0**-_LEAST_FLOAT_BITS:
            return None
        step = 2 * ARRAY_CALL + 2 * len(rows) * len(self.matrix.columns) * ARRAY_ENTRY
        seconds = (mean + 2 * terms) * step + (entries + 4 * terms) * ENTRY
        return Plan(partial(self._average, time, rows), seconds, 400 * entries)

    def _relative(self, steps: float) -> float:
        """A sparse step rounds once for each arrival, and the average a few times for each step."""
        # This is twice a rounding. A conversion counts as four of them.
        return (steps + 2) * (most_arrivals(self.matrix) + 4) * self.epsilon

    def _average(self, time: arb, rows: Array) -> Array:
        first, weights = poisson(time, _FLOAT_TAIL_BITS)
        block, last = self._steps(self.initial(rows), first), first + len(weights)
        total = 0 * block
        with np.errstate(under="ignore"):
            for weight in self.convert(weights):  # type: ignore[arg-type]
                total += weight * block
                block = self._steps(block, 1)
        with precision(_FLOAT_TAIL_BITS + 64):
            doubt = max((x.rad() / x.mid()).upper() for x in weights)
            scale = arb(1, self._relative(last) + 2 * doubt)
            # Past either end the weights fall at least by the factor that `last` gives.
            ends = (weights[-1] + (weights[0] if first else 0)) * 2 * last
            absolute = arb(0, ends.abs_upper() + arb((8 * last * self.matrix.size**2, -499)))
            fractions, exponents = np.frexp(total)
            words = np.ldexp(fractions, 63).astype(np.uint64).ravel().tolist()
            balls = objects(map(arb, zip(words, (exponents - 63).ravel().tolist())))
            return (balls * scale + absolute).reshape(total.shape)  # type: ignore[no-any-return]


class LimbHeatPowers(LimbPowers):
    """The powers of exp(P - I). Terms that are left out keep them lower bounds."""

    def plan_at(self, time: arb, rows: Array) -> Plan[Array]:
        """The route to balls around these rows at any time."""
        whole = max(0, int(time.lower().floor().fmpz()))
        plan, rest = self.plan(whole, rows), time - whole
        last = 2 * _weights_needed(1, self.bits) * super()._step_seconds(len(rows))
        route = Plan(lambda: self._steps(plan.run(), rest), plan.seconds + last, plan.memory)
        return self.in_balls(route, len(rows))

    def _steps(self, block: Array, count: Any) -> Array:
        if count == 0:
            return block
        first, weights = poisson(arb(count), self.bits - 8)
        factors = self._on_limbs(self.convert(weights))
        none = np.zeros(len(weights))
        scalings = np.array([[none if x is None else x for x in line] for line in factors])

        def average(lines: Array) -> Array:
            lines = self._advance(lines, first)
            total = np.zeros_like(lines)
            for scaling in scalings.transpose(2, 0, 1)[::-1]:
                total = self._carried(self._stepped(total) + scaling @ lines, self._arrivals)
            return total

        return self._in_batches(block, (1, 2, 0), 1, average)

    def _dense(self) -> Array:
        return self._steps(self._units(np.arange(self.matrix.size)), 1)

    def _step_seconds(self, count: int) -> float:
        return 1.2 * super()._step_seconds(count)

    def _square_seconds(self, level: int) -> float:
        n = self.matrix.size
        if level:
            return self._product_seconds(n)
        return _weights_needed(1, self.bits) / 2 * self._step_seconds(n) + self._product_seconds(1)


class FloatHeatPowers(FloatPowers):
    """The powers of exp((P - I) / ticks). Its series subtracts nothing, as the errors require."""

    def __init__(self, matrix: SparseMatrix, ticks: int) -> None:
        super().__init__(matrix, None)
        self.ticks = ticks
        # The series of exp(1 / ticks) as far as it is taken, and a bound on the mass that moves.
        *taken, left = (Fraction(1, ticks**k * math.factorial(k)) for k in range(_TERMS + 2))
        self._total, self._misplaced = float(sum(taken)), float(4 * left)

    def errors(self, t: int) -> tuple[float, Any]:
        relative, absolute = super().errors(2 * (_TERMS + 1) * (t + 1))
        return relative, absolute + min(t, ENDLESS) * self._misplaced

    def _dense(self) -> Array:
        return self._steps(np.identity(self.matrix.size), 1)

    def _steps(self, block: Array, count: int) -> Array:
        for _ in range(count):
            total = block
            for k in range(_TERMS, 0, -1):
                total = block + self._jump(total) / (k * self.ticks)
            block = self._flush(total / self._total)
        return block

    def _jump(self, block: Array) -> Array:
        if super()._step_seconds(len(block)) < self._product_seconds(len(block)):
            return super()._steps(block, 1)
        with np.errstate(under="ignore"):
            return block @ self._jump_matrix

    @once
    def _jump_matrix(self) -> Array:
        return super()._dense()

    def _step_seconds(self, count: int) -> float:
        return 2 * _TERMS * min(super()._step_seconds(count), self._product_seconds(count))


class HeatPowers(LimbsOrBalls):
    """The powers of exp(P - I), and the times between them."""

    _kind = LimbHeatPowers

    def plan_at(self, time: arb, rows: Array, bits: int, lost: int) -> Plan[Array]:
        """The route to these rows at any time, for a caller who loses some bits and wants so many.

        A quick route may give fewer, since the first bits that are asked for are seldom all read.
        """
        whole = max(0, int(time.lower().floor().fmpz()))
        plan = BallPowers.plan(self, whole, rows)
        seconds = plan.seconds + _weights_needed(1, self.bits) * self._step_seconds(len(rows)) / 3
        plans = [
            Plan(lambda: self.average(self.jumps(plan.run()), time - whole), seconds, plan.memory)
        ]
        if seconds < 10 * NEGLIGIBLE:
            return plans[0]
        if (wanted := bits // 2 + 24 + lost + whole.bit_length()) > self._fewer_limbs.bits - 12:
            self._fewer_limbs = LimbHeatPowers(self.matrix, self.start, wanted)
        if self._fewer_limbs.is_usable:
            plans.append(self._fewer_limbs.plan_at(time, rows))
        if bits < 64 and (rough := self._floats.plan_at(time, rows)):
            plans.append(rough)
        return budget.cheapest(plans)

    @once
    def _fewer_limbs(self) -> LimbHeatPowers:
        return LimbHeatPowers(self.matrix, self.start, 0)

    @once
    def _floats(self) -> FloatAverage:
        return FloatAverage(self.matrix, self.start, HAS_WIDE_FLOATS)

    def jumps(self, block: Array) -> Iterator[Array]:
        """The block times P^k, for k = 0, 1, 2 and so on."""
        count = len(block)
        sparse = super()._step_seconds(count) < self._product_seconds(count)
        while True:
            yield block
            if sparse:
                block = self._step(block, 1)
            else:
                product = arb_mat(block.tolist()) * self._jump_matrix
                block = objects(product.entries()).reshape(block.shape)

    def average(self, jumps: Iterable[Array], time: arb) -> Array:
        """Weight the blocks by the Poisson law. No entry of a block is beyond 1 or -1."""
        negligible = arb(2) ** -self.bits
        weight, left_out = (-time).exp(), arb(0)
        total = None
        for k, block in enumerate(jumps, start=1):
            if weight < negligible:
                left_out += weight
            else:
                total = block * weight if total is None else total + block * weight
            weight *= time / k
            # From here on the weights fall at least as fast as a geometric series.
            if time < k and (tail := weight / (1 - time / (k + 1))) < negligible:
                left_out += tail
                break
        assert total is not None
        return total + arb(0, left_out.abs_upper())  # type: ignore[no-any-return]

    @once
    def _jump_matrix(self) -> arb_mat:
        return arb_mat(super()._dense().tolist())

    def _dense(self) -> Array:
        n = self.matrix.size
        if n > 30 * len(self.matrix.columns) / n:
            return self._steps(np.identity(n, dtype=object) + self._zero, 1)
        generator = arb_mat((super()._dense() - np.identity(n, dtype=object)).tolist())
        return objects(generator.exp().entries()).reshape(n, n)

    def _steps(self, block: Array, count: int) -> Array:
        return self.average(self.jumps(block), arb(count)) if count else block

    def _step_seconds(self, count: int) -> float:
        return 3 * min(super()._step_seconds(count), self._product_seconds(count))

    def _stepping_seconds(self, steps: float, count: int) -> float:
        """However few the steps, their average runs on to its last weight."""
        further = _weights_needed(steps, self.bits) / 3 if steps else 0
        return (steps + further) * self._step_seconds(count)

    def _square_seconds(self, level: int) -> float:
        products = 1 if level else 2 * self.bits**0.5
        return float(products * self._product_seconds(self.matrix.size))
