"""``lineups.base_rate``: how many suspects are guilty, from records in which guilt is unknown."""

from collections.abc import Sequence
from dataclasses import replace

from sdtlab.errors import InputError, check_count, check_level, refuse_unused
from sdtlab.files import PathLike
from sdtlab.inference.design.formulas import formula_list
from sdtlab.inference.parallel import check_run
from sdtlab.lineups.base_rates import text
from sdtlab.lineups.base_rates.audit import Audit, BaseRateOptions
from sdtlab.lineups.base_rates.bias import Bias
from sdtlab.lineups.base_rates.calibrated.estimator import UNIFORM
from sdtlab.lineups.base_rates.estimators import check_method
from sdtlab.lineups.base_rates.prior import read_prior
from sdtlab.lineups.base_rates.records import usable_rows
from sdtlab.lineups.bins import Bins, choose_bins, paper_bins
from sdtlab.lineups.data import LineupData
from sdtlab.results import DEFAULT_SEED, GroupResult, Result, Table
from sdtlab.results.references import COHEN, WIXTED_2016
from sdtlab.tables.dataset import By

_MOST_SHAPE = 1000


def base_rate(
    data: LineupData,
    *,
    method: str = "calibrated",
    bias: float | None = None,
    mock_share: float | None = None,
    absent_share: float | None = None,
    base_rate_prior: Sequence[float] | None = None,
    calibration: PathLike | None = None,
    rule: str | None = None,
    objective: str | None = None,
    bootstrap: int | None = None,
    pool: str | None = None,
    formula: str | Sequence[str] | None = None,
    chains: int | None = None,
    draws: int | None = None,
    by: By = None,
    level: float = 0.95,
    seed: int = DEFAULT_SEED,
    jobs: int = 1,
) -> Result:
    """Estimate the share of lineups with a guilty suspect, and the probability of guilt after each response.

    Guilt is hidden from the estimator even where the data hold it; the truth is then shown beside the
    estimate. Records that cannot identify a base rate get an explanation and no estimates.

    Parameters
    ----------
    data
        Lineups with confidence. Unless bins were given when reading, Cohen et al.'s three are used.
    method
        ``"calibrated"`` is Bayesian, with priors learned from experiments, and shows the classic estimate
        beside its own. ``"classic"`` is the estimator of Cohen et al. (2020).
    bias, mock_share, absent_share
        At most one: how far an innocent suspect stands out, in SDs above a filler, or as the suspect's share
        of forced picks by mock witnesses, or of real picks in target-absent lineups. By default, not at all.
    base_rate_prior
        Calibrated only: the two shapes of a beta prior on the base rate, which is otherwise uniform.
    calibration
        Calibrated only: a saved result of ``calibrate``, in place of the shipped one.
    rule, objective, bootstrap
        Classic only: the decision rule (max), what is minimised (g2), and a number of resamples for
        percentile intervals in place of profile ones.
    pool
        Calibrated only: a column of departments, whose base rates are estimated together by partial pooling.
    formula, chains, draws
        With ``pool``: formulas such as ``"base_rate ~ region"``, and the number and length of the chains.
    by, level, seed, jobs
        Columns that define groups, the intervals' coverage, the random seed and the number of cores.

    Examples
    --------
    >>> from sdtlab import lineups
    >>> rate = base_rate(lineups.example("police"), method="classic").estimates["base_rate"]
    >>> round(rate.estimate, 3), round(rate.lower, 3), round(rate.upper, 3)
    (0.36, 0.266, 0.491)
    """
    rule, objective = check_method(method, rule, objective)
    check_level(level)
    check_run(seed, jobs, None)
    if method == "classic":
        refuse_unused(
            "to the classic method, which has no priors",
            base_rate_prior=base_rate_prior,
            calibration=calibration,
            pool=pool,
        )
    else:
        refuse_unused("without --method classic", bootstrap=bootstrap)
    if pool is None:
        refuse_unused("without --pool", formula=formula or None, chains=chains, draws=draws)
    if bootstrap is not None:
        check_count("bootstrap", bootstrap, 20, 1_000_000)
    biases = {"bias": bias, "mock_share": mock_share, "absent_share": absent_share}
    options = BaseRateOptions(
        method=method, level=level, bias=Bias.stated(**biases), empirical_prior=read_prior(calibration),
        shapes=_shapes(base_rate_prior), rule=rule or "max", objective=objective or "g2", bootstrap=bootstrap,
        run={"seed": seed, "jobs": jobs},
    )  # fmt: skip
    settings = {
        "method": method,
        **biases,
        "base_rate_prior": None if base_rate_prior is None else list(options.shapes),
        "calibration": None if calibration is None else str(calibration),
        "rule": rule,
        "objective": objective,
        "bootstrap": bootstrap,
        "pool": pool,
        "formula": (formulas := formula_list(formula)) or None,
        "chains": chains,
        "draws": draws,
    } | {"by": by, "level": level, "seed": seed, "jobs": jobs}
    if pool is not None:
        from sdtlab.lineups.base_rates.pooled.analysis import Sampler, pool_base_rates  # slow to import

        result = pool_base_rates(data, options, by, pool, formulas, Sampler(chains, draws, seed, jobs))
        return replace(result, settings=settings)
    bins = choose_bins(data, paper_bins)
    groups = _groups(data, by, bins, options)
    meanings = {
        name: meaning for name, meaning in text.MEANINGS.items() if any(name in g.estimates for g in groups)
    }
    return Result(
        "lineups base-rate",
        "The base rate of guilty suspects",
        groups,
        settings=settings,
        seed=seed,
        sources=[data.record(by, bins)],
        assumptions=text.assumptions(options),
        methods=text.methods(options),
        references=[COHEN, WIXTED_2016],
        meanings=meanings,
        caution=text.CAUTION,
    )


def _shapes(given: Sequence[float] | None) -> tuple[float, float]:
    if given is None:
        return UNIFORM
    if len(given) != 2 or not all(1 <= shape <= _MOST_SHAPE for shape in given):
        raise InputError(
            f"--base-rate-prior takes the two shapes of a beta distribution, each from 1 to {_MOST_SHAPE:,}. "
            "4,6 is like having seen 3 guilty suspects and 5 innocent ones, and 1,1 is uniform.",
            "base_rate_prior",
        )
    return float(given[0]), float(given[1])


def _groups(data: LineupData, by: By, bins: Bins, options: BaseRateOptions) -> list[GroupResult]:
    groups = []
    for group, read in data.groups(by):
        part = usable_rows(read, options.least_size)
        groups.append(_group(group, Audit.of(part, bins, options), text.set_aside(read, part)))
    return groups


def _group(group: dict[str, str], audit: Audit, warnings: list[str]) -> GroupResult:
    if reason := text.why_too_small(audit.records, audit.options.least_size) or text.why_no_estimate(audit):
        return text.no_estimate(group, audit, reason)
    tables = audit.tables()
    if (accuracy := audit.options.empirical_prior.accuracy) is not None:
        title = "Measured error on laboratory experiments left out of the prior (90% intervals)"
        tables["accuracy"] = Table(title, accuracy.drop(columns=["slope", "PPG error within set"]))
    return GroupResult(
        group=group,
        summary=text.summary(audit),
        estimates=audit.estimates,
        totals=audit.counts.totals(),
        fit=audit.fit,
        diagnostics=audit.main.diagnostics,
        tables=tables,
        warnings=text.warnings(audit) + warnings,
    )
