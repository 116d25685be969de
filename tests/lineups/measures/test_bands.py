"""A fine scale of confidence is read in five bands, wherever accuracy is given by confidence."""

import numpy as np
import pandas as pd
import pytest

from sdtlab import lineups

BANDS = ["0 to 29", "30 to 49", "50 to 69", "70 to 89", "90 to 100"]


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(1)
    rows = lineups.simulate(lineups=8000, mu=1.5)[["target", "response", "lineup_size"]]
    confidence = rng.integers(0, 101, len(rows))
    return rows.assign(confidence=confidence, a=rng.choice(["x", "y"], 8000), b=rng.choice(["u", "v"], 8000))


def test_the_cac_is_that_of_the_bands_and_the_roc_keeps_every_level(rows):
    fine, cut = (lineups.describe(rows, bootstrap=400, **own) for own in ({}, {"bins": [29, 49, 69, 89]}))
    for name in "cac", "calibration_curve":
        assert fine.table(name)["confidence"].unique().tolist() == BANDS
        pd.testing.assert_frame_equal(fine.table(name), cut.table(name), atol=0.02)
    is_surest_id = (rows["confidence"] >= 90) & (rows["response"] == "suspect")
    false_ids, hits = is_surest_id.groupby(rows["target"]).mean()
    assert fine.table("cac")["accuracy"][4] == pytest.approx(hits / (hits + false_ids))
    assert len(fine.table("roc")) == 101


def test_comparisons_and_field_data_use_the_bands(rows):
    compared = lineups.compare(rows, by=["a", "b"], bootstrap=50)
    assert compared.table("cac_differences")["confidence"].unique().tolist() == BANDS
    field = lineups.describe(rows.drop(columns="target"), bootstrap=50)
    assert field.table("suspect_share")["confidence"].tolist() == BANDS
