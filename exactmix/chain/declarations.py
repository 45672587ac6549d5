"""The protocol by which a chain declares its structure, so that it need not be listed."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from exactmix.chain.rules import next_states
from exactmix.chain.space import State

__all__ = ["Structure"]


class Structure(ABC):
    """A chain described by rules."""

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of states."""

    @abstractmethod
    def states(self) -> Iterable[State]:
        """Yield the states in order. It must be lazy, since there may be too many to list."""

    @abstractmethod
    def __contains__(self, state: Any) -> bool:
        """Say whether a value is a state."""

    @abstractmethod
    def step(self, state: State) -> Any:
        """Give the next states with their probabilities, as a mapping or as pairs that add up."""

    def entry(self, x: State, y: State) -> Any:
        """Return P(x, y). Override it where one step has too many outcomes to list."""
        return next_states(self.step, x).get(y, 0)
