"""Public names that import their module on first use, so that the command line starts at once."""

import importlib
import sys
from collections.abc import Callable, Mapping
from typing import Any


def exports(
    package: str, homes: Mapping[str, str], wrap: Callable[[Any, str], Any] = lambda value, _: value
) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """A module's ``__getattr__`` and ``__dir__``. Each public name is ``wrap(value, package)``, made once.

    Type checkers cannot follow this, so the package also imports each name under ``TYPE_CHECKING``.
    """
    namespace = vars(sys.modules[package])

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        value = getattr(importlib.import_module(f"{package}.{homes[name]}"), name)
        return namespace.setdefault(name, wrap(value, package))

    def names() -> list[str]:
        return sorted({*namespace["__all__"], *(name for name in namespace if name.startswith("__"))})

    return find, names
