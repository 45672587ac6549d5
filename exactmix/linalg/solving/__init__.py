"""Linear systems (I - Q) x = b. `solver.solve` is the one entry point."""
