import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sdtlab import lineups
from sdtlab.lineups.bins import choose_bins, one_bin, paper_bins
from sdtlab.lineups.counts import (
    ABSENT,
    FILLER,
    PRESENT,
    REJECT,
    SUSPECT,
    UNKNOWN,
    Stratum,
    count,
    count_by_participant,
    is_repeated,
    participants,
)
from sdtlab.lineups.data import RESPONSES, TARGETS

COLUMNS = ["target", "response", "confidence", "lineup_size", "count"]


def read(rows, *more, **options):
    return lineups.read(pd.DataFrame(rows, columns=[*COLUMNS, *more]), **{"scale": (1, 5), **options})


def paper_bin_of_each(levels, **options):
    data = lineups.read(pd.DataFrame({"response": "suspect", "confidence": levels}), size=6, **options)
    return paper_bins(data).index(data.rows).tolist()


def test_palmer_with_guilt_hidden(data_dir):
    data = lineups.read(data_dir / "lineups/palmer.csv", scale=(5, 1))
    three, five = (count(data, bins).hide_guilt().cells[0, UNKNOWN] for bins in (paper_bins(data), None))
    assert three[:REJECT, :-1].tolist() == [[84, 93, 100], [158, 73, 30]]
    assert five[:REJECT, :-1].tolist() == [[13, 16, 55, 93, 100], [28, 42, 88, 73, 30]]
    assert three[REJECT].sum() == 370


@pytest.mark.parametrize(
    ("levels", "scale", "expected"),
    [
        ([60, 64, 65, 85, 86], (0, 100), [0, 0, 1, 1, 2]),
        ([0.75, 0.95, 0.96], (0.1, 1.1), [1, 1, 2]),  # 0.65 and 0.85 of the scale, but not in binary
        ([13, 14, 18, 19], (1, 21), [0, 1, 1, 2]),
        ([1, 2, 3], (1, 3), [0, 1, 2]),
        ([1, 2], (3, 1), [2, 1]),
        ([0, 50, 100], (0, 100), [0, 1, 2]),
        ([1, 3, 5], (1, 5), [0, 0, 2]),
        ([1, 2, 3], (1, 7), [0, 0, 0]),
    ],
)
def test_the_papers_bins(levels, scale, expected):
    assert paper_bin_of_each(levels, scale=scale) == expected


def test_each_row_is_binned_on_its_own_scale():
    frame = pd.DataFrame({"response": "suspect", "confidence": [2, 3, 3, 70], "scale_max": [3, 3, 7, 100]})
    data = lineups.read(frame.assign(scale_min=[1, 1, 1, 0]), size=6)
    assert paper_bins(data).index(data.rows).tolist() == [1, 2, 0, 1]
    assert choose_bins(data).index(data.rows).tolist() == [1, 3, 0, 2]


@pytest.mark.parametrize(
    ("scale", "bins", "labels", "expected"),
    [
        ((1, 5), [2, 4], ("1 to 2", "3 to 4", "5"), [3, 12, 16]),
        ((1, 5), [2, 4, 5], ("1 to 2", "3 to 4", "5"), [3, 12, 16]),
        ((5, 1), [1, 2], ("3 to 5", "2", "1"), [28, 2, 1]),
        ((0, 5), [0], ("up to 0", "1 to 5"), [0, 31]),
    ],
)
def test_stated_bins_cut_the_stored_numbers(scale, bins, labels, expected):
    counts = count(read([("present", "suspect", k + 1, 6, 2**k) for k in range(5)], scale=scale, bins=bins))
    assert (counts.labels, counts.rated[0, PRESENT, SUSPECT].tolist()) == (labels, expected)


def test_designation_holds_for_a_whole_file_unless_a_test_divides_it():
    rows = [("absent", "filler", 1, size, 12, group) for size in (3, 6) for group in "ab"]
    rows += [("absent", "suspect", 1, 6, 6, "a"), ("absent", "reject", 1, 1, 1, "b")]
    (_, a), (_, b) = read(rows, "group").groups("group")
    assert count(a).strata == count(b).strata[1:] == (Stratum(3, True), Stratum(6, True))
    (_, a), (_, b) = read(rows, "group", designated="group=a").groups("group")
    assert count(b).strata == (Stratum(1, True), Stratum(3, False), Stratum(6, False))
    assert count(b).hide_guilt().totals() == {"unknown": {"suspect": 6, "filler": 18, "reject": 1}}


def test_a_designated_suspect_whom_nobody_picked_is_still_designated():
    rows = [("absent", "filler", 1, 6, 12, mark) for mark in ("yes", "no")]
    counts = count(read(rows, "designated_innocent")).with_innocent_suspects()
    assert counts.cells[:, ABSENT, SUSPECT].sum() == 2


def test_groups_share_bins_and_people():
    rows = [("present", "suspect", 1, 6, 1, "ann", "a"), ("present", "filler", 4, 6, 2, "bo", "b")]
    data = read(rows, "participant", "group")
    bins, (_, a), (_, b) = choose_bins(data), *data.groups("group")
    assert count(a, bins).labels == count(b, bins).labels == ("1", "4")
    assert participants(b) == ["ann", "bo"]
    assert count_by_participant(b, bins)[:, 0, PRESENT, FILLER].tolist() == [[0, 0, 0], [0, 2, 0]]
    assert (is_repeated(a), is_repeated(b)) == (False, True)


def test_positions():
    rows = [("present", "suspect", 1, 3, n, place) for n, place in ((4, 1), (1, 3), (3, None))]
    data = read(rows, "suspect_position")
    assert count(data).position_shares(0, PRESENT).tolist() == [5 / 8, 1 / 8, 2 / 8]
    assert count(data, by_position=True).trials[:, PRESENT].tolist() == [3, 4, 1]


def test_dropped_bins_lose_nothing_and_counts_cannot_change():
    counts = count(read([("present", "reject", k + 1, 6, 2**k) for k in range(4)]))
    assert counts.keep_bins(np.array([0, 1, 0, 1])).rated[0, PRESENT, REJECT].tolist() == [7, 8]
    with pytest.raises(ValueError, match="read-only"):
        counts.cells[...] = 0


decision = st.tuples(
    st.sampled_from(TARGETS[:2]),
    st.sampled_from(RESPONSES),
    st.sampled_from([1, 2, 5, None]),
    st.sampled_from([2, 6]),
    st.integers(1, 9),
)


@given(st.lists(decision, max_size=12))
def test_the_table_is_the_rows_added_up(rows):
    rows = [*rows, ("present", "suspect", 5, 6, 1), ("absent", "reject", 1, 6, 1)]
    data, expected = read(rows, designated=True), {}
    for target, response, confidence, size, n in rows:
        cell = size, target, str(confidence or "not given"), response
        expected[cell] = expected.get(cell, 0) + n
    table = count(data).table().frame.set_index(["size", "target", "confidence"])[list(RESPONSES)].stack()
    assert table[table > 0].to_dict() == expected
    assert count(data, one_bin(data)).rated.sum() == pytest.approx(count(data).hide_guilt().cells.sum())
