"""Known counts, written as people write them, are read exactly or refused. Unambiguous forms are read.

SDTLAB_FUZZ_CASES sets the number of files, for a longer run.
"""

import csv
import os
import random
from collections import Counter
from dataclasses import dataclass, field

import pytest
from tables.helpers import rating_counts, write_cells

from sdtlab import InputError, lineups, ratings
from sdtlab.lineups.bins import paper_bins
from sdtlab.lineups.counts import count

CASES = int(os.environ.get("SDTLAB_FUZZ_CASES", 150))
SCALES = {"points": range(1, 8), "tenths": range(11), "percent": range(0, 101, 10)}
TITLES = ["Lineups, 2024", "Study 3: responses and confidence", "Exported by the records unit"]
TOTAL_NAMES = ["Total", "Statewide", "All sites", "Summe", "Σ", ""]
REMARKS = ["I think so, but\nnot sure", 'said "that one"', "yes; no; maybe", "first response wave", "", "1,2"]


@dataclass
class Sheet:
    """A file in the making. It is ``ambiguous`` once a change may rightly be refused."""

    header: list
    rows: list
    options: dict = field(default_factory=dict)
    titles: list = field(default_factory=list)
    merged: list = field(default_factory=list)
    percent: list = field(default_factory=list)
    ambiguous: bool = False
    is_workbook: bool = False

    def span(self, place, first, last):
        letter, top = chr(ord("A") + place), len(self.titles) + 2
        return f"{letter}{first + top}:{letter}{last + top}"

    def save(self, rng, folder):
        rows = [*self.titles, self.header, *self.rows]
        if self.is_workbook:
            return write_cells(folder / "data.xlsx", rows, self.merged, self.percent)
        encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16"])
        with (folder / "data.csv").open("w", newline="", encoding=encoding) as file:
            csv.writer(file, delimiter=rng.choice(",,;\t")).writerows(rows)
        return folder / "data.csv"


def lineup_truth(rng, levels, is_lab):
    """Counts by site, target, response and confidence. Suspect IDs grow commoner as confidence rises."""
    truth = Counter()
    for site in "ABC":
        for target in ("present", "absent") if is_lab else ("unknown",):
            truth[site, target, "reject", None] = rng.randint(8, 30)
            for rank, level in enumerate(levels):
                truth[site, target, "filler", level] = rng.randint(1, 3) + (rank < 3)
                if target != "absent":
                    truth[site, target, "suspect", level] = rng.randint(1, 3) + rank // 2
    return truth


def lineup_sheet(rng, truth, is_counts):
    header = ["site", "target", "response", "confidence"]
    if is_counts:
        return Sheet([*header, "count"], [[*cell, n] for cell, n in truth.items()])
    rows = [list(cell) for cell in truth.elements()]
    rng.shuffle(rows)
    return Sheet(header, rows)


def rename(rng, sheet):
    words = {"suspect": "Our guy", "filler": "Wrong person", "reject": "No one"}
    sheet.header[2:4] = ["What the witness did", "How sure, roughly"]
    for row in sheet.rows:
        row[2] = words[row[2]]
    sheet.options |= {
        "reject": "What the witness did=No one",
        "suspect": "What the witness did=Our guy",
        "confidence": "How sure, roughly",
    }


def rename_counts(rng, sheet):
    sheet.header[sheet.header.index("count")] = rng.choice(["lineups", "Anzahl", "w", "how many"])
    sheet.ambiguous = True


def add_remarks(rng, sheet):
    sheet.header.append("remark")
    for row in sheet.rows:
        row.append(rng.choice(REMARKS))


def add_titles(rng, sheet):
    sheet.titles = [[title] for title in rng.sample(TITLES, rng.randint(1, 2))] + [[]] * rng.randint(0, 1)


def add_totals(rng, sheet):
    """The first column names the total, and the last holds the counts."""
    name, sums = rng.choice(TOTAL_NAMES), Counter()
    for row in sheet.rows:
        sums[tuple(row[1:-1])] += row[-1]
    place = rng.choice([0, len(sheet.rows)])
    sheet.rows[place:place] = [[name, *cell, n] for cell, n in sums.items()]
    sheet.ambiguous |= name != "Total"


def spoil_one_cell(rng, sheet, values_by_place):
    place = rng.choice(list(values_by_place))
    row = rng.choice([row for row in sheet.rows if row[place] is not None])
    row[place] = rng.choice(values_by_place[place])
    sheet.ambiguous = True


def mistype_a_filler(rng, sheet):
    """One target-absent filler pick becomes a suspect ID."""
    row = rng.choice(
        [row for row in sheet.rows if row[1] == "absent" and row[2] in ("filler", "Wrong person")]
    )
    row[2] = "suspect" if row[2] == "filler" else "Our guy"
    sheet.ambiguous = True


def show_as_percent(rng, sheet):
    for row in (row for row in sheet.rows if row[3] is not None):
        row[3] = row[3] / 100 if sheet.is_workbook else f"{row[3]}%"
    sheet.percent = [sheet.span(3, 0, len(sheet.rows) - 1)]


def merge_labels(rng, sheet):
    first = 0
    for place, row in enumerate([*sheet.rows, [None] * 3]):
        if row[2] != sheet.rows[first][2]:
            sheet.merged += [sheet.span(2, first, place - 1)] * (place - first > 1)
            first = place


def lineup_file(rng):
    """A sheet, and its true counts by target, response and the paper's bin."""
    scale = rng.choice(list(SCALES))
    offered = SCALES[scale]
    levels = offered[rng.choice([0, 0, 0, 1, 3]) :] if scale == "percent" else offered
    is_lab, is_counts = rng.random() < 0.5, rng.random() < 0.6
    truth = lineup_truth(rng, levels, is_lab)
    sheet = lineup_sheet(rng, truth, is_counts)
    sheet.is_workbook = is_counts and rng.random() < 0.4
    has_percent_signs = scale == "percent" and rng.random() < 0.5
    sheet.ambiguous = levels != offered and not has_percent_signs
    for change, chance in (
        (rename, 0.3),
        (add_totals, 0.4 * is_counts),
        (add_remarks, 0.3),
        (add_titles, 0.4),
        (rename_counts, 0.1 * is_counts),
        (show_as_percent, has_percent_signs),
        (merge_labels, 0.5 * sheet.is_workbook),
    ):
        if rng.random() < chance:
            change(rng, sheet)
    if not sheet.merged and rng.random() < 0.25:
        spoilt = {
            1: ["presnet"],
            2: ["#REF!", "suspcet", "Our gyu", "Don't know", -99],
            3: ["#DIV/0!", -99, 999, "9O"],
        }
        if "reject" in sheet.options:
            spoilt[2].remove("suspcet")  # beside other words for the responses it is not a misspelling
        spoil_one_cell(rng, sheet, spoilt | ({4: ["#REF!", "#N/A", -3]} if is_counts else {}))
    elif is_lab and not is_counts and rng.random() < 0.3:
        mistype_a_filler(rng, sheet)
    expected = Counter()
    for (_, target, response, level), n in truth.items():
        share = None if level is None else (level - offered[0]) / (offered[-1] - offered[0])
        name = (
            "not given" if share is None else "high" if share > 0.85 else "medium" if share >= 0.65 else "low"
        )
        expected[target, name, response] += n
    return sheet, expected


def read_lineups(path, options):
    data = lineups.read(path, size=6, **options)
    table = (
        count(data, paper_bins(data)).table().frame.drop(columns="size").set_index(["target", "confidence"])
    )
    return {cell: n for cell, n in table.stack().items() if n}


def rating_file(rng):
    """A sheet, and its true counts by stimulus and rating."""
    top = rng.choice([4, 6, 8])
    lowest = rng.choice([1, 1, 1, 2])
    truth = Counter()
    for person in ("p1", "p2", "p3", "p4"):
        for rating in range(lowest, top + 1):
            truth[person, "new", rating] = rng.randint(8, 12) + 2 * (top - rating)
            truth[person, "old", rating] = rng.randint(8, 12) + 2 * rating
    is_counts = rng.random() < 0.6
    header = ["participant", "stimulus", "rating"]
    if is_counts:
        sheet = Sheet(
            [*header, "count"], [[*cell, n] for cell, n in truth.items()], is_workbook=rng.random() < 0.3
        )
    else:
        sheet = Sheet(header, [list(cell) for cell in truth.elements()])
    sheet.ambiguous = lowest > 1
    if rng.random() < 0.3:
        sheet.header[1:3] = ["Item type", "Q3"]
        sheet.options |= {"signal": "Item type=old", "rating": "Q3"}
    for change, chance in (
        (add_totals, 0.4 * is_counts),
        (add_remarks, 0.3),
        (add_titles, 0.4),
        (rename_counts, 0.1 * is_counts),
    ):
        if rng.random() < chance:
            change(rng, sheet)
    if not is_counts and rng.random() < 0.5:
        spoil_one_cell(
            rng, sheet, {1: ["odl", "#REF!", 3], 2: [0, top + 1, top + 2, 11 * top, -10, 99, "#NUM!"]}
        )
    expected = [
        [
            sum(n for (_, kind, own), n in truth.items() if (kind, own) == (stimulus, rating))
            for rating in range(1, top + 1)
        ]
        for stimulus in ("new", "old")
    ]
    return sheet, expected


def read_ratings(path, options):
    return rating_counts(ratings.read(path, **options))


@pytest.mark.parametrize(("make", "read"), [(lineup_file, read_lineups), (rating_file, read_ratings)])
def test_a_file_is_read_as_it_was_meant_or_not_at_all(tmp_path, make, read):
    outcomes = Counter()
    for seed in range(CASES):
        rng = random.Random(seed)
        sheet, expected = make(rng)
        try:
            counts = read(sheet.save(rng, tmp_path), sheet.options)
        except InputError as error:
            assert sheet.ambiguous, f"seed {seed}: {error}"
            outcomes["refused"] += 1
        else:
            assert counts == expected, f"seed {seed}"
            outcomes["read"] += 1
    assert min(outcomes["read"], outcomes["refused"]) > CASES / 5
