"""Hitting and return times, visits, rewards and electrical networks."""
