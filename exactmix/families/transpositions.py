"""Shuffles that swap two cards."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from flint import fmpq, fmpz

from exactmix import budget
from exactmix.chain.core import Chain
from exactmix.chain.declarations import Lumping
from exactmix.chain.space import State
from exactmix.families.decks import Deck, Shuffle, moved_to

__all__ = ["adjacent_transpositions", "random_transpositions"]

# Cycle lengths, or the rows of a Young diagram, longest first.
Partition = tuple[int, ...]


def _swapped(deck: Deck, i: int, j: int) -> Deck:
    cards = list(deck)
    cards[i], cards[j] = cards[j], cards[i]
    return tuple(cards)


def _partitions(total: int, largest: int) -> Iterator[Partition]:
    if total == 0:
        yield ()
    for first in range(1, min(total, largest) + 1):
        for rest in _partitions(total - first, first):
            yield (first, *rest)


def _cycle_type(start: Deck, deck: Deck) -> Partition:
    successor = dict(enumerate(moved_to(start, deck)))
    lengths = []
    while successor:
        before, position = len(successor), next(iter(successor))
        while position in successor:
            position = successor.pop(position)
        lengths.append(before - len(successor))
    return tuple(sorted(lengths, reverse=True))


def _replaced(cycles: Partition, old: Partition, new: Partition) -> Partition:
    lengths = [*cycles, *new]
    for length in old:
        lengths.remove(length)
    return tuple(sorted(lengths, reverse=True))


def _dimension(shape: Partition) -> int:
    """Count the standard tableaux of a shape, by the hook length formula."""
    heights = [sum(row > j for row in shape) for j in range(shape[0])]
    hooks = (row - j + heights[j] - i - 1 for i, row in enumerate(shape) for j in range(row))
    return math.factorial(sum(shape)) // math.prod(hooks)


class _RandomTranspositions(Shuffle):
    name = "random_transpositions"
    is_reversible = True

    def outcomes(self, deck: Deck) -> list[Deck]:
        return [_swapped(deck, i, j) for i in range(self.n) for j in range(self.n)]

    def _shapes(self) -> Iterator[Partition]:
        budget.require(
            f"listing the cycle types of {self!r}", states=int(fmpz(self.n).partitions_p())
        )
        return _partitions(self.n, self.n)

    def _step_of_cycles(self, cycles: Partition) -> Iterator[tuple[Partition, fmpq]]:
        """Two picks in one cycle split it at their distance, and picks in two cycles merge them."""
        picks = self.n**2
        yield cycles, fmpq(self.n, picks)
        counts = Counter(cycles)
        for a, count in counts.items():
            for part in range(1, a):
                yield _replaced(cycles, (a,), (part, a - part)), fmpq(a * count, picks)
            for b, others in counts.items():
                if pairs := count * (others - (a == b)):
                    yield _replaced(cycles, (a, b), (a + b,)), fmpq(a * b * pairs, picks)

    def lumping(self, start: State) -> Lumping:
        cycle_types = Chain.from_states(self._shapes(), self._step_of_cycles)
        return Lumping(cycle_types, partial(_cycle_type, start))

    def spectrum(self) -> Mapping[Any, int]:
        """Each irreducible representation gives one eigenvalue, by the contents of its shape."""
        spectrum: Counter[fmpq] = Counter()
        for shape in self._shapes():
            contents = sum(row * (row - 1) // 2 - i * row for i, row in enumerate(shape))
            spectrum[fmpq(self.n + 2 * contents, self.n**2)] += _dimension(shape) ** 2
        return spectrum


class _AdjacentTranspositions(Shuffle):
    name = "adjacent_transpositions"
    is_reversible = True

    def outcomes(self, deck: Deck) -> list[Deck]:
        return [_swapped(deck, i, i + 1) for i in range(self.n - 1)] or [deck]


def random_transpositions(n: int) -> Chain:
    """Return the shuffle of n cards that swaps those at two independent uniform positions.

    The positions agree with probability 1/n, and then nothing moves.

    >>> em.relaxation_time(em.families.random_transpositions(10))
    Fraction(5, 1)
    """
    return Chain.from_structure(_RandomTranspositions.of(n))


def adjacent_transpositions(n: int) -> Chain:
    """Return the shuffle of n cards that swaps a uniformly chosen pair of neighbours.

    It has period 2; textbooks study its lazy version.

    >>> em.families.adjacent_transpositions(3).step((0, 1, 2))
    {(1, 0, 2): Fraction(1, 2), (0, 2, 1): Fraction(1, 2)}
    """
    return Chain.from_structure(_AdjacentTranspositions.of(n))
