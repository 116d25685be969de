"""What sdtlab 0.1.0 saved still opens whole, and makes its report and its figures.

``saved_by_0_1_0`` holds a result of every kind as that release wrote it, from the shipped examples and from
simulated lineups, and in ``figures.json`` the figures that it drew for each. Never write these again.
"""

import gzip
import html
import json
from pathlib import Path

import pytest
from specimens import assert_one_screen, assert_plain_names, assert_plain_words

import sdtlab
from sdtlab.options.declaration import checked, declared
from sdtlab.plots import charts, drawing
from sdtlab.reports import content
from sdtlab.reports.plain_words import PlainWords

FOLDER = Path(__file__).with_name("saved_by_0_1_0")
FIGURES = json.loads((FOLDER / "figures.json").read_text())


def unpacked(name, folder):
    path = folder / f"{name}.json"
    path.write_bytes(gzip.decompress((FOLDER / f"{name}.json.gz").read_bytes()))
    return path


def assert_kept(old, new, where="result"):
    """Every old value is still there. Keys may have been added."""
    if isinstance(old, dict):
        for key in old:
            assert key in new, f"{where}.{key}"
            assert_kept(old[key], new[key], f"{where}.{key}")
    elif isinstance(old, list):
        assert len(old) == len(new), where
        for index, pair in enumerate(zip(old, new, strict=True)):
            assert_kept(*pair, f"{where}[{index}]")
    else:
        assert old == new, where


def without_names(saved):
    """A saved result with its settings and columns in their order, since some are renamed.

    PPG by confidence has moved to a table of its own, which has its own test.
    """
    for group in saved["results"]:
        group["tables"].pop("set_ppg", None)
        for table in group["tables"].values():
            kept = [name for name in table["columns"] if " PPG, " not in name]
            table.update({part: [table[part][name] for name in kept] for part in ("types", "columns")})
    return saved | {"format": None, "settings": list(saved["settings"].values())}


@pytest.mark.parametrize("name", FIGURES)
def test_it_opens_whole_and_makes_its_report_and_figures(name, tmp_path, monkeypatch):
    path = unpacked(name, tmp_path)
    result = sdtlab.load(path)
    result.save(tmp_path / "again.json")
    old, new = (json.loads(file.read_text()) for file in (path, tmp_path / "again.json"))
    assert_kept(without_names(old), without_names(new))

    assert_plain_names(result)
    assert_one_screen(result)
    for table in result.table_names:
        result.export(tmp_path / "table.md", table)

    monkeypatch.setattr(content, "MOST_FIGURES", 100)  # so that the report draws every figure
    # Turning a drawn figure into SVG is most of the time, and does not depend on who saved the result.
    monkeypatch.setattr(drawing.StyledFigure, "savefig", lambda *_, **__: None)
    sdtlab.report(result, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert_plain_words(page)
    page = html.unescape(page)
    assert set(FIGURES[name]) <= set(charts(result))
    assert page.count("<img ") >= len(FIGURES[name]) > 0
    words = PlainWords(result)
    assert all(words(sentence) in page for group in result.results for sentence in group.summary)


@pytest.mark.parametrize(
    ("name", "then", "now"),
    [("lineups_recover", "lineups", "lineups"), ("lineups_validate_by", "base rate", "true_base_rate")],
)
def test_each_sets_ppg_by_confidence_is_kept(name, then, now, tmp_path):
    path = unpacked(name, tmp_path)
    old = json.loads(path.read_text())["results"][0]["tables"]["sets"]["columns"]
    new = sdtlab.load(path).to_dict()["results"][0]["tables"]["set_ppg"]["columns"]
    assert len(new["set"]) == 3 * len(old[then])
    for row, (number, confidence) in enumerate(zip(new["set"], new["confidence"], strict=True)):
        assert new[now][row] == old[then][number - 1]
        assert new["true_ppg"][row] == old[f"actual PPG, {confidence}"][number - 1]
        assert new["estimated_ppg"][row] == old[f"estimated PPG, {confidence}"][number - 1]


@pytest.mark.parametrize("name", FIGURES)
def test_its_settings_are_options_of_the_call_today(name, tmp_path):
    result = sdtlab.load(unpacked(name, tmp_path))
    family, call = result.analysis.replace("-", "_").split()
    options = declared(getattr(getattr(sdtlab, family), call))
    assert set(checked(options, result.settings)) >= set(result.settings)


def test_its_calibration_still_serves_as_a_prior(tmp_path):
    prior = unpacked("lineups_calibrate", tmp_path)
    then = sdtlab.load(unpacked("lineups_base_rate_own_calibration", tmp_path)).estimates["base_rate"]
    police = sdtlab.lineups.example("police")
    now = sdtlab.lineups.base_rate(police, calibration=prior, mock_share=0.3).estimates["base_rate"]
    assert then.lower < now.estimate < then.upper
    assert now.estimate != sdtlab.lineups.base_rate(police, mock_share=0.3).estimates["base_rate"].estimate
