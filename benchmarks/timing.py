"""What the benchmarks share: clocks, the data folder, the peers' Python, and one way to print a row."""

import os
import subprocess
import sys
import time
import warnings
from pathlib import Path
from typing import NamedTuple

warnings.filterwarnings("ignore", module=r"peers\.|timing|__main__")  # what the analyses say of their data

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("SDTLAB_DATA") or ROOT.parent / "shared" / "data")
PEERS = Path(os.environ.get("SDTLAB_PEERS") or ROOT / ".venv-peers") / "bin" / "python"
SDTLAB = (sys.executable, "-m", "sdtlab")

# A child's peak memory starts from its parent's, so a small go-between starts the command.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"\\n{time.perf_counter() - start} {usage.ru_maxrss} {usage.ru_utime + usage.ru_stime}")
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str
    cpu_seconds: float


def seconds(work, repeats=3, *, warm=True):
    """The shortest wall time of ``work()``, after one untimed call that loads the compiled code."""
    if warm:
        work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def process(*command, repeats=1, env=None):
    """The wall time, peak memory and standard output of a whole process; the quickest of ``repeats``."""
    return min(_run(command, os.environ | (env or {})) for _ in range(repeats))


def _run(command, env):
    done = subprocess.run([sys.executable, "-c", _MEASURE, *map(str, command)], env=env, capture_output=True)
    if done.returncode:
        raise SystemExit(done.stderr.decode())
    output, _, last = done.stdout.decode().rstrip().rpartition("\n")
    elapsed, peak, cpu_seconds = map(float, last.split())
    return Run(elapsed, peak / (1e6 if sys.platform == "darwin" else 1e3), output, cpu_seconds)


def heading(title):
    print(f"\n### {title}\n\n| Work | sdtlab | Baseline | Ratio | Target | Met |\n|---|---|---|---|---|---|")


def row(work, ours, baseline=None, *, unit="s", under=None, times=None):
    """Print one Markdown row. The target is a value to stay ``under``, or ``times`` better than baseline.

    More is better for a unit that ends in "/s", and less for any other.
    """
    ratio = None if baseline is None else ours / baseline if unit.endswith("/s") else baseline / ours
    targets = {}
    if under is not None:
        targets[f"under {_amount(under, unit)}"] = ours < under
    if times is not None:
        targets[f"{times:,g}×"] = None if ratio is None else ratio >= times
    met = "" if not targets or None in targets.values() else "yes" if all(targets.values()) else "NO"
    shown = "" if ratio is None else f"{_digits(ratio)}×"
    cells = work, _amount(ours, unit), _amount(baseline, unit), shown, ", ".join(targets), met
    print(f"| {' | '.join(cells)} |", flush=True)


def _amount(value, unit):
    if value is None:
        return ""
    if unit == "s" and value < 0.1:
        scale, unit = (1e3, "ms") if value >= 1e-3 else (1e6, "µs") if value >= 1e-6 else (1e9, "ns")
        value *= scale
    return f"{_digits(value)} {unit}".strip()


def _digits(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
