"""One condition's curves as tidy tables."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sdtlab.inference.rates import z_score
from sdtlab.lineups.bayes_rule import probability_of_guilt
from sdtlab.lineups.bins import NOT_GIVEN
from sdtlab.lineups.counts import ABSENT, PRESENT, REJECT, SUSPECT, UNKNOWN
from sdtlab.lineups.data import RESPONSES
from sdtlab.lineups.measures import definitions as define
from sdtlab.lineups.measures.bootstrap import Measured
from sdtlab.lineups.measures.samples import Sample
from sdtlab.lineups.measures.values import CALIBRATED, CALIBRATIONS, PPGS, cell_rates, mean_confidence
from sdtlab.numerics.compiler import Floats
from sdtlab.results import Table


def main_curves(measured: Measured, base_rate: float) -> dict[str, Table]:
    """The curves that a comparison shows too, if this condition has both targets."""
    if "cac" not in measured.values:
        return {}
    cells = _cells(measured.interval("cac"), measured.condition.banded.sample, "confidence", base_rate)
    return {
        "roc": _roc_table(measured),
        "cac": Table("Accuracy by confidence (CAC)", _accuracy(cells, "confidence")),
        "full_roc": _full_roc_table(measured),
        "information": Table("Guilt after each response", cells, shown=False),
    }


def curve_tables(measured: Measured, base_rate: float) -> dict[str, Table]:
    """Every table that applies to this condition."""
    if "suspect_share" in measured.values:
        return {"suspect_share": _suspect_share(measured)}
    if not (tables := main_curves(measured, base_rate)):
        return {}
    condition = measured.condition
    tables["information_gain"] = _gain_curves(measured, base_rate)
    if condition.timed:
        timed = _cells(measured.interval("rac"), condition.timed, "response_time", base_rate)
        tables["rac"] = Table("Accuracy by response time (RAC)", _accuracy(timed, "response_time"))
    return tables | _calibration(measured) if condition.confidence else tables


def _roc_table(measured: Measured) -> Table:
    """The points of the ROC and of the zROC. A z is left blank at a rate of 0 or 1."""
    sample = measured.condition.sample
    columns = {"confidence": define.surest_first(bin_labels(sample))[sample.roc_points]}
    for name, rate, z in ("roc_hit", "hit", "z_hit"), ("roc_false_id", "false_id", "z_false_id"):
        values = measured.interval(name)
        columns |= zip([f"{rate}_rate", f"{rate}_lower", f"{rate}_upper"], values, strict=True)
        columns[z] = z_score(np.where((values[0] > 0) & (values[0] < 1), values[0], np.nan))
    return Table("ROC and zROC", pd.DataFrame(columns), shown=False)


def _full_roc_table(measured: Measured) -> Table:
    """The steps of the full ROC that anybody took."""
    sample = measured.condition.sample
    guilty, innocent = (define.full_roc_steps(rates)[:, 0] for rates in cell_rates(sample.observed).values())
    response, confidence = map(define.full_roc_steps, _cell_labels(sample))
    columns = {
        "response": response,
        "confidence": confidence,
        "guilty": guilty.cumsum(),
        "innocent": innocent.cumsum(),
    }
    return Table("Full ROC", _frame(columns, guilty + innocent > 0), shown=False)


def bin_labels(sample: Sample) -> np.ndarray:
    """The names of the bins, and of the last, which holds responses that had nothing to bin."""
    return np.array([*sample.counts.labels, NOT_GIVEN], dtype=object)


def _cell_labels(sample: Sample) -> Sequence[np.ndarray]:
    return np.broadcast_arrays(np.array(RESPONSES, dtype=object)[:, None], bin_labels(sample))


def _frame(columns: dict[str, np.ndarray], wanted: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({name: values[wanted] for name, values in columns.items()})


def _cells(guilt: Floats, sample: Sample, binned: str, base_rate: float) -> pd.DataFrame:
    """The probability of guilt after each response that anybody gave, from the least sure or slowest."""
    tables = sample.recorded
    response, label = _cell_labels(sample)
    columns = {"response": response, binned: label, "bin": np.indices(label.shape)[1] + 1}
    columns |= {"present": tables[PRESENT][..., 0], "absent": tables[ABSENT][..., 0]}
    columns |= zip(["ppg", "lower", "upper"], guilt, strict=True)
    columns["information_gain"] = guilt[0] - base_rate
    return _frame(columns, np.isfinite(guilt[0]))


def _accuracy(cells: pd.DataFrame, binned: str) -> pd.DataFrame:
    """A suspect ID is right when the suspect is guilty, and a rejection when the suspect is innocent."""
    columns = {name: cells[name].to_numpy() for name in ("response", binned, "bin", "present", "absent")}
    guilt = cells[["ppg", "lower", "upper"]].to_numpy().T
    rejected = columns["response"] == RESPONSES[REJECT]
    columns |= zip(
        ["accuracy", "lower", "upper"], np.where(rejected, 1 - guilt[[0, 2, 1]], guilt), strict=True
    )
    return _frame(columns, rejected | (columns["response"] == RESPONSES[SUSPECT]))


def _gain_curves(measured: Measured, base_rate: float) -> Table:
    """PPG at one base rate is in proportion to the response's rates, which give PPG at every other."""
    rates = np.linspace(0, 1, 51)
    known = [r for r, name in enumerate(PPGS) if np.isfinite(measured.values[name])]
    guilt = np.array([measured.interval(PPGS[r]) for r in known]).T[..., None]
    gain = probability_of_guilt(rates, guilt / base_rate, (1 - guilt) / (1 - base_rate)) - rates
    gain[..., [0, -1]] = 0
    columns = {
        "response": np.repeat(np.array(RESPONSES)[known], len(rates)),
        "base_rate": np.tile(rates, len(known)),
    }
    columns |= zip(["information_gain", "lower", "upper"], gain.reshape(3, -1), strict=True)
    return Table("Information gain at every base rate", pd.DataFrame(columns), shown=False)


def _calibration(measured: Measured) -> dict[str, Table]:
    statistics = [
        (kind, name, *measured.interval(name + suffix))
        for kind, suffix in CALIBRATED.items()
        for name in CALIBRATIONS
        if np.isfinite(measured.values.get(name + suffix, np.nan))
    ]
    confidence = mean_confidence(measured.condition.banded)[""][:, 0]
    curve = {"confidence": bin_labels(measured.condition.banded.sample)[:-1], "mean_confidence": confidence}
    curve |= zip(["accuracy", "lower", "upper"], measured.interval("cac")[:, SUSPECT, :-1], strict=True)
    frames = {
        "calibration": pd.DataFrame(
            statistics, columns=["responses", "measure", "estimate", "lower", "upper"]
        ),
        "calibration_curve": _frame(curve, np.isfinite(confidence)),
    }
    titles = {"calibration": "Calibration", "calibration_curve": "Calibration of suspect IDs"}
    return {name: Table(titles[name], frame, shown=False) for name, frame in frames.items() if len(frame)}


def _suspect_share(measured: Measured) -> Table:
    sample = measured.condition.banded.sample
    labels = bin_labels(sample)
    picks = sample.recorded[UNKNOWN][:REJECT, :, 0].sum(axis=0)
    columns = {"confidence": labels, "bin": np.arange(len(labels)) + 1, "picks": picks}
    columns |= zip(["suspect_share", "lower", "upper"], measured.interval("suspect_share"), strict=True)
    return Table("The suspect's share of picks", _frame(columns, np.isfinite(columns["suspect_share"])))
