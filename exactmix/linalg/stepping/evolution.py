"""Exact evolution: vectors times powers of a sparse matrix that is stochastic or substochastic."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from math import lcm
from operator import attrgetter, truediv
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpz

from exactmix import budget
from exactmix.budget import Declined, Plan
from exactmix.budget.costs import ENTRY, FORMULA, FRACTION, LOOP, WORD, gcd, multiplication
from exactmix.errors import brief
from exactmix.linalg.floats import Array
from exactmix.linalg.quotient import Quotient, is_worth_searching
from exactmix.linalg.ratios import Ratios
from exactmix.linalg.sparse import SparseMatrix
from exactmix.linalg.stepping.integer_steps import (
    ENDLESS,
    NEGLIGIBLE,
    SLACK,
    IntegerMatrix,
    SparseStep,
    objects,
    products_held,
)
from exactmix.numbers.kernel.functions import RationalFunction, resolved
from exactmix.numbers.kernel.rationals import least_common_multiple
from exactmix.numbers.public.scalars import Scalar
from exactmix.once import once

Entries = Sequence[Scalar] | Mapping[int, Scalar]
"""A vector: all of its entries, or the ones that are not zero by index."""

# The work that may go into looking for a repeat before a long evolution: a million short steps.
_REPEAT_SEARCH = 10**6 * LOOP


class Rows(NamedTuple):
    """Row vectors as integers over one denominator, or as Scalars over None."""

    numerators: Array
    denominator: int | None

    @staticmethod
    def of(vectors: Sequence[Entries], size: int) -> Rows:
        given: list[tuple[int, int, Any]] = [
            (i, j, value) for i, vector in enumerate(vectors) for j, value in _items(vector)
        ]
        numerators = np.zeros((len(vectors), size), dtype=object)
        if any(isinstance(value, RationalFunction) for _, _, value in given):
            for i, j, value in given:
                numerators[i, j] = value
            return Rows(numerators, None)
        common = lcm(*{int(value.denominator) for _, _, value in given})
        for i, j, value in given:
            numerators[i, j] = value.numerator * (common // value.denominator)
        return Rows(numerators, common)

    @staticmethod
    def units(indices: Array, size: int) -> Rows:
        """These rows of the identity."""
        return Rows((indices[:, None] == np.arange(size)).view(np.int8).astype(object), 1)

    @staticmethod
    def stacked(parts: Sequence[Rows]) -> Rows:
        """Rational rows, put over one denominator."""
        common = lcm(*(part.denominator or 1 for part in parts))
        scaled = [part.numerators * (common // (part.denominator or 1)) for part in parts]
        return Rows(np.concatenate(scaled), common)

    @property
    def bits(self) -> int:
        return (self.denominator or 1).bit_length()

    def scalars(self) -> list[list[Scalar]]:
        if self.denominator is None:
            return (self.numerators + fmpq(0)).tolist()  # type: ignore[no-any-return]
        denominator = fmpz(self.denominator)
        return [[fmpq(x, denominator) for x in row] for row in self.numerators.tolist()]

    def as_scalars(self) -> Rows:
        return Rows(np.array(self.scalars(), dtype=object), None)

    def reduced(self) -> Rows:
        """The same rows over their least common denominator."""
        if self.denominator is None:
            return self
        common = fmpz(self.denominator)
        for numerator in self.numerators.flat:
            common = common.gcd(numerator)
            if common == 1:
                return self
        return Rows(self.numerators // common, self.denominator // int(common))


class Evolution:
    """A matrix made ready to multiply rows, any number of times."""

    def __init__(self, matrix: SparseMatrix) -> None:
        self.matrix = matrix
        self._integers = IntegerMatrix(matrix) if matrix.is_rational else None
        # A search asks for the same estimates again and again.
        self._estimate = lru_cache(maxsize=64)(self._least_seconds)

    def seconds(self, count: int, t: int, bits: int = 1) -> float:
        """An estimate for taking `count` rows of `bits` bits through t steps."""
        return self._estimate(count, min(t, ENDLESS), bits)

    def bits(self, t: int) -> float:
        """A bound on the length of the integers after t steps."""
        return 1 + min(t, ENDLESS) * (0 if self._integers is None else self._integers.bits)

    def advance(self, rows: Rows, t: int) -> Rows:
        """The rows times the t-th power of the matrix."""
        if t == 0 or not rows.numerators.size:
            return rows
        if self._integers is None or rows.denominator is None:
            return self._advance_scalars(rows, t)
        if self._integers.denominator == 1 and t > self.matrix.size and self._is_function:
            return self._follow_function(rows, t)
        if self._integers.is_tiny(rows.bits, t):
            after = self._integers.by_power(rows.numerators, t)
            return Rows(after, rows.denominator * self._integers.denominator**t)
        plans = self._plans(rows, t)
        quickest = min(plans, key=attrgetter("seconds"))
        if (seconds := quickest.seconds) < NEGLIGIBLE:
            return quickest.run()
        # These two may decline, so each goes first, but only where it costs little beside the rest.
        if is_worth_searching(self.matrix, seconds):
            plans.append(Plan(partial(self._by_quotient, rows, t)))
        if seconds > 10 * _REPEAT_SEARCH:
            plans.insert(0, Plan(partial(self._by_repetition, rows, t)))
        return budget.run_cheapest(f"the exact distribution after {brief(t)} steps", plans)

    def steps(self, rows: Rows) -> Iterator[Rows]:
        """The rows at times 0, 1, 2 and so on."""
        while True:
            yield rows
            rows = self.advance(rows, 1).reduced()

    def _least_seconds(self, count: int, t: int, bits: int) -> float:
        if self._integers is None:
            return self._scalar_seconds(count, t)
        return min(plan.seconds for plan in self._plans(Rows(np.empty((count, 0)), 1), t, bits))

    def _plans(self, rows: Rows, t: int, bits: int = 0) -> list[Plan[Rows]]:
        """The routes that never decline, each charged also for reducing its result."""
        integers, count, n = self._integers, len(rows.numerators), self.matrix.size
        assert integers is not None
        bits = bits or rows.bits
        final = bits + integers.bits * min(t, ENDLESS)
        reducing = count * n * gcd(final) if t > 1 and final > 1000 else 0

        def finish(plan: Plan[Array]) -> Rows:
            return Rows(plan.run(), (rows.denominator or 1) * int(fmpz(integers.denominator) ** t))

        plans = [
            Plan(partial(finish, plan), plan.seconds + reducing, plan.memory)
            for plan in integers.plans(rows.numerators, bits, t)
        ]
        if self._has_unlike_rows:
            scaling = n * multiplication(final / 2, self.bits(1))
            stepping = 2 * len(self.matrix.columns) * (LOOP + multiplication(final / 2, 64))
            seconds = min(t, ENDLESS) * count * (scaling + stepping) + reducing
            memory = (3 * count * n + products_held(self.matrix)) * final / 8 * SLACK
            plans.append(Plan(partial(self._by_row_denominators, rows, t), seconds, memory))
        return plans

    @once
    def _has_unlike_rows(self) -> bool:
        return _has_unlike_rows(self.matrix)

    @once
    def _numerator_step(self) -> SparseStep:
        return SparseStep(self.matrix, list(map(fmpz, self.matrix.numerators)))

    def _by_row_denominators(self, rows: Rows, t: int) -> Rows:
        """At each step, take only the factors of the rows' denominators that do not cancel."""
        masses, whole = rows.numerators, fmpz(rows.denominator or 1)
        denominators = objects(map(fmpz, self.matrix.denominators))
        for _ in range(t):
            shared = denominators
            for row in masses:
                shared = objects(map(fmpz.gcd, shared, row))
            missing = denominators // shared
            growth = fmpz(least_common_multiple(missing))
            masses = self._numerator_step(masses // shared * (growth // missing), 1)
            whole *= growth
        return Rows(masses, int(whole))

    def _by_repetition(self, rows: Rows, t: int) -> Rows:
        """The answer, if the rows soon come back to an earlier value and so stay small."""
        seen: dict[Any, int] = {}
        history: list[Rows] = []
        spent = 0.0
        for time in range(min(t, 2 * self.matrix.size + 60)):
            spent += self.seconds(len(rows.numerators), 1, rows.bits)
            spent += rows.numerators.size * FRACTION
            if spent > _REPEAT_SEARCH:
                break
            first = seen.setdefault((rows.denominator, *rows.numerators.flat), time)
            if first < time:
                return history[first + (t - first) % (time - first)]
            history.append(rows)
            rows = self.advance(rows, 1).reduced()
        raise Declined

    def _by_quotient(self, rows: Rows, t: int) -> Rows:
        """Look for states that always have equal masses, and carry one of each."""
        masses = map(tuple, rows.numerators.T.tolist())
        arrivals = Quotient.coarsest(self.matrix.transposed(), masses)
        if not arrivals.is_much_smaller:
            raise Declined
        firsts = rows.numerators[:, arrivals.project(range(self.matrix.size))]
        after = Evolution(arrivals.matrix.transposed()).advance(Rows(firsts, rows.denominator), t)
        return Rows(after.numerators[:, arrivals.block_of], after.denominator)

    @once
    def _is_function(self) -> bool:
        """Whether each state has at most one successor, and goes there for certain."""
        matrix = self.matrix
        return bool(np.diff(matrix.starts).max() <= 1) and set(matrix.numerators) <= {1}

    def _follow_function(self, rows: Rows, t: int) -> Rows:
        n = self.matrix.size
        # An extra state takes the mass that leaves a substochastic matrix.
        jump, image = np.full(n + 1, n), np.arange(n)
        jump[np.flatnonzero(np.diff(self.matrix.starts))] = self.matrix.columns
        for digit in reversed(bin(t)[2:]):
            if digit == "1":
                image = jump[image]
            jump = jump[jump]
        moved = np.zeros((n + 1, len(rows.numerators)), dtype=object)
        np.add.at(moved, image, rows.numerators.T)
        return Rows(moved[:n].T, rows.denominator)

    @once
    def _scalar_entries(self) -> list[Scalar]:
        return [value for i in range(self.matrix.size) for _, value in self.matrix.row(i)]

    @once
    def _scalar_step(self) -> SparseStep:
        return SparseStep(self.matrix, self._scalar_entries)

    @once
    def _growth(self) -> tuple[int, int]:
        """The number of parameters, and the degree that one step can add."""
        entries = map(resolved, self._scalar_entries)
        functions = {x for x in entries if isinstance(x, RationalFunction)}
        names = {each.name for function in functions for each in function.generators}
        below = {str(x.denominator): int(x.denominator.total_degree()) for x in functions}
        above = max((int(x.numerator.total_degree()) for x in functions), default=0)
        return len(names), max(above, sum(below.values()))

    def _scalar_seconds(self, count: int, t: int) -> float:
        t = min(t, ENDLESS)
        parameters, degree = self._growth
        terms = 1.0
        for k in range(1, parameters + 1):
            terms = min(terms * (degree * t / 2 + k) / k, ENDLESS)
        each = FORMULA + terms * (2 * LOOP + degree * t * WORD)
        return count * len(self.matrix.columns) * t * each

    def _advance_scalars(self, rows: Rows, t: int) -> Rows:
        seconds = self._scalar_seconds(len(rows.numerators), t)
        budget.require(f"the distribution after {brief(t)} steps, as a formula", seconds=seconds)
        return Rows(self._scalar_step(rows.as_scalars().numerators, t), None)


def evolve(matrix: SparseMatrix, vector: Entries, t: int) -> list[Scalar]:
    """The row vector times the t-th power of the matrix."""
    rows = Rows.of([vector], matrix.size)
    reached = within_reach(matrix, np.flatnonzero(rows.numerators[0]), t)
    if reached is None:
        return Evolution(matrix).advance(rows, t).scalars()[0]
    part = Rows(rows.numerators[:, reached], rows.denominator)
    result = np.full(matrix.size, fmpq(0), dtype=object)
    result[reached] = objects(Evolution(matrix.restricted(reached)).advance(part, t).scalars()[0])
    return list(result)


def evolve_column(matrix: SparseMatrix, vector: Entries, t: int) -> list[Scalar]:
    """The t-th power of the matrix times the column vector."""
    if not _has_unlike_rows(matrix):
        return evolve(matrix.transposed(), vector, t)
    return list(map(truediv, evolve(*as_row(matrix, vector), t), matrix.denominators))


def as_row(matrix: SparseMatrix, column: Entries) -> tuple[SparseMatrix, dict[int, Scalar]]:
    """Return N' / D and f D for P = N / D by rows, since P^t f is (f D) (N' / D)^t / D.

    The entries stay short, while a row of the transpose would meet many denominators.
    """
    scaled = {i: value * matrix.denominators[i] for i, value in _items(column)}
    return matrix.transposed_numerators(), scaled


def _has_unlike_rows(matrix: SparseMatrix) -> bool:
    """Whether the common denominator is far longer than any row's, as under random weights."""
    common = least_common_multiple(matrix.denominators)
    return common.bit_length() > 500 + 4 * max(matrix.denominators, default=0).bit_length()


def _items(vector: Entries) -> Iterable[tuple[int, Scalar]]:
    return vector.items() if isinstance(vector, Mapping) else enumerate(vector)


def trajectory(matrix: SparseMatrix, vector: Entries) -> Iterator[list[Scalar]]:
    """The row vector at times 0, 1, 2 and so on, without end."""
    for rows in Evolution(matrix).steps(Rows.of([vector], matrix.size)):
        yield rows.scalars()[0]


def power(matrix: SparseMatrix, t: int) -> Sequence[Sequence[Scalar]]:
    """The rows of the t-th power of the matrix."""
    entries = matrix.size**2
    budget.require("a power of the whole matrix", seconds=entries * ENTRY, memory=100 * entries)
    if t == 1:
        # Steps would put all the rows over one denominator, which can be vast.
        zero, sparse = fmpq(), (dict(matrix.row(i)) for i in range(matrix.size))
        return [[row.get(j, zero) for j in range(matrix.size)] for row in sparse]
    rows = Evolution(matrix).advance(Rows.units(np.arange(matrix.size), matrix.size), t)
    if rows.denominator is None:
        return rows.scalars()
    # Whoever reads the entries makes each of them once more.
    memory = 280 * entries + 0.4 * rows.bits * np.count_nonzero(rows.numerators)
    budget.require("a power of the whole matrix", memory=memory)
    return [Ratios(row, fmpz(rows.denominator)) for row in rows.numerators.tolist()]


def within_reach(matrix: SparseMatrix, sources: Array, t: int) -> list[int] | None:
    """The states that t steps can reach, if leaving out the others is worth it."""
    if matrix.size * t < 1000 or not sources.size:
        return None
    from scipy.sparse.csgraph import dijkstra

    limit = min(t, matrix.size)
    steps = dijkstra(matrix.pattern, indices=sources, unweighted=True, limit=limit, min_only=True)
    reached: list[int] = np.flatnonzero(np.isfinite(steps)).tolist()
    return reached if len(reached) < matrix.size else None
