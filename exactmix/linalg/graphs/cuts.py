"""The search of all subsets for those on which an integer quadratic form is negative.

A subset is a 0/1 vector s, and the form is s C s. With the items split in two halves, its values on
all pairs of half-subsets are one matrix product. Floats compute that product without rounding,
because C is fed to them in limbs of 40 bits, the highest first.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

LIMB_BITS = 40
# A tile of values stays in the processor's cache.
TILE_ROWS, TILE_COLUMNS = 128, 512


@cache
def _memberships(count: int) -> Any:
    """Return every 0/1 vector of this length, one in a row."""
    return (np.arange(1 << count)[:, None] >> np.arange(count) & 1).astype(np.uint8)


def _by_rising_mass(masses: Sequence[int], dtype: Any) -> tuple[Any, Any]:
    """Return the subsets of some items as rows of floats, lightest first, and their masses."""
    sums = np.zeros(1, dtype)
    for mass in masses:
        sums = np.concatenate([sums, sums + mass])
    order = np.argsort(sums, kind="stable")
    return _memberships(len(masses))[order].astype(np.float32), sums[order]


def _quadratic(subsets: Any, form: Any) -> Any:
    return np.einsum("ij,ij->i", subsets @ form, subsets)


class SubsetSearch:
    """One pass over the subsets of mass at most `cap`, under a form that may change on the way."""

    def __init__(self, masses: Sequence[int], cap: int, form: Any) -> None:
        self._half = len(masses) // 2
        cap = min(cap, sum(masses))
        dtype = np.int64 if sum(masses) < 2**62 else object
        self._first, first_masses = _by_rising_mass(masses[: self._half], dtype)
        self._second, second_masses = _by_rising_mass(masses[self._half :], dtype)
        # Each subset of the first half stays under the cap with a prefix of those of the second.
        self._widths = np.searchsorted(second_masses, cap - first_masses, side="right")
        self.use(form)

    def use(self, form: Any) -> None:
        """Search on with this form, a square object array of ints."""
        bits = np.abs(form).sum().bit_length()
        self._limb_count = bits // LIMB_BITS + 1
        # The highest limb decides nearly every subset, so it should be a full one.
        self._form = form << (LIMB_BITS - bits % LIMB_BITS if bits >= LIMB_BITS else 0)
        # No partial sum is longer than this, so single precision is often exact too.
        self._dtype = np.float32 if bits <= 24 else np.float64
        self._limbs: dict[int, tuple[Any, Any]] = {}

    def __iter__(self) -> Iterator[list[int]]:
        """Yield candidates. A subset that is never yielded was not negative when it was passed."""
        for top in range(0, len(self._first), TILE_ROWS):
            rows = slice(top, top + TILE_ROWS)
            width = int(self._widths[top])
            left, form = None, None
            for start in range(0, width, TILE_COLUMNS):
                columns = slice(start, min(start + TILE_COLUMNS, width))
                while True:
                    if form is not self._form:
                        left, form = self._left(0, rows), self._form
                    for subset in self._candidates(left, rows, columns):
                        yield subset
                        if form is not self._form:
                            break
                    else:
                        break

    def _limb(self, level: int) -> tuple[Any, Any]:
        """Return one limb of the form, and the right factor of its product.

        Only the highest limb has a sign, so the limbs that are left out never lower a value.
        """
        if level not in self._limbs:
            limb = self._form >> (self._limb_count - 1 - level) * LIMB_BITS
            limb = (limb & (1 << LIMB_BITS) - 1 if level else limb).astype(self._dtype)
            right = np.ones((self._second.shape[1] + 2, len(self._second)), self._dtype)
            right[:-2] = self._second.T
            right[-1] = _quadratic(self._second, limb[self._half :, self._half :])
            self._limbs[level] = limb, right
        return self._limbs[level]

    def _left(self, level: int, rows: Any) -> Any:
        limb, half, subsets = self._limb(level)[0], self._half, self._first[rows]
        left = np.ones((len(subsets), len(limb) - half + 2), self._dtype)
        left[:, :-2] = subsets @ (limb[:half, half:] + limb[half:, :half].T)
        left[:, -2] = _quadratic(subsets, limb[:half, :half])
        return left

    def _candidates(self, left: Any, row_span: slice, column_span: slice) -> Iterator[list[int]]:
        """Yield the subsets of one tile that may be negative, the lowest first."""
        values = left @ self._limb(0)[1][:, column_span]
        if values.min() >= 0:
            return
        rows = row_span.start + np.arange(len(left))
        columns = np.arange(column_span.start, column_span.stop)
        if self._widths[rows[-1]] < column_span.stop:
            values *= columns < self._widths[rows, None]
        for level in range(1, self._limb_count):
            # The lower limbs add less than one unit for each entry of the form.
            if not -self._form.size < values.min() < 0:
                break
            open_rows, open_columns = values.min(axis=1) < 0, values.min(axis=0) < 0
            rows, columns = rows[open_rows], columns[open_columns]
            values = np.minimum(values[open_rows][:, open_columns], 0) * 2.0**LIMB_BITS
            values += self._left(level, rows) @ self._limb(level)[1][:, columns]
        while True:
            i, j = divmod(int(values.argmin()), len(columns))
            if values[i, j] >= 0:
                return
            values[i, j] = 0
            members = np.concatenate([self._first[rows[i]], self._second[columns[j]]])
            yield members.nonzero()[0].tolist()
