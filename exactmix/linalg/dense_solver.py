"""Small or dense rational systems, handed to FLINT whole."""

from collections.abc import Sequence
from typing import Any

from flint import fmpq, fmpq_mat, fmpz, fmpz_mat

from exactmix import budget
from exactmix.linalg.sparse import SparseMatrix


def solve_dense(
    steps: SparseMatrix, sides: Sequence[Sequence[fmpq]], transposed: bool = False
) -> list[Sequence[fmpq]]:
    """Solve A x = c, or x A = c, for each c, where A is I - Q times its row denominators."""
    matrix = _cleared(steps, len(sides))
    columns = fmpq_mat(sides).transpose()
    solutions = fmpq_mat(matrix.transpose() if transposed else matrix).solve(columns)
    result: list[Sequence[fmpq]] = solutions.transpose().tolist()
    return result


def invert_dense(steps: SparseMatrix) -> tuple[list[list[Any]], fmpz]:
    """Return the columns of the inverse of I - Q, as integers over one denominator."""
    matrix = _cleared(steps, steps.size, beside=steps.size)
    for i, scale in enumerate(steps.denominators):
        matrix[i, steps.size + i] = scale
    columns, denominator = _reduced(matrix)
    if denominator.bit_length() < 200:
        # At this length Python's own integers are the faster.
        columns = [list(map(int, column)) for column in columns]
    return columns, denominator


def solve_integer_sides(steps: SparseMatrix, sides: Any) -> tuple[list[list[fmpz]], fmpz]:
    """Solve A x = c for each column c of an array, and return the x over one denominator."""
    matrix = _cleared(steps, sides.shape[1], beside=sides.shape[1])
    for i, j in zip(*sides.nonzero()):
        matrix[int(i), steps.size + int(j)] = sides[i, j]
    return _reduced(matrix)


def _reduced(matrix: fmpz_mat) -> tuple[list[list[fmpz]], fmpz]:
    """Solve the augmented system. FLINT's `solve` would spend most of its time on gcds."""
    echelon, denominator, size = matrix.rref()
    if denominator < 0:
        echelon, denominator = -echelon, -denominator
    return echelon.transpose().tolist()[size:], denominator


def _cleared(steps: SparseMatrix, right_sides: int, beside: int = 0) -> fmpz_mat:
    """Return I - Q times its row denominators, and empty columns beside it, within the limits."""
    size, starts, columns, numerators = steps.size, steps.starts, steps.columns, steps.numerators
    # The determinant of an M-matrix is at most the product of its diagonal.
    bits = sum(map(int.bit_length, steps.denominators))
    words = 1 + bits / (64 * size)
    budget.require(
        f"solving {size:,} dense linear equations",
        memory=48 * size**2 + size * right_sides * bits,
        seconds=4e-10 * size**3 + 6e-11 * right_sides * size**2 * bits * words,
    )
    matrix = fmpz_mat(size, size + beside)
    for i, diagonal in enumerate(steps.denominators):
        for k in range(starts[i], starts[i + 1]):
            if columns[k] == i:
                diagonal -= numerators[k]
            else:
                matrix[i, columns[k]] = -numerators[k]
        matrix[i, i] = diagonal
    return matrix
