"""Writing files whole or not at all, and never over an input."""

import errno
import hashlib
import os
import shutil
import uuid
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from sdtlab.errors import InputError

PathLike = str | os.PathLike[str]
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def write_bytes(path: PathLike, contents: bytes | memoryview, protect: Iterable[str] = ()) -> None:
    """Write a file whole. ``protect`` holds the inputs' fingerprints.

    Every format is made in memory and written here, so that a full disk is met in this one place.
    """
    check_target(path, protect)
    target = Path(os.path.realpath(path))  # write through a link, not over it
    scratch = target.parent / f".{uuid.uuid4().hex}{target.suffix}"
    try:
        with scratch.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, scratch)  # a file that was private stays so
            stream.write(contents)
        scratch.replace(target)
    except OSError as error:
        raise cannot_write(path, error) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_text(path: PathLike, text: str, protect: Iterable[str] = ()) -> None:
    """Write UTF-8 text whole."""
    write_bytes(path, text.encode("utf-8", "replace"), protect)


def cannot_write(place: PathLike, error: OSError) -> InputError:
    """The message for a write that failed."""
    remedy = (
        "Free some space, or choose another place." if error.errno in NO_ROOM else "Choose another place."
    )
    return InputError(f"Cannot write {place}: {error.strerror}. {remedy}")


def fingerprints(path: PathLike) -> list[str]:
    """Digests by which a file is known again from any folder, and which name neither it nor its folder.

    That of its place holds after the file is edited, and that of its contents after it is moved.
    """
    if not os.path.isfile(path):
        return []
    digests = [hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(path))))]
    with suppress(OSError), open(path, "rb") as stream:
        if stream.peek(1):  # all empty files are alike
            digests.append(hashlib.file_digest(stream, "sha256"))
    return [digest.hexdigest() for digest in digests]


def same_file(one: PathLike, other: PathLike) -> bool:
    """Whether two names lead to one file, which need not exist yet."""
    if os.path.exists(one) and os.path.exists(other):
        return os.path.samefile(one, other)
    return os.path.normcase(os.path.realpath(one)) == os.path.normcase(os.path.realpath(other))


def check_target(path: PathLike, protect: Iterable[str] = ()) -> None:
    """Refuse a place that cannot be written, or that holds an input."""
    folder = os.path.dirname(os.path.realpath(path))
    inputs = set(protect)
    if inputs and not inputs.isdisjoint(fingerprints(path)):
        raise InputError(
            f"{path} is an input, or a copy of one, and sdtlab never writes over one. Choose another name."
        )
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError(f"Cannot write {path}: it is a folder or a device. Give a file name.")
    if not os.path.isdir(folder):
        raise InputError(f"Cannot write {path}: there is no folder {folder}. Create it first.")
    if not os.access(folder, os.W_OK) or (os.path.exists(path) and not os.access(path, os.W_OK)):
        raise InputError(f"Cannot write {path}: it is read-only. Choose another place.")


def check_suffix(path: PathLike, suffixes: Collection[str], option: str) -> None:
    """Refuse a file name whose ending names no known format."""
    if Path(path).suffix.lower() not in suffixes:
        raise InputError(f"Cannot tell the format of {path}. End it with {' or '.join(suffixes)}.", option)
