"""Sparse Gaussian elimination of I - Q, on any kind of number.

I - Q is an invertible M-matrix, so every diagonal pivot is non-zero and the order is free to
follow sparsity alone.
"""

from __future__ import annotations

from collections.abc import Sequence
from heapq import heapify, heappop, heappush
from typing import TYPE_CHECKING

from flint import fmpq

if TYPE_CHECKING:
    from exactmix.linalg.sparse import SparseMatrix
    from exactmix.numbers.scalars import Scalar


def elimination_order(steps: SparseMatrix, most_updates: float) -> list[int] | None:
    """An order of pivots that fills in little, or None if it changes over `most_updates` entries.

    Each pivot is the state with the fewest pairs of a predecessor and a successor.
    """
    size, starts, columns = steps.size, steps.starts, steps.columns
    successors = [set(columns[starts[i] : starts[i + 1]]) - {i} for i in range(size)]
    predecessors: list[set[int]] = [set() for _ in range(size)]
    for i, row in enumerate(successors):
        for j in row:
            predecessors[j].add(i)
    costs = [len(successors[i]) * len(predecessors[i]) for i in range(size)]
    queue = list(zip(costs, range(size)))
    heapify(queue)
    order = []
    while queue:
        cost, pivot = heappop(queue)
        if cost != costs[pivot]:
            continue
        most_updates -= cost
        if most_updates < 0:
            return None
        order.append(pivot)
        costs[pivot] = -1
        after, before = successors[pivot], predecessors[pivot]
        for neighbours, sets, gained in (before, successors, after), (after, predecessors, before):
            for i in neighbours:
                sets[i] |= gained
                sets[i] -= {i, pivot}
        for i in before | after:
            cost = len(successors[i]) * len(predecessors[i])
            if cost != costs[i]:
                costs[i] = cost
                heappush(queue, (cost, i))
    return order


def _factor(
    steps: SparseMatrix, transposed: bool, order: Sequence[int]
) -> tuple[list[dict[int, Scalar]], list[tuple[int, Scalar, list[tuple[int, Scalar]]]]]:
    """Return each pivot's row, and in order the pivots with their values and their columns."""
    rows: list[dict[int, Scalar]] = [{} for _ in range(steps.size)]
    users: list[set[int]] = [set() for _ in rows]
    for source in range(steps.size):
        for destination, value in steps.row(source):
            i, j = (destination, source) if transposed else (source, destination)
            rows[i][j] = value
            users[j].add(i)

    one = fmpq(1)
    substitutions = []
    for pivot in order:
        row = rows[pivot]
        leaving = one - row.pop(pivot, 0)
        for j in row:
            row[j] /= leaving
            users[j].discard(pivot)
        uses = [(i, rows[i].pop(pivot)) for i in users[pivot] if i != pivot]
        for i, factor in uses:
            changed = rows[i]
            for j, value in row.items():
                changed[j] = changed.get(j, 0) + factor * value
                users[j].add(i)
        substitutions.append((pivot, leaving, uses))
    return rows, substitutions


def eliminate(
    steps: SparseMatrix,
    right_sides: Sequence[Sequence[Scalar]],
    transposed: bool,
    order: Sequence[int],
) -> list[Sequence[Scalar]]:
    """Solve (I - Q) x = b, or x (I - Q) = b, for each b, with the pivots in the given order."""
    rows, substitutions = _factor(steps, transposed, order)
    solutions: list[Sequence[Scalar]] = []
    for right_side in right_sides:
        x = list(right_side)
        for pivot, leaving, uses in substitutions:
            # Not `!= 0`, which is also false for a ball that only contains 0.
            if x[pivot] == 0:
                continue
            x[pivot] = value = x[pivot] / leaving
            for i, factor in uses:
                x[i] += factor * value
        for pivot in reversed(order):
            for j, value in rows[pivot].items():
                x[pivot] += value * x[j]
        solutions.append(x)
    return solutions


def inverse_diagonal(steps: SparseMatrix, order: Sequence[int]) -> list[Scalar]:
    """Return the diagonal of the inverse Z of I - Q, by Takahashi's equations.

    Going back through the pivots, Z(j, i) is needed only where the factors have an entry (i, j).
    """
    rows, substitutions = _factor(steps, False, order)
    inverse: dict[tuple[int, int], Scalar] = {}
    for pivot, leaving, uses in reversed(substitutions):
        row = rows[pivot].items()
        for i, _ in uses:
            inverse[pivot, i] = sum((value * inverse[j, i] for j, value in row), fmpq())
        for j, _ in row:
            inverse[j, pivot] = sum((inverse[j, i] * value for i, value in uses), fmpq()) / leaving
        inverse[pivot, pivot] = sum((value * inverse[j, pivot] for j, value in row), 1 / leaving)
    return [inverse[i, i] for i in range(steps.size)]
