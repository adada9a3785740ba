"""Expressions as programs for a register machine.

One compiled interpreter runs them all, so that nothing is compiled for a particular problem. Each
node of a tree has a register, and one instruction that works it out from those of its arguments.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cp_queens.engines.native.jit.compiling import Words, inlined
from cp_queens.engines.native.jit.records import Records, records
from cp_queens.expressions.tree import Node, Op

UNDEFINED = -(2**63)  # no value comes near it, since all are within 2**60

# The columns of `operands`. As records, LLVM would put their short loops on vectors, and be slower.
REGISTER, WEIGHT = range(2)


class Instruction:
    """One inner node of a tree."""

    op: int
    target: int  # the register that gets its value
    constant: int  # of a sum
    first: int  # it reads operands[first:end]
    end: int
    low: int  # the bounds of its node
    high: int


class Program(NamedTuple):
    """Some expressions in postfix order. The first registers are the inputs."""

    starts: Words  # expression e is steps[starts[e]:starts[e + 1]]
    results: Words  # [expression]: the register that then holds its value
    steps: Records[Instruction]
    operands: Words  # [operand]: its register, and its weight in a sum
    registers: Words  # their first values; each search works on a copy


def assemble(
    expressions: Sequence[list[Node]], inputs: Sequence[int], fixed: Mapping[int, int]
) -> Program:
    """Return the program for some trees in postorder. Each variable that they read is either one
    of the `inputs`, or has a value in `fixed`."""
    registers = [0] * len(inputs)
    input_register = {variable: index for index, variable in enumerate(inputs)}
    register_of: dict[Node, int] = {}
    starts = [0]
    steps: list[tuple[int, ...]] = []
    operands: list[tuple[int, int]] = []
    for nodes in expressions:
        for node in nodes:
            if node.op is Op.VAR and node.value in input_register:
                register_of[node] = input_register[node.value]
            elif node not in register_of:
                register_of[node] = len(registers)
                registers.append(fixed[node.value] if node.op is Op.VAR else node.value)
            if node.args:
                first = len(operands)
                weights = node.weights or [1] * len(node.args)
                operands += zip([register_of[each] for each in node.args], weights, strict=True)
                target, end = register_of[node], len(operands)
                steps.append((node.op, target, node.value, first, end, node.low, node.high))
        starts.append(len(steps))
    return Program(
        starts=np.array(starts, np.int64),
        results=np.array([register_of[nodes[-1]] for nodes in expressions], np.int64),
        steps=records(Instruction, steps),
        operands=np.array(operands, np.int64).reshape(-1, 2),
        registers=np.array(registers, np.int64),
    )


@inlined
def value_of(program: Program, expression: int, values: Words) -> int:
    """Run one expression on the registers `values`, and return its value or UNDEFINED."""
    steps = program.steps
    for s in range(program.starts[expression], program.starts[expression + 1]):
        values[steps[s].target] = _apply(steps[s], program.operands, values)
    return int(values[program.results[expression]])


@inlined
def _apply(step: Instruction, operands: Words, values: Words) -> int:
    """Return the value of one instruction, whose operands are worked out."""
    op = step.op
    first = step.first
    end = step.end
    a = int(values[operands[first, REGISTER]])
    if a == UNDEFINED:
        return UNDEFINED
    if op == Op.IF:
        return int(values[operands[first + (1 if a else 2), REGISTER]])
    if op == Op.SUM:
        total = step.constant
        for i in range(first, end):
            term = int(values[operands[i, REGISTER]])
            if term == UNDEFINED:
                return UNDEFINED
            total += operands[i, WEIGHT] * term
        return total

    # The others need every operand to be defined, but ALL and ANY may stop early. This loop leaves
    # the last operand in `b`, and the least or the greatest in `extreme`.
    extreme = b = a
    for i in range(first, end):
        b = int(values[operands[i, REGISTER]])
        if b == UNDEFINED:
            return UNDEFINED
        if (op == Op.ALL and not b) or (op == Op.ANY and b):
            return b
        if (op == Op.MIN and b < extreme) or (op == Op.MAX and b > extreme):
            extreme = b
    if op == Op.EQUAL:
        return int(a == b)
    if op == Op.UNEQUAL:
        return int(a != b)
    if op == Op.AT_MOST:
        return int(a <= b)
    if op == Op.MULTIPLY:
        return a * b
    if op == Op.DIVIDE:
        return a // b if b else UNDEFINED
    if op == Op.MODULO:
        return a % b if b else UNDEFINED
    if op == Op.ABS:
        return abs(a)
    if op == Op.ELEMENT:
        length = end - first - 1
        index = a + length if a < 0 else a
        if not 0 <= index < length:
            return UNDEFINED
        return int(values[operands[first + 1 + index, REGISTER]])
    if op == Op.DISTINCT:
        for i in range(first, end):
            for j in range(first, i):
                if values[operands[i, REGISTER]] == values[operands[j, REGISTER]]:
                    return 0
        return 1
    return extreme
