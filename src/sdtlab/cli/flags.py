"""Declared options as the flags that typer reads, and the flags for output."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any

import typer

from sdtlab.errors import InputError, flag, once_each
from sdtlab.options.declaration import Option, declared
from sdtlab.options.kinds import FILE, NUMBERS, SWITCH, Kind
from sdtlab.reports.cover import Cover

FILES = Kind(list[str], "FILE")
_NAMES = Kind(list[str], "NAME")


def extra(name: str, kind: Kind, help_text: str) -> Option:
    """An option that only the command line has."""
    return Option(name, (), (help_text, kind))


def _labels(pairs: list[str]) -> dict[str, str]:
    return once_each((old, new) for old, new in (pair.split("=", 1) for pair in pairs))


EXAMPLE = extra("example", Kind(str, "NAME"), "Use a shipped example in place of a file.")
DATA_OUTPUT = extra("output", FILE, "Write the data to this CSV file, not to standard output.")
FIGURES_AND_TABLES = (
    extra("apa", FILES, "Write the Results, methods and tables in APA style, as .docx, .txt or .md."),
    extra("plot", FILES, "Draw a figure as .png, .svg or .pdf."),
    extra("figure", _NAMES, "Which figure each --plot draws; by default the main one."),
    extra(
        "export", FILES, "Write a table as .csv, .xlsx, .docx, .md or .tex, or the draws as .nc for ArviZ."
    ),
    extra("table", _NAMES, "Which table each --export writes; by default the estimates, or all in .xlsx."),
)
LOOK = (
    extra(
        "label",
        Kind(list[str], "OLD=NEW", _labels),
        "Show a condition, a factor or an axis under another name.",
    ),
    extra("plot_color", Kind(list[str], "COLOUR"), "The colour of each series in turn."),
    extra("plot_size", Kind(str, "W,H", NUMBERS.convert), "The figure's width and height in inches."),
    extra("plot_order", _NAMES, "Each condition in turn; by default in the data's own order."),
    extra(
        "plot_factor", Kind(list[str], "COL"), "An interaction plot's axis, then its lines, then its panels."
    ),
    extra("plot_parameter", Kind(str, "NAME"), "The quantity that an interaction plot shows."),
)
COVER = tuple(declared(Cover).values())
DETAILS = extra("details", SWITCH, "Print every table and check, and each group in full.")
OUTPUTS = (
    DETAILS,
    extra("json", SWITCH, "Print the result as JSON."),
    extra("report", FILES, "Write a self-contained HTML report."),
    extra("save", FILES, "Save the result as JSON, for sdtlab report and sdtlab.load."),
    *FIGURES_AND_TABLES,
    *LOOK,
    *COVER,
)


def flags(options: Iterable[Option], panel: str) -> list[inspect.Parameter]:
    """Options in the form that typer reads. Each is None unless given, so the library's default holds."""
    made = []
    for option in options:
        spellings = [flag(option.name)]
        if option.name == "output":  # that of sdtlab report is a page, which other commands call --report
            spellings += ["-o"] if option is DATA_OUTPUT else ["-o", "--report"]
        if bool in option.types and option.kind is SWITCH and not option.name.startswith("no_"):
            spellings = [f"{flag(option.name)}/{flag('no_' + option.name)}"]
        read = typer.Option(
            *spellings,
            help=f"{option.help} Repeatable." if option.kind.parsed == list[str] else option.help,
            metavar=option.kind.metavar,
            show_default=False,
            rich_help_panel=panel,
        )
        default = option.default if option.required else None
        made.append(_parameter(option.name, Annotated[option.kind.parsed | None, read], default))
    return made


def argument(name: str, parsed: Any, metavar: str, help_text: str, default: Any = None) -> inspect.Parameter:
    """A value that is given without a flag."""
    read = typer.Argument(metavar=metavar, help=help_text, show_default=False)
    return _parameter(name, Annotated[parsed, read], default)


def _parameter(name: str, annotation: Any, default: Any) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def with_parameters(function: Callable[..., None], listed: list[inspect.Parameter]) -> Callable[..., None]:
    """A function that typer sees as having these parameters."""

    def callback(**given: Any) -> None:
        function(**given)

    callback.__signature__ = inspect.Signature(listed)  # type: ignore[attr-defined]
    callback.__annotations__ = {parameter.name: parameter.annotation for parameter in listed}
    return callback


def converted(options: Mapping[str, Option], given: Mapping[str, Any]) -> dict[str, Any]:
    """The library's values for those of these options that were given."""
    values = {}
    for name, option in options.items():
        if given[name] not in (None, [], ()):
            try:
                values[name] = option.kind.convert(given[name])
            except InputError as error:
                raise InputError(f"In {flag(name)}, {error}", name) from error
            except ValueError as error:
                message = f"{flag(name)} cannot be {given[name]!r}. Write it as {option.kind.metavar}."
                raise InputError(message, name) from error
    return values
