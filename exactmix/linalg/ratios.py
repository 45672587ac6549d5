"""Vectors kept over one denominator, so that an entry is reduced only when it is read."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, reduce
from typing import Any

from flint import fmpq, fmpz

from exactmix import budget
from exactmix.numbers.public.classes import coprime
from exactmix.numbers.public.ratios import ratio, reduced_over
from exactmix.numbers.public.scalars import Number

_BATCH = 32
# Python's gcd is the faster below the first length, and FLINT's above the second.
_MOST_BITS_FOR_PYTHON, _LEAST_BITS_FOR_FLINT = 200, 1500


class Ratios(Sequence[Any]):
    """Integers over a positive denominator, read as `fmpq`s. A numerator may be `math.inf`."""

    def __init__(self, numerators: list[Any], denominator: fmpz) -> None:
        self.numerators = numerators
        self.denominator = denominator

    def __len__(self) -> int:
        return len(self.numerators)

    def __getitem__(self, i: Any) -> Any:
        if isinstance(i, slice):
            return Ratios(self.numerators[i], self.denominator)
        value = self.numerators[i]
        return value if value is math.inf else fmpq(value, self.denominator)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))


class _Reduced(Sequence[Any]):
    """The public form of `Ratios`, worked out a batch at a time."""

    def __init__(self, ratios: Ratios) -> None:
        self.ratios = ratios
        self.values: list[Any] = [None] * len(ratios)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, i: Any) -> Any:
        if self.values[i] is None:
            first = i - i % _BATCH
            batch = slice(first, first + _BATCH)
            self.values[batch] = _reduce(self.ratios.numerators[batch], self.ratios.denominator)
        return self.values[i]

    def __iter__(self) -> Iterator[Number]:
        for first in range(0, len(self), _BATCH):
            self[first]
            yield from self.values[first : first + _BATCH]


def _reduce(numerators: list[Any], denominator: fmpz) -> Sequence[Number]:
    """Bring these numerators over the denominator to lowest terms."""
    bottom = shared = int(denominator)
    if bottom.bit_length() > _MOST_BITS_FOR_PYTHON:
        # What cancels in any entry also divides their product, so one long gcd serves them all.
        product = fmpz(1)
        for value in numerators:
            if value and value is not math.inf:
                product = product * value % denominator
        shared = int(product.gcd(denominator))
    elif float not in map(type, numerators):
        return reduced_over(map(int, numerators), bottom)
    is_long = shared.bit_length() > _LEAST_BITS_FOR_FLINT
    reduced: list[Number] = []
    # Entries with one denominator share it, which nearly halves their memory.
    bottom_over = cache(bottom.__floordiv__)
    for value in numerators:
        if value is math.inf:
            reduced.append(value)
        elif is_long:
            reduced.append(ratio(value, denominator))
        else:
            top = int(value)
            common = math.gcd(top, shared) if top else bottom
            reduced.append(coprime(top // common, bottom_over(common)))
    return reduced


def readable(values: Sequence[Any]) -> Sequence[Any]:
    """Return the same values in the form that is the quickest to export."""
    if type(values) is not Ratios:
        return values
    if len(values.numerators) <= _BATCH:
        return _reduce(values.numerators, values.denominator)
    return _Reduced(values)


def over_one_denominator(values: Sequence[Any]) -> tuple[Sequence[Any], Any]:
    """Return numerators and their denominator: integers for rationals, or else the values and 1."""
    if isinstance(values, Ratios):
        return values.numerators, values.denominator
    if not {fmpq}.issuperset(map(type, values)):
        return values, fmpq(1)
    bottoms = [value.q for value in values]
    denominator = reduce(fmpz.lcm, set(bottoms), fmpz(1))
    if denominator.bit_length() > _LEAST_BITS_FOR_FLINT:
        memory = len(values) * denominator.bit_length() / 4
        budget.require(f"writing {len(values):,} fractions over one denominator", memory=memory)
    return [value.p * (denominator // q) for value, q in zip(values, bottoms)], denominator


def divide(numerators: Sequence[Any], denominator: Any) -> Sequence[Any]:
    """Undo `over_one_denominator`, after any sums and products of what it gave."""
    if type(denominator) is fmpz:
        if {int, fmpz}.issuperset(map(type, numerators)):
            return Ratios(list(numerators), denominator)
        denominator = fmpq(denominator)
    return [value / denominator for value in numerators]


def over(values: Sequence[Any], divisor: Any) -> Sequence[Any]:
    """Divide each value by a positive scalar, and leave `math.inf` as it is."""
    if isinstance(values, Ratios) and type(divisor) is fmpq:
        factor = int(divisor.q)
        tops = [x if x is math.inf else x * factor for x in values.numerators]
        return Ratios(tops, values.denominator * divisor.p)
    return [x if x is math.inf else x / divisor for x in values]


def times(values: Sequence[Any], factors: Iterable[Any]) -> Sequence[Any]:
    """Multiply entry by entry, by integers."""
    if isinstance(values, Ratios):
        return Ratios(list(times(values.numerators, factors)), values.denominator)
    return [value and value * factor for value, factor in zip(values, factors)]


def spread(values: Sequence[Any], positions: Sequence[int], others: list[Any]) -> Sequence[Any]:
    """Put the values at these positions among the others, which are scalars, ints or `math.inf`."""
    if len(positions) == len(others):
        return values
    is_ratios = isinstance(values, Ratios) and {int, float}.issuperset(map(type, others))
    entries, unit = over_one_denominator(values) if is_ratios else (values, fmpq(1))
    constants = {value: value if value is math.inf else value * unit for value in set(others)}
    result = [constants[value] for value in others]
    for i, value in zip(positions, entries):
        result[i] = value
    return Ratios(result, unit) if isinstance(unit, fmpz) else result
