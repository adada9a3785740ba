"""Model, solve, count and cross-check N-Queens problems.

These names are the whole public interface. The modules under them may change in any release.
"""

from importlib import import_module

__all__ = [
    "Board",
    "Constraint",
    "DisagreementError",
    "GridProblem",
    "IncompleteError",
    "InputError",
    "Observer",
    "Piece",
    "Position",
    "Problem",
    "Progress",
    "__version__",
    "all_different",
    "at",
    "attacked",
    "attackers",
    "check",
    "compare",
    "count",
    "estimate",
    "explain",
    "export",
    "generate",
    "heatmap",
    "hint",
    "implies",
    "load",
    "on",
    "optimize",
    "pieces",
    "prove",
    "q",
    "sample",
    "solve",
    "solve_n_queens",
    "to_cpsat",
    "trace",
]

# The imports take a while, so they wait for the first use of a name. That lets the command
# set up Ctrl-C before them. Type checkers read the first branch, and Python the second.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from cp_queens.errors import DisagreementError, IncompleteError, InputError
    from cp_queens.expressions.operators import (
        all_different,
        at,
        attacked,
        attackers,
        implies,
        on,
        pieces,
        q,
    )
    from cp_queens.formats.load import load
    from cp_queens.observer import Observer, Progress
    from cp_queens.problems.board import Board
    from cp_queens.problems.grid import GridProblem
    from cp_queens.problems.pieces import Piece
    from cp_queens.problems.position import Position
    from cp_queens.problems.problem import Problem
    from cp_queens.problems.rules import Constraint
    from cp_queens.tasks.check import check
    from cp_queens.tasks.compare import compare
    from cp_queens.tasks.count import count
    from cp_queens.tasks.estimate import estimate
    from cp_queens.tasks.explain import explain
    from cp_queens.tasks.export import export, to_cpsat
    from cp_queens.tasks.generate import generate
    from cp_queens.tasks.heatmap import heatmap
    from cp_queens.tasks.hint import hint
    from cp_queens.tasks.optimize import optimize
    from cp_queens.tasks.prove import prove
    from cp_queens.tasks.sample import sample
    from cp_queens.tasks.solve import solve, solve_n_queens
    from cp_queens.tasks.trace import trace
    from cp_queens.version import __version__
else:
    _HOMES = {
        "errors": "DisagreementError IncompleteError InputError",
        "expressions.operators": "all_different at attacked attackers implies on pieces q",
        "formats.load": "load",
        "observer": "Observer Progress",
        "problems.board": "Board",
        "problems.grid": "GridProblem",
        "problems.pieces": "Piece",
        "problems.position": "Position",
        "problems.problem": "Problem",
        "problems.rules": "Constraint",
        "tasks.check": "check",
        "tasks.compare": "compare",
        "tasks.count": "count",
        "tasks.estimate": "estimate",
        "tasks.explain": "explain",
        "tasks.export": "export to_cpsat",
        "tasks.generate": "generate",
        "tasks.heatmap": "heatmap",
        "tasks.hint": "hint",
        "tasks.optimize": "optimize",
        "tasks.prove": "prove",
        "tasks.sample": "sample",
        "tasks.solve": "solve solve_n_queens",
        "tasks.trace": "trace",
        "version": "__version__",
    }

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        for home, names in _HOMES.items():
            module = import_module(f"{__name__}.{home}")
            globals().update({each: getattr(module, each) for each in names.split()})
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
