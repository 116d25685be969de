"""Reading and tabulating trial rows, beside pandas reading the same file and grouping it unchecked."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import SDTLAB, heading, process, row

OURS = {
    "lineups": "from sdtlab import lineups; from sdtlab.lineups import bins, counts; "
    "data = lineups.read(sys.argv[1]); counts.count(data, bins.choose_bins(data))",
    "ratings": "from sdtlab import ratings; "
    "rows = ratings.read(sys.argv[1]).rows; "
    "rows.groupby(['participant', 'signal', 'rating'], observed=True)['count'].sum()",
}
KEYS = {"lineups": ["target", "response", "confidence"], "ratings": ["participant", "stimulus", "rating"]}
BLOCK = 100_000


def lineup_trials(rng, numbers):
    return {
        "participant": numbers // 20,
        "condition": rng.choice(["simultaneous", "sequential"], BLOCK),
        "target": rng.choice(["present", "absent"], BLOCK),
        "response": rng.choice(["suspect", "filler", "reject"], BLOCK),
        "confidence": rng.integers(101, size=BLOCK),
        "lineup_size": 6,
        "response_time": rng.lognormal(2, 0.5, BLOCK).round(3),
    }


def named_trials(rng, numbers):
    """A new participant in every row, each with a text ID."""
    names = [f"R_{code:x}" for code in rng.integers(2**60, size=BLOCK)]
    return lineup_trials(rng, numbers) | {"participant": names}


def distinct_trials(rng, numbers):
    """The worst case for a reader that keeps labels: a new participant and a new time in every row."""
    return named_trials(rng, numbers) | {"response_time": rng.lognormal(2, 0.5, BLOCK).round(9)}


def rating_trials(rng, numbers):
    return {
        "participant": numbers // 500,
        "item": numbers % 500,
        "stimulus": rng.choice(["old", "new"], BLOCK),
        "rating": rng.integers(1, 7, BLOCK),
    }


def write(path, trials, n_rows):
    """A million rows are drawn; a longer file repeats them."""
    rng = np.random.default_rng(0)
    blocks = [
        pd.DataFrame(trials(rng, np.arange(BLOCK) + i)) for i in range(0, min(n_rows, 10 * BLOCK), BLOCK)
    ]
    header, body = pd.concat(blocks).to_csv(index=False).split("\n", 1)
    path.write_text(f"{header}\n{body * max(n_rows // (10 * BLOCK), 1)}")


def compare(path, kind, label, limits):
    ours = process(sys.executable, "-c", f"import sys; {OURS[kind]}", path, repeats=3)
    plain = f"import sys, pandas; pandas.read_csv(sys.argv[1]).groupby({KEYS[kind]}).size()"
    baseline = process(sys.executable, "-c", plain, path, repeats=3)
    row(label, ours.cpu_seconds, baseline.cpu_seconds, under=limits[0])
    row(f"{label}, memory", ours.megabytes, baseline.megabytes, unit="MB", under=limits[1])


def main():
    heading(
        "Reading and tabulating, CPU time of a process (baseline: pandas read_csv and groupby, unchecked)"
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trials.csv")
        for kind, trials, n_rows, what in (
            ("lineups", lineup_trials, 100_000, "lineup rows"),
            ("lineups", lineup_trials, 10_000_000, "lineup rows"),
            ("ratings", rating_trials, 1_000_000, "rating rows"),
            ("lineups", named_trials, 1_000_000, "lineup rows, each with its own text ID"),
            ("lineups", distinct_trials, 1_000_000, "lineup rows, every ID and time distinct"),
            ("lineups", lineup_trials, 1_000_000, "lineup rows"),
        ):
            write(path, trials, n_rows)
            millions = n_rows / 1e6
            compare(
                path,
                kind,
                f"{n_rows:,} {what}",
                (3 * millions, 1000 * millions) if millions >= 1 else (None, None),
            )
        command = process(*SDTLAB, "lineups", "describe", path)
        row("`sdtlab lineups describe` on the 1,000,000 lineup rows", command.cpu_seconds)


if __name__ == "__main__":
    main()
