"""Solving a rational system, one strongly connected component at a time."""

from collections.abc import Sequence
from contextlib import suppress
from operator import mul
from typing import Any

from flint import fmpq, fmpz

from exactmix import budget
from exactmix.errors import TooLarge
from exactmix.linalg.graphs.reachability import solving_order
from exactmix.linalg.ratios import times
from exactmix.linalg.solving import estimates
from exactmix.linalg.solving.dense import solve_dense
from exactmix.linalg.solving.elimination import MOST_UPDATES_FOR_ONE_ENTRY, elimination_order
from exactmix.linalg.solving.fraction_free import (
    entry_on_a_line,
    triangulate,
)
from exactmix.linalg.solving.integer_system import IntegerSystem
from exactmix.linalg.solving.routes import Columns, is_quick, solve_whole
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.kernel.rationals import integers_over

Pairs = list[tuple[list[fmpq], list[fmpq]]]

# Solutions of fewer bits than this in all are not worth a look at the limits.
_LEAST_BITS_CHECKED = 10**7
# Past either of these, a system is seldom thin enough to repay the search for an order.
_MOST_ENTRIES_PER_THIN_ROW, _MOST_THIN_CORE = 6, 36


def solve_rational(steps: SparseMatrix, sides: Columns, transposed: bool = False) -> Columns:
    """Solve (I - Q) x = b, or x (I - Q) = b, for each b."""
    # With Q = N / D by rows, the equations are (D - N) x = D b, or (D - N)' (x / D) = b.
    scales, at_once = steps.denominators, is_quick(steps, len(sides))
    if not transposed:
        return (solve_dense if at_once else _by_components)(
            steps, [times(b, scales) for b in sides]
        )
    if at_once:
        solutions = solve_dense(steps, sides, transposed=True)
    else:
        solutions = _by_components(steps.transposed_numerators(), sides)
    return [times(solution, scales) for solution in solutions]


def solve_rational_entry(steps: SparseMatrix, side: Sequence[fmpq], index: int) -> fmpq:
    """Return one entry of the x with (I - Q) x = b, or decline if the system is not thin."""
    size = steps.size
    if len(steps.columns) > _MOST_ENTRIES_PER_THIN_ROW * size:
        raise budget.Declined
    need = estimates.one_entry(size, estimates.determinant_bits(steps))
    if not budget.fits(**need):
        raise budget.Declined
    numerators, scale = integers_over(side)
    cleared = list(map(mul, numerators, steps.denominators))
    with suppress(budget.Declined):
        return entry_on_a_line(steps, cleared, index) / scale
    system = IntegerSystem(steps)
    if system.dense_core > _MOST_THIN_CORE:
        raise budget.Declined
    # Where the solution is short, all of it comes sooner than one entry by determinants.
    with suppress(TooLarge), budget.limits(**need):
        return solve_rational(steps, [side])[0][index]
    order = elimination_order(steps, MOST_UPDATES_FOR_ONE_ENTRY * size, index)
    if order is None:
        raise budget.Declined
    rows = [{size: fmpz(value)} for value in cleared]
    for i, j, value in zip(*(x.tolist() for x in (system.rows, system.columns, system.entries))):
        rows[i][j] = fmpz(value)
    triangulate(rows, order.pivots, mul, keep=False)
    return fmpq(rows[index][size], rows[index][index] * scale)


def _by_components(steps: SparseMatrix, sides: Columns) -> Columns:
    """Solve (D - N) x = c for each c, one component at a time unless one is nearly everything."""
    order, sizes = solving_order(steps)
    if 8 * max(sizes) > 7 * steps.size:
        return solve_whole(steps, sides)
    solutions = [[fmpq(0)] * steps.size for _ in sides]
    pairs = [(list(side), x) for side, x in zip(sides, solutions)]
    end = held = 0
    solved: dict[Any, fmpq] = {}
    solve_component = budget.metered(f"solving {steps.size:,} linear equations", _solve_component)
    for size in sizes:
        end += size
        if size == 1:
            _substitute(steps, order[end - 1], pairs, solved)
        else:
            solve_component(steps, order[end - size : end], pairs)
        # Entries can grow at every component, so their length is counted as they come.
        held += size * len(sides) * solutions[0][order[end - 1]].height_bits()
        if held > _LEAST_BITS_CHECKED:
            budget.require(f"solving {steps.size:,} linear equations", memory=held / 2)
    return solutions


def _solve_component(steps: SparseMatrix, members: list[int], pairs: Pairs) -> None:
    """Solve for unknowns that depend on each other and on solved ones, in each pair of c and x."""
    # The component's own unknowns are still 0 in x, so they add nothing.
    known = [[_gather(steps, i, side[i], x) for i in members] for side, x in pairs]
    for (_, x), values in zip(pairs, solve_whole(steps.restricted(members), known)):
        for i, value in zip(members, values):
            x[i] = value


def _gather(steps: SparseMatrix, i: int, total: fmpq, x: list[fmpq]) -> fmpq:
    """Add row i of N x to a total."""
    columns, numerators = steps.columns, steps.numerators
    for k in range(steps.starts[i], steps.starts[i + 1]):
        term = x[columns[k]] if numerators[k] == 1 else x[columns[k]] * numerators[k]
        total = total + term if total else term
    return total


def _substitute(steps: SparseMatrix, i: int, pairs: Pairs, solved: dict[Any, fmpq]) -> None:
    """Solve for an unknown that depends on solved ones only, in each pair of c and x.

    Models are full of sure steps and of repeated equations, which need no more long arithmetic.
    """
    first, end, whole = steps.starts[i], steps.starts[i + 1], steps.denominators[i]
    columns, numerators = steps.columns[first:end], steps.numerators[first:end]
    for side, x in pairs:
        if side[i] or i in columns:
            x[i] = _gather(steps, i, side[i], x) / fmpq(whole - steps.numerator(i, i))
        elif numerators == [whole]:
            x[i] = x[columns[0]]
        else:
            equation = (whole, *numerators, *[id(x[j]) for j in columns])
            if equation not in solved:
                solved[equation] = _gather(steps, i, side[i], x) / fmpq(whole)
            x[i] = solved[equation]
