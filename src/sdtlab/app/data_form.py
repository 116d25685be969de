"""The half of a page that takes the data, and reads it again whenever the menus change."""

from typing import Any

from shiny import Session, module, reactive, ui

from sdtlab.app import file_form
from sdtlab.app.background import Background
from sdtlab.app.fields import Blank, Columns, error_place, shown_if, together, uploaded
from sdtlab.app.file_form import FileForm
from sdtlab.app.form import Faults, Form
from sdtlab.app.jobs import SEVEN_COUNTS, TYPED_SIZE, Job
from sdtlab.app.requests import Reading
from sdtlab.errors import InputError, SdtlabError
from sdtlab.files import fingerprints
from sdtlab.tables.examples import EXAMPLES

_ROW_TITLES = {
    "suspect": "Suspect picked, by confidence",
    "filler": "Filler picked, by confidence",
    "reject": "Nobody picked",
}


def layout(job: Job) -> Any:
    """The choice of source, and the controls of each source."""
    panels = {"file": _file_controls, "example": _example_controls, "counts": _count_controls}
    return (
        ui.input_radio_buttons("source", ui.span("Source", class_="visually-hidden"), dict(job.sources)),
        [shown_if(f"input.source == '{s}'", panels[s](job)) for s in job.sources if s in panels],
    )


def _file_controls(_: Job) -> Any:
    return (
        ui.div(
            ui.input_file("file", "CSV, Excel, ODS, SPSS, Stata or R file"),
            error_place("file"),
            class_="field",
        ),
        ui.div(id=module.resolve_id("uploads")),
        ui.div(ui.output_text("upload"), hidden=True),
    )


def _example_controls(job: Job) -> Any:
    about = [
        shown_if(f"input.example == '{name}'", ui.help_text(f"{EXAMPLES[job.family][name]}."))
        for name in job.examples
    ]
    return ui.input_select("example", "Example", list(job.examples)), about, error_place("example")


def _count_controls(_: Job) -> Any:
    rows = [
        together(title, *(field.layout() for (kind, _), field in SEVEN_COUNTS.items() if kind == response))
        for response, title in _ROW_TITLES.items()
    ]
    return ui.div(rows, error_place("counts"), class_="field"), TYPED_SIZE.layout()


class DataForm:
    """The server's side of those controls."""

    def __init__(self, job: Job, session: Session) -> None:
        self._job = job
        self._session = session
        self._inputs = session.input
        self._counts = Form((*SEVEN_COUNTS.values(), TYPED_SIZE), session, dict)
        self._no_fields = Form((), session, dict)
        self._uploads: dict[tuple[str, str], FileForm] = {}
        self._upload = reactive.value[FileForm | None](None)
        self._upload_name = reactive.value("")
        self.read: Background[Any] = Background(session)
        reactive.effect(reactive.event(self._inputs.file)(self._take_upload))
        reactive.effect(self._read)
        file_form.show_flag(session, "upload", self._upload_name)

    def form(self) -> Form:
        """The fields of the chosen source."""
        if upload := self.upload():
            return upload.form
        return self._counts if self._inputs.source() == "counts" else self._no_fields

    def upload(self) -> FileForm | None:
        """The file that is the source, if one is."""
        return self._upload() if self._inputs.source() == "file" else None

    def columns(self) -> Columns:
        """The columns that can define groups or be predictors."""
        if upload := self.upload():
            return upload.columns()
        if self._inputs.source() != "example":
            return {}
        return {name: dict(cells.value_counts()) for name, cells in self.read.required().columns.items()}

    def faults(self) -> Faults:
        """What keeps the form from saying what to read."""
        source = self._inputs.source()
        options, faults, _ = self.form().filled()
        if source == "file" and not self.upload():
            return {self.form().place("file"): Blank("Choose a file, or use an example.")}
        if source == "counts" and all(options.get(field.name) == 0 for field in SEVEN_COUNTS.values()):
            error = InputError("All seven counts are 0. Type how many lineups ended in each way.")
            return {self._counts.place("counts"): error} | faults
        return faults

    def placed(self, error: SdtlabError) -> Faults:
        """An error of reading, beside its own field or else beside the source."""
        source = self._no_fields.place(self._inputs.source())
        return {self.form().filled().places.get(str(error.option), source): error}

    def reading(self) -> Reading | None:
        """What a form without faults says to read, or None when the job needs no data."""
        source = self._inputs.source()
        options = self.form().filled().options
        family = self._job.family
        if upload := self.upload():
            return Reading(family, upload.path, options=options, needs=self._job.needs)
        if source == "counts":
            rows = [
                f"{kind},{level},{options[field.name]}\n" for (kind, level), field in SEVEN_COUNTS.items()
            ]
            typed = "".join(["response,confidence,count\n", *rows])
            return Reading(family, typed=typed, options={"size": options["size"]})
        return Reading(family, example=self._inputs.example()) if source == "example" else None

    def _take_upload(self) -> None:
        """Show a file's own menus: fresh ones, unless this very file was uploaded before."""
        path = uploaded(self._inputs.file())
        identity = path.name, fingerprints(path)[-1]  # that of its contents
        name = f"file{[*self._uploads, identity].index(identity) + 1}"
        if identity not in self._uploads:
            menus = shown_if(f"output.upload == '{name}'", file_form.layout(name, self._job))
            ui.insert_ui(menus, f"#{self._session.ns('uploads')}")
            self._uploads[identity] = file_form.serve(name, self._job, path)
        self._upload.set(self._uploads[identity])
        self._upload_name.set(name)

    def _read(self) -> None:
        reading = None if self.faults() else self.reading()
        if reading:
            self.read.start(reading.read)
        else:
            self.read.fail(None)
