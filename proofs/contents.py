"""The order of the topics, and the notation of their formulas."""

CONTENTS = {
    "Chains and stationary distributions": [
        "two_states",
        "markov_property",
        "periodicity",
        "walks_on_graphs",
        "stationarity",
        "harmonic_functions",
        "reversibility",
    ],
    "Classical chains": [
        "classical_chains",
        "walks_on_a_line",
        "projections",
        "metropolis_chains",
        "glauber_dynamics",
    ],
    "Distance and mixing": ["total_variation", "convergence", "distances", "group_walks"],
    "Couplings and stopping times": [
        "coupling_bounds",
        "coupling_examples",
        "stopping_times",
        "strong_stationary_times",
        "stationary_time_examples",
    ],
    "Lower bounds and shuffles": [
        "lower_bounds",
        "bottleneck_examples",
        "lower_bound_examples",
        "card_shuffles",
    ],
    "Networks, hitting and covering": ["electrical_networks", "hitting_times", "cover_times"],
    "Eigenvalues": [
        "eigenvalues",
        "relaxation",
        "explicit_spectra",
        "variational",
        "reversiblizations",
        "eigenvalue_examples",
        "heat_kernel",
    ],
    "Geometric bounds": ["conductance", "canonical_paths", "cheeger_or_poincare"],
    "Path coupling and spin systems": ["transportation", "path_coupling", "ising_model"],
    "Cutoff": ["cutoff", "biased_walk_cutoff", "thresholds", "weak_cutoff"],
    "Applications": ["metropolis_examples", "fourier_on_the_cycle", "near_uniformity", "doubling"],
}

# Each formula keeps the letters of its source.
NOTATION = {
    r"P, \; K": "The transition matrix. The essay writes K, and n for the time t.",
    r"\pi, \; \Pi": "The stationary distribution, and the matrix that has it in every row.",
    r"\hat{P}, \; K^*": "The time reversal.",
    r"\tau_A, \; \tau_A^+": "The first time in A, from time 0 on and from time 1 on.",
    r"d(t), \; \bar{d}(t), \; s(t)": "From the worst starts: the total variation distance to "
    "stationarity, that between two starts, and the separation.",
    r"t_{\mathrm{mix}}(\varepsilon), \; t_{\mathrm{mix}}": "The first time at which d is at most "
    "epsilon, or at most 1/4.",
    r"t_{\mathrm{hit}}, \; t_{\mathrm{cov}}": "The largest mean hitting time and cover time.",
    r"\lambda_1, \lambda_2, \ldots; \; \beta_0, \beta_1, \ldots": "The eigenvalues in falling "
    "order, in the book and in the essay.",
    r"\lambda_\star, \; \beta_\star": "The largest modulus of an eigenvalue after the first.",
    r"\gamma, \; \gamma_\star, \; t_{\mathrm{rel}}": "The spectral gap, which the essay calls "
    "lambda, the absolute gap, and 1 over the absolute gap.",
    r"Q(x,y), \; \Phi(S), \; \Phi_\star": "The stationary flow along an edge, the bottleneck ratio "
    "of a set, and its least value over the sets with at most half the mass.",
    r"\mathcal{E}(f)": "The Dirichlet form.",
    r"k_x^n, \; h_t^x": "The density of the law from x against the stationary one, in discrete "
    "and in continuous time. Norms are weighted by the stationary distribution.",
    r"H_t": "The heat kernel.",
    r"M, \; A": "The product and the average of a chain and its time reversal.",
    r"\mathcal{R}(a \leftrightarrow z), \; \rho_K": "The effective resistance, and the "
    "transportation distance.",
}
