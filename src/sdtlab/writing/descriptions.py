"""The Results of ``lineups describe`` and ``ratings describe``."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from sdtlab.results import GroupResult
from sdtlab.writing import notation as apa
from sdtlab.writing.draft import Draft
from sdtlab.writing.notation import LIMITS

_MOST_SAID = 6  # groups
LINEUP_MEASURES = (
    *("hit_rate", "filler_rate_present", "reject_rate_present"),
    *("false_id_rate", "filler_rate_absent", "reject_rate_absent"),
    *("suspect_rate", "filler_rate", "reject_rate", "choosing_rate", "dprime", "pauc", "full_auc"),
)
_RATING_MEASURES = (
    *("accuracy", "hit_rate", "false_alarm_rate", "dprime", "criterion", "d_a", "zroc_slope", "auc"),
    *("auc2", "meta_dprime", "m_ratio"),
)
_RATES = ("accuracy", "hit_rate", "false_alarm_rate", "false_id_rate", "suspect_rate", "filler_rate")
_SENSITIVITIES = ("dprime", "auc", "pauc", "m_ratio")


def sample(*groups: GroupResult) -> str:
    """How many responses there were, and from how many people."""
    counts = [own for group in groups for own in group.totals.values()]
    is_lineups = any(isinstance(own, Mapping) and "reject" in own for own in counts)
    total = sum(np.sum(list(own.values()) if isinstance(own, Mapping) else own) for own in counts)
    people = {person for group in groups for person in group.participants}
    whose = f" from {len(people):,} participants" if len(people) > 1 else ""
    if len(groups) > 1 and not is_lineups:  # conditions can share their lures, so their totals do not add
        return f"responses{whose}"
    return f"{total:,.0f} {'lineup decisions' if is_lineups else 'responses'}{whose}"


def only(frame: pd.DataFrame, factors: Sequence[str], column: str, names: Sequence[str]) -> pd.DataFrame:
    """These measures in this order, as ``Draft.by_condition`` takes them."""
    rows = frame[frame[column].isin(names)].assign(parameter=lambda own: own[column])
    places = rows["parameter"].map(names.index)
    return rows.iloc[np.argsort(places, kind="stable")][[*factors, "parameter", *LIMITS]]


def partial_limit(group: GroupResult) -> str:
    """Where the partial areas stop, if there are any."""
    if "pauc_limit" not in group.estimates:
        return ""
    limit = apa.number(group.estimates["pauc_limit"].estimate, 3, at_most_one=True)
    return f"The partial AUC runs up to a false-identification rate of {limit}."


def write(draft: Draft) -> None:
    """The table of measures, and the main ones of each group in sentences."""
    result = draft.result
    groups = result.results
    is_lineups = result.analysis.startswith("lineups")
    estimates = result.table()
    factors = list(estimates)[: len(groups[0].group)]
    rows = only(estimates, factors, "name", LINEUP_MEASURES if is_lineups else _RATING_MEASURES)
    averaged = "Values are means over participants." if any(len(g.participants) > 1 for g in groups) else ""
    limit = next(filter(None, map(partial_limit, groups)), "")
    title = "Identification Performance" if is_lineups else "Signal Detection Measures"
    table = draft.by_condition(title + (" in Each Condition" if factors else ""), rows, averaged or limit)
    draft.say(
        f"{table} summarises the {sample(*groups)}.",
        averaged,
        *map(draft.reworded, result.overview),
        *(_on_group(draft, group) for group in groups if len(groups) <= _MOST_SAID),
        limit,
        accuracy_table(draft, result.table("cac")) if "cac" in result.table_names else "",
    )


def _on_group(draft: Draft, group: GroupResult) -> str:
    """The rates, whose intervals are in the table, and then sensitivity."""
    known = {name: vars(own) for name, own in group.estimates.items() if not np.isnan(own.estimate)}
    rates = [f"{apa.symbol(name)} was {_rate(draft, group, name)}" for name in _RATES if name in known]
    clauses = [
        apa.listed(rates),
        draft.measures({name: known[name] for name in _SENSITIVITIES if name in known}),
    ]
    if not any(clauses):
        return ""
    where = f"for {draft.name(', '.join(group.group.values()))}" if group.group else "overall"
    return apa.capital(f"{where}, {'; '.join(filter(None, clauses))}.")


def _rate(draft: Draft, group: GroupResult, name: str) -> str:
    """With as many decimals in every group."""
    rows = [vars(own.estimates[name]) for own in draft.result.results if name in own.estimates]
    return apa.number(group.estimates[name].estimate, apa.decimals_for(rows, name), at_most_one=True)


def accuracy_table(draft: Draft, cac: pd.DataFrame) -> str:
    """Add the CAC of suspect identifications, if there are levels of confidence, and cite it."""
    rows = cac[cac["response"] == "suspect"]
    if rows["confidence"].nunique() < 2:
        return ""
    factors = list(rows)[: list(rows).index("response")]
    rows = rows.sort_values("bin", kind="stable").assign(parameter="accuracy", estimate=rows["accuracy"])
    base_rate = apa.number(draft.result.settings["base_rate"], at_most_one=True)
    note = f"Accuracy is the share of identified suspects who are guilty, at a base rate of {base_rate}."
    title = "Accuracy of Suspect Identifications at Each Level of Confidence"
    table = draft.by_condition(title, rows[["confidence", *factors, "parameter", *LIMITS]], note, factors)
    return f"{table} shows the accuracy of suspect identifications at each level of confidence."
