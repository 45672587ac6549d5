"""Sending small chains down the paths that are meant for large ones, and counting who ran."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from random import Random
from typing import Any

from exactmix.analyses import long_run
from exactmix.analyses.covering import times as cover_times
from exactmix.analyses.geometry import cut_search
from exactmix.analyses.hitting import ceilings, first_passage, pairs, times
from exactmix.analyses.mixing import (
    bounds as mixing_bounds,
    kernels,
    ladder,
    listed as mixing_listed,
)
from exactmix.analyses.mixing.bounds import (
    BallBounds,
    DeviationBounds,
    ExpansionBounds,
    FloatBounds,
)
from exactmix.analyses.mixing.exact import ExactDistances
from exactmix.analyses.spectral import blocks as spectrum_blocks, reversiblized, spectrum
from exactmix.analyses.trajectories import means
from exactmix.budget import Plan
from exactmix.chain import reduction
from exactmix.linalg import sparse
from exactmix.linalg.eigen.enclosures import BalancedSpectrum, FloatSpectrum
from exactmix.linalg.eigen.outer import OuterSpectrum
from exactmix.linalg.eigen.perron import PerronPair
from exactmix.linalg.eigen.trees import TreeSpectrum
from exactmix.linalg.graphs.set_orbits import SetOrbits
from exactmix.linalg.solving import (
    estimates,
    integer_system,
    principal_systems,
    rational,
    routes,
    solver,
    traces,
)
from exactmix.linalg.solving.refinement import Refinement
from exactmix.linalg.stepping import deferred_powers
from exactmix.linalg.stepping.heat import FloatAverage, LimbHeatPowers
from exactmix.linalg.stepping.limbs import LimbPowers, LimbsOrBalls
from exactmix.linalg.stepping.powers import FloatPowers

Change = tuple[Any, str, Any]


def preferring(method: str) -> list[Change]:
    """Make one route of the rational solver look free, however small the system is."""
    plan = getattr(routes.Routes, method)
    return [
        (estimates, "PLANNING_SECONDS", 0),
        (solver, "_MOST_FOR_ECHELON_FORM", 0),
        (sparse, "_LEAST_ROWS_FOR_ARRAYS", 1),
        (integer_system, "_LEAST_LAYER_WIDTH", 2),
        (integer_system.IntegerSystem, "is_dense", method == "floats"),
        (routes.Routes, method, lambda self: plan(self)._replace(seconds=0)),
    ]


SOLVER_ROUTES: list[list[Change]] = [
    [],
    *map(preferring, ["elimination", "floats", "prime", "many_primes"]),
]


def _for_free(owner: Any, name: str) -> Change:
    plan = getattr(owner, name)
    return owner, name, lambda *arguments: plan(*arguments)._replace(seconds=0)


def _by_limbs(self: Any, t: int, rows: Any, plan: Any = LimbsOrBalls.plan) -> Any:
    limbs = self._limbs
    return (
        limbs.in_balls(limbs.plan(t, rows), len(rows)) if limbs.is_usable else plan(self, t, rows)
    )


# With exact powers made to look dear, every rung gets its turn before them.
_LADDER: list[Change] = [
    (ExactDistances, "seconds", lambda *_: 10.0),
    (ladder, "TIE_MARGIN", 128),
]
_MANY_STATES: list[Change] = [(mixing_listed, "FEW_STATES", 0), (ladder, "FEW_STATES", 0)]
_EIGENVECTORS: list[Change] = [
    (ladder, "_LEAST_FOR_EXPANSION", 1),
    (ladder, "NEGLIGIBLE", 0),
    _for_free(ExpansionBounds, "plan"),
]
_BATCHES: list[Change] = [
    (mixing_bounds, "_MOST_ENTRIES_HELD", 0),
    (mixing_listed, "BATCH", 2),
    (mixing_listed, "_MANY_STARTS", 2),
]
MIXING_ROUTES: list[list[Change]] = [
    [],
    _LADDER,
    [*_LADDER, *_MANY_STATES, _for_free(DeviationBounds, "plan")],
    [*_LADDER, *_MANY_STATES, (ladder.Ladder, "float_rungs", lambda *_: iter(()))],
    [*_LADDER, *_MANY_STATES, (LimbsOrBalls, "plan", _by_limbs)],
    [*_LADDER, *_MANY_STATES, *_EIGENVECTORS],
    [*_LADDER, *_MANY_STATES, *_BATCHES],
]
_ENCLOSURES: list[Change] = [(spectrum_blocks, "_MOST_FOR_ROOTS", 1)]
_SYMMETRIES: list[Change] = [(reduction, "_LEAST_FOR_SYMMETRY", 0)]
_DIGITS_FIRST: list[Change] = [
    *((module, "LEAST_FOR_DIGITS", 2) for module in (solver, first_passage, long_run, times)),
    (solver, "_LEAST_SECONDS_FOR_DIGITS", 0),
    (pairs, "_LEAST_FOR_FLOATS", 20),
    (deferred_powers, "LONG_SECONDS", 0),
    (means, "FORMULA_STATES", 0),
    (kernels._Column, "seconds", lambda *_: 0),
]
SHORTCUTS: list[Change] = [
    (pairs, "_MOST_FOR_ALL_PAIRS", 0),
    (pairs, "_FEW_TARGETS", 2),
    (first_passage, "_MOST_FOR_ALL_VALUES", 0),
    *_DIGITS_FIRST,
    (cover_times, "_LEAST_FOR_SYMMETRY", 0),
    (cover_times, "_SETS_PER_ORBIT", 0),
    (cut_search, "_MOST_WITHOUT_BLOCKS", 0),
    (cut_search, "_MOST_WITHOUT_SYMMETRY", 0),
    (cut_search, "_subset_plan", lambda *_: Plan(list, math.inf)),
]

METHODS = {
    "solver: one entry": [(solver, "solve_rational_entry")],
    "solver: digits first": [(Refinement, "_enclose")],
    "hitting: float ceilings": [(ceilings, "ceilings")],
    "cover and cuts: orbits of sets": [(SetOrbits, "_forms")],
    "solver: FLINT": [(rational, "solve_dense"), (routes, "solve_dense")],
    "solver: elimination": [(routes, "eliminate")],
    "solver: lifting with floats": [(routes, "lift_with_floats")],
    "solver: lifting modulo a prime": [(routes, "lift_modulo_prime")],
    "solver: many primes": [(routes, "solve_by_primes")],
    "solver: by components": [(rational, "_solve_component"), (rational, "_substitute")],
    "cover: float elimination": [(principal_systems, "_is_solution")],
    "mixing: floats": [(FloatBounds, "bounds"), (FloatBounds, "early_bounds")],
    "mixing: float deviations": [(DeviationBounds, "bounds")],
    "mixing: eigenvectors": [(ExpansionBounds, "bounds")],
    "mixing: batches of starts": [(FloatPowers, "in_batches")],
    "mixing: limbs": [(LimbPowers, "_carried")],
    "mixing: balls": [(BallBounds, "bounds")],
    "mixing: symmetries": [(reduction, "representatives")],
    "spectrum: float enclosure": [(BalancedSpectrum, "enclose")],
    "spectrum: counts on a tree": [(TreeSpectrum, "enclose")],
    "spectrum: multiplicities by symmetry": [(spectrum, "multiplicities")],
    "spectrum: outer eigenvalues": [(OuterSpectrum, "enclose")],
    "spectrum: singular values": [(reversiblized, "singular_spectrum")],
    "spectrum: Perron vector": [(PerronPair, "vector")],
    "spectrum: refined enclosure": [(FloatSpectrum, "_refine")],
}
# Only the chains of `check_large` are sure to reach these.
LARGE_METHODS = {
    "mixing: enclosed pi": [(long_run, "_enclosed_visits")],
    "Kemeny: float trace": [(traces, "fundamental_trace")],
    "heat: floats": [(FloatAverage, "_average")],
    "heat: limbs": [(LimbHeatPowers, "_steps")],
    "heat: one column": [(kernels._Column, "_balls")],
}


@contextmanager
def changed(changes: list[Change]) -> Iterator[None]:
    with ExitStack() as stack:
        for owner, name, value in changes:
            stack.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)
        yield


def random_route(rng: Random, is_large: bool = False) -> list[Change]:
    if is_large:
        # Forcing the routes that are meant for a few states would only take long.
        digits = _DIGITS_FIRST * (rng.random() < 0.7)
        return [*rng.choice(MIXING_ROUTES), *digits, *_SYMMETRIES * (rng.random() < 0.3)]
    return [
        *rng.choice(SOLVER_ROUTES),
        *rng.choice(MIXING_ROUTES),
        *SHORTCUTS * (rng.random() < 0.5),
        *_SYMMETRIES * (rng.random() < 0.1),
        *_ENCLOSURES * (rng.random() < 0.8),
    ]


@contextmanager
def counted(counts: Counter[str]) -> Iterator[None]:
    """Count once each method that runs to its end in this block."""
    finished = set()

    def noting(label: str, function: Any) -> Any:
        def run(*arguments: Any, **options: Any) -> Any:
            result = function(*arguments, **options)
            finished.add(f"method/{label}")
            return result

        return run

    places = (
        (label, *place) for label, found in (METHODS | LARGE_METHODS).items() for place in found
    )
    with changed([(at, name, noting(label, getattr(at, name))) for label, at, name in places]):
        yield
    counts.update(finished)
