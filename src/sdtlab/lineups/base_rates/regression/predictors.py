"""The base rate and PPG at each value of each predictor, and how they change between values."""

import numpy as np
import pandas as pd

from sdtlab.inference.design.predictors import Column
from sdtlab.inference.fit.questions import Questions
from sdtlab.lineups.base_rates.regression.model import RegressionModel, summed
from sdtlab.results import Table
from sdtlab.results.fitted import FittedModel, FittedPredictor

_MOST_VALUES = 25  # of a covariate; one with more is shown at evenly spaced points
_POINTS = 9
_MOST_COMPARED = 8  # levels of a factor whose every pair is listed
_SHOWN = ("base_rate", "ppg", "mu")


def predictor_tables(model: RegressionModel, fitted: FittedModel) -> dict[str, Table]:
    """Marginal means and their differences, as ``Fit.means`` and ``Fit.contrasts`` give them."""
    columns = model.design.cases.predictors.values()
    predictors = {own.column: (own, column) for own, column in zip(fitted.predictors, columns, strict=True)}
    if not predictors:
        return {}
    questions = Questions(fitted, model.readout, _SHOWN)
    values = [_values(model, questions, *pair) for pair in predictors.values()]
    changes = [_changes(questions, *pair, own) for pair, own in zip(predictors.values(), values, strict=True)]
    where = f", in the typical {model.pool}" if model.pool else ""
    return {
        "predictors": Table(
            f"Base rate and PPG by each predictor{where}", pd.concat(values, ignore_index=True)
        ),
        "changes": Table(
            "Changes from an earlier value of a predictor to a later one",
            pd.concat(changes, ignore_index=True),
        ),
    }


def _values(
    model: RegressionModel, questions: Questions, predictor: FittedPredictor, column: Column
) -> pd.DataFrame:
    """Beside each value that the records hold is the estimate from its records alone."""
    labels = column.labels
    is_observed = not column.continuous or len(labels) <= _MOST_VALUES
    if not is_observed:
        numbers = np.array(labels, dtype=float)
        labels = [f"{own:.6g}" for own in np.linspace(numbers.min(), numbers.max(), _POINTS)]
    means = questions.means([predictor.column], {predictor.column: labels})
    frame = pd.DataFrame({"predictor": predictor.column, "value": labels, "trend": column.continuous})
    frame["lineups"] = summed(model.design.cases.weights, column.codes) if is_observed else np.nan
    for name, prefix in (("base_rate", ""), ("ppg", "ppg_")):
        rows = means.loc[means["parameter"] == name, ["estimate", "lower", "upper"]]
        frame[[name, f"{prefix}lower", f"{prefix}upper"]] = rows.to_numpy()
    alone = model.alone(column.codes)[:3] if is_observed else np.full((3, len(labels)), np.nan)
    frame[["alone_base_rate", "alone_lower", "alone_upper"]] = np.transpose(alone)
    if column.continuous:
        frame = frame.sort_values("value", key=pd.to_numeric)
    return frame


def _changes(
    questions: Questions, predictor: FittedPredictor, column: Column, values: pd.DataFrame
) -> pd.DataFrame:
    """Over a trend's whole range, or between levels: every pair of a few, or else each and the first."""
    labels = values["value"].tolist()
    if column.continuous:
        labels = [labels[0], labels[-1]]
    earlier, later = np.triu_indices(len(labels), 1)
    _, means, intervals = questions.margins([predictor.column], questions.held({predictor.column: labels}))
    changes = {name: draws[later] - draws[earlier] for name, draws in means.items()}
    frame = questions.table(changes, intervals, is_bounded=False).reset_index(drop=True)
    frame.insert(0, "later", np.tile(np.take(labels, later), len(_SHOWN)))
    frame.insert(0, "earlier", np.tile(np.take(labels, earlier), len(_SHOWN)))
    frame.insert(0, "predictor", predictor.column)
    return frame if len(labels) <= _MOST_COMPARED else frame[frame["earlier"] == labels[0]]
