import cmath
import random
from fractions import Fraction

import pytest
import sympy

import exactmix as em

F = Fraction


@pytest.mark.parametrize("n", [1, 2, 3, 4, 6, 7, 12, 15])
def test_transform_inverse_parseval_and_convolution(n):
    rng = random.Random(n)
    f, g = ([F(rng.randint(-5, 5), rng.randint(1, 300)) for _ in range(n)] for _ in range(2))
    f_hat, g_hat = em.fourier_transform(f), em.fourier_transform(g)
    for x in range(n):
        expected = sum(cmath.exp(2j * cmath.pi * x * y / n) * f[y] for y in range(n))
        assert abs(complex(f_hat[x]) - expected) < 1e-12
    back = em.inverse_fourier_transform(f_hat).to_list()
    assert back == f and all(isinstance(each, Fraction) for each in back)
    assert sum(abs(each) ** 2 for each in f_hat.values()) == n * sum(each**2 for each in f)
    both = em.convolution(f, g)
    assert both.to_list() == [sum(f[y] * g[x - y] for y in range(n)) for x in range(n)]
    assert em.fourier_transform(both).to_list() == [f_hat[x] * g_hat[x] for x in range(n)]


def test_a_symmetric_function_has_a_real_transform():
    f = [min(x, 11 - x) + 1 for x in range(11)]
    assert not any(isinstance(each, em.Algebraic) for each in em.fourier_transform(f).values())


@pytest.mark.parametrize("n", [2, 3, 5, 8])
@pytest.mark.parametrize("t", [0, 1, 7])
def test_upper_bound_lemma(n, t):
    step = dict.fromkeys([-1, 0, 1], F(1, 3))
    values = [(1 + 2 * em.cos(2 * em.PI * x / n)) / 3 for x in range(n)]
    assert em.fourier_transform(step, n).to_list() == values
    bound = em.fourier_upper_bound(step, t, n)
    assert bound**2 == sum(value ** (2 * t) for value in values[1:]) / 4
    assert em.distance(em.families.cyclic_walk(n), t) <= bound


def test_symbolic_and_real_values():
    p = sympy.Symbol("p")
    assert em.fourier_transform({1: p, -1: 1 - p}, 4)[1] == sympy.expand(sympy.I * (2 * p - 1))
    assert em.convolution([em.sqrt(2), 1], [em.sqrt(2), 0]).to_list() == [2, em.sqrt(2)]
    assert em.inverse_fourier_transform(em.fourier_transform([em.PI, 1, 0])).to_list() == [
        em.PI,
        1,
        0,
    ]


@pytest.mark.parametrize(
    "call",
    [
        lambda: em.fourier_transform([]),
        lambda: em.fourier_transform({-1: 1, 1: 1}),
        lambda: em.fourier_transform(lambda x: x),
        lambda: em.fourier_transform({"1/2": 1}, 4),
        lambda: em.convolution([1, 2], [1, 2, 3]),
        lambda: em.fourier_upper_bound([1, 1], 3),
        lambda: em.fourier_upper_bound([1, 0], -1),
    ],
)
def test_bad_input(call):
    with pytest.raises(em.InvalidInput):
        call()
