"""Statements about chains, and the machinery that checks them."""
