"""Each job in a real browser, from input to downloaded report."""

import json
import re
import shlex

import pandas as pd
import pytest
from specimens import SCRIPT, specimen
from tables.helpers import write_workbook

import sdtlab
from sdtlab.tables.examples import example_path

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.xdist_group("browser")

SEVEN = {"suspect_low": 6, "suspect_medium": 13, "suspect_high": 49, "rejections": 71, "typed_size": 6}
SEVEN |= {"filler_low": 24, "filler_medium": 15, "filler_high": 9}


class Job:
    """One tab of the app, worked as a user would."""

    def __init__(self, page, name, title):
        self.page, self.name = page, name
        page.get_by_role("tab", name=title).click()
        expect(self["answer"]).to_contain_text("The answer appears here")

    def __getitem__(self, field):
        return self.page.locator(f"#{self.name}-{field}")

    def tick(self, field, value):
        self[field].locator(f"input[value={json.dumps(value)}]").check()

    def fill(self, **values):
        for field, value in values.items():
            self[field].fill(str(value))

    def match(self, field, column, value):
        self[field].select_option(column)
        self.tick(f"{field}_values", value)

    def run(self):
        self["run"].click()
        expect(self["answer"].locator("article")).to_be_visible()

    def download(self, what, folder):
        expect(self[what]).to_have_attribute("href", re.compile("session"))
        with self.page.expect_download() as started:
            self[what].click()
        started.value.save_as(path := folder / started.value.suggested_filename)
        return path


@pytest.fixture
def same_as_command(run, tmp_path, monkeypatch):
    """Checks the three downloads against a command that the test states, and the downloaded one too."""
    monkeypatch.chdir(tmp_path)

    def check(job, *stated):
        report, saved, command = (job.download(what, tmp_path) for what in ("report", "saved", "command"))
        shown = json.loads(saved.read_text())["results"]
        for arguments in stated, shlex.split(command.read_text())[1:]:
            printed = run(*arguments, "--json").json["results"]
            assert [group["estimates"] for group in printed] == [group["estimates"] for group in shown]
        assert run("report", saved, "-o", "again.html").code == 0
        assert report.read_bytes() == (tmp_path / "again.html").read_bytes()
        expect(job["answer"]).to_contain_text(shown[0]["summary"][0])

    return check


def test_audit_from_typed_counts(new_tab, same_as_command, tmp_path):
    job = Job(new_tab(), "audit", "Audit")
    job.tick("source", "counts")
    job.fill(**SEVEN | {"filler_low": -1})
    job["run"].click()
    expect(job["filler_low_error"]).to_contain_text("whole number")
    job.fill(filler_low=24, level=95)
    job["run"].click()
    expect(job["level_error"]).to_contain_text("between 0 and 1")
    expect(job["filler_low_error"]).to_be_empty()
    expect(job["suspect_high"]).to_have_value("49")
    job.fill(level=0.95)
    job.run()
    job.download("typed", tmp_path)
    same_as_command(job, "lineups", "base-rate", "--example", "police")
    job.fill(rejections=72)
    expect(job["stale"]).to_contain_text("has changed")


def test_weigh_follows_its_slider(new_tab, same_as_command):
    job = Job(new_tab(), "weigh", "Weigh")
    job.fill(hit_rate=46, false_id_rate=0.03)
    expect(job["hit_rate_error"]).to_contain_text("between 0 and 1")
    job.fill(hit_rate=0.46)
    expect(job["answer"]).to_contain_text("94%")
    job.page.locator(".irs-line").focus()
    for _ in range(15):
        job.page.keyboard.press("ArrowLeft")
    expect(job["answer"].locator(".lead")).to_contain_text("35%")
    same_as_command(job, "lineups", "ppg", "--hit-rate", 0.46, "--false-id-rate", 0.03, "--base-rate", 0.35)


def test_compare_a_file_mapped_from_menus(new_tab, same_as_command, tmp_path):
    rows = pd.read_csv(example_path("lineups", "lab"))
    odd = {
        "Arm": rows["condition"].replace("sequential", SCRIPT),
        "TP?": rows["target"].map({"present": "y", "absent": "n"}),
        "<img src=x onerror=alert(2)> pick": rows["response"].replace({"reject": SCRIPT, "suspect": "him"}),
        "Sure": rows["confidence"],
    }
    pd.DataFrame(odd).to_csv(tmp_path / "my study.csv", index=False)
    pick = list(odd)[2]
    job = Job(new_tab(), "lineups", "Compare")
    job["file"].set_input_files(tmp_path / "my study.csv")
    expect(job["classes"]).to_contain_text("cannot be read yet")
    job.match("present", "TP?", "y")
    job.match("reject", pick, SCRIPT)
    job.match("suspect", pick, "him")
    job["confidence"].select_option("Sure")
    expect(job["size_error"]).to_contain_text("size")
    job.fill(size_number=6)
    rejections = (rows["response"] == "reject").sum()
    expect(job["classes"].get_by_role("row", name=SCRIPT)).to_contain_text(f"{rejections:,}")
    job["by"].select_option("Arm")
    job.run()
    expect(job["answer"]).to_contain_text(SCRIPT)
    tests = ["--present", "TP?=y", "--reject", f"{pick}={SCRIPT}", "--suspect", f"{pick}=him"]
    rest = ["--confidence", "Sure", "--size", 6, "--by", "Arm"]
    same_as_command(job, "lineups", "compare", "my study.csv", *tests, *rest)


def test_fit_lineups_and_stop_long_work(new_tab, same_as_command):
    job = Job(new_tab(), "lineups", "Compare")
    job.tick("source", "example")
    job.tick("call", "fit")
    job["rule"].select_option("ensemble")
    job.fill(bootstrap=1_000_000)
    job["run"].click()
    expect(job["step"].locator("progress[value]")).to_be_visible()
    job["example"].select_option("repeated")  # the page still answers
    expect(job["classes"]).to_contain_text("2,400 of 2,400 rows")
    job["stop"].click()
    expect(job["progress"]).to_be_empty()
    job["example"].select_option("lab")
    job.fill(bootstrap="")
    job.run()
    same_as_command(job, "lineups", "fit", "--example", "lab", "--rule", "ensemble")


def test_fit_ratings(new_tab, same_as_command):
    job = Job(new_tab(), "ratings", "Fit ratings")
    job.tick("source", "example")
    job.fill(formula="mu ~ __import__('os').getcwd()")
    job["run"].click()
    expect(job["formula_error"]).not_to_be_empty()
    job.fill(formula="")
    job["example"].select_option("observer")
    job.run()
    same_as_command(job, "ratings", "fit", "--example", "observer")


def test_a_bad_file_loses_nothing_and_tabs_share_nothing(new_tab, tmp_path):
    (tmp_path / "secret.csv").write_text(example_path("lineups", "police").read_text())
    (tmp_path / "bad.xlsx").write_bytes(b"PK\x03\x04 not a workbook")
    one, other = (Job(new_tab(), "audit", "Audit") for _ in range(2))
    one["file"].set_input_files(tmp_path / "secret.csv")
    one["confidence"].select_option("confidence")
    one.fill(size_number=6)
    one["file"].set_input_files(tmp_path / "bad.xlsx")
    expect(one["file_error"]).to_contain_text("bad.xlsx")
    expect(one["confidence"]).to_have_value("confidence")
    one["file"].set_input_files(tmp_path / "secret.csv")
    expect(one["classes"]).to_contain_text("secret.csv: 7 of 7 rows")
    one.run()

    other["run"].click()
    expect(other["file_error"]).to_contain_text("Choose a file")
    assert "secret" not in other.page.content()
    expect(other["confidence"].locator("option")).to_have_count(1)


def test_a_report_runs_no_label_and_fits_a_phone(new_tab, tmp_path):
    sdtlab.report(specimen(), tmp_path / "report.html")
    page = new_tab((tmp_path / "report.html").as_uri())
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.title() == page.locator("h1").inner_text() == SCRIPT
    assert page.locator("script").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_workbook_with_a_codebook_and_a_compound_code(new_tab, same_as_command, tmp_path):
    rows = pd.read_csv(example_path("lineups", "lab"))
    data = [["Q1", "Q2"], *zip(rows["condition"] + "_" + rows["target"], rows["response"], strict=True)]
    key = [["Variable", "Meaning"], ["Q1", "the cell"], ["Q2", "the pick"]]
    job = Job(new_tab(), "lineups", "Compare")
    job["file"].set_input_files(write_workbook(tmp_path / "study.xlsx", Key=key, Data=data))
    job.page.locator("summary:visible", has_text="More ways").click()
    job.fill(split="Q1={procedure}_{target}", define="response={Q2}", size_number=6)
    expect(job.page.locator("body")).to_contain_text("No innocent suspect was designated")
    job["by"].select_option("procedure")
    job.fill(bootstrap=100)
    job.run()
    new_columns = ["--split", "Q1={procedure}_{target}", "--define", "response={Q2}"]
    same_as_command(
        job,
        "lineups",
        "compare",
        "study.xlsx",
        *new_columns,
        "--size",
        6,
        "--by",
        "procedure",
        "--bootstrap",
        100,
    )
