import random

import networkx as nx
import pytest

import exactmix as em
from exactmix.analyses.mixing.quantities import sketched_distances


@pytest.mark.parametrize("metric", ["tv", "separation", "l2", "linf", "pairwise"])
def test_a_sketch_is_close_to_the_exact_curve_far_into_its_tail(metric):
    graph, rng = nx.wheel_graph(20), random.Random(2)
    nx.set_edge_attributes(graph, {edge: rng.randint(1, 99) for edge in graph.edges}, "weight")
    walk = em.Chain.from_graph(graph)
    sketch = sketched_distances(walk, range(0, 241, 3), None, metric)
    assert float in map(type, sketch) and sketch[-1] < 1e-15
    for t in (0, 3, 30, 120, 240):
        exact = float(em.distance(walk, t, metric=metric))
        assert sketch[t // 3] == pytest.approx(exact, rel=1.01e-4, abs=0)
