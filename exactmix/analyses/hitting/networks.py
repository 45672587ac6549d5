"""Graphs as electrical networks: each edge's weight is its conductance."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from flint import fmpq

from exactmix import budget
from exactmix.analyses.hitting.first_passage import (
    Problem,
    Target,
    hitting_probability_problem,
    hitting_probability_values,
)
from exactmix.analyses.hitting.pairs import (
    hitting_time_columns,
    matrix_from_columns,
    require_entries,
)
from exactmix.analyses.hitting.times import commute_time, read_disjoint
from exactmix.analyses.long_run import stationary_values
from exactmix.analyses.properties import is_reversible
from exactmix.analyses.structure import class_positions, require_irreducible
from exactmix.budget import costs
from exactmix.chain.arguments import positions_of, read_target
from exactmix.chain.base import MarkovChain
from exactmix.chain.core import Chain, weighted_walk
from exactmix.chain.graphs import read_conductances
from exactmix.chain.results import Matrix, Vector
from exactmix.chain.space import State, StateSpace
from exactmix.errors import InvalidInput, Undefined, brief
from exactmix.linalg.graphs.reachability import leading_to
from exactmix.linalg.ratios import over_one_denominator
from exactmix.numbers.kernel.rationals import balanced_sum
from exactmix.numbers.public.reading import read_scalar
from exactmix.numbers.public.scalars import Number, Scalar, export

__all__ = [
    "current_flow",
    "effective_conductance",
    "effective_resistance",
    "flow_energy",
    "resistance_matrix",
    "voltages",
]


def _reversible(chain: MarkovChain) -> MarkovChain:
    require_irreducible(chain.steps, "a chain's network")
    if not is_reversible(chain):
        raise Undefined("only a reversible chain is an electrical network")
    return chain


def _commute_between(graph: Any, x: Any, y: Any) -> Number | None:
    """Return the resistance between two states of a declared chain, which is the commute time."""
    if isinstance(graph, MarkovChain) and graph.steps.structure is not None:
        poles = read_target(graph.steps, x), read_target(graph.steps, y)
        if len(poles[0]) == len(poles[1]) == 1:
            return commute_time(_reversible(graph), *poles[0], *poles[1])
    return None


class _Network:
    """A random walk, and the total conductance at each vertex."""

    totals: Sequence[Scalar]

    def __init__(self, graph: Any, weight: str | None) -> None:
        if isinstance(graph, MarkovChain):
            self.walk: Chain = _reversible(graph).steps
            masses = stationary_values(self.walk)
            self.totals = [mass * graph.rate for mass in masses] if graph.is_continuous else masses
            return
        space, rows = read_conductances(graph, weight)
        if graph.is_directed():
            raise InvalidInput("an electrical network is an undirected graph; this one is directed")
        self.totals = [fmpq() + sum(row.values()) for row in rows]
        self.walk = weighted_walk(space, rows)

    def poles(self, source: Any, sink: Any) -> tuple[Target, Target]:
        one, other = read_disjoint(self.walk, source, sink, "the source and the sink")
        return positions_of(self.walk, one), positions_of(self.walk, other)

    def conductance(self, source: Target, sink: Target) -> Any:
        """Return the current that a unit voltage drives: a scalar, or a pending rational."""
        source, sink = sorted([source, sink], key=len)
        if len(source) == 1:
            # The walk leaves the source so many times before it reaches the sink.
            [x], walk = source, self.walk
            inside = leading_to(walk.with_hub, sink)
            if x not in inside:
                return fmpq()
            side: list[Scalar] = [fmpq(i == x) for i in inside]
            visits = Problem(walk.with_hub, inside, side, [0] * walk.with_hub.size)
            with suppress(budget.Declined):
                return export(self.totals[x]) / visits.pending({x: fmpq(1)})
            return self.totals[x] / visits.mean({x: fmpq(1)})
        return self._current(source, sink)

    def _current(self, source: Target, sink: Target) -> Scalar:
        voltage = hitting_probability_values(self.walk, source, sink)
        row = self.walk.matrix.row
        currents = (self.totals[i] * x * (1 - voltage[j]) for i in source for j, x in row(i))
        return sum(currents, fmpq(0))

    def unit_current_voltages(self, source: Target, sink: Target) -> tuple[Sequence[Any], Any]:
        """Return them as numerators and one divisor, since each long quotient takes a gcd."""
        conductance = self._current(source, sink)
        if _is_zero(conductance):
            raise Undefined("no current can flow: no path joins the source to the sink")
        tops, bottom = over_one_denominator(hitting_probability_values(self.walk, source, sink))
        return tops, bottom * conductance


def _is_zero(conductance: Scalar) -> bool:
    # Only a missing path gives 0, and that comes out as a rational.
    return isinstance(conductance, fmpq) and conductance == 0


def effective_conductance(graph: Any, x: Any, y: Any, weight: str | None = "weight") -> Number:
    """Return the current that a unit voltage drives from x to y. Either may be a set of vertices.

    >>> em.effective_conductance(nx.complete_graph(4), 0, 1)
    Fraction(2, 1)
    """
    if (resistance := _commute_between(graph, x, y)) is not None:
        return math.inf if resistance == 0 else export(1 / read_scalar(resistance))
    network = _Network(graph, weight)
    source, sink = map(network.walk.space.positions, (x, y))
    return math.inf if source & sink else export(network.conductance(source, sink))


def effective_resistance(graph: Any, x: Any, y: Any, weight: str | None = "weight") -> Number:
    """Return the voltage that drives a unit current from x to y, or `math.inf` if none does.

    x and y may be sets of vertices, each wired together. Like every network function, it also
    takes a reversible chain, whose conductances are pi(x) P(x, y), or with rates pi(x) q(x, y).

    >>> em.effective_resistance(nx.cycle_graph(4), 0, 1)
    Fraction(3, 4)
    """
    if (resistance := _commute_between(graph, x, y)) is not None:
        return resistance
    network = _Network(graph, weight)
    source, sink = map(network.walk.space.positions, (x, y))
    if source & sink:
        return export(0)
    conductance = network.conductance(source, sink)
    return math.inf if _is_zero(conductance) else export(1 / conductance)


def resistance_matrix(graph: Any, weight: str | None = "weight") -> Matrix:
    """Return the effective resistance between each two vertices, as `r[x, y]`.

    >>> em.resistance_matrix(nx.path_graph(3)).row(0)
    {0: Fraction(0, 1), 1: Fraction(1, 1), 2: Fraction(2, 1)}
    """
    network = _Network(graph, weight)
    walk = network.walk
    times = hitting_time_columns(walk)
    require_entries(times)
    columns: list[list[Any]] = [[math.inf] * walk.size for _ in range(walk.size)]
    for members in class_positions(walk):
        total = sum(network.totals[i] for i in members)
        for k, x in enumerate(members):
            columns[x][x] = 0
            for y in members[:k]:
                columns[x][y] = columns[y][x] = (times[x][y] + times[y][x]) / total
    return matrix_from_columns(walk.space, walk.space, columns)


def voltages(
    graph: Any, source: Any, sink: Any, weight: str | None = "weight", *, unit_current: bool = False
) -> Vector:
    """Return the voltages with the sink at 0 and the source at 1, or at what drives a unit current.

    A vertex that is joined to neither gets 0. For more poles, see `harmonic_extension`.

    >>> em.voltages(nx.path_graph(3), 0, 2)
    {0: Fraction(1, 1), 1: Fraction(1, 2), 2: Fraction(0, 1)}
    """
    network = _Network(graph, weight)
    walk, poles = network.walk, network.poles(source, sink)
    if unit_current:
        tops, divisor = network.unit_current_voltages(*poles)
        return Vector(walk.space, [top / divisor for top in tops])
    return Vector(walk.space, hitting_probability_problem(walk, *poles).numbers())


def current_flow(graph: Any, source: Any, sink: Any, weight: str | None = "weight") -> Vector:
    """Return the unit current from source to sink, as `flow[x, y]` on each edge, both ways.

    Parallel edges count as one.

    >>> flow = em.current_flow(nx.cycle_graph(3), 0, 1)
    >>> flow[0, 1], flow[1, 2]
    (Fraction(2, 3), Fraction(-1, 3))
    """
    network = _Network(graph, weight)
    tops, divisor = network.unit_current_voltages(*network.poles(source, sink))
    states, matrix = network.walk.states, network.walk.matrix
    bits, edges = divisor.height_bits() if type(divisor) is fmpq else 0, len(matrix.columns)
    budget.require(
        "the current on every edge", seconds=edges * costs.gcd(bits), memory=edges * bits / 2
    )
    flow: dict[tuple[int, int], Scalar] = {}
    for i, total in enumerate(network.totals):
        for j, share in matrix.row(i):
            if i != j:
                flow[i, j] = -flow[j, i] if j < i else total * share * (tops[i] - tops[j]) / divisor
    return Vector(StateSpace((states[i], states[j]) for i, j in flow), list(flow.values()))


def flow_energy(
    graph: Any, flow: Mapping[tuple[State, State], Any], weight: str | None = "weight"
) -> Number:
    """Return the sum of flow^2 / conductance over the edges, each counted once.

    `flow` maps pairs (x, y) to what flows from x to y. An edge may be given one way, or both ways
    with opposite signs; the others carry nothing.

    >>> em.flow_energy(nx.cycle_graph(3), {(0, 1): "1/2", (0, 2): "1/2", (2, 1): "1/2"})
    Fraction(3, 4)
    """
    network = _Network(graph, weight)
    space, matrix = network.walk.space, network.walk.matrix
    if not isinstance(flow, Mapping):
        raise InvalidInput(f"a flow must map pairs of vertices to numbers, not be {brief(flow)}")
    carried: dict[tuple[int, int], Scalar] = {}
    for edge, given in flow.items():
        if not isinstance(edge, tuple) or len(edge) != 2:
            raise InvalidInput(f"a flow's keys must be pairs of vertices, not {brief(edge)}")
        i, j = map(space.position, edge)
        amount = read_scalar(given) if i < j else -read_scalar(given)
        if carried.setdefault((min(i, j), max(i, j)), amount) != amount or (i == j and amount != 0):
            raise InvalidInput(f"the flow on {brief(edge)} must be minus the flow the other way")
        if amount != 0 and matrix.numerator(i, j) == 0:
            raise InvalidInput(f"the flow uses {brief(edge)}, which is not an edge")
    bits = [amount.height_bits() for amount in carried.values() if type(amount) is fmpq]
    budget.require("the energy of this flow", seconds=sum(2 * costs.gcd(2 * b) for b in bits))
    energies = (
        amount * amount / (network.totals[i] * matrix.entry(i, j))
        for (i, j), amount in carried.items()
        if amount != 0
    )
    energy: Scalar = balanced_sum(energies, fmpq(0))
    return export(energy)
