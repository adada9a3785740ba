"""Where an answer goes: standard output, or a file that is put in place in one step."""

import errno
import os
import re
import secrets
import shutil
import stat
import sys
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from rich.console import COLOR_SYSTEMS, Console

from cp_queens.cli.console import ConsoleObserver, say
from cp_queens.errors import InputError, one_of
from cp_queens.render.terminal import Screen

_FORMAT_OF_EXTENSION = {
    ".json": "json",
    ".csv": "csv",
    ".toml": "toml",
    ".fen": "fen",
    ".svg": "svg",
    ".png": "png",
    ".pdf": "pdf",
    ".html": "html",
    ".htm": "html",
    ".mzn": "minizinc",
    ".cnf": "dimacs",
    ".dimacs": "dimacs",
    ".cpsat": "cpsat",
    ".pb": "cpsat",
    ".bin": "cpsat",
    ".pbtxt": "cpsat",
    ".textproto": "cpsat",
}
_OTHER_FILE_TYPES = ".bmp .doc .docx .eps .gif .jpeg .jpg .md .ps .tex .tif .tiff .webp .xlsx .zip"


def names_a_file_type(path: str) -> bool:
    """Return whether a path ends as the name of a file does, even of a type that we never write."""
    extension = Path(path).suffix.lower()
    return extension in (*_FORMAT_OF_EXTENSION, *_OTHER_FILE_TYPES.split(), ".txt")


def pick_format(
    given: str | None, path: str | None, choices: Collection[str], default: str | None = None
) -> str:
    """Return the format that `--format` asks for, or else the extension of the output file.

    Where neither asks for one, it is `default`, or else the first choice.
    """
    if given is not None:
        return one_of(given, choices, "format")
    extension = Path(path or "").suffix.lower()
    implied = _FORMAT_OF_EXTENSION.get(extension)
    if implied is not None:
        if implied not in choices:
            raise InputError(
                f"this command cannot write {implied}, as {path} suggests; "
                f"its formats are {', '.join(choices)}"
            )
        return implied
    default = default or next(iter(choices))
    if extension not in ("", ".txt", f".{default}"):
        say(
            f"Writing {path} in the {default} format, since this command has none for "
            f"{extension}; --format takes {', '.join(choices)}."
        )
    return default


class Output:
    """The stream that takes a command's answer, and the observer whose notes go beside it.

    `screen` describes the terminal, if the stream is one.
    """

    def __init__(self, stream: BinaryIO, name: str, screen: Screen | None = None) -> None:
        self._stream = stream
        self._name = name
        self._is_among_notes = screen is not None or _is_standard_error(stream)
        self.screen = screen
        self.observer = ConsoleObserver()

    def write(self, content: str | bytes) -> None:
        """Write a part of the answer. Raises ClosedPipe if its reader has gone."""
        if not content:
            return
        if isinstance(content, str):
            encoding = sys.stdout.encoding if self.screen else "utf-8"
            content = content.encode(encoding, "backslashreplace")
        with _reporting(self._name):
            if self._is_among_notes:
                with self.observer.making_way(ends_line=content.endswith(b"\n")):
                    self._write_all(content)
            else:
                self._write_all(content)

    def write_verdict(self, content: str) -> None:
        """Write for a command whose exit code is an answer, which a closed pipe must not make 0."""
        with suppress(ClosedPipe):
            self.write(content)

    def _write_all(self, content: bytes) -> None:
        rest = memoryview(content)
        try:
            while rest:  # an unbuffered stream may take only a part
                written = self._stream.write(rest) or 0
                rest = rest[written:]
            self._stream.flush()
        except BrokenPipeError:
            raise ClosedPipe from None
        except OSError as error:
            if sys.platform == "win32" and error.errno == errno.EINVAL:  # its broken pipe
                raise ClosedPipe from None
            raise


class ClosedPipe(Exception):
    """The reader has gone, as `head` does, which is no error."""


@contextmanager
def destination(path: str | None, *, unless: Sequence[str | None] = ()) -> Iterator[Output]:
    """Open a file, or standard output for None or "-". The file must not be one of `unless`.

    Open it before a search, so that a bad path costs no work.
    """
    with ExitStack() as stack:
        if path is None or path == "-":
            if sys.stdout is None:
                raise InputError("cannot write standard output: it is closed")
            out = Output(sys.stdout.buffer, "standard output", _screen())
        else:
            with _reporting(path):
                if any(other and is_same_file(path, other) for other in unless):
                    raise InputError(f"cannot write {path}: this command also uses that file")
                out = Output(stack.enter_context(_opened(path)), path)
        try:
            yield out
        except BaseException:
            out.observer.end_line()
            raise


@contextmanager
def _opened(path: str) -> Iterator[BinaryIO]:
    """Open a path for writing. A plain file is replaced at the end, in one step.

    A device, a pipe or a file that this process already has open is only written to.
    """
    if os.path.isdir(path) or path.endswith(("/", os.sep)) or not path:
        raise IsADirectoryError(errno.EISDIR, "it is a folder")
    descriptor = _open_descriptor(path)
    if descriptor is None and not is_device(path):
        with _replacing(path) as draft:
            yield draft
        return
    # Opening the name again would give it a position of its own, and the two writers would overlap.
    target = path if descriptor is None else os.dup(descriptor)
    with open(target, "ab", buffering=0) as stream:
        yield stream


@contextmanager
def _replacing(path: str) -> Iterator[BinaryIO]:
    """Write to a draft beside the file, which takes its place unless an error comes first."""
    target = Path(os.path.realpath(path))
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only")
    draft = target.with_name(f".cpqueens-{secrets.token_hex(6)}.part")
    try:
        with draft.open("xb", buffering=0) as stream:
            yield stream
            with _reporting(path):
                os.fsync(stream.fileno())
        with _reporting(path):
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def _reporting(name: str) -> Iterator[None]:
    """Turn a failure to write into an InputError that names the file."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {name}: {error.strerror}") from error


def _is_standard_error(stream: BinaryIO) -> bool:
    try:
        return os.path.sameopenfile(stream.fileno(), sys.stderr.fileno())
    except (OSError, AttributeError):  # one of them is no file, or is missing
        return False


def _screen() -> Screen | None:
    """Describe standard output, if it is a terminal."""
    if not sys.stdout.isatty():
        return None
    console = Console()
    colours = None if console.no_color else COLOR_SYSTEMS.get(console.color_system or "")
    return Screen(console.width, colours, console.options.ascii_only)


_MAX_LINKS = 40
_DESCRIPTOR_FOLDERS = ("/dev/fd", "/proc/self/fd")


def is_device(path: str) -> bool:
    """Return whether a path exists and is no plain file, as a pipe or NUL on Windows is not."""
    try:
        return not stat.S_ISREG(os.stat(path).st_mode)
    except FileNotFoundError:
        return False


def _open_descriptor(path: str) -> int | None:
    """Return the descriptor of this process that a path leads to, as /dev/stderr does to 2."""
    link = path
    for _ in range(_MAX_LINKS):
        folder, name = os.path.split(link)
        if re.fullmatch("[0-9]{1,9}", name) and _lists_descriptors(folder):
            return int(name)
        if not os.path.islink(link):
            break
        link = os.path.join(folder, os.readlink(link))
    for descriptor in (1, 2):  # the shell may have sent either to this very file
        with suppress(OSError):
            if os.path.isfile(path) and os.path.samestat(os.stat(path), os.fstat(descriptor)):
                return descriptor
    return None


def _lists_descriptors(folder: str) -> bool:
    return os.path.realpath(folder) in map(os.path.realpath, _DESCRIPTOR_FOLDERS)


def is_same_file(path: str, other: str) -> bool:
    """Return whether writing to one would change the other, even if neither exists yet."""
    if os.path.exists(path) or os.path.exists(other):
        return os.path.isfile(path) and os.path.isfile(other) and os.path.samefile(path, other)
    one = Path(os.path.realpath(path))
    two = Path(os.path.realpath(other))
    if _folded(one.name) != _folded(two.name):
        return False
    one.touch(exist_ok=False)  # only the disk knows if it tells A.db from a.db
    try:
        return os.path.exists(two)
    finally:
        one.unlink()


def _folded(name: str) -> str:
    """Drop the differences between names that some disks ignore."""
    return unicodedata.normalize("NFD", name).casefold().rstrip(". ")
