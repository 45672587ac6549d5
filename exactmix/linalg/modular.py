"""Putting integers together from their images modulo primes."""

from collections.abc import Iterator

from flint import fmpz, fmpz_poly, nmod_poly

# A residue of this length fits a signed machine word, with a bit to spare.
PRIME_BITS = 62


def falling_primes(bits: int = PRIME_BITS) -> Iterator[int]:
    """Yield the odd primes below 2^bits, the largest first."""
    return (n for n in range(2**bits - 1, 2, -2) if fmpz(n).is_prime())


def centred(value: fmpz, modulus: fmpz) -> fmpz:
    """Return the residue of least absolute value."""
    half = modulus >> 1
    return (value + half) % modulus - half


def with_residue(known: fmpz_poly, modulus: int, residue: nmod_poly) -> fmpz_poly:
    """Return the polynomial that is `known` modulo `modulus`, and `residue` modulo its odd prime.

    Its coefficients have the least absolute values, if those of `known` do.
    """
    prime = residue.modulus()
    half, step = prime // 2, (residue - nmod_poly(known, prime)) * pow(modulus, -1, prime)
    digits = fmpz_poly([c - prime if c > half else c for c in map(int, step.coeffs())])
    return known + digits * modulus
