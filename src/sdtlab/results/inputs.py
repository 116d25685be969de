"""A result knows its input files well enough to spare them, and says nothing of their folders.

A folder's name can tell who ran the analysis and on which case, and results are made to be handed over.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import TypeVar

from sdtlab.errors import InputError, SdtlabError
from sdtlab.files import PathLike, fingerprints
from sdtlab.results.records import ResultData, Source

R = TypeVar("R", bound=ResultData)
# The keywords, other than the data, that name an input file.
FILE_OPTIONS = ("options", "calibration", "faces", "audit", "pilot")


def fingerprinted(source: Source, others: Iterable[PathLike] = ()) -> Source:
    """A source with its files' fingerprints. Take them before the working folder can change."""
    if source.fingerprints:
        return source
    paths = [source.path, *source.files, *others]
    return replace(source, fingerprints=[digest for path in paths for digest in fingerprints(path)])


def protected(result: ResultData) -> Iterator[str]:
    """The fingerprints of all that a result was read from, which no output may replace."""
    yield from result.fingerprints
    for source in result.sources:
        yield source.sha256
        yield from source.fingerprints
        if not source.fingerprints:
            # 0.1.0 saved paths as they were typed, most often in the folder of the saved result.
            for path in filter(None, (source.path, *source.files, *_named_files(result).values())):
                yield from fingerprints(path)
                yield from fingerprints(Path(result.loaded_from).parent / path)


def without_folders(result: R) -> R:
    """A result that names its input files, but neither their folders nor the cluster that it ran on."""
    settings = dict(result.settings) | {name: _name(path) for name, path in _named_files(result).items()}
    if "scheduler" in settings:
        settings["scheduler"] = None
    return replace(result, settings=settings, sources=[_source_by_name(source) for source in result.sources])


def _named_files(result: ResultData) -> dict[str, str]:
    given = {name: result.settings.get(name) for name in FILE_OPTIONS}
    return {name: os.fspath(path) for name, path in given.items() if isinstance(path, str | os.PathLike)}


def _source_by_name(source: Source) -> Source:
    if not source.files:
        return replace(source, path=_name(source.path))
    names = file_names(source.files)
    # Pooled files have a path only if they were given as a folder.
    return replace(source, name=f"{len(names)} files", path="." if source.path else "", files=names)


def file_names(paths: Iterable[str]) -> list[str]:
    """The names of pooled files. If any are namesakes, all are numbered."""
    names = [_name(path) for path in paths]
    if len(set(names)) == len(names):
        return names
    return [f"{number}/{name}" for number, name in enumerate(names, start=1)]


def _name(path: str) -> str:
    return PureWindowsPath(path).name  # which knows both separators, for a result saved on another system


@contextmanager
def explained(result: ResultData, failure: str = "A figure cannot be drawn") -> Iterator[None]:
    """A saved result can be valid JSON and lack what a figure or a write-up needs. A fresh one cannot."""
    try:
        yield
    except SdtlabError:
        raise
    except (LookupError, ValueError, TypeError, AttributeError, ArithmeticError) as error:
        if not result.loaded_from:
            raise
        raise InputError(
            f"{failure} from {Path(result.loaded_from).name} "
            f"({type(error).__name__}: {str(error)[:100]}). If the file has been edited, run the analysis "
            "again. If it has not, the fault is in sdtlab: please report it."
        ) from error
