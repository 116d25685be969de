"""``lineups.fit``: decision rules fitted to lineups whose guilt is known."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Literal

from sdtlab.errors import InputError, once_each, refuse_unused
from sdtlab.inference.design.formulas import formula_list
from sdtlab.inference.fit.answers import Asked
from sdtlab.inference.fit.result import Fit
from sdtlab.lineups import keywords
from sdtlab.lineups.bins import Bins, choose_bins, one_bin
from sdtlab.lineups.counts import Counts, count, count_by_participant, is_repeated
from sdtlab.lineups.data import LineupData
from sdtlab.lineups.fitting import text
from sdtlab.lineups.fitting.fitted import Fitted
from sdtlab.lineups.fitting.options import Plan, listed, rule_names, rules_by_condition
from sdtlab.lineups.fitting.readout import LineupFit
from sdtlab.lineups.fitting.tables import group_result
from sdtlab.lineups.measures.conditions import resampled_people
from sdtlab.lineups.rules.catalogue import find_rule
from sdtlab.options import shared
from sdtlab.options.declaration import Mark
from sdtlab.options.kinds import Kind
from sdtlab.options.shared import (
    WITH_BAYES,
    By,
    Chains,
    Draws,
    Formula,
    Independent,
    Jobs,
    Level,
    NoItems,
    Prior,
    Scheduler,
    Seed,
    Texts,
)
from sdtlab.results import DEFAULT_SEED

Groups = Sequence[tuple[dict[str, str], LineupData]]


def _typed_rules(texts: list[str]) -> str | dict[str, str]:
    if not all("=" in text for text in texts):
        return ",".join(texts)
    pairs = (text.rsplit("=", 1) for text in texts)
    return once_each((label.strip(), name.strip()) for label, name in pairs)


def fit(
    data: LineupData,
    formula: Annotated[Formula, 'A model for mu, sigma, c1 or a, as in "mu ~ condition".'] = None,
    *,
    means: shared.Means = None,
    contrast: shared.Contrast = None,
    measure: shared.Measure = None,
    equivalence: shared.Equivalence = None,
    individuals: Annotated[shared.Individuals, WITH_BAYES] = False,
    method: Annotated[
        Literal["ml", "bayes"], "A Bayesian fit is hierarchical if people saw several lineups."
    ] = "ml",
    rule: Annotated[
        keywords.RuleName | Literal["all"] | Sequence[keywords.RuleName] | Mapping[str, str],
        "The decision rule. Several, or all, are ranked, and the estimates are the best's. To fit conditions "
        "together, each under its own rule, name them, as in --rule Sequential=sequential. The rest "
        "follow max.",
        Kind(list[str], "RULE|LABEL=RULE", _typed_rules),
    ] = "max",
    variance: Annotated[
        keywords.Variance | None, "The culprit's against the fillers'; by default unequal, if estimable."
    ] = None,
    innocent_distribution: Annotated[
        Literal["filler", "shifted", "free"] | None,
        "A designated innocent suspect is like a filler, shifted in mean, or free in mean and SD. By default "
        "a filler, unless picks of that suspect are clearly not 1/n of all.",
    ] = None,
    thresholds: Annotated[
        Literal["free", "linear"] | None,
        "The criteria are free (the default), or linear: two parameters, a and b, for any number of levels.",
    ] = None,
    objective: Annotated[keywords.Objective, "What the fit minimises; g2 is maximum likelihood."] = "g2",
    by: Annotated[By, "One result for each value of this column, or a joint fit's conditions."] = None,
    joint: Annotated[bool, "Fit the groups together, and test whether each parameter differs."] = False,
    share: Annotated[Texts, "A parameter common to all conditions, such as sigma or criteria."] = None,
    fix: Annotated[
        Mapping[str, float] | None,
        'Set a parameter, as in --fix sigma=1.25, or for one condition, as in --fix "mu[short]=1".',
    ] = None,
    test: Annotated[
        Texts, 'Test that conditions share "mu" or "mu,sigma", or a value, as "sigma=1".', Mark.LISTED
    ] = None,
    bootstrap: keywords.PercentileResamples = None,
    resample: Annotated[
        keywords.Resample | Literal["model"],
        "What is resampled; by default participants, 2,000 times, if anybody saw several lineups.",
    ] = None,
    independent: Independent = False,
    no_items: NoItems = False,
    prior: Annotated[Prior, WITH_BAYES] = None,
    chains: Annotated[Chains, WITH_BAYES] = None,
    draws: Annotated[Draws, WITH_BAYES] = None,
    level: Level = 0.95,
    seed: Seed = DEFAULT_SEED,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> Fit:
    """Fit a decision rule to lineups whose guilt is known, or rank several rules.

    Every confidence level is fitted unless the data were read with ``bins``. To share a parameter, or to
    test that it is shared, implies a joint fit.

    Returns
    -------
    Fit
        Estimates such as ``mu``, ``sigma`` and ``c1`` (``mu[long]`` in a joint fit), and the tables
        ``responses``, ``tests`` and ``rules``.

    Examples
    --------
    >>> from sdtlab import lineups
    >>> data = lineups.example("lab", keep=["condition=simultaneous"], bins=[60, 80])
    >>> list(lineups.fit(data, rule="ensemble").estimates)
    ['mu', 'sigma', 'c1', 'c2', 'c3']
    """
    groups = data.groups(by)
    each = rules_by_condition(rule, [group for group, _ in groups]) if isinstance(rule, Mapping) else ()
    plan = Plan(
        rules=each[:1] if isinstance(rule, Mapping) else rule_names(rule), rule_by_condition=each,
        variance=variance, innocent_distribution=innocent_distribution,
        criteria=thresholds, objective=objective, share=listed(share), fix=dict(fix or {}),
        test=(test,) if isinstance(test, str) else tuple(test or ()), bootstrap=bootstrap, resample=resample,
        level=level, seed=seed, jobs=jobs, scheduler=scheduler,
    )  # fmt: skip
    asked = Asked.of(
        means=means, contrast=contrast, measure=measure, equivalence=equivalence, individuals=individuals
    )
    settings = {
        "rule": rule if isinstance(rule, str | Mapping) else ",".join(plan.rules),
        "by": list(groups[0][0]) or None,
        "share": list(plan.share) or None,
    }
    if not data.guilt_known:
        raise InputError(
            "These lineups do not say whether the culprit was present. Give --present, or for field data "
            "use lineups base-rate, which takes --rule too, and --pool for several departments.",
            "present",
        )
    if each and (formula or method == "bayes"):
        raise InputError(
            "A rule for each condition is fitted by maximum likelihood, without formulas. Use --share and "
            "--test in their place, or fit each condition alone with --keep.",
            "rule",
        )
    if formula:
        refuse_unused("with --formula, which joins the conditions that it names", joint=joint or None)
    together = not formula and _is_joint(plan, joint or bool(each), groups)
    if formula or method == "bayes":
        from sdtlab.lineups.fitting.formulas import findings  # slow to import

        terms = findings.TermOptions(tuple(formula_list(formula)), independent, no_items)
        sampler = findings.Sampler(chains, draws, seed, jobs)
        fitted_model = findings.fit_formulas(
            data, groups, together, plan, terms, prior or {}, sampler, method == "bayes", asked
        )
        return replace(fitted_model, settings=settings).answering(asked)
    refuse_unused(
        "without --formula or --method bayes", independent=independent or None, no_items=no_items or None
    )
    parts = [groups] if together else [[group] for group in groups]
    fits = _prepare(plan, data, parts)
    results = []
    for part, fitted in zip(parts, fits, strict=True):
        result = group_result([group for group, _ in part], fitted)
        if not fitted.people and any(is_repeated(rows) for _, rows in part):
            result = replace(result, warnings=[*result.warnings, text.AS_INDEPENDENT])
        results.append(result)
    return LineupFit(
        analysis="lineups fit",
        title="Lineup model fit",
        results=results,
        settings=settings,
        meanings=text.meanings(fits),
        assumptions=list(text.assumptions(fits)),
        methods=text.methods(fits),
        references=text.references(fits),
    ).answering(asked)


def _is_joint(plan: Plan, joint: bool, groups: Groups) -> bool:
    if len(groups) == 1:
        refuse_unused(
            "to one condition (name a column of several with --by)",
            share=plan.share or None,
            joint=joint or None,
        )
        return False
    compares = any("[" in test or test.count("=") <= test.count(",") for test in plan.test)
    return joint or compares or bool(plan.share) or any("[" in name for name in plan.fix)


def _prepare(plan: Plan, data: LineupData, parts: Sequence[Groups]) -> list[Fitted]:
    """Count each part's conditions, all in the same bins."""
    rules = [find_rule(name) for name in plan.rules]
    if not rules[0].uses_confidence:
        refuse_unused("to the 2ht rule, which ignores confidence", bins=data.bins)
    bins = choose_bins(data) if rules[0].uses_confidence else one_bin(data)
    by_position = [find_rule(name).uses_positions for name in plan.rule_by_condition]
    by_position = by_position or [any(rule.uses_positions for rule in rules)] * len(parts[0])
    counted = [_count(part, bins, by_position) for part in parts]
    plan = plan.for_counts([counts for conditions in counted for counts in conditions.values()])
    fits = []
    for part, conditions in zip(parts, counted, strict=True):
        unit = "lineups" if plan.resample == "model" or plan.objective == "cohen2020" else plan.resample
        by_person = None
        if any(people is not None for people in resampled_people([rows for _, rows in part], unit)):
            by_person = [
                count_by_participant(rows, bins, by_position=own)
                for (_, rows), own in zip(part, by_position, strict=True)
            ]
        fits.append(Fitted(plan, conditions, by_person))
    return fits


def _count(part: Groups, bins: Bins, by_position: Sequence[bool]) -> dict[str, Counts]:
    conditions = {
        ", ".join(group.values()): count(rows, bins, by_position=own)
        for (group, rows), own in zip(part, by_position, strict=True)
    }
    if len(conditions) < len(part):
        raise InputError("Two conditions have the same name once their labels are joined. Rename one.", "by")
    return conditions
