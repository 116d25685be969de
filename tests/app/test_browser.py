"""Each job in a real browser, from input to downloaded report."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import docx
import pandas as pd
import pytest
from main_paths import PATHS, walk
from specimens import SCRIPT, specimen
from tables.helpers import write_workbook

import sdtlab
from sdtlab.tables.examples import example_path

expect = pytest.importorskip("playwright.sync_api").expect

SEVEN = {"suspect_low": 6, "suspect_medium": 13, "suspect_high": 49, "rejections": 71, "size": 6}
SEVEN |= {"filler_low": 24, "filler_medium": 15, "filler_high": 9}


class Fields:
    """The fields of a page, or of one uploaded file, worked as a user would."""

    def __init__(self, page, name):
        self.page, self.name = page, name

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

    def assign(self, field, meanings):
        for value, meaning in meanings.items():
            self[f"{field}_menus"].get_by_label(f"{value} (").select_option(meaning)


class Job(Fields):
    """One page of the app."""

    def __init__(self, page, name):
        super().__init__(page, name)
        self.uploads = []

    def show(self):
        self.page.locator("[role=tab]").nth(list(PATHS).index(self.name)).click()
        expect(self["answer"]).to_contain_text("The answer appears here")
        return self

    def upload(self, path):
        self["file"].set_input_files(path)
        self.uploads += [] if path in self.uploads else [path]
        return Fields(self.page, f"{self.name}-file{self.uploads.index(path) + 1}")

    def expect_counts(self, *rows):
        shown = self.page.locator(".reading:visible table").first.locator("tr")
        expect(shown).to_have_text(list(rows), use_inner_text=True)

    def run(self):
        self["run"].click()
        expect(self["answer"].locator("article")).to_be_visible()

    def download(self, what, folder):
        expect(self[what]).to_have_attribute("href", re.compile("session"))
        with self.page.expect_download() as started:
            self[what].click()
        started.value.save_as(path := folder / started.value.suggested_filename)
        return path


class Keyboard:
    def __init__(self, page):
        self.page, self.press, self.evaluate = page, page.keyboard.press, page.evaluate
        page.on("filechooser", lambda _: None)  # a listener that is added at the key press can miss it

    def choose_file(self, path):
        with self.page.expect_file_chooser() as chooser:
            self.press("Space")
        chooser.value.set_files(path)


@pytest.fixture(scope="module")
def unused(new_tab):
    """Gives a page that no test has used. A tab is slow to load, so each serves all four of its pages."""
    tabs = {}

    def page(name):
        tab = next((tab for tab, used in tabs.items() if name not in used), None) or new_tab()
        tabs.setdefault(tab, []).append(name)
        tab.bring_to_front()
        return Job(tab, name).show()

    return page


@pytest.fixture(autouse=True)
def _without_faults(faults):
    yield
    seen = faults.copy()
    faults.clear()
    assert not seen


@pytest.fixture
def same_as_command(run, tmp_path, monkeypatch):
    """Checks the saved result against a command that the test states, and against the downloaded one."""
    monkeypatch.chdir(tmp_path)

    def check(job, *stated):
        if job["typed"].count():
            job.download("typed", tmp_path)
        saved, command = (job.download(what, tmp_path) for what in ("saved", "command"))
        shown = json.loads(saved.read_text())["results"]
        for arguments in stated, shlex.split(command.read_text())[1:]:
            printed = run(*arguments, "--json").json["results"]
            assert [group["estimates"] for group in printed] == [group["estimates"] for group in shown]
        expect(job["answer"]).to_contain_text(shown[0]["summary"][0])
        return saved

    return check


def test_each_page_by_the_keyboard_alone(new_tab, same_as_command, run, tmp_path):
    page = new_tab()
    shutil.copy(example_path("lineups", "lab"), tmp_path)
    for name, path in PATHS.items():
        walk(Keyboard(page), name)
        with page.expect_download() as started:
            page.keyboard.press("Enter")
        saved = same_as_command(Job(page, name), *path.command)
        assert run("report", saved, "-o", "again.html").code == 0
        assert started.value.path().read_bytes() == (tmp_path / "again.html").read_bytes()
    page.evaluate("Shiny.shinyapp.$socket.close()")
    expect(page.get_by_text("This page has lost sdtlab")).to_be_in_viewport()
    expect(page.locator("#ratings-answer .lead")).to_be_visible()


def test_audit_from_typed_counts(unused, tmp_path):
    job = unused("audit")
    job.tick("source", "counts")
    job.fill(**dict.fromkeys(SEVEN, 0) | {"size": 6})
    expect(job["counts_error"]).to_contain_text("All seven counts are 0")
    job.fill(**SEVEN | {"filler_low": -1, "rejections": "", "level": 0.95})
    job["run"].click()
    expect(job["run_error"]).to_contain_text("3 fields are marked")
    expect(job["filler_low_error"]).to_contain_text("whole number")
    expect(job["filler_low_error"]).to_be_in_viewport()
    expect(job["filler_low"]).to_be_focused()
    expect(job["rejections_error"]).to_contain_text("Type a number")
    expect(job["level_error"]).to_contain_text("percentage from 50")
    job.fill(filler_low=24, rejections=71, level=95)
    expect(job["run_error"]).to_be_empty()
    job.run()
    sheets = pd.read_excel(job.download("excel", tmp_path), sheet_name=None, engine="openpyxl")
    police = sdtlab.lineups.base_rate(sdtlab.lineups.example("police"))
    assert list(sheets["estimates"]["estimate"]) == pytest.approx(list(police.table()["estimate"]))
    assert docx.Document(job.download("word", tmp_path)).tables
    job.page.locator("summary:visible", has_text="Heading").click()
    job.fill(title="Audit of 2024", case_reference=SCRIPT)
    job["case_reference"].blur()
    report = job.download("report", tmp_path).read_text()
    assert "<h1>Audit of 2024</h1>" in report and "Case reference" in report and SCRIPT not in report
    job.fill(rejections=72)
    expect(job["stale"]).to_contain_text("has changed")


def test_weigh_a_case_on_an_audit(unused, same_as_command, tmp_path):
    sdtlab.lineups.base_rate(sdtlab.lineups.example("police")).save(tmp_path / "audit.json")
    (tmp_path / "notes.json").write_text("[]")
    job = unused("weigh")
    expect(job["witness_2"]).to_be_hidden()
    job["witness_1"].select_option("suspect:high")
    job.fill(size=3)
    expect(job["size_error"]).to_contain_text("fewer than 5")
    job["audit"].check()
    job.fill(size=6, prior_probability=20)
    job["audit_file"].set_input_files(tmp_path / "notes.json")
    expect(job["audit_error"]).to_contain_text("notes.json")
    expect(job["audit_error"]).not_to_contain_text("/")
    job["audit_file"].set_input_files(tmp_path / "audit.json")
    expect(job["answer"]).to_contain_text("makes guilt 20% probable")
    expect(job["hit_rate"]).to_be_hidden()
    case = ["--witness", "suspect:high", "--size", 6, "--prior-probability", 0.2]
    same_as_command(job, "lineups", "case", *case, "--audit", "audit.json")


def test_audit_departments_and_cases_from_the_places_picked(unused, tmp_path):
    rows = pd.read_csv(example_path("lineups", "departments"))
    rows = rows[rows["department"] <= "D"]
    rows = rows.loc[rows.index.repeat(rows["count"])].iloc[::5].reset_index(drop=True)
    place = rows.index % 6 + 1
    chose = rows["response"].map({"suspect": 0, "filler": 1}).add(place - 1).mod(6).add(1).fillna(0)
    own = {"Force": rows["department"], "Docket": rows["department"] + (rows.index // 2).astype(str)}
    sure = rows["confidence"].map({"low": 1, "medium": 2, "high": 3})
    own |= {"Chose": chose.astype(int), "Stood": place, "Sure": sure}
    own["Day shown"] = [f"{2020 + row // 2 % 3}-03-31" for row in rows.index]
    pd.DataFrame(own).to_csv(tmp_path / "records.csv", index=False)
    job = unused("audit")
    file = job.upload(tmp_path / "records.csv")
    # A choice that the server has not yet heard of outlasts its renewal of the menu.
    expect(file["response_rest"].locator("[value='@Chose']")).to_have_count(1)
    file["response_rest"].evaluate("menu => { menu.value = '@Stood' }")
    file["response"].select_option("Chose")
    expect(file["response_rest"].locator("[value='@Chose']")).to_have_count(0)
    assert file["response_rest"].input_value() == "@Stood"
    expect(file["response_error"]).to_contain_text("are rejections")
    file.assign("response", {"0": "reject"})
    file.fill(size_number=6)
    expect(file["confidence_error"]).to_contain_text("Choose the column of the witnesses' confidence")
    file["confidence"].select_option("Sure")
    file["case"].select_option("Docket")
    job["pool"].select_option("Force")
    job.run()
    stated = {
        "reject": "Chose=0",
        "suspect": "Chose=@Stood",
        "size": 6,
        "case": "Docket",
        "confidence": "Sure",
    }
    saved = sdtlab.load(job.download("saved", tmp_path))
    assert saved.sources[0].options == stated and saved.settings["pool"] == "Force"
    job["base_rate_1"].select_option(label="Day shown, its year as a number")
    expect(job["base_rate_formula"]).to_have_text("base_rate ~ year(`Day shown`)")
    n = rows["response"].value_counts()
    expect(job["answer"].locator(".reading tr", has_text="Suspect").first).to_contain_text(str(n["suspect"]))


def test_weigh_follows_its_slider(unused, same_as_command):
    job = unused("weigh")
    job.tick("call", "ppg")
    expect(job["example"].locator("option")).to_have_text(["lab", "repeated"])
    job.fill(hit_rate=146, false_id_rate=2.5)
    expect(job["hit_rate_error"]).to_contain_text("from 0 to 100")
    job.fill(hit_rate=46)
    expect(job["answer"].locator(".lead")).to_contain_text("95%")  # 46 / 48.5
    expect(job["answer"]).to_contain_text("46% of guilty suspects and 2.5% of innocent ones")
    job.page.locator(".irs-line").focus()
    for _ in range(15):
        job.page.keyboard.press("ArrowLeft")
    expect(job["answer"].locator(".lead")).to_contain_text("35%")
    same_as_command(job, "lineups", "ppg", "--hit-rate", 0.46, "--false-id-rate", 0.025, "--base-rate", 0.35)


def test_weigh_an_experiment_with_an_innocent_suspect_and_its_own_words(unused, tmp_path):
    picks = {"y": {"him": 50, "other": 20, "nobody": 30}, "n": {"him": 40, "other": 20, "nobody": 40}}
    rows = [
        (there, pick, said, n * tenths // 10)
        for there, own in picks.items()
        for pick, n in own.items()
        for said, tenths in {"a guess": 1, "fairly": 3, "certain": 6}.items()
    ]
    rows.append(("y", "left early", "fairly", 7))
    pd.DataFrame(rows, columns=["there", "pick", "said", "count"]).to_csv(tmp_path / "study.csv", index=False)
    job = unused("weigh")
    job.tick("call", "ppg")
    job.tick("source", "file")
    file = job.upload(tmp_path / "study.csv")
    file["response"].select_option("pick")
    file.assign("response", {"him": "suspect", "other": "filler", "nobody": "reject"})
    expect(file["response_error"]).to_contain_text("Still open: 'left early'")
    file.assign("response", {"left early": "drop"})
    file.match("present", "there", "y")
    file.fill(size_number=6)
    expect(file["designated_error"]).to_contain_text("designated innocent suspect?")
    expect(job["answer"].locator("article")).to_have_count(0)
    file["confidence"].select_option("said")
    file["designated_answer"].select_option("yes")
    expect(file["levels_error"]).to_contain_text("Give each word of the scale a number")
    file.assign("levels", {"certain": "2", "a guess": "1", "fairly": "1"})
    expect(job["answer"].locator(".lead")).to_contain_text("then 56%")  # 50 / (50 + 40)
    job.expect_counts(
        "culprit response in all a guess, fairly certain",
        "present Suspect 50 20 30",
        "present Filler 20 8 12",
        "present Rejection 30 12 18",
        "absent Suspect 40 16 24",
        "absent Filler 20 8 12",
        "absent Rejection 40 16 24",
    )
    lead, counts = (job["answer"].locator(part).bounding_box()["y"] for part in (".lead", ".reading"))
    assert lead < counts
    file["designated_answer"].select_option("no")
    expect(job["answer"].locator(".lead")).to_contain_text("then 83%")  # 50 / (50 + 60 / 6)


def test_each_participant_of_an_spss_file(unused, tmp_path):
    rows = pd.read_csv(example_path("ratings", "memory"))[["participant", "stimulus", "rating"]]
    rows = rows[rows["participant"].isin(rows["participant"].unique()[:3])]
    pytest.importorskip("pyreadstat").write_sav(rows, tmp_path / "people.sav")
    job = unused("ratings")
    job.upload(tmp_path / "people.sav")
    expect(job["classes"]).to_contain_text("Old, or signal")
    job["thresholds"].select_option("linear")
    job["method"].select_option("ml")
    job.run()
    people = pd.read_csv(job.download("people", tmp_path)).query("name == 'mu'")
    assert len(people) == 3
    for own in people.itertuples():
        assert own.lower < own.estimate < own.upper
        expect(job["answer"]).to_contain_text(f"{own.estimate:.3f} {own.lower:.3f} to {own.upper:.3f}")


def test_a_forced_choice(unused, same_as_command, tmp_path):
    sdtlab.ratings.simulate(task="3afc").to_csv(tmp_path / "choices.csv", index=False)
    # This model differs in the 13th digit in the run that compiles it, so another process does that first.
    command = [sys.executable, "-m", "sdtlab", "ratings", "fit", tmp_path / "choices.csv", "--task", "3afc"]
    subprocess.run(command, check=True, capture_output=True)
    job = unused("ratings")
    job.upload(tmp_path / "choices.csv").fill(task="3afc")
    expect(job["classes"]).to_contain_text("chose 3")
    job.run()
    same_as_command(job, "ratings", "fit", tmp_path / "choices.csv", "--task", "3afc")


def test_compare_a_file_mapped_from_menus(unused, same_as_command, tmp_path):
    rows = pd.read_csv(example_path("lineups", "lab"))
    odd = {
        "Arm": rows["condition"].replace("sequential", SCRIPT),
        "TP?": rows["target"].map({"present": "y", "absent": "n"}),
        "<img src=x onerror=alert(2)> pick": rows["response"].replace({"reject": SCRIPT, "suspect": "him"}),
        "Sure": rows["confidence"],
    }
    pd.DataFrame(odd).to_csv(tmp_path / "my study.csv", index=False)
    pick = list(odd)[2]
    job = unused("lineups")
    file = job.upload(tmp_path / "my study.csv")
    expect(file["response_error"]).to_contain_text("First choose the column")
    expect(job["classes"]).to_contain_text("Next step")
    expect(job.page.locator(".tab-pane.active")).not_to_contain_text("sdtlab lineups")
    job.page.locator("summary:visible", has_text="Responses by tests").click()
    file.match("reject", pick, SCRIPT)
    file.match("suspect", pick, "him")
    expect(file["size_error"]).to_contain_text("Give the lineup size")
    file.fill(size_number=6)
    expect(file["present_error"]).to_contain_text("which lineups held the culprit")
    file.match("present", "TP?", "y")
    file["confidence"].select_option("Sure")
    rejections = (rows["response"] == "reject").sum()
    expect(job["classes"].locator("tr", has_text=SCRIPT)).to_contain_text(f"{rejections:,}")
    job["by_1"].select_option("Arm")
    job.run()
    expect(job["answer"]).to_contain_text(SCRIPT)
    tests = ["--present", "TP?=y", "--reject", f"{pick}={SCRIPT}", "--suspect", f"{pick}=him"]
    rest = ["--confidence", "Sure", "--size", 6, "--by", "Arm"]
    same_as_command(job, "lineups", "compare", "my study.csv", *tests, *rest)


def test_weigh_costs_and_benefits(unused, same_as_command, tmp_path):
    job = unused("lineups")
    job.tick("source", "example")
    job.tick("call", "utility")
    job["by_1"].select_option("condition")
    job.fill(base_rate=35, cost_ratio=2.5)
    job.run()
    expect(job["answer"]).to_contain_text("2.5 times as bad as a missed culprit")
    assert docx.Document(job.download("apa", tmp_path)).paragraphs[0].text == "Results"
    values = ["--base-rate", 0.35, "--cost-ratio", 2.5]
    same_as_command(job, "lineups", "utility", "--example", "lab", "--by", "condition", *values)


def test_fit_lineups_and_stop_long_work(unused, same_as_command):
    job = unused("lineups")
    job.tick("source", "example")
    job.tick("call", "fit")
    job.fill(bootstrap=1_000_000)
    job["run"].click()
    expect(job["progress"].locator("progress[value]")).to_be_visible()
    job.page.mouse.down()  # the second half of a slow double-click
    job.page.mouse.up()
    job["example"].select_option("repeated")  # the page still answers
    expect(job["classes"]).to_contain_text("2,400 of 2,400 rows")
    expect(job["classes"]).not_to_contain_text("--")  # an example has no fields for reading
    expect(job["progress"].locator("progress")).to_be_visible()
    job["stop"].click()
    expect(job["progress"]).to_have_text("Stopped.")
    job["example"].select_option("lab")
    job.fill(bootstrap="")
    job.tick("rule", "ensemble")
    job.run()
    ranking = job["answer"].locator("table", has=job.page.locator("th:text-is('rule')"))
    expect(ranking.first.locator("tbody tr")).to_have_count(2)
    same_as_command(job, "lineups", "fit", "--example", "lab", "--rule", "max,ensemble")


def test_stop_a_rating_fit_and_build_formulas_for_meta_d(unused, tmp_path):
    job = unused("ratings")
    job.tick("source", "example")
    job.fill(formula="mu ~ __import__('os').getcwd()")
    job["run"].click()
    expect(job["formula_error"]).not_to_be_empty()
    job.fill(formula="mu ~ condition + (1 | item)")
    job["method"].select_option("ml")
    job["run"].click()
    expect(job["progress"]).to_contain_text("Maximising the likelihood")
    job["stop"].click()
    expect(job["progress"]).to_have_text("Stopped.", timeout=10_000)  # said once the computing has ended
    job.fill(formula="")
    rows = pd.read_csv(example_path("ratings", "metacognition")).rename(columns={"Condition": "Second task"})
    rows.assign(Subj_idx=1).to_csv(tmp_path / "choices.csv", index=False)
    job.tick("source", "file")
    job.upload(tmp_path / "choices.csv")
    expect(job["classes"].locator("tbody tr").first).to_contain_text("First")  # neither stimulus is “old”
    job["model"].select_option("meta-d")
    expect(job["mu_1"]).to_be_hidden()
    job["m_ratio_1"].select_option(label="Confidence, as categories")
    expect(job["m_ratio_formula"]).to_have_text("m_ratio ~ factor(Confidence)")
    for menu in "m_ratio_1", "dprime_1":
        job[menu].select_option(label="Second task")
    job["dprime_2"].select_option("Difficulty")
    expect(job["dprime_crossed"]).to_be_checked()
    job["method"].select_option("bayes")
    job.page.locator("summary:visible", has_text="Means and contrasts").click()
    for menu in "means_1", "contrast_1":
        job[menu].select_option(label="Second task")
    job["contrast_within"].select_option("Difficulty")
    job["equivalence_of"].select_option("m_ratio")
    job.fill(equivalence=0.2)
    job.run()
    saved = sdtlab.load(job.download("saved", tmp_path))
    assert saved.settings["formula"] == ["m_ratio ~ `Second task`", "dprime ~ `Second task` * Difficulty"]
    assert set(saved.table("means")["Second task"]) == set(rows["Second task"])
    ratios = saved.table("contrasts").query("parameter == 'm_ratio'")
    assert len(ratios) == rows["Difficulty"].nunique() and ratios["probability_within"].between(0, 1).all()


def test_each_file_has_its_own_reading_and_tabs_share_nothing(unused, tmp_path):
    picks = "response,confidence,count\nsuspect,1,{}\nsuspect,5,{}\nfiller,3,9\nreject,3,20\n"
    (tmp_path / "secret.csv").write_text(picks.format(30, 4))
    (tmp_path / "other.csv").write_text(picks.format(5, 40))
    (tmp_path / "bad.pdf").write_bytes(b"%PDF-1.4")
    one, other = unused("audit"), unused("audit")
    one.page.bring_to_front()
    first = one.upload(tmp_path / "secret.csv")
    first["confidence"].select_option("confidence")
    first.fill(size_number=6, scale_least=5, scale_most=1)
    expect(one["classes"]).to_contain_text("5 (least sure) to 1 (surest)")
    one["by_1"].select_option("count")
    one.upload(tmp_path / "other.csv").fill(size_number=6)
    expect(one["classes"]).to_contain_text("1 (least sure) to 5 (surest)")
    expect(first["confidence"]).to_be_hidden()
    one.upload(tmp_path / "bad.pdf")
    expect(one["file_error"]).to_contain_text("bad.pdf is a PDF file")
    one["run"].click()
    expect(one["run_error"]).to_contain_text("One field is marked")
    expect(one["file_error"]).to_be_in_viewport()
    one.upload(tmp_path / "secret.csv")
    one.expect_counts("response in all 5 3 1", "Suspect 34 4 0 30", "Filler 9 0 9 0", "Rejection 20 0 20 0")
    expect(first["confidence"]).to_have_value("confidence")
    expect(one["by_1"]).to_have_value("count")

    other.page.bring_to_front()
    other["run"].click()
    expect(other["file_error"]).to_contain_text("Choose a file")
    assert "secret" not in other.page.content()


def test_a_report_runs_no_label_and_fits_a_phone(new_tab, tmp_path):
    sdtlab.report(specimen(), tmp_path / "report.html")
    page = new_tab((tmp_path / "report.html").as_uri())
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.title() == page.locator("h1").inner_text() == SCRIPT
    assert page.locator("script").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_workbook_with_a_codebook_and_a_compound_code(unused, same_as_command, tmp_path):
    rows = pd.read_csv(example_path("lineups", "lab"))
    data = [["Q1", "Q2"], *zip(rows["condition"] + "_" + rows["target"], rows["response"], strict=True)]
    key = [["Variable", "Meaning"], ["Q1", "the cell"], ["Q2", "the pick"]]
    job = unused("lineups")
    file = job.upload(write_workbook(tmp_path / "study.xlsx", Key=key, Data=data))
    expect(file["response"].locator("option")).to_have_text(["(not chosen)", "Q1", "Q2"])
    section = job.page.locator("summary:visible", has_text="More ways")
    section.click()
    file.fill(split="Q1={procedure}_{target}", size_number=6, define="nonsense")
    expect(file["define_error"]).to_contain_text("is not a rule")
    section.click()
    job["run"].click()
    expect(file["define_error"]).to_be_in_viewport()
    file.fill(define="response={Q2}")
    expect(job.page.locator(".tab-pane.active")).to_contain_text("No innocent suspect was designated")
    job["by_1"].select_option("procedure")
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
