"""Eigenvalues, eigenfunctions and what they say about mixing."""
