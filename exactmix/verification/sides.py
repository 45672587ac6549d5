"""The two sides of a relation: what they may be, and how they are compared."""

import math
import numbers
from collections.abc import Mapping, Set
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from exactmix import budget
from exactmix.chain.core import Chain
from exactmix.chain.results import Matrix, Vector
from exactmix.errors import ExactmixError, InvalidInput, brief
from exactmix.numbers.reading import exact
from exactmix.numbers.reals.real import Real
from exactmix.numbers.scalars import is_symbolic
from exactmix.numbers.symbolic.inequalities import is_identity

RATIONAL = (int, Fraction)
_BY_STATE = (Vector, Matrix, Chain)


def _is_sympy(value: Any) -> bool:
    return hasattr(value, "free_symbols")


def _refuse_float(value: Any) -> InvalidInput:
    return InvalidInput(
        f"the float {brief(value)} cannot decide a relation, as it may be rounded: compute with "
        "Fraction, em.log and em.sqrt (write Fraction(1, n) for 1 / n)"
    )


def read_number(value: Any) -> Any:
    """An exact number, an infinity or an expression in parameters."""
    if isinstance(value, (int, Fraction, Real)):
        return value
    is_mpmath = hasattr(value, "_mpf_") and not _is_sympy(value)
    is_float = is_mpmath or isinstance(value, (float, complex, np.inexact))
    if (is_float or _is_sympy(value)) and value in (math.inf, -math.inf):
        return math.inf if value == math.inf else -math.inf
    if is_float:
        raise _refuse_float(value)
    if isinstance(value, (np.integer, np.bool_)):
        return value.item()
    if _is_sympy(value) and getattr(value, "is_scalar", False):
        if any(atom.is_Float for atom in value.atoms()):
            raise _refuse_float(value)
        return value if is_symbolic(value) else exact(value)
    if isinstance(value, (str, Decimal, numbers.Rational)):
        return exact(value)
    raise InvalidInput(f"a real number is needed on each side, not {brief(value)}")


def read_side(value: Any) -> Any:
    """A side of an equation: a number, a label, or a container of them, with no float in it."""
    if value is None or isinstance(value, (int, Fraction, Real, str, Vector, Matrix, Chain)):
        return value
    if isinstance(value, Mapping):
        return {read_key(key): read_side(entry) for key, entry in value.items()}
    if isinstance(value, Set):
        return frozenset(map(read_key, value))
    if isinstance(value, np.ndarray) or getattr(value, "is_Matrix", False):
        return read_side(value.tolist())
    if isinstance(value, (list, tuple, range)):
        return tuple(map(read_side, budget.collect(value, "a side")))
    if hasattr(value, "to_sympy"):  # A non-real algebraic number.
        return value
    if _is_sympy(value) and getattr(value, "is_Boolean", False) and not is_symbolic(value):
        return bool(value)
    try:
        return read_number(value)
    except InvalidInput:
        if isinstance(value, numbers.Number) or _is_sympy(value):
            raise
        raise InvalidInput(
            f"equal compares numbers, vectors, matrices, sets and booleans, not {brief(value)}"
        ) from None


def read_key(key: Any) -> Any:
    if isinstance(key, (float, np.inexact)) and not math.isinf(key):
        raise _refuse_float(key)
    return key


def compare(left: Any, right: Any) -> int:
    """The sign of left - right. Raises `Undecided` on a tie that cannot be settled."""
    if isinstance(left, float) or isinstance(right, float):
        # One side is infinite, so the size of a finite one does not matter.
        left, right = (side if isinstance(side, float) else 0 for side in (left, right))
    return 0 if left == right else -1 if left < right else 1


def looseness(left: Any, right: Any) -> float:
    """Roughly |left - right| / max(|left|, |right|), for unequal sides. It only ranks cases."""
    if isinstance(left, float) or isinstance(right, float):
        return math.inf
    if isinstance(left, RATIONAL) and isinstance(right, RATIONAL):
        # Whole numbers divide to a float without overflow, however long they are.
        first, second = left.numerator * right.denominator, right.numerator * left.denominator
        return abs(first - second) / max(abs(first), abs(second))
    try:
        near_left, near_right = float(left), float(right)
        return abs(near_left - near_right) / max(abs(near_left), abs(near_right))
    except (ArithmeticError, ExactmixError):
        return 1.0


# Where two sides first differ, as a path of keys, and the two entries there.
Difference = tuple[tuple[Any, ...], Any, Any]


def first_difference(left: Any, right: Any) -> Difference | None:
    """Compare two sides entry by entry. None means that they agree."""
    if isinstance(left, Chain) and isinstance(right, Chain) and left == right:
        return None
    first, second = _entries(left), _entries(right)
    if first is None or second is None:
        return None if first is second and _same(left, right) else ((), left, right)
    if isinstance(left, _BY_STATE) and not isinstance(right, _BY_STATE):
        second = _spelled_like(left, first, right)
    elif isinstance(right, _BY_STATE) and not isinstance(left, _BY_STATE):
        first = _spelled_like(right, second, left)
    if first.keys() != second.keys():
        return (), left, right
    for key, entry in first.items():
        if found := first_difference(entry, second[key]):
            return (key, *found[0]), found[1], found[2]
    return None


def _entries(value: Any) -> Mapping[Any, Any] | None:
    if isinstance(value, Chain):
        budget.require("comparing two matrices", memory=200 * value.size**2)
        return {(x, y): value[x, y] for x in value.states for y in value.states}
    if isinstance(value, Mapping):
        return value
    return dict(enumerate(value)) if isinstance(value, tuple) else None


def _spelled_like(model: Any, entries: Mapping[Any, Any], plain: Any) -> Mapping[Any, Any]:
    """Key a list or a plain mapping like a vector or a matrix, filling in its zeros."""
    if isinstance(model, Vector):
        written = _keyed(plain, tuple(model))
    else:
        is_chain = isinstance(model, Chain)
        rows = _keyed(plain, model.states if is_chain else model.row_states)
        columns = model.states if is_chain else model.column_states
        written = {}
        for x, row in rows.items():
            if isinstance(row, (Mapping, tuple)):
                written.update({(x, y): entry for y, entry in _keyed(row, columns).items()})
            else:
                written[x] = row
    return {**dict.fromkeys(entries, 0), **written}


def _keyed(plain: Any, states: tuple[Any, ...]) -> dict[Any, Any]:
    if not isinstance(plain, tuple):
        return dict(plain)
    # A list of the wrong length gets a key that no state has.
    return dict(zip(states, plain)) if len(plain) == len(states) else {object(): 0}


def _same(left: Any, right: Any) -> bool:
    if isinstance(left, RATIONAL) and isinstance(right, RATIONAL):
        return left == right
    sides = (left, right)
    if any(side is None or isinstance(side, frozenset) for side in sides):
        return bool(left == right)
    if isinstance(left, str) and isinstance(right, str):
        return left == right
    left, right = (exact(side) if isinstance(side, str) else side for side in sides)
    if isinstance(left, float) or isinstance(right, float):
        return compare(left, right) == 0
    if is_symbolic(left) or is_symbolic(right):
        return is_identity(left, right)
    return bool(left == right)
