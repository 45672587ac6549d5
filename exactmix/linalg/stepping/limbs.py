"""Powers of a stochastic matrix beyond the precision of floats, at the speed of float products.

A number is a sum of floats that are not negative. With limbs of b bits, limb k is a multiple of
2^(-b (k + 1)) and below 1.2 * 2^(-b k); after L of them comes a rest, which is any float. b is so
small that the products of limbs i and j, for i + j < L, are added up without rounding. All other
products go into the rest, which is then shrunk by more than its roundings could add.

So every entry is a lower bound. The true rows add up to 1, and therefore what a row lacks of 1
bounds the error of each of its entries.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import count as naturals
from typing import Any

import numpy as np
from flint import arb

from exactmix import budget
from exactmix.budget import Plan
from exactmix.budget.costs import ARRAY_CALL, ARRAY_ENTRY, FLOP, FRACTION
from exactmix.linalg.floats import Array
from exactmix.linalg.sparse import SparseMatrix
from exactmix.linalg.stepping.integer_steps import NEGLIGIBLE, compressed, objects
from exactmix.linalg.stepping.powers import BallPowers, Powers, Start, enclose
from exactmix.numbers.kernel.balls import precision
from exactmix.once import once

# Past this many bits products would underflow, and past this many terms carries would be too long.
_MOST_BITS, _MOST_TERMS = 400, 2**15
_MOST_FOR_SQUARES = 2000
# This many entries are multiplied at a time, so that they stay in the cache.
_BATCH_ENTRIES = 2**16


class LimbPowers(Powers):
    """Lower bounds on rows of P^t, in blocks indexed by row, limb and state."""

    def __init__(self, matrix: SparseMatrix, start: Start, bits: int) -> None:
        super().__init__(matrix, start)
        self._has_squares = matrix.size <= _MOST_FOR_SQUARES
        # Three more addends cover a Poisson term, the tails of limbs and the carries.
        self._arrivals = 3 + most_arrivals(matrix)
        addends = 3 + matrix.size if self._has_squares else self._arrivals
        for limbs in naturals(1):
            terms = addends * (limbs + 1)
            width = (52 - terms.bit_length()) // 2
            if limbs * width + 52 - terms.bit_length() >= min(bits, 2 * _MOST_BITS):
                break
        self.is_usable = limbs * width <= _MOST_BITS and terms < _MOST_TERMS
        self._limbs, self._width, self.bits = limbs, width, limbs * width + 52
        self._products = (limbs + 1) * (limbs + 2) // 2
        self._addends, self._floor = addends, 2.0 ** -(self.bits + 30)
        self.bytes_per_entry = 8 * (limbs + 1)

    def in_balls(self, plan: Plan[Array], count: int) -> Plan[Array]:
        """Extend a route to so many rows, so that it ends with balls around the true entries."""

        def run() -> Array:
            with precision(self.bits + 16):
                rows = np.asarray(np.frompyfunc(arb, 1, 1)(plan.run())).sum(axis=1)
                lacking = objects(arb(0).union(1 - total) for total in rows.sum(axis=1))
                return rows + lacking[:, None]  # type: ignore[no-any-return]

        each = (self._limbs + 2) * count * self.matrix.size
        setup = 0 if "_entries" in vars(self) else self._limbs * len(self.matrix.columns)
        # Scipy copies the step twice to put it together. The chain and its pi are held beside it.
        memory = plan.memory + 120 * each + (200 + 45 * self._products) * len(self.matrix.columns)
        return Plan(run, plan.seconds + 2 * (each + setup) * FRACTION, memory)

    def convert(self, values: Sequence[Any]) -> Array:
        with precision(self.bits + 16):
            scaled = (x * arb((1, self.bits)) for x in enclose(values, self.bits + 16))
            return self._split(objects(max(0, int(x.lower().floor().fmpz())) for x in scaled))

    def _split(self, whole: Array) -> Array:
        """The limbs, along the first axis, of numbers up to 1 in units of 2^-bits."""
        parts = []
        for places in *range(self._width, self.bits - 51, self._width), self.bits:
            head = whole >> self.bits - places
            parts.append(np.ldexp(head.astype(float), -places))
            whole = whole - (head << self.bits - places)
        return np.array(parts)

    @once
    def _entries(self) -> Array:
        if not self.matrix.is_rational:
            return super()._entries
        rows, _, above, below = self.matrix.arrays
        return self._split((above.astype(object) << self.bits) // below.astype(object)[rows])

    def initial(self, rows: Array) -> Array:
        if self.start is None:
            return self._units(rows)
        block = 0 * self._units(rows)
        block[0][:, list(self.start)] = self.convert(list(self.start.values()))
        return block

    def _units(self, rows: Array) -> Array:
        block = np.zeros((len(rows), self._limbs + 1, self.matrix.size))
        block[np.arange(len(rows)), 0, rows] = 1
        return block

    def _dense(self) -> Array:
        return np.stack([compressed(self.matrix, x).toarray() for x in self._entries], axis=1)

    def _on_limbs(self, factor: Array) -> list[list[Any]]:
        """At [k][i], what multiplies limb i of another number to make limb k of the product."""
        last = self._limbs
        exact = [[factor[k - i] if i <= k else None for i in range(last + 1)] for k in range(last)]
        return [*exact, [factor[last - i :].sum(axis=0) for i in range(last + 1)]]

    @once
    def _step(self) -> Any:
        """One step, of all limbs at once."""
        from scipy.sparse import block_array

        parts = [
            [x if x is None else compressed(self.matrix, x).T for x in line]
            for line in self._on_limbs(self._entries)
        ]
        step = block_array(parts, format="csr")
        step.eliminate_zeros()
        return step

    @once
    def _grids(self) -> tuple[Array, Array]:
        places = self._width * np.arange(1, self._limbs + 1)[:, None]
        return np.ldexp(1.0, places), np.ldexp(1.0, -places)

    def _carried(self, sums: Array, addends: int) -> Array:
        """Make limbs of sums of products, in place. Each line holds one limb of all numbers."""
        (scale, unit), upper, lower, rest = self._grids, sums[:-1], sums[1:], sums[-1]
        excess = upper - np.floor(upper * scale) * unit
        upper -= excess
        lower += excess
        rest *= (rest >= self._floor) * (1 - addends * len(sums) * 2.0**-52)
        carry = np.floor(lower * scale) * unit
        lower -= carry
        upper += carry
        return sums

    def _stepped(self, lines: Array) -> Array:
        """Sums for one step of columns, whose lines are indexed by state and then by column."""
        columns = lines.reshape(self._step.shape[0], -1)
        after = self._step @ (columns if columns.shape[1] > 1 else columns[:, 0])
        return after.reshape(lines.shape)  # type: ignore[no-any-return]

    def _advance(self, lines: Array, count: int) -> Array:
        for _ in range(count):
            lines = self._carried(self._stepped(lines), self._arrivals)
        return lines

    def _steps(self, block: Array, count: Any) -> Array:
        return self._in_batches(block, (1, 2, 0), 1, lambda lines: self._advance(lines, count))

    def _times_square(self, block: Array, level: int) -> Array:
        def times(lines: Array) -> Array:
            sums, square = np.zeros_like(lines), self._squares[level]
            for j in range(self._limbs + 1):
                sums[j:] += (lines.reshape(-1, len(square)) @ square[:, j]).reshape(lines.shape)
                lines = np.concatenate([lines[:-2], lines[-2:].sum(axis=0, keepdims=True)])
            return self._carried(sums, self._addends)

        return self._in_batches(block, (1, 0, 2), 8, times)

    def _in_batches(
        self, block: Array, axes: tuple[int, ...], scale: int, apply: Callable[[Array], Array]
    ) -> Array:
        """Apply a function to a few rows at a time, laid out by these axes in a line per limb."""
        result, size = np.empty_like(block), 1 + scale * _BATCH_ENTRIES // block[0].size
        for first in range(0, len(block), size):
            given, found = (x[first : first + size].transpose(axes) for x in (block, result))
            found[...] = apply(given.reshape(len(given), -1)).reshape(given.shape)
        return result

    def _step_seconds(self, count: int) -> float:
        work = self._products * len(self.matrix.columns) / 2 + 5 * self._limbs * self.matrix.size
        return 5 * ARRAY_CALL + count * work * ARRAY_ENTRY

    def _product_seconds(self, count: int) -> float:
        n, limbs = self.matrix.size, self._limbs + 1
        work = n * n * (limbs * ARRAY_ENTRY + self._products * count * FLOP)
        seconds = 10 * ARRAY_CALL + work + 20 * count * n * limbs * ARRAY_ENTRY
        return seconds if self._has_squares else math.inf


class LimbsOrBalls(BallPowers):
    """Balls, by way of limbs where that is quicker. Then a tiny entry has a wide ball."""

    _kind = LimbPowers

    @once
    def _limbs(self) -> LimbPowers:
        # Callers leave room for balls that lose more than limbs do.
        return self._kind(self.matrix, self.start, self.bits - 32)

    def make_room(self) -> bool:
        self._matrices.clear()
        return super().make_room() | ("_limbs" in vars(self) and self._limbs.make_room())

    def plan(self, t: int, rows: Array) -> Plan[Array]:
        plain = super().plan(t, rows)
        if plain.seconds < 5 * NEGLIGIBLE or not self._limbs.is_usable:
            return plain
        return budget.cheapest([plain, self._limbs.in_balls(self._limbs.plan(t, rows), len(rows))])


def most_arrivals(matrix: SparseMatrix) -> int:
    """Return the most terms in an entry of a row times the matrix."""
    return int(np.bincount(matrix.pattern.indices).max())
