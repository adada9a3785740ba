"""Chooses how each call of a kernel runs: from the cache, as plain Python, or newly compiled.

A kernel has a *variant* for each combination of the types of its arguments. A variant that is in
the cache always runs as machine code. For the others, see engines/first_run.py.
"""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any, TypeVar, cast

from cp_queens.engines import first_run
from cp_queens.engines.native.jit.cache import NotInCache, keep_on_disk
from cp_queens.engines.native.jit.plain import NeedsCompiling, call_plainly, contents
from cp_queens.observer import Observer

WarmUp = TypeVar("WarmUp", bound=Callable[..., None])

_NOTICE = (
    "Compiling the native search for this machine, which can take half a minute; "
    "later runs reuse it."
)


class Kernel:
    """A function that runs as machine code where it has that, and else as plain Python."""

    def __init__(self, dispatcher: Any) -> None:
        self.dispatcher = dispatcher
        self._cache = keep_on_disk(dispatcher)
        # The signatures of the variants that are not in the cache, by a key that is quick to make.
        self._missing: dict[Hashable, Any] = {}

    def __call__(self, *arguments: Any) -> Any:
        signature = self._missing.get(_key(arguments)) if self._missing else None
        if signature is None:
            try:
                return self.dispatcher(*arguments)
            except NotInCache as miss:
                signature = self._missing[_key(arguments)] = miss.signature
        _compiler.needed[self, signature] = None
        try:
            return call_plainly(self.dispatcher.py_func, arguments)
        except NeedsCompiling:
            pass
        _compiler.compile_needed(self, signature)
        return self(*arguments)

    def compile(self, signature: Any) -> None:
        """Compile one variant, unless it is compiled."""
        self._cache.to_compile.add(signature)
        self.dispatcher.compile(signature)
        missing = self._missing.copy()
        self._missing = {key: each for key, each in missing.items() if each != signature}


def _key(arguments: tuple[Any, ...]) -> Hashable:
    return tuple(map(type, contents(arguments)))


class _Compiler:
    """Compiles what the latest engine to be loaded needs, and explains the wait to its observer."""

    def __init__(self) -> None:
        self.observer = Observer()
        self.needed: dict[tuple[Kernel, Any], None] = {}  # variants, in the order of their use
        self.loading_threads: set[int] = set()
        self._has_announced = False  # the notice comes once in a process
        self._lock = threading.Lock()

    def compile_needed(self, kernel: Kernel, signature: Any) -> None:
        """Compile a variant, and the others that the same job has run as plain Python. Those would
        otherwise stay slow in every later run."""
        with self._lock:
            if not self._has_announced:
                self._has_announced = True
                self.observer.notice(_NOTICE)
            variants = [*self.needed.copy(), (kernel, signature)]
            self.needed = {}
            is_loading = threading.get_ident() in self.loading_threads  # so it is off the clock
            with nullcontext() if is_loading else first_run.search_clock.paused():
                for each, its_signature in variants:
                    each.compile(its_signature)


_compiler = _Compiler()


@contextmanager
def loading(observer: Observer) -> Iterator[None]:
    """Mark the block in which an engine loads its kernels, by running them on a tiny model. The
    observer hears of any compiling, whether in the block or in the search after it."""
    _compiler.observer = observer
    _compiler.needed = {}
    _compiler.loading_threads.add(threading.get_ident())
    try:
        yield
    finally:
        _compiler.loading_threads.discard(threading.get_ident())


def warm_up(function: WarmUp) -> WarmUp:
    """Decorate such a tiny run, so that it is not repeated with the same arguments. It does run
    once more after the allowance is spent, since it then has to compile."""

    @cache
    def once(may_run_plainly: bool, *arguments: Hashable) -> None:
        function(*arguments)

    return cast(WarmUp, lambda *arguments: once(first_run.plain_seconds_left > 0, *arguments))
