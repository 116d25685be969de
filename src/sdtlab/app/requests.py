"""What a filled-in form asks for, as plain values, and the library calls that answer it."""

import importlib
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from sdtlab.app.fields import NextStep
from sdtlab.errors import InputError, UnstatedError
from sdtlab.reports.page import Report
from sdtlab.results import Result

COUNTS_FILE = "counts.csv"
# Where the reader asks in flags what a file holds, the app asks in terms of its menus.
_QUESTIONS = {
    "reject": "sdtlab does not know this layout, so it will ask what the columns hold. First choose the "
    "column of the witnesses' responses.",
    "signal": "sdtlab does not know this layout, so it will ask what the columns hold. First choose the "
    "column that says which items were old, and tick their value. If each column holds a count instead, name "
    "those columns under “More ways to read the file”.",
    "rating": "Choose the column of ratings. If the file has answers of old or new instead, say which are "
    "“old” or which are correct, and choose the column of confidence.",
    "words": "Give each word of the scale a number. If the words have no menus here, type them in order "
    "under “More ways to read the file”.",
    "confidence": "Choose the column of the witnesses' confidence. Without it, no base rate can be found.",
    "size": "Give the lineup size, counting the suspect and the fillers, or choose its column.",
    "designated": "Some witnesses picked “the suspect” from lineups without the culprit. Was that a "
    "designated innocent suspect? If not, those picks count as fillers.",
    "present": "Choose the column that says which lineups held the culprit, and tick their value. Police "
    "records, in which that is unknown, belong on “Audit a base rate”.",
}


def usual_columns(family: str) -> tuple[str, ...]:
    """The names by which the family's reader finds the sheet and the header."""
    return importlib.import_module(f"sdtlab.{family}.reading.reader").USUAL_COLUMNS


@dataclass(frozen=True)
class Reading:
    """An uploaded file, an example or the text of typed counts, with the options to read it by."""

    family: str
    path: Path | None = None
    example: str = ""
    typed: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    needs: str = ""

    def read(self, **more: Any) -> Any:
        try:
            data = self._read(more | self.options)
        except UnstatedError as error:
            raise NextStep(_QUESTIONS[str(error.option)], error.option) from error
        if self.needs == "guilt" and not data.guilt_known:
            raise NextStep(_QUESTIONS["present"], "present")
        if self.needs == "confidence" and data.rows["confidence"].isna().all():
            raise NextStep(_QUESTIONS["confidence"], "confidence")
        return data

    def _read(self, options: dict[str, Any]) -> Any:
        library = importlib.import_module(f"sdtlab.{self.family}")
        if self.example:
            return library.example(self.example, **options)
        if not self.typed:
            return library.read(self.path, **options)
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / COUNTS_FILE).write_bytes(self.typed.encode())
            return library.read(Path(folder) / COUNTS_FILE, **options)


@dataclass(frozen=True)
class Request:
    family: str
    call: str
    reading: Reading | None
    options: dict[str, Any]

    def answer(self) -> "Answer":
        call = getattr(importlib.import_module(f"sdtlab.{self.family}"), self.call)
        data = [self.reading.read(by=self.options.get("by"))] if self.reading else []
        try:
            result = call(*data, **self.options)
        except InputError as error:
            for name, path in self.options.items():  # an upload's temporary folder is of no use to anyone
                if isinstance(path, Path) and str(path) in str(error):
                    raise InputError(str(error).replace(str(path), path.name), name) from error
            raise
        report = Report(result)
        return Answer(self, data[0] if data else None, result, report, report.article())


class Answer(NamedTuple):
    request: Request
    data: Any
    result: Result
    report: Report
    article: str
