"""sdtlab report: outputs from a saved result, without running the analysis again."""

import inspect
from pathlib import Path
from typing import Any

from sdtlab.cli import outputs
from sdtlab.cli.flags import COVER, FIGURES_AND_TABLES, FILES, LOOK, argument, extra, flags, with_parameters
from sdtlab.loading import load
from sdtlab.results.inputs import protected

_PAGE = extra("output", FILES, "The HTML page. With no output named, it goes beside the saved result.")


def _run(saved: str, output: list[str] | None, **others: Any) -> None:
    result = load(saved)
    wanted = {"report": output, **others}
    if not output and not any(others[option.name] for option in FIGURES_AND_TABLES):
        wanted["report"] = [str(Path(saved).with_suffix(".html"))]
    outputs.check(wanted, [saved], protected(result))
    outputs.write(result, wanted)


_SAVED = argument("saved", str, "RESULT.json", "What --save wrote.", inspect.Parameter.empty)
command = with_parameters(_run, [_SAVED, *flags([_PAGE, *FIGURES_AND_TABLES, *LOOK, *COVER], "Output")])
