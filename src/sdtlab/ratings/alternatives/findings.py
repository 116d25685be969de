"""The findings of a fit to choices among m alternatives: the engine's, with a check and sentences."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sdtlab.inference.fit import predictive
from sdtlab.inference.fit.estimation import Estimation
from sdtlab.ratings.alternatives import text
from sdtlab.ratings.alternatives.model import ChoiceModel
from sdtlab.results import GroupResult, Table


def choice_findings(model: ChoiceModel, estimation: Estimation, seed: int, jobs: int) -> GroupResult:
    findings = estimation.findings(jobs)
    level = estimation.summary.level
    check = predictive.check(model.family, model.likelihood, estimation.summary, [seed, 1])
    fit = findings.fit
    if estimation.posterior:
        fit = {"g2": check.g2, "p": check.p, "people_misfit": check.misfits}
    sentences = text.summary(model, findings, level)
    warnings = list(findings.warnings)
    if text.can_be_tested(model) and (estimation.posterior or fit.get("df", 0) > 0):
        misfits = fit.get("people_misfit", fit["p"] < 0.05)
        sentence, is_poor = predictive.verdict(misfits, model.people, bool(estimation.posterior))
        sentences.append(sentence)
        if is_poor:
            warnings.append(text.misfit_remedy(model))
    rows = model.data.rows
    right = int(rows["count"][rows["correct"]].sum())
    if estimation.posterior and right == rows["count"].sum():
        warnings.append(text.NO_ERRORS)
    counts = Table("Observed and expected choices", _counts(model, check.by_member, level), shown=False)
    return replace(
        findings,
        summary=sentences,
        totals={"wrong": int(rows["count"].sum()) - right, "correct": right},
        fit=fit,
        tables={**findings.tables, "choices": counts},
        warnings=warnings,
    )


def _counts(model: ChoiceModel, counts: predictive.Replicated, level: float) -> pd.DataFrame:
    """Each person's choices beside the fit's, with the limits that hold repeats of the study."""
    member = model.design.cases.member
    people = pd.DataFrame({"participant": member.labels if member else [""]})
    lower, upper = np.quantile(counts.replicated, [(1 - level) / 2, (1 + level) / 2], axis=0)
    return people.merge(model.readout.cells, how="cross").assign(
        observed=counts.observed.ravel().astype(int),
        expected=counts.fitted.ravel(),
        lower=lower.ravel(),
        upper=upper.ravel(),
    )
