"""Functions of a chain, one topic a module."""
