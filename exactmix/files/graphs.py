"""Random walks on graphs given as edge lists or in graph6."""

import re
from typing import Any

from flint import fmpq

from exactmix import budget
from exactmix.chain.core import Chain
from exactmix.chain.space import StateSpace
from exactmix.errors import InvalidInput, brief
from exactmix.files.cells import read_cell
from exactmix.files.grids import Line, split_text
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.scalars import Scalar, sign

_COMMENT = re.compile(r"\s*[#%]")
_TRAILING_COMMENT = re.compile(r"[ \t]#[ \t].*")
# networkx writes the data of an edge as a Python dict.
_DATA = re.compile(r"\{.*\}[ \t]*$", re.MULTILINE)
_WEIGHT = re.compile(
    r"""['"]weight['"]: *(?:Fraction\((\d+), (\d+)\)|(?:np\.\w+\()?'?([^,'})]*))"""
)
_HEADER = re.compile(
    r"(source|src|from|start|origin|tail|(node|vertex)[ _]?[1a])\w* "
    r"(target|dst|dest|to|end|head|(node|vertex)[ _]?[2b])\w*",
    re.IGNORECASE,
)
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,30}")


def read_edges(text: str, directed: bool) -> Chain:
    """Read lines of two vertices and an optional weight."""
    grid = split_text(_DATA.sub(_weight_of, _TRAILING_COMMENT.sub("", text)), _COMMENT)
    lines = grid.lines
    if len(lines) > 1 and _is_header(lines[0], lines[1:]):
        lines = lines[1:]
    if not lines:
        raise InvalidInput("there are no edges")
    index: dict[str, int] = {}
    arcs: dict[tuple[int, int], Scalar] = {}
    for line in lines:
        if line.width not in (2, 3) or not all(line.cells[:2]):
            raise InvalidInput(
                f"line {line.number} must hold two vertices and, if it has one, a weight; "
                f"it holds {brief(line.cells)}"
            )
        i, j = (index.setdefault(name, len(index)) for name in line.cells[:2])
        arcs[i, j] = arcs.get((i, j), 0) + _weight(line, grid.delimiter)
    budget.require("this graph", states=len(index))
    states = [*map(int, index)] if all(map(_INTEGER.fullmatch, index)) else [*index]
    if not directed:
        arcs = _both_ways(arcs, states)
    rows: list[dict[int, Scalar]] = [{} for _ in states]
    for (i, j), weight in arcs.items():
        if weight:
            rows[i][j] = weight
    rows = [row or {i: fmpq(1)} for i, row in enumerate(rows)]
    return Chain.assemble(StateSpace(states), SparseMatrix.from_rows(rows, normalise=True))


def read_graph6(text: str) -> Chain:
    """Read one graph in graph6."""
    import networkx as nx

    graphs = text.replace(">>graph6<<", "").split()
    if len(graphs) != 1:
        raise InvalidInput(
            f"the file has {len(graphs)} graphs, not one; read them with networkx.read_graph6, "
            "or go through them with exactmix search --graph6"
        )
    if not re.fullmatch(r"[?-~]+", graphs[0]):
        raise InvalidInput("this is not graph6; for sparse6, use networkx.read_sparse6")
    try:
        return Chain.from_graph(nx.from_graph6_bytes(graphs[0].encode()))
    except (nx.NetworkXError, IndexError):
        raise InvalidInput("this is not graph6: its length does not fit its vertex count") from None


def _weight_of(data: re.Match[str]) -> str:
    found = _WEIGHT.search(data[0])
    if found is None:
        return ""
    return f"{found[1]}/{found[2]}" if found[1] else found[3].replace(" ", "")


def _is_header(first: Line, rest: list[Line]) -> bool:
    """Whether the first line names the columns. Its names must not be vertices further down."""
    names = first.cells[:2]
    vertices = {cell for line in rest for cell in line.cells[:2]}
    if not vertices.isdisjoint(names):
        return False
    if all(map(_INTEGER.fullmatch, vertices)) and not any(map(_INTEGER.fullmatch, names)):
        return True
    third = first.cells[2].lower() if first.width == 3 else ""
    return bool(_HEADER.fullmatch(" ".join(names))) or third.startswith(("weight", "prob", "count"))


def _weight(line: Line, delimiter: str) -> Scalar:
    if line.width == 2:
        return fmpq(1)
    try:
        written, meant = read_cell(line.cells[2], True, delimiter)
    except InvalidInput as error:
        raise InvalidInput(f"line {line.number}: {error}") from None
    if sign(written) == -1:
        raise InvalidInput(f"line {line.number}: the weight {brief(line.cells[2])} is negative")
    return written if meant is None else meant


def _both_ways(
    arcs: dict[tuple[int, int], Scalar], states: list[Any]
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
