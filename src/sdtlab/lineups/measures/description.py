"""``lineups describe``: what the counts show without a model."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from sdtlab.errors import InputError, refuse_unused
from sdtlab.lineups import bins as binning
from sdtlab.lineups.counts import is_repeated
from sdtlab.lineups.data import LineupData
from sdtlab.lineups.measures import text
from sdtlab.lineups.measures.bootstrap import Measured, Settings, bootstrap_measures
from sdtlab.lineups.measures.conditions import prepare
from sdtlab.lineups.measures.curves import curve_tables
from sdtlab.results import DEFAULT_SEED, GroupResult, Result
from sdtlab.tables.dataset import By


def describe(
    data: LineupData,
    *,
    by: By = None,
    base_rate: float | None = None,
    limit: float | None = None,
    time_bins: Sequence[float] | None = None,
    resample: str | None = None,
    bootstrap: int = 2000,
    level: float = 0.95,
    seed: int = DEFAULT_SEED,
    jobs: int = 1,
) -> Result:
    """Rates, d′, ROCs, accuracy by confidence, calibration and information, each with an interval.

    Parameters
    ----------
    data
        From ``lineups.read``. With guilt unknown, only the rates of the responses can be given.
    by
        Columns whose values each get a result. The groups share one limit for the partial AUC.
    base_rate
        The share of suspects who are guilty, for accuracy and information. By default 0.5.
    limit
        The false-ID rate at which the partial AUC stops. By default, where the shortest ROC ends.
    time_bins
        Inclusive upper edges of response time, for the RAC. By default the quartiles.
    resample
        ``"participants"`` or ``"lineups"``. By default participants, if anybody saw several lineups.
    bootstrap
        The number of resamples; 0 gives no intervals.
    level, seed, jobs
        The coverage of the intervals, the seed of the resamples, and the number of cores.

    Examples
    --------
    >>> from sdtlab import lineups
    >>> result = describe(lineups.example("lab"), by="condition")
    >>> result.table("cac").columns[:3].tolist()
    ['condition', 'response', 'confidence']
    """
    settings = Settings.checked(data, base_rate, limit, bootstrap, level, seed, jobs)
    groups = data.groups(by)
    conditions = prepare(groups, binning.choose_bins(data), _time_bins(data, time_bins), resample)
    measured = bootstrap_measures(conditions, settings)
    shared_warnings = list(text.resample_warnings(settings, measured))
    options = {"by": list(groups[0][0]) or None, "resample": resample}
    options |= {"time_bins": None if time_bins is None else np.ravel(time_bins).tolist()}
    return Result(
        "lineups describe",
        "Lineup measures",
        [
            _group(m, settings, [*text.warnings(m, is_repeated(rows)), *shared_warnings])
            for m, (_, rows) in zip(measured, groups, strict=True)
        ],
        settings=options | asdict(settings),
        seed=seed,
        sources=[data.source],
        assumptions=text.assumptions(conditions, settings, data),
        methods=text.methods(conditions, settings),
        references=text.references(conditions),
        meanings=text.MEANINGS,
    )


def _time_bins(data: LineupData, edges: Sequence[float] | None) -> binning.Bins | None:
    times = data.rows["response_time"].to_numpy() if "response_time" in data.rows else np.array([np.nan])
    timed = ~np.isnan(times)
    if not data.guilt_known or not timed.any():
        refuse_unused("without response times (--response-time COL) and known guilt", time_bins=edges)
        return None
    if edges is None:
        weights = data.rows["count"].to_numpy()[timed]
        quartiles = np.quantile(times[timed], [0.25, 0.5, 0.75], weights=weights, method="inverted_cdf")
        return binning.time_bins(data, np.unique(quartiles))
    cuts, least, most = np.unique(np.asarray(edges, dtype=float)), times[timed].min(), times[timed].max()
    if not (len(cuts) and np.all((cuts >= least) & (cuts <= most))):
        raise InputError(
            f"--time-bins needs edges between {least:g} and {most:g}, the shortest and longest response "
            "times. Give them in the file's own unit.",
            "time_bins",
        )
    return binning.time_bins(data, cuts)


def _group(measured: Measured, settings: Settings, warnings: list[str]) -> GroupResult:
    condition = measured.condition
    estimates = measured.estimates(list(text.MEANINGS))
    tables = {"counts": condition.counts.table(), **curve_tables(measured, settings.guilty_share)}
    return GroupResult(
        group=condition.group,
        summary=list(text.description(estimates, settings)),
        estimates=estimates,
        totals=condition.counts.totals(),
        diagnostics={"participants_resampled": measured.people} if measured.people else {},
        tables=tables,
        warnings=warnings,
    )
