"""What each route needs. An estimate picks a route, and never touches an answer."""

import math

import numpy as np

from exactmix.budget import Need, costs
from exactmix.linalg.modular import PRIME_BITS
from exactmix.linalg.solving.integer_system import IntegerSystem
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.kernel.functions import RationalFunction

# Arranging a system as arrays, splitting it, and weighing the routes.
PLANNING_SECONDS = 400 * costs.ARRAY_CALL
# A method that can stop early is planned for an answer as long as a minor of this many rows.
_ROWS_PLANNED = 1000
_BITS_PER_FLOAT_DIGIT = 24
# Past this many states, eliminating principal systems in batches loses to the sparse solver.
MOST_STATES_IN_BATCHES = 64
# An iterative guess gives up after this many steps. Most need a tenth of them.
MOST_ITERATIONS = 1000
# FLINT stores a lifted numerator in the recycled room of a product of twice its length.
BYTES_PER_SOLVED_BIT = 1 / 3


def determinant_bits(steps: SparseMatrix) -> int:
    """The determinant of an M-matrix is at most the product of its diagonal."""
    return sum(map(int.bit_length, steps.denominators))


def planned_bits(steps: SparseMatrix) -> float:
    """The length to plan for. Symmetry often keeps an answer far shorter than the determinant."""
    return determinant_bits(steps) * min(1, _ROWS_PLANNED / steps.size)


def bits_along_a_path(steps: SparseMatrix) -> float:
    """The length of an entry in a thin system: that of the denominators on the longest path."""
    from scipy.sparse.csgraph import dijkstra

    lengths = steps.pattern.copy()
    lengths.data[:] = np.array(list(map(int.bit_length, steps.denominators)))[steps.arrays[0]]
    distances = dijkstra(lengths, directed=False, indices=0)
    return float(distances[np.isfinite(distances)].max())


def dense_solve(steps: SparseMatrix, sides: int, side_bits: int = 0) -> Need:
    """FLINT factors modulo a prime, and then takes two products for each digit of each side."""
    size, bits = steps.size, determinant_bits(steps)
    words = 1 + bits / (64 * size)
    digits = 2 * (bits := bits + side_bits) / PRIME_BITS
    residues = size**3 / 3 + 2 * sides * digits * size**2 * words
    seconds = residues * costs.RESIDUE + size**2 * costs.LOOP + size * sides * costs.ENTRY
    # Each digit is taken from the whole of a long right side, and each entry is reconstructed.
    seconds += size * sides * (digits * side_bits / 64 * costs.WORD + 5 * costs.gcd(side_bits))
    return {"seconds": seconds, "memory": 48 * size**2 + size * sides * bits}


def many_primes(size: int, sides: int, bits: float) -> Need:
    """For each prime, a determinant, a solve, and the remaindering of every entry."""
    entry = 3 * costs.LOOP + bits / 64 * costs.WORD
    each = 2 * size**3 * costs.RESIDUE + size * sides * entry + 10 * costs.ARRAY_CALL
    return {"seconds": (1 + bits / PRIME_BITS) * each, "memory": size * sides * (bits / 2 + 100)}


def elimination(size: int, updates: float, sides: int, bits: float, core: int = 0) -> Need:
    """Each update, and each entry of a solution on the way down and up, takes a gcd.

    The signs of a dense core count against the route, since it then nearly always declines.
    """
    entries = updates + 2 * size * sides
    seconds = entries * (costs.ENTRY + costs.gcd(bits)) + (4 * updates + core**2) * costs.ENTRY
    return {"seconds": seconds, "memory": (updates + size * (sides + 1)) * bits / 8}


def merging(steps: SparseMatrix) -> Need:
    """Looking for unknowns that are alike. The smaller system is planned on its own."""
    return {"seconds": len(steps.columns) * costs.ENTRY, "memory": 0}


def float_digit(size: int, fill: float | None, sides: int) -> float:
    """One digit from sparse factors with `fill` entries, or else from a dense inverse."""
    if fill is None:
        # Reading the inverse takes as long as six products with it.
        guess = size**2 * (6 + sides) * costs.FLOP
    else:
        guess = (fill + 40 * size) * (1 + sides / 4) * costs.ARRAY_ENTRY
    return guess + 4 * costs.ARRAY_CALL + 30 * size * sides * costs.ARRAY_ENTRY


def float_lifting(system: IntegerSystem, sides: int, bits: float, *, dense: bool) -> Need:
    """An inverse or a sparse factorisation in floats, and then the digits."""
    size, order = system.size, system.size if dense else system.dense_core
    # SuperLU is about half as quick as LAPACK on a dense block.
    factoring = (3 if dense else 7) * order**3 * costs.FLOP
    digit = float_digit(size, None if dense else order**2 / 2, sides)
    seconds = factoring + _expansion(bits / _BITS_PER_FLOAT_DIGIT * digit, size * sides, bits)
    return {"seconds": seconds, "memory": (32 if dense else 24) * order**2}


def prime_digit(system: IntegerSystem, sides: int) -> float:
    """One digit from three blocks a layer, and the new residual in Python's integers."""
    widths = list(map(len, system.layers))
    blocks = 3 * sides * sum(width**2 for width in widths) * costs.RESIDUE
    term = costs.LOOP + 8 * system.norm.bit_length() / 64 * costs.WORD
    terms = sides * (len(system.entries) + 5 * system.size)
    return blocks + terms * term + (4 + len(widths)) * costs.ARRAY_CALL


def prime_lifting(system: IntegerSystem, sides: int, bits: float) -> Need:
    """The block factors modulo a prime, and then the digits."""
    widths = list(map(len, system.layers))
    factoring = 2 * sum(width**3 for width in widths) * costs.RESIDUE
    digits = bits / PRIME_BITS * prime_digit(system, sides)
    seconds = factoring + len(system.entries) * costs.ENTRY / 2
    seconds += _expansion(digits, system.size * sides, bits)
    return {"seconds": seconds, "memory": 40 * sum(width**2 for width in widths)}


def long_sides(entries: int, bits: float, side_bits: int) -> float:
    """In lifting, each digit divides residuals that begin as long as the right sides."""
    return entries * bits / PRIME_BITS * 10 * (side_bits // 64) * costs.WORD


def _expansion(digit_seconds: float, entries: int, bits: float) -> float:
    """Finding the denominator takes a third more digits, and a numerator takes one product."""
    numerators = entries * (costs.ENTRY / 2 + costs.multiplication(bits, bits))
    return 4 / 3 * digit_seconds + numerators + PLANNING_SECONDS


def lattice_seconds(bits: int) -> float:
    """Reducing a lattice of three combinations: some hundreds of passes for each word removed."""
    return 400 * (bits / 64) ** 2 * costs.WORD


def inverse_seconds(size: int, bits: int) -> float:
    """Every entry of an inverse, each lifted a few bytes at a time and then reduced."""
    return size**2 * (costs.ENTRY + 6 * bits * costs.ARRAY_ENTRY)


def ball_solve(size: int, sides: int, bits: int) -> Need:
    """A dense solve in balls."""
    cells = size * (size + sides)
    return {"seconds": size * cells * costs.ball(bits), "memory": 5 * cells * (48 + bits // 8)}


def refinement(steps: SparseMatrix, core: int, sides: int, bits: int) -> dict[str, Need]:
    """A guess and a residual in long integers for every 32 bits, by the way of guessing."""
    size, entries = steps.size, len(steps.columns)
    passes = 1 + sides * bits / 32
    terms = (entries + 5 * size) * (costs.LOOP + costs.multiplication(bits, bits))
    seconds = passes * (terms + 10 * costs.ARRAY_CALL) + PLANNING_SECONDS
    # The chain and the part of it that makes the system are held too, each with its arrays.
    memory = (2 * entries + size * (sides + 5)) * (100 + bits / 4) + 110 * entries
    iteration = 4 * (entries + 5 * size) * costs.ARRAY_ENTRY + 10 * costs.ARRAY_CALL
    ways = {
        "dense": (3 * size**3 * costs.FLOP + passes * float_digit(size, None, 1), 32 * size**2),
        "sparse": (7 * core**3 * costs.FLOP + passes * float_digit(size, core**2, 1), 24 * core**2),
        "iterating": (passes * iteration * MOST_ITERATIONS / 10, 0),
    }
    return {way: {"seconds": seconds + a, "memory": memory + b} for way, (a, b) in ways.items()}


def one_entry(size: int, bits: float) -> Need:
    """A thin system halved again and again: short numbers for each state, and a few long ones."""
    return {
        "seconds": 15 * size * costs.ENTRY + 10 * costs.gcd(bits),
        "memory": 1500 * size + 20 * bits,
    }


def ball_elimination(size: int, updates: int, sides: int, bits: int) -> Need:
    """Sparse elimination in balls, whose factors hold the fewer entries the denser they are."""
    entries = math.sqrt(size * updates) * 2
    seconds = (updates + entries * sides) * (3 * costs.FRACTION + costs.ball(bits))
    return {"seconds": seconds, "memory": (entries + size * sides) * (200 + bits // 8)}


def updates_like_ball_solve(size: int, sides: int) -> float:
    """How many updates in Python take as long as the dense solve, which repeats less per side."""
    return size**3 * costs.BALL / (3 * costs.FRACTION) / (1 + sides / 20)


def series(size: int, cells: int, products: int, primes: float) -> Need:
    """So many terms of power series modulo each prime, each from some dense products."""
    cell = costs.POLYNOMIAL + 2 * size * (1 + products) * costs.RESIDUE
    return {"seconds": (1 + primes) * cells * cell, "memory": cells * (60 + 12 * primes)}


def formula_seconds(size: int, updates: int) -> tuple[float, float]:
    """The least seconds of elimination with gcds, and of the methods that take one at the end.

    They only rank the two. The length of a formula shows as it grows, and is counted then.
    """
    return updates * costs.FORMULA, 5 * size * costs.FORMULA


class PrincipalSums:
    """A running estimate of the work of `principal_systems.apply_sum`, from its terms."""

    def __init__(self, steps: SparseMatrix) -> None:
        self._steps = steps
        self._bits_per_state = sum(map(math.log2, steps.denominators)) / steps.size
        functions = set() if steps.is_rational else set(steps.numerators)
        parts = [x for x in functions if isinstance(x, RationalFunction)]
        self._variables = len({each.name for x in parts for each in x.generators})
        degrees = (int(y.total_degree()) for x in parts for y in (x.numerator, x.denominator))
        self._degree_per_state = max(degrees, default=0)
        self._solving = self._bits = self._degree = 0.0
        self.terms = 0.0

    def add(self, count: float, states: float) -> None:
        """Count terms that each have about so many states inside."""
        steps, bits = self._steps, states * self._bits_per_state
        entries = len(steps.columns) * (states / steps.size) ** 2
        self.terms += count
        if not steps.is_rational:
            self._solving += count * (50 + 2 * states * entries) * costs.FORMULA
            self._degree += count * states * self._degree_per_state
        elif steps.size <= MOST_STATES_IN_BATCHES and bits < 40:
            self._solving += count * (2 * costs.ENTRY + 1.5 * states**3 * costs.ARRAY_ENTRY)
            # Small determinants repeat, and share most of their factors.
            self._bits += count * bits / 8
        else:
            words = 10 * states * entries * bits / 64
            self._solving += count * ((50 + 1.5 * entries) * costs.ENTRY + words * costs.WORD)
            self._bits += count * bits

    @property
    def seconds(self) -> float:
        # A balanced sum takes a gcd at each level, on numbers or on polynomials.
        words = 500 * (self._bits / 64) ** 1.25
        summing = words * costs.WORD + 2 * self._formula_bits() / 64 * costs.POLYNOMIAL
        return float(self._solving + self._steps.size * summing)

    @property
    def memory(self) -> float:
        return self._steps.size * (5 * self.terms + self._bits / 2 + self._formula_bits() / 8)

    def _formula_bits(self) -> float:
        """The size of a sum whose denominators share no factor."""
        monomials = math.comb(int(self._degree) + self._variables, self._variables)
        return min(monomials, 10**100) * 4 * self._degree
