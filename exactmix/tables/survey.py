"""Everything worth knowing about one chain that can be found within the limits."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from exactmix.analyses import long_run, properties, structure
from exactmix.analyses.hitting import harmonic, pairs as hitting_pairs, times as hitting
from exactmix.analyses.mixing import quantities as mixing
from exactmix.analyses.mixing.metrics import read_metric
from exactmix.analyses.registry import QUANTITIES
from exactmix.analyses.spectral import bounds as spectral_bounds, spectrum
from exactmix.chain.base import MarkovChain
from exactmix.chain.results import Vector, worked_out
from exactmix.chain.space import State, StateSpace
from exactmix.errors import ExactmixError, TooLarge, Undecided, Undefined
from exactmix.numbers.public.ratios import ratio

# With more closed classes than this, a column for each is too wide to read.
_MOST_ENDS = 8


class Survey:
    """The results for a chain by name, and the error for each one that is absent.

    A registered quantity keeps its own name, without any `is_`, and is passed over if it does not
    take this kind of chain. `sections` has the names under their titles, in the order to show them.
    """

    def __init__(
        self,
        chain: MarkovChain,
        *,
        start: State = None,
        target: Sequence[State] | None = None,
        eps: str = "1/4",
        metric: str = "tv",
    ) -> None:
        self.chain, self.start, self.target, self.metric = chain, start, target, metric
        self.eps = mixing.read_threshold(eps, read_metric(metric))
        self.found: dict[str, Any] = {}
        self.undefined: dict[str, ExactmixError] = {}
        self.left_out: dict[str, ExactmixError] = {}
        self.sections: dict[str, list[str]] = {}
        self._names: list[str] = []

    def fill(self) -> Iterator[None]:
        """Find the results, pausing before each section."""
        for title, find in SECTIONS.items():
            yield
            self._names = self.sections[title] = []
            find(self)

    @contextmanager
    def attempt(self, name: str) -> Iterator[None]:
        """Let a refusal, in finding a result or in writing it, cost only that result."""
        try:
            yield
        except Undefined as error:
            names = self.found.get("parameters")
            self.undefined[name] = _needs_values(names) if names else error
        except (TooLarge, Undecided) as error:
            # The traceback would keep what the job had found so far.
            self.left_out[name] = error.with_traceback(None)

    def _record(self, name: str, find: Callable[[], object]) -> Any:
        self._names.append(name)
        with self.attempt(name):
            self.found[name] = worked_out(find())
        return self.found.get(name)

    def _find(self, function: Callable[..., object], *arguments: object) -> Any:
        if self.chain.is_continuous and not QUANTITIES[function.__name__].takes_rates:
            return None
        name = function.__name__.removeprefix("is_")
        return self._record(name, lambda: function(self.chain, *arguments))

    def _structure(self) -> None:
        chain, steps = self.chain, self.chain.steps
        if chain.is_continuous:
            self._record("time", lambda: "continuous")
        self._record("states", lambda: steps.size)
        is_listed = self._record("transitions", lambda: _transitions(chain)) is not None
        if is_listed and chain.parameters:
            self._record("parameters", lambda: list(chain.parameters))
        if is_listed and steps.labels:
            self._record("labels", lambda: {name: len(xs) for name, xs in steps.labels.items()})
        is_irreducible = self._find(structure.is_irreducible)
        self._find(structure.is_aperiodic)
        if is_irreducible:
            self._find(structure.period)
        self._find(properties.is_reversible)
        if not is_listed:
            return
        for function in (structure.communicating_classes, structure.closed_classes):
            if classes := self._find(function):
                self.found[function.__name__] = [
                    sorted(x, key=steps.space.position) for x in classes
                ]
        if (transient := self._find(structure.transient_states)) is not None:
            self.found["transient_states"] = sorted(transient, key=steps.space.position)

    def _long_run(self) -> None:
        steps, closed = self.chain.steps, self.found.get("closed_classes", ())
        if "transitions" in self.left_out and steps.structure and steps.structure.is_transitive:
            self._record("uniform_mass", lambda: ratio(1, steps.size))
        if len(closed) < 2:
            self._find(long_run.stationary)
            return
        self._absent(
            "stationary",
            Undefined(
                f"each of the {len(closed):,} closed classes has its own stationary distribution"
            ),
        )
        self._record("stationary_distributions", lambda: _stationary_by_class(self.chain))
        if self.start is not None:
            self._find(long_run.long_run_distribution, self.start)

    def _absent(self, name: str, error: ExactmixError) -> None:
        self._names.append(name)
        self.undefined[name] = error

    def _hitting(self) -> None:
        start, target, is_irreducible = self.start, self.target, self.found.get("irreducible")
        if target is not None:
            if start is not None:
                self._find(hitting.hitting_time, start, target)
                if is_irreducible:
                    self._record("hitting_probability", lambda: ratio(1))
                else:
                    self._find(hitting.hitting_probability, start, target)
            if self._find(hitting.hitting_times, target) is not None and start is None:
                self._find(hitting_pairs.largest_hitting_time, target)
            self._find(hitting.hitting_probabilities, target)
        elif is_irreducible:
            self._find(hitting_pairs.kemeny_constant)
            self._find(hitting_pairs.largest_hitting_time)
        elif self.found.get("transient_states"):
            times = self._find(harmonic.absorption_times)
            if times is not None and start is not None:
                self._record("absorption_time", lambda: times[start])
            if 1 < len(closed := self.found["closed_classes"]) <= _MOST_ENDS:
                self._record("absorption_probabilities", lambda: _chances(self.chain, closed))

    def _spectrum(self) -> None:
        self._find(spectrum.eigenvalues)
        if self.found.get("irreducible"):
            self._find(spectrum.spectral_gap)
        self._find(spectrum.absolute_spectral_gap)
        self._find(spectrum.relaxation_time)

    def _mixing(self) -> None:
        if "stationary" in self.undefined:
            self._absent("mixing_time", self.undefined["stationary"])
            return
        self._find(mixing.mixing_time, self.eps, self.start, self.metric)
        # The bounds are for the worst start, and only stand in for a time that was out of reach.
        is_bounded = self.found.get("irreducible") and self.start is None and self.metric == "tv"
        if is_bounded and "mixing_time" in self.left_out and "relaxation_time" in self.found:
            find = spectral_bounds.spectral_mixing_bounds
            if bounds := self._record("mixing_bounds", lambda: find(self.chain, self.eps)):
                del self.found["mixing_bounds"]
                self._record("mixing_lower_bound", lambda: bounds[0])
                self._record("mixing_upper_bound", lambda: bounds[1])


SECTIONS = {
    "Structure": Survey._structure,
    "Long run": Survey._long_run,
    "Hitting": Survey._hitting,
    "Spectrum": Survey._spectrum,
    "Mixing": Survey._mixing,
}


def _needs_values(names: Sequence[str]) -> Undefined:
    return Undefined(
        f"values are needed for {', '.join(names)}", f"Give them as in --set {names[0]}=1/3"
    )


def _transitions(chain: MarkovChain) -> int:
    """Count the positive entries. In continuous time, staying put is no transition."""
    matrix = chain.steps.matrix
    if not chain.is_continuous:
        return len(matrix.columns)
    return sum(j != i for i in range(chain.steps.size) for j, _ in matrix.row(i))


def _stationary_by_class(chain: MarkovChain) -> list[Vector]:
    """Give each law on its own class only, since there may be thousands of classes."""
    states = chain.steps.states
    return [
        Vector(StateSpace(states[i] for i in law), list(law.values()))
        for law in long_run.class_stationary_values(chain.steps)
    ]


def _chances(chain: MarkovChain, classes: Sequence[Sequence[State]]) -> list[Vector]:
    """Give, for each closed class, the probability of ending in it from each state."""
    return [hitting.hitting_probabilities(chain, list(members)) for members in classes]
