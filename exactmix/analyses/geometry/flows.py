"""The edge measure Q(x, y) = pi(x) P(x, y), on which every geometric bound rests."""

from collections.abc import Sequence, Set
from typing import Any

import numpy as np
from flint import fmpq

from exactmix import budget
from exactmix.analyses.long_run import stationary_mean, stationary_values
from exactmix.analyses.registry import quantity
from exactmix.chain.base import MarkovChain
from exactmix.chain.caching import cached
from exactmix.chain.core import Chain
from exactmix.linalg.ratios import over_one_denominator
from exactmix.numbers.public.scalars import Number, Scalar

__all__ = ["edge_measure"]


def over_one_scale(values: Sequence[Scalar]) -> tuple[Any, fmpq]:
    """Return an object array and the number to divide it by. It holds ints where it can."""
    numerators, scale = over_one_denominator(values)
    whole = type(scale) is not fmpq
    return np.array([int(x) if whole else x for x in numerators], object), fmpq(scale)


def edge_ends(chain: Chain) -> tuple[Any, Any]:
    """Return the positions that each transition leaves and enters, in the order of the matrix."""
    matrix = chain.matrix
    return np.repeat(np.arange(matrix.size), np.diff(matrix.starts)), np.array(matrix.columns)


@cached
def edge_flows(chain: Chain) -> Sequence[Scalar]:
    """Return Q on each transition, in the order of the matrix."""
    masses, lengths = stationary_values(chain), np.diff(chain.matrix.starts).tolist()
    bits = sum(k * mass.height_bits() for k, mass in zip(lengths, masses) if type(mass) is fmpq)
    # Those who ask put them over one denominator too.
    budget.require("the flows on all transitions", memory=200 * sum(lengths) + 0.6 * bits)
    return [mass * value for i, mass in enumerate(masses) for _, value in chain.matrix.row(i)]


def flow_between(chain: MarkovChain, source: Set[int], target: Set[int] | None) -> Number:
    """Return Q(source, target) by positions, where no target means the complement."""

    def counts(i: int, j: int) -> bool:
        is_move = i != j or not chain.is_continuous
        return is_move and (j not in source if target is None else j in target)

    row = chain.steps.matrix.row
    leaving = {i: chain.rate * sum((p for j, p in row(i) if counts(i, j)), fmpq()) for i in source}
    return stationary_mean(chain.steps, leaving)


@quantity(rates="direct")
def edge_measure(chain: MarkovChain, source: Any, target: Any = None) -> Number:
    """Return Q(A, B), the probability that a stationary step goes from A to B.

    It is the sum of pi(x) P(x, y) over x in A and y in B. Each of `source` and `target` is a state
    or a set of states. Without a target, B is the complement of A. For a `RateChain` it is the
    long-run rate of jumps from A to B, the sum of pi(x) q(x, y) over distinct x and y.

    >>> walk = em.families.cycle(6)
    >>> em.edge_measure(walk, 0, 1), em.edge_measure(walk, {0, 1, 2})
    (Fraction(1, 12), Fraction(1, 6))
    """
    positions = chain.steps.space.positions
    return flow_between(chain, positions(source), None if target is None else positions(target))
