"""Which distributions a distance has to compare: the starts that may be the worst, and pi."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from exactmix.analyses.long_run import is_pi_slow, stationary_to, stationary_values
from exactmix.analyses.mixing.metrics import PAIRWISE, Metric
from exactmix.analyses.structure import closed_class_positions, require_irreducible
from exactmix.chain.core import Chain, require_values
from exactmix.chain.reduction import distinct_starts
from exactmix.errors import Advice, Undefined
from exactmix.linalg.floats import Array
from exactmix.linalg.stepping.powers import Start
from exactmix.numbers.kernel.functions import RationalFunction

ONE_START = Advice(
    "One `start` is much cheaper than the worst start",
    "One start (--start, or in a table a quantity's start) is much cheaper than the worst start",
)
# Beyond this many rows, finding the symmetries that fix each costs more than it saves.
_FEW_ROWS = 4


class Cases(NamedTuple):
    """The rows to measure, each against pi or else against each of the partner rows."""

    rows: Array
    partners: Array | None = None

    @property
    def size(self) -> int:
        return len(self.rows) * (1 if self.partners is None else len(self.partners))

    @property
    def needed(self) -> Array:
        return self.rows if self.partners is None else np.union1d(self.rows, self.partners)

    @property
    def first_row(self) -> Cases:
        return Cases(self.rows[:1])

    @property
    def is_worst_start(self) -> bool:
        """Whether there are several rows, in whose place the user could name one."""
        return self.partners is None and len(self.rows) > 1

    def where(self, mask: Array) -> Cases:
        """The cases marked in a table with a line per row and a column per partner."""
        if mask.all():
            return self
        partners = None if self.partners is None else self.partners[mask.any(axis=0)]
        return Cases(self.rows[mask.any(axis=1)], partners)

    def split(self, block: Array) -> tuple[Array, Array | None]:
        """The rows and the partners, out of a block that holds the needed rows."""
        if self.partners is None:
            return block, None
        needed = self.needed
        return block[needed.searchsorted(self.rows)], block[needed.searchsorted(self.partners)]

    def up_to_symmetry(self, chain: Chain) -> Cases:
        """Drop the partners that a symmetry which fixes a row takes to other partners."""
        if self.partners is None or len(self.rows) > _FEW_ROWS or len(self.partners) <= _FEW_ROWS:
            return self
        distinct = np.concatenate([distinct_starts(chain, row) for row in self.rows.tolist()])
        return Cases(self.rows, np.intersect1d(self.partners, distinct))


def all_cases(chain: Chain, start: Start, metric: Metric) -> tuple[Start, Cases]:
    """The distribution that the rows start from, unless they start from states, and the cases."""
    if start is None:
        partners = np.arange(chain.matrix.size) if metric is PAIRWISE else None
        return None, Cases(np.array(distinct_starts(chain)), partners).up_to_symmetry(chain)
    return (None, Cases(np.array(list(start)))) if len(start) == 1 else (start, Cases(np.arange(1)))


def require_reference(chain: Chain, start: Start, metric: Metric) -> None:
    """Refuse a chain that lacks values, or the pi that the metric measures against."""
    require_values(chain, "a distance or a mixing time")
    for mass in start.values() if start else ():
        if isinstance(mass, RationalFunction) and not mass.has_values:
            raise Undefined(
                f"a distance needs values for {', '.join(mass.parameters)} in the start"
            )
    if metric is not PAIRWISE and len(closed_class_positions(chain)) > 1:
        stationary_values(chain)
    if metric.divides_by_pi:
        way_out = 'This metric divides by pi, which is 0 at a transient state; "tv" does not'
        require_irreducible(chain, f"the {metric.name} distance", way_out)


def reference_masses(chain: Chain, metric: Metric, bits: int = 72) -> Sequence[Any]:
    """The pi that a metric needs, if any: scalars, or else balls with so many correct bits."""
    return () if metric is PAIRWISE else stationary_to(chain, bits)


def needs_slow_pi(chain: Chain, metric: Metric) -> bool:
    """Whether the metric needs a pi whose digits come far sooner than its fractions."""
    return metric is not PAIRWISE and is_pi_slow(chain)
