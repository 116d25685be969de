"""Score `lineups case` on real witnesses, leaving each paper out, and write the figures into the package.

    python checks/case_validation.py FACE_DATA

Witnesses who saw the same innocent face in target-absent lineups are a case with an innocent suspect, and
those who saw the same culprit are one with a guilty suspect. Every such set of one, two or three witnesses is
counted, and a face weighs as often as it was shown. The prior and the dependence are learned again without
the paper that is scored. Conditions have equal weight, and a factor of overstatement is averaged
geometrically.
"""

import sys
from itertools import combinations_with_replacement, product

import numpy as np
import pandas as pd
from scipy.special import comb

from sdtlab.lineups.base_rates import prior
from sdtlab.lineups.dependence import learned
from sdtlab.lineups.dependence.faces import FaceCounts, read_faces
from sdtlab.lineups.weighing.bases import counted, draws_for, from_experiments
from sdtlab.lineups.weighing.population import Population
from sdtlab.lineups.weighing.validation import ERROR_RATES, LEVEL, MOST_TESTED, TIPPETT

RESPONSES = 7
SUSPECT_IDS = slice(3)
ANY_SUSPECT_ID = np.eye(RESPONSES + 2)[[RESPONSES]]
LEAST_RESPONSES = 25  # of each kind in a case, for a condition's own ratio to be known
THRESHOLDS = 10 ** np.linspace(-2, 3, 101)


def every_case(witnesses: int) -> np.ndarray:
    sets = combinations_with_replacement(range(RESPONSES), witnesses)
    return np.array([np.bincount(responses, minlength=RESPONSES) for responses in sets])


def real_shares(counts: np.ndarray, cases: np.ndarray) -> np.ndarray:
    """How often different witnesses of one suspect gave each set of responses."""
    witnesses = cases[0].sum()
    counts = counts[counts.sum(axis=1) >= witnesses]
    shown = counts.sum(axis=1)
    shares = comb(counts[:, None], cases).prod(axis=-1) / comb(shown, witnesses)[:, None]
    return np.average(shares, axis=0, weights=shown)


def worth_of_ids(condition: FaceCounts, witnesses: int) -> float:
    """The real likelihood ratio of so many suspect IDs, at any confidence."""
    cases = every_case(witnesses)
    cases = cases[cases[:, SUSPECT_IDS].sum(axis=1) == witnesses]
    return real_shares(condition.guilty, cases).sum() / real_shares(condition.innocent, cases).sum()


def cllr(ratios: np.ndarray, guilty: np.ndarray, innocent: np.ndarray) -> float:
    return (guilty @ np.log2(1 + 1 / ratios) + innocent @ np.log2(1 + ratios)) / 2


def scored(condition: FaceCounts, population: Population, witnesses: int) -> tuple[dict, pd.DataFrame]:
    cases = every_case(witnesses)
    guilty = real_shares(condition.guilty, cases)
    innocent = real_shares(condition.innocent, cases)
    ratios, lower, upper = population.ratios(cases, LEVEL)
    multiplied = np.prod(population.ratios(np.eye(RESPONSES), LEVEL).estimate ** cases, axis=1)

    # A target-absent lineup is counted once for each face, but only one of them can be picked.
    absent = condition.innocent.sum(axis=0)
    common = np.minimum(condition.guilty.sum(axis=0), absent) >= LEAST_RESPONSES
    known = ~cases[:, ~common].any(axis=1) & (guilty > 0) & (innocent > 0)
    own = guilty[known] / innocent[known]

    worth = worth_of_ids(condition, witnesses)
    stated = population.ratios(np.array([[1], [witnesses]]) * ANY_SUSPECT_ID, LEVEL)
    scores = {
        "mean_if_innocent": innocent @ ratios,
        "product_mean_if_innocent": innocent @ multiplied,
        "cllr": cllr(ratios, guilty, innocent),
        "product_cllr": cllr(multiplied, guilty, innocent),
        "ids_stated": stated.estimate[1],
        "ids_worth": worth,
        "ids_overstated": stated.estimate[1] / worth,
        "product_ids_overstated": stated.estimate[0] ** witnesses / worth,
        "ids_below_range": float(worth < stated.lower[1]),
        "coverage": np.mean((lower[known] <= own) & (own <= upper[known])),
    }
    reached = ratios >= THRESHOLDS[:, None]
    tippett = pd.DataFrame({"ratio": THRESHOLDS, "guilty": reached @ guilty, "innocent": reached @ innocent})
    names = {"witnesses": witnesses, "paper": condition.paper, "condition": condition.label}
    return names | scores, tippett.assign(witnesses=witnesses)


def explanations(condition: FaceCounts, witnesses: int, face_papers: set[str]) -> dict[str, float]:
    """How far the IDs are overstated from two other bases, each with the paper left out of the dependence.

    The condition's own rates for one witness test the dependence alone. The other papers with face data show
    what is due to the papers that have none.
    """
    dependence = learned.shipped().without([condition.paper])
    draws = draws_for(witnesses)
    tables = np.array([condition.guilty.sum(axis=0), condition.innocent.sum(axis=0) / condition.size])
    without_faces = set(prior.shipped().conditions["paper"]) - face_papers
    alike = prior.shipped().without([condition.paper, *without_faces])
    populations = {
        "own_rates": counted(tables, condition.size, dependence, draws, is_designated=False),
        "face_papers": from_experiments(alike, dependence, draws, condition.size).population,
    }
    worth = worth_of_ids(condition, witnesses)
    return {
        f"{name}_ids_overstated": population.ratios(witnesses * ANY_SUSPECT_ID, LEVEL).estimate.item() / worth
        for name, population in populations.items()
    }


def measured(face_data: str) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The scores of each condition, their means, and the Tippett curves."""
    conditions, _ = read_faces(face_data)
    papers = {condition.paper for condition in conditions}
    assert papers <= set(prior.shipped().conditions["paper"]), "papers are left out by name"
    rows = []
    curves = []
    for condition, witnesses in product(conditions, range(1, MOST_TESTED + 1)):
        others = prior.shipped().without([condition.paper])
        dependence = learned.shipped().without([condition.paper])
        basis = from_experiments(others, dependence, draws_for(witnesses), condition.size)
        scores, tippett = scored(condition, basis.population, witnesses)
        rows.append(scores | explanations(condition, witnesses, papers))
        curves.append(tippett)
    each = pd.DataFrame(rows)
    by_witnesses = each.groupby("witnesses")
    summary = by_witnesses.mean(numeric_only=True)
    for name in each.filter(like="ids_overstated"):
        summary[name] = by_witnesses[name].agg(lambda factors: np.exp(np.log(factors).mean()))
    summary["least_ids_overstated"] = by_witnesses["ids_overstated"].min()
    summary["most_ids_overstated"] = by_witnesses["ids_overstated"].max()
    summary[["conditions", "papers"]] = by_witnesses[["condition", "paper"]].nunique()
    return each, summary, pd.concat(curves).groupby(["witnesses", "ratio"]).mean()


def main(face_data: str) -> None:
    each, summary, tippett = measured(face_data)
    print(each.drop(columns="paper").sort_values("witnesses", kind="stable").round(2).to_string(index=False))
    print(summary.round(3).T.to_string())
    summary.round(3).to_csv(ERROR_RATES, lineterminator="\n")
    tippett.to_csv(TIPPETT, float_format="%.4g", lineterminator="\n")

    def near(factors: pd.Series) -> pd.Series:
        return factors.loc[[2]].between(1 / 1.5, 1.5)

    targets = {
        "The mean ratio of innocent suspects is 0.85 to 1.15": summary["mean_if_innocent"].between(
            0.85, 1.15
        ),
        "Cllr is under the product's": (summary["cllr"] < summary["product_cllr"]).loc[2:],
        "Two IDs' mean ratio is within 1.5 times their mean worth": near(
            summary["ids_stated"] / summary["ids_worth"]
        ),
        "Two IDs are typically within 1.5 times their worth": near(summary["ids_overstated"]),
        "The 90% range holds a condition's ratio 85% of the time": summary["coverage"] >= 0.85,
    }
    for target, met in targets.items():
        print("met   " if met.all() else "MISSED", target)
    sys.exit(not all(met.all() for met in targets.values()))


if __name__ == "__main__":
    main(sys.argv[1])
