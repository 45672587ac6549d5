"""One entry of a resolvent as a formula, from two characteristic polynomials."""

import math
from collections.abc import Sequence

from flint import fmpq_poly, fmpz_mpoly, fmpz_poly

from exactmix.linalg.eigen.characteristic import Characteristic
from exactmix.linalg.sparse import Row, SparseMatrix
from exactmix.numbers.kernel.functions import RationalFunction, quotient
from exactmix.numbers.kernel.growth import charge_product, one_job
from exactmix.numbers.public.scalars import Scalar


def transfer_function(
    steps: SparseMatrix, start: Row, exits: Sequence[Scalar], x: RationalFunction
) -> Scalar:
    """Return start (x I - Q)^-1 exits, for rationals that make [[Q, exits], [start, 0]] a chain.

    Its rows may add up to less than 1. By Schur's formula, its characteristic polynomial is that of
    Q times x less the result.
    """
    rows = [row | {steps.size: exit} for row, exit in zip(steps.rows(), exits)]
    inner, outer = _monic(steps), _monic(SparseMatrix.from_rows([*rows, start]))
    above = inner * fmpq_poly([0, 1]) - outer
    common = above.gcd(inner)
    above, below = above // common, inner // common
    with one_job():
        top, bottom = (_cleared(each.numer(), below.degree(), *x.parts) for each in (above, below))
    value: Scalar = quotient(x.ring, top * below.denom(), bottom * above.denom())
    return value


def _monic(matrix: SparseMatrix) -> fmpq_poly:
    factors = Characteristic(matrix, irreducible=False).factors
    whole = math.prod((factor**count for factor, count in factors), start=fmpz_poly([1]))
    return fmpq_poly(whole) / whole.leading_coefficient()


def _cleared(polynomial: fmpz_poly, degree: int, a: fmpz_mpoly, b: fmpz_mpoly) -> fmpz_mpoly:
    """Return the value at a / b, times b^degree."""
    value, power = 0 * a, b**0
    for k in reversed(range(degree + 1)):
        charge_product(value, a)
        value, power = value * a + polynomial[k] * power, power * b
    return value
