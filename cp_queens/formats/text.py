"""Turns the bytes of a file into its text, and undoes what pasting does to a text."""

import codecs
import io
import math
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from cp_queens.errors import InputError, quoted

MAX_BYTES = 256 * 2**20
NO_FORMAT = "no known format fits; docs/file-formats.md lists them"

# An unclosed comment ends the attempt at the next opener, which keeps the search linear.
C_COMMENT = r"/\*(?:(?!/\*)[\s\S])*?\*/"
ASP_COMMENT = r"%\*(?:(?!%\*)[\s\S])*?\*%"
COMMENT_BLOCK = f"{C_COMMENT}|{ASP_COMMENT}"
COLOUR_CODE = r"\x1b\[[0-9;]{0,40}m"
STRING = r'"(?:[^"\\\n]|\\.)*+"'

_CHUNK_BYTES = 2**18
_HEAD_BYTES = 2**22  # the encoding is found from so many bytes
_MOST_RUNS_LISTED = 100
_NOT_TEXT = "this is not a text file in a known encoding; save it as UTF-8, in plain text or CSV"
_PICTURE = re.compile(rb"(?s)\x89PNG|\xff\xd8\xff|RIFF....WEBP")
_OTHER_PICTURE = re.compile(rb"(?s)GIF8[79]a|BM....\0{4}|II\*\0|MM\0\*|\0...ftyp(hei|mif|avi)")

# What word processors and web pages put in place of the characters that were typed.
_SUBSTITUTES = str.maketrans(
    {"…": "..."}
    | dict.fromkeys("\ufeff\u200b\ufe0e\ufe0f\x1a", "")
    | dict.fromkeys("‘’", "'")
    | dict.fromkeys("\xa0\u2009\u202f\u3000", " ")
)
# These are substitutes only outside a string or a quoted cell.
_UNQUOTED_SUBSTITUTES = dict.fromkeys("“”„", '"') | dict.fromkeys("\f\x85\u2028\u2029", "\n")
_STRING_OR_SUBSTITUTE = re.compile(
    rf"(?m)(?<!\w){STRING}(?= *([,;:|\t\])}}]|$))|[{''.join(_UNQUOTED_SUBSTITUTES)}]"
)
_MARKDOWN_FENCE = re.compile(r"(?m)^[ \t]*```\w*[ \t]*$")


class File(NamedTuple):
    """A file that has been read whole."""

    name: str
    suffix: str
    text: str  # with "\n" between lines
    picture: bytes = b""  # in place of text


def read_file(path: str | os.PathLike[str], *, or_picture: bool = False) -> File:
    """Read a file, or standard input for `-`. A picture is known by its first bytes."""
    with _open(path) as (name, stream):
        head = _read(stream, _HEAD_BYTES)
        if or_picture and _PICTURE.match(head):
            picture = head + _read(stream, MAX_BYTES)
            need_room(len(picture))
            return File(name, "", "", picture)
        chunks = []
        size = 0
        for chunk in _with_newlines(_decoded(head, stream)):
            chunks.append(chunk)
            size += len(chunk)
            need_room(size)
        text = "".join(chunks)
        if not as_typed(text).strip():
            raise InputError("the file is empty")
    return File(name, Path(name).suffix.lower(), text)


@contextmanager
def read_chunks(path: str | os.PathLike[str]) -> Iterator[Iterator[str]]:
    """Give a file's text a chunk at a time. An error inside the block names the file."""
    with _open(path) as (_, stream):
        head = _read(stream, _HEAD_BYTES)
        yield _with_newlines(_decoded(head, stream))


def need_room(size: int) -> None:
    """Refuse to hold more than MAX_BYTES of a file in memory."""
    if size > MAX_BYTES:
        raise InputError(f"the file is larger than the limit of {MAX_BYTES // 2**20} MiB")


@contextmanager
def _open(path: str | os.PathLike[str]) -> Iterator[tuple[str, BinaryIO]]:
    """Give a file's name for messages, and its bytes."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a file's name is needed, not {quoted(path)}")
    name = "standard input" if path == "-" else os.fspath(path)
    with ExitStack() as stack:
        try:
            if path == "-":
                stream = sys.stdin.buffer if sys.stdin else io.BytesIO()
            else:
                stream = stack.enter_context(open(path, "rb"))
        except (OSError, ValueError) as error:
            raise InputError(f"cannot read {name}: {getattr(error, 'strerror', error)}") from error
        with errors_at(name):
            yield name, stream


def _read(stream: BinaryIO, size: int) -> bytes:
    try:
        return stream.read(size)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}") from error


def _decoded(head: bytes, stream: BinaryIO) -> Iterator[str]:
    """Yield the text of a stream, of which `head` has been read already."""
    if _PICTURE.match(head):
        raise InputError("this is not a text file; a screenshot is read only as a problem")
    if _OTHER_PICTURE.match(head):
        raise InputError("this is not a text file; a screenshot must be PNG, JPEG or WebP")
    head = _to_a_whole_character(head, stream)
    decoder = codecs.getincrementaldecoder(_encoding(head))()
    try:
        for source in (io.BytesIO(head), stream):
            while content := _read(source, _CHUNK_BYTES):
                text = decoder.decode(content)
                if "\0" in text:
                    raise InputError(_NOT_TEXT)
                yield text
        yield decoder.decode(b"", final=True)
    except UnicodeDecodeError:
        raise InputError("the encoding changes after its start; save it as UTF-8") from None


def _to_a_whole_character(head: bytes, stream: BinaryIO) -> bytes:
    """Read on until the head ends between two characters, whatever its encoding is."""
    longer = bytearray(head)
    while not longer[-2:].isascii() and (more := _read(stream, 4)):
        longer += more
        need_room(len(longer))
    return bytes(longer)


def _encoding(sample: bytes) -> str:
    """Return the first encoding in which the bytes are valid. Wide ones need a byte-order mark."""
    from charset_normalizer import from_bytes

    # The settings turn off the ranking by likeness to prose, which a grid of symbols would fail.
    match = from_bytes(
        sample,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        language_threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError(_NOT_TEXT)
    return match.encoding


def _with_newlines(chunks: Iterator[str]) -> Iterator[str]:
    """Yield the chunks with a newline for each line ending, and without a byte-order mark."""
    waiting = ""  # the start of a line ending that the next chunk may complete
    for index, chunk in enumerate(chunks):
        text = chunk.lstrip("\ufeff") if index == 0 else waiting + chunk
        waiting = "\r" * (len(text[-2:]) - len(text[-2:].rstrip("\r")))
        text = text.removesuffix(waiting)
        if "\r" in text:
            text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
        yield text
    yield waiting.replace("\r", "\n")


def as_typed(text: str) -> str:
    """Undo what pasting from a word processor, a web page or Markdown does."""
    if not text.isascii() or "\x1a" in text or "\f" in text:
        text = _STRING_OR_SUBSTITUTE.sub(lambda m: _UNQUOTED_SUBSTITUTES.get(m[0], m[0]), text)
        text = text.translate(_SUBSTITUTES)
    if "```" in text:
        text = _MARKDOWN_FENCE.sub("", text)
    return text


def blanked(pattern: str, text: str) -> str:
    """Replace each match, such as a comment, with white space. Every line keeps its number."""
    return re.sub(pattern, lambda match: " " + "\n" * match[0].count("\n"), text)


def line_numbers(numbers: Iterable[int]) -> str:
    """Return words such as `lines 1, 4-6`, for a note."""
    ordered = sorted(set(numbers))
    runs: list[list[int]] = []
    for number in ordered:
        if runs and number == runs[-1][-1] + 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    listed = runs[:_MOST_RUNS_LISTED]
    ranges = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in listed)
    words = f"lines {ranges}" if len(ordered) > 1 else f"line {ranges}"
    if unlisted := len(ordered) - sum(map(len, listed)):
        words += f" and {unlisted:,} more"
    return words


@contextmanager
def errors_at(place: str) -> Iterator[None]:
    """Put the place, such as a file's name or a line, before the message of an InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error.__cause__
