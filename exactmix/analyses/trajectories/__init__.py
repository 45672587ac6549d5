"""Single paths of a chain: their probability, their sampling and the chain that they suggest."""
