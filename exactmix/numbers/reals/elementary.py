"""Square roots, logarithms, exponentials and trigonometric functions of exact numbers."""

from typing import Any

from flint import fmpq

from exactmix.errors import InvalidInput, brief
from exactmix.numbers.reals import arithmetic, decisions
from exactmix.numbers.reals.arithmetic import HALF, ONE, ZERO
from exactmix.numbers.reals.nodes import Node, Value, as_node
from exactmix.numbers.reals.real import (
    Real,
    is_infinite,
    publish,
    publish_source,
    raise_to,
    real_value_of,
    value_of,
)

__all__ = ["PI", "cos", "exp", "log", "normal_cdf", "sin", "sqrt", "tanh"]

PI = Real(Node("pi"))


def _read(number: Any) -> Value:
    if isinstance(number, Real):
        return number.node
    from exactmix.numbers.reading import exact

    value = exact(number)
    if hasattr(value, "free_symbols"):
        raise InvalidInput(f"{brief(number)} needs values for its parameters")
    return real_value_of(value)


def sqrt(x: Any) -> Any:
    """Return the square root of a number that is not negative.

    >>> em.sqrt(2), em.sqrt("9/4")
    (Real(sqrt(2) = 1.414213562...), Fraction(3, 2))
    """
    return x if is_infinite(x) and x > 0 else publish(raise_to(_read(x), HALF))


def _logarithm(value: Value) -> Value:
    if decisions.sign(value) <= 0:
        raise InvalidInput(f"only a positive number has a logarithm, not {brief(publish(value))}")
    if not isinstance(value, Node):
        return ZERO if value == ONE else Node("log", (as_node(value),))
    return arithmetic.operand(value) if value.op == "exp" else Node("log", (value,))


def log(x: Any, base: Any = None) -> Any:
    """Return the logarithm of a positive number: the natural one, unless a base is given.

    >>> em.log(4) == 2 * em.log(2), em.log(8, 2)
    (True, Fraction(3, 1))
    """
    natural = x if is_infinite(x) and x > 0 else publish(_logarithm(_read(x)))
    if base is None:
        return natural
    if _read(base) == ONE:
        raise InvalidInput("the base of a logarithm must not be 1")
    return natural / log(base)


def _exponential(value: Value) -> Value:
    if not isinstance(value, Node):
        return Node("exp", (as_node(value),)) if value else ONE
    shift, scale, base = arithmetic.split_affine(value)
    if base.op == "log" and not shift:
        number = arithmetic.operand(base)
        if arithmetic.is_modest_power(number, scale):
            return arithmetic.power(number, scale)
    return Node("exp", (value,))


def exp(x: Any) -> Any:
    """Return e to the power x.

    >>> em.exp(1), em.exp(-3 * em.log(2))
    (Real(exp(1) = 2.718281828...), Fraction(1, 8))
    """
    if is_infinite(x):
        return x if x > 0 else publish(ZERO)
    return publish(_exponential(_read(x)))


def power(base: Any, exponent: Any) -> Any:
    """Return base ** exponent for exact numbers; an irrational exponent needs a positive base."""
    x, y = value_of(base), real_value_of(exponent)
    if not isinstance(y, Node):
        if y.q == 1 and abs(y) < 1000 and getattr(base, "source", None) is not None:
            return publish_source(base.source ** int(y.p))
        return publish(raise_to(x, y))
    if decisions.is_zero(x):
        return publish(raise_to(x, fmpq(decisions.sign(y))))
    return publish(_exponential(arithmetic.multiply(y, _logarithm(real_value_of(base)))))


def tanh(x: Any) -> Any:
    """Return the hyperbolic tangent.

    >>> em.tanh(1), em.tanh(em.log(2) / 2)
    (Real(tanh(1) = 0.7615941559...), Fraction(1, 3))
    """
    value = _read(x)
    growth = _exponential(arithmetic.affine(value, ZERO, fmpq(2)))
    if isinstance(growth, Node) and not growth.algebraic:
        return publish(Node("tanh", (as_node(value),)))
    return 1 - 2 / (publish(growth) + 1)


def normal_cdf(x: Any) -> Any:
    """Return the probability that a standard normal variable is at most x.

    >>> em.format(em.normal_cdf(1), 6), em.normal_cdf(0)
    ('0.841345', Fraction(1, 2))
    """
    if is_infinite(x):
        return publish(ONE if x > 0 else ZERO)
    scaled = arithmetic.multiply(_read(x), raise_to(HALF, HALF))
    if not isinstance(scaled, Node) and not scaled:
        return publish(HALF)
    return publish(arithmetic.affine(Node("erf", (as_node(scaled),)), HALF, HALF))


def _wave(op: str, angle: Value, delay: fmpq) -> Any:
    turn = angle
    if isinstance(angle, Node):
        shift, scale, base = arithmetic.split_affine(angle)
        if base.op == "pi" and not shift:
            turn = scale / 2
        else:
            turn = decisions.settle(arithmetic.divide(angle, (2 * PI).node))
    if isinstance(turn, Node) or (turn is angle and angle):
        return publish(Node(op, (as_node(angle),)))
    return publish(arithmetic.cosine(turn - delay))


def cos(x: Any) -> Any:
    """Return the cosine. At a rational multiple of `PI` it is an algebraic number.

    >>> em.cos(2 * em.PI / 7), em.cos(em.PI / 3)
    (Real(cos(2*pi/7) = 0.6234898018...), Fraction(1, 2))
    """
    return _wave("cos", _read(x), ZERO)


def sin(x: Any) -> Any:
    """Return the sine. At a rational multiple of `PI` it is an algebraic number.

    >>> em.sin(em.PI / 4) == em.sqrt("1/2")
    True
    """
    return _wave("sin", _read(x), fmpq(1, 4))
