"""Making a chain from another: the result runs in the same kind of time, or the chain is refused.

A chain in continuous time has the rates r (P - I), for steps P at a rate r. Most constructions
commute with that, so they are written for the steps alone and pass through `construction`.
"""

from collections.abc import Callable, Set
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, cast

from flint import fmpq

from exactmix.chain.base import MarkovChain
from exactmix.chain.core import (
    Chain,
    assuming_positive,
    divisors_of,
    require_chain,
    step_from,
    with_matrix,
)
from exactmix.chain.rates import RateChain, uniformise
from exactmix.chain.space import State
from exactmix.errors import Advice, InvalidInput
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.public.scalars import Scalar, sign

Arguments = ParamSpec("Arguments")
Kind = TypeVar("Kind", bound=MarkovChain)


class Construction(Protocol[Arguments]):
    """A function from a chain of any kind to one of the same kind."""

    __name__: str

    def __call__(
        self, chain: Kind, *arguments: Arguments.args, **options: Arguments.kwargs
    ) -> Kind: ...


def construction(build: Callable[Concatenate[Chain, Arguments], Chain]) -> Construction[Arguments]:
    """Let a function from steps to steps take a chain of any kind, and return one of that kind."""

    @wraps(build)
    def door(chain: Any, *arguments: Any, **options: Any) -> Any:
        return same_kind(chain, build(steps_of(chain), *arguments, **options))

    return cast(Construction[Arguments], door)


def steps_of(chain: object) -> Chain:
    """Return the steps of a user's chain of any kind."""
    return require_chain(chain.steps if isinstance(chain, MarkovChain) else chain)


def same_kind(chain: Kind, steps: Chain, rate: Scalar | None = None) -> Kind:
    """Return the chain with these steps, in continuous time at this rate or else at its own."""
    if not chain.is_continuous:
        return cast(Kind, steps)
    if steps is chain.steps and rate is None:
        return chain
    return cast(Kind, at_rate(steps, chain.rate if rate is None else rate))


def at_rate(steps: Chain, rate: Scalar) -> RateChain:
    """Return the chain that takes these steps at this rate."""
    chain = RateChain.assemble(steps, rate)
    if steps.size > 1 and (steps.structure is not None or sign(rate) is not None):
        return chain
    # The clock may hold a parameter that no rate has any more, and one state has no clock at all.
    fresh, rate = uniformise(steps.space, list(chain.generator.rows()), steps.labels)
    return RateChain.assemble(assuming_positive(fresh, divisors_of(steps)), rate)


def stopped_at(chain: Kind, stop: Set[int]) -> Kind:
    """Return the chain that stays for ever at any of these positions."""
    steps = chain.steps
    rows = [{i: fmpq(1)} if i in stop else row for i, row in enumerate(steps.matrix.rows())]
    return same_kind(chain, with_matrix(steps, SparseMatrix.from_rows(rows))) if stop else chain


def jumps_from(chain: MarkovChain, state: State) -> tuple[dict[State, Scalar], Scalar]:
    """Return the law of the next step, or in continuous time of the next jump, and its rate.

    A state that is never left in continuous time has an empty law, at the rate 0.
    """
    law = step_from(chain.steps, state)
    if not chain.is_continuous:
        return law, chain.rate
    leaving = 1 - law.pop(state, fmpq())
    return {y: p / leaving for y, p in law.items()}, leaving * chain.rate


def needs_discrete_time(name: str, why: str, *advice: Advice | str) -> InvalidInput:
    """Return the error for a function that has no meaning in continuous time."""
    return InvalidInput(f"{name} needs a chain in discrete time: in continuous time {why}", *advice)


def require_discrete(chain: object, name: str, why: str, *advice: Advice | str) -> Chain:
    """Return a user's `Chain`, and say why a chain in continuous time will not do."""
    if isinstance(chain, MarkovChain) and chain.is_continuous:
        raise needs_discrete_time(name, why, *advice)
    return require_chain(chain)
