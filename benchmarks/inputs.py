"""Inputs that several jobs share. Each is the same on every run."""

import os
import sys
from pathlib import Path
from typing import Any

from benchmarks.job import Unavailable

EXACTMIX = [sys.executable, "-c", "from exactmix.cli.main import main; main()"]
# Row i maps each successor to a whole weight; the chain divides the row by its sum.
Weights = list[dict[int, int]]


def weights_of(graph: Any) -> Weights:
    """Return the rows of the simple random walk on a graph."""
    place = {vertex: i for i, vertex in enumerate(graph)}
    return [{place[other]: 1 for other in graph[vertex]} for vertex in graph]


def chain_of(weights: Weights) -> Any:
    """Return a fresh exactmix chain on the states 0..n-1."""
    import exactmix as em

    return em.Chain.from_weights(dict(enumerate(weights)), states=range(len(weights)))


def small_world(size: int) -> Any:
    """Return a ring lattice of degree 4 with three edges in ten rewired."""
    import networkx as nx

    return nx.connected_watts_strogatz_graph(size, 4, 0.3, seed=1)


def model_file(name: str) -> Path:
    """Return a Storm export of a model from the Quantitative Verification Benchmark Set."""
    path = Path(os.environ.get("EXACTMIX_MODELS", "."), name)
    if not path.is_file():
        raise Unavailable(f"give the folder that holds {name} with --models")
    return path
