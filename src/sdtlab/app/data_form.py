"""The half of a page that takes the data, and shows how its rows are classed as the menus change."""

from pathlib import Path
from typing import Any

from shiny import Inputs, Session, reactive, render, ui

from sdtlab.app import jobs
from sdtlab.app.background import Background
from sdtlab.app.fields import Columns, Text, error_place, given, named, offer
from sdtlab.app.jobs import SEVEN_COUNTS, TYPED_SIZE, Job
from sdtlab.app.requests import Reading, usual_columns
from sdtlab.errors import InputError
from sdtlab.reports import page
from sdtlab.tables.examples import EXAMPLES
from sdtlab.tables.labels import listing
from sdtlab.tables.preparation import preview
from sdtlab.tables.sources import sheet_names

SHEET = jobs.Column("sheet", "Sheet")
_ROW_TITLES = {"suspect": "Suspect picked", "filler": "Filler picked", "reject": "Nobody picked"}


def _rarer(job: Job) -> tuple[Text, ...]:
    own = jobs.MORE_FOR_LINEUPS if job.family == "lineups" else jobs.MORE_FOR_RATINGS
    return (*own, *jobs.SELECTION, *jobs.NEW_COLUMNS)


def layout(job: Job) -> Any:
    """The choice of source, and the controls of each source."""
    panels = {"file": _file_controls, "example": _example_controls, "counts": _count_controls}
    return (
        ui.input_radio_buttons("source", ui.span("Source", class_="visually-hidden"), dict(job.sources)),
        [ui.panel_conditional(f"input.source == '{s}'", panels[s](job)) for s in job.sources if s in panels],
    )


def _file_controls(job: Job) -> Any:
    rarer = [field.layout() for field in (*_rarer(job), *jobs.FILE_FORMAT)]
    return (
        ui.input_file("file", "CSV, Excel, ODS, SPSS, Stata or R file"),
        error_place("file"),
        ui.panel_conditional("output.has_sheets", SHEET.layout()),
        ui.panel_conditional(
            "output.has_file",
            ui.help_text("Known layouts are read at once. For any other, say what the columns hold."),
            [field.layout() for field in job.mapping],
            ui.tags.details(ui.tags.summary("More ways to read the file"), rarer),
        ),
        ui.div(ui.output_text("has_file"), ui.output_text("has_sheets"), hidden=True),
    )


def _example_controls(job: Job) -> Any:
    examples = EXAMPLES[job.family]
    about = [
        ui.panel_conditional(f"input.example == '{n}'", ui.help_text(f"{t}.")) for n, t in examples.items()
    ]
    return (
        ui.input_select("example", "Example", list(examples), selected=job.example),
        about,
        error_place("example"),
    )


def _count_controls(_: Job) -> Any:
    rows = []
    for response, title in _ROW_TITLES.items():
        fields = [field for (kind, _), field in SEVEN_COUNTS.items() if kind == response]
        boxes = ui.div([field.controls(ui.span(field.label)) for field in fields], class_="side-by-side")
        legend = ui.tags.legend(title if len(fields) == 1 else f"{title}, by confidence")
        rows.append(ui.tags.fieldset(legend, boxes, [error_place(f.name) for f in fields], class_="field"))
    size = TYPED_SIZE.controls(ui.span(TYPED_SIZE.label))
    return rows, ui.div(size, error_place(TYPED_SIZE.name), error_place("counts"), class_="field")


class DataForm:
    """The server's side of those controls."""

    def __init__(self, job: Job, inputs: Inputs, session: Session) -> None:
        self._job, self._inputs = job, inputs
        self._fields = (SHEET, *job.mapping, *_rarer(job), *jobs.FILE_FORMAT)
        self._upload = reactive.calc(self._named_upload)
        self._sheets: Background[list[str]] = Background(session)
        self._contents: Background[Columns] = Background(session)
        self.classed: Background[Any] = Background(session)
        for effect in self._list_sheets, self._list_contents, self._class_rows:
            reactive.effect(effect)
        offer(inputs, "sheet", lambda: self._sheets.value() or ())
        for field in self._fields[1:]:
            field.connect(inputs, self._contents.required)  # a bad file leaves the menus be
        flags = {"has_file": self._upload, "has_sheets": lambda: len(self._sheets.value() or ()) > 1}
        for name, holds in flags.items():
            session.output(suspend_when_hidden=False)(render.text(named(name, _as_flag(holds))))

    @property
    def places(self) -> list[str]:
        """Every field that can show an error."""
        typed = [field.name for field in (*SEVEN_COUNTS.values(), TYPED_SIZE)]
        return ["file", "example", "counts", *typed, *(field.name for field in self._fields)]

    def place_for(self, option: str | None) -> str:
        """Where a reading error goes: beside its own field if that is in view, else beside the source."""
        source = self._inputs.source()
        if source == "file":
            return str(option) if option in [field.name for field in self._fields] else "file"
        if source == "counts":
            return TYPED_SIZE.name if option == "size" else str(option) if option in self.places else source
        return source

    def columns(self) -> Columns:
        """The columns that can define groups."""
        if self._inputs.source() == "file" and (contents := self._contents.value()):
            return contents
        return {name: {} for name in self.classed.required().columns}

    def reading(self) -> Reading | None:
        """What the form says to read, or None when the job needs no data."""
        source, family = self._inputs.source(), self._job.family
        if source == "example":
            return Reading(family, example=self._inputs.example())
        if source == "counts":
            return Reading(family, typed=self._typed(), options={"size": TYPED_SIZE.value(self._inputs)})
        if source != "file":
            return None
        if not self._upload():
            raise InputError("Choose a file, or use an example.", "file")
        return Reading(family, self._upload(), options=given(self._fields, self._inputs))

    def is_blank(self) -> bool:
        """Whether the user has yet to give the data, so that it is too soon to find fault."""
        if self._inputs.source() == "counts":
            return any(self._inputs[f.name]() is None for f in (*SEVEN_COUNTS.values(), TYPED_SIZE))
        return self._inputs.source() == "file" and not self._upload()

    def classes(self) -> Any:
        """How the rows are classed, or why they cannot be yet."""
        if data := self.classed.value():
            return ui.h2("How the rows are read"), ui.HTML(page.render("reading.html", source=data.preview()))
        if not (error := self.classed.error()):
            return None
        columns = self._contents.value() if self._inputs.source() == "file" else None
        listed = [
            ui.tags.li(ui.tags.b(n), f": {listing(list(held), 8)}") for n, held in (columns or {}).items()
        ]
        problem = ui.div(ui.p(str(error).partition("\n")[0]), class_="fault")
        contents = (ui.h2("What the file holds"), ui.tags.ul(listed)) if listed else None
        return ui.h2("The rows cannot be read yet"), problem, contents

    def _typed(self) -> str:
        lines = ["response,confidence,count"]
        for (response, confidence), field in SEVEN_COUNTS.items():
            count = field.value(self._inputs)
            if count < 0 or count % 1:
                raise InputError("A count must be a whole number, 0 or more.", field.name)
            lines.append(f"{response},{confidence},{int(count)}")
        return "\n".join([*lines, ""])

    def _named_upload(self) -> Path | None:
        """The upload under its own name, which the result records. Shiny deletes it with the session."""
        if not (files := self._inputs.file()):
            return None
        stored = Path(files[0]["datapath"])
        return stored.rename(stored.with_name(Path(files[0]["name"]).name))

    def _list_sheets(self) -> None:
        if path := self._upload():
            self._sheets.start(lambda: sheet_names(path))

    def _list_contents(self) -> None:
        if path := self._upload():
            options = given((SHEET, *jobs.FILE_FORMAT), self._inputs)
            options |= given(jobs.NEW_COLUMNS, self._inputs)
            self._contents.start(lambda: preview(path, usual_columns(self._job.family), options))

    def _class_rows(self) -> None:
        try:
            reading = None if self.is_blank() else self.reading()
        except InputError as error:
            return self.classed.fail(error)
        return self.classed.start(reading.read) if reading else self.classed.fail(None)


def _as_flag(holds: Any) -> Any:
    return lambda: "yes" if holds() else ""
