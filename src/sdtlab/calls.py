"""What every public call of ``lineups`` and ``ratings`` does, so that no analysis has to.

It checks the declared options, and reads a DataFrame or a file that is given in place of read data. It
gives the result its settings, seed and sources, keeps folders out of it, and raises its warnings. A call
states in ``settings`` only what it resolved, such as a default that depends on the data.
"""

import functools
import importlib
import inspect
import os
import re
import textwrap
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Protocol, TypeAlias, TypeVar, get_type_hints

from sdtlab.errors import AnalysisWarning, ConvergenceWarning, InputError, ReadingWarning, SdtlabError, flag
from sdtlab.files import PathLike, fingerprints
from sdtlab.spelling import as_keywords

if TYPE_CHECKING:  # the command line's help imports this module, and must not wait for pandas
    import pandas as pd

    from sdtlab.options.declaration import Option
    from sdtlab.results import Result

    Unread: TypeAlias = pd.DataFrame | PathLike | Sequence[PathLike]
    P = ParamSpec("P")
    R = TypeVar("R", bound=Result, covariant=True)
    D = TypeVar("D", contravariant=True)

    class NeedsData(Protocol[D, P, R]):  # type: ignore[misc]
        def __call__(self, data: D | Unread, *args: P.args, **kwargs: P.kwargs) -> R: ...

    class MayTakeData(Protocol[D, P, R]):  # type: ignore[misc]
        def __call__(self, data: D | Unread | None = None, *args: P.args, **kwargs: P.kwargs) -> R: ...

    def needs_data(call: Callable[Concatenate[D, P], R]) -> NeedsData[D, P, R]:
        """What ``public`` makes of an analysis, for type checkers."""

    def may_take_data(call: Callable[Concatenate[D, P], R]) -> MayTakeData[D, P, R]:
        """The same for an analysis that also works without data."""


_NOT_CONVERGED = re.compile(r"\b(not converged?|diverged|posterior could not be found)\b")


def public(call: Any, package: str) -> Any:
    """A call as its package offers it. A class is offered as it is."""
    from sdtlab.options.declaration import checked, declared

    if not inspect.isfunction(call):
        return call
    signature = inspect.signature(call)
    options = {} if call.__name__ == "example" else declared(call)

    @functools.wraps(call, assigned=(*functools.WRAPPER_ASSIGNMENTS, "__kwdefaults__"))
    def offered(*positional: Any, **keywords: Any) -> Any:
        given = dict(signature.bind_partial(*positional).arguments, **keywords)
        arguments = given
        try:
            if "data" in signature.parameters:
                arguments = _with_read_data(package, signature, given)
            signature.bind(**arguments)
            values = checked(options, arguments)
            _refuse_cores_on_a_cluster(values)
            outcome = call(**arguments | values)
        except SdtlabError as error:
            error.own_text += tuple(_own_text([*given.values(), *arguments.values()], error))
            raise
        settings = {name: options[name].recorded(value) for name, value in values.items()}
        return _finished(_with_record(outcome, arguments.get("data"), settings), given)

    offered.__module__ = package  # where pickle finds it
    offered.__doc__ = _documented(call, options)
    offered.__signature__ = _without_notes(call)  # type: ignore[attr-defined]
    return offered


def _documented(call: Any, options: Mapping[str, "Option"]) -> str:
    """A call's docstring, with each option's help before its examples."""
    text, mark, examples = (inspect.getdoc(call) or "").partition("Examples\n---")
    entries = [
        f"{name}\n{textwrap.indent(textwrap.fill(as_keywords(option.help), 100), '    ')}\n"
        for name, option in options.items()
    ]
    listed = f"Parameters\n----------\n{''.join(entries)}\n" if entries else ""
    return f"{text.rstrip()}\n\n{listed}{mark}{examples}"


def _without_notes(call: Any) -> inspect.Signature:
    """The signature that a notebook shows: the types alone."""
    signature = inspect.signature(call)
    types = get_type_hints(call)
    return signature.replace(
        parameters=[own.replace(annotation=types[name]) for name, own in signature.parameters.items()]
    )


def _refuse_cores_on_a_cluster(values: Mapping[str, Any]) -> None:
    if values.get("scheduler") is not None and values["jobs"] != 1:
        raise InputError(
            "--jobs does not apply with --scheduler: the cluster's workers do the work. Leave it out.", "jobs"
        )


def _with_read_data(package: str, signature: inspect.Signature, keywords: dict[str, Any]) -> dict[str, Any]:
    """The analysis's own keywords and its data, which is read with the other keywords if it has not been."""
    from sdtlab.tables.dataset import Dataset

    data = keywords.get("data")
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
    return keywords


def _with_record(outcome: Any, data: Any, settings: Mapping[str, Any]) -> Any:
    """A result with its settings and seed, and a record of the reading that holds its groups' warnings."""
    from sdtlab.results import Result
    from sdtlab.results.conditions import factors
    from sdtlab.results.sampler import sampler_sentences

    if not isinstance(outcome, Result):
        return outcome
    sources = outcome.sources or ([] if data is None else [data.source])
    if data is not None:
        sources = [data.record(settings.get("by")) if own is data.source else own for own in sources]
    settings = {**settings, **outcome.settings}
    order = {} if data is None else data.file_order(factors(outcome))
    seed = settings.get("seed")
    methods = f"{outcome.methods} {sampler_sentences(outcome.results, seed)}".strip()
    return replace(outcome, settings=settings, seed=seed, sources=sources, order=order, methods=methods)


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
