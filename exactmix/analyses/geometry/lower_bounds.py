"""The classical lower bounds on mixing: counting, diameter, bottleneck, statistics and Wilson's."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.sparse.csgraph import shortest_path

from exactmix import budget
from exactmix.analyses.arguments import read_law
from exactmix.analyses.geometry.bottlenecks import bottleneck_ratio, flow_and_mass
from exactmix.analyses.long_run import stationary_values
from exactmix.analyses.mixing.quantities import QUARTER, read_threshold
from exactmix.analyses.registry import Entries, Stepwise, in_time, quantity, unchanged
from exactmix.analyses.structure import require_irreducible
from exactmix.budget import costs
from exactmix.chain.base import MarkovChain
from exactmix.chain.core import Chain
from exactmix.chain.space import State, StateSpace
from exactmix.errors import InvalidInput, Undefined, brief
from exactmix.numbers.public.classes import Rational, Real
from exactmix.numbers.public.elementary import log
from exactmix.numbers.public.extrema import maximum
from exactmix.numbers.public.ordering import largest
from exactmix.numbers.public.ratios import ratio
from exactmix.numbers.public.reading import exact
from exactmix.numbers.public.scalars import Number, NumberLike, export

__all__ = [
    "bottleneck_bound",
    "counting_bound",
    "diameter",
    "diameter_bound",
    "distinguishing_bound",
    "wilson_bound",
]

_SOURCES_AT_ONCE = 32
_NO_SPEED_LIMIT = Stepwise("a chain can make any number of jumps in any time")


@quantity(rates=unchanged)
def diameter(chain: Chain, directed: bool = False) -> int:
    """Return the largest distance in the graph that joins x and y if either steps to the other.

    With `directed`, a distance is the fewest steps of the chain, which must be irreducible.

    >>> turning = em.Chain.from_graph(nx.cycle_graph(6, nx.DiGraph))
    >>> em.diameter(turning), em.diameter(turning, directed=True)
    (3, 5)
    """
    graph = chain.matrix.pattern
    if directed:
        require_irreducible(chain, "the directed diameter")
    else:
        graph = graph + graph.T
    # Nothing is further from x than d(x, y) plus the furthest from y, so most x need no search.
    ceilings, longest, searches = np.full(chain.size, np.inf), 0.0, 0
    while (open_states := np.flatnonzero(ceilings > longest)).size:
        searches += _SOURCES_AT_ONCE
        budget.require(
            "finding the diameter",
            seconds=10 * searches * (graph.nnz + 10 * chain.size) * costs.ARRAY_ENTRY,
        )
        spread = np.linspace(0, len(open_states) - 1, _SOURCES_AT_ONCE).astype(int)
        sources = open_states[np.argsort(ceilings[open_states])][np.unique(spread)]
        away = shortest_path(graph, "D", unweighted=True, indices=sources)
        back = shortest_path(graph.T, "D", unweighted=True, indices=sources) if directed else away
        longest = max(longest, away.max())
        if np.isinf(longest):
            raise Undefined("the graph of this chain is not connected, so it has no diameter")
        ceilings = np.minimum(ceilings, (back + away.max(axis=1)[:, None]).min(axis=0))
    return int(longest)


@quantity(entries=Entries.NUMBERS, rates=_NO_SPEED_LIMIT)
def counting_bound(chain: Chain, eps: NumberLike = QUARTER) -> Number:
    """Return the lower bound log((1 - eps) / max pi) / log(D) on the mixing time.

    D is the most states that one step can reach. For a uniform pi, 1 / max pi is the size.

    >>> em.counting_bound(em.families.hypercube(4), "1/2")
    Fraction(3, 2)
    """
    threshold = read_threshold(eps)
    heaviest = export(largest(stationary_values(chain)))
    reach = int(np.diff(chain.matrix.starts).max())
    if reach == 1:
        raise Undefined("the counting bound needs a state with more than one possible step")
    bound: Number = log((1 - threshold) / heaviest, reach)
    return bound


@quantity(rates=_NO_SPEED_LIMIT)
def diameter_bound(chain: Chain) -> Rational:
    """Return half the diameter, a lower bound on the mixing time for every eps < 1/2.

    >>> em.diameter_bound(em.lazy(em.families.cycle(7)))
    Fraction(3, 2)
    """
    require_irreducible(chain, "the diameter bound")
    return ratio(diameter(chain), 2)


@quantity(entries=Entries.NUMBERS, rates=in_time)
def bottleneck_bound(chain: Chain, eps: NumberLike = QUARTER, subset: Any = None) -> Number:
    """Return the lower bound (1/2 - eps) / Phi on the mixing time: 1 / (4 Phi) at eps = 1/4.

    Phi is the bottleneck ratio of the chain, or of a given subset with pi(S) <= 1/2.

    >>> em.bottleneck_bound(em.lazy(em.families.cycle(8)))
    Fraction(2, 1)
    """
    margin = ratio(1, 2) - read_threshold(eps)
    if subset is None:
        return margin / bottleneck_ratio(chain)
    flow, mass = flow_and_mass(chain, subset)
    if mass > ratio(1, 2):
        raise InvalidInput("the subset must have stationary probability at most 1/2")
    return margin * mass / flow


def distinguishing_bound(mu: Any, nu: Any, statistic: Any) -> Number:
    """Return the lower bound r^2 / (4 + r^2) on the total variation between two distributions.

    The means of the statistic under mu and nu differ by r sigma, where sigma^2 is the average of
    its two variances. The statistic is a function of the state, or a mapping.

    >>> cube = em.lazy(em.families.hypercube(4))
    >>> em.distinguishing_bound(em.distribution(cube, 1, (0, 0, 0, 0)), em.stationary(cube), sum)
    Fraction(9, 19)
    """
    if not (isinstance(mu, Mapping) and isinstance(nu, Mapping)):
        raise InvalidInput("mu and nu must be mappings from states to probabilities")
    laws = read_law(mu, "mu"), read_law(nu, "nu")
    space = StateSpace(laws[0] | laws[1])
    if isinstance(statistic, Mapping):
        statistic = {x: value for x, value in statistic.items() if x in space}
    values = dict(zip(space.states, map(_read_real, space.listed(statistic))))
    means, variances = [], []
    for law in laws:
        masses = [(_read_real(export(mass)), values[x]) for x, mass in law.items()]
        means.append(sum(mass * value for mass, value in masses))
        variances.append(sum(mass * value * value for mass, value in masses) - means[-1] ** 2)
    square = (means[0] - means[1]) ** 2
    return ratio(0) if square == 0 else square / (square + 2 * sum(variances))


@quantity(entries=Entries.NUMBERS, rates="direct")
def wilson_bound(
    chain: MarkovChain, eigenfunction: Any, eps: NumberLike = QUARTER, start: State = None
) -> Number:
    """Return Wilson's lower bound on the mixing time, from P f = lambda f with 1/2 < lambda < 1.

    With R the largest mean square of one step of f, and x the start (by default where |f| is
    largest), it is (log((1 - lambda) f(x)^2 / (2 R)) + log((1 - eps) / eps)) / (2 log(1 / lambda)).
    A `RateChain` needs Q f = -gamma f with gamma > 0, which stands for both 1 - lambda and
    log(1 / lambda), and R is per unit of time.

    >>> bound = em.wilson_bound(em.lazy(em.families.ehrenfest(100)), lambda k: k - 50)
    >>> round(bound), em.mixing_time(em.lazy(em.families.ehrenfest(100)))
    (215, 275)
    """
    threshold = read_threshold(eps)
    steps, rate = chain.steps, export(chain.rate)
    require_irreducible(steps, "Wilson's bound")
    f = list(map(_read_real, steps.space.listed(eigenfunction)))
    rows = [[(export(p), f[j]) for j, p in row.items()] for row in steps.matrix.rows()]
    images = [sum(p * value for p, value in row) for row in rows]
    eigenvalue = next((image / value for image, value in zip(images, f) if value != 0), None)
    if eigenvalue is None:
        raise InvalidInput("the eigenfunction must not be zero everywhere")
    for state, image, value in zip(chain.states, images, f):
        if image != eigenvalue * value:
            equation = "Q f = -gamma f" if chain.is_continuous else "P f = lambda f"
            raise InvalidInput(f"this is not an eigenfunction: {equation} fails at {brief(state)}")
    if chain.is_continuous and eigenvalue == 1:
        raise InvalidInput("Wilson's bound needs an eigenfunction that is not constant")
    if not (chain.is_continuous or ratio(1, 2) < eigenvalue < 1):
        raise InvalidInput(
            f"Wilson's bound needs 1/2 < lambda < 1, and lambda is {brief(eigenvalue)}"
        )
    step = maximum(sum(p * (y - x) ** 2 for p, y in row) for row, x in zip(rows, f))
    peak = maximum(x**2 for x in (f if start is None else [f[steps.space.position(start)]]))
    if peak == 0:
        raise InvalidInput(f"the eigenfunction is zero at the start {brief(start)}")
    signal = (1 - eigenvalue) * peak * (1 - threshold) / (2 * step * threshold)
    decay = rate * (1 - eigenvalue) if chain.is_continuous else log(1 / eigenvalue)
    bound: Number = log(signal) / (2 * decay)
    return bound


def _read_real(value: Any) -> Number:
    number = exact(value)
    if not isinstance(number, Real | Rational):
        raise InvalidInput(f"expected a real number without parameters, not {brief(value)}")
    return number
