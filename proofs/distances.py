"""Distances from stationarity."""

import exactmix as em

from .hypotheses import has_one_stationary_distribution
from .instances import PROBABILITY, TIMES, chains


@em.statement(
    "lpw-lem-4.11",
    formula=r"d(t) \le \bar{d}(t) \le 2 d(t)",
    requires=[has_one_stationary_distribution],
    over=chains,
    trivial=PROBABILITY,
    t=TIMES,
)
def pairwise_distance_is_within_a_factor_two(chain: em.Chain, t: int) -> em.Claims:
    """The distance between two starts lies between the distance to stationarity and its double."""
    distance, pairwise = em.distance(chain, t), em.distance(chain, t, metric="pairwise")
    yield em.at_most(distance, pairwise, "lower")
    yield em.at_most(pairwise, 2 * distance, "upper")


@em.statement(
    "lpw-lem-4.12",
    formula=r"\bar{d}(s+t) \le \bar{d}(s)\,\bar{d}(t)",
    over=chains,
    trivial=PROBABILITY,
    s=[1, 2],
    t=TIMES,
)
def pairwise_distance_is_submultiplicative(chain: em.Chain, s: int, t: int) -> em.Claims:
    """The distance between two starts is submultiplicative in time."""
    # The scan shows a strict sign, which its own proof does not give.
    first, second, both = (em.distance(chain, u, metric="pairwise") for u in (s, t, s + t))
    yield em.at_most(both, first * second)


@em.statement(
    "lpw-lem-6.13",
    formula=r"\|P^t(x,\cdot) - \pi\|_{\mathrm{TV}} \le s_x(t), \qquad d(t) \le s(t)",
    requires=[em.is_irreducible],
    over=chains,
    trivial=PROBABILITY,
    t=TIMES,
)
def separation_bounds_total_variation(chain: em.Chain, t: int) -> em.Claims:
    """Separation bounds total variation, from each start and so from the worst."""
    yield em.at_most(em.distance(chain, t), em.distance(chain, t, metric="separation"), "worst")
    for x in chain.states:
        separation = em.distance(chain, t, x, "separation")
        yield em.at_most(em.distance(chain, t, x), separation, "one start", x=x)
