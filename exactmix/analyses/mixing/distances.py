"""The distances between distributions, each written once for every kind of number."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from flint import arb, fmpq

from exactmix import budget
from exactmix.chain.space import State, read_distribution
from exactmix.errors import InvalidInput, brief
from exactmix.linalg.stepping.evolution import Rows
from exactmix.linalg.stepping.integer_steps import Array, objects
from exactmix.numbers.ordering import compare
from exactmix.numbers.reading import exact
from exactmix.numbers.reals.elementary import sqrt
from exactmix.numbers.reals.real import Real, ball, maximum
from exactmix.numbers.scalars import Number, Scalar, export

__all__ = ["total_variation"]


class Order(NamedTuple):
    """The two operations that need an order, on arrays of one kind of number."""

    absolute: Callable[[Array], Array]
    maximum: np.ufunc


PLAIN = Order(np.abs, np.maximum)
BALLS = Order(np.abs, np.frompyfunc(arb.max, 2, 1))
PUBLIC = Order(np.abs, np.frompyfunc(lambda x, y: maximum([x, y]), 2, 1))
SCALARS = Order(
    np.frompyfunc(lambda x: x * compare(x, 0), 1, 1),
    np.frompyfunc(lambda x, y: x if compare(x, y) > 0 else y, 2, 1),
)


@dataclass(frozen=True, eq=False)
class Metric:
    """A distance from pi: the sum or the maximum over states of a term in (pi - mass, pi).

    A state may also be a block of states on which mass / pi is constant.
    """

    name: str
    term: Callable[[Array, Array, Order], Array]
    summed: bool
    relative: bool = True
    """Whether the term divides by pi. The distances that do not are halved."""
    degree: int = 1
    """The terms add up to this power of the distance."""
    bounded: bool = True
    """Whether the distance is at most 1."""

    def __reduce__(self) -> tuple[Any, ...]:
        return read_metric, (self.name,)

    def measure(self, mass: Array, pi: Array, order: Order = PLAIN) -> Array:
        """The distance along the last axis, to the power `degree`, for numbers of that order."""
        return self.measure_gap(pi - mass, pi, order)

    def measure_gap(self, gap: Array, pi: Array, order: Order = PLAIN) -> Array:
        """The same, from pi - mass."""
        total = self._combine(gap, pi, order)
        return total if self.relative else total / 2

    def exact(self, mass: Rows, pi: Rows) -> Scalar:
        """The largest distance between a row of `mass` and one of `pi`, to the power `degree`."""
        if mass.denominator is None or pi.denominator is None:
            masses, pis = mass.as_scalars().numerators, pi.as_scalars().numerators
            found = [self.measure(masses, row, SCALARS) for row in pis]
            return SCALARS.maximum.reduce(np.concatenate(found))
        scaled = mass.numerators * pi.denominator
        largest = max(
            self._combine(
                row * mass.denominator - scaled, row * fmpq(1) if self.relative else row, PLAIN
            ).max()
            for row in pi.numerators
        )
        scale = mass.denominator**self.degree * (pi.denominator if self.summed else 1)
        return largest / fmpq(scale if self.relative else 2 * scale)

    def export(self, power: Scalar) -> Number:
        """The public distance, from its power."""
        return sqrt(export(power)) if self.degree == 2 else export(power)

    def between(self, mass: Sequence[Scalar], pi: Sequence[Scalar]) -> Number:
        """The public distance, from the masses of the same states under both distributions."""
        return self.export(self.exact(Rows.of([mass], len(mass)), Rows.of([pi], len(pi))))

    def _combine(self, shortfall: Array, pi: Array, order: Order) -> Array:
        terms = self.term(shortfall, pi, order)
        return (np.add if self.summed else order.maximum).reduce(terms, axis=-1)  # type: ignore[no-any-return]


TV = Metric("tv", lambda gap, pi, order: order.absolute(gap), summed=True, relative=False)
# Total variation with another start's distribution in the place of pi.
PAIRWISE = Metric("pairwise", TV.term, summed=True, relative=False)
SEPARATION = Metric("separation", lambda gap, pi, order: gap / pi, summed=False)
L2 = Metric("l2", lambda gap, pi, order: gap / pi * gap, summed=True, degree=2, bounded=False)
LINF = Metric("linf", lambda gap, pi, order: order.absolute(gap) / pi, summed=False, bounded=False)
METRICS = {metric.name: metric for metric in (TV, PAIRWISE, SEPARATION, L2, LINF)}


def read_metric(name: Any) -> Metric:
    """The metric of this name."""
    if not isinstance(name, str) or name not in METRICS:
        raise InvalidInput(f"unknown metric {brief(name)}; choose from {', '.join(METRICS)}")
    return METRICS[name]


def total_variation(mu: Any, nu: Any) -> Number:
    """Return half the sum of |mu(x) - nu(x)| over all states.

    A distribution is a mapping from states to probabilities, where a missing state has none, or a
    list of the probabilities of `0..n-1`.

    >>> em.total_variation({"a": "1/2", "b": "1/2"}, {"b": "1/4", "c": "3/4"})
    Fraction(3, 4)
    """
    given = _as_mappings(mu, nu)
    states = given[0] | given[1]
    if any(map(_is_only_enclosed, [*given[0].values(), *given[1].values()])):
        first, second = ([exact(law.get(x, 0)) for x in states] for law in given)
        for masses in (first, second):
            if ball(sum(masses), 64) != 1 or any(ball(mass, 64) < 0 for mass in masses):
                raise InvalidInput("probabilities must not be negative, and must add up to 1")
        return TV.measure(objects(first), objects(second), PUBLIC)
    return TV.between(*([law.get(x, fmpq()) for x in states] for law in read_two_laws(*given)))


def read_two_laws(mu: Any, nu: Any) -> tuple[dict[State, Scalar], dict[State, Scalar]]:
    """Read two distributions, each a mapping or a list."""
    first, second = _as_mappings(mu, nu)
    return read_distribution(first, "distribution mu"), read_distribution(second, "distribution nu")


def _as_mappings(mu: Any, nu: Any) -> list[dict[State, Any]]:
    laws = []
    for masses in (mu, nu):
        if isinstance(masses, str | bytes | Set) or not isinstance(masses, Iterable):
            raise InvalidInput(f"a distribution must be a mapping or a list, not {brief(masses)}")
        if hasattr(masses, "items"):
            laws.append(dict(masses.items()))
        else:
            laws.append(dict(enumerate(budget.collect(masses, "a distribution"))))
    if not (hasattr(mu, "items") or hasattr(nu, "items")) and len(laws[0]) != len(laws[1]):
        raise InvalidInput(f"mu has {len(laws[0])} entries and nu has {len(laws[1])}")
    return laws


def _is_only_enclosed(mass: Any) -> bool:
    """Whether a mass has no formula to compute with, like an entry of the heat kernel."""
    return isinstance(mass, Real) and mass.source is None and mass.node.lazy
