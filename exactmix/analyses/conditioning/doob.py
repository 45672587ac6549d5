"""The Doob transform, and chains conditioned to hit a target."""

from collections.abc import Sequence, Set
from typing import Any

from exactmix.analyses.hitting.first_passage import NOWHERE, hitting_probability_values
from exactmix.analyses.hitting.visits import read_stop
from exactmix.chain.core import Chain, assuming_positive, divisors_of
from exactmix.chain.kinds import Kind, construction, same_kind, steps_of
from exactmix.chain.laziness import lazy_version
from exactmix.chain.space import StateSpace
from exactmix.errors import Advice, InvalidInput, Undefined, brief
from exactmix.linalg.sparse import Row, SparseMatrix
from exactmix.numbers.public.inequalities import is_negative
from exactmix.numbers.public.scalars import Scalar, show

__all__ = ["conditioned_chain", "doob_transform"]


def _weighted(chain: Chain, h: Sequence[Scalar], stop: Set[int]) -> Chain:
    """Weigh each move by h at its end, on the states where h is not 0, and hold those of `stop`."""
    places: dict[int, int] = {
        i: k for k, i in enumerate(i for i, value in enumerate(h) if value != 0)
    }
    space = StateSpace(chain.states[i] for i in places)
    labels = {name: frozenset(filter(space.__contains__, m)) for name, m in chain.labels.items()}
    rows: list[Row] = [
        {places[i]: 1}
        if i in stop
        else {places[j]: p * h[j] / h[i] for j, p in row.items() if j in places}
        for i, row in enumerate(chain.matrix.rows())
        if i in places
    ]
    divisors = [*divisors_of(chain), *(h[i] for i in places)]
    matrix = SparseMatrix.from_rows(rows, normalise=True)
    return assuming_positive(Chain.assemble(space, matrix, labels), divisors)


def doob_transform(chain: Kind, h: Any) -> Kind:
    """Return the chain P(x, y) h(y) / (lambda h(x)), on the states where h is positive.

    The function h is not negative, and P h = lambda h wherever it is positive. A harmonic h has
    lambda = 1. For a `RateChain`, each rate q(x, y) becomes q(x, y) h(y) / h(x).

    >>> em.doob_transform(em.families.gamblers_ruin(4), lambda k: k).step(2)
    {1: Fraction(1, 4), 3: Fraction(3, 4)}
    """
    steps, rate = steps_of(chain), chain.rate
    if chain.is_continuous:
        # With some time to stay put, no step leaves the states where h is positive for sure.
        steps, rate = lazy_version(steps), 2 * rate
    values, states = steps.space.function(h, weight=True), steps.states
    for state, value in zip(states, values):
        if is_negative(value):
            raise InvalidInput(f"h must not be negative, and h({brief(state)}) is {show(value)}")
    after = steps.matrix.apply(values)
    ratios = {x: mean / value for x, mean, value in zip(states, after, values) if value != 0}
    if not ratios:
        raise InvalidInput("h is 0 everywhere")
    first, factor = next(iter(ratios.items()))
    for state, ratio in ratios.items():
        if ratio != factor:
            operator = "the rate matrix" if chain.is_continuous else "one step"
            one, two = (show(rate * (x - int(chain.is_continuous))) for x in (factor, ratio))
            raise InvalidInput(
                f"h is neither harmonic nor an eigenfunction: {operator} multiplies it by "
                f"{one} at {brief(first)}, and by {two} at {brief(state)}",
                Advice("To condition on a hit, use em.conditioned_chain(chain, target)", ""),
            )
    if factor == 0:
        raise Undefined("every step leaves the states where h is positive")
    return same_kind(chain, _weighted(steps, values, NOWHERE), rate * factor)


@construction
def conditioned_chain(chain: Chain, target: Any, avoid: Any = None) -> Chain:
    """Return the chain given that it hits `target` before `avoid`, stopped at the target.

    It is the Doob transform by the probability of that event, on the states where that is positive.

    >>> winner = em.conditioned_chain(em.families.gamblers_ruin(10), 10)
    >>> em.hitting_time(winner, 1, 10)
    Fraction(33, 1)
    """
    goal, barred = chain.space.positions(target), read_stop(chain, avoid)
    if both := goal & barred:
        raise InvalidInput(f"{brief(chain.states[min(both)])} is in both target and avoid")
    if not goal:
        raise Undefined("an empty target is never hit")
    chances = hitting_probability_values(chain, goal, barred)
    return _weighted(chain, list(chances), goal)
