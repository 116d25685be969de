"""Setting a result as a page."""

import functools

import jinja2

from sdtlab.files import PathLike, write_text
from sdtlab.plots.drawing import explained
from sdtlab.reports import content
from sdtlab.reports.reproduction import command
from sdtlab.results import Result
from sdtlab.results.display import rows_used
from sdtlab.results.inputs import protected


def report(result: Result, path: PathLike) -> None:
    """Write a result as one HTML page that needs no network and prints cleanly.

    Parameters
    ----------
    result
        Any result, fresh or loaded.
    path
        The file to write.

    Examples
    --------
    >>> from sdtlab import lineups
    >>> report(lineups.base_rate(lineups.example("police")), "audit.html")
    """
    write_text(path, page(result, article(result)), protect=protected(result))


def article(result: Result) -> str:
    """The report without the page around it, which the app shows as it is."""
    with explained(result):
        figures, left_out = content.pictures(result)
    return render("article.html", result=result, figures=figures, left_out=left_out, command=command(result))


def page(result: Result, body: str) -> str:
    """A whole page around a result's article."""
    return render("page.html", title=result.title, article=body)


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
    templates.globals.update(content=content, rows_used=rows_used)
    return templates
