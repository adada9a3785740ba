"""One step of the counting search on many boards at once, in Python and as LLVM vector code.

A partial board is four 32-bit masks, seen from the row that is to be filled next:

    columns   the columns that are taken
    left      the squares attacked along one diagonal; a row further down, shift it left
    right     the same for the other diagonal; shift it right
    untried   the squares of this row that are still to be tried

A stack holds the boards of one depth as four arrays, CAPACITY apart. The step takes the lowest
untried square of LANES parents and makes as many children. Parents with squares left, and children
that have a square in each of the next LOOKAHEAD rows, are packed to the front of their stacks.
No branch depends on a single board. Only the packing has forms that are specific to AVX-512,
which has room for sixteen lanes, and to AVX2.
"""

from typing import Any, TypeAlias

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable
from numpy.typing import NDArray

from cp_queens.engines.native.jit.cache import cpu
from cp_queens.engines.native.jit.plain import check_deadline

Lanes: TypeAlias = NDArray[np.int32]

_FEATURES = cpu()[2].split(",")
HAS_AVX2 = "+avx2" in _FEATURES
LANES = 16 if "+avx512f" in _FEATURES else 8
BLOCK = 256  # boards that a depth collects before the search goes down to it
CAPACITY = 2 * BLOCK + LANES
LOOKAHEAD = 3

PACKINGS = np.argsort(~np.arange(256)[:, None] >> np.arange(8) & 1, kind="stable").astype(np.int32)
"""For AVX2: for each set of lanes to keep, the order that brings them to the front."""

_WORD, _INDEX = ir.IntType(32), ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, LANES)
_ZERO = _VECTOR([0] * LANES)


def step(
    stacks: Lanes,
    plan: Lanes,
    packings: Lanes,
    plan_at: int,
    read_at: int,
    live: int,
    parents_at: int,
    children_at: int,
) -> tuple[int, int]:
    """Advance the first `live` of the boards at `read_at`, or LANES of them if there are more.
    Return where the two stacks now end. The rest of this file is the same as machine code.

    The plan gives, for each of the next open rows, how far down it is and which squares it has.
    """
    check_deadline()
    fields = stacks.view(np.uint32)
    ahead = plan.view(np.uint32)[plan_at : plan_at + 2 * LOOKAHEAD].reshape(-1, 2).tolist()
    for at in range(read_at, read_at + min(live, LANES)):
        columns, left, right, untried = fields[_board_at(at)].tolist()
        queen = untried & -untried
        if untried != queen:
            fields[_board_at(parents_at)] = columns, left, right, untried ^ queen
            parents_at += 1
        seen_from_row = []
        for down, allowed in ahead:
            seen_left = (left | queen) << down & 0xFFFFFFFF
            seen_right = (right | queen) >> down
            squares = allowed & ~(columns | queen | seen_left | seen_right)
            if not squares:
                break
            seen_from_row.append((columns | queen, seen_left, seen_right, squares))
        if len(seen_from_row) == LOOKAHEAD:
            fields[_board_at(children_at)] = seen_from_row[0]
            children_at += 1
    return parents_at, children_at


def _board_at(index: int) -> slice:
    return slice(index, index + 4 * CAPACITY, CAPACITY)


class _Emitter:
    """Writes the LLVM instructions that the step is made of."""

    def __init__(self, builder: Any, stacks: Any, packings: Any) -> None:
        self._builder = builder
        self._stacks = stacks
        self._packings = packings

    def address(self, array: Any, index: Any, offset: int = 0) -> Any:
        return self._builder.gep(array, [self._builder.add(index, _INDEX(offset))])

    def load_vector(self, pointer: Any) -> Any:
        return self._builder.load(self._builder.bitcast(pointer, _VECTOR.as_pointer()), align=4)

    def broadcast(self, word: Any) -> Any:
        """Return a vector that has the word in every lane."""
        in_first_lane = self._builder.insert_element(_ZERO, word, _WORD(0))
        return self._builder.shuffle_vector(in_first_lane, _ZERO, _ZERO)

    def nonzero(self, vector: Any) -> Any:
        return self._builder.icmp_unsigned("!=", vector, _ZERO)

    def push(self, fields: list[Any], keep: Any, at: Any) -> Any:
        """Store the kept lanes of some boards from `at` on, and return the index after them."""
        builder = self._builder
        if LANES == 8 and not HAS_AVX2:
            return self._push_one_by_one(fields, keep, at)
        kept = builder.zext(builder.bitcast(keep, ir.IntType(LANES)), _INDEX)
        if LANES == 16:  # one instruction under AVX-512, and LLVM can spell it out for any CPU
            compress = "llvm.experimental.vector.compress.v16i32"
            packed = [self._call(compress, field, keep, field) for field in fields]
        else:
            order = self.load_vector(self.address(self._packings, builder.mul(kept, _INDEX(LANES))))
            packed = [self._call("llvm.x86.avx2.permd", field, order) for field in fields]
        for number, field in enumerate(packed):
            target = self.address(self._stacks, at, number * CAPACITY)
            builder.store(field, builder.bitcast(target, _VECTOR.as_pointer()), align=4)
        return builder.add(at, builder.ctpop(kept))

    def _push_one_by_one(self, fields: list[Any], keep: Any, at: Any) -> Any:
        builder = self._builder
        for lane in map(_WORD, range(LANES)):  # a dropped lane is overwritten by the next one
            for number, field in enumerate(fields):
                target = self.address(self._stacks, at, number * CAPACITY)
                builder.store(builder.extract_element(field, lane), target)
            at = builder.add(at, builder.zext(builder.extract_element(keep, lane), _INDEX))
        return at

    def _call(self, name: str, *operands: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [operand.type for operand in operands])
        function = cgutils.get_or_insert_function(self._builder.module, kind, name)
        return self._builder.call(function, operands)


@lower_builtin(step, *[numba.types.Array] * 3, *[numba.int64] * 5)  # type: ignore[untyped-decorator]
def _emit_step(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    stacks, plan, packings = (
        context.make_array(kind)(context, builder, array).data
        for kind, array in zip(signature.args[:3], arguments[:3], strict=True)
    )
    plan_at, read_at, live, parents_at, children_at = arguments[3:]
    emit = _Emitter(builder, stacks, packings)

    # Each parent takes its lowest untried square.
    columns, left, right, untried = (
        emit.load_vector(emit.address(stacks, read_at, field * CAPACITY)) for field in range(4)
    )
    lane_numbers = _VECTOR(list(range(LANES)))
    is_live = builder.icmp_signed("<", lane_numbers, emit.broadcast(builder.trunc(live, _WORD)))
    queen = builder.and_(untried, builder.sub(_ZERO, untried))
    rest = builder.xor(untried, queen)

    # Each child needs a square in each of the next rows.
    taken = builder.or_(columns, queen)
    all_left, all_right = builder.or_(left, queen), builder.or_(right, queen)
    seen_from_row = []
    survives = is_live
    for ahead in range(LOOKAHEAD):
        down = emit.broadcast(builder.load(emit.address(plan, plan_at, 2 * ahead)))
        allowed = emit.broadcast(builder.load(emit.address(plan, plan_at, 2 * ahead + 1)))
        seen_left, seen_right = builder.shl(all_left, down), builder.lshr(all_right, down)
        attacked = builder.or_(taken, builder.or_(seen_left, seen_right))
        squares = builder.and_(allowed, builder.not_(attacked))
        survives = builder.and_(survives, emit.nonzero(squares))
        seen_from_row.append([taken, seen_left, seen_right, squares])

    has_more = builder.and_(is_live, emit.nonzero(rest))
    parents_end = emit.push([columns, left, right, rest], has_more, parents_at)
    children_end = emit.push(seen_from_row[0], survives, children_at)
    return context.make_tuple(builder, signature.return_type, (parents_end, children_end))


@type_callable(step)  # type: ignore[untyped-decorator]
def _type_step(context: Any) -> Any:
    def signature(
        stacks: Any, plan: Any, packings: Any,
        plan_at: Any, read_at: Any, live: Any, parents_at: Any, children_at: Any,
    ) -> Any:  # fmt: skip
        ends = numba.types.UniTuple(numba.int64, 2)
        return ends(stacks, plan, packings, *[numba.int64] * 5)

    return signature
