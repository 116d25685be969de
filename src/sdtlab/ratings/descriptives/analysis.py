"""``ratings.describe``: what the ratings show without a fitted model."""

from collections.abc import Sequence
from typing import Annotated, Literal, cast

import numpy as np
import pandas as pd

from sdtlab.errors import InputError, refuse_unused
from sdtlab.inference.rates import ratio, z_score
from sdtlab.numerics.compiler import Floats
from sdtlab.numerics.normal import critical_z
from sdtlab.options.declaration import Range
from sdtlab.options.kinds import Kind
from sdtlab.options.shared import By, Level
from sdtlab.ratings.counts import count_above, count_by_person, keyed
from sdtlab.ratings.data import ChoiceData, RatingData
from sdtlab.ratings.descriptives import screening, text, type2
from sdtlab.ratings.descriptives.choices import describe_choices
from sdtlab.ratings.descriptives.findings import Findings, roc_columns
from sdtlab.ratings.descriptives.lures import with_their_lures
from sdtlab.ratings.descriptives.measures import (
    area,
    measure,
    rate,
    symmetric_measures,
    two_alternative_measures,
)
from sdtlab.ratings.descriptives.metacognition import add_type2
from sdtlab.ratings.reading.tasks import TWO_AFC, YES_NO, stimuli_of
from sdtlab.results import GroupResult, Result, Table
from sdtlab.results.references import DELONG, MACMILLAN, MANISCALCO
from sdtlab.tables.labels import listing

_MOST_LEVELS_FOR_META_D = 50


def describe(
    data: RatingData,
    *,
    cut: Annotated[
        str | float | None,
        'The lowest rating that counts as the answer "signal". By default the upper half of the scale does, '
        "and a middle rating counts half each way.",
        Kind(str, "RATING"),
    ] = None,
    meta_d: Annotated[
        Literal["relative", "absolute"] | None,
        "Add each person's two-step meta-d′ and M-ratio, with meta-c at c times the M-ratio, or at c.",
    ] = None,
    padding: Annotated[
        float | None, "A count to add to every cell, to match another program; by default none.", Range(0, 1)
    ] = None,
    by: By = None,
    level: Level = 0.95,
) -> Result:
    """Hit and false-alarm rates, d′, c, d_a, the ROC and its area, for each person and on average.

    The table ``"flagged"`` lists people at chance, or whose keys seem to have been reversed.
    If nothing says which stimulus is the signal, only accuracy, d′ and the area are given. A forced choice
    has its own d′. Answers with a confidence also get the type-2 ROC, its area and meta-I.
    Where only the targets differ by a column of ``by``, each of its groups is set against the same lures.

    Examples
    --------
    >>> from sdtlab import ratings
    >>> table = describe(ratings.example("memory"), by="condition").table()
    >>> table[table["name"] == "auc"].round(2)["estimate"].tolist()
    [0.81, 0.73]
    """
    if data.task != YES_NO:
        refuse_unused("to a forced choice", cut=cut)
    if data.symmetric:
        refuse_unused("until --signal says which stimulus is the signal", cut=cut)
    yes = None if isinstance(data, ChoiceData) else _yes(data.labels, cut)
    levels = type2.levels_of(data, yes)
    if meta_d:
        _refuse_unsuited_to_meta_d(data, levels)
    groups, shared, placed = with_their_lures(data, by)
    results = [
        describe_choices(group, cast(ChoiceData, rows), padding or 0, level)
        if yes is None
        else _describe(group, rows, yes, meta_d, padding or 0, level)
        for group, rows in groups
    ]
    lures = list(text.about_lures(shared, placed))
    methods = text.methods(data, yes, levels, padding, meta_d, any(group.participants for group in results))
    references = [MACMILLAN, DELONG] if yes is not None or levels else [MACMILLAN]
    return Result(
        "ratings describe",
        "Measures of confidence ratings" if data.task == YES_NO else "Measures of forced choices",
        results,
        settings={"by": list(groups[0][0]) or None},
        assumptions=text.assumptions(data, levels),
        overview=lures,
        methods=" ".join([methods, *lures]),
        references=[*references, MANISCALCO] if meta_d else references,
        meanings=text.meanings(data, levels),
    )


def _refuse_unsuited_to_meta_d(data: RatingData, levels: Sequence[str]) -> None:
    if isinstance(data, ChoiceData):
        raise InputError(
            "meta-d′ needs two stimuli, and which of them each trial had. Leave out --meta-d; the type-2 "
            "area needs neither.",
            "meta_d",
        )
    if not levels:
        raise InputError(
            "meta-d′ needs each trial's answer and two or more levels of confidence in it. Give --yes and "
            "--confidence, or an even number of ratings without --cut or --bins.",
            "meta_d",
        )
    if len(levels) > _MOST_LEVELS_FOR_META_D:
        raise InputError(
            f"The two-step meta-d′ takes up to {_MOST_LEVELS_FOR_META_D} levels of confidence, and there are "
            f"{len(levels):,}. Group them with --bins.",
            "bins",
        )


def _yes(labels: Sequence[str], cut: str | float | None) -> Floats:
    """How much of each rating counts as the answer "signal"."""
    place = np.arange(len(labels))
    if cut is None:
        return (1 + np.sign(2 * place - place[-1])) / 2
    allowed = [label.casefold() for label in labels[1:]]
    if (wanted := str(cut).strip().casefold().removesuffix(".0")) not in allowed:
        raise InputError(
            f"--cut is {cut!r}, but it must be a rating above the lowest: {listing(labels[1:])}.", "cut"
        )
    return (place > allowed.index(wanted)).astype(float)


def _describe(
    group: dict[str, str], data: RatingData, yes: Floats, meta_d: str | None, padding: float, level: float
) -> GroupResult:
    people, counts = count_by_person(data)
    pooled = counts.sum(axis=0)
    z = critical_z(level)
    warnings = []
    if len(people) > 1 and pooled.sum(axis=1).all() and not counts.sum(axis=-1).all(axis=1).any():
        is_repeated = counts.sum(axis=(1, 2)).max() > 1
        warnings.append(f"{text.POOLED} {text.NO_INTERVALS}" if is_repeated else text.POOLED)
        z = np.nan if is_repeated else z
        people = [""]
        counts = pooled[None]
    measures = (
        two_alternative_measures
        if data.task == TWO_AFC
        else symmetric_measures
        if data.symmetric
        else measure
    )
    padded = counts + padding * counts.any(axis=-1, keepdims=True)
    measured = measures(padded, yes, z)
    flagged = screening.screen(people, counts, area(counts, z) if padding else measured["auc"], yes)
    if data.task == TWO_AFC and len(yes) == 2:
        del measured["auc"]  # of one point, it is only the mean of the two accuracies
    findings = Findings(people, level, warnings=warnings)
    findings.add(measured)
    findings.add_flagged(flagged)
    findings.warnings += [
        *text.flagged_people(flagged, data, len(people)),
        *text.gaps(data, padded, yes, measured),
    ]
    findings.summary += text.summary(data, findings.means, yes, len(people), len(flagged), level)
    if measures is measure:
        findings.tables |= _rocs(findings, data.labels, counts, z)
    if levels := type2.levels_of(data, yes):
        outcomes = type2.by_outcome(counts), type2.by_outcome(padded)
        add_type2(findings, data, levels, *outcomes, z, type2.by_answer(padded))
    if meta_d:
        from sdtlab.ratings.descriptives.meta_d import add_meta_d  # the models are slow to import

        add_meta_d(findings, counts, padded, meta_d, data.task)
    stimuli = stimuli_of(data.task)
    frame = keyed(participant=people, stimulus=stimuli, rating=data.labels)
    shares = ratio(counts, counts.sum(axis=-1, keepdims=True))
    frame = frame.assign(count=counts.ravel().astype(int), share=shares.ravel())
    findings.tables["counts"] = Table("How often each rating was given", frame, shown=False)
    return findings.result(group, dict(zip(stimuli, pooled.astype(int).tolist(), strict=True)))


def _rocs(findings: Findings, labels: Sequence[str], counts: Floats, z: float) -> dict[str, Table]:
    above = count_above(counts)
    rates = rate(above[..., 1:], above[..., :1], z)
    roc = pd.DataFrame({"lowest_yes": labels[1:], **roc_columns(rates, findings.level)})
    title = f"The ROC{findings.averaged}"
    tables = {
        "roc": Table(title, roc, shown=len(labels) <= 12),
        "zroc": Table(f"{title}, as z scores", _with_z(roc).filter(regex="^(lowest|z)_"), shown=False),
    }
    if findings.several:
        own = keyed(participant=findings.people, lowest_yes=labels[1:])
        own = own.assign(false_alarm_rate=rates[0, :, 0].ravel(), hit_rate=rates[0, :, 1].ravel())
        tables["rocs"] = Table("Each person's ROC", _with_z(own), shown=False)
    return tables


def _with_z(roc: pd.DataFrame) -> pd.DataFrame:
    """A rate of 0 or 1 has no place on the zROC."""
    scores = z_score(roc[["false_alarm_rate", "hit_rate"]].to_numpy().T)
    scores[np.isinf(scores)] = np.nan
    return roc.assign(z_false_alarm=scores[0], z_hit=scores[1])
