"""Each person's own maximum-likelihood fit beside a group's, and the test of fit that sums them."""

from dataclasses import replace
from typing import Any

import numpy as np

from sdtlab import progress
from sdtlab.inference.fit.estimation import Estimation
from sdtlab.inference.fit.model import Model
from sdtlab.inference.fit.regression import Regression, regress
from sdtlab.inference.ml.aliases import aliases
from sdtlab.inference.ml.goodness import bootstrap_p, goodness_of_fit
from sdtlab.inference.parallel import run_tasks
from sdtlab.numerics.compiler import Floats, Integers
from sdtlab.results import Estimate

_MOST_NAMED = 10


def with_separate_people(
    estimation: Estimation, model: Model, band: Integers | None, sets: int, seed: int, jobs: int
) -> Estimation:
    """Add each person's own maximum-likelihood fit of a model, made without regard to the others.

    If that model merges the outcomes of the group's, ``band`` gives the new number of each.
    """
    cases = model.design.cases
    level = estimation.summary.level
    if not cases.member:
        return estimation
    person = cases.member.codes[cases.unit_of_row]
    rows_of = np.split(np.argsort(person, kind="stable"), np.cumsum(np.bincount(person))[:-1])
    expected = _expected_by_row(estimation, band)

    def fit_person(number: int, _: object) -> tuple[dict[str, Estimate], Regression, Floats]:
        regression = regress(model, rows_of[number])
        by_group = _in_cells(regression, expected[rows_of[number]])
        with progress.watch(None):
            summary, g2 = regression.refitted(sets, level, [seed, number], by_group=by_group)
        typical, profiled = summary.typical(), regression.profiled(level)
        return summary.named(typical) | aliases(profiled, typical, typical) | profiled, regression, g2

    people = run_tasks(fit_person, range(len(rows_of)), seed=seed, label="Fitting each person", jobs=jobs)
    estimates, regressions, g2 = zip(*people, strict=True)
    labels = cases.member.labels
    warnings = estimation.warnings
    if irregular := [label for label, own in zip(labels, regressions, strict=True) if own.warnings]:
        named = ", ".join(irregular if len(irregular) <= _MOST_NAMED else [*irregular[:_MOST_NAMED], "..."])
        warnings += (
            f"The separate fits of {len(irregular)} of {len(labels)} people are at a limit, not identified "
            f"or not converged ({named}), as happens when a possible response goes unused. What their "
            "counts leave open is withheld. Use --method bayes.",
        )
    return replace(
        estimation,
        participants=dict(zip(labels, estimates, strict=True)),
        fit=_separate_tests(regressions, np.array(g2)) | estimation.fit,
        warnings=warnings,
    )


def _separate_tests(people: tuple[Regression, ...], g2: Floats) -> dict[str, Any]:
    """The sum of people's tests of fit, from each one's fit and bootstrap G²."""
    fits = [goodness_of_fit(own.optimum) for own in people]
    tests: dict[str, Any] = {name: sum(fit[name] for fit in fits) for name in ("g2", "chi2", "df")}
    if all(own.is_saturated for own in people):
        tests["df"] = 0
    tests["people_misfit"] = sum(
        bootstrap_p(own, fit["df"]) < 0.05 for own, fit in zip(g2, fits, strict=True)
    )
    return tests | {"p": bootstrap_p(g2.sum(axis=0), tests["df"])}


def _expected_by_row(group: Estimation, band: Integers | None) -> Floats:
    """By row of the data and outcome, how the group's fit would share out that row's trials."""
    model = group.model
    whole = model.family.completed(model.likelihood)
    table = np.cumsum(whole.cells.outcome == 0) - 1
    outcome = whole.cells.outcome if band is None else band[whole.cells.outcome]
    eta = model.design.eta(group.summary.values[:1], np.arange(model.design.cases.units.stop))
    chances = np.zeros((table[-1] + 1, outcome.max() + 1))
    np.add.at(chances, (table, outcome), whole.probabilities(eta)[0])
    table_of_row = table[whole.cell_of_row[model.likelihood.cell_of_row]]
    return model.data.rows["count"].to_numpy()[:, None] * chances[table_of_row]


def _in_cells(regression: Regression, by_row: Floats) -> Floats:
    """Counts by a person's row and outcome, summed into the cells of that person's fit."""
    first = np.arange(len(regression.outcome)) - regression.outcome
    sums = np.zeros((len(first), by_row.shape[1]))
    np.add.at(sums, first[regression.cell_of_row], by_row)
    return sums[first, regression.outcome]
