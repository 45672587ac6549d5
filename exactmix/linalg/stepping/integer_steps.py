"""Ways to multiply integer rows by a power of a sparse matrix, each with its cost."""

from __future__ import annotations

from functools import partial
from itertools import pairwise
from math import log2
from typing import Any

import numpy as np
from flint import fmpz, fmpz_mat, fmpz_poly

from exactmix.budget import Plan, cheapest
from exactmix.budget.costs import ARRAY_CALL, ARRAY_ENTRY, LOOP, RESIDUE, WORD, multiplication
from exactmix.linalg.floats import Array
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.kernel.rationals import least_common_multiple
from exactmix.once import once

LIMB_BITS = 32
CACHED_LIMBS = 64_000
# Horner's rule takes this many coefficients at a time.
HORNER_STRIDE = 100
# Estimates are floats, so they count no more steps than this. No job that grows is feasible here.
ENDLESS = 10**30
# Long integers that keep growing take this many times their length from the allocator.
SLACK = 1.4
# A job this quick is not worth a look for a better method.
NEGLIGIBLE = 200 * ARRAY_CALL
_PRODUCTS_AT_ONCE = 2000


def objects(values: Any) -> Array:
    """A one-dimensional array of Python objects."""
    return np.fromiter(values, dtype=object)


def compressed(matrix: SparseMatrix, entries: Array) -> Any:
    """A scipy array with these entries in the places of the matrix's own."""
    from scipy.sparse import csr_array

    pattern = matrix.pattern
    return csr_array((entries, pattern.indices, pattern.indptr), pattern.shape)


def products_held(matrix: SparseMatrix) -> int:
    """The most products that a `SparseStep` holds at once. It keeps a column together."""
    return min(len(matrix.columns), _PRODUCTS_AT_ONCE + matrix.size)


class SparseStep:
    """Multiplication of rows by a sparse matrix whose entries are any Python numbers."""

    def __init__(self, matrix: SparseMatrix, entries: list[Any], zero: Any = 0) -> None:
        self._zero = zero
        columns = np.array(matrix.columns, dtype=np.intp)
        order = np.argsort(columns, kind="stable")
        sources, values, columns = (
            matrix.entry_rows()[order],
            objects(entries)[order],
            columns[order],
        )
        cuts = np.unique(columns.searchsorted(columns[::_PRODUCTS_AT_ONCE]))
        self._parts = [
            (sources[a:b], values[a:b], *np.unique(columns[a:b], return_index=True))
            for a, b in pairwise([*cuts, len(columns)])
        ]

    def __call__(self, rows: Array, t: int) -> Array:
        for _ in range(t):
            after = np.full(rows.shape, self._zero, dtype=object)
            for row, result in zip(rows, after):
                for sources, entries, targets, starts in self._parts:
                    # Unnamed, the long products are freed before the next ones are made.
                    result[targets] = np.add.reduceat(row[sources] * entries, starts)
            rows = after
        return rows


class IntegerMatrix:
    """A rational matrix as integers over one denominator."""

    def __init__(self, matrix: SparseMatrix) -> None:
        self._matrix = matrix
        self.size = matrix.size
        self.denominator = least_common_multiple(matrix.denominators)
        self.bits = log2(self.denominator)

    def is_tiny(self, bits: float, t: int) -> bool:
        """Whether a plain power is done before other ways could be weighed."""
        return self.size <= 12 and t < 2**32 and bits + self.bits * t / 2 < 1000

    def plans(self, rows: Array, bits: float, t: int) -> list[Plan[Array]]:
        """The ways to take rows of integers of this length through t steps."""
        count, n, entries = len(rows), self.size, len(self._matrix.columns)
        steps = min(t, ENDLESS)
        mean, final = bits + self.bits * steps / 2, bits + self.bits * steps
        if self.is_tiny(bits, t):
            return [Plan(partial(self.by_power, rows, t), 4 * ARRAY_CALL)]
        # A number too long for a machine word is two objects, beside its digits.
        size = final / 8 + (32 if final < 62 else 64)
        each = 2 * (LOOP + multiplication(mean, self.bits))
        seconds = 10 * ARRAY_CALL + steps * count * (ARRAY_CALL + entries * each)
        memory = (
            2 * count * n + products_held(self._matrix)
        ) * size * SLACK + entries * self.bits / 4
        plans = [Plan(partial(self._by_sparse_steps, rows, t), seconds, memory)]
        if seconds > NEGLIGIBLE and self._steps_per_carry:
            limbs = count * (entries + 4 * n / self._steps_per_carry) * (mean / LIMB_BITS + 2)
            seconds = steps * (4 * ARRAY_CALL + limbs * ARRAY_ENTRY) + 5 * count * n * LOOP
            memory = (2 * count + 10) * n * size
            plans.append(Plan(partial(self._by_limbs, rows, t), seconds, memory))
        if t > 2 * n > 200 and self._is_tridiagonal:
            longest = bits + log2(self._growth) * steps
            horner = cheapest(self.plans(rows, longest, n)).seconds
            # The characteristic polynomial, and the power of x modulo it.
            words = 2 * n**3 * self.bits / 64 + 1700 * n * longest / 64
            memory = (3 * count + 30) * n * size
            plans.append(Plan(partial(self._by_remainder, rows, t), horner + words * WORD, memory))
        squaring, uncounted = n * n * LOOP / 3, t.bit_length() - steps.bit_length()
        for level in range(steps.bit_length()):
            width = self.bits * 2**level
            products = (steps / 2**level + (level > 0)) * _product_seconds(count, n, mean, width)
            memory = (2 * count * n + 3 * n * n * 2**level // steps) * size
            run = partial(self._by_squares, level + uncounted, rows, t)
            plans.append(Plan(run, squaring + products, memory))
            squaring += _product_seconds(n, n, width, width)
        return plans

    @once
    def numerators(self) -> list[int]:
        matrix = self._matrix
        return [
            numerator * scale
            for start, stop, denominator in zip(
                matrix.starts, matrix.starts[1:], matrix.denominators
            )
            for scale in [self.denominator // denominator]
            for numerator in matrix.numerators[start:stop]
        ]

    @once
    def _dense(self) -> fmpz_mat:
        matrix, numerators = self._matrix, self.numerators
        dense = fmpz_mat(self.size, self.size)
        for i in range(self.size):
            for k in range(matrix.starts[i], matrix.starts[i + 1]):
                dense[i, matrix.columns[k]] = numerators[k]
        return dense

    @once
    def _sparse_step(self) -> SparseStep:
        return SparseStep(self._matrix, list(map(fmpz, self.numerators)))

    @once
    def _words(self) -> Any:
        """The transpose in machine words, or None where the entries do not fit."""
        if self.bits >= LIMB_BITS or not all(0 <= x < 1 << LIMB_BITS for x in self.numerators):
            return None
        return compressed(self._matrix, np.array(self.numerators, dtype=np.uint64)).T.tocsr()

    @once
    def _steps_per_carry(self) -> int:
        """How many steps a limb below 2**33 can take and stay below 2**64."""
        if self._words is None:
            return 0
        growth = max(2, int(self._words.sum(axis=1).max()))
        return sum(growth**steps <= 1 << (LIMB_BITS - 1) for steps in range(1, LIMB_BITS))

    @once
    def _is_tridiagonal(self) -> bool:
        rows, columns = self._matrix.pattern.nonzero()
        return bool((np.abs(rows - columns) <= 1).all())

    @once
    def _growth(self) -> int:
        """No entry of a row times the t-th power exceeds the row's absolute sum times this ** t."""
        across, down = [0] * self.size, [0] * self.size
        rows = np.repeat(np.arange(self.size), np.diff(self._matrix.starts)).tolist()
        for i, j, numerator in zip(rows, self._matrix.columns, self.numerators):
            across[i] += abs(numerator)
            down[j] += abs(numerator)
        return max(1, min(max(across), max(down)))

    def _tridiagonal_charpoly(self) -> fmpz_poly:
        def entry(i: int, j: int) -> int:
            scale = self.denominator // self._matrix.denominators[i]
            return int(self._matrix.numerator(i, j) * scale)

        before, minor = fmpz_poly([1]), fmpz_poly([-entry(0, 0), 1])
        for i in range(1, self.size):
            lower = minor * entry(i, i) + before * (entry(i, i - 1) * entry(i - 1, i))
            before, minor = minor, minor.left_shift(1) - lower
        return minor

    def _by_remainder(self, rows: Array, t: int) -> Array:
        """Replace x^t by its remainder modulo the characteristic polynomial: n steps, not t."""
        modulus, remainder = self._tridiagonal_charpoly(), fmpz_poly([1])
        for digit in bin(t)[2:]:
            remainder = (remainder * remainder).left_shift(int(digit)) % modulus
        coefficients = remainder.coeffs()
        # Working modulo a power of two above the answer keeps the terms from being negative.
        half = 1 << (int(np.abs(rows).sum()) * int(fmpz(self._growth) ** t)).bit_length()
        results = []
        for row in rows:
            early = [row[None]]
            while len(early) < HORNER_STRIDE:
                early.append(self._sparse_step(early[-1], 1))
            table, total = fmpz_mat([each[0].tolist() for each in early]), 0 * row[None]
            for k in reversed(range(0, len(coefficients), HORNER_STRIDE)):
                some = (coefficients[k : k + HORNER_STRIDE] + [0] * HORNER_STRIDE)[:HORNER_STRIDE]
                terms = objects(map(int, (fmpz_mat([some]) * table).entries()))
                stride = cheapest(self.plans(total, half.bit_length(), HORNER_STRIDE))
                total = (stride.run() + terms) & (2 * half - 1)
            results.append(((total + half) & (2 * half - 1)) - half)
        return np.concatenate(results)

    def _by_sparse_steps(self, rows: Array, t: int) -> Array:
        return self._sparse_step(rows, t)

    def by_power(self, rows: Array, t: int) -> Array:
        """The rows times the t-th power of the dense matrix."""
        product = fmpz_mat(rows.tolist()) * self._dense**t
        return objects(product.entries()).reshape(rows.shape)

    def _by_squares(self, level: int, rows: Array, t: int) -> Array:
        """Square `level` times, then take steps of that length."""
        product, square = fmpz_mat(rows.tolist()), self._dense
        for _ in range(level):
            if t & 1:
                product *= square
            t >>= 1
            square *= square
        for _ in range(t):
            product *= square
        return objects(product.entries()).reshape(rows.shape)

    def _by_limbs(self, rows: Array, t: int) -> Array:
        """Cut each number into 32-bit limbs, so that a step is one compiled sparse product."""
        if (rows < 0).any():
            return self._by_limbs(np.maximum(rows, 0), t) - self._by_limbs(np.maximum(-rows, 0), t)
        # Rows go together only as far as they stay in the processor's cache.
        together = int(CACHED_LIMBS / (self.size * (self.bits * t / LIMB_BITS + 1))) or 1
        if len(rows) > together:
            parts = (rows[i : i + together] for i in range(0, len(rows), together))
            return np.concatenate([self._by_limbs(part, t) for part in parts])
        width = max(8, CACHED_LIMBS // rows.size)
        limbs = _to_limbs(rows.T)
        slices = [limbs[..., k : k + width] for k in range(0, limbs.shape[-1], width)]
        for done in range(0, t, self._steps_per_carry):
            carry = np.zeros(rows.T.shape, np.uint64)
            for k, part in enumerate(slices):
                flat = part.reshape(self.size, -1)
                for _ in range(min(t - done, self._steps_per_carry)):
                    flat = self._words @ flat
                slices[k] = flat.reshape(part.shape)
                carry = _carry(slices[k], carry)
            if carry.any():
                top = [slices.pop()] if slices[-1].shape[-1] < width else []
                slices.append(np.concatenate([*top, carry[..., None]], axis=-1))
        return _from_limbs(np.concatenate(slices, axis=-1)).T


def _product_seconds(count: int, n: int, bits: float, other_bits: float) -> float:
    """A product of count x n by n x n in FLINT, entry by entry or modulo many primes."""
    primes = (bits + other_bits) / 59 + 1
    plain = count * n * n * (7 * WORD + multiplication(bits, other_bits))
    # Products of residues go two at a time. Finding the residues takes more than linear time.
    residues = count * n * n * primes / 2 + 20 * (2 * count + n) * n * primes**1.4
    return float(10 * LOOP + min(plain, residues * RESIDUE))


def _to_limbs(numbers: Array) -> Array:
    width = int(numbers.max()).bit_length() // LIMB_BITS + 1
    data = b"".join(int(x).to_bytes(4 * width, "little") for x in numbers.flat)
    return np.frombuffer(data, dtype="<u4").astype(np.uint64).reshape(*numbers.shape, width)


def _carry(limbs: Array, incoming: Array) -> Array:
    """Bring every limb below 2**33, in place, and return what is carried out of the highest."""
    high = limbs >> np.uint64(LIMB_BITS)
    limbs &= np.uint64((1 << LIMB_BITS) - 1)
    outgoing = high[..., -1].copy()
    # Shifting the flat array is faster than shifting each number; the seams get what comes in.
    high[..., -1] = 0
    limbs.reshape(-1)[1:] += high.reshape(-1)[:-1]
    limbs[..., 0] += incoming
    return outgoing


def _from_limbs(limbs: Array) -> Array:
    def join(words: Array) -> Array:
        data, width = words.astype("<u4").tobytes(), 4 * words.shape[-1]
        starts = range(0, len(data), width)
        return objects(int.from_bytes(data[i : i + width], "little") for i in starts)

    numbers: Array = join(limbs) + (join(limbs >> np.uint64(LIMB_BITS)) << LIMB_BITS)
    return numbers.reshape(limbs.shape[:-1])
