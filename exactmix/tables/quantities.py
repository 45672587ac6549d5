"""The quantities that a table knows by name, as in `mixing-time:eps=1/10`."""

import difflib
import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial, wraps
from typing import Any, NamedTuple

from exactmix.analyses import long_run, properties, structure
from exactmix.analyses.covering import matthews, times as cover_times
from exactmix.analyses.geometry import bottlenecks, lower_bounds
from exactmix.analyses.hitting import (
    harmonic,
    laws as hitting_laws,
    pairs as hitting_pairs,
    times as hitting,
)
from exactmix.analyses.mixing import cutoff, quantities as mixing
from exactmix.analyses.spectral import bounds as spectral_bounds, spectrum
from exactmix.analyses.trajectories import probabilities as trajectories
from exactmix.chain.caching import cached
from exactmix.chain.core import Chain
from exactmix.errors import InvalidInput, TooLarge, brief
from exactmix.numbers.scalars import Number, export
from exactmix.tables.arguments import Known, parse_number, parse_state, parse_states, split_list

Ranges = Mapping[str, Sequence[Any]]


class Quantity(NamedTuple):
    """A column: its name, its heading in LaTeX, and its value for a chain and the known n and t."""

    name: str
    symbol: str | None
    value: Callable[[Chain, Known], Any]


def _cutoff_ratio(chain: Chain, eps: Any = "1/4", start: Any = None, metric: str = "tv") -> Number:
    return cutoff.quotient(*cutoff.late_and_early(chain, eps, start, metric))


def _cutoff_window(chain: Chain, eps: Any = "1/4", start: Any = None, metric: str = "tv") -> Number:
    late, early = cutoff.late_and_early(chain, eps, start, metric)
    return late - early


def _relaxations(chain: Chain, eps: Any = "1/4", start: Any = None, metric: str = "tv") -> Number:
    steps = mixing.mixing_time(chain, eps, start, metric)
    return export(steps) * spectrum.absolute_spectral_gap(chain)


def _weak_l2_product(chain: Chain, eps: Any = 1, start: Any = None) -> Number:
    return cutoff.weak_l2_cutoff(lambda _: chain, [0], eps, start)[0].product


@cached
def _swept(chain: Chain, horizon: int, start: Any, metric: str) -> list[Number] | None:
    try:
        return mixing.distances(chain, horizon, start, metric)
    except TooLarge:
        return None


def _distance(horizon: int, chain: Chain, t: int, start: Any = None, metric: str = "tv") -> Number:
    """Read d(t) off one pass through all the times of a table, if that is within the limits."""
    curve = _swept(chain, horizon, start, metric) if isinstance(chain, Chain) else None
    return mixing.distance(chain, t, start, metric) if curve is None else curve[t]


def _is_dense(times: Sequence[Any]) -> bool:
    return all(type(t) is int and 0 <= t < 4 * len(times) for t in times)


def _stationary(chain: Chain, state: Any = None) -> Any:
    law = long_run.stationary(chain)
    return law if state is None else law[state]


def _distribution(chain: Chain, t: Any, start: Any, state: Any = None) -> Any:
    law = mixing.distribution(chain, t, start)
    return law if state is None else law[state]


def _return_times(chain: Chain) -> Any:
    return {state: hitting.return_time(chain, state) for state in chain.states}


def _bound(function: Callable[..., Any], side: int) -> Callable[..., Any]:
    return wraps(function)(lambda chain, **options: function(chain, **options)[side])


def _name(function: Callable[..., Any]) -> str:
    return (
        str(getattr(function, "__name__", "value")).replace("_", "-").replace("<lambda>", "value")
    )


_SYMBOLS: Mapping[str, str] = {
    "mixing-time": r"t_{\mathrm{mix}}",
    "distance": "d",
    "stationary": r"\pi",
    "relaxation-time": r"t_{\mathrm{rel}}",
    "relaxations": r"t_{\mathrm{mix}}/t_{\mathrm{rel}}",
    "spectral-gap": r"\gamma",
    "absolute-spectral-gap": r"\gamma_\star",
    "cover-time": r"t_{\mathrm{cov}}",
    "largest-hitting-time": r"t_{\mathrm{hit}}",
    "bottleneck-ratio": r"\Phi_\star",
}
_FUNCTIONS: list[Callable[..., Any]] = [
    mixing.mixing_time,
    mixing.distance,
    mixing.transition_matrix,
    spectrum.relaxation_time,
    spectrum.spectral_gap,
    spectrum.absolute_spectral_gap,
    spectrum.eigenvalue,
    spectrum.eigenvalues,
    cover_times.cover_time,
    cover_times.cover_times,
    bottlenecks.bottleneck_ratio,
    hitting.hitting_time,
    hitting.hitting_times,
    hitting.hitting_time_variance,
    hitting.hitting_probability,
    hitting.hitting_probabilities,
    hitting.commute_time,
    hitting.return_time,
    hitting.return_time_variance,
    hitting.escape_probability,
    hitting_laws.hitting_time_mass,
    hitting_laws.hitting_time_tail,
    hitting_laws.return_time_mass,
    hitting_laws.return_time_tail,
    hitting_pairs.largest_hitting_time,
    hitting_pairs.kemeny_constant,
    hitting_pairs.hitting_time_matrix,
    harmonic.absorption_times,
    long_run.long_run_distribution,
    matthews.matthews_lower_bound,
    matthews.matthews_upper_bound,
    lower_bounds.diameter,
    trajectories.entropy_rate,
    structure.period,
    structure.is_irreducible,
    structure.is_aperiodic,
    properties.is_reversible,
]
NAMED: Mapping[str, Callable[..., Any]] = {
    **{_name(function): function for function in _FUNCTIONS},
    "states": lambda chain: chain.size,
    "stationary": _stationary,
    "distribution": _distribution,
    "return-times": _return_times,
    "cutoff-ratio": _cutoff_ratio,
    "cutoff-window": _cutoff_window,
    "relaxations": _relaxations,
    "weak-l2-product": _weak_l2_product,
    "distance-lower-bound": _bound(spectral_bounds.spectral_distance_bounds, 0),
    "distance-upper-bound": _bound(spectral_bounds.spectral_distance_bounds, 1),
    "mixing-lower-bound": _bound(spectral_bounds.spectral_mixing_bounds, 0),
    "mixing-upper-bound": _bound(spectral_bounds.spectral_mixing_bounds, 1),
}


def usage(name: str) -> str:
    """Spell a quantity with its arguments, the optional ones in brackets."""
    _, *parameters = inspect.signature(NAMED[name]).parameters.values()
    listed = ",".join(p.name if p.default is p.empty else f"[{p.name}]" for p in parameters)
    return f"{name}:{listed}" if listed else name


def _argument(parameter: inspect.Parameter, text: str, chain: Chain, known: Known) -> Any:
    if parameter.name in ("start", "state", "x", "y"):
        return parse_state(chain, text, known)
    if parameter.name in ("target", "avoid", "subset"):
        return parse_states(chain, text, known)
    if isinstance(parameter.default, bool):
        if text not in ("yes", "no"):
            raise InvalidInput(f"{parameter.name} is yes or no, not {brief(text)}")
        return text == "yes"
    return text if parameter.name == "metric" else parse_number(text, known)


def _symbol(name: str, texts: Mapping[str, str]) -> str | None:
    """Return a heading such as t_mix(1/10), if the usual notation has room for the arguments."""
    if name not in _SYMBOLS or not texts:
        return _SYMBOLS.get(name)
    usual = {"mixing-time": "eps", "distance": "t", "stationary": "state"}.get(name, "")
    is_plain = list(texts) == [usual] and re.fullmatch(r"[-+/.0-9nt]+", texts[usual])
    return f"{_SYMBOLS[name]}({texts[usual]})" if is_plain else None


def _from_text(spec: str, variables: Ranges) -> Quantity:
    name, _, listed = spec.partition(":")
    name = name.strip().lower().replace("_", "-")
    if name not in NAMED:
        close = difflib.get_close_matches(name, NAMED, 1)
        advice = f"did you mean {close[0]}?" if close else f"choose from {', '.join(sorted(NAMED))}"
        raise InvalidInput(f"unknown quantity {brief(name)}; {advice}")
    parameters = dict(list(inspect.signature(NAMED[name]).parameters.items())[1:])
    texts = {"t": "t"} if "t" in variables and "t" in parameters else {}
    positional = []
    for part in split_list(listed):
        key, equals, text = (each.strip() for each in part.partition("="))
        if equals and key.isidentifier():
            texts[key] = text
        else:
            positional.append(part)
    free = [key for key in parameters if key not in texts]
    texts.update(zip(free, positional))
    required = {key for key, p in parameters.items() if p.default is p.empty}
    if len(positional) > len(free) or not required <= set(texts) <= set(parameters):
        raise InvalidInput(f"cannot read the quantity {brief(spec)}; write {usage(name)}")
    function = NAMED[name]
    if name == "distance" and texts["t"] == "t" and _is_dense(variables.get("t", [None])):
        function = partial(_distance, max(variables["t"]))

    def value(chain: Chain, known: Known) -> Any:
        # A chain in continuous time has the states of its uniformised chain.
        steps = getattr(chain, "uniformized", [chain])[0]
        given = {key: _argument(parameters[key], text, steps, known) for key, text in texts.items()}
        return function(chain, **given)

    return Quantity(spec.strip(), _symbol(name, texts), value)


def _call(function: Callable[..., Any], wanted: set[str], chain: Chain, known: Known) -> Any:
    return function(chain, **{key: known[key] for key in wanted})


def read_quantity(given: Any, variables: Ranges) -> Quantity:
    """Read a name with arguments, or a function of the chain that may also take `n` and `t`."""
    if isinstance(given, str):
        return _from_text(given, variables)
    if not callable(given):
        raise InvalidInput(f"a quantity is a name or a function of a chain, not {brief(given)}")
    signature, name = inspect.signature(given), _name(given)
    wanted = variables.keys() & set(list(signature.parameters)[1:])
    try:
        signature.bind(None, **dict.fromkeys(wanted))
    except TypeError as error:
        raise InvalidInput(f"the quantity {name} needs more than a chain: {error}") from None
    return Quantity(
        name, _symbol(name, {key: key for key in wanted}), partial(_call, given, wanted)
    )
