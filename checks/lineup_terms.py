"""How often the main effects and interactions of `lineups compare` are rejected when they are absent.

    python checks/lineup_terms.py [STUDIES [DESIGN ...]]

Each term should be rejected in 3.5% to 6.5% of 2,000 studies, on every measure, at p ≤ 0.05.
"""

import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from sdtlab.lineups.counts import ABSENT, FILLER, PRESENT, REJECT, SUSPECT, Counts, Stratum
from sdtlab.lineups.measures.bootstrap import Settings, bootstrap_measures
from sdtlab.lineups.measures.conditions import Condition
from sdtlab.lineups.measures.differences.factorial import Factorial
from sdtlab.lineups.measures.differences.scores import all_scores
from sdtlab.lineups.measures.samples import Sample
from sdtlab.lineups.rules.probabilities import response_probabilities

RESAMPLES = 400
POPULATION = 5000  # people, from whom each study recruits
FACTORS = Factorial({"a": ["1", "2"], "b": ["1", "2", "3"]})
A, B = np.indices((2, 3)).reshape(2, -1)
# The scale on which two effects must add for a measure to have no interaction, and its inverse.
ADDITIVE = {
    ("pauc", "choosing_rate"): (lambda hits: hits, lambda sums: sums),
    ("dprime",): (ndtri, ndtr),
    ("cac",): (np.log, np.exp),
}


@dataclass(frozen=True)
class Design:
    """``lineups`` are in each cell: in all or, if there are ``people`` in each group, for each person."""

    lineups: tuple[int, ...]
    people: tuple[int, ...] = ()
    designated: bool = False
    levels: int = 3
    with_both_effects: bool = False


DESIGNS = {
    "unbalanced": Design((150, 600, 300, 500, 200, 900), levels=4, with_both_effects=True),
    "designated": Design((500, 1200, 600, 1000, 500, 1500), designated=True),
    "within": Design((12, 12, 20, 8, 16, 12), people=(24,)),
    "mixed": Design((16,) * 6, people=(15, 35), with_both_effects=True),
}


def chances(design, mu, shift):
    """By person, cell, target, response and confidence, under the max rule."""
    criteria = np.linspace(1.4, 2.3, design.levels) + shift[..., None]
    table = np.zeros((*mu.shape, 3, 3, design.levels + 1))
    for target, mean in (PRESENT, mu), (ABSENT, 0 * mu):
        suspect, filler, reject = response_probabilities("max", 6, criteria, mu=mean)
        if target == ABSENT and not design.designated:
            suspect, filler = 0, suspect + filler
        table[..., target, SUSPECT, :-1] = suspect
        table[..., target, FILLER, :-1] = filler
        table[..., target, REJECT, -1] = reject
    return table


def witnesses(design, mu, shift, rng):
    """People differ in memory and caution, and in how each factor moves them."""
    if not design.people:
        return chances(design, mu[None], shift[None])
    own = []
    for sd in 0.5, 0.25:
        person, by_a, by_b = (rng.normal(0, sd, (POPULATION, k)) for k in (1, 2, 3))
        own.append(person + 0.5 * by_a[:, A] + 0.5 * by_b[:, B])
    table = chances(design, mu + own[0], shift + own[1])
    # Cells that should be equal are made exactly so on average, in this finite population too.
    same = (mu[:, None] == mu) & (shift[:, None] == shift)
    means = table.mean(axis=0)
    table *= np.tensordot(same / same.sum(axis=1), means, 1) / np.maximum(means, 1e-300)
    return table


def with_hit_rates(table, hit_rates):
    """Correct IDs are scaled alike at every confidence, in exchange for rejections."""
    table = table.copy()
    hits = table[:, :, PRESENT, SUSPECT]
    before = hits.sum(axis=-1)
    hits *= (hit_rates / before.mean(axis=0))[:, None]
    table[:, :, PRESENT, REJECT, -1] += before - hits.sum(axis=-1)
    return table


def populations(design, rng):
    """What is present, the population, and the terms and measures that are then null."""
    flat = np.zeros(6)
    yield "nothing", (null := witnesses(design, 1.8 + flat, flat, rng)), ["a", "b", "a:b"], None
    yield "a", witnesses(design, 1.5 + 0.6 * A, 0.15 * A, rng), ["b", "a:b"], None
    yield "b", witnesses(design, 1.5 + 0.3 * B, 0.1 * B, rng), ["a", "a:b"], None
    highest = null[:, :, PRESENT, SUSPECT].sum(axis=-1).mean()
    for measures, (link, inverse) in ADDITIVE.items() if design.with_both_effects else ():
        step = link(highest) - link(0.85 * highest)
        yield "a and b", with_hit_rates(null, inverse(link(highest) - step * (A + B / 2))), ["a:b"], measures


def study(design, table, rng):
    """The conditions of one simulated study, as `compare` counts them."""
    recruits = [rng.integers(len(table), size=size) for size in design.people or (1,)]
    labels = tuple(map(str, range(design.levels)))
    conditions = []
    for cell, group in enumerate(FACTORS.cells()):
        arm = A[cell] if len(recruits) > 1 else 0
        own = table[recruits[arm], cell].reshape(len(recruits[arm]), 3, -1)[:, :2]
        drawn = np.zeros((len(own), 3, own.shape[-1]))
        drawn[:, :2] = rng.multinomial(design.lineups[cell] // 2, own / own.sum(axis=-1, keepdims=True))
        cells = drawn.sum(axis=0).reshape(1, 3, 3, -1)
        counts = Counts((Stratum(6, design.designated),), labels, cells, np.zeros((1, 3, 7)))
        by_person = drawn.reshape(len(own), -1)[:, cells.ravel() > 0] if design.people else None
        people = 1000 * arm + np.arange(len(own)) if design.people else None
        conditions.append(Condition(group, Sample(counts, by_person, frozenset({REJECT})), None, {}, people))
    return conditions


def rejections(design, table, terms, measures, studies, rng):
    hypotheses = {term: FACTORS.hypothesis(FACTORS.terms[term]) for term in terms}
    rows = []
    for seed in range(studies):
        measured = bootstrap_measures(
            study(design, table, rng), Settings(0.5, None, RESAMPLES, 0.95, seed, 1)
        )
        for name, scores in all_scores(measured).items():
            kind = name.partition("[")[0]
            if scores and (measures is None or kind in measures):
                parameter = name if name == kind else "cac[level]"
                rows += [(term, parameter, scores.test(own).p <= 0.05) for term, own in hypotheses.items()]
    tests = pd.DataFrame(rows, columns=["term", "parameter", "rejected"]).groupby(["term", "parameter"])
    return tests["rejected"].mean()[tests.size() > studies / 2]  # a sparse level of the CAC is seldom tested


def main(studies=2000, *names):
    missed = False
    for name in names or DESIGNS:
        design = DESIGNS[name]
        rng = np.random.default_rng(list(DESIGNS).index(name))
        for present, *null in populations(design, rng):
            rates = rejections(design, *null, int(studies), rng)
            for term, own in rates.groupby("term"):
                figures = "  ".join(f"{parameter} {rate:.2%}" for (_, parameter), rate in own.items())
                print(f"{name:<11} with {present:<8} {term:<4} {figures}", flush=True)
            missed |= not rates.between(0.035, 0.065).all()
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
