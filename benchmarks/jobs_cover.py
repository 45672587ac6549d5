"""Cover times, against the usual recursion over visited sets."""

from functools import cache, partial

from benchmarks.inputs import Weights, chain_of, small_world, weights_of
from benchmarks.job import Job, Run, Side


def grid() -> Weights:
    import networkx as nx

    return weights_of(nx.grid_2d_graph(4, 4))


def cube() -> Weights:
    import networkx as nx

    return weights_of(nx.hypercube_graph(4))


def ours(weights: Weights, start: int | None) -> Run:
    import exactmix as em

    chain, cover_time = chain_of(weights), em.cover_time
    return lambda: cover_time(chain, start)


def subset_recursion(weights: Weights, start: int | None, method: str) -> Run:
    """One FLINT solve for each visited set that can occur, which gives the time left from it."""
    from flint import fmpq_mat, fmpz_mat

    size = len(weights)
    totals = [sum(row.values()) for row in weights]

    @cache
    def remaining(visited: int) -> dict[int, object]:
        members = [i for i in range(size) if visited >> i & 1]
        if len(members) == size:
            return dict.fromkeys(members, 0)
        place = {i: k for k, i in enumerate(members)}
        matrix, right = fmpz_mat(len(members), len(members)), []
        for k, i in enumerate(members):
            matrix[k, k] = total = totals[i]
            for j, weight in weights[i].items():
                if j in place:
                    matrix[k, place[j]] -= weight
                else:
                    total += weight * remaining(visited | 1 << j)[j]
            right.append(total)
        column = fmpq_mat(len(members), 1, right)
        if method == "inverse":
            solution = matrix.inv() * column
        else:
            solution = fmpq_mat(matrix).solve(column, algorithm=method)
        return dict(zip(members, solution.entries()))

    starts = range(size) if start is None else [start]
    return lambda: max(remaining(1 << i)[i] for i in starts)


GRAPHS = {
    "4x4 grid": grid,
    "4-cube": cube,
    "small-world graph, 14 vertices": lambda: weights_of(small_world(14)),
}

JOBS = [
    Job(
        12,
        f"cover_time, {name}, {'worst' if start is None else 'one'} start",
        make_input,
        partial(ours, start=start),
        [
            Side("FLINT", partial(subset_recursion, start=start, method=method), method)
            for method in ("fflu", "inverse")
        ],
        {"FLINT": 2},
    )
    for name, make_input in GRAPHS.items()
    for start in (None, 0)
]
