"""A fit put into tables and plain words."""

import math
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from sdtlab.inference.wording import p_or_bound
from sdtlab.lineups.counts import ABSENT, PRESENT, REJECT, summed_totals
from sdtlab.lineups.data import TARGETS
from sdtlab.lineups.fitting.building import LineupModel
from sdtlab.lineups.fitting.fitted import Fitted, is_sparse
from sdtlab.lineups.fitting.layout import RESPONSE_NAMES
from sdtlab.lineups.fitting.options import is_biased
from sdtlab.results import GroupResult, Table
from sdtlab.results.wording import MISSING, interval, number, p_words

UNRATED = (
    "Some responses have no confidence. The estimates take it to be missing by chance, and the intervals and "
    "tests also allow that those were the weaker responses."
)
_FEW_PEOPLE = 10
_POOR_FIT = 0.01


def group_result(group: Mapping[str, str], fitted: Fitted) -> GroupResult:
    """Everything found for one group, or why nothing could be."""
    totals = summed_totals(fitted.conditions.values())
    if reason := _obstacle(fitted):
        return GroupResult(
            group=group, summary=[f"No fit is given. {reason}"], totals=totals, warnings=[reason]
        )
    tables = {"responses": _responses(fitted), "levels": levels_table(fitted.built)}
    if fitted.tests:
        frame = pd.DataFrame(fitted.tests).rename(columns={"g2": "rise in G²"})
        frame = frame if fitted.people else frame.drop(columns="p_is_bound")
        tables = {"tests": Table("Likelihood-ratio tests", frame)} | tables
    if len(fitted.ranking) > 1:
        tables = {"rules": _rules(fitted)} | tables
    return GroupResult(
        group=group,
        summary=list(_summary(fitted)),
        estimates=fitted.estimates,
        totals=totals,
        fit={"rule": fitted.built.rule.name, **fitted.goodness},
        tables=tables,
        warnings=[*_estimate_warnings(fitted), *_misfit_warnings(fitted), *_sampling_warnings(fitted)],
    )


def _obstacle(fitted: Fitted) -> str | None:
    cells = sum(counts.cells.sum(axis=(0, 3)) for counts in fitted.conditions.values())
    assert isinstance(cells, np.ndarray)
    if not cells[:, :REJECT].any():
        return "Nobody picked anyone, so the counts say nothing about memory. Check --reject."
    if not cells[PRESENT].any():
        return "No lineup held the culprit, so nothing shows memory. Check --present and --by."
    if not fitted.fit.converged:
        return (
            "The fit did not converge: the model may make an observed response impossible. "
            f"Free any parameter that is fixed.{_merge_levels(fitted)}"
        )
    return None


def _merge_levels(fitted: Fitted) -> str:
    """The advice to use --bins, where there are levels that it could merge."""
    has_levels = any(len(scale.criteria) > 1 for scale in fitted.built.scales)
    return " Merge levels with --bins." if has_levels else ""


def _responses(fitted: Fitted) -> Table:
    built, tables = fitted.built, list(fitted.conditions.values())
    blocks, cells = zip(*built.cells, strict=True)
    labels = list(fitted.conditions)
    columns: dict[str, object] = (
        {"condition": [labels[b.condition] for b in blocks]} if len(labels) > 1 else {}
    )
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
    found = [c.goodness if c.fit.converged else dict.fromkeys(c.goodness, math.nan) for c in fitted.ranking]
    aic, bic = (np.array([each[name] for each in found]) for name in ("aic", "bic"))
    columns = {
        "rule": [candidate.built.rule.name for candidate in fitted.ranking],
        "parameters": [each["parameters"] for each in found],
        "G²": [each["g2"] for each in found],
        "df": [each["df"] for each in found],
        "p": [math.nan if fitted.people else each["p"] for each in found],
        "AIC": aic,
        "ΔAIC": np.round(aic - np.nanmin(aic), 4),
        "BIC": bic,
        "ΔBIC": np.round(bic - np.nanmin(bic), 4),
    }
    return Table("Rules, from lowest AIC to highest", pd.DataFrame(columns))


def _summary(fitted: Fitted) -> Iterator[str]:
    built = fitted.built
    if len(fitted.ranking) > 1:
        yield _verdict(fitted)
    kind = "mu" if built.rule.uses_confidence else "dP"
    what = (
        "the culprit's mean memory signal, in standard deviations above a filler's,"
        if kind == "mu"
        else "the chance of detecting the culprit"
    )
    yield f"Under the {built.rule.name} rule, {what} is {_values(fitted, kind)}."
    if "innocent_mu" in built.kinds:
        yield (
            "The innocent suspect was not taken to be like a filler: that suspect's mean signal is "
            f"{_values(fitted, 'innocent_mu')}."
        )
    if any(criteria.size for criteria in built.criteria_sets):
        yield "Each lineup size has its own criteria, and the sizes share the memory signals."
    yield _goodness_sentence(fitted)
    for test in fitted.tests:
        p = p_or_bound(test.p, test.p_is_bound)
        yield f"Test of {test.hypothesis}: G² rises by {number(test.g2)} on {test.df} df, {p}."
    if len(fitted.if_weaker):
        yield UNRATED
    if fitted.plan.variance is None and kind == "mu" and "sigma" not in built.structure.free:
        yield "There are too few kinds of response to estimate sigma, so equal variance was assumed."


def _values(fitted: Fitted, kind: str) -> str:
    """One parameter's estimate and interval, in each condition that has its own."""
    words = []
    for name in (q.name for q in fitted.built.quantities if q.kind == kind):
        found, label = fitted.estimates[name], name[len(kind) + 1 : -1]
        value = interval(found, fitted.plan.level)
        if math.isnan(found.estimate):
            value = "not identified" + ("" if math.isnan(found.lower) else value.removeprefix(MISSING))
        words.append(f"{value} for {label}" if label else value)
    return "; ".join(words)


def _verdict(fitted: Fitted) -> str:
    best, *rest = (candidate for candidate in fitted.ranking if candidate.fit.converged)
    if not rest:
        return f"Of {len(fitted.ranking)} rules, only {best.built.rule.name} converged."
    lead = f"Of {len(rest) + 1} rules, {best.built.rule.name} has the lowest AIC"
    if close := [rival.built.rule.name for rival in rest if not fitted.is_clearly_worse(rival)]:
        return f"{lead}, but these data do not tell it from {' or '.join(close)}."
    return f"{lead}, {rest[0].goodness['aic'] - best.goodness['aic']:.1f} below the next."


def _goodness_sentence(fitted: Fitted) -> str:
    found, chi2 = fitted.goodness, fitted.plan.objective == "chi2"
    if found["df"] < 1:
        return "The model has as many parameters as the counts can bear, so its fit cannot be tested."
    statistic = f"{'χ²' if chi2 else 'G²'} = {number(found['chi2' if chi2 else 'g2'])} on {found['df']} df"
    if fitted.people:
        return f"Its misfit is {statistic}, which has no p-value because each person saw several lineups."
    if is_sparse(fitted.fit):
        return (
            f"Its misfit is {statistic}, which has no p-value because many cells expect under one response."
        )
    return f"Its misfit is {statistic}, {p_words(found['p'])}."


def _estimate_warnings(fitted: Fitted) -> Iterator[str]:
    built, fit, estimates = fitted.built, fitted.fit, fitted.estimates
    identified = fit.identifies(built.weights)
    if loose := [q.name for q, known in zip(built.quantities, identified, strict=True) if not known]:
        yield (
            f"These data do not identify {', '.join(loose)}: other values fit as well, so none is given. "
            "Set a parameter with --fix."
        )
        if not built.rule.uses_confidence and all(
            s.size == 1 for c in fitted.conditions.values() for s in c.strata
        ):
            yield "Showups give two rates, too few for dP, dA and g. Fix one, as with --fix dA=0."
    at_bound = [
        (name, kind) for name, kind, on in zip(fit.model.names, built.kinds, fit.on_bound, strict=True) if on
    ]
    if gaps := [name for name, kind in at_bound if "-" in kind]:
        yield (
            f"Criteria coincide or are at their limit ({', '.join(gaps)}) where a level was not used. "
            "Merge levels with --bins."
        )
    for name, kind in at_bound:
        if "-" not in kind:
            shown = name.replace("shared_variance", "shared_sd").replace("own_variance", "sigma")
            yield f"{shown} is at the limit of its range. Read its interval, or set it with --fix."
    for q in built.quantities:
        if math.isinf(estimates[q.name].lower) or math.isinf(estimates[q.name].upper):
            yield f"These data do not bound {q.name} on one side. Collect more lineups, or set it with --fix."
    for candidate in fitted.ranking[1:]:
        if not candidate.fit.converged:
            name = candidate.built.rule.name
            yield f"The {name} rule did not converge, so it is not ranked.{_merge_levels(fitted)}"


def _misfit_warnings(fitted: Fitted) -> Iterator[str]:
    built, tables = fitted.built, fitted.conditions.values()
    if fitted.goodness["p"] < _POOR_FIT:
        yield (
            f"The model does not fit these counts ({p_words(fitted.goodness['p'])}), so its estimates and "
            "intervals are only a rough summary. Compare rules with --rule all, free what is constrained, "
            "or split unlike lineups with --by."
        )
    as_filler = built.rule.uses_confidence and "innocent_mu" not in built.kinds
    if as_filler and any(is_biased(counts, built.rule.name) for counts in tables):
        yield "The innocent suspect is clearly unlike the fillers. Use --innocent-distribution shifted."
    if fitted.goodness["df"] > 0 and is_sparse(fitted.fit):
        yield f"Many cells expect under one response, so the fit is not tested.{_merge_levels(fitted)}"
    if not all(counts.trials[:, ABSENT].any() for counts in tables):
        yield "Without target-absent lineups the criteria rest on filler picks alone. Check --present."


def _sampling_warnings(fitted: Fitted) -> Iterator[str]:
    if fitted.people and fitted.people.fewest < _FEW_PEOPLE:
        yield "With so few participants the intervals and tests are rough. Test more people."
    if fitted.people and len(fitted.ranking) > 1:
        yield (
            "AIC and BIC count every lineup as independent, so with several for each person they overstate "
            "the differences between rules. The summary's verdict comes from resampled participants."
        )
    if fitted.resamples and (failed := int((~fitted.refits.converged).sum())) > 0.01 * fitted.resamples:
        yield f"{failed} bootstrap fits did not converge, so intervals are rough.{_merge_levels(fitted)}"
    if 0 < fitted.resamples < (enough := round(10 / (1 - fitted.plan.level))):
        yield f"So few resamples cannot find the intervals' ends. Set --bootstrap to {enough:,} or more."
