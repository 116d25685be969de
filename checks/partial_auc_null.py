"""How often the partial-AUC test of `lineups compare` rejects when the conditions do not differ.

    python checks/partial_auc_null.py LINEUPS_FOLDER [STUDIES]

Both conditions are drawn from one real data set. The test should reject 4% to 6% of 5,000 studies.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from sdtlab import lineups
from sdtlab.inference.parallel import run_tasks
from sdtlab.lineups.bins import choose_bins
from sdtlab.lineups.measures.bootstrap import Settings, bootstrap_measures
from sdtlab.lineups.measures.conditions import people_in, prepare
from sdtlab.lineups.measures.differences.contrasts import between
from sdtlab.lineups.measures.p_values import p_value
from sdtlab.lineups.measures.partial_auc import partial_auc, resampled_slack, with_shared_limit
from sdtlab.lineups.measures.samples import Sample
from sdtlab.lineups.measures.values import roc_rates
from sdtlab.lineups.planning.population import draw_cells

RESAMPLES = 499
AKAN = {
    "present": "TargetPresence (1=absent, 2=present)=2",
    "reject": "AnswerCoded=Absent",
    "suspect": "AnswerCoded=TargetPick",
    "innocent": "AnswerCoded=InnocentPick",
    "size": "LineupSize",
    "participant": "SubjectNo",
    "confidence": "Confidence",
}


def two_samples(whole, rng):
    """Two new studies as large as the real one."""
    cells = draw_cells(whole.counts, round(whole.counts.trials.sum()), 2, rng)
    return [replace(whole, sample=Sample(replace(whole.counts, cells=one), None)) for one in cells]


def part(whole, by_person, people):
    cells = np.zeros_like(whole.counts.cells)
    cells[whole.counts.cells > 0] = by_person.sum(axis=0)
    sample = Sample(replace(whole.counts, cells=cells), by_person[:, by_person.any(axis=0)])
    return replace(whole, sample=sample, people=people)


def split_people(whole, rng):
    first = rng.permutation(len(whole.people)) % 2 == 0
    return [part(whole, whole.sample.by_person[half], whole.people[half]) for half in (first, ~first)]


def split_each_persons_lineups(whole, rng):
    first = rng.binomial(whole.sample.by_person.astype(int), 0.5).astype(float)
    return [part(whole, half, whole.people) for half in (first, whole.sample.by_person - first)]


def split_and_forget_people(whole, rng):
    return [replace(half, people=None) for half in split_people(whole, rng)]


def p_of_partial_auc(conditions, rng):
    """The test alone, without the other measures that `compare` takes from the same resamples."""
    curves = [
        roc_rates(c.sample.resample(weights, rng), c.sample.roc_points)
        for c, weights in zip(conditions, people_in(conditions).weights(RESAMPLES, rng), strict=True)
    ]
    people = min((len(c.people) for c in conditions if c.people is not None), default=None)
    observed = [np.array(roc_rates(c.sample.observed, c.sample.roc_points))[..., 0] for c in conditions]
    first, second = with_shared_limit(curves)
    differences = partial_auc(*first) - partial_auc(*second)
    return p_value(
        differences, people, resampled_slack(with_shared_limit(observed), [first, second], differences)
    )


def confirm_same_as_compare(conditions):
    measured = bootstrap_measures(conditions, Settings(0.5, None, RESAMPLES, 0.95, seed=0, jobs=1))
    (alone,) = run_tasks(p_of_partial_auc, [conditions], seed=(0, 0), label="Confirming")
    np.testing.assert_allclose(alone, between(*measured, "pauc").p)


def main(folder, studies=5000):
    fair = lineups.read(folder / "pywitness_trials.csv")
    designated = lineups.read(folder / "palmer.csv", scale=(5, 1))
    repeated = lineups.read(folder / "akan_e2.xlsx", **AKAN)
    cases = {
        "pyWitness's tutorial data: 11 levels, no designated innocent suspect": (fair, two_samples),
        "Palmer et al.: 24 IDs of a designated innocent suspect": (designated, two_samples),
        "Akan et al., 60 lineups a person: people split at random": (repeated, split_people),
        "The same: each person's lineups split at random, paired": (repeated, split_each_persons_lineups),
        "For contrast: people split at random, with --resample lineups": (repeated, split_and_forget_people),
    }
    missed, rng = False, np.random.default_rng(0)
    for name, (data, divide) in cases.items():
        (whole,) = prepare(data.groups(), choose_bins(data), None, None)
        confirm_same_as_compare(divide(whole, rng))
        rate = np.mean([p_of_partial_auc(divide(whole, rng), rng) <= 0.05 for _ in range(studies)])
        print(f"{rate:6.1%}  {name}", flush=True)
        missed |= divide is not split_and_forget_people and not 0.04 <= rate <= 0.06
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), *map(int, sys.argv[2:])))
