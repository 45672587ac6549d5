"""Finding the square matrix in a table, among its labels, titles and notes."""

import re
import unicodedata
from collections.abc import Sequence
from statistics import mode
from typing import NamedTuple

from exactmix.errors import InvalidInput, brief
from exactmix.files.cells import read_cell, settle
from exactmix.files.grids import Line

_NUMBER = re.compile(r"['=]?[-+]?(?=[.,]?[0-9])[0-9.,/\s]+([eE][-+]?[0-9]+)?\s*%?")
_TOTAL = re.compile(r"((row|column|col|grand)[ _.]?)?(totals?|sums?|summe|all)", re.IGNORECASE)
_DIRECTION = re.compile(r"^(from|to)[ _:]+")
_WORD = re.compile(r"[^\W\d]\w*")
_COMPLEMENT = re.compile(r"1 ?- ?[^\W\d]")
_MOST_TITLE_LINES = 12


class Layout(NamedTuple):
    """A square of cells, with the labels of its rows and of its columns where it has them."""

    body: list[Line]
    row_labels: list[str] | None
    column_labels: list[str] | None


def find_layout(lines: list[Line], counts: bool) -> Layout:
    """Locate the matrix, or say why the table holds none."""
    if len(lines) > 2:
        lines = [line for line in lines if not _is_note(line)]
    if not lines:
        raise InvalidInput("there is no matrix, only text")
    widest = max(line.width for line in lines)
    for start, line in enumerate(lines[:_MOST_TITLE_LINES]):
        table = _without_totals(_without_remarks(_without_margin(lines[start:])), counts)
        layout = _layout(table, counts)
        if layout and all(len(row.cells) == len(layout.body) for row in layout.body):
            return layout
        if not _is_title(line, lines[start + 1 :], widest):
            break
    raise _not_square(_without_margin(lines))


def matching(rows: Sequence[str], columns: Sequence[str]) -> list[int] | None:
    """For each column, the row that bears its label, if the two sets of labels agree."""
    for simplify in (str, _as_people_vary, _as_in_r):
        places = {simplify(label): i for i, label in enumerate(rows)}
        order = [places.get(simplify(label), -1) for label in columns]
        if "" not in places and sorted(order) == list(range(len(rows))):
            return order
    return None


def is_default(labels: Sequence[str]) -> bool:
    """Whether labels only count the rows or columns, as those of pandas and R do."""
    return any(
        all(label == form.format(k) for k, label in enumerate(labels, first))
        for form, first in (
            ("{}", 0),
            ("{}", 1),
            ("V{}", 1),
            ("X{}", 1),
            ("[{},]", 1),
            ("[,{}]", 1),
        )
    )


def _as_people_vary(label: str) -> str:
    return _DIRECTION.sub("", unicodedata.normalize("NFKC", label).casefold())


def _as_in_r(label: str) -> str:
    """R's data frames turn the column label "1 a" into "X1.a"."""
    return re.sub(r"\W", ".", re.sub(r"^X(?=[0-9.])", "", label))


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _is_note(line: Line) -> bool:
    filled = len(line.cells) - line.cells.count("")
    return filled == 1 and not _is_number(cell := line.cells[line.width - 1]) and _has_words(cell)


def _has_words(cell: str) -> bool:
    """Whether a cell is prose or a rule, and not a mistyped number that deserves its own error."""
    return not cell[0].isdigit() or " " in cell


def _is_title(line: Line, rest: list[Line], widest: int) -> bool:
    filled = [cell for cell in line.cells if cell]
    if _is_number(filled[0]) or len({row.cells[0] for row in rest}.intersection(filled)) > 1:
        return False
    return line.width != widest or not any(map(_is_number, filled))


def _are_names(cells: Sequence[str]) -> bool:
    return all(map(_is_text, cells))


def _adds_up_to_one(cells: Sequence[str]) -> bool:
    try:
        return bool(sum(settle([read_cell(cell) for cell in cells if cell not in ("", "0")])) == 1)
    except InvalidInput:
        return False


def _without_margin(lines: list[Line]) -> list[Line]:
    """Drop empty columns on the left, unless they may be states that nothing leads to."""
    margin = min(next(k for k, cell in enumerate(line.cells) if cell) for line in lines)
    if margin and not any(map(_is_text, lines[0].cells[margin:])):
        margin = min(margin, max(line.width for line in lines) - len(lines))
    return [Line(x.number, x.cells[margin:]) for x in lines] if margin > 0 else lines


def _is_text(cell: str) -> bool:
    return bool(cell) and not _is_number(cell)


def _without_remarks(lines: list[Line]) -> list[Line]:
    """Where one column repeats the headings, put it first, and drop other columns of text."""
    header, *rest = lines
    if len(rest) < 2 or any(len(line.cells) < header.width for line in rest):
        return lines
    top = header.cells[: header.width]
    for k in (k for k, cell in enumerate(rest[0].cells[: len(top)]) if _is_text(cell)):
        labels = {line.cells[k] for line in rest}
        if len(labels) == len(rest) and labels.issubset(top[:k] + top[k + 1 :]):
            kept = [
                j
                for j, heading in enumerate(top)
                if j != k and (heading in labels or any(_is_number(x.cells[j]) for x in rest))
            ]
            return [
                Line(x.number, [x.cells[j] for j in (k, *kept)] + x.cells[len(top) :])
                for x in lines
            ]
    return lines


def _without_totals(lines: list[Line], counts: bool) -> list[Line]:
    """Drop a last column and a last row that are headed Total, Sum or the like."""
    header, last = lines[0], max(line.width for line in lines) - 1
    if header.width - 1 == last > 1 and _TOTAL.fullmatch(header.cells[last]):
        rows = [line for line in lines[1:] if not _TOTAL.fullmatch(line.cells[0])]
        has_own_row = any(line.cells[0] == header.cells[last] for line in lines[1:])
        if not has_own_row or all(
            _ends_in_total(line.cells[1 : last + 1], counts) for line in rows
        ):
            lines = [Line(line.number, line.cells[:last]) for line in lines]
    label = lines[-1].cells[0]
    if len(lines) > 2 and _TOTAL.fullmatch(label) and label not in lines[0].cells:
        return lines[:-1]
    return lines


def _ends_in_total(cells: list[str], counts: bool) -> bool:
    try:
        *parts, total = settle([read_cell(cell) for cell in cells], counts=True)
    except ValueError:
        return False
    return bool(sum(parts) == total and (counts or total == 1))


def _layout(lines: list[Line], counts: bool) -> Layout | None:
    """Read the whole of these lines as a matrix with labels on two sides, on one or on none."""
    header, *rest = lines
    size, width = len(lines), max(line.width for line in lines)
    top, side = header.cells[: header.width], [line.cells[0] for line in lines]
    if not top:
        return None
    is_square = width <= size <= max(len(line.cells) for line in lines)
    # Numbers that might be labels are entries if they make a transition matrix.
    is_doubtful = not _is_number(top[0]) or width < size
    if is_square and is_doubtful and all(_adds_up_to_one(line.cells) for line in lines):
        return Layout(_cut(lines, 0, size), None, None)
    if rest and width == size == len(top) and _has_two_margins(lines, top[0], top[1:], counts):
        return Layout(_cut(rest, 1, size), side[1:], top[1:])
    # R leaves out the corner cell, and so does any table that is aligned with spaces.
    lacks_corner = width == size == len(top) + 1 and (len(header.cells) < size or _are_names(top))
    if rest and lacks_corner and _has_two_margins(lines, None, top, counts):
        return Layout(_cut(rest, 1, size), side[1:], top)
    if rest and width == len(top) == size - 1 and (is_default(top) or _is_header(top, rest)):
        return Layout(_cut(rest, 0, width), None, top)
    has_room = width <= size + 1 and all(len(line.cells) > size for line in lines)
    if has_room and (_is_header(side, lines, 1) or (width > size and is_default(side))):
        return Layout(_cut(lines, 1, size + 1), side, None)
    has_names = _is_header(top[1:], rest, 1) or (width < size and _are_names(side))
    if is_square and (_is_number(top[0]) or not has_names):
        return Layout(_cut(lines, 0, size), None, None)
    return None


def _is_header(labels: list[str], body: list[Line], skipped: int = 0) -> bool:
    """Whether cells are names, and not expressions in the parameters of the body."""
    if not labels or not _are_names(labels):
        return False
    if _adds_up_to_one(labels) or any(map(_COMPLEMENT.match, labels)):
        return False
    entries = filter(_is_text, {cell for line in body for cell in line.cells[skipped:]})
    return set(_WORD.findall(" ".join(labels))).isdisjoint(_WORD.findall(" ".join(entries)))


def _has_two_margins(lines: list[Line], corner: str | None, top: list[str], counts: bool) -> bool:
    """Whether the first row and column of a square table are labels."""
    if _is_number(corner or ""):
        return False
    side = [line.cells[0] for line in lines[1:]]
    # Counts have no sum to go by, and an empty corner may be one more of the empty cells.
    may_be_count = counts and corner == "" and not _are_names(top)
    may_be_count = may_be_count and any("" in line.cells[1 : len(lines)] for line in lines[1:])
    if matching(side, top) is None:
        top_named, side_named = (is_default(x) or _is_header(x, lines[1:], 1) for x in (top, side))
        is_likely = side_named or (not corner and _are_names(top) and all(side))
        return top_named and is_likely and not may_be_count
    if may_be_count:
        raise InvalidInput(
            f"line {lines[0].number} may hold labels, or the counts of a symmetric matrix; put "
            "the word state in its first cell for labels, or 0 for counts"
        )
    return True


def _cut(lines: list[Line], start: int, end: int) -> list[Line]:
    return [Line(line.number, line.cells[start:end]) for line in lines]


def _not_square(lines: list[Line]) -> InvalidInput:
    header, *rest = lines
    top, side = [x for x in header.cells[1:] if x], [line.cells[0] for line in rest]
    if _are_names(top) and set(top) & set(side):
        for line in (line for line in rest if not line.cells[0]):
            return InvalidInput(f"line {line.number} has no label")
        for label in (label for label in top if label not in side):
            return InvalidInput(
                f"the state {brief(label)} has a column, but its row is missing or empty"
            )
        for label in (label for label in side if label not in top):
            return InvalidInput(f"the state {brief(label)} has a row but no column")
    usual = mode(len(line.cells) for line in lines)
    for line in rest:
        if line.width > usual or len(line.cells) < usual:
            return InvalidInput(
                f"the matrix is ragged: line {line.number} has {len(line.cells)} cells, not {usual}"
            )
    width = max(line.width for line in lines)
    message = f"the matrix is not square: the table is {len(lines)} by {width}"
    if width in (2, 3) and len(lines) > width:
        message += (
            '. For a list of edges, give format="edges" or "directed-edges" (--file-format edges)'
        )
    return InvalidInput(message)
