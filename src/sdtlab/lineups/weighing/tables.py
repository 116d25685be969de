"""The tables of a case. Those that are shown are in words, and the rest hold their numbers unrounded."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from sdtlab.lineups.data import RESPONSES
from sdtlab.lineups.weighing import text, validation
from sdtlab.lineups.weighing.evidence import Evidence, guilt
from sdtlab.results import Estimate, Table
from sdtlab.results.briefs import ANSWER
from sdtlab.results.wording import MISSING, percent, rough_ratio

_CURVE = np.arange(1, 200) / 200
_LISTED = np.array([0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95])
_ACROSS = "range_across_conditions"
_TESTED = ("one_witness", "two_witnesses", "three_witnesses")


def all_tables(evidence: Evidence, prior_probability: float | None, is_as_tested: bool) -> dict[str, Table]:
    """Those of ``case``. The validation tested the shipped experiments, and no other basis."""
    witnesses = _witnesses(evidence)
    biases = _biases(evidence)
    return {
        ANSWER: _answer(evidence, prior_probability),
        "witnesses_in_words": _witnesses_in_words(evidence, witnesses),
        "bias_in_words": _biases_in_words(evidence, biases),
        "curve_in_words": _guilt_in_words(evidence),
        "error_rates": _error_rates(is_as_tested),
        "witnesses": Table("Each witness's part", witnesses, shown=False),
        "bias": Table("The ratio at each bias", biases, shown=False),
        "curve": Table("The probability of guilt at every prior", _curve(evidence), shown=False),
        "validation": Table("Scores on real witnesses", validation.scores().copy(), shown=False),
        "tippett": Table(
            "Shares of suspects who reached each ratio", validation.tippett().copy(), shown=False
        ),
    }


def _own_range(evidence: Evidence) -> str:
    """The heading of the ranges that the case's own basis gives."""
    return _ACROSS if evidence.is_across_experiments else f"uncertainty_within_this_{evidence.basis.kind}"


def _answer(evidence: Evidence, prior_probability: float | None) -> Table:
    """Each range stands in the column of its kind."""

    def rows_of(name: str, in_words: Callable[[Estimate], tuple[str, str]]) -> list[dict[str, str]]:
        value, limits = in_words(evidence.together)
        own = {"figure": name, "value": value, _own_range(evidence): limits}
        if evidence.is_across_experiments:
            return [own]
        value, limits = in_words(evidence.across_experiments)
        return [own, {"figure": "The same, from many experiments", "value": value, _ACROSS: limits}]

    rows = rows_of(
        f"Likelihood ratio, in a lineup of {evidence.size}",
        lambda ratio: (rough_ratio(ratio.estimate), text.between(ratio.lower, ratio.upper)),
    )
    if len(evidence.witnesses) > 1:
        name = "The separate ratios multiplied, for comparison only"
        rows.append({"figure": name, "value": rough_ratio(evidence.product)})
    if prior_probability is not None:
        rows += rows_of(
            f"Probability of guilt, if it was {100 * prior_probability:g}% before the lineup",
            lambda ratio: text.guilt_in_words(ratio, prior_probability),
        )
    level = f"{100 * evidence.level:g}%"
    title = f"The answer, with the range that holds {level} of conditions"
    if not evidence.is_across_experiments:
        title = (
            f"The answer, with {level} limits of the uncertainty within this {evidence.basis.kind}. Only the "
            f"range from many experiments holds {level} of conditions"
        )
    return Table(title, pd.DataFrame(rows).fillna(MISSING))


def _witnesses(evidence: Evidence) -> pd.DataFrame:
    labels = evidence.basis.scale.labels
    return pd.DataFrame(
        {
            "witness": np.arange(len(evidence.witnesses)) + 1,
            "response": [RESPONSES[own.response] for own in evidence.witnesses],
            "confidence": ["any" if own.level is None else labels[own.level] for own in evidence.witnesses],
            "alone": evidence.alone.estimate,
            "lower": evidence.alone.lower,
            "upper": evidence.alone.upper,
            "without": evidence.without,
            "factor": evidence.together.estimate / evidence.without,
        }
    )


def _witnesses_in_words(evidence: Evidence, numbers: pd.DataFrame) -> Table:
    columns = {
        "witness": numbers["witness"],
        "response": [text.response(own, evidence.basis.scale) for own in evidence.witnesses],
        "ratio_alone": numbers["alone"].map(rough_ratio),
        _own_range(evidence): list(map(text.between, numbers["lower"], numbers["upper"])),
    }
    if len(numbers) == 1:
        return Table("The witness's response", pd.DataFrame(columns))
    columns["others_alone"] = numbers["without"].map(rough_ratio)
    columns["multiplies_that_by"] = numbers["factor"].map(rough_ratio)
    title = "Each witness's part: alone, and when added to the ratio of all the others"
    return Table(title, pd.DataFrame(columns))


def _biases(evidence: Evidence) -> pd.DataFrame:
    rows = [
        (bias, evidence.mock_share(bias), ratio.estimate, ratio.lower, ratio.upper)
        for bias, ratio in evidence.by_bias.items()
    ]
    return pd.DataFrame(rows, columns=["bias", "mock_share", "likelihood_ratio", "lower", "upper"])


def _biases_in_words(evidence: Evidence, numbers: pd.DataFrame) -> Table:
    def lineup(bias: float) -> str:
        kind = "Fair" if bias == 0 else "The suspect stands out" if bias > 0 else "The fillers stand out"
        return f"{kind} (as taken here)" if bias == evidence.bias else kind

    columns = {
        "lineup": numbers["bias"].map(lineup),
        "would_pick_the_suspect": numbers["mock_share"].map(percent),
        "likelihood_ratio": numbers["likelihood_ratio"].map(rough_ratio),
        _own_range(evidence): list(map(text.between, numbers["lower"], numbers["upper"])),
    }
    title = (
        "If the lineup was biased, as judged by people who have only a description of the culprit. The "
        "effect of bias comes from the model, and was not tested"
    )
    return Table(title, pd.DataFrame(columns))


def _curve(evidence: Evidence) -> pd.DataFrame:
    names = ("ppg", "lower", "upper")
    columns = {"prior_probability": _CURVE} | dict(zip(names, guilt(evidence.together, _CURVE), strict=True))
    if not evidence.is_across_experiments:
        across = zip(names, guilt(evidence.across_experiments, _CURVE), strict=True)
        columns |= {f"{name}_across_experiments": values for name, values in across}
    return pd.DataFrame(columns)


def _guilt_in_words(evidence: Evidence) -> Table:
    own = [text.guilt_in_words(evidence.together, prior) for prior in _LISTED]
    columns = {
        "from_the_other_evidence": [f"{100 * prior:g}%" for prior in _LISTED],
        "with_the_lineup": [estimate for estimate, _ in own],
        _own_range(evidence): [limits for _, limits in own],
    }
    if not evidence.is_across_experiments:
        columns[_ACROSS] = [text.guilt_in_words(evidence.across_experiments, prior)[1] for prior in _LISTED]
    return Table("The probability of guilt, for several views of the other evidence", pd.DataFrame(columns))


def _error_rates(is_as_tested: bool) -> Table:
    scores = validation.scores()

    def shares(values: np.ndarray) -> list[str]:
        return [f"{share:.1%}" if share >= 0.0005 else "under 0.1%" for share in values]

    rows = {
        "Innocent suspects whose ratio pointed toward guilt": shares(validation.reached("innocent", 1)),
        "Innocent suspects whose ratio was 10 or more": shares(validation.reached("innocent", 10)),
        "Innocent suspects whose ratio was 100 or more": shares(validation.reached("innocent", 100)),
        "Culprits whose ratio pointed toward innocence": shares(1 - validation.reached("guilty", 1)),
        "Culprits whose ratio was 10 or more": shares(validation.reached("guilty", 10)),
        "Culprits whose ratio was 100 or more": shares(validation.reached("guilty", 100)),
        "Average ratio of innocent suspects, which should be 1": scores["mean_if_innocent"].map(
            "{:.2f}".format
        ),
        "The same if the separate ratios are multiplied": scores["product_mean_if_innocent"].map(
            "{:.2f}".format
        ),
        "When all picked the suspect, the ratio was typically too high by": scores["ids_overstated"].map(
            "{:.1f} times".format
        ),
        "Experiments in which such picks were worth less than the whole range": scores["ids_below_range"].map(
            percent
        ),
        f"The {validation.LEVEL:.0%} range held an experiment's own ratio": scores["coverage"].map(percent),
    }
    frame = pd.DataFrame(
        [(name, *values) for name, values in rows.items()], columns=["in_the_test", *_TESTED]
    )
    conditions, papers = scores.loc[0, ["conditions", "papers"]].astype(int)
    title = (
        f"How often the method misled, on real witnesses of fair lineups in {conditions} laboratory "
        f"conditions from {papers} papers. Each paper was tested with a method that had not learned from it"
    )
    untested = ". The test rested on the experiments built into sdtlab, and not on the data chosen here"
    return Table(title if is_as_tested else title + untested, frame)
