"""What a filled-in form asks for, as plain values, and the library calls that answer it."""

import importlib
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from sdtlab.reports.page import article
from sdtlab.results import Result

COUNTS_FILE = "counts.csv"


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

    def read(self, **more: Any) -> Any:
        library = importlib.import_module(f"sdtlab.{self.family}")
        if self.example:
            return library.example(self.example, **self.options, **more)
        if not self.typed:
            return library.read(self.path, **self.options, **more)
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / COUNTS_FILE).write_bytes(self.typed.encode())
            return library.read(Path(folder) / COUNTS_FILE, **self.options, **more)


@dataclass(frozen=True)
class Request:
    family: str
    call: str
    reading: Reading | None
    options: dict[str, Any]

    def answer(self) -> "Answer":
        call = getattr(importlib.import_module(f"sdtlab.{self.family}"), self.call)
        data = [self.reading.read(by=self.options.get("by"))] if self.reading else []
        result = call(*data, **self.options)
        # An upload's temporary place is of no use to anyone who is handed the result.
        result = replace(result, sources=[replace(s, path=s.path and s.name) for s in result.sources])
        return Answer(self, result, article(result))


class Answer(NamedTuple):
    request: Request
    result: Result
    article: str
