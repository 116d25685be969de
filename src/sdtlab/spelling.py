"""Options in messages: flags on the command line, and keywords in Python.

Every message is written, and saved, with flags. It is respelt here at the moment that it is shown.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

_as_flags = False  # for the whole process, since the app and the workers run in threads

_NO_KEYWORD = ("apa", "details", "json", "save", "report", "plot", "figure", "export", "output", "help")
DECLARED = Path(__file__).with_name("declared_words.json")  # scripts/list_options.py writes it
_WORDS = json.loads(DECLARED.read_text(encoding="utf-8"))
_SWITCHES = _WORDS["switches"]
_BY_NAME = _WORDS["by_name"]  # these take a dict
_FREE_TEXT = {"designated": ["yes", "no"], "delimiter": ["space"], "share": ["mu", "sigma"], "test": ["mu"]}
# The words that are a value when they follow their flag. Any other word there belongs to the sentence.
_CHOICES = "|".join(
    rf"(?<=--{flag}[ =])(?:{'|'.join(words)})" for flag, words in (_WORDS["choices"] | _FREE_TEXT).items()
)
_NUMBER = r"-?\d+(?:\.\d+)?"
_NUMBERS = rf"{_NUMBER}(?:,{_NUMBER})*"
QUOTED = r""""[^"\n]*"|'[^'\n]*'"""
_VALUE = (
    rf"{QUOTED}|(?<=scale )(?:{_NUMBER} {_NUMBER}|LEAST MOST)|\d+afc|{_NUMBERS}|\w+=[\w|@-]*(?:\.\d+)?"
    rf"|[A-Z]+(?:\.\.[A-Z]+)?|[a-z]+\d+|{_CHOICES}"
)
COMMAND_NAME = r"\b(?P<family>lineups|ratings) (?P<call>[a-z-]+)"
_COMMAND = (
    rf"sdtlab {COMMAND_NAME} (?P<data>{QUOTED}|[A-Z]+)"
    rf"(?P<options>(?: --[a-z-]+(?: (?:{_VALUE})(?![\w-]))?)+)"
)


@contextmanager
def flags(wanted: bool = True) -> Iterator[None]:
    """Show options as flags inside this block, as the command line does."""
    global _as_flags
    before = _as_flags
    _as_flags = wanted
    try:
        yield
    finally:
        _as_flags = before


def shows_flags() -> bool:
    """Whether the reader is at the command line."""
    return _as_flags


def spelt(message: str, own_text: Iterable[object] = ()) -> str:
    """A message with its options as the reader would type them."""
    return message if _as_flags else as_keywords(message, own_text)


def as_keywords(message: str, own_text: Iterable[object] = ()) -> str:
    """A message with keywords in place of flags. Quoted text, and any of ``own_text``, stays as it is.

    >>> as_keywords("No row holds '--size'. Check --count-columns, or add --method ml and --bins 60,80.")
    'No row holds \\'--size\\'. Check count_columns=, or add method="ml" and bins=[60, 80].'
    """
    if "--" not in message:
        return message
    mentioned = {text for text in own_text if isinstance(text, str) and text in message}
    own = sorted(mentioned, key=len, reverse=True)
    kept = [rf"{re.escape(text)}(?![\w-])" for text in own if re.search("--[a-z]", text)]
    row_tests = [re.escape(text) for text in own if "=" in text]  # such a value may hold spaces
    option = option_pattern("|".join([*row_tests, _VALUE]))
    return re.sub("|".join([*kept, rf"(?<!\w)(?:{QUOTED})(?!\w)", _COMMAND, option]), _respelt, message)


def option_pattern(value: str = _VALUE, *, named: bool = True) -> str:
    """The pattern of a flag, with its value if one follows. Its groups are ``named`` flag and value."""
    first, second = ("?P<flag>", "?P<value>") if named else ("?:", "?:")
    return rf"(?<![^\s(])--({first}[a-z]+(?:-[a-z]+)*)(?:[ =]({second}{value})(?![\w-]))?(?![\w-]|\.\w)"


def _respelt(match: re.Match[str]) -> str:
    if match["flag"]:
        return _keyword(match)
    if not match["call"]:
        return match[0]
    options = list(re.finditer(option_pattern(), match["options"]))
    if any(option["flag"] in _NO_KEYWORD for option in options):
        return match[0]
    arguments = [_literal(match["data"]), *map(_keyword, options)]
    return f"{match['family']}.{match['call'].replace('-', '_')}({', '.join(arguments)})"


def _keyword(match: re.Match[str]) -> str:
    flag, value = match["flag"], match["value"]
    if flag in _NO_KEYWORD:
        return match[0]
    switch = flag if flag in _SWITCHES else flag.removeprefix("no-")
    if switch in _SWITCHES:
        rest = match[0].removeprefix(f"--{flag}")
        return f"{switch.replace('-', '_')}={switch == flag}{rest}"
    keyword = flag.replace("-", "_")
    if value is None:
        return f"{keyword}="
    if flag in _BY_NAME and "=" in value:
        name, _, setting = value.strip("\"'").partition("=")
        return f'{keyword}={{"{name}": {_literal(setting)}}}'
    if flag == "scale" and " " in value:
        return f"scale=({value.replace(' ', ', ')})"
    return f"{keyword}={_literal(value)}"


def _literal(value: str) -> str:
    if re.fullmatch(rf"{QUOTED}|{_NUMBER}|N|X", value):
        return value
    return f"[{value.replace(',', ', ')}]" if re.fullmatch(_NUMBERS, value) else f'"{value}"'
