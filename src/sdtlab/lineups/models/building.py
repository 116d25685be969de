"""Counts and a rule made into a model that the engine can fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sdtlab.errors import InputError
from sdtlab.inference.ml.model import CountModel
from sdtlab.inference.parameters import Parameter
from sdtlab.inference.resampling import People, PeopleResampler
from sdtlab.lineups.counts import ABSENT, FILLER, PRESENT, REJECT, SUSPECT, Counts
from sdtlab.lineups.models.layout import PICK, Cell, CriteriaSet, LevelStarts, Multinomial, blocks, set_for
from sdtlab.lineups.models.parameters import (
    Parameters,
    Quantity,
    Structure,
    weight_matrix,
)
from sdtlab.lineups.models.slots import (
    Fields,
    criterion_slots,
    has_innocent_suspect,
    signal_slots,
    threshold_slots,
)
from sdtlab.lineups.rules.catalogue import find_rule
from sdtlab.lineups.rules.mixed import mixed_cells
from sdtlab.lineups.rules.probabilities import blank_lineups, set_members
from sdtlab.lineups.rules.records import (
    INNOCENT,
    LARGEST_SIZE,
    MOST_LEVELS,
    NO_SLOT,
    WORK_SHAPE,
    Lineup,
)
from sdtlab.lineups.rules.rule import Rule
from sdtlab.lineups.rules.two_high_threshold import PARAMETERS
from sdtlab.numerics.compiler import Floats, Integers

_OF_SUSPECT_AND_ANYONE = {SUSPECT: (1, 0), FILLER: (-1, 1), REJECT: (0, 1), PICK: (0, 1)}


@dataclass(frozen=True, eq=False, kw_only=True)
class LineupModel:
    """The engine's model, with the meaning of its cells and parameters.

    ``kinds`` names each parameter without its condition. ``reported`` holds, for each condition, the
    quantities that users know: criteria and not their gaps, standard deviations and not variances.
    ``scales`` has each condition's levels of confidence, of which its ``criteria_sets`` may use fewer.
    ``rules`` has each condition's rule.
    """

    model: CountModel
    rules: list[Rule]
    structure: Structure
    conditions: Mapping[str, Counts]
    scales: list[LevelStarts]
    criteria_sets: list[CriteriaSet]
    blocks: list[Multinomial]
    kinds: tuple[str, ...]
    reported: list[dict[str, Quantity]]

    @property
    def rule(self) -> Rule:
        """The rule of all conditions, or else of the first. Either all use confidence or none does."""
        return self.rules[0]

    @property
    def is_mixed(self) -> bool:
        """Whether the conditions follow different rules."""
        return len(set(self.rules)) > 1

    @property
    def criteria_are_comparable(self) -> bool:
        """Whether every condition's criteria grade the same decision variable."""
        return not self.is_mixed or all(rule.grades_signal for rule in self.rules)

    @property
    def own_parameters(self) -> dict[str, Parameter]:
        """Those that the rules add, by name."""
        return {own.name: own for rule in self.rules for own in rule.parameters}

    @cached_property
    def counts(self) -> Floats:
        """The observed count in each of the model's cells."""
        return self.gather(*(counts.cells for counts in self.conditions.values()))

    @cached_property
    def cells(self) -> list[tuple[Multinomial, Cell]]:
        """What each of the model's cells holds."""
        return [(block, cell) for block in self.blocks for cell in block.cells]

    def size_of(self, block: Multinomial) -> int:
        """The number of members in a block's lineups."""
        return list(self.conditions.values())[block.condition].strata[block.stratum].size

    def gather(self, *tables: Floats) -> Floats:
        """Model cells from an array like ``Counts.cells`` for each condition, with any leading axes."""
        flat = np.concatenate([table.reshape(*table.shape[:-4], -1) for table in tables], axis=-1)
        sources, begins = self._sources
        return np.add.reduceat(flat[..., sources], begins, axis=-1, dtype=float)

    def people_resampler(self, by_person: Sequence[Floats]) -> PeopleResampler:
        """From ``count_by_participant`` for each condition."""
        people = People([np.flatnonzero(cells.reshape(len(cells), -1).any(axis=1)) for cells in by_person])
        return PeopleResampler.of(people, self.gather(*by_person), self.model.multinomial)

    @cached_property
    def _sources(self) -> tuple[Integers, Integers]:
        tables = [counts.cells for counts in self.conditions.values()]
        offsets = np.cumsum([0, *(table.size for table in tables)])
        places = [
            first + np.arange(t.size).reshape(t.shape) for first, t in zip(offsets, tables, strict=False)
        ]
        parts = [places[b.condition][b.stratum, b.target, c.row, c.first : c.stop] for b, c in self.cells]
        return np.concatenate(parts), np.cumsum([0, *map(len, parts[:-1])])

    @cached_property
    def quantities(self) -> list[Quantity]:
        """Everything reported, once each."""
        return list({q.name: q for condition in self.reported for q in condition.values()}.values())

    @cached_property
    def weights(self) -> Floats:
        """Each quantity's weights on the parameters."""
        return weight_matrix(self.quantities, len(self.model.names))

    def finish(self, sums: Floats) -> Floats:
        """Quantities from their weighted sums, which lie along the last axis."""
        return np.where([q.root for q in self.quantities], np.sqrt(np.abs(sums)), sums)

    def values(self, theta: Floats) -> dict[str, Any]:
        """The quantities by name, for one θ or for a stack of them."""
        return dict(
            zip((q.name for q in self.quantities), self.finish(theta @ self.weights.T).T, strict=True)
        )


def build(counts: Counts | Mapping[str, Counts], structure: Structure | None = None) -> LineupModel:
    """The model of one table, or of labelled conditions in the same bins. Unknown guilt adds a base rate."""
    conditions = {"": counts} if isinstance(counts, Counts) else counts
    structure, tables = structure or Structure(), list(conditions.values())
    rules = [find_rule(name) for name in structure.rule_by_condition or [structure.rule] * len(tables)]
    rule = rules[0]
    names = sorted({own.name for own in rules})
    parameters = Parameters(structure, list(conditions))
    scales = _scales(tables, rule, structure)
    _check_limits(rule, scales, tables)
    sets = _criteria_sets(tables, scales, rule, structure)
    multinomials = blocks(tables, sets)
    slots = [_slots(parameters, rules, criteria, tables) for criteria in sets]
    lineups = blank_lineups(len(multinomials))
    sizes = [len(block.cells) for block in multinomials]
    lineups["cell_count"], lineups["first_cell"] = sizes, np.cumsum([0, *sizes[:-1]])
    for lineup, block in zip(lineups, multinomials, strict=True):
        counts = tables[block.condition]
        fields = slots[set_for(sets, block.condition, counts.strata[block.stratum].size)]
        _fill(lineup, rules[block.condition], block, counts, fields)
        lineup["rule"] = names.index(rules[block.condition].name)
    lower, upper = np.array(list(parameters.bounds.values()), dtype=float).T.copy()
    model = CountModel(
        cells=mixed_cells(*names) if len(names) > 1 else rule.cells,
        constants=lineups,
        names=tuple(parameters.bounds),
        lower=lower,
        upper=upper,
        multinomial=np.repeat(np.arange(len(multinomials)), sizes),
        work_shape=WORK_SHAPE,
        nuisance=sum(block.nuisance for block in multinomials),
    )
    return LineupModel(
        model=model, rules=rules, structure=structure, conditions=conditions, scales=scales,
        criteria_sets=sets, blocks=multinomials, kinds=tuple(parameters.kinds),
        reported=parameters.quantities,
    )  # fmt: skip


def _scales(tables: list[Counts], rule: Rule, structure: Structure) -> list[LevelStarts]:
    """Each condition's. All have the same levels, but lineups alone need no criteria among rejections."""
    if not rule.uses_confidence:
        return [LevelStarts.single()] * len(tables)
    merge = structure.merge_unused and not structure.linear_criteria
    scale = LevelStarts.of(tables, merge_unused=merge, rejection_confidence=structure.rejection_confidence)
    if structure.linear_criteria or "criteria" in structure.share:
        return [scale] * len(tables)
    return [scale if _has_showups(t) else scale._replace(rejections=scale.rejections[:1]) for t in tables]


def _criteria_sets(
    tables: list[Counts], scales: list[LevelStarts], rule: Rule, structure: Structure
) -> list[CriteriaSet]:
    """Witnesses set their criteria by the number of faces, so sharing them among sizes would bias mu."""
    if not (structure.separate_criteria and rule.uses_confidence):
        return [CriteriaSet(k, None, scale, scale.criteria) for k, scale in enumerate(scales)]
    is_mixed = any(len(_sizes(counts)) > 1 for counts in tables)
    in_common = structure.levels_in_common or "criteria" in structure.share
    sets = []
    for condition, (counts, whole) in enumerate(zip(tables, scales, strict=True)):
        sizes: Sequence[int | None] = _sizes(counts) if is_mixed else [None]
        for size in sizes:
            scale = whole
            if structure.merge_unused and not structure.linear_criteria:
                scale = LevelStarts.of(
                    tables if in_common else [counts],
                    size,
                    merge_unused=True,
                    rejection_confidence=len(whole.rejections) > 1,
                )
            sets.append(CriteriaSet(condition, size, scale, scale.criteria_within(whole)))
    return sets


def _sizes(counts: Counts) -> list[int]:
    return sorted({s.size for s, trials in zip(counts.strata, counts.trials, strict=True) if trials.any()})


def _has_showups(counts: Counts) -> bool:
    return any(stratum.size == 1 for stratum in counts.strata)


def _slots(parameters: Parameters, rules: list[Rule], criteria: CriteriaSet, tables: list[Counts]) -> Fields:
    condition = criteria.condition
    rule = rules[condition]
    counts, share = tables[condition], parameters.structure.share
    if not rule.uses_confidence:
        b_elsewhere = "b" in share and any(map(has_innocent_suspect, tables))
        return threshold_slots(parameters, counts, condition, b_elsewhere)
    showups = _has_showups(counts) or len(criteria.scale.rejections) > 1
    correlated = [
        r.shares_variance and max(_sizes(t), default=1) > 1 for r, t in zip(rules, tables, strict=True)
    ]
    # A sigma that is common to all is made of the same two variances in all.
    has_parts = correlated[condition] or (any(correlated) and bool({"sigma", "innocent_sigma"} & {*share}))
    fields = signal_slots(parameters, rule, counts, condition, has_parts)
    return fields | criterion_slots(parameters, rule, criteria, showups)


def _check_limits(rule: Rule, scales: list[LevelStarts], tables: list[Counts]) -> None:
    if (levels := max(len(part) for scale in scales for part in scale)) > MOST_LEVELS:
        raise InputError(
            f"Confidence has {levels} levels, and a fit takes at most {MOST_LEVELS}. Group them with --bins.",
            "bins",
        )
    if (size := max(s.size for counts in tables for s in counts.strata)) > LARGEST_SIZE:
        raise InputError(
            f"A lineup has {size} members, and a fit takes at most {LARGEST_SIZE}. Check --size.", "size"
        )
    if not rule.uses_confidence and not all(counts.guilt_known for counts in tables):
        raise InputError(
            f"The {rule.name} rule ignores confidence, so it cannot estimate a base rate. Use another.",
            "rule",
        )


def _fill(lineup: Lineup, rule: Rule, block: Multinomial, counts: Counts, fields: Fields) -> None:
    size, designated, _ = counts.strata[block.stratum]
    positions = counts.position_shares(block.stratum, block.target) if rule.uses_positions else None
    set_members(lineup, rule, size, positions)
    for field, value in fields.items():
        lineup[field] = value
    if block.target == ABSENT and not designated:  # every member is a filler
        for field in ("mu_slot", "sigma_slot", "unshared_variance_slot"):
            lineup[field][INNOCENT] = NO_SLOT
        lineup["threshold_slot"][PARAMETERS.index("b")] = NO_SLOT
    n = len(block.cells)
    lineup["guilty_share"] = block.target == PRESENT
    lineup["low"][:n], lineup["high"][:n] = [c.low for c in block.cells], [c.high for c in block.cells]
    shares = [[share * c.weight for share in _OF_SUSPECT_AND_ANYONE[c.response]] for c in block.cells]
    lineup["of_suspect"][:n], lineup["of_anyone"][:n] = zip(*shares, strict=True)
