import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

import sdtlab
from sdtlab import lineups

SCRIPT = Path(__file__).parents[3] / "scripts" / "cohen_2020.py"


def line(ax, label):
    (found,) = [drawn for drawn in ax.lines if drawn.get_label() == label]
    return found.get_xydata()


@pytest.fixture(scope="module")
def validation(tmp_path_factory):
    path = tmp_path_factory.mktemp("validation") / "result.json"
    data = lineups.read(lineups.simulate(innocent_mu=0.8, lineups=4000))
    lineups.validate(data, method="classic", base_rates=[0.2, 0.6], sets=30).save(path)
    return sdtlab.load(path)


def test_the_truth_is_across_and_the_estimate_is_up(validation):
    (ax,) = sdtlab.plot(validation, "estimates").axes
    truth, median = line(ax, "Median").T
    assert truth.tolist() == [0.2, 0.6]
    assert (median > truth + 0.1).all()  # the lineups are biased
    actual, estimated = sdtlab.plot(validation, "ppg").axes[0].lines[0].get_xydata().T
    assert (estimated > actual).all()


def test_the_model_picture_shows_densities_with_the_studys_sigma():
    axes = sdtlab.plot(lineups.recover(sets=3, sigma=2, mu_range=[3]), "model").axes
    for ax, sigma in zip(axes, (2, 1), strict=True):
        x, density = line(ax, "Guilty suspect").T
        assert x[density.argmax()] == pytest.approx(3, abs=0.05)
        assert density.max() == pytest.approx(1 / (sigma * np.sqrt(2 * np.pi)), rel=1e-3)


def test_one_command_draws_all_fifteen_figures(data_dir, tmp_path, monkeypatch, capsys):
    # Rendering at print resolution would take most of the time, so each figure is only built in memory.
    monkeypatch.setattr(
        "matplotlib.figure.Figure.savefig", lambda _, file, **__: isinstance(file, Path) and file.touch()
    )
    monkeypatch.setattr(
        sys, "argv", [SCRIPT.name, str(data_dir / "lab-corpus"), str(tmp_path), "--sets", "5"]
    )
    runpy.run_path(str(SCRIPT), run_name="__main__")
    assert sorted(int(path.name[3:5]) for path in tmp_path.glob("fig*.png")) == list(range(1, 16))
    assert len(sdtlab.load(tmp_path / "conditions.json").results) == 26
    assert "Over 12 groups" in capsys.readouterr().out
