"""Columns, estimates and parameters have identifiers. These are their names for people."""

import re
from collections.abc import Collection

_HEADINGS = {
    "aic_difference": "ΔAIC",
    "all_ids": "all IDs",
    "alone_base_rate": "alone",
    "alone_ppg": "alone",
    "auc2": "type-2 AUC",
    "bayes_factor_narrow": "with narrow priors",
    "bayes_factor_wide": "with wide priors",
    "biased_base_rate": "base rate if biased",
    "bic_difference": "ΔBIC",
    "choosing_rate_absent": "choosing rate, culprit absent",
    "d_a": "d_a",
    "eig_confidence": "EIG with confidence",
    "false_alarm_rate": "false-alarm rate",
    "false_id_rate": "false-ID rate",
    "g2_difference": "rise in G²",
    "log_bayes_factor_narrow": "with narrow priors",
    "log_bayes_factor_wide": "with wide priors",
    "m_ratio": "M-ratio",
    "mean_true": "mean truth",
    "meta_dprime": "meta-d′",
    "meta_i": "meta-I",
    "meta_i_stimulus": "meta-I of the stimulus",
    "over_under": "over/under",
    "p_equivalence": "p of equivalence",
    "p_holm": "adjusted p",
    "percentile_10": "10th percentile",
    "percentile_90": "90th percentile",
    "probability_above_rest": "above the rest",
    "probability_positive": "probability above 0",
    "suspect_share": "suspect's share",
    "surest_ppg": "PPG if surest",
    "unbiased_pc": "unbiased accuracy",
}
# The words that are not English, and so are replaced in a sentence too.
_SYMBOLS = {
    "auc": "AUC",
    "chi2": "χ²",
    "delta": "δ",
    "dprime": "d′",
    "elpd": "ELPD",
    "g2": "G²",
    "mu": "μ",
    "pauc": "partial AUC",
    "ppg": "PPG",
    "sigma": "σ",
}
_CAPITALS = ("aic", "andi", "bic", "cac", "dpp", "eig", "id", "rmse", "sd", "se")
_WORDS = (
    _SYMBOLS
    | {word: word.upper() for word in _CAPITALS}
    | {"bayes": "Bayes", "carlo": "Carlo", "ids": "IDs", "monte": "Monte", "zroc": "zROC"}
)
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_IDENTIFIER = "[a-z][a-z0-9_]*"
_PARAMETERS = ("base_rate", "innocent_mu", "innocent_sigma", "m_ratio", "shared_sd", "log_gap")


def heading(column: str) -> str:
    """A column's printed heading. A name that is no lower-case identifier is the user's, and stays.

    >>> [heading(name) for name in ("base_rate", "ppg_error", "g2_difference", "sd_mu", "Site_ID")]
    ['base rate', 'PPG error', 'rise in G²', 'SD of μ', 'Site_ID']
    """
    if not re.fullmatch(_IDENTIFIER, column):
        return column
    if column.startswith("sd_"):
        return f"SD of {heading(column.removeprefix('sd_'))}"
    return _HEADINGS.get(column) or " ".join(map(_word, column.split("_")))


def _word(word: str) -> str:
    if numbered := re.fullmatch(r"(c|lambda|bias)(\d+)", word):
        return numbered[1].replace("lambda", "λ") + numbered[2].translate(_LOWERED)
    return _WORDS.get(word, word)


def label(name: str) -> str:
    """An estimate's printed name. The conditions in it are the user's words, and stay.

    >>> [label(name) for name in ("mu[old_mu]", "sd_mu:task[hard]", "cor(mu, log_sigma)", "lambda2")]
    ['μ (old_mu)', 'SD of μ: task (hard)', 'correlation (μ, log σ)', 'λ₂']
    """
    if pair := re.fullmatch(r"cor\((.*), (.*)\)", name):
        return f"correlation ({label(pair[1])}, {label(pair[2])})"
    if not (parts := re.fullmatch(rf"({_IDENTIFIER})((?: ?\(|[:\[]).*)?", name)):
        return name
    rest = re.sub(r"^\(", " (", re.sub("^:", ": ", parts[2] or ""))
    return heading(re.sub("^cor_", "correlation_in_", parts[1])) + _levels_in_words(rest)


def _levels_in_words(text: str) -> str:
    return re.sub(r"\[([^\[\]]*)\]", r" (\1)", text)


def with_symbols(sentence: str, names: Collection[str] = ()) -> str:
    """A sentence with symbols and words in place of the parameters' identifiers, and of these ``names``.

    >>> with_symbols("The effect of task[hard] on mu is larger than sd_log_sigma and my_own.")
    'The effect of task (hard) on μ is larger than SD of log σ and my_own.'
    """

    def named(match: re.Match[str]) -> str:
        word = match[0]
        stem = re.sub("^(sd_)?(log_|logit_)?|_difference$", "", word)
        is_ours = (
            stem in _SYMBOLS
            or re.fullmatch(r"(c|lambda)\d+", stem)
            or word.startswith(("sd_", "log_", "logit_"))
        )
        is_ours = is_ours or ("_" in word and (stem in names or stem in _PARAMETERS or stem in _HEADINGS))
        return heading(word) if is_ours else word

    worded = re.sub(r"(?<=\w)\[[^\[\]]*\]", lambda match: _levels_in_words(match[0]), sentence)
    return re.sub(rf"(?<![\w./]){_IDENTIFIER}(?!\w|\.\w)", named, worded)
