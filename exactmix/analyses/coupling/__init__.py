"""Couplings, transport and stopping rules."""
