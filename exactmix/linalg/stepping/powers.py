"""Approximate powers of a stochastic matrix, in floats or balls, with rigorous error bounds."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from flint import arb, arb_mat

from exactmix import budget
from exactmix.budget import Plan
from exactmix.budget.costs import ARRAY_CALL, ARRAY_ENTRY, BALL, FLOP, LOOP, WORD, multiplication
from exactmix.errors import brief
from exactmix.linalg.floats import Array
from exactmix.linalg.sparse import SparseMatrix
from exactmix.linalg.stepping.integer_steps import (
    ENDLESS,
    NEGLIGIBLE,
    SparseStep,
    compressed,
    objects,
)
from exactmix.numbers.kernel.balls import precision, precisions
from exactmix.numbers.kernel.functions import RationalFunction
from exactmix.numbers.public.scalars import Scalar
from exactmix.once import once

Start = Mapping[int, Scalar] | None
"""A distribution, which is then the only row and has the number 0; or None for a row per state."""

# x86 and some ARM platforms have a float with exponents down to -16382.
HAS_WIDE_FLOATS = np.finfo(np.longdouble).nmant in (63, 112)
EARLY_TIMES = 16
# So many rows are stepped together at the best speed.
BATCH = 32
# Past this many halvings of a time, one more square is always cheaper than the products it saves.
_LEVELS_TRIED = 14
_MOST_IDLE_BYTES = 2**27


class Powers(ABC):
    """Rows of P^t, reached from an earlier answer by sparse steps or by squares, as is cheaper."""

    bytes_per_entry: int
    _zero: Any

    def __init__(self, matrix: SparseMatrix, start: Start) -> None:
        self.matrix = matrix
        self.start = start
        self._squares: list[Array] = []
        self._saved: dict[int, tuple[Array, Array]] = {}

    @abstractmethod
    def convert(self, values: Sequence[Scalar]) -> Array:
        """Approximations of non-negative numbers, or of narrow balls, to full relative accuracy."""

    @abstractmethod
    def _steps(self, block: Array, count: int) -> Array: ...

    @abstractmethod
    def _times_square(self, block: Array, level: int) -> Array: ...

    @abstractmethod
    def _step_seconds(self, count: int) -> float: ...

    @abstractmethod
    def _product_seconds(self, count: int) -> float: ...

    def at(self, t: int, rows: Array) -> Array:
        """These rows at time t. The numbers of the rows must rise."""
        plan = self.plan(t, rows)
        if plan.seconds > NEGLIGIBLE:
            plan.require(f"bounding the distribution after {brief(t)} steps")
        return plan.run()

    def plan(self, t: int, rows: Array) -> Plan[Array]:
        """The cheapest route to these rows at time t."""
        count = len(rows)
        usable = (
            time
            for time, (held, _) in self._saved.items()
            if time <= t and (held is rows or np.isin(rows, held).all())
        )
        latest, setup = max(usable, default=0), count * self.matrix.size * ARRAY_ENTRY
        stepping = self._stepping_seconds(min(t - latest, ENDLESS), count)
        product, routes = self._product_seconds(count), [(stepping, latest, -1)]
        for base in {0, latest}:
            gap, least = t - base, stepping
            free = base == 0 and self.start is None
            lowest = max(0, gap.bit_length() - _LEVELS_TRIED)
            building = sum(map(self._square_seconds, range(len(self._squares), lowest)))
            for level in range(lowest, gap.bit_length()):
                if level >= len(self._squares):
                    building += self._square_seconds(level)
                products = (gap >> level) + (gap % (1 << level)).bit_count() - free
                # A square is charged by half, because a search uses it again.
                seconds = building / 2 + products * product
                # A higher square takes more memory, so it is of use only if it saves time.
                if seconds < least:
                    routes.append((least := seconds, base, level))

        def planned(seconds: float, base: int, level: int) -> Plan[Array]:
            n, squares = self.matrix.size, max(len(self._squares), level + 1)
            memory = self.bytes_per_entry * n * (5 * count + squares * n)
            return Plan(partial(self._run, t, rows, base, level), setup + seconds, memory)

        quickest = planned(*min(routes))
        if quickest.fits():
            return quickest
        return budget.cheapest(planned(*route) for route in routes)

    def _run(self, t: int, rows: Array, base: int, level: int) -> Array:
        """Go on from the time `base`, by the squares up to this level, or at -1 by steps."""
        block = self._recall(base, rows) if base else None
        gap = t - base
        if level < 0:
            block = self._steps(self.initial(rows) if block is None else block, gap)
        else:
            lower = [j for j in range(level) if gap >> j & 1]
            for j in [level] * (gap >> level) + lower:
                square = self.square(j)
                if block is None and self.start is None:
                    block = square if len(rows) == len(square) else square[rows]
                else:
                    block = self._times_square(self.initial(rows) if block is None else block, j)
        assert block is not None
        # A bisection goes on from this time or from the latest one before it.
        before = max((time for time in self._saved if time < t), default=None)
        self._saved = {} if before is None else {before: self._saved[before]}
        self._saved[t] = rows, block
        return block

    def make_room(self) -> bool:
        """Forget the squares if they take much memory, which another route is about to need."""
        is_large = (
            len(self._squares) * self.bytes_per_entry * self.matrix.size**2 > _MOST_IDLE_BYTES
        )
        if is_large:
            self._squares, self._saved = [], {}
        return is_large

    def _stepping_seconds(self, steps: float, count: int) -> float:
        return steps * self._step_seconds(count)

    def _square_seconds(self, level: int) -> float:
        n = self.matrix.size
        by_steps = 2 ** min(level - 1, 60) * self._step_seconds(n)
        return float(min(by_steps, self._product_seconds(n)))

    def square(self, level: int) -> Array:
        """P to the power 2**level."""
        n = self.matrix.size
        if not self._squares:
            self._squares.append(self._dense())
        for j in range(len(self._squares) - 1, level):
            last = self._squares[j]
            by_steps = self._square_seconds(j + 1) < self._product_seconds(n)
            self._squares.append(
                self._steps(last, 2**j) if by_steps else self._times_square(last, j)
            )
        return self._squares[level]

    def _dense(self) -> Array:
        n = self.matrix.size
        dense = np.full((n, n), self._zero)
        rows = np.repeat(np.arange(n), np.diff(self.matrix.starts))
        dense[rows, self.matrix.columns] = self._entries
        return dense

    def _recall(self, time: int, rows: Array) -> Array:
        held, block = self._saved[time]
        return block if len(held) == len(rows) else block[np.searchsorted(held, rows)]

    def initial(self, rows: Array) -> Array:
        """These rows at time 0."""
        block = np.full((len(rows), self.matrix.size), self._zero)
        if self.start is None:
            block[np.arange(len(rows)), rows] = self._zero + 1
        else:
            block[0, list(self.start)] = self.convert(list(self.start.values()))
        return block

    @once
    def _entries(self) -> Array:
        matrix = self.matrix
        return self.convert([value for i in range(matrix.size) for _, value in matrix.row(i)])


class FloatPowers(Powers):
    """Powers in hardware floats.

    Nothing is subtracted, so in whatever order sums are taken, an inner product of length n adds
    at most n roundings to the relative error of an entry. Underflow adds an absolute error.
    """

    def __init__(self, matrix: SparseMatrix, start: Start, wide: bool = False) -> None:
        super().__init__(matrix, start)
        self.kind: Any = np.longdouble if wide else np.float64
        self._zero = self.kind(0)
        # Wide floats have neither vector instructions nor BLAS.
        self._entry, self._flop = (
            (5 * ARRAY_ENTRY, 2 * ARRAY_ENTRY) if wide else (ARRAY_ENTRY, FLOP)
        )
        self.bytes_per_entry = 16 if wide else 8
        # Twice the error of one rounding or conversion.
        self.unit = 2.0 ** (-60 if wide else -52)
        self.epsilon = 2.0 ** (-63 if wide else -52)
        # Smaller entries are dropped: their products would be subnormal, and very slow.
        self.floor = np.ldexp(self.kind(1), -16000) if wide else 2.0**-500

    def errors(self, t: int) -> tuple[float, Any]:
        """Bounds on the relative error of an entry, and on the sum of a row's further errors.

        They hold if the first is below 1/100. Every bracketing of P^t has t factors and fewer
        products, and a stochastic matrix does not enlarge the sum of a row's errors.
        """
        n, operations = self.matrix.size, float(min(t, ENDLESS) + 2)
        return operations * (n + 4) * self.unit, operations * 8 * n * n * self.floor

    def early(self, rows: Array) -> Array:
        """These rows at the first `EARLY_TIMES` times, indexed by time first."""
        n, square = self.matrix.size, self.square(0)
        stack, filled = np.empty((EARLY_TIMES * len(rows), n), self.kind), len(rows)
        stack[:filled] = self.initial(rows)
        while True:
            stack[:filled].dot(square, stack[filled : 2 * filled])
            if (filled := 2 * filled) == len(stack):
                return stack.reshape(EARLY_TIMES, len(rows), n)
            square = square.dot(square)

    def _dense(self) -> Array:
        matrix, n = self.matrix, self.matrix.size
        if n > 16 or not matrix.is_rational or self.kind is not np.float64:
            return super()._dense()
        # On a few states a plain loop beats the set-up of array operations.
        dense = [0.0] * (n * n)
        for i, denominator in enumerate(matrix.denominators):
            for k in range(matrix.starts[i], matrix.starts[i + 1]):
                dense[i * n + matrix.columns[k]] = matrix.numerators[k] / denominator
        return np.array(dense).reshape(n, n)

    def convert(self, values: Sequence[Scalar]) -> Array:
        rationals: Sequence[Any] = values
        if values and type(rationals[0]) is arb:
            if self.kind is np.float64:
                return np.array(list(map(float, rationals)))
            rationals = [ball.mid().fmpq() for ball in rationals]
        if any(isinstance(x, RationalFunction) for x in values):
            rationals = [ball.mid().fmpq() for ball in enclose(values, 80)]
        pairs = [(int(x.p), int(x.q)) for x in rationals]
        if self.kind is np.float64:
            return np.array([p / q for p, q in pairs])
        shifts = [63 + q.bit_length() - p.bit_length() for p, q in pairs]
        words = np.array([(p << k) // q for (p, q), k in zip(pairs, shifts)], dtype=np.uint64)
        with np.errstate(under="ignore"):
            return np.ldexp(words.astype(self.kind), -np.minimum(shifts, 20000))  # type: ignore[no-any-return]

    @once
    def _entries(self) -> Array:
        matrix = self.matrix
        if not matrix.is_rational or max(matrix.denominators) >= 2**53:
            return super()._entries
        below = np.repeat(np.array(matrix.denominators, self.kind), np.diff(matrix.starts))
        return np.array(matrix.numerators, self.kind) / below  # type: ignore[no-any-return]

    @once
    def transposed(self) -> Any:
        """The transpose, as a scipy array."""
        return compressed(self.matrix, self._entries).T.tocsr()

    def in_batches(
        self, times: Sequence[int], rows: Array, measure: Callable[[Array], Array]
    ) -> Plan[list[Array]]:
        """The route that steps a few rows at a time, and keeps a number for each row and time."""
        batches = np.array_split(rows, -(-len(rows) // BATCH))

        def follow(batch: Array) -> Iterator[Array]:
            block = self.initial(batch)
            for before, t in pairwise([0, *times]):
                yield measure(block := self._steps(block, t - before))

        seconds = len(batches) * min(times[-1], ENDLESS) * self._step_seconds(BATCH)
        memory = self.bytes_per_entry * (5 * BATCH * self.matrix.size + 2 * len(times) * len(rows))
        return Plan(
            lambda: list(map(np.concatenate, zip(*(list(follow(x)) for x in batches)))),
            seconds,
            memory,
        )

    def _steps(self, block: Array, count: int) -> Array:
        columns = block.T if len(block) > 1 else block[0]
        for step in range(count):
            columns = self.transposed @ columns
            if step % 16 == 15:
                self._flush(columns)
        return columns.T.reshape(block.shape)

    def _times_square(self, block: Array, level: int) -> Array:
        with np.errstate(under="ignore"):
            return self._flush(block @ self._squares[level])

    def _flush(self, block: Array) -> Array:
        if block.min() < self.floor:
            np.multiply(block, block >= self.floor, out=block)
        return block

    def _step_seconds(self, count: int) -> float:
        work = count * (len(self.matrix.columns) + self.matrix.size)
        # With several rows, each entry of the matrix that is fetched serves them all.
        return 4 * ARRAY_CALL + work * self._entry / (1 if count < 4 else 2.5)

    def _product_seconds(self, count: int) -> float:
        return ARRAY_CALL + self.matrix.size**2 * (ARRAY_ENTRY / 2 + count * self._flop)


class BallPowers(Powers):
    """Powers in ball arithmetic. Call the methods inside `precision(self.bits)`."""

    def __init__(self, matrix: SparseMatrix, start: Start, bits: int) -> None:
        super().__init__(matrix, start)
        self.bits = bits
        self._zero = arb(0)
        self.bytes_per_entry = 200 + bits // 4
        self._each = multiplication(bits, bits)
        self._matrices: dict[int, arb_mat] = {}

    def convert(self, values: Sequence[Scalar]) -> Array:
        return enclose(values, self.bits)

    @once
    def _step(self) -> SparseStep:
        return SparseStep(self.matrix, list(self._entries), self._zero)

    def _steps(self, block: Array, count: int) -> Array:
        return self._step(block, count)

    def _times_square(self, block: Array, level: int) -> Array:
        if level not in self._matrices:
            self._matrices[level] = arb_mat(self._squares[level].tolist())
        product = arb_mat(block.tolist()) * self._matrices[level]
        return objects(product.entries()).reshape(block.shape)

    def _step_seconds(self, count: int) -> float:
        return count * (ARRAY_CALL + len(self.matrix.columns) * (4 * LOOP + self._each))

    def _product_seconds(self, count: int) -> float:
        n = self.matrix.size
        blocked = min(count, n) > 50
        inner = 3 * self.bits / 64 * WORD if blocked else BALL + self._each
        return 2 * ARRAY_CALL + count * n * (10 * LOOP + n * inner)


def enclose(values: Sequence[Scalar], bits: int) -> Array:
    """Balls around numbers, each with about this many correct bits."""

    def around(value: RationalFunction) -> arb:
        for working in precisions(bits + 32):
            with precision(working):
                ball = value.ball()
            if ball.rel_accuracy_bits() >= bits:
                break
            if ball.contains(0) and not value:
                return arb(0)
        return ball

    # The entries of a large chain are mostly the same few objects.
    functions = {id(x): x for x in values if isinstance(x, RationalFunction)}
    with precision(bits):
        balls = {key: around(x) for key, x in functions.items()}
        return objects(balls[id(x)] if isinstance(x, RationalFunction) else arb(x) for x in values)
