"""Rational functions of parameters and of irrational constants."""
