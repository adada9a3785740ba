"""Our own problem file: its keys, its versions, and its reader."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from cp_queens.errors import InputError, one_of, quoted, shorten, whole_number
from cp_queens.expressions.migration import with_rows_from_the_top
from cp_queens.formats.board_setup import CHOICES, Setup
from cp_queens.formats.own.toml_text import LineFinder, parse_toml
from cp_queens.formats.reading import Reading, Request, field_names, region_rules
from cp_queens.formats.text import errors_at
from cp_queens.problems.board import Square, board_size, named_square
from cp_queens.problems.formula import Formula, checked_data
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.groups import PEACES, stated_groups
from cp_queens.problems.pieces import VARIANTS, Piece
from cp_queens.problems.problem import AnyProblem, with_objective
from cp_queens.problems.rules import Block, ExcludedDiagonal, Place, Rule, placed

FORMAT_VERSION = 4

LISTS = {  # the keys that list rules, and the type of each one's rules
    "place": Place,
    "block": Block,
    "exclude_diagonals": ExcludedDiagonal,
    "constraints": Formula,
}
_FIRST_KEYS = ("version", "n", "variant", *LISTS, "regions", "minimize", "maximize", "data")
VERSION_OF_KEY = {  # the first version of the format that has each key
    **dict.fromkeys(_FIRST_KEYS, 1),
    "rows": 2,
    "columns": 2,
    **{name: choice.version for name, choice in CHOICES.items()},
}
KINDS_OF_VERSION_4 = ("counter", "pawn")  # with directed pieces, they are all that it adds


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
        self._fields = dict(zip(field_names(keys, VERSION_OF_KEY), table.values(), strict=True))
        self._migrated_lines: list[str] = []  # those that had a negative row
        self._mirrored_pieces: list[str] = []

    def read(self, options: Setup) -> Reading:
        problem = self._empty_board(options)
        self._refuse_keys_under_data()
        rules = list(self._rules(problem))
        problem = self._with_objective(problem).require(*rules)
        names_pieces = "pieces" in self._fields or "armies" in self._fields
        remarks = self._remarks(problem)
        return Reading(
            problem, "a problem file", remarks, names_pieces=names_pieces, is_migrated=bool(remarks)
        )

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
        for key, version in VERSION_OF_KEY.items():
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
        if kind.strip().lower() in KINDS_OF_VERSION_4:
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
        """Refuse a key written after [data], which would become data and be ignored without a word.

        Data may have the name of a key that came after version 1, if an expression uses it or if
        the file is older than that key.
        """
        fields = self._fields
        expressions = str([fields.get(key) for key in ("constraints", "minimize", "maximize")])
        file_version = max(fields.get("version", 1), *(VERSION_OF_KEY[key] for key in fields))
        for name in fields.get("data", {}):
            newest = 1 if name in expressions else file_version
            keys = [key for key, version in VERSION_OF_KEY.items() if version <= newest]
            if name.lower().removesuffix("s") in (key.removesuffix("s") for key in keys):
                line = self._lines.of_key(name)
                raise InputError(f"{line}: {name} is under [data]; move it above, or rename it")

    def _rules(self, problem: AnyProblem) -> Iterator[Rule]:
        """Yield the rules in the order of the file, each with its line as its origin."""
        for key in self._fields:
            if key in LISTS:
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
    """Refuse a file of a later version, before it can be refused for its unknown keys."""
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
