import random
from fractions import Fraction as F

import networkx as nx
import pytest

import exactmix as em
from tests import reference


@pytest.mark.parametrize("kind", reference.KINDS)
@pytest.mark.parametrize("n", [1, 2, 3, 4, 6, 8, 26])
def test_structure_agrees_with_the_definitions(kind, n):
    for seed in range(1 if n > 8 else 6):
        p = reference.random_matrix(random.Random(seed), n, kind)
        chain = em.Chain(p)
        closed = reference.closed_classes(p)
        periods = [reference.period(p, i) for i in range(n)]
        assert em.communicating_classes(chain) == reference.classes(p)
        assert em.closed_classes(chain) == closed
        assert em.transient_states(chain) == set(range(n)).difference(*closed)
        assert [em.period(chain, i) for i in range(n)] == periods
        assert em.is_aperiodic(chain) == all(periods[min(members)] == 1 for members in closed)
        pi = [sum(masses) for masses in zip(*reference.stationary_distributions(p))]
        flows = [[pi[i] * p[i][j] for j in range(n)] for i in range(n)]
        assert em.is_reversible(chain) == (all(pi) and flows == list(map(list, zip(*flows))))
        if all(pi):
            backwards = [[flows[j][i] / pi[i] for j in range(n)] for i in range(n)]
            assert em.time_reversal(chain) == em.Chain(backwards)
        held = [[(p[i][j] + (i == j)) / 2 for j in range(n)] for i in range(n)]
        assert em.lazy(chain) == em.Chain(held)


def test_a_reducible_chain_has_a_period_per_class():
    graph = nx.DiGraph(["aa", "ab", "ad", "bc", "cb", "de", "ef", "fd"])
    chain = em.Chain.from_graph(graph)
    assert [em.period(chain, state) for state in "abd"] == [1, 2, 3]
    assert em.cyclic_classes(chain, "e") == [{"e"}, {"f"}, {"d"}]
    assert em.canonical_form(chain).states == tuple("bcdefa")
    assert em.canonical_form(chain).step("a") == dict.fromkeys("abd", F(1, 3))
    with pytest.raises(em.Undefined, match=r"irreducible.*Name a state"):
        em.period(chain)
    with pytest.raises(em.Undefined, match="transient state 'a'"):
        em.time_reversal(chain)


def test_one_absorbing_state_does_not_make_a_chain_absorbing():
    chain = em.Chain.from_graph(nx.DiGraph(["ab", "bc", "ca", "dd"]))
    assert em.absorbing_states(chain) == {"d"}
    assert not em.is_absorbing(chain)
    triangle = em.Chain.from_graph(nx.DiGraph(["ab", "bc", "ca"]))
    assert not em.is_regular(triangle) and em.period(triangle) == 3
    assert em.is_doubly_stochastic(triangle) and not em.is_symmetric(triangle)


def test_monotone_means_ordered_rows():
    assert em.is_monotone(em.Chain([["1/2", "1/2"], ["1/2", "1/2"]]))
    assert not em.is_monotone(em.Chain([["1/2", "1/2"], ["0.500001", "0.499999"]]))


def test_a_graph_in_place_of_a_chain_is_named():
    with pytest.raises(em.InvalidInput, match="from_graph"):
        em.is_irreducible(nx.path_graph(3))
