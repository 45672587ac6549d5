"""Sums of many numbers."""

from collections.abc import Iterable
from typing import Any


def balanced_sum(parts: Iterable[Any], first: Any) -> Any:
    """Add like to like, since adding small fractions to one growing total takes quadratic time."""
    stack = [first]
    for count, part in enumerate(parts, start=2):
        stack.append(part)
        for _ in range((count & -count).bit_length() - 1):
            stack.append(stack.pop() + stack.pop())
    return sum(reversed(stack[:-1]), stack[-1])
