"""Exact numbers: rationals, certified reals, algebraic numbers and rational functions."""
