"""Random mapping representations: a chain as X' = f(X, Z), for independent noise Z."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any

from flint import fmpq

from exactmix import budget
from exactmix.analyses.arguments import read_law, require_listing
from exactmix.analyses.building import chain_of_maps
from exactmix.budget import costs
from exactmix.chain.core import Chain, require_values
from exactmix.chain.results import Vector
from exactmix.chain.space import State, StateSpace
from exactmix.errors import InvalidInput, brief
from exactmix.numbers.public.ordering import by_value
from exactmix.numbers.public.scalars import Scalar
from exactmix.once import once

__all__ = ["RandomMapping", "random_mapping"]


class RandomMapping:
    """The rule `update(x, z)` on these states, where z is random with the law `noise`.

    `noise` maps each z to its probability, or is a collection from which z is uniform. The object
    is called like `update`, and `.chain` is the chain that it represents.

    >>> steps = em.RandomMapping(range(5), lambda x, z: (x + z) % 5, [1, -1])
    >>> steps(4, 1), steps.chain == em.families.cycle(5)
    (0, True)
    """

    def __init__(
        self, states: Iterable[State], update: Callable[[State, Any], State], noise: Any
    ) -> None:
        space, law = StateSpace.checked(states), read_law(noise, "noise")
        if not space.states:
            raise InvalidInput("a random mapping needs at least one state")
        if not callable(update):
            raise InvalidInput(f"update must be a function of x and z, not {brief(update)}")
        require_listing("listing a random mapping", len(space), len(law))

        def image(x: State, z: Hashable) -> int:
            y = update(x, z)
            if y not in space:
                raise InvalidInput(
                    f"update({brief(x)}, {brief(z)}) gives the unknown state {brief(y)}"
                )
            return space.position(y)

        self._set(space, law, [[image(x, z) for x in space.states] for z in law])

    def _set(
        self, space: StateSpace, law: dict[Any, Scalar], images: Iterable[Sequence[int]]
    ) -> None:
        self._space = space
        self._outcomes = StateSpace(law)
        self._probabilities = tuple(law.values())
        self._images = tuple(map(tuple, images))

    @property
    def space(self) -> StateSpace:
        """The states with their positions, for library code."""
        return self._space

    @property
    def probabilities(self) -> tuple[Scalar, ...]:
        """The probability of each outcome, for library code."""
        return self._probabilities

    @property
    def images(self) -> tuple[tuple[int, ...], ...]:
        """For each outcome, the position to which it takes each position, for library code."""
        return self._images

    @property
    def states(self) -> tuple[State, ...]:
        """The states, in order."""
        return self._space.states

    @property
    def outcomes(self) -> tuple[Hashable, ...]:
        """The values of z that have positive probability."""
        return self._outcomes.states

    @property
    def noise(self) -> Vector:
        """The probability of each outcome."""
        return Vector(self._outcomes, self._probabilities)

    @once
    def chain(self) -> Chain:
        """The chain with P(x, y) = P{update(x, Z) = y}."""
        return chain_of_maps(self._space, self._images, self._probabilities)

    def __call__(self, state: State, outcome: Hashable) -> State:
        if outcome not in self._outcomes:
            raise InvalidInput(f"{brief(outcome)} is not an outcome of the noise")
        image = self._images[self._outcomes.position(outcome)]
        return self.states[image[self._space.position(state)]]

    def __repr__(self) -> str:
        return f"<RandomMapping on {len(self.states):,} states, {len(self.outcomes):,} outcomes>"


def random_mapping(chain: Chain) -> RandomMapping:
    """Return the representation that feeds one uniform number to every row's inverse distribution.

    The partial sums of the rows cut [0, 1] into intervals, and these are the outcomes 0, 1, 2, ...
    from left to right. For a monotone chain, every outcome preserves the order of the states.

    >>> steps = em.random_mapping(em.families.segment(3, "2/3"))
    >>> steps.noise
    {0: Fraction(1, 3), 1: Fraction(2, 3)}
    >>> [steps(x, 0) for x in steps.states], [steps(x, 1) for x in steps.states]
    ([0, 0, 1, 2], [1, 2, 3, 3])
    """
    require_values(chain, "a random mapping, which orders the partial sums of the rows,")
    matrix = chain.matrix
    sums = [list(accumulate(row.values())) for row in matrix.rows()]
    distinct: set[Any] = {total for row in sums for total in row}
    cells = len(distinct) * matrix.size
    budget.require("listing a random mapping", memory=16 * cells, seconds=cells * costs.LOOP)
    cuts = sorted(distinct, key=None if matrix.is_rational else by_value)
    ends = {cut: k + 1 for k, cut in enumerate(cuts)}
    targets = []
    for i, row in enumerate(sums):
        by_outcome: list[int] = []
        for j, total in zip(matrix.successors(i), row):
            by_outcome += [j] * (ends[total] - len(by_outcome))
        targets.append(by_outcome)
    law = {k: right - left for k, (left, right) in enumerate(pairwise([fmpq(0), *cuts]))}
    mapping = object.__new__(RandomMapping)
    mapping._set(chain.space, law, zip(*targets))
    return mapping
