"""Distributions: on the states, of a hitting time, and as time passes."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from exactmix import budget
from exactmix.analyses.hitting import laws, times
from exactmix.analyses.long_run import stationary
from exactmix.analyses.mixing import quantities as mixing
from exactmix.budget import costs
from exactmix.chain.arguments import read_target
from exactmix.chain.base import MarkovChain, refuse_parameters
from exactmix.chain.core import require_chain
from exactmix.errors import InvalidInput, Undefined, brief, require_kind
from exactmix.numbers.public.reading import exact, read_count
from exactmix.numbers.public.scalars import is_symbolic
from exactmix.plots.axes import BLUE, axes, require_matplotlib
from exactmix.render.escaping import one_line
from exactmix.render.states import state_text, visible

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["distribution", "hitting_time", "probabilities"]

_MOST_BARS, _MOST_NAMED, _MOST_CURVES = 5000, 30, 12
_SAMPLES, _MOST_TIMES = 60, 240
_USUAL_HORIZON = 20


def _name(state: object) -> str:
    return one_line(state_text(visible(state)))


def _numeric(chain: MarkovChain) -> MarkovChain:
    require_matplotlib()
    refuse_parameters(chain if isinstance(chain, MarkovChain) else require_chain(chain), "a plot")
    return chain


def _times(chain: MarkovChain, horizon: Any, usual: Any) -> list[Any]:
    if chain.is_continuous:
        last = Fraction(f"{float(usual):.2g}") if horizon is None else exact(horizon)
        if not isinstance(last, Fraction) or last <= 0:
            raise InvalidInput(f"horizon must be a positive rational time, not {brief(horizon)}")
        return [last * k / _SAMPLES for k in range(_SAMPLES + 1)]
    steps = max(int(usual), 1) if horizon is None else read_count(horizon, "horizon", minimum=1)
    # Leaving steps out would distort the picture of a periodic chain.
    count = steps if steps < _MOST_TIMES else _SAMPLES
    return [steps * k // count for k in range(count + 1)]


def distribution(law: MarkovChain | Mapping[Any, Any], *, ax: "Axes | None" = None) -> "Axes":
    """Draw a distribution as bars, or the stationary one of a chain, and return the axes.

    >>> [float(bar.get_height()) for bar in em.plots.distribution(em.families.ehrenfest(2)).patches]
    [0.25, 0.5, 0.25]
    """
    require_kind(law, MarkovChain | Mapping, "law", "a distribution or a chain")
    masses = stationary(_numeric(law)) if isinstance(law, MarkovChain) else law
    with budget.limits(states=min(budget.current_limits().states, _MOST_BARS)):
        seconds = 10 * len(masses) * costs.SYMPY
        budget.require("a bar for each state", states=len(masses), seconds=seconds)
    values = list(map(exact, masses.values()))
    if any(map(is_symbolic, values)):
        raise Undefined("a plot needs values for the parameters")
    ax = axes(ax)
    is_numbered = all(type(x) is int and abs(x) < 2**50 for x in masses)
    places = list(masses) if is_numbered else range(len(masses))
    ax.bar(places, list(map(float, values)), color=BLUE)
    if len(masses) <= _MOST_NAMED:
        names = list(map(_name, masses))
        ax.set_xticks(places, names, parse_math=False, rotation=90 * (len("".join(names)) > 50))
    ax.set(xlabel="state", ylabel="probability")
    return ax


def hitting_time(
    chain: MarkovChain, start: Any, target: Any, horizon: Any = None, *, ax: "Axes | None" = None
) -> "Axes":
    """Draw the law of a hitting time, by default up to four times its mean, and return the axes.

    A long law is averaged over at most 240 bins. In continuous time it is the tail,
    the probability of no hit by time t.

    >>> ax = em.plots.hitting_time(em.families.cycle(3), 0, 1, 3)
    >>> [float(bar.get_height()) for bar in ax.patches]
    [0.0, 0.5, 0.25, 0.125]
    """
    if times.hitting_probability(_numeric(chain), start, target) == 0:
        raise Undefined("the target is never hit from this start")
    grid = _times(
        chain, horizon, 4 * times.hitting_time(chain, start, target, given_finite=True) or 1
    )
    if chain.is_continuous:
        tails = [float(laws.hitting_time_tail(chain, start, target, t)) for t in grid]
        ax = axes(ax)
        ax.plot(list(map(float, grid)), tails, color=BLUE)
        ax.set(xlabel="$t$", ylabel=r"$\mathrm{P}(\tau > t)$", ylim=(0, 1.04))
        return ax
    if grid[-1] < _MOST_TIMES:
        masses = list(map(float, laws.hitting_time_law(chain, start, target, grid[-1])))
        ax = axes(ax)
        ax.bar(range(len(masses)), masses, color=BLUE)
    else:
        # Bins of one width, which holds whole periods of 2, keep the outline smooth.
        width = 2 * (grid[-1] // (2 * _MOST_TIMES) + 1)
        # A width with three binary digits is crossed by at most three squares of P.
        width += -width % 2 ** max(0, width.bit_length() - 3)
        edges = range(0, grid[-1] + width + 1, width)
        masses = laws.sketched_masses(chain.steps, start, target, edges)
        ax = axes(ax)
        ax.stairs(masses, list(map(float, edges)), fill=True, color=BLUE)
    ax.set(xlabel="$t$", ylabel=r"$\mathrm{P}(\tau = t)$")
    ax.locator_params("x", integer=True)
    return ax


def probabilities(
    chain: MarkovChain,
    start: Any,
    horizon: Any = None,
    states: Iterable[Any] | None = None,
    *,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw the probability of each state, or of these `states`, against time. Returns the axes.

    >>> em.plots.probabilities(em.families.cycle(3), 0, 2).lines[0].get_ydata().tolist()
    [1.0, 0.0, 0.5]
    """
    steps = _numeric(chain).steps
    if (chain.size if states is None else len(chosen := read_target(steps, states))) > _MOST_CURVES:
        raise InvalidInput(f"more than {_MOST_CURVES} curves cannot be told apart; name the states")
    shown = chain.states if states is None else sorted(chosen, key=steps.space.position)
    try:
        usual = 1 if horizon is not None else mixing.mixing_time(chain, "1/100", start) or 1
    except Undefined:
        usual = _USUAL_HORIZON
    grid = _times(chain, horizon, usual)
    found = mixing.sketched_distributions(chain, grid, start, shown)
    ax = axes(ax)
    marker = None if chain.is_continuous or len(grid) > _MOST_NAMED else "o"
    lines = ax.plot(list(map(float, grid)), found, marker=marker, ms=4)
    for text in ax.legend(lines, list(map(_name, shown)), title="state", frameon=False).get_texts():
        text.set_parse_math(False)
    ax.set(xlabel="$t$", ylabel="probability", ylim=(0, 1.04))
    ax.locator_params("x", integer=not chain.is_continuous)
    return ax
