"""Limits on the growth of polynomials.

The size of a symbolic answer cannot be told in advance, so each large product is estimated just
before it is made, and a job's products are added up.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from math import comb, prod

from flint import fmpq, fmpz_mpoly

from exactmix import budget
from exactmix.budget import costs

_HINT = "Give some of the parameters values with chain.subs"
_JOB = "this symbolic computation"
# The meter of the job in progress, and how many functions it keeps.
_job: ContextVar[tuple[budget.Meter, int] | None] = ContextVar("job", default=None)


@contextmanager
def one_job(kept: int = 1) -> Iterator[None]:
    """Hold the products made inside the block, together, to the limit on seconds.

    The job keeps about `kept` functions as long as its longest.
    """
    meter, outer = _job.get() or (budget.Meter(_JOB, _HINT), 1)
    token = _job.set((meter, max(kept, outer)))
    try:
        yield
    finally:
        _job.reset(token)


def charge_product(left: fmpz_mpoly, right: fmpz_mpoly) -> None:
    """Count a product and the gcd or division that goes with it, and refuse one too large."""
    pairs, longest = len(left) * len(right), max(len(left), len(right))
    if not pairs or (longest < 45 and pairs < 300):
        return
    sizes = [int(a + b) + 1 for a, b in zip(left.degrees(), right.degrees()) if a + b]
    terms = min(pairs, prod(sizes))
    words = 1 + sum(each.coefficient(len(each) // 2).bit_length() for each in (left, right)) / 64
    meter, kept = _job.get() or (budget.Meter(_JOB, _HINT), 1)
    # Even beside a short polynomial, a gcd passes over the long one many times.
    work = max(min(pairs, 200 * prod(sizes)), 8 * longest)
    memory = (4 * terms + kept * longest) * (24 + 8 * words + len(sizes))
    meter.charge(13 * costs.WORD * words * work, memory)


def power_terms(polynomial: fmpz_mpoly, exponent: int) -> int:
    """A bound on the number of terms of a power."""
    dense = prod(int(degree) * exponent + 1 for degree in polynomial.degrees())
    return min(dense, comb(exponent + len(polynomial) - 1, exponent))


def require_power(polynomial: fmpz_mpoly, exponent: int) -> None:
    """Refuse a power that is too large."""
    bits = exponent * int(sum(map(abs, polynomial.coeffs())) - 1).bit_length()
    # A later gcd works on dense polynomials, however few the terms are.
    dense = 64 * exponent * int(polynomial.total_degree())
    memory = power_terms(polynomial, exponent) * (32 + bits // 8) + dense
    budget.require("a power of a rational function", memory=memory)


def require_evaluation(polynomial: fmpz_mpoly, point: Sequence[object]) -> None:
    """Refuse a value with too many digits."""
    heights = [value.height_bits() for value in point if isinstance(value, fmpq)]
    bits = int(polynomial.total_degree()) * max(heights, default=0)
    budget.require("the value of a rational function", digits=bits * 3 // 10)
