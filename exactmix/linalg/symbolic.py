"""Solving (I - Q) x = b where Q or b has parameters or irrational constants."""

from __future__ import annotations

from collections.abc import Sequence

from flint import fmpq

from exactmix.linalg.connectivity import depths
from exactmix.linalg.partition import coarsest_partition
from exactmix.linalg.sparse import SparseMatrix
from exactmix.linalg.symbolic_balls import BallSolver
from exactmix.linalg.symbolic_exact import solve_exactly
from exactmix.numbers.deferred import Deferred
from exactmix.numbers.functions import RationalFunction, common_ring, parameter_names
from exactmix.numbers.scalars import Scalar

# Up to this many states, a formula in one constant is found about as fast as its digits.
_MOST_EAGER_STATES = 20


def solve_symbolic(
    steps: SparseMatrix, right_sides: Sequence[Sequence[Scalar]], transposed: bool = False
) -> list[Sequence[Scalar]]:
    """Solve (I - Q) x = b, or x (I - Q) = b, for each b."""
    if transposed:
        steps = steps.transposed()
    # Indices that mirror each other share one unknown, which also makes their ties plain to see.
    blocks = coarsest_partition(steps, _alike(right_sides, steps.size))
    place = {i: k for k, block in enumerate(blocks) for i in block}
    if len(blocks) < steps.size:
        steps = _lumped(steps, blocks, place)
    sides = [[side[block[0]] + fmpq() for block in blocks] for side in right_sides]
    solve = _solve_lazily if _suits_balls(steps, sides) else solve_exactly
    return [[x[place[i]] for i in range(len(place))] for x in solve(steps, sides)]


def _alike(right_sides: Sequence[Sequence[Scalar]], size: int) -> list[list[int]]:
    groups: dict[tuple[object, ...], list[int]] = {}
    for i in range(size):
        values = (side[i] for side in right_sides)
        key = tuple((id(x),) if isinstance(x, Deferred) else x for x in values)
        groups.setdefault(key, []).append(i)
    return list(groups.values())


def _lumped(steps: SparseMatrix, blocks: list[list[int]], place: dict[int, int]) -> SparseMatrix:
    rows: list[dict[int, Scalar]] = [{} for _ in blocks]
    for row, block in zip(rows, blocks):
        for j, value in steps.row(block[0]):
            row[place[j]] = row.get(place[j], 0) + value
    return SparseMatrix.from_rows(rows)


def _suits_balls(steps: SparseMatrix, sides: list[list[Scalar]]) -> bool:
    entries = [x for part in (steps.numerators, *sides) for x in part]
    entries = [x for x in entries if isinstance(x, RationalFunction)]
    if parameter_names(entries):
        return False
    if any(isinstance(x, Deferred) for x in entries):
        return True
    constants = sum(each.is_transcendental for each in common_ring(entries).parameters)
    return (
        not steps.is_rational and constants > 0 and steps.size * constants**2 > _MOST_EAGER_STATES
    )


def _solve_lazily(steps: SparseMatrix, sides: list[list[Scalar]]) -> list[Sequence[Scalar]]:
    solver, backwards = BallSolver(steps, sides), steps.transposed()
    solutions: list[Sequence[Scalar]] = []
    for k, side in enumerate(sides):
        # Balls never show a zero, so the zeros that the graph forces are set here.
        sources = [i for i, x in enumerate(side) if isinstance(x, RationalFunction) or x]
        reached = depths(backwards, sources)
        solutions.append(
            [solver.entry(k, i) if i in reached else fmpq() for i in range(steps.size)]
        )
    return solutions
