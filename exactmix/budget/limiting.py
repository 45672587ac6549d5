"""Limits on the size of a job, checked before it starts.

FLINT ends the process when memory runs out and holds Ctrl-C back during a call, so a job that is
too large has to be refused in advance.
"""

import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import Decimal
from functools import cache
from itertools import islice
from typing import Any, NamedTuple, ParamSpec, TypeVar

from exactmix.errors import Advice, InvalidInput, TooLarge, brief, require_kind

__all__ = ["limits"]

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

ENVIRONMENT_VARIABLE = "EXACTMIX_LIMITS"
# An item of a user's collection, with what is made from it when it is read.
_BYTES_PER_ITEM = 100


class Limits(NamedTuple):
    """The most that one job may need."""

    states: float = 1_000_000
    memory: float = 1.5 * 2**30
    seconds: float = 600
    digits: float = 1_000_000
    degree: float = 2_000


_UNITS = Limits._make(["states", "bytes of memory", "seconds", "digits", "in degree"])
_chosen: ContextVar[Limits | None] = ContextVar("limits", default=None)
_observer: ContextVar[Callable[[float], None] | None] = ContextVar("estimates", default=None)


def _changed(base: Limits, changes: Mapping[str, object]) -> Limits:
    for name, value in changes.items():
        if name not in Limits._fields:
            raise InvalidInput(
                f"unknown limit {brief(name)}; choose from {', '.join(Limits._fields)}"
            )
        if not isinstance(value, int | float) or not value > 0:
            raise InvalidInput(f"the limit on {name} must be a positive number, not {brief(value)}")
    return Limits(**{**base._asdict(), **changes})


def parse_limits(text: str) -> Limits:
    """Read limits written as `seconds=3600,memory=8e9`; the others keep their defaults."""
    try:
        pairs = (setting.split("=") for setting in text.split(",") if setting.strip())
        changes = {name.strip(): float(value) for name, value in pairs}
    except ValueError:
        raise InvalidInput(f"write limits as seconds=3600,memory=8e9, not {brief(text)}") from None
    return _changed(Limits(), changes)


@cache
def default_limits() -> Limits:
    """Return the limits outside any `with` block: the defaults, changed by the environment."""
    return parse_limits(os.environ.get(ENVIRONMENT_VARIABLE, ""))


def current_limits() -> Limits:
    """Return the limits in force."""
    return _chosen.get() or default_limits()


@contextmanager
def limits(**changes: float) -> Iterator[Limits]:
    """Change the limits on a job's size inside a `with` block, and give the ones in force.

    The limits are `states` (listed at once), `memory` (in bytes), `seconds`, `digits` (of a
    number that is read, or of a power) and `degree` (of a polynomial). Memory and seconds are
    estimated from the size of the job, so the same job gets the same answer on every machine.
    `math.inf` lifts one.

    >>> with em.limits(states=100):
    ...     em.Chain.from_rule(0, lambda n: {n + 1: 1})
    Traceback (most recent call last):
    exactmix.errors.TooLarge: ...
    """
    token = _chosen.set(_changed(current_limits(), changes))
    try:
        yield current_limits()
    finally:
        _chosen.reset(token)


@contextmanager
def observed_estimates(observer: Callable[[float], None]) -> Iterator[None]:
    """Tell the observer the estimated seconds of each job that is allowed to run."""
    token = _observer.set(observer)
    try:
        yield
    finally:
        _observer.reset(token)


def note_estimate(seconds: float) -> None:
    """Announce a job that is about to run. `require` does so itself."""
    if observer := _observer.get():
        observer(seconds)


def fits(
    *,
    states: float = 0,
    memory: float = 0,
    seconds: float = 0,
    digits: float = 0,
    degree: float = 0,
) -> bool:
    """Say whether a job of this estimated size is within the limits."""
    allowed = current_limits()
    return (
        states <= allowed.states
        and memory <= allowed.memory
        and seconds <= allowed.seconds
        and digits <= allowed.digits
        and degree <= allowed.degree
    )


def require(
    job: str,
    *,
    states: float = 0,
    memory: float = 0,
    seconds: float = 0,
    digits: float = 0,
    degree: float = 0,
    hint: Advice | str = "",
) -> None:
    """Raise `TooLarge` unless a job of this estimated size is within the limits."""
    if fits(states=states, memory=memory, seconds=seconds, digits=digits, degree=degree):
        note_estimate(seconds)
        return
    # Named here, the error would form a cycle with its traceback, and keep the job's memory.
    raise _refusal(job, Limits(states, memory, seconds, digits, degree), hint)


def _refusal(job: str, needs: Limits, hint: Advice | str) -> TooLarge:
    each = zip(Limits._fields, _UNITS, needs, current_limits())
    name, unit, need, allowed = next(line for line in each if not line[2] <= line[3])
    error = TooLarge(
        f"{job} needs an estimated {amount(need)} {unit}, and the limit is {amount(allowed)}",
        hint,
        Advice(
            f"To raise the limit, use `with em.limits({name}=...)`",
            f"To raise the limit, use --limit {name}=...",
        ),
    )
    error.limit, error.need = name, need
    return error


class Meter:
    """The work of a job whose size shows only as it runs, added up against the limit on seconds."""

    def __init__(self, job: str, hint: Advice | str = "") -> None:
        self._job, self._hint, self._seconds = f"{job}, so far,", hint, 0.0

    def charge(self, seconds: float, memory: float = 0) -> None:
        """Count the next step before it is made; `memory` is all that the job then holds."""
        self._seconds += seconds
        require(self._job, seconds=self._seconds, memory=memory, hint=self._hint)

    def foresee(self, seconds: float) -> None:
        """Refuse the job now if so much work to come would pass the limit."""
        require(self._job, seconds=self._seconds + seconds, hint=self._hint)


def metered(job: str, step: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Hold all the calls of one step of a loop, together, to the limit on seconds.

    A call counts as the largest job that it has run, since an estimate includes those of its parts.
    """
    spent = 0.0

    def counted(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        require(f"{job}, so far,", seconds=spent)
        before, outer = spent, _observer.get()

        def note(seconds: float) -> None:
            nonlocal spent
            spent = max(spent, before + seconds)
            if outer:
                outer(spent)

        with observed_estimates(note):
            return step(*arguments, **options)

    return counted


def collect(values: Any, name: str) -> list[Any]:
    """List a user's collection, which may be a vast range or an iterator without end."""
    if type(values) in (list, tuple):
        return list(values)
    require_kind(values, Iterable, name, "a collection")
    if isinstance(values, range):
        count = (values.stop - values.start) // values.step
        require(f"listing {name}", memory=_BYTES_PER_ITEM * count)
    most = min(current_limits().memory / _BYTES_PER_ITEM, sys.maxsize // 2)
    items = list(islice(values, int(most) + 1))
    require(f"listing {name}", memory=_BYTES_PER_ITEM * len(items))
    return items


def amount(count: float) -> str:
    """Write a count for a message: whole below a billion, and to three digits above."""
    if count < 1000:
        return f"{count:.3g}"
    if count < 10**9:
        return f"{math.ceil(count):,}"
    if isinstance(count, int) and count.bit_length() > 10_000:
        return f"10^{math.floor(math.log10(count)):,}"
    return f"{Decimal(count if isinstance(count, int) else float(count)):.3g}"
