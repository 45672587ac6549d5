# The public names. Type checkers read this file, and so does the lazy loader.
from .constraints import (
    coloring_gibbs as coloring_gibbs,
    coloring_glauber as coloring_glauber,
    coloring_metropolis as coloring_metropolis,
    east as east,
    hardcore_gibbs as hardcore_gibbs,
    hardcore_glauber as hardcore_glauber,
    hardcore_metropolis as hardcore_metropolis,
)
from .cutoff_examples import pak as pak
from .cycles import (
    chung_diaconis_graham as chung_diaconis_graham,
    cycle as cycle,
    cyclic_walk as cyclic_walk,
    torus as torus,
    two_jump_cycle as two_jump_cycle,
)
from .graphs import (
    complete as complete,
    glued_complete_graphs as glued_complete_graphs,
    glued_tori as glued_tori,
    star as star,
    tree as tree,
)
from .groups import (
    group_walk as group_walk,
    lubotzky_phillips_sarnak as lubotzky_phillips_sarnak,
    uniform_refresh as uniform_refresh,
)
from .hypercubes import hypercube as hypercube, hypercube_metropolis as hypercube_metropolis
from .ising import (
    ising_gibbs as ising_gibbs,
    ising_glauber as ising_glauber,
    ising_metropolis as ising_metropolis,
)
from .lines import (
    birth_and_death as birth_and_death,
    coupon_collector as coupon_collector,
    ehrenfest as ehrenfest,
    gamblers_ruin as gamblers_ruin,
    holding_ehrenfest as holding_ehrenfest,
    path as path,
    reflecting_segment as reflecting_segment,
    segment as segment,
    two_state as two_state,
)
from .patterns import coin_pattern as coin_pattern
from .permutations import (
    cycle_type_metropolis as cycle_type_metropolis,
    permutation_metropolis as permutation_metropolis,
)
from .shuffles import (
    move_to_front as move_to_front,
    riffle_shuffle as riffle_shuffle,
    top_to_random as top_to_random,
)
from .transpositions import (
    adjacent_transpositions as adjacent_transpositions,
    random_transpositions as random_transpositions,
)
