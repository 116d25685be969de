"""One self-contained HTML page for any result."""

from typing import TYPE_CHECKING

from sdtlab.lazy import exports

_HOMES = {"report": "page", "command": "reproduction"}
__all__ = ["command", "report"]

if TYPE_CHECKING:
    from sdtlab.reports.page import report
    from sdtlab.reports.reproduction import command
else:
    __getattr__, __dir__ = exports(__name__, _HOMES)
