"""The terms of art in a report for a court, in everyday words."""

import re

# Each term, with the pattern that finds it and its meaning.
_TERMS = {
    "Base rate": (
        "base rate",
        "The share of lineups in which the suspect is the culprit, before any witness responds.",
    ),
    "Calibrated method": (
        "calibrated",
        "An estimate that draws on laboratory experiments for what the records cannot show about memory.",
    ),
    "Classic method": (
        "classic",
        "The published estimate of Cohen et al. (2020), which uses the records alone and assumes more.",
    ),
    "Condition": (
        "conditions",
        "One set of circumstances in an experiment, such as a brief view of the culprit.",
    ),
    "Fair lineup": ("fair", "One in which an innocent suspect is no more likely to be picked than a filler."),
    "Filler": ("filler", "A member of the lineup who is known to be innocent."),
    "Hit rate and false-ID rate": (
        "false-ID",
        "The share of guilty suspects, and the share of innocent ones, who are identified.",
    ),
    "Interval": (
        "interval",
        "The range of values that the data leave plausible, if the assumptions hold. A 95% interval is meant "
        "to hold the truth 95 times in 100.",
    ),
    "Likelihood ratio": (
        "likelihood ratio",
        "How many times as likely the responses are if the suspect is the culprit as if the suspect is "
        "innocent. A ratio of 1 is no evidence either way.",
    ),
    "Mock witness": (
        "mock witness",
        "Somebody who never saw the culprit, and picks from a description. In a fair lineup they pick the "
        "suspect no more often than a filler.",
    ),
    "PPG": (
        "PPG",
        "The probability of guilt: the share who are guilty among many suspects with that response.",
    ),
    "Prior": (r"prior\b", "What was taken to be plausible before these data were seen."),
    "Rejection": ("reject", "The witness picks nobody."),
    "SD": (
        r"\bSDs?\b",
        "A standard deviation: here mostly the usual difference in how familiar two fillers seem.",
    ),
}


def terms_in(text: str) -> dict[str, str]:
    """The meaning of each term that a text uses."""
    return {term: meaning for term, (pattern, meaning) in _TERMS.items() if re.search(pattern, text, re.I)}
