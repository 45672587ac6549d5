"""One entry of a solution, and enclosures of it, against whole solutions."""

import pickle
import random
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
import sympy
from flint import arb, fmpq, fmpz

import exactmix as em
from exactmix.analyses import long_run
from exactmix.analyses.hitting import first_passage
from exactmix.budget import Declined
from exactmix.linalg.ratios import Ratios
from exactmix.linalg.solving import refinement, solver
from exactmix.linalg.solving.dense import solve_dense
from exactmix.linalg.solving.rational import solve_rational_entry
from exactmix.linalg.solving.solver import solve, solve_entry
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.kernel.balls import precision
from tests import reference
from tests.linalg.solving.test_symbolic import at_point, random_system

SHAPES = [
    nx.path_graph,
    nx.cycle_graph,
    nx.ladder_graph,
    nx.empty_graph,
    lambda n: nx.random_labeled_tree(n, seed=n),
    lambda n: nx.gnm_random_graph(n, 3 * n // 2, seed=n),
]


def leaking(rng, graph):
    """A shuffled walk on the graph that loses mass, and lacks some of the steps."""
    place = dict(zip(graph, rng.sample(range(len(graph)), len(graph))))
    rows = [{} for _ in graph]
    for x in graph:
        row = {place[y]: rng.choice([0, 1, 2, 7, 10**20]) for y in [x, *graph[x]]}
        rows[place[x]] = {j: fmpq(w, sum(row.values()) + 1) for j, w in row.items()}
    side = [fmpq(rng.randint(-3, 3), rng.randint(1, 3)) for _ in rows]
    steps = SparseMatrix.from_rows(rows)
    [solution] = solve_dense(steps, [[b * d for b, d in zip(side, steps.denominators)]])
    return steps, side, solution


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size", [1, 2, 3, 7, 16, 25])
def test_each_entry_of_a_thin_system(shape, size):
    steps, side, solution = leaking(random.Random(size), shape(size))
    assert [solve_rational_entry(steps, side, i) for i in range(steps.size)] == solution


@pytest.mark.parametrize("seed", range(12))
def test_each_entry_of_a_system_in_formulas(seed):
    steps, [side, _] = random_system(seed, 8, 1 + seed % 3, ["p", "q", 1], [0, 1, "1/p"])
    numbers = [{j: at_point([x])[0] for j, x in steps.row(i)} for i in range(8)]
    [expected] = solve(SparseMatrix.from_rows(numbers), [at_point(side)])
    assert at_point(solve_entry(steps, side, i) for i in range(8)) == list(expected)


def test_one_chance_of_ruin_takes_little_memory():
    ruin, r = em.families.gamblers_ruin(5000, "0.49"), Fraction(51, 49)
    with em.limits(memory=10**7):
        for k in (1, 1234, 2500, 4999):
            assert em.hitting_probability(ruin, k, 5000) == (r**k - 1) / (r**5000 - 1)


def test_a_long_ruin_with_a_symbol():
    chance = em.hitting_probability(em.families.gamblers_ruin(200, "p"), 77, 200)
    assert chance.subs("p", sympy.Rational(1, 3)) == Fraction(2**77 - 1, 2**200 - 1)


def enclosures(steps, side, way, bits=150):
    with precision(bits):
        return refinement.Refinement(steps)._enclose(way, [side], bits)[0]


def mild(seed):
    steps, [side, _] = random_system(seed, 40, 3, [1, 2, 5], [0, 1, "-1/3"])
    return steps, side, solve(steps, [side])[0]


def holds(ball, value):
    return abs(ball.mid().fmpq() - value) <= ball.rad().fmpq()


@pytest.mark.parametrize("way", ["dense", "sparse", "iterating"])
@pytest.mark.parametrize("seed", range(4))
def test_refinement_encloses_the_solution_tightly(seed, way):
    steps, side, solution = mild(seed)
    for ball, value in zip(enclosures(steps, side, way), solution, strict=True):
        assert holds(ball, value) and ball.rad() < 2.0**-120


def corrupt_guesses(monkeypatch, noise):
    rng, honest = np.random.default_rng(0), refinement._guesser

    def corrupted(*given):
        guess = honest(*given)
        return lambda side: guess(side) * (1 + noise * rng.normal(size=len(side)))

    monkeypatch.setattr(refinement, "_guesser", corrupted)


@pytest.mark.parametrize("noise", [1e-9, 1e-3, 10, np.nan])
def test_corrupted_guesses_decline_or_still_enclose(monkeypatch, noise):
    corrupt_guesses(monkeypatch, noise)
    steps, side, solution = mild(0)
    if noise < 1:
        assert all(map(holds, enclosures(steps, side, "dense"), solution))
    else:
        with pytest.raises(Declined):
            enclosures(steps, side, "dense")


@pytest.mark.parametrize("noise", [0, 1e-9, 1e-3])
@pytest.mark.parametrize("transposed", [False, True])
def test_a_side_of_balls_encloses_the_solution_for_each_side_in_them(
    monkeypatch, noise, transposed
):
    corrupt_guesses(monkeypatch, noise)
    steps, side, _ = mild(1)
    balls = [arb(value) + arb(0, 2.0**-40) for value in side]
    with precision(150):
        [found] = refinement.Refinement(steps, transposed).plans([balls], 150)[0].run()
    for shift in fmpq(-1, 2**40), fmpq(1, 2**40):
        [solution] = solve(steps, [[value + shift for value in side]], transposed=transposed)
        assert all(map(holds, found, solution))
    assert max(ball.rad() for ball in found) < 2.0**-25


def test_square_roots_give_digits_first_and_the_same_exact_value():
    graph = nx.path_graph(7)
    roots = [em.sqrt(k) for k in (2, 3, 5, 7, 11, 13)]
    nx.set_edge_attributes(graph, dict(zip(graph.edges, roots)), "weight")
    time = em.hitting_time(em.Chain.from_graph(graph), 0, 6)
    expected = sum(1 + 2 * sum(roots[:k]) / roots[k] for k in range(6))
    assert time == expected and hash(time) == hash(expected)
    assert type(em.hitting_time(em.Chain.from_graph(graph), 0, 6) - time) is em.Rational
    assert type(em.hitting_times(em.Chain.from_graph(graph), [1, 6])[0]) is em.Rational


@pytest.fixture
def digits_first(monkeypatch):
    for module in solver, first_passage, long_run:
        monkeypatch.setattr(module, "LEAST_FOR_DIGITS", 0)
    monkeypatch.setattr(solver, "_LEAST_SECONDS_FOR_DIGITS", 0)


@pytest.mark.parametrize("seed", range(6))
def test_a_slow_fraction_gives_its_digits_first(digits_first, seed):
    p = reference.random_matrix(random.Random(seed), 12, "irreducible")
    pi, hair = reference.stationary(p), Fraction(1, 10**30)
    for ask, exact in [
        (lambda chain: em.hitting_time(chain, 1, 0), reference.hitting_times(p, [0])[1]),
        (lambda chain: em.stationary(chain)[seed], pi[seed]),
    ]:
        value = ask(em.Chain(p))
        assert isinstance(value, em.Rational) and float(value) == float(exact)
        assert exact - hair < value < exact + hair and round(value, 9) == round(exact, 9)
        assert f"{value:.10e}" == f"{em.exact(exact):.10e}"
        with pytest.raises(AttributeError):
            object.__getattribute__(value, "_numerator")
        assert value == exact and hash(value) == hash(exact) and str(value) == str(exact)
        assert pickle.loads(pickle.dumps(ask(em.Chain(p)))) == exact == ask(em.Chain(p)) + 0


def test_one_mass_on_a_line_or_with_restarts(digits_first):
    pi = em.stationary(em.families.segment(20, "2/3"))
    assert [pi[k] for k in pi] == [Fraction(2**k, 2**21 - 1) for k in pi] == pi.to_list()
    line = em.families.segment(20)
    pi = em.stationary(em.with_restarts(line, "1/5", dict.fromkeys(range(10), "1/10")))
    assert [float(pi[k]) for k in pi] == list(map(float, pi.to_list()))


def test_refinement_reads_a_side_whose_entries_are_made_on_demand():
    steps, side = mild(0)[0], Ratios(list(range(40)), fmpz(7))
    assert all(map(holds, enclosures(steps, side, "dense"), solve(steps, [side])[0]))
