"""What problems and results show of themselves, as in a notebook.

Each function returns None for something too large to draw.
"""

from collections.abc import Callable, Iterable
from html import escape
from itertools import islice, pairwise
from typing import Any

from cp_queens.checker.base import Violations
from cp_queens.display import Form
from cp_queens.observer import Observer
from cp_queens.problems.base import BaseProblem
from cp_queens.problems.board import Solution, Square
from cp_queens.problems.groups import PieceGroup
from cp_queens.problems.kinds import KINDS
from cp_queens.problems.pieces import Piece
from cp_queens.problems.position import Position
from cp_queens.problems.problem import AnyProblem
from cp_queens.render import comparison, sheets, svg
from cp_queens.render.explanation import explanation_picture
from cp_queens.render.heat import heat_picture
from cp_queens.render.play.page import play_page
from cp_queens.render.puzzles import hint_picture, puzzle_sheet
from cp_queens.render.scene import Marks, Panel, Scene, queens_of
from cp_queens.render.trace.page import framed, page
from cp_queens.render.trace.text import log
from cp_queens.render.trace.tree import picture
from cp_queens.tasks.compare import Comparison
from cp_queens.tasks.count import Count
from cp_queens.tasks.estimate import Estimate
from cp_queens.tasks.explain import Explanation
from cp_queens.tasks.generate import Generated
from cp_queens.tasks.heatmap import Heatmap
from cp_queens.tasks.hint import Hint
from cp_queens.tasks.optimize import Optimum
from cp_queens.tasks.prove import Proof
from cp_queens.tasks.sample import Sample
from cp_queens.tasks.trace import Trace
from cp_queens.tasks.walkthrough import BlankPuzzle, Walkthrough

_MOST_BOARDS = 24


def board_svg(solution: Solution) -> str | None:
    """Draw a solution on its problem's board, or else on the smallest square one that holds it."""
    queens = queens_of(solution)
    if solution.problem is None:
        size = 1 + max((max(square) for square in queens), default=0)
        scene = Scene(size, size, groups=_groups_of(solution))
    else:
        scene = Scene.of(solution.problem)
    if scene.size > sheets.MAX_SIZE:
        return None
    return sheets.sheet([Panel(scene, queens)])


def _groups_of(solution: Solution) -> list[PieceGroup]:
    """Return the groups of a position without a problem, which has only their names."""
    if not isinstance(solution, Position):
        return []
    groups = []
    for name in sorted(set(solution.groups)):
        colour, _, kind = name.rpartition(":")
        groups.append(PieceGroup(KINDS.get(kind) or Piece(kind), colour))
    return groups


def problem_svg(problem: AnyProblem) -> str | None:
    return sheets.problem_picture(problem) if _fits(problem) else None


def violations_svg(violations: Violations) -> str | None:
    """Draw a board that was checked, with each of its faults marked."""
    problem = violations.problem
    if not _fits(problem):
        return None
    scene = Scene.of(problem)
    queens = set(violations.queens)
    if any(row >= scene.rows or column >= scene.columns for row, column in queens):
        return None  # a board of another size
    marks = _faults(violations, queens)
    notes = [f"• {line}" for line in sheets.abridged([str(each) for each in violations])]
    if not violations:
        notes.append("This is a solution.")
    notes += _key_to(marks, scene.piece)
    pieces = queens_of(problem.layout.solution(violations.code)) if violations.code else queens
    return sheets.sheet([Panel(scene, pieces, marks=marks)], [*notes, *sheets.legend(scene)])


def _faults(violations: Violations, queens: set[Square]) -> Marks:
    """Mark attacks with lines and arrows, and the squares of other faults by rings or hatching."""
    attacks: list[tuple[Square, Square]] = []
    arrows: list[tuple[Square, Square]] = []
    culprits: set[Square] = set()
    for violation in violations:
        if violation.attack == "mutual":
            attacks += pairwise(sorted(violation.squares))
        elif violation.attack == "one-way":
            arrows += pairwise(violation.squares)
        else:
            culprits.update(violation.squares)
    return Marks(
        names=bool(violations),
        ringed=culprits & queens,
        hatched=culprits - queens,
        attacks=attacks,
        arrows=arrows,
    )


def _key_to(marks: Marks, piece: str) -> list[str]:
    """Say what each kind of mark in the picture means."""
    notes = []
    if marks.attacks:
        notes.append(f"Red lines join {piece}s that attack each other.")
    if marks.arrows:
        notes.append("An arrow goes from a piece to one that it attacks.")
    if marks.ringed:
        notes.append(f"A ring marks a {piece} that breaks another rule.")
    if marks.hatched:
        notes.append(f"Hatching marks squares that are uncovered, or where a {piece} is missing.")
    return notes


def explanation_svg(found: Explanation) -> str | None:
    problem = found.problem
    return explanation_picture(found, problem) if problem and _fits(problem) else None


def heatmap_svg(heat: Heatmap) -> str | None:
    if len(heat.squares) > svg.MAX_SQUARES_SIZE:
        return None
    return heat_picture(heat, heat.forced_and_impossible())


def optimum_svg(best: Optimum) -> str | None:
    problem = best.problem
    if problem is None:
        return None
    boards = (problem.layout.solution(code.tolist()) for batch in best.batches for code in batch)
    return _boards_svg(problem, boards, best.count, best.summary_lines(), ".boards")


def sample_svg(drawn: Sample) -> str | None:
    notes = [f"{drawn.finding()}."]
    return _boards_svg(drawn.problem, drawn.solutions, drawn.count, notes, ".solutions")


def _boards_svg(
    problem: AnyProblem | None, boards: Iterable[Solution], count: int, notes: list[str], home: str
) -> str | None:
    """Draw the first few of `count` boards. `home` is the attribute that has them all."""
    if problem is None or not _fits(problem):
        return None
    scene = Scene.of(problem)
    room = min(_MOST_BOARDS, sheets.capacity(problem))
    panels = [
        Panel(scene, queens_of(board), str(number) if count > 1 else "")
        for number, board in enumerate(islice(boards, room), 1)
    ]
    if count > room:
        notes.append(f"Only the first {room} are drawn; {home} has them all.")
    return sheets.sheet(panels or [Panel(scene, scene.placed)], [*notes, *sheets.legend(scene)])


def generated_svg(new: Generated) -> str | None:
    return puzzle_sheet(new.made, new.status, Observer()) if new.made else None


def count_html(total: Count) -> str:
    return _paragraph(total.summary_lines())


def estimate_html(found: Estimate) -> str:
    return _paragraph([str(found), *found.summary_lines()])


def proof_html(proof: Proof) -> str:
    return f"<p><strong>{escape(str(proof))}</strong></p>"


def _paragraph(lines: list[str]) -> str:
    """Return some lines as HTML, with the first in bold."""
    first, *rest = map(escape, lines)
    return f"<p><strong>{first}</strong><br>{'<br>'.join(rest)}</p>"


def _fits(problem: AnyProblem) -> bool:
    return max(problem.layout.rows, problem.layout.columns) <= sheets.MAX_SIZE


_FORMS: dict[type, dict[Form, Callable[[Any], str | None]]] = {
    BaseProblem: {"svg": problem_svg},
    Solution: {"svg": board_svg},
    Violations: {"svg": violations_svg},
    Count: {"html": count_html},
    Estimate: {"html": estimate_html},
    Sample: {"svg": sample_svg},
    Proof: {"html": proof_html},
    Optimum: {"svg": optimum_svg},
    Explanation: {"svg": explanation_svg},
    Heatmap: {"svg": heatmap_svg},
    Comparison: {"html": comparison.html},
    Hint: {"svg": hint_picture},
    Generated: {"svg": generated_svg},
    Trace: {"html": framed, "page": page, "picture": picture, "text": log},
    BlankPuzzle: {"picture": lambda blank: sheets.problem_picture(blank.problem, blank.caveat)},
    Walkthrough: {"page": lambda puzzle: play_page([puzzle])},
}


def forms_of(thing: object) -> dict[Form, Callable[[Any], str | None]]:
    """Return each form in which a thing can be shown, with the function that draws it."""
    for kind, forms in _FORMS.items():
        if isinstance(thing, kind):
            return forms
    return {}
