"""Random walks on graphs given as edge lists or in graph6."""

import re
from functools import cache, partial

from flint import fmpq

from exactmix import budget
from exactmix.chain.core import Chain
from exactmix.chain.space import State, StateSpace
from exactmix.errors import InvalidInput, brief
from exactmix.files.cells import decimal_marks, read_cell
from exactmix.files.graph6 import HEADER, Graph6Line
from exactmix.files.grids import Line, split_text
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.scalars import Scalar, show, sign

_COMMENT = re.compile(r"\s*[#%]")
_TRAILING_COMMENT = re.compile(r"[ \t]#[ \t].*")
# networkx writes the data of an edge as a Python dict.
_DATA = re.compile(r"\{.*\}[ \t]*$", re.MULTILINE)
_WEIGHT = re.compile(
    r"""['"]weight['"]: *(?:Fraction\((\d+), (\d+)\)|(?:np\.\w+\()?'?([^,'})]*))"""
)
_HEADINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(source|src|from|origin|tail)([ _]?(id|node|state|vertex))?|(node|vertex)[ _]?[1a]",
        r"(target|dst|dest\w*|to|head)([ _]?(id|node|state|vertex))?|(node|vertex)[ _]?[2b]",
        r"weights?|w|prob|probability|p|counts?|n|freq|frequency|conductance|value",
    )
]
_INTEGER = re.compile(r"(0|-?[1-9][0-9]{0,30})(\.0)?")
_MOST_TITLE_LINES = 10


def read_edges(text: str, directed: bool) -> Chain:
    """Read lines of two vertices and an optional weight."""
    grid = split_text(_DATA.sub(_weight_of, _TRAILING_COMMENT.sub("", text)), _COMMENT)
    lines, heading = _below_header(grid.lines)
    if not lines:
        raise InvalidInput("there are no edges")
    marks = decimal_marks((cell for line in lines for cell in line.cells[2:]), grid.delimiter)
    read_weight = cache(partial(_weight, marks=marks))
    names = {name for line in lines for name in line.cells[:2]}
    are_integers = all(map(_INTEGER.fullmatch, names))
    vertex = {name: int(name.removesuffix(".0")) if are_integers else name for name in names}
    index: dict[State, int] = {}
    arcs: dict[tuple[int, int], Scalar] = {}
    for number, cells in lines:
        try:
            x, y, cell, *rest = [*cells, "", ""]
            if any(rest) or not x.strip("-") or not y.strip("-"):
                raise InvalidInput(
                    f"expected two vertices and perhaps a weight, not {brief(cells)}"
                )
            pair = index.setdefault(vertex[x], len(index)), index.setdefault(vertex[y], len(index))
            arcs[pair] = arcs.get(pair, 0) + read_weight(cell)
        except InvalidInput as error:
            raise InvalidInput(f"line {number}: {error}") from None
    budget.require("this graph", states=len(index))
    states = list(index)
    if not directed:
        arcs = _both_ways(arcs, states)
    rows: list[dict[int, Scalar]] = [{} for _ in states]
    for (i, j), weight in arcs.items():
        if weight:
            rows[i][j] = weight
    rows = [row or {i: fmpq(1)} for i, row in enumerate(rows)]
    if heading.lower().startswith("prob"):
        for state, row in zip(states, rows):
            if (total := sum(row.values())) != 1:
                raise InvalidInput(
                    f"the probabilities from {brief(state)} add up to {show(total)}, not 1. To "
                    f"divide them by their sum, call the column weight instead of {heading}"
                )
    return Chain.assemble(StateSpace(states), SparseMatrix.from_rows(rows, normalise=True))


def read_graph6(text: str) -> Chain:
    """Read one graph in graph6."""
    graphs = text.encode(errors="replace").replace(HEADER, b"").split()
    if len(graphs) != 1:
        raise InvalidInput(
            f"the file has {len(graphs)} graphs, not one; read them with em.read_graph6, "
            "or go through them with exactmix search --graph6"
        )
    return Chain.from_graph(Graph6Line(graphs[0], 1).graph())


def _weight_of(data: re.Match[str]) -> str:
    found = _WEIGHT.search(data[0])
    if found is None:
        return ""
    return f"{found[1]}/{found[2]}" if found[1] else found[3].replace(" ", "")


def _below_header(lines: list[Line]) -> tuple[list[Line], str]:
    """The lines of edges, and the heading of their weights. A header picks the columns."""
    for k, header in enumerate(lines[:_MOST_TITLE_LINES]):
        source, target, weight = (
            [j for j, cell in enumerate(header.cells) if heading.fullmatch(cell)][:1]
            for heading in _HEADINGS
        )
        rest = lines[k + 1 :]
        if not (source and target):
            continue
        kept = [
            Line(x.number, [(x.cells[j:] or [""])[0] for j in source + target + weight])
            for x in rest
        ]
        # A vertex may be called source.
        if any(header.cells[j] in line.cells[:2] for line in kept for j in source + target):
            break
        if rest and not weight and header.width == 3 and rest[0].width == 3:
            (other,) = {0, 1, 2}.difference(source, target)
            if rest[0].cells[other][:1].isdigit():
                raise InvalidInput(
                    f"call the column {brief(header.cells[other])} weight, or remove it"
                )
        return kept, header.cells[weight[0]] if weight else ""
    is_numbered = [all(map(_INTEGER.fullmatch, line.cells[:2])) for line in lines]
    if len(lines) > 1 and all(is_numbered[1:]) and all(x[:1].isalpha() for x in lines[0].cells):
        return lines[1:], ""
    return lines, ""


def _weight(text: str, marks: str) -> Scalar:
    written, meant = read_cell(text or "1", marks)
    if sign(written) == -1:
        raise InvalidInput(f"the weight {brief(text)} is negative")
    return written if meant is None else meant


def _both_ways(
    arcs: dict[tuple[int, int], Scalar], states: list[State]
) -> dict[tuple[int, int], Scalar]:
    """Each edge is listed once, or else every edge is listed in both directions alike."""
    backwards = {(j, i): weight for (i, j), weight in arcs.items()}
    twice = next(((i, j) for i, j in arcs if i != j and (i, j) in backwards), None)
    if twice and arcs != backwards:
        x, y = (brief(states[k]) for k in twice)
        raise InvalidInput(
            f"{x} and {y} are joined in both directions, and the list is not symmetric. For a "
            'directed graph, give format="directed-edges" (--file-format directed-edges)'
        )
    return arcs | backwards
