"""Exact and certified linear algebra on sparse matrices. It knows nothing of states."""
