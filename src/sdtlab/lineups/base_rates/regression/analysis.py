"""``lineups base-rate`` with ``--pool`` or ``--formula``: from the options to the result."""

from collections.abc import Sequence
from dataclasses import replace

from sdtlab.errors import InputError
from sdtlab.inference.bayes.limits import check_sizes
from sdtlab.inference.design import statement
from sdtlab.inference.design.coefficients import Coefficients
from sdtlab.inference.family import Quantities
from sdtlab.inference.fit import predictive
from sdtlab.inference.fit.estimation import Sampler
from sdtlab.inference.fit.intervals import Intervals
from sdtlab.inference.fit.keeping import kept
from sdtlab.inference.fit.summaries import Summary
from sdtlab.lineups.base_rates import text as base_rate_text
from sdtlab.lineups.base_rates.audit import Audit
from sdtlab.lineups.base_rates.estimators import BaseRateOptions
from sdtlab.lineups.base_rates.findings import findings
from sdtlab.lineups.base_rates.identifiability import omission
from sdtlab.lineups.base_rates.linked.numbering import refuse_restarted_numbers
from sdtlab.lineups.base_rates.records import usable_rows
from sdtlab.lineups.base_rates.regression import text
from sdtlab.lineups.base_rates.regression.departments import (
    department_draws,
    department_tables,
    pooled_column,
    refuse_shared_cases,
)
from sdtlab.lineups.base_rates.regression.model import RegressionModel
from sdtlab.lineups.base_rates.regression.overall import (
    at_audited_rate,
    overall_rate,
    refuse_contradicted_prior,
)
from sdtlab.lineups.base_rates.regression.predictors import predictor_tables
from sdtlab.lineups.base_rates.regression.readout import BaseRateFit
from sdtlab.lineups.base_rates.regression.trace import trace_of_lineups
from sdtlab.lineups.base_rates.sensitivity import sensitivity
from sdtlab.lineups.base_rates.tables import cases_table, sensitivity_tables
from sdtlab.lineups.bins import Bins, choose_bins, paper_bins
from sdtlab.lineups.data import LineupData
from sdtlab.lineups.fitting.formulas.tables import responses_frame
from sdtlab.results import GroupResult, Table
from sdtlab.results.references import COHEN, NUTS, RHAT, WIXTED_2016
from sdtlab.tables.dataset import By


def regress_base_rates(
    data: LineupData,
    options: BaseRateOptions,
    by: By,
    pool: str | None,
    formulas: Sequence[str],
    sampler: Sampler,
) -> BaseRateFit:
    """Fit each group's departments and predictors. The caller adds the settings."""
    bins = choose_bins(data, paper_bins)
    groups = data.groups(by)
    column = None if pool is None else pooled_column(data, pool, groups)
    source = data.record([*groups[0][0], *filter(None, [column])], bins)
    prepared = [_prepared(group, read, bins, options, column, formulas) for group, read in groups]
    models = [model for model in prepared if isinstance(model, RegressionModel)]
    check_sizes((model.target() for model in models), sampler.chains, sampler.draws)
    results = []
    for (group, read), model in zip(groups, prepared, strict=True):
        if isinstance(model, GroupResult):
            results.append(model)
        else:
            result = _sampled(model, sampler)
            warnings = [*result.warnings, *base_rate_text.set_aside(read, model.lineups)]
            results.append(replace(result, group=group, warnings=warnings))
    meanings = {name: meaning for model in models for name, meaning in text.meanings(model).items()}
    return BaseRateFit(
        "lineups base-rate",
        text.title(models, column),
        results,
        seed=sampler.seed,
        sources=[source],
        assumptions=[*base_rate_text.assumptions(options), *text.assumptions(column, bool(formulas))],
        methods=text.methods(models[0]) if models else "",
        references=[COHEN, WIXTED_2016, NUTS, RHAT],
        meanings={name: own for name, own in meanings.items() if any(name in g.estimates for g in results)},
        caution=base_rate_text.CAUTION,
    )


def _prepared(
    group: dict[str, str],
    read: LineupData,
    bins: Bins,
    options: BaseRateOptions,
    column: str | None,
    formulas: Sequence[str],
) -> RegressionModel | GroupResult:
    """A group's model, or else the result that says why it has no estimate."""
    rows = usable_rows(read, options.least_size)
    audit = Audit.of(rows, bins, options)
    if refusal := base_rate_text.refusal(group, audit):
        return refusal
    refuse_contradicted_prior(audit)
    model = RegressionModel(rows, bins, audit, column, formulas)
    _refuse_incomplete(model)
    if column and audit.cases:
        refuse_shared_cases(rows, column)
    refuse_restarted_numbers(rows, formulas)
    return model


def _refuse_incomplete(model: RegressionModel) -> None:
    """Responses that one department or year did not record would pass for a base rate unlike the rest."""
    cases = model.design.cases
    columns = [(variable.column, column, "formula") for variable, column in cases.predictors.items()]
    if model.pool:
        columns.insert(0, (model.pool, model.departments, "pool"))
    for name, column, option in columns:
        header = model.data.column(name).name
        for label, records in zip(column.labels, model.records_by(column.codes), strict=True):
            if reason := omission(records):
                raise InputError(
                    f"Where {header} is {label!r}: {reason} To go on without them, add --drop "
                    f'"{header}={label}".',
                    option,
                )


def _sampled(model: RegressionModel, sampler: Sampler) -> GroupResult:
    audit = model.audit
    design = model.design
    posterior = sampler.run(model.target())
    sampled = Summary(design, posterior.pooled, model.quantities, Intervals(audit.options.level))
    check = predictive.check(model.family, model.likelihood, sampled, [sampler.seed, 1])
    summary = at_audited_rate(model, sampled, sampler.seed)
    fitted = kept(model, summary)
    tables = predictor_tables(model, fitted)
    effects = [*text.effects(model, tables), *statement.added_terms(design)]
    tables |= _model_tables(model, summary, check)
    if model.pool:
        own = _of_departments(model, summary, check, tables, effects, sampler.seed)
    else:
        own = _of_predictors(model, summary, tables, effects)
    return replace(
        own,
        diagnostics={**own.diagnostics, **posterior.diagnostics},
        draws=posterior.by_chain(own.draws),
        trace=trace_of_lineups(model, posterior),
        fitted=fitted,
        warnings=[
            *posterior.warnings,
            *statement.formula_warnings(design),
            *own.warnings,
        ],
    )


def _model_tables(model: RegressionModel, summary: Summary, check: predictive.Check) -> dict[str, Table]:
    moved = [own.part.parameter.name for own in Coefficients(model.design).fixed]
    tables = summary.tables(("base_rate", *moved))
    if len(model.design.cases.factors) < 2:  # they then repeat the tables of the predictors
        tables = {name: replace(table, shown=False) for name, table in tables.items()}
    tables["check"] = Table(
        "Responses as the model took them, after any allowance, and as it expects them",
        responses_frame(model.built, summary, check),
        False,
    )
    return tables | statement.model_table(model.design)


def _reportable(draws: Quantities) -> Quantities:
    """Without the base rate's SDs, which also take up differences between real witnesses and so run high."""
    return {name: own for name, own in draws.items() if not (name.startswith("sd_") and "base_rate" in name)}


def _of_predictors(
    model: RegressionModel, summary: Summary, tables: dict[str, Table], effects: list[str]
) -> GroupResult:
    """The audit of all the records, with the predictors' effects after its headline."""
    whole = findings(model.audit)
    coefficients = model.group_quantities(summary)
    return replace(
        whole,
        summary=[whole.summary[0], *effects, *whole.summary[1:]],
        estimates={**whole.estimates, **summary.named(_reportable(coefficients))},
        tables={**tables, **whole.tables},
        draws={"base_rate": overall_rate(model, summary), **coefficients},
    )


def _of_departments(
    model: RegressionModel,
    summary: Summary,
    check: predictive.Check,
    tables: dict[str, Table],
    effects: list[str],
    seed: int,
) -> GroupResult:
    audit = model.audit
    rates = model.base_rates(summary, model.departments.codes)
    draws = department_draws(model, summary, rates, seed)
    estimates = summary.named(_reportable(draws)) | {"overall_base_rate": audit.main.estimates["base_rate"]}
    choices = sensitivity(audit)
    tables = department_tables(model, summary, rates) | tables | cases_table(audit)
    tables |= sensitivity_tables(choices, ", for all the records taken as one")
    misfits = [
        label for label, p in zip(model.departments.labels, check.p_by_member, strict=True) if p < 0.05
    ]
    return GroupResult(
        summary=text.pooled_summary(model, estimates, tables["departments"].frame, effects, choices),
        estimates=estimates,
        totals=audit.counts.totals(),
        fit={"g2": check.by_pattern.g2, "p": check.p_of_sums, "departments_misfit": len(misfits)},
        tables=tables | {"counts": replace(audit.counts.table(), shown=False)},
        draws=draws | {"department_base_rate": rates.T},
        warnings=list(text.pooled_warnings(model, misfits)),
    )
