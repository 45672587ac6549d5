"""Partition refinement: telling states apart by where they send their weight."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice, pairwise
from math import gcd, inf
from random import Random
from typing import Any

import numpy as np
from flint import fmpq

from exactmix.linalg.floats import Array
from exactmix.linalg.graphs.connectivity import grouped
from exactmix.linalg.sparse import SparseMatrix
from exactmix.linalg.stepping.integer_steps import compressed
from exactmix.numbers.kernel.functions import as_polynomials, common_ring
from exactmix.numbers.kernel.rationals import least_common_multiple
from exactmix.numbers.public.scalars import Scalar

Signatures = Callable[[list[int]], Iterator[Hashable]]

# Long sums of products of its residues fit in 64 bits.
_PRIME = 2**22 - 3


def coarsest_partition(
    matrix: SparseMatrix, initial_blocks: Iterable[Iterable[int]]
) -> list[list[int]]:
    """The coarsest refinement in which the rows of a block have equal sums over every block.

    The initial blocks cover all indices. Blocks come in the order of their least members.
    """
    given = {i: label for label, block in enumerate(initial_blocks) for i in block}
    labels = numbered(given[i] for i in range(matrix.size))
    if matrix.size > 30 and (weights := _linear_hash(matrix)) is not None:
        # Hashes linear in the weights never part states that belong together. They may fail to
        # part others, which the exact rounds below put right.
        colours, _ = refine([weights], np.array(labels, dtype=np.uint64))
        labels = numbered(zip(labels, colours.tolist()))
    signatures = _whole_sums(matrix) if matrix.is_rational else _numbered_sums(matrix)
    while max(labels, default=0) + 1 < matrix.size:
        if (finer := numbered(zip(labels, signatures(labels)))) == labels:
            break
        labels = finer
    return grouped(labels)


def _linear_hash(matrix: SparseMatrix) -> Any:
    """Return the matrix modulo 2^64 or, for formulas, at one point modulo a prime, or None."""
    from scipy.sparse.linalg import LinearOperator

    if matrix.is_rational:
        common = least_common_multiple(matrix.denominators)
        scales = np.array([common // d % 2**64 for d in matrix.denominators], np.uint64)
        words = np.array([x % 2**64 for x in matrix.numerators], np.uint64)
        return compressed(matrix, words * scales[matrix.entry_rows()])
    distinct = {id(x): x for x in matrix.numerators}
    ring = common_ring(distinct.values())
    point, residues = Random(0).sample(range(_PRIME), len(ring.parameters)), {}
    for key, value in distinct.items():
        above, below = (int(part(*point)) for part in as_polynomials(value, ring))
        if below % _PRIME == 0:
            return None
        residues[key] = above * pow(below, -1, _PRIME) % _PRIME
    weights = compressed(matrix, np.array([residues[id(x)] for x in matrix.numerators], np.uint64))
    return LinearOperator(weights.shape, lambda x: weights @ (x % _PRIME) % _PRIME, dtype=np.uint64)


def refine(weights: Sequence[Any], colours: Array, most_rounds: float = inf) -> tuple[Array, int]:
    """Recolour each state by its colour and its neighbours' until no class splits.

    Colours are 64-bit hashes that do not depend on the order of the states, and `weights` are
    scipy arrays of such words. Returns the colours and the number of rounds.
    """
    count, rounds = count_colours(colours), 0
    while count < len(colours) and rounds < most_rounds:
        # Counting costs more than a round, so a long refinement counts ever less often.
        for _ in range(1 + rounds // 4):
            for matrix in weights:
                signal = scramble(colours)
                colours = scramble(matrix @ signal) + signal * np.uint64(3)
            rounds += 1
        before, count = count, count_colours(colours)
        if count <= before:
            break
    return colours, rounds


def count_colours(colours: Array) -> int:
    return int(np.count_nonzero(np.diff(np.sort(colours)))) + 1


def scramble(words: Array) -> Array:
    """A one-to-one map of 64-bit words that spreads every bit."""
    words = (words + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    words ^= words >> np.uint64(32)
    words *= np.uint64(0xD6E8FEB86659FD93)
    words ^= words >> np.uint64(29)
    return words


def numbered(keys: Iterable[Hashable]) -> list[int]:
    """Number equal keys alike, in the order in which they first appear."""
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(key, len(numbers)) for key in keys]


def block_sums(row: Iterable[tuple[int, Scalar]], labels: Sequence[int]) -> dict[int, Scalar]:
    """Add up the entries of a row by the labels of their columns, and leave out the zeros."""
    sums: dict[int, Scalar] = {}
    for j, value in row:
        label = labels[j]
        sums[label] = sums[label] + value if label in sums else value
    return {label: total for label, total in sums.items() if total != 0}


def _row_sums(
    matrix: SparseMatrix, entries: Sequence[int], add: Callable[[int, int], int], labels: list[int]
) -> Iterator[dict[int, int]]:
    pairs = zip(map(labels.__getitem__, matrix.columns), entries)
    for first, end in pairwise(matrix.starts):
        sums: dict[int, int] = {}
        for label, entry in islice(pairs, end - first):
            sums[label] = add(sums[label], entry) if label in sums else entry
        yield sums


def _whole_sums(matrix: SparseMatrix) -> Signatures:
    """Tell rational rows apart by their sums over the blocks, in lowest terms."""

    def signatures(labels: list[int]) -> Iterator[Hashable]:
        rows = _row_sums(matrix, matrix.numerators, operator.add, labels)
        for sums, below in zip(rows, matrix.denominators):
            common = gcd(below, *sums.values())
            yield below // common, frozenset([(k, x // common) for k, x in sums.items() if x])

    return signatures


def _numbered_sums(matrix: SparseMatrix) -> Signatures:
    """The same for formulas. They are slow to add and to hash, so each gets a number, once."""
    values: list[Scalar] = [fmpq()]
    numbers: dict[Scalar, int] = {fmpq(): 0}

    def number(value: Scalar) -> int:
        found = numbers.setdefault(value, len(values))
        if found == len(values):
            values.append(value)
        return found

    add = cache(lambda a, b: number(values[a] + values[b]))
    known = {key: number(x) for key, x in {id(x): x for x in matrix.numerators}.items()}
    entries = [known[id(x)] for x in matrix.numerators]
    return lambda labels: (
        frozenset([pair for pair in sums.items() if pair[1]])
        for sums in _row_sums(matrix, entries, add, labels)
    )
