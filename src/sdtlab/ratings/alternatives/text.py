"""What a fit to choices among m alternatives says in words."""

from collections.abc import Iterator, Mapping

import pandas as pd

from sdtlab.inference.design import statement
from sdtlab.ratings.alternatives.model import ChoiceModel
from sdtlab.results import Estimate, GroupResult
from sdtlab.results.wording import interval, percent

NO_ERRORS = (
    "There are no errors, so the data only show that μ is high. Its estimate and upper limit come from the "
    "prior. Use a harder task."
)


def summary(model: ChoiceModel, findings: GroupResult, level: float) -> list[str]:
    """The answer, the effects, and what was fitted."""
    estimates = findings.estimates
    data = model.data
    people = f", from {model.people:,} people" if model.people > 1 else ""
    unused = " Confidence is not modelled; ratings describe measures it." if data.labels else ""
    return [
        *_sensitivity(model, estimates, level),
        _bias(model, estimates, level),
        *findings.summary,
        f"The fit is to {data.rows['count'].sum():,} choices among {data.alternatives} alternatives{people}."
        f"{unused}",
        *statement.added_terms(model.design),
    ]


def _sensitivity(model: ChoiceModel, estimates: Mapping[str, Estimate], level: float) -> Iterator[str]:
    who = "the typical participant" if model.people > 1 else "this observer"
    where = f" where {case}" if (case := statement.reference_case(model.design)) else ""
    if pd.isna(estimates["mu"].estimate):
        yield f"For {who}{where}, μ cannot be estimated by maximum likelihood from these counts."
        return
    yield f"For {who}{where}, μ, which is d′, is {interval(estimates['mu'], level)}."
    accuracy = interval(estimates[model.readout.accuracy], level, as_percent=True)
    over = " over all items" if model.item_blocks else ""
    yield (
        f"Without bias, that gives an accuracy{over} of {accuracy}, against "
        f"{percent(1 / model.data.alternatives)} for guessing."
    )


def _bias(model: ChoiceModel, estimates: Mapping[str, Estimate], level: float) -> str:
    if not model.data.positions:
        return (
            "Only right and wrong were read, so bias cannot be measured, and μ is too low if a position is "
            "favoured. If the file has the positions, name them with --target and --chosen."
        )
    if not model.has_bias:
        return "The model has no bias, and μ is too low if a position is favoured."
    biases = dict(zip(model.data.positions, map(estimates.__getitem__, model.readout.biases), strict=True))
    if any(pd.isna(own.estimate) for own in biases.values()):
        return "These counts leave the biases open, as happens when a position is never chosen."
    favoured = max(biases, key=lambda position: biases[position].estimate)
    return (
        f"The biases sum to zero, and the highest is {interval(biases[favoured], level)}, towards position "
        f"{favoured}. One of {len(biases)} is bound to be highest; to test for bias, use ratings compare "
        '--candidate "bias=0".'
    )


def can_be_tested(model: ChoiceModel) -> bool:
    """Whether any counts could fail the model. A count of right choices is met by a μ of its own."""
    return bool(model.data.positions or model.design.cases.predictors)


def misfit_remedy(model: ChoiceModel) -> str:
    if model.data.positions and not model.has_bias:
        return "The model does not describe these choices. Let it have biases."
    return (
        "The model does not describe these choices well. The target may be easier to find in some positions, "
        "or neighbouring positions may be confused. Compare the counts in the table 'choices'."
    )


def assumptions(model: ChoiceModel) -> list[str]:
    sentences = [
        "The alternatives give independent normal evidence of one variance. Lures that resemble their "
        "target, or lapses of attention, make μ differ from the d′ of a yes/no task.",
        "The target is as easy to find in every position. If it is not, the difference passes for bias.",
        "Trials are independent given the model's effects. Drift, or differences between items that the "
        "model leaves out, lower μ and make intervals too narrow.",
    ]
    if model.people > 1:
        sentences.append(
            "People come from one population. Someone at chance lowers the typical μ and widens its spread; "
            "ratings describe lists such people."
        )
    return sentences


def description(model: ChoiceModel) -> str:
    """The model, for a methods paragraph."""
    bias = "Each position added a bias, and these summed to zero" if model.has_bias else "There was no bias"
    return (
        f"Each of the {model.data.alternatives} alternatives gave independent evidence, N(μ, 1) for the "
        f"target and N(0, 1) for a lure, and the strongest was chosen. {bias}."
    )


def methods(model: ChoiceModel) -> str:
    """The start of a methods paragraph."""
    opening = (
        "Forced choices were analysed with a signal detection model in sdtlab (Macmillan & Creelman, 2005)."
    )
    return " ".join(filter(None, [opening, description(model), statement.methods(model.design)]))
