"""Chains of 20 to 300 states, of rates and with parameters, against FLINT's plain dense matrices.

Each comparison yields its name, and whether the two sides agree.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from operator import mul
from random import Random
from typing import Any

import numpy as np
from flint import arb, arb_mat, fmpq, fmpq_mat, fmpq_poly

import exactmix as em
from benchmarks.crosscheck.chains import Table
from benchmarks.crosscheck.heat import by_floats
from benchmarks.crosscheck.routes import changed
from exactmix.analyses.mixing.continuous import HeatCurve
from exactmix.linalg.batches.walks import Walks
from exactmix.linalg.stepping.heat import HeatPowers
from exactmix.numbers.kernel.balls import precision
from exactmix.numbers.public.extrema import ball
from exactmix.numbers.public.pending import digits_of

Comparisons = Iterator[tuple[str, bool]]
BITS = 320
# Above this size an oracle steps one row, and takes no product of matrices.
MOST_FOR_PRODUCTS = 64


def _exact(value: Any) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def _fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def _holds(ours: Any, theirs: Any, rng: Random) -> bool:
    """Whether a ball around our number, of a random precision, meets a much tighter one."""
    around = ball(digits_of(ours), rng.choice([30, 53, 64, 128]))
    with precision(2 * BITS):
        return bool(around.overlaps(arb(theirs)))


def _steps(table: list[list[Any]]) -> list[list[Any]]:
    totals = [sum(row, fmpq()) for row in table]
    return [[weight / total for weight in row] for row, total in zip(table, totals)]


def _generator(rows: list[list[Any]]) -> list[list[Any]]:
    """Keep what is off the diagonal, and make each row add up to 0."""
    return [[*row[:i], -sum(row[:i] + row[i + 1 :]), *row[i + 1 :]] for i, row in enumerate(rows)]


def _stationary(q: list[list[Any]], matrix: Any = fmpq_mat) -> list[Any]:
    n = len(q)
    system = matrix([[1, *row[1:]] for row in q]).transpose()
    return list(system.solve(matrix([[1]] + [[0]] * (n - 1))).entries())


def _times_to(q: list[list[Any]], y: int, matrix: Any = fmpq_mat, gains: Any = None) -> list[Any]:
    rows = [[int(j == y) for j in range(len(q))] if i == y else row for i, row in enumerate(q)]
    side = [[-gain * (i != y)] for i, gain in enumerate(gains or [1] * len(q))]
    return list(matrix(rows).solve(matrix(side)).entries())


def _distance(laws: arb_mat, pi: list[fmpq], metric: str) -> arb:
    worst = arb(0)
    for law in laws.tolist():
        if metric == "tv":
            worst = worst.max(sum(abs(a - b) for a, b in zip(law, pi)) / 2)
        elif metric == "chi2":
            worst = worst.max(sum((a - b) * (a - b) / b for a, b in zip(law, pi)))
        else:
            for a, b in zip(law, pi):
                worst = worst.max(1 - a / b)
    return worst


def _eigenvalues_above(polynomial: fmpq_poly, x: fmpq) -> int:
    """Descartes' rule of signs is exact when every root is real."""
    signs = [c > 0 for c in polynomial(fmpq_poly([x, 1])).numer().coeffs() if c]
    return sum(a != b for a, b in pairwise(signs))


def _is_eigenvalue(value: Any, k: int, polynomial: fmpq_poly, rng: Random) -> bool:
    """Whether a ball around the value holds the k-th largest root."""
    around = ball(value, rng.choice([30, 53, 64, 128]))
    centre, radius = around.mid().fmpq(), around.rad().fmpq() + fmpq(1, 2**BITS)
    low, high = (_eigenvalues_above(polynomial, centre + side * radius) for side in (-1, 1))
    return high < k <= low


def in_steps(table: Table, rng: Random) -> Comparisons:
    """An irreducible chain in discrete time."""
    chain, p, n = em.Chain.from_weights(table), _steps(table), len(table)
    q, (x, y) = _generator(p), rng.sample(range(n), 2)
    pi, times = _stationary(q), _times_to(q, y)
    yield "one mass", _holds(em.stationary(chain)[x], pi[x], rng)
    yield "one hitting time", _holds(em.hitting_time(chain, x, y), times[x], rng)
    yield "commute time", _holds(em.commute_time(chain, x, y), times[x] + _times_to(q, x)[y], rng)
    yield from _sums(chain, q, pi, times, y, rng)
    yield from _means(chain, q, pi, rng)
    if em.is_aperiodic(chain):
        yield from _mixing(chain, p, pi, rng)
    every = em.hitting_times(chain, y)
    yield "an entry of the hitting times", _holds(every[x], times[x], rng)
    yield "hitting times", list(map(_exact, every.values())) == times
    if n <= MOST_FOR_PRODUCTS and max(map(max, table)) < 2**70:
        yield from _spectrum(chain, p, pi, rng)


def _sums(
    chain: Any, q: list[list[fmpq]], pi: list[fmpq], times: list[fmpq], y: int, rng: Random
) -> Comparisons:
    """Sums along the path, in steps or in time. `times` are the mean times until y is hit."""
    n, lag = len(q), int(not chain.is_continuous)
    x, z = rng.sample([i for i in range(n) if i != y], 2)
    square = _times_to(q, y, gains=[2 * time - lag for time in times])[x]
    yield "variance", _holds(em.hitting_time_variance(chain, x, y), square - times[x] ** 2, rng)
    visits = _times_to(q, y, gains=[int(i == z) for i in range(n)])[x]
    yield "visits", _holds(em.expected_visits(chain, x, y)[z], visits, rng)
    f = [rng.randint(-9, 9) for _ in range(n)]
    mean = sum(map(mul, pi, f))
    centred = [value - mean for value in f]
    potential = _times_to(q, y, gains=centred)
    spread = sum(mass * c * (2 * g - lag * c) for mass, c, g in zip(pi, centred, potential))
    yield "asymptotic variance", _holds(em.asymptotic_variance(chain, f), spread, rng)
    with precision(10 * BITS):
        rows = ([p + lag * (i == j) for j, p in enumerate(row)] for i, row in enumerate(q))
        entropy = sum(
            mass * p * (1 - lag - arb(p).log()) for mass, row in zip(pi, rows) for p in row if p > 0
        )
    yield "entropy rate", _holds(em.entropy_rate(chain), entropy, rng)
    if lag:
        horizon, total = rng.randint(33, 99), arb_mat(n, 1)
        with precision(BITS):
            step, gains = arb_mat(q), arb_mat(n, 1, f)
            for _ in range(horizon):
                total += step * total + gains
        ours = em.expected_reward(chain, x, f, horizon=horizon)
        yield "rewards over a horizon", _holds(ours, total[x, 0], rng)


def _means(chain: Any, q: list[list[fmpq]], pi: list[fmpq], rng: Random) -> Comparisons:
    """Means of a later state, of a discounted hit and of a crossing, in steps or in time."""
    n, (x, y) = len(q), rng.sample(range(len(q)), 2)
    inside = set(rng.sample(range(n), n // 2))
    flow = sum(pi[i] * q[i][j] for i in inside for j in range(n) if j not in inside)
    yield "flow out of a set", _holds(em.edge_measure(chain, inside), flow, rng)
    # The transform u solves Q u = s u off the target, where s = 1/z - 1 in steps.
    s = fmpq(rng.randint(1, 99), rng.randint(1, 999))
    killed = [[a - s * (i == j) for j, a in enumerate(row)] for i, row in enumerate(q)]
    transform = _times_to(killed, y, gains=[row[y] for row in q])[x]
    if chain.is_continuous:
        ours = em.hitting_time_laplace_transform(chain, x, y, _fraction(s))
    else:
        ours = em.hitting_time_generating_function(chain, x, y, _fraction(1 / (1 + s)))
    yield "transform at a point", _holds(ours, transform, rng)
    f, t = [rng.randint(-9, 9) for _ in range(n)], fmpq(rng.randint(33, 99))
    with precision(2 * BITS):
        step, later = arb_mat(q), arb_mat(n, 1, f)
        if chain.is_continuous:
            # The norm of t Q is below 10, so the series of exp(t Q) f ends well below 2^-BITS.
            t, term = t / max(-20 * q[i][i] for i in range(n)), later
            for k in range(1, 160):
                term = step * term * (t / k)
                later += term
        else:
            for _ in range(int(t)):
                later += step * later
        mean = later[x, 0] + arb(0, 2.0**-BITS)
    time = _fraction(t) if chain.is_continuous else int(t)
    yield "later mean", _holds(em.apply(chain, f, time)[x], mean, rng)


def _mixing(chain: Any, p: list[list[fmpq]], pi: list[fmpq], rng: Random) -> Comparisons:
    n, metric = len(p), rng.choice(["tv", "tv", "separation", "chi2"])
    is_small = n <= MOST_FOR_PRODUCTS
    start = None if is_small and rng.random() < 0.5 else rng.randrange(n)
    t = rng.randint(1, rng.choice([30, 10 * n, 20 * n * n]) if is_small else 60)
    with precision(BITS):
        step = arb_mat(p)
        laws = step**0 if start is None else arb_mat([[int(j == start) for j in range(n)]])
        for factor in [step ** (t - 1)] if is_small else [step] * (t - 1):
            laws *= factor
        before, at, after = (
            _distance(each, pi, metric) for each in (laws, laws * step, laws * step * step)
        )
    if not 2.0**-100 < at < 1 - 2.0**-20:
        return
    if t < 60 and start is not None:
        yield "curve", _holds(em.distances(chain, t, start, metric)[t], at, rng)
    if t < 1000:
        yield f"distance, {metric}", _holds(em.distance(chain, t, start, metric), at, rng)
    hair = fmpq(rng.choice([-1, 1]), 2 ** rng.choice([10, 30, 40, 44, 48, 52, 56, 64, 110]))
    eps = at.mid().fmpq() * (1 + hair)
    with precision(2 * BITS):
        time = t if before > eps > at else t + 1 if at > eps > after else None
    if time and eps < 1:
        yield (
            "mixing time at a near tie",
            em.mixing_time(chain, _fraction(eps), start, metric) == time,
        )


def _spectrum(chain: Any, p: list[list[fmpq]], pi: list[fmpq], rng: Random) -> Comparisons:
    n, polynomial = len(p), fmpq_mat(p).charpoly()
    reversal = [[pi[j] * p[j][i] / pi[i] for j in range(n)] for i in range(n)]
    kemeny = polynomial // fmpq_poly([-1, 1])
    yield (
        "Kemeny's constant",
        _holds(em.kemeny_constant(chain), kemeny.derivative()(1) / kemeny(1), rng),
    )
    if reversal == p:
        k = rng.choice([2, n, rng.randint(2, n)])
        yield "real eigenvalue", _is_eigenvalue(em.eigenvalue(chain, k), k, polynomial, rng)
    elif n <= 30 and max(mass.height_bits() for mass in pi) < 400:
        average = ((fmpq_mat(p) + fmpq_mat(reversal)) / 2).charpoly()
        yield "gap", _is_eigenvalue(1 - em.spectral_gap(chain), 2, average, rng)
    if reversal != p and n <= 40:
        with precision(BITS // 2):
            radius = arb(0)
            for root, _ in kemeny.complex_roots():
                radius = radius.max(abs(root))
            gap = 1 - radius
        yield "absolute gap", _holds(em.absolute_spectral_gap(chain), gap, rng)


def in_time(table: Table, rng: Random) -> Comparisons:
    """The same weights as the rates of a chain in continuous time."""
    q, n = _generator([list(map(fmpq, row)) for row in table]), len(table)
    chain, (x, y) = em.RateChain([list(map(_fraction, row)) for row in q]), rng.sample(range(n), 2)
    pi, times = _stationary(q), _times_to(q, y)
    yield "one mass", _holds(em.stationary(chain)[x], pi[x], rng)
    yield "one hitting time", _holds(em.hitting_time(chain, x, y), times[x], rng)
    yield "an entry of the hitting times", _holds(em.hitting_times(chain, y)[x], times[x], rng)
    yield "return time", _holds(em.return_time(chain, x), -1 / (pi[x] * q[x][x]), rng)
    yield from _sums(chain, q, pi, times, y, rng)
    yield from _means(chain, q, pi, rng)
    if n > 40:
        return
    t = fmpq(rng.randint(1, 999), 7) * rng.choice([fmpq(1, 100), 1, 100]) / max(map(max, table))
    with precision(BITS):
        heat = (arb_mat(q) * t).exp()
        metric = rng.choice(["tv", "separation", "chi2"])
        distance = _distance(arb_mat([heat.tolist()[x]]), pi, metric)
        worst = _distance(heat, pi, metric)
    yield "heat kernel", _holds(em.heat_kernel(chain, _fraction(t))[x, y], heat[x, y], rng)
    with changed([(HeatPowers, "plan_at", by_floats)]):
        entry = ball(em.heat_kernel(chain, _fraction(t))[x, y], 53)
    yield "heat kernel by floats", entry.overlaps(heat[x, y])
    yield f"distance, {metric}", _holds(em.distance(chain, _fraction(t), x, metric), distance, rng)
    with changed([(HeatCurve, "_is_worth_fine_ticks", lambda *_: True)]):
        agrees = _holds(em.distance(chain, _fraction(t), metric=metric), worst, rng)
    yield "distance from the worst start", agrees
    if em.is_reversible(chain) and max(map(max, table)) < 2**70:
        yield "gap", _is_eigenvalue(-em.spectral_gap(chain), 2, fmpq_mat(q).charpoly(), rng)


def with_parameters(table: Table, rng: Random) -> Comparisons:
    """A few weights times a symbol, which then gets a rational or an irrational value."""
    n, (x, y) = len(table), rng.sample(range(len(table)), 2)
    marked = rng.sample([(i, j) for i in range(n) for j in range(n) if table[i][j]], 2)

    def scaled(times: Any) -> list[list[Any]]:
        return [
            [times(w) if (i, j) in marked else w for j, w in enumerate(row)]
            for i, row in enumerate(table)
        ]

    chain = em.Chain.from_weights(scaled(lambda w: f"{w}*a"))
    value = fmpq(rng.randint(1, 99), rng.randint(1, 99))
    q = _generator(_steps(scaled(lambda w: w * value)))
    for name, formula, theirs in (
        ("hitting time", em.hitting_time(chain, x, y), _times_to(q, y)[x]),
        ("mass", em.stationary(chain)[x], _stationary(q)[x]),
    ):
        symbols = getattr(formula, "free_symbols", ())
        ours = formula.subs(dict.fromkeys(symbols, _fraction(value))) if symbols else formula
        yield f"{name} as a formula", _exact(ours) == theirs
    name = rng.choice(["sqrt", "exp"])
    with precision(10 * BITS):
        q = _generator(_steps(scaled(lambda w: w * getattr(arb(value), name)())))
        time, mass = _times_to(q, y, arb_mat)[x], _stationary(q, arb_mat)[x]
    chain = chain.subs({"a": getattr(em, name)(_fraction(value))})
    yield f"hitting time at {name}", _holds(em.hitting_time(chain, x, y), time, rng)
    yield f"mass at {name}", _holds(em.stationary(chain)[x], mass, rng)


def in_a_batch(table: Table, rng: Random) -> Comparisons:
    """The enclosures of a batch, which may be unknown and must not be wrong."""
    p, n = _steps(table), len(table)
    q, (x, y), t = _generator(p), rng.sample(range(n), 2), rng.randint(1, 9)
    pi, walks = _stationary(q), Walks(np.array([table], float))
    kemeny = sum(pi[j] * _times_to(q, j)[x] for j in range(n))
    found = {}
    # A search leaves a batch with a singular matrix to the exact path.
    with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError):
        found = {
            "mass": (walks.stationary[0, x], pi[x]),
            "hitting time": (walks.hitting_times[0, x, y], _times_to(q, y)[x]),
            "Kemeny's constant": (walks.kemeny_constant[0], kemeny),
            "power": (walks.power(t)[0, x, y], (fmpq_mat(p) ** t)[x, y]),
            "eigenvalue": (
                walks.eigenvalues[0, -2],
                1 - em.spectral_gap(em.Chain.from_weights(table)),
            ),
        }
    for name, (ours, theirs) in found.items():
        if np.isfinite([ours.low, ours.high]).all():
            exact = _fraction(theirs) if isinstance(theirs, fmpq) else theirs
            yield name, Fraction(float(ours.low)) <= exact <= Fraction(float(ours.high))
