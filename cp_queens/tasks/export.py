"""`export` and `to_cpsat`: a problem written out, for a file or for another solver."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from cp_queens.display import shown_as
from cp_queens.engines.catalog import MAX_CP_SIZE
from cp_queens.engines.loaders import need_sat
from cp_queens.errors import InputError, one_of
from cp_queens.formats.export.cpsat import write_cpsat
from cp_queens.formats.export.dimacs import dimacs_lines
from cp_queens.formats.export.minizinc import write_minizinc
from cp_queens.formats.own.problem_writer import write_toml
from cp_queens.formats.puzzlink import write_address, write_pzprv3
from cp_queens.model.lowering import lower
from cp_queens.model.passes.linear import linear_expressions_as_counts
from cp_queens.observer import Observer
from cp_queens.problems.problem import AnyProblem, as_problem
from cp_queens.search.query import model_of
from cp_queens.search.run.run import Run
from cp_queens.tasks.walkthrough import blank_puzzle, walkthrough

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, IntVar

    from cp_queens.engines.sat.encoding import SatEncoding


class Options(NamedTuple):
    """The arguments of `export` that a format's writer may need."""

    objective: bool
    binary: bool
    observer: Observer


def _toml(problem: AnyProblem, options: Options) -> str:
    return write_toml(problem)


def _svg(problem: AnyProblem, options: Options) -> str:
    return str(shown_as(blank_puzzle(problem, options.observer), "picture"))


def _html(problem: AnyProblem, options: Options) -> str:
    return str(shown_as(walkthrough(problem, options.observer), "page"))


def _cpsat(problem: AnyProblem, options: Options) -> str | bytes:
    model, _ = to_cpsat(problem, objective=options.objective)
    if problem.objective and not options.objective:
        options.observer.notice(
            "The model has the constraints alone, since an objective would end a listing early; "
            "--objective keeps it."
        )
    options.observer.notice(
        "Solve it with presolve_inclusion_work_limit = 0, "
        "auto_detect_greater_than_at_least_one_of = false and absolute_gap_limit = 0: without "
        "them, OR-Tools 9.15 can lose solutions and prove wrong optima. To list solutions, set "
        "num_workers = 1 too."
    )
    content = write_cpsat(model, as_text=not options.binary)
    return content if options.binary else content.decode()


def _minizinc(problem: AnyProblem, options: Options) -> str:
    text, warning = write_minizinc(problem)
    if warning:
        options.observer.notice(warning)
    return text


def as_cnf(
    problem: AnyProblem, purpose: str, run: Run, *, with_cost: bool = False
) -> "SatEncoding":
    """Encode the model as it was stated. So that there is little to trust, only its counts are
    recognised, and no other pass runs.

    `purpose` names what the formula is for, in a refusal.
    """
    need_sat(purpose)
    model = model_of(problem, run, lambda each: linear_expressions_as_counts(lower(each)))
    if problem.user_rules:
        rule = problem.user_rules[0]
        raise InputError(
            f"{purpose} cannot hold {rule}, which is Python; write it as an expression"
        )
    with run.off_the_clock():
        from cp_queens.engines.sat.encoding import encode
    # In another thread, since on the main one PySAT takes over Ctrl-C.
    return run.call(lambda: encode(model, with_cost=with_cost))


def _dimacs(problem: AnyProblem, options: Options) -> str:
    cnf = as_cnf(problem, "a DIMACS file", Run(time_limit=None, observer=None)).cnf
    if problem.objective:
        options.observer.notice(
            "DIMACS has no objective, so the formula has the constraints alone."
        )
    return "".join(dimacs_lines(problem, cnf))


def _puzzlink(write: Callable[[AnyProblem], str], problem: AnyProblem, options: Options) -> str:
    text = write(problem)
    if problem.objective:
        options.observer.notice("puzz.link has no objective, so this is the puzzle alone.")
    return text


WRITERS: Mapping[str, Callable[[AnyProblem, Options], str | bytes]] = {
    "toml": _toml,
    "cpsat": _cpsat,
    "minizinc": _minizinc,
    "dimacs": _dimacs,
    "svg": _svg,
    "html": _html,
    "puzzlink": partial(_puzzlink, write_address),
    "pzprv3": partial(_puzzlink, write_pzprv3),
}
_WITHOUT_OBJECTIVE = ("dimacs", "html", "puzzlink", "pzprv3")


def export(
    problem: AnyProblem | int,
    *,
    format: str = "toml",
    objective: bool = False,
    binary: bool = False,
    observer: Observer | None = None,
) -> str | bytes:
    """Write a problem out. Only a puzzle for a player, as "html" or "svg", is solved first.

    Args:
        problem: A problem, or the size of a classic board.
        format: "toml", "cpsat", "minizinc", "dimacs", "svg", "html", "puzzlink" or "pzprv3".
        objective: Keep the objective in a CP-SAT model. TOML and MiniZinc always keep it.
        binary: Give a CP-SAT model in protobuf's binary form.
        observer: Hears what a user of the file must know.

    Returns:
        The content of the file: text, or with `binary`, bytes.

    >>> from cp_queens import Problem
    >>> print(export(Problem(8).require("q[0] < q[7]"), format="minizinc"))
    include "all_different.mzn";
    ...
    % q[0] < q[7]
    constraint q[0] < q[7];
    ...
    """
    problem = as_problem(problem)
    format = one_of(format, WRITERS, "format")
    if binary and format != "cpsat":
        raise InputError(f"only cpsat has a binary form; {format} is text")
    observer = observer or Observer()
    if objective and format != "cpsat":
        fate = "has no" if format in _WITHOUT_OBJECTIVE else "keeps any"
        observer.notice(f"--objective is for cpsat; leave it out, as {format} {fate} objective.")
    return WRITERS[format](problem, Options(objective, binary, observer))


def to_cpsat(
    problem: AnyProblem | int, *, objective: bool = False
) -> "tuple[CpModel, list[IntVar]]":
    """The plain CP-SAT model of a problem, with no search strategy of ours.

    OR-Tools 9.15 can lose solutions and prove a wrong optimum without a word. Against its faults
    with large numbers, set `presolve_inclusion_work_limit = 0`,
    `auto_detect_greater_than_at_least_one_of = False` and `absolute_gap_limit = 0`. To list
    solutions, set `num_workers = 1`.

    Args:
        problem: A problem, or the size of a classic board.
        objective: Keep the problem's objective, which rules out boards on which it is undefined.

    Returns:
        The model and the variables of the queens: each row's column, or for a GridProblem a
        Boolean for each square, row by row. With pieces there is one Boolean for each square and
        group: a square's groups follow each other, in the order of their names.

    >>> from ortools.sat.python.cp_model import CpSolver
    >>> from cp_queens import Problem
    >>> model, queens = to_cpsat(Problem(4).maximize("q[0]"), objective=True)
    >>> solver = CpSolver()
    >>> status = solver.solve(model)
    >>> [solver.value(queen) for queen in queens]
    [2, 0, 3, 1]
    """
    problem = as_problem(problem)
    if problem.layout.rows > MAX_CP_SIZE:
        raise InputError(f"a CP-SAT model is made up to n = {MAX_CP_SIZE:,}; TOML holds any size")
    if objective and problem.objective is None:
        raise InputError("the problem has no objective to keep; minimize or maximize something")
    lowered = lower(problem)
    for rule in problem.user_rules:
        if not rule.has_post:
            raise InputError(
                f"a CP-SAT model cannot hold {rule}, which is plain Python; "
                "write it as an expression, or as a Constraint with post"
            )
    from cp_queens.engines.cpsat.encoding import CpEncoding

    encoding = CpEncoding(lowered)
    if objective and (goal := problem.objective):
        value = encoding.encoder.defined_value(goal.formula.tree)
        (encoding.model.minimize if goal.sign > 0 else encoding.model.maximize)(value)
    return encoding.model, encoding.queens
