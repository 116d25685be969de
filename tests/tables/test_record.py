"""What is shown of a reading, and what is saved of it."""

import pandas as pd
import pytest
from tables.helpers import frame

from sdtlab import lineups, ratings


def named_records():
    picked = [
        f"Suspect Name{case}" if case % 3 == 0 else f"Filler Name{case % 7}" if case % 3 == 1 else "nobody"
        for case in range(60)
    ]
    return pd.DataFrame(
        {
            "case": [f"CASE-{case}" for case in range(60)],
            "suspect": [f"Suspect Name{case}" for case in range(60)],
            "picked": picked,
            "confidence": ["high", "low", None, "medium", "medium", None] * 10,
        }
    )


@pytest.mark.parametrize("suspect", ["picked=@suspect", "picked=Suspect*"])
def test_names_are_on_the_screen_but_in_nothing_that_is_saved(run, tmp_path, suspect):
    named_records().to_csv(path := tmp_path / "records.csv", index=False)
    reading = [path, "--reject", "picked=nobody", "--suspect", suspect, "--size", 6]
    assert "Filler Name3" in run("lineups", "read", *reading).out
    outputs = ["--save", tmp_path / "r.json", "--report", tmp_path / "r.html"]
    outcome = run("lineups", "base-rate", *reading, "--method", "classic", "--details", *outputs)
    for text in (outcome.out, *(path.read_text("utf-8") for path in outputs[1::2])):
        assert "(7 other values)" in text
        assert "Filler Name" not in text
        assert "Suspect Name" not in text and "CASE-" not in text


def test_a_result_shows_the_bin_that_each_word_was_counted_in():
    rows = "response,confidence,count;suspect,Very high,30;suspect,High,20;"
    rows += "filler,Medium,15;filler,Low,20;reject,,50"
    (source,) = lineups.base_rate(frame(rows), size=6, method="classic").sources
    assert {
        entry["value"]: entry["meaning"] for entry in source.classes if entry["column"] == "confidence"
    } == {
        "Low": "bin 1 of 3 (low)",
        "Medium": "bin 1 of 3 (low)",
        "High": "bin 2 of 3 (medium)",
        "Very high": "bin 3 of 3 (high)",
    }


def test_the_read_command_shows_the_design_and_every_value(run):
    outcome = run("lineups", "read", "--example", "repeated", "--bins", "60,80")
    shown = " ".join(outcome.out.split())
    for fact in (
        "from 0 (least sure) to 100 (surest)",
        "2,400 of size 6",
        "People: 60.",
        "designated in 0 of the 1,200",
        "Assumed: No innocent suspect",
        "confidence 70 bin 2 of 3 (70 to 80)",
    ):
        assert fact in shown
    assert "rating 6 rating 6 of 6 (surely signal)" in " ".join(
        run("ratings", "read", "--example", "memory").out.split()
    )


def test_a_reversed_scale_is_shown_in_its_direction():
    data = ratings.read(frame("stimulus,rating;old,1;new,3;new,2"), scale=(3, 1))
    assert "from surely noise to surely signal: 3, 2, 1." in repr(data)


def test_the_one_person_whom_every_witness_picked_is_not_named():
    rows = frame("suspect,picked;Ann Roe,Ann Roe;Ann Roe,Ann Roe;Ann Roe,nobody")
    data = lineups.read(rows, reject="picked=nobody", suspect="picked=@suspect", size=6)
    assert [entry["value"] for entry in data.source.classes] == ["(1 other value)", "nobody"]


@pytest.mark.parametrize("given", [["roe_case/d.csv", "doe_case/d.csv"], ["roe_case"]])
def test_assumptions_and_warnings_name_no_folder(run, tmp_path, given):
    rows = "target,response,confidence,count;present,suspect,1,{};present,filler,2,40;absent,suspect,2,20"
    for hits, name in enumerate(["roe_case/d.csv", "roe_case/e.csv", "doe_case/d.csv"], 60):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        frame(rows.format(hits)).to_csv(tmp_path / name, index=False)
    options = ["--size", 6, "--scale", 1, 2, "--save", tmp_path / "r.json"]
    assert run("lineups", "ppg", *(tmp_path / name for name in given), *options).code == 0
    saved = (tmp_path / "r.json").read_text("utf-8")
    assert "where file is" in saved and "was designated in every" in saved
    assert "_case" not in saved


def test_a_sorted_column_in_use_is_not_taken_for_people():
    rows = pd.DataFrame({"response": ["suspect", "filler"] * 15, "conf_level": sorted([1, 2, 3, 4, 5] * 6)})
    assert lineups.read(rows, size=6).source.assumed == ()


def test_a_possible_participant_column_is_named_while_no_analysis_uses_it():
    blocks = {name: [f"{name}{row // 12}" for row in range(60)] for name in ("a", "b", "c", "d")}
    data = lineups.read(pd.DataFrame({"response": ["suspect", "filler", "reject"] * 20, **blocks}), size=6)
    assert "If 'd' says who answered" in " ".join(data.record(["a", "b", "c"]).assumed)
    assert "says who answered" not in " ".join(data.record(["a", "b", "c", "d"]).assumed)
