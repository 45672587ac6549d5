"""The kinds of chain, each as a square table of whole weights."""

from collections.abc import Callable
from random import Random

Table = list[list[int]]


def _table(rng: Random, n: int, weight: Callable[[int, int], int], symmetric: bool) -> Table:
    """A cycle with a few more steps from each state. In a large one they stay close to it."""
    table, reach = [[0] * n for _ in range(n)], n if n < 12 else 4
    for i in range(n):
        for jump in [1, *(rng.randint(-reach, reach) for _ in range(rng.randint(1, 3)))]:
            j = (i + jump) % n
            table[i][j] = weight(i, j)
            if symmetric:
                table[j][i] = table[i][j]
    return table


def plain(rng: Random, n: int, symmetric: bool) -> Table:
    return _table(rng, n, lambda i, j: rng.randint(1, 9), symmetric)


def tiny(rng: Random, n: int, symmetric: bool) -> Table:
    """Probabilities of 10^-300 and below, around the point where floats underflow."""
    table = plain(rng, n, symmetric)
    for _ in range(rng.randint(1, 2)):
        i, j = rng.randrange(n), rng.randrange(n)
        table[i][j] = 10 ** rng.choice([301, 308, 310, 323, 325, 400]) + rng.randint(0, 9)
        if symmetric:
            table[j][i] = table[i][j]
    return table


def long_entries(rng: Random, n: int, symmetric: bool) -> Table:
    """Weights at the edges of what floats and machine integers hold, and past them."""
    bits = rng.choice([24, 31, 32, 49, 52, 53, 61, 62, 63, 64, 64, 65, 70] if n < 12 else [31, 64])

    def weight(i: int, j: int) -> int:
        return rng.choice([2**bits + rng.randint(-2, 2), rng.getrandbits(bits) + 1, 1])

    return _table(rng, n, weight, symmetric)


def nearly_split(rng: Random, n: int, symmetric: bool) -> Table:
    """Two halves that rarely meet, for condition numbers from 10^3 to 10^40."""
    heavy = 10 ** rng.choice([3, 6, 9, 12, 14, 16, 17, 20, 40] if n < 12 else [3, 6, 17])

    def weight(i: int, j: int) -> int:
        return rng.randint(1, 9) * (heavy if (2 * i < n) == (2 * j < n) else 1)

    table = _table(rng, n, weight, symmetric)
    for i in range(n):
        table[i][i] += heavy
    return table


def drifting(rng: Random, n: int, symmetric: bool) -> Table:
    """A line with a drift: short entries, and a condition number that grows exponentially."""
    table, up = [[0] * n for _ in range(n)], rng.choice([2, 10, 1000, 10**6] if n < 12 else [2, 30])
    for i in range(n):
        table[i][min(i + 1, n - 1)] += up + rng.randint(0, 2)
        table[i][max(i - 1, 0) if symmetric else max(i - rng.randint(1, 2), 0)] += 1
    return table


def repeated(rng: Random, n: int, symmetric: bool) -> Table:
    """A walk on a cyclic group or a star of equal rays: repeated eigenvalues and tied starts."""
    if rng.random() < 0.3:
        stay, leave = rng.randint(0, 3), rng.randint(1, 3)
        rays = [[leave] + [stay * (i == j) for j in range(1, n)] for i in range(1, n)]
        return [[rng.randint(0, 2)] + [1] * (n - 1), *rays]
    steps = [0] * n
    for jump in [1, *rng.choices(range(-3, 4), k=3)]:
        steps[jump % n] += 1
        steps[-jump % n] += symmetric
    return [[steps[(j - i) % n] for j in range(n)] for i in range(n)]


def nearly_repeated(rng: Random, n: int, symmetric: bool) -> Table:
    """The same with one weight nudged, which parts the ties by about a rounding or far less."""
    scale = 2 ** rng.choice([20, 24, 26, 45, 50, 53, 56, 64, 130] if n < 12 else [24, 53])
    table = [[weight * scale for weight in row] for row in repeated(rng, n, symmetric)]
    i = rng.randrange(n)
    table[i][i] += 1
    return table


def reducible(rng: Random, n: int, symmetric: bool) -> Table:
    """Another kind, with every step back across one or two cuts removed."""
    table = rng.choice([plain, tiny, long_entries, nearly_split])(rng, n, symmetric)
    for cut in rng.choices(range(1, n), k=rng.randint(1, 2)):
        for i in range(cut, n):
            table[i][:cut] = [0] * cut
    if rng.random() < 0.4:
        table[rng.randrange(n)] = [0] * n
    for i, row in enumerate(table):
        row[i] += not any(row)
    return table


def periodic(rng: Random, n: int, symmetric: bool) -> Table:
    """A chain of period 2 or 3, or one that misses it by a single rare step."""
    period = 2 if symmetric or n < 3 else rng.choice([2, 3])
    table = [[0] * n for _ in range(n)]
    for i in range(n):
        near = [j for j in range(n) if (j - i) % period == 1 and (abs(j - i) < 5)]
        for j in {*near[:1], *near[-1:], *(j for j in near if j == i + 1 or rng.random() < 0.5)}:
            table[i][j] = rng.randint(1, 9) * rng.choice([1, 1, 10**18])
            if symmetric:
                table[j][i] = table[i][j]
    table[0][0] += rng.random() < 0.3
    return table


KINDS = (
    plain,
    tiny,
    long_entries,
    nearly_split,
    drifting,
    repeated,
    nearly_repeated,
    reducible,
    periodic,
)
