"""The one place that configures numba.

``compiled`` and ``inlined`` mark functions that other compiled code calls. ``entry`` marks those that
Python calls, or that are handed to the engine as a model. Only entries are cached on disk, each with
one explicit signature, which is what lets numba reuse code that takes a function as an argument.
"""

import functools
import threading
from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
from numba import types
from numba.extending import register_jitable
from numpy.typing import NDArray

from sdtlab.numerics.cache import cache_for
from sdtlab.numerics.linking import EntryCompiler, HelperCompiler

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
F = TypeVar("F", bound=Callable[..., Any])

# Contiguous arrays, as they are spelt in signatures.
VECTOR, MATRIX, CUBE = types.float64[::1], types.float64[:, ::1], types.float64[:, :, ::1]
INDICES, INDEX_MATRIX = types.int64[::1], types.int64[:, ::1]

# Wraps a constant that is passed on, or numba would compile the callee again for each literal value.
whole: Callable[[int], int] = np.int64  # type: ignore[assignment]

# Sums may be reordered, so that they vectorise; NaN and infinity keep their meaning.
_OPTIONS = {"fastmath": {"contract", "reassoc", "nsz", "arcp"}, "error_model": "numpy"}
_HELPER = {"_nrt": False, "no_cfunc_wrapper": True, "pipeline_class": HelperCompiler}
_lock = threading.RLock()


def compiled(function: F) -> F:
    """Compile a helper. It cannot allocate or return arrays, and so pays for no reference counts."""
    return register_jitable(**_HELPER, **_OPTIONS)(function)


def inlined(function: F) -> F:
    """Compile a small helper into each of its callers, so that a loop around it can vectorise."""
    return register_jitable(**_HELPER, forceinline=True, **_OPTIONS)(function)


class Entry:
    """A function that is compiled, or fetched from the disk cache, when first used.

    As an argument to another entry it stands for its own compiled code.
    """

    def __init__(self, function: Callable[..., Any], signature: Any, allocates: bool = False) -> None:
        functools.update_wrapper(self, function)
        self.signature = signature
        self.recipe: str | tuple[Any, ...] = function.__qualname__  # how a worker gets the same entry
        self._function = function
        self._allocates = allocates
        self._dispatcher: Any = None

    def __call__(self, *arguments: Any) -> Any:
        return self.load()(*[a.pointer if isinstance(a, Entry) else a for a in arguments])

    @functools.cached_property
    def pointer(self) -> "_Pointer":
        """The compiled code as an argument. Given the dispatcher, numba would look it up on every call."""
        return _Pointer(self.load().get_compile_result(self.signature))

    def __reduce__(self) -> str | tuple[Any, ...]:
        return self.recipe

    def load(self) -> Any:
        """The numba dispatcher."""
        with _lock:
            if self._dispatcher is None:
                self._dispatcher = self._build()
        return self._dispatcher

    def _build(self) -> Any:
        dispatcher = numba.njit(nogil=True, pipeline_class=EntryCompiler, _nrt=self._allocates, **_OPTIONS)(
            self._function
        )
        dispatcher._cache = cache_for(self._function)
        dispatcher.compile(self.signature)
        dispatcher.disable_compile()
        return dispatcher


class _Pointer(types.CompileResultWAP):
    """numba's own wrapper for a compiled function, with its type worked out once."""

    def __init__(self, compiled_code: Any) -> None:
        super().__init__(compiled_code)
        self._numba_type_ = types.FunctionType(self.signature())


def entry(signature: Any, *, allocates: bool = False) -> Callable[[Callable[..., Any]], Entry]:
    """Mark a function that Python calls. It releases the interpreter lock while it runs."""
    return lambda function: Entry(function, signature, allocates)


def entry_for_each(signature: Any) -> Callable[[Callable[[Any], Any]], Callable[[Any], Entry]]:
    """Mark a function that wraps a compiled callee, such as a decision rule, in an entry of its own."""

    def decorate(wrap: Callable[[Any], Any]) -> Callable[[Any], Entry]:
        @functools.cache
        @functools.wraps(wrap)
        def make(callee: Any) -> Entry:
            function = wrap(callee)
            # Machine code from the cache is linked by name, so no two callees may share one.
            function.__qualname__ = f"{wrap.__name__}.{callee.__module__}.{callee.__name__}"
            made = Entry(function, signature)
            made.recipe = make, (callee,)
            return made

        return make

    return decorate
