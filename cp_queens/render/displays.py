"""What problems and results show of themselves, as in a notebook.

Each function gives None for something too large to draw.
"""

from collections.abc import Callable, Iterable
from html import escape
from itertools import islice, pairwise
from typing import Any

from cp_queens.checker.base import Violations
from cp_queens.checker.positions import ATTACKS
from cp_queens.problems.base import BaseProblem
from cp_queens.problems.board import Solution, Square
from cp_queens.problems.groups import KINDS, PieceGroup
from cp_queens.problems.pieces import VARIANTS, Piece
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
from cp_queens.tasks.walkthrough import Walkthrough

_MOST_BOARDS = 24


def board_svg(solution: Solution) -> str | None:
    """Without a problem, on the smallest square board that holds the queens."""
    queens, problem = queens_of(solution), solution.problem
    size = 1 + max(map(max, queens), default=0)
    scene = Scene.of(problem) if problem else Scene(size, size, groups=_groups_of(solution))
    return sheets.sheet([Panel(scene, queens)]) if scene.size <= sheets.MAX_SIZE else None


def _groups_of(solution: Solution) -> list[PieceGroup]:
    """As far as their names tell."""
    names = (name.rpartition(":") for name in sorted(set(getattr(solution, "groups", ()))))
    return [PieceGroup(KINDS.get(kind) or Piece(kind), colour) for colour, _, kind in names]


def problem_svg(problem: AnyProblem) -> str | None:
    return sheets.problem_picture(problem) if _fits(problem) else None


def violations_svg(violations: Violations) -> str | None:
    problem, queens = violations.problem, set(violations.queens)
    if not _fits(problem):
        return None
    scene = Scene.of(problem)
    if any(row >= scene.rows or column >= scene.columns for row, column in queens):
        return None  # a board of another size
    marks = _faults(violations, queens)
    notes = [f"• {line}" for line in sheets.abridged([*map(str, violations)])]
    notes = notes or ["This is a solution."]
    if marks.attacks:
        notes.append(f"Red lines join {scene.piece}s that attack each other.")
    if marks.arrows:
        notes.append("An arrow goes from a piece to one that it attacks.")
    if marks.ringed:
        notes.append(f"A ring marks a {scene.piece} that breaks another rule.")
    if marks.hatched:
        notes.append(
            f"Hatching marks squares that are uncovered, or where a {scene.piece} is missing."
        )
    pieces = queens_of(problem.layout.solution(violations.code)) if violations.code else queens
    return sheets.sheet([Panel(scene, pieces, marks=marks)], [*notes, *sheets.legend(scene)])


def _faults(violations: Violations, queens: set[Square]) -> Marks:
    variant = VARIANTS[violations.problem.variant]
    ways_to_attack = {way[0] for way in (*variant.rides, *variant.leaps)}
    attacks: list[tuple[Square, Square]] = []
    arrows: list[tuple[Square, Square]] = []
    culprits: set[Square] = set()
    for violation in violations:
        if violation.constraint in ways_to_attack:
            attacks += pairwise(sorted(violation.squares))
        elif ATTACKS in violation.constraint and len(violation.squares) == 2:
            arrows += pairwise(violation.squares)
        else:
            culprits.update(violation.squares)
    return Marks(bool(violations), culprits & queens, culprits - queens, attacks, arrows)


def explanation_svg(found: Explanation) -> str | None:
    problem = found.problem
    return explanation_picture(found, problem) if problem and _fits(problem) else None


def heatmap_svg(heat: Heatmap) -> str | None:
    if len(heat.squares) > svg.MAX_SQUARES_SIZE:
        return None
    return heat_picture(heat, heat.forced_and_impossible())


def optimum_svg(best: Optimum) -> str | None:
    codes = (code.tolist() for batch in best.batches for code in batch)
    boards = (best.problem.layout.solution(code) for code in codes if best.problem)
    return _boards_svg(best.problem, boards, best.count, best.summary_lines(), ".boards")


def sample_svg(drawn: Sample) -> str | None:
    notes = [f"{drawn.finding()}."]
    return _boards_svg(drawn.problem, drawn.solutions, drawn.count, notes, ".solutions")


def _boards_svg(
    problem: AnyProblem | None, boards: Iterable[Solution], count: int, notes: list[str], home: str
) -> str | None:
    if problem is None or not _fits(problem):
        return None
    scene, room = Scene.of(problem), min(_MOST_BOARDS, sheets.capacity(problem))
    panels = [
        Panel(scene, queens_of(board), str(number) if count > 1 else "")
        for number, board in enumerate(islice(boards, room), 1)
    ]
    if count > room:
        notes.append(f"Only the first {room} are drawn; {home} has them all.")
    return sheets.sheet(panels or [Panel(scene, scene.placed)], [*notes, *sheets.legend(scene)])


def count_html(total: Count) -> str:
    return _paragraph(total.summary_lines())


def _paragraph(lines: list[str]) -> str:
    first, *rest = map(escape, lines)
    return f"<p><strong>{first}</strong><br>{'<br>'.join(rest)}</p>"


def _fits(problem: AnyProblem) -> bool:
    return max(problem.layout.rows, problem.layout.columns) <= sheets.MAX_SIZE


_FORMS: dict[type, dict[str, Callable[[Any], str | None]]] = {
    BaseProblem: {"svg": problem_svg, "picture": sheets.problem_picture},
    Solution: {"svg": board_svg},
    Violations: {"svg": violations_svg},
    Count: {"html": count_html},
    Estimate: {"html": lambda found: _paragraph([str(found), *found.summary_lines()])},
    Sample: {"svg": sample_svg},
    Proof: {"html": lambda proof: f"<p><strong>{escape(str(proof))}</strong></p>"},
    Optimum: {"svg": optimum_svg},
    Explanation: {"svg": explanation_svg},
    Heatmap: {"svg": heatmap_svg},
    Comparison: {"html": comparison.html},
    Hint: {"svg": hint_picture},
    Generated: {"svg": lambda new: puzzle_sheet(new.made, new.status) if new.made else None},
    Trace: {"html": framed, "page": page, "picture": picture, "text": log},
    Walkthrough: {"page": lambda puzzle: play_page([puzzle])},
}


def shown_as(thing: object, form: str) -> str | None:
    forms = next(forms for kind, forms in _FORMS.items() if isinstance(thing, kind))
    return forms[form](thing) if form in forms else None
