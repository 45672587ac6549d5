"""Answers from what a chain declares about itself, with no states listed."""
