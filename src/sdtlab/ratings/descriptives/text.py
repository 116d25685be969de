"""What a description of ratings says in words."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from sdtlab.inference.rates import is_extreme
from sdtlab.numerics.compiler import Floats
from sdtlab.ratings.data import ChoiceData, RatingData
from sdtlab.ratings.descriptives.screening import (
    AT_CHANCE,
    BELOW_CHANCE,
    CONFIDENCE_REVERSED,
    ONE_RATING,
    REVERSED,
)
from sdtlab.ratings.descriptives.type2 import has_both_outcomes, uses_one_level, values_of
from sdtlab.ratings.difficulty import as_few_levels
from sdtlab.ratings.reading.tasks import TWO_AFC, YES_NO
from sdtlab.results import Estimate
from sdtlab.results.wording import interval, number, percent

MEANINGS = {
    "hit_rate": "share of signal trials called signal",
    "false_alarm_rate": "share of noise trials called signal",
    "accuracy": "share of trials answered correctly",
    "dprime": "d′, sensitivity if the variances are equal",
    "criterion": "c; above 0 leans towards noise",
    "d_a": "sensitivity that allows for unequal variances",
    "zroc_slope": "slope of the zROC, which estimates 1/σ",
    "auc": "area under the observed ROC; chance is 0.5",
    "auc2": "area under the type-2 ROC; 0.5 if confidence does not tell right from wrong",
    "meta_i": "meta-I, bits that confidence tells of whether the answer is right",
    "meta_i_stimulus": "bits that confidence adds to the answer about the stimulus",
    "meta_dprime": "meta-d′, the d′ that the confidence implies",
    "m_ratio": "M-ratio, meta-d′ over d′",
}
_OF_FORCED_CHOICES = {
    "unbiased_pc": "accuracy that d′ would give without bias",
    "dprime": "d′, on the scale of a yes/no task",
    "criterion": "c; above 0 leans towards the first alternative",
    "auc": "area under the ROC of the first position against the second; chance is 0.5",
}
SYMMETRIC = (
    "Hit and false-alarm rates, the criterion and the ROC's shape need to know which stimulus is the signal: "
    'add --signal for them. In the counts, "noise" stands only for the lower code and "signal" for the '
    "higher."
)
POOLED = "Nobody has both signal and noise trials, so all were pooled as one observer."
NO_INTERVALS = "A person's ratings are not independent, so only ratings fit can give intervals."
_EQUAL_VARIANCES = (
    "d′ and c assume equal variances. Where the zROC's slope is not 1, d′ changes with response bias alone: "
    "with a slope under 1, a more cautious person gets a higher d′. d_a allows for that."
)
_TRAPEZOIDS = (
    "The area joins the observed points with straight lines, so it understates the area under a smooth ROC, "
    "most of all when the points are few or crowded together."
)
_INDEPENDENT = "Trials are independent. Drift, or items shared between people, make the intervals too narrow."
_FEW_TRIALS = (
    "With under about 50 trials of each kind, a person's slope and d_a are rough; ratings fit does better."
)
_ALTERNATIVES = (
    "Each alternative gives independent normal evidence, and the strongest is chosen. Lures that resemble "
    "their target, or lapses of attention, make d′ differ from that of a yes/no task."
)
_TYPE2 = (
    "The type-2 area and meta-I rise with accuracy as well as with insight, so compare them only between "
    "people or conditions that are about as accurate. Chance alone raises meta-I, the more so with few "
    "trials or many levels of confidence, and only its lower limit allows for that."
)
_META_C = {"relative": "c times the M-ratio", "absolute": "c"}
_MOST_NAMED = 20


def meanings(data: RatingData, levels: Sequence[str]) -> dict[str, str]:
    """Plain words for each estimate's name."""
    words = MEANINGS | ({} if data.task == YES_NO else _OF_FORCED_CHOICES)
    if levels:
        low, high = values_of(levels)[[0, -1]]
        words["mean_confidence"] = f"mean confidence, from {low:g} for the least sure to {high:g}"
    return words


def assumptions(data: RatingData, levels: Sequence[str]) -> list[str]:
    sentences = [_EQUAL_VARIANCES, _TRAPEZOIDS, f"{_INDEPENDENT} {_FEW_TRIALS}"]
    if data.task != YES_NO:
        sentences = [_ALTERNATIVES, *([_TRAPEZOIDS] if levels else []), _INDEPENDENT]
    return [*sentences, _TYPE2] if levels else sentences


def about_lures(shared: Sequence[str], placed: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """Which noise trials each group was given, where the file does not put them in its groups."""
    if shared:
        yield (
            f"The noise trials have no {' or '.join(shared)}, so the same ones were set against the signal "
            "trials of each. Those groups share their false-alarm rates, and their measures are not "
            "independent."
        )
    for column, settled_by in placed.items():
        same = " and ".join(settled_by)
        yield f"Noise trials were given the {column} of the signal trials of the same {same}."


def who(which: np.ndarray) -> str:
    """The start of a sentence about some of the people."""
    return f"For {which.sum():,} of {len(which):,} people" if len(which) > 1 else "Here"


def gaps(data: RatingData, counts: Floats, yes: Floats, measured: dict[str, Floats]) -> Iterator[str]:
    """Every correction that was made, and whatever could not be measured."""
    trials = counts.sum(axis=-1)
    whole = trials.all(axis=1)
    if not whole.all() and data.task == TWO_AFC:
        yield (
            f"{who(~whole)} the target was always in one position, so sensitivity cannot be told from bias. "
            "Check --keep and --by."
        )
    elif not whole.all():
        yield (
            f"{who(~whole)} there are only signal or only noise trials, which give one rate and no other "
            "measure. Check --signal, --keep and --by."
        )
    if (extreme := is_extreme(counts @ yes, trials).any(axis=1) & whole).any():
        which = "the accuracy at one position" if data.task == TWO_AFC else "a hit or false-alarm rate"
        yield (
            f"{who(extreme)} {which} is 0 or 1, so d′ and c take both rates as "
            "(count + 0.5)/(trials + 1). They then depend on the number of trials; ratings fit needs no "
            "correction."
        )
    if "d_a" in measured and (lineless := np.isnan(measured["zroc_slope"][0]) & whole).any():
        yield (
            f"{who(lineless)} the zROC has too few distinct points for a line, so there is no slope and "
            "d_a is taken to be d′. ratings fit can estimate σ from sparse ratings."
        )


def flagged_people(flagged: pd.DataFrame, data: RatingData, people: int) -> Iterator[str]:
    """A warning for each kind of finding."""
    advice = {
        REVERSED: "The AUC is clearly below 0.5, and is reported as it is. Check the records of the keys.",
        CONFIDENCE_REVERSED: "Accuracy clearly falls as confidence rises. Check the records of the keys.",
        ONE_RATING: "Such ratings say nothing about memory or perception.",
        AT_CHANCE: (
            "The AUC's interval includes 0.5, as it also does for a fair performer with few trials. "
            "Leaving such people out raises the means."
        ),
    }
    return _advised(flagged, advice, data, people)


def flagged_choosers(flagged: pd.DataFrame, data: ChoiceData, people: int) -> Iterator[str]:
    """The same for a forced choice."""
    advice = {
        BELOW_CHANCE: "Accuracy is reported as it is. Check --task and the records of the keys.",
        AT_CHANCE: (
            f"The interval of accuracy includes 1 in {data.alternatives}, as it also does for a fair "
            "performer with few trials. Leaving such people out raises the means."
        ),
    }
    return _advised(flagged, advice, data, people)


def _advised(
    flagged: pd.DataFrame, advice: Mapping[str, str], data: RatingData, people: int
) -> Iterator[str]:
    for finding, rows in flagged.groupby("finding", sort=False):
        if people == 1:
            yield f"This observer: {finding}. {advice[str(finding)]}"
            continue
        named = "|".join(rows["participant"]) if len(rows) <= _MOST_NAMED else "A|B|..."
        yield (
            f"{finding.capitalize()}: {len(rows):,} of {people:,} people, listed in the table 'flagged'. "
            f"{advice[str(finding)]} "
            f'To leave them out, add --drop "{_participant_header(data)}={named}".'
        )


def _participant_header(data: RatingData) -> str:
    person = data.rows["participant"]
    headers = [str(data.source.options.get("participant")), *data.columns]
    same = (h for h in headers if h in data.columns and data.columns[h].equals(person))
    return next(same, "participant")


def summary(
    data: RatingData, estimates: Mapping[str, Estimate], yes: Floats, people: int, flagged: int, level: float
) -> Iterator[str]:
    if "dprime" not in estimates:
        name, only = next(iter(estimates.items()))
        yield f"The {MEANINGS[name]} is {interval(only, level, as_percent=True)}."
    else:
        yield from (_of_two_alternatives if data.task == TWO_AFC else _of_ratings)(estimates, people, level)
    if people > 1 and "dprime" in estimates:
        yield (
            f"At chance, or with keys apparently reversed: {flagged:,} of {people:,} people."
            if flagged
            else "Nobody is at chance, and nobody's keys seem reversed."
        )
    if data.task == TWO_AFC:
        if data.positions:
            yield f"The first alternative is {data.positions[0]!r}, and the second is {data.positions[1]!r}."
    elif data.symmetric:
        yield SYMMETRIC
    elif len(yes) > 2:
        yield cut_in_words(data.labels, yes)


def _lead(people: int) -> str:
    return f"On average over {people:,} people, the" if people > 1 else "The"


def _of_ratings(estimates: Mapping[str, Estimate], people: int, level: float) -> Iterator[str]:
    said = {name: interval(value, level) for name, value in estimates.items()}
    yield f"{_lead(people)} area under the observed ROC is {said['auc']}, against 0.5 for guessing."
    if "accuracy" in estimates:
        yield f"Accuracy is {percent(estimates['accuracy'].estimate)}, and d′ is {said['dprime']}."
    else:
        hits, false_alarms = (percent(estimates[name].estimate) for name in ("hit_rate", "false_alarm_rate"))
        d_a = f" and d_a is {said['d_a']}" if "d_a" in said else ""
        yield f"The hit rate is {hits} and the false-alarm rate {false_alarms}; d′ is {said['dprime']}{d_a}."


def _accuracy(estimates: Mapping[str, Estimate], alternatives: int, people: int, level: float) -> str:
    return (
        f"{_lead(people)} share of right choices is {interval(estimates['accuracy'], level, as_percent=True)}"
        f", against {percent(1 / alternatives)} for guessing, and d′ is "
        f"{interval(estimates['dprime'], level)}."
    )


def _of_two_alternatives(estimates: Mapping[str, Estimate], people: int, level: float) -> Iterator[str]:
    yield _accuracy(estimates, 2, people, level)
    yield (
        f"The bias c towards the first alternative is {interval(estimates['criterion'], level)}. Without "
        f"bias, {percent(estimates['unbiased_pc'].estimate)} of choices would be right."
    )
    yield "d′ is (z(H) − z(F))/√2, which is what a yes/no task would give with the same stimuli."


def choice_summary(
    data: ChoiceData, estimates: Mapping[str, Estimate], people: int, flagged: int, level: float
) -> Iterator[str]:
    yield _accuracy(estimates, data.alternatives, people, level)
    yield "This d′ assumes that no position is favoured, and is too low if one is. " + (
        "ratings fit allows for such a bias, and estimates it."
        if data.positions
        else "Only right and wrong were read, so bias cannot be measured. If the file has the positions, "
        "name them with --target and --chosen."
    )
    if people > 1:
        yield f"At or below chance: {flagged:,} of {people:,} people." if flagged else "Nobody is at chance."


def extreme_accuracy(extreme: np.ndarray) -> str:
    return (
        f"{who(extreme)} every choice is right or every one wrong, so d′ takes the accuracy as "
        "(count + 0.5)/(trials + 1). It then depends on the number of trials; ratings fit needs no "
        "correction."
    )


def type2_summary(estimates: Mapping[str, Estimate], chance: float, level: float) -> str:
    return (
        f"The area under the type-2 ROC is {interval(estimates['auc2'], level)}, against 0.5 if confidence "
        f"did not tell right answers from wrong. meta-I is {number(estimates['meta_i'].estimate)} bits, of "
        f"which chance alone would give about {chance:.2g}."
    )


def type2_gaps(outcomes: Floats) -> Iterator[str]:
    """Whose confidence cannot be judged."""
    if (one_sided := ~has_both_outcomes(outcomes)).any():
        rest = " The means are of the other people." if not one_sided.all() else ""
        yield (
            f"{who(one_sided)} there are no errors, or no right answers, so nothing shows whether confidence "
            f"tells them apart: there is no type-2 area or meta-I.{rest}"
        )
    if (constant := uses_one_level(outcomes) & ~one_sided).any():
        yield (
            f"{who(constant)} confidence never changes, so it tells nothing of which answers are right. A "
            "type-2 area of 0.5 then reflects the use of the scale, and need not mean a lack of insight."
        )


def meta_d_summary(estimates: Mapping[str, Estimate], people: int, level: float) -> str:
    if "m_ratio" not in estimates:
        lacking = (
            "The mean M-ratio is withheld, since some people have none and a mean of the rest would be biased"
            if people > 1
            else "These counts give no two-step M-ratio"
        )
        return f"{lacking}. Use ratings fit --model meta-d."
    return (
        f"{_lead(people)} two-step meta-d′ is {interval(estimates['meta_dprime'], level)}, and the M-ratio "
        f"is {interval(estimates['m_ratio'], level)}. For one person's interval, use ratings fit --model "
        "meta-d."
    )


def meta_d_gaps(reasons: np.ndarray) -> Iterator[str]:
    """Why people have no M-ratio, given each one's reason or a blank."""
    named = " The table 'meta_d' names them." if len(reasons) > 1 else ""
    for reason in filter(None, dict.fromkeys(reasons.tolist())):
        yield f"{who(reasons == reason)} there is no M-ratio, because {reason}.{named}"


def pooled_difficulty(data: RatingData, column: str) -> str:
    split, levels = as_few_levels(column, data.columns[column])
    return (
        f"Accuracy differs clearly by {column}, whose levels are pooled here. If it sets the difficulty, "
        "easy trials are both surer and more often right, which inflates the type-2 area, meta-I and any "
        f'M-ratio. Describe each level apart, with {split}--by "{levels}".'
    )


def cut_in_words(labels: Sequence[str], yes: Floats) -> str:
    first = labels[int(np.argmax(yes == 1))]
    half = np.flatnonzero(yes == 0.5)
    which = (
        f"The rating {first} counts" if first == labels[-1] else f"Ratings from {first} to {labels[-1]} count"
    )
    middle = f", and the middle rating, {labels[half[0]]}, counts half" if len(half) else ""
    return f'{which} as "signal"{middle}.'


def methods(
    data: RatingData,
    yes: Floats | None,
    levels: Sequence[str],
    padding: float | None,
    meta_d: str | None,
    several: bool,
) -> str:
    """``yes`` is None for choices that are not ratings."""
    sentences = list(_choice_methods(data) if yes is None else _rating_methods(data, yes))
    if levels:
        sentences.append(
            "The type-2 ROC set the confidence of right answers against that of errors. meta-I was the "
            "mutual information of confidence and being right, with a delta-method interval for its square "
            "root; lower limits were reduced by what chance alone would give."
        )
    if meta_d:
        sentences.append(
            "meta-d′ was fitted to each observer's confidence by maximum likelihood, with d′ and c held at "
            f"their observed values (Maniscalco & Lau, 2012) and meta-c equal to {_META_C[meta_d]}."
        )
    if padding:
        sentences.append(
            f"Before the measures were taken, {padding:g} was added to every cell of each table."
        )
    if several:
        has_slope = data.task == YES_NO and not data.symmetric and len(data.labels) > 2
        of_slope = ", on the log scale for the slope" if has_slope else ""
        sentences.append(f"Group values are means over people with t intervals{of_slope}.")
    return " ".join(sentences)


def _choice_methods(data: RatingData) -> Iterator[str]:
    yield f"Forced choices ({data.task}) were described with sdtlab (Macmillan & Creelman, 2005)."
    yield (
        "d′ was that of an observer without bias who is as often right, with the log-linear correction where "
        "the accuracy was 0 or 1. An observer's accuracy has Wilson's interval, which gives that of d′."
    )


def _rating_methods(data: RatingData, yes: Floats) -> Iterator[str]:
    yield "Ratings were described with sdtlab (Macmillan & Creelman, 2005)."
    if data.task == TWO_AFC:
        yield (
            "The task was a forced choice between two alternatives. With H and F the rates of choosing the "
            "second when the target was second and first, d′ was (z(H) − z(F))/√2, and the unbiased accuracy "
            "was Φ(d′/√2)."
        )
    else:
        yield "The task was a symmetric choice." if data.symmetric else cut_in_words(data.labels, yes)
    yield (
        "Where a rate was 0 or 1, d′ and c used the log-linear correction. The area under the ROC was "
        "found by trapezoids."
    )
    if len(data.labels) > 2 and not data.symmetric and data.task == YES_NO:
        yield (
            "d_a came from the least-squares line of z(H) on z(F) through the distinct points with rates "
            "strictly between 0 and 1."
        )
    yield (
        "An observer's rates have Wilson's interval, as has the area, at the sample size implied by the "
        "variance of DeLong et al. (1988); the other measures have delta-method intervals."
    )
