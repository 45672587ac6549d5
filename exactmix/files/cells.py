"""Numbers as files spell them, and rows of them as a transition matrix."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence

from flint import fmpq

from exactmix.chain.space import State
from exactmix.chain.validation import check_stochastic, normalised
from exactmix.errors import InvalidInput, brief
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.rational import from_fmpq
from exactmix.numbers.reading import read_scalar, typed_value
from exactmix.numbers.scalars import Scalar, show, sign

# Messages name an option both as Python and as the command line spell it.
COUNTS = "counts=True (--counts)"
COLUMNS = "columns=True (--columns)"

# The value as written, and the value meant if it is a printed float (None where that is unclear).
Reading = tuple[Scalar, Scalar | None]

_DECIMAL = re.compile(r"([-+]?([0-9]*\.[0-9]*)(?:[eE][-+]?[0-9]{1,3})?)\s*%?")
_NUMPY_DEFAULT = re.compile(r"-?[0-9]\.[0-9]{18}e[-+][0-9]{2,3}")
_MONTH = "jan|feb|m[aä]r|mrz|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz]"
_DATE = re.compile(
    rf"[0-9]{{1,4}}([-/.])[0-9]{{1,2}}\1[0-9]{{1,4}}([ T][0-9:.]+( ?[ap]m)?)?"
    rf"|[0-9]{{1,2}}[-/. ]+({_MONTH})[a-z]*\.?([-/, ]+[0-9]+)?"
    rf"|({_MONTH})[a-z]*[-/. ]+[0-9]{{1,4}}([-/, ]+[0-9]+)?",
    re.IGNORECASE,
)
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([\s',.])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)[.,][0-9]+)?")
_ONE_GROUP = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_ONE_MARK = re.compile(r"[0-9]*([.,])[0-9]+")
_DECIMAL_COMMA = re.compile(r"(?<![\w,.])([0-9]*),(?=[0-9])")
_MIXED_FRACTION = re.compile(r"([0-9]+) +([0-9]+/[0-9]+)")
_DASHES = ("", "-", "\N{EN DASH}", "\N{EM DASH}")


def read_number(text: str) -> Reading:
    """Read a number or an expression, and the number behind it if it is a printed float."""
    written = read_scalar(text)
    match = _DECIMAL.fullmatch(text)
    if match is None:
        return written, written
    digits = len(match[2].replace(".", "").lstrip("0"))
    if not (15 <= digits <= 17 or _NUMPY_DEFAULT.fullmatch(text)):
        return written, written
    if not 1e-300 < abs(float(match[1])) < 1e300:
        return written, None
    return written, typed_value(repr(float(from_fmpq(written))))


def decimal_marks(cells: Iterable[str], delimiter: str) -> str:
    """Which of the point and the comma are sure to mark decimals among these counts or weights."""
    clear = (_ONE_MARK.fullmatch(cell) for cell in set(cells) if not _ONE_GROUP.fullmatch(cell))
    marks = {match[1] for match in clear if match}
    # Only a locale with decimal commas puts points between thousands, and it has these delimiters.
    return "".join(marks if delimiter in (";", "\t") else marks | {"."})


def read_cell(text: str, marks: str = ".,") -> Reading:
    """Read a cell of a table, as a spreadsheet or a person may have written it.

    `marks` are those that cannot separate thousands. Among probabilities, neither can.
    """
    plain = text.removeprefix("'").removeprefix("=").strip('"').strip()
    if plain in _DASHES:
        return fmpq(), fmpq()
    if _DATE.fullmatch(plain):
        raise InvalidInput(
            f"{brief(text)} is a date. A spreadsheet turns a fraction such as 1/2 into a date; "
            "type =1/2, or format the cells as text first"
        )
    if _ONE_GROUP.fullmatch(plain):
        if plain[-4] not in marks:
            raise InvalidInput(
                f"{brief(text)} may be a decimal or have a thousands separator; write it without "
                "the separator, or with one more decimal place"
            )
    elif grouped := _GROUPED.fullmatch(plain):
        plain = plain.replace(grouped[1], "")
    elif mixed := _MIXED_FRACTION.fullmatch(plain):
        plain = f"{mixed[1]}+{mixed[2]}"
    elif len(plain) == 1 and unicodedata.decomposition(plain).startswith("<fraction>"):
        plain = unicodedata.normalize("NFKC", plain).replace("\N{FRACTION SLASH}", "/")
    reading = read_number(_DECIMAL_COMMA.sub(r"\1.", plain))
    if text.startswith("=") and re.search(r"\b[A-Z]+[0-9]+\b", plain):
        raise InvalidInput(
            f"the formula {brief(text)} has no stored value; save it from a spreadsheet"
        )
    return reading


def settle(readings: Sequence[Reading], counts: bool = False) -> list[Scalar]:
    """Choose the values of one row: the numbers behind its printed floats, if they fit."""
    written = [value for value, _ in readings]
    if all(value is meant for value, meant in readings):
        return written
    typed = [meant for _, meant in readings if meant is not None]
    return typed if len(typed) == len(written) and (counts or sum(typed) == 1) else written


def transition_matrix(
    rows: Sequence[Mapping[int, Scalar]],
    states: Sequence[State],
    counts: bool,
    way_out: Callable[[], str] = str,
    line: str = "row",
) -> SparseMatrix:
    """Check the rows of a file. An error names the option that would read them."""
    if counts:
        return normalised(rows, states)
    for state, row in zip(states, rows):
        total = sum(row.values(), fmpq())
        if total != 1 and total != 0 and -1 not in map(sign, row.values()):
            advice = way_out() or f"To divide each {line} by its sum, give {COUNTS}"
            raise InvalidInput(
                f"the {line} of state {brief(state)} adds up to {show(total)}, not 1. {advice}"
            )
    return check_stochastic(SparseMatrix.from_rows(rows), states)
