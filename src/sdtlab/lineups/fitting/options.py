"""The options of ``lineups fit``, checked and turned into the structure of a model."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product, starmap
from numbers import Real

import numpy as np

from sdtlab.errors import InputError, check_choice, flag, refuse_unused, suggest
from sdtlab.lineups.counts import ABSENT, Counts
from sdtlab.lineups.models.building import LineupModel, build
from sdtlab.lineups.models.parameters import RANGES, Structure
from sdtlab.lineups.models.slots import has_innocent_suspect
from sdtlab.lineups.rules.catalogue import RULES, find_rule, signal_rules
from sdtlab.results import DEFAULT_SEED
from sdtlab.tables.labels import key, listing

Names = str | Sequence[str] | None
INNOCENT_FREE = {"filler": (), "shifted": ("innocent_mu",), "free": ("innocent_mu", "innocent_sigma")}
DEFAULT_RESAMPLES = 2000
OF_CRITERIA = {"criteria", "a", "b"}
_CLEARLY_BIASED = 3.29  # a z that a fair lineup passes once in a thousand


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What was asked for. ``variance`` and ``innocent_distribution`` of None are settled by the counts.

    The ``rules`` are ranked. ``rule_by_condition`` gives each condition of a joint fit its own.
    """

    rules: tuple[str, ...] = ("max",)
    rule_by_condition: tuple[str, ...] = ()
    variance: str | None = None
    innocent_distribution: str | None = None
    criteria: str | None = None
    objective: str = "g2"
    share: tuple[str, ...] = ()
    fix: Mapping[str, float] = field(default_factory=dict)
    test: tuple[str, ...] = ()
    bootstrap: int | None = None
    resample: str | None = None
    level: float = 0.95
    seed: int = DEFAULT_SEED
    jobs: int = 1
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if not all(find_rule(rule).uses_confidence for rule in self.rules):
            if len(self.rules) > 1:
                raise InputError("2ht ignores confidence, so it cannot be ranked. Fit it on its own.", "rule")
            signals = {name: getattr(self, name) for name in ("variance", "innocent_distribution")}
            refuse_unused("to the 2ht rule, which has no memory signals", **signals, thresholds=self.criteria)
        if self.objective == "cohen2020":
            reason = "with --objective cohen2020, which is not a likelihood"
            refuse_unused(reason, bootstrap=self.bootstrap, resample=self.resample, test=self.test or None)
            if len(self.rules) > 1:
                raise InputError(f"Rules cannot be ranked {reason}. Use --objective g2.", "objective")
        if self.resample == "model" and self.bootstrap is None:
            raise InputError(
                "--resample model needs a number of resamples. Add --bootstrap 2000.", "resample"
            )

    def model(self, rule: str, conditions: Mapping[str, Counts]) -> LineupModel:
        """The model of these counts under one rule, with every name in the options checked against it."""
        innocent = self.innocent_distribution or "filler"
        free = INNOCENT_FREE[innocent] if self.variance == "equal" else ("sigma", *INNOCENT_FREE[innocent])
        plain = Structure(
            rule=rule,
            rule_by_condition=self.rule_by_condition,
            free=free,
            linear_criteria=self.criteria == "linear",
            merge_unused=True,
            separate_criteria=True,
        )
        built = build(conditions, plain)
        if self.share or self.fix:
            built = constrained(built, self.share, self.fix, self.unused_by(rule))
        has_too_few_cells = built.model.df < 0 and not any(
            "sigma" in name for name in [*self.share, *self.fix]
        )
        if self.variance is None and has_too_few_cells and built.rule.uses_confidence:
            return replace(self, variance="equal").model(rule, conditions)
        return built

    def unused_by(self, rule: str) -> tuple[str, ...]:
        """In a ranking, a parameter may be named although only some of the rules have it."""
        return tuple({name for other in self.rules for name in _special(other)} - _special(rule))

    def for_counts(self, tables: Sequence[Counts]) -> "Plan":
        """The plan with the innocent suspect settled: a filler, unless any condition clearly says not."""
        if not any(map(has_innocent_suspect, tables)):
            reason = "without a designated innocent suspect among fillers (see --innocent)"
            refuse_unused(reason, innocent_distribution=self.innocent_distribution)
        elif self.innocent_distribution is None and find_rule(self.rules[0]).uses_confidence:
            named = [name for name in (*self.share, *self.fix, *self.test) if "innocent_" in name.casefold()]
            if any("sigma" in name for name in named):
                return replace(self, innocent_distribution="free")
            each = self.rule_by_condition
            pairs = zip(tables, each, strict=True) if each else product(tables, self.rules)
            if named or any(starmap(is_biased, pairs)):
                return replace(self, innocent_distribution="shifted")
        return self


def _special(name: str) -> set[str]:
    rule = find_rule(name)
    return {*rule.usual, "shared_sd"} if rule.shares_variance else set(rule.usual)


def is_biased(counts: Counts, rule: str) -> bool:
    """Whether a designated innocent suspect clearly draws another share of picks than a filler would.

    That share is 1/n, unless members are judged in turn, when it falls with each place further down.
    """
    excess = variance = 0.0
    for index, (size, designated, _) in enumerate(counts.strata):
        suspect, filler, reject = counts.cells[index, ABSENT].sum(axis=-1).tolist()
        if designated and size > 1 and (picks := suspect + filler):
            chance = 1 / size
            if find_rule(rule).uses_positions:
                reached = ((reject + 0.5) / (reject + picks + 1)) ** (np.arange(size) / size)
                chance = counts.position_shares(index, ABSENT) @ reached / reached.sum()
            excess = excess + suspect - picks * chance
            variance = variance + picks * chance * (1 - chance)
    return bool(abs(excess) - 0.5 > _CLEARLY_BIASED * math.sqrt(variance))


def listed(names: Names) -> tuple[str, ...]:
    """Names given singly, as a list, or with commas between."""
    texts = [names] if isinstance(names, str) else names or ()
    return tuple(dict.fromkeys(part.strip() for text in texts for part in str(text).split(",")))


def rule_names(rule: Names) -> tuple[str, ...]:
    """The rules to fit; ``all`` is every rule that uses confidence."""
    names = listed(rule) or ("max",)
    if any("=" in name for name in names):
        raise InputError(
            "Rules cannot be both ranked and given to conditions. Give each its condition.", "rule"
        )
    for name in names:
        check_choice("rule", name, [*RULES, "all"])
    return tuple(
        dict.fromkeys(each for name in names for each in (signal_rules() if name == "all" else [name]))
    )


def rules_by_condition(rule: Mapping[str, str], conditions: Sequence[Mapping[str, str]]) -> tuple[str, ...]:
    """Each condition's rule, from those of whole conditions or of one column's values. The others' is max."""
    if len(conditions) == 1:
        raise InputError(
            "--rule names conditions, and there is only one. Name their column with --by.", "rule"
        )
    names = [[", ".join(condition.values()), *condition.values()] for condition in conditions]
    known = list(dict.fromkeys(name for own in names for name in own))
    for label, name in rule.items():
        if key(label) not in map(key, known):
            raise InputError(
                f"--rule names the condition {label!r}, but there is none.{suggest(label, known)} The "
                f"conditions are: {listing([own[0] for own in names])}.",
                "rule",
            )
        check_choice("rule", name, signal_rules(), "A condition's own rule must be one with memory signals.")
    rules = []
    for own in names:
        given = {name for label, name in rule.items() if key(label) in map(key, own)}
        if len(given) > 1:
            both = " and ".join(sorted(given))
            raise InputError(f"--rule gives the condition {own[0]!r} both {both}. Give it one.", "rule")
        rules.append(given.pop() if given else "max")
    return tuple(rules)


def families(built: LineupModel) -> list[str]:
    """What conditions can share."""
    linear = "a" in built.kinds
    return list(dict.fromkeys(q.family for q in built.quantities if not (linear and q.family == "criteria")))


def constrained(
    built: LineupModel,
    share: Sequence[str],
    fix: Mapping[str, object],
    skipped: Sequence[str] = (),
    option: str | None = None,
) -> LineupModel:
    """The same model with more of it shared or fixed. ``option`` is the one to blame for a bad name."""
    structure = built.structure
    can_share = families(built)
    line = ["a", "b", "criteria"] if "a" in can_share else []
    shared = {_known(name, can_share + line, option or "share") for name in share if name not in skipped}
    shared |= set(structure.share)
    if shared & OF_CRITERIA and not built.criteria_are_comparable:
        raise InputError(
            "These conditions' rules grade different decision variables, so their criteria are on different "
            f"scales and cannot be equal. Leave the criteria out of {flag(option or 'share')}.",
            option or "share",
        )
    if line and ("criteria" in shared or {"a", "b"} <= shared):
        shared |= set(line)
    settled = {name.casefold() for name in (*fix, *structure.fix)}
    if "shared_sd" in set(can_share) - settled and shared & {"sigma", "innocent_sigma"} - settled:
        shared.add("shared_sd")  # it is part of sigma
    values = {
        _known(name, _fixable(built, shared), option or "fix"): value
        for name, value in fix.items()
        if name.partition("[")[0] not in skipped
    }
    fixed = {**structure.fix, **{n: _in_range(built, n, v, option or "fix") for n, v in values.items()}}
    return build(built.conditions, replace(structure, share=tuple(sorted(shared)), fix=fixed))


def _fixable(built: LineupModel, shared: set[str]) -> list[str]:
    quantities = [q for q in built.quantities if q.family in families(built)]
    bias = [] if built.rule.uses_confidence else ["b"]
    return list(
        dict.fromkeys(
            [*(q.kind for q in quantities), *bias, *(q.name for q in quantities if q.family not in shared)]
        )
    )


def _known(name: str, known: list[str], option: str) -> str:
    """The model's spelling of a name, which may differ in case."""
    matches = [each for each in known if each == name] or [
        e for e in known if e.casefold() == name.casefold()
    ]
    if not matches:
        raise InputError(
            f"{flag(option)} names {name!r}, which this model does not have.{suggest(name, known)} "
            f"Use one of: {', '.join(dict.fromkeys(known))}.",
            option,
        )
    return matches[0]


def _in_range(built: LineupModel, name: str, value: object, option: str) -> float:
    reach = max(rule.criterion_range[1] for rule in built.rules)
    ranges = RANGES | {kind: own.range for kind, own in built.own_parameters.items()}
    low, high = ranges.get(name.partition("[")[0], (-reach, reach) if built.rule.uses_confidence else (0, 1))
    if not isinstance(value, Real) or not low <= float(value) <= high:
        raise InputError(
            f"{flag(option)} sets {name} to {value!r}, but it must be a number from {low:g} to {high:g}.",
            option,
        )
    return float(value)
