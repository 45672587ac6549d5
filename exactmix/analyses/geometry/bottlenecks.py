"""The bottleneck ratio and the conductances: how little can flow out of a set of states."""

from collections.abc import Set
from typing import Any

from flint import fmpq

from exactmix.analyses.geometry.cut_search import Cut, Network, best_cut
from exactmix.analyses.geometry.flows import flow_between
from exactmix.analyses.long_run import stationary_mean, stationary_values
from exactmix.analyses.registry import Entries, per_time, quantity, unchanged
from exactmix.chain.caching import cached
from exactmix.chain.core import Chain
from exactmix.chain.space import State
from exactmix.errors import Advice, InvalidInput, Undefined
from exactmix.numbers.public.scalars import Number, export

__all__ = ["bottleneck_ratio", "bottleneck_set", "conductance", "symmetric_conductance"]

_ONE_SET = [
    Advice(
        f"{name}(chain, subset) gives an upper bound from any one set",
        f"--quantity '{name.replace('_', '-')}:{{x,y}}' gives an upper bound from any one set",
    )
    for name in ("bottleneck_ratio", "symmetric_conductance")
]


@quantity(r"\Phi_\star", entries=Entries.NUMBERS, unless="subset", rates=per_time)
def bottleneck_ratio(chain: Chain, subset: Any = None) -> Number:
    """Return Phi(S) = Q(S, not S) / pi(S), or its least value over the sets with pi(S) <= 1/2.

    The least value takes a search of the subsets of each biconnected block, which lasts about a
    second at 30 states and doubles with each further one. Cycles and very symmetric blocks may be
    far larger.

    >>> walk = em.families.cycle(8)
    >>> em.bottleneck_ratio(walk), em.bottleneck_ratio(walk, {0, 1})
    (Fraction(1, 4), Fraction(1, 2))
    """
    if subset is None:
        return export(least_cut(chain, False, None).ratio)
    flow, mass = flow_and_mass(chain, subset)
    return flow / mass


@quantity(entries=Entries.NUMBERS, rates=unchanged)
def bottleneck_set(chain: Chain) -> Set[State]:
    """Return a set with 0 < pi(S) <= 1/2 that attains the bottleneck ratio.

    >>> sorted(em.bottleneck_set(em.Chain.from_graph(nx.lollipop_graph(4, 3))))
    [4, 5, 6]
    """
    members = least_cut(chain, False, None).members
    return chain.space.subset(members)


@quantity(r"\Phi", entries=Entries.NUMBERS, rates=per_time)
def conductance(chain: Chain, within: Any = None) -> Number:
    """Return the conductance Phi, which is another name for the bottleneck ratio of the chain.

    With `within`, return the least Q(S, not S) / pi(S) over the non-empty subsets S of that set,
    whatever their mass. This is the local conductance in the proof of Cheeger's inequality.

    >>> walk = em.families.cycle(8)
    >>> em.conductance(walk), em.conductance(walk, within=range(6))
    (Fraction(1, 4), Fraction(1, 6))
    """
    allowed = None if within is None else chain.space.positions(within)
    return export(least_cut(chain, False, allowed).ratio)


@quantity(entries=Entries.NUMBERS, unless="subset", rates=per_time)
def symmetric_conductance(chain: Chain, subset: Any = None) -> Number:
    """Return Phi'(S) = Q(S, not S) / (2 pi(S) (1 - pi(S))), or its least value over proper subsets.

    The least value lies between Phi / 2 and Phi, and the spectral gap is at most twice it.

    >>> em.symmetric_conductance(em.families.cycle(5))
    Fraction(5, 12)
    """
    if subset is None:
        return export(least_cut(chain, True, None).ratio)
    flow, mass = flow_and_mass(chain, subset)
    if mass == 1:
        raise InvalidInput("the subset must leave out a state of positive stationary probability")
    return flow / (2 * mass * (1 - mass))


def flow_and_mass(chain: Chain, subset: Any) -> tuple[Number, Number]:
    """Return Q(S, not S) and pi(S) for a user's subset, which must have mass."""
    members = chain.space.positions(subset)
    mass = stationary_mean(chain, dict.fromkeys(members, fmpq(1)))
    if mass == 0:
        raise InvalidInput("the subset must have a state of positive stationary probability")
    return flow_between(chain, members, None), mass


@cached
def least_cut(chain: Chain, symmetric: bool, within: frozenset[int] | None) -> Cut:
    """Return the best cut among the sets of mass at most 1/2, or among the subsets of `within`."""
    members = [
        i
        for i, mass in enumerate(stationary_values(chain))
        if mass != 0 and (within is None or i in within)
    ]
    if within is None and len(members) < 2:
        raise Undefined("no set has 0 < pi(S) <= 1/2, since pi lies on one state")
    if not members:
        raise InvalidInput("`within` must have a state of positive stationary probability")
    best = best_cut(Network.of(chain, members, symmetric), within is None, _ONE_SET[symmetric])
    return Cut(best.ratio, [members[i] for i in best.members])
