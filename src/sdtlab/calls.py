"""What every public call of ``lineups`` and ``ratings`` does, so that no analysis has to.

It reads a DataFrame or a file that is given in place of read data, keeps folders out of the result while
remembering the inputs, and raises the result's warnings.
"""

import functools
import importlib
import inspect
import os
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Protocol, TypeAlias, TypeVar

from sdtlab.errors import AnalysisWarning, ConvergenceWarning, InputError, ReadingWarning, SdtlabError, flag
from sdtlab.files import PathLike, fingerprints

if TYPE_CHECKING:  # the command line's help imports this module, and must not wait for pandas
    import pandas as pd

    from sdtlab.results import Result

    Unread: TypeAlias = pd.DataFrame | PathLike | Sequence[PathLike]
    P = ParamSpec("P")
    D = TypeVar("D", contravariant=True)

    class NeedsData(Protocol[D, P]):  # type: ignore[misc]
        def __call__(self, data: D | Unread, *args: P.args, **kwargs: P.kwargs) -> Result: ...

    class MayTakeData(Protocol[D, P]):  # type: ignore[misc]
        def __call__(self, data: D | Unread | None = None, *args: P.args, **kwargs: P.kwargs) -> Result: ...

    def needs_data(call: Callable[Concatenate[D, P], Result]) -> NeedsData[D, P]:
        """What ``public`` makes of an analysis, for type checkers."""

    def may_take_data(call: Callable[Concatenate[D, P], Result]) -> MayTakeData[D, P]:
        """The same for an analysis that also works without data."""


_NOT_CONVERGED = re.compile(r"\b(not converged?|diverged|posterior could not be found)\b")


def public(call: Any, package: str) -> Any:
    """A call as its package offers it. A class is offered as it is."""
    if not inspect.isfunction(call):
        return call
    signature = inspect.signature(call)

    @functools.wraps(call, assigned=(*functools.WRAPPER_ASSIGNMENTS, "__kwdefaults__"))
    def offered(*positional: Any, **keywords: Any) -> Any:
        given = dict(zip(signature.parameters, positional, strict=False)) | keywords
        try:
            if "data" in signature.parameters:
                if positional:
                    keywords = _with_read_data(package, signature, positional[0], keywords)
                    positional = (keywords.pop("data"), *positional[1:])
                elif "data" in keywords:
                    keywords = _with_read_data(package, signature, keywords.pop("data"), keywords)
            outcome = call(*positional, **keywords)
            outcome = _with_record(outcome, positional[0] if positional else keywords.get("data"), given)
        except SdtlabError as error:
            error.own_text += tuple(_own_text([*given.values(), *positional, *keywords.values()], error))
            raise
        return _finished(outcome, given)

    offered.__module__ = package  # where pickle finds it
    return offered


def _with_read_data(
    package: str, signature: inspect.Signature, data: Any, keywords: dict[str, Any]
) -> dict[str, Any]:
    """The analysis's own keywords and its data, which is read with the other keywords if it has not been."""
    from sdtlab.tables.dataset import Dataset

    read = importlib.import_module(package).read
    _, *reading_options = inspect.signature(read).parameters
    reading = {name: value for name, value in keywords.items() if name in reading_options}
    if data is not None and not isinstance(data, Dataset):
        # Reading and the analysis both need the groups: each group has its own scale and innocent suspect.
        own = {name: value for name, value in keywords.items() if name not in reading or name == "by"}
        if "by" not in signature.parameters:
            own.pop("by", None)
        return own | {"data": read(data, **reading)}
    if data is not None and not type(data).__module__.startswith(package):
        raise InputError(
            f"This is {type(data).__name__}, which {package} cannot analyse. Use {package}.read."
        )
    for name in reading:
        if name not in signature.parameters:
            raise InputError(
                f"{flag(name)} is an option for reading, but there is no file or DataFrame to read here. "
                f"Give it to {package}.read.",
                name,
            )
    return keywords | {"data": data}


def _with_record(outcome: Any, data: Any, given: Mapping[str, Any]) -> Any:
    """A result whose record of the reading holds the warnings that its groups raise."""
    from sdtlab.results import Result
    from sdtlab.tables.dataset import Dataset

    if not (isinstance(outcome, Result) and isinstance(data, Dataset)):
        return outcome
    sources = [
        data.record(given.get("by")) if source is data.source else source for source in outcome.sources
    ]
    return replace(outcome, sources=sources)


def _finished(outcome: Any, given: Mapping[str, Any]) -> Any:
    from sdtlab.results import Result, inputs
    from sdtlab.tables.dataset import Dataset

    files = [given[name] for name in inputs.FILE_OPTIONS if isinstance(given.get(name), str | os.PathLike)]
    if isinstance(outcome, Dataset):
        return replace(outcome, source=inputs.fingerprinted(outcome.source, files))
    if not isinstance(outcome, Result):
        return outcome
    result = replace(
        outcome,
        sources=[inputs.fingerprinted(source) for source in outcome.sources],
        fingerprints=[digest for file in files for digest in fingerprints(file)],
    )
    result = inputs.without_folders(result)
    about_reading = {result.spelt(warning) for source in result.sources for warning in source.warnings}
    for message in result.warnings:
        if message in about_reading:
            warnings.warn(message, ReadingWarning, stacklevel=3)
        elif _NOT_CONVERGED.search(message):
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        else:
            warnings.warn(message, AnalysisWarning, stacklevel=3)
    return result


def _own_text(values: Sequence[Any], error: SdtlabError) -> Iterator[str]:
    """The user's file names, headers, labels and row tests that an error quotes."""
    import pandas as pd

    message = str(error.args[0])
    if "--" not in message:
        return
    for value in values:
        table = value if isinstance(value, pd.DataFrame) else getattr(value, "columns", None)
        if isinstance(table, pd.DataFrame):
            labelled = table.select_dtypes(exclude="number")
            texts = [*table.columns, *(label for _, cells in labelled.items() for label in cells.array)]
        else:
            texts = list(value) if isinstance(value, list | tuple) else [value]
        names = {os.fspath(text) for text in texts if isinstance(text, str | os.PathLike)}
        marked = [text for text in names if "--" in text or "=" in text]
        yield from (name for text in marked for name in (text, os.path.basename(text)) if name in message)
