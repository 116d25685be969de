"""Messages name keywords in Python and flags on the command line."""

import json
import re
import runpy
from pathlib import Path

import pandas as pd
import pytest

import sdtlab
from sdtlab import lineups, spelling
from sdtlab.cli.analysis import Analysis
from sdtlab.cli.flags import EXAMPLE
from sdtlab.cli.summaries import COMMANDS
from sdtlab.errors import flag
from sdtlab.options.kinds import PAIRS, SWITCH
from sdtlab.results import GroupResult, Result


@pytest.fixture(autouse=True)
def _as_in_python(_messages_as_written):
    with spelling.flags(False):
        yield


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Raise --draws, or use --method bayes.", 'Raise draws=, or use method="bayes".'),
        ("--method cannot be 'x'.", "method= cannot be 'x'."),
        ("Add --size 6 (or --size COL).", 'Add size=6 (or size="COL").'),
        ('Add --drop "Site=a --by b".', 'Add drop="Site=a --by b".'),
        ("Add --scale 5 1 or --missing=-99.", "Add scale=(5, 1) or missing=-99."),
        ("Try --criteria 1.5,2 or --fix sigma=1.25.", 'Try criteria=[1.5, 2] or fix={"sigma": 1.25}.'),
        ('Use --prior "sd=halfnormal(0.5)".', 'Use prior={"sd": "halfnormal(0.5)"}.'),
        ("The rows' --mock-share isn't theirs.", "The rows' mock_share= isn't theirs."),
        ("Add --joint, or --no-coverage.", "Add joint=True, or coverage=False."),
        ("Give --by all the columns.", "Give by= all the columns."),
        ("Run it again with --save.", "Run it again with --save."),
        ("A dash -- or a--size, --size.csv and '--size'", "A dash -- or a--size, --size.csv and '--size'"),
        ('  sdtlab lineups describe "a b.csv" --size N', '  lineups.describe("a b.csv", size=N)'),
        ("sdtlab lineups calibrate DATA --save p.json", "sdtlab lineups calibrate DATA --save p.json"),
    ],
)
def test_flags_become_keywords(written, shown):
    assert str(sdtlab.InputError(written)) == shown
    assert spelling.as_keywords(shown) == shown


def test_one_fault_in_both_spellings(run):
    with pytest.raises(sdtlab.InputError, match=r"^hit_rate= is 2"):
        lineups.ppg(hit_rate=2, false_id_rate=0.1)
    assert "--hit-rate is 2" in run("lineups", "ppg", "--hit-rate", 2, "--false-id-rate", 0.1).err


def test_a_file_name_that_looks_like_a_flag_is_left_alone(tmp_path):
    pd.DataFrame({"response": ["suspect", "filler", "reject"]}).to_csv(tmp_path / "a --by b.csv", index=False)
    with pytest.raises(sdtlab.InputError, match=r"(?s)a --by b\.csv.*size="):
        lineups.base_rate(tmp_path / "a --by b.csv")


def test_a_row_test_with_spaces_stays_whole():
    frame = lineups.simulate().assign(site=["North East, upper", "South"] * 500)
    shown = " ".join(repr(lineups.ppg(frame, drop="site=North East, upper")).split())
    assert 'drop="site=North East, upper"' in shown


def test_a_result_shows_keywords_and_saves_flags():
    group = GroupResult({"site": "--size"}, warnings=["Few rows at --size. Merge levels with --bins."])
    result = Result("lineups fit", "A fit", [group])
    assert result.warnings == ["site = --size: Few rows at --size. Merge levels with bins=."]
    assert "with bins=." in repr(result)
    assert result.to_dict()["results"][0]["warnings"] == group.warnings


def every_option():
    for family, names in COMMANDS.items():
        for name in names:
            analysis = Analysis(family, name)
            yield from (*analysis.own.values(), *analysis.reading.values(), *analysis.outputs, EXAMPLE)


def test_the_list_of_words_is_what_the_calls_declare():
    script = runpy.run_path(str(Path(__file__).parents[1] / "scripts" / "list_options.py"))
    assert script["declared_words"]() == json.loads(spelling.DECLARED.read_text()), "run list_options.py"


def test_every_declared_choice_switch_and_dict_is_spelt_as_python_takes_it():
    for option in (option for option in every_option() if option.types):
        for choice in option.choices:
            assert spelling.as_keywords(f"{flag(option.name)} {choice}.") == f'{option.name}="{choice}".'
        if option.kind is SWITCH:
            assert spelling.as_keywords(flag(option.name)) == f"{option.name}=True"
        if option.kind is PAIRS:
            assert spelling.as_keywords(f"{flag(option.name)} mu=1") == f'{option.name}={{"mu": 1}}'


def test_no_message_names_a_flag_that_does_not_exist():
    known = {flag(option.name) for option in every_option()} | {"--help", "--version", "--port"}
    known |= {name.replace("--", "--no-") for name in known}
    for path in Path(sdtlab.__file__).parent.rglob("*.py"):
        named = set(re.findall(r"(?<![\w-])--[a-z]+(?:-[a-z]+)*", path.read_text(encoding="utf-8")))
        assert named <= known, path.name
