"""One job's page: its data, its options, the running of it and the answer."""

from collections.abc import Callable, Iterator
from typing import Any

from shiny import Inputs, Outputs, Session, module, reactive, render, ui

from sdtlab.app import data_form, reading_view
from sdtlab.app.background import Background
from sdtlab.app.data_form import DataForm
from sdtlab.app.downloads import DOWNLOADS, Download
from sdtlab.app.fields import Blank, NextStep, error_place, named, section, shown_if
from sdtlab.app.form import Faults, Form, worded
from sdtlab.app.jobs import COVER, Job
from sdtlab.app.requests import Answer, Request
from sdtlab.errors import InputError, SdtlabError
from sdtlab.reports.cover import Cover


@module.ui
def layout(job: Job) -> ui.Tag:
    """The form on the left, and what comes of it on the right."""
    # Stop is beside Run, where nothing that appears above them can move it under a second click.
    buttons = ui.div(
        ui.input_action_button("run", "Run", class_="btn-primary"),
        ui.input_action_button("stop", "Stop", disabled=True),
        class_="buttons",
    )
    running = None if job.live else (ui.output_ui("progress", role="status"), buttons)
    form = ui.div(
        ui.h2("1. Data"),
        data_form.layout(job),
        ui.h2("2. Analysis"),
        ui.div(
            ui.input_radio_buttons("call", ui.span("Analysis", class_="visually-hidden"), dict(job.calls)),
            hidden=len(job.calls) == 1 or None,
        ),
        [field.layout() for field in job.options],
        shown_if("input.call == 'fit'", section("Means and contrasts", job.questions)),
        section("Heading of the downloaded report", COVER),
        ui.div(error_place("run"), running, class_="run"),
        id=module.resolve_id("form"),
        class_="form",
    )
    answer = ui.output_ui("answer", tabindex="-1", role="region", aria_label="The answer")
    shown = ui.div(ui.output_ui("classes"), ui.output_ui("stale"), answer, class_="shown")
    return ui.div(ui.p(job.purpose, class_="purpose"), ui.div(form, shown, class_="job"))


@module.server
def serve(input: Inputs, output: Outputs, session: Session, job: Job) -> None:
    """Each browser tab gets its own page, and nothing is shared between them."""
    JobPage(job, session)


class JobPage:
    def __init__(self, job: Job, session: Session) -> None:
        self._job = job
        self._session = session
        self._inputs = session.input
        self._data = DataForm(job, session)
        self._options = Form((*job.options, *job.questions), session, self._data.columns)
        self._cover = Form(COVER, session, dict)
        self._work: Background[Answer] = Background(session)
        self._asked = reactive.value[Request | None](None)
        self._refused = reactive.value("")  # the source whose form was at fault when Run was last pressed
        self._request = reactive.calc(self._read_form)
        self._labels = reactive.calc(lambda: self._data.form().labels() | self._options.labels())
        if job.live:
            reactive.effect(self._start)
        else:
            reactive.effect(reactive.event(self._inputs.run)(self._run))
            reactive.effect(reactive.event(self._inputs.stop)(self._work.stop))
            reactive.effect(lambda: ui.update_action_button("stop", disabled=not self._work.running()))
        reactive.effect(self._mark_faults)
        for view in self._answer, self._progress, self._stale, self._classes:
            render.ui(named(view.__name__.lstrip("_"), view))
        for name, download in DOWNLOADS.items():
            render.download_button(filename=download.filename)(named(name, self._content(download)))

    def _read_form(self) -> Request | None:
        """What the form asks for, or None while a field is at fault."""
        options, faults, _ = self._options.filled()
        if faults or self._data.faults():
            return None
        return Request(self._job.family, self._inputs.call(), self._data.reading(), options)

    def _run(self) -> None:
        self._refused.set("" if self._request() else self._inputs.source())
        if not (self._work.running() and self._request() == self._asked()):
            self._start()

    def _start(self) -> None:
        self._asked.set(request := self._request())
        if request:
            self._work.start(request.answer)
        else:
            self._work.fail(None)

    def _reading_faults(self) -> Faults:
        unread = self._data.read.error()
        return self._data.faults() or (self._data.placed(unread) if unread else {})

    def _faults(self) -> Faults:
        """Every message that the form shows, by its place."""
        faults = self._reading_faults() | self._options.filled().faults
        is_refused = self._refused() == self._inputs.source()
        failure = self._work.error() if self._request() == self._asked() else None
        if not is_refused:
            faults = {place: error for place, error in faults.items() if not isinstance(error, Blank)}
        run = self._options.place("run")
        if failure and not faults:
            places = self._data.form().filled().places | self._options.filled().places
            faults = {places.get(str(failure.option), run): failure}
        if faults and (is_refused or failure) and not self._job.live:
            marked = "One field is" if len(faults) == 1 else f"{len(faults)} fields are"
            faults.setdefault(run, InputError(f"Not run. {marked} marked in the form."))
        return faults

    def _worded(self, text: str) -> str:
        return worded(text, self._labels())

    def _message(self, error: SdtlabError) -> dict[str, str]:
        return {"text": self._worded(str(error)), "kind": "step" if isinstance(error, NextStep) else "wrong"}

    async def _mark_faults(self) -> None:
        """The page's script writes the messages, opens their sections and, after Run, goes to the first."""
        faults = self._faults()
        is_refused = not self._job.live and self._options.place("run") in faults
        marks = {
            "form": str(self._session.ns("form")),
            "messages": {place: self._message(error) for place, error in faults.items()},
            "refusedRun": self._inputs.run() if is_refused else 0,
        }
        await self._session.send_custom_message("faults", marks)

    def _progress(self) -> Any:
        if self._work.running():
            reactive.invalidate_later(0.5)
            if not self._work.step:
                return ui.p("Working. The first run of an analysis takes longer.")
            label, done, total = self._work.step
            return ui.tags.progress(value=done, max=total), ui.p(f"{label}: {done:,} of {total:,}")
        if self._work.stopping():
            reactive.invalidate_later(0.1)
            return ui.p("Stopping.")
        return ui.p("Stopped.") if self._work.was_stopped() else None

    def _stale(self) -> Any:
        answer = self._work.value()
        if answer and answer.request != self._request():
            remedy = "Updating." if self._job.live else "Press Run to bring it up to date."
            return ui.p(f"The form has changed since this result. {remedy}", class_="stale")
        return None

    def _classes(self) -> Any:
        """How the rows are read, or why they cannot be yet. It gives way to their answer."""
        upload = self._data.upload()
        answer = self._work.value()
        if not (faults := self._reading_faults()):
            data = self._data.read.value()
            if data is None or (
                answer and (self._job.live or answer.request.reading == self._data.reading())
            ):
                return None
            return ui.HTML(reading_view.read(data, self._job.family, self._worded, brief=False))
        if not upload:
            return None
        messages = [self._message(error) for error in faults.values()]
        is_asking = all(message["kind"] == "step" for message in messages)
        shown = [ui.div(message["text"], class_=f"fault {message['kind']}") for message in messages]
        heading = "Next step" if is_asking else "The rows cannot be read yet"
        return reading_view.unread(heading, shown, upload.columns())

    def _answer(self) -> Any:
        if not (answer := self._work.value()):
            when = "as soon as the form is filled in" if self._job.live else "when you press Run"
            return ui.p(f"The answer appears here {when}.", class_="waiting")
        buttons = [
            ui.download_button(name, download.label, class_="btn-sm")
            for name, download in DOWNLOADS.items()
            if download.applies(answer)
        ]
        article = answer.article
        if answer.request.reading and answer.request.reading.path:
            # A file's counts follow the answer itself, before the report's first section.
            with reactive.isolate():
                counts = reading_view.read(answer.data, self._job.family, self._worded, brief=True)
            article = article.replace("<h2", f"{counts}<h2", 1)
        return ui.div(ui.span("Download"), buttons, class_="downloads"), ui.HTML(article)

    def _content(self, download: Download) -> Callable[[], Iterator[str | bytes]]:
        def content() -> Iterator[str | bytes]:
            try:
                yield download.contents(self._work.required(), Cover(**self._cover.filled().options))
            except SdtlabError as error:
                ui.notification_show(self._worded(str(error)), duration=None, type="error")
                raise

        return content
