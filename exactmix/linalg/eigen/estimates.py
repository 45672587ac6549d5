"""What each route needs. An estimate picks a route, and never touches an answer."""

import math

from exactmix.budget import Need, costs
from exactmix.linalg.modular import PRIME_BITS

# How many balls FLINT multiplies inside a matrix while Python multiplies one pair outside.
DENSE_SPEEDUP = round(costs.FRACTION / costs.BALL)
# Counts are cut off here, so that they fit a float.
VAST = 10**100


def is_dense(size: int, entries: int) -> bool:
    """Say whether a product in balls is quicker with all the zeros written out."""
    return DENSE_SPEEDUP * entries > size**2


def product_cost(size: int, entries: int) -> int:
    """The multiplications from Python that take as long as a ball matrix times a vector."""
    return min(entries, size**2 // DENSE_SPEEDUP)


def is_worth_lumping(size: int, entries: int, orbits: int) -> bool:
    """Say whether a lumping for each orbit is found sooner than the eigenvalues of the whole."""
    each = 5 * entries * costs.LOOP + 200 * costs.ARRAY_CALL
    whole = all_float_eigenvectors(size)["seconds"] + entries * costs.ENTRY
    return orbits <= 2 or (orbits**2 <= size and orbits * each <= min(whole, 100 * each))


def tree_count(size: int, bits: int) -> Need:
    """The pivots of a tree in balls, and their product."""
    each = 5 * costs.FRACTION + 4 * costs.multiplication(bits, bits)
    return {"seconds": size * each, "memory": size * (800 + bits // 2)}


def exact_tree_count(size: int, bits: int) -> Need:
    """The pivots of a tree as fractions, which grow to this length."""
    return {"seconds": size * (costs.FRACTION + costs.gcd(bits)), "memory": size * (200 + bits / 8)}


def factoring_seconds(degree: int, bits: int) -> float:
    """Factoring a polynomial over the integers: modulo a prime, and then lifting the factors."""
    return 2 * degree**2 * (degree + bits / 8) * costs.RESIDUE


def image_seconds(size: int) -> float:
    """The characteristic polynomial of a dense matrix modulo one prime."""
    return size**3 * costs.RESIDUE


def polynomial_by_primes(size: int, bits: int) -> Need:
    """One dense image for each word of the coefficients, and the factoring."""
    seconds = (1 + bits / PRIME_BITS) * image_seconds(size) + factoring_seconds(size, bits)
    return {"seconds": seconds, "memory": size * bits + 16 * size**2}


def polynomial_by_flint(size: int, bits: int) -> Need:
    """FLINT's own remaindering, which clears all the denominators at once."""
    return {"seconds": 6 * bits / PRIME_BITS * image_seconds(size), "memory": size * bits}


def sparse_step_seconds(size: int, entries: int, columns: int = 1) -> float:
    """A sparse matrix times some columns, modulo a prime."""
    return 4 * costs.ARRAY_CALL + (entries + 6 * size) * columns * costs.ARRAY_ENTRY


def recurrence_seconds(size: int, entries: int, degree: int) -> float:
    """The minimal polynomial modulo one prime, from twice as many terms as its degree."""
    return 2 * degree * sparse_step_seconds(size, entries) + 3 * entries * costs.LOOP


def nullity(size: int, bits: int) -> Need:
    """The rank of an integer matrix whose entries have this length."""
    return {"seconds": (1 + bits / 5) * image_seconds(size), "memory": 48 * size**2}


def minimal_polynomial_seconds(size: int) -> float:
    """FLINT's minimal polynomial takes about ten images for each row."""
    return 10 * size * image_seconds(size)


def symbolic_polynomial(size: int, entries: int, longest: int, terms: int) -> Need:
    """Berkowitz's method, on entries of `longest` terms and coefficients of `terms`."""
    products = size**2 * entries / 3 + size**3 * terms / (200 * longest)
    # A pair of terms takes about seven words, and their coefficients grow with the size.
    words = 7 * products * terms * longest * (1 + size / 16)
    return {"seconds": words * costs.WORD, "memory": terms * size * (32 + size)}


def norm_factoring_seconds(degree: int, variables: int) -> float:
    """Factoring a norm of this degree in one variable and some parameters."""
    return float(min(degree ** (3 + 2 * variables), VAST) / 10**variables * 2 * costs.LOOP)


def all_float_eigenvectors(size: int) -> Need:
    """LAPACK's symmetric decomposition, and the products that certify it."""
    return {"seconds": 13 * size**3 * costs.FLOP, "memory": 48 * size**2}


def lowest_float_eigenvectors(size: int, entries: int, core: int) -> Need:
    """About ten sparse factorisations that end in a dense core, and a thousand solves."""
    solve = 10 * costs.ARRAY_CALL + 50 * size * costs.ARRAY_ENTRY
    seconds = 70 * core**3 * costs.FLOP + 1000 * solve
    return {"seconds": seconds, "memory": 100 * core**2 + 2000 * entries}


def sparse_factors(size: int, entries: int, core: int) -> Need:
    """One sparse factorisation that ends in a dense core, and a few solves."""
    seconds = 7 * core**3 * costs.FLOP + 300 * entries * costs.ARRAY_ENTRY + 50 * costs.ARRAY_CALL
    return {"seconds": seconds, "memory": 100 * core**2 + 600 * (size + entries)}


def doubling_seconds(size: int) -> float:
    """Three products of dense float matrices."""
    return 3 * size**3 * costs.FLOP


def outer_eigenvalues(size: int, entries: int) -> Need:
    """At worst LAPACK's general decomposition, and some twenty doublings."""
    seconds = 40 * doubling_seconds(size) + entries * costs.ENTRY
    return {"seconds": seconds, "memory": 110 * size**2 + 500 * entries}


def refinement(size: int, product: int, cluster: int, bits: int) -> Need:
    """Newton's steps on a cluster of eigenvectors, of which each gains about 30 bits.

    `product` counts the multiplications in the matrix times one vector.
    """
    products = cluster * (product + 20 * size + size * cluster // 4)
    each = 4 / 3 * costs.FRACTION * (1 + bits / 2000) ** 1.6
    memory = 8 * (product + cluster * size) * (100 + bits // 8)
    return {"seconds": products * bits / 30 * each, "memory": memory}


def is_worth_estimating_roots(size: int, refining_seconds: float) -> bool:
    """Say whether refinement takes longer than the steps that estimate the exact roots."""
    return refining_seconds > 10 * (size + 1000) * sparse_step_seconds(0, 0)


def squarings(size: int, count: int, bits: int) -> Need:
    """Squaring a ball matrix again and again. FLINT multiplies large ones as integer blocks."""
    seconds = count * size**3 * 3 * costs.multiplication(bits, bits)
    return {"seconds": seconds, "memory": size**2 * (200 + bits)}


def field_products(size: int, products: int, degree: int, height: int) -> Need:
    """Products in the number field of a rational factor, whose coefficients have this height."""
    # An inverse, such as that of m'(a), has coefficients as long as a resultant.
    bits = degree * (height + 4 * size if degree == 1 else degree * (height + size))
    each = costs.POLYNOMIAL + 8 * bits / 64 * math.log2(bits) * costs.WORD
    # A rational eigenvalue stays inside FLINT's matrices.
    return {"seconds": products * each / (30 if degree == 1 else 1), "memory": size * bits // 8}


def formula_field_seconds(size: int, products: int, degree: int) -> float:
    """The same for a factor whose coefficients are formulas, which grow with the size."""
    return products * degree**4 * size**2 * costs.POLYNOMIAL


def resolvent_columns(
    size: int, entries: int, degree: int, bits: int, count: int, held: int
) -> Need:
    """For each, as many exact steps as the degree, beside the columns that are already held."""
    step = entries * (3 * costs.FRACTION + costs.multiplication(bits, 64))
    step += size * (costs.ENTRY + 2 * costs.gcd(bits / 2))
    memory = (held + count + 1) * size * degree * (16 + bits // 7)
    return {"seconds": count * degree * step, "memory": memory}
