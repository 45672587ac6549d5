"""Random chains that are hard on floats, checked against Storm and plain fractions."""
