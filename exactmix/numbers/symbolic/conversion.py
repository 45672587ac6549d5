"""Reading sympy expressions and `Real`s as rational functions."""

from __future__ import annotations

from functools import lru_cache
from math import prod
from typing import Any

from flint import fmpq

from exactmix.errors import InvalidInput, TooLarge, brief
from exactmix.numbers.scalars import Scalar
from exactmix.numbers.symbolic.constants import constant
from exactmix.numbers.symbolic.expressions import bounded_power, variable


def from_real(real: Any) -> Scalar:
    """The Scalar equal to a `Real` made from square roots, pi, and exp and log of rationals."""
    source = real.source
    return from_sympy(real.to_sympy()) if source is None else source


def from_sympy(expression: Any) -> Scalar:
    """The Scalar equal to a sympy expression."""
    if not getattr(expression, "is_scalar", False):
        raise InvalidInput(f"{brief(expression)} is not a number")
    try:
        return _convert(expression)
    except ZeroDivisionError:
        raise InvalidInput(f"{brief(expression)} divides by zero") from None
    except RecursionError:
        raise TooLarge("this expression is nested too deeply") from None


def _convert(node: Any) -> Scalar:
    if node.is_Rational:
        return fmpq(int(node.p), int(node.q))
    if node.is_Float:
        return _from_float(node)
    if node.is_Symbol:
        return variable(node.name, node)
    if node.is_Add:
        return sum(map(_convert, node.args), fmpq(0))
    if node.is_Mul:
        return prod(map(_convert, node.args), start=fmpq(1))
    if node.is_Pow and node.exp.is_Integer:
        return bounded_power(_convert(node.base), int(node.exp))
    if getattr(node, "free_symbols", None):
        raise InvalidInput(
            f"{brief(node)} is not a rational function of its parameters; "
            "give that part a parameter of its own"
        )
    return _constant(node)


def _from_float(number: Any) -> Scalar:
    from exactmix.numbers.reading import read_scalar

    # Only a Float of double precision stands for a Python float; others spell their digits.
    is_double = number._prec == 53 and abs(number.num.exp) < 1000
    return read_scalar(float(number) if is_double else str(number))


@lru_cache(maxsize=1024)
def _constant(node: Any) -> Scalar:
    import sympy

    base, exponent = node.as_base_exp() if isinstance(node, sympy.Expr) else (node, node)
    if exponent.is_Rational:
        power = fmpq(int(exponent.p), int(exponent.q))
        if base is sympy.E or base is sympy.pi:
            return constant("exp" if base is sympy.E else "pi", power)
        if power.q == 2 and base.is_Rational and base > 0:
            return bounded_power(constant("sqrt", _convert(base)), int(power.p))
    if isinstance(node, sympy.log) and node.args[0].is_Rational:
        return constant("log", _convert(node.args[0]))
    if isinstance(node, sympy.tanh | sympy.cosh | sympy.sinh | sympy.coth):
        return _convert(node.rewrite(sympy.exp))
    if isinstance(node, sympy.exp | sympy.log) and (expanded := node.expand()) != node:
        return _convert(expanded)
    if not getattr(node, "is_real", False):
        raise InvalidInput(f"{brief(node)} is not a finite real number")
    raise InvalidInput(
        f"exact arithmetic with {brief(node)} is not supported here. An irrational number may be "
        "built from pi and from exp, tanh, log and sqrt of rationals; or use a parameter"
    )
