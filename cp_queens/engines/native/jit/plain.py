"""Calls a kernel as plain Python, and undoes the call if the process's allowance runs out in it.

A kernel keeps all of its state in its arguments. So a call that is undone can be made again in
machine code, with the result that it would have had.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from cp_queens.engines import first_run

_MAX_BYTES = 2**23  # a call with larger arguments is no small job, and they would be slow to copy

_one_at_a_time = threading.Lock()  # as the GIL would have it anyway, so one deadline serves
_deadline = math.inf


class NeedsCompiling(Exception):
    """A call cannot be finished as plain Python. It has changed nothing."""


def check_deadline() -> None:
    """Abandon the call that is running as plain Python, if the allowance is spent."""
    if time.perf_counter() > _deadline:
        raise NeedsCompiling


def contents(arguments: tuple[Any, ...]) -> Iterator[Any]:
    """Yield the arguments, and everything in the tuples among them."""
    for argument in arguments:
        yield argument
        if isinstance(argument, tuple):
            yield from contents(argument)


def call_plainly(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """Return the result of a call, or raise NeedsCompiling. Its time comes off the allowance."""
    global _deadline
    arrays = _arrays_in(arguments)
    with _one_at_a_time:
        if first_run.plain_seconds_left <= 0 or sum(each.nbytes for each in arrays) > _MAX_BYTES:
            raise NeedsCompiling
        started = time.perf_counter()
        before = [array.copy() for array in arrays]
        _deadline = started + first_run.plain_seconds_left
        try:
            # Where machine code would wrap around, it is left to machine code.
            with np.errstate(all="raise", under="ignore"):
                return function(*arguments)
        except (NeedsCompiling, ArithmeticError):
            for array, content in zip(arrays, before, strict=True):
                array[...] = content
            raise NeedsCompiling from None
        finally:
            _deadline = math.inf
            first_run.plain_seconds_left -= time.perf_counter() - started


def _arrays_in(arguments: tuple[Any, ...]) -> list[Any]:
    """Return the arrays that a call could change. A single record stands for the array it is in."""
    arrays: list[Any] = []
    for each in contents(arguments):
        if isinstance(each, np.void):
            arrays.append(each.base)
        elif isinstance(each, np.ndarray) and each.flags.writeable:
            arrays.append(each)
    return arrays
