"""What a description of ratings says in words."""

from collections.abc import Iterator, Sequence

import numpy as np

from sdtlab.inference.rates import is_extreme
from sdtlab.numerics.compiler import Floats
from sdtlab.ratings.data import RatingData
from sdtlab.results import Estimate
from sdtlab.results.wording import interval, percent

MEANINGS = {
    "hit_rate": "share of signal trials called signal",
    "false_alarm_rate": "share of noise trials called signal",
    "accuracy": "share of trials answered correctly",
    "dprime": "d′, sensitivity if the variances are equal",
    "criterion": "c; above 0 leans towards noise",
    "d_a": "sensitivity that allows for unequal variances",
    "zroc_slope": "slope of the zROC, which estimates 1/σ",
    "auc": "area under the observed ROC; chance is 0.5",
}
SYMMETRIC = (
    "Hit and false-alarm rates, the criterion and the ROC's shape need to know which stimulus is the signal: "
    'add --signal for them. In the counts, "noise" stands only for the lower code and "signal" for the '
    "higher."
)
ASSUMPTIONS = (
    "d′ and c assume equal variances. Where the zROC's slope is not 1, d′ changes with response bias alone: "
    "with a slope under 1, a more cautious person gets a higher d′. d_a allows for that.",
    "The area joins the observed points with straight lines, so it understates the area under a smooth ROC, "
    "most of all when the points are few or crowded together.",
    "Trials are independent. Drift, or items shared between people, make the intervals too narrow. With "
    "under about 50 trials of each kind, a person's slope and d_a are rough; ratings fit does better.",
)


def gaps(counts: Floats, yes: Floats, measured: dict[str, Floats]) -> Iterator[str]:
    """Every correction that was made, and whatever could not be measured."""

    def who(which: np.ndarray) -> str:
        return f"For {which.sum():,} of {len(which):,} people" if len(which) > 1 else "Here"

    trials = counts.sum(axis=-1)
    whole = trials.all(axis=1)
    if not whole.all():
        yield (
            f"{who(~whole)} there are only signal or only noise trials, which give one rate and no other "
            "measure. Check --signal, --keep and --by."
        )
    if (extreme := is_extreme(counts @ yes, trials).any(axis=1) & whole).any():
        yield (
            f"{who(extreme)} a hit or false-alarm rate is 0 or 1, so d′ and c take both rates as "
            "(count + 0.5)/(trials + 1). They then depend on the number of trials; ratings fit needs no "
            "correction."
        )
    if "d_a" in measured and (lineless := np.isnan(measured["zroc_slope"][0]) & whole).any():
        yield (
            f"{who(lineless)} the zROC has too few distinct points for a line, so there is no slope and "
            "d_a is taken to be d′. ratings fit can estimate σ from sparse ratings."
        )


def summary(estimates: dict[str, Estimate], people: int, flagged: int, level: float) -> Iterator[str]:
    if "auc" not in estimates:
        ((name, only),) = estimates.items()
        yield f"The {MEANINGS[name]} is {interval(only, level, as_percent=True)}."
        return
    lead = f"On average over {people:,} people, the" if people > 1 else "The"
    said = {name: interval(value, level) for name, value in estimates.items()}
    yield f"{lead} area under the observed ROC is {said['auc']}, against 0.5 for guessing."
    if "accuracy" in estimates:
        yield f"Accuracy is {percent(estimates['accuracy'].estimate)}, and d′ is {said['dprime']}."
    else:
        hits, false_alarms = (percent(estimates[name].estimate) for name in ("hit_rate", "false_alarm_rate"))
        d_a = f" and d_a is {said['d_a']}" if "d_a" in said else ""
        yield f"The hit rate is {hits} and the false-alarm rate {false_alarms}; d′ is {said['dprime']}{d_a}."
    if people > 1:
        yield (
            f"At chance, or with keys apparently reversed: {flagged:,} of {people:,} people."
            if flagged
            else "Nobody is at chance, and nobody's keys seem reversed."
        )


def cut_in_words(labels: Sequence[str], yes: Floats) -> str:
    first, half = labels[int(np.argmax(yes == 1))], np.flatnonzero(yes == 0.5)
    which = (
        f"The rating {first} counts" if first == labels[-1] else f"Ratings from {first} to {labels[-1]} count"
    )
    middle = f", and the middle rating, {labels[half[0]]}, counts half" if len(half) else ""
    return f'{which} as "signal"{middle}.'


def methods(data: RatingData, yes: Floats, several: bool) -> str:
    sentences = [
        "Ratings were described with sdtlab (Macmillan & Creelman, 2005).",
        "The task was a symmetric choice." if data.symmetric else cut_in_words(data.labels, yes),
        "Where a rate was 0 or 1, d′ and c used the log-linear correction. The area under the ROC was "
        "found by trapezoids.",
    ]
    if len(data.labels) > 2 and not data.symmetric:
        sentences.append(
            "d_a came from the least-squares line of z(H) on z(F) through the distinct points with rates "
            "strictly between 0 and 1."
        )
    sentences.append(
        "An observer's rates have Wilson's interval, as has the area, at the sample size implied by the "
        "variance of DeLong et al. (1988); the other measures have delta-method intervals."
    )
    if several:
        sentences.append(
            "Group values are means over people with t intervals, on the log scale for the slope."
        )
    return " ".join(sentences)
