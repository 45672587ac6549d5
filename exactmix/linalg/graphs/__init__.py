"""Algorithms on the graph of a matrix's non-zero entries."""
