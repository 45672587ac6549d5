import math
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings, strategies as st

import exactmix as em

p = sympy.Symbol("p")


@pytest.mark.parametrize(
    ("left", "right", "options", "witness"),
    [
        ("p*(1-p)", "1/4", {}, None),
        ("p*(1-p)", "1/4", {"strict": True}, Fraction(1, 2)),
        ("p^2", "p", {"strict": True}, None),
        ("p^2", "p", {"strict": True, "closed": True}, 0),
        ("p^2", "p", {"high": math.inf}, 2),
        ("p^2", "p", {"low": -sympy.oo}, -1),
        ("2", "p + 1/p", {"high": math.inf, "closed": True}, None),
        ("0", "1/(2*p-1)^2", {"strict": True}, None),
        ("0", "1/(2*p-1)", {}, Fraction(1, 3)),
        ("1/(2*p-1)", "1/(2*p-1) + (2*p-1)^2", {"strict": True}, None),
        ("0", "(2*p^2-1)^2", {}, None),
        ("0", "(2*p^2-1)^2", {"strict": True}, em.sqrt(2) / 2),
        ("0", "(2*p^2-1)^2", {"strict": True, "high": "0.7"}, None),
        ("p", "p", {"strict": True}, Fraction(1, 2)),
        ("p", "1/3", {"low": "1/2", "high": "1/2", "closed": True}, Fraction(1, 2)),
        ("0", "(2*p^2-1)^2*(97*p-35)^2", {"strict": True}, Fraction(35, 97)),
        ("0", "(97*p-35)^2/(2*p^2-1)^2", {"strict": True, "low": "1/2"}, None),
        ("p+q", "p+q+1", {}, None),
        ("1 - 300*p", "(1-p)^300", {}, None),
    ],
)
def test_known_inequalities(left, right, options, witness):
    decision = em.decide_inequality(left, right, **options)
    assert (bool(decision), decision.witness) == (witness is None, witness)


def test_a_failure_on_a_tiny_interval_is_found():
    witness = em.decide_inequality("1e-400", "(2*p^2-1)^2").witness
    assert (2 * witness**2 - 1) ** 2 < Fraction(1, 10**400)


FACTORS = st.lists(
    st.sampled_from([p, 1 - p, 2 * p - 1, 3 * p - 1, 2 * p**2 - 1, p**2 + p - 1, p**2 + 1, -1]),
    max_size=4,
)


@settings(max_examples=120)
@given(FACTORS, FACTORS, FACTORS, st.booleans())
def test_against_a_grid_finer_than_the_roots(above, squared, below, closed):
    function = sympy.cancel(sympy.Mul(*above) * sympy.Mul(*squared) ** 2 / sympy.Mul(*below))
    top, bottom = (sympy.Poly(part, p) for part in sympy.fraction(function))
    grid = [sympy.Rational(k, 24) for k in range(1, 24)]
    decision = em.decide_inequality(0, function, closed=closed)
    assert bool(decision) == all(top(x) * bottom(x) >= 0 for x in grid)
    if not decision and decision.parameter:
        assert function.subs(p, decision.witness) < 0


def test_what_cannot_be_decided_says_so():
    with pytest.raises(em.Undecided, match="p, q"):
        em.decide_inequality("p", "q")
    with pytest.raises(em.Undecided, match="rational coefficients"):
        em.decide_inequality(p, sympy.E)
    with pytest.raises(em.InvalidInput, match="empty"):
        em.decide_inequality("p", 1, low=1, high=1)


def test_roots_that_nearly_meet_fall_under_the_limits():
    with em.limits(seconds=0.5), pytest.raises(em.TooLarge):
        em.decide_inequality(0, "p^200*(1-p)^200 + (2*p^2-1)^2")


def test_identities():
    assert em.is_identity("(a+b+c)^2 - (a+b-c)^2", "4*c*(a+b)")
    assert em.is_identity(sympy.Symbol("p", positive=True), "p")
    assert not em.is_identity("p", "p + 1e-300*q")
