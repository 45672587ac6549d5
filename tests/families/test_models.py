import itertools
from fractions import Fraction

import networkx as nx
import pytest

import exactmix as em
from exactmix import families
from tests.families.plain import by_rule, entries, heat_bath, normalised, symmetric_metropolis

GRAPHS = [
    nx.empty_graph(1),
    nx.empty_graph(2),
    nx.path_graph("bca"),
    nx.cycle_graph(4),
    nx.lollipop_graph(3, 1),
]


def configurations(graph, values):
    """Yield each configuration with the pairs of values on the edges."""
    for x in itertools.product(values, repeat=len(graph)):
        at = dict(zip(graph, x))
        yield x, [(at[v], at[w]) for v, w in graph.edges()]


def one_site(values):
    return lambda x: [(*x[:v], c, *x[v + 1 :]) for v in range(len(x)) for c in values(x[v])]


@pytest.mark.parametrize("graph", [*GRAPHS, nx.MultiGraph([(0, 1), (0, 1), (1, 2), (2, 2)])])
@pytest.mark.parametrize("base", [1, 2, Fraction(2, 3)])
def test_ising_chains_come_from_the_gibbs_law(graph, base):
    weights = {
        x: Fraction(base) ** sum(a * b for a, b in pairs)
        for x, pairs in configurations(graph, (-1, 1))
    }
    beta = em.log(base)
    assert dict(families.ising_gibbs(graph, beta)) == normalised(weights)
    assert entries(families.ising_glauber(graph, beta)) == heat_bath(weights)
    flips = one_site(lambda spin: [-spin])
    assert entries(families.ising_metropolis(graph, beta)) == symmetric_metropolis(weights, flips)
    symbolic = families.ising_glauber(graph, q="q")
    if symbolic.parameters:
        assert symbolic.subs({"q": base**2}) == families.ising_glauber(graph, beta)


def test_ising_at_an_irrational_q():
    graph = nx.cycle_graph(4)
    chain = families.ising_glauber(graph, beta="1/4")
    assert chain[(1, 1, 1, -1), (1, 1, 1, 1)] == (1 + em.tanh(Fraction(1, 2))) / 8
    assert em.stationary(chain) == families.ising_gibbs(graph, "1/4")
    assert chain == em.glauber(families.ising_gibbs(graph, 0.25))


def test_ising_with_even_degrees_is_rational_when_q_squared_is():
    chain = families.ising_glauber(nx.cycle_graph(3), em.log(3) / 4)
    assert chain.matrix.is_rational and chain[(1, 1, 1), (1, 1, -1)] == Fraction(1, 12)


def test_edge_weights_scale_beta():
    plain, weighted = nx.path_graph(3), nx.path_graph(3)
    nx.set_edge_attributes(weighted, "3/2", "weight")
    assert families.ising_glauber(weighted, 2) == families.ising_glauber(plain, 3)
    assert families.ising_glauber(weighted, 2, weight=None) == families.ising_glauber(plain, 2)


@pytest.mark.parametrize("graph", GRAPHS)
@pytest.mark.parametrize("colors", [3, 4])
def test_colouring_chains(graph, colors):
    proper = {
        x: 1 for x, pairs in configurations(graph, range(colors)) if all(a != b for a, b in pairs)
    }
    assert dict(families.coloring_gibbs(graph, colors)) == normalised(proper)
    assert entries(families.coloring_glauber(graph, colors)) == heat_bath(proper)
    offers = one_site(lambda _: range(colors))
    expected = symmetric_metropolis(proper, offers)
    assert entries(families.coloring_metropolis(graph, colors)) == expected


@pytest.mark.parametrize("graph", [*GRAPHS, nx.Graph([(0, 1), (1, 1), (1, 2)])])
@pytest.mark.parametrize("fugacity", [Fraction(1, 3), 1, 5])
def test_hardcore_chains(graph, fugacity):
    weights = {
        x: fugacity ** sum(x) for x, pairs in configurations(graph, (0, 1)) if (1, 1) not in pairs
    }
    assert dict(families.hardcore_gibbs(graph, fugacity)) == normalised(weights)
    assert entries(families.hardcore_glauber(graph, "x").subs({"x": fugacity})) == heat_bath(
        weights
    )
    expected = symmetric_metropolis(weights, one_site(lambda _: (0, 1)))
    assert entries(families.hardcore_metropolis(graph, fugacity)) == expected


def test_fugacity_zero_empties_the_graph():
    graph = nx.path_graph(3)
    assert em.stationary(families.hardcore_glauber(graph, 0)) == families.hardcore_gibbs(graph, 0)


def test_only_the_allowed_configurations_count_towards_the_limit():
    assert families.hardcore_glauber(nx.complete_graph(60)).size == 61
    assert families.coloring_glauber(nx.path_graph(60), 2).size == 2
    with em.limits(states=1000), pytest.raises(em.TooLarge):
        families.coloring_glauber(nx.path_graph(60), 3)
    with pytest.raises(em.TooLarge):
        families.ising_glauber(nx.path_graph(60), 1)


@pytest.mark.parametrize("n", [1, 2, 5])
def test_east_model(n):
    states = [(*x, 1) for x in itertools.product((0, 1), repeat=n)]
    assert entries(families.east(n)) == by_rule(
        states,
        lambda x: [((*x[:k], x[k] ^ x[k + 1], *x[k + 1 :]), Fraction(1, n)) for k in range(n)],
    )


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: families.ising_glauber(nx.path_graph(2)), "either"),
        (lambda: families.ising_glauber(nx.path_graph(2), 1, q=2), "either"),
        (lambda: families.ising_glauber(nx.path_graph(2), "b"), 'q="q"'),
        (lambda: families.ising_glauber(nx.path_graph(2), q=0), "q must be positive"),
        (lambda: families.ising_glauber(4, 1), "networkx graph"),
        (lambda: families.ising_glauber(nx.DiGraph([(0, 1)]), 1), "undirected"),
        (lambda: families.coloring_glauber(nx.complete_graph(4), 3), "no proper colouring"),
        (lambda: families.coloring_glauber(nx.cycle_graph(1), 3), "no proper colouring"),
        (lambda: families.hardcore_glauber(nx.path_graph(2), -1), "fugacity must be"),
        (lambda: families.hardcore_metropolis(nx.path_graph(2), "x"), "needs a value"),
    ],
)
def test_bad_models_are_named(call, cause):
    with pytest.raises(em.ExactmixError, match=cause):
        call()
