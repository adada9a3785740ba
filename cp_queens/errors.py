"""The errors that cpqueens raises, and the helpers that word them."""

import difflib
import operator
from collections.abc import Collection, Iterable
from importlib.util import find_spec
from typing import SupportsIndex

from cp_queens.numerals import with_commas


class InputError(ValueError):
    """Bad input or a stated limit. The message names the cause and the place."""


class DisagreementError(RuntimeError):
    """Two things that must agree do not: two engines, or an engine and the checker."""


class IncompleteError(RuntimeError):
    """An exact answer was asked of a search that did not finish."""


def need_extra(what: str, module: str, package: str, extra: str) -> None:
    """Refuse `what` if it needs a module that is not installed, and say how to install it."""
    if find_spec(module) is None:
        raise InputError(
            f"{what} needs {package}, from the extra '{extra}': "
            f'run pip install ".[{extra}]" in the cpqueens source folder'
        )


def printable(text: str) -> str:
    """Spell out control characters, so that a user's text cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(map(_escaped, text))


def _escaped(character: str) -> str:
    if character.isprintable() or character == "\n":
        return character
    return ascii(character)[1:-1]  # without its quotes


def one_line(text: str) -> str:
    """Spell out control characters and line breaks, so that a user's text stays on its line."""
    return printable(text).replace("\n", "\\n")


def shorten(text: str, width: int = 60) -> str:
    """Return a text on one line, cut off with "..." if it is wider than `width`."""
    text = " ".join(text.split())
    return text if len(text) <= width else text[: width - 3] + "..."


def quoted(value: object) -> str:
    """Return a user's value as a message shows it: its repr, shortened."""
    if isinstance(value, int) and value.bit_length() > 200:  # repr() refuses the longest ones
        return "a huge number"
    return shorten(repr(value))


def plural(number: int, noun: str) -> str:
    """Return a number with its noun, as in "1 row" or "1,000 rows"."""
    ending = "" if number == 1 else "s"
    return f"{with_commas(number)} {noun}{ending}"


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Return "; did you mean X?" if a word is close to one of the choices, or else nothing."""
    by_folded = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(word.lower()[:100], by_folded, n=1)
    return f"; did you mean {by_folded[close[0]]}?" if close else ""


def one_of(word: object, choices: Collection[str], what: str) -> str:
    """Return the choice that `word` names, in any letter case. `what` says what it chooses."""
    if isinstance(word, str) and word.strip().lower() in choices:
        return word.strip().lower()
    hint = suggestion(str(word), choices) or "."
    raise InputError(f"unknown {what} {quoted(word)}{hint} Choose from {', '.join(choices)}.")


def whole_number(value: object, what: str, least: int | None = None) -> int:
    """Return a user's value as an int, or refuse it under the name `what`."""
    if isinstance(value, bool) or not isinstance(value, int | SupportsIndex):
        raise InputError(f"{what} must be a whole number, not {quoted(value)}")
    number = operator.index(value)
    if least is not None and number < least:
        raise InputError(f"{what} must be at least {least}, not {quoted(number)}")
    return number
