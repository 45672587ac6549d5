"""Matthews' bounds on the cover time, from hitting times alone."""

from collections.abc import Set
from itertools import combinations, permutations
from typing import Any

from flint import fmpq

from exactmix import budget
from exactmix.analyses.hitting_pairs import hitting_time_columns, largest_hitting_time
from exactmix.analyses.structure import require_irreducible
from exactmix.chain.caching import cached
from exactmix.chain.core import Chain, require_values
from exactmix.chain.space import State
from exactmix.numbers.ordering import by_value, compare
from exactmix.numbers.scalars import Number, Scalar, export

__all__ = ["matthews_lower_bound", "matthews_set", "matthews_upper_bound"]


def matthews_upper_bound(chain: Chain, *, sharp: bool = False) -> Number:
    """Return t_hit (1 + 1/2 + ... + 1/n), where t_hit is the largest hitting time.

    This is *Markov Chains and Mixing Times*, Theorem 11.2. With `sharp` the sum stops at 1/(n-1),
    since the start needs no visit; that is the cover time itself on a complete graph.

    >>> em.matthews_upper_bound(em.families.hypercube(3))
    Fraction(761, 28)
    """
    require_irreducible(chain, "Matthews' bound")
    return largest_hitting_time(chain) * export(fmpq.harmonic(chain.size - bool(sharp)))


def matthews_lower_bound(chain: Chain, subset: Any = None) -> Number:
    """Return (1 + 1/2 + ... + 1/(|A|-1)) times the least hitting time between two states of A.

    A is `subset`, by default the best set (*Markov Chains and Mixing Times*, Proposition 11.4).

    >>> em.matthews_lower_bound(em.families.hypercube(3))
    Fraction(363, 20)
    """
    require_irreducible(chain, "Matthews' bound")
    members = _best_set(chain) if subset is None else chain.space.positions(subset)
    if len(members) < 2:
        return export(0)
    columns = hitting_time_columns(chain)
    least = min({columns[y][x] for x, y in permutations(members, 2)}, key=by_value)
    return export(least * fmpq.harmonic(len(members) - 1))


def matthews_set(chain: Chain) -> Set[State]:
    """Return a set of states that attains `matthews_lower_bound`.

    >>> em.matthews_set(em.families.path(5))
    frozenset({0, 4})
    """
    require_irreducible(chain, "Matthews' bound")
    return chain.space.subset(_best_set(chain))


@cached
def _best_set(chain: Chain) -> frozenset[int]:
    """The sets whose hitting times all reach a level are the cliques of a graph: search the levels."""
    require_values(chain, "the best set for Matthews' bound")
    size = chain.size
    if size == 1:
        return frozenset([0])
    # Finding a largest clique is hard in general. This is its growth on these graphs, not a bound.
    budget.require(
        "the best set for Matthews' bound",
        seconds=3e-6 * size**3 * 2 ** min(size / 60, 100),
        hint="Any set gives a bound: pass subset=...",
    )
    order = None if chain.matrix.is_rational else by_value
    columns = [list(column) for column in hitting_time_columns(chain)]
    apart: dict[Scalar, list[tuple[int, int]]] = {}
    for x, y in combinations(range(size), 2):
        apart.setdefault(min(columns[y][x], columns[x][y], key=order), []).append((x, y))
    levels = sorted(apart, key=order)

    def value(level: int, count: int) -> Scalar:
        return levels[level] * fmpq.harmonic(count - 1)

    best, best_value = list(range(size)), value(0, size)
    # Each entry is a range of levels, with the size of a largest clique at a level below it.
    ranges = [(1, len(levels) - 1, size)]
    while ranges:
        low, high, most = ranges.pop()
        if low > high or compare(value(high, most), best_value) <= 0:
            continue
        middle = (low + high) // 2
        clique = _largest_clique([pair for level in levels[middle:] for pair in apart[level]])
        if compare(value(middle, len(clique)), best_value) > 0:
            best, best_value = clique, value(middle, len(clique))
        ranges += [(low, middle - 1, most), (middle + 1, high, len(clique))]
    return frozenset(best)


def _largest_clique(edges: list[tuple[int, int]]) -> list[int]:
    import networkx as nx

    return list(nx.max_weight_clique(nx.Graph(edges), weight=None)[0])
