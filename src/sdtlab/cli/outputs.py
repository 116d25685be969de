"""Where a result goes: the terminal, and the files that were asked for."""

import itertools
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

import sdtlab
from sdtlab.cli.console import show, tell
from sdtlab.cli.flags import COVER, LOOK, converted
from sdtlab.errors import InputError, SdtlabError, flag, refuse_unused
from sdtlab.files import check_suffix, check_target, fingerprints, same_file, write_text
from sdtlab.results import Result
from sdtlab.results.display import as_text
from sdtlab.results.exporting import as_csv, check_export
from sdtlab.results.first_screen import merged_warnings
from sdtlab.results.netcdf import is_netcdf, omissions
from sdtlab.results.saving import to_json

_PLOT_KEYWORDS = {
    "label": "labels",
    "plot_color": "colors",
    "plot_size": "size",
    "plot_order": "order",
    "plot_factor": "factors",
    "plot_parameter": "parameter",
}


class Output(NamedTuple):
    """A file to write, the option that asked for it, and the name of its table or figure."""

    option: str
    path: str
    name: str | None = None

    def check_format(self) -> None:
        if self.option == "plot":
            from sdtlab.plots.drawing import SUFFIXES

            check_suffix(self.path, SUFFIXES, "plot")
        elif self.option == "export":
            check_export(self.path, self.name)
        elif self.option == "report":
            check_suffix(self.path, (".html", ".htm"), "report")
        elif self.option == "apa":
            from sdtlab.writing.manuscript import SUFFIXES as DOCUMENTS

            check_suffix(self.path, DOCUMENTS, "apa")
        elif self.option == "save":
            check_suffix(self.path, (".json",), "save")

    def write(self, result: Result, wanted: Mapping[str, Any]) -> None:
        if self.option == "plot":
            with warnings.catch_warnings(record=True) as raised:
                warnings.simplefilter("always", sdtlab.SdtlabWarning)
                sdtlab.plot(result, self.name, path=self.path, **_look(wanted, self.name))
            for warning in raised:
                tell(f"Warning: {warning.message}")
        elif self.option == "export":
            result.export(self.path, self.name)
            for omission in omissions(result) if is_netcdf(self.path) else ():
                tell(f"Warning: {omission}")
        elif self.option == "report":
            sdtlab.report(result, self.path, **_cover(wanted))
        elif self.option == "apa":
            sdtlab.apa(result, self.path, labels=_look(wanted)["labels"])
        else:
            result.save(self.path)


def _outputs(wanted: Mapping[str, Any]) -> list[Output]:
    """Every file that the options ask for, the saved result first."""
    return [
        *(Output(option, path) for option in ("save", "report", "apa") for path in wanted.get(option) or ()),
        *_paired("export", wanted.get("export") or [], "table", wanted.get("table") or []),
        *_paired("plot", wanted.get("plot") or [], "figure", wanted.get("figure") or []),
        *([Output("output", wanted["output"])] if wanted.get("output") is not None else []),
    ]


def _cover(wanted: Mapping[str, Any]) -> dict[str, str | None]:
    return {option.name: wanted.get(option.name) for option in COVER}


def _look(wanted: Mapping[str, Any], figure: str | None = None) -> dict[str, Any]:
    """The keywords of ``plot``. Of several figures, only an interaction takes factors and a parameter."""
    given = converted({option.name: option for option in LOOK}, {o.name: wanted.get(o.name) for o in LOOK})
    look = {_PLOT_KEYWORDS[option.name]: given.get(option.name) for option in LOOK}
    if figure != "interaction" and "interaction" in (wanted.get("figure") or ()):
        look |= {"factors": None, "parameter": None}
    return look


def _check_look(wanted: Mapping[str, Any]) -> None:
    if not wanted.get("plot"):
        given = {option.name: wanted.get(option.name) or None for option in LOOK}
        refuse_unused("without --plot or --apa", label=None if wanted.get("apa") else given["label"])
        refuse_unused("without --plot", **given | {"label": None})
        _look(wanted)
        return
    from sdtlab.plots.drawing import checked_colours, checked_size

    checked_colours(_look(wanted)["colors"])
    checked_size(_look(wanted)["size"])


def _paired(option: str, paths: Sequence[str], naming: str, names: Sequence[str]) -> list[Output]:
    """Files and names in the order given. One name also serves several files of different formats."""
    if not paths:
        refuse_unused(f"without {flag(option)}", **{naming: names or None})
    named = [path for path in paths if not is_netcdf(path)] or list(paths)  # the draws need no name
    if len(names) == 1 and len({Path(path).suffix.lower() for path in named}) == len(named):
        names = [names[0]] * len(named)
    if names and len(names) != len(named):
        raise InputError(
            f"There are {len(named)} of {flag(option)} and {len(names)} of {flag(naming)}. "
            f"Give one {flag(naming)} for each {flag(option)}, in the same order.",
            naming,
        )
    name_of = dict(zip(named, names, strict=False))
    return [Output(option, path, name_of.get(path)) for path in paths]


def check(wanted: Mapping[str, Any], inputs: Sequence[str], protect: Iterable[str] = ()) -> None:
    """Refuse now, before any long work, an output that could not be written afterwards.

    ``inputs`` are paths, and ``protect`` the fingerprints of further inputs.
    """
    outputs = _outputs(wanted)
    if wanted.get("json"):
        refuse_unused("with --json, which prints everything", details=wanted.get("details"))
    if not wanted.get("report"):
        refuse_unused("without a report", **_cover(wanted))
    _check_look(wanted)
    would_replace = any(os.path.isfile(output.path) for output in outputs)
    protected = {*protect, *_fingerprints(inputs)} if would_replace else set()
    for output in outputs:
        check_target(output.path, protected)
    for one, other in itertools.combinations(outputs, 2):
        if same_file(one.path, other.path):
            raise InputError(
                f"{flag(one.option)} and {flag(other.option)} both name {one.path}. Give each its own file."
            )
    for output in outputs:
        output.check_format()


def _fingerprints(inputs: Sequence[str]) -> Iterator[str]:
    for path in inputs:
        for file in Path(path).glob("*.csv") if os.path.isdir(path) else [path]:
            yield from fingerprints(file)


def deliver(result: Result, wanted: Mapping[str, Any]) -> None:
    """Write and print a result. It is saved first, so that no later failure can lose it."""

    steps = _steps(result, wanted)
    steps.insert(len(wanted.get("save") or ()), ("", partial(_print, result, wanted)))
    _attempt_all(steps)


def _print(result: Result, wanted: Mapping[str, Any]) -> None:
    try:
        if wanted.get("json"):
            show(to_json(result, draws=False))
        else:
            show(as_text(result, warnings=False, details=bool(wanted["details"])) + "\n")
    finally:
        for warning in merged_warnings(result, result.spelt):
            tell(f"Warning: {warning}")


def write(result: Result, wanted: Mapping[str, Any]) -> None:
    """Write the reports, the tables and the figures that were asked for."""
    _attempt_all(_steps(result, wanted))


def _steps(result: Result, wanted: Mapping[str, Any]) -> list[tuple[str, Callable[[], None]]]:
    return [(output.path, partial(output.write, result, wanted)) for output in _outputs(wanted)]


def _attempt_all(steps: Sequence[tuple[str, Callable[[], None]]]) -> None:
    """One output that fails costs none of the others. Each step comes with the file that it writes."""
    written = []
    failures: list[tuple[str, SdtlabError]] = []
    for path, step in steps:
        try:
            step()
        except SdtlabError as error:
            failures.append((path, error))
        else:
            written.append(path)
    if any(written):
        tell(f"Wrote {', '.join(filter(None, written))}")
    if failures:
        (_, first), *others = failures
        unwritten = ", ".join(path or "standard output" for path, _ in others)
        raise SdtlabError(f"{first} Also not written: {unwritten}.", first.option) if others else first


def deliver_data(frame: pd.DataFrame, wanted: Mapping[str, Any]) -> None:
    """Write a table of data as CSV."""
    if wanted["output"]:
        write_text(wanted["output"], as_csv(frame))
        tell(f"Wrote {wanted['output']}")
    else:
        show(as_csv(frame))
