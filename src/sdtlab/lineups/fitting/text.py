"""A lineup fit in words: its summary and warnings, what its estimates mean, and its methods."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from sdtlab.inference.resampling import PeopleResampler
from sdtlab.inference.wording import p_or_bound
from sdtlab.lineups.counts import ABSENT, PRESENT, REJECT
from sdtlab.lineups.fitting.fitted import Fitted, is_sparse
from sdtlab.lineups.fitting.hypotheses import RatioTest
from sdtlab.lineups.fitting.options import Plan, is_biased
from sdtlab.lineups.measures.text import TO_GENERALISE
from sdtlab.lineups.models.building import LineupModel
from sdtlab.lineups.models.slots import has_innocent_suspect
from sdtlab.lineups.rules.catalogue import find_rule
from sdtlab.lineups.rules.rule import Rule
from sdtlab.results.references import SELKER, WINTER, WIXTED_2018
from sdtlab.results.wording import MISSING, interval, number, p_words

UNRATED = (
    "Some responses have no confidence. The estimates take it to be missing by chance, and the intervals and "
    "tests also allow that those were the weaker responses."
)
_FEW_PEOPLE = 10
_POOR_FIT = 0.01
AS_INDEPENDENT = (
    "Lineups were treated as independent although some people saw several, so the intervals and tests "
    f"describe these people alone. {TO_GENERALISE}"
)
_SIGNALS = {
    "mu": "culprit's mean signal, in filler SDs",
    "sigma": "SD of the culprit's signal",
    "innocent_mu": "innocent suspect's mean signal",
    "innocent_sigma": "SD of the innocent suspect's signal",
    "own_sigma": "SD of the culprit's unshared signal, against a filler's",
    "own_innocent_sigma": "SD of the innocent suspect's unshared signal, against a filler's",
    "shared_sd": "SD of what all members' signals share",
    "a": "spread of the criteria",
    "b": "centre of the criteria",
    "c1": "criterion for picking anyone",
}
_THRESHOLDS = {
    "dP": "chance of detecting the culprit",
    "dA": "chance of detecting that the culprit is absent",
    "b": "chance of choosing the suspect by bias",
    "g": "chance of guessing",
}
_CRITERION = "criterion for "
_MOST_NAMED = 4  # groups, in the meaning of one criterion
_OBJECTIVES = {
    "g2": "maximum likelihood",
    "chi2": "least χ²",
    "cohen2020": "least G², with predictions floored at 0.001 and tables weighted by their share of lineups",
}


def summary(fitted: Fitted) -> Iterator[str]:
    built = fitted.built
    if len(fitted.ranking) > 1:
        yield _verdict(fitted)
    kind = "mu" if built.rule.uses_confidence else "dP"
    what = (
        "the culprit's mean memory signal, in standard deviations above a filler's,"
        if kind == "mu"
        else "the chance of detecting the culprit"
    )
    rules = rule_of_each(built) if built.is_mixed else f"the {built.rule.name} rule"
    yield f"Under {rules}, {what} is {_values(fitted, kind)}."
    if not built.criteria_are_comparable:
        yield "These rules grade different decision variables, so their criteria are not compared."
    for own in built.own_parameters.values():
        yield f"{own.name} ({own.meaning}) is {_values(fitted, own.name)}."
    if "innocent_mu" in built.kinds:
        yield (
            "The innocent suspect was not taken to be like a filler: that suspect's mean signal is "
            f"{_values(fitted, 'innocent_mu')}."
        )
    if any(criteria.size for criteria in built.criteria_sets):
        yield "Each lineup size has its own criteria, and the sizes share the memory signals."
    yield _goodness_sentence(fitted)
    yield from map(sentence_on, fitted.tests)
    if len(fitted.if_weaker):
        yield UNRATED
    if fitted.plan.variance is None and kind == "mu" and "sigma" not in built.structure.free:
        yield "There are too few kinds of response to estimate sigma, so equal variance was assumed."


def rule_of_each(built: LineupModel) -> str:
    """The rule's name or, if the conditions follow several, each one's."""
    if not built.is_mixed:
        return built.rule.name
    labels: dict[str, list[str]] = {}
    for label, rule in zip(built.conditions, built.rules, strict=True):
        labels.setdefault(rule.name, []).append(label)
    return " and ".join(f"the {name} rule ({'; '.join(own)})" for name, own in labels.items())


def sentence_on(test: RatioTest) -> str:
    p = p_or_bound(test.p, test.p_is_bound)
    return f"Test of {test.hypothesis}: G² rises by {number(test.g2)} on {test.df} df, {p}."


def _values(fitted: Fitted, kind: str) -> str:
    """One parameter's estimate and interval, in each condition that has its own."""
    words = []
    for name in (q.name for q in fitted.built.quantities if q.kind == kind):
        estimate = fitted.estimates[name]
        label = name[len(kind) + 1 : -1]
        value = interval(estimate, fitted.plan.level)
        if math.isnan(estimate.estimate):
            value = "not identified" + ("" if math.isnan(estimate.lower) else value.removeprefix(MISSING))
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
    statistics = fitted.goodness
    chi2 = fitted.plan.objective == "chi2"
    if statistics["df"] < 1:
        return "The model has as many parameters as the counts can bear, so its fit cannot be tested."
    statistic = (
        f"{'χ²' if chi2 else 'G²'} = {number(statistics['chi2' if chi2 else 'g2'])} on {statistics['df']} df"
    )
    if fitted.people:
        return f"Its misfit is {statistic}, which has no p-value because each person saw several lineups."
    if is_sparse(fitted.fit):
        return (
            f"Its misfit is {statistic}, which has no p-value because many cells expect under one response."
        )
    return f"Its misfit is {statistic}, {p_words(statistics['p'])}."


def warnings(fitted: Fitted) -> list[str]:
    return [*_estimate_warnings(fitted), *_misfit_warnings(fitted), *_sampling_warnings(fitted)]


def _estimate_warnings(fitted: Fitted) -> Iterator[str]:
    built = fitted.built
    fit = fitted.fit
    estimates = fitted.estimates
    identified = fit.identifies(built.weights)
    if unidentified := [q.name for q, known in zip(built.quantities, identified, strict=True) if not known]:
        yield (
            f"These data do not identify {', '.join(unidentified)}: other values fit as well, so none is "
            "given. Set a parameter with --fix."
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
    built = fitted.built
    tables = fitted.conditions.values()
    if fitted.goodness["p"] < _POOR_FIT:
        yield (
            f"The model does not fit these counts ({p_words(fitted.goodness['p'])}), so its estimates and "
            "intervals are only a rough summary. Compare rules with --rule all, free what is constrained, "
            "or split unlike lineups with --by."
        )
    as_filler = built.rule.uses_confidence and "innocent_mu" not in built.kinds
    if as_filler and any(map(is_biased, tables, (rule.name for rule in built.rules))):
        yield "The innocent suspect is clearly unlike the fillers. Use --innocent-distribution shifted."
    if fitted.goodness["df"] > 0 and is_sparse(fitted.fit):
        yield f"Many cells expect under one response, so the fit is not tested.{_merge_levels(fitted)}"
    if not all(counts.trials[:, ABSENT].any() for counts in tables):
        yield "Without target-absent lineups the criteria rest on filler picks alone. Check --present."


def _sampling_warnings(fitted: Fitted) -> Iterator[str]:
    yield from rough_resampling(fitted.people, fitted.resamples, fitted.plan)
    if fitted.resamples and (failed := int((~fitted.refits.converged).sum())) > 0.01 * fitted.resamples:
        yield f"{failed} bootstrap fits did not converge, so intervals are rough.{_merge_levels(fitted)}"


def rough_resampling(people: PeopleResampler | None, resamples: int, plan: Plan) -> Iterator[str]:
    """Warnings of too few people or resamples, and of rankings that ignore the people."""
    if people and people.fewest < _FEW_PEOPLE:
        yield "With so few participants the intervals and tests are rough. Test more people."
    if people and len(plan.rules) > 1:
        yield (
            "AIC and BIC count every lineup as independent, so with several for each person they overstate "
            "the differences between rules. Without formulas, the summary's verdict comes from resampled "
            "participants."
        )
    if 0 < resamples < (enough := round(10 / (1 - plan.level))):
        yield f"So few resamples cannot find the intervals' ends. Set --bootstrap to {enough:,} or more."


def why_no_fit(fitted: Fitted) -> str | None:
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


def parameter_meanings(rule: Rule) -> dict[str, str]:
    """Of every parameter that a model of this rule can have."""
    return (
        _SIGNALS | {own.name: own.meaning for own in rule.parameters} if rule.uses_confidence else _THRESHOLDS
    )


def meanings(fits: Sequence[Fitted]) -> dict[str, str]:
    """Each estimate's name in plain words."""
    groups = []
    for fitted in fits:
        built = fitted.built
        words = {name: own for rule in built.rules for name, own in parameter_meanings(rule).items()}
        for (group, counts), scale, reported in zip(
            fitted.conditions.items(), built.scales, built.reported, strict=True
        ):
            levels = {f"c{k + 1}": f"confidence {counts.labels[b]}" for k, b in enumerate(scale.picks)}
            levels |= {f"r{k}": f"rejecting at {counts.labels[b]}" for k, b in enumerate(scale.rejections)}
            own = {q.name: words.get(q.kind) or f"{_CRITERION}{levels[q.kind]}" for q in reported.values()}
            groups.append((group, own))
        of_kind = {name: words[name.partition("_difference")[0]] for name in fitted.differences}
        groups.append(("", {name: f"difference in the {meaning}" for name, meaning in of_kind.items()}))
    return merged_meanings(groups)


def merged_meanings(groups: Iterable[tuple[str, Mapping[str, str]]]) -> dict[str, str]:
    """One meaning for each name, from each group's label and its own meanings."""
    by_name: dict[str, dict[str, list[str]]] = {}  # the groups in which a name has each meaning
    for group, own in groups:
        for name, meaning in own.items():
            by_name.setdefault(name, {}).setdefault(meaning, []).append(group)
    return {name: _in_each_group(by_meaning) for name, by_meaning in by_name.items()}


def _in_each_group(groups_by_meaning: dict[str, list[str]]) -> str:
    """Groups that used different levels of confidence have different levels at the same criterion."""
    if len(groups_by_meaning) == 1:
        return next(iter(groups_by_meaning))
    are_criteria = all(meaning.startswith(_CRITERION) for meaning in groups_by_meaning)
    if are_criteria and sum(map(len, groups_by_meaning.values())) > _MOST_NAMED:
        return 'criterion for the confidence that the table "levels" gives'
    prefix = _CRITERION if are_criteria else ""
    return prefix + "; ".join(
        f"{meaning.removeprefix(prefix)} in {' and '.join(groups)}"
        for meaning, groups in groups_by_meaning.items()
    )


def assumptions(fits: Sequence[Fitted]) -> Iterator[str]:
    """Each with the way that a breach moves the answer."""
    models = [fitted.built for fitted in fits]
    tables = [counts for fitted in fits for counts in fitted.conditions.values()]
    caution = "estimates are on another scale: compare them only within one rule"
    if models[0].is_mixed:
        caution = "that can show as a difference in mu or sigma between the conditions"
    for rule in dict.fromkeys(rule for built in models for rule in built.rules):
        yield f"Under the {rule.name} rule {rule.description}. If they decide another way, {caution}."
    if models[0].rule.uses_confidence:
        yield (
            "Signals are normal, and all witnesses to lineups of one size have the same criteria. "
            "Differences between witnesses lower mu, and usually raise sigma."
        )
    if any(criteria.size for built in models for criteria in built.criteria_sets):
        yield (
            "Memory is the same at every lineup size. If it is not, mu lies between the sizes' own values; "
            "give the column of sizes to --by and add --joint to test that."
        )
    if any("sigma" not in b.structure.free and b.rule.uses_confidence for b in models):
        yield (
            "The culprit's signal varies as much as a filler's. If its spread differs between conditions, "
            "that shows as a difference in mu."
        )
    if any("innocent_mu" not in b.kinds and b.rule.uses_confidence for b in models) or not all(
        map(has_innocent_suspect, tables)
    ):
        yield (
            "An innocent suspect is like a filler. If one would stand out, the culprit is harder to tell "
            "from an innocent suspect than these estimates suggest."
        )
    rules = [rule for built in models for rule in built.rules]
    if any(r.uses_positions and c.positions[..., 0].any() for r, c in zip(rules, tables, strict=True)):
        yield (
            "Where the suspect's position was not recorded, all are equally likely. If suspects came later, "
            "mu is higher than shown."
        )
    if not any(fitted.people for fitted in fits):
        yield (
            "Lineups are independent. If a person saw several, intervals are too narrow and p-values too "
            "small; name people with --participant."
        )


def methods(fits: Sequence[Fitted]) -> str:
    """A paragraph for a paper."""
    plan = fits[0].plan
    rules = f"{', '.join(plan.rules)} rule{'s were' if len(plan.rules) > 1 else ' was'}"
    if fits[0].built.is_mixed:
        rules = f"{rule_of_each(fits[0].built).removeprefix('the ')} were jointly"
    source = "Wixted et al., 2018" if find_rule(plan.rules[0]).uses_confidence else "Winter et al., 2022"
    sentences = [
        f"The {rules} fitted to the response counts by {_OBJECTIVES[plan.objective]}, with exact response "
        f"probabilities (see {source})."
    ]
    if plan.criteria == "linear":
        sentences.append(
            "Criterion k of C - 1 was a·log(k/(C - k)) + b, as Selker et al. (2019) space ratings."
        )
    if any(criteria.size for fitted in fits for criteria in fitted.built.criteria_sets):
        sentences.append("Each lineup size had its own criteria.")
    if plan.share:
        sentences.append(f"Conditions shared {', '.join(fits[0].built.structure.share)}.")
    if plan.fix:
        sentences.append(
            f"Fixed were {', '.join(f'{name} = {value:g}' for name, value in plan.fix.items())}."
        )
    if any(len(fitted.if_weaker) for fitted in fits):
        sentences.append(
            "A response without a confidence counted toward its kind as a whole. Intervals were extended, "
            "and likelihood ratios reduced, by the change from placing such responses in the lowest two "
            "thirds or the lowest third of the levels."
        )
    if plan.objective != "cohen2020":
        sentences += dict.fromkeys(_inference(fitted) for fitted in fits)
    return " ".join(sentences)


def _inference(fitted: Fitted) -> str:
    plan = fitted.plan
    distribution = "χ²"
    if fitted.people:
        kind = (
            f"percentile intervals from {fitted.resamples:,} resamples of participants, widened for "
            "their number"
        )
        distribution = "resamples of participants under the hypothesis"
    elif fitted.resamples:
        unit = "data sets simulated from the fit" if plan.resample == "model" else "resamples of lineups"
        kind = f"percentile intervals from {fitted.resamples:,} {unit}"
    elif fitted.has_many_criteria:
        kind = "profile intervals, and Wald intervals for the criteria other than c1"
    else:
        kind = "profile intervals"
    sentence = f"Intervals are {100 * plan.level:g}% {kind}."
    if len(fitted.conditions) > 1 or plan.test or plan.fix:
        sentence += f" Likelihood ratios were referred to {distribution}."
    return sentence


def references(fits: Sequence[Fitted]) -> list[str]:
    """The works that the methods draw on."""
    plan = fits[0].plan
    source = WIXTED_2018 if find_rule(plan.rules[0]).uses_confidence else WINTER
    return [SELKER, source] if plan.criteria == "linear" else [source]
