"""The time to visit every state, and the state that is visited last."""

import math
from collections.abc import Sequence
from typing import Any

from flint import fmpq

from exactmix.analyses.cover_sets import certain_starts, cover_terms
from exactmix.chain.caching import cached
from exactmix.chain.core import Chain, require_chain
from exactmix.chain.results import Vector
from exactmix.errors import Undefined, brief
from exactmix.linalg.principal_systems import apply_sum
from exactmix.numbers.ordering import largest
from exactmix.numbers.scalars import Number, Scalar, export

__all__ = ["cover_time", "cover_times", "last_visited_distribution"]

Law = tuple[tuple[int, Scalar], ...]


def cover_time(chain: Chain, start: Any = None, *, subset: Any = None) -> Number:
    """Return the expected number of steps until every state has been visited.

    The start counts as visited; left out, it is the worst one. With `subset`, only those states
    have to be visited. The time is `math.inf` unless covering is certain.

    >>> em.cover_time(em.families.hypercube(3))
    Fraction(1996, 95)
    >>> em.cover_time(em.families.cycle(6), 0, subset={1, 5})
    Fraction(9, 1)
    """
    targets = _read_targets(chain, subset)
    if start is None:
        if not all(certain_starts(chain, range(chain.size), targets)):
            return math.inf
        return export(largest(_from_every_start(chain, targets)))
    visits = _visits_before_cover(chain, tuple(chain.space.distribution(start).items()), targets)
    return math.inf if visits is None else export(sum(visits, fmpq()))


def cover_times(chain: Chain, *, subset: Any = None) -> Vector:
    """Return the cover time from each start, for about the work of one.

    >>> em.cover_times(em.Chain.from_graph(nx.path_graph(3)))
    {0: Fraction(4, 1), 1: Fraction(5, 1), 2: Fraction(4, 1)}
    """
    targets = _read_targets(chain, subset)
    return Vector(chain.space, _from_every_start(chain, targets))


def last_visited_distribution(chain: Chain, start: Any, *, subset: Any = None) -> Vector:
    """Return the law of the last new state: where the chain is at the cover time.

    >>> em.last_visited_distribution(em.families.cycle(4), 0)
    {0: Fraction(0, 1), 1: Fraction(1, 3), 2: Fraction(1, 3), 3: Fraction(1, 3)}
    """
    targets = _read_targets(chain, subset)
    law = chain.space.distribution(start)
    visits = _visits_before_cover(chain, tuple(law.items()), targets)
    if visits is None:
        raise Undefined(
            f"from {brief(start)} the chain may never visit all the states asked for, so there "
            "need not be a last one. Name states that it is sure to visit with subset=..."
        )
    # Every arrival at a state is followed by a departure, except the last.
    arrivals = chain.matrix.apply_left(visits)
    return Vector(chain.space, [law.get(i, 0) + x - visits[i] for i, x in enumerate(arrivals)])


def _read_targets(chain: Chain, subset: Any) -> tuple[int, ...]:
    space = require_chain(chain).space
    return tuple(range(len(space)) if subset is None else sorted(space.positions(subset)))


@cached
def _from_every_start(chain: Chain, targets: tuple[int, ...]) -> Sequence[Any]:
    certain = list(certain_starts(chain, range(chain.size), targets))
    starts = [i for i, sure in enumerate(certain) if sure]
    if not starts:
        return [math.inf] * chain.size
    terms = cover_terms(chain.matrix, starts, targets)
    times = apply_sum(chain.matrix, terms, [fmpq(1)] * chain.size)
    return [time if sure else math.inf for time, sure in zip(times, certain)]


@cached
def _visits_before_cover(chain: Chain, law: Law, targets: tuple[int, ...]) -> list[Scalar] | None:
    """The expected number of visits to each state before the cover time, if that is finite."""
    masses = dict(law)
    if not all(certain_starts(chain, masses, targets)):
        return None
    terms = cover_terms(chain.matrix, list(masses), targets)
    row = [masses.get(i, fmpq()) for i in range(chain.size)]
    return apply_sum(chain.matrix, terms, row, transposed=True)
