"""Our own problem file, read and written; and a generated problem as a bare grid."""

import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from cp_queens.errors import InputError, one_of, quoted, shorten, whole_number
from cp_queens.expressions.migration import with_rows_from_the_top
from cp_queens.formats.cells import whole_or_float
from cp_queens.formats.reading import Reading, Request, Setup, field_names, region_rules
from cp_queens.formats.text import as_typed, blaming, need_room
from cp_queens.problems.board import board_size, named_square
from cp_queens.problems.formula import Formula, checked_data
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.groups import PEACES, PieceGroup, is_known_by_name, stated_groups
from cp_queens.problems.pieces import VARIANTS, Piece
from cp_queens.problems.problem import AnyProblem, Problem, with_objective
from cp_queens.problems.rules import Block, ExcludedDiagonal, Place, Region, Rule, placed

FORMAT_VERSION = 3
LISTS = {
    "place": Place,
    "block": Block,
    "exclude_diagonals": ExcludedDiagonal,
    "constraints": Formula,
}
_KEYS = ("version", "n", "variant", *LISTS, "regions", "minimize", "maximize", "data")
_GRID_KEYS = ("rows", "columns", "queens", "walls", "dominate", "allow_attacks", "stars")
_PIECE_KEYS = ("pieces", "armies", "peace", "line_of_sight")
_KEYS_OF_VERSION = {1: _KEYS, 2: _GRID_KEYS, 3: _PIECE_KEYS}  # those that each adds
_FLAGS = ("dominate", "allow_attacks", "line_of_sight")


def read_toml(text: str, request: Request) -> Reading:
    table = _parse(text)
    lines = _Lines(text)
    for key, version in table.items():
        if key.lower() == "version" and whole_number(version, key, least=1) > FORMAT_VERSION:
            raise InputError(
                f"it has format version {quoted(version)}, which needs a newer cpqueens"
            )
    known = (*_KEYS, *_GRID_KEYS, *_PIECE_KEYS)
    names = field_names(((key, f"{lines.of_key(key)}: ") for key in table), known)
    fields = dict(zip(names, table.values(), strict=True))
    problem = _empty_board(fields, request.setup, lines)
    _refuse_misplaced_keys(fields, lines)

    migration = _Migration(problem)
    rules: list[Rule] = []
    for key, value in fields.items():
        if key in LISTS:
            for place, item in lines.of_items(key, _as_list(value)):
                if key == "constraints":
                    item = migration.applied_to(item, place)
                with blaming(place):
                    rule = replace(_rule(key, item, problem), origin=place)
                    if isinstance(rule, Place) and rule.group:
                        _need_version(3, "a group in place", fields)
                    rules.append(rule.fitted(problem.layout, problem.data))
        elif key == "regions":
            with blaming(place := lines.of_key(key)):
                height, width = problem.layout.rows, problem.layout.columns
                wanted = None if isinstance(problem, GridProblem) and not problem.stars else height
                found = region_rules(value, height, width, wanted)
                rules += [replace(rule, origin=place) for rule in found]
    with blaming(place := lines.of_key("maximize" if "maximize" in fields else "minimize")):
        minimize = migration.applied_to(fields.get("minimize"), place)
        maximize = migration.applied_to(fields.get("maximize"), place)
        problem = with_objective(problem, minimize, maximize)
    names_pieces = "pieces" in fields or "armies" in fields
    problem = problem.require(*rules)
    return Reading(problem, "a problem file", migration.remarks(), names_pieces=names_pieces)


class _Migration:
    """Rewrites `at(-1, c)`, which earlier releases took for the last row, as `at(n - 1, c)`."""

    def __init__(self, problem: AnyProblem) -> None:
        self._problem = problem
        self._places: list[str] = []

    def applied_to(self, value: Any, place: str) -> Any:
        """Return an expression, or a list of them, as it is written today."""
        if isinstance(value, list):
            return [self.applied_to(item, place) for item in value]
        if not isinstance(value, str):
            return value
        layout = self._problem.layout
        text = with_rows_from_the_top(value, layout.rows, layout.columns, self._problem.data)
        if text != value and place not in self._places:
            self._places.append(place)
        return text

    def remarks(self) -> tuple[str, ...]:
        """Return the note that says what was rewritten, if anything was."""
        if not self._places:
            return ()
        layout = self._problem.layout
        height = "n" if layout.rows == layout.columns else "rows"
        places = shorten(", ".join(self._places))
        return (f"counting negative rows from the end, so that -1 is {height} - 1 ({places})",)


def _need_version(version: int, what: str, fields: dict[str, Any]) -> None:
    if fields.get("version", version) < version:
        raise InputError(f"{what} needs version = {version}")


def _empty_board(fields: dict[str, Any], given: Setup, lines: "_Lines") -> AnyProblem:
    for key in (key for key in (*_GRID_KEYS, *_PIECE_KEYS) if key in fields):
        with blaming(lines.of_key(key)):
            _need_version(2 if key in _GRID_KEYS else 3, key, fields)
            if key in _FLAGS and not isinstance(fields[key], bool):
                raise InputError(f"{key} is true or false, not {quoted(fields[key])}")
            if key in ("rows", "columns", "stars", "armies"):
                whole_number(fields[key], key, least=1)
            if key == "peace":
                one_of(fields[key], PEACES, key)
    if ("rows" in fields) != ("columns" in fields) or {"n", "rows"} <= set(fields):
        raise InputError("give the size either as n, or as both rows and columns")
    with blaming(lines.of_key("n" if "n" in fields else "regions")):
        regions = fields.get("regions")
        height = len(regions) if isinstance(regions, list) else None
        n = board_size(fields.get("rows") or fields.get("n", height))
    with blaming(lines.of_key("variant")):
        one_of(fields.get("variant", "classic"), VARIANTS, "variant")
    with blaming(lines.of_key("data")):
        checked_data(fields.get("data", {}))
    walls = []
    for place, item in lines.of_items("walls", _as_list(fields.get("walls", []))):
        with blaming(place):
            extent = GridProblem(n, fields.get("columns"))
            walls.append(_square(item, extent)[:2])
    with blaming(lines.of_key("pieces")):
        pieces = _pieces(fields["pieces"]) if "pieces" in fields else []
    keys = ("variant", "queens", "stars", "armies", "peace", *_FLAGS)
    stated = {key: fields[key] for key in keys if key in fields}
    setup = given.over(walls=walls, pieces=pieces, **stated)
    data, has_regions = fields.get("data"), regions is not None
    return setup.problem(n, fields.get("columns"), data, has_regions=has_regions)


def _pieces(table: object) -> list[tuple[Any, Any]]:
    if isinstance(table, list) and all(isinstance(name, str) for name in table):
        pieces = [(name, "any") for name in table]
    else:
        pieces = [_piece(*each) for each in table.items()] if isinstance(table, dict) else []
    if not pieces or len(dict(pieces)) < len(pieces):
        raise InputError(
            f'pieces names each group once, as {{queen = 5, knight = "any"}}, not {quoted(table)}'
        )
    stated_groups(dict(pieces), None)  # so that a mistake is blamed on this line
    return pieces


def _piece(name: str, value: object) -> tuple[Any, Any]:
    """A kind of one's own has a table of its moves in place of its count."""
    if not isinstance(value, dict):
        return name, value
    if unknown := value.keys() - {"count", "rides", "leaps"}:
        raise InputError(f"a piece has count, rides and leaps, not {quoted(min(unknown))}")
    if value.keys() <= {"count"}:
        return name, value.get("count", "any")
    colour, _, kind = name.rpartition(":")
    piece = Piece(kind, *(_as_list(value.get(key, [])) for key in ("rides", "leaps")))
    return (colour, piece), value.get("count", "any")


def _refuse_misplaced_keys(fields: dict[str, Any], lines: "_Lines") -> None:
    """A key written after [data] becomes data, and would be ignored without a word."""
    expressions = str([fields.get(key) for key in ("constraints", "minimize", "maximize")])
    used = (version for version, keys in _KEYS_OF_VERSION.items() if fields.keys() & keys)
    version = max(fields.get("version", 1), *used)
    known = [key for each in range(1, version + 1) for key in _KEYS_OF_VERSION[each]]
    for name in fields.get("data", {}):
        keys = _KEYS if name in expressions else known
        if any(name.lower().removesuffix("s") == key.removesuffix("s") for key in keys):
            place = lines.of_key(name)
            raise InputError(f"{place}: {name} is under [data]; move it above, or rename it")


def _parse(text: str) -> dict[str, Any]:
    """Curly quotes are put right only if they have to be, since a string may mean them."""
    for attempt in (text, as_typed(text)):
        try:
            return tomllib.loads(attempt, parse_float=whole_or_float)
        except (ValueError, RecursionError) as error:
            reason = str(error).replace("end of document", f"line {text.count(chr(10)) + 1}")
    raise InputError(f"this is not valid TOML: {shorten(reason, 200)}")


def _as_list(value: object) -> list[Any]:
    """One item may stand without a list around it."""
    if isinstance(value, list) and not (value and isinstance(value[0], int)):
        return value
    return [value]


def _rule(key: str, item: Any, problem: AnyProblem) -> Rule:
    if key == "constraints":
        if not isinstance(item, str):
            raise InputError(f"a constraint is an expression in quotes, not {quoted(item)}")
        return problem.require(item).constraints[0]
    parts = item if isinstance(item, list) else [item]
    if key == "exclude_diagonals":
        if len(parts) != 3:
            raise InputError(
                f'a diagonal is [row, column, "rising" or "falling"], not {quoted(item)}'
            )
        return problem.exclude_diagonal(*parts).constraints[0]
    if key == "place" and isinstance(item, str):
        return placed(item, problem.layout)
    if key == "place" and len(parts) == 3 and isinstance(parts[2], str):
        return Place(*_square(parts[:2], problem), problem.layout.spelled(parts[2]))
    return (Place if key == "place" else Block)(*_square(item, problem))


def _square(item: Any, problem: AnyProblem) -> tuple[int, int, str]:
    if not isinstance(item, str) and not (isinstance(item, list) and len(item) == 2):
        raise InputError(f'a square is [row, column] or a name such as "d5", not {quoted(item)}')
    row, column = (item, None) if isinstance(item, str) else item
    return named_square(row, column, problem.layout)


class _Lines:
    """Where things stand in the text, which `tomllib` does not say. Used only in messages."""

    def __init__(self, text: str) -> None:
        self._text = text

    def of_key(self, key: str) -> str:
        return f"line {self._text.count(chr(10), 0, self._start(key)) + 1}"

    def of_items(self, key: str, items: list[Any]) -> Iterator[tuple[str, Any]]:
        position = self._start(key)
        line = self._text.count("\n", 0, position) + 1
        for item in items:
            first = str(item[0] if isinstance(item, list) and item else item).split("\n")[0][:40]
            found = self._text.find(first, position, position + 10_000)
            if found >= 0:
                line += self._text.count("\n", position, found)
                closer = self._text.find("]", found, found + 100) if isinstance(item, list) else -1
                position = closer if closer > 0 else found + len(first)
                yield f"line {line}", item
                line += self._text.count("\n", found, position)
            else:
                yield f"line {line}", item

    def _start(self, key: str) -> int:
        match = re.search(rf"(?im)^[ \t\[\"']*{re.escape(key)}[\"' \t]*[=.\]]", self._text)
        return match.start() if match else 0


def write_toml(problem: AnyProblem) -> str:
    """Text that loads back to an equal problem. That is tried, and anything else is refused."""
    text = _text(problem)
    with blaming("this problem cannot be written, since its file would not load"):
        need_room(len(text))
        # A block in numbers cannot go wrong, and half a million are slow to read.
        # Beside regions, one may be a gap in their grid.
        kept = (rule for rule in problem.constraints if type(rule) is not Block or rule.name)
        has_regions = any(isinstance(rule, Region) for rule in problem.constraints)
        rest = problem if has_regions else problem.with_constraints(kept)
        if read_toml(_text(rest), Request()).problem != rest:
            raise InputError("it would be read as a different problem")
    return text


def _text(problem: AnyProblem) -> str:
    for rule in problem.constraints:
        if type(rule) not in (*LISTS.values(), Region):
            raise InputError(
                f"a problem file cannot hold {rule}, which is Python; write it as an expression"
            )
    keys = (
        _grid_keys(problem) if isinstance(problem, GridProblem) else {"version": 1, "n": problem.n}
    )
    has_groups = any(isinstance(rule, Place) and rule.group for rule in problem.constraints)
    if has_groups or keys.keys() & _PIECE_KEYS:
        keys["version"] = 3
    lines = [_assignment(*each) for each in (keys | {"variant": problem.variant}).items()]
    for key, kind in LISTS.items():
        items = [_ITEMS[key](rule) for rule in problem.constraints if type(rule) is kind]
        lines += [_assignment(key, items)] if items else []
    if regions := [rule for rule in problem.constraints if isinstance(rule, Region)]:
        lines.append(_assignment("regions", _region_rows(regions, problem), stacked=True))
    if objective := problem.objective:
        lines.append(_assignment(objective.sense, objective.formula.text))
    if problem.data:
        lines += ["", "[data]"]
    for name, value in problem.data.items():
        lines.append(_assignment(name if name.isascii() else _value(name), value))
    return "\n".join(lines) + "\n"


def _grid_keys(problem: GridProblem) -> dict[str, Any]:
    keys: dict[str, Any] = {"version": 2, "rows": problem.rows, "columns": problem.columns}
    keys |= {"stars": problem.stars} if problem.stars else {}
    if groups := problem.stated_groups:
        keys["pieces"] = {group.name: _count_and_moves(group) for group in groups}
    elif problem.stars in (None, 1):  # one star alone would load as a Problem
        keys["queens"] = problem.queens
    has_peace = groups or problem.peace == "alike"
    others = {
        "armies": problem.armies,
        "peace": has_peace and problem.peace,
        "line_of_sight": problem.line_of_sight,
        "dominate": problem.dominate,
        "allow_attacks": not has_peace and problem.allow_attacks,
        "walls": sorted(problem.walls),
    }
    return keys | {key: value for key, value in others.items() if value}


def _count_and_moves(group: PieceGroup) -> object:
    if is_known_by_name(group.piece):
        return group.size
    table: dict[str, object] = {"count": group.size}
    for key, moves in (("rides", group.piece.rides), ("leaps", group.piece.leaps)):
        steps = (tuple(sorted((abs(move.rows), abs(move.columns)))) for move in moves)
        table |= {key: list(dict.fromkeys(steps))} if moves or key == "leaps" else {}
    return table


def _place_item(rule: Place) -> object:
    group = [rule.group] if rule.group else []
    return "=".join([rule.name, *group]) if rule.name else [rule.row, rule.column, *group]


_ITEMS: dict[str, Callable[[Any], object]] = {
    "place": _place_item,
    "block": lambda rule: rule.name or [rule.row, rule.column],
    "exclude_diagonals": lambda rule: [rule.row, rule.column, rule.direction],
    "constraints": lambda rule: rule.text,
}


def _region_rows(regions: list[Region], problem: AnyProblem) -> list[Any]:
    names = {square: region.name for region in regions for square in region.members}
    layout, is_disjoint = problem.layout, len(names) == sum(len(r.members) for r in regions)
    names = {(b.row, b.column): "#" for b in problem.constraints if isinstance(b, Block)} | names
    if not is_disjoint or len(names) != layout.rows * layout.columns:
        raise InputError(f"a problem file holds one whole grid of regions, so not {regions[-1]}")
    rows = [[names[row, column] for column in range(layout.columns)] for row in range(layout.rows)]
    is_compact = all(len(region.name) == 1 and region.name.isalnum() for region in regions)
    return ["".join(row) for row in rows] if is_compact else rows


def _assignment(key: str, value: object, *, stacked: bool = False) -> str:
    if not isinstance(value, list | tuple):
        return f"{key} = {_value(value)}"
    items = list(map(_value, value))
    line = f"{key} = [{', '.join(items)}]"
    if stacked or len(line) > 100:
        return "".join([f"{key} = [\n", *(f"    {item},\n" for item in items), "]"])
    return line


def _value(value: object) -> str:
    if type(value) is int:
        return str(value)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, dict):
        keys = (key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _value(key) for key in value)
        pairs = (f"{key} = {_value(each)}" for key, each in zip(keys, value.values(), strict=True))
        return f"{{ {', '.join(pairs)} }}"
    if not isinstance(value, str):
        return str(value).lower()
    if '"' in value and "'" not in value and value.isprintable():
        return f"'{value}'"
    escaped = (c if c.isprintable() and c not in '"\\' else f"\\U{ord(c):08X}" for c in value)
    return '"' + "".join(escaped).replace("\\U0000000A", "\\n") + '"'


def write_grid(problem: Problem) -> str:
    """For regions with names of one letter, or for placed and blocked squares; not for both."""
    cells = [["."] * problem.n for _ in range(problem.n)]
    for rule in problem.constraints:
        mark = rule.name if isinstance(rule, Region) else "Q" if isinstance(rule, Place) else "x"
        for row, column in rule.squares(problem.layout):
            cells[row][column] = mark
    return "".join("".join(row) + "\n" for row in cells)
