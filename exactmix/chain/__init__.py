"""The chain object, the ways to build one, and the vectors and matrices indexed by its states."""
