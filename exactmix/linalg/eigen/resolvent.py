"""Eigenvectors and spectral components, computed in the number field of each irreducible factor.

An element of such a field is a polynomial modulo the factor f, and stands for its value at any
root of f. So one computation serves all the conjugate eigenvalues.

If the polynomial m vanishes at P, then (x I - P)^-1 = A(x) / m(x) for a matrix A of polynomials.
Near an eigenvalue a, this is the sum over j of Z_j / (x - a)^(j + 1), plus a regular part. Z_0 is
the projector onto the generalised eigenspace, and Z_j = (P - a)^j Z_0.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from operator import add, mul
from typing import Any

from flint import fmpq, fmpq_mat, fmpq_poly

from exactmix import budget
from exactmix.linalg.eigen import estimates
from exactmix.linalg.eigen.characteristic_symbolic import Monic
from exactmix.linalg.eigen.polynomials import Polynomial, ScalarPolynomial, inverse_modulo
from exactmix.linalg.ratios import divide, over_one_denominator
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.kernel.rationals import least_common_multiple
from exactmix.numbers.public.scalars import Scalar
from exactmix.once import once

Column = list[Polynomial]


class Resolvent:
    """The resolvent of a matrix, worked out a column at a time."""

    def __init__(
        self, matrix: SparseMatrix, factors: Mapping[Monic, int], diagonalisable: bool
    ) -> None:
        self.matrix, self.factors = matrix, factors
        self.polynomial: Callable[[list[Any]], Polynomial] = (
            fmpq_poly if matrix.is_rational else ScalarPolynomial
        )
        self._diagonalisable = diagonalisable or max(factors.values()) == 1
        self._columns: dict[int, Column] = {}
        self._series: dict[Monic, Column] = {}

    @once
    def exponents(self) -> Mapping[Monic, int]:
        """The power of each factor in m: a bound on the size of its Jordan blocks."""
        if self._diagonalisable:
            return dict.fromkeys(self.factors, 1)
        if not self.matrix.is_rational:
            return self.factors
        size = self.matrix.size
        seconds = estimates.minimal_polynomial_seconds(size)
        budget.require(f"the minimal polynomial on {size:,} states", seconds=seconds)
        found = self.matrix.to_fmpq_mat().minpoly().factor()[1]
        return {tuple((f / f.leading_coefficient()).coeffs()): int(power) for f, power in found}

    def components(self, factor: Monic, i: int, j: int) -> Column:
        """Return the entry (i, j) of Z_0, Z_1, ... at a root of the factor."""
        modulus, count = self.polynomial(list(factor)), self.exponents[factor]
        if factor not in self._series:
            self._series[factor] = self._reciprocal(modulus, count)
        taylor, series = _taylor(self._column(j)[i], modulus, count), self._series[factor]
        return [
            reduce(add, map(mul, taylor[: k + 1], series[k::-1])) % modulus
            for k in reversed(range(count))
        ]

    def eigenvectors(self, factor: Monic) -> list[Column]:
        """Return the basis in reduced echelon form of the solutions of P v = a v."""
        modulus, size = self.polynomial(list(factor)), self.matrix.size
        count = self.factors[factor]
        self.require(f"the eigenfunctions on {size:,} states", factor, size * count**2)
        if len(factor) == 2 and self.matrix.is_rational and count > 1:
            return self._kernel(modulus)
        if self.exponents[factor] > 1:
            self.require(f"the eigenfunctions on {size:,} states", factor, size**3)
            return self._kernel(modulus)
        # Here A(a) is a multiple of the projector, so its columns span the eigenspace.
        columns = ([entry % modulus for entry in self._column(j)] for j in range(size))
        return list(_echelon(columns, modulus, count).values())

    def require(self, job: str, factor: Monic, products: int) -> None:
        """Refuse a job of this many products in the field of a factor, if it is too large."""
        degree, size = len(factor) - 1, self.matrix.size
        if isinstance(polynomial := self.polynomial(list(factor)), fmpq_poly):
            height = polynomial.numer().height_bits()
            budget.require(job, **estimates.field_products(size, products, degree, height))
        else:
            budget.require(job, seconds=estimates.formula_field_seconds(size, products, degree))

    def need(self, count: int) -> budget.Need:
        """Estimate so many more columns."""
        matrix, degree, held = self.matrix, self._annihilator.degree(), len(self._columns)
        bits = degree * least_common_multiple(matrix.denominators).bit_length()
        count, entries = min(count, matrix.size - held), len(matrix.columns)
        return estimates.resolvent_columns(matrix.size, entries, degree, bits, count, held)

    @once
    def _annihilator(self) -> Polynomial:
        repeated = (factor for factor, power in self.exponents.items() for _ in range(power))
        return reduce(mul, (self.polynomial(list(factor)) for factor in repeated))

    def _column(self, j: int) -> Column:
        """Return a column of A: the polynomial part of m(x) times the sum of P^k / x^(k + 1)."""
        if j not in self._columns:
            degree, size = self._annihilator.degree(), self.matrix.size
            budget.require(f"the resolvent on {size:,} states", **self.need(1))
            powers: list[Sequence[Scalar]] = [[fmpq(int(i == j)) for i in range(size)]]
            tops, bottom = over_one_denominator(powers[0])
            while len(powers) < degree:
                # Over one denominator, a term of the product takes no gcd.
                tops, more = over_one_denominator(self.matrix.apply(tops))
                powers.append(divide(tops, bottom := bottom * more))
            self._columns[j] = [
                (self.polynomial(list(terms)) * self._annihilator).right_shift(degree)
                for terms in zip(*reversed(powers))
            ]
        return self._columns[j]

    def _reciprocal(self, modulus: Polynomial, count: int) -> Column:
        """Return the first Taylor coefficients of (x - a)^count / m(x) at a."""
        lead, *rest = _taylor(self._annihilator, modulus, 2 * count)[count:]
        series = [inverse_modulo(lead, modulus)]
        while len(series) < count:
            carried = reduce(add, map(mul, rest, reversed(series)))
            series.append(carried * series[0] * -1 % modulus)
        return series

    def _kernel(self, modulus: Polynomial) -> list[Column]:
        """Solve (P - a) v = 0. Eliminating from the last unknown leaves the first ones free."""
        size = self.matrix.size
        zero, one, root = (self.polynomial(x) % modulus for x in ([], [1], [0, 1]))
        rows = [[zero] * size for _ in range(size)]
        for i, row in enumerate(rows):
            for j, value in self.matrix.row(i):
                row[j] = one * value
            row[i] -= root
            row.reverse()
        pivots, order = _echelon(rows, modulus, size), range(size - 1, -1, -1)
        return [
            [pivots[k][free] * -1 if k in pivots else one if k == free else zero for k in order]
            for free in order
            if free not in pivots
        ]


def _taylor(polynomial: Polynomial, modulus: Polynomial, count: int) -> Column:
    """Return the first Taylor coefficients of a polynomial at a root of the modulus."""
    coefficients = [polynomial % modulus]
    for k in range(1, count):
        polynomial = polynomial.derivative() * fmpq(1, k)
        coefficients.append(polynomial % modulus)
    return coefficients


def _echelon(rows: Iterable[Column], modulus: Polynomial, rank: int) -> dict[int, Column]:
    """Return the reduced echelon form by pivot, reading rows only until it has this rank."""
    if isinstance(rows, list) and modulus.degree() == 1 and isinstance(modulus, fmpq_poly):
        reduced, found = fmpq_mat([[entry[0] for entry in row] for row in rows]).rref()
        listed: list[Column] = [[fmpq_poly([x]) for x in row] for row in reduced.tolist()[:found]]
        return {next(_support(row)): row for row in listed}
    pivots: dict[int, Column] = {}
    for row in rows:
        for place, pivot in pivots.items():
            row = subtract_multiple(row, row[place], pivot, modulus)
        lead = next(_support(row), None)
        if lead is None:
            continue
        inverse = inverse_modulo(row[lead], modulus)
        row = [entry * inverse % modulus for entry in row]
        pivots = {k: subtract_multiple(x, x[lead], row, modulus) for k, x in pivots.items()}
        pivots[lead] = row
        if len(pivots) == rank:
            break
    return dict(sorted(pivots.items()))


def _support(row: Column) -> Iterator[int]:
    return (k for k, entry in enumerate(row) if not entry.is_zero())


def subtract_multiple(row: Column, scale: Polynomial, other: Column, modulus: Polynomial) -> Column:
    """Return row - scale * other in the field."""
    if scale.is_zero():
        return row
    return [a if b.is_zero() else a - scale * b % modulus for a, b in zip(row, other)]
