"""Sending small chains down the paths that are meant for large ones, and counting who ran."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from random import Random
from typing import Any

from exactmix.analyses.mixing import listed as mixing_listed
from exactmix.analyses.mixing.bounds import BallBounds, DeviationBounds, FloatBounds
from exactmix.analyses.mixing.listed import ListedCurve
from exactmix.analyses.spectral import blocks as spectrum_blocks
from exactmix.linalg import sparse
from exactmix.linalg.eigen.enclosures import BalancedSpectrum, FloatSpectrum
from exactmix.linalg.solving import large as large_solver, lifting_floats, principal_systems, solver
from exactmix.linalg.solving.lifting import Stalled

Change = tuple[Any, str, Any]


def _stall(*_: Any) -> None:
    raise Stalled


_LARGE: list[Change] = [
    (solver, "_SMALL", 0),
    (solver, "_SMALL_INVERSE", 0),
    (sparse, "_VECTORISED", 1),
    (lifting_floats, "_WORTHWHILE", 0),
    (large_solver, "_LEAST_LAYER", 2),
    (large_solver, "_suits_a_prime", lambda layers: True),
]
_NO_ELIMINATION: Change = (large_solver, "solve_thin", lambda *_: None)
_NO_FLOATS: Change = (large_solver, "lift_with_floats", _stall)
SOLVER_ROUTES: list[list[Change]] = [
    [],
    _LARGE,
    [*_LARGE, _NO_ELIMINATION],
    [*_LARGE, _NO_ELIMINATION, _NO_FLOATS],
    [*_LARGE, _NO_FLOATS],
]

# With exact powers made to look dear, every rung gets its turn before them.
_LADDER: list[Change] = [
    (ListedCurve, "_exact_seconds", lambda *_: 10.0),
    (mixing_listed, "TIE_BITS", 128),
]
_MANY_STATES: list[Change] = [(mixing_listed, "FEW_STATES", 0)]
MIXING_ROUTES: list[list[Change]] = [
    [],
    _LADDER,
    [*_LADDER, *_MANY_STATES, (DeviationBounds, "seconds", lambda *_: 0.0)],
    [*_LADDER, *_MANY_STATES, (ListedCurve, "_float_rungs", lambda *_: iter(()))],
]
_SYMMETRIES: list[Change] = [(mixing_listed, "SYMMETRY_STATES", 0)]
_ENCLOSURES: list[Change] = [(spectrum_blocks, "_SMALL", 1)]

METHODS = {
    "solver: FLINT": [(solver, "solve_dense"), (large_solver, "solve_dense")],
    "solver: elimination": [(large_solver, "eliminate")],
    "solver: lifting with floats": [(large_solver, "lift_with_floats")],
    "solver: lifting modulo a prime": [(large_solver, "lift_modulo_prime")],
    "solver: many primes": [(large_solver, "solve_by_primes")],
    "solver: by components": [(solver, "_solve_component"), (solver, "_substitute")],
    "cover: float elimination": [(principal_systems, "_is_solution")],
    "mixing: floats": [(FloatBounds, "bounds"), (FloatBounds, "early_bounds")],
    "mixing: float deviations": [(DeviationBounds, "bounds")],
    "mixing: balls": [(BallBounds, "bounds")],
    "mixing: symmetries": [(mixing_listed, "representatives")],
    "spectrum: float enclosure": [(BalancedSpectrum, "enclose")],
    "spectrum: refined enclosure": [(FloatSpectrum, "_refine")],
}


@contextmanager
def changed(changes: list[Change]) -> Iterator[None]:
    with ExitStack() as stack:
        for owner, name, value in changes:
            stack.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)
        yield


def random_route(rng: Random) -> list[Change]:
    return [
        *rng.choice(SOLVER_ROUTES),
        *rng.choice(MIXING_ROUTES),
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

    places = ((label, *place) for label, found in METHODS.items() for place in found)
    with changed([(at, name, noting(label, getattr(at, name))) for label, at, name in places]):
        yield
    counts.update(finished)
