"""A model of choices among m alternatives for some data: its parameters, their design and its likelihood."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from sdtlab.errors import InputError, UninformativeError
from sdtlab.inference.design.coefficients import Coefficients
from sdtlab.inference.design.design import Design
from sdtlab.inference.family import Quantities
from sdtlab.inference.fit.model import Model
from sdtlab.inference.fit.summaries import Summary
from sdtlab.inference.ml.optima import Wording
from sdtlab.inference.parameters import Parameter, PriorBook
from sdtlab.inference.priors import fixed, normal
from sdtlab.ratings.alternatives.kernel import family_of
from sdtlab.ratings.alternatives.readout import ChoiceReadout
from sdtlab.ratings.data import ChoiceData
from sdtlab.ratings.models.specification import Specification

_BIAS_SD = {"default": 1.0, "narrow": 0.5}


class ChoiceModel(Model):
    """A specification applied to choices. ``widen`` is that of ``PriorBook``."""

    data: ChoiceData
    readout: ChoiceReadout
    wording = Wording(
        lambda name: "the biases towards positions" if name.startswith("bias_contrast") else None,
        "Collect more errors, or use --method bayes.",
    )

    def __init__(
        self, data: ChoiceData, specification: Specification, widen: float = 1.0, bayes: bool = True
    ) -> None:
        _refuse_unsuited(data, specification)
        self.specification = specification
        rows = data.rows
        priors = PriorBook(specification.priors, widen)
        if not bayes:
            priors.refuse_distributions()
        _refuse_lopsided(priors)
        self.people = int(rows["participant"].nunique()) if "participant" in rows else 1
        parameters = _parameters(specification.prior_set, len(data.positions))
        self.has_bias = bool(data.positions) and (priors.is_free(parameters[1]) or "sd_bias" in priors.stated)
        if self.has_bias and rows["target"].nunique() < 2:
            raise InputError(
                "The target is always in one position here, so sensitivity cannot be told from a bias "
                "towards it. Check --keep and --by.",
                "target",
            )
        if self.has_bias and not bayes and rows["chosen"].nunique() < 2:
            raise UninformativeError(
                "One position was chosen on every trial, so these choices say nothing of sensitivity. Check "
                "--chosen.",
                "chosen",
            )
        member = "participant" if self.people > 1 else None
        design = Design(data, parameters, specification.terms, priors, member, flat_priors=not bayes)
        cell = rows["target"] * data.alternatives + rows["chosen"] if data.positions else ~rows["correct"]
        super().__init__(
            family_of(parameters, data.alternatives, bool(data.positions)),
            ChoiceReadout(data.alternatives, data.positions),
            design,
            cell.to_numpy(np.int64),
        )

    @cached_property
    def reported(self) -> tuple[str, ...]:
        return ("mu", self.readout.accuracy, *(self.readout.biases if self.has_bias else ()))

    def tested_effect_sd(self, row: int) -> float:
        return _parameters("narrow", len(self.data.positions))[row].effect_sd

    def observed(self) -> pd.DataFrame:
        rows = self.data.rows
        shown = rows[["chosen", "target"]] + 1 if self.data.positions else rows[["correct"]].astype(int)
        return shown.join(rows["participant"]) if self.people > 1 else shown

    def group_quantities(self, summary: Summary) -> Quantities:
        typical = summary.typical()
        return {name: typical[name] for name in self.reported} | summary.coefficients()

    def meanings(self) -> dict[str, str]:
        """Plain words for each estimate's name."""
        meanings = Coefficients(self.design).meanings() | {
            "mu": self.design.parameters[0].meaning,
            "accuracy": "accuracy, the share of right choices",
            "unbiased_pc": "accuracy without bias",
            "sd_bias": "SD of each position's bias across people",
        }
        for name, position in zip(self.readout.biases, self.readout.positions, strict=True):
            meanings[name] = f"bias towards position {position}"
        return meanings


def _parameters(prior_set: str, positions: int) -> list[Parameter]:
    """μ has the priors of a rating model. The contrasts share theirs, so no position is special."""
    mu = Specification(model="equal-variance", prior_set=prior_set).parameters(2)[0]
    mu = replace(mu, meaning="μ, the target's lead over a lure; this is d′", informed_by="both")
    prior = normal(0, _BIAS_SD[prior_set])
    return [
        mu,
        *(
            Parameter(
                f"bias_contrast{number}", prior, family="bias", role="spacing", correlated=False, limit=4
            )
            for number in range(1, positions)
        ),
    ]


def _refuse_lopsided(priors: PriorBook) -> None:
    for name, prior in priors.stated.items():
        if name.startswith("bias") and prior not in (fixed(0), normal(0, prior.second)):
            raise InputError(
                f"The biases sum to zero, so the prior of {name} must be 0 or a normal about 0.", "prior"
            )


def _refuse_unsuited(data: ChoiceData, specification: Specification) -> None:
    kind = f"a {data.task} task" if data.positions else "choices that are only right or wrong"
    stated = {
        "model": specification.model != "equal-variance",
        "thresholds": specification.thresholds != "flexible",
        "prior_set": specification.prior_set not in _BIAS_SD,
    }
    for option in (name for name, is_stated in stated.items() if is_stated):
        raise InputError(
            f"{getattr(specification, option)} does not apply to {kind}, whose model has only μ and any "
            "biases. Leave it out. ratings describe measures any confidence.",
            option,
        )
