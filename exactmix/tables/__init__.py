"""Exact tables of quantities."""
