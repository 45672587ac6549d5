"""Certain answers about expressions: balls first, and exact algebra only for a suspected tie."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import reduce
from typing import Any, TypeVar

from flint import arb, fmpq, fmpz

from exactmix import budget
from exactmix.errors import TooLarge, Undecided
from exactmix.numbers.balls import precision
from exactmix.numbers.reals.arithmetic import split_affine, subtract
from exactmix.numbers.reals.nodes import Node, Value, as_node, enclose, identical

T = TypeVar("T")

# Balls that still overlap at this precision are suspected of a tie.
TIE_BITS = 200
# Where a tie can be neither proved nor ruled out, refinement stops here.
LAST_BITS = 2**16
LAST_LAZY_BITS = 2**12
# Arithmetic looks for a rational result only in expressions up to this cost.
SMALL_COST = 1000

# A multiple of the denominators that are looked for.
_DENOMINATORS = 2**12 * 3**6 * 5**4 * 7**2 * 11 * 13 * fmpz.primorial_ui(53)


def is_lazy(value: Value) -> bool:
    """Say whether more digits of a value may take a large computation."""
    return isinstance(value, Node) and value.lazy


def rungs(value: Value) -> Iterator[int]:
    """Yield the rising precisions at which to enclose a value, for as long as the limits allow."""
    if is_lazy(value):
        yield from (53, 106)
    bits = TIE_BITS
    while True:
        yield bits
        bits *= 2
        budget.require("refining a number", digits=bits // 8)


def excludes_zero(ball: Any) -> bool:
    """Say whether a real or complex ball is certainly not zero."""
    return bool(ball.is_finite() and not ball.contains(0))


def is_zero(value: Value) -> bool:
    """Say whether a real or complex value is zero, or raise `Undecided` or `TooLarge`."""
    return not separate(value)[0]


def separate(value: Value) -> tuple[bool, Any]:
    """Return whether a value differs from zero, and if so a ball that shows its sign."""
    if not isinstance(value, Node):
        return bool(value), value
    last = LAST_LAZY_BITS if value.lazy else LAST_BITS
    examined, obstacle = False, None
    for bits in rungs(value):
        ball = enclose(value, bits)
        if excludes_zero(ball):
            return True, ball
        if ball.is_zero() or _cancels(value, bits):
            break
        # A wide ball only means that the numbers are large, and is no sign of a tie.
        if not examined and bits >= TIE_BITS and (_is_below(ball, TIE_BITS // 2) or bits >= last):
            from exactmix.numbers.reals.identities import vanishes

            examined = True
            try:
                if vanishes(value):
                    break
            except (TooLarge, Undecided) as error:
                obstacle = error
        if last <= bits < 2 * last and excludes_zero(expanded := _expanded_ball(value)):
            return True, expanded
        if obstacle and bits >= last and _is_below(ball, last // 2):
            raise type(obstacle)(
                f"cannot tell whether two numbers are equal: {bits:,} bits do not separate "
                f"them, and {obstacle}"
            )
    return False, None


def _expanded_ball(node: Node) -> Any:
    """Return a ball of a positive multiple of the node, in which 1 + exp(-10**9) - 1 is seen."""
    from exactmix.numbers.reals.identities import expanded_numerator

    with suppress(TooLarge, Undecided):
        return enclose(expanded_numerator(node), TIE_BITS)
    return arb(0)


def _is_below(ball: Any, bits: int) -> bool:
    return bool(ball.abs_upper() < arb((1, -bits)))


def _cancels(node: Node, bits: int) -> bool:
    """Say whether the node is the difference of two identical expressions."""
    if node.op != "add" or bits > TIE_BITS:
        return False
    (a, b, x), (c, d, y) = map(split_affine, node.args)
    return a == -c and b == -d and identical(x, y)


def sign(value: Value) -> int:
    """Return -1, 0 or 1 for a real value."""
    differs, ball = separate(value)
    return (1 if ball > 0 else -1) if differs else 0


def rough_order(first: Value, second: Value) -> int:
    """Return the sign of first - second if the first balls show it, and otherwise 0."""
    bits = 53 if is_lazy(first) or is_lazy(second) else TIE_BITS
    x = enclose(first, bits) if isinstance(first, Node) else first
    y = enclose(second, bits) if isinstance(second, Node) else second
    if not isinstance(first, Node) and isinstance(second, Node):
        return int(y < x) - int(y > x)
    return int(x > y) - int(x < y)


def compare(first: Value, second: Value) -> int:
    """Return the sign of first - second."""
    return rough_order(first, second) or sign(subtract(first, second))


def first_largest(nodes: Iterable[Node]) -> Node:
    """Return the first of the real expressions that have the largest value."""
    return reduce(lambda x, y: x if compare(x, y) >= 0 else y, nodes)


def single_out(candidates: list[T], node: Node, residual: Callable[[T, Any, int], Any]) -> T:
    """Return the one candidate for which `residual(candidate, ball of the node, bits)` is zero."""
    ladder = rungs(node)
    while len(candidates) > 1:
        bits = next(ladder)
        with precision(bits):
            ball = enclose(node, bits)
            candidates = [x for x in candidates if not excludes_zero(residual(x, ball, bits))]
    return candidates[0]


def floor(value: Value) -> tuple[fmpz, bool]:
    """Return the floor of a real value, and whether it equals the value."""
    if not isinstance(value, Node):
        return value.floor(), value.q == 1
    for bits in rungs(value):
        ball = enclose(value, bits)
        if ball.is_finite() and ball.rad() < 0.25:
            break
        if excludes_zero(ball):
            mantissa, exponent = ball.mid().man_exp()
            budget.require("rounding a number", digits=int(mantissa.bit_length() + exponent) // 3)
    with precision(max(bits, ball.bits()) + 64):
        nearest = (ball.mid() + 0.5).mid().floor().unique_fmpz()
        side = int(ball > nearest) - int(ball < nearest)
    side = side or compare(value, fmpq(nearest))
    return nearest - (side < 0), side == 0


def _rational_in(ball: arb) -> fmpq | None:
    """Look in a ball for a rational whose denominator is small, apart from its small primes."""
    with precision(TIE_BITS):
        scaled = ball * _DENOMINATORS
        # FLINT aborts when asked for the integer in a ball of astronomical size or smallness.
        if not (scaled.rad() < 2**-60 and abs(scaled) < 2**TIE_BITS):
            return None
        rest, before, denominator = float(scaled - scaled.mid().floor()), 0, 1
        while rest * 10**7 > denominator:
            step, rest = divmod(1 / rest, 1)
            before, denominator = denominator, int(step) * denominator + before
        scaled *= denominator
        if not scaled.contains_integer():
            return None
        return fmpq(0 if scaled.contains(0) else scaled.unique_fmpz(), _DENOMINATORS * denominator)


def settle(value: Value) -> Value:
    """Return a small expression that turns out to be rational as that rational."""
    if not isinstance(value, Node) or value.complex:
        return value
    if value.cost > SMALL_COST or not split_affine(value)[2].args:
        return value
    candidate = _rational_in(enclose(value, TIE_BITS))
    if candidate is None:
        return value
    from exactmix.numbers.reals.identities import vanishes

    difference = as_node(subtract(value, candidate))
    with suppress(TooLarge, Undecided), budget.limits(seconds=0.1, degree=200):
        if not excludes_zero(enclose(difference, 4 * TIE_BITS)) and vanishes(difference):
            return candidate
    return value
