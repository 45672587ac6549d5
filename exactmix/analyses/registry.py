"""The quantities of a chain: what each is called, and which kinds of chain it takes.

Tables, the commands and the API page read this registry, and its decorator is the door at which a
chain of the wrong kind is refused.
"""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from enum import Enum
from functools import wraps
from typing import Any, Concatenate, Literal, ParamSpec, Protocol, TypeVar, cast

from flint import fmpq

from exactmix.chain.base import MarkovChain, refuse_parameters
from exactmix.chain.core import Chain, require_chain, require_rational
from exactmix.chain.kinds import needs_discrete_time
from exactmix.chain.results import Vector
from exactmix.chain.space import StateSpace
from exactmix.errors import Advice, InvalidInput, Undefined
from exactmix.numbers.public.classes import ExactNumber, Rational
from exactmix.numbers.public.mixed import dot, is_scalar, read_number
from exactmix.numbers.public.pending import OneOrAll, Pending
from exactmix.numbers.public.scalars import Scalar, export, sign

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result", covariant=True)
# Turns a result on the steps of a chain in continuous time into its own, given their rate.
Conversion = Callable[[Any, Scalar], Any]


class Stepwise:
    """Why a quantity has no meaning in continuous time, and what to ask for there."""

    def __init__(self, why: str, *advice: Advice | str) -> None:
        self.why, self.advice = why, advice


Rates = Conversion | Literal["direct"] | Stepwise
_COUNTS_STEPS = Stepwise("there are no steps, by which it is defined")

_HEADINGS = {
    "apply": "mean",
    "distribution": "probability",
    "pagerank": "PageRank",
    "quasi_stationary": "quasi-stationary distribution",
    "stationary": "stationary distribution",
}


class SelfAnswering(ABC):
    """A chain that is no single matrix, such as one of every size. The door hands it questions."""

    @abstractmethod
    def answer(self, name: str, arguments: Mapping[str, Any]) -> Any:
        """Return the quantity of this name, given the arguments that follow the chain."""


class Entries(Enum):
    """The widest kind of transition probability that a quantity takes."""

    FORMULAS = "numbers and formulas"
    # The door lets formulas in, and the function refuses where it cannot order them.
    ORDERED = "numbers, and formulas whose order does not depend on the parameters"
    NUMBERS = "numbers"
    RATIONALS = "rational numbers"


@dataclass(frozen=True)
class Quantity:
    """A registered function of a chain."""

    function: Callable[..., Any]
    symbol: str | None
    entries: Entries
    unless: str | None
    shortcut: bool
    rates: Rates

    @property
    def takes_rates(self) -> bool:
        """Whether it takes a chain in continuous time."""
        return not isinstance(self.rates, Stepwise)

    @property
    def name(self) -> str:
        """Its name in Python."""
        return self.function.__name__

    @property
    def arguments(self) -> dict[str, inspect.Parameter]:
        """What it takes after the chain."""
        return arguments_of(self.function)

    @property
    def kinds(self) -> str:
        """The kinds of chain that it takes, in a sentence."""
        time = "a `Chain` or a `RateChain`" if self.takes_rates else "a `Chain`"
        wider = f"; with `{self.unless}`, any formulas too" if self.unless else ""
        return f"Takes {time} of {self.entries.value}{wider}."

    def entries_with(self, given: Mapping[str, object]) -> Entries:
        """Return the kind of entries that it takes along with these arguments."""
        is_waived = self.unless is not None and given.get(self.unless) is not None
        return Entries.FORMULAS if is_waived else self.entries

    def takes(self, chain: MarkovChain, **given: object) -> bool:
        """Say whether the door lets this chain in. The quantity may still be undefined for it."""
        try:
            self.require(chain, given)
        except (InvalidInput, Undefined):
            return False
        return True

    def require(self, chain: object, given: Mapping[str, object]) -> Chain:
        """Return the steps of a chain of a kind that it takes, and refuse anything else."""
        if not isinstance(chain, MarkovChain):
            return require_chain(chain)
        if chain.is_continuous and isinstance(self.rates, Stepwise):
            raise needs_discrete_time(self.name, self.rates.why, *self.rates.advice)
        steps: Chain = chain.steps
        if self.shortcut and steps.structure is not None:
            return steps
        entries = self.entries_with(given)
        if entries in (Entries.NUMBERS, Entries.RATIONALS):
            refuse_parameters(chain, self.name)
        if entries is Entries.RATIONALS:
            require_rational(steps, self.name)
        return steps


class OfChain(Protocol[Arguments, Result]):
    """A function whose first argument is a chain of any kind."""

    __name__: str

    def __call__(
        self,
        chain: MarkovChain | SelfAnswering,
        *arguments: Arguments.args,
        **options: Arguments.kwargs,
    ) -> Result: ...


# A quantity is here once its module is loaded; `tables.quantities` loads them as they are named.
QUANTITIES: dict[str, Quantity] = {}
_observer: ContextVar[Callable[[], None] | None] = ContextVar("observer", default=None)


@contextmanager
def observed_calls(observer: Callable[[], None] | None) -> Iterator[None]:
    """Call the observer before each quantity, except those that another quantity asks for."""
    token = _observer.set(observer)
    try:
        yield
    finally:
        _observer.reset(token)


def arguments_of(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """Return the parameters of a function of a chain, without the chain."""
    return dict(list(inspect.signature(function).parameters.items())[1:])


def quantity(
    symbol: str | None = None,
    *,
    entries: Entries = Entries.FORMULAS,
    unless: str | None = None,
    shortcut: bool = False,
    rates: Rates = _COUNTS_STEPS,
) -> Callable[[Callable[Concatenate[Any, Arguments], Result]], OfChain[Arguments, Result]]:
    """Register a function of a chain, with its symbol in LaTeX.

    `entries` holds `unless` the argument of that name is given, as a start that ends the search for
    the worst. To see the entries the door lists the chain, so a function with a `shortcut` for
    declared chains checks those itself. `rates` says how it takes a chain in continuous time: not
    at all, for a `Stepwise` reason; `"direct"` if the function sees to that; or else on the chain's
    steps, with this conversion of the result.
    """

    def register(function: Callable[..., Result]) -> OfChain[Arguments, Result]:
        takes_formulas = entries in (Entries.FORMULAS, Entries.ORDERED)
        names = list(arguments_of(function)) if unless else []

        @wraps(function)
        def door(chain: Any, *arguments: Any, **options: Any) -> Any:
            if observer := _observer.get():
                observer()
                with observed_calls(None):
                    return door(chain, *arguments, **options)
            # Searches call this millions of times on small rational chains.
            if isinstance(chain, Chain) and (
                takes_formulas or (chain.structure is None and chain.matrix.is_rational)
            ):
                return function(chain, *arguments, **options)
            if isinstance(chain, SelfAnswering):
                bound = inspect.signature(function).bind(chain, *arguments, **options)
                return chain.answer(entry.name, dict(list(bound.arguments.items())[1:]))
            steps = entry.require(chain, dict(zip(names, arguments), **options))
            if chain.is_continuous and callable(rates):
                return rates(function(steps, *arguments, **options), chain.rate)
            return function(chain, *arguments, **options)

        public = headed(door) if function.__annotations__["return"] in (Vector, "Vector") else door
        entry = Quantity(public, symbol, entries, unless, shortcut, rates)
        QUANTITIES[entry.name] = entry
        return cast(OfChain[Arguments, Result], public)

    return register


def headed(function: Callable[Arguments, Vector]) -> Callable[Arguments, Vector]:
    """Let a table of the vector that a function returns be headed by the function's name."""
    heading = _HEADINGS.get(function.__name__, function.__name__.replace("_", " "))

    @wraps(function)
    def with_heading(*arguments: Arguments.args, **options: Arguments.kwargs) -> Vector:
        vector = function(*arguments, **options)
        if type(vector) is Vector:
            vector.heading = heading
        return vector

    return with_heading


def unchanged(result: Any, rate: Scalar) -> Any:
    """Keep what depends only on the order of the states visited, or on the share of time."""
    return result


def in_time(steps: Any, rate: Scalar) -> Any:
    """Turn expected numbers of steps into expected times."""
    return per_time(steps, 1 / rate)


def per_time(per_step: Any, rate: Scalar) -> Any:
    """Turn amounts per step into amounts per unit of time."""
    if rate == 1 or isinstance(per_step, float):
        return per_step
    if isinstance(per_step, tuple):
        return tuple(per_time(x, rate) for x in per_step)
    if isinstance(per_step, Vector):
        space = StateSpace(per_step)
        values = OneOrAll(
            len(space),
            lambda i: per_time(per_step[space.states[i]], rate),
            lambda: [per_time(x, rate) for x in per_step.values()],
        )
        return Vector(space, values)
    direct = Rational if type(rate) is fmpq else Pending
    if isinstance(per_step, (ExactNumber, direct)) and sign(rate) is not None:
        return per_step * export(rate)
    number = read_number(per_step)
    return export(number * rate if is_scalar(number) else dot([number], [rate]))
