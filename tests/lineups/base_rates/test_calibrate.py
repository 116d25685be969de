import json

import numpy as np
import pandas as pd
import pytest
from lineups.base_rates.records import POLICE, cells, field, frame
from pytest import approx

from sdtlab import InputError, lineups
from sdtlab.lineups.base_rates.calibration import cross_validation
from sdtlab.lineups.base_rates.calibration.cross_validation import held_out
from sdtlab.lineups.base_rates.calibration.learning import learn
from sdtlab.lineups.base_rates.prior import shipped

LEVELS, CRITERIA = [0, 25, 50, 75, 100], np.array([1.3, 1.5, 1.7, 2.0, 2.6])


def experiment(study, mu, sigma, innocent_mu=0.0):
    suspects = {"present": (mu, sigma), "absent": (innocent_mu, 1.0)}
    return pd.concat(
        frame(np.rint(1e6 * cells(*suspect, CRITERIA)).astype(int), levels=LEVELS).assign(
            study=study, target=target
        )
        for target, suspect in suspects.items()
    )


@pytest.fixture(scope="module")
def simulated():
    studies = [
        ("a_1", 2.4, 1.5),
        ("a_2", 2.7, 1.6),
        ("b", 2.0, 1.4),
        ("c", 2.9, 1.55),
        ("d", 2.5, 1.45),
        ("e", 2.5, 1.5, 1.0),
    ]
    return lineups.read(pd.concat(experiment(*study) for study in studies))


@pytest.fixture(scope="module")
def corpus(data_dir):
    return lineups.read(data_dir / "lab-corpus", keep=["procedure=simultaneous"], drop=["study=akan2021_e2"])


def test_learning_recovers_each_experiment_and_leaves_out_the_biased(simulated):
    result = lineups.calibrate(simulated, sets=0)
    learned = result.table("learned")
    assert learned["paper"].tolist() == ["a", "a", "b", "c", "d"]
    assert learned["sigma"].tolist() == approx([1.5, 1.6, 1.4, 1.55, 1.45], abs=1e-3)
    assert learned["criterion_9"].to_numpy() == approx(2.3, abs=1e-3)  # at 75%, midway from 62.5% to 87.5%
    assert result.estimates["mu"].estimate == approx(np.mean([2.55, 2.0, 2.9, 2.5]), abs=1e-3)
    assert result.table("conditions")["biased"].tolist() == [False] * 5 + [True]


def test_a_users_own_prior_is_used(simulated, tmp_path):
    lineups.calibrate(simulated, sets=2).save(tmp_path / "own.json")
    counts = np.rint(2000 * (0.7 * cells(2.5, 1.5, CRITERIA) + 0.3 * cells(0, 1, CRITERIA))).astype(int)
    data = lineups.read(frame(counts, levels=LEVELS))
    own = lineups.base_rate(data, calibration=tmp_path / "own.json")
    assert own.estimates["base_rate"].estimate == approx(0.7, abs=0.02)
    assert lineups.base_rate(data).estimates["base_rate"].estimate < 0.64
    assert any(sentence.startswith("In 5 laboratory conditions") for sentence in own.only.summary)


def test_files_that_are_not_priors_are_refused(simulated, tmp_path):
    lineups.ppg(hit_rate=0.5, false_id_rate=0.1).save(tmp_path / "other.json")
    altered = lineups.calibrate(simulated, sets=0).to_dict()
    altered["results"][0]["tables"]["learned"]["columns"]["sigma"][0] = -1
    (tmp_path / "altered.json").write_text(json.dumps(altered))
    del altered["results"][0]["tables"]["learned"]
    (tmp_path / "incomplete.json").write_text(json.dumps(altered))
    for name in ("other.json", "altered.json", "incomplete.json", "missing.json"):
        with pytest.raises(InputError, match=name):
            lineups.base_rate(field(POLICE), calibration=tmp_path / name)


@pytest.mark.parametrize("example", ["police", "lab"])
def test_too_few_experiments_are_refused(example):
    with pytest.raises(InputError, match="at least 3 papers"):
        lineups.calibrate(lineups.example(example))


def test_no_case_is_scored_with_its_own_papers(corpus):
    found = held_out(learn(corpus, "condition", "study", 6)[0], shipped(), seed=0)
    assert pd.Series([case.kind for case in found]).value_counts().tolist() == [100, 23, 3, 3]
    for case in found:
        own = {name.split(",")[0].split("_")[0] for name in case.label.split(" + ")}
        assert set(case.empirical_prior.conditions["paper"]) == set(shipped().conditions["paper"]) - own


def test_the_shipped_prior_and_its_accuracy_are_what_the_corpus_gives(corpus, monkeypatch):
    monkeypatch.setattr(cross_validation, "MIXTURES", 25)
    result = lineups.calibrate(corpus, sets=4)
    pd.testing.assert_frame_equal(result.table("learned"), shipped().conditions, check_dtype=False, atol=2e-3)
    now, stored = (
        table.set_index(["data", "method"])[:4] for table in (result.table("accuracy"), shipped().accuracy)
    )
    assert now["error"].to_numpy() == approx(stored["error"], abs=0.015)
    assert now["coverage"].to_numpy() == approx(stored["coverage"], abs=0.045)
    assert now["coverage_95"].to_numpy() == approx(stored["coverage_95"], abs=0.045)
    assert (now["width_95"] > now["width"]).all()
    fair = now.loc["fair conditions"]
    assert (
        fair.loc["calibrated", ["error", "ppg_error"]] < 0.6 * fair.loc["classic", ["error", "ppg_error"]]
    ).all()
