"""Small operations on 64-bit words and floats, for compiled code.

A mask is a signed word, so bit 63 is its sign: `mask - 1` and `mask > 0` are wrong for it.
"""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias, cast

import numba
import numpy as np
from llvmlite import ir
from numba.extending import lower_builtin, type_callable

from cp_queens.engines.native.jit.compiling import inlined
from cp_queens.engines.native.jit.plain import check_deadline

OnAWord: TypeAlias = Callable[[int], int]

_ALL_BITS = 2**64 - 1


def as_word(mask: int) -> int:
    """Return a Python mask of up to 64 bits as compiled code holds it, with bit 63 as the sign."""
    return mask - (mask >> 63 << 64)


def _one_instruction(emit: Callable[[Any, Any], Any]) -> Callable[[OnAWord], OnAWord]:
    """Decorate a function of one word, to which `emit` gives its form in machine code."""

    def register(function: OnAWord) -> OnAWord:
        signature = numba.int64(numba.int64)
        type_callable(function)(lambda context: lambda word: signature)
        lower_builtin(function, numba.int64)(lambda _, builder, __, args: emit(builder, args[0]))
        return function

    return register


def _typed(number: int) -> int:
    """Return a NumPy word, so that plain Python too shifts it into the sign bit."""
    return cast(int, np.int64(number))


@_one_instruction(lambda builder, word: builder.ctpop(word))
def popcount(word: int) -> int:
    """Return the number of set bits."""
    return _typed((int(word) & _ALL_BITS).bit_count())


@_one_instruction(lambda builder, word: builder.cttz(word, ir.IntType(1)(0)))
def lowest_index(word: int) -> int:
    """Return the index of the lowest set bit, or 64 if there is none."""
    check_deadline()  # for the loops that call no helper
    bits = int(word) or 2**64
    return _typed((bits & -bits).bit_length() - 1)


@_one_instruction(lambda builder, word: builder.and_(word, builder.sub(word, word.type(1))))
def without_lowest(word: int) -> int:
    """Return the word without its lowest set bit. Numba takes signed overflow to be impossible, so
    its own `word & word - 1` is wrong for bit 63."""
    bits = int(word) & _ALL_BITS
    return _typed(as_word(bits & (bits - 1)))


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
