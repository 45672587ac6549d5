"""Characteristic polynomials, eigenvectors and enclosures of eigenvalues."""
