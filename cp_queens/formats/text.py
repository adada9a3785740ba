"""From the bytes of a file to its text, however it was saved."""

import codecs
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from cp_queens.errors import InputError, quoted

MAX_BYTES = 256 * 2**20

# An unclosed one ends the attempt at the next opener, which keeps the search linear.
C_COMMENT = r"/\*(?:(?!/\*)[\s\S])*?\*/"
ASP_COMMENT = r"%\*(?:(?!%\*)[\s\S])*?\*%"

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
# What word processors and web pages put in place of the characters that were typed.
_AS_TYPED = str.maketrans(
    {"…": "...", "\ufeff": None, "\u200b": None, "\ufe0e": None, "\ufe0f": None, "\x1a": None}
    | dict.fromkeys("“”„", '"')
    | dict.fromkeys("‘’", "'")
    | dict.fromkeys("\xa0\u2009\u202f\u3000", " ")
)


class File(NamedTuple):
    name: str
    suffix: str
    text: str  # with "\n" between lines


def read_file(path: str | os.PathLike[str]) -> File:
    """`-` is standard input."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a file's name is needed, not {quoted(path)}")
    name = "standard input" if path == "-" else os.fspath(path)
    try:
        if path == "-":
            content = sys.stdin.buffer.read(MAX_BYTES + 1) if sys.stdin else b""
        else:
            with open(path, "rb") as file:
                content = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', error)}") from error
    with blaming(name):
        if len(content) > MAX_BYTES:
            raise InputError(f"the file is larger than the limit of {MAX_BYTES // 2**20} MiB")
        text = re.sub(r"\r{1,2}\n|[\r\f\x85\u2028\u2029]", "\n", _decode(content)).lstrip("\ufeff")
        if not as_typed(text).strip():
            raise InputError("the file is empty")
    return File(name, Path(name).suffix.lower(), text)


def _decode(content: bytes) -> str:
    encodings = [encoding for mark, encoding in _MARKS if content.startswith(mark)][:1]
    if not encodings and b"\0" in content:  # UTF-16 without a mark: every other byte of ASCII is 0
        is_little = content[1::2].count(0) > content[::2].count(0)
        encodings = ["utf-16-le" if is_little else "utf-16-be"]
    for encoding in encodings or ["utf-8", "cp1252"]:
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text
    raise InputError("this is not a text file; save it as plain text or CSV, in UTF-8")


def as_typed(text: str) -> str:
    """Undo what pasting from a word processor, a web page or Markdown does."""
    if "```" in text:
        text = re.sub(r"(?m)^[ \t]*```\w*[ \t]*$", "", text)
    return text if text.isascii() and "\x1a" not in text else text.translate(_AS_TYPED)


def without(pattern: str, text: str) -> str:
    """Remove comments and the like, but keep every line at its number."""
    return re.sub(pattern, lambda match: " " + "\n" * match[0].count("\n"), text)


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Say where an error is."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error.__cause__
