"""Solve an integer system from an expansion of its solution, digit by digit.

An expansion gives integers X and a modulus M such that, for the solution's denominator d, each
d X is close to a multiple of M. A lattice reduction guesses d from that. The expansion then
turns d into numerators, and returns them only with an exact proof that they solve the system.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import reduce

import numpy as np
from flint import fmpz, fmpz_mat, fmpz_poly

from exactmix import budget
from exactmix.budget import Declined
from exactmix.linalg.floats import Array
from exactmix.linalg.modular import centred
from exactmix.linalg.solving import estimates
from exactmix.linalg.solving.integer_system import IntegerSystem

# Three combinations of the entries find d from 4/3 of its length, and a fourth tests it.
_COMBINATIONS = 4
_SPARE_BITS = 32
_ATTEMPTS = 3
_ENTRIES_PER_BATCH = 30_000
# Combinations can miss a factor of d by chance, and then it is nearly always a small one.
_OFTEN_MISSED = 2**4 * 3**2 * 5 * 7 * 11 * 13


class Expansion(ABC):
    """The digits of the solution of A X = B in some base, with X flattened by rows."""

    def __init__(self, system: IntegerSystem, base: int, entries: int, seconds: float) -> None:
        self.system = system
        self.base = base
        self.entries = entries
        self.seconds_per_digit = seconds
        self.digits: list[Array] = []

    @property
    @abstractmethod
    def modulus(self) -> fmpz:
        """The power of the base that the digits so far reach."""

    @abstractmethod
    def add_digit(self) -> None:
        """Append one digit to every entry, or raise `Declined`."""

    @abstractmethod
    def from_digits(self, digits: list[int]) -> fmpz:
        """The integer that has these digits, listed in the order in which they were found."""

    @abstractmethod
    def numerators(self, denominator: fmpz) -> list[fmpz] | None:
        """The N with A N = denominator B, or None unless the digits so far prove it."""

    def extend(self, bits: int) -> None:
        """Add digits until the modulus has about this many bits."""
        missing = -((self.modulus.bit_length() - bits) // (self.base.bit_length() - 1))
        length = len(self.digits) + missing
        budget.require(
            f"solving {self.system.size:,} linear equations to {bits:,} bits",
            memory=32 * length * self.entries,
            seconds=length * self.seconds_per_digit,
        )
        for _ in range(missing):
            self.add_digit()


def lift(
    expand: Callable[[Array], Expansion], right_sides: Array, most_bits: float
) -> tuple[list[list[fmpz]], fmpz]:
    """The numerators and a denominator of the solution for each of these integer columns.

    Raises `Declined` if the expansion does, or if `most_bits` of it do not suffice.
    """
    is_wide = right_sides.shape[1] > _COMBINATIONS
    for seed in range(_ATTEMPTS):
        random = np.random.default_rng(seed)
        first = expand(_mix_columns(right_sides, random) if is_wide else right_sides)
        guess = _guess_denominator(first, random, most_bits)
        if guess is None:
            continue
        denominator, bits = guess
        columns: list[list[fmpz]] = []
        for expansion in _in_batches(expand, right_sides, bits) if is_wide else [first]:
            numerators = expansion.numerators(denominator)
            if numerators is None:
                break
            width = expansion.entries // len(right_sides)
            columns += [numerators[j::width] for j in range(width)]
        else:
            return columns, denominator
    raise Declined


def _in_batches(
    expand: Callable[[Array], Expansion], right_sides: Array, bits: int
) -> Iterator[Expansion]:
    """Expand a few columns at a time, since digits take far more room than what they spell."""
    size, width = right_sides.shape
    batch = max(1, _ENTRIES_PER_BATCH // size)
    for first in range(0, width, batch):
        expansion = expand(right_sides[:, first : first + batch])
        expansion.extend(bits)
        if first == 0:
            budget.require(
                f"solving {size:,} linear equations for {width:,} right sides",
                memory=right_sides.size * (64 + bits * estimates.BYTES_PER_SOLVED_BIT),
                seconds=len(expansion.digits) * expansion.seconds_per_digit * width / batch,
            )
        yield expansion


def _mix_columns(columns: Array, random: np.random.Generator) -> Array:
    """A few random combinations of the columns, whose solutions have the same denominator."""
    weights = random.integers(1, 1024, (columns.shape[1], _COMBINATIONS)).astype(object)
    mixed: Array = columns @ weights
    return mixed


def _guess_denominator(
    expansion: Expansion, random: np.random.Generator, most_bits: float
) -> tuple[fmpz, int] | None:
    """A likely denominator and the bits that its proof takes, or None after unlucky weights."""
    weights = random.integers(-1024, 1024, (expansion.entries, _COMBINATIONS))
    combined: list[list[int]] = []
    spare = expansion.system.norm.bit_length() + _SPARE_BITS
    bits = max(3 * spare + 64, expansion.system.bits_sought)
    previous = None
    while bits <= most_bits:
        expansion.system.bits_sought = bits
        expansion.extend(bits)
        combined += [_combine(digit, weights) for digit in expansion.digits[len(combined) :]]
        witness, *values = (expansion.from_digits(list(digits)) for digits in zip(*combined))
        modulus = expansion.modulus
        # One value at a time needs half as many digits again, but reduces far faster.
        together = estimates.lattice_seconds(bits) < len(combined) * expansion.seconds_per_digit
        groups = [values] if together else [[value] for value in values]
        found = (_simultaneous_denominator(group, modulus) for group in groups)
        denominator = reduce(fmpz.lcm, found) * _OFTEN_MISSED
        distance = abs(centred(denominator * witness, modulus))
        needed = max(distance, denominator).bit_length() + spare
        if needed < modulus.bit_length():
            return denominator, needed
        if denominator == previous:
            return None
        previous = denominator
        bits = modulus.bit_length() + max(256, modulus.bit_length() // 5)
    raise Declined


def _combine(digit: Array, weights: Array) -> list[int]:
    """The weighted sums of one digit's entries, in two halves so that they do not overflow."""
    high, low = ((digit >> 31) @ weights).tolist(), ((digit & (2**31 - 1)) @ weights).tolist()
    return [(upper << 31) + lower for upper, lower in zip(high, low)]


def _simultaneous_denominator(values: list[fmpz], modulus: fmpz) -> fmpz:
    """A small d that brings d times each value close to a multiple of the modulus."""
    lattice = fmpz_mat(len(values) + 1, len(values) + 1)
    lattice[0, 0] = 1
    for i, value in enumerate(values, 1):
        lattice[0, i] = value % modulus
        lattice[i, i] = modulus
    return abs(lattice.lll()[0, 0]) or fmpz(1)


def evaluate(digits: list[int], base: int) -> fmpz:
    """The integer with these digits, of any size and sign, the least significant first."""
    return fmpz_poly(digits)(base)
