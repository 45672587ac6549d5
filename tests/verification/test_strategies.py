from fractions import Fraction

import hypothesis
import networkx as nx
import pytest
from hypothesis import given, settings, strategies as st

import exactmix as em
from exactmix import strategies


def is_birth_and_death(chain):
    return all(abs(x - y) <= 1 for x in chain.states for y in chain.step(x))


PROMISES = {
    strategies.chains: [],
    strategies.irreducible_chains: [em.is_irreducible],
    strategies.reversible_chains: [em.is_irreducible, em.is_reversible],
    strategies.lazy_chains: [em.is_irreducible, em.is_lazy],
    strategies.birth_and_death_chains: [em.is_irreducible, is_birth_and_death],
    strategies.absorbing_chains: [em.is_absorbing],
    strategies.doubly_stochastic_chains: [em.is_doubly_stochastic],
    strategies.connected_graphs: [nx.is_connected],
    strategies.distributions: [lambda law: sum(law.values()) == 1 and min(law.values()) >= 0],
}


def size(value):
    return value.size if isinstance(value, em.Chain) else len(value)


@pytest.mark.parametrize("strategy", PROMISES)
@settings(max_examples=30)
@given(st.data(), st.integers(1, 4), st.integers(0, 1))
def test_values_are_valid_by_construction(strategy, data, least, more):
    value = data.draw(strategy(min_states=least, max_states=least + more))
    assert least <= size(value) <= least + more
    assert all(promise(value) for promise in PROMISES[strategy])


@pytest.mark.parametrize("strategy", PROMISES)
def test_sizes_are_checked(strategy):
    with pytest.raises(em.InvalidInput, match="max_states must be at least 3"):
        strategy(min_states=3, max_states=2)


def test_a_failure_is_small_and_can_be_rebuilt():
    @em.statement(requires=[em.is_irreducible])
    def always_reversible(chain):
        return em.equal(em.time_reversal(chain), chain)

    with pytest.raises(AssertionError, match=r"(?s)left: .*right: ") as failure:
        strategies.property_test(always_reversible, strategies.irreducible_chains())()
    names = {"em": em}
    exec(str(failure.value).splitlines()[-1].strip(), names)
    chain = names["chain"]
    assert chain.size == 3 and not em.is_reversible(chain)
    assert all(p.denominator <= 3 for x in chain.states for p in chain.step(x).values())


def test_a_statement_that_never_applies_fails():
    statement = em.statement(requires=[lambda chain: False])(lambda chain: em.equal(1, 1))
    with pytest.raises(hypothesis.errors.Unsatisfiable):
        strategies.property_test(statement, strategies.chains(max_states=1, max_weight=1))()


@em.statement
def degrees_give_the_stationary_law(graph, chain):
    total = 2 * graph.number_of_edges()
    return em.equal(em.stationary(chain), {x: Fraction(d, total) for x, d in graph.degree})


test_the_bridge_is_one_line = strategies.property_test(
    degrees_give_the_stationary_law, max_examples=20
)
