"""The tables and estimates of a comparison."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sdtlab.inference.multiplicity import holm
from sdtlab.lineups.counts import SUSPECT, summed_totals
from sdtlab.lineups.measures import text
from sdtlab.lineups.measures.bootstrap import Measured, Settings
from sdtlab.lineups.measures.conditions import people_in
from sdtlab.lineups.measures.curves import bin_labels, main_curves
from sdtlab.lineups.measures.differences.contrasts import (
    AT_CHANCE,
    Contrast,
    against_chance,
    between,
    slack_of,
)
from sdtlab.lineups.measures.differences.factorial import Factorial
from sdtlab.lineups.measures.differences.meta_analysis import Pooled, random_effects
from sdtlab.lineups.measures.differences.terms import main_effects, term_findings
from sdtlab.lineups.measures.differences.text import (
    CHANCE,
    HEADLINES,
    TESTED,
    among_several,
    basis,
    sentences,
)
from sdtlab.results import Estimate, GroupResult, Table

NAMED = HEADLINES | {
    "choosing_rate_absent": "rate of choosing without the culprit",
    "criterion": "c of suspect IDs",
}
COMPARED = [name for name in HEADLINES | text.MEANINGS if name not in ("pauc_limit", "pauc_own")]
Pair = tuple[Measured, Measured]


def one_study(
    label: dict[str, str],
    measured: Sequence[Measured],
    places: Sequence[tuple[int, int]],
    settings: Settings,
    repeated: Sequence[bool],
    design: Factorial | None,
) -> GroupResult:
    """Each pair of conditions; or, when there is no pair, the one condition against chance."""
    conditions = [m.condition for m in measured]
    pairs = [(measured[first], measured[second]) for first, second in places]
    chance = _chance(measured)
    differences = _differences(pairs) if pairs else chance
    terms = term_findings(measured, design) if design else GroupResult()
    is_crossed = "contrasts" in terms.tables  # then a pair of cells is only a simple effect, or a mixture
    tables = {
        **terms.tables,
        "differences": Table("Differences, first minus second", differences, shown=not is_crossed),
    }
    if pairs and len(chance):
        tables["chance"] = Table("Each condition against chance", chance, shown=False)
        tables["cac_differences"] = Table("Differences in CAC", _cac_differences(pairs), shown=False)
    tables["slack"] = Table(
        "How much lower or higher each difference may be, apart from sampling error",
        _slack(differences, measured),
        shown=False,
    )
    estimates = {**terms.estimates, **_estimates(differences)}
    if "pauc_limit" in measured[0].values:
        estimates["pauc_limit"] = Estimate(float(measured[0].values["pauc_limit"]))
    resampled = people_in(conditions)
    people = len(resampled.everybody)
    warnings = [
        f"{m.condition.name}: {warning}" if pairs else warning
        for m, twice in zip(measured, repeated, strict=True)
        for warning in text.warnings(m, twice)
    ]
    if is_crossed:
        answer = terms.summary
    elif len(pairs) > 1:
        answer = list(
            among_several(terms.tables["terms"].frame if design else None, differences, settings.level)
        )
    else:
        answer = list(sentences(differences, settings.level))
    return GroupResult(
        group=label,
        summary=[
            *answer,
            *basis(estimates, people, resampled.are_paired),
        ],
        estimates=estimates,
        totals=summed_totals(condition.counts for condition in conditions),
        diagnostics={"participants_resampled": people, "paired": resampled.are_paired} if people else {},
        tables=tables | _stacked(measured, settings.guilty_share),
        warnings=[*warnings, *terms.warnings, *text.resample_warnings(settings, measured)],
    )


def all_studies(studies: Sequence[GroupResult], level: float) -> list[GroupResult]:
    """The mean of each headline difference that two or more studies have; nothing if there is none."""
    frame = pd.concat([s.tables["differences"].frame.merge(s.tables["slack"].frame) for s in studies])
    usable = frame[frame["measure"].isin(list(NAMED)) & (frame["se"] > 0)]
    rows = [
        (*names, len(same), *_pooled(same, level))
        for names, same in usable.groupby(["first", "second", "measure"], sort=False)
        if len(same) > 1
    ]
    if not rows:
        return []
    pooled = _adjusted(pd.DataFrame(rows, columns=["first", "second", "measure", "studies", *Pooled._fields]))
    return [
        GroupResult(
            group=dict.fromkeys(studies[0].group, "(pooled)"),
            summary=[*sentences(pooled, level), "These are random-effects means over the studies below."],
            estimates=_estimates(pooled),
            tables={"differences": Table("Differences pooled over studies", pooled)},
        )
    ]


def _pooled(studies: pd.DataFrame, level: float) -> Pooled:
    differences, errors = studies[["difference", "se"]].to_numpy().T
    return random_effects(differences, errors, level, studies[["below", "above"]].to_numpy())


def _slack(differences: pd.DataFrame, measured: Sequence[Measured]) -> pd.DataFrame:
    by_name = {m.condition.name: m for m in measured}
    rows = []
    for first, second, name in differences[["first", "second", "measure"]].to_numpy():
        sides = [by_name[first], by_name[second]] if len(measured) > 1 else measured
        rows.append((first, second, name, *slack_of(sides, name)))
    return pd.DataFrame(rows, columns=["first", "second", "measure", "below", "above"])


def meanings(results: Sequence[GroupResult]) -> dict[str, str]:
    """Each estimate in plain words."""
    by_name = {"pauc_limit": text.MEANINGS["pauc_limit"]}
    for group in results:
        for name, row in _named_rows(group.tables["differences"].frame):
            by_name[name] = f"{NAMED[row.measure]}: {row.first} minus {row.second}"
        for name, row in main_effects(group.tables["contrasts"].frame) if "contrasts" in group.tables else ():
            by_name[name] = f"{TESTED[row.parameter].removeprefix('the ')}, averaged over the other factors"
    return by_name


def _row(first: str, second: str, name: str, values: Sequence[Any], contrast: Contrast) -> dict[str, Any]:
    numbers = dict(zip(["first_value", "second_value", *Contrast._fields], [*values, *contrast], strict=True))
    return {"first": first, "second": second, "measure": name} | {
        k: np.asarray(v).item() for k, v in numbers.items()
    }


def _differences(pairs: Sequence[Pair]) -> pd.DataFrame:
    rows = []
    for name in COMPARED:
        for a, b in pairs:
            values = [m.values.get(name, np.nan) for m in (a, b)]
            if np.isfinite(values[0] - values[1]) and (name != "dpp" or _same_points(a, b)):
                rows.append(_row(a.condition.name, b.condition.name, name, values, between(a, b, name)))
    return _adjusted(pd.DataFrame(rows))


def _same_points(first: Measured, second: Measured) -> bool:
    """A mean over an ROC's points moves with which levels of confidence were used."""
    return np.array_equal(first.condition.sample.roc_points, second.condition.sample.roc_points)


def _adjusted(frame: pd.DataFrame) -> pd.DataFrame:
    if frame["measure"].is_unique:
        return frame
    return frame.assign(p_holm=frame.groupby("measure")["p"].transform(lambda p: holm(p.to_numpy())))


def _chance(measured: Sequence[Measured]) -> pd.DataFrame:
    return pd.DataFrame(
        _row(m.condition.name, CHANCE, name, [m.values[name], expected(m.values)], against_chance(m, name))
        for m in measured
        for name, expected in AT_CHANCE.items()
        if not np.isnan(m.values.get(name, np.nan))
    )


def _cac_differences(pairs: Sequence[Pair]) -> pd.DataFrame:
    frames = []
    for a, b in pairs:
        names = {
            "first": a.condition.name,
            "second": b.condition.name,
            "confidence": bin_labels(a.condition.banded.sample),
        }
        frames.append(
            pd.DataFrame(names | {k: v[SUSPECT] for k, v in between(a, b, "cac")._asdict().items()})
        )
    return pd.concat(frames).dropna(subset="difference").reset_index(drop=True)


def _stacked(measured: Sequence[Measured], base_rate: float) -> dict[str, Table]:
    """The conditions' own tables, one under another."""
    own = [
        {"counts": m.condition.counts.table(), "conditions": _measures(m), **main_curves(m, base_rate)}
        for m in measured
    ]
    stacked: dict[str, Table] = {}
    for name in (name for name in ("conditions", "counts", "roc", "full_roc", "cac") if name in own[0]):
        frames = {m.condition.name: tables[name].frame for m, tables in zip(measured, own, strict=True)}
        frame = pd.concat(frames, names=["condition"]).reset_index(level=0).reset_index(drop=True)
        stacked[name] = Table(own[0][name].title, frame, shown=name == "counts" and len(frame) <= 16)
    return stacked


def _measures(measured: Measured) -> Table:
    estimates = GroupResult(estimates=measured.estimates(list(text.MEANINGS)))
    return Table(
        "Each condition's measures", estimates.frames()["estimates"].rename(columns={"name": "measure"})
    )


def _named_rows(differences: pd.DataFrame) -> Iterator[tuple[str, Any]]:
    one_pair = differences["measure"].is_unique
    for row in differences[differences["measure"].isin(list(NAMED))].itertuples():
        yield f"{row.measure}_difference" + ("" if one_pair else f"[{row.first} - {row.second}]"), row


def _estimates(differences: pd.DataFrame) -> dict[str, Estimate]:
    return {name: Estimate(row.difference, row.lower, row.upper) for name, row in _named_rows(differences)}
