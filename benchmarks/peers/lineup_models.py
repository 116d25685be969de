"""The hierarchical lineup models in PyMC, sampled by nutpie on one core. Run by the peers' Python.

    lineup_models.py people|departments DATA.npz DRAWS

The last line printed is JSON: processor seconds of sampling, the least bulk ESS, and posterior moments.
"""

import json
import sys
import time

import numpy as np
import nutpie
import pymc as pm
import pytensor.tensor as pt
from arviz_stats.base import array_stats

FILLERS = 5
NODES, WEIGHTS = (np.polynomial.legendre.leggauss(10) + np.array([[1.0], [0.0]])) / 2


def cdf(z):
    return 0.5 * pt.erfc(-z * 0.5**0.5)


def cells(mu, sigma, criteria):
    """By unit: suspect IDs in each bin, filler picks likewise, and rejections, under the max rule."""
    mu, sigma = mu[:, None], sigma[:, None]
    widths = pt.concatenate([criteria[:, 1:] - criteria[:, :-1], 3.5 * pt.ones_like(mu)], axis=1)
    x = criteria[..., None] + widths[..., None] * NODES
    density = pt.exp(-0.5 * ((x - mu[..., None]) / sigma[..., None]) ** 2) / (
        sigma[..., None] * (2 * np.pi) ** 0.5
    )
    beaten = widths * (density * (1 - cdf(x) ** FILLERS) * WEIGHTS).sum(axis=-1)
    below = pt.concatenate([cdf((criteria - mu) / sigma), pt.ones_like(mu)], axis=1)
    nobody = below * pt.concatenate([cdf(criteria) ** FILLERS, pt.ones_like(mu)], axis=1)
    suspect = below[:, 1:] - below[:, :-1] - beaten
    found = pt.concatenate([suspect, nobody[:, 1:] - nobody[:, :-1] - suspect, nobody[:, :1]], axis=1)
    return pt.maximum(found, 1e-12)


def departures(name, scale, shape):
    return pm.HalfNormal(f"sd_{name}", scale) * pm.Normal(f"z_{name}", shape=shape)


def three_criteria(c1, log_gaps):
    return pt.stack([c1, c1 + pt.exp(log_gaps[0]), c1 + pt.exp(log_gaps[0]) + pt.exp(log_gaps[1])], axis=1)


def people(data):
    """Counts are by person and condition; "mu ~ condition" with three free criteria."""
    present, absent, n = data["present"], data["absent"], len(data["present"])
    mu = pm.Normal("mu", 1.5, 1) + departures("mu", 0.5, n)
    effect, log_sigma, log_a = (
        pm.Normal("effect", 0, 0.5),
        pm.Normal("log_sigma", 0, 0.5),
        pm.Normal("log_a", -1, 1),
    )
    sigma, delta = pt.exp(log_sigma + departures("log_sigma", 0.25, n)), pm.Normal("delta") / 2**0.5
    c1 = pm.Normal("own_c1", pm.Normal("c1", 1, 1), pm.HalfNormal("sd_c1", 0.5), shape=n)
    log_gap = log_a + departures("log_a", 0.5, n) + np.log(np.log(3))
    criteria = three_criteria(c1, [log_gap + delta, log_gap - delta])
    both = [pt.concatenate(pair) for pair in ([mu, mu + effect], [sigma, sigma], [criteria, criteria])]
    nobody = pt.concatenate([cdf(criteria) ** (FILLERS + 1), pt.ones((n, 1))], axis=1)
    fair = pt.concatenate([nobody[:, 1:] - nobody[:, :-1], nobody[:, :1]], axis=1)
    guilty = present.transpose(1, 0, 2).reshape(2 * n, -1) * pt.log(cells(*both))
    return guilty.sum() + (absent.sum(axis=1) * pt.log(fair)).sum()


def departments(data):
    """Typical witnesses are drawn from the broad part of the prior, and reweighted to the mixture."""
    counts, n, (learned, broad), sds = data["counts"], len(data["counts"]), data["precisions"], data["sds"]
    away = pm.Normal("away", 0, np.diag(broad) ** -0.5)
    heights = [np.linalg.slogdet(p)[1] / 2 - (away @ p @ away) / 2 for p in (learned, broad)]
    prior = pt.logaddexp(*(np.log(w) + h for w, h in zip(data["weights"], heights, strict=True))) - heights[1]
    names, typical = ("mu", "innocent_mu", "log_sigma", "c1"), data["mean"] + away
    mu, innocent_mu, log_sigma, c1 = (
        pm.Deterministic(name, typical[k] + (data["origin"] if name == "c1" else 0))
        + departures(name, sds[k], n)
        for k, name in enumerate(names)
    )
    criteria = three_criteria(c1, typical[4:6, None] + departures("log_gap", sds[4], (2, n)))
    log_odds = pm.math.logit(pm.Beta("base_rate", *data["guide"])) + departures("logit_base_rate", 1, n)
    p = pm.math.sigmoid(log_odds)[:, None]
    pm.Deterministic("overall_base_rate", p[:, 0] @ counts.sum(axis=1) / counts.sum())
    guilty = cells(mu, pt.exp(log_sigma), criteria)
    moved = guilty[:, 3:] * pt.exp(pt.concatenate([typical[6:], [0.0]]))
    moved *= guilty[:, 3:].sum(axis=1, keepdims=True) / moved.sum(axis=1, keepdims=True)
    guilty = pt.concatenate([guilty[:, :3], moved], axis=1)
    mixed = p * guilty + (1 - p) * cells(innocent_mu, pt.ones(n), criteria)
    mixed *= pt.exp(pm.Normal("misfit", 0, (data["most"] * counts.sum(axis=0) / counts.sum()) ** -0.5))
    return prior + (counts * pt.log(mixed / mixed.sum(axis=1, keepdims=True))).sum()


def main(name, path, draws):
    with pm.Model() as model:
        pm.Potential("responses", {"people": people, "departments": departments}[name](dict(np.load(path))))
    compiled, start = nutpie.compile_pymc_model(model), time.process_time()
    # At nutpie's usual step, a chain of the departments' model sticks in the tail of sd_mu.
    options = {"target_accept": 0.95} if name == "departments" else {}
    trace = nutpie.sample(
        compiled, draws=int(draws), chains=4, cores=1, seed=1, progress_bar=False, **options
    )
    seconds = time.process_time() - start
    found = {name: v.values for name, v in trace.posterior.data_vars.items() if not name.endswith("__")}
    ess = {name: array_stats.ess(v, chain_axis=0, draw_axis=1, method="bulk") for name, v in found.items()}
    scalars = {name: [v.mean(), v.std(), float(ess[name])] for name, v in found.items() if v.ndim == 2}
    least = min(float(np.min(own)) for own in ess.values())
    print(json.dumps({"seconds": seconds, "min_ess": least, "moments": scalars}))


if __name__ == "__main__":
    main(*sys.argv[1:])
