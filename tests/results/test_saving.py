import dataclasses
import json
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from specimens import assert_same, specimen

import sdtlab
from sdtlab.results import Source, loading

SAVED = json.dumps(specimen().to_dict())


def test_every_field_survives(tmp_path):
    specimen().save(tmp_path / "r.json")
    assert_same(specimen(), sdtlab.load(tmp_path / "r.json"))


def test_json_is_strict_and_has_the_promised_keys(tmp_path):
    specimen().save(tmp_path / "r.json")
    saved = json.loads((tmp_path / "r.json").read_text(), parse_constant=pytest.fail)
    assert (saved["format"], saved["version"], saved["seed"]) == (2, sdtlab.__version__, 0)
    group = saved["results"][1]
    assert group["group"] == {"site": "=1+1"}
    assert group["totals"] == {"unknown": {"suspect": 68, "filler": 48, "reject": 71}}
    assert group["estimates"]["rate"] == {"estimate": 0.36, "lower": 0.25, "upper": "Infinity"}
    assert group["fit"] == {"g2": 0.86, "chi2": "Infinity", "df": 1, "p": None}
    assert group["participants"]["007"]["mu"]["estimate"] is None
    assert specimen().to_dict(draws=False)["results"][0]["draws"] == {}


def test_a_stored_format_1_file_still_opens():
    result = sdtlab.load(Path(__file__).with_name("format_1.json"))
    group = result.results[2]
    assert (group.label, group.estimates["rate"].upper, group.fit["g2"]) == (r"site = $\x$", np.inf, 0.86)
    assert group.tables["rates"].frame["rate"][1] == 1 / 3
    assert group.draws["mu"][2, 3, 1] == 23 / 7
    assert result.sources[0].left_out == {"blank response": 3}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SAVED.replace('"format": 2', '"format": 3'), "newer sdtlab"),
        (SAVED[:900], "damaged"),
        (SAVED.replace('"estimate": 0.36', '"estimate": "high"'), "damaged"),
        (SAVED.replace('"shape": [3, 4, 2]', '"shape": [3, 4, 3]'), "damaged"),
        (SAVED.replace('"results"', '"outcomes"'), "damaged"),
        ("", "damaged"),
        ("[" * 100_000, "damaged"),
        (SAVED.replace('"p": null', f'"p": {10**400}'), "too large"),
        ("response,count\nsuspect,3\n", "not a saved sdtlab result"),
    ],
    ids=range(9),
)
def test_newer_and_damaged_files_are_refused(tmp_path, text, message):
    (tmp_path / "r.json").write_text(text)
    with pytest.raises(sdtlab.InputError, match=message):
        sdtlab.load(tmp_path / "r.json")


def places(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


ODD = st.sampled_from(
    [None, True, -1, 10**400, 1e308, "", "\ud800", "Infinity", [], {}, [[1]], {"a": {"b": []}}]
)


@settings(max_examples=150)
@given(st.data())
def test_a_mangled_file_is_refused_or_fully_usable(tmp_path_factory, data):
    saved = json.loads(SAVED)
    del saved["results"][1:]
    holder, key = data.draw(st.sampled_from(list(places(saved))))
    if data.draw(st.booleans()):
        holder[key] = data.draw(ODD)
    else:
        del holder[key]
    path = tmp_path_factory.mktemp("mangled") / "r.json"
    path.write_text(json.dumps(saved))
    try:
        result = sdtlab.load(path)
    except sdtlab.InputError:
        return
    assert repr(result) in repr([result])
    for name in result.table_names:
        result.export(path.with_suffix(".tex"), name)
    sdtlab.report(result, path.with_suffix(".html"))
    result.save(path)
    assert_same(result, sdtlab.load(path))


def test_no_output_replaces_the_input(tmp_path):
    data = tmp_path / "data.csv"
    data.write_text("precious")
    os.link(data, tmp_path / "alias.csv")
    result = dataclasses.replace(specimen(), sources=[Source("data.csv", path=str(data))])
    for write in result.save, result.export, lambda path: sdtlab.report(result, path):
        for name in "data.csv", "alias.csv":
            with pytest.raises(sdtlab.InputError, match="never writes over"):
                write(tmp_path / name)
    assert data.read_text() == "precious"


@pytest.mark.parametrize("fault", [KeyError, TypeError, ValueError])
def test_a_fault_of_ours_is_not_called_a_damaged_file(tmp_path, monkeypatch, fault):
    def broken(*_, **__):
        raise fault

    specimen().save(tmp_path / "r.json")
    monkeypatch.setattr(loading, "Table", broken)
    with pytest.raises(fault) as raised:
        sdtlab.load(tmp_path / "r.json")
    assert raised.type is fault

    fresh = sdtlab.lineups.ppg(hit_rate=0.5, false_id_rate=0.1)
    monkeypatch.setattr("sdtlab.plots.drawing.settled", broken)
    for output in sdtlab.plot, lambda result: sdtlab.report(result, tmp_path / "r.html"):
        with pytest.raises(fault) as raised:
            output(fresh)
        assert raised.type is fault


def test_results_are_equal_until_a_finding_differs(tmp_path):
    result = specimen()
    result.save(tmp_path / "r.json")
    assert result == specimen() == sdtlab.load(tmp_path / "r.json") != "a result"
    assert len({sdtlab.results.Estimate(float("nan")), sdtlab.results.Estimate(float("nan"))}) == 1

    def changed(old, new):
        assert old in SAVED
        (tmp_path / "r.json").write_text(SAVED.replace(old, new, 1))
        return sdtlab.load(tmp_path / "r.json")

    assert result == changed('"divergences": 0', '"divergences": 0, "sampling_seconds": 3.5')
    assert result == changed('"level": 0.95', '"level": 0.95, "jobs": 4')
    for old, new in [
        ('"estimate": 0.36', '"estimate": 0.361'),
        ('"p": null', '"p": 0'),
        ("-2.5", "-2.6"),
        ('"shape": [3, 4, 2]', '"shape": [4, 3, 2]'),
        ('"level": 0.95', '"level": 0.9'),
        ('"scale": [5, 1]', '"scale": 5'),
        ('"sha256": "ab', '"sha256": "ba'),
        ("few rows", "no rows"),
    ]:
        assert result != changed(old, new), old


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    (tmp_path / "r.json").write_text("old")
    monkeypatch.setattr(Path, "replace", interrupt)
    with pytest.raises(KeyboardInterrupt):
        specimen().save(tmp_path / "r.json")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"r.json": "old"}


def test_a_private_file_stays_private(tmp_path):
    (tmp_path / "r.json").touch(mode=0o600)
    specimen().save(tmp_path / "r.json")
    assert (tmp_path / "r.json").stat().st_mode & 0o777 == 0o600
