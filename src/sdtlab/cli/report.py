"""sdtlab report: outputs from a saved result, without running the analysis again."""

import inspect
from pathlib import Path
from typing import Any

from sdtlab.cli import outputs
from sdtlab.cli.flags import (
    COVER,
    DETAILS,
    FIGURES_AND_TABLES,
    FILES,
    LOOK,
    argument,
    converted,
    extra,
    flags,
    with_parameters,
)
from sdtlab.cli.help_page import OUTPUT, QUESTIONS
from sdtlab.errors import InputError, flag
from sdtlab.loading import load
from sdtlab.options import shared
from sdtlab.options.declaration import Option, checked
from sdtlab.results import Result
from sdtlab.results.inputs import protected

_PAGE = extra("output", FILES, "The HTML page. With no output named, it goes beside the saved result.")
_QUESTIONS = {
    name: Option.of(name, getattr(shared, name.capitalize()), False if name == "individuals" else None)
    for name in ("means", "contrast", "measure", "equivalence", "individuals")
}


def _run(saved: str, output: list[str] | None, **others: Any) -> None:
    result = load(saved)
    wanted = {"report": output, "json": False, **others}
    if asked := converted(_QUESTIONS, others):
        result = _answering(result, asked)
    elif not output and not any(others[option.name] for option in (DETAILS, *FIGURES_AND_TABLES)):
        wanted["report"] = [str(Path(saved).with_suffix(".html"))]
    outputs.check(wanted, [saved], protected(result))
    (outputs.deliver if asked or others["details"] else outputs.write)(result, wanted)


def _answering(fit: Result, options: dict[str, Any]) -> Result:
    from sdtlab.inference.fit.answers import Asked  # slow to import
    from sdtlab.inference.fit.result import Fit

    if not isinstance(fit, Fit):
        raise InputError(
            f"{flag(next(iter(options)))} needs what ratings fit or lineups fit saved. Leave it out."
        )
    return fit.answering(Asked.of(**checked(_QUESTIONS, options)))


_SAVED = argument("saved", str, "RESULT.json", "What --save wrote.", inspect.Parameter.empty)
command = with_parameters(
    _run,
    [
        _SAVED,
        *flags(_QUESTIONS.values(), QUESTIONS),
        *flags([_PAGE, DETAILS, *FIGURES_AND_TABLES, *LOOK, *COVER], OUTPUT),
    ],
)
