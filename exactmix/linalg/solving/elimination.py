"""Sparse Gaussian elimination of I - Q, on any kind of number.

I - Q is an invertible M-matrix, so every diagonal pivot is non-zero and the order is free to
follow sparsity alone.
"""

from collections.abc import Sequence
from heapq import heapify, heappop, heappush
from typing import Any, NamedTuple, TypeVar

from flint import fmpq

from exactmix import budget
from exactmix.budget import costs
from exactmix.linalg.sparse import SparseMatrix

# Rationals, rational functions or balls, as the matrix has them.
Entry = TypeVar("Entry")

# For one entry, a path takes 8 updates for each state and a ladder about 20.
MOST_UPDATES_FOR_ONE_ENTRY = 40
# An entry that fills in joins two sets.
_BYTES_PER_FILL, _UPDATES_BETWEEN_CHECKS = 150, 100_000


class Order(NamedTuple):
    """The pivots of an elimination, and how many entries it changes."""

    pivots: list[int]
    updates: int


def elimination_order(
    steps: SparseMatrix, most_updates: float, last: int | None = None
) -> Order | None:
    """An order that fills in little, or None if it changes over `most_updates` entries.

    Each pivot is the state with the fewest pairs of a predecessor and a successor. An order that
    must end in `last` is for one entry, without fractions. It halves a path again and again, so
    that only a few numbers are ever long, and it counts each row that it rescales.
    """
    size, starts, columns = steps.size, steps.starts, steps.columns
    successors = [set(columns[starts[i] : starts[i + 1]]) - {i} for i in range(size)]
    predecessors: list[set[int]] = [set() for _ in range(size)]
    for i, row in enumerate(successors):
        for j in row:
            predecessors[j].add(i)
    absorbed = [0] * size

    def rank(i: int) -> int:
        pairs = len(successors[i]) * len(predecessors[i])
        if last is None:
            return pairs
        return (size + 4) ** 2 if i == last else max(pairs, 4) + absorbed[i]

    ranks = list(map(rank, range(size)))
    queue = list(zip(ranks, range(size)))
    heapify(queue)
    order, updates, checked = [], 0, 0
    while queue:
        ranked, pivot = heappop(queue)
        if ranked != ranks[pivot]:
            continue
        after, before = successors[pivot], predecessors[pivot]
        updates += len(after) * len(before)
        if last is not None:
            updates += sum(len(successors[i]) for i in before)
        if updates > most_updates:
            return None
        if updates > checked + _UPDATES_BETWEEN_CHECKS:
            checked, memory = updates, _BYTES_PER_FILL * min(updates, size**2)
            job = f"eliminating {size:,} unknowns, so far,"
            budget.require(job, seconds=2 * updates * costs.LOOP, memory=memory)
        order.append(pivot)
        ranks[pivot] = -1
        for neighbours, sets, gained in (before, successors, after), (after, predecessors, before):
            for i in neighbours:
                sets[i] |= gained
                sets[i] -= {i, pivot}
        for i in before | after:
            absorbed[i] = max(absorbed[i], absorbed[pivot] + 1)
            if (ranked := rank(i)) != ranks[i]:
                ranks[i] = ranked
                heappush(queue, (ranked, i))
    return Order(order, updates)


def _factor(
    steps: SparseMatrix, order: Sequence[int]
) -> tuple[list[dict[int, Any]], list[tuple[int, Any, list[tuple[int, Any]]]]]:
    """Return each pivot's row, and in order the pivots with their values and their columns."""
    rows: list[dict[int, Any]] = list(steps.rows())
    users = list(map(set, steps.predecessors()))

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
    steps: SparseMatrix, right_sides: Sequence[Sequence[Entry]], order: Sequence[int]
) -> Sequence[Sequence[Entry]]:
    """Solve (I - Q) x = b for each b, with the pivots in the given order."""
    rows, substitutions = _factor(steps, order)
    solutions = []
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


def inverse_diagonal(steps: SparseMatrix, order: Sequence[int]) -> list[fmpq]:
    """Return the diagonal of the inverse Z of a rational I - Q, by Takahashi's equations.

    Going back through the pivots, Z(j, i) is needed only where the factors have an entry (i, j).
    """
    rows, substitutions = _factor(steps, order)
    inverse: dict[tuple[int, int], fmpq] = {}
    for pivot, leaving, uses in reversed(substitutions):
        row = rows[pivot].items()
        for i, _ in uses:
            inverse[pivot, i] = sum((value * inverse[j, i] for j, value in row), fmpq())
        for j, _ in row:
            inverse[j, pivot] = sum((inverse[j, i] * value for i, value in uses), fmpq()) / leaving
        inverse[pivot, pivot] = sum((value * inverse[j, pivot] for j, value in row), 1 / leaving)
    return [inverse[i, i] for i in range(steps.size)]
