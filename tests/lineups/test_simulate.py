import numpy as np
import pandas as pd
import pytest
from scipy import stats

from sdtlab import InputError, lineups
from sdtlab.lineups.base_rates.records import as_tables
from sdtlab.lineups.bins import every_level
from sdtlab.lineups.counts import ABSENT, PRESENT, count
from sdtlab.lineups.rules.catalogue import RULES
from sdtlab.lineups.rules.probabilities import response_probabilities

WITH_SIGNALS = [name for name, rule in RULES.items() if rule.uses_confidence]


@pytest.mark.parametrize("rule", WITH_SIGNALS)
def test_read_back_responses_follow_the_exact_model(rule):
    extra = {"correlated": {"shared_sd": 0.6}, "sequential": {"positions": [0.7, 0, 0, 0.3]}}.get(rule, {})
    truth = {"size": 4, "criteria": [1.0, 1.6, 2.1], **extra}
    frame = lineups.simulate(
        rule=rule, lineups=20_000, mu=1.7, sigma=1.3, innocent_mu=0.4, innocent_sigma=0.8, **truth
    )
    data = lineups.read(frame)
    cells = count(data, every_level(data)).cells[0]
    for target, mu, sigma in ((PRESENT, 1.7, 1.3), (ABSENT, 0.4, 0.8)):
        exact = np.hstack(response_probabilities(rule, mu=mu, sigma=sigma, **truth))
        assert stats.chisquare(as_tables(cells[target]), 10_000 * exact / exact.sum()).pvalue > 0.001


def test_two_high_threshold_follows_its_equations():
    frame = lineups.simulate(rule="2ht", lineups=40_000, size=5, dp=0.3, da=0.2, b=0.1, g=0.6)
    totals = count(lineups.read(frame)).totals()
    guesses = np.array([0.1 + 0.9 * 0.6 / 5, 0.9 * 0.6 * 4 / 5, 0.9 * 0.4])
    for target, exact in (("present", 0.7 * guesses + [0.3, 0, 0]), ("absent", 0.8 * guesses + [0, 0, 0.2])):
        assert stats.chisquare(list(totals[target].values()), 20_000 * exact).pvalue > 0.001


@pytest.mark.parametrize(
    "options",
    [
        *(["--rule", rule] for rule in RULES),
        ["--hide-guilt"],
        ["--size", 1],
        ["--criteria", 1.5],
        ["--criteria", "8,9"],
        ["--base-rate", 1],
        ["--mu", -1, "--innocent-mu", 3],  # accuracy falls with confidence, yet the scale is not reversed
    ],
    ids=str,
)
def test_the_written_file_reads_with_no_options(run, tmp_path, options):
    path = tmp_path / "witnesses.csv"
    assert run("lineups", "simulate", "--lineups", 400, *options, "-o", path).code == 0
    data = lineups.read(path)
    assert list(data.rows["response"]) == list(pd.read_csv(path)["response"])
    assert data.rows["count"].sum() == 400
    assert count(data).guilt_known != ("--hide-guilt" in options)


def test_the_number_of_guilty_suspects_is_fixed_or_binomial():
    def guilty(guilt, seed):
        return (
            lineups.simulate(lineups=101, base_rate=0.3, guilt=guilt, seed=seed)["target"] == "present"
        ).sum()

    assert {guilty("fixed", seed) for seed in range(5)} == {30}
    drawn = [guilty("binomial", seed) for seed in range(100)]
    assert np.mean(drawn) == pytest.approx(30.3, abs=1.5)
    assert np.std(drawn) == pytest.approx(np.sqrt(101 * 0.3 * 0.7), rel=0.25)


def test_hiding_guilt_changes_no_witness_and_leaves_no_trace_in_the_order():
    known, hidden = lineups.simulate(seed=3), lineups.simulate(seed=3, hide_guilt=True)
    assert hidden.equals(known.drop(columns=["target", "designated_innocent"]))
    assert (known["target"][:500] == "present").mean() == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize(
    ("options", "at_fault"),
    [
        ({"rule": "2ht", "mu": 2}, "mu"),
        ({"dp": 0.5}, "dp"),
        ({"shared_sd": 0.3}, "shared_sd"),
        ({"positions": [1] * 6}, "positions"),
        ({"rule": "sequential", "positions": [1, 1]}, "positions"),
        ({"rule": "sequential", "positions": [0] * 6}, "positions"),
        ({"rule": "correlated", "sigma": 0.4}, "shared_sd"),
        ({"rule": "2ht", "g": 1.5}, "g"),
        ({"criteria": [2, 1]}, "criteria"),
        ({"criteria": []}, "criteria"),
        ({"criteria": [float("nan")]}, "criteria"),
        ({"sigma": 0}, "sigma"),
        ({"lineups": 10.5}, "lineups"),
        ({"base_rate": 35}, "base_rate"),
        ({"guilt": "random"}, "guilt"),
    ],
)
def test_refusals_name_the_option(options, at_fault):
    with pytest.raises(InputError) as refusal:
        lineups.simulate(**options)
    assert refusal.value.option == at_fault
