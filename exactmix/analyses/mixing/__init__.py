"""Distances from stationarity, mixing times and cutoff."""
