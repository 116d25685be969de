"""A rating model for some data: its parameters, their design and its likelihood."""

from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from sdtlab.errors import InputError
from sdtlab.inference.design.coefficients import Coefficients
from sdtlab.inference.design.design import Design
from sdtlab.inference.design.implied import Stimuli
from sdtlab.inference.design.predictors import values_by_level
from sdtlab.inference.family import Quantities
from sdtlab.inference.fit.model import Model
from sdtlab.inference.fit.summaries import Summary, condition_words
from sdtlab.inference.parameters import Parameter, PriorBook
from sdtlab.inference.priors import fixed, half_normal, undo_link
from sdtlab.ratings.data import RatingData
from sdtlab.ratings.keywords import ModelName
from sdtlab.ratings.models import metacognition
from sdtlab.ratings.models.catalogue import YES_NO
from sdtlab.ratings.models.evidence import ROC_MEASURES
from sdtlab.ratings.models.kernel import CRITERION, LOG_A, OWN
from sdtlab.ratings.models.readout import RatingReadout
from sdtlab.ratings.models.roc import is_threshold
from sdtlab.ratings.models.specification import Specification
from sdtlab.ratings.models.truncated import Bounds, with_truncated_people


class RatingModel(Model):
    """A specification applied to data. ``widen`` is that of ``PriorBook``."""

    data: RatingData
    readout: RatingReadout

    def __init__(
        self, data: RatingData, specification: Specification, widen: float = 1.0, bayes: bool = True
    ) -> None:
        evidence = specification.evidence
        self.specification = specification
        self.ratings = len(data.labels)
        rows = data.rows
        if not bayes:
            PriorBook(specification.priors).refuse_distributions()
        if rows["signal"].nunique() < 2:
            missing = "noise" if rows["signal"].all() else "signal"
            raise InputError(
                f"There are no {missing} trials to fit. Check --signal, --keep and --by. If conditions share "
                'their noise trials, use --formula "mu ~ COL" in place of --by COL.',
                "signal",
            )
        if data.symmetric and self.ratings > 2 and not evidence.is_symmetric:
            raise InputError(
                f"The {specification.model} model treats signal and noise differently, and nothing says "
                "which stimulus is the signal. Name it with --signal, or use --model equal-variance.",
                "signal",
            )
        self.people = int(rows["participant"].nunique()) if "participant" in rows else 1
        if evidence.splits_responses:
            metacognition.refuse_unsuited(data, evidence.name)
        parameters = specification.parameters(self.ratings)
        priors = PriorBook(specification.stated_priors(parameters, self.people > 1), widen)
        self._refuse_freeing(parameters, priors)
        bounds = self._bound_people(parameters, priors) if self.people > 1 else []
        self.bounded = [parameters[own.row].name for own in bounds]
        member = "participant" if self.people > 1 else None
        signal = rows["signal"].to_numpy()
        design = Design(
            data, parameters, specification.terms, priors, member, Stimuli(signal), flat_priors=not bayes
        )
        if evidence.sensitivity.informed_by == "both":
            _refuse_one_sided_conditions(design, signal, evidence.name)
        if evidence.splits_responses and bayes:
            metacognition.refuse_few_errors(data, design)
        family = specification.family(self.ratings, parameters)
        if bounds:
            family = with_truncated_people(family, evidence.compiled_score, bounds)
        cell = signal * self.ratings + rows["rating"].to_numpy(np.int64)
        super().__init__(
            family, RatingReadout(evidence, data.labels, bounds, specification.task), design, cell
        )

    def _refuse_freeing(self, parameters: list[Parameter], priors: PriorBook) -> None:
        for parameter in parameters:
            names = {parameter.name, linear := parameter.on_linear_scale(parameter.name), f"sd_{linear}"}
            stated = [priors.stated[name] for name in names & set(priors.stated)]
            if parameter.prior.family == "fixed" and any(
                self.ratings > 2 or p.family != "fixed" for p in stated
            ):
                reason = (
                    "with only two ratings"
                    if self.ratings == 2
                    else f"in the {self.specification.model} model"
                )
                raise InputError(f"{parameter.name} is not free {reason}. Leave out its prior.", "prior")

    def _bound_people(self, parameters: list[Parameter], priors: PriorBook) -> list[Bounds]:
        """Give the extra rows of ``truncated`` to each parameter whose people keep within bounds."""
        bounded = []
        for row, parameter in enumerate(parameters[:OWN]):
            name, prior = parameter.name, priors.typical(parameter)
            on_own_scale = prior.link == parameter.link and f"sd_log_{name}" not in priors.stated
            on_own_scale &= prior.family == "normal" or f"sd_{name}" in priors.stated
            if prior.bounded and on_own_scale and not self.specification.has_terms(name):
                bounded.append(Bounds(row, prior.lower, prior.upper, prior.link == "log"))
                del priors.stated[name]
                sd_prior = priors.choose(f"sd_{name}", half_normal(0.5), 0)
                priors.stated.pop(f"sd_{name}", None)
                parameters[row] = replace(parameter, prior=fixed(0))
                parameters += [
                    Parameter(
                        f"location_{name}",
                        replace(prior, link="identity"),
                        member_sd=None,
                        family=f"location_{name}",
                        start=float(undo_link(parameter.link, np.asarray(parameter.prior.first))),
                    ),
                    Parameter(f"sd_{name}", sd_prior, member_sd=None, family=f"sd_{name}", start=0.5),
                    Parameter(f"z_{name}", fixed(0), member_sd=fixed(1), family=f"z_{name}"),
                ]
        return bounded

    @cached_property
    def fits_totals(self) -> bool:
        design = self.design
        rows = [LOG_A, CRITERION, *range(OWN + len(self.readout.model.parameters), len(design.parameters))]
        free = {value.name for value in design.free}
        moving = {term.parameter for term in design.fixed_terms() if term.name in free}
        return 2 <= len(moving.intersection(rows)) == self.ratings - 1

    def tested_effect_sd(self, row: int) -> float:
        return replace(self.specification, prior_set="narrow").parameters(self.ratings)[row].effect_sd

    def observed(self) -> pd.DataFrame:
        rows = self.data.rows.assign(rating=self.data.rows["rating"] + 1)  # exported from 1
        return rows[["rating", "signal", "participant"] if self.people > 1 else ["rating", "signal"]]

    def group_quantities(self, summary: Summary) -> Quantities:
        """The thresholds come last."""
        typical = summary.typical()
        located = {name: typical.pop(name) for name in list(filter(is_threshold, typical))}
        reporting = self.readout.model.reporting
        if reporting.words.keys() - {*ROC_MEASURES}:  # a model with measures of its own leads with them
            typical = {name: typical[name] for name in reporting.first} | typical
        extra = {f"{kind}_{name}" for name in self.bounded for kind in ("location", "sd")}
        own_rows = {
            v.name: summary.values[:, self.design.index[v.name]] for v in self.design.free if v.name in extra
        }
        return typical | summary.coefficients() | own_rows | located

    @cached_property
    def reported(self) -> tuple[str, ...]:
        """The parameters that the data inform, and the measures. Sensitivity and bias come first."""
        design = self.design
        free = {value.name for value in design.free}
        terms = [term for term in design.fixed_terms() if term.name in free]
        terms += [term for term, _, _ in design.random_terms()]
        model = self.readout.model
        varying = {design.parameters[term.parameter].name for term in terms} | {
            *self.bounded,
            *model.reporting.measures,
        }
        own = [parameter.name for parameter in model.parameters]
        ordered = dict.fromkeys(["mu", *own, *model.reporting.first, "sigma", "a", "b"])
        return tuple(name for name in ordered if name in varying)

    def meanings(self) -> dict[str, str]:
        """Plain words for each estimate's name."""
        meanings = {own.name: own.meaning for own in self.design.parameters if own.meaning}
        meanings |= self.readout.model.reporting.measures
        for c, (low, high) in enumerate(pairwise(self.data.labels), 1):
            meanings[f"lambda{c}"] = f"threshold between ratings {low} and {high}"
        for name in self.bounded:
            meanings[f"location_{name}"] = f"mean of people's {name}, before its bounds cut the distribution"
            meanings[f"sd_{name}"] = f"SD of people's {name}, before its bounds cut the distribution"
        return meanings | Coefficients(self.design).meanings()


def _refuse_one_sided_conditions(design: Design, signal: np.ndarray, model: str) -> None:
    """Where the stimuli mirror each other, neither can serve as the baseline of several conditions."""
    patterns, pattern = design.cases.patterns
    stimuli = values_by_level(signal.astype(np.int64), pattern[design.cases.unit_of_row])
    if stimuli.min() < 2:
        where = condition_words(design.cases.label(patterns[stimuli.argmin()]))
        raise InputError(
            f"The {model} model needs both stimuli in each condition, and there is only one where {where}. "
            "Leave those trials out, or remove that predictor.",
            "formula",
        )


def usual_model(data: RatingData | None) -> ModelName:
    """The default evidence model. Where neither stimulus is named as the signal, both are treated alike."""
    return "equal-variance" if data and (data.symmetric or data.task != YES_NO) else "unequal-variance"
