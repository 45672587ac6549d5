"""Chains as square tables: reading one from its cells, and writing one as CSV."""

import csv
import io
import re
from collections.abc import Iterator
from functools import cache, partial
from typing import Literal

from flint import fmpq

from exactmix import budget
from exactmix.chain.core import Chain
from exactmix.chain.space import StateSpace
from exactmix.errors import InvalidInput, brief
from exactmix.files.cells import (
    COLUMNS,
    COUNTS,
    Reading,
    decimal_marks,
    read_cell,
    settle,
    transition_matrix,
)
from exactmix.files.grids import Grid
from exactmix.files.layout import Layout, find_layout, is_default, matching
from exactmix.numbers.scalars import Scalar
from exactmix.numbers.symbolic.functions import RationalFunction

# A spreadsheet runs a cell that starts with one of = + - @, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*(?![-+][0-9]+\Z)[-=+@]")
# The serial numbers that a spreadsheet gives to the days of 2000 to 2060.
_DATE_SERIALS = range(36526, 58807)


def read_matrix(grid: Grid, counts: bool, columns: bool) -> Chain:
    """Read a table of probabilities or counts, with or without labels."""
    layout = find_layout(grid.lines, counts)
    space, order = _states(layout)
    filled = sum(len(x.cells) - x.cells.count("0") - x.cells.count("") for x in layout.body)
    budget.require("reading this table", memory=200 * filled)
    cells = (cell for line in layout.body for cell in line.cells)
    read = cache(partial(read_cell, marks=decimal_marks(cells, grid.delimiter) if counts else ".,"))
    readings: list[dict[int, Reading]] = [{} for _ in order]
    for i, line in enumerate(layout.body):
        for j, cell in zip(order, line.cells):
            if cell in ("", "0"):
                continue
            try:
                reading = read(cell)
                if counts and isinstance(reading[0], RationalFunction):
                    raise InvalidInput(f"a count must be a number, not {brief(cell)}")
            except InvalidInput as error:
                place = f"line {line.number}, column {brief(space.states[j])}"
                raise InvalidInput(f"{place}: {error}") from None
            if reading[0]:
                readings[j if columns else i][i if columns else j] = reading
    rows = [dict(zip(row, settle(list(row.values()), counts))) for row in readings]
    way_out = partial(_way_out, readings, columns)
    matrix = transition_matrix(rows, space.states, counts, way_out, "column" if columns else "row")
    return Chain.assemble(space, matrix)


def _states(layout: Layout) -> tuple[StateSpace, list[int]]:
    """The states in the order of the rows, and the state of each column."""
    rows, columns = layout.row_labels, layout.column_labels
    order = list(range(len(layout.body)))
    if rows and columns:
        StateSpace.checked(rows), StateSpace.checked(columns)
        if (matched := matching(rows, columns)) is not None:
            order = matched
        elif is_default(rows) and not is_default(columns):
            rows = columns
        elif not is_default(columns):
            stray = next(
                label for label in (*columns, *rows) if (label in rows) != (label in columns)
            )
            raise InvalidInput(f"the label {brief(stray)} is not on both a row and a column")
    labels = rows or columns
    if labels is None:
        return StateSpace(order), order
    return StateSpace.checked(
        [x[1:] if x[0] == "'" and _FORMULA.match(x) else x for x in labels]
    ), order


def _way_out(readings: list[dict[int, Reading]], columns: bool) -> str:
    crosswise: list[list[Reading]] = [[] for _ in readings]
    for row in readings:
        for j, reading in row.items():
            crosswise[j].append(reading)
    if all(sum(settle(line)) == 1 for line in crosswise):
        if columns:
            return f"The rows add up to 1, so leave out {COLUMNS}"
        return f"The columns add up to 1, so give {COLUMNS}"
    values = [value for line in crosswise for value, _ in line if isinstance(value, fmpq)]
    large = [value for value in values if value > 1]
    if large and all(value.q == 1 and int(value) in _DATE_SERIALS for value in large):
        return (
            f"{large[0]} may be a fraction that a spreadsheet turned into a date; "
            f"for a table of counts, give {COUNTS}"
        )
    return ""


def write_matrix(chain: Chain, delimiter: str) -> str:
    """Write the transition matrix with the states as labels on both sides."""
    matrix = chain.matrix
    budget.require(f"a table of {matrix.size:,} states", memory=6 * matrix.size**2, hint="Use JSON")
    labels = list(_labels(chain))
    # Quotes keep a label from passing for a delimiter or a comment.
    needs_quotes = any(re.search(r"[\t;|,#]", label) for label in labels)
    text = io.StringIO()
    quoting: Literal[0, 1] = csv.QUOTE_ALL if needs_quotes else csv.QUOTE_MINIMAL
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n", quoting=quoting)
    writer.writerow(["state", *labels])
    for i, label in enumerate(labels):
        cells = ["0"] * matrix.size
        for j, entry in matrix.row(i):
            cells[j] = _entry_text(entry)
        writer.writerow([label, *cells])
    return text.getvalue()


def _labels(chain: Chain) -> Iterator[str]:
    seen: dict[str, object] = {}
    for state in chain.states:
        label = str(state)
        if seen.setdefault(label, state) is not state:
            raise InvalidInput(
                f"the states {brief(seen[label])} and {brief(state)} have the same text; use JSON"
            )
        if not label or label != label.strip() or not label.isprintable():
            raise InvalidInput(f"a table cannot keep the state {brief(state)}; use JSON")
        yield "'" + label if _FORMULA.match(label) else label


def _entry_text(entry: Scalar) -> str:
    text = str(entry)
    generators = entry.generators if isinstance(entry, RationalFunction) else []
    if not all(each.kind == "free" and each.name.isidentifier() for each in generators):
        raise InvalidInput(f"a table cannot keep the entry {brief(entry)}; use JSON")
    return f"({text})" if text.startswith("-") else text
