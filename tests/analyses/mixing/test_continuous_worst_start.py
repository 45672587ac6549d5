import random
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import exactmix as em
from exactmix.analyses.mixing import continuous as mixing_continuous
from exactmix.analyses.mixing.bounds import BallBounds
from exactmix.linalg.stepping.heat import FINE_TICKS, TICKS, FloatHeatPowers


def ring(seed, size=18):
    rng = random.Random(seed)
    rows = {
        i: {j: rng.randint(1, 9) for j in ((i + 1) % size, rng.randrange(size))}
        for i in range(size)
    }
    return em.Chain.from_weights(rows)


def nearly_even(seed, size=24):
    rng = random.Random(seed)
    return em.Chain.from_weights([[rng.randint(90, 99) for _ in range(size)] for _ in range(size)])


@pytest.mark.parametrize("chain", [ring(0), nearly_even(0)], ids=["sparse", "dense"])
@pytest.mark.parametrize("in_a_jump", [TICKS, FINE_TICKS])
@pytest.mark.parametrize("ticks", [0, 1, 100, 3000])
def test_the_floats_are_within_their_error(chain, in_a_jump, ticks):
    powers = FloatHeatPowers(chain.matrix, in_a_jump)
    found = powers.at(ticks, np.arange(chain.size))
    expected = em.heat_kernel(chain, Fraction(ticks, in_a_jump)).to_numpy()
    relative, absolute = powers.errors(ticks)
    assert relative < 1e-9
    assert (np.abs(found - expected) <= relative * expected + absolute).all()


@pytest.mark.parametrize("seed, metric", list(enumerate(["tv", "separation", "l2", "linf"])))
def test_dropping_starts_changes_no_digit(seed, metric, monkeypatch):
    def answers():
        chain = em.continuous_time(ring(seed))
        found = em.mixing_time(chain, metric=metric), em.distance(chain, "7/3", metric=metric)
        return [em.format(number, digits=15) for number in found]

    quick = answers()
    monkeypatch.setattr(mixing_continuous, "FEW_STATES", 10**6)
    assert answers() == quick


@pytest.mark.parametrize("seed, metric", list(enumerate(["tv", "separation", "l2"])))
def test_fine_ticks_tell_close_starts_apart(seed, metric, monkeypatch):
    chain, rows = em.continuous_time(nearly_even(seed)), []
    measure = BallBounds.measure

    def counting(self, cases, block):
        rows.append(cases.size)
        return measure(self, cases, block)

    def answers(start=None):
        found = em.mixing_time(chain, "1/9", start, metric), em.distance(chain, 2, start, metric)
        return [Decimal(em.format(number, digits=15)) for number in found]

    worst = list(map(max, zip(*map(answers, chain.states))))
    monkeypatch.setattr(mixing_continuous.HeatCurve, "_is_worth_fine_ticks", lambda *_: True)
    monkeypatch.setattr(BallBounds, "measure", counting)
    assert answers() == worst
    assert max(rows) <= 3
