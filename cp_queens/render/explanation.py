"""An explanation in words and pictures."""

from cp_queens.errors import one_line, plural
from cp_queens.problems.board import spaced
from cp_queens.problems.position import Position, squares_text
from cp_queens.problems.problem import AnyProblem, Problem
from cp_queens.problems.wording import basic_rules
from cp_queens.render import sheets
from cp_queens.render.scene import Marks, Panel, Scene, queens_of
from cp_queens.render.terminal import Screen, drawn
from cp_queens.tasks.explain import Explanation


def explanation_text(found: Explanation, problem: AnyProblem, screen: Screen) -> str:
    """Return the conflict, the repair and a board that works, as far as there are any."""

    def listed(names: list[str] | None) -> list[str]:
        return [f"  {one_line(rule)}" for rule in _with_origins(names, found)]

    lines = [_headline(found, problem), *listed(found.conflict)]
    if conflict := _conflict_panel(found, problem):
        lines += drawn(conflict, screen)
    if repair := _repair_headline(found):
        lines += ["", *repair, *listed(found.repair)]
    if board := _board_panel(found, problem):
        if isinstance(found.board, Position):
            works = f"position works: {squares_text(found.board._stated) or 'no queen at all'}"
        else:
            works = f"board works: {spaced(found.board)}"
        this = "Then this" if found.repair else "This"
        lines += [f"{this} {works}", *drawn(board, screen)]
    return "\n".join(lines).rstrip() + "\n"


def explanation_picture(found: Explanation, problem: AnyProblem) -> str:
    """Draw the conflict and a board that works side by side, with the words under them."""

    def listed(names: list[str] | None) -> list[str]:
        return [f"• {rule}" for rule in sheets.abridged(_with_origins(names, found))]

    panels = list(filter(None, [_conflict_panel(found, problem), _board_panel(found, problem)]))
    if not panels:
        panels = [Panel(Scene.of(problem, ()), ())]
    notes = [_headline(found, problem), *listed(found.conflict)]
    notes += [*_repair_headline(found), *listed(found.repair)]
    return sheets.sheet(panels, [*notes, *sheets.legend(*(panel.scene for panel in panels))])


def _headline(found: Explanation, problem: AnyProblem) -> str:
    if found.satisfiable is None:
        return "It is not known yet whether there is a solution."
    if found.satisfiable:
        return "There is a solution."
    if found.conflict:
        members = plural(len(found.conflict), "constraint")
        if found.minimal:
            return f"There is no solution. A minimal conflict has {members}:"
        return (
            f"There is no solution. The conflict so far, which may not be minimal, has {members}:"
        )
    if isinstance(problem, Problem):
        return (
            f"There is no solution: the {problem.variant} rules alone have none at n = {problem.n}."
        )
    walls = f", {plural(len(problem.walls), 'wall')}" if problem.walls else ""
    return f"There is no solution: the rules alone have none ({basic_rules(problem)}{walls})."


def _repair_headline(found: Explanation) -> list[str]:
    if found.repair:
        return [f"The smallest repair drops {plural(len(found.repair), 'constraint')}:"]
    return ["The smallest repair is not known yet."] if found.conflict else []


def _with_origins(names: list[str] | None, found: Explanation) -> list[str]:
    """Return the names of some rules, each with its place in a file if it has one."""
    origins = found.origins
    return [f"{name}  ({origins[name]})" if name in origins else name for name in names or []]


def _conflict_panel(found: Explanation, problem: AnyProblem) -> Panel | None:
    """Return the board with just the rules of the conflict, if any of them can be drawn."""
    scene = Scene.of(problem, found._conflict_rules)
    if not (scene.placed or scene.blocked or scene.region_of):
        return None
    return Panel(scene, scene.placed, "The conflict", Marks(names=bool(found.conflict)))


def _board_panel(found: Explanation, problem: AnyProblem) -> Panel | None:
    """Return a board that keeps all the rules but those that the repair drops, if there is one."""
    if found.board is None:
        return None
    dropped = found.repair or []
    scene = Scene.of(problem, [rule for rule in problem.constraints if str(rule) not in dropped])
    caption = "A solution" if found.satisfiable else "After the repair"
    return Panel(scene, queens_of(found.board), caption, Marks(names=bool(found.conflict)))
