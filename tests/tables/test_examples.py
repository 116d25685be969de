import os
import subprocess
import sys
from pathlib import Path

import pytest
from tables.helpers import cells

import sdtlab
from sdtlab import InputError, lineups, ratings
from sdtlab.tables.examples import EXAMPLES

SIMULATED = [(lineups, "lab", 2000, 2000), (lineups, "repeated", 2400, 60), (ratings, "memory", 3840, 24)]


def test_police_holds_the_published_counts(data_dir):
    data = lineups.example("police")
    assert cells(data) == cells(lineups.read(data_dir / "lineups/police_field_counts.csv", size=6))
    assert "Six is assumed" in repr(data)
    assert set(data.rows["size"]) == {6}
    assert set(lineups.example("police", size=8).rows["size"]) == {8}


@pytest.mark.parametrize(("library", "name", "responses", "people"), SIMULATED)
def test_experiments_are_as_described(library, name, responses, people):
    data = library.example(name, by="condition")
    assert data.rows["participant"].nunique() == people
    assert [part.rows["count"].sum() for _, part in data.groups()] == [responses / 2] * 2


def test_every_example_but_police_says_that_it_is_simulated():
    for library, kind in ((lineups, "lineups"), (ratings, "ratings")):
        for name, description in EXAMPLES[kind].items():
            said = [
                "simulated" in text.lower() for text in (description, library.example(name).source.notes[0])
            ]
            assert said == [name != "police"] * 2


def test_an_unknown_example_lists_the_others():
    with pytest.raises(InputError, match="memory, observer"):
        ratings.example("police")


def test_start_up_imports_only_what_is_needed():
    program = """
import sys
import sdtlab.tables.examples
assert "numpy" not in sys.modules
from sdtlab import lineups
lineups.example("police")
assert not {"scipy", "numba", "python_calamine", "pyreadstat", "openpyxl", "matplotlib"} & set(sys.modules)
"""
    path = str(Path(sdtlab.__file__).parents[1])
    subprocess.run([sys.executable, "-c", program], check=True, env=os.environ | {"PYTHONPATH": path})
