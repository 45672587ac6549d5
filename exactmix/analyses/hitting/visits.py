"""Expected numbers of visits: Green's function and the fundamental matrices."""

import math
from collections.abc import Sequence
from typing import Any

from flint import fmpq

from exactmix.analyses.hitting.first_passage import NOWHERE, Problem, Target, reached_part
from exactmix.analyses.hitting.pairs import (
    hitting_time_columns,
    matrix_from_columns,
    require_all_pairs,
    require_entries,
)
from exactmix.analyses.long_run import stationary_on_class
from exactmix.analyses.registry import in_time, quantity
from exactmix.analyses.structure import (
    closed_class_positions,
    require_irreducible,
    transient_positions,
)
from exactmix.chain.base import MarkovChain
from exactmix.chain.core import Chain
from exactmix.chain.results import Matrix, Vector
from exactmix.chain.space import StateSpace
from exactmix.errors import Undefined
from exactmix.linalg.graphs.reachability import leading_to
from exactmix.linalg.ratios import divide, over_one_denominator, spread
from exactmix.linalg.solving.solver import invert
from exactmix.numbers.public.scalars import Scalar

__all__ = [
    "absorbing_fundamental_matrix",
    "deviation_matrix",
    "ergodic_fundamental_matrix",
    "expected_visits",
    "green_function",
]


def read_stop(chain: Chain, target: Any) -> Target:
    """Read a target that may be left out, which means that the chain is never stopped."""
    space = chain.space
    return NOWHERE if target is None else space.positions(target)


def split_by_fate(chain: Chain, target: Target) -> tuple[list[int], list[Sequence[int]]]:
    """Return what is transient for the chain stopped at a target, and its other closed classes."""
    traps = [members for members in closed_class_positions(chain) if target.isdisjoint(members)]
    ends = target.union(*traps)
    return [i for i in range(chain.size) if i not in ends], traps


def _inverse_columns(chain: Chain, inside: Sequence[int]) -> list[Sequence[Any]]:
    columns, denominator = invert(chain.matrix.restricted(inside))
    return [divide(column, denominator) for column in columns]


@quantity(rates="direct")
def green_function(chain: MarkovChain, target: Any = None) -> Matrix:
    """Return the expected number of visits to y from x before `target` is hit, as `g[x, y]`.

    Time 0 counts. Where the chain can settle in the class of y and so never stop, it is `math.inf`.
    For a `RateChain` it is the expected time spent at y.

    >>> em.green_function(em.families.cycle(4), 0)[2, 2]
    Fraction(2, 1)
    """
    steps = chain.steps
    require_all_pairs(steps, "Green's function")
    stop, size = read_stop(steps, target), steps.size
    inside, traps = split_by_fate(steps, stop)
    columns: list[Sequence[Any]] = [[0] * size] * size
    for y, column in zip(inside, _inverse_columns(steps, inside)):
        columns[y] = spread(column, inside, [0] * size)
    for members in traps:
        arriving = {*members, *leading_to(steps.matrix, members, stop)}
        column = [math.inf if x in arriving else 0 for x in range(size)]
        for y in members:
            columns[y] = column
    return matrix_from_columns(steps.space, steps.space, columns, chain.rate)


@quantity(rates=in_time)
def expected_visits(chain: Chain, start: Any, target: Any = None) -> Vector:
    """Return the expected number of visits to each state before `target` is hit.

    It is one row of `green_function`, at the cost of one. For a `RateChain` it is the time spent.

    >>> em.expected_visits(em.families.gamblers_ruin(3), 1, {0, 3})
    {0: Fraction(0, 1), 1: Fraction(4, 3), 2: Fraction(2, 3), 3: Fraction(0, 1)}
    """
    stop, masses = read_stop(chain, target), chain.space.distribution(start)
    inside, traps = split_by_fate(chain, stop)
    reached, _ = reached_part(chain.matrix, masses, inside)
    entered = set(masses).union(*map(chain.matrix.successors, reached))
    endless = {i for members in traps if not entered.isdisjoint(members) for i in members}
    known = [math.inf if i in endless else 0 for i in range(chain.size)]
    side = [masses.get(i, fmpq()) for i in reached]
    visits = Problem(chain.matrix, list(reached), side, known, transposed=True)
    return Vector(chain.space, visits.numbers())


@quantity(rates="direct")
def absorbing_fundamental_matrix(chain: MarkovChain) -> Matrix:
    """Return N = (I - Q)^-1, where Q is P on the transient states: the expected visits among them.

    For a `RateChain` it holds the expected times spent: minus the inverse of the rates among them.

    >>> em.absorbing_fundamental_matrix(em.families.gamblers_ruin(4)).row(1)
    {1: Fraction(3, 2), 2: Fraction(1, 1), 3: Fraction(1, 2)}
    """
    inside = transient_positions(chain.steps)
    if not inside:
        raise Undefined(
            "the chain has no transient states",
            "To count the visits before some states are hit, call green_function with a target",
        )
    space = StateSpace(chain.states[i] for i in inside)
    return matrix_from_columns(space, space, _inverse_columns(chain.steps, inside), chain.rate)


def _deviations(chain: Chain, quantity: str, shift: Scalar, rate: Scalar) -> Matrix:
    """Return the matrix of pi(y) (shift + E_pi tau_y - E_x tau_y) / rate."""
    require_irreducible(chain, quantity)
    # Whole numbers keep the columns of a rational chain whole.
    up, down = (shift.p, shift.q) if isinstance(shift, fmpq) else (shift, 1)
    weights, total = over_one_denominator(stationary_on_class(chain, 0))
    more_bits = 2 * total.bit_length() if chain.matrix.is_rational else 0
    require_all_pairs(chain, quantity, more_bits)
    hitting_times, columns = hitting_time_columns(chain), []
    require_entries(hitting_times, more_bits)
    for weight, column in zip(weights, hitting_times):
        times, denominator = over_one_denominator(column)
        level = down * sum(w * time for w, time in zip(weights, times)) + up * total * denominator
        entries = [weight * (level - down * total * time) for time in times]
        columns.append(divide(entries, down * total * total * denominator))
    return matrix_from_columns(chain.space, chain.space, columns, rate)


@quantity(rates="direct")
def ergodic_fundamental_matrix(chain: MarkovChain) -> Matrix:
    """Return Z = (I - P + Pi)^-1 for an irreducible chain, where every row of Pi is pi.

    Its rows add up to 1, and E_x tau_y = (Z[y, y] - Z[x, y]) / pi(y). For a `RateChain` it is
    (Pi - Q)^-1, of which the same holds.

    >>> em.ergodic_fundamental_matrix(em.families.cycle(2)).row(0)
    {0: Fraction(3, 4), 1: Fraction(1, 4)}
    """
    # Only the deviations are times, so Pi is added as many times as there are steps in a unit.
    return _deviations(chain.steps, "the ergodic fundamental matrix", chain.rate, chain.rate)


@quantity(rates="direct")
def deviation_matrix(chain: MarkovChain) -> Matrix:
    """Return Z - Pi, the sum of P^t - Pi over t >= 0 (in the Cesaro sense if P is periodic).

    It is the group inverse of I - P, or of -Q for a `RateChain`, and its rows add up to 0. The
    chain must be irreducible.

    >>> em.deviation_matrix(em.families.cycle(2)).row(0)
    {0: Fraction(1, 4), 1: Fraction(-1, 4)}
    """
    return _deviations(chain.steps, "the deviation matrix", fmpq(), chain.rate)
