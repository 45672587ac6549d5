"""Bounds from cuts, paths and counting."""
