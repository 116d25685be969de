"""A fit put into tables."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from sdtlab.lineups.counts import summed_totals
from sdtlab.lineups.data import TARGETS
from sdtlab.lineups.fitting import text
from sdtlab.lineups.fitting.fitted import Fitted
from sdtlab.lineups.fitting.hypotheses import RatioTest
from sdtlab.lineups.fitting.keeping import kept
from sdtlab.lineups.models.building import LineupModel
from sdtlab.lineups.models.layout import RESPONSE_NAMES
from sdtlab.results import GroupResult, Table


def group_result(conditions: Sequence[Mapping[str, str]], fitted: Fitted) -> GroupResult:
    """The result of one group or of joint conditions, or why there is no fit."""
    group = conditions[0] if len(conditions) == 1 else {}
    totals = summed_totals(fitted.conditions.values())
    if reason := text.why_no_fit(fitted):
        return GroupResult(
            group=group, summary=[f"No fit is given. {reason}"], totals=totals, warnings=[reason]
        )
    tables = {"responses": _responses(fitted), "levels": levels_table(fitted.built)}
    if fitted.tests:
        tables = {"tests": tests_table(fitted.tests, bool(fitted.people))} | tables
    if len(fitted.ranking) > 1:
        tables = {"rules": _rules(fitted)} | tables
    return GroupResult(
        group=group,
        summary=list(text.summary(fitted)),
        estimates=fitted.estimates,
        totals=totals,
        fit={"rule": text.rule_of_each(fitted.built), **fitted.goodness},
        tables=tables,
        warnings=text.warnings(fitted),
        fitted=kept(fitted, conditions),
    )


def _responses(fitted: Fitted) -> Table:
    built = fitted.built
    tables = list(fitted.conditions.values())
    blocks, cells = zip(*built.cells, strict=True)
    labels = list(fitted.conditions)
    columns: dict[str, object] = (
        {"condition": [labels[b.condition] for b in blocks]} if len(labels) > 1 else {}
    )
    if built.is_mixed:
        columns["rule"] = [built.rules[block.condition].name for block in blocks]
    strata = [tables[b.condition].strata[b.stratum] for b in blocks]
    columns["size"] = [stratum.size for stratum in strata]
    if any(stratum.position for stratum in strata):
        columns["position"] = [stratum.position or math.nan for stratum in strata]
    columns |= {
        "target": [TARGETS[block.target] for block in blocks],
        "response": [RESPONSE_NAMES[cell.response] for cell in cells],
        "confidence": [cell.confidence for cell in cells],
        "observed": built.counts,
        "expected": fitted.fit.expected,
    }
    return Table("Observed and expected responses", pd.DataFrame(columns))


def tests_table(tests: Sequence[RatioTest], resampled: bool) -> Table:
    frame = pd.DataFrame(tests).rename(columns={"g2": "g2_difference"})
    return Table("Likelihood-ratio tests", frame if resampled else frame.drop(columns="p_is_bound"))


def levels_table(built: LineupModel) -> Table:
    """The levels of confidence that were used, and the criterion for a pick at each."""
    labels = next(iter(built.conditions.values())).labels
    used = sorted({int(level) for scale in built.scales for part in scale for level in part})
    criteria = {int(level): f"c{k + 1}" for k, level in enumerate(built.scales[0].picks)}
    columns = {"confidence": [labels[k] for k in used], "criterion": [criteria.get(k, "") for k in used]}
    return Table(
        "Confidence levels, and the criterion for a pick at each", pd.DataFrame(columns), shown=False
    )


def _rules(fitted: Fitted) -> Table:
    statistics = [
        c.goodness if c.fit.converged else dict.fromkeys(c.goodness, math.nan) for c in fitted.ranking
    ]
    aic, bic = (np.array([each[name] for each in statistics]) for name in ("aic", "bic"))
    columns = {
        "rule": [candidate.built.rule.name for candidate in fitted.ranking],
        "parameters": [each["parameters"] for each in statistics],
        "g2": [each["g2"] for each in statistics],
        "df": [each["df"] for each in statistics],
        "p": [math.nan if fitted.people else each["p"] for each in statistics],
        "aic": aic,
        "aic_difference": np.round(aic - np.nanmin(aic), 4),
        "bic": bic,
        "bic_difference": np.round(bic - np.nanmin(bic), 4),
    }
    return Table("Rules, from lowest AIC to highest", pd.DataFrame(columns))
