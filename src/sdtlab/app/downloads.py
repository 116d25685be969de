"""The files that an answer can be downloaded as."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from sdtlab.app.requests import COUNTS_FILE, Answer
from sdtlab.reports.cover import Cover
from sdtlab.reports.reproduction import command
from sdtlab.results import Result
from sdtlab.results.exporting import as_csv
from sdtlab.results.saving import to_json
from sdtlab.writing import apa


class Download(NamedTuple):
    label: str
    filename: str
    contents: Callable[[Answer, Cover], str | bytes]
    applies: Callable[[Answer], object] = bool


def _written(label: str, filename: str, write: Callable[[Result, Path], object]) -> Download:
    def contents(answer: Answer, _: Cover) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            write(answer.result, path := Path(folder) / filename)
            return path.read_bytes()

    return Download(label, filename, contents)


def _is_experiment(answer: Answer) -> bool:
    return answer.request.call not in ("base_rate", "case", "ppg")


def _typed(answer: Answer) -> str:
    return answer.request.reading.typed if answer.request.reading else ""


DOWNLOADS = {
    "report": Download("Report", "report.html", lambda answer, cover: answer.report.page(cover)),
    "excel": _written("Excel tables", "tables.xlsx", Result.export),
    "word": _written("Word tables", "tables.docx", Result.export),
    "apa": _written("APA write-up", "results.docx", apa)._replace(applies=_is_experiment),
    "people": Download(
        "Each participant",
        "participants.csv",
        lambda answer, _: as_csv(answer.result.table("participants")),
        lambda answer: any(g.participants or "participants" in g.tables for g in answer.result.results),
    ),
    "saved": Download("Saved result", "result.json", lambda answer, _: to_json(answer.result, draws=True)),
    "command": Download("Command", "command.txt", lambda answer, _: command(answer.result) + "\n"),
    "typed": Download("The counts", COUNTS_FILE, lambda answer, _: _typed(answer), _typed),
}
