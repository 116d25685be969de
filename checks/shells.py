"""Run the command that a result gives, in bash and in PowerShell, on files with awkward labels.

python checks/shells.py

It needs pwsh on the PATH. Each shell must give the result's own estimates, options and command.
"""

import os
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import pandas as pd

import sdtlab
from sdtlab import lineups, ratings
from sdtlab.reports.reproduction import command
from sdtlab.tables.examples import example_path

SHELLS = {"run.sh": ["bash"], "run.ps1": ["pwsh", "-NoProfile", "-NonInteractive", "-File"]}
LABELS = [
    "two words",
    "a,b",
    "$HOME",
    "$(date)",
    'said "no"',
    "don't know",
    "don't pay $5",
    '''it's "him"''',
    "'$1'",
    "it’s $5",
    "“sure”",
    "‘„both“’",
    "未选择",
    "нет; да",
    "`tick`",
    "back\\slash",
    "ends\\",
    "sure!",
    "50%",
    "#3",
    "@home",
    "a&b <c> {d} (e) [f]",
    "~",
    "*.csv",
    "-1.5",
    "-a.b",
    "--%",
    "–dash",
    "1kb",
    "007",
    "1e3",
]


def lineup_result(name: str) -> sdtlab.Result:
    """Each label is a code for missing, and is in a test that leaves rows out."""
    rows = pd.read_csv(example_path("lineups", "lab"))
    marks = [f"x{label}" for label in LABELS]
    table = {
        "Who's $picked?": rows["response"].replace({"reject": 'said "no", didn\'t', "suspect": "嫌疑人"}),
        "@there": rows["target"],
        "Sure, %": rows["confidence"],
        "Группа": rows["condition"],
        "note": (LABELS + ["none"] * len(rows))[: len(rows)],
        "mark": (marks + ["none"] * len(rows))[: len(rows)],
    }
    pd.DataFrame(table).to_csv(name, index=False)
    return lineups.describe(
        name,
        reject="Who's $picked?=said \"no\", didn't",
        suspect="Who's $picked?=嫌疑人",
        present="@there=present",
        confidence="Sure, %",
        scale=(0, 100),
        bins=[60, 80],
        size=6,
        by="Группа",
        missing=LABELS,
        drop=[f"mark={mark}" for mark in marks],
        bootstrap=100,
    )


def rating_result(name: str) -> sdtlab.Result:
    rows = pd.read_csv(example_path("ratings", "memory")).rename(columns={"condition": "study time"})
    rows.replace({"hard": "$hort"})[["study time", "stimulus", "rating"]].to_csv(name, index=False)
    formulas = ["mu ~ relevel(`study time`, ref = '$hort')", "sigma ~ 1"]
    return ratings.fit(name, formulas, method="ml", bootstrap=20)


def repeat(result: sdtlab.Result) -> None:
    print(line := command(result))
    for script, shell in SHELLS.items():
        Path(script).write_text(f"{line} --save {script}.json\n", encoding="utf-8")
        done = subprocess.run([*shell, script], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        again = sdtlab.load(f"{script}.json")
        assert command(again) == line, command(again)
        assert again.table().equals(result.table())
        Path(f"{script}.json").unlink()
        print(f"  The same in {shell[0]}.")


if __name__ == "__main__":
    warnings.simplefilter("ignore", sdtlab.SdtlabWarning)
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    os.environ |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        repeat(lineup_result("Zoë's $study, 2.csv"))
        repeat(rating_result("-оценки 1.csv"))
