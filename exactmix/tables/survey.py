"""Everything worth knowing about one chain that can be found within the limits."""

from collections.abc import Callable, Sequence
from typing import Any

from exactmix.analyses import long_run, properties, structure
from exactmix.analyses.hitting import harmonic, pairs as hitting_pairs, times as hitting
from exactmix.analyses.mixing import quantities as mixing
from exactmix.analyses.mixing.distances import read_metric
from exactmix.analyses.spectral import bounds as spectral_bounds, spectrum
from exactmix.chain.core import Chain
from exactmix.chain.results import Vector
from exactmix.chain.space import State, StateSpace
from exactmix.errors import TooLarge, Undecided, Undefined
from exactmix.numbers.rational import ratio


class Survey:
    """The results for a chain by name, and the reason for each one that is absent."""

    def __init__(
        self,
        chain: Chain,
        *,
        start: State = None,
        target: Sequence[State] | None = None,
        eps: Any = "1/4",
        metric: str = "tv",
    ) -> None:
        self.chain, self.start, self.target, self.metric = chain, start, target, metric
        self.eps = mixing.read_threshold(eps, read_metric(metric))
        self.found: dict[str, Any] = {"states": chain.size}
        self.undefined: dict[str, str] = {}
        self.left_out: dict[str, str] = {}

    @property
    def parts(self) -> list[Callable[[], None]]:
        """The steps that fill in the results, to be called in order."""
        return [self._structure, self._long_run, self._hitting, self._spectrum, self._mixing]

    def _find(self, name: str, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            self.found[name] = function(self.chain, *arguments)
        except Undefined as error:
            self.undefined[name] = str(error)
        except (TooLarge, Undecided) as error:
            self.left_out[name] = str(error)
        return self.found.get(name)

    def _find_ordered(self, name: str, function: Callable[..., Any], *arguments: Any) -> None:
        """Find a quantity that compares numbers, which free parameters may not allow."""
        self._find(name, function, *arguments)
        if name in self.undefined and "parameters" in self.found:
            names = self.found["parameters"]
            self.undefined[name] = (
                f"values are needed for {', '.join(names)}; give them as in --set {names[0]}=1/3"
            )

    def _structure(self) -> None:
        if self._find("transitions", lambda chain: len(chain.matrix.columns)) is None:
            self._declared_structure()
            return
        if self.chain.parameters:
            self.found["parameters"] = list(self.chain.parameters)
        if self.chain.labels:
            self.found["labels"] = {name: len(states) for name, states in self.chain.labels.items()}
        self._find("aperiodic", structure.is_aperiodic)
        self._find("reversible", properties.is_reversible)
        if self._find("irreducible", structure.is_irreducible):
            self._find("period", structure.period)
        self._find("communicating_classes", _classes, structure.class_positions)
        self._find("closed_classes", _classes, structure.closed_class_positions)
        transient = structure.transient_positions(self.chain)
        self.found["transient_states"] = [self.chain.states[i] for i in transient]

    def _declared_structure(self) -> None:
        """Read off what a chain too large to list declares; all such chains are irreducible."""
        declared = self.chain.structure
        assert declared is not None
        self.found["irreducible"] = True
        self._find("aperiodic", lambda chain: spectrum.absolute_spectral_gap(chain) > 0)
        if declared.is_reversible:
            self.found["reversible"] = True
        if declared.is_transitive:
            self.found["uniform_mass"] = ratio(1, self.chain.size)

    def _long_run(self) -> None:
        closed = self.found.get("closed_classes", ())
        if len(closed) < 2:
            self._find("stationary", long_run.stationary)
            return
        self.undefined["stationary"] = (
            f"each of the {len(closed):,} closed classes has its own stationary distribution"
        )
        self._find("stationary_distributions", _stationary_by_class)
        if self.start is not None:
            self._find("long_run_distribution", long_run.long_run_distribution, self.start)

    def _hitting(self) -> None:
        if self.target is not None:
            times = self._find("hitting_times", hitting.hitting_times, self.target)
            self._find("hitting_probabilities", hitting.hitting_probabilities, self.target)
            if self.start is not None:
                self._find("hitting_time", hitting.hitting_time, self.start, self.target)
                if self.found["irreducible"]:
                    self.found["hitting_probability"] = ratio(1)
                else:
                    arguments = self.start, self.target
                    self._find("hitting_probability", hitting.hitting_probability, *arguments)
            elif times is not None:
                self._find_ordered(
                    "largest_hitting_time", hitting_pairs.largest_hitting_time, self.target
                )
        elif self.found["irreducible"]:
            self._find("kemeny_constant", hitting_pairs.kemeny_constant)
            self._find_ordered("largest_hitting_time", hitting_pairs.largest_hitting_time)
        elif self.found["transient_states"]:
            times = self._find("absorption_times", harmonic.absorption_times)
            if times is not None and self.start is not None:
                self.found["absorption_time"] = times[self.start]

    def _spectrum(self) -> None:
        self._find("eigenvalues", spectrum.eigenvalues)
        if self.found["irreducible"]:
            self._find_ordered("spectral_gap", spectrum.spectral_gap)
        self._find_ordered("absolute_spectral_gap", spectrum.absolute_spectral_gap)
        self._find_ordered("relaxation_time", spectrum.relaxation_time)

    def _mixing(self) -> None:
        if "stationary" in self.undefined:
            self.undefined["mixing_time"] = self.undefined["stationary"]
            return
        self._find_ordered("mixing_time", mixing.mixing_time, self.eps, self.start, self.metric)
        # The bounds are for the worst start, and only stand in for a time that was out of reach.
        is_bounded = self.found["irreducible"] and self.start is None and self.metric == "tv"
        if is_bounded and "mixing_time" in self.left_out and "relaxation_time" in self.found:
            bounds = self._find("mixing_bounds", spectral_bounds.spectral_mixing_bounds, self.eps)
            if bounds is not None:
                del self.found["mixing_bounds"]
                self.found["mixing_lower_bound"], self.found["mixing_upper_bound"] = bounds


def _classes(chain: Chain, find: Callable[[Chain], Sequence[Sequence[int]]]) -> list[list[State]]:
    states = chain.states
    return [[states[i] for i in members] for members in find(chain)]


def _stationary_by_class(chain: Chain) -> list[Vector]:
    """Give each law on its own class only, since there may be thousands of classes."""
    return [
        Vector(StateSpace(chain.states[i] for i in law), list(law.values()))
        for law in long_run.class_stationary_values(chain)
    ]
