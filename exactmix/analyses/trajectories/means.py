"""The mean of a function of the state at a later time."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

from flint import fmpq

from exactmix import budget
from exactmix.analyses.building import summed
from exactmix.analyses.mixing.kernels import FORMULA_STATES, heat_column
from exactmix.analyses.mixing.quantities import distribution, heat_kernel, read_time
from exactmix.analyses.quadratic import Function, read_function, stepped
from exactmix.analyses.registry import quantity
from exactmix.analyses.spectral.spectrum import read_symbol
from exactmix.budget import costs
from exactmix.chain.base import MarkovChain
from exactmix.chain.results import Vector
from exactmix.linalg.stepping.deferred_powers import column_in_balls, is_long_row
from exactmix.numbers.kernel.rationals import balanced_sum
from exactmix.numbers.public.elementary import exp
from exactmix.numbers.public.mixed import difference, dot
from exactmix.numbers.public.pending import OneOrAll, Pending
from exactmix.numbers.public.reading import read_count
from exactmix.numbers.public.scalars import Scalar, export, is_symbolic

__all__ = ["apply"]


@quantity(rates="direct")
def apply(chain: MarkovChain, f: Function, t: Any = 1) -> Vector:
    """Return P^t f: the expected value of f after t steps, from each state.

    For a `RateChain` it is exp(t Q) f, at a real time or for a sympy symbol t.

    >>> em.apply(em.families.ehrenfest(2), lambda x: x**2)
    {0: Fraction(1, 1), 1: Fraction(2, 1), 2: Fraction(1, 1)}
    """
    steps = chain.steps
    values = read_function(steps, f)
    if chain.is_continuous:
        return Vector(steps.space, heat_means(chain, values, t))
    count = read_count(t, "t")
    every = cache(partial(stepped, steps, values, count))
    if not is_long_row(steps.matrix, column := dict(enumerate(values)), count):
        return Vector(steps.space, every())
    balls = column_in_balls(steps.matrix, column, count)

    def one(i: int) -> Pending:
        return Pending.of(lambda bits: balls(bits)[i], lambda: every()[i])

    return Vector(steps.space, OneOrAll(steps.size, one, every))


def check_time_symbol(chain: MarkovChain, t: Any) -> Any:
    """Refuse a symbol for the time that is a parameter, before a part of the chain is taken."""
    return read_symbol(chain, t, "t") if chain.is_continuous and is_symbolic(t) else t


def heat_means(
    chain: MarkovChain, f: Sequence[Any], t: Any, start: Mapping[int, Scalar] | None = None
) -> list[Any]:
    """Return the mean of f at time t from a law by position, or else from each state."""
    steps: Any = chain.steps
    if start is None:
        if steps.size > FORMULA_STATES and not is_symbolic(t):
            with suppress(budget.Declined):
                return heat_column(chain, f, read_time(chain, t))
        kernel = heat_kernel(chain, t)
        laws = [kernel.row(x) for x in steps.states]
    else:
        laws = [distribution(chain, t, {steps.states[i]: export(p) for i, p in start.items()})]
    firsts = [{i: fmpq(1)} for i in range(steps.size)] if start is None else [start]
    if all(change == 0 for change in difference(stepped(steps, f, 1), f)):
        return [export(dot([f[i] for i in first], list(first.values()))) for first in firsts]
    count, means = len(firsts) * steps.size, []
    budget.require("these means", seconds=2 * count * costs.FORMULA, memory=800 * count)
    for first, law in zip(firsts, laws):
        # Measured from its value at the start, f has the fewest terms, and none if it stays there.
        level = f[next(iter(first))]
        rises = zip(steps.states, difference(f, [level] * len(f)))
        terms = [(export(rise), law[x]) for x, rise in rises if rise != 0]
        means.append(linear_combination([(1, export(level)), *terms]))
    return means


def decay(rate: Any, time: Any = 1) -> Any:
    """Return exp(-rate time), for public numbers or formulas."""
    if not (is_symbolic(rate) or is_symbolic(time)):
        return exp(-rate * time)
    import sympy

    return sympy.exp(-sympy.Mul(rate, time))


def linear_combination(terms: Iterable[tuple[Any, Any]]) -> Any:
    """Add up products of public numbers. A formula comes with one term for each exponential."""
    pairs = [(a, b) for a, b in terms if not (_is_zero(a) or _is_zero(b))]
    if not any(hasattr(x, "free_symbols") for pair in pairs for x in pair):
        return balanced_sum((a * b for a, b in pairs), export(0))
    import sympy

    def terms_of(formula: Any) -> list[tuple[Any, Any]]:
        """Split into coefficients and waves, without multiplying out the coefficients."""
        if not formula.has(sympy.exp, sympy.cos, sympy.sin, sympy.CRootOf, sympy.Sum):
            return [(formula, sympy.S.One)]
        if formula.is_Add:
            return [term for part in formula.args for term in terms_of(part)]
        if formula.is_Mul:
            left, right = map(terms_of, formula.as_two_terms())
            return [(a * b, sympy.powsimp(v * w)) for a, v in left for b, w in right]
        return [(sympy.S.One, formula)]

    def gathered(formula: Any) -> Any:
        shares = summed((wave, share) for share, wave in terms_of(formula))
        return sympy.Add(*(sympy.factor(share) * wave for wave, share in shares.items()))

    total = sympy.piecewise_fold(sympy.Add(*(sympy.Mul(a, b) for a, b in pairs)))
    if isinstance(total, sympy.Piecewise):
        return sympy.Piecewise(*((gathered(value), case) for value, case in total.args))
    return gathered(total)


def _is_zero(number: Any) -> bool:
    return getattr(number, "numerator", None) == 0
