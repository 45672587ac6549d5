import random
from fractions import Fraction
from itertools import islice

import numpy as np
import pytest
from flint import fmpq

import exactmix as em
from exactmix.linalg.sparse import SparseMatrix
from exactmix.linalg.stepping.evolution import evolve, evolve_column, power, trajectory
from exactmix.linalg.stepping.integer_steps import IntegerMatrix
from exactmix.numbers.kernel.functions import RationalFunction
from exactmix.numbers.kernel.rationals import to_fmpq
from exactmix.numbers.public.classes import from_fmpq
from tests import reference


def sparse(rows):
    return SparseMatrix.from_rows([dict(enumerate(map(to_fmpq, row))) for row in rows])


def fractions(vector):
    return list(map(from_fmpq, vector))


@pytest.mark.parametrize("kind", reference.KINDS)
def test_rows_columns_and_powers_agree_with_fractions(kind):
    rng = random.Random(kind)
    for n, t in [(1, 5), (2, 0), (5, 17), (14, 6), (16, 2)]:
        p = reference.random_matrix(rng, n, kind)
        p[0] = [x * rng.randint(0, 2) / 2 for x in p[0]]
        vector = [Fraction(rng.randint(-5, 5), rng.randint(1, 4)) for _ in range(n)]
        expected = reference.power(p, t)
        matrix, given = sparse(p), list(map(to_fmpq, vector))
        assert [fractions(row) for row in power(matrix, t)] == expected
        [row] = reference.multiply([vector], expected)
        assert fractions(evolve(matrix, given, t)) == row
        assert fractions(next(islice(trajectory(matrix, given), t, None))) == row
        column = reference.multiply(expected, [[x] for x in vector])
        assert fractions(evolve_column(matrix, given, t)) == [x for [x] in column]


@pytest.mark.parametrize("total", [1, 2, 10, 2000, 2**26])
def test_every_method_gives_the_same_integers(total):
    rng = random.Random(total)
    n, t = 15, 37
    rows = []
    for _ in range(n):
        part = fmpq(rng.randint(0, total), total)
        rows.append({0: part, rng.randrange(1, n): 1 - part})
    matrix = IntegerMatrix(SparseMatrix.from_rows(rows))
    start = np.array([[rng.randint(-(2**70), 2**70) for _ in range(n)] for _ in range(3)])
    expected = matrix.by_power(start, t).tolist()
    assert matrix._by_sparse_steps(start, t).tolist() == expected
    assert matrix._by_limbs(start, t).tolist() == expected
    for level in range(6):
        assert matrix._by_squares(level, start, t).tolist() == expected


@pytest.mark.parametrize(("n", "t"), [(1, 9), (7, 50), (130, 301)])
def test_the_remainder_method_on_birth_and_death_matrices(n, t):
    rng = random.Random(n)
    rows = [
        {j: fmpq(rng.randint(0, 9), 12) for j in (i - 1, i, i + 1) if 0 <= j < n} for i in range(n)
    ]
    matrix = IntegerMatrix(SparseMatrix.from_rows(rows))
    start = np.array([[rng.randint(-9, 9) for _ in range(n)] for _ in range(2)], dtype=object)
    assert matrix._by_remainder(start, t).tolist() == matrix._by_sparse_steps(start, t).tolist()


def test_a_short_run_on_a_long_path_stays_near_its_start():
    n = 3000
    rows = [{i: fmpq(1, i + 2), min(i + 1, n - 1): fmpq(i + 1, i + 2)} for i in range(n)]
    result = evolve(SparseMatrix.from_rows(rows), {0: fmpq(1)}, 2)
    assert result[:4] == [fmpq(1, 4), fmpq(5, 12), fmpq(1, 3), 0]


def test_symbols():
    p = RationalFunction.variable("p")
    matrix = SparseMatrix.from_rows([{0: 1 - p, 1: p}, {1: fmpq(1)}])
    assert evolve(matrix, {0: fmpq(1)}, 9) == [(1 - p) ** 9, 1 - (1 - p) ** 9]
    halving = SparseMatrix.from_rows([{0: fmpq(1, 2)}])
    assert evolve(halving, [p], 3) == [p / 8]
    with pytest.raises(em.TooLarge):
        evolve(matrix, {0: fmpq(1)}, 10**9)


def test_numbers_that_grow_are_refused_and_numbers_that_stay_small_are_not():
    half, t = fmpq(1, 2), 10**40 + 1
    growing = SparseMatrix.from_rows([{0: half, 1: half}, {0: 1}])
    for steps in (10**9, t, 10**5000):
        with pytest.raises(em.TooLarge):
            evolve(growing, {0: fmpq(1)}, steps)
    assert evolve(growing, [fmpq(2, 3), fmpq(1, 3)], t) == [fmpq(2, 3), fmpq(1, 3)]
    rotation = SparseMatrix.from_rows([{(i + 1) % 1009: 1} for i in range(1009)])
    assert evolve(rotation, {0: fmpq(1)}, t).index(1) == t % 1009
    star = SparseMatrix.from_rows([{1: half, 2: half}, {0: 1}, {0: 1}])
    assert list(map(list, power(star, t))) == power(star, 1)
    assert evolve(SparseMatrix.from_rows([{1: 1}, {}]), {0: fmpq(1)}, t) == [0, 0]


@pytest.mark.parametrize("n", [4, 20])
def test_a_column_under_a_function_at_a_huge_time(n):
    t = 10**400
    step = SparseMatrix.from_rows([{(i + 1) % (n - 1): 1} for i in range(n)])
    assert evolve_column(step, list(map(fmpq, range(n))), t) == [
        (i + t) % (n - 1) for i in range(n)
    ]
