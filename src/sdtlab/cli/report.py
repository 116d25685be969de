"""sdtlab report: outputs from a saved result, without running the analysis again."""

import inspect
from pathlib import Path
from typing import Annotated, Any

import typer

from sdtlab.cli import outputs
from sdtlab.cli.analysis import parameters, with_parameters
from sdtlab.cli.options import OUTPUT_FILES, OUTPUTS
from sdtlab.results import load
from sdtlab.results.inputs import protected

OPTIONS = {
    "output": (OUTPUT_FILES, "The HTML page. With no output named, it goes beside the saved result."),
    **{name: OUTPUTS[name] for name in ("plot", "figure", "export", "table")},
}


def _run(saved: str, output: list[str] | None, **others: Any) -> None:
    result = load(saved)
    wanted = {"report": output, **others}
    if not any(wanted.values()):
        wanted["report"] = [str(Path(saved).with_suffix(".html"))]
    outputs.check(wanted, [saved], protected(result))
    outputs.write(result, wanted)


_SAVED = Annotated[str, typer.Argument(metavar="RESULT.json", help="What --save wrote.")]
command = with_parameters(
    _run,
    [
        inspect.Parameter("saved", inspect.Parameter.KEYWORD_ONLY, annotation=_SAVED),
        *parameters(OPTIONS, "Output"),
    ],
)
