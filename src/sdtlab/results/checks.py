"""The checks of a fit and of its sampler: what each is, whether it failed, and what that means."""

import re
from collections.abc import Iterator
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from sdtlab.results.headings import heading
from sdtlab.results.records import GroupResult
from sdtlab.results.wording import cell, p_words

MOST_RHAT = 1.01
LEAST_ESS = 400
POOR_AGREEMENT = 0.01
_POOR_FIT = 0.05
# A predictive check simulates at least 60 sets of data, so a p of 0 is known only to lie below this.
UNRESOLVED_P = 0.02

_DESCRIPTIONS = {
    "model": ("Model whose fit is tested", ""),
    "rule": ("Decision rule", ""),
    "g2": ("Deviance, G²", "How far the responses lie from those that the model expects"),
    "chi2": ("Pearson’s χ²", "Another measure of that distance"),
    "df": ("Degrees of freedom", "About the deviance to expect of a true model"),
    "p": ("Test of fit", "How often a true model would fit as badly; under 0.05 fails"),
    "people_misfit": ("People who are fitted poorly", "About one in twenty would be, by chance"),
    "departments_misfit": ("Departments that are fitted poorly", "About one in twenty would be, by chance"),
    "likelihood_ratio_best_to_true": ("Best base rate against the true one", "Their ratio of likelihoods"),
    "log_likelihood": ("Log-likelihood", ""),
    "prior_interval_narrowed_by": ("Share of the uncertainty that the records removed", ""),
    "agreement_with_laboratory_p": (
        "Likeness to the laboratory experiments",
        f"How often an experiment would be as unusual; under {POOR_AGREEMENT} fails",
    ),
    "weight_of_broad_prior": ("Weight on witnesses unlike any experiment's", "Over 0.5 fails"),
    "converged": ("The computation settled", ""),
    "min_ess": ("Fewest effective draws", f"How much the sampler learned; under {LEAST_ESS} fails"),
    "max_rhat": ("Largest R-hat", f"How far the sampler's chains disagree; over {MOST_RHAT} fails"),
    "divergences": ("Divergent draws", "Where the sampler lost its way; any fails"),
    "draws": ("Draws in each chain", ""),
}
_UNSETTLED = "The computation did not settle, so the numbers may be wrong.", "converge|could not be found"
_UNLIKE = (
    "These responses are unlike those of the laboratory experiments, so the measured accuracy may not hold.",
    "unlike (those|the witnesses)",
)
# For each check: whether a value passes, what a failure means, and the words of a warning that says as much.
_TESTS: dict[str, tuple[Any, str, str]] = {
    "p": (lambda p: p >= _POOR_FIT, "", "does not fit|fits poorly"),
    "agreement_with_laboratory_p": (lambda p: p >= POOR_AGREEMENT, *_UNLIKE),
    "weight_of_broad_prior": (lambda weight: weight <= 0.5, *_UNLIKE),
    "converged": (bool, *_UNSETTLED),
    "min_ess": (lambda draws: draws > LEAST_ESS, *_UNSETTLED),
    "max_rhat": (lambda rhat: rhat < MOST_RHAT, *_UNSETTLED),
    "divergences": (
        lambda draws: not draws,
        "Some draws diverged, so the intervals may be wrong.",
        "diverged",
    ),
}


class Check(NamedTuple):
    """``passed`` is None for a figure that is not a test. ``meaning`` explains a failure, if it failed."""

    title: str
    value: str
    passed: bool | None
    meaning: str
    is_warned_of: bool = False


def checks(group: GroupResult, method: object = None) -> Iterator[Check]:
    """Every figure of a group's fit and diagnostics. ``method`` is the one that gave the answer."""
    for name, value in {**group.fit, **group.diagnostics}.items():
        words = heading(name)
        title, meaning = _DESCRIPTIONS.get(name, (words[:1].upper() + words[1:], ""))
        if name not in _TESTS or not isinstance(value, Real | np.bool_) or value != value:
            yield Check(
                title,
                f"{value:,.1f}" if name.endswith(("seconds", "per_draw")) else cell(value),
                None,
                meaning,
            )
            continue
        passes, failure, warned = _TESTS[name]
        shown = _shown(name, value, group)
        if passes(value):
            yield Check(title, shown, True, meaning)
            continue
        failure = _misfit(group, shown, method) if name == "p" else failure
        yield Check(title, shown, False, failure, any(re.search(warned, own) for own in group.warnings))


def _shown(name: str, value: Any, group: GroupResult) -> str:
    if name == "p" and value == 0 and "chi2" not in group.fit:
        return f"p < {UNRESOLVED_P}"
    if name == "p" or name.endswith("_p"):
        return p_words(value)
    return f"{value:,.0f}" if name == "min_ess" else cell(value)


def _misfit(group: GroupResult, p: str, method: object) -> str:
    if group.fit.get("model") == "classic" and method != "classic":
        return (
            f"The classic model fits these records poorly ({p}), so do not rely on the classic method's "
            "figures. The answer comes from the calibrated method, which allows for some misfit."
        )
    return (
        f"The responses depart from the model by more than chance would explain ({p}), so its estimates are "
        "an approximation and its intervals may be too narrow. With many responses even a slight departure "
        "fails this test, so compare the observed responses with the expected ones to see its size."
    )
