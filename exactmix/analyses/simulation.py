"""Sampling a path with exactly the chain's probabilities."""

import math
import random
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any

from flint import fmpq

from exactmix import budget
from exactmix.analyses.trajectories import read_start
from exactmix.chain.core import Chain
from exactmix.chain.rules import next_states
from exactmix.chain.space import State
from exactmix.errors import Undefined
from exactmix.numbers.reading import read_count
from exactmix.numbers.scalars import Scalar, export, show, sign

__all__ = ["simulate"]

Sampler = Callable[[], State]

_REMEMBERED_ENTRIES = 1 << 20
_BITS_PER_DRAW = 32


def simulate(
    chain: Chain, steps: Any, start: Any, *, seed: int | random.Random | None = None
) -> tuple[State, ...]:
    """Return a random path X_0, ..., X_steps from a state or a law.

    Each step compares random integers with exact partial sums, so no probability is rounded,
    however small. The same `seed`, a whole number or a `random.Random`, gives the same path.

    >>> em.simulate(em.families.cycle(5), 8, 0, seed=1)
    (0, 1, 0, 4, 0, 4, 3, 4, 3)
    """
    law, steps = read_start(chain, start), read_count(steps, "steps")
    if not isinstance(seed, random.Random):
        seed = random.Random(None if seed is None else read_count(seed, "seed"))
    source = seed
    state = _sampler(law, source)()
    # An unlisted chain makes a new state, and a whole row of them, at every step.
    width = 0 if chain.structure is None else len(_row(chain, state))
    length = len(state) if width and isinstance(state, tuple) else 0
    budget.require(
        "this simulation",
        memory=steps * (16 + 8 * length),
        seconds=min(steps, 10**30) * (1e-6 + 3e-6 * width),
    )

    @lru_cache(maxsize=_REMEMBERED_ENTRIES // (width * (8 + length)) if width else None)
    def leaving(x: State) -> Sampler:
        return _sampler(_row(chain, x), source)

    path = [state]
    for _ in range(steps):
        state = leaving(state)()
        path.append(state)
    return tuple(path)


def _row(chain: Chain, x: State) -> Mapping[State, Scalar | int]:
    if chain.structure is not None:
        return next_states(chain.structure.step, x)
    states = chain.states
    return {states[j]: p for j, p in chain.matrix.row(chain.space.position(x))}


def _sampler(law: Mapping[State, Any], source: random.Random) -> Sampler:
    outcomes = list(law)
    if len(outcomes) == 1:
        return lambda: outcomes[0]
    if all(isinstance(p, fmpq | int) for p in law.values()):
        total = math.lcm(*(int(p.denominator) for p in law.values()))
        ends = list(accumulate(int(p * total) for p in law.values()))
        return lambda: outcomes[bisect_right(ends, source.randrange(total))]
    for p in law.values():
        if sign(p) is None:
            raise Undefined(f"cannot sample with probability {show(p)}; give values by chain.subs")
    cuts = list(map(export, accumulate(law.values())))

    @cache
    def floors(bits: int) -> list[int]:
        return [math.floor(cut * (1 << bits)) for cut in cuts]

    def draw() -> State:
        # Reveal the digits of a uniform number until they differ from those of every partial sum.
        digits = bits = 0
        while True:
            digits = digits << _BITS_PER_DRAW | source.getrandbits(_BITS_PER_DRAW)
            bits += _BITS_PER_DRAW
            k = bisect_left(floors(bits), digits)
            if floors(bits)[k] != digits:
                return outcomes[k]

    return draw
