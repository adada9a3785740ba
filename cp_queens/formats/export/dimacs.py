"""A formula in the DIMACS format that SAT solvers read."""

from collections.abc import Iterator

from cp_queens.engines.sat.cnf import Cnf
from cp_queens.errors import one_line
from cp_queens.problems.problem import AnyProblem

# drat-trim refuses a comment line of more than 65,536 bytes.
_MAX_COMMENT = 10_000  # characters, of up to four bytes each
_SHOWN_PER_LINE = 1000  # variables


def dimacs_lines(problem: AnyProblem, cnf: Cnf) -> Iterator[str]:
    """Yield the lines of the file: what the variables mean, and then the clauses."""
    layout = problem.layout
    yield _comment(repr(problem))
    variable = f"1 + (g * {layout.rows} + r) * {layout.columns} + c"
    yield _comment(f"Variable {variable} is true if group g stands on row r, column c.")
    for number, group in enumerate(layout.groups):
        yield _comment(f"group {number}: {group.name}")
    yield f"p cnf {cnf.variables} {len(cnf.clauses)}\n"
    yield from _projection_lines(layout.literals)
    for clause in cnf.clauses:
        yield f"{' '.join(map(str, clause))} 0\n"


def _projection_lines(squares: int) -> Iterator[str]:
    """Ask model counters for a projected count: over the first variables, and not the helpers."""
    yield "c t pmc\n"
    variables = range(1, squares + 1)
    for start in range(0, squares, _SHOWN_PER_LINE):
        shown = variables[start : start + _SHOWN_PER_LINE]
        yield f"c p show {' '.join(map(str, shown))} 0\n"


def _comment(text: str) -> str:
    line = one_line(text)
    if len(line) > _MAX_COMMENT:
        line = line[:_MAX_COMMENT] + "..."
    return f"c {line}\n"
