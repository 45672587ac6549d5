"""I - Q with each row's denominator cleared, as arrays for the lifting methods."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from exactmix.once import once

if TYPE_CHECKING:
    from exactmix.linalg.sparse import SparseMatrix

Array = NDArray[Any]
# No sparse factor of this many rows is costly, whatever it fills in.
_ALWAYS_CHEAP = 3000


class IntegerSystem:
    """The integer matrix A = D (I - Q) in compressed rows, where D holds Q's row denominators.

    `entries` has machine integers where they fit, and Python's otherwise. Every row has its
    diagonal entry first. `norm` is the largest sum of absolute values in a row.
    """

    def __init__(self, steps: SparseMatrix) -> None:
        self.size = size = steps.size
        rows, columns, numerators, denominators = steps.arrays
        loops = rows == columns
        diagonal = denominators.astype(np.result_type(numerators, denominators))
        diagonal[rows[loops]] -= numerators[loops]
        rows, columns, numerators = rows[~loops], columns[~loops], numerators[~loops]
        firsts = np.searchsorted(rows, np.arange(size))
        self.rows = np.insert(rows, firsts, np.arange(size))
        self.columns = np.insert(columns, firsts, np.arange(size))
        self.entries = np.insert(-numerators.astype(diagonal.dtype), firsts, diagonal)
        self.starts = np.append(firsts + np.arange(size), len(self.rows))
        sizes = np.abs(self.entries)
        if int(sizes.max()) * size >= 2**63:
            sizes = sizes.astype(object)
        self.norm = int(np.add.reduceat(sizes, self.starts[:-1]).max())

    def with_entries(self, entries: Array) -> Any:
        """The scipy matrix that has these values where A has its own."""
        from scipy.sparse import csr_array

        return csr_array((entries, self.columns, self.starts), (self.size, self.size), copy=True)

    @once
    def _undirected(self) -> Any:
        pattern = self.with_entries(np.ones(len(self.rows), bool))
        return pattern + pattern.T

    @once
    def dense_core(self) -> int:
        """Roughly the order of the dense block that a sparse factorisation ends in, if large."""
        if self.size <= _ALWAYS_CHEAP:
            return 0
        cycles = (self._undirected.nnz - self.size) // 2 - self.size
        if cycles < _ALWAYS_CHEAP:
            return 0
        return int(min(cycles // 3, max(map(len, self.layers(64)))))

    def layers(self, least_width: int) -> list[Array]:
        """Narrow sets of states, each of which touches only the one before and the one after."""
        from scipy.sparse.csgraph import reverse_cuthill_mckee

        pattern = self._undirected
        order = reverse_cuthill_mckee(pattern, symmetric_mode=True)[::-1]
        places = np.argsort(order)
        furthest = np.maximum.reduceat(places[pattern.indices], pattern.indptr[:-1])
        reach = np.maximum.accumulate(furthest[order])
        ends = [least_width]
        while ends[-1] < self.size:
            ends.append(max(ends[-1] + least_width, int(reach[ends[-1] - 1]) + 1))
        return np.split(order, ends[:-1])
