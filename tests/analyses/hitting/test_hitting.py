"""The long run and hitting quantities, against plain computations and published values."""

import math
import pickle
import random
from fractions import Fraction

import networkx as nx
import pytest
import sympy

import exactmix as em
from tests import reference

CASES = [(kind, n, seed) for kind in reference.KINDS for n in (1, 2, 4, 7) for seed in range(3)]


@pytest.fixture(params=CASES, ids=str)
def case(request):
    kind, n, _ = request.param
    rng = random.Random(str(request.param))
    p = reference.random_matrix(rng, n, kind)
    return p, em.Chain(p), set(rng.sample(range(n), rng.randint(0, min(n, 2))))


def test_long_run(case):
    p, chain, _ = case
    extremes = reference.stationary_distributions(p)
    assert [pi.to_list() for pi in em.stationary_distributions(chain)] == extremes
    if len(extremes) == 1:
        assert em.stationary(chain).to_list() == extremes[0]
    else:
        with pytest.raises(em.Undefined, match="stationary_distributions"):
            em.stationary(chain)
    shares = [reference.hitting_probabilities(p, c)[0] for c in reference.closed_classes(p)]
    assert em.long_run_distribution(chain, 0).to_list() == reference.multiply([shares], extremes)[0]


def test_hitting(case):
    p, chain, target = case
    avoid = {0} - target
    assert em.hitting_times(chain, target).to_list() == reference.hitting_times(p, target)
    expected = reference.hitting_probabilities(p, target, avoid)
    assert em.hitting_probabilities(chain, target, avoid).to_list() == expected
    uniform = dict.fromkeys(range(len(p)), Fraction(1, len(p)))
    assert em.hitting_probability(chain, uniform, target, avoid) == sum(expected) / len(p)


def test_all_pairs(case):
    p, chain, _ = case
    states = range(len(p))
    to = [reference.hitting_times(p, {y}) for y in states]
    assert em.hitting_time_matrix(chain).to_lists() == [list(row) for row in zip(*to)]
    assert em.largest_hitting_time(chain) == max(map(max, to))
    assert em.largest_hitting_time(chain, 0) == max(to[0])
    assert em.commute_time(chain, 0, states[-1]) == to[0][-1] + to[-1][0]
    for x in states:
        assert em.return_time(chain, x) == 1 + sum(q * t for q, t in zip(p[x], to[x]) if q)
        assert em.return_time_moment(chain, x, 1) == em.return_time(chain, x)
    if em.is_irreducible(chain):
        pi = reference.stationary(p)
        assert em.kemeny_constant(chain) == sum(pi[y] * to[y][-1] for y in states)
    else:
        with pytest.raises(em.Undefined, match="irreducible"):
            em.kemeny_constant(chain)


def partial_moments(p, target):
    """E[tau^k; tau finite] for k = 0, 1, 2, by first-step analysis."""
    chance = reference.hitting_probabilities(p, target)
    inside = [i for i, c in enumerate(chance) if c and i not in target]
    system = [[(i == j) - p[i][j] for j in inside] for i in inside]

    def solved(after_step):
        right = [sum(q * value for q, value in zip(p[i], after_step)) for i in inside]
        found = dict(zip(inside, reference.solve(system, right)))
        return [found.get(i, 0) for i in range(len(p))]

    first = solved(chance)
    return chance, first, solved([c + 2 * m for c, m in zip(chance, first)])


def test_moments(case):
    p, chain, target = case
    for x, (chance, first, second) in enumerate(zip(*partial_moments(p, target))):
        variance = second / chance - (first / chance) ** 2 if chance else None
        assert em.hitting_time_variance(chain, x, target) == (variance if chance == 1 else math.inf)
        if chance:
            assert em.hitting_time(chain, x, target, given_finite=True) == first / chance
            assert em.hitting_time_variance(chain, x, target, given_finite=True) == variance
        else:
            with pytest.raises(em.Undefined, match="never finite"):
                em.hitting_time(chain, x, target, given_finite=True)


def test_return_moments(case):
    p, chain, _ = case
    chance, first, second = (
        sum(q * value for q, value in zip(p[0], column)) for column in partial_moments(p, {0})
    )
    assert em.return_probability(chain, 0) == chance
    if chance:
        mean = 1 + first / chance
        assert em.return_time(chain, 0, given_finite=True) == mean
        square = 1 + (2 * first + second) / chance
        assert em.return_time_variance(chain, 0, given_finite=True) == square - mean**2


def test_laws(case):
    p, chain, target = case
    stopped = [row if i not in target else reference.identity(len(p))[i] for i, row in enumerate(p)]
    hit_by = [sum(reference.power(stopped, t)[0][j] for j in target) for t in range(5)]
    masses = [now - before for now, before in zip(hit_by, [0, *hit_by])]
    assert list(em.hitting_time_law(chain, 0, target, 4)) == masses
    assert [em.hitting_time_mass(chain, 0, target, t) for t in range(5)] == masses
    assert [1 - em.hitting_time_tail(chain, 0, target, t) for t in range(5)] == hit_by
    if chance := reference.hitting_probabilities(p, target)[0]:
        assert (
            em.hitting_time_tail(chain, 0, target, 3, given_finite=True) == 1 - hit_by[3] / chance
        )
        assert em.hitting_time_mass(chain, 0, target, 3, given_finite=True) == masses[3] / chance
    assert em.hitting_time_generating_function(chain, 0, target, 1) == chance
    assert em.hitting_time_generating_function(chain, 0, target, 0) == masses[0]
    # The renewal equation ties first returns to all returns.
    first, at_home = (
        em.return_time_law(chain, 0, 4),
        [reference.power(p, t)[0][0] for t in range(5)],
    )
    for t in range(1, 5):
        assert at_home[t] == sum(first[k] * at_home[t - k] for k in range(t + 1))
        assert em.return_time_mass(chain, 0, t) == first[t]
        assert em.return_time_tail(chain, 0, t) == 1 - sum(first[: t + 1])


@pytest.mark.parametrize("kind", ["sparse", "reducible", "periodic"])
def test_generating_function_expands_to_the_law(kind):
    chain, z = em.Chain(reference.random_matrix(random.Random(4), 6, kind)), sympy.Symbol("z")
    for function, law in [
        (em.hitting_time_generating_function(chain, 0, 5), em.hitting_time_law(chain, 0, 5, 7)),
        (em.return_time_generating_function(chain, 5, z), em.return_time_law(chain, 5, 7)),
    ]:
        top, bottom = sympy.fraction(sympy.sympify(function))
        error = sympy.expand(bottom * sum(mass * z**t for t, mass in enumerate(law)) - top)
        assert all(error.coeff(z, t) == 0 for t in range(8))
    at_point = sympy.sympify(function).subs(z, sympy.Rational(-2, 3))
    assert em.return_time_generating_function(chain, 5, "-2/3") == at_point


@pytest.mark.parametrize("kind", ["sparse", "irreducible", "reducible", "periodic"])
def test_all_pairs_on_larger_chains(kind):
    chain = em.Chain(reference.random_matrix(random.Random(2), 108, kind))
    times = em.hitting_time_matrix(chain)
    for y in (0, 30, 107):
        assert times.column(y) == em.hitting_times(chain, y)
    for pi in em.stationary_distributions(chain):
        assert sum(pi.values()) == 1
        assert all(pi[y] == sum(pi[x] * chain[x, y] for x in pi) for y in range(0, 108, 9))


def test_discounts_of_either_sign_on_a_large_chain():
    size, big = 150, 2**63 - 1
    rows = {i: {i: big - 2, (i + 1) % size: 2} for i in range(size)}
    chain = em.Chain.from_weights(rows)
    for z in (-1, 0, Fraction(1, 2)):
        one_state_on = z * Fraction(2, big) / (1 - z * Fraction(big - 2, big))
        assert em.return_time_generating_function(chain, 0, z) == (
            z * Fraction(big - 2, big) + z * Fraction(2, big) * one_state_on ** (size - 1)
        )


def test_declared_structure_is_used_and_agrees():
    def answers(cube, n):
        x, y = (0,) * n, (1, 1) + (0,) * (n - 2)
        times = em.commute_time(cube, x, y), em.return_time_variance(cube, x)
        return em.return_time(cube, x), *times, em.hitting_time_law(cube, x, y, 6)

    assert answers(em.families.hypercube(4), 4) == answers(em.listed(em.families.hypercube(4)), 4)
    assert answers(em.families.hypercube(60), 60)[0] == 2**60


def test_gamblers_ruin_with_a_parameter():
    p = sympy.Symbol("p")
    chain, odds = em.families.gamblers_ruin(5, p), (1 - p) / p
    win = (1 - odds**2) / (1 - odds**5)
    assert sympy.cancel(em.hitting_probability(chain, 2, 5) - win) == 0
    assert sympy.cancel(em.hitting_time(chain, 2, {0, 5}) - (2 - 5 * win) / (1 - 2 * p)) == 0
    assert em.hitting_time(chain, 2, 5) == math.inf


QUANTITIES = [
    lambda c: em.stationary(c).values(),
    lambda c: em.hitting_time_matrix(c).values(),
    lambda c: [em.kemeny_constant(c), em.hitting_time_variance(c, 0, 2), em.return_time(c, 1)],
    lambda c: [
        em.hitting_time_tail(c, 0, 2, 3),
        em.hitting_time_generating_function(c, 0, 2, "1/3"),
    ],
    lambda c: em.return_time_law(c, 0, 3),
    lambda c: em.ergodic_fundamental_matrix(c).values(),
    lambda c: em.green_function(c, 0).values(),
    lambda c: em.absorption_probabilities(c, {0, 1}).values(),
    lambda c: em.expected_rewards(c, [1, -2, 3], 1).values(),
]


@pytest.mark.parametrize("quantity", QUANTITIES)
@pytest.mark.parametrize("row", range(3))
def test_formulas_agree_with_values(quantity, row):
    rows = [["1/2", "1/4", "1/4"], ["1/3", 0, "2/3"], ["1/5", "3/5", "1/5"]]
    rows[row] = ["p/2", "1-p", "p/2"]
    chain, p = em.Chain(rows), sympy.Symbol("p")
    formulas = [sympy.sympify(value) for value in quantity(chain)]
    expected = quantity(chain.subs({"p": "2/7"}))
    assert [f.subs(p, sympy.Rational(2, 7)) for f in formulas] == list(expected)
    irrational = quantity(chain.subs({"p": em.exp(-1)}))
    floats = [float(f.subs(p, math.exp(-1))) for f in formulas]
    assert list(map(float, irrational)) == pytest.approx(floats)


def test_results_pickle_and_hold_only_public_numbers():
    chain = em.Chain.from_graph(nx.lollipop_graph(40, 40))
    for result in em.stationary(chain), em.hitting_times(chain, 0), em.hitting_time_matrix(chain):
        assert pickle.loads(pickle.dumps(result)) == result
        assert {type(value.numerator) for value in result.values()} == {int}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c: em.hitting_time(c, 9, 0), "unknown state 9"),
        (lambda c: em.hitting_times(c, [0, 9]), "unknown state 9"),
        (lambda c: em.hitting_probabilities(c, [0, 1], avoid=1), "in both"),
        (lambda c: em.escape_probability(c, 0, [0, 1]), "in both"),
        (lambda c: em.hitting_time_moment(c, 0, 1, -1), "order must not be negative"),
        (lambda c: em.hitting_time_tail(c, 0, 1, -1), "t must not be negative"),
        (lambda c: em.hitting_time_generating_function(c, 0, 1, 2), "converges"),
        (lambda c: em.expected_rewards(c, [1, 1, 1], discount=2), "between 0 and 1"),
        (lambda c: em.hitting_times(nx.path_graph(3), 0), "from_graph"),
        (lambda c: em.hitting_time_matrix([[1]]), "expected a Chain"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(em.InvalidInput, match=message):
        call(em.families.cycle(3))


def test_the_variable_cannot_be_a_parameter_of_the_chain():
    with pytest.raises(em.InvalidInput, match="another name"):
        em.hitting_time_generating_function(em.families.gamblers_ruin(3, "z"), 1, 3)


@pytest.mark.parametrize(
    "function", [em.hitting_time_moment, em.hitting_time_law, em.hitting_time_mass]
)
def test_endless_jobs_are_refused(function):
    with pytest.raises(em.TooLarge):
        str(function(em.families.cycle(5), 0, 1, 10**400))


@pytest.mark.parametrize(
    "graph",
    [
        nx.gnm_random_graph(40, 90, seed=1, directed=True),
        nx.cycle_graph(45),
        nx.complete_bipartite_graph(20, 25),
        nx.balanced_tree(2, 4),
    ],
)
def test_a_generating_function_by_determinants_agrees_with_a_solve_at_a_point(graph):
    chain, start = em.Chain.from_graph(graph), {0: "1/2", 3: "1/3", 7: "1/6"}
    formula = em.hitting_time_generating_function(chain, start, {7, 8}, "a/(1 + b)")
    value = em.hitting_time_generating_function(chain, start, {7, 8}, "2/7")
    assert 0 < value < 1 and formula.subs({"a": 2, "b": 6}) == value


@pytest.mark.parametrize(
    ("quantity", "stage"),
    [
        (em.hitting_time_matrix, "the hitting times of 30 states"),
        (em.deviation_matrix, "the deviation matrix on 30 states"),
        (em.matthews_set, "a matrix of long fractions"),
    ],
)
def test_long_entries_for_all_pairs_are_refused_before_they_are_made(quantity, stage):
    rng = random.Random(0)
    weights = [[rng.getrandbits(100) for _ in range(30)] for _ in range(30)]
    refusals = []
    for memory in range(1_000_000, 3_000_000, 200_000):
        try:
            with em.limits(memory=memory):
                quantity(em.Chain.from_weights(weights))
        except em.TooLarge as error:
            refusals.append(str(error))
    assert any(refusal.startswith(stage) for refusal in refusals)
