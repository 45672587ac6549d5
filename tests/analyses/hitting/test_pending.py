"""Slow fractions keep their digits first through vectors, rates, arithmetic and `em.format`."""

import math
import operator
import pickle
import random
from fractions import Fraction
from functools import partial

import networkx as nx
import numpy as np
import pytest

import exactmix as em
from exactmix.analyses import long_run, pagerank
from exactmix.analyses.declared import characters
from exactmix.analyses.hitting import first_passage, times
from exactmix.analyses.mixing import listed
from exactmix.linalg.solving import solver, traces
from exactmix.linalg.stepping import deferred_powers
from exactmix.numbers.public.pending import Pending
from tests import reference

SIZE = 14


def weights(seed=0, size=SIZE):
    rng = random.Random(seed)
    rows = [[0] * size for _ in range(size)]
    for i, row in enumerate(rows):
        for j in (i + 1, i + rng.randint(2, size - 1), i + rng.randint(2, size - 1)):
            row[j % size] = rng.randint(1, 9)
    return rows


def is_worked_out(number):
    return number._operations == math.inf


def test_the_digits_of_a_large_chain_of_rates_do_not_wait_for_a_fraction():
    rows = np.array(weights(size=1100)) * np.random.default_rng(0).integers(10**8, 10**9, 1100)
    moves = {i: {int(j): int(row[j]) for j in row.nonzero()[0]} for i, row in enumerate(rows)}
    generator = rows - np.diag(rows.sum(axis=1))
    expected = np.linalg.solve(generator[1:, 1:], -np.ones(1099))
    time = em.hitting_times(em.RateChain(moves), 0)[5]
    assert f"{time:.5e}" == f"{expected[4]:#.5e}" and not is_worked_out(time)


@pytest.fixture
def always_slow(monkeypatch):
    for module in solver, first_passage, long_run, times:
        monkeypatch.setattr(module, "LEAST_FOR_DIGITS", 2)
    monkeypatch.setattr(solver, "_LEAST_SECONDS_FOR_DIGITS", 0)


@pytest.mark.parametrize("build", [em.Chain.from_weights, em.RateChain])
@pytest.mark.parametrize(
    "ask",
    [
        lambda chain: em.hitting_time(chain, {0: "1/3", 3: "2/3"}, 3),
        lambda chain: em.hitting_times(chain, 3)[0],
        lambda chain: em.hitting_probabilities(chain, 3, avoid=5)[0],
        lambda chain: em.commute_time(chain, 0, 3),
        lambda chain: em.return_time(chain, 3),
        lambda chain: em.escape_probability(chain, 0, 1),
        lambda chain: em.expectation(chain, lambda x: Fraction(x - 4, 3)),
        lambda chain: em.variance(chain, lambda x: x % 5),
        lambda chain: em.inner_product(chain, range(SIZE), lambda x: x % 3),
        lambda chain: em.norm(chain, lambda x: x - 4, 1),
        lambda chain: em.edge_measure(chain, {0, 1, 2}, {2, 3, 4}),
        lambda chain: em.bottleneck_ratio(chain, {0, 1, 2}),
        lambda chain: em.dirichlet_form(chain, lambda x: x % 5),
        lambda chain: em.asymptotic_variance(chain, lambda x: Fraction(x % 5, 3)),
        lambda chain: em.hitting_time_moment(chain, {0: "1/3", 3: "2/3"}, 3, 4),
        lambda chain: em.hitting_time_variance(chain, 0, 3),
        lambda chain: em.return_time_variance(chain, 3),
        lambda chain: em.expected_visits(chain, 0, 3)[1],
        lambda chain: em.long_run_distribution(chain, 0)[1],
        lambda chain: em.expected_reward(chain, 0, lambda x: 3 - x, 3),
        lambda chain: em.expected_rewards(chain, range(SIZE), 3)[1],
        lambda chain: em.exit_distribution(chain, 0, {3, 4, 5})[4],
        lambda chain: em.absorption_probabilities(chain, {3, 4, 5})[0, 4],
        lambda chain: em.harmonic_extension(chain, {0: "1/3", 5: -2})[3],
        lambda chain: em.pagerank(chain.to_networkx(), personalization={0: 1, 2: 3})[3],
    ],
)
def test_the_digits_and_the_fraction_are_those_of_the_exact_route(build, ask, request):
    expected = ask(build(weights()))
    request.getfixturevalue("always_slow")
    found = ask(build(weights()))
    assert type(found) is Pending is not type(expected)
    assert em.format(found, 30) == em.format(expected, 30) and not is_worked_out(found)
    assert found.as_integer_ratio() == expected.as_integer_ratio()


def with_two_endings():
    """The states 0 to 13 lead to two closed classes, which are like them."""
    rows = np.kron(np.identity(3, int), weights())
    rows[4, SIZE + 1] = rows[9, 2 * SIZE] = 1
    return rows


@pytest.mark.parametrize("build", [em.Chain.from_weights, em.RateChain])
@pytest.mark.parametrize(
    "ask",
    [
        lambda chain: em.hitting_time(chain, 0, SIZE + 3, given_finite=True),
        lambda chain: em.hitting_time_moment(chain, 0, SIZE + 3, 3, given_finite=True),
        lambda chain: em.hitting_time_variance(chain, 0, 3, given_finite=True),
        lambda chain: em.long_run_distribution(chain, {0: "1/4", SIZE: "3/4"})[2 * SIZE + 5],
        lambda chain: em.expected_visits(chain, 0)[5],
    ],
)
def test_digits_come_first_where_a_hit_is_not_certain(build, ask, request):
    expected = ask(build(with_two_endings()))
    request.getfixturevalue("always_slow")
    found = ask(build(with_two_endings()))
    assert em.format(found, 30) == em.format(expected, 30) and not is_worked_out(found)
    assert found.as_integer_ratio() == expected.as_integer_ratio()


def test_what_is_infinite_or_zero_needs_no_digits(always_slow):
    chain = em.Chain.from_weights(with_two_endings())
    assert em.hitting_time_moment(chain, 0, SIZE, 2) == math.inf
    assert em.hitting_time_variance(chain, 3, 3, given_finite=True) == 0
    assert em.expected_visits(chain, 0)[SIZE] == math.inf
    assert em.long_run_distribution(chain, 0)[1] == 0


@pytest.mark.parametrize("build", [em.Chain.from_weights, em.RateChain])
def test_entropy_has_the_digits_of_its_formula(build, request):
    expected = em.entropy_rate(build(weights()), base=2)
    request.getfixturevalue("always_slow")
    request.getfixturevalue("monkeypatch").setattr(long_run, "solve", None)
    assert em.format(em.entropy_rate(build(weights()), base=2), 40) == em.format(expected, 40)


def test_entropy_is_a_fraction_where_each_entry_is_a_power_of_the_base(always_slow):
    rows = [{(i + 1) % SIZE: "1/2", (3 * i + 2) % SIZE + SIZE: "1/2"} for i in range(SIZE)]
    chain = em.Chain(dict(enumerate([*rows, *({i // 2: 1} for i in range(SIZE))])))
    found = em.entropy_rate(chain, base=2)
    assert isinstance(found, Fraction)
    assert found == sum(em.stationary(chain).to_list()[:SIZE])


def test_a_gap_needs_only_the_digits_of_pi(request):
    rows = np.array(weights(size=60))
    p = rows / rows.sum(axis=1, keepdims=True)
    root = np.sqrt(np.linalg.matrix_power((p + np.identity(60)) / 2, 2**14)[0])
    similar = root[:, None] * p / root
    request.getfixturevalue("always_slow")
    request.getfixturevalue("monkeypatch").setattr(long_run, "solve", None)
    found = em.spectral_gap(em.Chain.from_weights(rows))
    assert float(found) == pytest.approx(1 - np.linalg.eigvalsh(similar + similar.T)[-2] / 2)


@pytest.mark.parametrize("discount", [1, Fraction(9, 10)])
def test_rewards_over_a_long_horizon_give_their_digits_first(discount, monkeypatch):
    monkeypatch.setattr(deferred_powers, "LONG_SECONDS", 0)
    gains, expected = [Fraction(x - 5, 3) for x in range(SIZE)], [0] * SIZE
    for _ in range(50):
        later = [discount * np.dot(row, expected) for row in reference.normalise(weights())]
        expected = [0 if x == 3 else gains[x] + later[x] for x in range(SIZE)]
    chain = em.Chain.from_weights(weights())
    found = em.expected_rewards(chain, gains, 3, discount=discount, horizon=50)
    first = em.expected_reward(chain, 0, gains, 3, discount=discount, horizon=50)
    assert found.to_numpy().tolist() == list(map(float, expected))
    assert em.format(first, 40) == em.format(expected[0], 40) and not is_worked_out(first)
    assert found.to_list() == expected and first == expected[0]


def test_rewards_over_a_vast_horizon_are_near_the_long_run_mean():
    total = em.expected_reward(em.families.two_state("1/3", "1/6"), 0, [0, 1], horizon=10**12)
    assert em.format(total, 20) == em.format(Fraction(2 * 10**12 - 4, 3), 20)


def test_a_transform_at_a_point_gives_its_digits_first(request):
    def transforms():
        chain, start = em.Chain.from_weights(with_two_endings()), {0: "1/3", 3: "2/3"}
        return [
            em.hitting_time_generating_function(chain, start, 3, "9/10", given_finite=True),
            em.return_time_generating_function(chain, 3, "1/2"),
            em.hitting_time_laplace_transform(em.RateChain(weights()), 0, 3, "1/7"),
        ]

    expected = transforms()
    request.getfixturevalue("always_slow")
    for found, value in zip(transforms(), expected):
        assert em.format(found, 30) == em.format(value, 30) and not is_worked_out(found)
        assert found.as_integer_ratio() == value.as_integer_ratio()


def test_a_function_far_ahead_gives_its_digits_first(monkeypatch):
    chain, f = em.Chain.from_weights(weights()), lambda x: Fraction(x - 5, 3)
    expected = em.apply(chain, f, 50).to_list()
    monkeypatch.setattr(deferred_powers, "LONG_SECONDS", 0)
    found = em.apply(chain, f, 50)
    assert em.format(found[2], 40) == em.format(expected[2], 40) and not is_worked_out(found[2])
    assert found.to_list() == expected
    assert em.format(em.apply(chain, f, 10**12)[0], 30) == em.format(em.expectation(chain, f), 30)


@pytest.mark.parametrize("t", [Fraction(1, 10**9), Fraction(1, 3), em.sqrt(2)])
def test_means_in_continuous_time_are_those_of_the_laws(t):
    chain, f = em.RateChain(weights(size=150)), [Fraction(x % 7 - 3, 2) for x in range(150)]
    found = pickle.loads(pickle.dumps(em.apply(chain, f, t)))
    for x in 0, 77:
        expected = sum(map(operator.mul, em.distribution(chain, t, x).values(), f))
        assert found[x].node.data.description == "mean"
        assert em.format(found[x], 40) == em.format(expected, 40)


def test_a_vector_is_exact_as_a_whole(always_slow):
    found = em.hitting_times(em.Chain.from_weights(weights()), 3)
    assert found[3] == 0 and type(found[0]) is Pending
    assert found.to_list() == reference.hitting_times(reference.normalise(weights()), [3])


def test_fractions_that_are_out_of_reach_still_give_their_digits(always_slow, monkeypatch):
    def refuse(*_, **__):
        raise em.TooLarge("too long")

    graph = em.Chain.from_weights(weights()).to_networkx()
    expected = nx.pagerank(nx.DiGraph(graph.edges), tol=1e-15)
    monkeypatch.setattr(pagerank, "solve", refuse)
    ranks = em.pagerank(graph, weight=None)
    assert {x: float(rank) for x, rank in ranks.items()} == pytest.approx(expected)
    with pytest.raises(em.TooLarge):
        str(ranks)


def test_a_resistance_gives_its_digits_first(always_slow):
    found = em.effective_resistance(nx.complete_graph(SIZE), 0, 1)
    assert float(found) == 2 / SIZE and not is_worked_out(found)
    assert found == Fraction(2, SIZE)


def test_arithmetic_is_that_of_fractions(always_slow):
    found = em.hitting_times(em.Chain.from_weights(weights()), 3)
    x, y = found[0], found[1]
    a, b, *_ = reference.hitting_times(reference.normalise(weights()), [3])
    mixed = (2 - x) * y / (x + em.exact("1/3"))
    assert float(mixed) == float((2 - a) * b / (a + Fraction(1, 3))) and not is_worked_out(x)
    assert x - x == 0 == 0 * x and 1 / x == 1 / a and x + 0.5 == a + 0.5
    assert sum([x] * 2000) == 2000 * a
    for divisor in 0, y - y:
        with pytest.raises(ZeroDivisionError):
            y / divisor


def test_a_distance_by_characters_gives_its_digits_first(monkeypatch):
    expected = em.distance(em.listed(em.families.k_cycles(5)), 3, (0, 1, 2, 3, 4))
    monkeypatch.setattr(characters, "_MOST_CLASSES_AT_ONCE", 0)
    found = em.distance(em.families.k_cycles(5), 3)
    assert f"{found:.8g}" == f"{expected:.8g}" and not is_worked_out(found)
    assert found == expected


@pytest.mark.parametrize("noise", [0, 1e-12, 1e-6, 1e-3, 1])
def test_a_trace_is_enclosed_however_bad_the_guess(noise, monkeypatch):
    guess, rng = traces._guess, np.random.default_rng(0)
    monkeypatch.setattr(traces, "_guess", lambda a: guess(a) + noise * rng.random(a.shape))
    for seed in range(6):
        rows = weights(seed)
        rows[2][3] *= 10 ** (3 * seed)
        chain = em.Chain.from_weights(rows)
        found, exact = traces.fundamental_trace(chain.matrix), em.kemeny_constant(chain) + 1
        assert noise or found.rel_accuracy_bits() > 60
        if found.is_finite():
            centre, radius = (Fraction(str(x.fmpq())) for x in (found.mid(), found.rad()))
            assert abs(centre - exact) <= radius


def test_kemenys_constant_gives_its_digits_first():
    rows = np.array(weights(size=120))
    values = np.linalg.eigvals(rows / rows.sum(axis=1, keepdims=True))
    expected = sum(1 / (1 - x) for x in values if abs(x - 1) > 1e-9).real
    found = em.kemeny_constant(em.Chain.from_weights(rows))
    digits = float(found)
    assert digits == pytest.approx(expected, rel=1e-11) and not is_worked_out(found)
    assert digits == found.numerator / found.denominator


def test_a_curve_and_an_array_give_their_digits_first(always_slow):
    chain, p = em.Chain.from_weights(weights()), reference.normalise(weights())
    found, expected = em.distances(chain, 5, 0), [reference.distance(p, t, 0) for t in range(6)]
    assert list(map(float, found)) == list(map(float, expected))
    assert em.stationary(chain).to_numpy().tolist() == list(map(float, reference.stationary(p)))
    assert not any(map(is_worked_out, found))
    assert found == expected


@pytest.mark.parametrize("given_finite", [False, True])
def test_a_long_tail_gives_its_digits_first(given_finite, monkeypatch):
    rows = weights()
    rows[7] = [int(j == 7) for j in range(SIZE)]
    questions = [
        partial(em.hitting_time_tail, start=0, target=3),
        partial(em.return_time_tail, state=0),
        partial(em.hitting_time_mass, start=0, target=3),
    ]
    expected = [f(em.Chain.from_weights(rows), t=50, given_finite=given_finite) for f in questions]
    monkeypatch.setattr(deferred_powers, "LONG_SECONDS", 0)
    found = [f(em.Chain.from_weights(rows), t=50, given_finite=given_finite) for f in questions]
    assert list(map(float, found)) == list(map(float, expected))
    assert not any(map(is_worked_out, found)) and found == expected


def test_a_fraction_that_is_too_long_has_digits_and_says_so():
    chain = em.families.two_state("1e-12", "1e-30")
    tail = em.hitting_time_tail(chain, 0, 1, 10**12)
    assert float(tail) == pytest.approx(math.exp(-1)) and tail < em.exp(-1)
    assert float(em.transition_matrix(chain, 10**12)[0, 0]) == pytest.approx(math.exp(-1))
    assert float(em.distance(chain, 10**12)) == pytest.approx(math.exp(-1))
    with pytest.raises(em.TooLarge, match="gives digits"):
        str(tail)


def test_digits_are_not_advised_where_they_are_out_of_reach_too():
    tail = em.hitting_time_tail(em.lazy(em.families.cycle(5)), 0, 1, 10**9)
    for read in str, partial(em.format, digits=10):
        with pytest.raises(em.TooLarge) as refusal:
            read(tail)
        assert "gives digits" not in str(refusal.value)


def test_a_tiny_distance_gives_its_digits_first(monkeypatch):
    expected = em.distance(em.Chain.from_weights(weights()), 1500, 0)
    monkeypatch.setattr(listed, "LONG_SECONDS", 0)
    found = em.distance(em.Chain.from_weights(weights()), 1500, 0)
    assert expected < Fraction(1, 10**100)
    assert em.format(found, 10) == em.format(expected, 10) and not is_worked_out(found)


def test_a_long_law_is_drawn_in_bins():
    chain = em.Chain.from_weights(weights())
    law = em.hitting_time_law(chain, {0: "1/2", 3: "1/2"}, 3, 299)
    [stairs] = em.plots.hitting_time(chain, {0: "1/2", 3: "1/2"}, 3, 299).patches
    expected = [float(a + b) / 2 for a, b in zip(law[::2], law[1::2])]
    assert stairs.get_data().values == pytest.approx(expected, abs=1e-15)
    # This law has a mean of 10^12, and is nearly exponential.
    [stairs] = em.plots.hitting_time(em.families.two_state("1e-12", 1), 0, 1).patches
    values, edges, _ = stairs.get_data()
    assert values @ np.diff(edges) == pytest.approx(1 - math.exp(-edges[-1] / 1e12))


def test_a_whole_matrix_of_formulas_is_estimated_when_it_is_read():
    power = em.symbolic_power(em.Chain.from_graph(nx.star_graph(30)))
    with em.limits(seconds=0.1):
        limited = em.symbolic_power(em.Chain.from_graph(nx.star_graph(30)))
    with pytest.raises(em.TooLarge, match="One entry or one row"):
        limited.to_lists()
    assert limited.row(0)[1] == power.to_lists()[0][1]


def test_one_step_needs_no_common_denominator():
    chain = em.Chain.from_weights([[10**50 + i, 1, *[2] * 38] for i in range(40)])
    entries = chain.to_sympy().tolist()
    with em.limits(memory=200_000):
        assert em.transition_matrix(chain).to_lists() == entries


def test_a_function_is_stepped_through_rows_with_unlike_denominators():
    rng = random.Random(0)
    rows = [[rng.randint(1, 10**9) for _ in range(50)] for _ in range(50)]
    p, f = np.array(reference.normalise(rows), object), [Fraction(x, 7) for x in range(50)]
    assert em.apply(em.Chain.from_weights(rows), f, 3).to_list() == list(p @ (p @ (p @ f)))


def test_evolving_sets_count_their_work():
    with em.limits(seconds=0.01), pytest.raises(em.TooLarge, match="evolving-set process"):
        em.evolving_sets(em.Chain.from_weights(weights(size=60)), 0)


def test_a_few_steps_give_digits_first_only_if_they_reach_every_state():
    rng = random.Random(1)
    weights = [[rng.randint(1, 10**9) for _ in range(150)] for _ in range(150)]
    dense = em.Chain.from_weights(weights)
    floats = np.linalg.matrix_power(dense.to_numpy(), 30)
    with em.limits(seconds=2):
        mass, mean = em.distribution(dense, 30, 0)[7], em.apply(dense, list(range(150)), 30)[0]
        assert float(mass) == pytest.approx(floats[0, 7], rel=1e-12)
        assert float(mean) == pytest.approx(floats[0] @ np.arange(150), rel=1e-12)
        with pytest.raises(em.TooLarge):
            mass.as_integer_ratio()
    line = {i: {max(i - 1, 0): 1, min(i + 1, 149): weights[i][0]} for i in range(150)}
    assert type(em.distribution(em.Chain.from_weights(line), 30, 0)[7]) is em.Rational
