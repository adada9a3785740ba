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
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from rich.console import COLOR_SYSTEMS, Console

from cp_queens.cli.console import Commentator, say
from cp_queens.errors import InputError, one_of
from cp_queens.render.terminal import Screen

_FORMAT_OF_EXTENSION = {
    **{f".{name}": name for name in ("json", "svg", "csv", "toml", "png", "pdf", "cpsat", "fen")},
    **dict.fromkeys((".pb", ".bin", ".pbtxt", ".textproto"), "cpsat"),
    **dict.fromkeys((".html", ".htm"), "html"),
    ".mzn": "minizinc",
    **dict.fromkeys((".cnf", ".dimacs"), "dimacs"),
}
_OTHER_FILE_TYPES = ".bmp .doc .docx .eps .gif .jpeg .jpg .md .ps .tex .tif .tiff .webp .xlsx .zip"
_IS_WINDOWS = os.name == "nt"


def names_a_file_type(path: str) -> bool:
    """Whether we can write that type or not."""
    return Path(path).suffix.lower() in (*_FORMAT_OF_EXTENSION, *_OTHER_FILE_TYPES.split(), ".txt")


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
    def __init__(self, stream: BinaryIO, name: str, screen: Screen | None = None) -> None:
        self._stream, self._name, self.screen = stream, name, screen
        self._is_among_notes = screen is not None or _is_standard_error(stream)
        self.commentator = Commentator()

    def write_verdict(self, content: str) -> None:
        """For a command whose exit code is an answer, which a closed pipe must not turn to 0."""
        with suppress(ClosedPipe):
            self.write(content)

    def write(self, content: str | bytes) -> None:
        if not content:
            return
        if isinstance(content, str):
            encoding = sys.stdout.encoding if self.screen else "utf-8"
            content = content.encode(encoding, "backslashreplace")
        ends_line = content.endswith(b"\n")
        turn = self.commentator.aside(ends_line) if self._is_among_notes else nullcontext()
        with _reporting(self._name), turn:
            self._write_all(memoryview(content))

    def _write_all(self, rest: memoryview) -> None:
        try:
            while rest:  # an unbuffered stream may take only a part
                rest = rest[self._stream.write(rest) or 0 :]
            self._stream.flush()
        except OSError as error:
            if isinstance(error, BrokenPipeError) or (_IS_WINDOWS and error.errno == errno.EINVAL):
                raise ClosedPipe from None
            raise


class ClosedPipe(Exception):
    """The reader has gone, as `head` does, which is no error."""


@contextmanager
def destination(path: str | None, *, unless: Sequence[str | None] = ()) -> Iterator[Output]:
    """Open it before a search, so that a bad path costs no work. It must not be one of `unless`."""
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
            out.commentator.end_line()
            raise


@contextmanager
def _opened(path: str) -> Iterator[BinaryIO]:
    """A device, a pipe or a file that is already open is not replaced, only written to."""
    if os.path.isdir(path) or path.endswith(("/", os.sep)) or not path:
        raise IsADirectoryError(errno.EISDIR, "it is a folder")
    descriptor = open_descriptor(path)
    if descriptor is None and not is_device(path):
        with _replacing(path) as draft:
            yield draft
        return
    # Opening the name again would give it a position of its own, and the two writers would overlap.
    with open(path if descriptor is None else os.dup(descriptor), "ab", buffering=0) as stream:
        yield stream


@contextmanager
def _replacing(path: str) -> Iterator[BinaryIO]:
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
    if not sys.stdout.isatty():
        return None
    console = Console()
    colours = None if console.no_color else COLOR_SYSTEMS.get(console.color_system or "")
    return Screen(console.width, colours, console.options.ascii_only)


_MAX_LINKS = 40
_DESCRIPTOR_FOLDERS = ("/dev/fd", "/proc/self/fd")


def is_device(path: str) -> bool:
    """Or a pipe: anything that exists and is not a plain file, such as NUL on Windows."""
    try:
        return not stat.S_ISREG(os.stat(path).st_mode)
    except FileNotFoundError:
        return False


def open_descriptor(path: str) -> int | None:
    """The descriptor of this process that leads to the same place, as 2 does for /dev/stderr."""
    link = path
    for _ in range(_MAX_LINKS):
        folder, name = os.path.split(link)
        if re.fullmatch("[0-9]{1,9}", name) and any(
            os.path.realpath(folder) == os.path.realpath(known) for known in _DESCRIPTOR_FOLDERS
        ):
            return int(name)
        if not os.path.islink(link):
            break
        link = os.path.join(folder, os.readlink(link))
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.isfile(path) and os.path.samestat(os.stat(path), os.fstat(descriptor)):
                return descriptor
    return None


def is_same_file(path: str, other: str) -> bool:
    """Whether writing to one would change the other, even if neither exists yet."""
    if os.path.exists(path) or os.path.exists(other):
        return os.path.isfile(path) and os.path.isfile(other) and os.path.samefile(path, other)
    one, two = Path(os.path.realpath(path)), Path(os.path.realpath(other))
    if _folded(one.name) != _folded(two.name):
        return False
    one.touch(exist_ok=False)  # only the disk knows if it tells A.db from a.db
    try:
        return os.path.exists(two)
    finally:
        one.unlink()


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold().rstrip(". ")
