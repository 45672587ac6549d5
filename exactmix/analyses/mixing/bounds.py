"""Rigorous bounds on the distances at time t, from floats and from balls."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from exactmix.analyses.mixing.distances import BALLS, TV, Metric
from exactmix.linalg.stepping.deviations import Deviations
from exactmix.linalg.stepping.integer_steps import Array, multiplication_seconds
from exactmix.linalg.stepping.powers import EARLY_TIMES, BallPowers, FloatPowers
from exactmix.numbers.balls import precision
from exactmix.numbers.rational import Rational
from exactmix.numbers.reals.real import Real, ball
from exactmix.numbers.scalars import Number, Scalar
from exactmix.once import once


class Cases(NamedTuple):
    """The rows to measure, each against pi or else against each of the partner rows."""

    rows: Array
    partners: Array | None = None

    @property
    def size(self) -> int:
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


@dataclass(frozen=True)
class Enclosed:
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
        self.powers = powers
        self._metric = metric
        self._pi = powers.convert(pi) if pi else None
        self._smallest = self._pi.min() if self._pi is not None and metric.relative else 1

    def applies(self, t: int) -> bool:
        """Whether the error bound holds and is small at this time."""
        relative, absolute = self.powers.errors(t)
        return bool(relative < 1e-3 and absolute < 1e-20 * self._smallest)

    def seconds(self, t: int, cases: Cases) -> float:
        measuring = cases.size * self.powers.matrix.size * 1e-9
        return self.powers.seconds(t, cases.needed) + measuring + 3e-5

    def bounds(self, t: int, cases: Cases) -> Bounds:
        rows, partners = cases.split(self.powers.at(t, cases.needed))
        lowers, uppers = self._around(t, rows, partners)
        return Bounds(lowers.max(), uppers)

    def may_overlap_least(self, t: int, rows: Array) -> Array:
        """Mark the rows that may be the furthest from pi in total variation, however near 1 it is.

        That is 1 less the sum of min(mass, pi), which subtracts nothing and so keeps its digits.
        """
        assert self._pi is not None
        overlaps = np.minimum(self.powers.at(t, rows), self._pi).sum(axis=1, keepdims=True)
        relative, absolute = self.powers.errors(t)
        marks: Array = overlaps <= overlaps.min() * (1 + 8 * relative) + 8 * absolute
        return marks

    def early_bounds(self, rows: Array) -> tuple[list[float], list[float]]:
        """Lower and upper bounds on the largest distance from pi, at each of the first times."""
        assert self._pi is not None
        found = self._metric.measure(self.powers.early(rows), self._pi).max(axis=1)
        lowers, uppers = self._widened(EARLY_TIMES, found)
        return lowers.tolist(), uppers.tolist()

    def bracket(self, eps: Number) -> tuple[Any, Any]:
        """Numbers below and above eps that compare with these bounds."""
        if type(eps) is Rational and eps.numerator.bit_length() < 1000:
            low = high = eps.numerator / eps.denominator
        else:
            low, high = map(float, _ends(eps, 64))
        return min(low, 1e300) * (1 - 2**-50) - 1e-300, high * (1 + 2**-50) + 1e-300

    def _around(self, t: int, rows: Array, partners: Array | None) -> tuple[Array, Array]:
        with np.errstate(under="ignore"):
            if partners is not None:
                return self._widened(t, _pair_distances(rows, partners))
            assert self._pi is not None
            return self._widened(t, self._metric.measure(rows, self._pi)[:, None])

    def _widened(self, t: int, found: Array) -> tuple[Array, Array]:
        if self._metric.degree == 2:
            found = np.sqrt(found)
        # Relative errors r in the masses and in pi move any of the distances d by at most
        # r (d + 2). The rest covers the measuring, and underflow, which `applies` keeps far less.
        error = 4 * self.powers.errors(t)[0] * (np.abs(found) + 2)
        return found - error, found + error


def _pair_distances(rows: Array, partners: Array) -> Array:
    """All total variations, except that one below the largest may be only an upper bound."""
    from scipy.spatial.distance import cdist

    centre = partners.mean(axis=0)
    near, far = TV.measure(rows, centre), TV.measure(partners, centre)
    table: Array = near[:, None] + far
    attained = TV.measure(partners, rows[near.argmax()]).max()
    live_rows, live_partners = near + far.max() >= attained, far + near.max() >= attained
    distances = cdist(rows[live_rows], partners[live_partners], "cityblock") / 2
    table[np.ix_(live_rows, live_partners)] = distances
    return table


class DeviationBounds:
    """Bounds from floats for a distance far below their rounding, in a chain that mixes."""

    def __init__(self, powers: FloatPowers, metric: Metric, pi: Sequence[Scalar]) -> None:
        self.powers, self._metric = powers, metric
        self._pi = powers.convert(pi)
        self._deviations = Deviations(powers, self._pi)

    def seconds(self, t: int, cases: Cases) -> float:
        n = self.powers.matrix.size
        return 1e-4 + n * n * t.bit_length() * (n + len(cases.needed)) * 3e-11

    def bounds(self, t: int, cases: Cases) -> Bounds:
        scaled = self._deviations.at(t, cases.needed)
        if scaled is None:
            shape = len(cases.rows), cases.size // len(cases.rows)
            return Bounds(arb(0), np.full(shape, arb.pos_inf()))
        rows, partners = cases.split(scaled.values)
        if partners is None:
            found = self._metric.measure_gap(-rows, self._pi)[:, None] ** (1 / self._metric.degree)
        else:
            found = _pair_distances(rows, partners)
        # No distance exceeds this multiple of the sum of a row's absolute values.
        weight = self._pi.min() ** (-1 / self._metric.degree) if self._metric.relative else 1
        slack = 8 * self.powers.errors(0)[0]
        error = (scaled.error + slack) * weight * (1 + slack)
        with precision(64):
            scale = arb((1, scaled.exponent))
            return Bounds(
                scale * float(found.max() - error), (found + error).astype(object) * scale
            )

    def bracket(self, eps: Number) -> tuple[Any, Any]:
        """Numbers below and above eps that compare with these bounds."""
        return _ends(eps, 64)


class BallBounds:
    """Bounds from powers in ball arithmetic, at one precision."""

    def __init__(self, powers: BallPowers, metric: Metric, pi: Sequence[Scalar]) -> None:
        self.powers = powers
        self._metric = metric
        self._exact_pi = pi
        self.bits = powers.bits

    @once
    def _pi(self) -> Array:
        return self.powers.convert(self._exact_pi)

    def seconds(self, t: int, cases: Cases) -> float:
        each = 6e-7 + multiplication_seconds(self.bits, self.bits)
        measuring = (cases.size + 1) * self.powers.matrix.size * each
        return self.powers.seconds(t, cases.needed) + measuring + 1e-4

    def bounds(self, t: int, cases: Cases) -> Bounds:
        with precision(self.bits):
            rows, partners = cases.split(self.powers.at(t, cases.needed))
            references = self._pi[None] if partners is None else partners
            return ball_bounds(self._metric, rows, references)

    def bracket(self, eps: Number) -> tuple[Any, Any]:
        """Numbers below and above eps that compare with these bounds."""
        return _ends(eps, self.bits)


def _ends(number: Number, bits: int) -> tuple[arb, arb]:
    with precision(bits):
        around = ball(number, bits)
        return around.lower(), around.upper()


def bits_to_see(number: Number) -> int:
    """About how many binary places it takes to tell a positive number from 0."""
    if type(number) is Rational:
        return max(0, number.denominator.bit_length() - number.numerator.bit_length())
    mantissa, exponent = _ends(number, 64)[1].man_exp()
    return max(0, -int(exponent) - int(mantissa).bit_length())


def ball_bounds(metric: Metric, rows: Array, references: Array) -> Bounds:
    """Bound the distances between rows of balls. The bounds are exact balls, which compare."""
    balls = np.stack([metric.measure(rows, each, BALLS) for each in references], axis=1)
    if metric.degree == 2:
        balls = np.frompyfunc(lambda square: square.nonnegative_part().sqrt(), 1, 1)(balls)
    return Bounds(max(map(arb.lower, balls.flat)), np.frompyfunc(arb.upper, 1, 1)(balls))
