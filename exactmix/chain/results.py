"""Vectors and matrices indexed by states."""

from abc import abstractmethod
from collections.abc import ItemsView, Iterable, Iterator, Mapping, Sequence, ValuesView
from itertools import chain, islice, product
from typing import TYPE_CHECKING, Any, TypeVar

from exactmix import budget
from exactmix.budget import costs
from exactmix.chain.space import State, StateSpace
from exactmix.errors import TooLarge, UnknownState, brief
from exactmix.numbers.algebra.comparisons import Incomparable
from exactmix.numbers.public.classes import Rational
from exactmix.numbers.public.inequalities import is_identity
from exactmix.numbers.public.pending import OneOrAll
from exactmix.numbers.public.scalars import Number, Scalar, export
from exactmix.render.notebook import math_mapping, math_matrix, pretty_mapping

if TYPE_CHECKING:
    import numpy as np
    import sympy
    from numpy.typing import NDArray

__all__ = ["Matrix", "Vector"]

_SHOWN = 64
Key = TypeVar("Key")


def _dict_repr(items: Iterable[tuple[State, Any]], count: int, separator: str = ", ") -> str:
    shown = [f"{state!r}: {value!r}" for state, value in islice(items, _SHOWN)]
    if count > _SHOWN:
        shown.append(f"... {count - _SHOWN:,} more")
    return "{" + separator.join(shown) + "}"


def _to_sympy(rows: list[list[Number]]) -> Any:
    import sympy

    def convert(x: Number) -> Any:
        return sympy.S.Zero if type(x) is Rational and not x else sympy.sympify(x, strict=True)

    budget.require("a sympy matrix", seconds=2 * sum(map(len, rows)) * costs.ENTRY)
    return sympy.ImmutableMatrix([list(map(convert, row)) for row in rows])


def _to_array(values: list[Any], dtype: Any) -> "NDArray[Any]":
    import numpy as np

    return np.array(values, dtype=object if dtype is None else dtype)


def split_pair(pair: Any) -> tuple[State, State]:
    """Return the two states of an index `[x, y]`."""
    if not isinstance(pair, tuple) or len(pair) != 2:
        raise UnknownState(f"index with two states, as in [x, y], not with {brief(pair)}")
    return pair


def _exported(values: Iterable[Any]) -> Iterator[Number]:
    """Export each object once: the solver gives the same one for states that are alike."""
    # Each object is kept, so that no later one takes its id.
    known: dict[int, tuple[Number, Any]] = {}
    for value in values:
        if (key := id(value)) not in known:
            known[key] = export(value), value
        yield known[key][0]


def _is_same(ours: Number, theirs: Any) -> bool:
    """sympy's `==` compares the forms of two formulas, and not their values."""
    if ours == theirs:
        return True
    are_formulas = all(getattr(x, "free_symbols", None) for x in (ours, theirs))
    return are_formulas and is_identity(ours, theirs)


class _Values(ValuesView[Number]):
    _mapping: "_Result[Any]"

    def __iter__(self) -> Iterator[Number]:
        return map(export, self._mapping._in_order())


class _Items(ItemsView[Key, Number]):
    _mapping: "_Result[Key]"

    def __iter__(self) -> Iterator[tuple[Key, Number]]:
        return zip(self._mapping, self._mapping.values())


class _Result(Mapping[Key, Number]):
    """A mapping that reads its values in order, without looking up each key."""

    _AS_LIST = "to_list"

    @abstractmethod
    def _in_order(self) -> Iterable[Any]: ...

    def __eq__(self, other: object) -> bool:
        if isinstance(other, list | tuple) or getattr(other, "is_Matrix", False):
            way = "to_sympy" if hasattr(other, "is_Matrix") else self._AS_LIST
            raise Incomparable(
                f"this result is indexed by states, and {brief(other)} by position",
                f"Compare its .{way}() instead",
            )
        if not isinstance(other, Mapping):
            return NotImplemented
        theirs = dict(other.items())
        return len(self) == len(theirs) and all(
            key in theirs and _is_same(value, theirs[key]) for key, value in self.items()
        )

    def values(self) -> ValuesView[Number]:
        return _Values(self)

    def items(self) -> ItemsView[Key, Number]:
        return _Items(self)


class Vector(_Result[State]):
    """A read-only mapping from every state to its value.

    >>> pi = em.stationary(em.families.ehrenfest(2))
    >>> pi[1], list(pi)
    (Fraction(1, 2), [0, 1, 2])
    """

    # What the values are, for a heading. The function that returns the vector fills it in.
    heading = "value"

    def __init__(self, space: StateSpace, values: Sequence[Scalar | Number]) -> None:
        self._space = space
        self._values = values

    def __getitem__(self, state: State) -> Number:
        return export(self._values[self._space.position(state)])

    def _in_order(self) -> Iterable[Any]:
        values = self._values
        try:
            return _exported(iter(values)) if type(values) in (list, OneOrAll) else iter(values)
        except TooLarge:
            # The fractions are out of reach, but each may still have its digits.
            return [values[i] for i in range(len(values))]

    def __contains__(self, state: object) -> bool:
        return state in self._space

    def __iter__(self) -> Iterator[State]:
        return iter(self._space.states)

    def __len__(self) -> int:
        return len(self._space)

    def __repr__(self) -> str:
        return _dict_repr(self.items(), len(self))

    def _repr_latex_(self) -> str:
        return math_mapping(self, ("state", self.heading))

    _repr_pretty_ = pretty_mapping

    def __reduce__(self) -> tuple[Any, ...]:
        return Vector, (self._space, self.to_list())

    def to_list(self) -> list[Number]:
        """Return the values in the order of the states."""
        return list(self.values())

    def to_sympy(self) -> "sympy.ImmutableMatrix":
        """Return the values as a sympy matrix of one row."""
        return _to_sympy([self.to_list()])

    def to_numpy(self) -> "NDArray[np.float64]":
        """Return the nearest floats."""
        # Read one by one, long fractions give their digits first.
        values = self._values
        return _to_array([float(export(values[i])) for i in range(len(values))], float)

    # Without these, numpy and sympy would take the keys for the entries.
    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self.to_numpy() if dtype == "float64" else _to_array(self.to_list(), dtype)

    _sympy_ = to_sympy


class Matrix(_Result[tuple[State, State]]):
    """A read-only matrix, indexed by two states as `m[x, y]`.

    >>> times = em.hitting_time_matrix(em.families.cycle(4))
    >>> times[0, 2], times.row(0)[1]
    (Fraction(4, 1), Fraction(3, 1))
    """

    _AS_LIST = "to_lists"

    def __init__(
        self,
        row_space: StateSpace,
        column_space: StateSpace,
        rows: Sequence[Sequence[Scalar | Number]],
    ) -> None:
        self._row_space = row_space
        self._column_space = column_space
        self._rows = rows

    @property
    def row_states(self) -> tuple[State, ...]:
        """The states that index the rows."""
        return self._row_space.states

    @property
    def column_states(self) -> tuple[State, ...]:
        """The states that index the columns."""
        return self._column_space.states

    def __getitem__(self, pair: tuple[State, State]) -> Number:
        x, y = split_pair(pair)
        return export(self._rows[self._row_space.position(x)][self._column_space.position(y)])

    def _in_order(self) -> Iterable[Any]:
        return chain.from_iterable(self._rows)

    def __iter__(self) -> Iterator[tuple[State, State]]:
        return product(self.row_states, self.column_states)

    def __len__(self) -> int:
        return len(self._row_space) * len(self._column_space)

    def __repr__(self) -> str:
        return _dict_repr(((x, self.row(x)) for x in self.row_states), len(self._row_space), ",\n ")

    def _repr_latex_(self) -> str:
        return math_matrix(self, self.row_states, self.column_states)

    _repr_pretty_ = pretty_mapping

    def __reduce__(self) -> tuple[Any, ...]:
        return Matrix, (self._row_space, self._column_space, self.to_lists())

    def row(self, state: State) -> Vector:
        """Return the row of one state."""
        return Vector(self._column_space, self._rows[self._row_space.position(state)])

    def column(self, state: State) -> Vector:
        """Return the column of one state."""
        j = self._column_space.position(state)
        return Vector(self._row_space, [self._rows[i][j] for i in range(len(self._rows))])

    def to_lists(self) -> list[list[Number]]:
        """Return the rows as lists, in the order of the states."""
        return [[x if type(x) is Rational else export(x) for x in row] for row in self._rows]

    def to_sympy(self) -> "sympy.ImmutableMatrix":
        """Return the entries as a sympy matrix."""
        return _to_sympy(self.to_lists())

    def to_numpy(self) -> "NDArray[np.float64]":
        """Return the nearest floats."""
        return _to_array(self.to_lists(), float)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return _to_array(self.to_lists(), dtype)

    _sympy_ = to_sympy


def worked_out(result: Key) -> Key:
    """Find now the fractions that a result has put off, so that any refusal comes now too."""
    if isinstance(result, Vector):
        iter(result._values)
    elif isinstance(result, Rational):
        result.as_integer_ratio()
    return result
