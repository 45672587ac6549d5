"""The one linear solver. It picks a method from the system; docs/solver.md describes them."""

from collections.abc import Sequence
from functools import reduce
from itertools import repeat
from typing import Any

import numpy as np
from flint import fmpq, fmpz

from exactmix import budget
from exactmix.linalg.graphs.reachability import solving_order
from exactmix.linalg.ratios import Ratios, over_one_denominator, times
from exactmix.linalg.solving.dense import invert_dense, solve_dense
from exactmix.linalg.solving.large import solve_large, solve_thin, thin_inverse_diagonal
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.scalars import Scalar
from exactmix.numbers.sums import balanced_sum

Columns = Sequence[Sequence[Scalar]]
Pairs = list[tuple[list[fmpq], list[fmpq]]]

# Up to these sizes, FLINT is done before anything cleverer has started.
_SMALL = 100
_SMALL_INVERSE = 50
_TRACE_BATCH = 200
_ALWAYS_FEW_BITS = 10**7
# Between these sizes, nothing beats elimination on a path or a tree.
_THIN = range(40, 400)


def solve(
    steps: SparseMatrix, right_sides: Columns, *, transposed: bool = False
) -> list[Sequence[Scalar]]:
    """Return, for each b, the x with (I - Q) x = b, or with x (I - Q) = b if `transposed`.

    Q is `steps`. It is substochastic, and I - Q is invertible.
    """
    if not steps.size or not right_sides:
        return [[] for _ in right_sides]
    if not steps.is_rational or not all(map(_is_rational, right_sides)):
        from exactmix.linalg.solving.symbolic import solve_symbolic

        return list(solve_symbolic(steps, right_sides, transposed))
    # With Q = N / D by rows, the equations are (D - N) x = D b, or (D - N)' (x / D) = b.
    scales = steps.denominators
    if not transposed:
        return _solve_cleared(steps, [times(side, scales) for side in right_sides])
    if steps.size <= _SMALL:
        solutions = solve_dense(steps, [list(side) for side in right_sides], transposed=True)
    else:
        solutions = _solve_cleared(_transposed_numerators(steps), right_sides)
    return [times(solution, scales) for solution in solutions]


def invert(steps: SparseMatrix) -> tuple[Sequence[Sequence[Any]], Any]:
    """Return the columns of the inverse of I - Q, as `over_one_denominator` would write them."""
    size = steps.size
    if steps.is_rational and 0 < size <= _SMALL_INVERSE:
        return invert_dense(steps)
    budget.require(f"inverting a matrix on {size:,} states", memory=200 * size**2)
    if size > _TRACE_BATCH and steps.is_rational:
        _require_inverse(steps)
    columns = solve(steps, _unit_vectors(size, range(size)))
    if not steps.is_rational:
        return columns, fmpq(1)
    parts = [over_one_denominator(column) for column in columns]
    common = reduce(fmpz.lcm, {denominator for _, denominator in parts}, fmpz(1))
    budget.require(
        f"inverting a matrix on {size:,} states", memory=size**2 * common.bit_length() / 4
    )
    return [
        numerators if denominator == common else times(numerators, repeat(common // denominator))
        for numerators, denominator in parts
    ], common


def inverse_trace(steps: SparseMatrix) -> Scalar:
    """Return the trace of the inverse of I - Q, without holding all of a large inverse."""
    size = steps.size
    if steps.is_rational and size > _SMALL_INVERSE:
        diagonal = thin_inverse_diagonal(steps)
        if diagonal is not None:
            return balanced_sum(diagonal, fmpq(0))
    if size <= _TRACE_BATCH or not steps.is_rational:
        columns, denominator = invert(steps)
        return sum((column[k] for k, column in enumerate(columns)), fmpq(0)) / denominator
    _require_inverse(steps)
    total = fmpq(0)
    for first in range(0, size, _TRACE_BATCH):
        places = range(first, min(size, first + _TRACE_BATCH))
        solutions = solve(steps, _unit_vectors(size, places))
        total += sum(column[k] for k, column in zip(places, solutions))
    return total


def _require_inverse(steps: SparseMatrix) -> None:
    """Estimate the time for a whole inverse, from the length of a few of its entries."""
    size = steps.size
    job, places = f"inverting a matrix on {size:,} states", [0, size // 2, size - 1]
    budget.require(job, seconds=2e-6 * size**2)
    samples = solve(steps, _unit_vectors(size, places))
    bits = max(fmpq(column[k]).height_bits() for column in samples for k in places)
    budget.require(job, seconds=size**2 * (2e-6 + 6e-9 * bits))


def _unit_vectors(size: int, places: Sequence[int]) -> Columns:
    zero, one = [fmpq(0)], [fmpq(1)]
    return [zero * j + one + zero * (size - 1 - j) for j in places]


def _is_rational(values: Sequence[Any]) -> bool:
    return isinstance(values, Ratios) or {fmpq, int, fmpz}.issuperset(map(type, values))


def _transposed_numerators(steps: SparseMatrix) -> SparseMatrix:
    """Transpose the numerators, and leave each row its denominator."""
    from scipy.sparse import csr_array

    _, _, numerators, denominators = steps.arrays
    pattern = steps.pattern
    places = np.arange(len(numerators))
    moved = csr_array((places, pattern.indices, pattern.indptr), pattern.shape).tocsc()
    rows = np.repeat(np.arange(steps.size), np.diff(moved.indptr))
    return SparseMatrix.from_arrays(rows, moved.indices, numerators[moved.data], denominators)


def _solve_cleared(steps: SparseMatrix, sides: Columns) -> list[Sequence[fmpq]]:
    """Solve (D - N) x = c for each c, one component at a time unless one is nearly everything."""
    if steps.size <= _SMALL:
        return _solve_whole(steps, sides)
    order, sizes = solving_order(steps)
    if 8 * max(sizes) > 7 * steps.size:
        return _solve_whole(steps, sides)
    solutions = [[fmpq(0)] * steps.size for _ in sides]
    pairs = [(list(side), x) for side, x in zip(sides, solutions)]
    end = held = 0
    solved: dict[Any, fmpq] = {}
    for size in sizes:
        end += size
        if size == 1:
            _substitute(steps, order[end - 1], pairs, solved)
        else:
            _solve_component(steps, order[end - size : end], pairs)
        # Entries can grow at every component, so their length is counted as they come.
        held += size * len(sides) * solutions[0][order[end - 1]].height_bits()
        if held > _ALWAYS_FEW_BITS:
            budget.require(f"solving {steps.size:,} linear equations", memory=held / 2)
    return list(solutions)


def _solve_component(steps: SparseMatrix, members: list[int], pairs: Pairs) -> None:
    """Solve for unknowns that depend on each other and on solved ones, in each pair of c and x."""
    # The component's own unknowns are still 0 in x, so they add nothing.
    known = [[_gather(steps, i, side[i], x) for i in members] for side, x in pairs]
    for (_, x), values in zip(pairs, _solve_whole(steps.restricted(members), known)):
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


def _solve_whole(steps: SparseMatrix, sides: Columns) -> list[Sequence[fmpq]]:
    size, few_sides = steps.size, len(sides) < 16
    if few_sides and size in _THIN and len(steps.columns) <= 3 * size:
        solutions = solve_thin(steps, sides, 1)
        if solutions is not None:
            return solutions
    if size <= (_SMALL if few_sides else _SMALL_INVERSE):
        return solve_dense(steps, [list(side) for side in sides])
    return solve_large(steps, sides)
