"""Storm in exact mode as a peer, with each of its exact linear solvers."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

from benchmarks.inputs import Weights
from benchmarks.job import Run, Side

SOLVERS = ("TOPOLOGICAL", "EIGEN", "ELIMINATION", "RATIONAL_SEARCH")


def storm_sides(prepare: Callable[[Any, Any], Run]) -> list[Side]:
    """Return one side per solver; `prepare` takes the job's input and Storm's environment."""

    def with_solver(solver: str, given: Any) -> Run:
        return prepare(given, environment(solver))

    return [Side("Storm", partial(with_solver, name), name.lower()) for name in SOLVERS]


def environment(solver: str) -> Any:
    import stormpy

    chosen = stormpy.environments.exact()
    settings = chosen.solver()
    # The native solver of an exact environment is the rational search.
    kind = "NATIVE" if solver == "RATIONAL_SEARCH" else solver
    settings.set_linear_equation_solver_type(getattr(stormpy.environments.EquationSolverType, kind))
    return chosen


def storm_model(weights: Weights, goal: int) -> Any:
    """Return the chain as an exact Storm model, with one state labelled "goal"."""
    import stormpy

    exact, size = stormpy.Rational, len(weights)
    builder = stormpy.datastructures.SparseMatrixBuilder[exact](rows=size, columns=size)
    for i, row in enumerate(weights):
        total = sum(row.values())
        for j in sorted(row):
            builder.add_next_value(i, j, exact(Fraction(row[j], total)))
    labels = stormpy.models.StateLabeling(size)
    for name in ("init", "goal"):
        labels.add_label(name)
        labels.add_label_to_state(name, goal)
    components = stormpy.models.SparseModelComponents[exact](builder.build(), labels)
    return stormpy.models.SparseDtmc[exact](components)
