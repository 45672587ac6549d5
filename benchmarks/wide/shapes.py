"""Graphs of many shapes, each of about a given size, and the same on every run."""

import math
import random
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import networkx as nx


def weighted(graph: Any, weight: Callable[[random.Random], Any]) -> Any:
    rng = random.Random(1)
    nx.set_edge_attributes(graph, {edge: weight(rng) for edge in graph.edges}, "weight")
    return graph


def rewired_ring(size: int) -> Any:
    return nx.connected_watts_strogatz_graph(size, 4, 0.2, seed=2)


def directed(size: int) -> Any:
    graph = nx.gnm_random_graph(size, 2 * size, seed=2, directed=True)
    nx.add_cycle(graph, range(size))
    return weighted(graph, lambda rng: rng.randint(1, 9))


def absorbing(size: int) -> Any:
    graph = directed(size)
    graph.remove_edges_from(list(graph.out_edges([size // 2, size - 1])))
    return graph


def nearly_decomposable(size: int) -> Any:
    half = size // 2
    graph = nx.disjoint_union(rewired_ring(half), rewired_ring(half))
    graph.add_edge(half - 1, half, weight=Fraction(1, 10**12))
    return graph


def birth_and_death(size: int) -> Any:
    graph = nx.path_graph(size).to_directed()
    graph.add_edges_from((x, x) for x in range(size))
    return weighted(graph, lambda rng: rng.randint(1, 9))


def with_loops(graph: Any) -> Any:
    graph.add_edges_from((x, x) for x in list(graph))
    return graph


SHAPES: dict[str, Callable[[int], Any]] = {
    "fractions": lambda n: weighted(
        rewired_ring(n), lambda rng: Fraction(rng.randint(1, 10**6), rng.randint(1, 10**6))
    ),
    "floats": lambda n: weighted(rewired_ring(n), lambda rng: rng.random()),
    "directed": directed,
    "absorbing": absorbing,
    "dense": lambda n: weighted(nx.complete_graph(n, nx.DiGraph), lambda rng: rng.randint(1, 99)),
    "star": lambda n: with_loops(nx.star_graph(n - 1)),
    "lollipop": lambda n: nx.lollipop_graph(n // 2, n // 2),
    "cube": lambda n: with_loops(nx.hypercube_graph(round(math.log2(n)))),
    "torus": lambda n: with_loops(nx.grid_2d_graph(math.isqrt(n), math.isqrt(n), periodic=True)),
    "decomposable": nearly_decomposable,
    "line": birth_and_death,
}
