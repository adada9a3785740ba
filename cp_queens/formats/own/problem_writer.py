"""Writes a problem as our own problem file, and a generated one as a bare grid."""

from typing import Any

from cp_queens.errors import InputError
from cp_queens.formats.own.problem_file import KINDS_OF_VERSION_4, LISTS, VERSION_OF_KEY, read_toml
from cp_queens.formats.own.toml_text import assignment
from cp_queens.formats.reading import Request
from cp_queens.formats.text import errors_at, need_room
from cp_queens.problems.formula import Formula
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.groups import PieceGroup, is_known_by_name
from cp_queens.problems.pieces import Leap, Ride
from cp_queens.problems.problem import AnyProblem
from cp_queens.problems.rules import Block, ExcludedDiagonal, Place, Region, Rule


def write_toml(problem: AnyProblem) -> str:
    """Return text that loads back to an equal problem. That is tried, and all else is refused."""
    text = _text(problem)
    with errors_at("this problem cannot be written, since its file would not load"):
        need_room(len(text))
        tried = _without_plain_blocks(problem)
        if read_toml(_text(tried), Request()).problem != tried:
            raise InputError("it would be read as a different problem")
    return text


def _without_plain_blocks(problem: AnyProblem) -> AnyProblem:
    """Leave out the blocks given in numbers, which cannot go wrong and can be half a million."""
    if any(isinstance(rule, Region) for rule in problem.constraints):
        return problem  # here a block may be a gap in the grid of regions
    rules = [rule for rule in problem.constraints if type(rule) is not Block or rule.name]
    return problem.with_constraints(rules)


def _text(problem: AnyProblem) -> str:
    for rule in problem.constraints:
        if type(rule) not in (*LISTS.values(), Region):
            raise InputError(
                f"a problem file cannot hold {rule}, which is Python; write it as an expression"
            )
    settings = _settings(problem)
    lines = [assignment("version", _version(problem, settings))]
    lines += [assignment(key, value) for key, value in settings.items()]
    for key, kind in LISTS.items():
        items = [_item(rule) for rule in problem.constraints if type(rule) is kind]
        if items:
            lines.append(assignment(key, items))
    regions = [rule for rule in problem.constraints if isinstance(rule, Region)]
    if regions:
        lines.append(assignment("regions", _region_rows(regions, problem), stacked=True))
    if problem.objective:
        lines.append(assignment(problem.objective.sense, problem.objective.formula.text))
    if problem.data:
        lines += ["", "[data]"]
        lines += [assignment(name, value) for name, value in problem.data.items()]
    return "\n".join(lines) + "\n"


def _version(problem: AnyProblem, settings: dict[str, Any]) -> int:
    """Return the oldest version of the format that can hold a problem."""
    groups = problem.stated_groups if isinstance(problem, GridProblem) else ()
    for piece in (group.piece for group in groups):
        if piece.directed or (piece.name in KINDS_OF_VERSION_4 and is_known_by_name(piece)):
            return 4
    if any(isinstance(rule, Place) and rule.group for rule in problem.constraints):
        return 3
    return max(VERSION_OF_KEY[key] for key in settings)


def _settings(problem: AnyProblem) -> dict[str, Any]:
    """Return the keys that state the empty board."""
    if not isinstance(problem, GridProblem):
        return {"n": problem.n, "variant": problem.variant}
    groups = problem.stated_groups
    keys: dict[str, Any] = {"rows": problem.rows, "columns": problem.columns}
    if problem.stars:
        keys["stars"] = problem.stars
    if groups:
        keys["pieces"] = {group.name: _count_and_moves(group) for group in groups}
    elif problem.stars in (None, 1):  # one star alone would load as a Problem
        keys["queens"] = problem.queens
    if problem.armies:
        keys["armies"] = problem.armies
    if groups or problem.peace == "alike":
        keys["peace"] = problem.peace
    if problem.line_of_sight:
        keys["line_of_sight"] = True
    if problem.dominate:
        keys["dominate"] = True
    if problem.allow_attacks and "peace" not in keys:
        keys["allow_attacks"] = True
    if problem.walls:
        keys["walls"] = sorted(problem.walls)
    keys["variant"] = problem.variant
    return keys


def _count_and_moves(group: PieceGroup) -> object:
    """Return a group's count; for a kind of one's own, in a table with its moves."""
    piece = group.piece
    if is_known_by_name(piece):
        return group.size
    table: dict[str, object] = {"count": group.size}
    if piece.rides:
        table["rides"] = _steps(piece.rides, piece.directed)
    # Leaps are listed even if there are none, or the name would have to be a known one.
    table["leaps"] = _steps(piece.leaps, piece.directed)
    if piece.directed:
        table["directed"] = True
    return table


def _steps(moves: tuple[Ride, ...] | tuple[Leap, ...], directed: bool) -> list[tuple[int, ...]]:
    """Return the steps to list. Unless they are directed, one stands for its mirror images too."""
    if directed:
        return [(move.rows, move.columns) for move in moves]
    steps = (tuple(sorted((abs(move.rows), abs(move.columns)))) for move in moves)
    return list(dict.fromkeys(steps))


def _item(rule: Rule) -> object:
    """Return a rule as an item of its list. A square keeps the name that its user gave it."""
    match rule:
        case Formula():
            return rule.text
        case ExcludedDiagonal():
            return [rule.row, rule.column, rule.direction]
        case Place() if rule.group and rule.name:
            return f"{rule.name}={rule.group}"
        case Place() if rule.group:
            return [rule.row, rule.column, rule.group]
    assert isinstance(rule, Place | Block)
    return rule.name or [rule.row, rule.column]


def _region_rows(regions: list[Region], problem: AnyProblem) -> list[Any]:
    """Return the grid of the regions' names. A blocked square that is in none is a #."""
    layout = problem.layout
    names = {square: region.name for region in regions for square in region.members}
    is_disjoint = len(names) == sum(len(region.members) for region in regions)
    for rule in problem.constraints:
        if isinstance(rule, Block):
            names.setdefault((rule.row, rule.column), "#")
    if not is_disjoint or len(names) != layout.size:
        raise InputError(f"a problem file holds one whole grid of regions, so not {regions[-1]}")
    rows = [[names[row, column] for column in range(layout.columns)] for row in range(layout.rows)]
    if all(len(region.name) == 1 and region.name.isalnum() for region in regions):
        return ["".join(row) for row in rows]
    return rows


def write_grid(problem: AnyProblem) -> str:
    """Return a grid of regions with names of one letter, or one of placed and blocked squares."""
    cells = [["."] * problem.layout.columns for _ in range(problem.layout.rows)]
    for rule in problem.constraints:
        for row, column in rule.squares(problem.layout):
            cells[row][column] = _mark(rule)
    return "".join("".join(row) + "\n" for row in cells)


def _mark(rule: Rule) -> str:
    if isinstance(rule, Region):
        return rule.name
    return "Q" if isinstance(rule, Place) else "x"
