"""``lineups compare``: conditions against each other or against chance, in one study or several."""

import itertools
import math
from collections.abc import Sequence
from typing import Annotated

from sdtlab.errors import InputError, refuse_unused, suggest
from sdtlab.lineups import keywords
from sdtlab.lineups.bins import choose_bins
from sdtlab.lineups.counts import is_repeated
from sdtlab.lineups.data import LineupData
from sdtlab.lineups.measures import text as shared_text
from sdtlab.lineups.measures.bootstrap import Settings, bootstrap_measures
from sdtlab.lineups.measures.conditions import Condition, prepare, rated_alike
from sdtlab.lineups.measures.differences import tables, text
from sdtlab.lineups.measures.differences.factorial import MOST_CELLS, Factorial
from sdtlab.options.kinds import COLUMN
from sdtlab.options.shared import By, Jobs, Level, Seed
from sdtlab.results import DEFAULT_SEED, Result
from sdtlab.tables.classification import BLANK
from sdtlab.tables.labels import key, listing

MOST_PAIRS = 200


def compare(
    data: LineupData,
    *,
    by: Annotated[
        By, "The column of conditions, or each factor's. Without it, the data are compared with chance."
    ] = None,
    reference: Annotated[
        str | float | None, "The condition to subtract from the others. By default every pair is compared."
    ] = None,
    study: Annotated[
        str | None, "A column of studies to test one by one and then pool; 'file' for several files.", COLUMN
    ] = None,
    base_rate: keywords.AssumedBaseRate = None,
    limit: keywords.Limit = None,
    resample: keywords.Resample = None,
    bootstrap: keywords.Resamples = 10_000,
    level: Level = 0.95,
    seed: Seed = DEFAULT_SEED,
    jobs: Jobs = 1,
) -> Result:
    """Differences between conditions in partial AUC, full AUC, d′, choosing and every other measure.

    Without a reference, a difference is the earlier condition in natural order minus the later. A study's
    conditions share the limit. The comparison is paired wherever resampled participants were in more than
    one condition. With three or more conditions, the table ``"terms"`` tests the main effect of each column
    in ``by``, and their interactions.

    Examples
    --------
    >>> from sdtlab import lineups
    >>> result = compare(lineups.example("repeated"), by="condition", reference="short")
    >>> result.estimates["pauc_difference"].lower > 0
    True
    """
    settings = Settings(base_rate, limit, bootstrap, level, seed, jobs).suited_to(data)
    if not bootstrap:
        raise InputError(
            "A comparison needs resamples. Leave --bootstrap out, or give 2000 or more.", "bootstrap"
        )
    results = []
    everything = []
    for stream, (label, rows) in enumerate(data.groups(study or ())):
        groups = rows.groups(data.by if by is None else by)
        conditions = rated_alike(prepare(groups, choose_bins(rows), None, resample))
        check_comparable(conditions, label)
        design = design_of(conditions, label, may_be_incomplete=reference is not None)
        pairs = pairs_of(conditions, reference, label)
        measured = bootstrap_measures(conditions, settings, stream)
        repeated = [is_repeated(part) for _, part in groups]
        results.append(tables.one_study(label, measured, pairs, settings, repeated, design))
        everything += conditions
    pooled = tables.all_studies(results, level) if len(results) > 1 else []
    methods = f"{shared_text.methods(conditions, settings)} {text.METHODS}"
    if any("terms" in group.tables for group in results):
        methods += f" {text.term_methods(everything)}"
    return Result(
        "lineups compare",
        "Lineup conditions compared" if everything[0].group else "Lineups compared with chance",
        [*pooled, *results],
        settings={"by": list(everything[0].group) or None, "base_rate": settings.base_rate},
        assumptions=[
            *shared_text.assumptions(everything, settings, data),
            *([text.SCALE_ASSUMPTION] if any("contrasts" in group.tables for group in results) else ()),
            *(text.POOLING_ASSUMPTIONS if pooled else ()),
        ],
        methods=f"{methods} {text.POOLING_METHODS}" if pooled else methods,
        references=shared_text.references(everything),
        overview=[text.NOT_POOLED] if len(results) > 1 and not pooled else [],
        meanings=tables.meanings([*pooled, *results]),
    )


def check_comparable(conditions: Sequence[Condition], study: dict[str, str]) -> None:
    first = conditions[0]
    if len(conditions) == 1 and first.group:
        raise InputError(
            f"There is only one condition{_within(study)}, {first.name!r}. Name another column with --by, "
            + ("or --drop that study." if study else "or leave --by out to compare with chance."),
            "by",
        )
    if not first.counts.guilt_known and len(conditions) == 1:
        raise InputError(
            "With guilt unknown, only conditions can be compared. Name them with --by COL.", "by"
        )
    for condition in conditions:
        check_both_targets(condition, study)


def check_both_targets(condition: Condition, study: dict[str, str]) -> None:
    if condition.counts.guilt_known and not condition.counts.has_both_targets:
        raise InputError(
            f"The condition {condition.name!r}{_within(study)} needs both target-present and "
            "target-absent lineups. Check --by, --present and --keep.",
            "by",
        )


def design_of(
    conditions: Sequence[Condition], study: dict[str, str], may_be_incomplete: bool = False
) -> Factorial | None:
    """The crossed design of three to MOST_CELLS conditions. Other conditions have only their pairs."""
    design = Factorial.of([condition.group for condition in conditions])
    cells = [{factor: condition.group[factor] for factor in design.levels} for condition in conditions]
    blank = [factor for factor, levels in design.levels.items() if BLANK in levels]
    if blank and len(design.levels) > 1:
        if may_be_incomplete:
            return None
        raise InputError(
            f"The factor {blank[0]!r} is blank in some rows{_within(study)}, which would count as a level in "
            f'every main effect. Fill them in, or leave them out with --drop "{blank[0]}=".',
            "by",
        )
    if math.prod(map(len, design.levels.values())) == len(cells):
        return design if 2 < len(cells) <= MOST_CELLS else None
    if may_be_incomplete or len(cells) == 2:
        return None
    empty = next(cell for cell in design.cells() if cell not in cells)
    where = " and ".join(f"{factor} is {label!r}" for factor, label in empty.items())
    joined = "-".join(f"{{{factor}}}" for factor in design.levels)
    raise InputError(
        f"The design has an empty cell{_within(study)}: no lineups were run where {where}, so its main "
        "effects and interactions cannot be estimated. Leave a level out with --drop, or compare the cells "
        f'that there are with --define "cell={joined}" and --by cell.',
        "by",
    )


def pairs_of(
    conditions: Sequence[Condition], reference: str | float | None, study: dict[str, str]
) -> list[tuple[int, int]]:
    """The places of each other condition and the reference, or else of every earlier and later one."""
    names = [condition.name for condition in conditions]
    if len(names) == 1:
        refuse_unused("without --by", reference=reference)
    if reference is not None:
        keys = [key(name) for name in names]
        if key(str(reference)) not in keys:
            raise InputError(
                f"There is no condition {reference!r}{_within(study)}.{suggest(str(reference), names)} "
                f"The conditions are: {listing(names)}.",
                "reference",
            )
        base = keys.index(key(str(reference)))
        return [(other, base) for other in range(len(names)) if other != base]
    pairs = list(itertools.islice(itertools.combinations(range(len(names)), 2), MOST_PAIRS**2))
    if len(pairs) > MOST_PAIRS:  # only those that differ in one factor
        labels = [condition.group.items() for condition in conditions]
        pairs = [(first, second) for first, second in pairs if len(labels[first] - labels[second]) == 1]
    if len(pairs) > MOST_PAIRS:
        raise InputError(
            f"{len(names):,} conditions make too many pairs. Name one with --reference, or choose some with "
            "--keep.",
            "by",
        )
    return pairs


def _within(study: dict[str, str]) -> str:
    return "".join(f" in {column} {value!r}" for column, value in study.items())
