"""The catalogue must notice a library function that is slightly wrong."""

import sys
from dataclasses import replace
from fractions import Fraction

import pytest

import exactmix as em


def lost_half(distance):
    def wrong(chain, t, start=None, metric="tv"):
        return distance(chain, t, start, metric) * (2 if metric == "tv" else 1)

    return wrong


def counting_from_one(hitting_time):
    return lambda *arguments: hitting_time(*arguments) + 1


def ignoring_weights(resistance):
    return lambda graph, x, y: resistance(graph, x, y, weight=None)


def uniform(_):
    return lambda chain: dict.fromkeys(chain.states, Fraction(1, chain.size))


def forgetting_negative_eigenvalues(_):
    return em.spectral_gap


def halved(mixing_time):
    return lambda *arguments: mixing_time(*arguments) // 2


def a_tenth_more(function):
    return lambda *arguments: function(*arguments) * Fraction(11, 10)


def heavier_walks(odd_walks):
    def wrong(*arguments):
        found = odd_walks(*arguments)
        return replace(found, iota=2 * found.iota)

    return wrong


BUGS = [
    ("distance", lost_half, "lpw-lem-4.11"),
    ("hitting_time", counting_from_one, "lpw-prop-2.3"),
    ("effective_resistance", ignoring_weights, "commute-time-identity"),
    ("stationary", uniform, "random-target-lemma"),
    ("absolute_spectral_gap", forgetting_negative_eigenvalues, "essay-eq-8"),
    ("mixing_time", halved, "lpw-thm-12.4"),
    # These only loosen a bound, so the catalogue must also compute them by hand.
    ("contraction", a_tenth_more, "lpw-eq-14.12"),
    ("hitting_time_variance", a_tenth_more, "lpw-eq-7.32"),
    ("wilson_bound", a_tenth_more, "wilson-method"),
    ("odd_walks", heavier_walks, "essay-4.3-iota-prime"),
]


def forget_the_catalogues_results():
    for name, module in list(sys.modules.items()):
        if name.startswith("exactmix.proofs."):
            for value in vars(module).values():
                if getattr(value, "__module__", "") == name and hasattr(value, "cache_clear"):
                    value.cache_clear()


@pytest.mark.parametrize(("function", "plant", "identifier"), BUGS)
def test_a_planted_bug_is_refuted(monkeypatch, function, plant, identifier):
    statement = em.catalogue()[identifier]
    monkeypatch.setattr(em, function, plant(getattr(em, function)))
    forget_the_catalogues_results()
    try:
        assert em.verify(statement).verdict == "refuted"
    finally:
        forget_the_catalogues_results()
