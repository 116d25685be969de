"""A result with every kind of field, and labels that other programs would run."""

import dataclasses
import html
import re

import numpy as np
import pandas as pd

from sdtlab.results import Estimate, GroupResult, Result, Source, Table
from sdtlab.results.display import as_text
from sdtlab.results.trace import Pointwise

SCRIPT = "<script>alert(1)</script>"
LABELS = [SCRIPT, "=1+1", r"$\x$", "_x", "a|b & 50%", "Infinity", "é日"]


def specimen(analysis="lineups specimen"):
    frame = pd.DataFrame(
        {
            "label": LABELS,
            "count": np.arange(7),
            "rate": [0.1, 1 / 3, np.nan, np.inf, -np.inf, -2.5, 1e-300],
            "used": [True, False] * 3 + [True],
        }
    )
    groups = [
        GroupResult(
            group={"site": label},
            summary=[f"The rate at {label} is 36%."],
            estimates={"rate": Estimate(0.36, 0.25, np.inf), "mu": Estimate(1.5, 1.0, 2.0, 1.51, 0.25)},
            totals={"unknown": {"suspect": np.int64(68), "filler": 48, "reject": 71}},
            fit={"g2": np.float64(0.86), "chi2": np.inf, "df": 1, "p": np.nan},
            participants={SCRIPT: {"mu": Estimate(1.25)}, "007": {"mu": Estimate(np.nan)}},
            diagnostics={"converged": np.True_, "divergences": 0},
            tables={"rates": Table(SCRIPT, frame), "curve": Table("Curve", frame.iloc[:2], shown=False)},
            draws={"mu": np.arange(24.0).reshape(2, 4, 3).T / 7},
            warnings=[f"{label} has few rows. Collect more."],
        )
        for label in LABELS[:3]
    ]
    source = Source(
        SCRIPT + ".csv",
        "ab" * 32,
        options={"keep": [f"site={SCRIPT}"], "scale": [5, 1]},
        rows_read=190,
        rows_used=187,
        left_out={"blank response": 3},
        classes=[{"column": "response", "value": SCRIPT, "meaning": "filler", "rows": 3, "responses": 48}],
        notes=[SCRIPT],
    )
    settings = {"by": ["site"], "level": 0.95, "bootstrap": None}
    words = {"assumptions": [SCRIPT], "methods": SCRIPT, "references": [SCRIPT], "caution": SCRIPT}
    return Result(analysis, SCRIPT, groups, settings, 0, [source], meanings={"rate": SCRIPT}, **words)


def assert_same(one, other, where="result"):
    """Equal to the last bit, field by field, with no help from the code that saves results."""
    if isinstance(one, Pointwise):
        # A saved log-likelihood is thinned and rounded, and tests/results/test_netcdf.py checks it.
        assert_same(one.cells, other.cells, f"{where}.cells")
        assert_same(one.cell_of_trial, other.cell_of_trial, f"{where}.cell_of_trial")
        return
    if dataclasses.is_dataclass(one):
        assert type(one) is type(other), where
        one, other = (vars(record) | {"loaded_from": ""} for record in (one, other))
    elif isinstance(one, pd.DataFrame):
        assert [t.kind in "fiub" for t in one.dtypes] == [t.kind in "fiub" for t in other.dtypes], where
        one, other = one.to_dict("list"), other.to_dict("list")
    if isinstance(one, dict):
        assert list(one) == list(other), where
        for key in one:
            assert_same(one[key], other[key], f"{where}.{key}")
    elif isinstance(one, np.ndarray):
        np.testing.assert_array_equal(one, other, err_msg=where)
    elif isinstance(one, list | tuple):
        assert len(one) == len(other), where
        for index, pair in enumerate(zip(one, other, strict=True)):
            assert_same(*pair, f"{where}[{index}]")
    else:
        assert (pd.isna(one) and pd.isna(other)) or one == other, f"{where}: {one!r} != {other!r}"


# Columns that would give a second name to something that has one, or one name to two things.
OTHER_NAMES = {"actual_ppg", "misfit", "name", "predicted", "r", "standard_error", "truth"}


def assert_plain_names(result):
    """Every column is a lower-case identifier, which holds no label from the data."""
    for group in result.results:
        labels = {
            str(label).lower() for t in group.tables.values() for label in t.frame.get("confidence", ())
        }
        for name, table in group.tables.items():
            assert table.frame.columns.is_unique, name
            for column in table.frame:
                assert re.fullmatch("[a-z][a-z0-9]*(_[a-z0-9]+)*", column), (name, column)
                assert column not in OTHER_NAMES, (name, column)
                assert column.rpartition("_")[2] not in {label for label in labels if label.isalpha()}, column


def assert_one_screen(result):
    """About 40 lines of 100 columns, warnings aside, with the whole summary and the way to the rest."""
    text = as_text(result, warnings=False)
    assert len(text.splitlines()) <= 46, text
    assert max(map(len, text.splitlines())) <= 100, text
    assert "--details" in text
    said, details = (" ".join(own.split()) for own in (repr(result), result.details()))
    for group in result.results:
        assert all(" ".join(own.split()) in said for own in group.warnings)
        assert all(" ".join(own.split()) in details for own in group.summary)
        assert len(result.results) > 1 or all(" ".join(own.split()) in said for own in group.summary)


def as_read(page):
    """What a reader, or a screen reader, meets in a report before its section on reproducing."""
    body = page.partition("<h1>")[2].partition('<section class="reproduce">')[0]
    body = re.sub(r'<img src="[^"]*" alt="([^"]*)">', r"\1", body)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())


def assert_plain_words(page, own=()):
    """No flag, command or identifier, but for the user's ``own`` words, and no p-value of nothing."""
    text = as_read(page)
    for word in own:
        text = text.replace(word, "")
    jargon = (
        r"--[a-z]|`|sdtlab (lineups|ratings)|\b(lineups|ratings) (fit|describe|compare|calibrate|base-rate)\b"
        r"|\b\w+_\w+|\w\[|\b(mu|sigma|delta|dprime|pauc|ppg|lambda\d+|g2|nan)\b|\bp (= )?0\.000\b"
    )
    hits = [text[max(hit.start() - 50, 0) : hit.end() + 30] for hit in re.finditer(jargon, text)]
    assert not hits, hits
    assert not ("FAILED" in text and "no warning" in text)
