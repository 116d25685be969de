"""The model of lineups whose guilt is known: its parameters, their design and its likelihood."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from sdtlab.errors import InputError
from sdtlab.inference.design.design import Design
from sdtlab.inference.design.formulas import formula_error, parameter_of
from sdtlab.inference.design.implied import Stimuli, TermOptions
from sdtlab.inference.design.predictors import OPEN, formula_column, number_rows
from sdtlab.inference.family import Quantities
from sdtlab.inference.fit.model import Model
from sdtlab.inference.fit.summaries import Summary
from sdtlab.inference.parameters import Parameter, PriorBook, StatedPriors
from sdtlab.inference.priors import exponential, half_normal, normal
from sdtlab.lineups.bins import Bins
from sdtlab.lineups.counts import PRESENT, Counts, cell_of_each_row, count, is_repeated
from sdtlab.lineups.data import LineupData
from sdtlab.lineups.fitting.options import Plan
from sdtlab.lineups.fitting.readout import LineupReadout, kinds_of_lineup
from sdtlab.lineups.fitting.text import parameter_meanings
from sdtlab.lineups.models.building import LineupModel, build
from sdtlab.lineups.models.family import coded_responses, lineup_family, model_cells
from sdtlab.lineups.models.parameters import Structure
from sdtlab.lineups.rules.catalogue import find_rule
from sdtlab.numerics.compiler import Integers

# For Bayes factors, the SD of the prior on an effect is the default's times this: 0.5 for μ and for c1.
_NARROWER_LOCATION = 1 / 6
_NARROWER = 1 / 2
_MOST_PLACES = 24
_MOST_REFITTED = 30  # combinations of the predictors


@dataclass(frozen=True)
class Statement:
    """Which model to fit. ``narrow`` asks for the priors on effects that Bayes factors need."""

    structure: Structure
    terms: TermOptions = field(default_factory=TermOptions)
    priors: StatedPriors = field(default_factory=dict)
    bayes: bool = True
    narrow: bool = False


class FormulaModel(Model):
    """A statement applied to data. ``widen`` is that of ``PriorBook``.

    People who saw several lineups have parameters of their own. Under maximum likelihood they have them only
    if something else is random too; otherwise they are resampled, as in a fit without formulas.
    """

    data: LineupData
    readout: LineupReadout

    def __init__(self, data: LineupData, bins: Bins, statement: Statement, widen: float = 1.0) -> None:
        self.bins = bins
        self.statement = statement
        by_position = find_rule(statement.structure.rule).uses_positions
        self.counts = count(data, bins, by_position=by_position)
        _refuse_unsuited(self.counts, statement.terms.formulas)
        self.built = build(self.counts, replace(statement.structure, separate_criteria=False))
        parameters = parameters_of(self.built)
        if statement.narrow:
            parameters = list(map(_narrowed, parameters))
        self.people = int(data.rows["participant"].nunique()) if is_repeated(data) else 0
        stimuli = Stimuli((data.rows["target"] == "present").to_numpy(), "target-absent lineups")

        def design_with(member: str | None) -> Design:
            priors = PriorBook(statement.priors, widen)
            return Design(
                data, parameters, statement.terms, priors, member, stimuli, flat_priors=not statement.bayes
            )

        design = design_with("participant" if self.people > 1 and statement.bayes else None)
        if self.people > 1 and not statement.bayes and design.blocks:
            design = design_with("participant")
        _refuse_single_lineup_effects(design)
        links = {parameter.name: parameter.link for parameter in parameters}
        readout = LineupReadout.of_model(self.built, links, self.built.scales[0].criteria)
        cell = model_cells(self.built).ravel()[cell_of_each_row(data, bins, by_position=by_position)]
        tallies = _tallies(design, self.built.model.multinomial[cell])
        readout = replace(readout, lineups=kinds_of_lineup(self.built, tallies))
        super().__init__(lineup_family(self.built, parameters, readout.affine), readout, design, cell)

    @cached_property
    def reported(self) -> tuple[str, ...]:
        """The parameters, and of the criteria only c1."""
        quantities = self.readout.quantities(np.zeros((len(self.family.parameters), 1, 1)))
        return tuple(name for name in quantities if name in parameter_meanings(self.built.rule))

    def by_condition(self, summary: Summary) -> tuple[str, ...]:
        """Those that differ between conditions, or else mu."""
        cases = self.design.cases
        quantities = self.quantities(summary.values[:2], np.append(cases.condition_cases, cases.reference))
        return tuple(name for name in self.reported if np.ptp(quantities[name], axis=0).max() > 1e-9) or (
            "mu",
        )

    def is_approximated(self, plan: Plan) -> bool:
        """Whether no refits were asked for, and so many values of a covariate would make them slow."""
        is_asked = plan.bootstrap or plan.resample or self.people
        return not is_asked and self.design.cases.units.stop > _MOST_REFITTED

    def tested_effect_sd(self, row: int) -> float:
        return _narrowed(parameters_of(self.built)[row]).effect_sd

    def observed(self) -> pd.DataFrame:
        """Participants are named only if the fit tells them apart."""
        named = ["target", "size", "participant"] if self.members else ["target", "size"]
        return coded_responses(self.data.rows, self.bins).join(self.data.rows[named])

    def group_quantities(self, summary: Summary) -> Quantities:
        """The criteria other than c1 come last."""
        typical = summary.typical()
        return {name: typical[name] for name in self.reported} | summary.coefficients() | typical


def _tallies(design: Design, table: Integers) -> dict[tuple[tuple[tuple[str, str], ...], int], float]:
    """The lineups in each table, at each combination of the predictors that have few values."""
    cases = design.cases
    columns = {
        str(formula_column(design.data, variable.column).name): column
        for variable, column in cases.predictors.items()
        if len(column.labels) <= _MOST_PLACES
    }
    codes = [column.codes[cases.unit_of_row] for column in columns.values()]
    first, place = number_rows([*codes, table], len(table))
    # Target-absent lineups that several conditions share belong to each of them.
    tallies: dict[tuple[tuple[tuple[str, str], ...], int], float] = {}
    for row, trials in zip(first, np.bincount(place, design.data.rows["count"]), strict=True):
        labels = [
            c.labels if own[row] == OPEN else [c.labels[own[row]]]
            for c, own in zip(columns.values(), codes, strict=True)
        ]
        for levels in product(*labels) if trials else ():
            tallies[tuple(zip(columns, levels, strict=True)), int(table[row])] = trials
    return tallies


def _refuse_single_lineup_effects(design: Design) -> None:
    for block in design.blocks:
        if np.bincount(block.grouping.codes, design.cases.weights).max() <= 1:
            raise InputError(
                f"Each {block.grouping.name} has only one lineup, so their differences cannot be told from "
                "chance. Remove that random term.",
                "formula",
            )


def _narrowed(parameter: Parameter) -> Parameter:
    is_location = parameter.name in ("mu", "c1") and parameter.link == "identity"
    return replace(
        parameter, effect_sd=parameter.effect_sd * (_NARROWER_LOCATION if is_location else _NARROWER)
    )


def _refuse_unsuited(counts: Counts, formulas: Sequence[str]) -> None:
    if not counts.trials[:, PRESENT].any():
        raise InputError(
            "There are no target-present lineups to fit here. Check --present and --keep.", "present"
        )
    for text in formulas:
        if re.fullmatch(r"b|[cr]\d+", name := parameter_of(text)) and name != "c1":
            raise formula_error(
                text, "criteria take formulas on c1, which moves them all, and on a, their spread."
            )


def parameters_of(built: LineupModel) -> list[Parameter]:
    """The rows of eta with their default priors, for whatever the model has a use for."""
    (counts,), (reported,) = built.conditions.values(), built.reported
    own = "own_" if "shared_sd" in reported else ""
    log_sd = Parameter(
        "", normal(0, 0.5), "log", limit=2, member_sd=half_normal(0.25), effect_sd=0.5, slope_sd=0.25
    )
    optional = {
        "mu": Parameter(
            "mu",
            normal(1.5, 3),
            limit=10,
            member_sd=exponential(0.5),
            effect_sd=3,
            slope_sd=1,
            slope_lkj=1,
            role="sensitivity",
            informed_by="signal",
        ),
        "sigma": replace(log_sd, name=f"{own}sigma", role="nuisance", informed_by="signal"),
        "innocent_mu": Parameter("innocent_mu", normal(0, 2), member_sd=None, effect_sd=2, role="nuisance"),
        "innocent_sigma": replace(log_sd, name=f"{own}innocent_sigma", member_sd=None),
        "shared_sd": Parameter("shared_sd", normal(0, 1), "logit", limit=5, member_sd=None, effect_sd=1),
    }
    parameters = [parameter for name, parameter in optional.items() if name in reported]
    parameters += built.rule.parameters
    # A sum of n signals has √n times their SD, and its criteria lie that much further apart.
    unit = round(math.sqrt(max(s.size for s in counts.strata)), 1) if built.rule.name == "integration" else 1
    if built.rule.criterion_range[0] == 0 and any(s.size > 1 for s in counts.strata):
        parameters.append(
            Parameter(
                "c1",
                normal(0.2, 0.7),
                "log",
                member_sd=half_normal(0.35),
                effect_sd=1,
                slope_sd=0.35,
                role="criterion",
            )
        )
    else:
        parameters.append(
            Parameter(
                "c1",
                normal(1, 3 * unit),
                limit=12 * unit,
                member_sd=exponential(unit / 2),
                effect_sd=3 * unit,
                slope_sd=unit / 2,
                role="criterion",
            )
        )
    gaps = len(built.scales[0].criteria) - 1
    if gaps:
        parameters.append(
            Parameter("a", normal(round(math.log(unit) - 1, 1), 1), "log", effect_sd=1, role="spacing")
        )
    shapes = 0 if built.structure.linear_criteria else gaps - 1
    return parameters + [
        Parameter(
            f"delta{s + 1}",
            normal(0, 1),
            member_sd=None,
            effect_sd=1,
            limit=12,
            family="delta",
            role="spacing",
            correlated=False,
        )
        for s in range(shapes)
    ]
