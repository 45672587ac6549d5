"""The one linear solver. It picks a method from the system; docs/certification.md lists them."""

from collections.abc import Callable, Sequence
from functools import cache, reduce
from itertools import repeat
from typing import Any, TypeGuard, cast

from flint import arb, fmpq, fmpz

from exactmix import budget
from exactmix.budget import costs
from exactmix.linalg.ratios import Ratios, over_one_denominator, times
from exactmix.linalg.solving import estimates, routes
from exactmix.linalg.solving.dense import invert_dense
from exactmix.linalg.solving.rational import solve_rational, solve_rational_entry
from exactmix.linalg.solving.refinement import Refinement
from exactmix.linalg.solving.symbolic import solve_symbolic, solve_symbolic_entry
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.kernel.balls import precision
from exactmix.numbers.kernel.rationals import balanced_sum
from exactmix.numbers.public.scalars import Scalar

Columns = Sequence[Sequence[Scalar]]
# Gives a vector to about so many bits, as balls wherever an entry is not known exactly.
Enclosed = Callable[[int], Sequence[Any]]

# Up to this size, FLINT's echelon form gives an inverse sooner than a solve for each column.
_MOST_FOR_ECHELON_FORM = 50
# A trace holds this many columns of the inverse at a time.
_TRACE_BATCH = 200
# A system that is smaller or quicker than this is solved exactly, whatever is asked of it.
LEAST_FOR_DIGITS, _LEAST_SECONDS_FOR_DIGITS = 200, 0.25
_BITS_AT_A_TIME = 160


def solve(
    steps: SparseMatrix, right_sides: Columns, *, transposed: bool = False
) -> list[Sequence[Scalar]]:
    """Return, for each b, the x with (I - Q) x = b, or with x (I - Q) = b if `transposed`.

    Q is `steps`. It is substochastic, and I - Q is invertible.
    """
    if not steps.size or not right_sides:
        return [[] for _ in right_sides]
    if steps.is_rational and _are_rational(right_sides):
        return list(solve_rational(steps, right_sides, transposed))
    return list(solve_symbolic(steps, right_sides, transposed))


def solve_entry(steps: SparseMatrix, side: Sequence[Scalar], index: int) -> Scalar:
    """Return one entry of the x with (I - Q) x = b, or decline if `solve` is about as quick."""
    sides: Columns = [side]
    if not steps.is_rational or not _are_rational(sides):
        return solve_symbolic_entry(steps, side, index)
    if routes.is_quick(steps, 1):
        raise budget.Declined
    return solve_rational_entry(steps, sides[0], index)


def is_thin(steps: SparseMatrix) -> bool:
    """Guess whether the graph is a line, a cycle or a tree, from its number of edges."""
    pattern = steps.pattern
    return bool((pattern + pattern.T).nnz - pattern.diagonal().sum() <= 2 * steps.size)


def is_slow(steps: SparseMatrix, side: Sequence[Scalar]) -> bool:
    """Say whether a system is rational, and takes so long that its digits should come first."""
    sides: Columns = [side]
    if steps.size < LEAST_FOR_DIGITS or not steps.is_rational or not _are_rational(sides):
        return False
    exact = budget.cheapest(routes.Routes(steps, sides).plans(may_merge=False))
    return not exact.fits() or exact.seconds >= _LEAST_SECONDS_FOR_DIGITS


def digits_first(
    steps: SparseMatrix, side: Sequence[Scalar], *, transposed: bool = False
) -> Enclosed:
    """Return a function that encloses a slow rational solution to about so many bits.

    It declines where `solve` is quick, or where floats cannot guess the solution.
    """
    if not is_slow(steps, side):
        raise budget.Declined
    return enclose_solution(steps, lambda _: side, transposed=transposed)


def enclose_solution(
    steps: SparseMatrix, side: Callable[[int], Sequence[Any]], *, transposed: bool = False
) -> Enclosed:
    """Return what encloses the x that `solve` would give, or decline where floats cannot guess it.

    `side` gives b, as rationals or as balls of so many bits.
    """
    refinement = Refinement(steps, transposed)

    @cache
    def enclose(bits: int) -> Sequence[arb]:
        with precision(bits):
            # With these fewer bits, a side that is a solution too needs no further round.
            plans = refinement.plans([side(bits - 64)], bits)
            return budget.run_cheapest("enclosing a solution", filter(budget.Plan.fits, plans))[0]

    enclose(_BITS_AT_A_TIME)
    return lambda bits: enclose(_BITS_AT_A_TIME * (1 + (bits + 32) // _BITS_AT_A_TIME))


def invert(steps: SparseMatrix) -> tuple[Sequence[Sequence[Any]], Any]:
    """Return the columns of the inverse of I - Q, as `over_one_denominator` would write them."""
    size = steps.size
    is_small = steps.is_rational and 0 < size <= _MOST_FOR_ECHELON_FORM
    if is_small and budget.fits(**estimates.dense_solve(steps, size)):
        return invert_dense(steps)
    budget.require(f"inverting a matrix on {size:,} states", memory=200 * size**2)
    if size > _TRACE_BATCH and steps.is_rational:
        _require_inverse(steps)
    columns = solve(steps, _unit_vectors(size, range(size)))
    if not steps.is_rational:
        return columns, fmpq(1)
    parts = [over_one_denominator(column) for column in columns]
    common = reduce(fmpz.lcm, {denominator for _, denominator in parts}, fmpz(1))
    memory = size**2 * (150 + common.bit_length() / 4)
    budget.require(f"inverting a matrix on {size:,} states", memory=memory)
    return [
        numerators if denominator == common else times(numerators, repeat(common // denominator))
        for numerators, denominator in parts
    ], common


def inverse_trace(steps: SparseMatrix) -> Scalar:
    """Return the trace of the inverse of I - Q, without holding all of a large inverse."""
    size = steps.size
    if not steps.is_rational or size <= _MOST_FOR_ECHELON_FORM:
        columns, denominator = invert(steps)
        trace: Scalar = sum((column[k] for k, column in enumerate(columns)), fmpq()) / denominator
        return trace
    plans = [
        budget.Plan(lambda: routes.thin_inverse_diagonal(steps), size * costs.ENTRY),
        budget.Plan(lambda: _diagonal_by_solving(steps), estimates.inverse_seconds(size, 0)),
    ]
    diagonal = budget.run_cheapest(f"inverting a matrix on {size:,} states", plans)
    return cast(fmpq, balanced_sum(diagonal, fmpq()))


def _diagonal_by_solving(steps: SparseMatrix) -> list[fmpq]:
    size, diagonal = steps.size, []
    if size > _TRACE_BATCH:
        _require_inverse(steps)
    for first in range(0, size, _TRACE_BATCH):
        places = range(first, min(size, first + _TRACE_BATCH))
        solutions = solve_rational(steps, _unit_vectors(size, places))
        diagonal += [column[k] for k, column in zip(places, solutions)]
    return diagonal


def _require_inverse(steps: SparseMatrix) -> None:
    """Estimate the time for a whole inverse, from the length of a few of its entries."""
    size = steps.size
    job, places = f"inverting a matrix on {size:,} states", [0, size // 2, size - 1]
    budget.require(job, seconds=estimates.inverse_seconds(size, 0))
    samples = solve_rational(steps, _unit_vectors(size, places))
    bits = max(column[k].height_bits() for column in samples for k in places)
    budget.require(job, seconds=estimates.inverse_seconds(size, bits))


def _unit_vectors(size: int, places: Sequence[int]) -> routes.Columns:
    zero, one = [fmpq(0)], [fmpq(1)]
    return [zero * j + one + zero * (size - 1 - j) for j in places]


def _are_rational(columns: Columns) -> TypeGuard[routes.Columns]:
    return all(isinstance(x, Ratios) or {fmpq, int, fmpz}.issuperset(map(type, x)) for x in columns)
