"""Small operations on 64-bit words and floats, for compiled code.

A mask is a signed word, so bit 63 is its sign: `mask - 1` and `mask > 0` are wrong for it.
"""

from collections.abc import Callable, Iterator
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from cp_queens.engines.native.jit.compiling import IS_INTERPRETED, inlined


def as_word(mask: int) -> int:
    """Return a Python mask of up to 64 bits as compiled code holds it, with bit 63 as the sign."""
    return mask - (mask >> 63 << 64)


def _on_a_word(emit: Callable[[Any, Any], Any], plain: Any = None) -> Callable[[Any], int]:
    """One instruction. `plain` does the same to the word's 64 bits in Python."""

    def typer(_: object, word: object) -> tuple[Any, Any]:
        return numba.int64(numba.int64), lambda _, builder, __, args: emit(builder, args[0])

    if IS_INTERPRETED:
        return lambda word: cast(int, np.uint64(plain(int(word) % 2**64)).astype(np.int64))
    return cast(Callable[[Any], int], intrinsic(typer))


popcount = _on_a_word(lambda builder, word: builder.ctpop(word), int.bit_count)
lowest_index = _on_a_word(
    lambda builder, word: builder.cttz(word, ir.IntType(1)(0)),
    lambda word: (word & -word or 2**64).bit_length() - 1,
)
# Numba takes signed overflow to be impossible, so its own `word - 1` is wrong for bit 63.
without_lowest = _on_a_word(
    lambda builder, word: builder.and_(word, builder.sub(word, word.type(1))),
    lambda word: word & word - 1,
)


@inlined
def bits_of(mask: int) -> Iterator[int]:
    """Yield the indexes of the set bits, from the lowest up."""
    while mask:
        yield lowest_index(mask)
        mask = without_lowest(mask)


@inlined
def at_most(value: float, high: float) -> float:
    """Return `min(value, high)`. For floats, Numba's own takes far longer to compile."""
    return high if value > high else value


@inlined
def at_least(value: float, low: float) -> float:
    """Return `max(value, low)`. For floats, Numba's own takes far longer to compile."""
    return low if value < low else value
