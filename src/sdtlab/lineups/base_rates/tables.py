"""The tables that show one group's base rate."""

import numpy as np
import pandas as pd

from sdtlab.inference.rates import ratio
from sdtlab.lineups.base_rates.audit import Audit
from sdtlab.lineups.base_rates.classic import PROFILE_GRID
from sdtlab.lineups.base_rates.prior import SCORED_LEVEL, USUAL_LEVEL
from sdtlab.lineups.base_rates.records import ANY_FILLER, ANY_SUSPECT, as_tables, labelled
from sdtlab.lineups.base_rates.sensitivity import Sensitivity
from sdtlab.lineups.counts import REJECT, UNKNOWN
from sdtlab.lineups.unrated import rated_share, reweighted
from sdtlab.results import Table

_MOST_PATTERNS = 30


def all_tables(audit: Audit, choices: Sensitivity) -> dict[str, Table]:
    """Those of ``base_rate``."""
    tables = {"ppg": _guilt(audit)}
    if len(audit.records.sizes) > 1:
        tables["ppg_by_size"] = _guilt_by_size(audit)
    tables |= cases_table(audit) | sensitivity_tables(choices)
    tables |= {"responses": responses_table(audit), "counts": audit.counts.table()}
    tables |= {"profile": profile_table(audit), **audit.main.tables}
    if (accuracy := audit.options.empirical_prior.accuracy) is not None:
        tables["accuracy"] = _accuracy(accuracy, audit)
    return tables


def _accuracy(scores: pd.DataFrame, audit: Audit) -> Table:
    """The measured errors, with the coverage of the scored intervals that are nearest to the audit's own."""
    level = SCORED_LEVEL
    if audit.options.level > (SCORED_LEVEL + USUAL_LEVEL) / 2 and "coverage_95" in scores:
        level = USUAL_LEVEL
        scores = scores.assign(coverage=scores["coverage_95"], width=scores["width_95"])
    title = f"Measured error on laboratory experiments left out of the prior ({level:.0%} intervals)"
    if audit.linked:
        title += ", with one witness for each suspect"
    if level != audit.options.level:
        title += f". This audit's {100 * audit.options.level:g}% intervals were not scored"
    return Table(title, scores[["data", "method", "cases", "error", "coverage", "width", "ppg_error"]])


def cases_table(audit: Audit) -> dict[str, Table]:
    """PPG after the commonest ways in which a suspect's witnesses responded, if they were linked."""
    if not (linked := audit.linked) or linked.numbers_are_doubted:
        return {}
    cases = linked.cases
    responses = ["suspect_ids", "filler_picks", "rejections"]
    frame = pd.DataFrame(cases.by_response, columns=responses)
    frame = frame.assign(witnesses=cases.witnesses, suspects=cases.suspects, guilty=cases.guilty)
    frame = frame.groupby(["witnesses", *responses], as_index=False).sum()
    title = "PPG after the responses of all a suspect's witnesses, at any confidence"
    if len(frame) > _MOST_PATTERNS:
        frame = frame.nlargest(_MOST_PATTERNS, "suspects")
        title += f" (the {_MOST_PATTERNS} commonest)"
    frame = frame.sort_values(
        ["witnesses", *responses[:2]], ascending=[True, False, False], ignore_index=True
    )
    frame[["ppg", "lower", "upper"]] = linked.ppg(frame[responses].to_numpy(), audit.options.level).T
    guilty = frame.pop("guilty")
    if audit.counts.guilt_known:
        frame["true_ppg"] = guilty / frame["suspects"]
    return {"cases": Table(title, frame.astype({"suspects": "int64"}))}


def sensitivity_tables(choices: Sensitivity, of_what: str = "") -> dict[str, Table]:
    """The answer under each choice. Its rows of bias have a table of their own, for the figure."""
    return {
        "sensitivity": Table(f"How the answer moves under other choices{of_what}", choices.choices),
        "bias": Table(f"If the innocent suspect stands out{of_what}", choices.biases, shown=False),
    }


def responses_table(audit: Audit) -> Table:
    """Predictions for each level of confidence are of the picks that gave one."""
    cells = audit.records.counts.cells[:, UNKNOWN].sum(axis=0)
    columns = {"observed": as_tables(cells)}
    for method, own in audit.by_method.items():
        by_chance = reweighted(cells, own.mix)
        recorded = rated_share(cells)[:, None] * np.where(by_chance > 0, ratio(cells, by_chance), 1)
        shares = np.append(recorded[:REJECT, :-1], 1)
        columns[f"{method}_expected"] = cells.sum() * shares * own.predicted[:ANY_SUSPECT]
    return Table("Observed and predicted responses", labelled(audit.records.counts.labels, columns))


def profile_table(audit: Audit) -> Table:
    """The classic model's objective over base rates 0.01 to 0.99."""
    profile = pd.DataFrame({"base_rate": PROFILE_GRID, "objective_value": audit.classic.curve})
    return Table("The classic model's best fit at each base rate", profile, shown=False)


def _guilt(audit: Audit) -> Table:
    columns = dict(zip(("ppg", "lower", "upper"), audit.main.ppg[0], strict=True))
    if audit.options.method != "classic" and "classic" in audit.by_method:
        columns["classic_ppg"] = audit.by_method["classic"].ppg[0, 0]
    if audit.counts.guilt_known:
        columns["true_ppg"] = audit.true_ppg
    labels = audit.records.counts.labels
    falling = np.arange(len(labels))[::-1]
    order = [ANY_SUSPECT, *falling, ANY_FILLER, *(len(labels) + falling), 2 * len(labels)]
    frame = labelled(labels, columns).iloc[order].reset_index(drop=True)
    return Table("Probability of guilt (PPG) after each response", frame)


def _guilt_by_size(audit: Audit) -> Table:
    columns = {"size": audit.records.sizes, "lineups": audit.records.lineups}
    columns |= zip(("ppg", "lower", "upper"), audit.main.ppg[1:, :, ANY_SUSPECT].T, strict=True)
    return Table("PPG of a suspect ID, by lineup size", pd.DataFrame(columns))
