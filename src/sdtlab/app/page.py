"""The whole app: one tab for each job."""

from importlib.resources import files

from shiny import App, Inputs, ui

from sdtlab.app import job_page
from sdtlab.app.jobs import JOBS
from sdtlab.reports.page import render

_GONE = (
    "This page has lost sdtlab, so its form and downloads no longer work. You can still read and print it. "
    "To go on, run “sdtlab app” again, or reload the page if it is still running."
)


def build() -> App:
    """The app, ready to be served."""
    styles = render("report.css") + _asset("app.css")
    layout = ui.page_fluid(
        ui.head_content(ui.tags.style(ui.HTML(styles)), ui.tags.link(rel="icon", href="data:,")),
        ui.busy_indicators.use(spinners=False, pulse=False),
        ui.div(_GONE, id="gone", role="alert", hidden=True),
        ui.tags.header(ui.h1("sdtlab"), ui.span("Your data stay on this computer.")),
        ui.navset_underline(*(ui.nav_panel(job.title, job_page.layout(job.name, job)) for job in JOBS)),
        ui.tags.script(ui.HTML(_asset("app.js"))),
        title="sdtlab",
        lang="en",
    )
    return App(layout, _serve)


def _asset(name: str) -> str:
    return files("sdtlab.app").joinpath(name).read_text(encoding="utf-8")


def _serve(input: Inputs) -> None:
    for job in JOBS:
        job_page.serve(job.name, job)
