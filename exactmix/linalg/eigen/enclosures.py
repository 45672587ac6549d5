"""Rigorous enclosures, to any accuracy, of the eigenvalues of a matrix in detailed balance.

Such a matrix P is similar to the symmetric one with the entries sqrt(P(x, y) P(y, x)), which does
not involve pi. Everything rests on Kahan's residual bound: if M and H are symmetric and X has full
column rank, then each eigenvalue of H has its own eigenvalue of M within
sqrt(2) |M X - X H| / (least singular value of X). Floats only propose X and H.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from operator import mul
from typing import Any

import numpy as np
from flint import arb, arb_mat, fmpq

from exactmix import budget
from exactmix.linalg.eigen import estimates
from exactmix.linalg.eigen.balls import (
    GUARD_BITS,
    Product,
    Uncertified,
    accurate,
    ball_entries,
    ball_product,
    identity,
    norm_bound,
    to_floats,
)
from exactmix.linalg.eigen.sparse_spectrum import ROUNDING, count_below, lowest_pairs, shifted
from exactmix.linalg.floats import Array, factored
from exactmix.linalg.solving.integer_system import IntegerSystem
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.kernel.balls import precision
from exactmix.once import once

# Gives pi as scalars, or as balls with so many correct bits.
Masses = Callable[[int], Sequence[Any]]

# Kahan's sqrt(2), over a singular value of at least sqrt(3/4), with room for rounding in the norms.
_KAHAN = 2


class SymmetricSpectrum:
    """The eigenvalues, in rising order, of a symmetric matrix M that has no negative one.

    `entries(bits)` encloses its diagonal, and then its entries at the `pairs` i < j.
    """

    def __init__(
        self, size: int, pairs: Sequence[tuple[int, int]], entries: Callable[[int], list[arb]]
    ) -> None:
        self._size, self._entries = size, entries
        self._job = f"enclosing the eigenvalues on {size:,} states"
        lower, upper = np.array(pairs).T
        # The row, the column, and the place in `_entries` of each entry of the symmetric matrix.
        every, mirrored = np.arange(size), size + np.arange(len(pairs))
        layout = np.hstack([(every,) * 3, (lower, upper, mirrored), (upper, lower, mirrored)])
        self._rows, self._columns, self._places = layout[:, np.lexsort(layout[1::-1])]
        self._is_dense = estimates.is_dense(size, len(self._rows))
        self._cost = estimates.product_cost(size, len(self._rows))
        with precision(GUARD_BITS):
            rounded, self._exponent, self._error = to_floats(entries(GUARD_BITS))
        self._rounded = rounded[self._places]
        self._located: dict[int, tuple[FloatSpectrum, int]] = {}

    def guesses(self) -> list[float]:
        """Return every eigenvalue in floats, with no guarantee."""
        return [math.ldexp(value, self._exponent) for value in self._whole.values]

    def seconds(self, index: int, bits: int) -> float:
        """Estimate the time that `enclose` takes."""
        floats, _, place = self._locate(index)
        return floats.need(place, bits, self._cost)["seconds"]

    def enclose(self, index: int, bits: int = 0) -> arb:
        """Enclose one eigenvalue with a radius of at most about 2^-bits."""
        floats, side, place = self._locate(index)
        working = max(bits + self._exponent, 0) + GUARD_BITS
        with precision(working):
            product = partial(self._product, working, side)
            return side * floats.enclose(place, bits, product, self._cost)

    def _locate(self, index: int) -> tuple["FloatSpectrum", int, int]:
        """Return a decomposition of M or -M that has this eigenvalue, that sign, and its index."""
        size = self._size
        side, place = (1, index) if 2 * index < size else (-1, size - 1 - index)
        if place >= 2 or self._is_dense or ("_whole" in vars(self) and side not in self._located):
            return self._whole, 1, index
        if side not in self._located:
            ones, columns = np.ones_like(self._rows), self._columns
            shape = SparseMatrix.from_arrays(self._rows, columns, ones, np.full(size, size + 1))
            core = IntegerSystem(shape).dense_core
            at_the_end = estimates.lowest_float_eigenvectors(size, len(columns), core)
            plans: list[budget.Plan[tuple[FloatSpectrum, int]]] = [
                budget.Plan(lambda: (self._end(side), side), **at_the_end),
                budget.Plan(lambda: (self._whole, 1), **estimates.all_float_eigenvectors(size)),
            ]
            self._located[side] = budget.run_cheapest(self._job, plans)
        floats, sign = self._located[side]
        return floats, sign, index if sign == 1 else place

    @once
    def _whole(self) -> "FloatSpectrum":
        size = self._size
        budget.require(self._job, **estimates.all_float_eigenvectors(size))
        dense = np.zeros((size, size))
        dense[self._rows, self._columns] = self._rounded
        return FloatSpectrum(dense, *np.linalg.eigh(dense), self._exponent, self._error)

    def _end(self, side: int) -> "_EndSpectrum":
        """Return the lowest eigenvalues of side * M, where sparse factors can certify them."""
        from scipy.sparse import csr_array

        matrix = csr_array((side * self._rounded, (self._rows, self._columns)))
        # The eigenvalues of I - P lie between 0 and twice its largest diagonal entry.
        floor = min(0, 2 * matrix.diagonal().min()) - _EndSpectrum.width
        # SuperLU and ARPACK raise a RuntimeError where they fail.
        with suppress(RuntimeError):
            for values, vectors in lowest_pairs(matrix, floor):
                with suppress(Uncertified):
                    return _EndSpectrum(matrix, values, vectors, self._exponent, self._error)
        raise Uncertified

    def _product(self, bits: int, side: int) -> Product:
        entries = (side * np.array(self._entries(bits), object))[self._places]
        return ball_product(self._size, self._rows, self._columns, entries)


class BalancedSpectrum(SymmetricSpectrum):
    """The eigenvalues of I - P, for a matrix P in detailed balance."""

    def __init__(self, matrix: SparseMatrix) -> None:
        _require_entries(matrix)
        rows = list(matrix.rows())
        diagonal = [1 - row.get(i, fmpq()) for i, row in enumerate(rows)]
        pairs = [(i, j) for i, row in enumerate(rows) for j in row if i < j]
        squares = [rows[i][j] * rows[j][i] for i, j in pairs]

        def entries(bits: int) -> list[arb]:
            roots = [-accurate(square, bits).sqrt() for square in squares]
            return [accurate(value, bits) for value in diagonal] + roots

        super().__init__(matrix.size, pairs, entries)


def singular_spectrum(matrix: SparseMatrix, pi: Masses) -> SymmetricSpectrum:
    """Return 1 - s and 1 + s for the singular values s of P under pi, without forming P P*.

    They are the eigenvalues of I - Q, where Q takes steps of P and of P* in turn, on two copies.
    """
    _require_entries(matrix)
    size = matrix.size
    pairs = list(zip(matrix.entry_rows(), size + matrix.pattern.indices))
    return SymmetricSpectrum(
        2 * size, pairs, lambda bits: [*[arb(1)] * (2 * size), *-_under(pi, matrix, bits)]
    )


def additive_spectrum(matrix: SparseMatrix, pi: Masses) -> SymmetricSpectrum:
    """Return the eigenvalues of I - (P + P*)/2, without forming it."""
    _require_entries(matrix)
    size, ends = matrix.size, np.sort([matrix.entry_rows(), matrix.pattern.indices], axis=0)
    is_step = ends[0] != ends[1]
    pairs, places = np.unique(size * ends[0][is_step] + ends[1][is_step], return_inverse=True)

    def entries(bits: int) -> list[arb]:
        sums = np.full(len(pairs), arb(0))
        np.subtract.at(sums, places, _under(pi, matrix, bits)[is_step])
        return [*(accurate(1 - matrix.entry(i, i), bits) for i in range(size)), *sums / 2]

    return SymmetricSpectrum(size, list(zip(*divmod(pairs, size))), entries)


def _under(pi: Masses, matrix: SparseMatrix, bits: int) -> Any:
    """Enclose P(x, y) sqrt(pi(x) / pi(y)) for each entry. Transposing that gives it for P*."""
    roots = np.array(
        [(x if type(x) is arb else accurate(x, bits)).sqrt() for x in pi(bits)], object
    )
    return ball_entries(matrix, bits) * roots[matrix.entry_rows()] / roots[matrix.pattern.indices]


def _require_entries(matrix: SparseMatrix) -> None:
    job = f"enclosing the eigenvalues on {matrix.size:,} states"
    budget.require(job, memory=500 * len(matrix.columns))


class FloatSpectrum:
    """A certified float decomposition of a symmetric matrix, given as `matrix` * 2^exponent.

    Each entry is the rounded midpoint of a ball whose radius is at most `error`.
    """

    # Eigenvalues closer than this, relative to the largest entry, are refined together.
    width = 2.0**-24

    def __init__(
        self, matrix: Any, values: Array, vectors: Array, exponent: int, error: float
    ) -> None:
        size, count = vectors.shape
        self.values, self._vectors, self.exponent = values, vectors, exponent
        self._bases: dict[int, arb_mat] = {}
        terms = int((matrix != 0).sum(axis=1).max()) + 2
        gram = vectors.T @ vectors
        gram[np.diag_indices(count)] -= 1
        skew = np.linalg.norm(gram) + ROUNDING * size * np.linalg.norm(vectors) ** 2
        rounding = terms * ROUNDING * (abs(matrix).sum(axis=1).max() + np.abs(values).max())
        residual = np.linalg.norm(matrix @ vectors - vectors * values) + rounding * math.sqrt(count)
        # A rounded entry is off by a relative error, or by underflow.
        self._radius = float(_KAHAN * residual + rounding + 2 * size * (error + 1e-150))
        if not (skew < 1 / 8 and self._radius < self.width / 8 and (np.diff(values) >= 0).all()):
            raise Uncertified

    def need(self, index: int, bits: int, cost: int) -> budget.Need:
        """Estimate what `enclose` needs, given the products in one matrix times a vector."""
        length = bits + self.exponent
        if length < -math.log2(self._radius):
            return {"seconds": 0, "memory": 0}
        first, end = self._cluster(index)
        return estimates.refinement(len(self._vectors), cost, end - first, length)

    def enclose(self, index: int, bits: int, product: Callable[[], Product], cost: int) -> arb:
        """Enclose one eigenvalue, where `product()` multiplies by the true matrix in balls."""
        scale, target = arb(2) ** self.exponent, arb(2) ** -bits
        coarse = arb(float(self.values[index]), self._radius) * scale
        if coarse.rad() <= target:
            return coarse
        first, end = self._cluster(index)
        count = end - first
        budget.require(f"an eigenvalue to {bits:,} bits", **self.need(index, bits, cost))
        target = min(target, coarse.rad()) / (2 * _KAHAN)
        small, residual = self._refine(first, end, product(), target)
        # The eigenvalues of M that go with those of `small` must be the ones of this cluster.
        ends = (_eigenvalue(small, k, 0) + arb(0, _KAHAN * residual) for k in (0, count - 1))
        low, high = (float(self.values[k]) for k in (first, end - 1))
        if not all(low - self.width / 2 < ball / scale < high + self.width / 2 for ball in ends):
            raise Uncertified
        return _eigenvalue(small, index - first, bits + 1) + arb(0, _KAHAN * residual)

    def _cluster(self, index: int) -> tuple[int, int]:
        breaks = np.flatnonzero(np.diff(self.values) > self.width) + 1
        first = breaks[breaks <= index].max(initial=0)
        return int(first), int(breaks[breaks > index].min(initial=len(self.values)))

    def _refine(self, first: int, end: int, times: Product, target: arb) -> tuple[arb_mat, arb]:
        """Improve a basis X of a cluster's invariant subspace. Return H and |M X - X H|."""
        basis = self._bases.get(first)
        if basis is None:
            basis = arb_mat(self._vectors[:, first:end].tolist())
        unit, previous = identity(end - first), arb.pos_inf()
        divide = self._divider(first, end)
        while True:
            basis = (basis * ((unit * 3 - basis.transpose() * basis) / 2)).mid()
            image = times(basis)
            small = (basis.transpose() * image).mid()
            small = ((small + small.transpose()) / 2).mid()
            remainder = image - basis * small
            residual = norm_bound(remainder)
            if residual <= target and norm_bound(basis.transpose() * basis - unit) < 1 / 4:
                self._bases[first] = basis
                return small, residual
            if not residual < previous / 2:
                raise Uncertified
            previous = residual
            floats, exponent, _ = to_floats(remainder.entries())
            step = divide(floats.reshape(-1, end - first))
            basis = (basis - arb_mat(step.tolist()) * arb(2) ** (exponent - self.exponent)).mid()

    def _divider(self, first: int, end: int) -> Callable[[Array], Array]:
        """Return the map that divides column k by M - values[first + k], outside the cluster."""
        distances = self.values[:, None] - self.values[first:end]
        distances[first:end] = np.inf
        return lambda columns: self._vectors @ (self._vectors.T @ columns / distances)


class _EndSpectrum(FloatSpectrum):
    """The two or more lowest eigenvalues of a sparse matrix, with proof that none is missed."""

    # A large chain has its lowest eigenvalues close together, and few residuals to add up.
    width = 2.0**-34

    def __init__(
        self, matrix: Any, values: Array, vectors: Array, exponent: int, error: float
    ) -> None:
        count = 2 + int(np.diff(values)[1:].argmax())
        super().__init__(matrix, values[:count], vectors[:, :count], exponent, error)
        self._matrix = matrix
        # Not the midpoint, which in a regular graph may well make a pivot vanish.
        level = values[count - 1] + 0.618 * (values[count] - values[count - 1])
        below, distance = count_below(matrix, level)
        # So all the other eigenvalues lie beyond the last cluster.
        if not (below == count and level - distance > values[count - 1] + 2 * self.width):
            raise Uncertified

    def _divider(self, first: int, end: int) -> Callable[[Array], Array]:
        cluster, nudge = self._vectors[:, first:end], self.width / 2**14
        solvers = [factored(shifted(self._matrix, x - nudge), 0.1) for x in self.values[first:end]]

        def outside(columns: Any) -> Any:
            return columns - cluster @ (cluster.T @ columns)

        return lambda columns: outside(
            np.column_stack([each.solve(x) for each, x in zip(solvers, outside(columns).T)])
        )


def _eigenvalue(matrix: arb_mat, index: int, bits: int) -> arb:
    """Enclose an eigenvalue of a small symmetric matrix, by spreading out its spectrum."""
    size, centre = matrix.nrows(), matrix[0, 0]
    spread = matrix - identity(size) * centre
    norm = norm_bound(spread)
    if norm.is_zero() or (bits and norm <= arb(2) ** -bits):
        return centre + arb(0, norm)
    floats, exponent, error = to_floats(spread.entries())
    dense = floats.reshape(size, size)
    spectrum = FloatSpectrum(dense, *np.linalg.eigh(dense), exponent, error)
    return centre + spectrum.enclose(
        index, bits, lambda: partial(mul, spread), size**2 // estimates.DENSE_SPEEDUP
    )
