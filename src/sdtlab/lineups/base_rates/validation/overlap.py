"""Keeping a validation honest when its data are among those that the prior was learned from."""

import re
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
import pandas as pd

from sdtlab.lineups.base_rates.calibration.learning import fit_condition
from sdtlab.lineups.base_rates.prior import CRITERION_COLUMNS, LEAST_PAPERS, EmpiricalPrior
from sdtlab.lineups.data import LineupData

_MOST_CONDITIONS = 12  # in a column that may divide an experiment
_FITTED = ["mu", "sigma", *CRITERION_COLUMNS]
_SAME_FIT = 0.1  # the fit to a paper's pooled conditions is only near the mean of their own


class Overlap(NamedTuple):
    """The prior to validate with, and the data's own papers that were left out of it or had to be kept."""

    empirical_prior: EmpiricalPrior
    left_out: list[str]
    kept: list[str]


def without_own_papers(empirical_prior: EmpiricalPrior, part: LineupData, whole: LineupData) -> Overlap:
    """Learn the prior again without the papers in this part of the data, if most papers would remain."""
    papers = _named(empirical_prior, part) | _fitted_alike(empirical_prior, part)
    if not _has_study_names(part):
        papers |= _fitted_alike(empirical_prior, whole)
    if not papers:
        return Overlap(empirical_prior, [], [])
    rest = empirical_prior.without(papers)
    if rest.papers >= max(LEAST_PAPERS, 2 * empirical_prior.papers / 3):
        return Overlap(rest, sorted(papers), [])
    return Overlap(empirical_prior, [], sorted(papers))


def _has_study_names(data: LineupData) -> bool:
    return any(header.casefold() in ("study", "file") for header in data.columns)


def _named(empirical_prior: EmpiricalPrior, data: LineupData) -> set[str]:
    """Papers named by a ``study`` or ``file`` column, or else by the file's name, with or without a year."""
    headers = [header for header in data.columns if header.casefold() in ("study", "file")]
    names = {name for header in headers for name in data.columns[header].dropna().unique()}
    stems = {PurePath(name).stem.casefold().split("_")[0] for name in names or [data.source.name]}
    papers = empirical_prior.conditions["paper"].unique()
    return {p for p in papers if stems & {p.casefold(), re.sub(r"\d{4}$", "", p.casefold())}}


def _fitted_alike(empirical_prior: EmpiricalPrior, data: LineupData) -> set[str]:
    """Papers with as many lineups as some of these, in one condition or in all, and with the same fit."""
    whole = empirical_prior.conditions.groupby(["paper", "size"], as_index=False).agg(
        {"lineups": "sum"} | dict.fromkeys(_FITTED, "mean")
    )
    learned = pd.concat([empirical_prior.conditions, whole], ignore_index=True)
    papers = set()
    columns = [header for header in data.columns if 1 < data.columns[header].nunique() <= _MOST_CONDITIONS]
    sizes = data.rows["size"].to_numpy()
    counts = data.rows["count"].to_numpy()
    parts = [np.ones(len(sizes), dtype=bool)]
    for header in columns:
        codes, labels = data.columns[header].factorize()
        parts += [codes == code for code in range(len(labels))]
    for size in np.intersect1d(sizes, learned["size"]):
        candidates = learned[learned["size"] == size]
        for rows in (part & (sizes == size) for part in parts):
            as_many = candidates[candidates["lineups"].to_numpy() == counts[rows].sum()]
            if len(as_many) and isinstance(own := fit_condition(data.take(rows)), dict):
                gaps = (as_many[_FITTED] - [own[name] for name in _FITTED]).abs().max(axis=1)
                papers |= set(as_many["paper"][gaps < _SAME_FIT])
    return papers
