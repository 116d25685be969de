"""A base-rate audit in plain words: the answer, and what should make a reader doubt it."""

import math
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from sdtlab.lineups.base_rates.audit import Audit
from sdtlab.lineups.base_rates.calibrated.estimator import MOST_LINEUPS
from sdtlab.lineups.base_rates.calibrated.laplace import UNIFORM
from sdtlab.lineups.base_rates.estimators import BaseRateOptions
from sdtlab.lineups.base_rates.identifiability import why_too_small, why_unidentified
from sdtlab.lineups.base_rates.prior import BIASED, FAIR, EmpiricalPrior
from sdtlab.lineups.base_rates.records import ANY_SUSPECT
from sdtlab.lineups.base_rates.sensitivity import BINS, MISFILED, REPORTED, UNLINKED, UNRATED, Sensitivity
from sdtlab.lineups.counts import REJECT, UNKNOWN
from sdtlab.lineups.data import LineupData
from sdtlab.lineups.unrated import is_partly_rated
from sdtlab.results import Estimate, GroupResult
from sdtlab.results.briefs import contrasting_bias
from sdtlab.results.checks import POOR_AGREEMENT
from sdtlab.results.wording import interval, percent

CAUTION = (
    "These figures describe a collection of lineups. None of them is the probability that a particular "
    "defendant is guilty: they leave out all other evidence in a case, and how its own lineup was run."
)
NOT_IDENTIFIED = (
    "Other base rates fit these records as well as the best one, so the classic model cannot choose among "
    "them. This happens when suspects are picked no more often than each filler, when hardly any filler is "
    "picked, or when the rule has too many parameters for the bins. Add records, or use the calibrated "
    "method."
)
_NOT_CONVERGED = (
    "The posterior could not be found at every base rate. Check --scale and --size, or try other --bins."
)
MEANINGS = {
    "base_rate": "Share of lineups whose suspect is guilty",
    "classic_base_rate": "The same, by Cohen et al.'s estimator, which assumes fair lineups and σ = 1",
    "true_base_rate": "The actual share, which was hidden from the estimators",
    "ppg": "Share of identified suspects who are guilty",
    "classic_ppg": "The same, by Cohen et al.'s estimator",
    "true_ppg": "The actual share",
    "mu": "Memory for the culprit, in SDs above a filler",
    "sigma": "Spread of that memory, against the fillers' 1",
    "innocent_mu": "How far an innocent suspect stands out, in SDs above a filler",
    "c1": "Memory strength needed to pick anybody",
    **{f"c{k}": f"Memory strength needed for bin {k} of those that hold picks" for k in range(2, 26)},
}
_OF_CASES = {
    "base_rate": "Share of suspects who are guilty",
    "ppg": "Share of one witness's suspect identifications that are of a guilty suspect",
    "guilty_correlation": "Correlation between two witnesses' memory signals for the same guilty suspect",
    "innocent_correlation": "The same for an innocent suspect",
}
_CHOICES_IN_WORDS = {BINS: "other bins of confidence", UNRATED: "one reason for the missing confidences"}
_LITTLE_NARROWING = 0.4
_POOR_FIT = 0.01
_UNUSUAL_AGREEMENT = 2.0  # in SDs of the correlations' prior
_FEW_PICKS = 30


def meanings(options: BaseRateOptions) -> dict[str, str]:
    """Each estimate's name in plain words."""
    return MEANINGS | _OF_CASES if options.dependence else MEANINGS


def why_no_estimate(audit: Audit) -> str | None:
    """Why the chosen method gives no estimate, if so."""
    if reason := why_unidentified(audit.records):
        return reason
    if not audit.has_estimate:
        return NOT_IDENTIFIED if audit.options.method == "classic" else _NOT_CONVERGED
    return None


def refusal(group: dict[str, str], audit: Audit) -> GroupResult | None:
    """What is reported in place of a base rate, if these records give none."""
    reason = why_too_small(audit.records, audit.options.least_size) or why_no_estimate(audit)
    if reason is None:
        return None
    return replace(
        counts_alone(audit, "No base rate can be estimated from these records.", reason), group=group
    )


def counts_alone(audit: Audit, *sentences: str) -> GroupResult:
    """A result without estimates, whose summary and warning say why."""
    tables = {"counts": audit.counts.table()}
    return GroupResult(
        summary=list(sentences), totals=audit.counts.totals(), tables=tables, warnings=[" ".join(sentences)]
    )


def set_aside(read: LineupData, used: LineupData) -> Iterator[str]:
    """The warnings that go with ``usable_rows``, if it left anything out."""
    if used is read:
        return
    least = used.rows["size"].min()
    by_size = read.rows[read.rows["size"] < least].groupby("size")["count"].sum()
    if showups := by_size.get(1, 0):
        yield (
            f"The {showups:,} showups are left out of every estimate: without fillers, nothing shows how "
            "readily their witnesses say yes. --method classic keeps them, with the lineups' memory and "
            "criteria."
        )
    if small := by_size.sum() - showups:
        yield (
            f"The {small:,} lineups of {by_size.index.max()} or fewer members are left out of every "
            "estimate, because the prior was learned from none so small."
        )


def summary(audit: Audit, choices: Sensitivity) -> list[str]:
    """The answer, what it means for identifications, what would change it, and how far to trust it."""
    options = audit.options
    estimates = audit.estimates
    shown = {
        name: interval(value, options.level, as_percent=True)
        for name, value in estimates.items()
        if "base_rate" in name
    }
    said = [
        f"{headline(audit, 'these')}, by the {options.method} method{premise(audit)}.",
        _frequencies(audit),
        *other_choices(audit, choices),
    ]
    if "true_base_rate" in shown:
        said.append(f"The true share, which was hidden from the estimator, is {shown['true_base_rate']}.")
    if "classic_base_rate" in shown:
        said.append(
            f"The classic method, which takes the lineups to be fair, gives {shown['classic_base_rate']}."
        )
    elif options.method == "calibrated":
        said.append("The classic method gives no estimate, because no one base rate fits best.")
    said += allowances(audit)
    if options.method == "calibrated":
        said.append(_movement(audit))
    if options.empirical_prior.is_remote or _has_small_lineups(audit):
        return said
    said += _accuracy(options)
    if audit.linked and options.empirical_prior.accuracy is not None:
        said.append("Those errors were measured with one witness for each suspect.")
    return said


def headline(audit: Audit, which: str) -> str:
    """The base rate of these lineups. Where the records say little, its estimate is mostly the prior's."""
    rate = audit.main.estimates["base_rate"]
    level = audit.options.level
    held = f"{which} {audit.records.lineups.sum():,.0f} lineups held a guilty suspect"
    if audit.cases:
        held = f"{which} {audit.cases.suspects.sum():,.0f} suspects were guilty"
    if _says_little(audit):
        limits = f"{percent(rate.lower)} to {percent(rate.upper)}"
        return f"Anywhere from {limits} ({100 * level:g}% interval) of {held}"
    return f"An estimated {interval(rate, level, as_percent=True)} of {held}"


def _says_little(audit: Audit) -> bool:
    if audit.linked and audit.linked.numbers_are_doubted:
        return True
    is_calibrated = audit.options.method == "calibrated"
    return is_calibrated and audit.main.diagnostics["prior_interval_narrowed_by"] < _LITTLE_NARROWING


def _has_small_lineups(audit: Audit) -> bool:
    """Only the classic method uses lineups that are too small for the measured accuracy to hold."""
    return bool(audit.records.sizes.min() < audit.options.empirical_prior.least_size)


def allowances(audit: Audit) -> Iterator[str]:
    """What the intervals rest on, beyond the number of lineups."""
    if cases := audit.cases:
        use = "The classic method counts each suspect once, and does not use their witnesses' agreement."
        if audit.linked:
            use = (
                "Their agreement is used as evidence of guilt, allowing for the innocent faces that attract "
                f"every witness. {use}"
            )
        several = cases.suspects[cases.witnesses > 1].sum()
        yield f"{several:,.0f} of the suspects had several witnesses. {use if several else ''}".strip()
    picks = audit.records.counts.cells[:, UNKNOWN, :REJECT]
    if is_partly_rated(picks).any():
        yield (
            f"{picks[..., -1].sum():,.0f} of the {picks.sum():,.0f} picks have no confidence. The intervals "
            "allow that they lost it by chance, or that the weaker picks are the ones that went unrecorded."
        )
    if audit.design_effect > 1:
        yield (
            "Some people saw several lineups, so the intervals are those of "
            f"{audit.effective.lineups.sum():,.0f} independent ones."
        )
    if audit.options.method == "calibrated" and audit.options.empirical_prior.is_remote:
        yield (
            "Most people saw many lineups, unlike the witnesses behind the prior, so its broad part was "
            "given 99% of the weight, and σ was left far more open."
        )


def premise(audit: Audit) -> str:
    if audit.innocent_mu == 0:
        return ", if the lineups were fair"
    side = "above" if audit.innocent_mu > 0 else "below"
    return f", if an innocent suspect stands {abs(audit.innocent_mu):.2f} SD {side} the fillers"


def _of_hundred(value: Estimate) -> str:
    """A natural frequency. The estimate is never rounded to all or to none."""
    about = f"about {min(max(round(100 * value.estimate), 1), 99)}"
    if not 0.005 <= value.estimate <= 0.995:
        about = "more than 99" if value.estimate > 0.5 else "fewer than 1"
    if math.isnan(value.lower):
        return about
    return f"{about} ({percent(value.lower)} to {percent(value.upper)})".replace("%", "")


def _frequencies(audit: Audit) -> str:
    labels = audit.records.counts.labels
    guilt = audit.main.guilt_after
    surest, least = (
        f"{label}-confidence" if label.isalpha() else f"{end}-confidence ({label})"
        for label, end in ((labels[-1], "highest"), (labels[0], "lowest"))
    )
    return (
        f"Of 100 {surest} suspect identifications in lineups like these, {_of_hundred(guilt(audit.surest))} "
        f"are of a guilty suspect; of 100 {least} ones, {_of_hundred(guilt(0))}; and of 100 at any "
        f"confidence, {_of_hundred(guilt(ANY_SUSPECT))}."
    )


def other_choices(audit: Audit, choices: Sensitivity) -> Iterator[str]:
    """What bias would do, and how far the other choices move the answer."""
    stated = audit.options.bias
    if (row := contrasting_bias(choices.biases, {stated.option: stated.value})) is not None:
        yield _bias_effect(audit, row)
    rows = choices.choices.set_index("choice")
    if named := [_CHOICES_IN_WORDS[choice] for choice in (BINS, UNRATED) if choice in rows.index]:
        rates = rows.loc[rows.index.isin([REPORTED, BINS, UNRATED]), "base_rate"]
        least, most = percent(rates.min()), percent(rates.max())
        spread = f"stays at {least}" if least == most else f"runs from {least} to {most}"
        yield f"With {' or '.join(named)}, the estimate of the base rate {spread}."
    if UNLINKED in rows.index:
        row = rows.loc[UNLINKED]
        rate = interval(
            Estimate(row["base_rate"], row["lower"], row["upper"]), audit.options.level, as_percent=True
        )
        yield f"Without the agreement of each case's witnesses, the base rate would be {rate}."
    if MISFILED in rows.index:
        row = rows.loc[[MISFILED]].iloc[0]
        guilt = Estimate(row["ppg"], row["ppg_lower"], row["ppg_upper"])
        yield (
            f"If filler picks were not all recorded, with {row['setting']}, the base rate would be "
            f"{_rate_in(audit, row)}, and {_of_hundred(guilt)} of 100 suspect identifications would be of a "
            "guilty suspect."
        )


def _rate_in(audit: Audit, row: pd.Series) -> str:
    if _says_little(audit):
        return f"from {percent(row['lower'])} to {percent(row['upper'])}"
    return percent(row["base_rate"])


def _bias_effect(audit: Audit, row: pd.Series) -> str:
    size = audit.records.commonest_size
    supposed = "Had the lineups been fair"
    if row["innocent_mu"]:
        supposed = (
            f"If the suspect stood out enough to draw {percent(row['mock_share'])} of mock witnesses' "
            f"picks, where a fair lineup gives {percent(1 / size)}"
        )
    guilt = Estimate(row["surest_ppg"], row["surest_lower"], row["surest_upper"])
    return (
        f"Biased lineups change this. {supposed}, the base rate would be {_rate_in(audit, row)}, and "
        f"{_of_hundred(guilt)} of 100 of the surest identifications would be of a guilty suspect."
    )


def _movement(audit: Audit) -> str:
    narrowed = audit.main.diagnostics["prior_interval_narrowed_by"]
    a, b = audit.options.shapes
    before = "every base rate was taken to be equally likely"
    if audit.options.shapes != UNIFORM:
        before = (
            f"the base rate was taken to be about {percent(a / (a + b))}, with a beta({a:g}, {b:g}) prior"
        )
    change = (
        f"narrowed its interval by {percent(narrowed)}" if narrowed > 0 else "did not narrow its interval"
    )
    return f"Before these records, {before}; they {change}."


def _accuracy(options: BaseRateOptions) -> list[str]:
    if options.empirical_prior.accuracy is None:
        return [
            "The error of this prior has not been measured. lineups calibrate measures it, given enough "
            "papers."
        ]
    return measured(options.empirical_prior.accuracy, options.method)


def measured(accuracy: pd.DataFrame, method: str) -> list[str]:
    """One method's average error in plain words. The table has the other's, and the intervals' coverage."""
    own = {row["data"]: row for row in accuracy.to_dict("records") if row["method"] == method}
    points = {kind: f"{100 * row['error']:.0f}" for kind, row in own.items()}
    if FAIR not in own:
        return []
    said = (
        f"In {own[FAIR]['cases']} laboratory conditions that it had not learned from, the {method} method "
        f"missed the true base rate by {points[FAIR]} percentage points on average"
    )
    if BIASED in own:
        said += f", and in {own[BIASED]['cases']} biased ones that were taken to be fair, by {points[BIASED]}"
    return [f"{said}."]


def warnings(audit: Audit) -> Iterator[str]:
    """Warnings about the chosen method's answer."""
    yield from (
        _calibrated_warnings(audit) if audit.options.method == "calibrated" else _classic_warnings(audit)
    )
    if (picks := audit.records.counts.picks_by_bin().sum()) < _FEW_PICKS:
        yield (f"Only {picks:.0f} picks have a confidence, and the estimate rests on those. Add records.")
    if len(audit.records.counts.labels) > 3:
        yield (
            "The accuracy quoted was measured with three confidence bins, and more bins did not improve it. "
            "Give --bins two edges, or leave it out."
        )


def _classic_warnings(audit: Audit) -> Iterator[str]:
    yield from list(audit.classic.fit.warnings)
    if audit.fit["p"] < _POOR_FIT:
        yield (
            f"The classic model fits poorly (G² = {audit.fit['g2']:.1f} on {audit.fit['df']} df), so its "
            "interval is too narrow. Use the calibrated method, and check whether the lineups were biased."
        )
    if _has_small_lineups(audit):
        yield (
            f"Some lineups have fewer than {audit.options.empirical_prior.least_size} members. In "
            "experiments with two or four, the classic method missed the base rate by about 20 percentage "
            "points, and its interval was too narrow. Leave them out with --drop."
        )
    if not audit.classic.has_likelihood and not audit.options.bootstrap:
        yield ("The cohen2020 objective is not a likelihood, so it gives no intervals. Add --bootstrap N.")


def _calibrated_warnings(audit: Audit) -> Iterator[str]:
    diagnostics = audit.main.diagnostics
    records = audit.records
    if audit.linked and audit.linked.seems_two_suspects:
        yield (
            "The witnesses of a case number divide as if each number held two suspects. If it does, the base "
            "rate and its interval are too high, by up to 30 points, so check the numbers before you "
            "quote either. Join them to the suspect or the year with --define, or else leave --case out."
        )
    elif audit.linked and audit.linked.seems_joined:
        yield (
            "Witnesses with the same case number agree so little that a number may join unrelated suspects, "
            "so quote only the interval, which allows for that. If the numbers start again in each year or "
            "department, join them to that column with --define, or else leave --case out."
        )
    elif _says_little(audit):
        yield (
            "These records say little about the base rate: its interval is much as it was before them. "
            "Quote the interval, not the estimate. More records may help, but not if witnesses' memory was "
            "weak."
        )
    is_unlike = (
        diagnostics["agreement_with_laboratory_p"] < POOR_AGREEMENT
        or diagnostics["weight_of_broad_prior"] > 0.5
    )
    if is_unlike and not audit.options.empirical_prior.is_remote:
        yield (
            "These responses are unlike those of the experiments behind the prior, so the estimate leans on "
            "them less, and its measured accuracy may not hold here. Check --scale and --size, and whether "
            "the lineups were biased or sequential."
        )
    if audit.linked and audit.linked.agreement_z > _UNUSUAL_AGREEMENT:
        yield (
            "The witnesses of one suspect agree far more than in experiments, so PPG after several "
            "identifications may be too high. Check whether they conferred, and whether any lineup was "
            "entered twice."
        )
    least = audit.options.empirical_prior.conditions["size"].min()
    if records.sizes.min() < least:
        yield (
            f"Some lineups have fewer than {least} members, and the prior was learned from none so small. "
            "Compare the answer without them, using --drop."
        )


def assumptions(options: BaseRateOptions) -> list[str]:
    """Each with the way in which a breach moves the answer."""
    memory = (
        "Witnesses are like those of the experiments behind the prior. If real witnesses vary more, or many "
        "remember nothing of the culprit, the base rate is higher than estimated."
        if options.method == "calibrated"
        else "Memory for the culprit varies as much as the fillers' familiarity does (σ = 1). If it "
        "varies more, the base rate is higher than estimated, and if less, lower. PPG is affected much less."
    )
    return [
        "An innocent suspect stands out from the fillers only as far as stated, by default not at all. If "
        "the suspect stands out more, or the administrator steers witnesses, PPG is lower than estimated "
        "and the base rate usually is too. The records alone cannot reveal this.",
        "Mock witnesses' picks stand for how far a suspect stands out to real witnesses. That has not been "
        "validated: mock witnesses have a description and no memory. If real witnesses are drawn to the "
        "suspect more, PPG is lower than estimated.",
        memory,
        "Every lineup was recorded, and confidence was taken at the first viewing. If filler picks were "
        "left out or filed as rejections, PPG is usually lower than estimated, and the base rate may be "
        "lower or higher.",
        "A surer pick is at least as likely as a weaker one to have its confidence recorded. If the surest "
        "suspect identifications are the ones that lack it, the base rate is lower than estimated.",
        "Each lineup had one suspect, whom the witness did not already know. Recognitions of a known person "
        "raise the estimate for strangers.",
        "Members were shown all at once, unless the sequential rule was chosen. The error on other "
        "procedures can go either way.",
        "A case number stands for one suspect, whose witnesses decided apart and saw different fillers. If "
        "they conferred, or saw one and the same lineup, they agree more for that reason, and PPG after "
        "several identifications is lower than estimated. Suspects with many witnesses are as often guilty "
        "as those with one."
        if options.dependence
        else "Lineups are independent. Several witnesses to one suspect make the intervals too narrow, "
        "unless --case links them.",
    ]


def sources(empirical_prior: EmpiricalPrior) -> str:
    """What a prior was learned from."""
    return f"{len(empirical_prior.conditions)} laboratory conditions in {empirical_prior.papers} papers"


def methods(options: BaseRateOptions) -> str:
    """A paragraph for a paper."""
    limits = "profile-likelihood intervals" if options.objective != "cohen2020" else "no intervals"
    limits = f"percentile intervals from {options.bootstrap:,} resamples" if options.bootstrap else limits
    minimised = {"g2": "G²", "chi2": "χ²", "cohen2020": "Cohen et al.'s floored and weighted G²"}[
        options.objective
    ]
    classic = (
        "The classic estimate (Wixted et al., 2016; Cohen et al., 2020) fits the equal-variance "
        f"{options.rule}-rule signal detection model to suspect identifications, filler picks and rejections "
        f"by least {minimised}, as a mixture of guilty and innocent suspects, with {limits}."
    )
    if options.dependence:
        classic += " In it, each lineup had the weight of one over the number of its suspect's witnesses."
    if options.method == "classic":
        return classic
    if options.dependence:
        classic = (
            "The witnesses of a case shared the suspect's guilt and a normal effect on the suspect's memory "
            "signal, and N counted suspects. The correlations that this effect gives had logit-normal priors "
            f"about {options.dependence.guilty:.2f} for guilty suspects and "
            f"{options.dependence.innocent:.2f} for innocent ones, learned from experiments that recorded "
            f"each face. {classic}"
        )
    return (
        "The base rate of guilty suspects was estimated with a Bayesian max-rule signal detection model "
        "that frees the variance of memory for the culprit and the mean of the innocent suspect. The prior "
        f"on the base rate was beta({options.shapes[0]:g}, {options.shapes[1]:g}). That on the other "
        f"parameters was a normal distribution learned from {sources(options.empirical_prior)}, mixed with a "
        "broad one (nine to one, unless people saw many lineups each). The rates of filler picks when the "
        "suspect is guilty had multipliers, whose prior was learned likewise, and the base rate's posterior "
        "was the average of those with and without them. To allow for further misfit, N "
        f"lineups counted as N/(1 + N/{MOST_LINEUPS:,}). The other parameters were integrated out by "
        "Laplace's method at each base rate. Estimates are posterior medians, with equal-tailed intervals. "
        f"{classic}"
    )
