"""Hitting times between all pairs of states, and what is made from them."""

import math
from collections.abc import Sequence, Set
from contextlib import suppress
from functools import partial
from typing import Any, cast

from flint import arb, fmpq

from exactmix import budget
from exactmix.analyses.hitting import ceilings
from exactmix.analyses.hitting.declared import declared_or_listed, kemeny, times_to
from exactmix.analyses.hitting.first_passage import hitting_time_values, reach
from exactmix.analyses.hitting.trees import crossings
from exactmix.analyses.long_run import stationary_on_class
from exactmix.analyses.registry import Entries, in_time, quantity
from exactmix.analyses.structure import (
    closed_class_positions,
    is_irreducible,
    require_irreducible,
    transient_positions,
)
from exactmix.budget import costs
from exactmix.chain.arguments import positions_of, read_target
from exactmix.chain.base import MarkovChain
from exactmix.chain.caching import cached
from exactmix.chain.core import Chain
from exactmix.chain.declarations import Structure
from exactmix.chain.reduction import distinct_starts, orbits
from exactmix.chain.results import Matrix
from exactmix.chain.space import State, StateSpace
from exactmix.errors import TooLarge
from exactmix.linalg.ratios import Ratios, divide, over, over_one_denominator, readable, spread
from exactmix.linalg.solving import estimates, traces
from exactmix.linalg.solving.solver import inverse_trace, invert
from exactmix.numbers.kernel.balls import precision
from exactmix.numbers.public.ordering import largest
from exactmix.numbers.public.pending import Pending
from exactmix.numbers.public.scalars import Number, Scalar, export

__all__ = ["hitting_time_matrix", "kemeny_constant", "largest_hitting_time"]

# Up to this size, one inverse is quicker than looking for the targets that matter.
_MOST_FOR_ALL_PAIRS = 40
# From this size on, the digits of Kemeny's constant come before its fraction.
_LEAST_FOR_FLOATS = 100
# A solve for each of a few targets costs less than an inverse, and so does one for every 20 states.
_FEW_TARGETS, _STATES_PER_TARGET = 4, 20
# An entry of the inverse, of a column made from it and of the result, apart from their digits.
_BYTES_PER_PAIR = 330
# Each entry of a result becomes two Python integers, beside the one that it is made from.
_BYTES_PER_BIT = 0.4


def matrix_from_columns(
    row_space: StateSpace,
    column_space: StateSpace,
    columns: Sequence[Sequence[Any]],
    rate: Scalar | int = 1,
) -> Matrix:
    """Return the public matrix with these columns, each divided by the rate."""
    require_entries(columns)
    if rate != 1:
        columns = [list(readable(over(column, rate))) for column in columns]
    rows = list(zip(*map(readable, columns)))
    return Matrix(row_space, column_space, rows or [()] * len(row_space))


def require_entries(columns: Sequence[Sequence[Any]], more_bits: int = 0) -> None:
    """Refuse a matrix whose entries are so many bits longer than these, if it would not fit."""
    lengths = [c.denominator.bit_length() + more_bits for c in columns if type(c) is Ratios]
    height = len(columns[0]) if columns else 0
    budget.require(
        "a matrix of long fractions",
        memory=height * (_BYTES_PER_PAIR * len(columns) + _BYTES_PER_BIT * sum(lengths)),
        seconds=height * sum(map(costs.gcd, lengths)),
    )


def require_all_pairs(chain: Chain, quantity: str, bits: int = 0) -> None:
    """Refuse a chain on which a fraction of so many bits for every pair of states would not fit."""
    size = chain.matrix.size
    memory, seconds = (_BYTES_PER_PAIR + _BYTES_PER_BIT * bits) * size**2, costs.ENTRY * size**2
    budget.require(f"{quantity} on {size:,} states", memory=memory, seconds=seconds)


def _columns_of_class(chain: Chain, number: int) -> list[Sequence[Any]]:
    """Return the hitting times of each state of a closed class.

    With G counting visits before the root, and h the time to reach the root,
    E_x tau_y = h(x) - h(y) + (G(y, y) - G(x, y)) / pi(y).
    """
    members = closed_class_positions(chain)[number]
    root = members[0]
    if len(members) == 1:
        return [hitting_time_values(chain, frozenset(members))]
    if len(members) == chain.size:
        inside = members[1:]
    else:
        inside = reach(chain.matrix, frozenset([root])).certain
    visits, denominator = invert(chain.matrix.restricted(inside))
    place = {i: k for k, i in enumerate(inside)}
    positions = sorted([root, *inside])
    at_root = positions.index(root)
    times = list(map(sum, zip(*visits)))
    weights, total = over_one_denominator(stationary_on_class(chain, number))
    columns = [divide([*times[:at_root], 0, *times[at_root:]], denominator)]
    is_rational = chain.matrix.is_rational
    quotients = Ratios if is_rational else divide
    if is_rational:
        # The inverse is held beside the times, which are longer by a weight.
        bits = denominator.bit_length()
        each = 150 + bits * estimates.BYTES_PER_SOLVED_BIT + (bits + total.bit_length()) / 7.5
        memory = len(members) * len(positions) * each
        budget.require(f"the hitting times of {len(members):,} states", memory=memory)
    for y, weight in zip(members[1:], weights[1:]):
        column = visits[place[y]]
        up, down = total, weight
        if is_rational:
            common = total.gcd(weight)
            up, down = int(total // common), int(weight // common)
        from_root = up * column[place[y]] - down * times[place[y]]
        entries = [from_root + down * time - up * count for time, count in zip(times, column)]
        entries.insert(at_root, from_root)
        columns.append(quotients(entries, denominator * down))
    if len(positions) == chain.size:
        return columns
    return [spread(column, positions, [math.inf] * chain.size) for column in columns]


@cached
def hitting_time_columns(chain: Chain) -> Sequence[Sequence[Any]]:
    """Return, for each position y, the times to hit y: scalars, or `math.inf`."""
    require_all_pairs(chain, "the matrix of hitting times")
    if is_irreducible(chain):
        return _columns_of_class(chain, 0)
    classes = closed_class_positions(chain)
    columns: dict[int, Sequence[Any]] = {}
    for number, members in enumerate(classes):
        columns.update(zip(members, _columns_of_class(chain, number)))
    # A transient state that is surely hit lies on every way to the closed classes.
    to_closed = list(hitting_time_values(chain, frozenset().union(*classes)))
    for y in transient_positions(chain):
        sure = sorted([y, *reach(chain.matrix, frozenset([y])).certain])
        times = [to_closed[x] - to_closed[y] for x in sure]
        columns[y] = spread(times, sure, [math.inf] * chain.size)
    return [columns[y] for y in range(chain.size)]


@quantity(rates="direct")
def hitting_time_matrix(chain: MarkovChain) -> Matrix:
    """Return the expected time to hit y from x, as `m[x, y]`. The diagonal is 0.

    >>> em.hitting_time_matrix(em.families.cycle(5))[0, 2]
    Fraction(6, 1)
    """
    # A rate among the arguments of the cached call would slow down small discrete chains.
    return _all_times(chain.steps, chain.rate) if chain.is_continuous else _all_times(chain.steps)


@cached
def _all_times(chain: Chain, rate: Scalar | int = 1) -> Matrix:
    return matrix_from_columns(chain.space, chain.space, hitting_time_columns(chain), rate)


@quantity(r"t_{\mathrm{hit}}", entries=Entries.ORDERED, rates=in_time)
def largest_hitting_time(chain: Chain, target: Any = None) -> Number:
    """Return the largest expected hitting time over all starts, of `target` or else of any state.

    >>> em.largest_hitting_time(em.families.cycle(6))
    Fraction(9, 1)
    >>> em.largest_hitting_time(em.families.gamblers_ruin(4), {0, 4})
    Fraction(4, 1)
    """
    states = None if target is None else read_target(chain, target)

    def declared(structure: Structure) -> Scalar | float:
        one = [chain.first_state] if states is None and structure.is_transitive else states
        if one is None or len(one) > 1:
            raise budget.Declined
        return largest(times_to(chain, *one)) if one else math.inf

    return export(declared_or_listed(chain, declared, partial(_largest_listed, chain, states)))


def _largest_listed(chain: Chain, target: Set[State] | None) -> Scalar | float:
    if target is not None:
        return _peak(chain, [hitting_time_values(chain, positions_of(chain, target))])
    if not is_irreducible(chain):
        return math.inf
    if not chain.parameters and (tree := crossings(chain)):
        return tree.largest_time()
    if chain.size > _MOST_FOR_ALL_PAIRS and chain.matrix.is_rational:
        with suppress(budget.Declined):
            return _largest_by_targets(chain)
    return _peak(chain, hitting_time_columns(chain))


def _largest_by_targets(chain: Chain) -> Scalar | float:
    """Solve for one target of each orbit, and only while floats cannot rule the rest out."""
    bounds = dict.fromkeys(distinct_starts(chain), math.inf)
    most = chain.size // _STATES_PER_TARGET
    if len(bounds) > _FEW_TARGETS and budget.fits(**ceilings.need(chain.matrix)):
        found = ceilings.ceilings(chain.matrix).tolist()
        bounds = {y: found[y] for y in bounds}
    if sum(bound == math.inf for bound in bounds.values()) > _FEW_TARGETS:
        raise budget.Declined
    best = fmpq()
    for count, y in enumerate(sorted(bounds, key=bounds.__getitem__, reverse=True)):
        if bounds[y] < math.inf and fmpq(*bounds[y].as_integer_ratio()) <= best:
            break
        if count > max(most, _FEW_TARGETS):
            raise budget.Declined
        best = max(best, cast(fmpq, _peak(chain, [hitting_time_values(chain, frozenset([y]))])))
    return best


def _peak(chain: Chain, columns: Sequence[Sequence[Any]]) -> Scalar | float:
    peaks = []
    for numerators, denominator in map(over_one_denominator, columns):
        if any(value is math.inf for value in numerators):
            return math.inf
        peak = max(numerators) if chain.with_hub.is_rational else largest(numerators)
        peaks.append(peak / fmpq(denominator))
    return largest(peaks)


@quantity(rates=in_time)
@cached
def kemeny_constant(chain: Chain) -> Number:
    """Return the sum of pi(y) E_x tau_y over y, the same for every x of an irreducible chain.

    >>> em.kemeny_constant(em.families.cycle(5))
    Fraction(4, 1)
    """
    require_irreducible(chain, "Kemeny's constant")
    by_list = partial(_kemeny_listed, chain)
    return export(declared_or_listed(chain, partial(kemeny, chain), by_list))


def _kemeny_listed(chain: Chain) -> Scalar | Number:
    if tree := crossings(chain):
        return tree.kemeny_constant()
    if chain.size > _MOST_FOR_ALL_PAIRS:
        found = orbits(chain)
        if len(found) <= max(_FEW_TARGETS, chain.size // _STATES_PER_TARGET):
            # The time from pi to y is the same all over an orbit, and so is pi(y).
            masses = stationary_on_class(chain, 0)
            shares = (len(each) * masses[each[0]] * _from_pi(chain, each[0]) for each in found)
            return sum(shares, fmpq())
    if chain.size >= _LEAST_FOR_FLOATS and chain.matrix.is_rational:
        with suppress(budget.Declined):
            return _kemeny_digits_first(chain)
    return _kemeny_by_inverse(chain)


def _kemeny_digits_first(chain: Chain) -> Scalar | Number:
    """It is the trace of the fundamental matrix, less 1. On a thin graph the fraction is sooner."""
    need = traces.need(chain.matrix)
    if not budget.fits(**need):
        raise budget.Declined
    with suppress(TooLarge), budget.limits(seconds=need["seconds"]):
        return _kemeny_by_inverse(chain)

    def enclose() -> arb:
        budget.require("the digits of Kemeny's constant", **need)
        with precision(128):
            return traces.fundamental_trace(chain.matrix) - 1

    return Pending.by_floats(enclose, lambda: cast(fmpq, _kemeny_by_inverse(chain)))


def _kemeny_by_inverse(chain: Chain) -> Scalar:
    # This averages the formula of `_columns_of_class` over y, from the root.
    visits = inverse_trace(chain.matrix.restricted(range(1, chain.size)))
    return visits - _from_pi(chain, 0)


def _from_pi(chain: Chain, y: int) -> Scalar:
    """Return the mean time to hit y from the stationary distribution."""
    weights, total = over_one_denominator(stationary_on_class(chain, 0))
    times, denominator = over_one_denominator(hitting_time_values(chain, frozenset([y])))
    to_y: Scalar = sum((weight * time for weight, time in zip(weights, times)), fmpq(0))
    scale: Scalar = total * denominator
    return to_y / scale
