"""Means, norms and quadratic forms of functions on the states, and the reversiblizations.

A function is a mapping from every state, a callable, or a list in the order of the states. Its
values may be rational, symbolic, real or complex.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import Any, TypeAlias

from flint import arb, fmpq

from exactmix import budget
from exactmix.analyses.constructions.mixtures import compose, mixture
from exactmix.analyses.long_run import (
    is_pi_slow,
    require_one_closed_class,
    stationary_ratios,
    stationary_to,
)
from exactmix.analyses.registry import per_time, quantity, unchanged
from exactmix.analyses.structure import closed_class_positions
from exactmix.analyses.transforms import time_reversal
from exactmix.chain.base import MarkovChain
from exactmix.chain.caching import cached
from exactmix.chain.core import Chain
from exactmix.chain.kinds import construction, require_discrete
from exactmix.chain.results import Vector
from exactmix.errors import Advice, InvalidInput, brief
from exactmix.linalg.ratios import Ratios, spread
from exactmix.linalg.solving.solver import digits_first, solve
from exactmix.linalg.stepping.evolution import evolve_column
from exactmix.numbers.kernel.rationals import balanced_sum
from exactmix.numbers.public.extrema import maximum
from exactmix.numbers.public.mixed import conjugate, difference, dot, is_scalar, read_number
from exactmix.numbers.public.pending import Pending
from exactmix.numbers.public.reading import read_rational
from exactmix.numbers.public.scalars import ComplexNumber, Number, NumberLike, Scalar, export

__all__ = [
    "additive_reversiblization",
    "asymptotic_variance",
    "dirichlet_form",
    "expectation",
    "inner_product",
    "multiplicative_reversiblization",
    "norm",
    "variance",
]

# A callable, or else a mapping from the states or a list in their order.
Function: TypeAlias = Callable[[Any], object] | Iterable[object]


def _complex(value: Any) -> ComplexNumber:
    number: ComplexNumber = export(value)
    return number


def _real(value: Any) -> Number:
    number: Number = export(value)
    return number


def read_function(chain: Chain, f: Function) -> list[Any]:
    """Return the values of a user's function, by position."""
    return [read_number(value) for value in chain.space.listed(f)]


def read_stationary(chain: Chain, pi: Any) -> Sequence[Scalar]:
    """Return the stationary distribution: the chain's only one, or the given one once checked."""
    if pi is None:
        return stationary_ratios(chain)
    space = chain.space
    masses = space.distribution(pi if hasattr(pi, "items") else Vector(space, space.listed(pi)))
    weights = [masses.get(i, fmpq(0)) for i in range(chain.size)]
    for state, before, after in zip(chain.states, weights, chain.matrix.apply_left(weights)):
        if before != after:
            raise InvalidInput(f"pi is not stationary: a step changes the mass of {brief(state)}")
    return weights


def _sum(*vectors: Sequence[Any]) -> Any:
    """Return `dot`. A denominator that a vector shares comes last, to spare each term a gcd.

    Rationals may meet balls here.
    """
    if not all(isinstance(x, Ratios) or {fmpq, arb}.issuperset(map(type, x)) for x in vectors):
        return dot(*vectors)
    tops = (x.numerators if isinstance(x, Ratios) else x for x in vectors)
    bottom = math.prod(x.denominator for x in vectors if isinstance(x, Ratios))
    return balanced_sum(map(math.prod, zip(*tops)), fmpq()) / bottom


def _are_rational(*vectors: Sequence[Any]) -> bool:
    return all(type(x) is fmpq for vector in vectors for x in vector)


def _mean(chain: Chain, pi: Any, *factors: Sequence[Any]) -> Any:
    """Return the mean of a product of functions that are already read, as a public number."""

    def exact() -> Any:
        return _sum(read_stationary(chain, pi), *factors)

    if pi is None and is_pi_slow(chain) and _are_rational(*factors):
        return Pending.of(lambda bits: arb(_sum(stationary_to(chain, bits), *factors)), exact)
    return export(exact())


def _inner(weights: Sequence[Scalar], f: Sequence[Any], g: Sequence[Any]) -> Any:
    return _sum(weights, f, [conjugate(value) for value in g])


def _centred(weights: Sequence[Scalar], f: Sequence[Any]) -> list[Any]:
    return difference(f, [_sum(weights, f)] * len(f))


def _linear(f: Sequence[Any], transform: Callable[[list[list[Scalar]]], Any]) -> Sequence[Any]:
    """Apply a linear map, which takes a list of columns of Scalars, to a column of any numbers."""
    irrational = [i for i, value in enumerate(f) if not is_scalar(value)]
    budget.require("a function with irrational values", memory=500 * len(f) * len(irrational))
    columns = [[value if is_scalar(value) else fmpq(0) for value in f]]
    columns += [[fmpq(int(i == j)) for j in range(len(f))] for i in irrational]
    images = transform(columns)
    if not irrational:
        return images[0]  # type: ignore[no-any-return]
    factors = [fmpq(1), *(f[i] for i in irrational)]
    return [dot(row, factors) for row in zip(*images)]


def stepped(chain: Chain, f: Sequence[Any], t: int) -> Sequence[Any]:
    """Return P^t f, for a function that is already read."""
    matrix = chain.matrix
    is_irrational = any(not is_scalar(value) for value in f)
    if not is_irrational or t * len(matrix.columns) > chain.size**2:
        return _linear(f, lambda columns: [evolve_column(matrix, each, t) for each in columns])
    rows = [list(zip(*matrix.row(i))) for i in range(chain.size)]
    for _ in range(t):
        f = [dot(entries, [f[j] for j in targets]) for targets, entries in rows]
    return f


@quantity(rates=unchanged)
def expectation(chain: Chain, f: Function, *, pi: Any = None) -> ComplexNumber:
    """Return the sum of pi(x) f(x). Give `pi` where there are several stationary distributions.

    >>> em.expectation(em.families.ehrenfest(5), lambda x: x)
    Fraction(5, 2)
    """
    return _complex(_mean(chain, pi, read_function(chain, f)))


@quantity(rates=unchanged)
def variance(chain: Chain, f: Function, *, pi: Any = None) -> Number:
    """Return the variance of f under pi.

    >>> em.variance(em.families.ehrenfest(5), lambda x: x)
    Fraction(5, 4)
    """
    values = read_function(chain, f)
    if pi is None and chain.matrix.is_rational and _are_rational(values):
        # The mean may be far longer than the values, so it stays out of the sum.
        mean = _mean(chain, pi, values)
        return _real(_mean(chain, pi, values, values) - mean * mean)
    weights = read_stationary(chain, pi)
    centred = _centred(weights, values)
    return _real(_inner(weights, centred, centred))


@quantity(rates=unchanged)
def inner_product(chain: Chain, f: Function, g: Function, *, pi: Any = None) -> ComplexNumber:
    """Return the sum of pi(x) f(x) g(x), with g conjugated if it is complex.

    >>> em.inner_product(em.families.cycle(4), [1, 0, -1, 0], [1, 1, 0, 0])
    Fraction(1, 4)
    """
    first, second = read_function(chain, f), read_function(chain, g)
    return _complex(_mean(chain, pi, first, list(map(conjugate, second))))


@quantity(rates=unchanged)
def norm(chain: Chain, f: Function, p: NumberLike = 2, *, pi: Any = None) -> Number:
    """Return the l^p norm under pi: the p-th root of the sum of pi(x) |f(x)|^p.

    p is rational and at least 1, or `math.inf` for the largest |f(x)| with pi(x) > 0.

    >>> em.norm(em.families.cycle(4), [1, 0, -1, 0])
    Real(sqrt(1/2) = 0.7071067811...)
    """
    values = read_function(chain, f)
    if isinstance(p, float) and p == math.inf:
        weights = stationary_to(chain, 8) if pi is None else read_stationary(chain, pi)
        return _real(maximum(abs(export(x)) for x, weight in zip(values, weights) if weight != 0))
    power = export(read_rational(p, "p"))
    if power < 1:
        raise InvalidInput(f"p must be at least 1, and it is {brief(p)}")
    if power == 2:
        factors = [values, list(map(conjugate, values))]
    else:
        sizes = [abs(export(value)) ** power for value in values]
        factors = [[read_number(x) if isinstance(x, Fraction) else x for x in sizes]]
    total = _real(_mean(chain, pi, *factors))
    return total if power == 1 else total ** (1 / power)


@quantity(rates=per_time)
def dirichlet_form(
    chain: Chain, f: Function, g: Function | None = None, *, pi: Any = None
) -> ComplexNumber:
    """Return the inner product of (I - P) f and g under pi. Left out, g is f.

    For a real f that is half the sum of pi(x) P(x, y) (f(x) - f(y))^2, reversible chain or not.
    For a `RateChain`, -Q stands for I - P and the rates for the probabilities.

    >>> em.dirichlet_form(em.families.cycle(4), [1, 0, -1, 0])
    Fraction(1, 2)
    """
    first = read_function(chain, f)
    second = first if g is None else read_function(chain, g)
    drop = difference(first, stepped(chain, first, 1))
    return _complex(_mean(chain, pi, drop, list(map(conjugate, second))))


@quantity(rates="direct")
def asymptotic_variance(chain: MarkovChain, f: Function) -> Number:
    """Return the limit of Var(f(X_1) + ... + f(X_t)) / t, for a chain with one closed class.

    It is the variance in the central limit theorem for time averages. The chain may be periodic.
    For a `RateChain` the sum is the integral of f up to time t.

    >>> em.asymptotic_variance(em.Chain([["1-p", "p"], ["p", "1-p"]]), [-1, 1])
    (1 - p)/p
    """
    walk, values = chain.steps, read_function(chain.steps, f)
    require_one_closed_class(walk)
    others = closed_class_positions(walk)[0][1:]
    steps, sides = walk.matrix.restricted(others), [values[i] for i in others]
    ones, zeros = [fmpq(1)] * len(others), [0] * walk.size

    def from_tours(pi: Sequence[Any], *totals: Sequence[Any]) -> Any:
        return _variance_of_sums(chain, pi, values, *(spread(x, others, zeros) for x in totals))

    def exact() -> Any:
        sums = _linear(sides, partial(solve, steps)) if others else []
        return from_tours(stationary_ratios(walk), sums, solve(steps, [ones])[0])

    if type(chain.rate) is fmpq and _are_rational(values):
        with suppress(budget.Declined):
            parts = (
                partial(stationary_to, walk),
                digits_first(steps, sides),
                digits_first(steps, ones),
            )
            return Pending.of(lambda bits: from_tours(*(part(bits) for part in parts)), exact)
    return _real(exact())


def _variance_of_sums(
    chain: MarkovChain,
    pi: Sequence[Any],
    f: Sequence[Any],
    sums: Sequence[Any],
    times: Sequence[Any],
) -> Any:
    """Return the asymptotic variance, from the sums of f and the times until one state is hit.

    With m the mean of f, g = sums - m times solves Poisson's equation (I - P) g = f - m. The mean
    may be far longer than the values, so <g, f - m> is multiplied out.
    """
    one, mean = fmpq(1), _sum(pi, f)
    bar = conjugate(mean)
    ahead = _sum(
        [_inner(pi, sums, f), _sum(pi, sums), _inner(pi, times, f), _sum(pi, times)],
        [one, -one, -one, one],
        [one, bar, one, bar],
        [one, one, mean, mean],
    )
    # In a sum, both ways of looking count the lag 0. In an integral that has no weight.
    lag = fmpq(0 if chain.is_continuous else 1)
    return _sum(
        [ahead, conjugate(ahead), _inner(pi, f, f), mean],
        [1 / chain.rate, 1 / chain.rate, -lag, lag],
        [one, one, one, bar],
    )


@construction
@cached
def additive_reversiblization(chain: Chain) -> Chain:
    """Return the reversible chain (P + P*)/2, where P* is the time reversal.

    It has the same stationary distribution and the same Dirichlet form as P. A `RateChain` gives
    the rates (Q + Q*)/2.

    >>> em.additive_reversiblization(em.Chain([[0, 1, 0], [0, 0, 1], [1, 0, 0]])).step(0)
    {1: Fraction(1, 2), 2: Fraction(1, 2)}
    """
    backward = time_reversal(chain)
    return chain if backward is chain else mixture([chain, backward])


def multiplicative_reversiblization(chain: Chain) -> Chain:
    """Return the reversible chain P P*: a step of P, and then a step of its time reversal.

    It keeps the stationary distribution of P, but may be reducible although P is irreducible. Then
    pass `pi=em.stationary(chain)` to the quadratic forms.

    >>> em.multiplicative_reversiblization(em.Chain([[0, 1], ["1/2", "1/2"]])).step(0)
    {0: Fraction(1, 2), 1: Fraction(1, 2)}
    """
    return _there_and_back(
        require_discrete(
            chain,
            "multiplicative_reversiblization",
            "there is no step to take and then take back",
            Advice("Its counterpart there is em.additive_reversiblization", ""),
        )
    )


@cached
def _there_and_back(chain: Chain) -> Chain:
    return compose([chain, time_reversal(chain)])
