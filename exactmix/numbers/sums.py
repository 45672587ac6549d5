"""Sums and common multiples of many numbers."""

from collections.abc import Iterable
from typing import Any

from flint import fmpz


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
