"""Turning a library call into a command: read, call, show."""

import importlib
import inspect
from collections.abc import Callable
from typing import Any

from sdtlab.cli import outputs
from sdtlab.cli.console import show, watched
from sdtlab.cli.flags import DATA_OUTPUT, EXAMPLE, OUTPUTS, argument, converted, flags, with_parameters
from sdtlab.cli.help_page import ANALYSIS, OUTPUT, READING
from sdtlab.cli.interrupts import interruptible
from sdtlab.errors import InputError, refuse_unused
from sdtlab.options.declaration import Option, declared
from sdtlab.options.kinds import FILE
from sdtlab.options.shared import By
from sdtlab.results import Result


def _as_read(data: Any, *, by: By = None) -> None:
    """The call of the command that only reads. ``by`` has been given to the reader."""
    show(f"{data}\n")


class Analysis:
    """The command for a library call.

    A call whose first parameter is ``data`` takes files or an example, and the reading options. One whose
    first parameter is ``file`` reads that for itself.
    """

    def __init__(self, family: str, name: str) -> None:
        self.library = importlib.import_module(f"sdtlab.{family}")
        self.call = _as_read if name == "read" else getattr(self.library, name.replace("-", "_"))
        signature = inspect.signature(self.call)
        returns = signature.return_annotation
        self.returns = Result if inspect.isclass(returns) and issubclass(returns, Result) else returns
        self.data = signature.parameters.get("data")
        self.own = declared(self.call)
        self.reading = declared(self.library.read) if self.data else {}
        self.reading.pop("by", None)

    @property
    def outputs(self) -> tuple[Option, ...]:
        return {Result: OUTPUTS, None: ()}.get(self.returns, (DATA_OUTPUT,))

    def callback(self) -> Callable[..., None]:
        """The function that typer calls."""
        listed = flags((option for name, option in self.own.items() if name != "file"), ANALYSIS)
        if "file" in self.own:
            listed.insert(0, argument("file", str | None, "FILE", self.own["file"].help))
        if self.data:
            listed.insert(
                0, argument("files", list[str] | None, "FILE", "The data: a file, several files or a folder.")
            )
            reading = [option for name, option in self.reading.items() if name not in self.own]
            listed += flags([EXAMPLE, *reading], READING)
        return with_parameters(self.run, listed + flags(self.outputs, OUTPUT))

    def run(self, files: list[str] | None = None, example: str | None = None, **given: Any) -> None:
        """Check the outputs, read the input, make the call and deliver what it returns."""
        files = files or []
        options = converted(self.own, given)
        reading = converted(self.reading, given)
        wanted = {option.name: given.get(option.name) for option in (*OUTPUTS, DATA_OUTPUT)}
        inputs = [given[name] for name, option in (self.reading | self.own).items() if option.kind is FILE]
        outputs.check(wanted, [path for path in files + inputs if path])
        with interruptible(), watched():
            if files or example is not None:
                options = {name: value for name, value in options.items() if name not in reading}
                # Reading needs the groups too, since they may be columns that it has to make.
                grouping = {"by": options["by"]} if "by" in options else {}
                options["data"] = self._read(files, example, reading | grouping)
            elif self.data and self.data.default is inspect.Parameter.empty:
                raise InputError("Name a data file, or try a shipped one with --example NAME.")
            else:
                refuse_unused("without a data file", **{n: v for n, v in reading.items() if n not in options})
            outcome: Any = self.call(**options)
        if self.returns is Result:
            outputs.deliver(outcome, wanted)
        elif self.returns is not None:
            outputs.deliver_data(outcome, wanted)

    def _read(self, files: list[str], example: str | None, reading: dict[str, Any]) -> Any:
        if not files:
            return self.library.example(example, **reading)
        refuse_unused("when a file is named", example=example)
        return self.library.read(files if len(files) > 1 else files[0], **reading)
