"""A case in words that a court can follow. No sentence here names an option or an identifier."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sdtlab.lineups.base_rates.prior import EmpiricalPrior
from sdtlab.lineups.counts import REJECT, SUSPECT
from sdtlab.lineups.dependence.learned import Dependence
from sdtlab.lineups.weighing.evidence import Evidence, guilt
from sdtlab.lineups.weighing.validation import MOST_TESTED, overstatement
from sdtlab.lineups.weighing.witnesses import Scale, Witness
from sdtlab.results import Estimate, Source
from sdtlab.results.wording import LARGEST_RATIO, percent, rough_ratio

MEANINGS = {
    "likelihood_ratio": "How many times as likely the responses are if the suspect is the culprit",
    "naive_product": "The witnesses' separate ratios multiplied, as if they were independent",
    "across_experiments": "The likelihood ratio if the case rested on the laboratory experiments",
    "ppg": "Probability of guilt after the responses, from the stated probability before them",
    "ppg_across_experiments": "The probability of guilt if the case rested on the laboratory experiments",
}
_ACTS = ("Picked the suspect", "Picked a filler", "Picked nobody")
_NUMBERS = {2: "two", 3: "three", 4: "four", 5: "five", 6: "six", 7: "seven", 8: "eight", 9: "nine"}
_EVEN = 1.05  # a ratio nearer to 1 than this would be written as 1


def response(witness: Witness, scale: Scale) -> str:
    """What a witness did."""
    act = _ACTS[witness.response]
    if witness.response == REJECT:
        return act
    if witness.level is None:
        return f"{act}, confidence not recorded"
    label = scale.labels[witness.level]
    stated = "" if witness.percentage is None else f" ({witness.percentage:g}%)"
    return f"{act}, {label} confidence{stated}" if label.isalpha() else f"{act}, confidence {label}{stated}"


def between(lower: float, upper: float) -> str:
    """The range of a ratio."""
    return f"{rough_ratio(lower)} to {rough_ratio(upper)}"


def guilt_in_words(ratio: Estimate, prior_probability: float) -> tuple[str, str]:
    """The probability of guilt, and its range."""
    estimate, lower, upper = (percent(float(share)) for share in guilt(ratio, prior_probability))
    return estimate, lower if lower == upper else f"{lower} to {upper}"


def summary(evidence: Evidence, prior_probability: float | None, is_as_tested: bool) -> list[str]:
    sentences = [" ".join([_answer(evidence), *_overstatement(evidence, is_as_tested)]), _range(evidence)]
    if prior_probability is not None:
        sentences.append(_guilt(evidence, prior_probability))
    elif len(evidence.witnesses) > 1:
        sentences.append(
            f"Multiplying the witnesses' separate ratios would give {rough_ratio(evidence.product)}, but "
            "that ignores what they share: they saw the same crime, and judged the same face."
        )
    return sentences


def _these(evidence: Evidence) -> str:
    return "this response" if len(evidence.witnesses) == 1 else "these responses"


def _answer(evidence: Evidence) -> str:
    witnesses = len(evidence.witnesses)
    subject = "The witness's response is"
    if witnesses > 1:
        subject = f"Taken together, the {_NUMBERS.get(witnesses, witnesses)} witnesses' responses are"
    ratio = evidence.together.estimate
    if 1 / _EVEN < ratio < _EVEN:
        return f"{subject} about as likely if the suspect is the culprit as if the suspect is innocent."
    likelier, other = ("the culprit", "innocent") if ratio > 1 else ("innocent", "the culprit")
    times = rough_ratio(max(ratio, 1 / ratio))
    about = "about " if times[0].isdigit() else ""
    return (
        f"{subject} {about}{times} times as likely if the suspect is {likelier} as if the suspect is {other}."
    )


def _overstatement(evidence: Evidence, is_as_tested: bool) -> list[str]:
    """What the test found for as many identifications as this case has, or for the most that it had."""
    identifications = sum(witness.response == SUSPECT for witness in evidence.witnesses)
    if identifications < 2 or not evidence.is_across_experiments:
        return []
    tested = min(identifications, MOST_TESTED)
    typical, most = map(rough_ratio, overstatement(tested))
    test = "a test" if is_as_tested else "a test that rested on the experiments built into sdtlab"
    said = [
        f"The method tends to overstate several identifications: in {test}, when {_NUMBERS[tested]} real "
        f"witnesses {'both' if tested == 2 else 'all'} picked the suspect, its ratio was typically {typical} "
        f"times too high, and at worst {most} times."
    ]
    if len(evidence.witnesses) > tested:
        said.append("That factor was not measured for a set of responses like this one.")
    return said


def _guilt(evidence: Evidence, prior_probability: float) -> str:
    estimate, own = guilt_in_words(evidence.together, prior_probability)
    _, across = guilt_in_words(evidence.across_experiments, prior_probability)
    ranges = f"{across} in {100 * evidence.level:g}% of conditions"
    if not evidence.is_across_experiments:
        ranges = f"{own} within this {evidence.basis.kind}, and {ranges}"
    return (
        f"If the other evidence alone makes guilt {100 * prior_probability:g}% probable, then with "
        f"{_these(evidence)} it is {estimate} probable ({ranges})."
    )


def _range(evidence: Evidence) -> str:
    own = evidence.together
    across = evidence.across_experiments
    basis = evidence.basis
    ratio = f"This likelihood ratio of {rough_ratio(own.estimate)}"
    if 1 / LARGEST_RATIO < own.estimate <= 1 / _EVEN:
        ratio += f" (1 divided by {rough_ratio(1 / own.estimate)})"
    most = f"in {100 * evidence.level:g}% of conditions like those of laboratory experiments"
    reading = "where a ratio above 1 points toward guilt and one below 1 toward innocence"
    if evidence.is_across_experiments:
        return (
            f"{ratio} is an average over good and poor views of a culprit: {most} it lies between "
            f"{rough_ratio(own.lower)} and {rough_ratio(own.upper)}, {reading}."
        )
    source = "an experiment with" if basis.kind == "experiment" else "an audit of"
    return (
        f"{ratio} rests on {source} {basis.amount:,} lineups, whose own uncertainty allows "
        f"{between(own.lower, own.upper)}; {most} it would lie between {rough_ratio(across.lower)} and "
        f"{rough_ratio(across.upper)}, {reading}."
    )


def caution(evidence: Evidence) -> str:
    who = "the witnesses conferred, or if any of them" if len(evidence.witnesses) > 1 else "the witness"
    return (
        "The ratio is not the odds that the suspect is guilty, which depend on all the other evidence. It "
        f"does not hold if {who} was steered, or had seen the suspect or a picture of the suspect anywhere "
        f"but at the crime. {_if_biased(evidence)}"
    )


def _if_biased(evidence: Evidence) -> str:
    fair = percent(1 / evidence.size)
    greater = percent(evidence.mock_share(evidence.greater_bias))
    ratio = rough_ratio(evidence.by_bias[evidence.greater_bias].estimate)
    if not evidence.bias:
        return (
            f"It takes the lineup to be fair, so that {fair} of people who had only a description would pick "
            f"the suspect. If the suspect stood out and {greater} would, the ratio would be {ratio}."
        )
    return (
        f"It supposes that {percent(evidence.mock_share(evidence.bias))} of people who had only a "
        f"description would pick the suspect, where a fair lineup gives {fair}. If {greater} would, the "
        f"ratio would be {ratio}."
    )


def warnings(evidence: Evidence, prior: EmpiricalPrior) -> list[str]:
    said = []
    if len(evidence.witnesses) > MOST_TESTED:
        said.append(
            f"The method has been tested on up to {_NUMBERS[MOST_TESTED]} real witnesses. With more, the "
            "ratio rests increasingly on the model, and a small chance that they all share one fault, such "
            "as a suggestive lineup, can outweigh it."
        )
    sizes = prior.conditions["size"]
    if not sizes.min() <= evidence.size <= sizes.max():
        said.append(
            f"The laboratory experiments had lineups of {sizes.min()} to {sizes.max()} people. What they are "
            f"taken to show about a lineup of {evidence.size} comes from the model, and has not been tested."
        )
    return said


def assumptions(evidence: Evidence) -> list[str]:
    conferring = (
        "Each witness decided alone. Witnesses who conferred, or learned of another's choice, may be worth "
        "no more than the first of them alone."
    )
    return [
        *([conferring] if len(evidence.witnesses) > 1 else []),
        "Every witness who saw the lineup is counted. Leaving out one who picked a filler (a member known to "
        "be innocent) or nobody usually overstates the case against the suspect.",
        "No witness had seen the suspect, or a picture of the suspect, except at the crime. A face that "
        "is familiar from the street, the news or an earlier lineup is picked whether or not it is the "
        "culprit's, so such a pick may be worth nothing.",
        "The members were shown together, by somebody who gave no hint, and confidence was recorded at once. "
        "Hints and later, firmer statements of confidence make a pick seem stronger than it is.",
        "The suspect was not chosen for looking like the culprit, as from a composite, a camera or a search "
        "of faces. An innocent person so chosen is picked far more often, and a pick is then worth less than "
        "shown, even in the table of biased lineups.",
        _RESEMBLANCE[evidence.basis.kind],
        *_levels(evidence.basis.scale),
    ]


_RESEMBLANCE = {
    "experiments": "The witnesses are like those of laboratory experiments, who watched a staged crime and "
    "were mostly tested soon after. After a poor view or a long delay, the responses say less either way, "
    "and the part of the range that is nearest to 1 is the better guide.",
    "experiment": "The witnesses, their view and the lineup are like those of the chosen experiment. If the "
    "view was poorer or the delay longer, the responses say less either way.",
    "audit": "The case is like those of the audited records. If the view was poorer or the delay longer than "
    "is usual there, the responses say less either way.",
}


def _levels(scale: Scale) -> Sequence[str]:
    unused = "Confidence in picking nobody is not used."
    if not scale.cuts:
        return [unused]
    edges = " and ".join(f"{100 * cut:.3g}%" for cut in scale.cuts)
    return [
        f"The levels of confidence meet at {edges} of the scale. Putting a witness's words at too high a "
        f"level overstates a pick of the suspect. {unused}"
    ]


def methods(evidence: Evidence, prior: EmpiricalPrior, dependence: Dependence) -> str:
    conditions = f"{len(prior.conditions)} laboratory conditions from {prior.papers} papers"
    rests_on = {
        "experiments": f"The conditions were drawn from the spread of {conditions}.",
        "experiment": "One witness's rates are those counted in the chosen experiment, and the draws carry "
        f"their sampling error. The range across experiments comes from {conditions}.",
        "audit": "The conditions were drawn from what the audit learned of its witnesses, whose cases are "
        f"taken to differ as experiments do. The range across experiments comes from {conditions}.",
    }
    ranges = (
        f"A range across conditions holds the middle {100 * evidence.level:g}% of the ratios that single "
        "conditions give, whether or not these responses are likely in them."
    )
    if not evidence.is_across_experiments:
        ranges += (
            f" The uncertainty within this {evidence.basis.kind} is that of its own figures and of the "
            "correlations. It leaves out how the conditions of this case may differ."
        )
    return (
        "The likelihood ratio is the probability of all the responses if the suspect is the culprit, divided "
        "by their probability if the suspect is innocent. In the model, each face in a lineup seems more or "
        "less familiar, and a witness picks the most familiar one if it is familiar enough (Wixted et al., "
        "2018; Cohen et al., 2020). The model is corrected for how often real witnesses pick fillers. All "
        "the witnesses of a case share its conditions, such as how well the culprit was seen, and both "
        f"probabilities are averaged over those. {rests_on[evidence.basis.kind]} The witnesses also share "
        "the suspect's face: some innocent faces attract everybody, and some culprits are easy to remember. "
        "In experiments that recorded each face, two witnesses' sense of the same face correlated "
        f"{dependence.innocent:.2f} for innocent people and {dependence.guilty:.2f} for culprits. {ranges}"
    )


def without_advice(source: Source) -> Source:
    """The record of a reading without its sentences about options, which an exhibit has no use for."""

    def plain(passages: Sequence[str]) -> list[str]:
        sentences = [re.split(r"(?<=\.) (?=[A-Z])", passage) for passage in passages]
        return [kept for own in sentences if (kept := " ".join(one for one in own if " --" not in one))]

    return replace(source, assumed=plain(source.assumed), notes=plain(source.notes))
