"""The simulator and the criteria of checks/rating_defaults.py, and the oracle of rating_real_files.py."""

from dataclasses import replace

import numpy as np
import pytest
from rating_defaults import CELLS, Cell, draw_people, failures, score, simulate
from rating_real_files import own_d_a
from scipy import special


@pytest.mark.parametrize("cell", CELLS[:4] + CELLS[12:15])
def test_simulated_answers_have_the_stated_d_prime_and_threshold(cell):
    frame, _ = simulate(replace(cell, people=400, trials=200), np.random.default_rng(1))
    rates = (frame["response"] == "old").groupby([frame[c] for c in ("stimulus", "condition", "participant")])
    z = special.ndtri((rates.sum() + 0.5) / (rates.size() + 1)).groupby(["stimulus", "condition"]).mean()
    shift = {"b": cell.size, "mirror": cell.size / 2}.get(cell.change, 0)
    assert (z["old"] - z["new"]).tolist() == pytest.approx([cell.mu, cell.mu + cell.effect], abs=0.1)
    assert z["new", "first"] - z["new", "second"] == pytest.approx(shift, abs=0.1)


def test_d_prime_and_c_are_independent():
    mu, sigma, _, b = draw_people(Cell("within", 2, 5000, 10), np.random.default_rng(2))
    assert np.corrcoef(mu[:, 0], b[:, 0] - mu[:, 0] / 2)[0, 1] == pytest.approx(0, abs=0.04)
    assert (sigma == 1).all()


@pytest.mark.parametrize(
    ("covered", "bias", "faults"), [(87, 0.049, 0), (86, 0, 3), (95, -0.051, 1), (95, np.nan, 1)]
)
def test_the_criteria_fail_where_they_say(covered, bias, faults):
    def scored(cell, covered, bias):
        common = {"drawn_effect": cell.effect, "refused": "", "warnings": []}
        hit = {name: [truth + bias, truth - 1, truth + 1] for name, truth in cell.truth.items()}
        miss = {name: [truth + bias, np.nan, np.nan] for name, truth in cell.truth.items()}
        return score(cell, [common | hit] * covered + [common | miss] * (100 - covered))

    scores = {cell: scored(cell, 95, 0) for cell in CELLS} | {CELLS[0]: scored(CELLS[0], covered, bias)}
    assert len(failures(scores)) == faults
    assert len(failures({cell: scored(cell, 92, 0) for cell in CELLS})) == 3


def test_a_persons_own_d_a_recovers_exact_counts():
    thresholds = np.array([-0.4, 0.3, 0.6, 1.5])
    below = special.ndtr([thresholds, (thresholds - 1.4) / 1.3])
    counts = 1e5 * np.diff(below, prepend=0, append=1)
    assert own_d_a(counts) == pytest.approx(1.4 * np.sqrt(2 / (1 + 1.3**2)), abs=1e-3)
