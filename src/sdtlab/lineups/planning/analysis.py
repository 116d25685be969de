"""``lineups power``: how many lineups or participants a study needs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sdtlab.errors import (
    InputError,
    check_choice,
    check_count,
    check_level,
    check_range,
    check_room,
    refuse_unused,
)
from sdtlab.inference.parallel import check_run
from sdtlab.inference.study import run_study
from sdtlab.lineups.base_rates.estimators import METHODS
from sdtlab.lineups.base_rates.prior import shipped
from sdtlab.lineups.base_rates.records import Records, scale_cuts, usable_rows
from sdtlab.lineups.base_rates.text import why_too_small
from sdtlab.lineups.bins import choose_bins, paper_bins
from sdtlab.lineups.counts import count
from sdtlab.lineups.data import LineupData
from sdtlab.lineups.measures.conditions import Condition, prepare, rated_alike
from sdtlab.lineups.measures.differences.analysis import check_comparable
from sdtlab.lineups.planning import text
from sdtlab.lineups.planning.curve import Studies, power_table
from sdtlab.lineups.planning.models import BaseRateStudies, ParameterStudies
from sdtlab.lineups.planning.partial_area import PartialAreaStudies
from sdtlab.lineups.planning.population import Numbers, Witnesses, allot, at_base_rate
from sdtlab.lineups.rules.catalogue import SIGNAL_RULES
from sdtlab.results import DEFAULT_SEED, Result
from sdtlab.tables.dataset import By

MEASURES = ("pauc", "mu", "sigma", "base-rate")
LINEUPS = (100, 200, 300, 500, 750, 1000, 1500, 2500, 5000, 10_000)
PARTICIPANTS = (10, 15, 20, 30, 45, 70, 100, 150, 250, 400)


def power(
    data: LineupData | None = None,
    *,
    measure: str = "pauc",
    by: By = None,
    n: Sequence[int] | None = None,
    power: float = 0.8,
    width: float | None = None,
    base_rate: float | None = None,
    method: str | None = None,
    rule: str | None = None,
    variance: str | None = None,
    resample: str | None = None,
    size: int | None = None,
    mu: Numbers = None,
    sigma: Numbers = None,
    innocent_mu: Numbers = None,
    shared_sd: Numbers = None,
    criteria: Numbers = None,
    second_criteria: Numbers = None,
    sets: int = 1000,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = DEFAULT_SEED,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Result:
    """Power against sample size, and the size that gives a wanted power, by simulating and analysing studies.

    Parameters
    ----------
    data, by
        A pilot study, and the column of its two conditions. Without a pilot, give parameters.
    measure
        ``"pauc"``, ``"mu"`` or ``"sigma"`` for a test of that difference between two conditions; or
        ``"base-rate"``, for which power is the chance of an interval no wider than ``width``.
    n, power
        The sample sizes to try, and the power wanted. Sizes are lineups in each condition, or participants
        if the pilot's saw several lineups and ``resample`` is not ``"lineups"``.
    width, base_rate, method
        For a base rate: the widest interval wanted (0.3), the true rate (0.5, unless the pilot is field
        data), and the estimator (calibrated).
    rule, variance
        The rule that witnesses follow and that is fitted (max), and the variance in a fit (unequal).
    size, mu, criteria, sigma, innocent_mu, shared_sd, second_criteria
        In place of a pilot; the first three are needed. Give two values of a parameter for conditions that
        differ in it. ``innocent_mu`` designates an innocent suspect.
    sets, bootstrap
        The number of studies at each size, and of resamples in each partial-AUC test (500).
    level, seed, jobs, scheduler
        Tests are two-sided at 1 - ``level``. The result depends on the seed, but not on the workers.

    Examples
    --------
    >>> result = power(size=6, mu=[2, 1.5], criteria=[1.5, 2, 2.5], n=[100, 200, 400, 800])
    >>> round(result.estimates["n"].estimate, -2)
    300.0
    """
    _check(measure, power, sets, level)
    check_run(seed, jobs, scheduler)
    witnesses = Witnesses(size, mu, sigma, innocent_mu, shared_sd, criteria, second_criteria)
    if data is not None:
        refuse_unused("with pilot data", **vars(witnesses))
    else:
        refuse_unused("without pilot data", by=by, resample=resample)
    rule = _rule(rule, measure, from_pilot=data is not None)
    studies: Studies
    if measure == "base-rate":
        grouping = by or (data.by if data else None) or None
        unused = {"by": grouping, "variance": variance, "resample": resample, "bootstrap": bootstrap}
        refuse_unused("to --measure base-rate", **unused)
        width = 0.3 if width is None else width
        method = method or "calibrated"
        conditions = []
        base_rate = _base_rate(data, base_rate)
        studies = _audits(data, witnesses, rule, base_rate, method, width, level)
    else:
        refuse_unused("without --measure base-rate", width=width, base_rate=base_rate, method=method)
        conditions = witnesses.conditions(str(rule), 2) if data is None else _pilot(data, by, resample)
        variance, bootstrap = _test_options(measure, variance, bootstrap, level)
        if bootstrap:
            studies = PartialAreaStudies(conditions, bootstrap, level)
        else:
            studies = ParameterStudies(conditions, measure, str(rule), str(variance), level)
    sizes = _sizes(n, conditions)
    effect = studies.effect()
    check_room("sets", sets, 20_000_000 // len(sizes), f"{len(sizes)} sample sizes")
    if bootstrap and conditions[0].people is not None:
        check_room("bootstrap", bootstrap, 20_000_000 // sizes[-1], f"{sizes[-1]:,} participants")
    run = {"label": "Simulating studies", "seed": seed, "jobs": jobs, "scheduler": scheduler}
    outcomes = np.array(run_study(studies.simulate, sizes, sets, per_task=studies.studies_at_once, **run))
    settings = {
        "measure": measure, "by": list(conditions[0].group) if data and conditions else None, "n": sizes,
        "power": power, "width": width, "base_rate": base_rate, "method": method, "rule": rule,
        "variance": variance, "resample": resample, **witnesses.settings(), "sets": sets,
        "bootstrap": bootstrap, "level": level, "seed": seed, "jobs": jobs, "scheduler": scheduler,
    }  # fmt: skip
    study = text.PowerStudy(settings, conditions, studies.method, effect, from_pilot=data is not None)
    result = study.result(power_table(studies, sizes, outcomes, level), outcomes)
    return replace(result, sources=[data.source] if data else [])


def _check(measure: str, power: float, sets: int, level: float) -> None:
    check_choice("measure", measure, MEASURES)
    check_level(level)
    check_count("sets", sets, 10, 1_000_000)
    if not 0 < power < 1:
        raise InputError(f"--power is {power}, but it must lie between 0 and 1, such as 0.8.", "power")


def _rule(given: str | None, measure: str, from_pilot: bool) -> str | None:
    if from_pilot and measure not in ("mu", "sigma"):
        refuse_unused(f"to --measure {measure} with pilot data", rule=given)
        return None
    check_choice("rule", given or "max", SIGNAL_RULES)
    return given or "max"


def _test_options(
    measure: str, variance: str | None, bootstrap: int | None, level: float
) -> tuple[str | None, int | None]:
    """The variance of a fit and the resamples of a partial-AUC test; None for the one that is not used."""
    if measure == "pauc":
        refuse_unused("to --measure pauc, which fits no model", variance=variance)
        bootstrap = 500 if bootstrap is None else bootstrap
        check_count("bootstrap", bootstrap, int(np.ceil(4 / (1 - level))), 100_000)
        return None, bootstrap
    refuse_unused("without --measure pauc", bootstrap=bootstrap)
    check_choice(
        "variance", variance or "unequal", ["unequal"] if measure == "sigma" else ["equal", "unequal"]
    )
    return variance or "unequal", None


def _pilot(data: LineupData, by: By, resample: str | None) -> list[Condition]:
    groups = data.groups(by)
    if len(groups) != 2:
        raise InputError(
            f"A difference needs two conditions, but the pilot has {len(groups):,}. Name their column with "
            "--by, and choose two with --keep. For one set of records, use --measure base-rate.",
            "by",
        )
    if not data.guilt_known:
        raise InputError(
            "Guilt is unknown in this pilot. Give --present, or use --measure base-rate.", "measure"
        )
    conditions = rated_alike(prepare(groups, choose_bins(data), None, resample))
    check_comparable(conditions, {})
    if (conditions[0].people is None) != (conditions[1].people is None):
        raise InputError(
            "One condition has too few participants to resample. Add people, or --resample lineups.",
            "resample",
        )
    return conditions


def _base_rate(data: LineupData | None, given: float | None) -> float | None:
    if data is not None and not data.guilt_known:
        refuse_unused("to field data, which have their own", base_rate=given)
        return None
    check_range("base_rate", 0.5 if given is None else given, 0, 1)
    return 0.5 if given is None else given


def _audits(
    data: LineupData | None,
    witnesses: Witnesses,
    rule: str | None,
    base_rate: float | None,
    method: str,
    width: float,
    level: float,
) -> BaseRateStudies:
    check_choice("method", method, METHODS)
    if not 0 < width < 1:
        raise InputError(f"--width is {width}, but it must lie between 0 and 1, such as 0.3.", "width")
    least = shipped().least_size if method == "calibrated" else 1
    if data is None:
        counts = witnesses.conditions(str(rule), 1)[0].counts
        cuts = None
    else:
        bins = choose_bins(data, paper_bins)
        data = usable_rows(data, least)
        counts = count(data, bins)
        cuts = scale_cuts(data, bins)
    records = Records.of(counts if base_rate is None else at_base_rate(counts, base_rate), cuts)
    if reason := why_too_small(records, least):
        raise InputError(f"No base rate can be estimated from such records. {reason}", "size")
    return BaseRateStudies(records, method, width, level)


def _sizes(given: Sequence[int] | None, conditions: Sequence[Condition]) -> list[int]:
    by_person = any(condition.people is not None for condition in conditions)
    sizes = list(PARTICIPANTS if by_person else LINEUPS) if given is None else np.ravel(given).tolist()
    if not 0 < len(sizes) <= 200:
        raise InputError("--n takes from 1 to 200 sample sizes, as in 200,400,800.", "n")
    for size in sizes:
        check_count("n", size, *((8, 10_000) if by_person else (20, 10_000_000)))
    if not by_person and any(
        np.count_nonzero(allot(c.counts, min(sizes)).sum(axis=0)) < 2 for c in conditions
    ):
        raise InputError(
            f"In the pilot's proportions, {min(sizes)} lineups would all have one target. Raise --n.", "n"
        )
    return sorted(set(sizes))
