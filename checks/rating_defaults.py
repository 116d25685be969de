"""Do the defaults of ``ratings fit`` give honest intervals across the designs that people run?

    python checks/rating_defaults.py [--studies 100] [--jobs 2] [--cells 1 2 ...] [--record FILE]

Studies of two conditions are simulated by code that shares nothing with sdtlab's, and analysed with the
manual's formulas and no other option. Three quantities are scored: the effect on μ, the typical μ in the
first condition, and the SD of people's μ there. The check passes if all of these hold:

1. Over all cells, each quantity's 95% interval covers the truth in at least 93% of studies.
2. No cell covers too seldom for chance. Each count is tested against 95% by a one-sided binomial test, at
   0.05 divided by the number of counts. For 24 cells of 100 studies, 86 or fewer fails.
3. In each cell the effect's bias is under a tenth of the effect, or under 0.05.

A fit that is refused, or that gives no interval, counts as a miss. The effect's bias is measured against
the mean effect of the people and items drawn, which has the true effect as its expectation and leaves
less simulation error. A run resumes from its record, so delete the record when sdtlab or a cell changes.
"""

import argparse
import json
import multiprocessing
import os
import sys
import time
import warnings
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from sdtlab import FitError, InputError, ratings

LEVELS = ("first", "second")
SCORED = {"effect": "mu:condition[second]", "mu": "mu", "sd_mu": "sd_mu"}
LEAST_COVERAGE, FAMILY_ALPHA = 0.93, 0.05
ITEM_SD_MU, ITEM_SD_FAMILIARITY = 0.35, 0.25


@dataclass(frozen=True)
class Cell:
    """A design and its truth.

    ``people`` counts both groups. ``trials`` are a person's in one condition, half of them signal; with
    ``items`` each is an item of its own. ``size`` is added to μ or b, or multiplies a or σ. A mirror
    effect adds it to μ and leaves c alone, so that hits rise as false alarms fall.
    """

    design: str
    points: int
    people: int
    trials: int
    change: str = "none"
    size: float = 0.0
    mu: float = 1.2
    sd_mu: float = 0.4
    items: bool = False

    @property
    def effect(self):
        return self.size if self.change in ("μ", "mirror") else 0.0

    @property
    def truth(self):
        return {"effect": self.effect, "mu": self.mu, "sd_mu": self.sd_mu}

    @property
    def name(self):
        scale = "yes/no" if self.points == 2 else f"{self.points} ratings"
        sign = "×" if self.change in ("a", "σ") else "+"
        change = "no effect" if self.change == "none" else f"{self.change} {sign}{self.size:g}"
        unit = "items" if self.items else "trials"
        return f"{self.design}, {scale}, {self.people} people, {self.trials} {unit}, {change}"


CELLS = (
    Cell("within", 2, 16, 100),
    Cell("within", 2, 8, 160, "μ", 0.5),
    Cell("within", 2, 24, 80, "b", 0.5),
    Cell("within", 2, 40, 60, "mirror", 0.4),
    Cell("within", 2, 16, 320, "mirror", 3.5, mu=0.1, sd_mu=0.15),
    Cell("within", 2, 12, 120, "μ", 2.0, mu=0.5, sd_mu=0.3),
    Cell("within", 6, 8, 160),
    Cell("within", 6, 12, 120, "μ", 0.5),
    Cell("within", 6, 12, 120, "b", 0.5),
    Cell("within", 6, 10, 160, "a", 1.6),
    Cell("within", 6, 10, 160, "σ", 1.4),
    Cell("within", 6, 8, 200, "mirror", 2.0, mu=0.6, sd_mu=0.3),
    Cell("between", 2, 100, 80, "mirror", 0.3),
    Cell("between", 2, 60, 100, "b", 0.5, sd_mu=0.6),
    Cell("between", 2, 8, 200, "μ", 1.0),
    Cell("between", 2, 24, 300, "mirror", 3.0, mu=0.3, sd_mu=0.25),
    Cell("between", 6, 16, 200, "mirror", 1.0),
    Cell("between", 6, 20, 200, "a", 1.6),
    Cell("between", 6, 20, 200, "σ", 1.4),
    Cell("between", 6, 16, 200, "b", 0.5, mu=1.8, sd_mu=0.7),
    Cell("within", 2, 12, 24, items=True),
    Cell("within", 2, 10, 20, "mirror", 0.8, mu=0.8, items=True),
    Cell("within", 2, 12, 24, "b", 0.5, items=True),
    Cell("within", 6, 8, 16, "μ", 1.0, mu=0.8, items=True),
)


def draw_people(cell, rng):
    """Each parameter, by person and condition. People's d′ and c are independent, and b is c + μ/2.

    Within people, every effect differs from person to person, even where its mean is 0. Between people,
    the two groups have the same SDs.
    """

    def draw(mean, sd, effect, sd_effect):
        first = rng.normal(mean, sd, cell.people)
        own_effect = rng.normal(effect, sd_effect if cell.design == "within" else 0, cell.people)
        return np.column_stack([first, first + own_effect])

    def log_factor(name):
        return np.log(cell.size) if cell.change == name else 0.0

    mu = draw(cell.mu, cell.sd_mu, cell.effect, 0.2 + 0.1 * cell.effect)
    c = draw(0.0, 0.25, {"b": cell.size, "μ": -cell.size / 2}.get(cell.change, 0.0), 0.12)
    a = np.exp(draw(np.log(0.6), 0.25, log_factor("a"), 0.08))
    sigma = np.exp(draw(np.log(1.25), 0.12, log_factor("σ"), 0.05))
    return mu, sigma if cell.points > 2 else np.ones_like(mu), a, c + mu / 2


def draw_spacing(cell, rng):
    """Each person's thresholds about their mean, before scaling by a: log odds, with uneven gaps."""
    steps = np.arange(1, cell.points)
    gaps = np.diff(np.log(steps / (cell.points - steps))) * rng.lognormal(
        0, 0.2, (cell.people, len(steps) - 1)
    )
    places = np.column_stack([np.zeros(cell.people), gaps.cumsum(axis=1)])
    return places - places.mean(axis=1, keepdims=True)


def simulate(cell, rng):
    """A study's trials, and the mean effect on μ of the people and items in it."""
    mu, sigma, a, b = draw_people(cell, rng)
    spacing = draw_spacing(cell, rng)
    person, condition, trial = np.indices((cell.people, 2, cell.trials)).reshape(3, -1)
    if cell.design == "between":
        taken = condition == (person >= cell.people // 2)
        person, condition, trial = person[taken], condition[taken], trial[taken]
    signal = (person + trial) % 2 == 1  # each item is old for half of the people

    strength, familiarity = mu[person, condition], np.zeros(len(person))
    if cell.items:
        strength = strength + rng.normal(0, ITEM_SD_MU, (2, cell.trials))[condition, trial]
        familiarity = rng.normal(0, ITEM_SD_FAMILIARITY, (2, cell.trials))[condition, trial]
    noise = rng.normal(size=len(person))
    evidence = familiarity + np.where(signal, strength + sigma[person, condition] * noise, noise)
    thresholds = b[person, condition, None] + a[person, condition, None] * spacing[person]
    rating = 1 + (evidence[:, None] > thresholds).sum(axis=1)

    frame = pd.DataFrame(
        {
            "participant": [f"p{number}" for number in person],
            "condition": np.array(LEVELS)[condition],
            "stimulus": np.where(signal, "old", "new"),
        }
    )
    if cell.points == 2:
        frame["response"] = np.where(rating == 2, "old", "new")
    else:
        frame["rating"] = rating
    if cell.items:
        frame["item"] = [f"w{number}" for number in condition * cell.trials + trial]
    return frame, strength[condition == 1].mean() - strength[condition == 0].mean()


def run_study(task):
    """One line of the record."""
    cell, number = task
    frame, drawn_effect = simulate(cell, np.random.default_rng([zlib.crc32(cell.name.encode()), number]))
    formula = (
        "mu ~ condition + (1 + condition | participant)" if cell.design == "within" else "mu ~ condition"
    )
    study = {"cell": cell.name, "number": number, "drawn_effect": drawn_effect, "refused": "", "warnings": []}
    study |= {quantity: [np.nan] * 3 for quantity in SCORED}
    started = time.process_time()
    try:
        with warnings.catch_warnings(action="ignore"):  # the result lists them
            result = ratings.fit(ratings.read(frame), formula)
    except (InputError, FitError) as error:
        study["refused"] = str(error)
    else:
        study["warnings"] = list(result.warnings)
        for quantity, name in SCORED.items():
            estimate = result.estimates[name]
            study[quantity] = [estimate.estimate, estimate.lower, estimate.upper]
    return study | {"seconds": time.process_time() - started}


def run_studies(cells, count, jobs, record):
    """Every study that is asked for. Cells take turns, so an unfinished record is still balanced."""
    lines = record.read_text(encoding="utf-8").splitlines() if record and record.exists() else []
    done = {(study["cell"], study["number"]): study for study in map(json.loads, lines)}
    wanted = [(cell, number) for number in range(count) for cell in cells]
    tasks = [(cell, number) for cell, number in wanted if (cell.name, number) not in done]
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    with (
        multiprocessing.get_context("spawn").Pool(jobs) as pool,
        open(record or os.devnull, "a", encoding="utf-8") as log,
    ):
        for study in pool.imap_unordered(run_study, tasks):
            done[study["cell"], study["number"]] = study
            print(json.dumps(study), file=log, flush=True)
    return [done[cell.name, number] for cell, number in wanted]


def score(cell, studies):
    """One cell's counts of covering intervals, biases, refusals and warnings."""
    row = {
        "studies": len(studies),
        "refused": sum(bool(study["refused"]) for study in studies),
        "warned": sum(bool(study["warnings"]) for study in studies),
    }
    for quantity, truth in cell.truth.items():
        estimate, lower, upper = np.array([study[quantity] for study in studies]).T
        target = [study["drawn_effect"] for study in studies] if quantity == "effect" else truth
        errors = pd.Series(estimate - target)
        row[f"{quantity}_covered"] = int(((lower <= truth) & (truth <= upper)).sum())
        row[f"{quantity}_bias"] = errors.mean()
        row[f"{quantity}_bias_se"] = errors.sem()
    return row


def failures(scores):
    """Each way in which the cells' scores miss the three criteria."""
    messages = []
    total = sum(row["studies"] for row in scores.values())
    for quantity in SCORED:
        coverage = sum(row[f"{quantity}_covered"] for row in scores.values()) / total
        if coverage < LEAST_COVERAGE:
            messages.append(f"Over all cells, {quantity} is covered in {coverage:.1%} of studies.")
    alpha = FAMILY_ALPHA / (len(SCORED) * len(scores))
    for cell, row in scores.items():
        for quantity in SCORED:
            covered = row[f"{quantity}_covered"]
            if stats.binom.cdf(covered, row["studies"], 0.95) < alpha:
                messages.append(f"{cell.name}: {quantity} is covered in {covered} of {row['studies']}.")
        if not abs(row["effect_bias"]) < max(0.05, cell.effect / 10):
            messages.append(
                f"{cell.name}: the effect's bias is {row['effect_bias']:+.3f}, with a simulation error of "
                f"{row['effect_bias_se']:.3f}."
            )
    return messages


def table(scores):
    """The manual's table, in Markdown."""
    lines = [
        "| | Design, with trials or items in each condition | Effect covered | Bias (SE) | μ covered | Bias "
        "| `sd_mu` covered | Bias | Warned | Refused |",
        "|--:|---|" + "--:|" * 8,
    ]
    for cell, row in scores.items():
        entries = [CELLS.index(cell) + 1, cell.name]
        for quantity in SCORED:
            error = f" ({row['effect_bias_se']:.2f})" if quantity == "effect" else ""
            entries.append(f"{row[f'{quantity}_covered'] / row['studies']:.0%}")
            entries.append(f"{row[f'{quantity}_bias']:+z.2f}{error}")
        lines.append("| " + " | ".join(map(str, [*entries, row["warned"], row["refused"]])) + " |")
    total = pd.DataFrame(scores.values()).sum()
    coverage = " | ".join(f"{total[f'{quantity}_covered'] / total['studies']:.1%} |" for quantity in SCORED)
    counts = f"{total['warned']:.0f} | {total['refused']:.0f}"
    lines.append(f"| | All {total['studies']:,.0f} studies | {coverage} | {counts} |")
    return "\n".join(lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    numbers = range(1, len(CELLS) + 1)
    parser.add_argument("--studies", type=int, default=100, help="studies in each cell")
    parser.add_argument("--jobs", type=int, default=1, help="processes, of one thread each")
    parser.add_argument("--cells", type=int, nargs="+", choices=numbers, default=numbers, metavar="NUMBER")
    parser.add_argument("--record", type=Path, help="a file with one line of JSON for each finished study")
    options = parser.parse_args()
    cells = [CELLS[number - 1] for number in sorted(set(options.cells))]
    studies = run_studies(cells, options.studies, options.jobs, options.record)
    scores = {cell: score(cell, [study for study in studies if study["cell"] == cell.name]) for cell in cells}
    print(table(scores))
    print(f"\nThe fits took {sum(study['seconds'] for study in studies) / 60:.1f} minutes of CPU time.")
    said = Counter(text[:100] for study in studies for text in [study["refused"], *study["warnings"]] if text)
    for text, count in said.most_common(5):
        print(f"Said in {count} of the studies: {text}")
    missed = failures(scores)
    print("\n".join(f"FAILED. {message}" for message in missed) or "Every criterion is met.")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
