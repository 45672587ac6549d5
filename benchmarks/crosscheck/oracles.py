"""Plain computations beyond those of tests/reference.py. They share no code with exactmix."""

import math
from fractions import Fraction
from itertools import combinations, pairwise

from tests import reference

Rows = list[list[Fraction]]


class RealSpectrum:
    """Counts the eigenvalues of a matrix that has only real ones, by Descartes' rule of signs."""

    def __init__(self, p: Rows) -> None:
        self._scale = math.lcm(*(x.denominator for row in p for x in row))
        whole = [[int(x * self._scale) for x in row] for row in p]
        # The recurrence of Faddeev and LeVerrier, with the highest coefficient first.
        self._coefficients, product = [1], [row[:] for row in whole]
        for k in range(1, len(p) + 1):
            self._coefficients.append(-sum(product[i][i] for i in range(len(p))) // k)
            for i, row in enumerate(product):
                row[i] += self._coefficients[-1]
            product = reference.multiply(whole, product) if k < len(p) else []

    def side(self, k: int, x: Fraction) -> int:
        """Return the sign of the k-th largest eigenvalue minus x."""
        above, below = (x * self._scale).as_integer_ratio()
        shifted = [c * below**i for i, c in enumerate(self._coefficients)]
        for end in range(len(shifted), 1, -1):
            for i in range(1, end):
                shifted[i] += shifted[i - 1] * above
        larger = sum(a != b for a, b in pairwise(c > 0 for c in shifted if c))
        equal = next(i for i, c in enumerate(reversed(shifted)) if c)
        return (k <= larger) - (k > larger + equal)


def bottleneck_ratio(p: Rows, pi: list[Fraction]) -> Fraction:
    states = range(len(p))
    return min(
        sum(pi[i] * p[i][j] for i in inside for j in states if j not in inside) / mass
        for size in states[1:]
        for inside in combinations(states, size)
        if 2 * (mass := sum(pi[i] for i in inside)) <= 1
    )


def cover_time(p: Rows, start: int) -> Fraction:
    """Solve for the time that is left, given the states seen so far, from all of them down."""
    states = range(len(p))
    left = {frozenset(states): dict.fromkeys(states, Fraction(0))}
    for size in reversed(states[1:]):
        for inside in (each for each in combinations(states, size) if start in each):
            seen = frozenset(inside)
            later = {j: left[seen | {j}][j] for j in states if j not in seen}
            equations = [[(i == j) - p[i][j] for j in inside] for i in inside]
            sides = [1 + sum(p[i][j] * time for j, time in later.items()) for i in inside]
            left[seen] = dict(zip(inside, reference.solve(equations, sides)))
    return left[frozenset([start])][start]
