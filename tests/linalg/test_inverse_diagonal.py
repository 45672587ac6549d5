import random

import networkx as nx
import pytest
from flint import fmpq

import exactmix as em
from exactmix.linalg.dense_solver import invert_dense
from exactmix.linalg.elimination import inverse_diagonal


@pytest.mark.parametrize("seed", range(20))
def test_the_diagonal_is_that_of_the_dense_inverse_in_any_order(seed):
    rng, size = random.Random(seed), 12
    rows = {
        i: {j: rng.randint(1, 9) for j in [(i + 1) % size, *rng.sample(range(size), seed % 4)]}
        for i in range(size)
    }
    steps = em.Chain.from_weights(rows).matrix.restricted(range(1, size))
    columns, denominator = invert_dense(steps)
    expected = [fmpq(column[k], denominator) for k, column in enumerate(columns)]
    assert inverse_diagonal(steps, rng.sample(range(size - 1), size - 1)) == expected


def test_kemenys_constant_of_a_long_cycle():
    assert 6 * em.kemeny_constant(em.Chain.from_graph(nx.cycle_graph(3000))) == 3000**2 - 1
