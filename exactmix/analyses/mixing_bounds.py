"""Rigorous bounds on the distances at time t, from floats and from balls."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from exactmix.analyses.distances import BALLS, Metric
from exactmix.linalg.integer_steps import Array, multiplication_seconds
from exactmix.linalg.powers import BallPowers, FloatPowers
from exactmix.numbers.balls import precision
from exactmix.numbers.rational import Rational
from exactmix.numbers.real import Real, ball
from exactmix.numbers.scalars import Number, Scalar


class Cases(NamedTuple):
    """The rows to measure, each against pi or else against each of the partner rows."""

    rows: Array
    partners: Array | None = None

    @property
    def count(self) -> int:
        return len(self.rows) * (1 if self.partners is None else len(self.partners))

    @property
    def needed(self) -> Array:
        return self.rows if self.partners is None else np.union1d(self.rows, self.partners)

    def where(self, mask: Array) -> Cases:
        """The cases marked in a table with a line per row and a column per partner."""
        if mask.all():
            return self
        partners = None if self.partners is None else self.partners[mask.any(axis=0)]
        return Cases(self.rows[mask.any(axis=1)], partners)

    def split(self, block: Array) -> tuple[Array, Array | None]:
        """The rows and the partners, out of a block that holds the needed rows."""
        if self.partners is None:
            return block, None
        needed = self.needed
        return block[needed.searchsorted(self.rows)], block[needed.searchsorted(self.partners)]


class Bounds(NamedTuple):
    """A lower bound on the largest distance, and a table of upper bounds on them all."""

    lower: Any
    uppers: Array

    def ball(self) -> arb:
        """A ball around the largest distance, from bounds that are balls."""
        return self.lower.union(self.uppers.max())


class Enclosed(NamedTuple):
    """A method that encloses a number, given the bits. Equal calls are known to be one number."""

    owner: Any
    method: str
    arguments: tuple[Any, ...]

    def __call__(self, bits: int) -> arb:
        return getattr(self.owner, self.method)(*self.arguments, bits)

    def real(self, description: str, exact: Callable[[], Number] | None = None) -> Real:
        return Real.from_enclosure(self, description=description, exact=exact)


class FloatBounds:
    """Bounds from float powers, with an error that is known in advance."""

    def __init__(self, powers: FloatPowers, metric: Metric, pi: Sequence[Scalar]) -> None:
        self._powers = powers
        self._metric = metric
        self._pi = powers.convert(pi) if pi else None
        self._smallest = self._pi.min() if self._pi is not None and metric.relative else 1

    def applies(self, t: int) -> bool:
        """Whether the error bound holds and is small at this time."""
        relative, absolute = self._powers.errors(t)
        return bool(relative < 1e-3 and absolute < 1e-20 * self._smallest)

    def seconds(self, t: int, cases: Cases) -> float:
        measuring = cases.count * self._powers.matrix.size * 1e-9
        return self._powers.seconds(t, cases.needed) + measuring + 3e-5

    def bounds(self, t: int, cases: Cases) -> Bounds:
        rows, partners = cases.split(self._powers.at(t, cases.needed))
        with np.errstate(under="ignore"):
            if partners is not None:
                found = self._pair_distances(rows, partners)
            else:
                assert self._pi is not None
                found = self._metric.measure(rows, self._pi)[:, None]
        if self._metric.degree == 2:
            found = np.sqrt(found)
        # Relative errors r in the masses and in pi move any of the distances d by at most
        # r (d + 2). The rest covers the measuring, and underflow, which `applies` keeps far less.
        error = 4 * self._powers.errors(t)[0] * (np.abs(found) + 2)
        return Bounds((found - error).max(), found + error)

    def bracket(self, eps: Number) -> tuple[Any, Any]:
        """Numbers below and above eps that compare with these bounds."""
        with precision(64):
            around = ball(eps, 64)
            low, high = float(around.lower()), float(around.upper())
        return min(low, 1e300) * (1 - 2**-50) - 1e-300, high * (1 + 2**-50) + 1e-300

    def _pair_distances(self, rows: Array, partners: Array) -> Array:
        """All distances, except that one well below the largest may be an upper bound."""
        from scipy.spatial.distance import cdist

        centre = partners.mean(axis=0)
        near, far = self._metric.measure(rows, centre), self._metric.measure(partners, centre)
        table: Array = near[:, None] + far
        attained = self._metric.measure(partners, rows[near.argmax()]).max()
        live_rows, live_partners = near + far.max() >= attained, far + near.max() >= attained
        distances = cdist(rows[live_rows], partners[live_partners], "cityblock") / 2
        table[np.ix_(live_rows, live_partners)] = distances
        return table


class BallBounds:
    """Bounds from powers in ball arithmetic, at one precision."""

    def __init__(self, powers: BallPowers, metric: Metric, pi: Sequence[Scalar]) -> None:
        self._powers = powers
        self._metric = metric
        self._exact_pi = pi
        self.bits = powers.bits

    @cached_property
    def _pi(self) -> Array:
        return self._powers.convert(self._exact_pi)

    def seconds(self, t: int, cases: Cases) -> float:
        each = 6e-7 + multiplication_seconds(self.bits, self.bits)
        measuring = (cases.count + 1) * self._powers.matrix.size * each
        return self._powers.seconds(t, cases.needed) + measuring + 1e-4

    def bounds(self, t: int, cases: Cases) -> Bounds:
        with precision(self.bits):
            rows, partners = cases.split(self._powers.at(t, cases.needed))
            references = self._pi[None] if partners is None else partners
            return ball_bounds(self._metric, rows, references)

    def bracket(self, eps: Number) -> tuple[Any, Any]:
        """Numbers below and above eps that compare with these bounds."""
        with precision(self.bits):
            around = ball(eps, self.bits)
            return around.lower(), around.upper()


def bits_to_see(number: Number) -> int:
    """About how many binary places it takes to tell a positive number from 0."""
    if type(number) is Rational:
        return max(0, number.denominator.bit_length() - number.numerator.bit_length())
    with precision(64):
        mantissa, exponent = ball(number, 64).upper().man_exp()
    return max(0, -int(exponent) - int(mantissa).bit_length())


def ball_bounds(metric: Metric, rows: Array, references: Array) -> Bounds:
    """Bound the distances between rows of balls. The bounds are exact balls, which compare."""
    balls = np.stack([metric.measure(rows, each, BALLS) for each in references], axis=1)
    if metric.degree == 2:
        balls = np.frompyfunc(lambda square: square.nonnegative_part().sqrt(), 1, 1)(balls)
    return Bounds(max(map(arb.lower, balls.flat)), np.frompyfunc(arb.upper, 1, 1)(balls))
