"""The linear systems behind every hitting quantity, by position and on scalars."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import filterfalse
from typing import Any, NamedTuple, TypeVar

from flint import fmpq

from exactmix.budget import Declined, current_limits, limits
from exactmix.chain.caching import cached
from exactmix.chain.core import Chain
from exactmix.errors import TooLarge
from exactmix.linalg.graphs.connectivity import depths
from exactmix.linalg.graphs.reachability import leading_to
from exactmix.linalg.ratios import readable, spread
from exactmix.linalg.solving.solver import (
    LEAST_FOR_DIGITS,
    Enclosed,
    digits_first,
    enclose_solution,
    is_slow,
    is_thin,
    solve,
    solve_entry,
)
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.public.pending import OneOrAll, Pending
from exactmix.numbers.public.scalars import Number, Scalar, export
from exactmix.once import once

Target = frozenset[int]
Masses = Mapping[int, Scalar]
# A scalar, or where a time is meant, a scalar or `math.inf`.
Value = TypeVar("Value", bound=Scalar | float)
NOWHERE: Target = frozenset()

# With this few unknowns, or for more starts than this, all values are found at once.
_MOST_FOR_ALL_VALUES, _MOST_SINGLE_VALUES = 8, 3
# Values that were not asked for may take this many seconds.
_PATIENCE = 5


class Reach(NamedTuple):
    """The sorted positions outside a target that may hit it, split by whether they surely do."""

    possible: list[int]
    certain: list[int]
    uncertain: list[int]


def reach(matrix: SparseMatrix, target: Target, avoid: Target = NOWHERE) -> Reach:
    """Tell from the transition graph who can hit the target before `avoid`, and who must."""
    possible = leading_to(matrix, target, avoid)
    if len(possible) + len(target) == matrix.size:
        return Reach(possible, possible, [])
    hopeless = list(filterfalse(target.union(possible).__contains__, range(matrix.size)))
    uncertain = leading_to(matrix, hopeless, target)
    return Reach(possible, list(filterfalse(set(uncertain).__contains__, possible)), uncertain)


def _marked(size: int, default: Any, positions: Target, mark: Any) -> list[Any]:
    values = [default] * size
    for i in positions:
        values[i] = mark
    return values


def may_be_slow(matrix: SparseMatrix, unknowns: int) -> bool:
    """Say whether digits may come far sooner than fractions. On a line or a tree they do not."""
    return unknowns >= LEAST_FOR_DIGITS and matrix.is_rational and not is_thin(matrix)


def _among(enclose: Enclosed, inside: Sequence[int], known: list[Any]) -> Enclosed:
    return cache(lambda bits: spread(enclose(bits), inside, known))


class Problem:
    """The x with x = b + P x on the sorted positions `inside`, and known values elsewhere.

    Positions from `size` on, such as a hub, are no states. If `transposed`, x = b + x P.
    """

    def __init__(
        self,
        matrix: SparseMatrix,
        inside: list[int],
        side: list[Scalar],
        known: list[Any],
        size: int | None = None,
        *,
        transposed: bool = False,
    ) -> None:
        self._matrix, self._size, self._transposed = matrix, size or matrix.size, transposed
        self._inside, self._side, self._known = inside, side, known
        self._entries: dict[int, Scalar] = {}

    @once
    def values(self) -> Sequence[Any]:
        """The value at every position."""
        [values] = solve(self._steps(), [self._side], transposed=self._transposed)
        return spread(values, self._inside, self._known)[: self._size]

    def mean(self, start: Masses) -> Any:
        """Return the mean under a distribution, without the other values if that is quicker."""
        is_large = len(self._inside) > _MOST_FOR_ALL_VALUES and not self._transposed
        if is_large and len(start) <= _MOST_SINGLE_VALUES and "values" not in vars(self):
            if len(self._entries.keys() | start) > _MOST_SINGLE_VALUES:
                # Whoever asks for one start after another is likely to want them all.
                with suppress(TooLarge), limits(seconds=min(current_limits().seconds, _PATIENCE)):
                    return average(self.values, start)
            with suppress(Declined):
                return average({i: self._at(i) for i in start}, start)
        return average(self.values, start)

    def number(self, start: Masses) -> Number:
        """Return the mean for a user, who gets its digits first if the fraction is slow to find."""
        with suppress(Declined):
            return self.pending(start)
        return export(self.mean(start))  # type: ignore[no-any-return]

    def numbers(self) -> Sequence[Any]:
        """Return the values for a user, who may read only a few of them, or only their digits."""
        if not self._may_be_slow:
            return readable(self.values)
        return OneOrAll(
            self._size, lambda i: self.pending({i: fmpq(1)}), lambda: readable(self.values)
        )

    def pending(self, start: Masses) -> Number:
        """Return the mean with its digits first, or decline if that gains nothing."""
        if "values" in vars(self) or not self._may_be_slow:
            raise Declined
        if any(type(mass) is not fmpq for mass in start.values()):
            raise Declined
        outside = {i: mass for i, mass in start.items() if self._place(i) is None}
        known = average(self._known, outside)
        if len(outside) == len(start) or isinstance(known, float):
            return export(known)
        if not (enclose := self.enclosed):
            raise Declined

        def ball(bits: int) -> Any:
            return average(enclose(bits), start)

        return Pending.of(ball, partial(self.mean, start))

    @once
    def _may_be_slow(self) -> bool:
        return may_be_slow(self._matrix, len(self._inside))

    @once
    def enclosed(self) -> Enclosed | None:
        """What gives balls in the place of the unknown `values`, if those are far slower."""
        if self._may_be_slow and all(type(x) in (int, float, fmpq) for x in self._known):
            with suppress(Declined):
                found = digits_first(self._steps(), self._side, transposed=self._transposed)
                return _among(found, self._inside, self._known)
        return None

    def _steps(self) -> SparseMatrix:
        return self._matrix.restricted(self._inside)

    def _place(self, i: int) -> int | None:
        k = bisect_left(self._inside, i)
        return k if self._inside[k : k + 1] == [i] else None

    def _at(self, i: int) -> Any:
        if (k := self._place(i)) is None:
            return fmpq(self._known[i]) if type(self._known[i]) is int else self._known[i]
        if i not in self._entries:
            self._entries[i] = solve_entry(self._steps(), self._side, k)
        return self._entries[i]


@cached
def hitting_probability_problem(chain: Chain, target: Target, avoid: Target) -> Problem:
    """Return the probability of hitting the target before `avoid`, which it does not meet."""
    matrix = chain.with_hub
    _, certain, uncertain = reach(matrix, target, avoid)
    won = target.union(certain)
    side = matrix.sums_into(uncertain, won)
    return Problem(matrix, uncertain, side, _marked(matrix.size, 0, won, 1), chain.size)


@cached
def hitting_time_problem(chain: Chain, target: Target) -> Problem:
    """Return the expected time to hit the target: a scalar, or `math.inf`."""
    matrix = chain.with_hub
    certain = reach(matrix, target).certain
    side: list[Scalar] = [fmpq(1)] * len(certain)
    if certain and certain[-1] == chain.size:
        side[-1] = fmpq()
    return Problem(matrix, certain, side, _marked(matrix.size, math.inf, target, 0), chain.size)


def hitting_probability_values(chain: Chain, target: Target, avoid: Target) -> Sequence[Scalar]:
    """Return the values of `hitting_probability_problem`."""
    return hitting_probability_problem(chain, target, avoid).values


def hitting_time_values(chain: Chain, target: Target) -> Sequence[Any]:
    """Return the values of `hitting_time_problem`."""
    return hitting_time_problem(chain, target).values


def moment_values(
    chain: Chain, target: Target, order: int, given_finite: bool
) -> list[Sequence[Any]]:
    """Return E tau^k for k up to the order; if `given_finite`, E[tau^k; tau finite] instead."""
    # Asking in rising order keeps the recursion shallow.
    return [_moment(chain, target, k, given_finite) for k in range(order + 1)]


@cached
def _moment(chain: Chain, target: Target, order: int, given_finite: bool) -> Sequence[Any]:
    matrix = chain.matrix
    if order == 0:
        if given_finite:
            return hitting_probability_values(chain, target, NOWHERE)
        return [fmpq(1)] * matrix.size
    if order == 1 and not given_finite:
        return hitting_time_values(chain, target)
    inside, known = _unknown_moments(matrix, target, given_finite)
    side = _side_of_next_moment(moment_values(chain, target, order - 1, given_finite), inside)
    return spread(solve(matrix.restricted(inside), [side])[0], inside, known)


def _unknown_moments(
    matrix: SparseMatrix, target: Target, given_finite: bool
) -> tuple[list[int], list[Any]]:
    """Return the positions at which a moment takes a solve, and its values at the others."""
    possible, certain, _ = reach(matrix, target)
    known = _marked(matrix.size, 0 if given_finite else math.inf, target, 0)
    return possible if given_finite else certain, known


def _side_of_next_moment(moments: Sequence[Sequence[Any]], inside: Sequence[int]) -> list[Any]:
    """One step on, the time left is tau - 1: expand E (tau - 1)^k = P E tau^k."""
    order = len(moments)
    side: list[Any] = [fmpq(0)] * len(inside)
    for k, lower in enumerate(moments):
        weight = math.comb(order, k) * (-1) ** (order - k + 1)
        side = [total + weight * lower[i] for total, i in zip(side, inside)]
    return side


@cached
def enclosed_moments(
    chain: Chain, target: Target, order: int, given_finite: bool
) -> list[Enclosed] | None:
    """Return what encloses each of the `moment_values`, if the fractions are far slower."""
    if order == 0:
        chances = given_finite and hitting_probability_problem(chain, target, NOWHERE).enclosed
        return [chances or (lambda _: _moment(chain, target, 0, given_finite))]
    if not (lower := enclosed_moments(chain, target, order - 1, given_finite)):
        return None
    if order == 1 and not given_finite:
        times = hitting_time_problem(chain, target).enclosed
        return [*lower, times] if times else None
    inside, known = _unknown_moments(chain.matrix, target, given_finite)
    steps = chain.matrix.restricted(inside)

    def side(bits: int) -> list[Any]:
        return _side_of_next_moment([moment(bits) for moment in lower], inside)

    with suppress(Declined):
        if order > 1 or is_slow(steps, [fmpq(1)] * len(inside)):
            return [*lower, _among(enclose_solution(steps, side), inside, known)]
    return None


def average(values: Sequence[Value] | Mapping[int, Value], masses: Masses) -> Scalar | Value:
    """Return the mean of values that may be `math.inf`, under masses that are not zero."""
    total: Scalar = fmpq(0)
    for i, mass in masses.items():
        value: Scalar | float = values[i]
        if isinstance(value, float):
            return values[i]
        total += mass * value
    return total


def reached_part(
    matrix: SparseMatrix, start: Masses, inside: Sequence[int]
) -> tuple[Sequence[int], SparseMatrix]:
    """Return the positions that the start reaches before it leaves `inside`, and their steps."""
    steps = matrix.restricted(inside)
    reached = sorted(depths(steps, [k for k, i in enumerate(inside) if i in start]))
    if len(reached) < len(inside):
        return [inside[k] for k in reached], steps.restricted(reached)
    return inside, steps


def visit_counts(
    matrix: SparseMatrix, start: Masses, inside: Sequence[int], discount: Scalar | None = None
) -> dict[int, Scalar]:
    """Return the expected visits to what the start reaches before it leaves `inside`, as all can.

    With a discount, a visit at time t counts discount^t.
    """
    inside, steps = reached_part(matrix, start, inside)
    if discount is not None:
        steps = steps.scaled(discount)
    [counts] = solve(steps, [[start.get(i, fmpq(0)) for i in inside]], transposed=True)
    return dict(zip(inside, counts))


def exit_masses(chain: Chain, start: Masses, target: Target) -> dict[int, Scalar]:
    """Return the non-zero probabilities of entering the target at each of its positions."""
    matrix = chain.matrix
    masses = {i: mass for i, mass in start.items() if i in target}
    for i, count in visit_counts(matrix, start, leading_to(matrix, target)).items():
        for j in target.intersection(matrix.successors(i)):
            masses[j] = masses.get(j, 0) + count * matrix.entry(i, j)
    return masses
