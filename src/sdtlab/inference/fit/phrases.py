"""The short texts that name means and contrasts, such as ``time | age`` or ``trend(dose)``."""

import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from sdtlab.errors import InputError

_TOKEN = re.compile(r"""`[^`]*`|"[^"]*"|(?<![^\s(,])'[^']*'|.""", re.DOTALL)
_CALL = re.compile(r"(`[^`]*`|[^(]+?)\s*\((.*)\)", re.DOTALL)


class Named(NamedTuple):
    """A predictor, with any ``values`` that were chosen for it, or ``weights`` on its levels."""

    name: str
    values: tuple[Any, ...] = ()
    weights: Mapping[Any, float] | None = None
    is_trend: bool = False


def read_phrase(text: str, is_known: Callable[[str], bool]) -> tuple[list[Named], list[Named]]:
    """The predictors before any bar, and those after it. A column's whole name needs no quotes.

    >>> read_phrase("dose(low=-1, high=1):cue | age(20, 60)", lambda name: False)[1][0].values
    ('20', '60')
    """
    if is_known(text):
        return [Named(text)], []
    first, *rest = _split(text, "|")
    if len(rest) > 1:
        raise InputError(f"{text!r} has two bars. Write one, as in 'time | age, sex'.")
    named = [_named(own, is_known) for own in _split(first, ":*,")]
    return named, [_named(own, is_known) for part in rest for own in _split(part, ":*,")]


def _split(text: str, separators: str) -> list[str]:
    """At separators outside quotes and parentheses."""
    parts = [""]
    depth = 0
    for token in _TOKEN.findall(text):
        depth += (token == "(") - (token == ")")
        if len(token) == 1 and token in separators and not depth:
            parts.append("")
        else:
            parts[-1] += token
    if depth or not all(own.strip() for own in parts):
        raise InputError(f"{text!r} is incomplete. Write it like 'time', 'age:time' or 'time | age'.")
    return [own.strip() for own in parts]


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "`\"'" else text


def _named(text: str, is_known: Callable[[str], bool]) -> Named:
    call = _CALL.fullmatch(text)
    if is_known(text) or not call:
        return Named(_unquoted(text))
    name = _unquoted(call[1])
    arguments = _split(call[2], ",")
    if name in ("factor", "log", "scale", "center") and not is_known(name) and len(arguments) == 1:
        return Named(_unquoted(arguments[0]))  # as the formula spells it
    if name == "trend" and not is_known(name):
        return Named(_unquoted(arguments[0]), tuple(map(_unquoted, arguments[1:])), is_trend=True)
    pairs = [_split(own, "=") for own in arguments]
    if all(len(own) == 1 for own in pairs):
        return Named(name, tuple(map(_unquoted, arguments)))
    try:
        weights = {_unquoted(level): float(Fraction(weight.replace("−", "-"))) for level, weight in pairs}
    except (ValueError, ZeroDivisionError):
        weights = {}
    if len(weights) < len(pairs):
        raise InputError(
            f"{text!r} must give each of its levels one number, as in '{name}(first=-1, second=1/2, "
            "third=1/2)'. Put quotes around a level that holds a comma or an equals sign."
        )
    return Named(name, weights=weights)
