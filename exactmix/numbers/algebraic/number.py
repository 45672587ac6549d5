"""Algebraic numbers that are not real, and the exact roots of polynomials."""

from __future__ import annotations

from typing import Any

from flint import fmpq, fmpq_poly, fmpz_poly

from exactmix import budget
from exactmix.numbers import decimals
from exactmix.numbers.algebraic.patterns import irreducible_roots
from exactmix.numbers.algebraic.roots import Guesses
from exactmix.numbers.rational import from_fmpq
from exactmix.numbers.reals import arithmetic, decisions
from exactmix.numbers.reals.nodes import Node, Value, enclose
from exactmix.numbers.reals.real import ExactNumber, Real, publish, value_of

__all__ = ["Algebraic", "root_of_unity"]


class Algebraic(ExactNumber):
    """An exact complex number that is not real, such as an eigenvalue of a directed cycle.

    It has field arithmetic, whole powers and an exact `==`. A real result is a `Fraction` or a
    `Real`.

    >>> third = em.root_of_unity(1, 3)
    >>> third**3, third + third.conjugate(), abs(1 - third).to_sympy()
    (Fraction(1, 1), Fraction(-1, 1), sqrt(3))
    """

    __slots__ = ()

    @property
    def real(self) -> Any:
        """The real part."""
        return publish(arithmetic.real_part(self.node))

    @property
    def imag(self) -> Any:
        """The imaginary part."""
        return publish(arithmetic.imaginary_part(self.node))

    def conjugate(self) -> Algebraic:
        """Return the complex conjugate."""
        return Algebraic(arithmetic.conjugate(self.node))

    def __abs__(self) -> Any:
        square = arithmetic.multiply(self.node, arithmetic.conjugate(self.node))
        square = decisions.settle(arithmetic.real_part(square))
        return publish(arithmetic.power(square, arithmetic.HALF))

    def __complex__(self) -> complex:
        return complex(*map(decimals.nearest_float, self._parts()))

    def __str__(self) -> str:
        real, imaginary = (
            decimals.leading_digits(part) if isinstance(part, Node) else str(part)
            for part in map(decisions.settle, self._parts())
        )
        return join_parts(real, imaginary, "*I")

    def to_mpmath(self, digits: int = 15) -> Any:
        """Return an `mpmath.mpc` whose parts have this many significant digits."""
        import mpmath

        parts = (decimals.to_mpmath(part, digits) for part in self._parts())
        return mpmath.mp.make_mpc(tuple(part._mpf_ for part in parts))

    def _parts(self) -> tuple[Value, Value]:
        return arithmetic.real_part(self.node), arithmetic.imaginary_part(self.node)


def join_parts(real: str, imaginary: str, unit: str) -> str:
    """Write a complex number, given the text of its parts and of the factor i."""
    if real == "0":
        return imaginary + unit
    return f"{real} {'-' if imaginary[0] == '-' else '+'} {imaginary.lstrip('-')}{unit}"


def publish_complex(node: Node) -> Any:
    """Return an expression in complex numbers as an `Algebraic`, or as a real if it is one."""
    if decisions.excludes_zero(enclose(node, next(decisions.rungs(node))).imag):
        return Algebraic(node)
    if not decisions.is_zero(arithmetic.subtract(node, arithmetic.conjugate(node))):
        return Algebraic(node)
    return publish(arithmetic.real_part(node))


def root_of_unity(k: Any, n: Any) -> Any:
    """Return exp(2 pi i k / n).

    >>> em.root_of_unity(1, 4) ** 2, em.root_of_unity(1, 7).real.to_sympy()
    (Fraction(-1, 1), cos(2*pi/7))
    """
    from exactmix.numbers.reading import read_count, read_rational

    return publish(arithmetic.unity(read_rational(k, "k") / read_count(n, "n", minimum=1)))


def polynomial_roots(
    polynomial: fmpz_poly | fmpq_poly, guesses: Guesses = ()
) -> list[tuple[Any, int]]:
    """Return the distinct roots with their multiplicities, one irreducible factor after another."""
    budget.require("factoring a polynomial", degree=polynomial.degree())
    return [
        (_publish_root(root), int(multiplicity))
        for factor, multiplicity in fmpq_poly(polynomial).numer().factor()[1]
        for root in irreducible_roots(factor, guesses)
    ]


def _publish_root(root: Value) -> Any:
    if not isinstance(root, Node):
        return from_fmpq(root)
    return Algebraic(root) if root.complex else Real(root)


def evaluate_at(polynomial: fmpq_poly, number: Any) -> Any:
    """Return the value of a polynomial at an exact number."""
    coefficients: list[fmpq] = fmpq_poly(polynomial).coeffs()
    return publish(arithmetic.polynomial(coefficients, value_of(number)))
