"""The exported log-likelihood, against the models' equations in SciPy."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats
from scipy import integrate, stats

import sdtlab
from sdtlab import AnalysisWarning, InputError, lineups, ratings
from sdtlab.inference.bayes import pointwise
from sdtlab.lineups.base_rates.regression import analysis as pooling
from sdtlab.results import saving

xarray = pytest.importorskip("xarray")

QUICK = {"chains": 2, "draws": 400}
SOME_DRAWS = [(0, 0), (0, 257), (1, 399)]


def rating_log_likelihood(trials, mu, sigma, a, b):
    """Each parameter is a number, or has a value for each trial. The scale has six points."""
    rating, signal = trials["rating"].to_numpy(), (trials["stimulus"] == "signal").to_numpy()
    logits = stats.logistic.ppf(np.arange(7) / 6)
    evidence = stats.norm(np.where(signal, mu, 0), np.where(signal, sigma, 1))
    return np.log(evidence.cdf(a * logits[rating] + b) - evidence.cdf(a * logits[rating - 1] + b))


def max_rule(suspect, criteria, size=6):
    """The chances of a suspect ID in each bin, of a filler ID in each, and of a rejection."""
    filler, edges = stats.norm(), [*criteria, 12]

    def wins(x):
        by_suspect = suspect.pdf(x) * filler.cdf(x) ** (size - 1)
        by_filler = (size - 1) * filler.pdf(x) * filler.cdf(x) ** (size - 2) * suspect.cdf(x)
        return np.array([by_suspect, by_filler])

    picks = [integrate.fixed_quad(wins, *edges[k : k + 2], n=80)[0] for k in range(len(criteria))]
    return np.append(np.transpose(picks), suspect.cdf(edges[0]) * filler.cdf(edges[0]) ** (size - 1))


def outcome(rows):
    """Each row's place in what ``max_rule`` gives for three bins."""
    return np.where(
        rows["response"] == "reject", 6, 3 * (rows["response"] == "filler") + rows["confidence"] - 1
    )


def lineup_counts(rng, p, **columns):
    cells = {"response": ["suspect"] * 3 + ["filler"] * 3 + ["reject"], "confidence": [1, 2, 3, 1, 2, 3, 1]}
    return pd.DataFrame(cells | {"count": rng.multinomial(150, p / p.sum()), "lineup_size": 6} | columns)


def one_by_one(counts):
    return counts.loc[counts.index.repeat(counts["count"])]


@pytest.fixture(scope="module")
def people():
    trials = ratings.simulate(participants=4, trials=60, points=6, sd={"mu": 0.5, "b": 0.3})
    trials = trials.sample(frac=1, random_state=0)
    return trials, ratings.fit(ratings.read(trials), thresholds="linear", **QUICK)


def test_each_rating_has_its_own_log_likelihood(people, tmp_path):
    trials, result = people
    result.export(tmp_path / "fit.nc")
    tree = xarray.open_datatree(tmp_path / "fit.nc").load()
    assert tree.observed_data["rating"].to_numpy().tolist() == trials["rating"].tolist()
    own = tree.posterior.to_dataset().sel(participant=trials["participant"].astype(str).to_numpy())
    values = [own[f"participant_{name}"].to_numpy() for name in ("mu", "sigma", "a", "b")]
    expected = rating_log_likelihood(trials, *values)
    np.testing.assert_allclose(tree.log_likelihood["rating"], expected, atol=1e-4)


def test_the_samplers_statistics_are_those_of_its_draws():
    priors = {"mu": "normal(1, 2)", "sigma": 1, "a": 1, "b": "normal(0, 3)"}
    trials = ratings.simulate(trials=50, points=6)
    tree = ratings.fit(ratings.read(trials), thresholds="linear", prior=priors, **QUICK).to_arviz()
    mu, b = (tree.posterior[name].to_numpy() for name in ("mu", "b"))
    log_prior = stats.norm(1, 2).logpdf(mu) + stats.norm(0, 3).logpdf(b)
    expected = rating_log_likelihood(trials, mu[..., None], 1, 1, b[..., None]).sum(axis=-1) + log_prior
    np.testing.assert_allclose(tree.sample_stats["lp"], expected, atol=1e-3)
    kinetic = (tree.sample_stats["energy"] + tree.sample_stats["lp"]).to_numpy()
    assert kinetic.min() > 0
    assert kinetic.mean() == pytest.approx(1, abs=0.2)  # half the number of parameters
    assert tree.sample_stats["diverging"].dtype == bool


def test_groups_keep_the_order_of_the_rows_and_are_independent(tmp_path):
    first = ratings.simulate(trials=50, points=6)
    trials = pd.concat([first.assign(site="x"), first[5:].assign(site="y")]).sample(frac=1, random_state=0)
    result = ratings.fit(ratings.read(trials), thresholds="linear", by="site", **QUICK)
    result.save(tmp_path / "fit.json")
    tree, loaded = result.to_arviz(), sdtlab.load(tmp_path / "fit.json").to_arviz()
    for own in (tree, loaded):
        assert own.observed_data["rating"].to_numpy().tolist() == trials["rating"].tolist()
    groups = ("site = " + trials["site"]).to_numpy()
    assert tree.constant_data["group"].to_numpy().tolist() == groups.tolist()
    own = tree.posterior.to_dataset().sel(group=groups)
    expected = rating_log_likelihood(trials, *(own[name].to_numpy() for name in ("mu", "sigma", "a", "b")))
    np.testing.assert_allclose(tree.log_likelihood["rating"], expected, atol=1e-4)
    # Like data and one seed give like chains, which must not make a difference seem sure.
    assert abs(np.corrcoef(tree.posterior["mu"].to_numpy().reshape(-1, 2).T)[0, 1]) < 0.15


def test_each_lineup_has_its_own_log_likelihood():
    rng = np.random.default_rng(0)
    parts = [
        lineup_counts(rng, max_rule(stats.norm(mu), [1.2, 1.7, 2.3]), target=target)
        for target, mu in (("present", 1.8), ("absent", 0))
    ]
    counts = pd.concat(parts, ignore_index=True).sample(frac=1, random_state=0)
    tree = lineups.fit(lineups.read(counts), method="bayes", **QUICK).to_arviz()
    rows = one_by_one(counts)
    codes = rows["response"].map({"suspect": 0, "filler": 1, "reject": 2})
    assert tree.observed_data["response"].to_numpy().tolist() == codes.tolist()
    for chain, draw in SOME_DRAWS:
        at = {name: float(values[chain, draw]) for name, values in tree.posterior.items()}
        criteria = [at["c1"], at["c2"], at["c3"]]
        present = max_rule(stats.norm(at["mu"], at["sigma"]), criteria)[outcome(rows)]
        absent = max_rule(stats.norm(), criteria)[outcome(rows)]
        expected = np.log(np.where(rows["target"] == "present", present, absent))
        np.testing.assert_allclose(tree.log_likelihood["response"][chain, draw], expected, atol=2e-4)


def test_each_police_lineup_has_its_departments_mixture(monkeypatch):
    rng = np.random.default_rng(1)
    guilty, innocent = (max_rule(stats.norm(mu), [1.3, 1.9, 2.4]) for mu in (2.1, 0))
    parts = [
        lineup_counts(rng, rate * guilty + (1 - rate) * innocent, department=name)
        for name, rate in {"C": 0.3, "A": 0.7, "B": 0.5}.items()
    ]
    counts = pd.concat(parts, ignore_index=True).sample(frac=1, random_state=0)
    # It is at the draws as they were sampled, which are not the exported ones.
    seen = []
    trace = pooling.trace_of_lineups
    monkeypatch.setattr(pooling, "trace_of_lineups", lambda *given: seen.extend(given) or trace(*given))
    tree = lineups.base_rate(lineups.read(counts), pool="department", **QUICK).to_arviz()
    model, posterior = seen
    rows = one_by_one(counts)
    for chain, draw in SOME_DRAWS:
        eta = model.design.eta(posterior.values[chain, [draw]], model.design.cases.member_cases)[..., 0]
        for place, name in enumerate(model.departments.labels):
            at = {key: own[place] for key, own in model.readout.quantities(eta).items()}
            rate = at["base_rate"]
            criteria = [at["c1"], at["c2"], at["c3"]]
            p = rate * max_rule(stats.norm(at["mu"], at["sigma"]), criteria)
            missed = p[3:] * np.exp([at["filler_misfit1"], at["filler_misfit2"], at["filler_misfit3"], 0])
            p[3:] = missed * p[3:].sum() / missed.sum()
            p += (1 - rate) * max_rule(stats.norm(at["innocent_mu"]), criteria)
            p *= np.exp((model.family.weights @ eta)[-7:, place])
            own = (rows["department"] == name).to_numpy()
            exported = tree.log_likelihood["response"].to_numpy()[chain, draw, own]
            np.testing.assert_allclose(exported, np.log(p / p.sum())[outcome(rows[own])], atol=2e-4)


@pytest.mark.parametrize(("room", "stride"), [(10**6, 1), (0, 2)])
def test_a_saved_result_keeps_it_thinned_to_fit(people, tmp_path, monkeypatch, room, stride):
    result = people[1]
    cells = len(result.only.trace.pointwise.cells)
    monkeypatch.setattr(saving, "_MOST_CELL_DRAWS", max(room, 400 * cells))
    result.save(tmp_path / "fit.json")
    fresh, loaded = result.to_arviz(), sdtlab.load(tmp_path / "fit.json").to_arviz()
    kept = loaded.log_likelihood["rating"]
    assert kept["draw"].to_numpy().tolist() == list(range(0, 400, stride))
    np.testing.assert_allclose(kept, fresh.log_likelihood["rating"].sel(draw=kept["draw"]), atol=5e-3)
    for node in "posterior", "sample_stats", "observed_data", "constant_data":
        xarray.testing.assert_equal(loaded[node].to_dataset(), fresh[node].to_dataset())


def test_loo_of_the_export_is_that_of_the_comparison(people):
    trials, result = people
    same_model = {"thresholds": "linear", "prior_set": "default"}
    compared = ratings.compare(ratings.read(trials), "equal-variance", **same_model, **QUICK)
    by_trial = result.to_arviz().log_likelihood["rating"].transpose("trial", ...).to_numpy().astype(float)
    elpd = compared.table("loo").set_index("model")["elpd"]["base"]
    assert array_stats.loo(by_trial)[0].sum() == pytest.approx(elpd, abs=0.3)


def test_an_export_without_it_says_why(people, tmp_path, monkeypatch):
    trials, result = people
    monkeypatch.setattr(saving, "_MOST_CELL_DRAWS", 100)
    result.save(tmp_path / "fit.json")
    monkeypatch.setattr(pointwise, "MOST_EXPORTED", 100)
    lacking = {
        "saved without them": replace(result, results=[replace(result.only, trace=None)]),
        "too large to save": sdtlab.load(tmp_path / "fit.json"),
        "too many trials": ratings.fit(ratings.read(trials), thresholds="linear", **QUICK),
    }
    for reason, own in lacking.items():
        with pytest.warns(AnalysisWarning, match=reason):
            assert "log_likelihood" not in own.to_arviz()


@pytest.mark.parametrize("stride", [0, 2, 3])
def test_a_saved_log_likelihood_that_does_not_match_is_refused(people, tmp_path, stride):
    saved = people[1].to_dict(draws=True)
    saved["results"][0]["trace"]["pointwise"]["stride"] = stride
    (tmp_path / "fit.json").write_text(json.dumps(saved))
    with pytest.raises(InputError, match="log-likelihood does not match"):
        sdtlab.load(tmp_path / "fit.json")
