"""Roots of polynomials, and exact decisions about them."""
