"""Hitting times."""

from itertools import combinations
from typing import Any

import exactmix as em

from .instances import chains, networks


@em.statement(
    "random-target-lemma",
    formula=r"\sum_y \pi(y)\,\mathbf{E}_x \tau_y = \sum_y \pi(y)\,\mathbf{E}_{x'} \tau_y",
    requires=[em.is_irreducible],
    over=chains,
)
def random_target_is_equally_far_from_every_start(chain: em.Chain) -> em.Claims:
    """The mean time to hit a state drawn from the stationary law does not depend on the start."""
    pi, times = em.stationary(chain), em.hitting_time_matrix(chain)
    first, *others = (sum(pi[y] * times[x, y] for y in chain.states) for x in chain.states)
    for x, mean in zip(chain.states[1:], others):
        yield em.equal(mean, first, x=x)


@em.statement(
    "commute-time-identity",
    formula=r"\mathbf{E}_a \tau_b + \mathbf{E}_b \tau_a = c_G\,\mathcal{R}(a \leftrightarrow b)",
    over=networks,
)
def commute_time_is_resistance_times_conductance(graph: Any, chain: em.Chain) -> em.Claims:
    """A round trip takes the effective resistance times the total conductance, on average."""
    total = sum(edge.get("weight", 1) for x in graph for edge in graph[x].values())
    for a, b in combinations(graph, 2):
        round_trip = em.hitting_time(chain, a, b) + em.hitting_time(chain, b, a)
        yield em.equal(round_trip, total * em.effective_resistance(graph, a, b), a=a, b=b)
