"""Machine code kept on disk, under a digest of all the source that it can be made from.

Whatever goes wrong here costs only a compilation.
"""

import pickle
import sys
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, config, registry, serialize

from cp_queens.expressions.tree import Op
from cp_queens.version import __version__, source_digest

_PREFIX = f"cpqueens-{__version__}-"

# These files only call kernels, and no other file imports them, so they may change freely.
_DRIVERS = {"armies", "engine", "local", "optimizer", "plan", "restarts", "tracer", "tree"}


class NotInCache(Exception):
    """A variant of a kernel is not in the cache, and nobody has asked to compile it."""

    def __init__(self, signature: Any) -> None:
        self.signature = signature


def compiled_sources() -> list[Path]:
    """Return the files from which native code takes its functions, constants and layouts. Of the
    rest of the package, it reads only `Op`."""
    return [file for file in Path(__file__).parents[1].rglob("*.py") if file.stem not in _DRIVERS]


@cache
def _shared_digest() -> str:
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    return f"{source_digest(compiled_sources())} {list(Op)} {versions}"


def cpu() -> tuple[str, str, str]:
    """Return the platform, the name and the features of the CPU that Numba compiles for. It is
    this one, unless NUMBA_CPU_NAME says otherwise."""
    platform, name, features = registry.cpu_target.target_context.codegen().magic_tuple()
    return platform, name, features


class NativeCache(caching.NullCache):  # type: ignore[misc]
    """Takes the place of Numba's own cache, in the same folder. That one sees a change only in the
    kernel's own file, and fails the run if a file is damaged or cannot be written.

    Attributes:
        to_compile: The signatures for which a miss lets Numba compile. Any other raises NotInCache.
    """

    def __init__(self, function: Any) -> None:
        self._function = function
        self.to_compile: set[Any] = set()

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Return the compiled function, or None to have it compiled. Numba calls this."""
        with suppress(Exception):  # a damaged pickle can raise anything
            store = caching.CompileResultCacheImpl(self._function)
            seal, content = self._file(store, signature).load("code")
            if seal == self._seal(content):
                context.refresh()  # this is slow, so it waits for a hit
                return store.rebuild(context, pickle.loads(content))
        if signature not in self.to_compile:
            raise NotInCache(signature)
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        """Store a function that has just been compiled. Numba calls this."""
        with suppress(OSError, RuntimeError):  # the disk is full, or no folder can be written to
            store = caching.CompileResultCacheImpl(self._function)
            if store.check_cachable(result):
                _remove_other_versions(Path(store.locator.get_cache_path()))
                content = serialize.dumps(store.reduce(result))
                file = self._file(store, signature)
                file.flush()  # or a damaged index would be read first
                file.save("code", (self._seal(content), content))

    def _seal(self, content: bytes) -> bytes:
        """Return a digest of the machine code and its source. Stale or damaged code fails it."""
        own_file = source_digest([Path(self._function.__code__.co_filename)])
        source = f"{_shared_digest()} {own_file} {config.BOUNDSCHECK} {config.OPT!r}"
        return sha256(source.encode() + content).digest()

    def _file(self, store: Any, signature: Any) -> Any:
        """New code replaces old, but machines that share a folder never share a file."""
        use = sha256(f"{signature} {cpu()} {sys.version_info[:2]}".encode()).hexdigest()[:12]
        module = self._function.__module__.rpartition(".")[2]
        name = f"{_PREFIX}{module}.{self._function.__name__}-{use}"
        return caching.IndexDataCacheFile(store.locator.get_cache_path(), name, None)


def keep_on_disk(dispatcher: Any) -> NativeCache:
    """Give a kernel its cache, through a private attribute of Numba's, and return the cache."""
    native_cache = NativeCache(dispatcher.py_func)
    dispatcher._cache = native_cache
    return native_cache


def _remove_other_versions(folder: Path) -> None:
    """Numba gives each folder of source its own for the cache, so all the files there are ours."""
    for file in folder.glob("*.nb[ic]*"):
        if not file.name.startswith(_PREFIX):
            with suppress(OSError):
                file.unlink()
