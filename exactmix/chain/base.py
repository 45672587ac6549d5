"""What every kind of chain has."""

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence, Set
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from exactmix import budget
from exactmix.budget import costs
from exactmix.chain.results import Matrix
from exactmix.chain.space import State, unknown_state
from exactmix.chain.storage import Storage
from exactmix.errors import Advice, Undefined, brief
from exactmix.linalg.sparse import SparseMatrix
from exactmix.numbers.kernel.functions import parameter_names
from exactmix.numbers.public.scalars import Scalar, export
from exactmix.render.notebook import MOST_COLUMNS, math_chain

if TYPE_CHECKING:
    import networkx as nx
    import numpy as np
    import sympy
    from numpy.typing import NDArray

Labels = Mapping[str, Set[State]]


class MarkovChain(ABC):
    """A chain of steps, taken one at each tick or at the times of a Poisson process."""

    __slots__ = ("_labels", "_storage")
    _labels: Labels
    _storage: Storage
    is_continuous = False

    # Each kind says `Chain` here, which is built on this class and so cannot be named in it.
    @property
    @abstractmethod
    def steps(self) -> Any:
        """The chain P of the steps, for library code. The generator is `rate` times P - I."""

    @property
    @abstractmethod
    def rate(self) -> Scalar:
        """The mean number of steps in a unit of time, for library code."""

    @property
    @abstractmethod
    def _entries(self) -> SparseMatrix:
        """The matrix that users see: of probabilities, or of rates."""

    @property
    def states(self) -> tuple[State, ...]:
        """The states, in order."""
        return self._storage.space.states

    @property
    def size(self) -> int:
        """The number of states."""
        return self._storage.size

    @property
    def labels(self) -> Labels:
        """The named sets of states."""
        return MappingProxyType(self._labels)

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of the free parameters in the entries, sorted."""
        entries = self._entries
        return () if entries.is_rational else parameter_names(entries.numerators)

    @property
    def first_state(self) -> State:
        """The first state, found without listing the others."""
        return next(iter(self._storage.states()))

    def require_state(self, state: State) -> State:
        """Return a state of the chain, and refuse any other value."""
        if state not in self._storage:
            raise unknown_state(state, self._storage.states())
        return state

    def __contains__(self, state: object) -> bool:
        return state in self._storage

    # Without this, Python would try to iterate through __getitem__.
    __iter__ = None

    def __hash__(self) -> int:
        return hash((self.size, self.first_state))

    def __repr__(self) -> str:
        kind, name = type(self).__name__, self._storage.name
        count = f"{budget.amount(self.size)} state{'s' if self.size > 1 else ''}"
        if name:
            return f"<{kind} {name}, {count}>"
        parameters = f" in {', '.join(self.parameters)}" if self.parameters else ""
        return f"<{kind}{parameters} on {count}: {brief(list(self.states[:7]))[1:-1]}>"

    def __str__(self) -> str:
        from exactmix.render.typesetting import labelled_matrix
        from exactmix.render.writers.base import Style
        from exactmix.render.writers.plain import PlainWriter

        if self.size > MOST_COLUMNS:
            return repr(self)
        return textwrap.dedent(PlainWriter(Style(short=True)).display(labelled_matrix(self)))

    def _repr_latex_(self) -> str:
        return math_chain(self, bool(self._storage.name), "rates" if self.is_continuous else "")

    def to_sympy(self) -> "sympy.ImmutableMatrix":
        """Return the transition matrix, or the rate matrix with its diagonal, as a sympy matrix.

        >>> em.families.cycle(2).to_sympy().tolist()
        [[0, 1], [1, 0]]
        """
        entries, space, zero = self._entries, self._storage.space, export(0)
        # A zero is shared, and any other entry is an object of its own.
        entries.require_dense(80 + 400 * len(entries.columns) // self.size**2)
        dense = [[row.get(j, zero) for j in range(self.size)] for row in entries.rows()]
        return Matrix(space, space, dense).to_sympy()

    def to_numpy(self) -> "NDArray[np.float64]":
        """Return the transition matrix, or the rate matrix with its diagonal, as nearest floats.

        >>> em.RateChain([[0, 1], [2, 0]]).to_numpy().tolist()
        [[-1.0, 1.0], [2.0, -2.0]]
        """
        import numpy as np

        refuse_parameters(self, "a float matrix")
        entries = self._entries
        entries.require_dense(8)
        array = np.zeros((self.size, self.size))
        for i in range(self.size):
            for j, entry in entries.row(i):
                array[i, j] = float(export(entry))
        return array

    def to_networkx(self) -> "nx.DiGraph":
        """Return the directed graph of the transitions, with probabilities or rates as `weight`.

        >>> em.families.cycle(3).to_networkx().edges[0, 1]
        {'weight': Fraction(1, 2)}
        """
        import networkx as nx

        graph, states, entries = nx.DiGraph(), self.states, self._entries
        count = len(entries.columns)
        budget.require("this graph", seconds=2 * count * costs.ENTRY, memory=400 * count)
        graph.add_nodes_from(states)
        graph.add_weighted_edges_from(
            (x, states[j], export(entry))
            for i, x in enumerate(states)
            for j, entry in entries.row(i)
            if j != i or not self.is_continuous
        )
        return graph


def refuse_parameters(chain: MarkovChain, quantity: str) -> None:
    """Refuse a chain with free parameters, for a quantity that has to order numbers."""
    if names := chain.parameters:
        raise needs_values(quantity, names)


def needs_values(quantity: str, names: Sequence[str]) -> Undefined:
    """Return the error for a quantity that depends on the order of formulas in these parameters."""
    return Undefined(
        f"{quantity} needs values for {', '.join(names)}",
        Advice(
            f"Give them with chain.subs({{{names[0]!r}: ...}})",
            f"Give them with --set {names[0]}=...",
        ),
    )
