"""Powers of a stochastic matrix: exact, or within rigorous bounds."""
