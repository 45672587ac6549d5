"""Families of paths in the graph of a sparse matrix, and the loads that they put on its edges.

An edge is the position of an entry in the matrix. Weights are object arrays, so sums are exact.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Protocol

import numpy as np
from scipy.sparse import block_array, csr_array
from scipy.sparse.csgraph import breadth_first_order

from exactmix import budget
from exactmix.linalg.sparse import SparseMatrix


class Routes(Protocol):
    """One path for each of some pairs of states."""

    def lengths(self, edge_weights: Any) -> Any:
        """Return the weight of each path, in which every traversal of an edge counts."""

    def loads(self, path_weights: Any) -> Any:
        """Return for each edge the total weight of the paths that use it."""


def _edges(matrix: SparseMatrix, tails: Any, heads: Any) -> Any:
    """Return the positions of these entries, which must be in the matrix."""
    size = matrix.size
    keys = matrix.entry_rows() * size + matrix.columns
    return np.searchsorted(keys, np.asarray(tails, np.int64) * size + np.asarray(heads, np.int64))


def _totals(size: int, places: Any, weights: Any) -> Any:
    totals = np.zeros(size, weights.dtype)
    np.add.at(totals, places, weights)
    return totals


class ListedRoutes:
    """Paths given as lists of states."""

    def __init__(self, matrix: SparseMatrix, paths: Sequence[Sequence[int]]) -> None:
        self._counts = len(paths), len(matrix.columns)
        steps = [(k, *step) for k, path in enumerate(paths) for step in pairwise(path)]
        owners, tails, heads = np.array(steps, np.int64).reshape(-1, 3).T
        self._traversals = owners, _edges(matrix, tails, heads)
        keys = np.unique(owners * len(matrix.columns) + self._traversals[1])
        self._uses = np.divmod(keys, len(matrix.columns))

    def lengths(self, edge_weights: Any) -> Any:
        owners, edges = self._traversals
        return _totals(self._counts[0], owners, edge_weights[edges])

    def loads(self, path_weights: Any) -> Any:
        owners, edges = self._uses
        return _totals(self._counts[1], edges, path_weights[owners])


class ShortestRoutes:
    """The shortest path between each given pair of states that is first in the order of states.

    The paths from one state form a tree, so a sum over all of them takes one step per node. Walks
    of odd length are paths in the graph with two copies of each state, one for each parity.
    """

    def __init__(self, matrix: SparseMatrix, sources: Any, targets: Any, odd: bool = False) -> None:
        size, graph = matrix.size, matrix.pattern
        if odd:
            graph = csr_array(block_array([[None, graph], [graph, None]]))
        width = graph.shape[0]
        before = np.stack([breadth_first_order(graph, x)[1] for x in range(size)]).ravel()
        nodes = np.arange(size * width)
        self._size, self._edge_count = size, len(matrix.columns)
        self._parents = np.where(before < 0, nodes, nodes - nodes % width + before)
        self._ends = sources * width + targets + (size if odd else 0)

        depths, ancestors = (before >= 0).astype(np.int64), self._parents
        while (gains := depths[ancestors]).any():
            depths, ancestors = depths + gains, ancestors[ancestors]
        order = np.argsort(depths, kind="stable")
        self._levels = [
            (level, self._parents[level], _edges(matrix, before[level] % size, level % size))
            for level in np.split(order, np.cumsum(np.bincount(depths))[:-1])[1:]
        ]

    def lengths(self, edge_weights: Any) -> Any:
        lengths = np.zeros(len(self._parents), edge_weights.dtype)
        for nodes, parents, edges in self._levels:
            lengths[nodes] = lengths[parents] + edge_weights[edges]
        return lengths[self._ends]

    def loads(self, path_weights: Any) -> Any:
        through = _totals(len(self._parents), self._ends, path_weights)
        loads = np.zeros(self._edge_count, path_weights.dtype)
        for nodes, parents, edges in reversed(self._levels):
            weights = through[nodes]
            np.add.at(through, parents, weights)
            np.add.at(loads, edges, weights)
        return loads

    def paths(self) -> list[list[int]]:
        """Return the states on each path."""
        steps = int(self.lengths(np.ones(self._edge_count, np.int64)).sum())
        budget.require("listing the shortest paths", memory=50 * steps + 300 * len(self._ends))
        parents, paths = self._parents.tolist(), []
        for node in self._ends.tolist():
            path = [node % self._size]
            while parents[node] != node:
                node = parents[node]
                path.append(node % self._size)
            paths.append(path[::-1])
        return paths
