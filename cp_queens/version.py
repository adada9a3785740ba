"""Which cpqueens this is."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

__version__ = "0.1.0"


def source_digest(files: Iterable[Path]) -> str:
    """A short name for the contents of some source files, the same on every platform."""
    digest = hashlib.sha256()
    for file in sorted(files, key=Path.as_posix):
        digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:12]


@cache
def build() -> str:
    """The version and its exact code, since two checkouts can share a version number."""
    return f"{__version__}+{source_digest(Path(__file__).parent.rglob('*.py'))}"
