"""Compiling with Numba: the decorators, and the notice that explains the wait.

Under NUMBA_DISABLE_JIT=1 all of it runs as plain Python, on NumPy's 64-bit integers.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.core import codegen, compiler, event, registry
from numpy.typing import NDArray

from cp_queens.engines.native.jit.cache import keep_on_disk
from cp_queens.observer import Observer

Compilable = TypeVar("Compilable", bound=Callable[..., Any])
Words: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]

IS_INTERPRETED = bool(numba.config.DISABLE_JIT)


def cpu_features() -> list[str]:
    """What Numba compiles for: this CPU, unless NUMBA_CPU_NAME says otherwise."""
    return str(registry.cpu_target.target_context.codegen().magic_tuple()[2]).split(",")


def compiled(function: Compilable) -> Compilable:
    """Compile on first use, without the GIL, and keep the result on disk."""
    # Compiled code allocates nothing, so it can do without reference counting (_nrt).
    dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, _nrt=False, error_model="numpy")(
        function
    )
    if not IS_INTERPRETED:
        keep_on_disk(dispatcher)
    return cast(Compilable, dispatcher)


_NOTICE = (
    "Compiling the native search for this machine, which can take half a minute; "
    "later runs reuse it."
)
_unsaid = [_NOTICE]  # it is said once in a process


@contextmanager
def announcing_compilation(observer: Observer) -> Iterator[None]:
    """Explain the wait if anything in the block is not in the cache."""

    def on_start(_: object) -> None:
        with suppress(IndexError):
            observer.notice(_unsaid.pop())

    listener = event.RecordingListener()
    listener.on_start = on_start
    with event.install_listener("numba:compile", listener):
        yield


def inlined(function: Compilable) -> Compilable:
    """A helper that is compiled as a part of each `compiled` function that calls it."""
    return cast(Compilable, numba.njit(forceinline=True, **_HELPER)(function))


def called(function: Compilable) -> Compilable:
    """A large helper that would, if inlined, take the registers of its caller's loop."""
    return cast(Compilable, numba.njit(forceinline=False, **_HELPER)(function))


def pasted(function: Compilable) -> Compilable:
    """A helper that returns a record, which Numba can do only by pasting it into its caller."""
    return cast(Compilable, numba.njit(inline="always")(function))


_HELPER: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
_HELPER |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}

# Where Numba lacks these private hooks, compiling is only slower.
if hasattr(getattr(codegen, "JITCodeLibrary", None), "_get_module_for_linking"):

    class _UnoptimizedLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
        """Numba would optimise a helper and make its machine code, and again in each caller, and in
        the caller's callers. Only the last of these is ever run."""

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

    _HELPER["pipeline_class"] = _HelperCompiler


INLINED_OPTIONS = {"forceinline": True, **_HELPER}
