"""The library as a notebook meets it."""

import ast
import inspect
import pickle
import warnings
from pathlib import Path

import pandas as pd
import pytest

import sdtlab
from sdtlab import lineups, ratings, reports
from sdtlab.tables.examples import example_path


@pytest.mark.parametrize("package", [sdtlab, lineups, ratings, reports])
def test_names_complete_and_type_checkers_see_each(package):
    assert [name for name in dir(package) if name[0] != "_"] == sorted(set(package.__all__) - {"__version__"})
    tree = ast.parse(Path(package.__file__).read_text(encoding="utf-8"))
    (block,) = [node for node in tree.body if isinstance(node, ast.If)]
    seen = {node.asname or node.name for node in ast.walk(block) if isinstance(node, ast.alias)}
    seen |= {node.targets[0].id for node in block.body if isinstance(node, ast.Assign)}
    assert set(package._HOMES) <= seen


def test_a_call_keeps_its_signature_and_help_and_can_be_pickled():
    assert inspect.signature(ratings.fit).parameters["thresholds"].default == "flexible"
    assert "Parameters" in ratings.fit.__doc__
    assert pickle.loads(pickle.dumps(ratings.fit)) is ratings.fit


@pytest.mark.parametrize(
    ("library", "example", "options"),
    [(lineups, "lab", {"bootstrap": 100}), (ratings, "memory", {})],
)
def test_a_path_or_a_frame_gives_what_read_data_gives(library, example, options):
    path = example_path(library.__name__.removeprefix("sdtlab."), example)
    reading = {"drop": "participant=1", "by": "condition"}
    expected = library.describe(library.read(path, **reading), by="condition", **options)
    assert library.describe(path, **reading, **options) == expected
    assert library.describe(data=str(path), **reading, **options) == expected
    assert library.describe(pd.read_csv(path), **reading, **options).results == expected.results


def test_a_formula_may_follow_a_frame():
    frame = ratings.simulate(conditions=["a", "b"], mu=[1, 2], trials=400)
    result = ratings.fit(frame, "mu ~ condition", method="ml")
    assert result == ratings.fit(ratings.read(frame), "mu ~ condition", method="ml")


def test_data_of_the_wrong_kind_and_late_reading_options_are_refused():
    with pytest.raises(sdtlab.InputError, match=r"LineupData.*ratings\.read"):
        ratings.fit(lineups.example("lab"))
    with pytest.raises(sdtlab.InputError, match=r"lineups\.read"):
        lineups.base_rate(lineups.example("police"), size=8)
    with pytest.raises(TypeError, match="methd"):
        lineups.base_rate(lineups.example("police"), methd="classic")


def test_warnings_are_raised_at_the_callers_line_and_kept():
    with pytest.warns(sdtlab.AnalysisWarning) as caught:
        result = lineups.ppg(hit_rate=0.4, false_id_rate=0)
    assert [str(warning.message) for warning in caught] == result.warnings
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        assert not lineups.ppg(hit_rate=0.4, false_id_rate=0.1).warnings


def test_a_short_run_of_the_sampler_raises_a_convergence_warning():
    with pytest.warns(sdtlab.SdtlabWarning) as caught:
        ratings.fit(ratings.example("observer"), chains=2, draws=100)
    assert sdtlab.ConvergenceWarning in {warning.category for warning in caught}


def test_a_doubtful_reading_raises_a_reading_warning():
    frame = ratings.simulate(participants=6, trials=50).rename(columns={"participant": "subject_nr"})
    with pytest.warns(sdtlab.ReadingWarning, match="subject_nr"):
        ratings.describe(frame)
