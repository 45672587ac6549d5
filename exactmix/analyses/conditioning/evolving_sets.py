"""The evolving-set process, and the strong stationary dual that is its Doob transform."""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any

from flint import fmpq

from exactmix import budget
from exactmix.analyses.building import summed
from exactmix.analyses.long_run import stationary_values
from exactmix.analyses.structure import require_irreducible
from exactmix.budget import costs
from exactmix.chain.core import Chain, require_values
from exactmix.chain.space import State
from exactmix.errors import InvalidInput
from exactmix.numbers.public.ordering import by_value
from exactmix.numbers.public.scalars import Scalar

__all__ = ["evolving_sets", "strong_stationary_dual"]

Members = tuple[State, ...]


def _sets(chain: Chain, start: Any, quantity: str, *, by_mass: bool) -> Chain:
    require_values(chain, quantity)
    require_irreducible(chain, quantity)
    space, matrix, pi = chain.space, chain.matrix, stationary_values(chain)
    meter = budget.Meter(quantity)
    bits = max(x.height_bits() for x in pi) if matrix.is_rational else 0  # type: ignore[union-attr]
    each = 30 * (costs.FRACTION + costs.gcd(bits) if matrix.is_rational else costs.FORMULA)

    def named(positions: Any) -> Members:
        return tuple(space.states[i] for i in sorted(positions))

    def step(members: Members) -> Iterator[tuple[Members, Scalar]]:
        inside = list(map(space.position, members))
        flows = summed((j, pi[i] * p) for i in inside for j, p in matrix.row(i))
        shares = {j: flow / pi[j] for j, flow in flows.items()}
        terms = sum(len(matrix.successors(i)) for i in inside)
        meter.charge(terms * each / 20 + len(shares) * (each + len(shares) * costs.LOOP))
        falling = sorted(shares, key=lambda j: by_value(shares[j]), reverse=True)
        # The first k states are chosen while U lies between the k-th share and the next.
        levels = [fmpq(1), *map(shares.__getitem__, falling), fmpq()]
        mass = sum((pi[i] for i in inside), fmpq())
        masses = accumulate((pi[j] for j in falling), initial=fmpq())
        for k, ((high, low), chosen) in enumerate(zip(pairwise(levels), masses)):
            if high != low:
                weight = chosen / mass if by_mass else 1
                yield named(falling[:k]), (high - low) * weight

    first = named(space.positions(start))
    if by_mass and not first:
        raise InvalidInput("the dual cannot start from the empty set")
    return Chain.from_rule(first, step)


def evolving_sets(chain: Chain, start: Any) -> Chain:
    """Return the chain that goes from a set S to {y : Q(S, y)/pi(y) >= U}, for a uniform U.

    `start` is a state or a set. A set is the tuple of its members, in the order of the states.
    From {x}, P^t(x, y) is pi(y)/pi(x) times the probability that y is in the set at time t.

    >>> em.evolving_sets(em.lazy(em.families.cycle(5)), 0).step((0,))
    {(0,): Fraction(1, 4), (): Fraction(1, 2), (0, 1, 4): Fraction(1, 4)}
    """
    return _sets(chain, start, "the evolving-set process", by_mass=False)


def strong_stationary_dual(chain: Chain, start: Any) -> Chain:
    """Return `evolving_sets` transformed by pi(S), which never becomes empty.

    Started from pi on the set `start`, the chain has the law of pi on the dual's set, at every
    time. So the dual's hitting time of `chain.states` is a strong stationary time. From the first
    state of a monotone birth-and-death chain, its tail is the separation.

    >>> urn = em.lazy(em.families.ehrenfest(3))
    >>> dual = em.strong_stationary_dual(urn, 0)
    >>> dual.states, em.hitting_time(dual, (0,), urn.states)
    (((0,), (0, 1), (0, 1, 2), (0, 1, 2, 3)), Fraction(11, 2))
    """
    return _sets(chain, start, "the strong stationary dual", by_mass=True)
