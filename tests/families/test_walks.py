import itertools
import math
import pickle
from fractions import Fraction

import networkx as nx
import pytest
import sympy

import exactmix as em
from exactmix import families
from tests import reference
from tests.families.plain import by_rule, dense, entries

HALF, THIRD = Fraction(1, 2), Fraction(1, 3)
BIASES = [0, THIRD, HALF, 1, Fraction(1, 10**30)]


@pytest.mark.parametrize("n", [1, 2, 3, 6])
@pytest.mark.parametrize("p", BIASES)
def test_walks_on_a_line_follow_their_definitions(n, p):
    def coin(up, down):
        return [(up, p), (down, 1 - p)]

    line = range(n + 1)
    assert entries(families.gamblers_ruin(n, p)) == by_rule(
        line, lambda k: coin(k + 1, k - 1) if 0 < k < n else [(k, 1)]
    )
    assert entries(families.segment(n, p)) == by_rule(
        line, lambda k: coin(min(k + 1, n), max(k - 1, 0))
    )
    assert entries(families.reflecting_segment(n, p)) == by_rule(
        line, lambda k: coin(k + 1 if k < n else n - 1, abs(k - 1))
    )


@pytest.mark.parametrize("n", [1, 2, 5])
def test_urns_and_coupons(n):
    line = range(n + 1)
    assert entries(families.ehrenfest(n)) == by_rule(
        line, lambda k: [(k - 1 if ball < k else k + 1, Fraction(1, n)) for ball in range(n)]
    )
    assert entries(families.holding_ehrenfest(n)) == by_rule(
        line, lambda k: [(k + (ball > k) - (ball < k), Fraction(1, n + 1)) for ball in line]
    )
    mean = reference.hitting_times(dense(families.coupon_collector(n)), {n})[0]
    assert mean == sum(Fraction(n, k) for k in range(1, n + 1))


def test_birth_and_death_has_the_product_form():
    up, down = [HALF, THIRD, Fraction(1, 5)], [Fraction(1, 4), Fraction(2, 3), 1]
    weights = [math.prod(a / b for a, b in zip(up[:k], down[:k])) for k in range(4)]
    chain = families.birth_and_death(up, down)
    assert [reference.stationary(dense(chain))] == reference.normalise([weights])
    assert families.birth_and_death([], []).states == (0,)


# The largest sizes take the vectorised route, where steps coincide too.
@pytest.mark.parametrize("n", [1, 2, 3, 8, 700, 1023])
@pytest.mark.parametrize("a", [0, 1, 2, -3])
def test_affine_chains(n, a):
    for law in (
        {-1: THIRD, 0: THIRD, 1: THIRD},
        {0: Fraction(1, 6), n: THIRD, 5: HALF, 7: 0},
        {1: Fraction(1, 10**30), 2: HALF, 3: HALF - Fraction(1, 10**30)},
    ):
        expected = by_rule(range(n), lambda x, law=law: [((a * x + b) % n, law[b]) for b in law])
        assert entries(families.chung_diaconis_graham(n, a, law)) == expected


def test_cycles():
    assert families.cycle(2).step(0) == {1: 1}
    assert families.cycle(1).step(0) == {0: 1}
    assert families.cycle(900, 1).step(899) == {0: 1}
    assert families.cycle(6, hold=HALF) == em.lazy(families.cycle(6))
    assert families.cycle(6, hold=THIRD) == families.cyclic_walk(6)
    assert families.cyclic_walk(5, [1, 1, -1]) == families.cycle(5, "2/3")
    assert families.two_jump_cycle(3).step(8) == {0: HALF, 2: HALF}


@pytest.mark.parametrize(("n", "d"), [(1, 2), (2, 3), (3, 1), (4, 3), (25, 2)])
def test_torus(n, d):
    def step(x):
        for k, move in itertools.product(range(d), (1, -1)):
            yield (*x[:k], (x[k] + move) % n, *x[k + 1 :]), Fraction(1, 2 * d)

    assert entries(families.torus(n, d)) == by_rule(itertools.product(range(n), repeat=d), step)


@pytest.mark.parametrize("n", [1, 2, 5])
def test_graph_walks(n):
    assert families.path(n) == em.Chain.from_graph(nx.path_graph(n))
    assert families.star(n).size == families.complete(n).size == n
    assert families.tree(n - 1, 1) == families.path(n)
    assert families.tree(min(n - 1, 1), max(n - 1, 1)) == families.star(n)
    assert families.tree(n, 3).size == (3 ** (n + 1) - 1) // 2


@pytest.mark.parametrize("n", [2, 3, 5])
def test_glued_complete_graphs(n):
    chain = families.glued_complete_graphs(n)
    assert chain.step(0) == dict.fromkeys(range(2 * n - 1), Fraction(1, 2 * n - 1))
    assert reference.hitting_times(dense(chain), {0})[1:] == [2 * n - 1] * (2 * n - 2)
    assert em.is_doubly_stochastic(chain)


@pytest.mark.parametrize(("n", "d"), [(3, 1), (3, 2), (4, 2), (2, 3)])
def test_glued_tori_are_a_torus_on_each_side(n, d):
    chain = families.glued_tori(n, d)
    assert chain.size == 2 * n**d - 1
    assert em.lump(chain, lambda x: x[1:]) == families.torus(n, d)
    side = [x for x in chain.states if x[0] == 1]
    assert em.bottleneck_ratio(em.lazy(chain), side) == Fraction(1, 2 * (n**d - 1))


@pytest.mark.parametrize("p", [HALF, THIRD])
def test_the_wait_for_a_pattern_is_the_sum_over_its_overlaps(p):
    for length in range(1, 5):
        for word in map("".join, itertools.product("HT", repeat=length)):
            borders = [word[:k] for k in range(1, length + 1) if word.endswith(word[:k])]
            mean = sum(1 / (p ** w.count("H") * (1 - p) ** w.count("T")) for w in borders)
            chain = families.coin_pattern(word, p)
            assert reference.hitting_times(dense(chain), {length})[0] == mean


def test_several_patterns_over_another_alphabet():
    words, law = ["abab", "bac", "cc", "aab"], {"a": HALF, "b": THIRD, "c": Fraction(1, 6)}
    chain = families.coin_pattern(words, law)

    def step(x):
        for letter, p in law.items():
            endings = [y for y in chain.states if (x + letter).endswith(y)]
            yield x if x in words else max(endings, key=len), p

    assert entries(chain) == by_rule(chain.states, step)


def test_pak_has_the_distance_of_the_example_on_the_whole_cube():
    cube = em.lazy(families.torus(2, 4))
    scale = math.ceil(em.sqrt(em.relaxation_time(cube) * em.mixing_time(cube)))
    whole = dense(em.with_restarts(cube, Fraction(1, scale)))
    for t in range(4):
        assert em.distance(families.pak(4), t) == reference.distance(whole, t)
        assert reference.distance(whole, t) == (1 - Fraction(1, scale)) ** t * em.distance(cube, t)


@pytest.mark.parametrize(
    "family",
    [
        families.cycle,
        families.gamblers_ruin,
        families.segment,
        families.reflecting_segment,
        families.uniform_refresh,
        lambda n, p: families.two_state(p, THIRD),
        lambda n, p: families.coin_pattern("HTH", p),
    ],
)
def test_a_symbol_can_be_given_its_value_later(family):
    chain = family(4, "p")
    assert chain == family(4, sympy.Symbol("p")) == pickle.loads(pickle.dumps(chain))
    for p in (0, THIRD, 1):
        assert chain.subs({"p": p}) == family(4, p)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: families.cycle(0), "n must be at least 1"),
        (lambda: families.cycle(2.5), "whole number"),
        (lambda: families.cycle(4, 2), "p is a probability"),
        (lambda: families.cycle(4, hold=None), "hold: None is not a number"),
        (lambda: families.two_state("1/2", -1), "q is a probability"),
        (lambda: families.birth_and_death([1], [1, 1]), "1 entries and down has 2"),
        (lambda: families.birth_and_death([1, "2/3"], ["1/2", 1]), "from state 1.*7/6"),
        (lambda: families.birth_and_death({0: 1}, {1: 1}), "up must be a list"),
        (lambda: families.birth_and_death(3, 4), "up must be a collection"),
        (lambda: families.cyclic_walk(4, {1: "1/3"}), "add up to 1/3"),
        (lambda: families.cyclic_walk(4, []), "steps is empty"),
        (lambda: families.cyclic_walk(4, [0.5]), "a step must be an integer"),
        (lambda: families.coin_pattern("HXT"), "letters 'HT'"),
        (lambda: families.coin_pattern(101), "letters 'HT'"),
        (lambda: families.coin_pattern(["HT", "THT"]), "'THT' contains 'HT'"),
        (lambda: families.pak(4, "1/2"), "at least 1"),
    ],
)
def test_bad_parameters_are_named(call, cause):
    with pytest.raises(em.InvalidInput, match=cause):
        call()


@pytest.mark.parametrize(
    "name",
    [
        "chung_diaconis_graham",
        "complete",
        "coupon_collector",
        "cycle",
        "cycle_type_metropolis",
        "east",
        "ehrenfest",
        "gamblers_ruin",
        "glued_complete_graphs",
        "glued_tori",
        "pak",
        "path",
        "permutation_metropolis",
        "segment",
        "star",
        "torus",
        "tree",
        "two_jump_cycle",
        "uniform_refresh",
    ],
)
@pytest.mark.parametrize("n", [10**7, 10**12, 10**400])
def test_a_huge_size_is_refused_before_listing(name, n):
    with pytest.raises(em.TooLarge):
        getattr(families, name)(n).matrix  # noqa: B018
