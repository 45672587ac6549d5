import math
import random
from fractions import Fraction

import pytest
import sympy

import exactmix as em

n = sympy.Symbol("n")


@pytest.mark.parametrize(
    ("formula", "kind"),
    [
        (n * 0, "polynomial"),
        (n * 0 + 7, "polynomial"),
        (n**5 / 3 - n, "polynomial"),
        ((n**2 + 1) / (3 * n + 2), "rational function"),
        (n * 2**n - 1, "linear recurrence"),
        (sympy.Rational(-1, 2) ** n + n, "linear recurrence"),
        (1 / (2**n - 1), "linear recurrence for the reciprocal"),
    ],
)
@pytest.mark.parametrize("points", [range(1, 16), range(3, 48, 3)])
def test_a_formula_is_recovered_and_predicts_later_terms(formula, kind, points):
    guess = em.guess_formula({k: formula.subs(n, k) for k in points})
    assert guess.kind == kind and str(guess).startswith("conjecture")
    assert all(guess.formula.subs(n, k) == formula.subs(n, k) for k in (3, 60, 63))


@pytest.mark.parametrize(
    "term", [math.factorial, lambda k: k * sum(Fraction(1, j) for j in range(1, k + 1))]
)
def test_a_recurrence_with_polynomial_coefficients_holds_further_on(term):
    equation = em.guess_formula([term(k) for k in range(1, 13)]).recurrence
    a = sympy.Function("a")
    at_30 = (equation.lhs - equation.rhs).subs(n, 30)
    assert at_30.subs({a(k): sympy.Rational(term(k)) for k in (30, 31, 32)}) == 0


@pytest.mark.parametrize("place", range(8))
def test_one_wrong_term_spoils_a_polynomial(place):
    terms = [k * k + (k == place) for k in range(8)]
    assert em.guess_formula(terms).kind not in ("polynomial", "rational function")


def test_noise_few_terms_and_irrationals_fit_nothing():
    generator = random.Random(1)
    noise = [[generator.randrange(1000) for _ in range(size)] for size in (6, 12, 30)]
    for terms in (*noise, [], [1, 4, 9, 16, 25], [em.sqrt(2)] * 9, [math.inf] * 9):
        guess = em.guess_formula(terms)
        assert not guess and str(guess).startswith("no formula found")


def test_missing_cells_are_left_out_and_mentioned():
    found = em.table(em.families.cycle, "hitting-time:0,n/2", n="3..14").with_guesses()
    [(_, guess)] = found.guesses
    assert guess.formula == n**2 / 4 and "left out" in found.to_text()
