"""The sum of `visited_sets.py` with one term for each orbit of sets of targets."""

from collections.abc import Iterator, Sequence

import numpy as np
from flint import fmpq

from exactmix import budget
from exactmix.analyses.covering.visited_sets import BOUNDS, spanning_leaves
from exactmix.budget import costs
from exactmix.chain.core import Chain
from exactmix.chain.reduction import set_orbits
from exactmix.linalg.floats import Array
from exactmix.linalg.solving.solver import solve
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.kernel.growth import one_job
from exactmix.numbers.kernel.rationals import balanced_sum
from exactmix.numbers.public.scalars import Scalar


class SymmetricCover:
    """Covering some targets from each of some starts, from which it is certain."""

    def __init__(self, chain: Chain, starts: Sequence[int], targets: Sequence[int]) -> None:
        self._chain, self._targets = chain, frozenset(targets)
        self._orbits = set_orbits(chain, self._targets, None)
        self._starts = set(starts)
        self._meter = budget.Meter("the cover time, summed over orbits of visited sets", BOUNDS)

    def gain(self) -> float:
        """Estimate how many times fewer systems there are than sets of targets."""
        orbits = self._orbits
        most = orbits.sizes * [members[0] in self._targets for members in orbits.classes]
        ratio = min(2 ** len(self._targets) // orbits.count(most), 10**100)
        # Each orbit of starts takes a sum of its own, with the symmetries that fix one of them.
        return ratio / min(len(self._starts), len(orbits.sizes)) if ratio > 1 else 0

    def times(self) -> list[Scalar]:
        """Return the cover times by position, which are right at the starts alone."""
        leaves = spanning_leaves(self._chain.matrix, min(self._starts), self._targets)
        counts = np.array([len(leaves.intersection(each)) for each in self._orbits.classes])
        self._meter.foresee(costs.of(self._orbits.count(counts), costs.ENTRY))
        times: list[Scalar] = [fmpq()] * self._chain.size
        for orbit in self._orbits.of_points():
            if starts := self._starts.intersection(orbit):
                time = self._time_from(min(starts))
                for i in starts:
                    times[i] = time
        return times

    def _time_from(self, start: int) -> Scalar:
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import breadth_first_order

        orbits, entry = set_orbits(self._chain, self._targets, start), self._chain.matrix.entry
        classes, sizes, is_step = orbits.classes, orbits.sizes, orbits.kinds != 0
        home, (tails, heads) = classes.index([start]), np.nonzero(is_step)
        most = sizes * [members[0] in self._targets - {start} for members in classes]
        loops = [entry(members[0], members[0]) for members in classes]
        steps = [
            [(d, entry(members[0], classes[d][-1])) for d in np.flatnonzero(row).tolist()]
            for members, row in zip(classes, is_step)
        ]

        def touched(walls: Array) -> Array:
            """One search, from a common root, through a copy of the classes for each row."""
            root, width = walls.size, len(sizes)
            row, step = np.nonzero((walls < sizes)[:, tails])
            sources = np.r_[row * width + tails[step], np.full(len(walls), root)]
            ends = np.r_[row * width + heads[step], home:root:width]
            copies = csr_array((np.ones(len(ends)), (sources, ends)), (root + 1, root + 1))
            seen = np.zeros(root + 1, bool)
            seen[breadth_first_order(copies, root, return_predecessors=False)] = True
            return seen[:root].reshape(walls.shape)

        def is_kept(walls: Array) -> Array:
            return np.asarray(touched(walls)[:, most > 0].all(axis=1))

        def terms() -> Iterator[Scalar]:
            unit = 10 * costs.ENTRY if self._chain.matrix.is_rational else 100 * costs.FORMULA
            seconds, share = unit * (3 + np.count_nonzero(is_step) / 8), fmpq(-1)
            levels = orbits.by_size(most, is_kept, self._meter, seconds)
            for size, (level, ways) in enumerate(levels, 1):
                share /= -size
                for walls, seen, count in zip(level, touched(level), ways):
                    free = (sizes - walls).tolist()
                    inside = np.flatnonzero(seen & (walls < sizes)).tolist()
                    place = {c: k for k, c in enumerate(inside)}
                    rows = [
                        {place[d]: p * (free[d] - (c == d)) for d, p in steps[c] if d in place}
                        for c in inside
                    ]
                    for k, c in enumerate(inside):
                        rows[k][k] = loops[c] + rows[k].get(k, 0)
                    [times] = solve(SparseMatrix.from_rows(rows), [[fmpq(1)] * len(rows)])
                    yield share * count * times[place[home]]

        with one_job():
            total: Scalar = balanced_sum(terms(), fmpq())
        return total
