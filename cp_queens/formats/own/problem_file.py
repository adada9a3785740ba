"""Our own problem file, read and written; and a generated problem as a bare grid."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from cp_queens.errors import InputError, one_of, quoted, shorten, whole_number
from cp_queens.expressions.migration import with_rows_from_the_top
from cp_queens.formats.board_setup import CHOICES, Setup
from cp_queens.formats.own.toml_text import LineFinder, assignment, parse_toml
from cp_queens.formats.reading import Reading, Request, field_names, region_rules
from cp_queens.formats.text import errors_at, need_room
from cp_queens.problems.board import Square, board_size, named_square
from cp_queens.problems.formula import Formula, checked_data
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.groups import PEACES, PieceGroup, is_known_by_name, stated_groups
from cp_queens.problems.pieces import VARIANTS, Leap, Piece, Ride
from cp_queens.problems.problem import AnyProblem, Problem, with_objective
from cp_queens.problems.rules import Block, ExcludedDiagonal, Place, Region, Rule, placed

FORMAT_VERSION = 4

_LISTS = {  # the keys that list rules, and the type of each one's rules
    "place": Place,
    "block": Block,
    "exclude_diagonals": ExcludedDiagonal,
    "constraints": Formula,
}
_FIRST_KEYS = ("version", "n", "variant", *_LISTS, "regions", "minimize", "maximize", "data")
_VERSION_OF_KEY = {  # the first version of the format that has each key
    **dict.fromkeys(_FIRST_KEYS, 1),
    "rows": 2,
    "columns": 2,
    **{name: choice.version for name, choice in CHOICES.items()},
}
_KINDS_OF_VERSION_4 = ("counter", "pawn")  # with directed pieces, they are all that it adds


def read_toml(text: str, request: Request) -> Reading:
    """Return the problem that a file states, with the request's options laid over it."""
    return _Reader(text).read(request.setup)


class _Reader:
    """Reads one file. Every error names the line that causes it."""

    def __init__(self, text: str) -> None:
        table = parse_toml(text)
        _refuse_newer_version(table)
        self._lines = LineFinder(text)
        keys = ((key, f"{self._lines.of_key(key)}: ") for key in table)
        self._fields = dict(zip(field_names(keys, _VERSION_OF_KEY), table.values(), strict=True))
        self._migrated_lines: list[str] = []  # those that had a negative row
        self._mirrored_pieces: list[str] = []

    def read(self, options: Setup) -> Reading:
        problem = self._empty_board(options)
        self._refuse_keys_under_data()
        rules = list(self._rules(problem))
        problem = self._with_objective(problem).require(*rules)
        names_pieces = "pieces" in self._fields or "armies" in self._fields
        return Reading(problem, "a problem file", self._remarks(problem), names_pieces=names_pieces)

    def _empty_board(self, options: Setup) -> AnyProblem:
        """Return the problem without its rules and its objective."""
        fields = self._fields
        self._check_settings()
        rows = self._rows()
        columns = fields.get("columns")
        # The problem checks these too, but cannot name the line.
        with errors_at(self._lines.of_key("variant")):
            one_of(fields.get("variant", "classic"), VARIANTS, "variant")
        with errors_at(self._lines.of_key("data")):
            checked_data(fields.get("data", {}))
        walls = self._walls(rows, columns)
        with errors_at(self._lines.of_key("pieces")):
            pieces = self._pieces(fields["pieces"]) if "pieces" in fields else []
        choices = {key: fields[key] for key in CHOICES if key in fields}
        choices.update(walls=walls, pieces=pieces)
        setup = options.over(**choices)
        return setup.problem(rows, columns, fields.get("data"), has_regions="regions" in fields)

    def _check_settings(self) -> None:
        """Refuse a key that is newer than the file's version, or has the wrong kind of value."""
        for key, version in _VERSION_OF_KEY.items():
            if key not in self._fields:
                continue
            value = self._fields[key]
            kind = CHOICES[key].kind if key in CHOICES else None
            with errors_at(self._lines.of_key(key)):
                self._need_version(version, key)
                if kind is bool and not isinstance(value, bool):
                    raise InputError(f"{key} is true or false, not {quoted(value)}")
                if kind is int or key in ("rows", "columns"):
                    whole_number(value, key, least=1)
                if key == "peace":
                    one_of(value, PEACES, key)

    def _need_version(self, version: int, what: str) -> None:
        if self._fields.get("version", version) < version:
            raise InputError(f"{what} needs version = {version}")

    def _rows(self) -> int:
        """Return the height of the board, which is stated or is that of the regions."""
        fields = self._fields
        if ("rows" in fields) != ("columns" in fields) or ("n" in fields and "rows" in fields):
            raise InputError("give the size either as n, or as both rows and columns")
        height = fields.get("rows", fields.get("n"))
        if height is None and isinstance(fields["regions"], list):
            height = len(fields["regions"])
        with errors_at(self._lines.of_key("n" if "n" in fields else "regions")):
            return board_size(height)

    def _walls(self, rows: int, columns: int | None) -> list[Square]:
        walls = []
        for line, item in self._items("walls"):
            with errors_at(line):
                row, column, _ = _square(item, GridProblem(rows, columns))
            walls.append((row, column))
        return walls

    def _pieces(self, table: object) -> list[tuple[Any, Any]]:
        """Return each group that the key `pieces` names, with its count."""
        pieces = []
        if isinstance(table, list) and all(isinstance(name, str) for name in table):
            pieces = [self._group(name, "any") for name in table]
        elif isinstance(table, dict):
            pieces = [self._group(name, value) for name, value in table.items()]
        if not pieces or len(dict(pieces)) < len(pieces):
            raise InputError(
                'pieces names each group once, as {queen = 5, knight = "any"}, '
                f"not {quoted(table)}"
            )
        stated_groups(dict(pieces), None)  # so that an error names this line
        return pieces

    def _group(self, name: str, value: object) -> tuple[Any, Any]:
        """Return a group and its count. A kind of one's own has a table in place of the count."""
        table = value if isinstance(value, dict) else {"count": value}
        if unknown := table.keys() - {"count", "rides", "leaps", "directed"}:
            raise InputError(
                f"a piece has count, rides, leaps and directed, not {quoted(min(unknown))}"
            )
        count = table.get("count", "any")
        colour, _, kind = name.rpartition(":")
        if "rides" in table or "leaps" in table:
            return (colour, self._own_piece(kind, table)), count
        if "directed" in table:
            raise InputError(f"directed is about rides and leaps, and {quoted(kind)} lists none")
        if kind.strip().lower() in _KINDS_OF_VERSION_4:
            self._need_version(4, f"the kind {kind.strip()}")
        return name, count

    def _own_piece(self, kind: str, table: dict[str, Any]) -> Piece:
        rides = _as_list(table.get("rides", []))
        leaps = _as_list(table.get("leaps", []))
        if "directed" in table:
            self._need_version(4, "directed")
        if "directed" in table or self._fields.get("version", 3) >= 4:
            return Piece(kind, rides, leaps, directed=table.get("directed", False))
        # Before version 4, a step went in all directions, whatever its signs.
        piece = Piece(kind, _unsigned(rides), _unsigned(leaps))
        try:
            Piece(kind, rides, leaps)
        except InputError:  # they look like the steps of a directed piece
            self._mirrored_pieces.append(kind)
        return piece

    def _items(self, key: str) -> Iterator[tuple[str, Any]]:
        """Return each item of a key's list, after its line."""
        return self._lines.of_items(key, _as_list(self._fields.get(key, [])))

    def _refuse_keys_under_data(self) -> None:
        """A key written after [data] becomes data, and would be ignored without a word.

        Data may have the name of a key that came after version 1, if an expression uses it or if
        the file is older than that key.
        """
        fields = self._fields
        expressions = str([fields.get(key) for key in ("constraints", "minimize", "maximize")])
        file_version = max(fields.get("version", 1), *(_VERSION_OF_KEY[key] for key in fields))
        for name in fields.get("data", {}):
            newest = 1 if name in expressions else file_version
            keys = [key for key, version in _VERSION_OF_KEY.items() if version <= newest]
            if name.lower().removesuffix("s") in (key.removesuffix("s") for key in keys):
                line = self._lines.of_key(name)
                raise InputError(f"{line}: {name} is under [data]; move it above, or rename it")

    def _rules(self, problem: AnyProblem) -> Iterator[Rule]:
        """Yield the rules in the order of the file, each with its line as its origin."""
        for key in self._fields:
            if key in _LISTS:
                for line, item in self._items(key):
                    yield self._listed_rule(key, item, line, problem)
            elif key == "regions":
                yield from self._regions(problem)

    def _listed_rule(self, key: str, item: Any, line: str, problem: AnyProblem) -> Rule:
        if key == "constraints":
            item = self._migrated(item, line, problem)
        with errors_at(line):
            rule = _rule(key, item, problem)
            if isinstance(rule, Place) and rule.group:
                self._need_version(3, "a group in place")
            return replace(rule, origin=line).fitted(problem.layout, problem.data)

    def _regions(self, problem: AnyProblem) -> list[Rule]:
        layout = problem.layout
        takes_any_number = isinstance(problem, GridProblem) and not problem.stars
        wanted = None if takes_any_number else layout.rows
        line = self._lines.of_key("regions")
        with errors_at(line):
            rules = region_rules(self._fields["regions"], layout.rows, layout.columns, wanted)
        return [replace(rule, origin=line) for rule in rules]

    def _with_objective(self, problem: AnyProblem) -> AnyProblem:
        line = self._lines.of_key("maximize" if "maximize" in self._fields else "minimize")
        minimize = self._migrated(self._fields.get("minimize"), line, problem)
        maximize = self._migrated(self._fields.get("maximize"), line, problem)
        with errors_at(line):
            return with_objective(problem, minimize, maximize)

    def _migrated(self, value: Any, line: str, problem: AnyProblem) -> Any:
        """Return an expression, or a list of them, with `at(-1, c)` written as `at(n - 1, c)`.

        That is what it meant to earlier releases. We never write it, so no version is needed.
        """
        if isinstance(value, list):
            return [self._migrated(item, line, problem) for item in value]
        if not isinstance(value, str):
            return value
        layout = problem.layout
        text = with_rows_from_the_top(value, layout.rows, layout.columns, problem.data)
        if text != value:
            self._migrated_lines.append(line)
        return text

    def _remarks(self, problem: AnyProblem) -> tuple[str, ...]:
        """Return the notes that say what was migrated."""
        remarks = []
        if self._migrated_lines:
            height = "n" if problem.layout.rows == problem.layout.columns else "rows"
            lines = shorten(", ".join(dict.fromkeys(self._migrated_lines)))
            remarks.append(
                f"counting negative rows from the end, so that -1 is {height} - 1 ({lines})"
            )
        for kind in dict.fromkeys(self._mirrored_pieces):
            remarks.append(
                f"taking the steps of {kind} in all directions "
                "(for just those listed, write version = 4 and directed = true)"
            )
        return tuple(remarks)


def _refuse_newer_version(table: dict[str, Any]) -> None:
    """This comes first, since a newer file would otherwise be refused for its unknown keys."""
    for key, version in table.items():
        if key.lower() == "version" and whole_number(version, key, least=1) > FORMAT_VERSION:
            raise InputError(
                f"it has format version {quoted(version)}, which needs a newer cpqueens"
            )


def _unsigned(steps: Any) -> Any:
    """Return a list of steps with the signs of its numbers dropped."""
    if isinstance(steps, list):
        return [_unsigned(each) for each in steps]
    return abs(steps) if type(steps) is int else steps


def _as_list(value: object) -> list[Any]:
    """Return the items of a list. One item, such as `[0, 3]`, may stand without a list round it."""
    if not isinstance(value, list):
        return [value]
    if value and isinstance(value[0], int):
        return [value]
    return value


def _rule(key: str, item: Any, problem: AnyProblem) -> Rule:
    """Return the rule that an item of one of the lists states."""
    match key, item:
        case "constraints", str():
            return Formula.of(item, problem.layout, problem.data)
        case "constraints", _:
            raise InputError(f"a constraint is an expression in quotes, not {quoted(item)}")
        case "exclude_diagonals", [row, column, direction]:
            return problem.exclude_diagonal(row, column, direction).constraints[0]
        case "exclude_diagonals", _:
            raise InputError(
                f'a diagonal is [row, column, "rising" or "falling"], not {quoted(item)}'
            )
        case "place", str():
            return placed(item, problem.layout)
        case "place", [row, column, str(group)]:
            return Place(*_square([row, column], problem), problem.layout.spelled(group))
        case "place", _:
            return Place(*_square(item, problem))
    return Block(*_square(item, problem))


def _square(item: Any, problem: AnyProblem) -> tuple[int, int, str]:
    """Return the row and the column of a square, and its name if it was given by one."""
    match item:
        case str():
            return named_square(item, None, problem.layout)
        case [row, column]:
            return named_square(row, column, problem.layout)
    raise InputError(f'a square is [row, column] or a name such as "d5", not {quoted(item)}')


# Writing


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
        if type(rule) not in (*_LISTS.values(), Region):
            raise InputError(
                f"a problem file cannot hold {rule}, which is Python; write it as an expression"
            )
    settings = _settings(problem)
    lines = [assignment("version", _version(problem, settings))]
    lines += [assignment(key, value) for key, value in settings.items()]
    for key, kind in _LISTS.items():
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
        if piece.directed or (piece.name in _KINDS_OF_VERSION_4 and is_known_by_name(piece)):
            return 4
    if any(isinstance(rule, Place) and rule.group for rule in problem.constraints):
        return 3
    return max(_VERSION_OF_KEY[key] for key in settings)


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


def write_grid(problem: Problem) -> str:
    """Return a grid of regions with names of one letter, or one of placed and blocked squares."""
    cells = [["."] * problem.n for _ in range(problem.n)]
    for rule in problem.constraints:
        for row, column in rule.squares(problem.layout):
            cells[row][column] = _mark(rule)
    return "".join("".join(row) + "\n" for row in cells)


def _mark(rule: Rule) -> str:
    if isinstance(rule, Region):
        return rule.name
    return "Q" if isinstance(rule, Place) else "x"
