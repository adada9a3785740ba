"""A trace in words."""

from collections.abc import Iterator

from cp_queens.engines.failures import named
from cp_queens.errors import one_line, plural
from cp_queens.problems.board import spaced
from cp_queens.problems.problem import Problem
from cp_queens.problems.rules import Region
from cp_queens.render.trace.moves import accounts, landscape_of
from cp_queens.search.recording import LocalRun, TraceRun
from cp_queens.tasks.trace import Trace
from cp_queens.tasks.trace_summary import summary

_MAX_RULES_IN_TITLE = 50  # characters


def log(trace: Trace) -> str:
    """Return a line for each node, indented by its depth, or for each state of a local search."""
    blocks = []
    for run in trace.runs:
        lines = _states(run, trace.problem) if isinstance(run, LocalRun) else _nodes(run)
        blocks.append("".join(f"{one_line(line)}\n" for line in lines))
    return "\n".join(blocks)


def _states(run: LocalRun, problem: Problem) -> Iterator[str]:
    yield run.engine
    for step, account in zip(run.steps, accounts(run, landscape_of(problem)), strict=True):
        yield f"  {spaced(step.board)}  cost {step.cost}  {'; '.join(filter(None, account))}"
    yield summary(run)


def _nodes(run: TraceRun) -> Iterator[str]:
    yield run.engine
    if run.root_note:
        yield f"  at the start, {run.root_note}"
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
