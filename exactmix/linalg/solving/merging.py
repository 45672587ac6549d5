"""Giving one unknown to all the indices that mirror each other in (I - Q) x = b."""

from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq

from exactmix.linalg.graphs.connectivity import grouped
from exactmix.linalg.graphs.partition import coarsest_partition
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.scalars import Scalar
from exactmix.numbers.symbolic.deferred import Deferred


class Merged(NamedTuple):
    """A smaller system, whose solution y gives the original one as x[i] = y[places[i]]."""

    steps: SparseMatrix
    right_sides: list[list[Scalar]]
    places: list[int]


def merge_alike(steps: SparseMatrix, right_sides: Sequence[Sequence[Scalar]]) -> Merged:
    """Return the smallest system that comes from merging indices with the same equation."""
    # Hashing a deferred number would compute it exactly, so it counts as equal only to itself.
    keys = (
        tuple((id(x),) if isinstance(x, Deferred) else x for x in values)
        for values in zip(*right_sides)
    )
    blocks = coarsest_partition(steps, grouped(keys))
    place = {i: k for k, block in enumerate(blocks) for i in block}
    if len(blocks) < steps.size:
        rows: list[dict[int, Scalar]] = [{} for _ in blocks]
        for row, block in zip(rows, blocks):
            for j, value in steps.row(block[0]):
                row[place[j]] = row.get(place[j], 0) + value
        steps = SparseMatrix.from_rows(rows)
    sides = [[side[block[0]] + fmpq() for block in blocks] for side in right_sides]
    return Merged(steps, sides, [place[i] for i in range(len(place))])
