"""The exact sparse matrix that holds a chain."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from flint import fmpq, fmpq_mat

from exactmix import budget
from exactmix.budget import costs
from exactmix.numbers.kernel.functions import RationalFunction, unify
from exactmix.numbers.kernel.rationals import integers_over, least_common_multiple
from exactmix.numbers.public.scalars import Scalar
from exactmix.once import once

Row = Mapping[int, Scalar | int]
# From this many rows on, numpy repays its overhead.
_LEAST_ROWS_FOR_ARRAYS = 64
# An entry in the lists and the arrays of a matrix, or as a fraction in a dict.
_BYTES_PER_ENTRY = 110


@dataclass(eq=False)
class SparseMatrix:
    """A square matrix in compressed rows, never changed once it is built.

    Row i has the entries `numerators[k] / denominators[i]` in `columns[k]`, for k from `starts[i]`
    up to `starts[i + 1]`. Columns rise within a row, and no zero is stored. A rational matrix
    holds Python ints. Any other holds scalars, over denominators of 1.
    """

    starts: list[int]
    columns: list[int]
    numerators: list[Any]
    denominators: list[int]
    is_rational: bool = True

    def __post_init__(self) -> None:
        self.size = len(self.denominators)

    @classmethod
    def from_rows(cls, rows: Sequence[Row], *, normalise: bool = False) -> "SparseMatrix":
        """Build from one mapping of column to entry per row, dividing by row sums if asked."""
        kinds = {type(value) for row in rows for value in row.values()}
        is_whole = kinds == {int}
        is_rational = is_whole or not any(issubclass(kind, RationalFunction) for kind in kinds)
        if not is_rational:
            entries = iter(unify([value for row in rows for value in row.values()]))
            rows = [dict(zip(row, entries)) for row in rows]
        starts, denominators = [0], []
        columns: list[int] = []
        numerators: list[Any] = []
        for row in rows:
            support = sorted(row)
            values: list[Any] = list(map(row.__getitem__, support))
            if 0 in values:
                support = [j for j, value in zip(support, values) if value != 0]
                values = [row[j] for j in support]
            if is_rational:
                values, denominator = (values, 1) if is_whole else integers_over(values)
                if normalise:
                    if (common := math.gcd(*values)) > 1:
                        values = [value // common for value in values]
                    denominator = sum(values)
            elif normalise:
                total = sum(values, fmpq())
                values, denominator = [value / total for value in values], 1
            else:
                values, denominator = [fmpq(x) if type(x) is int else x for x in values], 1
            columns += support
            numerators += values
            denominators.append(denominator)
            starts.append(len(columns))
        matrix = cls(starts, columns, numerators, denominators, is_rational)
        if not is_rational and RationalFunction not in map(type, numerators):
            return cls.from_rows(list(matrix.rows()))
        return matrix

    @classmethod
    def from_arrays(
        cls, rows: Any, columns: Any, numerators: Any, denominators: Any
    ) -> "SparseMatrix":
        """Build a rational matrix from what `arrays` gives."""
        starts = rows.searchsorted(range(len(denominators) + 1))
        matrix = cls(starts.tolist(), columns.tolist(), numerators.tolist(), denominators.tolist())
        matrix.__dict__["arrays"] = rows, columns, numerators, denominators
        return matrix

    def __reduce__(self) -> tuple[Any, ...]:
        fields = self.starts, self.columns, self.numerators, self.denominators, self.is_rational
        return SparseMatrix, fields

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, SparseMatrix)
            and (self.starts, self.columns) == (other.starts, other.columns)
            and all(self.row(i) == other.row(i) for i in range(self.size))
        )

    def successors(self, i: int) -> list[int]:
        """Return the columns of the non-zero entries of row i."""
        return self.columns[self.starts[i] : self.starts[i + 1]]

    def predecessors(self) -> list[list[int]]:
        """Return, for each column, the rows of its non-zero entries."""
        found: list[list[int]] = [[] for _ in range(self.size)]
        for i in range(self.size):
            for j in self.successors(i):
                found[j].append(i)
        return found

    def entry_rows(self) -> Any:
        """Return the row of each stored entry, as a numpy array."""
        import numpy as np

        return np.repeat(np.arange(self.size), np.diff(self.starts))

    def row(self, i: int) -> list[tuple[int, Scalar]]:
        """Return the column and the value of each non-zero entry of row i."""
        values = self.numerators[self.starts[i] : self.starts[i + 1]]
        if self.is_rational:
            denominator = self.denominators[i]
            values = [fmpq(value, denominator) for value in values]
        return list(zip(self.successors(i), values))

    def rows(self) -> Iterator[dict[int, Scalar]]:
        """Yield each row by column, to a caller who builds another matrix from all of them."""
        self._require_copies(3, costs.ENTRY)
        return (dict(self.row(i)) for i in range(self.size))

    def _require_copies(self, held: int, seconds_each: float) -> None:
        """Refuse a job that holds so many copies of the entries at once, with these as one."""
        count = len(self.columns)
        seconds, memory = count * seconds_each, count * held * _BYTES_PER_ENTRY
        budget.require(f"copying {count:,} transitions", seconds=seconds, memory=memory)

    def numerator(self, i: int, j: int) -> Any:
        """Return the entry (i, j) times the denominator of row i."""
        end = self.starts[i + 1]
        k = bisect_left(self.columns, j, self.starts[i], end)
        return self.numerators[k] if k < end and self.columns[k] == j else 0

    def entry(self, i: int, j: int) -> Scalar:
        """Return the entry (i, j)."""
        entry: Scalar = self.numerator(i, j) / fmpq(self.denominators[i])
        return entry

    def restricted(self, indices: Sequence[int]) -> "SparseMatrix":
        """Return the submatrix on these rows and columns, in this order.

        Its rows may keep their denominators, which then need not be the least ones.
        """
        if sorted(indices) != list(indices):
            place = {old: new for new, old in enumerate(indices)}
            return SparseMatrix.from_rows(
                [{place[j]: value for j, value in self.row(i) if j in place} for i in indices]
            )
        if self._suits_arrays(indices):
            return self._restricted_by_arrays(indices)
        place = {old: new for new, old in enumerate(indices)}
        starts, columns, numerators = [0], [], []
        old_starts, old_columns, old_numerators = self.starts, self.columns, self.numerators
        for i in indices:
            for k in range(old_starts[i], old_starts[i + 1]):
                if (j := old_columns[k]) in place:
                    columns.append(place[j])
                    numerators.append(old_numerators[k])
            starts.append(len(columns))
        denominators = [self.denominators[i] for i in indices]
        part = SparseMatrix(starts, columns, numerators, denominators, self.is_rational)
        if self.is_rational or RationalFunction in map(type, numerators):
            return part
        return SparseMatrix.from_rows(list(part.rows()))

    def _suits_arrays(self, indices: Sequence[int]) -> bool:
        return self.is_rational and len(indices) > max(_LEAST_ROWS_FOR_ARRAYS, self.size // 16)

    def _restricted_by_arrays(self, indices: Sequence[int]) -> "SparseMatrix":
        import numpy as np

        self._require_copies(2, costs.LOOP)
        rows, columns, numerators, denominators = self.arrays
        place = np.full(self.size, -1)
        place[indices] = np.arange(len(indices))
        rows, columns = place[rows], place[columns]
        kept = (rows | columns) >= 0
        return SparseMatrix.from_arrays(
            rows[kept], columns[kept], numerators[kept], denominators[place >= 0]
        )

    def sums_into(self, indices: Sequence[int], columns: Set[int]) -> list[Scalar]:
        """Return, for each of these rows, the sum of its entries in the given columns."""
        if self._suits_arrays(indices):
            import numpy as np

            rows, ends, _, _ = self.arrays
            entering = set(rows[np.isin(ends, list(columns))].tolist())
        else:
            entering = {i for i in indices if not columns.isdisjoint(self.successors(i))}
        zero = fmpq(0)
        return [
            sum((value for j, value in self.row(i) if j in columns), zero)
            if i in entering
            else zero
            for i in indices
        ]

    def scaled(self, factor: Scalar) -> "SparseMatrix":
        """Return this matrix times a number."""
        return SparseMatrix.from_rows(
            [{j: factor * value for j, value in row.items()} for row in self.rows()]
        )

    def transposed(self) -> "SparseMatrix":
        """Return the transpose."""
        if self.size > _LEAST_ROWS_FOR_ARRAYS:
            # A column gets the denominators of all the rows that it meets.
            common = least_common_multiple(self.denominators).bit_length()
            longest = max(self.denominators).bit_length()
            bits = sum(k * min(common, k * longest) for k in Counter(self.columns).values())
            seconds = len(self.columns) * costs.ENTRY + bits * costs.WORD / 2
            memory = 200 * len(self.columns) + bits / 7
            budget.require("transposing this matrix", seconds=seconds, memory=memory)
        rows: list[dict[int, Scalar]] = [{} for _ in range(self.size)]
        for i in range(self.size):
            for j, value in self.row(i):
                rows[j][i] = value
        return SparseMatrix.from_rows(rows)

    def transposed_numerators(self) -> "SparseMatrix":
        """Transpose the numerators of a rational matrix, and leave each row its denominator."""
        import numpy as np

        self._require_copies(3, costs.LOOP)
        rows, columns, numerators, denominators = self.arrays
        order = np.argsort(columns, kind="stable")
        return SparseMatrix.from_arrays(
            columns[order], rows[order], numerators[order], denominators
        )

    def apply(self, column: Sequence[Scalar]) -> list[Scalar]:
        """Return this matrix times a column."""
        columns, numerators = self.columns, self.numerators
        return [
            sum((numerators[k] * column[columns[k]] for k in range(*span)), fmpq()) / denominator
            for span, denominator in zip(pairwise(self.starts), self.denominators)
        ]

    def apply_left(self, row: Sequence[Scalar]) -> list[Scalar]:
        """Return a row times this matrix."""
        result: list[Scalar] = [fmpq()] * self.size
        for value, span, denominator in zip(row, pairwise(self.starts), self.denominators):
            if value != 0:
                share = value / fmpq(denominator)
                for k in range(*span):
                    result[self.columns[k]] += share * self.numerators[k]
        return result

    @once
    def arrays(self) -> tuple[Any, Any, Any, Any]:
        """Each entry's row, column and numerator, and the denominators, of a rational matrix.

        They are numpy arrays, of machine integers where those suffice.
        """
        import numpy as np

        def packed(values: list[int]) -> Any:
            with suppress(OverflowError):
                array = np.fromiter(values, np.int64, len(values))
                # The spare bit lets two of them be added.
                if array.max(initial=0) < 2**62 and array.min(initial=0) > -(2**62):
                    return array
            return np.array(values, object)

        rows = np.repeat(np.arange(self.size), np.diff(self.pattern.indptr))
        return rows, self.pattern.indices, packed(self.numerators), packed(self.denominators)

    @once
    def pattern(self) -> Any:
        """The scipy CSR array with 1.0 for each non-zero entry."""
        import numpy as np
        from scipy.sparse import csr_array

        columns = self.arrays[1] if "arrays" in self.__dict__ else self.columns
        indices = np.array(columns, np.int32), np.array(self.starts, np.int32)
        return csr_array((np.ones(len(self.columns)), *indices), shape=(self.size, self.size))

    def require_dense(self, bytes_per_entry: int) -> None:
        """Refuse a dense copy that would take too much memory."""
        size = self.size
        budget.require(f"a dense matrix on {size:,} states", memory=bytes_per_entry * size**2)

    def to_fmpq_mat(self) -> fmpq_mat:
        """Return a rational matrix in FLINT's dense form."""
        self.require_dense(16)
        dense = fmpq_mat(self.size, self.size)
        for i in range(self.size):
            for k in range(self.starts[i], self.starts[i + 1]):
                dense[i, self.columns[k]] = fmpq(self.numerators[k], self.denominators[i])
        return dense
