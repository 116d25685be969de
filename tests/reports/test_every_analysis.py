"""Every kind of result survives saving, makes a report, and is repeated by the command in that report."""

import html
import json
import re
import shlex
import shutil
from dataclasses import replace

import pandas as pd
import pytest
from specimens import SCRIPT, as_read, assert_one_screen, assert_plain_names, assert_plain_words, assert_same

import sdtlab
from sdtlab.cli import outputs
from sdtlab.cli.summaries import COMMANDS
from sdtlab.plots import charts, drawing
from sdtlab.reports import command, content
from sdtlab.reports.plain_words import PlainWords
from sdtlab.results.briefs import BRIEFS
from sdtlab.tables.examples import example_path

CASES = [
    "lineups base-rate --example police --mock-share 0.3 --base-rate-prior 2,3",
    "lineups base-rate lab.csv --method classic --bins 60,80 --bootstrap 50 --seed 3 --level 0.9",
    "lineups ppg --hit-rate 0.46 --false-id-rate 0.03",
    "lineups ppg lab.csv --by condition --base-rate 0.2 --missing -99 --scale 0 100",
    "lineups case --witness suspect:90% --witness reject --witness reject --size 8 --mock-share 0.3",
    "lineups case lab.csv --witness filler:low --prior-probability 0.2",
    "lineups describe lab.csv --bootstrap 200 --drop suspect_position=1|2",
    "lineups compare lab.csv --by condition --bootstrap 200",
    "lineups utility lab.csv --by condition --bins 60,80 --bootstrap 200",
    "lineups utility --hit-rate 0.6,0.5 --false-id-rate 0.08,0.04 --utilities 1,-0.5,-2,0.5",
    "lineups fit lab.csv --by condition --joint --bins 60,80 --fix sigma=1",
    "lineups fit --example lab --by condition --rule sequential=sequential --bins 60,80",
    "lineups power --design 2x2 --size 6,1,6,1 --hit-rate 0.6 --false-id-rate 0.1 --n 200 --sets 20",
    "lineups fit lab.csv --rule max --rule ensemble --bins 60,80",
    "lineups fit lab.csv --method bayes --formula 'mu ~ condition' --prior sigma=1 --bins 60,80 --draws 50",
    "lineups base-rate --example departments --pool department --chains 2 --draws 300",
    "lineups fairness --counts 12,5,3,4,0,6 --suspect 1",
    "lineups power lab.csv --by condition --n 200,400 --sets 20 --bootstrap 100",
    "lineups power --measure base-rate --method classic --mu 2 --criteria 1.5,2,2.5 --size 6 --n 200,400 "
    "--sets 10",
    "lineups validate lab.csv --method classic --sets 10 --base-rates 0.2,0.8",
    "lineups validate studies.csv --by study --keep study=s0|s1|s2|s3 --sets 3 --base-rates 0.5",
    "lineups recover --method classic --sets 10 --lineups 500",
    "lineups calibrate studies.csv --sets 0",
    "ratings describe memory.csv --by condition --cut 3",
    "ratings describe memory.csv --task 2afc --meta-d absolute --padding 0.1",
    "ratings describe choices.csv --task 3afc --by condition",
    "ratings fit choices.csv --task 3afc --formula 'mu ~ condition' --draws 100",
    "ratings compare choices.csv --task 3afc --method ml",
    "ratings power --points 2 --difference 0.2,0.4 --trials 20,40 --n 8,40 --sets 10 --item-sd mu=0.3",
    "ratings recover --participants 4 --sets 1 --thresholds linear --criteria -0.5,0.5,1 --sd mu=0.3",
    "ratings fit --example observer --thresholds linear",
    "ratings fit memory.csv --method ml --formula 'mu ~ condition' --keep 'participant<=8'",
    "ratings compare --example observer --candidate sigma=1 --draws 100",
    "ratings compare --example observer --method ml --candidate linear --candidate equal-variance",
]
HOSTILE = ["_x " + SCRIPT, r"$\x$"]


@pytest.fixture(scope="module")
def awkward_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for family, name in ("lineups", "lab"), ("ratings", "memory"):
        rows = pd.read_csv(example_path(family, name))
        rows["condition"] = rows["condition"].map(dict(zip(rows["condition"].unique(), HOSTILE, strict=True)))
        rows.to_csv(folder / f"{name}.csv", index=False)
    studies = [
        sdtlab.lineups.simulate(lineups=1000, mu=1 + i / 5, seed=i).assign(study=f"s{i}", condition="all")
        for i in range(8)
    ]
    pd.concat(studies).to_csv(folder / "studies.csv", index=False)
    choices = sdtlab.ratings.simulate(task="3afc", participants=4, trials=20, mu=[1, 2])
    positions = dict(enumerate([*HOSTILE, "right"], 1))
    choices.replace({"stimulus": positions, "response": positions}).to_csv(
        folder / "choices.csv", index=False
    )
    return folder


@pytest.fixture
def analyse(run, awkward_files, tmp_path, monkeypatch):
    """Runs a command among files with awkward labels, and gives the result that it held in memory."""
    shutil.copytree(awkward_files, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    delivered, deliver = [], outputs.deliver
    monkeypatch.setattr(outputs, "deliver", lambda *given: (delivered.append(given[0]), deliver(*given)))

    def analyse(line):
        outcome = run(*shlex.split(line))
        assert outcome.code == 0, f"{line}\n{outcome.err}"
        return delivered[-1]

    return analyse


def untimed(result):
    groups = [
        replace(g, diagnostics={name: v for name, v in g.diagnostics.items() if "seconds" not in name})
        for g in result.results
    ]
    return replace(result, results=groups, settings={}, sources=[])


def test_no_analysis_is_missed():
    analyses = {(f, name) for f in COMMANDS for name in COMMANDS[f] if name not in ("read", "simulate")}
    assert analyses == {tuple(case.split()[:2]) for case in CASES} == {tuple(name.split()) for name in BRIEFS}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[:45])
def test_saved_reported_and_repeated(analyse, tmp_path, monkeypatch, case):
    result = analyse(f"{case} --save r.json")
    loaded = sdtlab.load("r.json")
    assert_same(result, loaded)
    assert result == loaded
    assert_plain_names(result)
    written = sdtlab.apa(loaded)
    assert written == sdtlab.apa(result)
    assert all(warning in written for warning in result.warnings)
    assert not re.search(r"\bnan\b|p = 0\.", written.partition("\n\nWarnings")[0])
    assert_one_screen(result)

    figures = []
    monkeypatch.setattr(content, "draw", lambda *given: figures.append(drawing.draw(*given)) or figures[-1])
    sdtlab.report(loaded, "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert not re.search(r'(src|href)="(?!data:)|url\(|@import', page)
    assert len(re.findall(r'<img src="[^"]+" alt="[^"]{20,}"', page)) >= len(charts(loaded)) > 0
    for figure in figures:
        assert any(ax.get_xlabel() for ax in figure.axes) or figure.get_supxlabel()
    assert_plain_words(page, [*HOSTILE, "suspect_position"])
    opening = page.partition("<h2>")[0]
    answer = (result.overview or result.results[0].summary)[0]
    assert PlainWords(result)(answer) in html.unescape(opening)
    assert opening.count("<img ") == 1
    assert ("simulated" in opening) >= any(s.example and s.name != "police" for s in result.sources)
    assert result.methods and result.references
    assert len(page) < 2_000_000

    printed = html.unescape(re.search(r"<pre>(.*)</pre>", page)[1])
    assert printed == command(result)
    assert_same(untimed(result), untimed(analyse(printed.removeprefix("sdtlab "))))


def test_the_base_rate_report_says_what_a_court_needs(analyse, tmp_path):
    analyse("lineups base-rate --example police --report r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    opening = as_read(page.partition("<h2>")[0])
    for words in (
        "Of 100 high-confidence",
        "if the lineups were fair",
        "stood out. High confidence: 88",
        "defendant",
    ):
        assert words in opening
    assert "simulated" not in opening
    for words in "Biased", "classic method", "left out of the prior (95% intervals)", "Filler A member":
        assert words in as_read(page)
    assert "90%" not in as_read(page.partition("<h2>How often")[0])


def test_printed_json_makes_a_report_and_a_hollowed_file_a_message(run, tmp_path):
    saved, page = tmp_path / "r.json", tmp_path / "r.html"
    printed = run("ratings", "fit", "--example", "observer", "--thresholds", "linear", "--json")
    saved.write_text(printed.out)
    assert run("report", saved).code == 0
    assert "<img" in page.read_text(encoding="utf-8")
    hollow = printed.json
    for table in hollow["results"][0]["tables"].values():
        table["columns"].popitem()
    saved.write_text(json.dumps(hollow))
    for output in ["-o", page], ["--plot", tmp_path / "r.png"]:
        outcome = run("report", saved, *output)
        assert outcome.code == 2
        assert "If the file has been edited" in outcome.err
