"""Contraction of a metric in one step, and the mixing bound that follows."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import Any

from flint import fmpq

from exactmix import budget
from exactmix.analyses.arguments import read_chains
from exactmix.analyses.coupling.markovian import (
    Pair,
    check_marginals,
    markovian_coupling,
    moves_by_state,
    rows_by_state,
)
from exactmix.analyses.coupling.metrics import Metric, PathMetric, read_metric
from exactmix.analyses.coupling.times import met_pairs
from exactmix.analyses.coupling.transport import cheapest_coupling, mean_distance, split_overlap
from exactmix.analyses.registry import Entries, quantity
from exactmix.analyses.trajectories.means import decay, heat_means
from exactmix.budget import costs
from exactmix.chain.base import MarkovChain
from exactmix.chain.core import Chain, require_chain
from exactmix.chain.laziness import lazy_version
from exactmix.chain.matrices import is_graph
from exactmix.errors import Advice, InvalidInput, Undefined, brief
from exactmix.linalg.graphs.transportation import require_transport
from exactmix.linalg.stepping.evolution import evolve
from exactmix.numbers.public.elementary import log
from exactmix.numbers.public.ordering import by_value, compare, largest
from exactmix.numbers.public.reading import exact, read_count
from exactmix.numbers.public.scalars import Number, NumberLike, Scalar, export, show

__all__ = ["contraction", "expected_distance", "path_coupling_bound", "transport_coupling"]


@quantity(entries=Entries.ORDERED, rates="direct")
def contraction(
    chain: MarkovChain, metric: Any = None, *, coupling: MarkovChain | None = None
) -> Number:
    """Return the least theta with E metric(X_1, Y_1) <= theta metric(x, y) for all x and y.

    The step from each pair is coupled as well as it can be, so 1 - theta is the least
    Ollivier-Ricci curvature, unless `coupling` gives it. `metric` is as in `transport_distance`,
    by default the number of transitions between two states, in either direction. For a path metric
    the edges suffice (*Markov Chains and Mixing Times*, Theorem 14.6). For a `RateChain` it is
    the least theta for which theta^t serves at every time t, so that -log theta is the curvature.

    >>> em.contraction(em.lazy(em.families.hypercube(4)))
    Fraction(3, 4)
    """
    theta = _contraction(chain, _Geometry(chain.steps, metric), coupling)
    shrinking: Number = decay(_curvature(chain, theta)) if chain.is_continuous else export(theta)
    return shrinking


@quantity(entries=Entries.ORDERED, rates="direct")
def path_coupling_bound(
    chain: MarkovChain,
    metric: Any = None,
    eps: NumberLike = Fraction(1, 4),
    *,
    coupling: MarkovChain | None = None,
) -> Number:
    """Return the least t with theta^t D <= eps, an upper bound on the mixing time.

    theta is the `contraction`, which must be below 1, and D is the largest distance over the
    smallest (*Markov Chains and Mixing Times*, Corollary 14.7). The answer is an `int`, and for
    a `RateChain` a real time.

    >>> em.path_coupling_bound(em.lazy(em.families.hypercube(4)))
    10
    """
    accuracy = exact(eps)
    if hasattr(accuracy, "free_symbols") or not 0 < accuracy < 1:
        raise InvalidInput(f"eps must lie strictly between 0 and 1, not be {brief(eps)}")
    geometry = _Geometry(chain.steps, metric)
    theta = _contraction(chain, geometry, coupling)
    if compare(theta, 1) >= 0:
        growth = f"one step can multiply a distance by {show(theta)}"
        if chain.is_continuous:
            growth = f"its curvature is {brief(_curvature(chain, theta))}"
        raise Undefined(
            f"this metric does not contract: {growth}",
            Advice("Another metric may, such as an em.PathMetric with other edge lengths", ""),
        )
    if chain.is_continuous and chain.size > 1:
        time: Number = log(geometry.spread() / accuracy) / _curvature(chain, theta)
        return time
    if theta == 0:
        return int(chain.size > 1)
    steps: int = math.ceil(log(accuracy / geometry.spread()) / log(export(theta)))
    return steps


def transport_coupling(chain: Chain, metric: Any = None, *, pairs: Any = None) -> Chain:
    """Return the coupling whose every step makes the next expected distance least.

    >>> cube = em.lazy(em.families.hypercube(3))
    >>> corners = (0, 0, 0), (1, 1, 1)
    >>> em.expected_distance(em.transport_coupling(cube), em.hamming_distance, 1, corners)
    Fraction(2, 1)
    """
    rows, distance = rows_by_state(chain), _Geometry(chain, metric).distance
    return markovian_coupling(
        chain, lambda x, y: cheapest_coupling(rows(x), rows(y), distance), pairs=pairs
    )


def expected_distance(coupling: MarkovChain, metric: Any, t: Any, start: Any) -> Number:
    """Return E metric(X_t, Y_t) under a coupling, from a pair (x, y) or a law on pairs.

    >>> em.expected_distance(em.families.ehrenfest_coupling(4), lambda x, y: abs(x - y), 2, (0, 4))
    Fraction(9, 4)
    """
    met_pairs(coupling)
    first = coupling.steps.space.distribution(start)
    if coupling.is_continuous:
        distance = read_metric(metric)
        mean: Number = heat_means(coupling, [distance(*x) for x in coupling.states], t, first)[0]
        return mean
    law = evolve(coupling.steps.matrix, first, read_count(t, "t"))
    return export(mean_distance(dict(zip(coupling.states, law)), read_metric(metric)))


class _Geometry:
    """A metric on the states of a chain, and the pairs on which contraction has to be checked."""

    def __init__(self, chain: Chain, metric: Any) -> None:
        self.states = require_chain(chain).states
        if metric is None:
            # The graph is copied, and its edges get lengths.
            count = len(chain.matrix.columns)
            seconds, memory = 8 * count * costs.ENTRY, 900 * count
            budget.require("the metric of these transitions", seconds=seconds, memory=memory)
            metric = chain.to_networkx().to_undirected()
        metric = PathMetric(metric) if is_graph(metric) else metric
        self.paths = metric if isinstance(metric, PathMetric) else None
        if self.paths is not None and set(self.paths.states) != set(self.states):
            odd = next(iter(set(self.paths.states) ^ set(self.states)))
            raise InvalidInput(
                f"the graph's vertices must be the chain's states, and only one has {brief(odd)}"
            )
        self.distance: Metric = read_metric(metric) if self.paths else cache(read_metric(metric))

    def pairs(self) -> Sequence[Pair]:
        if self.paths is not None:
            return self.paths.edges
        budget.require(
            "checking every pair of states",
            memory=250 * len(self.states) ** 2,
            hint=Advice(
                "With an em.PathMetric only its edges are checked",
                "With the default metric only the transitions are checked",
            ),
        )
        distance, pairs = self.distance, list(combinations(self.states, 2))
        for x, y in pairs:
            if distance(x, y) == 0 or distance(x, y) != distance(y, x):
                raise InvalidInput(
                    f"the distances between {brief(x)} and {brief(y)} must be positive and equal"
                )
        for x in self.states:
            if distance(x, x) != 0:
                raise InvalidInput(f"the distance from {brief(x)} to itself must be 0")
        return pairs

    def spread(self) -> Number:
        """The largest distance over the smallest."""
        lengths = [self.distance(*pair) for pair in self.pairs()]
        diameter = export(largest(lengths)) if self.paths is None else self.paths.diameter
        return diameter / export(min(lengths, key=by_value))


def _curvature(chain: MarkovChain, theta: Scalar) -> Number:
    return export(2 * chain.rate * (1 - theta))


def _contraction(chain: MarkovChain, geometry: _Geometry, coupling: MarkovChain | None) -> Scalar:
    """Return theta for one step. In continuous time that is a lazy step, at twice the rate.

    Two copies together jump no faster than that, so any coupling of rates is one of those steps.
    """
    pairs, distance = geometry.pairs(), geometry.distance
    if coupling is None:
        steps = _cheapest_steps(
            lazy_version(chain.steps) if chain.is_continuous else chain.steps, geometry, pairs
        )
    else:
        steps = _given_steps(chain, coupling, pairs)
    ratios = {mean_distance(joint, distance) / distance(*pair) for pair, joint in steps}
    return largest(ratios or [fmpq()])


def _cheapest_steps(
    chain: Chain, geometry: _Geometry, pairs: Sequence[Pair]
) -> Iterator[tuple[Pair, Any]]:
    rows = rows_by_state(chain)
    # A hub is in far more pairs than its share, so the mean row would be too short.
    width = math.isqrt(sum(len(rows(x)) * len(rows(y)) for x, y in pairs) // (len(pairs) or 1)) + 1
    require_transport(width, width, len(pairs))
    for x, y in pairs:
        mu, nu = rows(x), rows(y)
        if geometry.paths is not None:
            # By the triangle inequality, mass that both laws have may as well stay.
            _, mu, nu = split_overlap(mu, nu)
        yield (x, y), cheapest_coupling(mu, nu, geometry.distance)


def _given_steps(
    chain: MarkovChain, coupling: MarkovChain, pairs: Sequence[Pair]
) -> Iterator[tuple[Pair, Any]]:
    met_pairs(coupling)
    rows, steps = map(moves_by_state, read_chains([chain, coupling]))
    for x, y in pairs:
        listed = [pair for pair in ((x, y), (y, x)) if pair in coupling]
        if not listed:
            raise InvalidInput(f"the coupling has no step from the pair {brief((x, y))}")
        for pair in listed:
            check_marginals(pair, steps(pair), (rows(pair[0]), rows(pair[1])), chain.is_continuous)
            if chain.is_continuous:
                jumps = {move: rate / (2 * chain.rate) for move, rate in steps(pair).items()}
                yield pair, jumps | {pair: 1 - sum(jumps.values(), fmpq())}
            else:
                yield pair, steps(pair)
