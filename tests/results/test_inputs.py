"""A result names no folder, and still spares every file that it was made from."""

import gzip
import json
import shlex
import shutil
from pathlib import Path

import pytest
from matplotlib.figure import Figure

import sdtlab
from sdtlab import lineups
from sdtlab.reports import command, content

PRIVATE = "Case-4471"
PRIOR = Path(__file__).with_name("saved_by_0_1_0") / "lineups_calibrate.json.gz"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with two data files of one name, an options file and a calibration."""
    folder = tmp_path / PRIVATE
    for seed, site in enumerate(["north", "south"]):
        (folder / f"{PRIVATE}-{site}").mkdir(parents=True)
        records = lineups.simulate(lineups=300, hide_guilt=True, seed=seed)
        records.to_csv(folder / f"{PRIVATE}-{site}" / "records.csv", index=False)
        records.to_csv(folder / f"{site}.csv", index=False)
    (folder / "reading.toml").write_text("size = 6")
    (folder / "prior.json").write_bytes(gzip.decompress(PRIOR.read_bytes()))
    monkeypatch.chdir(folder)
    return folder


@pytest.mark.parametrize("data", ["{0}/north.csv", "{0}/north.csv {0}/south.csv", "{0}", ".", "same name"])
def test_no_folder_is_saved_or_reported(run, folder, monkeypatch, data):
    # Figures are slow to draw, and a search cannot see into them. Their captions are still written.
    monkeypatch.setattr(content, "draw", lambda *_: Figure())
    files = sorted(folder.glob("*/records.csv")) if data == "same name" else data.format(folder).split()
    others = ["--options", folder / "reading.toml", "--calibration", folder / "prior.json"]
    outcome = run("lineups", "base-rate", *files, *others, "--json", "--save", "r.json", "--report", "r.html")
    assert outcome.code == 0, outcome.err
    for text in outcome.out, Path("r.json").read_text(), Path("r.html").read_text(encoding="utf-8"):
        assert PRIVATE not in text

    for number, file in enumerate(files if data == "same name" else [], start=1):
        file.parent.rename(str(number))
    again = run(*shlex.split(command(sdtlab.load("r.json")))[1:], "--json")
    assert again.json["results"][0]["estimates"] == outcome.json["results"][0]["estimates"]


def test_files_as_groups_are_labelled_without_the_folder_that_they_share(folder):
    result = lineups.base_rate(sorted(folder.glob("*/records.csv")), by="file")
    assert len(result.results) == 2
    assert folder.parent.name not in json.dumps(result.to_dict())


@pytest.mark.parametrize("change", ["none", "edited", "moved"])
def test_no_input_is_replaced_from_any_folder(folder, monkeypatch, change):
    names = ["north.csv", "south.csv", "reading.toml", "prior.json"]
    data = lineups.read(names[:2], options="reading.toml")
    monkeypatch.chdir(folder.parent)
    result = lineups.base_rate(data, calibration=f"{PRIVATE}/prior.json")
    result.save("r.json")
    monkeypatch.chdir(folder / f"{PRIVATE}-north")
    for name in names:
        path = Path("..", name)
        if change == "edited":
            path.write_text("later work")
        elif change == "moved":
            path = Path(shutil.move(path, f"moved-{name}"))
        before = path.read_bytes()
        for held in result, sdtlab.load("../../r.json"):
            with pytest.raises(sdtlab.InputError, match="never writes over"):
                held.save(path)
        assert path.read_bytes() == before


def test_an_earlier_output_with_an_inputs_name_is_replaced(run, folder):
    Path("out").mkdir()
    for _ in range(2):
        assert run("lineups", "base-rate", "north.csv", "--export", "out/north.csv").code == 0


def test_what_0_1_0_saved_spares_its_inputs_and_reports_no_folder(run, folder, monkeypatch):
    saved = lineups.base_rate(["north.csv", "south.csv"], calibration="prior.json").to_dict()
    del saved["fingerprints"], saved["sources"][0]["fingerprints"]
    saved["sources"][0]["files"] = ["north.csv", str(folder / "south.csv")]
    saved["settings"]["calibration"] = rf"C:\{PRIVATE}\prior.json"
    Path("r.json").write_text(json.dumps(saved))
    monkeypatch.chdir(folder.parent)
    for name in "north.csv", "south.csv":
        assert "never writes over" in run("report", folder / "r.json", "--export", folder / name).err
    assert PRIVATE not in command(sdtlab.load(folder / "r.json"))
