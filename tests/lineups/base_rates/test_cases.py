"""``lineups base-rate --case``: the witnesses of one suspect, linked."""

import numpy as np
import pandas as pd
import pytest
from lineups.base_rates.records import cells, three, with_misfit
from pytest import approx
from scipy.special import expit, ndtri

from sdtlab import InputError, lineups
from sdtlab.lineups.base_rates.audit import Audit
from sdtlab.lineups.base_rates.estimators import BaseRateOptions
from sdtlab.lineups.base_rates.linked import search
from sdtlab.lineups.base_rates.linked.row_order import only_neighbours_agree
from sdtlab.lineups.bins import paper_bins
from sdtlab.lineups.dependence.learned import shipped

CRITERIA = [1.3, 1.85, 2.4]


def simulated(witnesses, base_rate, seed=0, mu=1.8, correlations=(0.17, 0.17), sizes=(6,)):
    """A row for each witness, who compares the suspect with fillers. ``witnesses`` is by suspect."""
    rng = np.random.default_rng(seed)
    case = np.repeat(np.arange(len(witnesses)), witnesses)
    guilty = (np.arange(len(witnesses)) < base_rate * len(witnesses))[case]
    rho = np.where(guilty, *correlations)
    shared, own = rng.standard_normal(len(witnesses))[case], rng.standard_normal(len(case))
    suspect = mu * guilty + np.sqrt(rho) * shared + np.sqrt(1 - rho) * own
    size = rng.choice(sizes, len(case))
    filler = ndtri(rng.random(len(case)) ** (1 / (size - 1)))
    level = np.searchsorted(CRITERIA, np.maximum(suspect, filler))
    response = np.where(level == 0, "reject", np.where(suspect > filler, "suspect", "filler"))
    columns = {"response": response, "confidence": np.maximum(level, 1), "lineup_size": size}
    return pd.DataFrame({"Case no.": [f"C-{k}" for k in case], **columns, "guilty": guilty})


def audited(rows, **options):
    return lineups.base_rate(lineups.read(rows, case="Case no."), **options)


def posterior(rows):
    """The base rate's distribution function, without the rest of an audit."""
    data = lineups.read(rows, case="Case no.")
    options = BaseRateOptions(method="calibrated", dependence=shipped())
    return Audit.of(data, paper_bins(data), options).linked.posterior.masses.cumsum()


def width(estimate):
    return estimate.upper - estimate.lower


@pytest.fixture(scope="module")
def pairs():
    rows = simulated([2] * 1000, 0.3)
    return rows, audited(rows)


def test_the_base_rate_is_a_share_of_suspects_whose_interval_holds_the_truth(pairs):
    _, result = pairs
    assert result.estimates["base_rate"].lower < 0.3 < result.estimates["base_rate"].upper
    assert "of these 1,000 suspects were guilty" in result.only.summary[0]
    assert not result.warnings


def test_ppg_after_both_witnesses_is_the_share_who_were_guilty(pairs):
    rows, result = pairs
    ids = (rows["response"] == "suspect").groupby(rows["Case no."]).sum()
    both = rows.groupby("Case no.")["guilty"].first()[ids == 2]
    table = result.table("cases").set_index(["suspect_ids", "filler_picks", "rejections"])
    assert table["suspects"].sum() == 1000
    assert table.loc[(2, 0, 0), "suspects"] == len(both)
    assert table.loc[(2, 0, 0), "ppg"] == approx(both.mean(), abs=0.04)
    assert table.loc[(2, 0, 0), "ppg"] > table.loc[(1, 0, 1), "ppg"] > table.loc[(0, 0, 2), "ppg"]


def test_the_likelihood_and_its_gradient_are_those_of_a_direct_sum():
    rows = simulated([1, 2, 3, 5] * 10, 0.5, sizes=(6, 8))
    data = lineups.read(rows, case="Case no.")
    options = BaseRateOptions(method="calibrated", dependence=shipped())
    likelihood = Audit.of(data, paper_bins(data), options).linked._likelihood
    response = np.where(rows["response"] == "filler", 3, 0) + rows["confidence"] - 1
    response[rows["response"] == "reject"] = 6
    u, weights = np.polynomial.hermite_e.hermegauss(40)

    def direct(theta):
        signals = zip(theta[1:3], (np.exp(theta[3]), 1), expit(theta[-3:-1]), strict=True)
        means, sds = np.hstack(
            [[mu + sd * rho**0.5 * u, 0 * u + sd * (1 - rho) ** 0.5] for mu, sd, rho in signals]
        )
        states = np.outer([theta[0], 1 - theta[0]], weights / weights.sum()).ravel()
        logs = np.zeros((len(rows), len(states)))
        for size in (6, 8):
            criteria = ndtri(0.5 ** (1 / size)) + np.cumsum([theta[4], *np.exp(theta[5:7])])
            rates = cells(means, sds, criteria, size)
            rates = expit(theta[-1]) * rates + expit(-theta[-1]) * (states @ rates)
            own = rows["lineup_size"] == size
            logs[own] = np.log(rates)[:, response[own]].T
        by_case = pd.DataFrame(logs).groupby(rows["Case no."]).sum()
        return np.log(np.exp(by_case.to_numpy()) @ states).sum() / (1 + 40 / 2500)

    theta = np.array([0.4, 1.7, 0.1, -0.1, 0.1, -0.6, -0.5, 0, 0, 0, -1.0, -1.5, 1.5])
    found = likelihood.evaluate(theta[None], np.tile(np.eye(7, 9), (1, 2, 1, 1)))
    assert found.value[0] == approx(direct(theta), abs=0.01)
    for place in (1, 2, 3, 4, 6, 10, 11, 12):
        step = 1e-4 * np.eye(13)[place]
        assert found.gradient[0, place] == approx(
            (direct(theta + step) - direct(theta - step)) / 2e-4, abs=0.03
        )
    theta[7:10] = 0.2, -0.5, -1
    one_witness = likelihood.shared(theta[None], 0, np.tile(np.eye(7, 9), (2, 1, 1))).marginal[0, :7]
    criteria = ndtri(0.5 ** (1 / 6)) + np.cumsum([0.1, np.exp(-0.6), np.exp(-0.5)])
    assert one_witness == approx(with_misfit(cells(1.7, np.exp(-0.1), criteria), theta[7:10]), abs=1e-4)


@pytest.mark.parametrize(("witnesses", "suspects", "base_rate"), [(2, 300, 0.9), (10, 3000, 0.63)])
def test_the_search_misses_nothing_that_one_of_every_base_rate_finds(
    witnesses, suspects, base_rate, monkeypatch
):
    rows = simulated([witnesses] * suspects, base_rate)
    quick = posterior(rows)
    monkeypatch.setattr(search, "_NEGLIGIBLE", 1e4)
    assert quick == approx(posterior(rows), abs=0.01)


def test_single_witnesses_and_blank_numbers_give_the_usual_answer():
    rows = simulated([1] * 600, 0.4)
    usual = three(lineups.base_rate(lineups.read(rows)).estimates["base_rate"])
    rows.loc[100:, "Case no."] = None
    result = audited(rows)
    assert three(result.estimates["base_rate"]) == approx(usual)
    assert "without a case number (500)" in " ".join(result.sources[0].notes)
    rows.loc[0, "Case no."] = "C-99"
    assert three(audited(rows).estimates["base_rate"]) == approx(usual, abs=0.025)


def test_a_row_may_count_several_witnesses():
    rows = simulated([1, 3] * 150, 0.4)
    rows.loc[rows.groupby("Case no.")["guilty"].transform("size") == 1, "Case no."] = None
    counted = rows.value_counts(dropna=False).reset_index()
    assert posterior(counted) == approx(posterior(rows), abs=1e-4)


@pytest.mark.parametrize("method", ["calibrated", "classic"])
def test_it_is_a_share_of_suspects_when_a_first_id_brings_more_witnesses(method):
    rows = simulated([4] * 1500, 0.3, mu=2.3)
    rows["target"] = np.where(rows["guilty"], "present", "absent")
    if method == "calibrated":
        goes_on = rows.groupby("Case no.")["response"].transform("first") == "suspect"
    else:
        goes_on = rows["guilty"]
    rows = rows[goes_on | ~rows["Case no."].duplicated()]
    assert rows["guilty"].mean() > 0.5
    estimates = audited(rows, method=method).estimates
    assert estimates["true_base_rate"].estimate == approx(0.3)
    assert estimates["base_rate"].estimate == approx(0.3, abs=0.06)


def test_lost_confidence_and_misfiled_picks_are_allowed_for():
    rows = simulated([2] * 1200, 0.4, seed=1)
    rng = np.random.default_rng(0)
    rows.loc[(rows["response"] == "filler") & (rng.random(len(rows)) < 0.5), "response"] = "reject"
    rows["confidence"] = rows["confidence"].where(rng.random(len(rows)) > 0.5 / rows["confidence"])
    table = audited(rows).table("sensitivity").set_index("setting")
    is_id = rows["response"] == "suspect"
    told = table.loc["50% filed as rejections"]
    assert told["lower"] < 0.4 < told["upper"]
    assert told["ppg_lower"] < rows["guilty"][is_id].mean() < told["ppg_upper"]
    assert told["ppg"] < table.loc["", "ppg"]


def test_lineups_entered_twice_are_noticed():
    rows = simulated([1] * 800, 0.4)
    assert any("agree far more" in warning for warning in audited(pd.concat([rows, rows])).warnings)


def test_unrelated_witnesses_under_one_number_get_no_confident_base_rate():
    rows = simulated([1] * 1000, 0.35).sample(frac=1, random_state=0)
    result = audited(rows.assign(**{"Case no.": np.arange(1000) // 2}))
    assert result.estimates["base_rate"].lower < 0.35 < result.estimates["base_rate"].upper
    assert "Anywhere from" in " ".join(result.only.summary)
    assert any("agree so little" in warning for warning in result.warnings)
    assert "cases" not in result.only.tables


def test_numbers_that_each_hold_two_suspects_are_told_from_sound_ones_with_as_many_witnesses():
    rows = simulated([3] * 1200, 0.35)
    pairs = np.random.default_rng(0).permutation(1200).repeat(3) // 2
    result = audited(rows.assign(**{"Case no.": pairs}).sample(frac=1, random_state=0))
    assert any("each number held two suspects" in warning for warning in result.warnings)
    assert "An estimated" not in result.only.summary[0]
    assert "cases" not in result.only.tables
    unlinked = result.table("sensitivity").set_index("choice").loc["case numbers"]
    assert unlinked["lower"] < 0.35 < unlinked["upper"]
    assert not audited(simulated([6] * 600, 0.6, mu=1.4)).warnings


@pytest.mark.parametrize("base_rate", [0.7, 0.95])
def test_agreement_narrows_the_base_rate_around_the_truth_even_if_there_is_little(base_rate):
    rows = simulated([2] * 600, base_rate)
    result = audited(rows)
    linked = result.estimates["base_rate"]
    assert linked.lower < base_rate < linked.upper
    assert width(linked) < width(lineups.base_rate(lineups.read(rows)).estimates["base_rate"])
    assert not result.warnings


def test_the_order_of_the_rows_shows_numbers_that_start_again_and_sorting_does_not_pass_for_it():
    numbers = np.concatenate([np.random.default_rng(seed).permutation(400) for seed in (0, 1)]).repeat(2)
    rows = pd.concat([simulated([2] * 400, 0.35, seed) for seed in (0, 1)]).assign(**{"Case no.": numbers})
    for joined in (rows, rows.sort_values("Case no.", kind="stable")):
        with pytest.raises(InputError, match="agree when their rows are close together"):
            audited(joined.drop(columns="guilty"))
    rows = simulated([4] * 400, 0.35)
    for order in ("Case no.", "response", "confidence", ["Case no.", "response"], ["Case no.", "confidence"]):
        assert not only_neighbours_agree(lineups.read(rows.sort_values(order), case="Case no."))


def test_good_and_poor_views_do_not_pass_for_innocent_suspects():
    rows = pd.concat(
        simulated([2] * 1000, 0.8, seed, mu).assign(**{"Case no.": 1000 * seed + np.arange(2000) // 2})
        for seed, mu in enumerate((0.8, 1.6, 2.4))
    )
    estimates = audited(rows).estimates
    assert estimates["base_rate"].estimate == approx(0.8, abs=0.06)
    assert estimates["guilty_correlation"].estimate == approx((0.17 + 0.43) / 1.43, abs=0.06)


def test_groups_and_departments_are_shares_of_suspects():
    parts = {"a": 0.2, "b": 0.45, "c": 0.7}
    rows = pd.concat(
        simulated([1, 3] * 150, rate, seed, mu=2.2).assign(department=name)
        for seed, (name, rate) in enumerate(parts.items())
    )
    with pytest.raises(InputError, match=r"300 values of 'Case no.' are in more than one department"):
        audited(rows, pool="department")
    by = [group.estimates["base_rate"].estimate for group in audited(rows, by="department").results]
    assert by == approx(list(parts.values()), abs=0.07)
    data = lineups.read(rows, define="own_case={department}-{Case no.}", case="own_case")
    result = lineups.base_rate(data, pool="department", chains=2, draws=400)
    table = result.table("departments")
    assert table["base_rate"].tolist() == approx(list(parts.values()), abs=0.1)
    assert result.estimates["overall_base_rate"] == lineups.base_rate(data).estimates["base_rate"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"Case no.": "C-1"}, "has a single value"),
        ({"Case no.": None}, "blank in every row"),
        ({"Case no.": ["unknown"] * 51 + list(range(29))}, "more than 50 witnesses.*--missing"),
        ({"Suspect name": range(80)}, "several values of 'Suspect name'.*--define"),
        ({"target": ["present", "absent"] * 40}, "guilty in one row and innocent in another"),
        ({"participant": np.arange(80) // 2}, "one witness has several lineups"),
    ],
)
def test_case_numbers_that_do_not_name_one_suspect_are_refused(change, message):
    with pytest.raises(
        InputError, match=message.replace("--missing", "missing").replace("--define", "define")
    ):
        lineups.read(simulated([2] * 40, 0.5).assign(**change), case="Case no.")


def test_a_case_in_two_files_is_linked_only_if_it_runs_on(tmp_path):
    rows = simulated([2] * 100, 0.5).assign(lineup=range(200))

    def read(first, second, **options):
        for name, part in (("north", first), ("south", second)):
            part.to_csv(tmp_path / f"{name}.csv", index=False)
        return lineups.read(tmp_path, **{"case": "Case no."} | options)

    assert read(rows[:101], rows[101:]).rows["case"].nunique() == 100
    for second in (rows[99:], simulated([2] * 100, 0.5, seed=1)):
        with pytest.raises(InputError, match="in another file too"):
            read(rows[:101], second)
    assert (
        read(rows, second, define="own_case={file}-{Case no.}", case="own_case").rows["case"].nunique() == 200
    )


def test_the_command_saves_no_case_number(run, tmp_path):
    simulated([2] * 100, 0.5).to_csv(tmp_path / "r.csv", index=False)
    saved = [tmp_path / "r.json", tmp_path / "r.html"]
    outcome = run(
        "lineups",
        "base-rate",
        tmp_path / "r.csv",
        "--case",
        "Case no.",
        "--save",
        saved[0],
        "--report",
        saved[1],
    )
    assert "100 suspects" in " ".join(outcome.out.split())
    assert not any("C-57" in path.read_text(encoding="utf-8") for path in saved)
