"""The calibrated base rate's Laplace approximation, against the full sampler on the model with misfit.

python checks/base_rate_sampler.py
"""

import numpy as np

from sdtlab import lineups
from sdtlab.inference.bayes.sampling import sample
from sdtlab.inference.bayes.target import target_of
from sdtlab.inference.design.design import Design
from sdtlab.inference.design.implied import TermOptions
from sdtlab.inference.family import Family
from sdtlab.inference.likelihood import KERNEL
from sdtlab.inference.parameters import Parameter, PriorBook
from sdtlab.inference.priors import Prior
from sdtlab.lineups.base_rates.calibrated.estimator import MOST_LINEUPS, Calibrated
from sdtlab.lineups.base_rates.calibrated.kernel import add_size
from sdtlab.lineups.base_rates.missing_confidence import Recording
from sdtlab.lineups.base_rates.prior import shipped
from sdtlab.lineups.base_rates.records import ANY_SUSPECT, Records
from sdtlab.lineups.rules.records import LINEUP
from sdtlab.numerics.compiler import entry

PAPER = (0.65, 0.85)
# Counts by response, lineup size, and where the bins meet on the scale.
TABLES = {
    "police records": ([6, 13, 49, 24, 15, 9, 71], 6, None),
    "Palmer et al.": ([84, 93, 100, 158, 73, 30, 370], 8, (0.625, 0.875)),
    "30 lineups": ([2, 2, 6, 4, 3, 1, 12], 6, None),
    "weak memory": ([85, 45, 25, 290, 110, 40, 405], 6, PAPER),
    "few guilty": ([50, 25, 22, 230, 90, 35, 548], 6, PAPER),
    "nearly all guilty": ([150, 220, 400, 45, 35, 20, 130], 6, PAPER),
    "very ready to pick": ([60, 95, 330, 120, 130, 190, 75], 6, PAPER),
    "a million lineups": ([95e3, 100e3, 110e3, 170e3, 85e3, 30e3, 410e3], 8, PAPER),
    "five bins": ([13, 16, 55, 93, 100, 28, 42, 88, 73, 30, 370], 8, (0.125, 0.375, 0.625, 0.875)),
}


@entry(KERNEL, allocates=True)
def log_posterior(eta, cells, slope):
    """Each row of the weights is a part of the prior: its height, mean and flattened precision."""
    theta, n = eta[:, 0].copy(), len(eta)
    p, jacobian = np.zeros(len(cells.trials)), np.zeros((n, len(cells.trials)))
    add_size(theta, cells.records.view(LINEUP), cells.cell_work, p, jacobian)
    prior, pulls = 0.0, np.zeros(n)
    for part in cells.weights:
        pull = -(part[n + 1 :].copy().reshape(n, n) * (theta - part[1 : n + 1])).sum(axis=1)
        density = part[0] * np.exp(0.5 * (pull * (theta - part[1 : n + 1])).sum())
        prior += density
        pulls += density * pull
    for i in range(n):
        slope[i, 0] = pulls[i] / prior + (cells.trials / p * jacobian[i]).sum()
    return np.log(prior) + (cells.trials * np.log(p)).sum()


def sampled(estimator, found):
    model, (mean,) = estimator.model, found.prior.mean
    counts = estimator.built.counts / (1 + estimator.built.counts.sum() / MOST_LINEUPS)
    parameters = [Parameter("p", Prior("beta", 1, 1, 0, 1), member_sd=None, start=0.5)]
    parameters += [
        Parameter(f"x{i}", Prior("flat"), member_sd=None, start=start) for i, start in enumerate(mean[1:])
    ]
    parts = [
        [weight * np.linalg.det(precision[1:, 1:]) ** 0.5, *mean, *precision.ravel()]
        for weight, precision in zip(found.prior.weights, found.prior.precisions, strict=True)
    ]
    family = Family(
        parameters=parameters, outcomes=np.array([len(counts)]), kernel=log_posterior,
        weights=np.array(parts), records=model.constants, cell_rows=model.work_shape[0],
        cell_width=model.work_shape[1],
    )  # fmt: skip
    design = Design(lineups.example("police"), parameters, TermOptions(), PriorBook({}), None)
    target = target_of(design, family.likelihood(np.zeros(len(counts)), np.arange(len(counts)), counts))
    posterior = sample(target, draws=5000, seed=0)
    return posterior.values[..., : len(mean)].reshape(-1, len(mean)), posterior.diagnostics


def main():
    print("| Data | Base rate | By NUTS | PPG | By NUTS | Largest PPG gap | ESS | Divergences |")
    print("|---" * 8 + "|")
    for name, (counts, size, cuts) in TABLES.items():
        estimator = Calibrated(Records.like(np.array([[counts]], dtype=float), size, cuts), shipped())
        counted = estimator.records.counts.cells[None]
        found = estimator.integrated(counted, 0.0, Recording.of(counted), misfit=True)
        draws, diagnostics = sampled(estimator, found)
        both, shares = (found.draws(2000)[0], draws), [0.5, 0.05, 0.95]
        ppg = [np.quantile(estimator.responses.ppg(own, np.ones(1)), shares, axis=0) for own in both]
        shown = [np.quantile(own[:, 0], shares) for own in both] + [own[:, ANY_SUSPECT] for own in ppg]
        cells = ["{:.3f} ({:.3f} to {:.3f})".format(*values) for values in shown]
        cells += [f"{np.abs(ppg[0] - ppg[1]).max():.3f}", f"{diagnostics['min_ess']:,.0f}"]
        print("|", " | ".join([name, *cells, str(diagnostics["divergences"])]), "|", flush=True)


if __name__ == "__main__":
    main()
