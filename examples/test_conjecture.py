"""The true conjecture as a property test, on graphs larger than a search can exhaust."""

from conjecture import round_trips_are_bounded_by_the_diameter

from exactmix.strategies import connected_graphs, property_test

test_round_trips = property_test(round_trips_are_bounded_by_the_diameter, connected_graphs(8, 14))
