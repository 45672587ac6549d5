"""Gambler's ruin and the coupon collector."""

import math
from fractions import Fraction

import exactmix as em

from .instances import PROBABILITY, SIZES, member


@em.statement("lpw-prop-2.1a", formula=r"\mathbf{P}_k\{X_\tau = n\} = k/n", n=SIZES)
def fair_gambler_wins_in_proportion(n: int) -> em.Claims:
    """A fair gambler who starts with k reaches n before 0 with probability k/n."""
    wins = em.hitting_probabilities(member(em.families.gamblers_ruin, n), n)
    yield em.equal(wins, [Fraction(k, n) for k in range(n + 1)])


@em.statement("lpw-prop-2.1b", formula=r"\mathbf{E}_k \tau = k(n-k)", n=SIZES)
def fair_game_duration(n: int) -> em.Claims:
    """The fair game from k lasts k(n - k) steps on average."""
    durations = em.hitting_times(member(em.families.gamblers_ruin, n), {0, n})
    yield em.equal(durations, [k * (n - k) for k in range(n + 1)])


@em.statement("lpw-prop-2.3", formula=r"\mathbf{E}\tau = n \sum_{k=1}^{n} \frac{1}{k}", n=SIZES)
def coupon_collector_mean(n: int) -> em.Claims:
    """Collecting all n types of coupon takes n times the n-th harmonic number on average."""
    mean = em.hitting_time(member(em.families.coupon_collector, n), 0, n)
    yield em.equal(mean, n * sum(Fraction(1, k) for k in range(1, n + 1)))


@em.statement(
    "lpw-prop-2.4",
    formula=r"\mathbf{P}\{\tau > \lceil n \log n + cn \rceil\} \le e^{-c}",
    trivial=PROBABILITY,
    n=SIZES,
    c=["1/4", "1", "3"],
)
def coupon_collector_tail(n: int, c: Fraction) -> em.Claims:
    """The collection is unlikely to take much longer than n log n."""
    t = math.ceil(n * em.log(n) + c * n)
    complete = em.distribution(member(em.families.coupon_collector, n), t, 0)[n]
    yield em.at_most(1 - complete, em.exp(-c))
