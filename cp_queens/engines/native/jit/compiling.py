"""The decorators for native code, which is written so that it runs as plain Python too.

A *kernel* is a function that Python calls, and a *helper* is one that kernels call. Neither may
allocate. Under NUMBA_DISABLE_JIT=1 the decorators do nothing.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.core import codegen, compiler
from numba.extending import overload, register_jitable
from numpy.typing import NDArray

from cp_queens.engines.native.jit.kernels import Kernel
from cp_queens.engines.native.jit.plain import check_deadline

Compilable = TypeVar("Compilable", bound=Callable[..., Any])
Words: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]

IS_INTERPRETED = bool(numba.config.DISABLE_JIT)

# Code that allocates nothing can do without reference counting (_nrt).
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_HELPER_OPTIONS = {**_OPTIONS, "no_cpython_wrapper": True}

# Where Numba lacks these private hooks, compiling is only slower.
if hasattr(getattr(codegen, "JITCodeLibrary", None), "_get_module_for_linking"):

    class _UnoptimizedLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
        """Leaves a helper to be optimised as a part of its kernel. Numba would also optimise it and
        make its machine code by itself, and again in each helper above it."""

        def _optimize_functions(self, module: Any) -> None:
            module.data_layout = self._codegen._data_layout

        def _finalize_final_module(self) -> None:
            self._finalized = True
            self._get_module_for_linking()  # a copy for the callers
            for function in self._final_module.functions:
                if not function.is_declaration:
                    function.linkage = "available_externally"  # it gets no machine code
            super()._finalize_final_module()

        def _optimize_final_module(self) -> None:
            pass

    class _HelperCompiler(compiler.Compiler):  # type: ignore[misc]
        def __init__(self, typing_context: Any, target_context: Any, _: Any, *rest: Any) -> None:
            library = _UnoptimizedLibrary(target_context.codegen(), "helper")
            super().__init__(typing_context, target_context, library, *rest)

    _HELPER_OPTIONS["pipeline_class"] = _HelperCompiler

INLINED_OPTIONS = {**_HELPER_OPTIONS, "forceinline": True}


def compiled(function: Compilable) -> Compilable:
    """Make a kernel. Once it is compiled it runs without the GIL, and it is kept on disk."""
    if IS_INTERPRETED:
        return function
    return cast(Compilable, Kernel(numba.njit(nogil=True, **_OPTIONS)(function)))


def inlined(function: Compilable) -> Compilable:
    """Make a helper that is compiled as a part of each function that calls it."""
    return _helper(function, INLINED_OPTIONS)


def called(function: Compilable) -> Compilable:
    """Make a large helper that would, if inlined, take the registers of its caller's loop."""
    return _helper(function, {**_HELPER_OPTIONS, "forceinline": False})


def pasted(function: Compilable) -> Compilable:
    """Make a helper whose code Numba pastes into its caller before it compiles either. That is
    slow to compile, but only such a helper can return a record."""
    return cast(Compilable, register_jitable(inline="always", **_HELPER_OPTIONS)(function))


def _helper(function: Compilable, options: dict[str, Any]) -> Compilable:
    """Return a function that Python can call, and that compiled code calls as machine code."""
    if IS_INTERPRETED:
        return function

    @wraps(function)
    def as_plain_python(*arguments: Any) -> Any:
        check_deadline()  # every long loop calls some helper
        return function(*arguments)

    overload(as_plain_python, jit_options=options, strict=False)(lambda *types: function)
    return cast(Compilable, as_plain_python)
