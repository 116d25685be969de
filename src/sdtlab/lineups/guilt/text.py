"""The probability of guilt, in words."""

import numpy as np

from sdtlab.lineups.guilt.counted_rates import Rates
from sdtlab.lineups.measures.text import TO_GENERALISE
from sdtlab.results import Estimate
from sdtlab.results.wording import interval, percent, rough_ratio

MEANINGS = {
    "ppg": "Share of identified suspects who are guilty, at the stated base rate",
    "information_gain": "How far an identification raises the probability of guilt",
    "diagnosticity": "How many times likelier an identification is when the suspect is guilty",
    "base_rate_needed": "Base rate at which the probability of guilt reaches the threshold",
    "hit_rate": "Share of guilty suspects who are identified",
    "false_id_rate": "Share of innocent suspects who are identified",
}
CAUTION = (
    "These are shares of many cases with the same base rate. None is the probability that a particular "
    "defendant is guilty, which depends on all the other evidence in the case."
)
ASSUMPTIONS = (
    "The two rates hold for the witnesses and lineups in question. Where an innocent suspect stands out "
    "more than in the study that gave the rates, the probability of guilt is lower than shown.",
    "The base rate is the share of guilty suspects before the lineup, in cases like these. It must not rest "
    "on the identification itself: counting that twice raises the probability of guilt.",
)
UNDESIGNATED = (
    "Where no innocent suspect was designated, 1/n of target-absent picks count as false identifications. "
    "That takes the lineup to be perfectly fair; if it is not, the probability of guilt is lower than shown."
)
METHODS = "The posterior probability of guilt was computed by Bayes' rule (Cohen et al., 2020, Eq. 1)."
METHODS_WITH_DATA = (
    " Intervals carry each counted rate's Jeffreys posterior through the rule. Where people saw several "
    "lineups, the counts were divided by the rate's design effect."
)
CONFIDENCE_IGNORED = (
    "Confidence is ignored, because too few of the correct IDs, or of the false ones, have one."
)
FEW_PEOPLE = f"A few people saw all these lineups, so the intervals describe them alone. {TO_GENERALISE}"
_CLEARLY = 0.975  # of the draws; stated rates are a single draw


def summary(
    estimates: dict[str, Estimate], base_rate: float | None, threshold: float, level: float
) -> list[str]:
    if np.isnan(estimates["diagnosticity"].estimate):
        return ["No suspect was identified, so these data say nothing about what an identification means."]
    shown = {name: interval(value, level, as_percent=True) for name, value in estimates.items()}
    said = [
        f"Witnesses identify {_rate(estimates['hit_rate'])} of guilty suspects and "
        f"{_rate(estimates['false_id_rate'])} of innocent ones, so an identification multiplies "
        f"the odds of guilt by {_ratio(estimates['diagnosticity'], level)}.",
        f"For {100 * threshold:g}% of identified suspects to be guilty, {shown['base_rate_needed']} "
        "of suspects must be guilty before the lineup is shown.",
    ]
    if base_rate is not None and not np.isnan(estimates["ppg"].estimate):
        lead = f"If {100 * base_rate:g}% of lineups hold the culprit"
        said.insert(0, f"{lead}, then {shown['ppg']} of identified suspects are guilty.")
    return said


def _ratio(ratio: Estimate, level: float) -> str:
    if not 0 < ratio.estimate < np.inf or ratio.lower == 0 or ratio.upper == np.inf:
        return interval(ratio, level)
    if np.isnan(ratio.lower):
        return f"{ratio.estimate:,.1f}" if ratio.estimate >= 1 else rough_ratio(ratio.estimate)
    limits = f"{rough_ratio(ratio.lower)} to {rough_ratio(ratio.upper)}"
    return f"{rough_ratio(ratio.estimate)} ({100 * level:g}% interval {limits})"


def _rate(rate: Estimate) -> str:
    """A stated rate, which has no interval, is repeated as it was given."""
    return f"{100 * rate.estimate:g}%" if np.isnan(rate.lower) else percent(rate.estimate)


def warnings(rates: Rates) -> list[str]:
    if rates.corrected:
        return [
            "One of the rates is 0, which no study can show to be exact. The probability of guilt and the "
            "diagnosticity therefore use the log-linear correction, (count + 0.5)/(total + 1)."
        ]
    if rates.hit[0] > 0 and rates.false_id[0] == 0:
        return [
            "A false-ID rate of 0 makes every identification proof of guilt, which no study can show. "
            "Use the upper limit of that rate in its place."
        ]
    if np.mean(rates.hit < rates.false_id) > _CLEARLY:
        return [
            "Innocent suspects are identified more often than guilty ones, so an identification counts "
            "against guilt. Check that the two have not been swapped."
        ]
    return []
