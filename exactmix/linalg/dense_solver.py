"""Small or dense rational systems, handed to FLINT whole."""

from collections.abc import Sequence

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


def invert_dense(steps: SparseMatrix) -> tuple[list[Sequence[fmpz]], fmpz]:
    """Return the columns of the inverse of I - Q, as integers over one denominator."""
    inverse, denominator = _cleared(steps, steps.size).transpose().inv().numer_denom()
    columns = zip(inverse.tolist(), steps.denominators)
    return [[value * scale for value in column] for column, scale in columns], denominator


def _cleared(steps: SparseMatrix, right_sides: int) -> fmpz_mat:
    """Return I - Q times its row denominators, if FLINT can solve with it within the limits."""
    size, starts, columns, numerators = steps.size, steps.starts, steps.columns, steps.numerators
    # The determinant of an M-matrix is at most the product of its diagonal.
    bits = sum(map(int.bit_length, steps.denominators))
    words = 1 + bits / (64 * size)
    budget.require(
        f"solving {size:,} dense linear equations",
        memory=48 * size**2 + size * right_sides * bits,
        seconds=4e-10 * size**3 + 6e-11 * right_sides * size**2 * bits * words,
    )
    matrix = fmpz_mat(size, size)
    for i, diagonal in enumerate(steps.denominators):
        for k in range(starts[i], starts[i + 1]):
            if columns[k] == i:
                diagonal -= numerators[k]
            else:
                matrix[i, columns[k]] = -numerators[k]
        matrix[i, i] = diagonal
    return matrix
