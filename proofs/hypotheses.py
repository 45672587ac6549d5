"""Hypotheses that several topics share. Reports print their names, so those read as words."""

import exactmix as em


def is_ergodic(chain: em.Chain) -> bool:
    return em.is_irreducible(chain) and em.is_aperiodic(chain)


def has_several_states(chain: em.Chain) -> bool:
    return chain.size > 1


def has_one_stationary_distribution(chain: em.Chain) -> bool:
    return len(em.closed_classes(chain)) == 1
