"""``sdtlab.apa``: a result's Results, warnings, Method, references and tables, in that order."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from sdtlab.files import PathLike, check_suffix, write_bytes, write_text
from sdtlab.results import Result
from sdtlab.results.briefs import ANSWER
from sdtlab.results.conditions import in_order
from sdtlab.results.document import Block, Heading, as_markdown, as_text, italic
from sdtlab.results.first_screen import simulated
from sdtlab.results.headings import label
from sdtlab.results.inputs import explained, protected
from sdtlab.results.wording import one_line
from sdtlab.writing import comparisons, descriptions, fits, notation
from sdtlab.writing.draft import Draft

SUFFIXES = (".docx", ".txt", ".md")
_WRITERS = {
    "lineups compare": comparisons.write,
    "lineups describe": descriptions.write,
    "ratings describe": descriptions.write,
}
_MOST_GROUPS = 20  # whose summaries are given whole
_PRIORS = (
    "A colon marks an effect on the parameter before it, and an SD is that of a random effect. The priors "
    "are normal(mean, SD, any bounds), halfnormal(scale), gamma(shape, rate) and LKJ(shape)."
)


def apa(result: Result, path: PathLike | None = None, *, labels: Mapping[str, str] | None = None) -> str:
    """Write up a result in APA 7 style, with its warnings, methods, references and tables.

    Parameters
    ----------
    result
        Any result, fresh or loaded.
    path
        A .docx, .txt or .md file to write. The plain text is returned in any case.
    labels
        New names for factors and conditions, such as ``{"cs": "stimulus"}``.

    Examples
    --------
    >>> from sdtlab import lineups
    >>> text = apa(lineups.compare(lineups.example("lab"), by="condition"), "results.docx")
    >>> "difference = −0.38, 95% CI [−0.56, −0.21], p < .001." in text
    True
    """
    if path is not None:
        check_suffix(path, SUFFIXES, "apa")
    with explained(result, "A write-up cannot be made"):
        blocks = list(_blocks(Draft(in_order(result), labels)))
    suffix = Path(path or "").suffix.lower()
    if path is not None and suffix == ".docx":
        from sdtlab.results.word import as_word  # slow to import

        write_bytes(path, as_word(blocks), protected(result))
    elif path is not None:
        write_text(path, (as_markdown if suffix == ".md" else as_text)(blocks), protected(result))
    return as_text(blocks)


def _blocks(draft: Draft) -> Iterator[Block]:
    result = draft.result
    is_fit = (
        result.analysis.endswith(" fit")
        and hasattr(result, "means")
        and all(group.fitted for group in result.results)
    )
    (fits.write if is_fit else _WRITERS.get(result.analysis, _from_summaries))(draft)
    yield Heading("Results")
    yield from filter(None, [simulated(result), *draft.paragraphs])
    assumed = [f"Assumed: {result.spelt(own)}" for source in result.sources for own in source.assumed]
    if warnings := [*result.warnings, *dict.fromkeys(assumed)]:
        yield Heading("Warnings to Resolve or Report")
        yield from map(one_line, warnings)
    if result.methods:
        yield Heading("Data Analysis")
        yield _method(draft)
    said = " ".join([*draft.paragraphs, result.methods])
    if cited := {own for own in result.references if own.partition(",")[0] in said}:
        yield Heading("References")
        yield from map(_reference, sorted(cited, key=str.casefold))
    yield from draft.tables


def _from_summaries(draft: Draft) -> None:
    """Any other analysis says what its own summary says, over the tables that it prints."""
    result = draft.result
    draft.interval = f"{100 * draft.level:g}% interval"  # one analysis can have both kinds
    draft.say(*(_restyled(draft.reworded(own)) for own in result.overview))
    for group in result.results:
        said = map(draft.reworded, group.summary[: None if len(result.results) <= _MOST_GROUPS else 1])
        draft.say(f"For {draft.where(group.group)}:" if group.group else "", *map(_restyled, said))
    cited = []
    titles = {name: own.title for group in result.results for name, own in group.tables.items() if own.shown}
    if ANSWER not in titles and len(estimates := result.table()):
        estimates = estimates.drop(columns=["mean", "sd"], errors="ignore")
        meanings = [result.meanings.get(name, "") for name in estimates["name"]]
        cited.append(
            draft.table("Estimates", estimates.assign(meaning=meanings) if any(meanings) else estimates)
        )
    cited += [
        draft.table(notation.title_case(one_line(own)), result.table(name)) for name, own in titles.items()
    ]
    draft.say(
        result.caution,
        f"See Tables 1–{len(cited)}." if cited[1:] else "".join(f"See {own}." for own in cited),
    )


def _restyled(sentence: str) -> str:
    """One of sdtlab's own sentences, with its intervals in brackets and its p-values as the APA has them."""
    sentence = re.sub(r"(% interval) ([^\s()]+) to ([^\s()]*[^\s(),.;])", r"\1 [\2, \3]", one_line(sentence))
    sentence = re.sub(r"(?<=[\s\[(])-(?=\d)", "−", sentence)
    sentence = re.sub(r"\bp ([=<]) 0\.", rf"{notation.P} \1 .", sentence)
    return re.sub(r"\b(d(?=′)|G(?=²))", italic(r"\1"), sentence)


def _method(draft: Draft) -> str:
    result = draft.result
    text = _restyled(result.methods)
    if "priors" in result.table_names:
        priors = result.table("priors")[["parameter", "prior"]].drop_duplicates()
        rows = pd.DataFrame({"name": priors["parameter"].map(label), "prior": priors["prior"]})
        table = draft.table("Priors", rows, _PRIORS, {"name": "Parameter"})
        text = text.replace('the table "priors"', table)
    return f"{text} The analysis was run in sdtlab {result.version}."


def _reference(text: str) -> str:
    """With the journal and its volume, or else the book's title, in italics."""
    text = re.sub(r"(?<=\d)-(?=\d+\.$)", "–", one_line(text))
    if article := re.fullmatch(r"(.*[.?] )([^.?]+, \d+)((?:\(\d+\))?(?:, [^ ]+)?\.)", text):
        return f"{article[1]}{italic(article[2])}{article[3]}"
    return re.sub(r"(?<=\d{4}\)\. )([^.(]*[^.( ])", italic(r"\1"), text, count=1)
