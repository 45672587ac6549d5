"""The errors that exactmix raises."""

import reprlib
from typing import Any

__all__ = ["ExactmixError", "InvalidInput", "TooLarge", "Undecided", "Undefined", "UnknownState"]


class ExactmixError(Exception):
    """The base of every error that exactmix raises."""


class InvalidInput(ExactmixError, ValueError):
    """An argument or a file is not what the function needs."""


class UnknownState(InvalidInput, KeyError):
    """A value was given as a state, and the chain has no such state."""

    # KeyError would put the message in quotes.
    __str__ = Exception.__str__


class Undefined(ExactmixError, ValueError):
    """This chain does not have the quantity that was asked for."""


class TooLarge(ExactmixError):
    """The job would pass a limit. `em.limits` raises it."""


class Undecided(ExactmixError):
    """A comparison could not be settled within a bounded effort."""


class _Brief(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        # Python refuses to print an int of more than 4300 digits.
        bits = x.bit_length()
        return super().repr_int(x, level) if bits < 4000 else f"<an integer of {bits:,} bits>"


_brief = _Brief()
_brief.maxstring = _brief.maxother = 60
_brief.maxtuple = 12


def brief(value: object) -> str:
    """Return a repr of bounded length, for an error message."""
    return _brief.repr(value)


def require_kind(value: object, kind: Any, name: str, wanted: str) -> None:
    """Refuse an argument that is not an instance of `kind`, which `wanted` puts in words."""
    if not isinstance(value, kind):
        raise InvalidInput(f"{name} must be {wanted}, not {brief(value)}")
