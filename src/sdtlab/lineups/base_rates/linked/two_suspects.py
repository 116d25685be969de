"""Whether each case number holds the witnesses of two suspects.

The estimate would then be near the share of numbers with at least one guilty suspect. But the witnesses of
such a number split evenly more often than those of one suspect, and are less often all of one mind.
"""

import numpy as np
from scipy.special import comb, logsumexp

from sdtlab.lineups.base_rates.calibrated.estimator import MOST_LINEUPS
from sdtlab.lineups.base_rates.linked.cases import Cases
from sdtlab.lineups.counts import SUSPECT
from sdtlab.lineups.dependence.joint import SharedSuspect
from sdtlab.numerics.compiler import Floats

FEWEST_WITNESSES = 3  # two unrelated witnesses are one of the accounts of agreement


def log_bayes_factor(
    cases: Cases, base_rate: Floats, guilty: SharedSuspect, innocent: SharedSuspect
) -> float:
    """For two suspects with half of a number's witnesses each, against one, from its count of suspect IDs.

    The draws are of a posterior that takes the witnesses to be independent, so each likelihood is divided
    by that one. The suspects have two responses: a suspect ID, and any other.
    """
    share = base_rate[:, None]
    rates = share * guilty.marginal + (1 - share) * innocent.marginal

    def chances(witnesses: int) -> Floats:
        """By draw and number of IDs."""
        counts = _counts(witnesses)
        given = [np.exp(suspect.log_probability(counts)) for suspect in (guilty, innocent)]
        return comb(witnesses, counts[:, 0]) * (share * given[0] + (1 - share) * given[1])

    weights = cases.suspects / (1 + cases.suspects @ cases.witnesses / MOST_LINEUPS)
    log_ratios = np.zeros((2, len(base_rate)))
    for n in np.unique(cases.witnesses[cases.witnesses >= FEWEST_WITNESSES]).tolist():
        has_n = cases.witnesses == n
        observed = np.bincount(cases.by_response[has_n, SUSPECT], weights[has_n], n + 1)
        independent = np.log(rates) @ _counts(n).T + np.log(comb(n, np.arange(n + 1)))
        of_two = _of_sum(chances(n // 2), chances(n - n // 2))
        log_ratios += (np.log([of_two, chances(n)]) - independent) @ observed
    two, one = logsumexp(log_ratios, axis=1)
    return float(two - one)


def _counts(witnesses: int) -> Floats:
    """Every way to divide them into suspect IDs and other responses."""
    ids = np.arange(witnesses + 1)
    return np.column_stack([ids, witnesses - ids])


def _of_sum(first: Floats, second: Floats) -> Floats:
    """The distribution of the sum of two independent counts, row by row."""
    chances = np.zeros((len(first), first.shape[1] + second.shape[1] - 1))
    for count, chance in enumerate(first.T):
        chances[:, count : count + second.shape[1]] += chance[:, None] * second
    return chances
