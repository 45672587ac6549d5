"""Rows of P^t on demand. At irrational values balls give digits, and formulas only settle ties."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq

from exactmix import budget
from exactmix.budget.costs import FORMULA, FRACTION
from exactmix.errors import TooLarge
from exactmix.linalg.floats import Array
from exactmix.linalg.sparse import SparseMatrix
from exactmix.linalg.stepping.evolution import Evolution, as_row, evolve, power, within_reach
from exactmix.linalg.stepping.integer_steps import objects
from exactmix.linalg.stepping.limbs import LimbsOrBalls
from exactmix.linalg.stepping.powers import BallPowers, Start
from exactmix.numbers.kernel.balls import precision
from exactmix.numbers.kernel.deferred import Deferred
from exactmix.numbers.kernel.functions import parameter_names
from exactmix.numbers.public.pending import OneOrAll, Pending
from exactmix.numbers.public.scalars import Scalar

# A result that takes longer than this to write as a formula is only enclosed.
FORMULA_SECONDS = 5000 * FORMULA
# A fraction that takes longer than this gives its digits first.
LONG_SECONDS = 10 * FORMULA_SECONDS
# A matrix with more rows than this is found row by row, until about one in so many has been read.
FEW_ROWS, _SHARE_ONE_BY_ONE = 32, 50


def rows_at(matrix: SparseMatrix, start: Start, t: int) -> Sequence[Sequence[Scalar]]:
    """The start times P^t as one row, or without a start all rows of P^t."""
    count = matrix.size if start is None else 1
    if start and is_long_row(matrix, start, t):
        return [_long_row(_Block(matrix, start, t, LimbsOrBalls), matrix.size)]
    if (
        matrix.is_rational
        or t < 2
        or parameter_names([*matrix.numerators, *(start or {}).values()])
        or Evolution(matrix).seconds(count, t) < FORMULA_SECONDS
    ):
        return power(matrix, t) if start is None else [evolve(matrix, start, t)]
    block = _Block(matrix, start, t, BallPowers)
    return [
        [fmpq() if ball.is_zero() else _Entry(block, i, j) for j, ball in enumerate(row)]
        for i, row in enumerate(block.balls(96))
    ]


def is_long_row(matrix: SparseMatrix, start: Mapping[int, Scalar], t: int) -> bool:
    """Whether the law at time t has fractions that take so long that their digits come first."""
    is_brief = t < 2 or max(t, matrix.size) <= FEW_ROWS
    if is_brief or not matrix.is_rational or any(type(x) is not fmpq for x in start.values()):
        return False
    # The fractions of a few steps cost only as much as the states that they reach.
    if t <= FEW_ROWS and within_reach(matrix, np.array(list(start), int), t):
        return False
    return Evolution(matrix).seconds(1, t) > LONG_SECONDS


def column_in_balls(
    matrix: SparseMatrix, column: Mapping[int, Scalar], t: int
) -> Callable[[int], Any]:
    """Return what encloses the t-th power of the matrix times a column of either sign."""
    block = cache(lambda: _Block(*as_row(matrix, column), t, BallPowers))

    @cache
    def enclose(bits: int) -> Any:
        with precision(bits + 16):
            return block().balls(bits)[0] / objects(matrix.denominators)

    return enclose


def _long_row(block: _Block, size: int) -> OneOrAll:
    every: Any = partial(block.formulas, 0)

    def entry(j: int) -> Pending:
        return Pending.of(lambda bits: block.balls(bits)[0, j], lambda: every()[j])

    return OneOrAll(size, entry, every)


class _Block:
    def __init__(self, matrix: SparseMatrix, start: Start, t: int, kind: type[BallPowers]) -> None:
        self._matrix, self._start, self._t, self._kind = matrix, start, t, kind
        self._known: tuple[int, Any] = 0, None
        self._formulas: dict[int, list[Scalar]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return _Block, (self._matrix, self._start, self._t, self._kind)

    def balls(self, bits: int) -> Array:
        if self._known[0] < bits:
            powers = self._kind(self._matrix, self._start, bits + self._t.bit_length() + 40)
            with precision(powers.bits):
                rows = np.arange(self._matrix.size if self._start is None else 1)
                self._known = bits, powers.at(self._t, rows)
        return self._known[1]  # type: ignore[no-any-return]

    def formulas(self, i: int) -> list[Scalar]:
        if i not in self._formulas:
            self._formulas[i] = evolve(self._matrix, self._start or {i: fmpq(1)}, self._t)
        return self._formulas[i]


class _Entry(Deferred):
    __slots__ = ("_block", "_i", "_j")

    def __init__(self, block: _Block, i: int, j: int) -> None:
        self._block, self._i, self._j = block, i, j

    def __reduce__(self) -> tuple[Any, ...]:
        return _Entry, (self._block, self._i, self._j)

    def ball(self) -> arb:
        found: arb = self._block.balls(ctx.prec)[self._i, self._j]
        return found

    def resolved(self) -> Scalar:
        return self._block.formulas(self._i)[self._j]


class RowsOnDemand(Sequence[Sequence[Any]]):
    """The rows of a large matrix: one by one while few are read, and then all at once."""

    def __init__(
        self,
        size: int,
        one: Callable[[int], Sequence[Any]],
        every: Callable[[], Sequence[Sequence[Any]]],
    ) -> None:
        self._size, self._one, self._every = size, one, every
        self._limits = budget.current_limits()._asdict()
        self._known: dict[int, Sequence[Any]] = {}

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, i: Any) -> Any:
        with budget.limits(**self._limits):
            if i not in self._known and len(self._known) == 2 + self._size // _SHARE_ONE_BY_ONE:
                with suppress(TooLarge):
                    iter(self)
            if i not in self._known:
                self._known[i] = self._one(i)
        return self._known[i]

    def __iter__(self) -> Iterator[Sequence[Any]]:
        if len(self._known) < self._size:
            with budget.limits(**self._limits):
                self._known = dict(enumerate(self._every())) | self._known
        return map(self._known.__getitem__, range(self._size))


def matrix_at(matrix: SparseMatrix, t: int) -> Sequence[Sequence[Scalar]]:
    """The rows of P^t. Where all take long, only those that are read are found."""
    n, every = matrix.size, partial(rows_at, matrix, None, t)
    is_large = n > FEW_ROWS and Evolution(matrix).seconds(n, t) + n * n * FRACTION > FORMULA_SECONDS
    if is_large or is_long_row(matrix, {}, t):
        return RowsOnDemand(n, lambda i: rows_at(matrix, {i: fmpq(1)}, t)[0], every)
    return every()
