"""What a lineup fit's estimates mean, what it assumes, and how to describe it in a paper."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from sdtlab.lineups.fitting.fitted import Fitted
from sdtlab.lineups.fitting.slots import has_innocent_suspect
from sdtlab.lineups.rules.catalogue import find_rule
from sdtlab.results.references import SELKER, WINTER, WIXTED_2018

SIGNALS = {
    "mu": "culprit's mean signal, in filler SDs",
    "sigma": "SD of the culprit's signal",
    "innocent_mu": "innocent suspect's mean signal",
    "innocent_sigma": "SD of the innocent suspect's signal",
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


def meanings(fits: Sequence[Fitted]) -> dict[str, str]:
    """Each estimate's name in plain words."""
    groups = []
    for fitted in fits:
        built = fitted.built
        words = SIGNALS if built.rule.uses_confidence else _THRESHOLDS
        for (group, counts), scale, reported in zip(
            fitted.conditions.items(), built.scales, built.reported, strict=True
        ):
            levels = {f"c{k + 1}": f"confidence {counts.labels[b]}" for k, b in enumerate(scale.picks)}
            levels |= {f"r{k}": f"rejecting at {counts.labels[b]}" for k, b in enumerate(scale.rejections)}
            own = {q.name: words.get(q.kind) or f"{_CRITERION}{levels[q.kind]}" for q in reported.values()}
            groups.append((group, own))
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
    for rule in dict.fromkeys(built.rule for built in models):
        yield (
            f"Under the {rule.name} rule {rule.description}. If they decide another way, estimates are on "
            "another scale: compare them only within one rule."
        )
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
    if any(b.rule.uses_positions for b in models) and any(c.positions[..., 0].any() for c in tables):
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
