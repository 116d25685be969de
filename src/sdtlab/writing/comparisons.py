"""The Results of ``lineups compare``."""

from collections.abc import Mapping

import pandas as pd

from sdtlab.results import GroupResult
from sdtlab.results.conditions import factors, levels_of
from sdtlab.writing import effects
from sdtlab.writing import notation as apa
from sdtlab.writing.descriptions import LINEUP_MEASURES, accuracy_table, only, partial_limit, sample
from sdtlab.writing.draft import Draft
from sdtlab.writing.notation import LIMITS, Row

_HEADLINES = ("pauc", "dprime", "full_auc", "suspect_rate", "choosing_rate")
_MOST_SAID = 5


def write(draft: Draft) -> None:
    """Each study, and any mean over them."""
    for group in draft.result.results:
        within = f" ({draft.where(group.group)})" if group.group and group.totals else ""
        if group.totals:
            _introduce(draft, group, within)
        else:
            draft.say("Differences were pooled over the studies with random effects.")
        if "terms" in group.tables:
            terms = group.tables["terms"].frame
            effects.on_terms(draft, terms[~terms["parameter"].str.startswith("cac[")], _sizes(draft, group))
        if "contrasts" in group.tables:
            draft.go_on(_contrasts_table(draft, group.tables["contrasts"].frame, within))
        else:
            _pairs(draft, group, within if group.totals else " Pooled Over Studies")


def _introduce(draft: Draft, group: GroupResult, within: str) -> None:
    measures = only(group.tables["conditions"].frame, ["condition"], "measure", LINEUP_MEASURES)
    levels = pd.DataFrame([levels_of(draft.result, own) for own in measures["condition"]], measures.index)
    rows = pd.concat([levels.dropna(axis=1), measures.drop(columns="condition")], axis=1)
    if levels.isna().any(axis=None):  # some levels hold commas
        rows = measures
    title = f"Identification Performance{' in Each Condition' if len(levels.columns) else ''}{within}"
    sentences = [
        f"{draft.by_condition(title, rows, partial_limit(group))} summarises the {sample(group)}{within}.",
        partial_limit(group),
    ]
    if "cac" in group.tables and not group.group:
        sentences.append(accuracy_table(draft, group.tables["cac"].frame))
    if "terms" in group.tables:
        table = effects.terms_table(draft, group.tables["terms"].frame, "Wald Tests", within)
        sentences.append(f"{table} shows the test of each effect.")
    draft.say(*sentences)


def _sizes(draft: Draft, group: GroupResult) -> effects.Sizes:
    levels = {name: own for name, own in factors(draft.result).items() if name not in group.group and own[1:]}
    if "contrasts" not in group.tables:  # one factor, whose pairs follow
        return effects.Sizes(levels, lambda *_: {}, lambda *_: {})
    means, contrasts = (group.tables[name].frame for name in ("means", "contrasts"))

    def means_of(factor: str, name: str) -> Mapping[str, Row]:
        rows = means[(means["term"] == factor) & (means["parameter"] == name)]
        return {row["level"]: row for row in rows.to_dict("records")}

    def differences(factor: str, name: str, by: str | None) -> Mapping[str, Row]:
        rows = contrasts[(contrasts["term"] == factor) & (contrasts["parameter"] == name)]
        places = {f"{by} = {level}": level for level in levels[by]} if by else {"": ""}
        return {places[row["at"]]: row for row in rows.to_dict("records") if row["at"] in places}

    # The order in which the analysis subtracts them.
    levels = {name: means.loc[means["term"] == name, "level"].unique().tolist() for name in levels}
    return effects.Sizes(levels, means_of, differences)


def _contrasts_table(draft: Draft, contrasts: pd.DataFrame, within: str) -> str:
    rows = contrasts[contrasts["parameter"].isin(_HEADLINES)]
    where = (", where " + rows["at"]).where(rows["at"] != "", "")
    rows = rows.assign(
        kind=rows["effect"] + " effect", contrast=rows["term"] + ": " + rows["contrast"] + where
    )
    table = draft.table(
        f"Main and Simple Effects{within}",
        rows[["parameter", "kind", "contrast", *LIMITS, "p"]],
        effects.CONTRASTS,
    )
    return f"{table} shows the main and simple effects."


def _pairs(draft: Draft, group: GroupResult, within: str) -> None:
    frame = group.tables["differences"].frame.rename(
        columns={"measure": "parameter", "difference": "estimate"}
    )
    rows = pd.concat([frame[frame["parameter"] == name] for name in _HEADLINES])
    pairs = rows.groupby(["first", "second"], sort=False)
    if pairs.ngroups > 1:
        sentences = _clear_differences(draft, rows)
    else:
        sentences = [_difference(draft, row, is_adjusted=False) for row in rows.to_dict("records")]
    shown = rows.assign(comparison=rows["first"] + " − " + rows["second"])
    columns = ["parameter", "comparison", "studies", *LIMITS, "p", "p_holm", "p_is_bound"]
    note = "Intervals are not adjusted for the number of comparisons." if pairs.ngroups > 1 else ""
    title = (
        "Differences From Chance" if (rows["second"] == "chance").all() else "Differences Between Conditions"
    )
    table = draft.table(
        title + within, shown[[c for c in columns if c in shown]], note, {"estimate": "Difference"}
    )
    draft.say(*sentences, f"{table} shows the differences.")


def _clear_differences(draft: Draft, rows: pd.DataFrame) -> list[str]:
    """The pairs that differ on any measure or, if those are many, on the first."""
    first = rows["parameter"].iloc[0]
    for chosen, on in (rows, ""), (rows[rows["parameter"] == first], f" in {apa.symbol(first)}"):
        records = chosen.to_dict("records")
        said = [row for row in records if draft.is_significant(apa.p_of(row)) or row.get("p_is_bound")]
        if len(said) <= _MOST_SAID:
            rest = f"No {'other ' if said else ''}pairwise difference{on} was significant"
            sentences = [_difference(draft, row, is_adjusted=True) for row in said]
            return sentences + ([f"{rest} after Holm's adjustment."] if len(said) < len(records) else [])
    return []


def _difference(draft: Draft, row: Row, is_adjusted: bool) -> str:
    name = row["parameter"]
    first, second = (draft.name(row[side]) for side in ("first", "second"))
    values = [
        apa.number(row[side], apa.decimals_for([row], name), at_most_one=apa.is_at_most_one(name))
        for side in ("first_value", "second_value")
        if side in row  # a mean over studies has none
    ]
    if values:
        first = f"{first} ({values[0]})"
        second = f"{second} ({values[1]})"
    direction = "higher" if row["estimate"] > 0 else "lower"
    is_significant = draft.is_significant(apa.p_of(row))
    is_bound = row.get("p_is_bound", False)
    if (row["first"], row["second"]) == ("all", "chance"):
        verdict = (
            f"was significantly {direction} than" if is_significant else "did not differ significantly from"
        )
        clause = f"{verdict} chance{f' ({values[0]} vs. {values[1]})' if values else ''}"
    elif is_significant or is_bound:
        clause = f"was {'significantly ' if is_significant else ''}{direction} for {first} than for {second}"
    else:
        clause = f"did not differ significantly between {first} and {second}"
    subject = f"sensitivity ({apa.symbol(name)})" if name == "dprime" else apa.symbol(name)
    p = apa.stated(f"Holm's {apa.P}" if is_adjusted else apa.P, apa.p_value(apa.p_of(row), is_bound))
    return apa.capital(f"{subject} {clause}, difference = {draft.estimate(row, name)}, {p}.")
