"""What a report's author says of it."""

from dataclasses import dataclass
from typing import Annotated


@dataclass(frozen=True)
class Cover:
    """The words at the head of a report. Each is shown as typed, and left out if it is blank."""

    title: Annotated[str | None, "The report's title, in place of the analysis's own."] = None
    author: Annotated[str | None, "Who prepared the report."] = None
    date: Annotated[str | None, "The report's date, as you want it written."] = None
    case_reference: Annotated[str | None, "The case or file that the report belongs to."] = None

    def title_or(self, default: str) -> str:
        return (self.title or "").strip() or default

    @property
    def details(self) -> dict[str, str]:
        """All but the title, under their labels."""
        given = {"Case reference": self.case_reference, "Prepared by": self.author, "Date": self.date}
        return {label: text for label, value in given.items() if (text := str(value or "").strip())}
