"""A trace in words."""

from collections.abc import Iterator

from cp_queens.engines import catalog
from cp_queens.engines.failures import named
from cp_queens.errors import one_line, plural
from cp_queens.problems.board import spaced
from cp_queens.problems.problem import Problem
from cp_queens.problems.rules import Region
from cp_queens.search.recording import LocalRun, TraceRun
from cp_queens.tasks.trace import Trace
from cp_queens.tasks.trace_summary import summary

_MAX_RULES_IN_TITLE = 50  # characters


def log(trace: Trace) -> str:
    """Return a line for each node, indented by its depth, or for each state of a local search."""
    blocks = []
    for run in trace.runs:
        lines = _states(run) if isinstance(run, LocalRun) else _nodes(run)
        blocks.append("".join(f"{one_line(line)}\n" for line in lines))
    return "\n".join(blocks)


def _states(run: LocalRun) -> Iterator[str]:
    yield run.engine
    for step, move in zip(run.steps, moves(run), strict=True):
        yield f"  {spaced(step.board)}  cost {step.cost}  {move}"
    yield summary(run)


def moves(run: LocalRun) -> Iterator[str]:
    """What led to each step."""
    is_bred, generation = catalog.node_of(run.engine) == "generations", 0
    for index, step in enumerate(run.steps):
        generation = 0 if step.is_start else generation + 1
        rows = [r for r, c in enumerate(step.board) if c != run.steps[index - 1].board[r]]
        if step.is_start:
            yield "restart" if index else "start"
        elif is_bred:
            yield f"the best of generation {generation:,}"
        elif rows:
            row = rows[0]
            yield f"{row},{run.steps[index - 1].board[row]} moves to {row},{step.board[row]}"
        else:
            yield "the queen stays"


def _nodes(run: TraceRun) -> Iterator[str]:
    yield run.engine
    solutions = iter(run.solutions)
    for node in run.nodes:
        parts = []
        if node.removed:
            parts.append(f"removes {named(*node.removed)}")
        if node.note:
            parts.append(node.note)
        if node.outcome == "fail":
            parts.append(f"fails: {node.reason}")
        elif node.outcome == "solution":
            parts.append(f"solution: {spaced(next(solutions).columns)}")
        yield f"{'  ' * (node.depth + 1)}{named(node.square)}  {'; '.join(parts)}".rstrip()
    yield summary(run)


def title(problem: Problem) -> str:
    """Return the size and the variant, with the rules if they are short, or else their number."""
    rules = _rules(problem)
    parts = [f"{problem.n} × {problem.n}"]
    if problem.variant != "classic":
        parts.append(problem.variant)
    if regions := len(problem.constraints) - len(rules):
        parts.append(plural(regions, "region"))
    parts += [plural(len(rules), "rule")] if rules_beyond_title(problem) else rules
    return "; ".join(parts)


def rules_beyond_title(problem: Problem) -> list[str]:
    """Return all the rules if they are too long for the title, and otherwise none."""
    rules = _rules(problem)
    return rules if sum(map(len, rules)) > _MAX_RULES_IN_TITLE else []


def _rules(problem: Problem) -> list[str]:
    return [one_line(str(rule)) for rule in problem.constraints if not isinstance(rule, Region)]
