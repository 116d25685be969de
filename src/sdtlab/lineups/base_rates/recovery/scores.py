"""The findings of a recovery study, in tables and in words (Cohen et al. 2020, Figs. 13 to 15)."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from sdtlab.lineups.base_rates.records import ANY_SUSPECT
from sdtlab.lineups.base_rates.study import Sets
from sdtlab.lineups.base_rates.validation import text as validation_text
from sdtlab.lineups.rules.probabilities import response_probabilities
from sdtlab.numerics.compiler import Floats
from sdtlab.results import Estimate, GroupResult, Table
from sdtlab.results.wording import percent

ASSUMPTIONS = (
    "Every witness in a set has the same memory and criteria. Real witnesses differ, so errors on real data "
    "are larger; lineups validate measures those.",
)
MEANINGS = {
    "error": "Mean absolute error of the base rate, at the largest sample size",
    "classic_error": "The same, by the classic method",
    "bias": "Mean of the estimate minus the true base rate",
    "within_5_points": "Share of sets whose estimate was within 0.05 of the true base rate",
    "coverage": "Share of sets whose interval held the true base rate",
    "mu_bias": "Mean of the estimated minus the true memory strength",
    "mu_at_limit": "Share of sets in which the classic μ ran to its limit of 5",
    "c1_bias": "Mean of the estimated minus the true criterion",
    "ppg_error": "Mean absolute error of the PPG of a suspect ID",
    "ppg_bias": "Mean of the estimated minus the actual PPG",
}
LABELS = ("low", "medium", "high")
_MU_LIMIT = 5


def findings(sets: Sets, settings: Mapping[str, Any]) -> GroupResult:
    """Scores at each sample size; the estimates and the summary are of the largest."""
    lineups, main = np.repeat(settings["lineups"], settings["sets"]), sets.main
    pairs = {
        "base rate": (sets.truth["base_rate"], main.base_rate),
        "mu": (sets.truth["mu"], main.mu),
        "c1": (sets.truth["c1"], main.c1),
        "PPG": (sets.actual_ppg[:, ANY_SUSPECT], main.ppg[:, ANY_SUSPECT]),
    }
    by_sample = _scores(sets, settings["method"]).groupby(lineups).mean().rename_axis("lineups")
    means = by_sample.iloc[-1]
    named = means.rename(lambda name: name.lower().replace(" ", "_"))
    each = {"lineups": lineups}
    for name in ("base rate", "mu", "c1"):
        each |= {f"true {name}": pairs[name][0], f"estimated {name}": pairs[name][1]}
    shown = ["error", "classic error", "within 5 points", "mu at limit", "coverage", "width"]
    tables = {
        "recovery": Table("Estimated against true values", _agreement(pairs, lineups)),
        "base_rate": Table("The base rate, by sample size", by_sample.filter(shown).reset_index()),
        "sets": Table("Every set", pd.DataFrame(each | sets.ppg_columns(LABELS)).round(5), shown=False),
        "contrast": Table(
            "More suspect IDs, by better memory or by a higher base rate", contrast(), shown=False
        ),
    }
    return GroupResult(
        summary=_summary(means, settings),
        estimates={name: Estimate(float(named[name])) for name in MEANINGS if name in named},
        tables=tables,
        warnings=validation_text.unidentified(sets.unidentified),
    )


def _scores(sets: Sets, method: str) -> pd.DataFrame:
    scores, main = sets.scores(), sets.main
    flags = {"within 5 points": scores["error"] <= 0.05}
    if method == "classic":
        flags["mu at limit"] = pd.Series(main.mu >= _MU_LIMIT)
    shares = {name: flag.astype(float).where(scores["error"].notna()) for name, flag in flags.items()}
    return scores.assign(**shares, **{f"{k} bias": getattr(main, k) - sets.truth[k] for k in ("mu", "c1")})


def _agreement(pairs: Mapping[str, tuple[Floats, Floats]], lineups: np.ndarray) -> pd.DataFrame:
    rows = []
    for n in np.unique(lineups):
        for name, pair in pairs.items():
            both = pd.DataFrame(np.column_stack(pair)[lineups == n]).dropna()
            miss, r = both[1] - both[0], both.corr().iloc[0, 1] if (both.nunique() > 1).all() else np.nan
            rows.append((n, name, r, miss.mean(), miss.abs().mean(), np.sqrt((miss**2).mean())))
    return pd.DataFrame(rows, columns=["lineups", "parameter", "correlation", "bias", "error", "RMSE"])


def contrast() -> pd.DataFrame:
    """Responses with guilt hidden, when memory or the base rate raises suspect IDs by the same amount.

    The baseline is the paper's starting point: six members, μ = 2, p = 0.5, and criteria 1, 1.5 and 2.
    """
    innocent, guilty, stronger = (
        np.hstack(response_probabilities("max", 6, (1, 1.5, 2), mu=mu)) for mu in (0.0, 2.0, 3.0)
    )
    baseline, memory = (guilty + innocent) / 2, (stronger + innocent) / 2
    rise = (memory - baseline)[:3].sum() / (guilty - innocent)[:3].sum()  # the cells are linear in p
    responses = [
        *((response, label) for response in ("suspect", "filler") for label in LABELS),
        ("reject", "any"),
    ]
    frame = pd.DataFrame(responses, columns=["response", "confidence"])
    more = f"higher base rate, {0.5 + rise:.2f}"
    return frame.assign(
        **{"baseline": baseline, "better memory, μ = 3": memory, more: baseline + rise * (guilty - innocent)}
    )


def _summary(means: pd.Series, settings: Mapping[str, Any]) -> list[str]:
    if np.isnan(means["error"]):
        return ["No simulated set could identify a base rate."]
    said = [
        f"With {settings['lineups'][-1]:,} lineups, the {settings['method']} estimate missed the true base "
        f"rate by {validation_text.points(means['error'])} on average, and was within 5 points in "
        f"{percent(means['within 5 points'])} of {settings['sets']:,} simulated sets.",
        f"Its bias was {100 * means['bias']:+.1f} points, and that of the memory strength μ was "
        f"{means['mu bias']:+.2f}.",
        *validation_text.errors(means, settings["level"]),
    ]
    if (settings["sigma"], settings["innocent_mu"]) != (1, 0):
        said.append(
            f"The data had σ = {settings['sigma']:g} and an innocent suspect at {settings['innocent_mu']:g}, "
            "where the classic model assumes 1 and 0."
        )
    return said


def methods(settings: Mapping[str, Any]) -> str:
    """A paragraph that an author can paste."""
    names = {"base_rate": "p", "mu": "μ", "c1": "c1", "c2_gap": "c2 - c1", "c3_gap": "c3 - c2"}
    ranges = ", ".join(
        "{} from {:g} to {:g}".format(name, *settings[f"{key}_range"]) for key, name in names.items()
    )
    guilty = "exactly round(Np)" if settings["guilt"] == "fixed" else "a binomial number of"
    shared = "" if settings["shared_sd"] is None else f", a shared SD of {settings['shared_sd']:g}"
    return (
        f"Following Cohen et al. (2020), {settings['sets']:,} sets were simulated for each N in "
        f"{', '.join(map(str, settings['lineups']))}, from the {settings['rule'] or 'max'} model with "
        f"{settings['size']} members, σ = {settings['sigma']:g}{shared} and an innocent suspect's mean of "
        f"{settings['innocent_mu']:g}. Parameters were drawn uniformly: {ranges}. Each set had {guilty} "
        "guilty suspects. Guilt was hidden, and the parameters were estimated by "
        f"{validation_text.estimator(settings['method'], settings['rule'], settings['objective'])}."
    )
