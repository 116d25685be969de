import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from sdtlab import InputError, ratings
from sdtlab.ratings.counts import from_counts
from sdtlab.ratings.descriptives.measures import measure

NOISE, SIGNAL = [62, 53, 31, 20, 20, 14], [10, 24, 28, 21, 45, 72]
# These weigh all trials alike, and take the middle of the scale to divide the answers.
OF_CONFIDENCE = ("mean_confidence", "auc2", "meta_i", "meta_i_stimulus")
UPPER_HALF = np.array([0, 0, 0, 1, 1, 1.0])


def described(*people, **options):
    return ratings.describe(from_counts(np.array(people, dtype=float)), **options)


def limits(value):
    return value.estimate, value.lower, value.upper


def values(result):
    return {name: value.estimate for name, value in result.estimates.items()}


def test_one_observer_agrees_with_scipy():
    found = described([NOISE, SIGNAL], level=0.9).estimates
    wilson = stats.binomtest(138, 200).proportion_ci(0.9, method="wilson")
    assert limits(found["hit_rate"]) == pytest.approx((0.69, *wilson))
    z_hit, z_false = stats.norm.ppf([0.69, 0.27])
    assert found["dprime"].estimate == pytest.approx(z_hit - z_false)
    assert found["criterion"].estimate == pytest.approx(-(z_hit + z_false) / 2)
    noise, signal = (np.repeat(range(6), counts) for counts in (NOISE, SIGNAL))
    assert found["auc"].estimate == pytest.approx(stats.mannwhitneyu(signal, noise).statistic / 200**2)
    line = stats.linregress(*(stats.norm.isf(np.cumsum(counts)[:-1] / 200) for counts in (NOISE, SIGNAL)))
    assert found["zroc_slope"].estimate == pytest.approx(line.slope)
    assert found["d_a"].estimate == pytest.approx(line.intercept * np.sqrt(2 / (1 + line.slope**2)))


def test_intervals_cover_the_truth_with_equal_tails():
    edges = np.array([-np.inf, -0.5, 0.2, 0.7, 1.1, 1.6, np.inf])
    p = np.diff([stats.norm.cdf(edges), stats.norm.cdf(edges, 1.4, 1.3)])
    counts = np.random.default_rng(0).multinomial([300, 200], p, (6000, 2)).astype(float)
    z_hit, z_false = (1.4 - 0.7) / 1.3, -0.7
    truth = {
        "dprime": z_hit - z_false,
        "criterion": -(z_hit + z_false) / 2,
        "d_a": 1.4 * np.sqrt(2 / (1 + 1.3**2)),
        "zroc_slope": 1 / 1.3,
        "auc": (np.outer(*p) * (1 - np.sign(np.subtract.outer(range(6), range(6)))) / 2).sum(),
    }
    found = measure(counts, UPPER_HALF, stats.norm.ppf(0.975))
    for name, true in truth.items():
        _, lower, upper = found[name]
        assert [np.mean(true < lower), np.mean(true > upper)] == pytest.approx([0.025] * 2, abs=0.013), name


def test_the_group_is_the_mean_over_people_with_a_t_interval():
    result = ratings.describe(ratings.example("memory"))
    people = result.table("participants").groupby("name")["estimate"]
    for name, scale in ("auc", np.array), ("d_a", np.array), ("zroc_slope", np.log):
        own = scale(people.get_group(name))
        expected = own.mean(), *stats.ttest_1samp(own, 0).confidence_interval()
        assert scale(limits(result.estimates[name])) == pytest.approx(expected)


def test_duplicating_every_noise_trial_changes_no_measure():
    once, twice = described([NOISE, SIGNAL]), described([2 * np.array(NOISE), SIGNAL])
    assert values(twice) == pytest.approx(
        values(once) | {name: values(twice)[name] for name in OF_CONFIDENCE}
    )
    rates = ["false_alarm_rate", "hit_rate"]
    pd.testing.assert_frame_equal(twice.table("roc")[rates], once.table("roc")[rates])


def test_each_condition_uses_its_own_rows_whatever_its_label():
    trials = ratings.simulate(participants=4, mu=[2, 0.5], conditions=["très facile", "two words"])
    trials = trials.sample(frac=0.8, random_state=1)
    for part in ratings.describe(ratings.read(trials), by="condition").split():
        alone = ratings.describe(ratings.read(trials[trials["condition"] == part.only.group["condition"]]))
        pd.testing.assert_frame_equal(part.table().drop(columns="condition"), alone.table())


def test_a_reversed_scale_is_the_same_as_recoding():
    trials = ratings.simulate()[["stimulus", "rating"]]
    flipped = ratings.read(trials.assign(rating=7 - trials["rating"]), scale=(6, 1))
    assert values(ratings.describe(flipped)) == values(ratings.describe(ratings.read(trials)))


def test_a_perfect_observer_is_corrected_and_told_so():
    result = described([[20, 0, 0, 0], [0, 0, 0, 40]])
    dprime = stats.norm.ppf(40.5 / 41) - stats.norm.ppf(0.5 / 21)
    assert values(result) == pytest.approx(
        values(result) | {"hit_rate": 1, "auc": 1, "dprime": dprime, "d_a": dprime}
    )
    assert 0.8 < result.estimates["auc"].lower < 0.9
    assert "(count + 0.5)/(trials + 1)" in result.warnings[0]
    assert "d_a is taken to be d′" in result.warnings[1]


def test_a_rating_that_nobody_used_changes_nothing():
    padded = np.insert([NOISE, SIGNAL], [2, 6], 0, axis=1)
    tables = (
        described(own).table().query(f"name not in {OF_CONFIDENCE}") for own in (padded, [NOISE, SIGNAL])
    )
    pd.testing.assert_frame_equal(*tables)


def test_accuracy_below_chance_is_not_mirrored():
    right, wrong = values(described([NOISE, SIGNAL])), described([SIGNAL, NOISE])
    assert values(wrong)["auc"] == pytest.approx(1 - right["auc"])
    assert values(wrong)["dprime"] == pytest.approx(-right["dprime"])
    assert "keys apparently reversed" in wrong.warnings[0]


def test_people_are_flagged_and_the_remedy_drops_them():
    unsure = np.array([NOISE, SIGNAL])[:, [2, 1, 0, 5, 4, 3]] * 3
    people = [[NOISE, SIGNAL]] * 4 + [[NOISE, NOISE], [SIGNAL, NOISE], [[9, 0, 0, 0, 0, 0]] * 2, unsure]
    rows = from_counts(np.array(people)).rows.rename(columns={"participant": "Who"})
    options = {"signal": "signal=True", "participant": "who"}
    result = ratings.describe(ratings.read(rows, **options))
    assert dict(result.table("flagged")[["participant", "finding"]].to_numpy()) == {
        "5": "at chance",
        "6": "keys apparently reversed",
        "7": "always the same rating",
        "8": "confidence apparently reversed",
    }
    remedies = re.findall(r'--drop "(.*?)"', " ".join(result.warnings))
    kept = ratings.describe(ratings.read(rows, **options, drop=remedies))
    assert list(kept.only.participants) == ["1", "2", "3", "4"]
    assert not kept.warnings


def test_the_middle_rating_counts_half_unless_a_cut_is_stated():
    counts = [[50, 30, 20], [10, 20, 70]]
    assert values(described(counts))["hit_rate"] == pytest.approx(0.8)
    assert "the middle rating, 2, counts half" in described(counts).only.summary[-1]
    assert values(described(counts, cut=2))["hit_rate"] == pytest.approx(0.9)
    with pytest.raises(InputError, match="above the lowest"):
        described(counts, cut=1)


def test_yes_and_no_give_no_slope():
    found = values(described([[80, 20], [30, 70]]))
    assert found["auc"] == pytest.approx(0.75)
    assert not {"d_a", "zroc_slope"} & set(found)


def test_one_kind_of_trial_gives_its_rate_and_nothing_else():
    noise, signal = ratings.describe(ratings.example("observer"), by="stimulus").split()
    assert (values(noise), values(signal)) == ({"false_alarm_rate": 0.27}, {"hit_rate": 0.69})
    assert "only signal or only noise" in noise.warnings[0]


def test_people_with_one_trial_each_are_pooled():
    trials = ratings.simulate()
    result = ratings.describe(ratings.read(trials.assign(participant=range(len(trials)))))
    assert values(result) == values(ratings.describe(ratings.read(trials)))
    assert "pooled" in result.warnings[0]


@given(
    arrays(
        int,
        st.tuples(st.integers(1, 4), st.just(2), st.integers(2, 7)),
        elements=st.sampled_from([0, 0, 1, 2, 50]),
    )
)
def test_any_counts_give_finite_ordered_results(counts):
    counts[:, :, -1] += counts.sum(axis=-1) == 0
    result = described(*counts)
    for name in {"estimates", "participants"} & set(result.table_names):
        rows = result.table(name)
        rows = rows[~rows["name"].isin(["zroc_slope", *OF_CONFIDENCE[1:]]) | rows["estimate"].notna()]
        assert np.isfinite(rows[["estimate", "lower", "upper"]]).all(axis=None)
        assert (
            (rows["lower"] <= rows["estimate"] + 1e-12) & (rows["estimate"] <= rows["upper"] + 1e-12)
        ).all()


def test_published_files(data_dir, run):
    options = "--signal", "cond=1", "--rating", "resp", "--participant", "sub", "--json"
    (found,) = run("ratings", "describe", data_dir / "ratings/pratte2010.txt.gz", *options).json["results"]
    assert found["totals"]["signal"] == [1823, 3470, 2724, 2752, 4001, 8471]
    trials = pd.read_csv(data_dir / "ratings/pratte2010.txt.gz", sep=" ")
    for person, own in trials.groupby("sub"):
        noise, signal = (rows["resp"] for _, rows in own.groupby("cond"))
        area = stats.mannwhitneyu(signal, noise).statistic / len(noise) / len(signal)
        assert found["participants"][str(person)]["auc"]["estimate"] == pytest.approx(area)


def lure_trials(label):
    """Four people, two colours of item, and weak and strong targets. The last person met no strong one."""
    rng = np.random.default_rng(3)
    rows = [
        (person, colour, strength or label, "old" if strength else "new", "old" if said < rate else "new")
        for person in range(4)
        for colour, bias in (("blue", 0.0), ("red", 0.1))
        for strength, rate in ((None, 0.2 + bias), ("weak", 0.55), ("strong", 0.75))
        if (person, strength) != (3, "strong")
        for said in rng.random(50)
    ]
    return pd.DataFrame(rows, columns=["participant", "colour", "strength", "stimulus", "response"])


@pytest.mark.parametrize("label", [None, "lure"])
def test_targets_of_each_strength_are_set_against_the_same_lures(label):
    trials = lure_trials(label)
    result = ratings.describe(trials, by=["colour", "strength"])
    said = trials.assign(yes=trials["response"] == "old")
    hits = said.query("stimulus == 'old'").groupby(["colour", "strength", "participant"])["yes"].mean()
    false_alarms = said.query("stimulus == 'new'").groupby(["colour", "participant"])["yes"].mean()
    assert len(result.results) == 4
    for group in result.results:
        own = hits[group.group["colour"], group.group["strength"]]
        lures = false_alarms[group.group["colour"]][own.index]
        assert group.estimates["false_alarm_rate"].estimate == pytest.approx(lures.mean())
        assert group.estimates["dprime"].estimate == pytest.approx(
            np.mean(np.subtract(*stats.norm.ppf([own, lures])))
        )
    assert "have no strength" in result.methods


def test_lures_stay_with_the_block_whose_targets_have_one_strength():
    trials = lure_trials(None).query("(colour == 'red') == (strength == 'weak') or stimulus == 'new'")
    trials = trials.query("participant < 3").rename(columns={"colour": "block"})
    found, by_block = (ratings.describe(trials, by=column) for column in ("strength", "block"))
    assert [values(group) for group in found.results] == [values(group) for group in by_block.results]


def test_lures_of_several_kinds_are_not_pooled():
    trials = lure_trials(None)
    trials["strength"] = trials["strength"].fillna(trials["colour"])
    assert all(len(group.estimates) == 1 for group in ratings.describe(trials, by="strength").results)
