"""FLINT's rationals: the way in, and sums and common multiples of many."""

import math
import numbers
from collections.abc import Collection, Iterable
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpz

# Python's gcd takes quadratic time.
_MOST_BITS_FOR_PYTHON = 1500


def to_fmpq(value: Fraction | numbers.Rational | int) -> fmpq:
    """Convert a `Fraction`, an int or another library's rational to FLINT's rational."""
    return fmpq(int(value.numerator), int(value.denominator))


def integers_over(values: Collection[Any]) -> tuple[list[int], int]:
    """Write rationals as Python ints over their least common denominator."""
    bottoms = [int(value.denominator) for value in values]
    is_long = bottoms and bottoms[0].bit_length() > _MOST_BITS_FOR_PYTHON
    denominator = least_common_multiple(bottoms) if is_long else math.lcm(*set(bottoms))
    return [int(v.numerator) * (denominator // q) for v, q in zip(values, bottoms)], denominator


def balanced_sum(parts: Iterable[Any], first: Any) -> Any:
    """Add like to like, since adding small fractions to one growing total takes quadratic time."""
    stack = [first]
    for count, part in enumerate(parts, start=2):
        stack.append(part)
        for _ in range((count & -count).bit_length() - 1):
            stack.append(stack.pop() + stack.pop())
    return sum(reversed(stack[:-1]), stack[-1])


def least_common_multiple(integers: Iterable[int]) -> int:
    """Merge like with like in FLINT, where `math.lcm` would take quadratic time."""
    parts = [fmpz(1), *map(fmpz, set(integers))]
    while len(parts) > 1:
        parts = [*map(fmpz.lcm, parts[::2], parts[1::2]), *parts[len(parts) // 2 * 2 :]]
    return int(parts[0])
