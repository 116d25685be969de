"""The first screen, the details, and the numbers in their tables."""

import re

import numpy as np
import pandas as pd
import pytest
from specimens import as_read

from sdtlab import spelling
from sdtlab.reports.page import Report
from sdtlab.reports.plain_words import PlainWords
from sdtlab.results import Estimate, GroupResult, Result, Table
from sdtlab.results.first_screen import merged_warnings
from sdtlab.results.grids import Style, grid


def test_printed_form():
    table = Table("Counts", pd.DataFrame({"bin": [f"b\x1b[2J{i}" for i in range(400)], "n": range(400)}))
    estimates = {"base_rate": Estimate(0.3602, 0.2661, 0.4909)}
    group = GroupResult({}, ["About 36%."], estimates, fit={"g2": 0.8551}, tables={"counts": table})
    result = Result("", "Base rate", [group], {"level": 0.9})
    assert repr(result).splitlines()[:7] == [
        "Base rate",
        "---------",
        "About 36%.",
        "",
        "Main estimates",
        "  measure    estimate    90% interval",
        "  base rate     0.360  0.266 to 0.491",
    ]
    assert "Counts" not in repr(result)
    assert '... and 100 more rows in the table "counts".' in result.details()
    assert "0.855" in result.details()
    assert "\x1b" not in result.details()
    with spelling.flags(False):
        assert "print(result.details())" in repr(result)


def test_details_come_by_a_flag_also_from_a_saved_result(run, tmp_path):
    command = "lineups", "describe", "--example", "police", "--bootstrap", 200
    assert "Frequencies" not in run(*command, "--save", tmp_path / "r.json").out
    details = run(*command, "--details").out
    assert "Frequencies" in details
    assert run("report", tmp_path / "r.json", "--details").out == details
    assert not (tmp_path / "r.html").exists()


@pytest.mark.parametrize(
    ("columns", "rows"),
    [
        ({"mu": [0.417, -0.0126, 12.0, 0.0002]}, ["0.417", "-0.013", "12.000", "< 0.001"]),
        ({"rate": [0.0757, 0.004]}, ["0.0757", "0.0040"]),
        ({"aic": [5484.84, 999.0]}, ["5,484.8", "999.0"]),
        ({"bayes_factor": [3e7, 4.249, 0.0]}, ["> 1,000", "4.2", "< 0.001"]),
        ({"p": [0.0, 1.0]}, ["< 0.001", "1.000"]),
        (
            {"p": [0.0004, 0.0142, 0.0142], "p_is_bound": [False, True, False]},
            ["< 0.001", "< 0.015", "0.014"],
        ),
        ({"probability_positive": [1.0, 0.0, 0.5]}, ["> 0.999", "< 0.001", "0.500"]),
        (
            {"d": [2.0, 0.05], "lower": [-0.0001, np.nan], "upper": [np.inf, np.nan]},
            ["2.000 > -0.001 to ∞", "0.050 –"],
        ),
        ({"ppg": [0.998], "ppg_lower": [0.004], "ppg_upper": [0.9]}, ["over 99% under 1% to 90%"]),
        ({"false_id_rate": [0.025, 0.0004]}, ["2.5%", "under 0.1%"]),
    ],
)
def test_a_column_has_one_precision_and_never_rounds_to_certainty(columns, rows):
    assert [" ".join(row) for row in grid("", pd.DataFrame(columns), Style(in_percent=True)).rows] == rows


def test_many_groups_share_one_table_and_each_warning_is_given_once():
    groups = [
        GroupResult(
            {"site_code": f"s{k}"},
            [f"Its own answer, {k}.", "True of all."],
            {"auc": Estimate(0.6 + k / 100, 0.5, 0.9), "dprime": Estimate(k / 10, 0, 2)},
            fit={"p": 0.001 if k == 7 else 0.5},
            warnings=["Few trials.", *(["Keys reversed."] if k in (2, 3) else [])],
        )
        for k in range(20)
    ]
    text = repr(Result("ratings describe", "Sites", groups))
    assert "lowest and the highest AUC" in text
    assert re.findall("site_code = s(.*): Its own answer, (.*)[.]", text) == [("0", "0"), ("19", "19")]
    assert [line.split()[:2] for line in text.splitlines() if line.startswith("  s1")][:2] == [
        ["s1", "0.610"],
        ["s10", "0.700"],
    ]
    for once in (
        "True of all.",
        "Warning: In every group: Few trials.",
        "Warning: site_code = s2; site_code = s3: Keys reversed.",
        "Failed check: site_code = s7:",
        "  site_code  ",
    ):
        assert text.count(once) == 1


def test_groups_that_fail_one_check_share_its_explanation():
    groups = [
        GroupResult({"site": name}, ["Its answer."], fit={"p": p})
        for name, p in zip("ab", (0.01, 0.02), strict=True)
    ]
    assert repr(Result("", "Sites", groups)).count("Failed check: In every group: The responses") == 1


@pytest.mark.parametrize(("analysis", "is_further"), [("lineups compare", True), ("lineups case", False)])
def test_three_sentences_are_answer_enough_except_in_court(analysis, is_further):
    result = Result(analysis, "A title", [GroupResult(summary=["One. Two. Three.", "Four."])])
    assert ("- Four." in repr(result)) == is_further


def test_wide_characters_keep_their_columns():
    means = Table("Means", pd.DataFrame({"task": ["記憶", "cafe\u0301", "look"], "estimate": 0.5}))
    lines = repr(Result("lineups fit", "A fit", [GroupResult(tables={"means": means})], {"means": ["task"]}))
    assert re.findall("( +)0.500", lines) == [" " * 5] * 3


def test_the_differences_that_utility_speaks_of_are_shown(run):
    shown = run("lineups", "utility", "--hit-rate", "0.6,0.5,0.3", "--false-id-rate", "0.08,0.04,0.01").out
    assert "each difference below" in " ".join(shown.split())
    table = shown.partition("Differences, first minus second")[2].partition("\n\n")[0]
    # Half of the hits, less five times the false IDs, is -0.1, 0.05 and 0.1.
    assert re.findall(r" (0\.\d+) +[A-Za-z]", table) == ["0.150", "0.200", "0.050"]


def test_tables_that_were_asked_for_lead_and_are_whole_in_the_details():
    means = Table("Means", pd.DataFrame({"dose": range(50), "estimate": 0.5}))
    group = GroupResult(estimates={"auc": Estimate(0.7)}, tables={"means": means, "contrasts": means})
    assert "Means" not in repr(Result("lineups fit", "A fit", [group]))
    asked = Result("lineups fit", "A fit", [group], {"means": ["dose"]})
    assert f"and {50 - repr(asked).count('0.500')} more rows" in repr(asked)
    assert asked.details().count("0.500") == 2 * 50  # the means and the contrasts


@pytest.mark.parametrize(
    ("contrasts", "label", "shown"),
    [(1, "a", "μ d_a AUC σ"), (6, "a", "μ AUC"), (100, "a", "μ"), (10, "a very long label " * 12, "μ")],
)
def test_many_or_long_contrasts_give_way_to_their_leading_quantities(contrasts, label, shown):
    frame = pd.DataFrame(
        {"contrast": f"{label}{k}", "parameter": name, "estimate": 0.5}
        for name in ("mu", "d_a", "auc", "sigma")
        for k in range(contrasts)
    )
    group = GroupResult(summary=["An answer. " * 100], tables={"contrasts": Table("Contrasts", frame)})
    text = repr(Result("ratings fit", "A fit", [group], {"contrast": ["task"]}))
    assert len(text.splitlines()) <= 42
    assert [name for name in ("μ", "d_a", "AUC", "σ") if name in text] == shown.split()
    omitted = re.search(r"and (\d+) more rows", text)
    assert text.count("0.500") + (int(omitted[1]) if omitted else 0) == len(frame)


def test_warnings_that_differ_only_in_their_people_are_one():
    warning = 'At chance: {} people. Look at them. To leave them out, add --drop "id={}".'
    groups = [
        GroupResult({"site": site}, ["Its answer."], warnings=[warning.format(count, names)])
        for site, count, names in (("a", "2 of 10", "3|7"), ("b", "3 of 12", "7|8|9"))
    ]
    assert merged_warnings(Result("", "Sites", groups), str) == [
        "At chance: some people. Look at them. By site, they number 2 of 10 (a); 3 of 12 (b). "
        'To leave them out, add --drop "id=3|7|8|9".'
    ]
    assert repr(Result("", "Sites", groups)).count("At chance") == 1


@pytest.mark.parametrize(
    ("found", "said"),
    [
        ({"fit": {"g2": 667.7, "p": 0.0}}, "more than chance would explain (p < 0.02)"),
        ({"fit": {"chi2": 667.7, "p": 0.0}}, "more than chance would explain (p < 0.001)"),
        ({"fit": {"model": "classic", "p": 0.03}}, "do not rely on the classic method's figures"),
        ({"diagnostics": {"max_rhat": 1.2}}, "did not settle"),
        ({"diagnostics": {"converged": np.False_}}, "did not settle"),
    ],
)
def test_a_failed_check_is_explained_beside_the_answer(found, said):
    result = Result("", "A fit", [GroupResult(summary=["The answer."], **found)])
    page = Report(result).article()
    assert said in as_read(page.partition("<h2>")[0])
    assert said in " ".join(repr(result).split())
    assert "no warning" not in page
    assert "0.000" not in page


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("Raise --draws, or use --method bayes.", "Raise the number of draws, or use the Bayesian method."),
        ("Leave them out with --keep or --drop.", "Leave them out."),
        (
            "Left out: not --keep a=b c (20); --drop d>3 (1).",
            "Left out: rows without a=b c (20); rows with d>3 (1).",
        ),
        ("If so, add --scale 5 1.", "If so, state that the scale runs from 5 to 1."),
        ("It is rough. ratings fit does better.", "It is rough. A model fit does better."),
        ("The effect of task[hard] on mu is 1.", "The effect of task (hard) on μ is 1."),
        ("Column 'sigma' is blank at sd_north --by.", "Column 'sigma' is blank at sd_north --by."),
    ],
)
def test_a_report_rewords_options_but_never_the_users_labels(written, read):
    result = Result("", "A fit", [GroupResult({"site": "sd_north --by"}, warnings=[written])])
    assert PlainWords(result)(written) == read
    assert read in as_read(Report(result).article().partition("<h2>")[0])
