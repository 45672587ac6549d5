"""Eigenvalues and the relaxation time."""

from fractions import Fraction

import exactmix as em

from .hypotheses import is_ergodic
from .instances import EPSILONS, NON_NEGATIVE, TIMES, chains


@em.statement(
    "lpw-thm-12.3",
    formula=r"t_{\mathrm{mix}}(\varepsilon)"
    r" \le t_{\mathrm{rel}} \log \frac{1}{\varepsilon \pi_{\min}}",
    # The book admits periodic chains, where both sides are infinite.
    requires=[is_ergodic, em.is_reversible],
    over=chains,
    trivial=NON_NEGATIVE,
    eps=EPSILONS,
)
def relaxation_time_bounds_mixing_above(chain: em.Chain, eps: Fraction) -> em.Claims:
    """A reversible chain mixes within a logarithmic factor of its relaxation time."""
    rarest = min(em.stationary(chain).values())
    bound = em.relaxation_time(chain) * em.log(1 / (eps * rarest))
    yield em.at_most(em.mixing_time(chain, eps), bound)


@em.statement(
    "lpw-thm-12.4",
    formula=r"t_{\mathrm{mix}}(\varepsilon) \ge (t_{\mathrm{rel}} - 1) \log \frac{1}{2\varepsilon}",
    requires=[is_ergodic, em.is_reversible],
    over=chains,
    trivial=NON_NEGATIVE,
    eps=EPSILONS,
)
def relaxation_time_bounds_mixing_below(chain: em.Chain, eps: Fraction) -> em.Claims:
    """Mixing takes at least about a relaxation time."""
    bound = (em.relaxation_time(chain) - 1) * em.log(1 / (2 * eps))
    yield em.at_least(em.mixing_time(chain, eps), bound)


@em.statement(
    "essay-eq-8",
    formula=r"\|k_x^n - 1\|_2^2 \le \frac{\beta_\star^{2n}}{\pi(x)},"
    r" \qquad \beta_\star = \max\{\beta_1, |\beta_{N-1}|\}",
    requires=[is_ergodic, em.is_reversible],
    over=chains,
    trivial=NON_NEGATIVE,
    n=TIMES,
)
def second_modulus_bounds_l2_distance(chain: em.Chain, n: int) -> em.Claims:
    """The l2 distance decays at the rate of the second largest modulus of an eigenvalue."""
    decay = (1 - em.absolute_spectral_gap(chain)) ** (2 * n)
    for x, mass in em.stationary(chain).items():
        yield em.at_most(em.distance(chain, n, x, "l2") ** 2, decay / mass, x=x)


@second_modulus_bounds_l2_distance.as_printed(
    kind="substance",
    formula=r"\beta_\star = \min\{\beta_1, |\beta_{N-1}|\}",
    over=[em.Chain([[0, 0, 1], [0, 0, 1], ["1/3", "1/3", "1/3"]])],
    n=[1],
)
def _smaller_modulus_bounds_l2_distance(chain: em.Chain, n: int) -> em.Claims:
    """The essay defines the rate as the smaller of the two extreme eigenvalues' sizes."""
    rate = min(1 - em.spectral_gap(chain), abs(min(em.eigenvalues(chain))))
    for x, mass in em.stationary(chain).items():
        yield em.at_most(em.distance(chain, n, x, "l2") ** 2, rate ** (2 * n) / mass, x=x)
