"""``lineups power``: how many lineups or participants a study needs."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
import pandas as pd

from sdtlab.errors import InputError, check_choice, check_count, check_room, refuse_unused
from sdtlab.inference.planning.curve import PARTICIPANTS, Studies, power_table, size_needed, sizes_to_try
from sdtlab.inference.study import run_study
from sdtlab.lineups import keywords
from sdtlab.lineups.base_rates.estimators import BaseRateOptions
from sdtlab.lineups.base_rates.records import Records, scale_cuts, usable_rows
from sdtlab.lineups.bins import choose_bins, paper_bins
from sdtlab.lineups.counts import count
from sdtlab.lineups.data import LineupData
from sdtlab.lineups.measures.conditions import Condition, prepare, rated_alike
from sdtlab.lineups.measures.differences.analysis import check_comparable, design_of
from sdtlab.lineups.measures.differences.factorial import MOST_CELLS, Factorial
from sdtlab.lineups.planning import text
from sdtlab.lineups.planning.comparisons import ComparisonStudies
from sdtlab.lineups.planning.models import BaseRateStudies, ParameterStudies
from sdtlab.lineups.planning.population import allot, at_base_rate
from sdtlab.lineups.planning.stated import StatedWitnesses
from sdtlab.lineups.rules.catalogue import signal_rules
from sdtlab.lineups.rules.records import LARGEST_SIZE
from sdtlab.numerics.compiler import Floats
from sdtlab.options.declaration import Fraction, Only, Range
from sdtlab.options.kinds import NUMBERS, Kind, number_or_text
from sdtlab.options.shared import By, Jobs, Level, Numbers, Scheduler, Seed
from sdtlab.results import DEFAULT_SEED, Estimate, GroupResult, Result, Table
from sdtlab.results.references import COHEN, MICKES
from sdtlab.tables.labels import key

_AUDIT = Only("measure", "base-rate")
LINEUPS = (100, 200, 300, 500, 750, 1000, 1500, 2500, 5000, 10_000)
_SIZES = Kind(
    str,
    "N,...|COL",
    lambda text: NUMBERS.convert(text) if re.fullmatch(r"\d+(, ?\d+)+", text) else number_or_text(text),
)


def power(
    data: LineupData | None = None,
    *,
    measure: Annotated[
        Literal["pauc", "dprime", "mu", "sigma", "base-rate"] | None,
        "What is tested between conditions, or a base rate that is estimated; by default pauc, or dprime for "
        "stated rates.",
    ] = None,
    by: Annotated[By, "The pilot's column of conditions, or each factor's."] = None,
    term: Annotated[
        str | None, "The main effect or interaction to test, such as a or a:b; by default the highest."
    ] = None,
    n: Annotated[
        int | Sequence[int] | None,
        "Sample sizes to try: lineups in each condition, or participants who see several.",
    ] = None,
    power: Annotated[float, "The power wanted.", Fraction(0.8)] = 0.8,
    width: Annotated[
        float | None, "The widest interval wanted; by default 0.3.", Fraction(0.3), _AUDIT
    ] = None,
    base_rate: Annotated[
        float | None, "The true rate, unless the pilot is field data; by default 0.5.", Range(0, 1), _AUDIT
    ] = None,
    method: Annotated[keywords.Method | None, "The estimator; by default calibrated.", _AUDIT] = None,
    rule: Annotated[
        keywords.SignalRule | None, "The rule that witnesses follow, and that is fitted; by default max."
    ] = None,
    variance: Annotated[keywords.Variance | None, "The variance in a fit; by default unequal."] = None,
    resample: keywords.Resample = None,
    design: Annotated[
        str | None,
        "The levels of factors a, b and so on, as in 2x3. In lists, the last factor changes fastest.",
    ] = None,
    size: Annotated[
        int | Sequence[int] | None,
        "The lineup size, for all conditions or each, where 1 is a showup; or the pilot's column of sizes.",
        _SIZES,
        Range(1, LARGEST_SIZE),
    ] = None,
    hit_rate: Annotated[
        Numbers | None, "In place of parameters, each condition's rate of correct IDs."
    ] = None,
    false_id_rate: Annotated[
        Numbers | None, "Its rate of false IDs: of a designated suspect or, with --size, 1/n of the picks."
    ] = None,
    mu: Annotated[Numbers | None, "The culprit's mean signal in each condition, as in --mu 2,1.6."] = None,
    sigma: Annotated[Numbers | None, "Its SD, for all conditions or for each; by default 1."] = None,
    innocent_mu: Annotated[Numbers | None, "The mean signal of a designated innocent suspect."] = None,
    shared_sd: Annotated[Numbers | None, "Correlated rule: the SD that a lineup's members share."] = None,
    criteria: Annotated[Numbers | None, "Rising criteria, one for each level of confidence."] = None,
    second_criteria: Annotated[Numbers | None, "The second condition's criteria, if they differ."] = None,
    criteria_shift: Annotated[Numbers | None, "What each condition adds to all the criteria."] = None,
    sets: Annotated[int, "Simulated studies at each sample size.", Range(10, 1_000_000)] = 1000,
    bootstrap: Annotated[int | None, "Resamples in each test of pauc or dprime; by default 500."] = None,
    level: Annotated[Level, "Coverage of the intervals. Tests are two-sided at one minus this."] = 0.95,
    seed: Seed = DEFAULT_SEED,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> Result:
    """Power against sample size, and the size that gives a wanted power, by simulating and analysing studies.

    Give a pilot study; or ``size``, ``mu`` and ``criteria``; or ``hit_rate`` and ``false_id_rate``. With more
    than two conditions, power is that of one ``term``. For a base rate, it is the chance of an interval no
    wider than ``width``.

    Examples
    --------
    >>> result = power(size=6, mu=[2, 1.5], criteria=[1.5, 2, 2.5], n=[100, 200, 400, 800])
    >>> round(result.estimates["n"].estimate, -2)
    300.0
    """
    witnesses = StatedWitnesses(
        design, size, mu, sigma, innocent_mu, shared_sd, criteria, second_criteria, criteria_shift, hit_rate,
        false_id_rate,
    )  # fmt: skip
    measure = measure or ("dprime" if witnesses.are_rates else "pauc")
    if data is not None:
        refuse_unused("with pilot data", **vars(witnesses))
    else:
        refuse_unused("without pilot data", by=by, resample=resample)
    fitted = _rule(rule, measure, data is not None, witnesses.are_rates)
    studies: Studies
    factors = None
    population: dict[str, Floats] = {}
    if measure == "base-rate":
        grouping = by or (data.by if data else None) or None
        refuse_unused(
            "to --measure base-rate", by=grouping, variance=variance, resample=resample, term=term,
            design=design, bootstrap=bootstrap,
        )  # fmt: skip
        width = 0.3 if width is None else width
        method = method or "calibrated"
        conditions = []
        base_rate = _base_rate(data, base_rate)
        options = BaseRateOptions(method=method, level=level)
        studies = BaseRateStudies(
            _records(data, witnesses, fitted, base_rate, options.least_size), options, width
        )
    else:
        conditions = witnesses.conditions(fitted) if data is None else _pilot(data, by, resample)
        factors = design_of(conditions, {})
        term = _term(term, factors)
        variance, bootstrap = _test_options(measure, variance, bootstrap, level)
        if bootstrap:
            hypothesis = factors.hypothesis(factors.terms[term]) if factors and term else None
            studies = ComparisonStudies(conditions, measure, hypothesis, bootstrap, level)
        else:
            _refuse_unsuited_to_a_fit(conditions, factors, measure)
            studies = ParameterStudies(conditions, measure, str(fitted), str(variance), level)
        population = studies.population
    sizes = _sizes(n, conditions)
    effect = studies.effect()
    check_room("sets", sets, 20_000_000 // len(sizes), f"{len(sizes)} sample sizes")
    if bootstrap and conditions[0].people is not None:
        check_room("bootstrap", bootstrap, 20_000_000 // sizes[-1], f"{sizes[-1]:,} participants")
    run = {"label": "Simulating studies", "seed": seed, "jobs": jobs, "scheduler": scheduler}
    outcomes = np.array(run_study(studies.simulate, sizes, sets, per_task=studies.studies_at_once, **run))
    successes = np.array([studies.successes(size, own) for size, own in zip(sizes, outcomes, strict=True)])
    settings = {
        "measure": measure, "by": list(conditions[0].group) if data and conditions else None, "n": sizes,
        "term": term, "power": power, "width": width, "base_rate": base_rate, "method": method,
        "rule": fitted, "variance": variance, **witnesses.settings(), "sets": sets, "bootstrap": bootstrap,
        "level": level,
    }  # fmt: skip
    study = text.PowerStudy(
        settings, conditions, studies.method, effect, data is not None, factors, population
    )
    return _result(study, power_table(sizes, successes, level), outcomes)


def _result(study: text.PowerStudy, table: pd.DataFrame, outcomes: Floats) -> Result:
    """The result, from the curve and from each study's outcome."""
    settings = study.settings
    needed = size_needed(table, settings["power"], settings["sets"])
    estimates = {"n": needed} if np.isfinite(needed.estimate) else {}
    meanings = {"n": f"{study.unit} needed; its limits are simulation error"}
    tables = {}
    if study.conditions:
        if np.isfinite(study.effect):
            name = f"{settings['measure']}_difference"
            estimates[name] = Estimate(study.effect)
            meanings[name] = f"taken as true: {study.contrast}"
        frame = pd.DataFrame({"condition": [c.name for c in study.conditions], **study.population})
        tables["conditions"] = Table("What is taken as true", frame)
    else:
        table = table.assign(median_width=np.median(np.nan_to_num(outcomes, nan=1), axis=1))
    group = GroupResult(
        summary=list(study.summary(table, needed)),
        estimates=estimates,
        diagnostics={"unit": study.unit, "failed_analyses": int(np.isnan(outcomes).sum())},
        tables={"power": Table(f"Power by the number of {study.unit}", table), **tables},
        warnings=list(study.warnings(outcomes)),
    )
    return Result(
        "lineups power",
        "Power and sample size",
        [group],
        settings=settings,
        assumptions=list(study.assumptions()),
        methods=study.methods(),
        references=[MICKES if settings["bootstrap"] else COHEN],
        meanings=meanings,
    )


def _rule(given: str | None, measure: str, from_pilot: bool, from_rates: bool) -> str | None:
    if from_rates:
        refuse_unused("when the rates are stated", rule=given)
        if measure not in ("pauc", "dprime"):
            raise InputError(
                f"Two rates cannot give --measure {measure}. Use dprime, or give --mu and --criteria.",
                "measure",
            )
        return None
    if from_pilot and measure not in ("mu", "sigma"):
        refuse_unused(f"to --measure {measure} with pilot data", rule=given)
        return None
    check_choice("rule", given or "max", signal_rules())
    return given or "max"


def _test_options(
    measure: str, variance: keywords.Variance | None, bootstrap: int | None, level: float
) -> tuple[keywords.Variance | None, int | None]:
    """The variance of a fit and the resamples of a comparison; None for the one that is not used."""
    if measure in ("pauc", "dprime"):
        refuse_unused(f"to --measure {measure}, which fits no model", variance=variance)
        bootstrap = 500 if bootstrap is None else bootstrap
        check_count("bootstrap", bootstrap, int(np.ceil(4 / (1 - level))), 100_000)
        return None, bootstrap
    refuse_unused(f"to --measure {measure}, which is tested by a fit", bootstrap=bootstrap)
    if measure == "sigma":
        check_choice("variance", variance or "unequal", ["unequal"])
    return variance or "unequal", None


def _term(given: str | None, factors: Factorial | None) -> str | None:
    """The term's name as the table "terms" spells it. Its factors may be given in any order and case."""
    if factors is None:
        refuse_unused("to two conditions, which have one difference", term=given)
        return None
    if given is None:
        return list(factors.terms)[-1]
    by_parts = {frozenset(map(key, name.split(":"))): name for name in factors.terms}
    name = by_parts.get(frozenset(map(key, given.split(":"))), given)
    check_choice("term", name, factors.terms)
    return name


def _refuse_unsuited_to_a_fit(
    conditions: Sequence[Condition], factors: Factorial | None, measure: str
) -> None:
    if factors and (len(factors.levels) > 1 or conditions[0].people is not None):
        raise InputError(
            f"--measure {measure} is planned for one factor, which has two levels if people see several "
            "lineups. For this design use --measure pauc or dprime.",
            "measure",
        )


def _pilot(data: LineupData, by: By, resample: str | None) -> list[Condition]:
    groups = data.groups(by)
    if not 2 <= len(groups) <= MOST_CELLS:
        raise InputError(
            f"A difference needs two conditions, or up to {MOST_CELLS}, but the pilot has {len(groups):,}. "
            "Name their column with --by. For one set of records, use --measure base-rate.",
            "by",
        )
    if not data.guilt_known:
        raise InputError(
            "Guilt is unknown in this pilot. Give --present, or use --measure base-rate.", "measure"
        )
    conditions = rated_alike(prepare(groups, choose_bins(data), None, resample))
    check_comparable(conditions, {})
    if len({condition.people is None for condition in conditions}) > 1:
        raise InputError(
            "One condition has too few participants to resample. Add people, or --resample lineups.",
            "resample",
        )
    return conditions


def _base_rate(data: LineupData | None, given: float | None) -> float | None:
    if data is not None and not data.guilt_known:
        refuse_unused("to field data, which have their own", base_rate=given)
        return None
    return 0.5 if given is None else given


def _records(
    data: LineupData | None,
    witnesses: StatedWitnesses,
    rule: str | None,
    base_rate: float | None,
    least_size: int,
) -> Records:
    if data is None:
        counts = witnesses.counts(str(rule), 1)[0]
        cuts = None
    else:
        bins = choose_bins(data, paper_bins)
        data = usable_rows(data, least_size)
        counts = count(data, bins)
        cuts = scale_cuts(data, bins)
    return Records.of(counts if base_rate is None else at_base_rate(counts, base_rate), cuts)


def _sizes(given: int | Sequence[int] | None, conditions: Sequence[Condition]) -> list[int]:
    by_person = any(condition.people is not None for condition in conditions)
    sizes = sizes_to_try(given, *((PARTICIPANTS, 8, 10_000) if by_person else (LINEUPS, 20, 10_000_000)))
    if not by_person and any(
        np.count_nonzero(allot(c.counts, min(sizes)).sum(axis=0)) < 2 for c in conditions
    ):
        raise InputError(
            f"In the pilot's proportions, {min(sizes)} lineups would all have one target. Raise --n.", "n"
        )
    return sizes
