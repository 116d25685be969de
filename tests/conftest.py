import json
import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from sdtlab import spelling
from sdtlab.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _messages_as_written():
    """Tests of what a message says read it with flags. test_spelling.py holds how Python respells them."""
    with spelling.flags():
        yield


@pytest.fixture(scope="session")
def data_dir():
    """Other people's published data, which the repository does not hold."""
    folder = Path(os.environ.get("SDTLAB_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not folder.is_dir():
        pytest.skip("the published data sets are absent; name their folder in SDTLAB_DATA")
    return folder


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def run(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Outcome(stopped.value.code, *capsys.readouterr())

    return run
