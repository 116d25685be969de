"""checks/shells.py runs such commands in bash and PowerShell themselves."""

import shlex

import pytest

from sdtlab.reports.reproduction import command
from sdtlab.results import GroupResult, Result


@pytest.mark.parametrize(
    ("label", "written"),
    [
        ("a,b", ' "a,b"'),
        ("@home", ' "@home"'),
        ("-a.b", ' "-a.b"'),
        ("don't", ' "don\'t"'),
        ("$5", " '$5'"),
        ("don't pay $5", "='don'\"'\"'t pay $5'"),
        ("it’s $5", "='it'\"’\"'s $5'"),
        ("--%", "=--%"),
    ],
)
def test_a_label_is_quoted_alike_for_bash_and_powershell(label, written):
    line = command(Result("lineups fit", "A fit", [GroupResult()], {"by": label}))
    assert line == f"sdtlab lineups fit --by{written}"
    assert "=".join(shlex.split(line)[3:]) == f"--by={label}"
