"""Numbers, symbols and tests as the APA's Publication Manual (7th ed., sections 6.36 to 6.44) writes them."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sdtlab.results.document import italic
from sdtlab.results.headings import heading
from sdtlab.results.wording import one_line

Row = Mapping[Any, Any]
EMPTY = "—"
P = italic("p")
DF = italic("df")
G2 = italic("G") + "²"
LIMITS = ("estimate", "lower", "upper")

_MOST_DECIMALS = 4
_VAST = 1000  # beyond this a Bayes factor is known only to its order of magnitude
_DPRIME = italic("d") + "′"
# Greek letters and abbreviations stay upright.
_SYMBOLS = {
    "mu": "μ",
    "sigma": "σ",
    "rho": "ρ",
    "innocent_mu": "the innocent suspect's μ",
    "innocent_sigma": "the innocent suspect's σ",
    "a": italic("a"),
    "b": italic("b"),
    "g": italic("g"),
    "criterion": italic("c"),
    "dprime": _DPRIME,
    "d_a": italic("dₐ"),
    "meta_dprime": f"meta-{_DPRIME}",
    "m_ratio": "the M-ratio",
    "auc": "the AUC",
    "auc2": "the type-2 AUC",
    "pauc": "the partial AUC",
    "full_auc": "the full AUC",
    "zroc_slope": f"the {italic('z')}ROC's slope",
    "accuracy": "accuracy",
    "unbiased_pc": "unbiased accuracy",
    "hit_rate": "the hit rate",
    "false_alarm_rate": "the false-alarm rate",
    "false_id_rate": "the false-identification rate",
    "suspect_rate": "the rate of suspect identifications",
    "filler_rate": "the rate of filler picks",
    "reject_rate": "the rate of rejections",
    "filler_rate_present": "filler picks, target present",
    "filler_rate_absent": "filler picks, target absent",
    "reject_rate_present": "rejections, target present",
    "reject_rate_absent": "rejections, target absent",
    "choosing_rate": "the rate of choosing",
    "diagnosticity": "the diagnosticity ratio",
    "cac": "accuracy at equal confidence (in log odds)",
}
_RATIOS = ("m_ratio", "sigma", "zroc_slope")
_AT_MOST_ONE = re.compile(r".*(auc2?|_rate|_present|_absent)|accuracy|unbiased_pc|ppg|rho|recollection")


def symbol(name: str) -> str:
    """A quantity as a sentence names it.

    >>> symbol("mu"), symbol("pauc")
    ('μ', 'the partial AUC')
    """
    if re.fullmatch(r"c\d+", name):
        return italic("c") + heading(name)[1:]
    if at_level := re.fullmatch(r"cac\[(.*)\]", name):
        return f"accuracy at confidence {one_line(at_level[1])} (in log odds)"
    return _SYMBOLS.get(name) or heading(one_line(name))


def capital(text: str) -> str:
    """With a capital, unless the text begins with a symbol."""
    return text[0].upper() + text[1:] if re.match("[a-z]{2}(?!ta-)", text) else text


def column_head(name: str) -> str:
    """A quantity at the head of a column or a row."""
    return capital(symbol(name).removeprefix("the "))


def is_at_most_one(name: str) -> bool:
    """Whether a quantity cannot exceed 1, and so is written without a leading zero."""
    return bool(_AT_MOST_ONE.fullmatch(name))


def number(value: float, decimals: int = 2, *, at_most_one: bool = False) -> str:
    """A number with a true minus sign.

    >>> number(-0.346), number(0.0712, 3, at_most_one=True), number(1234.5), number(-0.001)
    ('−0.35', '.071', '1,234.50', '0.00')
    """
    if math.isnan(value):
        return EMPTY
    text = f"{value:z,.{decimals}f}".replace("-", "−").replace("inf", "∞")
    return re.sub(r"^(−?)0\.", r"\1.", text) if at_most_one else text


def decimals_for(rows: Iterable[Row], name: str, *, exact: bool = False) -> int:
    """Two, three for a rate or an area, or as many as give two digits of the narrowest interval, or of
    an estimate that has none.

    If ``exact``, also as many as keep a limit from being rounded to 0, or a rate or a ratio to 1.
    """
    needed = 4 if name == "pauc" else 3 if is_at_most_one(name) else 2
    edges = (0, 1) if is_at_most_one(name) or name in _RATIOS else (0,)
    for row in rows:
        width = row["upper"] - row["lower"]
        sizes = [abs(row["estimate"]) if math.isnan(width) else width]
        needed = max(
            [needed, *(1 - math.floor(math.log10(s * 1.001)) for s in sizes if 1e-12 < s < math.inf)]
        )
        gaps = [abs(row[end] - edge) for end in LIMITS[1:] for edge in edges] if exact else []
        needed = max([needed, *(-math.floor(math.log10(2 * gap)) for gap in gaps if 1e-12 < gap < 0.005)])
    return min(needed, _MOST_DECIMALS)


def limits(row: Row, decimals: int, at_most_one: bool) -> str:
    """An interval in brackets, or nothing if there is none."""
    if math.isnan(row["lower"]) and math.isnan(row["upper"]):
        return ""
    return f"[{', '.join(number(row[end], decimals, at_most_one=at_most_one) for end in LIMITS[1:])}]"


def p_value(p: float, is_bound: bool = False) -> str:
    """A p-value as a table shows it. A resampling test in which no resample reached the data gives a bound.

    >>> p_value(0.0412), p_value(0.0002), p_value(0.9999), p_value(0.0142, True), p_value(0.0503)
    ('.041', '< .001', '> .999', '< .015', '.0503')
    """
    if p < 0.001:
        return "< .001"
    if is_bound:
        return f"< {number(math.ceil(1000 * p) / 1000, 3, at_most_one=True)}"
    decimals = 4 if p != 0.05 and round(p, 3) == 0.05 else 3  # .050 would not show on which side it lies
    return "> .999" if p > 0.999 else number(p, decimals, at_most_one=True)


def bayes_factor(factor: float) -> str:
    """A Bayes factor as a table shows it.

    >>> [bayes_factor(x) for x in (3.216, 41.7, 2e9, 0.0312, 1e-5)]
    ['3.22', '42', '> 1,000', '0.031', '< 0.001']
    """
    if factor > _VAST or factor < 1 / _VAST:
        return f"> {_VAST:,}" if factor > 1 else f"< {1 / _VAST}"
    return number(factor, 0 if factor >= 10 else 2 if factor >= 0.1 else 3)


def stated(name: str, value: str) -> str:
    """A statistic and its value or its bound."""
    return f"{name} {value}" if value[0] in "<>" else f"{name} = {value}"


def p_of(row: Row) -> float:
    """The p by which a row is judged: Holm's, if it has one."""
    return float(row["p"] if math.isnan(row.get("p_holm", math.nan)) else row["p_holm"])


def degrees(df: float) -> str:
    return number(df, 0 if df % 1 == 0 else 1).replace(",", "")


def ratio_test(row: Row) -> str:
    """A χ² or an F test, with its degrees of freedom and p."""
    name = f"χ²({degrees(row['df'])})"
    if math.isfinite(row.get("df_error", math.nan)):
        name = f"{italic('F')}({degrees(row['df'])}, {degrees(row['df_error'])})"
    return (
        f"{name} = {number(row['statistic'])}, {stated(P, p_value(row['p'], row.get('p_is_bound', False)))}"
    )


def listed(parts: Sequence[str]) -> str:
    """A series with its serial comma, or with semicolons if its parts hold commas."""
    mark = ";" if any(", " in re.sub(r"\(.*?\)", "", part) for part in parts) else ","
    if len(parts) == 2:
        return (" and " if mark == "," else ", and ").join(parts)
    return f"{mark} ".join([*parts[:-1], f"and {parts[-1]}"] if len(parts) > 1 else parts)


def title_case(text: str) -> str:
    """A title of sdtlab's own, with a capital for each major word."""
    minor = r"(?:a|an|and|as|at|by|for|in|of|on|or|the|to)\b"
    return capital(re.sub(rf"(?<![^\s-])(?!{minor})[a-z](?=[a-z])", lambda first: first[0].upper(), text))
