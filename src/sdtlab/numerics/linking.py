"""Machine code is made once for each entry, and never for a helper alone.

Left to itself, numba optimises and assembles every helper, and then does so again inside each caller, however
deeply they nest. Only entries are ever run, so that would double the time of a first run.
"""

from types import SimpleNamespace
from typing import Any

from llvmlite import binding
from numba.core import codegen, compiler


class _HelperLibrary(codegen.JITCodeLibrary):
    """A helper's LLVM code as it was lowered, which waits to be linked into an entry."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)  # it touches no Python object

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class _EntryLibrary(codegen.JITCodeLibrary):
    """An entry with all its helpers, which are optimised together."""

    _optimize_functions = _HelperLibrary._optimize_functions

    def finalize(self) -> None:
        self._exported = {own.name for own in self._final_module.functions if not own.is_declaration}
        super().finalize()

    def _optimize_final_module(self) -> None:
        # A helper that nothing outside can call may be inlined, and lose the arguments that it does not use.
        for function in self._final_module.functions:
            if not function.is_declaration and function.name not in self._exported:
                function.linkage = binding.Linkage.internal
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class HelperCompiler(compiler.Compiler):
    library_class: type = _HelperLibrary

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library_class(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class EntryCompiler(HelperCompiler):
    library_class = _EntryLibrary
