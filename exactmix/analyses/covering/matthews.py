"""Matthews' bounds on the cover time, from hitting times alone."""

from bisect import bisect_right
from collections import deque
from collections.abc import Set
from functools import partial
from itertools import combinations, permutations
from typing import Any

from flint import fmpq

from exactmix import budget
from exactmix.analyses.hitting.declared import declared_or_listed, time_between
from exactmix.analyses.hitting.pairs import (
    hitting_time_columns,
    largest_hitting_time,
    require_entries,
)
from exactmix.analyses.registry import Entries, in_time, quantity, unchanged
from exactmix.analyses.structure import require_irreducible
from exactmix.budget import costs
from exactmix.chain.arguments import read_target
from exactmix.chain.caching import cached
from exactmix.chain.core import Chain, require_values
from exactmix.chain.declarations import Structure
from exactmix.chain.space import State
from exactmix.linalg.graphs.cliques import CliqueSearch
from exactmix.numbers.public.ordering import by_value, compare
from exactmix.numbers.public.scalars import Number, Scalar, export

__all__ = ["matthews_lower_bound", "matthews_set", "matthews_upper_bound"]

_JOB = "the best set for Matthews' bound"


@quantity(entries=Entries.ORDERED, rates=in_time)
def matthews_upper_bound(chain: Chain, *, sharp: bool = False) -> Number:
    """Return t_hit (1 + 1/2 + ... + 1/n), where t_hit is the largest hitting time.

    This is *Markov Chains and Mixing Times*, Theorem 11.2. With `sharp` the sum stops at 1/(n-1),
    since the start needs no visit; that is the cover time itself on a complete graph.

    >>> em.matthews_upper_bound(em.families.hypercube(3))
    Fraction(761, 28)
    """
    require_irreducible(chain, "Matthews' bound")
    budget.require("the harmonic number in Matthews' bound", digits=chain.size // 2)
    return largest_hitting_time(chain) * export(fmpq.harmonic(chain.size - bool(sharp)))


@quantity(entries=Entries.ORDERED, rates=in_time)
def matthews_lower_bound(chain: Chain, subset: Any = None) -> Number:
    """Return (1 + 1/2 + ... + 1/(|A|-1)) times the least hitting time between two states of A.

    A is `subset`, by default the best set (*Markov Chains and Mixing Times*, Proposition 11.4).

    >>> em.matthews_lower_bound(em.families.hypercube(3))
    Fraction(363, 20)
    """
    require_irreducible(chain, "Matthews' bound")
    members = chain.space.subset(_best_set(chain)) if subset is None else read_target(chain, subset)
    if len(members) < 2:
        return export(0)

    def declared(_: Structure) -> set[Scalar]:
        return {time_between(chain, x, y) for x, y in permutations(members, 2)}

    def listed() -> set[Scalar]:
        columns = hitting_time_columns(chain)
        return {columns[y][x] for x, y in permutations(map(chain.space.position, members), 2)}

    least = min(declared_or_listed(chain, declared, listed, len(members)), key=by_value)
    return export(least * fmpq.harmonic(len(members) - 1))


@quantity(entries=Entries.NUMBERS, rates=unchanged)
def matthews_set(chain: Chain) -> Set[State]:
    """Return a set of states that attains `matthews_lower_bound`.

    >>> em.matthews_set(em.families.path(5))
    frozenset({0, 4})
    """
    require_irreducible(chain, "Matthews' bound")
    return chain.space.subset(_best_set(chain))


@cached
def _best_set(chain: Chain) -> frozenset[int]:
    """The sets whose hitting times all reach a level are the cliques of a graph. Bisect levels."""
    require_values(chain, _JOB)
    size = chain.size
    if size == 1:
        return frozenset([0])
    order: Any = None if chain.matrix.is_rational else by_value
    unreduced = hitting_time_columns(chain)
    require_entries(unreduced)
    bits = fmpq(unreduced[0][1]).height_bits() if chain.matrix.is_rational else 0
    budget.require(_JOB, seconds=size**2 * (5 * costs.ENTRY + 8 * costs.gcd(bits)))
    columns = [list(column) for column in unreduced]
    apart = {
        (x, y): min(columns[y][x], columns[x][y], key=order)
        for x, y in combinations(range(size), 2)
    }
    pairs = sorted(apart, key=lambda pair: by_value(apart[pair]) if order else apart[pair])
    # Where each level begins among the pairs. A hash of a long fraction would be slow.
    firsts = [k for k, pair in enumerate(pairs) if not k or apart[pair] != apart[pairs[k - 1]]]
    levels = [apart[pairs[k]] for k in firsts]

    hint = "Any set gives a bound: pass one to matthews_lower_bound as `subset`"
    search = CliqueSearch(_JOB, hint=hint)

    def gain(level: int, count: int) -> int:
        return compare(levels[level] * fmpq.harmonic(count - 1), best_value)

    best, best_value = list(range(size)), levels[0] * fmpq.harmonic(size - 1)
    # Each entry is a range of levels, with a bound on the size of their cliques.
    ranges = deque([(1, len(levels) - 1, size)])
    while ranges:
        low, high, most = ranges.popleft()
        if low > high or gain(high, most) <= 0:
            continue
        middle = (low + high) // 2
        # Cliques this small improve nothing at any level of the range.
        useless = bisect_right(range(1, most + 1), 0, key=partial(gain, high))
        clique = search.largest(size, pairs[firsts[middle] :], above=useless)
        if clique and gain(middle, len(clique)) > 0:
            best, best_value = clique, levels[middle] * fmpq.harmonic(len(clique) - 1)
        ranges += [(middle + 1, high, len(clique) or useless), (low, middle - 1, most)]
    return frozenset(best)
