"""The probability of a path, and the rate at which paths gain information."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import partial
from itertools import pairwise
from typing import Any

from flint import arb, fmpq, fmpz

from exactmix.analyses.arguments import read_list, read_positive
from exactmix.analyses.long_run import is_pi_slow, long_run_values, stationary_ratios, stationary_to
from exactmix.analyses.registry import quantity
from exactmix.chain.arguments import read_start
from exactmix.chain.base import MarkovChain
from exactmix.chain.core import Chain
from exactmix.chain.space import State
from exactmix.errors import InvalidInput
from exactmix.linalg.ratios import over_one_denominator
from exactmix.numbers.kernel.rationals import balanced_sum
from exactmix.numbers.public.classes import Rational, Real
from exactmix.numbers.public.elementary import log
from exactmix.numbers.public.reading import read_scalar
from exactmix.numbers.public.scalars import Number, NumberLike, Scalar, export, sign

__all__ = ["entropy_rate", "path_probability"]

_LONG_BITS = 1000


def read_path(path: Any, name: str) -> list[State]:
    """Read states in the order of time. A string is a sequence of letters."""
    if isinstance(path, set | frozenset | dict):
        raise InvalidInput(f"{name} must list states in the order of time, not be a set or a dict")
    if isinstance(path, str):
        return list(path)
    return read_list(path.tolist() if hasattr(path, "tolist") else path, name)


@quantity(rates="direct")
def path_probability(chain: MarkovChain, path: Any, start: Any = None) -> Number:
    """Return the probability that the chain passes through these states, one per step.

    The chain begins at the path's first state, unless `start` gives another state or a law. A
    `RateChain` passes through them one per jump, whenever that comes.

    >>> walk = em.families.cycle(4)
    >>> em.path_probability(walk, [0, 1, 2, 1])
    Fraction(1, 8)
    >>> em.path_probability(walk, [0, 1, 2, 1], start=em.stationary(walk))
    Fraction(1, 32)
    """
    states = list(map(chain.require_state, read_path(path, "the path")))
    if not states:
        raise InvalidInput("a path needs at least one state")
    product = fmpq(1) if start is None else read_start(chain.steps, start).get(states[0], fmpq())
    factors: Counter[Scalar] = Counter()
    for (x, y), count in Counter(pairwise(states)).items():
        chance = _entry(chain.steps, x, y)
        if chain.is_continuous and chance != 0:
            chance = fmpq() if x == y else chance / (1 - _entry(chain.steps, x, x))
        factors[chance] += count
    for probability, count in factors.items():
        product *= probability**count
    return export(product)


def _entry(chain: Chain, x: State, y: State) -> Scalar:
    if chain.structure is not None:
        return read_scalar(chain.structure.entry(x, y))
    return chain.matrix.entry(chain.space.position(x), chain.space.position(y))


@quantity(rates="direct")
def entropy_rate(
    chain: MarkovChain, start: Any = None, *, base: NumberLike | None = None
) -> Number:
    """Return -sum of pi(x) P(x, y) log P(x, y): the long-run information in one step.

    The logarithm is natural unless `base` is given. Where there are several stationary
    distributions, pi is the long-run distribution from `start`. For a `RateChain` it is the sum of
    pi(x) q(x, y) (1 - log q(x, y)) over the jumps: a differential entropy per unit of time, which
    may be negative.

    >>> em.entropy_rate(em.families.hypercube(3)) == em.log(3)
    True
    >>> em.format(em.entropy_rate(em.Chain([["3/4", "1/4"], ["1/2", "1/2"]]), base=2), 6)
    '0.874185'
    """
    unit = None if base is None else read_positive(base, "base")
    if unit == 1:
        raise InvalidInput("the base of a logarithm cannot be 1")
    steps = chain.steps
    law = None if start is None else steps.space.distribution(start)
    if type(chain.rate) is fmpq and type(unit or fmpq()) is fmpq and is_pi_slow(steps):
        divisor = 1 if unit is None else log(export(unit))
        entries = (p for i in range(steps.size) for p, _ in _counted_entries(chain, i))
        # Where all are powers of the base, the result is a fraction.
        if not all(isinstance(log(export(p)) / divisor, Rational) for p in entries):
            exact = partial(_entropy_rate, chain, None, None)
            enclose = partial(_enclose_entropy_rate, chain)
            return Real.from_enclosure(enclose, description="entropy rate", exact=exact) / divisor
    return _entropy_rate(chain, law, unit)


def _counted_entries(chain: MarkovChain, i: int) -> list[tuple[Any, int]]:
    """Return each probability or rate of row i, with the number of times that it stands there."""
    matrix = chain.steps.matrix
    counts = Counter(matrix.numerators[matrix.starts[i] : matrix.starts[i + 1]])
    if chain.is_continuous:
        counts -= Counter([matrix.numerator(i, i)])
    unit = chain.rate / fmpq(matrix.denominators[i])
    return [(numerator * unit, count) for numerator, count in counts.items()]


def _enclose_entropy_rate(chain: MarkovChain, bits: int) -> arb:
    def of_row(i: int) -> arb:
        balls = ((arb(p), count) for p, count in _counted_entries(chain, i))
        return sum((count * p * (chain.is_continuous - p.log()) for p, count in balls), arb())

    return sum((mass * of_row(i) for i, mass in enumerate(stationary_to(chain.steps, bits))), arb())


def _entropy_rate(
    chain: MarkovChain, law: Mapping[int, Scalar] | None, unit: Scalar | None
) -> Number:
    steps = chain.steps
    pi = stationary_ratios(steps) if law is None else long_run_values(steps, law)
    # Sums of long fractions would each take a gcd.
    masses, total = over_one_denominator(pi)
    sums: dict[Scalar, Any] = defaultdict(fmpq)
    for i, mass in enumerate(masses):
        for p, count in _counted_entries(chain, i) if mass != 0 else ():
            sums[p] += count * mass
    # So would each share of a long total, which therefore divides last.
    last = total if type(total) is fmpz and total.bit_length() > _LONG_BITS else 1
    shares = {p: mass * p / (total / last) for p, mass in sums.items()}
    logarithm = log
    if None in map(sign, [*shares, *shares.values(), unit or 1]):
        import sympy

        logarithm = sympy.log
    # log(2) reads better than -log(1/2), and -log(p) better than log(1/p).
    power = -1 if logarithm is log else 1
    terms = (export(-power * share) * logarithm(export(p**power)) for p, share in shares.items())
    rate: Number = balanced_sum(terms, export(0))
    if chain.is_continuous:
        rate += export(sum(shares.values(), fmpq()))
    divisor: Number = 1 if unit is None else logarithm(export(unit))
    return rate / divisor / int(last)
