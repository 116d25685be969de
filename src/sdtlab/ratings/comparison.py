"""``ratings.compare``: Bayes factors, cross-validation and information criteria."""

from dataclasses import replace
from functools import partial
from typing import Annotated

from sdtlab.inference.bayes.limits import check_sizes
from sdtlab.inference.design import statement
from sdtlab.inference.fit import ranking
from sdtlab.inference.fit.estimation import Sampler
from sdtlab.options.declaration import Mark
from sdtlab.options.shared import (
    WITH_BAYES,
    By,
    Chains,
    Draws,
    Formula,
    Jobs,
    Level,
    NoItems,
    Prior,
    Seed,
    Texts,
)
from sdtlab.ratings import keywords
from sdtlab.ratings.alternatives.model import ChoiceModel
from sdtlab.ratings.alternatives.text import description
from sdtlab.ratings.candidates import candidates
from sdtlab.ratings.data import ChoiceData, RatingData
from sdtlab.ratings.groups import model_of, model_of_group
from sdtlab.ratings.models.building import RatingModel, usual_model
from sdtlab.ratings.models.specification import Specification
from sdtlab.results import DEFAULT_SEED, Result
from sdtlab.results.references import BRIDGE, LOO, MACMILLAN, NUTS, SELKER


def compare(
    data: RatingData,
    candidate: Annotated[
        Texts, 'A change to the base model, such as linear, equal-variance or "b ~ condition".', Mark.LISTED
    ] = None,
    *,
    formula: Formula = None,
    thresholds: keywords.Thresholds = "flexible",
    model: keywords.Model = None,
    method: keywords.Method = "bayes",
    independent: keywords.Independent = False,
    no_items: NoItems = False,
    prior: Prior = None,
    prior_set: Annotated[
        keywords.PriorSet, "The set of priors; here narrow unless another is named.", WITH_BAYES
    ] = None,
    chains: Annotated[Chains, WITH_BAYES] = None,
    draws: Annotated[Draws, WITH_BAYES] = None,
    by: By = None,
    level: Level = 0.95,
    seed: Seed = DEFAULT_SEED,
    jobs: Jobs = 1,
) -> Result:
    """Compare models of the same ratings.

    The options of ``ratings.fit`` state the base model. A candidate is a formula, a threshold scheme, an
    evidence model or ``NAME=PRIOR``, with several joined by semicolons; ``"base"`` is no change. One
    candidate is compared with the base model. With none, each formula's fixed effects are tested or, if
    there are none, the threshold schemes are compared, or for three or more alternatives the bias is tested.

    The Bayesian method gives Bayes factors, whose intervals are Monte Carlo error alone, and PSIS-LOO.
    Maximum likelihood gives AIC and BIC. Wide priors would favour the simpler model whatever the data, so
    here the prior set is ``"narrow"`` unless another is named.

    Examples
    --------
    >>> from sdtlab import ratings
    >>> result = ratings.compare(ratings.example("observer"), "equal-variance", method="ml")
    >>> list(result.table("models")["model"])
    ['equal-variance', 'base']
    """
    model = model or usual_model(data)
    base = Specification.of(
        formula, thresholds, model, prior, prior_set or "narrow", independent, no_items, data.task
    )
    texts = [candidate] if isinstance(candidate, str) else list(candidate or [])
    is_choice = isinstance(data, ChoiceData)
    if is_choice and data.positions and not (texts or formula):
        texts = ["bias=0"]
    models = candidates(base, texts, 0 if is_choice else len(data.labels))
    bayes = method == "bayes"
    built = [
        (g, {name: model_of_group(g, rows, own, bayes) for name, own in models.items()})
        for g, rows in data.groups(by)
    ]
    for _, own in built if bayes else ():
        for each in own.values():
            check_sizes((one.target() for one in [each]), chains, draws)  # built only if a size was stated
    results = []
    for group, own in built:
        if bayes:
            widened = {name: partial(model_of, each.data, each.specification) for name, each in own.items()}
            ranked = ranking.by_evidence(widened, level, Sampler(chains, draws, seed, jobs))
        else:
            ranked = ranking.by_criteria(own, seed)
        results.append(replace(ranked, group=group))
    return Result(
        "ratings compare",
        "Comparison of rating models",
        results,
        settings={"model": model},
        assumptions=_BAYES_ASSUMPTIONS if bayes else _ML_ASSUMPTIONS,
        methods=_methods(built[0][1], bayes),
        references=[MACMILLAN if is_choice else SELKER, *([NUTS, BRIDGE, LOO] if bayes else [])],
        meanings=ranking.MEANINGS,
    )


def _methods(models: dict[str, RatingModel | ChoiceModel], bayes: bool) -> str:
    """How the models were weighed, and the whole of each."""
    is_choice = any(isinstance(model, ChoiceModel) for model in models.values())
    of = "the choices (Macmillan & Creelman, 2005)" if is_choice else "the ratings (Selker et al., 2019)"
    sentences = [
        f"Signal detection models of {of} were fitted in sdtlab {_BAYES_METHODS if bayes else _ML_METHODS}"
    ]
    for name, model in models.items():
        own = model.specification
        if isinstance(model, ChoiceModel):
            sentences.append(f'"{name}" was as follows. {description(model)}')
        else:
            sentences.append(f'"{name}" had the {own.model} model and {own.thresholds} thresholds.')
        sentences.append(statement.methods(model.design))
        if bayes:
            sentences.append(statement.priors_sentence(model.design))
    return " ".join(filter(None, sentences))


_BAYES_ASSUMPTIONS = (
    *ranking.EVIDENCE_ASSUMPTIONS,
    "The best of these models need not fit. Read the predictive check of ratings fit.",
)
_ML_ASSUMPTIONS = (
    "BIC counts every trial as an observation. With participants that is too many, so it leans toward the "
    "simpler model.",
    "An SD near zero is on the edge of its range, where both criteria charge too much for it.",
)
_BAYES_METHODS = f"by Hamiltonian Monte Carlo (Hoffman & Gelman, 2014). {ranking.EVIDENCE_METHODS}"
_ML_METHODS = (
    "by maximum likelihood, with any random effects integrated out by Laplace's approximation, and ranked by "
    "AIC and by BIC on the number of trials."
)
