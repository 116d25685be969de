"""Each department's base rate and PPG, and those of the typical department."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from sdtlab.errors import InputError
from sdtlab.inference.family import Quantities
from sdtlab.inference.fit.summaries import Summary
from sdtlab.inference.priors import apply_link, undo_link
from sdtlab.lineups.base_rates.records import ANY_SUSPECT
from sdtlab.lineups.base_rates.regression.model import RegressionModel, chunks, summed
from sdtlab.lineups.counts import PRESENT
from sdtlab.lineups.data import LineupData
from sdtlab.numerics.compiler import Floats
from sdtlab.results import Estimate, Table

_EVALUATIONS = 200_000  # for PPG, over all units and draws
_FEWEST_DRAWS = 400


def pooled_column(data: LineupData, pool: str, groups: Sequence[tuple[dict[str, str], LineupData]]) -> str:
    """The column's own spelling, if its values can be pooled."""
    try:
        column = data.column(pool)
    except InputError as error:
        raise InputError(f"--pool names a column that is missing. {error}", "pool") from error
    if blanks := int(column.isna().sum()):
        raise InputError(
            f"{column.name!r} is blank in {blanks:,} rows, so they cannot be pooled. Fill them in, or leave "
            f'them out with --drop "{column.name}=".',
            "pool",
        )
    for group, rows in groups:
        if rows.column(pool).nunique() < 2:
            where = (
                f" where {', '.join(f'{name} = {value}' for name, value in group.items())}" if group else ""
            )
            raise InputError(
                f"{column.name!r} has only one value{where}, so there is nothing to pool. Leave out "
                f"{'--by or --pool' if group else '--pool'}.",
                "pool",
            )
    return str(column.name)


def refuse_shared_cases(data: LineupData, pool: str) -> None:
    """Departments may each number their own cases from 1."""
    departments = data.column(pool).groupby(data.rows["case"], observed=True).nunique()
    if shared := int((departments > 1).sum()):
        case = data.column(data.source.options["case"]).name
        raise InputError(
            f"{shared:,} values of {case!r} are in more than one {pool}. If each numbers its own cases, add "
            f'--define "own_case={{{pool}}}-{{{case}}}" --case own_case. If not, give each case one {pool}.',
            "case",
        )


def department_draws(model: RegressionModel, summary: Summary, rates: Floats, seed: int) -> Quantities:
    """The typical department, a new one and all together. ``rates`` are by department and draw."""
    typical = summary.typical()
    theta = model.readout.theta(model.design.eta(summary.values, model.design.cases.reference))[0]
    coefficients = model.group_quantities(summary)
    normals = np.random.default_rng([seed, 2]).standard_normal(len(theta))
    log_odds = apply_link("logit", typical["base_rate"])
    draws = {
        "base_rate": typical["base_rate"],
        "ppg": model.audit.calibrated.responses.ppg(theta, model.audit.records.lineups)[:, ANY_SUSPECT],
        "overall_base_rate": np.average(rates, 0, summed(model.weights, model.departments.codes)),
        "new_base_rate": undo_link("logit", log_odds + coefficients.get("sd_logit_base_rate", 0) * normals),
    }
    return (
        draws
        | {name: own for name, own in coefficients.items() if "base_rate" in name}
        | typical
        | coefficients
    )


def _guilt(model: RegressionModel, summary: Summary) -> Quantities:
    """PPG of any suspect ID and of the surest, by department and draw."""
    department = model.departments
    units = model.design.cases.units.stop
    lineups = model.hidden.sum(axis=(2, 3, 4))
    values = summary.values[:: max(len(summary.values) // max(_EVALUATIONS // units, _FEWEST_DRAWS), 1)]
    responses = [ANY_SUSPECT, model.audit.surest]
    guilty, innocent = np.zeros((2, len(department.labels), len(values), len(responses)))
    for some in chunks(units, len(values)):
        theta = model.readout.theta(model.design.eta(values, some))
        weights = lineups[some].sum(axis=1)[:, None, None]
        hits, false_ids = model.audit.calibrated.responses.rates(theta, lineups[some, None])
        np.add.at(guilty, department.codes[some], weights * theta[..., :1] * hits[..., responses])
        np.add.at(
            innocent, department.codes[some], weights * (1 - theta[..., :1]) * false_ids[..., responses]
        )
    return dict(zip(("ppg", "surest_ppg"), np.moveaxis(guilty / (guilty + innocent), -1, 0), strict=True))


def _columns(name: str, prefix: str, estimates: Sequence[Estimate]) -> dict[str, list[float]]:
    parts = {name: "estimate", f"{prefix}lower": "lower", f"{prefix}upper": "upper"}
    return {column: [getattr(e, part) for e in estimates] for column, part in parts.items()}


def department_tables(model: RegressionModel, summary: Summary, rates: Floats) -> dict[str, Table]:
    """Each department's partly pooled estimates, beside the calibrated ones from its records alone."""
    department = model.departments
    alone = model.alone(department.codes)
    weights = summed(model.weights, department.codes)
    guilt = _guilt(model, summary)
    columns = {
        "department": department.labels,
        "lineups": summed(model.design.cases.weights, department.codes),
    }
    columns |= _columns("base_rate", "", summary.summarise(rates))
    columns |= {"alone_base_rate": alone.base_rate, "alone_lower": alone.lower, "alone_upper": alone.upper}
    if model.audit.counts.guilt_known:
        guilty = summed(model.known, department.codes)[:, :, PRESENT].sum(axis=(1, 2, 3))
        columns["true_base_rate"] = guilty / weights
    ppg: dict[str, Any] = {"department": department.labels}
    ppg |= _columns("ppg", "", summary.summarise(guilt["ppg"]))
    ppg["alone_ppg"] = alone.ppg[:, ANY_SUSPECT]
    ppg |= _columns("surest_ppg", "surest_", summary.summarise(guilt["surest_ppg"]))
    return {
        "departments": Table(
            f"Base rate by {model.pool}: partly pooled, and from its records alone", pd.DataFrame(columns)
        ),
        "department_ppg": Table(
            f"Probability of guilt (PPG) after a suspect ID, by {model.pool}", pd.DataFrame(ppg)
        ),
    }
