"""numba compiler pipelines that omit the work that these kernels do not need.

By default numba optimizes each helper three times and generates its machine code, although only the
kernel that inlines it ever runs. These overrides tie the package to one minor version of numba.
"""

from types import SimpleNamespace
from typing import Any

from numba.core import codegen, compiler, typed_passes, untyped_passes

# They serve closures, comprehensions, array expressions and `with`, which no kernel uses.
_UNUSED_PASSES = (
    untyped_passes.InlineClosureLikes,
    untyped_passes.WithLifting,
    typed_passes.NopythonRewrites,
)


class _HelperLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """LLVM IR that is only linked into a kernel."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class _KernelLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    _optimize_functions = _HelperLibrary._optimize_functions

    def _optimize_final_module(self) -> None:
        """Run the optimizer once. numba's earlier run only prepares to prune reference counts."""
        pass_manager, pass_builder = self._codegen._module_pass_manager()
        pass_manager.run(self._final_module, pass_builder)


class KernelCompiler(compiler.CompilerBase):  # type: ignore[misc]
    library_class: type = _KernelLibrary

    def define_pipelines(self) -> list[Any]:
        state = self.state
        state.flags.no_cfunc_wrapper = True
        state.library = self.library_class(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(state)
        pipeline.passes = [item for item in pipeline.passes if item[0] not in _UNUSED_PASSES]
        pipeline.finalize()
        return [pipeline]


class HelperCompiler(KernelCompiler):
    library_class = _HelperLibrary
