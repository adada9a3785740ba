"""From the bytes of a file to its text, however it was saved."""

import codecs
import io
import math
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import groupby
from pathlib import Path
from typing import BinaryIO, NamedTuple

from cp_queens.errors import InputError, quoted

MAX_BYTES = 256 * 2**20
_PIECE = 2**18
_SAMPLE = 2**22  # the encoding is found from so many bytes
_MOST_LISTED = 100
NO_FORMAT = "no known format fits; docs/file-formats.md lists them"
_NOT_TEXT = "this is not a text file in a known encoding; save it as UTF-8, in plain text or CSV"
_PICTURE = re.compile(rb"(?s)\x89PNG|\xff\xd8\xff|RIFF....WEBP")
_OTHER_PICTURE = re.compile(rb"(?s)GIF8[79]a|BM....\0{4}|II\*\0|MM\0\*|\0...ftyp(hei|mif|avi)")

# An unclosed one ends the attempt at the next opener, which keeps the search linear.
C_COMMENT = r"/\*(?:(?!/\*)[\s\S])*?\*/"
ASP_COMMENT = r"%\*(?:(?!%\*)[\s\S])*?\*%"
COMMENT_BLOCK = f"{C_COMMENT}|{ASP_COMMENT}"

COLOUR_CODE = r"\x1b\[[0-9;]{0,40}m"

STRING = r'"(?:[^"\\\n]|\\.)*+"'

# What word processors and web pages put in place of the characters that were typed.
_AS_TYPED = str.maketrans(
    {"…": "...", "\ufeff": None, "\u200b": None, "\ufe0e": None, "\ufe0f": None, "\x1a": None}
    | dict.fromkeys("‘’", "'")
    | dict.fromkeys("\xa0\u2009\u202f\u3000", " ")
)
# Inside a string or a quoted cell, these are meant as they are.
_ODD = dict.fromkeys("“”„", '"') | dict.fromkeys("\f\x85\u2028\u2029", "\n")
_STRING_OR_ODD = re.compile(rf"(?m)(?<!\w){STRING}(?= *([,;:|\t\])}}]|$))|[{''.join(_ODD)}]")


class File(NamedTuple):
    name: str
    suffix: str
    text: str  # with "\n" between lines
    picture: bytes = b""  # in place of text


def read_file(path: str | os.PathLike[str], *, or_picture: bool = False) -> File:
    """`-` is standard input. A picture is known by its first bytes, whatever its name."""
    with _stream(path) as (name, stream):
        head = _read(stream, _SAMPLE)
        if or_picture and _PICTURE.match(head):
            need_room(len(picture := head + _read(stream, MAX_BYTES)))
            return File(name, "", "", picture)
        parts, size = [], 0
        for piece in _with_newlines(_decoded(head, stream)):
            parts.append(piece)
            size += len(piece)
            need_room(size)
        text = "".join(parts)
        if not as_typed(text).strip():
            raise InputError("the file is empty")
    return File(name, Path(name).suffix.lower(), text)


@contextmanager
def opened(path: str | os.PathLike[str]) -> Iterator[tuple[str, Iterator[str]]]:
    """A file's name, and its text a piece at a time. An error inside names the file."""
    with _stream(path) as (name, stream):
        yield name, _with_newlines(_decoded(_read(stream, _SAMPLE), stream))


@contextmanager
def _stream(path: str | os.PathLike[str]) -> Iterator[tuple[str, BinaryIO]]:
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
        with blaming(name):
            yield name, stream


def need_room(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"the file is larger than the limit of {MAX_BYTES // 2**20} MiB")


def _decoded(head: bytes, stream: BinaryIO) -> Iterator[str]:
    if _PICTURE.match(head):
        raise InputError("this is not a text file; a screenshot is read only as a problem")
    if _OTHER_PICTURE.match(head):
        raise InputError("this is not a text file; a screenshot must be PNG, JPEG or WebP")
    sample = bytearray(head)
    while not sample[-2:].isascii() and (rest := _read(stream, 4)):  # end on a whole character
        sample += rest
        need_room(len(sample))
    encoding = _encoding(bytes(sample))
    decoder = codecs.getincrementaldecoder(encoding)()
    try:
        for source in (io.BytesIO(sample), stream):
            while content := _read(source, _PIECE):
                text = decoder.decode(content)
                if "\0" in text:
                    raise InputError(_NOT_TEXT)
                yield text
        yield decoder.decode(b"", final=True)
    except UnicodeDecodeError:
        raise InputError("the encoding changes after its start; save it as UTF-8") from None


def _read(stream: BinaryIO, size: int) -> bytes:
    try:
        return stream.read(size)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}") from error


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


def _with_newlines(pieces: Iterator[str]) -> Iterator[str]:
    """A piece may end in the middle of a line ending, which then waits for the next piece."""
    waiting = ""
    for index, piece in enumerate(pieces):
        text = waiting + (piece if index else piece.lstrip("\ufeff"))
        waiting = text[-2:][len(text[-2:].rstrip("\r")) :]
        text = text.removesuffix(waiting)
        for ending in ("\r\r\n", "\r\n", "\r") if "\r" in text else ():
            text = text.replace(ending, "\n")
        yield text
    yield "\n" * len(waiting)


def as_typed(text: str) -> str:
    """Undo what pasting from a word processor, a web page or Markdown does."""
    if not text.isascii() or "\x1a" in text or "\f" in text:
        text = _STRING_OR_ODD.sub(lambda m: _ODD.get(m[0], m[0]), text)
        text = text.translate(_AS_TYPED)
    return re.sub(r"(?m)^[ \t]*```\w*[ \t]*$", "", text) if "```" in text else text


def without(pattern: str, text: str) -> str:
    """Remove comments and the like, but keep every line at its number."""
    return re.sub(pattern, lambda match: " " + "\n" * match[0].count("\n"), text)


def line_numbers(numbers: Iterable[int]) -> str:
    """Such as `lines 1, 4-6`, for a note."""
    ordered = sorted(set(numbers))
    runs = [[*run] for _, run in groupby(enumerate(ordered), lambda pair: pair[1] - pair[0])]
    words = [f"{run[0][1]}" + f"-{run[-1][1]}" * (len(run) > 1) for run in runs[:_MOST_LISTED]]
    rest = sum(map(len, runs[_MOST_LISTED:]))
    return f"line{'s' * (len(ordered) > 1)} {', '.join(words)}" + f" and {rest:,} more" * bool(rest)


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Say where an error is."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error.__cause__
