"""Putting values in for the parameters of a chain."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Any

from exactmix.chain.space import State
from exactmix.chain.validation import check_stochastic
from exactmix.errors import InvalidInput, brief
from exactmix.linalg.sparse import Row, SparseMatrix
from exactmix.numbers.reading import read_scalar
from exactmix.numbers.scalars import Scalar, show
from exactmix.numbers.symbolic.functions import RationalFunction, parameter_names


def read_values(values: Any, known: Collection[str]) -> dict[str, Scalar]:
    """Read a mapping from parameters, by name or by symbol, to numbers or expressions."""
    if not isinstance(values, Mapping):
        raise InvalidInput(f"give values as a mapping such as {{'p': '1/3'}}, not {brief(values)}")
    chosen: dict[str, Scalar] = {}
    for key, value in values.items():
        name: Any = getattr(key, "name", key)
        if name not in known:
            choices = f"the parameters are {', '.join(known)}" if known else "there are none"
            raise InvalidInput(f"unknown parameter {brief(name)}; {choices}")
        if name in chosen:
            raise InvalidInput(f"the parameter {name} is given two values")
        try:
            chosen[name] = read_scalar(value)
        except InvalidInput as error:
            raise InvalidInput(f"the value of {name}: {error}") from None
    return chosen


def rows_at(matrix: SparseMatrix, chosen: Mapping[str, Scalar]) -> list[Row]:
    """Return the rows of a matrix at these values of its parameters, unchecked."""

    @cache
    def at_values(entry: Scalar) -> Scalar:
        return entry.subs(chosen) if isinstance(entry, RationalFunction) else entry

    return [{j: at_values(entry) for j, entry in matrix.row(i)} for i in range(matrix.size)]


def substitute(matrix: SparseMatrix, states: Sequence[State], values: Any) -> SparseMatrix:
    """Return the transition matrix at these values, checked like that of any new chain."""
    chosen = read_values(values, parameter_names(matrix.numerators))
    if not chosen:
        return matrix

    try:
        return check_stochastic(SparseMatrix.from_rows(rows_at(matrix, chosen)), states)
    except InvalidInput as error:
        place = ", ".join(f"{name} = {show(value)}" for name, value in chosen.items())
        raise InvalidInput(f"there is no chain at {place}: {error}") from None
