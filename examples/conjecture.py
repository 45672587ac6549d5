"""Two conjectures about hitting times on graphs."""

from itertools import combinations

import networkx as nx

import exactmix as em


@em.statement(formula=r"t_{\mathrm{hit}}(G + e) \le t_{\mathrm{hit}}(G)")
def an_edge_never_slows_hitting(graph, chain):
    """Adding an edge never raises the largest hitting time."""
    before = em.largest_hitting_time(chain)
    for edge in nx.non_edges(graph):
        larger = em.Chain.from_graph(nx.Graph([*graph.edges, edge]))
        yield em.at_most(em.largest_hitting_time(larger), before, edge=edge)


@em.statement(formula=r"\mathbf{E}_x \tau_y + \mathbf{E}_y \tau_x \le 2m \operatorname{diam}(G)")
def round_trips_are_bounded_by_the_diameter(graph, chain):
    """With m edges, no round trip takes longer than 2m times the diameter."""
    times = em.hitting_time_matrix(chain)
    longest = max(times[x, y] + times[y, x] for x, y in combinations(graph, 2))
    return em.at_most(longest, 2 * graph.number_of_edges() * nx.diameter(graph))
