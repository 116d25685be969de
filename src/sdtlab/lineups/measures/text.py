"""A description in words. A comparison shares its meanings, warnings, assumptions and methods."""

from collections.abc import Iterator, Sequence

import numpy as np

from sdtlab.lineups.counts import FILLER, REJECT, SUSPECT
from sdtlab.lineups.data import LineupData
from sdtlab.lineups.measures.bootstrap import Measured, Settings
from sdtlab.lineups.measures.conditions import FEWEST_PEOPLE, Condition, people_in, stated_probability
from sdtlab.lineups.measures.samples import FEW
from sdtlab.lineups.measures.sparse import false_ids_seen
from sdtlab.lineups.unrated import is_partly_rated
from sdtlab.results import Estimate
from sdtlab.results.references import BREWER, HESTERBERG, MICKES, SMITH
from sdtlab.results.wording import interval, number, percent

TO_GENERALISE = (
    f"To generalise to others, each group needs {FEWEST_PEOPLE} or more participants, who are then resampled "
    "by default."
)
MEANINGS = {
    "hit_rate": "guilty suspects identified (H)",
    "false_id_rate": "innocent suspects identified (F)",
    "filler_rate_present": "filler picks, culprit present",
    "filler_rate_absent": "filler picks, culprit absent",
    "reject_rate_present": "rejections, culprit present",
    "reject_rate_absent": "rejections, culprit absent",
    "suspect_rate": "lineups that ended in a suspect ID",
    "filler_rate": "lineups that ended in a filler pick",
    "reject_rate": "lineups that ended in a rejection",
    "choosing_rate": "lineups that ended in a pick; the targets weigh equally",
    "choosing_rate_absent": "picks, culprit absent; lower is more cautious",
    "dprime": "d′, z(H) - z(F)",
    "criterion": "c, -(z(H) + z(F))/2; more fillers raise it too",
    "diagnosticity": "H / F",
    "pauc": "area under the ROC, up to pauc_limit",
    "pauc_limit": "false-ID rate at which the area stops",
    "pauc_own": "area up to this group's own F",
    "full_auc": "area under the full ROC; 0.5 is chance",
    "dpp": "deviation from perfect performance",
    "ppg": "probability of guilt after a suspect ID",
    "ppg_filler": "the same after a filler pick",
    "ppg_reject": "the same after a rejection",
    "information_gain": "ppg minus the base rate",
    "eig": "expected information gain, in bits",
    "eig_confidence": "the same with confidence, less what noise adds",
    "calibration": "C of suspect IDs; 0 is perfect",
    "over_under": "their confidence minus their accuracy",
    "andi": "how well confidence sorts right from wrong",
    "zroc_slope": "least-squares slope of the zROC",
    "zroc_intercept": "its intercept",
}
_RESPONSES = {SUSPECT: "suspect IDs", FILLER: "filler picks", REJECT: "rejections"}


def description(estimates: dict[str, Estimate], settings: Settings) -> Iterator[str]:
    """The summary of one condition."""

    def said(name: str, as_percent: bool = False) -> str:
        return interval(estimates[name], settings.level, as_percent=as_percent)

    if "suspect_rate" in estimates:
        fillers, nobody = (percent(estimates[name].estimate) for name in ("filler_rate", "reject_rate"))
        yield (
            f"Witnesses picked the suspect in {said('suspect_rate', True)} of lineups, a filler in {fillers} "
            f"and nobody in {nobody}."
        )
        yield (
            "Guilt is unknown, so accuracy cannot be counted. `lineups base-rate` estimates it with a model."
        )
    elif "dprime" not in estimates:
        name, kind = ("hit_rate", "guilty") if "hit_rate" in estimates else ("false_id_rate", "innocent")
        yield f"Witnesses identified {said(name, True)} of {kind} suspects."
    else:
        yield (
            f"Witnesses identified {said('hit_rate', True)} of guilty suspects and "
            f"{said('false_id_rate', True)} of innocent ones."
        )
        limit = estimates["pauc_limit"].estimate
        area = ""
        if "pauc" in estimates:
            area = f" The partial AUC is {said('pauc')}, up to a false-ID rate of {number(limit)}."
        yield f"They picked somebody in {said('choosing_rate_absent', True)} of lineups without the culprit."
        yield f"d′ is {said('dprime')}.{area}"
        yield (
            f"If {100 * settings.guilty_share:g}% of suspects are guilty, then {said('ppg', True)} of "
            "identified suspects are."
        )


def sample_warnings(measured: Measured, repeated: bool) -> Iterator[str]:
    """What limits any measure of one condition, in which somebody may have seen ``repeated`` lineups."""
    if repeated and measured.people is None:
        yield (
            "Lineups were resampled although some people saw several, so the intervals describe these people "
            f"alone. {TO_GENERALISE}"
        )
    if measured.people and measured.people < FEW:
        yield f"With only {measured.people} participants the intervals may be too narrow. Test more people."
    yield from _lost_confidence(measured.condition)


def warnings(measured: Measured, repeated: bool) -> Iterator[str]:
    """What a reader must know about the description of one condition."""
    counts = measured.condition.counts
    yield from sample_warnings(measured, repeated)
    if not counts.guilt_known:
        return
    if not counts.has_both_targets:
        yield (
            "Only rates are given: every other measure needs both target-present and target-absent lineups. "
            "Check --present, --keep and --by."
        )
        return
    yield from _few_responses(measured)
    if np.isnan(measured.values["pauc"]) and measured.values["pauc_limit"] > 0:
        yield (
            "There is no partial AUC, because even the surest IDs have a false-ID rate far beyond the one at "
            "which the area stops. Use more levels of confidence if there are any, or lineups fit."
        )
    if measured.values["pauc_limit"] == 0 < measured.values["false_id_rate"]:
        yield (
            "There is no partial AUC, because it shares its limit with a group in which no innocent suspect "
            "was identified. Leave that group out with --drop, or use d′ or the full AUC."
        )


def _lost_confidence(condition: Condition) -> Iterator[str]:
    sample = condition.sample
    cells = sample.counts.cells.sum(axis=(0, 1))
    if ignored := [name for r, name in _RESPONSES.items() if r in sample.ignored and cells[r, :-1].any()]:
        yield (
            f"Confidence is ignored for {' and '.join(ignored)}, because too few of those that they are set "
            "against have one. Every rated response would otherwise seem right, or wrong."
        )
    partly_rated = [r for r in np.flatnonzero(is_partly_rated(cells)) if r not in sample.ignored]
    if partly_rated:
        yield (
            f"Responses without a confidence ({cells[partly_rated, -1].sum():,.0f}) were shared among the "
            "levels as the rated ones of their kind are. Intervals and tests also allow that they were the "
            "weaker ones."
        )


def _few_responses(measured: Measured) -> Iterator[str]:
    if {float(measured.values[rate]) for rate in ("hit_rate", "false_id_rate")} & {0, 1}:
        yield (
            "A rate is 0 or 1, so d′, c, diagnosticity and ppg use the log-linear correction, "
            "(count + 0.5)/(total + 1). More lineups would settle them."
        )
    if (seen := false_ids_seen(measured.condition)) == 0:
        yield (
            "No innocent suspect was identified, so the ROC has no width, and there is no partial AUC. "
            "Use d′ or the full AUC."
        )
    elif seen < FEW:
        yield (
            f"The false-ID rate rests on few responses ({seen:.0f}), so the partial AUC and its interval are "
            "rough. Prefer d′, or add target-absent lineups."
        )


def resample_warnings(settings: Settings, measured: Sequence[Measured]) -> Iterator[str]:
    """What is amiss with the resamples as a whole."""
    enough = int(np.ceil(10 / (1 - settings.level)))
    if 0 < settings.bootstrap < enough - 1:
        yield (
            f"So few resamples cannot find the ends of the intervals. Set --bootstrap to {enough:,} or more."
        )
    limits = [m.draws["pauc_limit"] for m in measured if "pauc_limit" in m.draws]
    if settings.limit and limits and settings.bootstrap:
        short = np.mean(limits[0] < np.float32(settings.limit))
        if short > (1 - settings.level) / 2:
            yield (
                f"In {short:.0%} of resamples an ROC ends before --limit, which pulls the partial AUC's "
                "interval towards 0. Choose a smaller limit, or leave it out."
            )


def rate_assumptions(conditions: Sequence[Condition]) -> list[str]:
    """What the rates and their intervals rest on."""
    said = []
    if all(c.people is None for c in conditions):
        said.append(
            "Lineups are independent. If a person saw several, the intervals are likely to be too narrow; "
            "name people with --participant."
        )
    if conditions[0].counts.guilt_known and any(
        not s.designated for c in conditions for s in c.counts.strata
    ):
        said.append(
            "Where no innocent suspect was designated the lineup is fair, so 1/n of target-absent picks are "
            "false IDs. If an innocent suspect would stand out, F is higher, and accuracy is lower than "
            "shown."
        )
    return said


def assumptions(conditions: Sequence[Condition], settings: Settings, data: LineupData) -> list[str]:
    """Each with the way that a breach moves the answer."""
    said = rate_assumptions(conditions)
    if not conditions[0].counts.guilt_known:
        return said
    said.append(
        "An ROC is straight between its points. True ROCs bow upwards, so areas are a little too small, and "
        "more so for a condition with fewer levels of confidence. A test of partial AUCs allows for that."
    )
    said.append(
        f"Suspects are guilty in {100 * settings.guilty_share:g}% of lineups (--base-rate). This affects "
        "only the probability of guilt, CAC, RAC, information and calibration. Where fewer are guilty, IDs "
        "are less often right."
    )
    is_rated = data.rows["confidence"].notna().to_numpy()
    if not data.labels and np.isnan(stated_probability(data))[is_rated].any():
        said.append(
            "For calibration the confidence scale is read as running evenly from 0% to 100%. If its lowest "
            "point meant more than 0%, overconfidence is greater than shown. ANDI does not depend on this."
        )
    return said


def methods(conditions: Sequence[Condition], settings: Settings) -> str:
    """How the measures and their intervals were found."""
    sentences = []
    if conditions[0].counts.guilt_known:
        sentences.append(
            "ROCs cumulate suspect IDs from the highest confidence down (Mickes et al., 2012). The partial "
            "AUC is the trapezoidal area up to a false-ID rate that no ROC falls short of. The full ROC "
            "(Smith et al., 2020) goes on through filler picks and then rejections, each from the least "
            f"sure. Accuracy was computed from rates at a base rate of {settings.base_rate:g}."
        )
    return " ".join([*sentences, *rate_methods(conditions, settings)])


def rate_methods(conditions: Sequence[Condition], settings: Settings) -> list[str]:
    """How the rates were counted and resampled."""
    sentences = []
    if any(not s.designated for c in conditions for s in c.counts.strata):
        sentences.append(
            "Without a designated innocent suspect, target-absent picks were divided by the lineup's size."
        )
    if any(is_partly_rated(c.counts.cells).any() for c in conditions):
        sentences.append(
            "Responses without a confidence were distributed as the rated ones of the same target and "
            "response, and intervals were extended by the change from placing them in the lowest two thirds "
            "or the lowest third of the levels."
        )
    if settings.bootstrap:
        sentences.append(
            f"Intervals are {100 * settings.level:g}% percentile intervals from {settings.bootstrap:,} "
            f"resamples of {_unit(conditions)}, widened to an analytic interval where a rate rests on fewer "
            f"than {FEW} responses."
        )
    return sentences


def references(conditions: Sequence[Condition]) -> list[str]:
    """The works that the methods draw on."""
    by_person = [HESTERBERG] if any(c.people is not None for c in conditions) else []
    return sorted([*by_person, *((BREWER, MICKES, SMITH) if conditions[0].counts.guilt_known else ())])


def _unit(conditions: Sequence[Condition]) -> str:
    if all(c.people is None for c in conditions):
        return "lineups within each size and target"
    paired = ", each with all their conditions" if people_in(conditions).are_paired else ""
    return f"participants{paired} (expanded for their number; Hesterberg, 2015)"
