"""Rigorous enclosures, to any accuracy, of the eigenvalues of a matrix in detailed balance.

Such a matrix P is similar to the symmetric one with the entries sqrt(P(x, y) P(y, x)), which does
not involve pi. Everything rests on Kahan's residual bound: if M and H are symmetric and X has full
column rank, then each eigenvalue of H has its own eigenvalue of M within
sqrt(2) |M X - X H| / (least singular value of X). Floats only propose X and H.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from flint import arb, arb_mat, fmpq

from exactmix import budget
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.balls import precision
from exactmix.numbers.functions import ball_of
from exactmix.numbers.scalars import Scalar

_ROUNDING = 2.0**-52
# Eigenvalues closer than this, relative to the largest entry, are refined together.
_CLUSTER = 2.0**-24
_GUARD_BITS = 64
# Kahan's sqrt(2), over a singular value of at least sqrt(3/4), with room for rounding in the norms.
_KAHAN = 2


class Uncertified(Exception):
    """The float eigenvectors were too poor to certify anything."""


def scalar_ball(value: Scalar, bits: int) -> arb:
    """Return an enclosure of a scalar without free parameters, with this many correct bits."""
    working = bits + 8
    while True:
        with precision(working):
            ball = ball_of(value)
        if ball.rel_accuracy_bits() >= bits:
            return ball
        working *= 2


class BalancedSpectrum:
    """The eigenvalues of I - P, in rising order, for a matrix P in detailed balance."""

    def __init__(self, matrix: SparseMatrix) -> None:
        size = matrix.size
        budget.require(
            f"enclosing the eigenvalues on {size:,} states",
            memory=48 * size**2,
            seconds=4e-10 * size**3,
        )
        rows = [dict(matrix.row(i)) for i in range(size)]
        # Many rational entries are equal, and each is enclosed once.
        places: dict[object, int] = {}
        self._distinct: list[tuple[Scalar, bool]] = []
        starts, columns, kinds = [0], [], []
        for i, row in enumerate(rows):
            for j in row.keys() | {i}:
                value = 1 - row.get(i, fmpq()) if i == j else row[j] * rows[j][i]
                key = (value.p, value.q, i == j) if type(value) is fmpq else len(kinds)
                if key not in places:
                    places[key] = len(places)
                    self._distinct.append((value, i == j))
                kinds.append(places[key])
                columns.append(j)
            starts.append(len(columns))
        self._starts, self._columns, self._kinds = map(np.array, (starts, columns, kinds))
        with precision(_GUARD_BITS):
            entries, exponent, error = _to_floats(self._entries(_GUARD_BITS))
            dense = np.zeros((size, size))
            dense[np.repeat(np.arange(size), np.diff(starts)), columns] = entries[self._kinds]
            self._floats = _FloatSpectrum(dense, exponent, error)

    def guesses(self) -> list[float]:
        """Return every eigenvalue in floats, with no guarantee."""
        return [math.ldexp(value, self._floats.exponent) for value in self._floats.values]

    def enclose(self, index: int, bits: int = 0) -> arb:
        """Enclose one eigenvalue with a radius of at most about 2^-bits."""
        working = max(bits + self._floats.exponent, 0) + _GUARD_BITS
        entries: list[Any] = []

        def times(basis: arb_mat) -> arb_mat:
            if not entries:
                entries.append(np.array(self._entries(working), object)[self._kinds])
            products = [
                np.add.reduceat(entries[0] * column[self._columns], self._starts[:-1]).tolist()
                for column in np.array(basis.transpose().tolist(), object)
            ]
            return arb_mat(products).transpose()

        with precision(working):
            return self._floats.enclose(index, bits, times, len(self._columns))

    def _entries(self, bits: int) -> list[arb]:
        balls = ((scalar_ball(value, bits), diagonal) for value, diagonal in self._distinct)
        return [ball if diagonal else -ball.sqrt() for ball, diagonal in balls]


def _to_floats(balls: list[arb]) -> tuple[Any, int, float]:
    """Return floats of size at most 1, an exponent that scales them back, and their error."""
    mantissa, exponent = max(ball.abs_upper() for ball in balls).man_exp()
    exponent = int(exponent) + mantissa.bit_length()
    shrink = arb(2) ** -exponent
    scaled = [ball * shrink for ball in balls]
    error = max(float(ball.rad()) for ball in scaled) + _ROUNDING
    return np.array([float(ball) for ball in scaled]), exponent, error


def _norm_bound(matrix: arb_mat) -> arb:
    """Return an exact number that is at least the Frobenius norm."""
    sizes = [entry.abs_upper() for entry in matrix.entries()]
    with precision(30):
        return sum((size * size for size in sizes), arb()).upper().sqrt().upper()


def _identity(size: int) -> arb_mat:
    return arb_mat(np.eye(size).tolist())


class _FloatSpectrum:
    """A certified float decomposition of a symmetric matrix, given as `dense` * 2^exponent.

    Each entry may be off by `error`, except that sparse rows are taken to have exact zeros.
    """

    def __init__(self, dense: Any, exponent: int, error: float) -> None:
        size, self.exponent = len(dense), exponent
        self.values, self._vectors = values, vectors = np.linalg.eigh(dense)
        self._bases: dict[int, arb_mat] = {}
        terms = int(np.count_nonzero(dense, axis=1).max()) + 2
        gram = vectors.T @ vectors
        gram[np.diag_indices(size)] -= 1
        skew = np.linalg.norm(gram) + _ROUNDING * size * np.linalg.norm(vectors) ** 2
        rounding = terms * _ROUNDING * (np.abs(dense).sum(axis=1).max() + np.abs(values).max())
        residual = np.linalg.norm(dense @ vectors - vectors * values) + rounding * math.sqrt(size)
        # An entry that underflowed to 0 is not among the terms, and is tiny.
        self._radius = float(
            _KAHAN * residual + error * terms + size * (error - _ROUNDING + 1e-150)
        )
        if not (skew < 1 / 8 and self._radius < _CLUSTER / 8 and (np.diff(values) >= 0).all()):
            raise Uncertified

    def enclose(
        self, index: int, bits: int, times: Callable[[arb_mat], arb_mat], entries: int
    ) -> arb:
        """Enclose one eigenvalue, where `times` multiplies by the true matrix in balls."""
        scale, target = arb(2) ** self.exponent, arb(2) ** -bits
        coarse = arb(float(self.values[index]), self._radius) * scale
        if coarse.rad() <= target:
            return coarse
        breaks = np.flatnonzero(np.diff(self.values) > _CLUSTER) + 1
        first = int(breaks[breaks <= index].max(initial=0))
        end = int(breaks[breaks > index].min(initial=len(self.values)))
        count, length = end - first, bits + self.exponent
        products = count * (entries + 20 * len(self.values) + len(self.values) * count // 4)
        budget.require(
            f"an eigenvalue to {bits:,} bits",
            seconds=products * (length / 30) * 4e-7 * (1 + length / 2000) ** 1.6,
            memory=(entries + 8 * count * len(self.values)) * (100 + length // 8),
        )
        target = min(target, scale * self._radius)
        small, residual = self._refine(first, end, times, target / (2 * _KAHAN))
        # The eigenvalues of M that go with those of `small` must be the ones of this cluster.
        ends = (_eigenvalue(small, k, 0) + arb(0, _KAHAN * residual) for k in (0, count - 1))
        low, high = (float(self.values[k]) for k in (first, end - 1))
        if not all(low - _CLUSTER / 2 < ball / scale < high + _CLUSTER / 2 for ball in ends):
            raise Uncertified
        return _eigenvalue(small, index - first, bits + 1) + arb(0, _KAHAN * residual)

    def _refine(
        self, first: int, end: int, times: Callable[[arb_mat], arb_mat], target: arb
    ) -> tuple[arb_mat, arb]:
        """Improve a basis X of a cluster's invariant subspace. Return H and |M X - X H|."""
        basis = self._bases.get(first)
        if basis is None:
            basis = arb_mat(self._vectors[:, first:end].tolist())
        identity, previous = _identity(end - first), arb.pos_inf()
        distances = self.values[:, None] - self.values[first:end]
        distances[first:end] = np.inf
        while True:
            basis = (basis * ((identity * 3 - basis.transpose() * basis) / 2)).mid()
            image = times(basis)
            small = (basis.transpose() * image).mid()
            small = ((small + small.transpose()) / 2).mid()
            remainder = image - basis * small
            residual = _norm_bound(remainder)
            if residual <= target and _norm_bound(basis.transpose() * basis - identity) < 1 / 4:
                self._bases[first] = basis
                return small, residual
            if not residual < previous / 2:
                raise Uncertified
            previous = residual
            floats, exponent, _ = _to_floats(remainder.entries())
            step = self._vectors @ (self._vectors.T @ floats.reshape(distances.shape) / distances)
            basis = (basis - arb_mat(step.tolist()) * arb(2) ** (exponent - self.exponent)).mid()


def _eigenvalue(matrix: arb_mat, index: int, bits: int) -> arb:
    """Enclose an eigenvalue of a small symmetric matrix, by spreading out its spectrum."""
    size, centre = matrix.nrows(), matrix[0, 0]
    spread = matrix - _identity(size) * centre
    norm = _norm_bound(spread)
    if norm.is_zero() or (bits and norm <= arb(2) ** -bits):
        return centre + arb(0, norm)
    floats, exponent, error = _to_floats(spread.entries())
    spectrum = _FloatSpectrum(floats.reshape(size, size), exponent, error)
    return centre + spectrum.enclose(index, bits, lambda basis: spread * basis, size**2 // 8)
