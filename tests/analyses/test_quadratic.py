import math
import random
from fractions import Fraction
from itertools import product

import pytest
import sympy

import exactmix as em
from tests import reference

F = Fraction


def irreducible_example(seed):
    rng = random.Random(seed)
    n = rng.randint(1, 6)
    weights = [[rng.randint(0, 3) + (j == (i + 1) % n) for j in range(n)] for i in range(n)]
    p = reference.normalise(weights)
    f, g = ([F(rng.randint(-9, 9), rng.randint(1, 4)) for _ in range(n)] for _ in range(2))
    return em.Chain(p), p, reference.stationary(p), f, g


@pytest.mark.parametrize("seed", range(20))
def test_against_the_definitions(seed):
    chain, p, pi, f, g = irreducible_example(seed)
    states = range(len(p))
    mean = sum(pi[x] * f[x] for x in states)
    assert em.expectation(chain, f) == mean
    assert em.variance(chain, f) == sum(pi[x] * f[x] ** 2 for x in states) - mean**2
    assert em.inner_product(chain, f, g) == sum(pi[x] * f[x] * g[x] for x in states)
    for k in (1, 2, 3):
        assert em.norm(chain, f, k) ** k == sum(pi[x] * abs(f[x]) ** k for x in states)
    assert em.norm(chain, f, "3/2") <= em.norm(chain, f, math.inf) == max(map(abs, f))
    energy = sum(pi[x] * p[x][y] * (f[x] - f[y]) ** 2 for x, y in product(states, states)) / 2
    assert em.dirichlet_form(chain, f) == energy
    drop = [f[x] - sum(p[x][y] * f[y] for y in states) for x in states]
    assert em.dirichlet_form(chain, f, g) == sum(pi[x] * drop[x] * g[x] for x in states)
    cube = reference.power(p, 3)
    assert em.apply(chain, f, 3).to_list() == [
        sum(cube[x][y] * f[y] for y in states) for x in states
    ]

    # With Z the inverse of I - P + Pi, the asymptotic variance is <2 Z h - h, h> for h = f - mean.
    h = [value - mean for value in f]
    z = reference.solve([[(x == y) - p[x][y] + pi[y] for y in states] for x in states], h)
    expected = sum(pi[x] * (2 * z[x] - h[x]) * h[x] for x in states)
    assert em.asymptotic_variance(chain, f) == expected
    assert em.asymptotic_variance(chain, [em.sqrt(2) * value + 1 for value in f]) == 2 * expected


@pytest.mark.parametrize("seed", range(10))
def test_reversiblizations_and_mihails_identity(seed):
    chain, p, pi, f, _ = irreducible_example(seed)
    states = range(len(p))
    back = [[pi[y] * p[y][x] / pi[x] for y in states] for x in states]
    additive, product_ = (
        em.additive_reversiblization(chain),
        em.multiplicative_reversiblization(chain),
    )
    assert additive == em.Chain([[(p[x][y] + back[x][y]) / 2 for y in states] for x in states])
    assert product_ == em.Chain(reference.multiply(p, back))
    smoothed = em.variance(chain, em.apply(em.time_reversal(chain), f))
    assert em.variance(chain, f) == smoothed + em.dirichlet_form(product_, f, pi=pi)


def test_a_reducible_reversiblization_needs_pi():
    chain = em.Chain([[0, 0, 1], ["1/2", 0, "1/2"], [0, 1, 0]])
    twice = em.multiplicative_reversiblization(chain)
    with pytest.raises(em.Undefined, match="not unique"):
        em.variance(twice, [1, 2, 3])
    assert em.variance(twice, [1, 2, 3], pi=em.stationary(chain)) == em.variance(chain, [1, 2, 3])
    with pytest.raises(em.InvalidInput, match="not stationary"):
        em.variance(twice, [1, 2, 3], pi=[1, 0, 0])


def test_real_and_complex_eigenfunctions():
    cycle, value = em.families.cycle(7), em.cos(2 * em.PI / 7)
    wave = [em.cos(2 * em.PI * x / 7) for x in range(7)]
    assert (em.expectation(cycle, wave), em.variance(cycle, wave)) == (0, F(1, 2))
    assert em.dirichlet_form(cycle, wave) == (1 - value) / 2
    assert em.asymptotic_variance(cycle, wave) == (1 + value) / (1 - value) / 2
    for t in (0, 1, 50):
        assert em.apply(cycle, wave, t).to_list() == [value**t * each for each in wave]
    character = [em.root_of_unity(x, 7) for x in range(7)]
    assert em.norm(cycle, character) == em.norm(cycle, character, 1) == 1
    assert em.inner_product(cycle, character, wave) == F(1, 2)


def test_symbols():
    p, q, a = sympy.symbols("p q a")
    chain = em.Chain([[1 - p, p], [q, 1 - q]])
    assert sympy.cancel(em.variance(chain, [0, a]) - a**2 * p * q / (p + q) ** 2) == 0
    assert sympy.cancel(em.dirichlet_form(chain, [0, em.sqrt(2)]) - 2 * p * q / (p + q)) == 0
    expected = p * q * (2 - p - q) / (p + q) ** 3
    assert sympy.cancel(em.asymptotic_variance(chain, [0, 1]) - expected) == 0


def test_periodic_and_transient_states():
    chain = em.Chain([[0, 1, 0], [0, 0, 1], [0, 1, 0]])
    assert em.asymptotic_variance(chain, [100, 1, 0]) == 0
    assert em.norm(chain, [100, 1, 0], math.inf) == 1
    with pytest.raises(em.InvalidInput, match="at least 1"):
        em.norm(chain, [1, 2, 3], "1/2")
    with pytest.raises(em.InvalidInput, match="2 values"):
        em.expectation(chain, [1, 2])
