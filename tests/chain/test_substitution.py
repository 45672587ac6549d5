from fractions import Fraction

import pytest
import sympy

import exactmix as em

p, q = sympy.symbols("p q", positive=True)
TWO = em.Chain([["1-p", p], [q, "1-q"]], labels={"off": [0]})


def test_strings_use_the_callers_symbols():
    assert TWO[0, 0] == 1 - p
    assert em.stationary(TWO)[0] == q / (p + q)
    assert TWO.subs({"q": "p/2"})[1, 0] == p / 2


def test_values_by_name_or_symbol():
    expected = em.Chain([["2/3", "1/3"], [0.5, 0.5]], labels={"off": [0]})
    assert TWO.subs({sympy.Symbol("p"): 1 / 3, "q": "50%"}) == expected
    assert TWO.subs({p: "1/3"}).parameters == ("q",)
    assert TWO.subs({p: q, q: p})[0, 1] == q


def test_the_true_chain_may_lose_transitions():
    stuck = TWO.subs({p: 0, q: 1})
    assert stuck.step(0) == {0: 1}
    assert not em.is_irreducible(stuck)
    assert em.hitting_time(stuck, 0, 1) == float("inf")


def test_irrational_values():
    decay = em.exp("-1/2")
    assert em.stationary(TWO.subs({p: decay, q: "1/2"}))[0] == 1 / (1 + 2 * decay)
    root = em.sqrt(2)
    assert em.stationary(TWO.subs({p: root / 2, q: root / 4}))[0] == Fraction(1, 3)


@pytest.mark.parametrize(
    ("chain", "values", "message"),
    [
        (TWO, {"r": 1}, "unknown parameter 'r'; the parameters are p, q"),
        (TWO, {"p": 1, p: 0}, "two values"),
        (TWO, {"p": 2}, "no chain at p = 2.*negative"),
        (TWO, {"p": em.exp(1)}, "negative"),
        (TWO, {"p": "nan"}, "the value of p"),
        (TWO, [("p", 1)], "mapping"),
        (em.Chain.from_weights([["p", "q"], [1, 1]]), {"p": 0, "q": 0}, "denominator"),
        (em.Chain([[1]]), {"p": 0}, "there are none"),
    ],
)
def test_refusals(chain, values, message):
    with pytest.raises(em.InvalidInput, match=message):
        chain.subs(values)
