import html
import importlib
import inspect
import shlex
import sys

import pytest

import sdtlab
from sdtlab.cli.analysis import Analysis
from sdtlab.cli.summaries import COMMANDS
from sdtlab.errors import flag

EVERY = [(family, name) for family in COMMANDS for name in COMMANDS[family]]
PPG = ("lineups", "ppg", "--hit-rate", 0.46, "--false-id-rate", 0.03)
RECORDS = "response,confidence,count\n" + "".join(
    f"{response},{confidence},{count}\n"
    for response, counts in {"suspect": (10, 20, 40), "filler": (25, 15, 8), "reject": (30, 20, 20)}.items()
    for confidence, count in zip(("low", "medium", "high"), counts, strict=True)
)


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "records.csv").write_text(RECORDS)


@pytest.mark.parametrize(("family", "name"), EVERY)
def test_every_option_of_a_command_has_help(run, family, name):
    analysis = Analysis(family, name)
    assert all(option.noted(str) for option in (analysis.own | analysis.reading).values())
    shown = run(family, name, "--help").out
    assert all(
        f"{flag(option)} " in shown.replace(",", " ").replace("\n", " ")
        for option in analysis.own
        if option != "file"
    )
    assert "--no-no-" not in shown
    assert "<" not in shown.replace(" < ", "")


@pytest.mark.parametrize("command", [*map(" ".join, EVERY), "report"])
def test_help_leads_with_an_example_that_runs(run, command):
    _, _, example, *groups = run(*command.split(), "--help").out.split("\n\n")
    title, *lines = example.splitlines()
    assert title == "Example:"
    assert lines[-1].startswith(f"  sdtlab {command} ")
    assert len(groups) >= 3
    for line in lines:
        outcome = run(*shlex.split(line)[1:])
        assert outcome.code == 0, outcome.err


@pytest.mark.parametrize("family", COMMANDS)
def test_every_analysis_and_reading_option_is_on_the_command_line(family):
    library = importlib.import_module(f"sdtlab.{family}")
    calls = {name.replace("_", "-") for name in library.__all__ if name.islower()} - {"example"}
    assert set(COMMANDS[family]) == calls
    _, *options = inspect.signature(library.read).parameters
    assert {"by", *Analysis(family, "fit").reading} == set(options)


def test_every_output_at_once(run, tmp_path):
    files = ["--save", "r.json", "--report", "r.html", "--plot", "r.svg", "--export", "r.md"]
    outcome = run(*PPG, "--base-rate", 0.35, "--json", *files)
    assert outcome.json["results"][0]["estimates"]["ppg"]["estimate"] == pytest.approx(0.161 / 0.1805)
    assert "| ppg | 0.892 |" in (tmp_path / "r.md").read_text()
    assert run("report", "r.json", "-o", "again.html", "--plot", "again.pdf").code == 0
    assert (tmp_path / "again.html").read_text() == (tmp_path / "r.html").read_text()


def test_a_report_takes_its_title_author_date_and_case_reference(run, tmp_path):
    cover = {"title": "State <v> Doe", "author": "A & B", "date": "4 May 2026", "case_reference": "CR-2041"}
    typed = [word for name, text in cover.items() for word in (flag(name), text)]
    assert run(*PPG, "--report", "r.html", "--save", "r.json", *typed).code == 0
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<title>State &lt;v&gt; Doe</title>" in page
    assert all(html.escape(text) in page.partition("<h1>")[2] for text in cover.values())
    (tmp_path / "r.html").unlink()
    assert run("report", "r.json", *typed).code == 0
    sdtlab.report(sdtlab.load("r.json"), "python.html", **cover)
    assert run("report", "r.json", "--report", "named.html", *typed).code == 0
    names = ("r.html", "python.html", "named.html")
    assert {(tmp_path / name).read_text(encoding="utf-8") for name in names} == {page}


def test_every_repeated_output_is_written(run, tmp_path):
    tables = ["--export", "a.csv", "--table", "estimates", "--export", "b.csv", "--table", "ppg"]
    others = ["--plot", "a.svg", "--plot", "b.png", "--save", "a.json", "--save", "b.json"]
    assert run(*AUDIT, *tables, *others).code == 0
    assert {path.name for path in tmp_path.iterdir()} == {"records.csv", *tables[1::4], *others[1::2]}
    assert "base_rate" in (tmp_path / "a.csv").read_text()
    assert run("report", "a.json", "--table", "ppg", "--export", "c.csv", "--export", "c.md").code == 0
    assert (tmp_path / "c.csv").read_text() == (tmp_path / "b.csv").read_text()
    assert (tmp_path / "c.csv").read_text() != (tmp_path / "a.csv").read_text()


def test_an_output_that_fails_costs_none_of_the_others(run, tmp_path):
    outcome = run(*PPG, "--export", "a.csv", "--table", "nothing", "--plot", "a.svg")
    assert (outcome.code, outcome.err.count("Error:")) == (2, 1)
    assert outcome.out and (tmp_path / "a.svg").exists()


@pytest.mark.filterwarnings("error::sdtlab.SdtlabWarning")
def test_warnings_go_to_standard_error(run):
    outcome = run("lineups", "ppg", "--hit-rate", 0.4, "--false-id-rate", 0)
    assert outcome.err.count("Warning") == 1
    assert "Warning" not in outcome.out


AUDIT = ("lineups", "base-rate", "records.csv", "--size", 6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((*AUDIT, "--export", "records.csv"), "never writes over"),
        ((*AUDIT, "--save", "./records.csv"), "never writes over"),
        ((*AUDIT, "--save", "r.json", "--report", "./r.json"), "both name"),
        ((*AUDIT, "--report", "nowhere/r.html"), "no folder"),
        ((*AUDIT, "--plot", "."), "is a folder"),
        ((*AUDIT, "--plot", "r.gif"), ".png or .svg or .pdf"),
        ((*AUDIT, "--author", "A"), "without a report"),
        ((*AUDIT, "--table", "counts"), "without --export"),
        ((*AUDIT, "--export", "a.csv", "--export", "./a.csv"), "both name"),
        ((*AUDIT, "--export", "a.csv", "--export", "b.csv", "--table", "ppg"), "one --table for each"),
        ((*AUDIT, "--reject", "response=reject", "--reject", "response=no"), "--reject is given more than"),
        ((*AUDIT, "--example", "police"), "--example does not apply"),
        ((*AUDIT, "--bins", "a,b"), "--bins"),
        (("lineups", "base-rate"), "--example"),
        (("lineups", "base-rate", "lost.csv"), "lost.csv"),
        ((*PPG, "--size", 6), "without a data file"),
        (("report", "records.csv"), "not a saved sdtlab result"),
    ],
)
def test_bad_input_gets_one_message_before_any_work(run, tmp_path, arguments, message):
    outcome = run(*arguments)
    assert (outcome.code, outcome.out, outcome.err.count("Error:")) == (2, "", 1)
    assert message in outcome.err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"records.csv": RECORDS}


def test_the_app_names_its_extra(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "shiny", None)
    outcome = run("app")
    assert outcome.code == 2
    assert ".[app]" in outcome.err


@pytest.mark.parametrize(
    "twice",
    ["--mock-share 0.2 --mock-share 0.4", "--seed 1 --seed 2", "--method classic --method calibrated"],
)
def test_a_second_value_is_refused(run, twice):
    outcome = run("lineups", "base-rate", "--example", "police", *twice.split())
    assert (outcome.code, outcome.out) == (2, "")
    assert f"{twice.split()[0]} is given more than once" in outcome.err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (
            "ratings fit --example observer --prior sigma=1 --prior sigma=2",
            "In --prior, 'sigma' is given as both 1 and 2.",
        ),
        (
            "ratings fit --example memory --equivalence mu=.1 --equivalence mu=.9",
            "'mu' is given as both 0.1 and 0.9.",
        ),
        (
            "ratings fit --example observer --plot r.png --label a=X --label a=Y",
            "In --label, 'a' is given as both X and Y.",
        ),
        (
            "lineups fit --example lab --fix sigma=1 --fix sigma=2",
            "In --fix, 'sigma' is given as both 1 and 2.",
        ),
        ("lineups fit --example lab --test sigma=1,sigma=2", "'sigma' is given as both 1.0 and 2.0."),
        ("lineups fit --example lab --by condition --rule a=max --rule a=ensemble", "both max and ensemble."),
    ],
)
def test_a_second_value_for_one_name_is_refused(run, command, message):
    outcome = run(*command.split())
    assert (outcome.code, outcome.out) == (2, "")
    assert message in " ".join(outcome.err.split())
