"""What a rating fit says in words."""

from collections.abc import Mapping
from statistics import median
from typing import NamedTuple

import pandas as pd

from sdtlab.inference.bayes.sampling import SAMPLING
from sdtlab.inference.design import statement
from sdtlab.inference.design.design import Design
from sdtlab.inference.fit.predictive import verdict
from sdtlab.ratings.bands import Bands
from sdtlab.ratings.models.building import RatingModel
from sdtlab.ratings.models.evidence import SIGMA
from sdtlab.ratings.models.gaussian import EQUAL_VARIANCE
from sdtlab.ratings.models.specification import LONGEST_UNEVEN_SCALE, Specification
from sdtlab.results import Estimate, GroupResult
from sdtlab.results.wording import interval, number, percent

_MOST_CONTRASTS_SAID = 3
_NOTABLE_MISFIT = 0.02  # in the share of a rating
_THRESHOLDS = {
    "linear": "Thresholds were linear in log odds, with scale a and shift b (Selker et al., 2019).",
    "flexible": (
        "Thresholds were linear in log odds, with scale a and shift b (Selker et al., 2019), "
        "and each gap between them could depart from that line."
    ),
    "free": "Thresholds were free, apart from their order.",
}


class Verdict(NamedTuple):
    sentences: list[str]
    warnings: list[str]


def summary(model: RatingModel, findings: GroupResult, level: float, bands: Bands | None) -> list[str]:
    """The answer, the effects, and what was fitted."""
    estimates = findings.estimates
    tables = findings.tables
    evidence = model.readout.model
    own = (evidence.sensitivity, SIGMA, *evidence.parameters) if "d_a" in estimates else ()
    (first, subject), *others = (
        {**evidence.reporting.words, **{p.name: p.symbol or p.name for p in own}}
    ).items()
    who = "the typical participant" if model.people > 1 else "this observer"
    where = f" where {case}" if (case := statement.reference_case(model.design)) else ""
    over = ""
    if model.item_blocks:
        over = " over all items" if model.readout.model.is_normal else " for a typical item"
    answer = f"is {interval(estimates[first], level)}, {evidence.reporting.lead}"
    if pd.isna(estimates[first].estimate):
        answer = "cannot be estimated by maximum likelihood from these counts"
    stated = [
        f"{words} is {interval(estimates[name], level)}"
        for name, words in others
        if name in model.reported and pd.notna(estimates[name].estimate)
    ]
    trials = int(model.data.rows["count"].sum())
    points = (bands.whole if bands else model).ratings
    people = f", from {model.people:,} people" if model.people > 1 else ""
    return [
        *findings.summary,
        f"For {who}{where}, {subject}{over} {answer}.",
        *(_contrasts(model, tables["contrasts"].frame, level) if "contrasts" in tables else []),
        *([f"Of the other measures, {statement.in_words(stated)}."] if stated else []),
        f"The fit is to {trials:,} ratings on a scale of {points}{people}.",
        *([bands.sentence] if bands else []),
        *statement.added_terms(model.design),
        *_on_the_scale(model),
    ]


def _on_the_scale(model: RatingModel) -> list[str]:
    """What the scale of ratings was taken to be, and what it cannot show."""
    evidence = model.readout.model
    if evidence.splits_responses and not model.data.folded:
        return [
            f"Ratings from {model.data.labels[model.ratings // 2]!r} up were taken as the answer 'signal'."
        ]
    if evidence.sensitivity.informed_by == "both":
        return []
    if model.specification.binary_roc:
        return [
            "The conditions of the formula on b were taken to differ in bias alone, so together they trace "
            "one "
            'ROC. If sensitivity may differ too, give μ the same formula, as in --formula "mu ~ COL".'
        ]
    if model.ratings == 2:
        of = " for a typical item," if model.item_blocks else ""
        return [
            f"With only yes and no, σ cannot be estimated. It and a are fixed, so μ is d′{of} and the area "
            "under the ROC is an assumption of equal variance. To estimate σ, collect confidence ratings, "
            'or vary the bias and add --formula "b ~ COL".'
        ]
    if model.data.symmetric:
        return [
            "Nothing says which stimulus is the signal, so both have the same SD, and the signs of b and c "
            "follow the codes. If one is the signal, such as old items, name it with --signal to estimate σ."
        ]
    return []


def _contrasts(model: RatingModel, contrasts: pd.DataFrame, level: float) -> list[str]:
    """The differences in sensitivity and in bias, where they are few."""
    if contrasts["contrast"].nunique() > _MOST_CONTRASTS_SAID:
        return []
    words = dict(model.readout.model.reporting.contrasted)
    if "b" in model.reported and "b" not in set(contrasts["parameter"]):
        words.pop("criterion", None)  # with the same thresholds, it would only follow the hits
    known = contrasts[contrasts["parameter"].isin(words) & contrasts["estimate"].notna()]
    sentences = []
    for contrast, rows in known.groupby("contrast", sort=False):
        differences = [
            f"{words[row.parameter]} differs by "
            + interval(Estimate(row.estimate, row.lower, row.upper), level)
            for row in rows.itertuples()
        ]
        sentences.append(f"For {contrast}, {' and '.join(differences)}.")
    return sentences


def near_chance(estimates: Mapping[str, Estimate]) -> list[str]:
    """An M-ratio divides by d′, so it says little where that may be 0."""
    if not estimates["dprime"].lower <= 0 <= estimates["dprime"].upper:
        return []
    return [
        "d′ may be 0 here, and the M-ratio is meta-d′ divided by it, so these trials say next to nothing of "
        "the M-ratio. Read meta-d′, or use an easier task."
    ]


def misfit(model: RatingModel, people_misfit: int, conditions: pd.DataFrame | None) -> Verdict:
    """For how many people the model fails and, given the check of ``conditions``, where it does."""
    sentence, poor = verdict(people_misfit, model.people, conditions is not None)
    sentences = [sentence]
    where = ""
    if conditions is not None and len(rejected := conditions[conditions["p"] < 0.05 / len(conditions)]):
        gaps = (rejected["observed_share"] - rejected["expected_share"]).abs()
        worst = _where(rejected.loc[gaps.idxmax()])
        sentences.append(f"It rejects {len(rejected)} of the {len(conditions)} summed distributions. {worst}")
        if gaps.max() > _NOTABLE_MISFIT:
            poor, where = True, worst
    return Verdict(sentences, [" ".join(filter(None, [_misfit_remedy(model), where]))] if poor else [])


def _where(row: pd.Series) -> str:
    condition = f" where {row['condition']}" if row.get("condition") else ""
    return (
        f"The misfit is greatest in {row['stimulus']} trials{condition}: {percent(row['observed_share'])} "
        f"were rated {row['worst_rating']!r}, and the model expects {percent(row['expected_share'])}."
    )


def _misfit_remedy(model: RatingModel) -> str:
    design = model.design
    evidence = model.readout.model
    terms = {part.parameter.name: part.coding.terms for part in design.parts if not part.grouping}
    shared = set(terms[evidence.sensitivity.name].variables) - set(terms[evidence.criterion.name].variables)
    names = [design.cases.predictors[variable].name for variable in shared]
    if names := sorted(set(names) - set(design.signal_only)):
        return (
            f"The model does not describe these ratings. Its thresholds are the same whatever the "
            f"{' or '.join(names)}, so a change of bias would pass for one of sensitivity. Leave out the "
            f"formula on {evidence.criterion.name}."
        )
    if model.data.symmetric and model.ratings > 2 and evidence.sensitivity.informed_by != "both":
        return (
            "The model does not describe these ratings, and it gives both stimuli the same SD. If one is the "
            "signal, such as old items, name it with --signal."
        )
    if model.specification.thresholds == "linear" and model.ratings > 3:
        harm = (
            "can make the M-ratio far too low or high"
            if evidence.splits_responses
            else "tends to overstate σ"
        )
        grouped = ", with the ratings grouped by --bins" if model.ratings > LONGEST_UNEVEN_SCALE else ""
        return (
            f"Linear thresholds do not describe these ratings, which {harm}. Use --thresholds "
            f"flexible{grouped}."
        )
    return "The model does not describe these ratings well. Compare other models with ratings compare."


def untypical(
    model: RatingModel, estimates: Mapping[str, Estimate], people: Mapping[str, Mapping[str, Estimate]]
) -> list[str]:
    """Bounds with a wide fixed SD can put the model's median person far from the people who took part."""
    sentences = []
    for name in model.bounded:
        middle, typical = median(own[name].estimate for own in people.values()), estimates[name]
        if not typical.lower <= middle <= typical.upper:
            sentences.append(
                f"The typical {name} of {number(typical.estimate)} is set by the prior's bounds and SD, not "
                f"by these people, whose median is {number(middle)}. Read their own estimates, or let "
                f"sd_{name} be "
                f'estimated: --prior "sd_{name}=halfnormal(0.5)".'
            )
    return sentences


def assumptions(specification: Specification, hierarchical: bool) -> list[str]:
    evidence = specification.evidence
    form = "normal within each kind of item" if evidence.is_normal else "as the model has it"
    of_evidence = (
        f"Evidence is {form}. Ratings alone cannot prove that, so σ describes the ROC's shape and need not "
        "be a variance in memory."
    )
    sentences = [
        *(evidence.reporting.assumptions or [of_evidence]),
        "Trials are independent given the model's effects. Drift, or differences between items that the "
        "model leaves out, lower sensitivity and make intervals too narrow.",
    ]
    if specification.thresholds == "linear":
        sentences.append(
            "Thresholds lie on the paper's line. Where they do not, σ is usually overstated; the AUC moves "
            "little."
        )
    if hierarchical:
        sentences.append(
            "People come from one population. Someone at chance, or with the keys reversed, lowers the "
            "typical sensitivity and widens its spread; ratings describe lists such people."
        )
    return sentences


def methods(model: RatingModel, bayes: bool, sets: int) -> str:
    specification = model.specification
    sentences = [
        "Confidence ratings were analysed with a signal detection model in sdtlab.",
        (
            EQUAL_VARIANCE
            if model.ratings == 2 and specification.evidence.is_normal and not specification.binary_roc
            else specification.evidence
        ).description,
        _THRESHOLDS[specification.thresholds] if model.ratings > 2 else "There was one threshold, b.",
    ]
    sentences.append(statement.methods(model.design))
    if model.item_blocks and specification.evidence.is_normal:
        sentences.append("The AUC, the ROC, d_a and c include the variance of the items.")
    sentences.append(estimation(model.design, bayes, sets))
    if not bayes and (bands := Bands.of(model)):
        sentences.append(bands.methods)
    return " ".join(filter(None, sentences))


def estimation(design: Design, bayes: bool, sets: int) -> str:
    """How a model was fitted, for a methods paragraph."""
    sentences = []
    if bayes:
        sentences += [statement.priors_sentence(design, in_table=True), SAMPLING]
    else:
        if design.blocks:
            sentences.append(
                "The group was fitted by maximum likelihood with Laplace's approximation, and its "
                "intervals come from a t approximation. Each participant was also fitted alone."
            )
        sentences.append(
            "A single observer's maximum-likelihood parameters have profile intervals, and other quantities "
            f"derived from them have percentile intervals from {sets:,} parametric bootstrap samples."
        )
    return " ".join(filter(None, sentences))
