"""A result's sentences for a reader who will never type a command.

Sentences are written, and saved, with flags and identifiers. A report rewords them here, and quotes the
originals in its section on reproducing.
"""

import re

from sdtlab.results import Result
from sdtlab.results.headings import with_symbols
from sdtlab.spelling import COMMAND_NAME, QUOTED, option_pattern

# What each option sets. One that is not here is called by the words of its name.
_OPTIONS = {
    "bins": "confidence bins",
    "bootstrap": "the number of resamples",
    "by": "the grouping",
    "calibration": "the calibration",
    "case": "a case number",
    "condition-sd": "the SD of the effect",
    "confidence": "the column of confidence",
    "costs": "a list of costs",
    "define": "a new column",
    "designated": "whether an innocent suspect was designated",
    "draws": "the number of draws",
    "drop": "the rows to leave out",
    "fix": "a fixed value",
    "innocent": "the innocent suspect's picks",
    "item-sd": "the SD of items",
    "joint": "a joint fit",
    "keep": "the rows to keep",
    "limit": "the false-ID limit",
    "lineups": "the number of lineups",
    "missing": "the code for no answer",
    "mock-share": "the suspect's share of mock witnesses' picks",
    "n": "the sample sizes",
    "nested-items": "the nesting of items",
    "participant": "the column of participants",
    "present": "which lineups held the culprit",
    "reject": "which responses are rejections",
    "rule": "the decision rule",
    "scale": "the confidence scale",
    "signal": "which stimulus is the signal",
    "size": "the lineup size",
    "suspect": "which picks are of the suspect",
    "words": "the words of the scale",
    "yes": "which answers mean signal",
}
# How an option reads with one of its choices.
_CHOICES = {
    "innocent-distribution": "a {} distribution for the innocent suspect",
    "method": "the {} method",
    "model": "the {} model",
    "objective": "the {} objective",
    "rule": "the {} rule",
    "thresholds": "{} thresholds",
    "variance": "{} variance",
}
_CHOICE_WORDS = {"bayes": "Bayesian", "ml": "maximum-likelihood", "meta-d": "meta-d′"}
_WITH_VALUE = ("formula", "candidate", "mock-share")  # the value is the point of the remedy
_COMMANDS = {
    "base-rate": "an audit of the base rate",
    "calibrate": "a calibration",
    "case": "the weighing of a case",
    "compare": "a comparison",
    "describe": "a description",
    "fit": "a model fit",
}
# Whole phrases that the rules would leave clumsy.
_PHRASES = {
    r"(?<=[:;] )not --keep ": "rows without ",
    r"(?<=[:;] )--drop (?=.* \([\d,]+\))": "rows with ",
    r"add --designated yes, no or TEST": "say whether an innocent suspect was designated, and where",
    r"add --designated yes, or --designated TEST for some rows": "state that, for all rows or for some",
    r"add --designated no to": "state that none was designated, to",
    r"add --innocent TEST, or --designated yes if": "state which picks were of that suspect, or that",
    r"To leave them out, add --drop .*": "The analysis can be run again without them.",
    r"give the column of sizes to --by and add --joint": "fit the sizes jointly, as groups,",
    r"name people with --participant": "name the column of participants",
    r"(?<=Merge levels) with --bins": " of confidence",
    r"set it with --fix": "fix its value",
    r"Set a parameter with --fix": "Fix the value of a parameter",
    r"name it with --missing": "state that",
    r'add --drop "[^"]*"': "leave those rows out",
    r"add --define .* --case own_case": "give the cases numbers of their own",
    r"(?<=estimated): --prior .*": ".",
    r"(?<=difficulty, )add --.*, or a term for it": "give d′ a term for it",
    r'add --signal "[^"]*" or --signal "[^"]*"': "state which",
    r"add --signal for them": "state it to get them",
    r"with lineups case": "as one case",
    r" with ratings compare(?! --)": "",
    r'use ratings compare --candidate "bias=0"': "compare it with a model that has none",
    r"unless --limit is given": "unless one is stated",
    r"(?<=~ )COL": "condition",
    r"Give --bins two edges, or leave it out": "Use three bins",
    r"[Ss]et --bootstrap to (\S+) or more": r"Use \1 or more resamples",
    r"Add --bootstrap N": "Resample to get some",
    r"(?<=base rate): sdtlab lineups base-rate FILE --mock-share (\S+)": r", give the audit a share of \1.",
    r"(?<=unless )--size says otherwise": "another size is stated",
    r" \((?:see )?--[a-z-]+\)": "",
}
_OPTION = option_pattern()
_FLAGS = rf"{option_pattern(named=False)}(?:(?:,| or| and)? {option_pattern(named=False)})*"
_MEANS = rf",? (?:with|using|as with|as in) (?!--(?:{'|'.join(_CHOICES)}) (?!all))(?:{_FLAGS})"


class PlainWords:
    """Rewords a result's sentences, and leaves the user's own labels as they are."""

    def __init__(self, result: Result) -> None:
        self._names = {re.split(r"\W", name)[0] for group in result.results for name in group.estimates}
        labels = {own for own in result.labels() if isinstance(own, str)}
        labels -= {*self._names, *(result.settings.get("candidate") or ())}  # these are our identifiers
        at_risk = [own for own in labels if "--" in own or with_symbols(own, self._names) != own]
        # A term such as task[hard] is ours, and so is any longer label that holds one.
        kept = sorted((own for own in at_risk if not re.search(r"\w\[", own)), key=len, reverse=True)
        self._kept = "|".join(
            [*(rf"(?<!\w){re.escape(own)}(?!\w)" for own in kept), r"(?<!\w)'[^'\n]*'(?!\w)"]
        )
        self.as_typed: dict[str, None] = {}  # the sentences whose options were reworded, in order

    def __call__(self, text: str) -> str:
        sentences = re.split(r"(?<=\.) (?=[A-Z]|--|`|ratings |lineups )", text)
        return " ".join(map(self._sentence, sentences))

    def _sentence(self, sentence: str) -> str:
        kept: list[str] = []

        def set_aside(match: re.Match[str]) -> str:
            kept.append(match[0])
            return f"'\0{len(kept) - 1}'"

        flagged = re.sub(r"the table 'flagged'", "the table of people to look at", sentence.replace("\0", ""))
        masked = re.sub(self._kept, set_aside, flagged)
        worded = _without_options(masked)
        if worded != masked:
            self.as_typed[sentence] = None
            worded = worded[:1].upper() + worded[1:]
        worded = with_symbols(worded, self._names).replace("d_a", "dₐ")
        return re.sub("'\0(\\d+)'", lambda match: kept[int(match[1])], worded)


def _without_options(sentence: str) -> str:
    for phrase, plain in _PHRASES.items():
        sentence = re.sub(phrase, plain, sentence)
    sentence = re.sub(rf"`?(?:sdtlab )?{COMMAND_NAME}`?( (?=--))?", _command, sentence)
    sentence = re.sub(_MEANS, "", sentence)
    sentence = re.sub(rf"\b([Aa]dd|[Gg]ive) (?={_FLAGS})", _verb, sentence)
    sentence = re.sub(_OPTION, _option, sentence)
    return re.sub(r"\b(the|[Aa]nother|other|fewer) the ", r"\1 ", sentence)


def _command(match: re.Match[str]) -> str:
    if match["call"] not in _COMMANDS:
        return match[0]
    return _COMMANDS[match["call"]] + (" with " if match[0].endswith(" ") else "")


def _verb(match: re.Match[str]) -> str:
    return "State " if match[1].istitle() else "state "


def _option(match: re.Match[str]) -> str:
    flag, value = match["flag"], match["value"]
    if value and flag in _CHOICES:
        return _CHOICES[flag].format(_CHOICE_WORDS.get(value, value))
    words = _OPTIONS.get(flag, f"the {flag.replace('-', ' ')}")
    if value and flag == "scale" and not value.isupper():
        return f"that the scale runs from {value.replace(' ', ' to ')}"
    if value and flag in _WITH_VALUE:
        return f"{words} {value if re.fullmatch(QUOTED, value) else repr(value)}"
    return words
