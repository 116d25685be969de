"""The menus that say how to read one file. Each upload has its own, so none inherits another's."""

from pathlib import Path
from typing import Any

from shiny import Inputs, Outputs, Session, module, reactive, render, ui

from sdtlab.app import jobs
from sdtlab.app.background import Background
from sdtlab.app.fields import Columns, named, section, shown_if
from sdtlab.app.form import Form
from sdtlab.app.jobs import Job
from sdtlab.app.menus import Column, as_choices, offer
from sdtlab.app.requests import usual_columns
from sdtlab.tables.preparation import preview
from sdtlab.tables.sources import sheet_names


class _Sheet(Column):
    def connect(self, inputs: Inputs, columns: Any) -> None:
        """Its choices are sheets, which are listed before any column is."""


_SHEET = _Sheet("sheet", "Sheet", hint="If none is chosen, sdtlab looks for the one with data.")


@module.ui
def layout(job: Job) -> ui.Tag:
    """The menus, of which those that list columns wait until the file has been opened."""
    sections = [section(title, fields) for title, fields in job.sections.items()]
    return ui.div(
        shown_if("output.has_sheets", _SHEET.layout()),
        shown_if("output.has_columns", [field.layout() for field in job.mapping], sections),
        section("The file's format", jobs.FILE_FORMAT),
        ui.div(ui.output_text("has_sheets"), ui.output_text("has_columns"), hidden=True),
    )


@module.server
def serve(input: Inputs, output: Outputs, session: Session, job: Job, path: Path) -> "FileForm":
    """The server's side of those menus."""
    return FileForm(job, path, session)


class FileForm:
    def __init__(self, job: Job, path: Path, session: Session) -> None:
        self.path = path
        self._family = job.family
        self.columns = reactive.value[Columns]({})  # a rule that is half typed leaves the menus be
        rarer = [field for fields in job.sections.values() for field in fields]
        self.form = Form((_SHEET, *job.mapping, *rarer, *jobs.FILE_FORMAT), session, self.columns)
        self._shape = Form((_SHEET, *jobs.FILE_FORMAT, *jobs.NEW_COLUMNS), session, self.columns)
        self._contents: Background[Columns] = Background(session)
        sheets: Background[list[str]] = Background(session)
        sheets.start(lambda: sheet_names(path))
        offer(session.input, "sheet", lambda: as_choices(sheets.value() or ()))
        reactive.effect(self._list_contents)
        reactive.effect(self._keep_contents)
        show_flag(session, "has_sheets", lambda: "yes" if len(sheets.value() or ()) > 1 else "")
        show_flag(session, "has_columns", lambda: "yes" if self.columns() else "")

    def _list_contents(self) -> None:
        options = self._shape.filled().options
        self._contents.start(lambda: preview(self.path, usual_columns(self._family), options))

    def _keep_contents(self) -> None:
        self.columns.set(self._contents.required())


def show_flag(session: Session, name: str, text: Any) -> None:
    """Send a text that only the page's conditions read."""
    session.output(suspend_when_hidden=False)(render.text(named(name, text)))
