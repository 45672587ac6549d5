"""Reading the rows of a square matrix from the containers that users keep one in."""

from collections.abc import Iterable, Mapping, Set
from typing import Any

from exactmix import budget
from exactmix.chain.results import Matrix
from exactmix.chain.space import State, StateSpace
from exactmix.errors import InvalidInput, brief
from exactmix.linalg.sparse import Row
from exactmix.numbers.reading import read_scalar
from exactmix.numbers.scalars import Scalar

Cells = Iterable[tuple[int, Any]]


def read_entry(value: Any, x: State, y: State, weight: bool = False) -> Scalar | int:
    """Read the entry from x to y. An error says where it stands."""
    try:
        return value if type(value) is int else read_scalar(value, weight)
    except InvalidInput as error:
        raise InvalidInput(f"the entry from {brief(x)} to {brief(y)}: {error}") from None


def is_graph(value: object) -> bool:
    """Say whether a value is a networkx graph, without importing networkx."""
    return hasattr(value, "is_multigraph")


def read_rows(
    matrix: Any, states: Any = None, weight: bool = False
) -> tuple[StateSpace, list[Row]]:
    """Read a square matrix into its states and the non-zero entries of each row."""
    if is_graph(matrix):
        raise InvalidInput("this is a graph, not a matrix; use Chain.from_graph(graph)")
    if isinstance(matrix, Matrix):
        matrix = {x: matrix.row(x) for x in matrix.row_states}
    if isinstance(matrix, Mapping) and not hasattr(matrix, "tocsr"):
        space, cells = _mapping_cells(matrix, states)
    elif hasattr(matrix, "iloc") and hasattr(matrix, "columns"):
        space, cells = _frame_cells(matrix, states)
    else:
        cells = _positional_cells(matrix)
        space = _space_of_size(len(cells), states)
    if not cells:
        raise InvalidInput("the matrix is empty; a chain needs at least one state")
    names = space.states
    return space, [
        {
            j: entry
            for j, value in row
            if not (type(value) is str and value == "0")
            if (entry := value if type(value) is int else read_entry(value, x, names[j], weight))
            != 0
        }
        for x, row in zip(names, cells)
    ]


def _space_of_size(size: int, states: Any) -> StateSpace:
    space = StateSpace(range(size)) if states is None else StateSpace.checked(states)
    if len(space) != size:
        raise InvalidInput(f"{len(space)} states are given for a matrix of {size} rows")
    return space


def _reordered_space(names: Any, states: Any) -> StateSpace:
    """Return the states that name the rows, in the order that `states` asks for."""
    space = StateSpace.checked(names)
    if states is None:
        return space
    ordered = _space_of_size(len(space), states)
    for state in ordered.states:
        if state not in space:
            raise InvalidInput(f"the state {brief(state)} has no row in the matrix")
    return ordered


def _mapping_cells(matrix: Mapping[State, Any], states: Any) -> tuple[StateSpace, list[Cells]]:
    space = _reordered_space(list(matrix), states)
    cells: list[Cells] = []
    for x in space.states:
        row = matrix[x]
        if not hasattr(row, "items"):
            raise InvalidInput(
                f"the row of {brief(x)} must map next states to probabilities, not be {brief(row)}"
            )
        for y, _ in row.items():
            if y not in space:
                raise InvalidInput(
                    f"the row of {brief(x)} leads to the unknown state {brief(y)}, which has no "
                    f"row; if it is absorbing, give it the row {{{brief(y)}: 1}}"
                )
        cells.append([(space.index[y], value) for y, value in row.items()])
    return space, cells


def _frame_cells(frame: Any, states: Any) -> tuple[StateSpace, list[Cells]]:
    """Read a pandas frame, matching columns to rows by label."""
    _require_square(frame.shape)
    rows, columns = frame.index.tolist(), frame.columns.tolist()
    unlabelled = list(range(len(rows)))
    # A frame read from CSV has numbers as row labels and their text as column labels.
    if set(rows) != set(columns) and sorted(map(str, rows)) == sorted(map(str, columns)):
        by_text = {str(label): label for label in rows}
        columns = [by_text[str(label)] for label in columns]
    if set(rows) != set(columns):
        if unlabelled not in (rows, columns):
            stray = next(iter(set(rows) ^ set(columns)))
            raise InvalidInput(f"the label {brief(stray)} is not on both a row and a column")
        rows = columns = columns if rows == unlabelled else rows
    if rows == columns == unlabelled and states is not None:
        rows = columns = _space_of_size(len(rows), states).states
    space = _reordered_space(rows, states)
    StateSpace.checked(columns)
    cells: list[list[tuple[int, Any]]] = [[] for _ in rows]
    for k, y in enumerate(columns):
        # Column by column, so that each keeps its own dtype.
        for i, value in _cells_of(frame.iloc[:, k].to_numpy()):
            cells[space.index[rows[i]]].append((space.index[y], value))
    return space, list(cells)


def _require_square(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InvalidInput(f"the matrix must be square, and its shape is {shape}")
    budget.require("this matrix", states=shape[0])


def _python_values(array: Any) -> list[Any]:
    # A short float keeps its type, because its shortest decimal depends on its precision.
    return list(array) if array.dtype.kind == "f" and array.itemsize != 8 else array.tolist()


def _cells_of(array: Any) -> Cells:
    """Return the entries of a numpy vector with their places, less the zeros if it is numeric."""
    if array.dtype.kind not in "biuf":
        return enumerate(array)
    [places] = array.nonzero()
    return zip(places.tolist(), _python_values(array[places]))


def _positional_cells(matrix: Any) -> list[Cells]:
    if hasattr(matrix, "tocsr"):
        _require_square(matrix.shape)
        sparse = matrix.tocsr(copy=True)
        sparse.sum_duplicates()
        cells = list(zip(sparse.indices.tolist(), _python_values(sparse.data)))
        return [cells[a:b] for a, b in zip(sparse.indptr, sparse.indptr[1:])]
    if hasattr(matrix, "dtype") and matrix.dtype.kind in "biuf":
        import numpy as np

        _require_square(matrix.shape)
        if np.ma.is_masked(matrix):
            raise InvalidInput("the matrix has masked entries; fill them first")
        return [_cells_of(row) for row in np.asarray(matrix)]
    if hasattr(matrix, "todok") and hasattr(matrix, "free_symbols"):
        _require_square(matrix.shape)
        entries: list[list[tuple[int, Any]]] = [[] for _ in range(matrix.rows)]
        for (i, j), value in matrix.todok().items():
            entries[i].append((j, value))
        return list(entries)
    rows = _listed(matrix.tolist() if hasattr(matrix, "tolist") else matrix, "the matrix", "rows")
    rows = [_listed(row, f"row {i}", "numbers") for i, row in enumerate(rows)]
    for i, row in enumerate(rows):
        if len(row) != len(rows):
            shape = "ragged" if len(set(map(len, rows))) > 1 else "not square"
            raise InvalidInput(
                f"the matrix is {shape}: it has {len(rows)} rows, and row {i} has length {len(row)}"
            )
    return [enumerate(row) for row in rows]


def _listed(values: Any, name: str, contents: str) -> list[Any]:
    if isinstance(values, str | bytes | Set | Mapping) or not isinstance(values, Iterable):
        raise InvalidInput(f"{name} must be a list of {contents}, not {brief(values)}")
    return budget.collect(values, name)
