"""Shuffles that swap two cards."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from flint import fmpq

from exactmix.chain.core import Chain
from exactmix.chain.declarations import Draw, Lumping
from exactmix.chain.space import State
from exactmix.families.cycle_types import Partition, cycle_types, transposed_types
from exactmix.families.decks import Deck, Shuffle, moved_to, swapped

__all__ = ["adjacent_transpositions", "random_transpositions"]


def _cycle_type(start: Deck, deck: Deck) -> Partition:
    successor = dict(enumerate(moved_to(start, deck)))
    lengths = []
    while successor:
        before, position = len(successor), next(iter(successor))
        while position in successor:
            position = successor.pop(position)
        lengths.append(before - len(successor))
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
        return [swapped(deck, i, j) for i in range(self.n) for j in range(self.n)]

    def sample(self, state: State, draw: Draw) -> Deck:
        return swapped(state, draw(range(self.n)), draw(range(self.n)))

    def _step_of_cycles(self, cycles: Partition) -> Iterator[tuple[Partition, fmpq]]:
        yield cycles, fmpq(1, self.n)
        yield from ((after, fmpq(2 * ways, self.n**2)) for after, ways in transposed_types(cycles))

    def lumping(self, start: State) -> Lumping:
        lumped = Chain.from_states(cycle_types(self.n), self._step_of_cycles)
        return Lumping(lumped, partial(_cycle_type, start))

    def spectrum(self) -> Mapping[Any, int]:
        """Each irreducible representation gives one eigenvalue, by the contents of its shape."""
        spectrum: Counter[fmpq] = Counter()
        for shape in cycle_types(self.n):
            contents = sum(row * (row - 1) // 2 - i * row for i, row in enumerate(shape))
            spectrum[fmpq(self.n + 2 * contents, self.n**2)] += _dimension(shape) ** 2
        return spectrum


class _AdjacentTranspositions(Shuffle):
    name = "adjacent_transpositions"
    is_reversible = True

    def outcomes(self, deck: Deck) -> list[Deck]:
        return [swapped(deck, i, i + 1) for i in range(self.n - 1)] or [deck]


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
