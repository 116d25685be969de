"""The rating models in PyMC (with nutpie) and in NumPyro, on one core. Run by the peers' Python.

    rating_models.py pymc|numpyro DATA.npz DRAWS

The last line printed is JSON: sampling seconds without compilation, the least bulk ESS, and posterior
means and SDs. Effects are centred, but for σ in the cases where non-centring is the quicker.
"""

import json
import os
import sys
import time
from types import SimpleNamespace

import numpy as np


def log_likelihood(t, data):
    """The model, written once on the few tools ``t`` that both libraries have."""
    people, ratings = int(data["people"]), int(data["ratings"])
    slopes, crossed = "condition" in data, "item" in data

    def by_person(name, mean, sd, centred=True):
        group, spread = t.normal(name, mean, sd, ()), t.half_normal(f"sd_{name}", 0.5, ())
        if centred:
            return t.normal(f"person_{name}", group, spread, (people,))
        return group + spread * t.normal(f"z_{name}", 0, 1, (people,))

    def with_slope(name, mean):
        """A value for each person in each of two conditions, with LKJ(2) on the correlation."""
        group, sd = t.normal(name, mean, 1, ()), t.half_normal(f"sd_{name}", 0.5, ())
        effect, effect_sd = (
            t.normal(f"effect_{name}", 0, 0.5, ()),
            t.half_normal(f"sd_effect_{name}", 0.5, ()),
        )
        r = t.record(f"cor_{name}", 2 * t.beta(f"beta_{name}", 2, 2) - 1)
        first = t.normal(f"person_{name}", group, sd, (people,))
        expected = effect + effect_sd * r * (first - group) / sd
        slope = t.normal(f"slope_{name}", expected, effect_sd * t.sqrt(1 - r * r), (people,))
        return first + slope * data["condition"][:, None]

    def correlated():
        """sdtlab's default: μ, log σ, log a and c = b - μ/2 vary together, under LKJ(2)."""
        priors = {"mu": (1, 3), "log_sigma": (0, 0.5), "log_a": (0, 1), "c": (0, 3)}
        sds = [t.exponential("sd_mu", 2), t.half_normal("sd_log_sigma", 0.25, ())]
        sds += [t.half_normal("sd_log_a", 0.5, ()), t.exponential("sd_c", 2)]
        values, normals = [], []
        for row, (name, prior) in enumerate(priors.items()):
            expected, rest = t.normal(name, *prior, ()), sds[row]
            for column, z in enumerate(normals):
                partial = 2 * t.beta(f"beta_{row}{column}", 3 - column / 2, 3 - column / 2) - 1
                expected, rest = expected + rest * partial * z, rest * t.sqrt(1 - partial**2)
            if name == "log_sigma" and not data["centred_sigma"]:
                normals.append(t.normal(f"z_{name}", 0, 1, (people,)))
                values.append(expected + rest * normals[-1])
            else:
                values.append(t.normal(f"person_{name}", expected, rest, (people,)))
                normals.append((values[-1] - expected) / rest)
        mu, log_sigma, log_a, c = values
        return mu, t.exp(log_sigma), t.exp(log_a), c + mu / 2

    if data["correlated"]:
        mu, sigma, a, b = correlated()
    else:
        mu, b = (
            with_slope(name, mean) if slopes else by_person(name, mean, 1)
            for name, mean in (("mu", 1), ("b", 0))
        )
        sigma = t.exp(by_person("log_sigma", 0, 0.5, centred=bool(data["centred_sigma"])))
        a = t.exp(by_person("log_a", 0, 1))
    c = np.arange(1, ratings)
    gamma = np.log(c / (ratings - c))
    offsets = [a * g for g in gamma]
    if data["flexible"]:
        basis = np.linalg.svd(np.eye(ratings - 2) - 1 / (ratings - 2))[0][
            :, :-1
        ]  # spans the δ that sum to zero
        mean, spread = t.normal("mean_delta", 0, 0.5, (ratings - 3, 1)), t.half_normal("sd_delta", 0.5, ())
        shapes = t.normal("shapes", mean, spread, (ratings - 3, people))
        gaps = [
            a * g * t.exp(sum(w * shapes[s] for s, w in enumerate(row)))
            for g, row in zip(np.diff(gamma), basis, strict=True)
        ]
        offsets = [-sum(gap * (ratings - 2 - k) / (ratings - 1) for k, gap in enumerate(gaps))]
        for gap in gaps:
            offsets.append(offsets[-1] + gap)

    if crossed:
        person, item, signal, rating = (data[name] for name in ("person", "item", "signal", "rating"))
        items = (int(item.max()) + 1,)
        item_mu, item_b = (
            t.normal(f"item_{n}", 0, t.half_normal(f"sd_item_{n}", 0.5, ()), items) for n in ("mu", "b")
        )
        edges = t.concatenate([0 * a - 1e3, *offsets, 0 * a + 1e3])
        shift = b[person] + item_b[item] - signal * (mu[person] + item_mu[item])
        scale = 1 + signal * (1 / sigma - 1)[person]
        low, high = (t.cdf((edges[(rating + k) * people + person] + shift) * scale) for k in (0, 1))
        return t.log(high - low + 1e-300).sum()
    total = 0
    for counts, centre, sd in ((data["counts"][0], 0, 1), (data["counts"][1], mu, sigma)):
        below = [0, *(t.cdf((offset + b - centre) / sd) for offset in offsets), 1]
        total += sum((counts[k] * t.log(below[k + 1] - below[k] + 1e-300)).sum() for k in range(ratings))
    return total


def with_pymc(data, draws):
    import nutpie
    import pymc as pm
    import pytensor.tensor as pt

    tools = SimpleNamespace(
        normal=lambda name, mean, sd, shape: pm.Normal(name, mean, sd, shape=shape),
        half_normal=lambda name, sd, shape: pm.HalfNormal(name, sd, shape=shape),
        exponential=pm.Exponential, beta=pm.Beta, record=pm.Deterministic,
        exp=pt.exp, log=pt.log, sqrt=pt.sqrt,
        concatenate=pt.concatenate, cdf=lambda z: 0.5 * pt.erfc(-z * 0.5**0.5),
    )  # fmt: skip
    with pm.Model() as model:
        pm.Potential("ratings", log_likelihood(tools, data))
    compiled = nutpie.compile_pymc_model(model)
    start = time.perf_counter()
    trace = nutpie.sample(
        compiled, draws=draws, chains=4, cores=1, seed=1, progress_bar=False, save_warmup=False
    )
    seconds = time.perf_counter() - start
    return seconds, {
        name: v.values for name, v in trace.posterior.data_vars.items() if not name.endswith("__")
    }


def with_numpyro(data, draws):
    os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1"
    import jax
    import jax.numpy as jnp
    import numpyro
    from numpyro import distributions as dist

    numpyro.enable_x64()
    tools = SimpleNamespace(
        normal=lambda name, mean, sd, shape: numpyro.sample(name, dist.Normal(mean, sd).expand(shape)),
        half_normal=lambda name, sd, shape: numpyro.sample(name, dist.HalfNormal(sd).expand(shape)),
        exponential=lambda name, rate: numpyro.sample(name, dist.Exponential(rate)),
        beta=lambda name, a, b: numpyro.sample(name, dist.Beta(a, b)), record=numpyro.deterministic,
        exp=jnp.exp, log=jnp.log, sqrt=jnp.sqrt, concatenate=jnp.concatenate, cdf=jax.scipy.special.ndtr,
    )  # fmt: skip
    kernel = numpyro.infer.NUTS(
        lambda: numpyro.factor("ratings", log_likelihood(tools, data)),
        init_strategy=numpyro.infer.init_to_median,
    )

    def chain(key):
        mcmc = numpyro.infer.MCMC(kernel, num_warmup=400, num_samples=draws, progress_bar=False)
        mcmc.run(key)
        return mcmc.get_samples()

    keys = jax.random.split(jax.random.PRNGKey(1), 4)
    compiled = jax.jit(chain).lower(keys[0]).compile()
    start = time.perf_counter()
    chains = [jax.block_until_ready(compiled(key)) for key in keys]
    return time.perf_counter() - start, {name: np.array([own[name] for own in chains]) for name in chains[0]}


def main(library, path, draws):
    seconds, found = {"pymc": with_pymc, "numpyro": with_numpyro}[library](dict(np.load(path)), int(draws))
    from arviz_stats.base import array_stats

    ess = {name: array_stats.ess(v, chain_axis=0, draw_axis=1, method="bulk") for name, v in found.items()}
    scalars = {name: [v.mean(), v.std(), float(ess[name])] for name, v in found.items() if v.ndim == 2}
    least = min(float(np.min(own)) for own in ess.values())
    print(json.dumps({"seconds": seconds, "min_ess": least, "moments": scalars}))


if __name__ == "__main__":
    main(*sys.argv[1:])
