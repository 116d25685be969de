"""Three accounts of why the witnesses under one case number agree as much as they do.

Agreement comes from guilt that they share, so more of it means a base rate nearer to a half. But it also
grows when crimes differ in how well the culprit was seen, and shrinks when a number joins unrelated suspects.
Either would pass for another base rate, so the posterior averages over the accounts.
"""

from typing import NamedTuple

import numpy as np

from sdtlab.inference.priors import apply_link
from sdtlab.lineups.base_rates.calibrated.kernel import MU, SIGMA
from sdtlab.lineups.base_rates.linked.likelihood import GUILTY_RHO, LINKAGE
from sdtlab.lineups.base_rates.prior import LEARNED, MixturePrior
from sdtlab.lineups.dependence.learned import Dependence
from sdtlab.numerics.compiler import Floats

# Crimes are seen as alike as in one experiment; they differ as experiments do; numbers join suspects.
ALIKE, VARIED, JOINED = range(3)
WEIGHTS = np.array([0.65, 0.3, 0.05])
CERTAIN = 12.0  # in log odds
# The prior SDs of the log odds of both correlations and the linkage. Experiments differ by about 0.6 for
# either kind of suspect, but only two of them show how much for a guilty one.
SDS = np.array([1.0, 0.6, 1.0])
_VARIED_SD = 0.6
_LEAST_TYPICAL = 0.02  # a learned correlation of 0 has no log odds


class Accounts(NamedTuple):
    """The prior of θ: ``means`` by account, and ``precisions`` by account and component."""

    means: Floats
    precisions: Floats


def typical_log_odds(dependence: Dependence) -> Floats:
    """Of the correlations in experiments."""
    return apply_link("logit", np.maximum([dependence.guilty, dependence.innocent], _LEAST_TYPICAL))


def accounts(prior: MixturePrior, dependence: Dependence) -> Accounts:
    """From the calibrated estimator's ``prior``.

    Where views vary, a variance τ² that all of a case's witnesses share is added to the culprit's signal. It
    raises σ and ρ together, since σ²(1 - ρ) stays as it is in experiments.
    """
    means = np.tile([*prior.mean[0], *typical_log_odds(dependence), CERTAIN], (len(WEIGHTS), 1))
    precisions = np.tile(np.pad(prior.precisions, [(0, 0), (0, 3), (0, 3)]), (len(WEIGHTS), 1, 1, 1))
    precisions[..., GUILTY_RHO:, GUILTY_RHO:] = np.diag(SDS**-2)
    means[JOINED, LINKAGE] = 0.0

    between = np.linalg.inv(prior.precisions[LEARNED, MU:, MU:])[0, 0]
    growth = 1 + between / np.exp(2 * prior.mean[0, SIGMA])  # of σ²
    rho = 1 - (1 - dependence.guilty) / growth
    means[VARIED, SIGMA] += np.log(growth) / 2
    means[VARIED, GUILTY_RHO] = apply_link("logit", np.asarray(rho))
    precisions[VARIED, :, GUILTY_RHO, GUILTY_RHO] = _VARIED_SD**-2
    unshared = np.eye(means.shape[1])
    unshared[SIGMA, GUILTY_RHO] = -rho / 2
    precisions[VARIED] = unshared.T @ precisions[VARIED] @ unshared
    return Accounts(means, precisions)
