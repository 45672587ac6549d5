"""Sums over vectors whose entries may be Scalars, `Real`s or `Algebraic`s."""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from math import prod
from typing import Any

from flint import fmpq

from exactmix.numbers.algebraic.number import Algebraic
from exactmix.numbers.rational import to_fmpq
from exactmix.numbers.reading import exact, read_scalar
from exactmix.numbers.reals import arithmetic
from exactmix.numbers.reals.real import ExactNumber, publish, value_of
from exactmix.numbers.scalars import export
from exactmix.numbers.sums import balanced_sum
from exactmix.numbers.symbolic.functions import RationalFunction


def read_number(value: Any) -> Any:
    """Read a user's number as a Scalar, unless it is irrational."""
    if getattr(value, "free_symbols", None) == set():
        value = exact(value)
    return value if isinstance(value, ExactNumber) else read_scalar(value)


def conjugate(value: Any) -> Any:
    """Return the complex conjugate. Parameters count as real."""
    return value.conjugate() if isinstance(value, Algebraic) else value


def dot(*vectors: Sequence[Any]) -> Any:
    """Return the sum of the products of matching entries, as a Scalar if it is one."""
    vectors = tuple([_scalar_if_rational(value) for value in vector] for vector in vectors)
    if all(isinstance(value, fmpq | RationalFunction) for vector in vectors for value in vector):
        return balanced_sum(map(prod, zip(*vectors)), fmpq(0))
    terms = [[export(value) for value in factors] for factors in zip(*vectors) if _counts(factors)]
    if any(hasattr(value, "free_symbols") for factors in terms for value in factors):
        import sympy

        return sympy.cancel(sympy.Add(*(sympy.Mul(*factors) for factors in terms)))
    products = (reduce(arithmetic.multiply, map(value_of, factors)) for factors in terms)
    return _scalar_if_rational(publish(reduce(arithmetic.add, products, arithmetic.ZERO)))


def _counts(factors: Sequence[Any]) -> bool:
    return not any(isinstance(value, fmpq) and not value for value in factors)


def _scalar_if_rational(value: Any) -> Any:
    return to_fmpq(value) if isinstance(value, Fraction) else value


def difference(first: Sequence[Any], second: Sequence[Any]) -> list[Any]:
    """Return one vector minus another."""
    signs = (fmpq(1), fmpq(-1))
    return [
        x - y if type(x) is type(y) is fmpq else dot(signs, (x, y)) for x, y in zip(first, second)
    ]
