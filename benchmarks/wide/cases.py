"""A call of each public function and command, with arguments made from one graph."""

import inspect
import os
from collections.abc import Callable, Mapping
from contextlib import redirect_stderr, redirect_stdout
from fractions import Fraction
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any

import networkx as nx

import exactmix as em
from exactmix.analyses.registry import QUANTITIES
from exactmix.cli.app import app
from exactmix.cli.plot import Kind
from tests.budget import calls as tiny

Call = Callable[[], Any]
EXAMPLES = Path(__file__).parents[2] / "examples"


class Arguments:
    """A value for each name that a parameter has in the library."""

    t = horizon = steps = 12
    order = k = length = particles = 2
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
        self.law = self.mu

    def in_continuous_time(self) -> "Arguments":
        """Take the weights as rates. Each case has its own process, and so its own copy."""
        rates = {x: {} for x in self.states}
        for x, y, weight in self.graph.to_directed().edges(data="weight", default=1):
            if x != y:
                rates[x][y] = Fraction(weight)
        self.chain = self.other = em.RateChain(rates)
        self.chains = [self.chain] * 2
        return self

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
        moves = em.jump_chain(self.chain) if self.chain.is_continuous else self.chain
        return em.simulate(moves, 1000, self.start, seed=1)

    @cached_property
    def flow(self) -> Any:
        return em.current_flow(self.graph, self.source, self.sink)

    @cached_property
    def rows(self) -> Any:
        return {x: self.chain.step(x) for x in self.states}

    def file(self, suffix: str) -> Path:
        path = self.folder / f"chain.{suffix}"
        chain = em.Chain.from_graph(nx.convert_node_labels_to_integers(self.graph))
        if suffix in ("csv", "json"):
            em.write(chain, path)
            return path
        rows = {x: sorted(chain.step(x).items()) for x in chain.states}
        if suffix == "tra":
            lines = [f"{x} {y} {p}" for x, row in rows.items() for y, p in row]
            lines.insert(0, f"{chain.size} {len(lines)}")
        else:
            lines = ["@type: DTMC", "@nr_states", str(chain.size), "@model"]
            for x, row in rows.items():
                lines += [f"state {x}", "action 0", *(f"{y} : {p}" for y, p in row)]
        path.write_text("\n".join(lines) + "\n")
        return path


Prepare = Callable[[Arguments], Call]


def by_parameter_names(function: Any, *optional: str, **fixed: Any) -> Prepare:
    parameters = inspect.signature(function).parameters.values()
    names = [p.name for p in parameters if p.default is p.empty or p.name in optional]
    return lambda a: partial(function, **{name: getattr(a, name) for name in names}, **fixed)


def command(*words: Any) -> Call:
    # Workers would be beyond the cap on time.
    words += ("--jobs=1",) * (words[0] in ("check", "prove", "probe", "search"))

    def run() -> None:
        with open(os.devnull, "w") as sink, redirect_stdout(sink), redirect_stderr(sink):
            app(list(map(str, words)), standalone_mode=False)

    return run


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

    def plotting(kind: str, a: Arguments) -> Call:
        ends = ["--start=0", "--target=1"] * (kind in ("hitting-time", "probabilities"))
        return command("plot", kind, a.file("json"), *ends, "-o", a.folder / "plot.png")

    return {
        **{f"read({kind})": partial(reading, kind) for kind in ("csv", "json", "drn", "tra")},
        "write": lambda a: partial(em.write, a.chain, a.folder / "written.json"),
        "exactmix analyze": lambda a: command("analyze", a.file("json")),
        "exactmix check": lambda a: command("check", "--chain", a.file("json")),
        "exactmix table": lambda a: command("table", a.file("json"), "-q", "distance", "--t=0..12"),
        **{f"exactmix plot({kind})": partial(plotting, kind) for kind in Kind if kind != "cutoff"},
    }


def on_numbers() -> dict[str, Prepare]:
    """Cases that use only the size of the graph."""
    cube, ruin = em.families.hypercube, em.families.gamblers_ruin

    def lazy_cube(n: int) -> Any:
        return em.lazy(cube(n))

    def trees() -> Any:
        return map(em.Chain.from_graph, em.all_trees(15, 2))

    def long(size: int) -> Fraction:
        return Fraction(3**size + 1, 2**size + 1)

    def first_failure(size: int) -> Any:
        conjectures = em.catalogue(EXAMPLES / "conjecture.py")
        statement = conjectures["round_trips_are_bounded_by_the_diameter"]
        return em.search(statement, islice(em.all_graphs(7), size))

    of_a_number = [
        "cos",
        "exact",
        "format",
        "latex",
        "log",
        "normal_cdf",
        "shorten",
        "sin",
        "sqrt",
        "tanh",
    ]
    calls: dict[str, Callable[[int], Any]] = {
        **{name: lambda n, name=name: getattr(em, name)(long(n) % 7) for name in of_a_number},
        "exp": lambda n: em.exp(long(n) % 7),
        "root_of_unity": lambda n: em.root_of_unity(1, n) + em.root_of_unity(2, n),
        "maximum": lambda n: em.maximum(map(em.sqrt, range(n))),
        "minimum": lambda n: em.minimum(map(em.cos, range(n))),
        "decide_inequality": lambda n: em.decide_inequality(f"(1 - p)**{n}", f"1/(1 + {n}*p)"),
        "is_identity": lambda n: em.is_identity(f"(1 - p**2)**{n}", f"(1-p)**{n} * (1+p)**{n}"),
        "guess_formula": lambda n: em.guess_formula([2**k + k**3 for k in range(n)]),
        "fourier_upper_bound": lambda n: em.fourier_upper_bound({0: "1/2", 1: "1/2"}, n, n),
        "hamming_distance": lambda n: em.hamming_distance((0,) * n, (1,) * n),
        "wilson_bound": lambda n: em.wilson_bound(
            em.lazy(em.families.ehrenfest(n)), lambda k: 2 * k - n
        ),
        "check_structure": lambda n: em.check_structure(cube(n.bit_length())),
        "cutoff_study": lambda n: em.cutoff_study(lazy_cube, [n]),
        "cutoff_profile": lambda n: em.cutoff_profile(lazy_cube, [n], [-1, 0, 1]),
        "weak_l2_cutoff": lambda n: em.weak_l2_cutoff(lazy_cube, [n]),
        "plots.cutoff": lambda n: em.plots.cutoff(lazy_cube, [n]),
        "all_chains": lambda n: list(islice(em.all_chains(4), n)),
        "all_graphs": lambda n: list(islice(em.all_graphs(7), n)),
        "all_trees": lambda n: list(islice(em.all_trees(15), n)),
        "read_graph6": lambda n: list(em.read_graph6([b"G?zTb_"] * n)),
        "maximize": lambda n: em.maximize(em.kemeny_constant, islice(trees(), n)),
        "minimize": lambda n: em.minimize(em.spectral_gap, islice(em.all_graphs(7), n)),
        "search": first_failure,
        "tidy": lambda n: em.tidy(em.hitting_time(ruin(n // 10 + 2, "p"), 1, {0, n // 10 + 2})),
        "families.birth_and_death": lambda n: em.families.birth_and_death(
            ["1/3"] * n + [0], [0] + ["1/2"] * n
        ),
        "families.coin_pattern": lambda n: em.families.coin_pattern("HT" * n).matrix,
        "families.group_walk": lambda n: em.spectral_gap(
            em.families.group_walk([1, 7, n - 1, n - 7], lambda g, h: (g + h) % n)
        ),
        "hitting_time(symbolic)": lambda n: em.hitting_time(ruin(n, "p"), n // 2, {0, n}),
        "hitting_time(irrational)": lambda n: em.hitting_time(ruin(n, em.exp(-1)), n // 2, {0, n}),
        "mixing_time(irrational)": lambda n: em.mixing_time(em.families.segment(n, em.exp(-1))),
    }
    return {
        **{name: lambda a, f=call: partial(f, a.chain.size) for name, call in calls.items()},
        "exactmix search": lambda a: command("search", EXAMPLES / "conjecture.py", "--graphs=5"),
        "exactmix prove": lambda a: command("prove", "cycle-identity", "--max-states=3"),
        "exactmix probe": lambda a: command("probe", "cycle-identity", "--effort=quick"),
    }


def families() -> dict[str, Prepare]:
    """List the first member with at least as many states as the graph, of each plain family."""

    def prepare(family: Any, takes_graph: bool, a: Arguments) -> Call:
        needs_beta = "beta" in inspect.signature(family).parameters
        member = partial(family, beta="1/3") if needs_beta else family
        build = (lambda n: member(nx.path_graph(n))) if takes_graph else member
        n = 3
        while not takes_graph and build(n).size < a.chain.size:
            n += 1 + n // 8
        return lambda: build(a.chain.size.bit_length() if takes_graph else n).matrix

    cases: dict[str, Prepare] = {}
    for name in em.families.__all__:
        signature = inspect.signature(family := getattr(em.families, name))
        needed = [p.name for p in signature.parameters.values() if p.default is p.empty]
        if len(needed) == 1 and needed != ["steps"] and "Chain" in str(signature.return_annotation):
            cases[f"families.{name}"] = partial(prepare, family, needed == ["graph"])
    return cases


def by_shape() -> dict[str, Prepare]:
    """Return the cases whose arguments are made from the graph."""
    cases: dict[str, Prepare] = {
        "distance(start)": by_parameter_names(em.distance, "start"),
        "distance(separation)": by_parameter_names(em.distance, metric="separation"),
        "mixing_time(start)": by_parameter_names(em.mixing_time, "start"),
        "mixing_time(l2)": by_parameter_names(em.mixing_time, metric="l2"),
        "mixing_time(continuous)": lambda a: partial(em.mixing_time, em.continuous_time(a.chain)),
        "expected_distance": lambda a: partial(
            em.expected_distance, a.coupling, a.metric, 5, (a.x, a.y)
        ),
        "maximal_coupling": lambda a: partial(em.maximal_coupling, a.chain, a.x, a.y, 3),
        "expected_reward": by_parameter_names(em.expected_reward, "target"),
        "expected_rewards": by_parameter_names(em.expected_rewards, discount="9/10"),
        "expected_visits": by_parameter_names(em.expected_visits, "target"),
        "green_function": by_parameter_names(em.green_function, "target"),
        "exit_distribution": lambda a: partial(
            em.exit_distribution, a.chain, a.x, set(a.states[-3:])
        ),
        "edge_measure": lambda a: partial(em.edge_measure, a.chain, a.subset),
        "glauber": lambda a: partial(em.glauber, {divmod(i, 10): 1 + i for i in range(len(a.f))}),
        "maximum_likelihood_chain": lambda a: partial(em.maximum_likelihood_chain, a.path),
        "transition_counts": lambda a: partial(em.transition_counts, a.path),
        "table": lambda a: partial(em.table, a.chain, ["distance"], t=range(20)),
        "explain": lambda a: partial(em.explain, em.hitting_time, a.chain, a.x, a.y),
        "prove_decay": lambda a: partial(em.prove_decay, a.other, len(a.f), "999/1000"),
        "jump_chain": lambda a: partial(em.jump_chain, a.in_continuous_time().chain),
        "check": lambda a: partial(em.check, "cycle-identity", chain=a.chain),
        "doob_transform": lambda a: partial(
            em.doob_transform, a.chain, em.hitting_probabilities(a.chain, a.y)
        ),
        "heat_kernel(entry)": lambda a: lambda: em.heat_kernel(a.chain, 12)[a.x, a.y],
        "plots.probabilities": lambda a: partial(em.plots.probabilities, a.chain, a.x, 30, [a.y]),
        **containers(),
        **files_and_commands(),
    }
    known = set(dir(Arguments(nx.path_graph(2), Path())))
    for name, function in public_functions().items():
        parameters = inspect.signature(function).parameters.values()
        needed = {p.name for p in parameters if p.default is p.empty}
        fits = needed <= known and needed - {"x", "y", "source", "values"}
        fits = fits and name not in ("read", "check_structure")
        # A family on a graph of these sizes has too many states to list.
        if fits and not (name.startswith("families.") and "graph" in needed):
            cases.setdefault(name, by_parameter_names(function))
    for name, prepare in list(cases.items()):
        entry = QUANTITIES.get(name.partition("(")[0])
        if entry and entry.takes_rates and "continuous" not in name:
            cases[f"{name}(rates)"] = lambda a, prepare=prepare: prepare(a.in_continuous_time())
    until_hit = by_parameter_names(em.expected_rewards, "target")
    cases["expected_rewards(rates)"] = lambda a: until_hit(a.in_continuous_time())
    return cases


def shapeless() -> dict[str, Prepare]:
    """Return the other cases. A function that has no case yet gets the tests' small arguments."""

    def small(function: Any, _: Arguments) -> Call:
        return partial(tiny.call, function, tiny.good_arguments(function.__name__, function))

    cases = on_numbers() | families()
    timed = {name.partition("(")[0] for name in by_shape() | cases}
    rest = {name: f for name, f in public_functions().items() if name not in timed}
    return cases | {f"{name}(small)": partial(small, f) for name, f in rest.items()}


def public_functions() -> dict[str, Any]:
    modules = {"": em, "families.": em.families, "plots.": em.plots}
    return {
        prefix + name: getattr(module, name)
        for prefix, module in modules.items()
        for name in module.__all__
        if inspect.isfunction(getattr(module, name))
    }


def parts_of(result: Any) -> Any:
    """Split a result into what a user reads one by one: a curve's points, or some matrices."""
    if isinstance(result, Mapping) and not isinstance(result, dict | em.Vector | em.Matrix):
        return list(result.values())
    return result if isinstance(result, list) and len(result) < 100 else [result]


def read_all(result: Any) -> None:
    """Read every entry of a result, and ten digits of a real number, as these can be deferred."""
    if isinstance(result, em.Real):
        em.format(result, digits=10)
    elif isinstance(result, Mapping | em.Vector | em.Matrix):
        read_all(list(result.values()))
    elif isinstance(result, list | tuple) and not {em.Rational, int} >= set(map(type, result)):
        for part in result:
            read_all(part)
