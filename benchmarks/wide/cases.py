"""A call of each public function and command, with arguments made from one graph."""

import inspect
import subprocess
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import networkx as nx

import exactmix as em
from benchmarks.inputs import EXACTMIX

Call = Callable[[], Any]


class Arguments:
    """A value for each name that a parameter has in the library."""

    t = horizon = steps = 12
    order = k = 2
    z = probability = Fraction(1, 3)

    def __init__(self, graph: Any, folder: Path) -> None:
        self.graph, self.folder = graph, folder
        self.chain = chain = em.Chain.from_graph(graph)
        self.other, self.chains = em.lazy(chain), [chain, chain]
        self.states = states = chain.states
        self.start = self.state = self.x = self.source = self.first = states[0]
        self.target = self.y = self.sink = self.second = states[-1]
        self.subset = list(states[::2])
        self.boundary = {**dict.fromkeys(em.absorbing_states(chain), 2), self.x: 0, self.y: 1}
        self.f = self.g = self.statistic = {x: i % 7 for i, x in enumerate(states)}
        self.functions = [self.f, {x: i % 5 for i, x in enumerate(states)}]
        self.rewards, self.key = self.f, self.f.get
        self.mu = {x: Fraction(1, len(states)) for x in states}
        self.nu = {x: Fraction(1, len(self.subset)) for x in self.subset}
        self.values = list(self.f.values())

    @cached_property
    def metric(self) -> Any:
        return lambda x, y, place=self.chain.space.position: abs(place(x) - place(y))

    @cached_property
    def coupling(self) -> Any:
        return em.independent_coupling(self.chain, pairs=[(self.x, self.y)])

    @cached_property
    def mapping(self) -> Any:
        return em.random_mapping(self.chain)

    @cached_property
    def path(self) -> Any:
        return em.simulate(self.chain, 1000, self.start, seed=1)

    @cached_property
    def flow(self) -> Any:
        return em.current_flow(self.graph, self.source, self.sink)

    @cached_property
    def rows(self) -> Any:
        return {x: self.chain.step(x) for x in self.states}

    def file(self, suffix: str) -> Path:
        path = self.folder / f"chain.{suffix}"
        em.write(em.Chain.from_graph(nx.convert_node_labels_to_integers(self.graph)), path)
        return path


Prepare = Callable[[Arguments], Call]


def by_parameter_names(function: Any, *optional: str, **fixed: Any) -> Prepare:
    parameters = inspect.signature(function).parameters.values()
    names = [p.name for p in parameters if p.default is p.empty or p.name in optional]
    return lambda a: partial(function, **{name: getattr(a, name) for name in names}, **fixed)


def command(*words: Any) -> Call:
    return partial(subprocess.run, [*EXACTMIX, *map(str, words)], capture_output=True, check=True)


def containers() -> dict[str, Prepare]:
    import pandas as pd
    from scipy.sparse import csr_array

    def lists(a: Arguments) -> list[list[Any]]:
        return [[row.get(y, 0) for y in a.states] for row in a.rows.values()]

    weights = em.Chain.from_weights
    return {
        "Chain(dict)": lambda a: partial(em.Chain, a.rows),
        "Chain(lists)": lambda a: partial(em.Chain, lists(a)),
        "Chain(strings)": lambda a: partial(em.Chain, [list(map(str, row)) for row in lists(a)]),
        "Chain(sympy)": lambda a: partial(em.Chain, a.chain.to_sympy()),
        "Chain.from_weights(numpy)": lambda a: partial(weights, a.chain.to_numpy()),
        "Chain.from_weights(scipy)": lambda a: partial(weights, csr_array(a.chain.to_numpy())),
        "Chain.from_weights(pandas)": lambda a: partial(weights, pd.DataFrame(a.chain.to_numpy())),
        "Chain.from_graph": lambda a: partial(em.Chain.from_graph, a.graph),
        "Chain.from_rule": lambda a: partial(em.Chain.from_rule, a.start, a.rows.get),
        "Chain.to_numpy": lambda a: a.chain.to_numpy,
        "Chain.to_sympy": lambda a: a.chain.to_sympy,
        "Chain.to_networkx": lambda a: a.chain.to_networkx,
    }


def files_and_commands() -> dict[str, Prepare]:
    def reading(suffix: str, a: Arguments) -> Call:
        return partial(em.read, a.file(suffix))

    return {
        **{f"read({kind})": partial(reading, kind) for kind in ("csv", "json", "drn", "tra")},
        "write": lambda a: partial(em.write, a.chain, a.folder / "written.json"),
        "exactmix analyze": lambda a: command("analyze", a.file("json")),
        "exactmix check": lambda a: command("check", "--chain", a.file("json")),
        "exactmix table": lambda a: command("table", a.file("json"), "distance", "--t", "0..20"),
        "exactmix plot": lambda a: command(
            "plot", "distance", a.file("json"), "-o", a.folder / "plot.png"
        ),
    }


def all_cases() -> tuple[dict[str, Prepare], list[str]]:
    """Return the cases by name, and the public functions that take nothing made from a graph."""
    cases: dict[str, Prepare] = {
        "distance(start)": by_parameter_names(em.distance, "start"),
        "distance(separation)": by_parameter_names(em.distance, metric="separation"),
        "mixing_time(start)": by_parameter_names(em.mixing_time, "start"),
        "mixing_time(l2)": by_parameter_names(em.mixing_time, metric="l2"),
        "mixing_time(continuous)": lambda a: partial(em.mixing_time, em.continuous_time(a.chain)),
        "expected_distance": lambda a: partial(
            em.expected_distance, a.coupling, a.metric, 5, (a.x, a.y)
        ),
        "expected_reward": by_parameter_names(em.expected_reward, "target"),
        "expected_rewards": by_parameter_names(em.expected_rewards, discount="9/10"),
        "expected_visits": by_parameter_names(em.expected_visits, "target"),
        "green_function": by_parameter_names(em.green_function, "target"),
        "exit_distribution": lambda a: partial(em.exit_distribution, a.chain, a.x, a.states[-3:]),
        "edge_measure": lambda a: partial(em.edge_measure, a.chain, a.subset),
        "glauber": lambda a: partial(em.glauber, {divmod(i, 10): 1 + i for i in range(len(a.f))}),
        "maximum_likelihood_chain": lambda a: partial(em.maximum_likelihood_chain, a.path),
        "transition_counts": lambda a: partial(em.transition_counts, a.path),
        "table": lambda a: partial(em.table, a.chain, ["distance"], t=range(20)),
        **containers(),
        **files_and_commands(),
    }
    known = set(dir(Arguments(nx.path_graph(2), Path())))
    left_out = []
    for prefix, module in ("", em), ("plots.", em.plots):
        for name in module.__all__:
            function = getattr(module, name)
            if not inspect.isfunction(function) or prefix + name in {*cases, "read"}:
                continue
            parameters = inspect.signature(function).parameters.values()
            needed = {p.name for p in parameters if p.default is p.empty}
            if needed <= known and needed - {"x", "y", "source", "values"}:
                cases[prefix + name] = by_parameter_names(function)
            else:
                left_out.append(prefix + name)
    return cases, left_out


def read_all(result: Any) -> None:
    """Read every entry of a result, and ten digits of a real number, as these can be deferred."""
    if isinstance(result, em.Real):
        em.format(result, digits=10)
    elif isinstance(result, Mapping | em.Vector | em.Matrix):
        read_all(list(result.values()))
    elif isinstance(result, list | tuple) and not {em.Rational, int} >= set(map(type, result)):
        for part in result:
            read_all(part)
