"""No estimate comes from chains that disagree, and long chains are thinned to fit in memory."""

import numpy as np
import pytest

from sdtlab import FitError, ratings
from sdtlab.inference.bayes import chains, limits, nuts, sampling
from sdtlab.inference.bayes.chains import Chains, thinned


@pytest.fixture
def one_chain_apart(monkeypatch):
    run = Chains.run_thinned

    def apart(*given):
        positions, records = run(*given)
        positions[0] += 2
        return positions, records

    monkeypatch.setattr(Chains, "run_thinned", apart)


@pytest.mark.parametrize(
    "command",
    [
        "ratings fit --example observer",
        "ratings compare --example observer --candidate equal-variance",
        "lineups fit --example lab --bins 60,80 --method bayes",
        "lineups base-rate --example departments --pool department",
    ],
)
def test_stated_draws_that_disagree_give_no_estimate(run, one_chain_apart, command):
    outcome = run(*command.split(), "--draws", 100)
    assert (outcome.code, outcome.out) == (2, "")
    assert "have not converged" in outcome.err
    assert "Raise --draws, or leave it out" in outcome.err


def test_default_draws_that_still_disagree_give_no_estimate(one_chain_apart):
    with pytest.raises(FitError, match="already run longer"):
        ratings.fit(ratings.example("observer"))


def test_thinned_chains_give_the_same_posterior(monkeypatch):
    data = ratings.example("observer")
    whole = ratings.fit(data).estimates["mu"]
    monkeypatch.setattr(limits, "most_draws", lambda *_: 400)
    monkeypatch.setattr(sampling, "LEAST_ESS", 10**6)  # so that it runs on as long as it may
    fit = ratings.fit(data).only
    assert fit.draws["mu"].shape[1] <= 400
    assert fit.diagnostics["thinning"] * fit.diagnostics["draws"] == pytest.approx(8000, rel=0.02)
    assert fit.estimates["mu"].mean == pytest.approx(whole.mean, abs=0.12 * whole.sd)
    assert fit.estimates["mu"].sd == pytest.approx(whole.sd, rel=0.1)


def test_thinning_loses_no_divergence():
    records = np.zeros((1, 7, nuts.RECORD_WIDTH))
    records[0, [1, 2, 6], nuts.DIVERGED] = 1
    positions, kept = thinned(np.arange(7.0).reshape(1, 7, 1), records, 3)
    assert positions.ravel().tolist() == [0, 3, 6]
    assert kept[0, :, nuts.DIVERGED].tolist() == [2, 0, 1]


def test_the_draws_do_not_depend_on_the_speed_of_the_machine(monkeypatch):
    data = ratings.example("observer")
    usual = ratings.fit(data, draws=200).only.draws["mu"]
    monkeypatch.setattr(chains, "_SECONDS_A_TURN", 1e-9)
    assert (ratings.fit(data, draws=200).only.draws["mu"] == usual).all()


def test_a_round_that_diverges_is_cut_short_and_none_of_it_is_kept(monkeypatch):
    run, made = Chains._run, []

    def diverging_at_first(self, length, acceptance, *rest):
        draws, records = run(self, length, acceptance, *rest)
        if acceptance is None:
            records[0, 0, nuts.DIVERGED] = not made
            made.append(length)
        return draws, records

    monkeypatch.setattr(Chains, "_run", diverging_at_first)
    monkeypatch.setattr(chains, "_NUMBERS_AT_ONCE", 1000)
    diagnostics = ratings.fit(ratings.example("observer")).only.diagnostics
    assert (diagnostics["draws"], diagnostics["divergences"]) == (1000, 0)
    assert 1200 <= sum(made) < 1300
