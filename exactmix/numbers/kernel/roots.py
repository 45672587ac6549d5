"""The roots of irreducible integer polynomials, isolated once and refined on demand."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any, cast

from flint import acb, arb, fmpz_poly

from exactmix import budget
from exactmix.budget import costs
from exactmix.numbers.kernel.balls import precision, precisions
from exactmix.numbers.kernel.guesses import isolate_near

# Floats among which each root should have a near one. They only save time.
Guesses = tuple[complex, ...]


def _isolate(polynomial: fmpz_poly, bits: int, found: list[acb] | None = None) -> list[Any] | None:
    with precision(bits):
        found = found or [root for root, _ in cast(Any, polynomial).complex_roots()]
        real = [root.real for root in found if root.imag.is_zero()]
        upper = [root for root in found if root.imag > 0]
        # No two algebraic numbers tie in this direction, so the order is the same everywhere.
        slant = 1 / arb.pi() ** 8
        heights = [root.real + slant * root.imag for root in upper]
        order = sorted(range(len(upper)), key=lambda index: heights[index].mid())
        if len(real) + 2 * len(upper) < len(found):
            return None
        if not all(heights[low] < heights[high] for low, high in pairwise(order)):
            return None
    pairs = [root for index in order for root in (upper[index].conjugate(exact=True), upper[index])]
    return [*sorted(real, key=arb.mid), *pairs]


class Conjugates:
    """All the roots of an irreducible polynomial: the real ones rising, then conjugate pairs."""

    def __init__(self, coefficients: tuple[int, ...], guesses: Guesses) -> None:
        self.coefficients, self._guesses = coefficients, guesses
        self.polynomial = fmpz_poly(list(coefficients))
        self._hash = hash(coefficients)
        degree = len(coefficients) - 1
        seconds = 3 * len(guesses) * degree * costs.ball(3 * degree)
        budget.require("isolating the roots of a polynomial", seconds=seconds)
        found = isolate_near(self.polynomial, guesses)
        # Disjoint balls, one around each root. Refinement replaces them with smaller ones.
        self.balls = (found and _isolate(self.polynomial, 128, found)) or self._isolated(64)
        self.real_count = sum(isinstance(each, arb) for each in self.balls)

    def __reduce__(self) -> tuple[Any, ...]:
        return conjugates, (self.coefficients, self._guesses)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Conjugates) and self.coefficients == other.coefficients

    def __hash__(self) -> int:
        return self._hash

    def _isolated(self, bits: int) -> list[Any]:
        degree, height = self.polynomial.degree(), self.polynomial.height_bits()
        seconds = degree**2 * (degree + height) * 7 * costs.BALL
        budget.require("isolating the roots of a polynomial", degree=degree, seconds=seconds)
        return next(filter(None, (_isolate(self.polynomial, each) for each in precisions(bits))))

    def refine(self, index: int, bits: int) -> Any:
        """Return a ball with this many correct bits around one root."""
        if self.balls[index].rel_accuracy_bits() < bits and not self._newton(index, bits):
            self.balls = self._isolated(bits)
        return self.balls[index]

    def _newton(self, index: int, bits: int) -> bool:
        f, derivative = self.polynomial, self.polynomial.derivative()
        start = self.balls[index]
        point, accuracy = start.mid(), max(start.rel_accuracy_bits(), 32)
        guard = 64 + f.height_bits() + 2 * f.degree()
        for _ in range(bits.bit_length() + 4):
            accuracy = min(2 * accuracy, bits + 32)
            with precision(accuracy + guard):
                step = f(point) / derivative(point)
                if not step.is_finite():
                    return False
                # Some root lies within degree * |f / f'| of any point.
                reach = arb(0, abs(step).upper() * f.degree())
                ball = point + (reach if isinstance(start, arb) else acb(reach, reach))
                point = (point - step).mid()
                if ball.rel_accuracy_bits() >= bits:
                    square = acb(ball.real, ball.imag if isinstance(start, acb) else reach)
                    if sum(square.overlaps(acb(each)) for each in self.balls) > 1:
                        return False
                    if square.overlaps(acb(start)):
                        self.balls[index] = ball
                        return True
        return False


@lru_cache(maxsize=512)
def conjugates(coefficients: tuple[int, ...], guesses: Guesses = ()) -> Conjugates:
    """Return the roots of an irreducible polynomial, shared with everyone who asked before."""
    return Conjugates(coefficients, guesses)


@dataclass(frozen=True)
class Root:
    """One root of an irreducible integer polynomial of degree 2 or more."""

    family: Conjugates
    index: int

    @property
    def degree(self) -> int:
        return len(self.family.coefficients) - 1

    @property
    def is_real(self) -> bool:
        return self.index < self.family.real_count

    def ball(self, bits: int) -> Any:
        """Return a ball with this many correct bits."""
        return self.family.refine(self.index, bits)

    def conjugate(self) -> Root:
        """Return the complex conjugate."""
        real_count = self.family.real_count
        return (
            self if self.is_real else Root(self.family, real_count + (self.index - real_count ^ 1))
        )
