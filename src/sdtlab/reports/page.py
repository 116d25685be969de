"""Setting a result as a page."""

import functools

import jinja2

from sdtlab.files import PathLike, write_text
from sdtlab.reports import content
from sdtlab.reports.cover import Cover
from sdtlab.reports.glossary import terms_in
from sdtlab.reports.plain_words import PlainWords
from sdtlab.reports.reproduction import command
from sdtlab.results import Result
from sdtlab.results.briefs import brief_of
from sdtlab.results.display import rows_used
from sdtlab.results.first_screen import LINES, first_screen
from sdtlab.results.inputs import explained, protected

NO_COVER = Cover()


def report(
    result: Result,
    path: PathLike,
    *,
    title: str | None = None,
    author: str | None = None,
    date: str | None = None,
    case_reference: str | None = None,
) -> None:
    """Write a result as one HTML page that needs no network and prints cleanly.

    Parameters
    ----------
    result
        Any result, fresh or loaded.
    path
        The file to write.
    title, author, date, case_reference
        The words at the head of the report, shown as typed.

    Examples
    --------
    >>> from sdtlab import lineups
    >>> report(lineups.base_rate(lineups.example("police")), "audit.html", case_reference="CR-2041")
    """
    cover = Cover(title, author, date, case_reference)
    write_text(path, Report(result).page(cover), protect=protected(result))


class Report:
    """A result's figures and tables, made once, to be set under any cover."""

    def __init__(self, result: Result) -> None:
        self._result = result
        self._words = PlainWords(result)
        with explained(result):
            self._pictures = content.pictures(result)
            self._screen = first_screen(result, self._words, least_room=LINES)
            self._tables = content.Tables(result, self._words, self._screen.tables)

    def article(self, cover: Cover = NO_COVER) -> str:
        """The report without the page around it, which the app shows as it is."""
        return render(
            "article.html",
            result=self._result,
            cover=cover,
            brief=brief_of(self._result),
            words=self._words,
            screen=self._screen,
            pictures=self._pictures,
            tables=self._tables,
            command=command(self._result),
        )

    def page(self, cover: Cover = NO_COVER) -> str:
        """The whole page."""
        return render("page.html", title=cover.title_or(self._result.title), article=self.article(cover))


def render(template: str, **values: object) -> str:
    """Fill a template. Every value is escaped, so that a label is always text."""
    return _templates().get_template(template).render(values)


@functools.cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("sdtlab.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(content=content, rows_used=rows_used, terms_in=terms_in)
    return templates
