"""The routes for large chains, against plain floats and against exact answers."""

import operator
import pickle
import random
from fractions import Fraction as F

import networkx as nx
import numpy as np
import pytest
from flint import arb, fmpq
from scipy.linalg import expm

import exactmix as em
from exactmix.analyses import long_run
from exactmix.analyses.mixing import bounds, ladder, listed
from exactmix.analyses.mixing.metrics import read_metric
from exactmix.analyses.mixing.quantities import distance_curve, sketched_distances
from exactmix.linalg.stepping import expansion
from exactmix.numbers.public.pending import Pending
from tests.linalg.stepping.test_float_routes import corrupted

METRICS = ["tv", "pairwise", "separation", "l2", "l3", "linf", "chi2", "kl", "hellinger"]


def lazy(graph):
    return em.lazy(em.Chain.from_graph(graph))


def digraph(n, extra=None):
    rng = random.Random(n)
    ends = {i: [(i + 1) % n, *rng.sample(range(n), 2)] for i in range(n)} | (extra or {})
    return em.Chain.from_weights({i: {j: rng.randint(1, 9) for j in ends[i]} for i in ends})


@pytest.mark.parametrize("metric", METRICS)
def test_eigenvectors_and_powers_agree(metric, monkeypatch):
    graph = nx.lollipop_graph(8, 62)
    start = {0: "1/3", 69: "2/3"} if metric in ("l2", "kl") else None
    curve = distance_curve(lazy(graph), start, read_metric(metric))
    rungs = curve._ladder._expansion, curve._ladder.floats
    for t in 5, 300, 4000, 20000:
        ours, plain = (rung.bounds(t, curve._cases) for rung in rungs)
        assert ours.lower <= plain.uppers.max() and plain.lower <= ours.uppers.max()
        assert ours.lower > 0.3 * plain.lower
    assert rungs[0].width < 1e-7


@pytest.mark.parametrize("way", ["values", "vectors", "lengths", "missing", "noise"])
def test_bad_eigenvectors_cost_only_time(way, monkeypatch):
    expected = em.mixing_time(lazy(nx.path_graph(70)))
    monkeypatch.setattr(expansion, "guess_modes", corrupted(way))
    monkeypatch.setattr(ladder.Ladder, "leading_rung", lambda self, *_: self._expansion)
    assert em.mixing_time(lazy(nx.path_graph(70))) == expected


@pytest.mark.parametrize("graph, ends", [(nx.path_graph(1000), 2), (nx.cycle_graph(1200), 0)])
def test_a_slow_walk_against_its_cosines(graph, ends):
    t, n = em.mixing_time(lazy(graph)), len(graph)
    # From its end, a path is a cycle that is folded in two.
    length = 2 * n - 2 if ends else n
    values = np.cos(np.pi * np.arange(length) / length) ** 2
    before, after = (abs(np.fft.ifft(values**s).real - 1 / length).sum() / 2 for s in (t - 1, t))
    assert before > 1 / 4 > after


def test_batches_of_starts(monkeypatch):
    times, expected = [0, 2, 3, 9], em.distances(digraph(90), 14)
    monkeypatch.setattr(bounds, "_MOST_ENTRIES_HELD", 0)
    monkeypatch.setattr(listed, "_MANY_STARTS", 40)
    monkeypatch.setattr(listed, "NEGLIGIBLE", 0)
    assert em.distances(digraph(90), 14) == expected
    sketch = sketched_distances(digraph(90), times, None, "tv")
    assert sketch == pytest.approx([float(expected[t]) for t in times])
    for t in 3, 8, 13:
        assert em.mixing_time(digraph(90), expected[t]) == t
        assert em.mixing_time(digraph(90), expected[t] - F(1, 10**50)) == t + 1


@pytest.mark.parametrize("extra", [None, {3000: [0, 7]}], ids=["irreducible", "transient"])
def test_a_mixing_time_needs_no_exact_pi(extra, monkeypatch):
    chain = digraph(3000, extra)
    monkeypatch.setattr(long_run, "stationary_on_class", None)
    step, laws = chain.to_numpy(), [np.eye(chain.size)[5]]
    for _ in range(110):
        laws.append(laws[-1] @ step)
    curve = [abs(law - laws[-1]).sum() / 2 for law in laws]
    assert em.mixing_time(chain, "1/1000", 5) == next(t for t, d in enumerate(curve) if d < 1e-3)
    distance = em.distance(chain, 12, 5)
    assert isinstance(distance, Pending) and float(distance) == pytest.approx(curve[12], rel=1e-12)


def test_long_fractions_give_digits_first_and_stay_exact(monkeypatch):
    def answers():
        chain = lazy(nx.lollipop_graph(5, 35))
        return em.distance(chain, 90), em.distribution(chain, 90, 0)[30]

    exact = answers()
    monkeypatch.setattr(listed, "LONG_SECONDS", 0)
    monkeypatch.setattr("exactmix.linalg.stepping.deferred_powers.LONG_SECONDS", 0)
    for pending, value in zip(answers(), exact):
        assert type(pending) is Pending and float(pending) == float(value)
        assert pending.as_integer_ratio() == value.as_integer_ratio()
        assert pickle.loads(pickle.dumps(pending)) == value


@pytest.mark.parametrize("other", [0.125, 0.1, 0.2, np.float64(0.125), np.inf, np.nan])
def test_a_pending_fraction_compares_with_a_float_as_any_fraction_does(other):
    for compare in operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge:
        pending = Pending.of(lambda bits: arb((1, -3), (1, -bits)), lambda: fmpq(1, 8))
        assert compare(pending, other) == compare(0.125, other)
        assert compare(other, pending) == compare(other, 0.125)


def test_one_entry_of_a_power_needs_one_row():
    chain = digraph(200)
    with em.limits(memory=10**6):
        matrix = em.transition_matrix(chain, 9)
        assert matrix[3, 7] == em.distribution(chain, 9, 3)[7]
        with pytest.raises(em.TooLarge):
            matrix.to_lists()
    assert [sum(row) for row in em.transition_matrix(chain, 2).to_lists()] == [1] * 200


@pytest.mark.parametrize(
    "steps, t",
    [
        (digraph(60), 3),
        (digraph(60), 10**7),
        (em.Chain.from_graph(nx.balanced_tree(2, 6)), 3000),
        (em.families.hypercube(6), 5),
        (em.families.hypercube_metropolis(6), 5),
    ],
)
def test_entries_of_a_large_heat_kernel(steps, t):
    expected = expm(t * (steps.to_numpy() - np.identity(steps.size)))
    kernel, states = em.heat_kernel(steps, t), steps.states
    for x in 0, 1, 5, 20, -1:
        entry = pickle.loads(pickle.dumps(kernel[states[x], states[-2]]))
        assert float(entry) == pytest.approx(expected[x, -2], rel=1e-7)
