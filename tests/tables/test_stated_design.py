"""Facts of the design are stated, never inferred from outcomes; and every route checks them alike."""

import re

import numpy as np
import pandas as pd
import pytest
from tables.helpers import frame, rating_counts, totals, write, write_cells

import sdtlab
from sdtlab import InputError, lineups, ratings
from sdtlab.lineups.bins import paper_bins
from sdtlab.lineups.counts import count

FIELD = (
    "suspect,high,44;suspect,medium,14;suspect,low,5;filler,high,10;filler,medium,16;filler,low,21;reject,,60"
)


def experiment(false_ids, fillers=120, **more):
    rows = [("present", "suspect", 200), ("present", "filler", 40), ("present", "reject", 60)]
    rows += [
        ("absent", "suspect", false_ids),
        ("absent", "filler", fillers),
        ("absent", "reject", 300 - fillers - false_ids),
    ]
    return pd.DataFrame(rows, columns=["target", "response", "count"]).assign(lineup_size=6, **more)


def false_id_rate(data):
    return count(data).with_innocent_suspects().totals()["absent"]["suspect"] / 300


class TestDesignation:
    def test_one_mistyped_row_designates_nobody(self):
        with pytest.raises(InputError, match=r"number 1, .* about 20.*--designated no"):
            lineups.read(experiment(1, 119))
        assert false_id_rate(lineups.read(experiment(1, 119), designated=False)) == pytest.approx(20 / 300)
        assert false_id_rate(lineups.read(experiment(1, 119), designated=True)) == pytest.approx(1 / 300)

    def test_it_holds_in_a_condition_where_nobody_picked_the_innocent_suspect(self):
        both = pd.concat([experiment(8, 30, arm="A"), experiment(0, 36, arm="B")])
        assert [false_id_rate(part) for _, part in lineups.read(both).groups("arm")] == [8 / 300, 0]
        assert false_id_rate(lineups.read(both, keep="arm=B")) == 0
        assert "arm is 'B', none of 36" in lineups.read(both).record("arm").warnings[0]

    def test_a_condition_that_cannot_have_had_one_stops(self):
        both = pd.concat([experiment(90, arm="biased"), experiment(0, arm="fair")])
        with pytest.raises(InputError, match=r"arm is 'fair'.*--designated TEST"):
            lineups.read(both).groups("arm")
        groups = lineups.read(both, designated="arm=biased").groups("arm")
        assert [false_id_rate(part) for _, part in groups] == pytest.approx([0.3, 20 / 300])

    def test_a_layouts_own_label_states_it(self):
        table = experiment(1).assign(
            response=["suspectId", "fillerId", "rejectId", "designateId", "fillerId", "rejectId"]
        )
        data = lineups.read(table)
        assert (false_id_rate(data), data.source.assumed) == (1 / 300, ())

    def test_ids_of_an_innocent_suspect_do_not_turn_into_fillers(self):
        tests = {"present": "target=present", "reject": "response=reject", "suspect": "response=suspect"}
        with pytest.raises(InputError, match='--innocent "response=suspect"'):
            lineups.read(experiment(108), **tests)
        assert false_id_rate(lineups.read(experiment(108), **tests, innocent="response=suspect")) == 0.36


class TestCounts:
    @pytest.mark.parametrize("name", ["lineups", "w", "Anzahl", "n"])
    def test_a_column_of_counts_under_any_name_stops(self, name):
        table = frame(f"response,confidence,{name};{FIELD}")
        table = table.assign(percent=(table[name].astype(int) / 1.7).round(1))
        with pytest.raises(InputError, match=f'--count "{name}"'):
            lineups.read(table, size=6)
        assert totals(lineups.read(table, size=6, count=name)) == {"unknown": [63, 47, 60]}
        assert totals(lineups.read(table, size=6, count=1)) == {"unknown": [3, 3, 1]}

    def test_trials_that_never_repeat_are_not_taken_for_counts(self):
        trials = ratings.example("memory").columns.assign(
            latency=np.random.default_rng(0).integers(900, size=3840)
        )
        assert len(ratings.read(trials).rows) == 3840

    def test_a_column_has_one_role(self):
        data = lineups.read(frame("response,Count;suspect,6;filler,8;suspect,6"), size="Count")
        assert totals(data) == {"unknown": [2, 1, 0]}

    def test_spss_weights_are_not_ignored(self, tmp_path):
        path = tmp_path / "weighted.sav"
        trials = pd.DataFrame({"w": [2.0, 2, 5], "response": ["suspect", "suspect", "filler"]})
        pytest.importorskip("pyreadstat").write_sav(trials, path)
        saved = path.read_bytes()
        path.write_bytes(saved[:76] + (1).to_bytes(4, "little") + saved[80:])
        with pytest.raises(InputError, match="WEIGHT BY"):
            lineups.read(path, size=6)
        assert totals(lineups.read(path, size=6, count="w")) == {"unknown": [4, 5, 0]}


class TestHeadings:
    @pytest.mark.parametrize("names", [["Foil", "No ID"], ["Filler", "Reject"]])
    def test_a_heading_over_the_header_says_whether_the_target_was_present(self, tmp_path, names):
        rows = [
            [None, "Target present", None, None, "Target absent"],
            ["Confidence", "Suspect", "Filler", "Reject", *names],
        ]
        rows += [["low", 10, 20, 30, 25, 40], ["high", 60, 5, 10, 4, 60]]
        data = lineups.read(write_cells(tmp_path / "lab.xlsx", rows, ["B1:D1", "E1:F1"]), size=6)
        assert totals(data) == {"present": [70, 25, 40], "absent": [0, 29, 100]}

    def test_other_headings_must_be_given_a_meaning(self, tmp_path):
        path = write(
            tmp_path,
            ",Thief shown,,,Thief not shown,\nConfidence,Suspect,Filler,Reject,Foil,No ID\nlow,1,2,3,4,5\n",
        )
        with pytest.raises(InputError, match='--present "heading=VALUE"'):
            lineups.read(path, size=6)
        assert totals(lineups.read(path, size=6, present="heading=Thief shown")) == {
            "present": [1, 2, 3],
            "absent": [0, 4, 5],
        }


class TestScales:
    def test_a_percent_sign_gives_the_ends(self):
        data = lineups.read(frame("response,confidence;suspect,95%;suspect,75%;filler,40%"), size=6)
        assert paper_bins(data).index(data.rows).tolist() == [2, 1, 0]

    def test_unused_ends_stop_only_the_analyses_whose_bins_depend_on_them(self):
        trials = pd.DataFrame({"response": "suspect", "confidence": range(30, 101, 10)})
        with pytest.raises(InputError, match=r"only from 30 to 100.*--scale 0 100"):
            lineups.base_rate(trials, size=6)
        assert "70" in repr(lineups.read(trials, size=6))
        data = lineups.read(pd.DataFrame({"response": "suspect", "confidence": range(10, 101, 10)}), size=6)
        assert paper_bins(data).index(data.rows).tolist() == [0] * 6 + [1, 1, 2, 2]

    def test_ratings_whose_middle_is_open_stop(self):
        trials = pd.DataFrame({"stimulus": ["new"] * 3 + ["old"] * 2, "rating": range(2, 7)})
        with pytest.raises(InputError, match=r"from 2 to 6.*--scale 1 6"):
            ratings.read(trials)

    @pytest.mark.parametrize("slip", [0, 7, 8, 9, 66])
    def test_one_mistyped_rating_does_not_move_the_middle(self, slip):
        trials = ratings.example("memory").columns.astype(str)
        trials.loc[5, "rating"] = str(slip)
        with pytest.raises(InputError, match=f"row 6 .*'{slip}', which lies apart"):
            ratings.read(trials)

    @pytest.mark.parametrize("code", [6, 8])
    def test_a_value_label_for_no_answer_is_no_level(self, tmp_path, code):
        labels = {1: "guess", 2: "unsure", 3: "fair", 4: "sure", 5: "certain", code: "Don't know"}
        trials = pd.DataFrame({"response": "suspect", "confidence": [2.0, 3, 4, code]})
        path = tmp_path / "data.sav"
        pytest.importorskip("pyreadstat").write_sav(
            trials, path, variable_value_labels={"confidence": labels}
        )
        with pytest.raises(InputError, match='--missing "confidence=Don\'t know"'):
            lineups.read(path, size=6)
        rows = lineups.read(path, size=6, missing="confidence=Don't know").rows
        assert (rows["scale_least"][0], rows["scale_most"][0]) == (1, 5)

    def test_no_order_is_suggested_for_words(self):
        with pytest.raises(InputError, match=re.escape('--words "LEAST|...|MOST"')):
            lineups.read(frame("response,confidence;suspect,Certain;filler,Unsure"), size=6)

    def test_a_stated_order_that_the_data_contradict_is_warned_of(self):
        with pytest.warns(sdtlab.ReadingWarning, match="reverse of what was stated"):
            result = lineups.base_rate(
                frame(f"response,confidence,count;{FIELD}"), size=6, words="high|medium|low", method="classic"
            )
        assert repr(result).index("reverse of what was") < repr(result).index("after each response")


class TestAnswers:
    @pytest.mark.parametrize("rows", ["R,tp;0,1;1,1;2,1;0,0;1,0", "R,tp;0,1;1,1;0,0;1,0;1,0;2,0"])
    @pytest.mark.parametrize("tests", [{"suspect": "R=1"}, {}])
    def test_not_sure_in_a_showup_is_no_id(self, rows, tests):
        with pytest.raises(InputError, match="holds '2', but a showup has no fillers"):
            lineups.read(frame(rows), present="tp=1", reject="R=0", size=1, **tests)

    def test_a_misspelt_pick_is_no_filler(self):
        with pytest.raises(InputError, match=r"'our gyu'.*looks like a slip"):
            lineups.read(
                frame("pick;our guy;our guy;other;other;none;our gyu"),
                reject="pick=none",
                suspect="pick=our guy",
                size=6,
            )

    def test_several_words_for_a_filler_can_be_listed(self):
        rows, tests = (
            frame("pick;S;Filler;Known innocent;none"),
            {"reject": "pick=none", "suspect": "pick=S", "size": 6},
        )
        assert totals(lineups.read(rows, **tests, filler="pick=Filler|Known innocent")) == {
            "unknown": [1, 2, 1]
        }
        with pytest.raises(InputError, match="passes none of"):
            lineups.read(rows, **tests, filler="pick=Filler")

    def test_a_blank_in_a_go_no_go_task_is_no_once_that_is_stated(self):
        trials = pd.DataFrame(
            {"stimulus": ["old"] * 5 + ["new"] * 5, "pressed": [1, 1, 1, 1, None, 1, *[None] * 4]}
        )
        with pytest.raises(InputError, match='--no "pressed="'):
            ratings.read(trials, yes="pressed=1")
        assert rating_counts(ratings.read(trials, yes="pressed=1", no="pressed=")) == [[4, 1], [1, 4]]
        with pytest.raises(InputError, match="every row with that answer"):
            ratings.read(trials.assign(confidence=trials["pressed"]), yes="pressed=1", no="pressed=")

    def test_a_ticked_column_does_not_lose_the_target_absent_rows(self):
        rows = frame("tp,response;x,suspect;,filler;,reject")
        with pytest.raises(InputError, match='--present "tp!="'):
            lineups.read(rows, present="tp=x", size=6)
        assert totals(lineups.read(rows, present="tp!=", size=6)) == {
            "present": [1, 0, 0],
            "absent": [0, 1, 1],
        }


class TestSignal:
    COUNTS = ((20, 9, 4, 7), (3, 4, 8, 25))  # by stimulus, from surely 1 to surely 2

    def database(self, codes):
        rows = [
            (person, codes[side], codes[point > 1], 1 + (point in (0, 3)), n + person)
            for person in (1, 2)
            for side in (0, 1)
            for point, n in enumerate(self.COUNTS[side])
        ]
        return pd.DataFrame(rows, columns=["Subj_idx", "Stimulus", "Response", "Confidence", "count"])

    def test_without_it_nothing_depends_on_the_codes(self, tmp_path):
        one, other = (ratings.describe(self.database(codes)) for codes in ((1, 2), (2, 1)))
        assert list(one.estimates)[:4] == ["accuracy", "dprime", "auc", "mean_confidence"]
        for name in ("estimates", "participants"):
            pd.testing.assert_frame_equal(one.table(name), other.table(name))
        assert one.estimates["accuracy"].estimate == pytest.approx((66 / 88 + 70 / 96) / 2)
        sdtlab.report(one, tmp_path / "report.html")
        assert (
            "symmetric choice between stimuli 1 and 2"
            in (tmp_path / "report.html").read_text("utf-8").split("<h2>")[0]
        )

    def test_with_it_either_code_may_be_the_signal(self):
        data = ratings.read(self.database((2, 1)), signal="Stimulus=1", keep="Subj_idx=1")
        assert not data.symmetric
        assert rating_counts(data) == (np.array(self.COUNTS) + 1).tolist()


@pytest.mark.parametrize(("name", "said"), [("subject_nr", "warnings"), ("Proband", "assumed")])
def test_people_are_not_pooled_without_a_word(name, said):
    trials = ratings.example("memory").columns.rename(columns={"participant": name})
    assert repr(name) in getattr(ratings.read(trials).source, said)[0]


def two_sites():
    right = frame(f"response,confidence,count;{FIELD}").replace({"low": "1", "medium": "2", "high": "3"})
    flipped = right.replace({"confidence": {"1": "3", "3": "1"}})
    return pd.concat([right.assign(site="a")] * 4 + [flipped.assign(site="b")]).assign(lineup_size=6)


def two_scales():
    rows = [
        (f"{top}-{person}", f"of {top}", stimulus, rating, 5)
        for top in (4, 6)
        for person in range(3)
        for stimulus in ("old", "new")
        for rating in range(1, top + 1)
    ]
    return pd.DataFrame(rows, columns=["participant", "site", "stimulus", "rating", "count"])


@pytest.mark.parametrize(
    ("library", "call", "table", "message", "scale"),
    [
        (lineups, "base_rate", two_sites, "site is 'b'.*reverse", (1, 3)),
        (ratings, "describe", two_scales, "site is 'of 4'.*another scale", (1, 6)),
    ],
)
def test_groups_are_checked_alike_by_every_route(run, tmp_path, library, call, table, message, scale):
    table().to_csv(path := tmp_path / "data.csv", index=False)
    analyse, data = getattr(library, call), library.read(path)
    for route in (
        lambda: analyse(data, by="site"),
        lambda: library.read(path, by="site"),
        lambda: data.check_groups(["site"]),
    ):
        with pytest.raises(InputError, match=message):
            route()
    outcome = run(library.__name__.removeprefix("sdtlab."), call.replace("_", "-"), path, "--by", "site")
    assert outcome.code == 2
    assert re.search(message, outcome.err)
    assert re.search(message, analyse(library.read(path, scale=scale), by="site").warnings[0])


@pytest.mark.parametrize(
    ("designated", "false_ids"), [("yes", [12, 9]), ("site=A", [12, 0]), ("no", [0, 0]), (None, [12, 9])]
)
def test_picks_that_pass_the_suspects_test_are_the_designated_innocents(designated, false_ids):
    rows = [
        (site, target, pick, count)
        for site, innocent in (("A", 12), ("B", 9))
        for target, counts in (("in", (30, 10, 20)), ("out", (innocent, 15, 33)))
        for pick, count in zip(("him", "other", "nobody"), counts, strict=True)
    ]
    options = {"present": "culprit=in", "suspect": "pick=him", "reject": "pick=nobody", "size": 6}
    table = pd.DataFrame(rows, columns=["site", "culprit", "pick", "count"])
    if designated is None:
        table["designated_innocent"] = "yes"
    data = lineups.read(table, designated=designated, **options)
    is_false_id = (data.rows["target"] == "absent") & (data.rows["response"] == "suspect")
    assert (data.rows["count"] * is_false_id).groupby(data.column("site")).sum().tolist() == false_ids
