"""The rational numbers that users see, and their conversion to and from FLINT's."""

import math
import numbers
import operator
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpz

from exactmix import budget
from exactmix.errors import InvalidInput

__all__ = ["Rational"]

# A notebook shortens a numerator or denominator with more digits than this.
NOTEBOOK_DIGITS = 60


class Rational(Fraction):
    """A `Fraction` that prints at any length and converts to sympy and mpmath.

    >>> third = em.exact("1/3")
    >>> third + 1, (third + 1).to_sympy()
    (Fraction(4, 3), 4/3)
    """

    __slots__ = ()

    def __str__(self) -> str:
        top = str(fmpz(self.numerator))
        return top if self.denominator == 1 else f"{top}/{fmpz(self.denominator)}"

    def __repr__(self) -> str:
        return f"Fraction({fmpz(self.numerator)}, {fmpz(self.denominator)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return coprime, (self.numerator, self.denominator)

    def __pow__(self, exponent: Any) -> Any:
        bits = (abs(self.numerator) | self.denominator).bit_length()
        if type(exponent) is int and abs(exponent) * bits < 10**5 and (self or exponent >= 0):
            return _whole_power(self, exponent)
        return _exact_power(self, exponent)

    def __rpow__(self, base: Any) -> Any:
        return _exact_power(base, self)

    def __round__(self, places: Any = None) -> Any:
        budget.require("rounding a number", digits=abs(places or 0))
        return _staying_rational(Fraction.__round__)(self, places)

    def __format__(self, specification: str) -> str:
        from exactmix.numbers.decimals import format_with

        return format_with(to_fmpq(self), specification) if specification else str(self)

    def _repr_latex_(self) -> str:
        from exactmix.numbers.reals.text import rational_latex

        return f"${rational_latex(self, NOTEBOOK_DIGITS)}$"

    def to_sympy(self) -> Any:
        """Return the equal `sympy.Rational`."""
        import sympy

        return sympy.Rational(self.numerator, self.denominator)

    def to_mpmath(self, digits: int = 15) -> Any:
        """Return an `mpmath.mpf` with this many significant digits."""
        from exactmix.numbers.decimals import to_mpmath

        return to_mpmath(to_fmpq(self), digits)


def _exact_power(base: Any, exponent: Any) -> Any:
    if isinstance(base, float) or isinstance(exponent, float):
        return float(base) ** float(exponent)
    if not isinstance(base, numbers.Rational) or not isinstance(exponent, numbers.Rational):
        return NotImplemented
    # Fraction would answer a fractional exponent with a float.
    from exactmix.numbers.reals.elementary import power

    return power(base, exponent)


def coprime(numerator: int, denominator: int) -> Rational:
    """Build a rational from Python ints that are known to be in lowest terms."""
    # The constructor would repeat the gcd, which takes Python 0.6 s at a million bits.
    value: Any = object.__new__(Rational)
    value._numerator = numerator
    value._denominator = denominator
    return value  # type: ignore[no-any-return]


def reduced_over(numerators: Iterable[int], denominator: int) -> list[Rational]:
    """Build many short rationals over a positive denominator, with no Python call for each."""
    values = []
    for numerator in numerators:
        common = math.gcd(numerator, denominator)
        value: Any = object.__new__(Rational)
        value._numerator, value._denominator = numerator // common, denominator // common
        values.append(value)
    return values


def from_fmpq(value: fmpq) -> Rational:
    """Convert FLINT's rational to ours."""
    return coprime(int(value.p), int(value.q))


def to_fmpq(value: Fraction | numbers.Rational | int) -> fmpq:
    """Convert a `Fraction`, an int or another library's rational to FLINT's rational."""
    return fmpq(int(value.numerator), int(value.denominator))


def ratio(numerator: int | fmpz, denominator: int | fmpz = 1) -> Rational:
    """Return the quotient of two integers, in lowest terms."""
    return from_fmpq(fmpq(numerator, denominator))


def integers_over(values: Collection[Any]) -> tuple[list[int], int]:
    """Write short rationals as Python ints over their least common denominator."""
    bottoms = [int(value.denominator) for value in values]
    denominator = math.lcm(*set(bottoms))
    return [int(v.numerator) * (denominator // q) for v, q in zip(values, bottoms)], denominator


def comparable(number: Any) -> Any:
    """Return one of our numbers for a value that would not compare exactly, and any other as it is.

    numpy's integers overflow, even inside a `Fraction`, and sympy compares the form of a constant.
    """
    if isinstance(number, numbers.Rational):
        return coprime(int(number.numerator), int(number.denominator))
    if getattr(number, "is_number", None) is True:
        from exactmix.numbers.reals.closed_forms import from_sympy_number

        with suppress(InvalidInput):
            return from_sympy_number(number)
    return number


def _comparing_exactly(name: str) -> Callable[[Any, Any], Any]:
    plain, compare = getattr(Fraction, name), getattr(operator, name)

    def method(self: Any, other: Any) -> Any:
        if type(other) is Rational or type(other) is int:
            return plain(self, other)
        ours = comparable(other)
        return plain(self, other) if ours is other else compare(self, ours)

    return method


def _staying_rational(operation: Callable[..., Any]) -> Callable[..., Any]:
    def method(*operands: Any) -> Any:
        if type(operands[-1]) is Fraction:
            operands = *operands[:-1], comparable(operands[-1])
        result = operation(*operands)
        return coprime(result.numerator, result.denominator) if type(result) is Fraction else result

    return method


# Fraction's own operators return a plain Fraction, which cannot print past 4300 digits.
for _name in (
    *("add", "radd", "sub", "rsub", "mul", "rmul", "truediv", "rtruediv"),
    *("mod", "rmod", "neg", "pos", "abs"),
):
    setattr(Rational, f"__{_name}__", _staying_rational(getattr(Fraction, f"__{_name}__")))
for _name in ("__eq__", "__lt__", "__le__", "__gt__", "__ge__"):
    setattr(Rational, _name, _comparing_exactly(_name))
_whole_power = _staying_rational(Fraction.__pow__)
