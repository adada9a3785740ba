"""The groups of a GridProblem: each a kind of piece, with a colour if it has one."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from cp_queens.errors import InputError, quoted, suggestion, whole_number
from cp_queens.problems.kinds import BLOCKER, KINDS, PAWN, RESERVED_KINDS, kind_named
from cp_queens.problems.pieces import ONE_WORD, Piece

Number: TypeAlias = int | Literal["any"]

MAX_GROUPS = 16
MAX_PIECES = 64 * 64
ARMY_COLOURS = ("white", "black", "red", "blue", "green", "yellow")
PEACES = ("all", "enemies", "alike", "none")


class PieceGroup(NamedTuple):
    """All the pieces of one kind and colour. `size` says how many there are."""

    piece: Piece
    colour: str = ""
    size: Number = "any"

    @property
    def name(self) -> str:
        return f"{self.colour}:{self.piece.name}" if self.colour else self.piece.name

    @property
    def moves(self) -> Piece:
        """The piece as it moves on the board: black faces the last row, and the others row 0."""
        return self.piece.upside_down() if self.colour == "black" else self.piece

    @property
    def is_blocker(self) -> bool:
        return self.piece.name == BLOCKER.name


def number_of(what: str, value: object) -> Number:
    """Return a user's number of pieces, which is a whole number or "any"."""
    if isinstance(value, str):
        if value.strip().lower() != "any":
            raise InputError(
                f'the number of {what} is a whole number or "any", not {quoted(value)}'
            )
        return "any"
    number = whole_number(value, f"the number of {what}", least=0)
    if number > MAX_PIECES:
        raise InputError(
            f"the number of {what} can be at most {MAX_PIECES:,}, not {quoted(number)}"
        )
    return number


def stated_groups(pieces: Any, queens: object) -> list[PieceGroup]:
    """Return the groups that a GridProblem's `pieces` and `queens` state.

    A key of `pieces` is "KIND", "COLOUR:KIND", a Piece or (colour, Piece).
    """
    if isinstance(pieces, str | Piece) or not isinstance(pieces, Iterable):
        raise InputError(
            f'pieces are given as {{"queen": 5, "knight": "any"}}, not {quoted(pieces)}'
        )
    if isinstance(pieces, Mapping):
        groups = [_group(key, size) for key, size in pieces.items()]
    else:
        groups = [_group(key, "any") for key in pieces]
    if queens is not None:
        groups.append(_group("queen", queens))
    _need_clear_names(groups)
    plain = [group.name for group in groups if not group.colour and not group.is_blocker]
    if plain and any(group.colour for group in groups):
        raise InputError(f"{plain[0]} has no colour; give one to every piece or to none")
    return groups


def _group(key: object, size: object) -> PieceGroup:
    colour, kind = _colour_and_kind(key)
    piece = kind if isinstance(kind, Piece) else kind_named(kind)
    if piece.name.lower() in RESERVED_KINDS and piece != KINDS[piece.name.lower()]:
        raise InputError(f"{piece.name} is a kind that is built in; give your own another name")
    if colour and piece == BLOCKER:
        raise InputError(f"a blocker has no colour; write blocker for {colour}:blocker")
    return PieceGroup(piece, colour.lower(), number_of(f"{piece.name} pieces", size))


def _colour_and_kind(key: object) -> tuple[str, object]:
    if isinstance(key, str) and ":" in key:
        colour, kind = key.split(":", 1)
        colour = colour.strip()
    elif isinstance(key, tuple) and len(key) == 2:
        colour, kind = key
        if colour == "":
            return colour, kind
    else:
        return "", key
    if not (isinstance(colour, str) and ONE_WORD.fullmatch(colour)):
        raise InputError(f"a colour is one word, such as white, not {quoted(colour)}")
    return colour, kind


def _need_clear_names(groups: list[PieceGroup]) -> None:
    """Refuse groups among which a name could mean two things."""
    kinds: dict[str, Piece] = {}
    names = set()
    for group in groups:
        if group.name in names:
            raise InputError(f"the piece {group.name} is given twice")
        names.add(group.name)
        if kinds.setdefault(group.piece.name, group.piece) != group.piece:
            raise InputError(f"two kinds of piece are called {group.piece.name}")
    for group in groups:
        if group.colour in kinds:
            raise InputError(f"{group.colour} is the name of both a colour and a kind of piece")


def with_armies(stated: Sequence[PieceGroup], armies: int | None) -> tuple[PieceGroup, ...]:
    """Return all the groups, in the order of their names, with each kind once for each army."""
    groups = []
    for group in stated:
        if armies and group.colour:
            raise InputError(f"armies come with their colours, so write {group.name} without one")
        if armies and not group.is_blocker:
            groups += [group._replace(colour=colour) for colour in ARMY_COLOURS[:armies]]
        else:
            groups.append(group)
    if not 0 < len(groups) <= MAX_GROUPS:
        raise InputError(f"a problem has 1 to {MAX_GROUPS} groups of pieces, not {len(groups)}")
    return tuple(sorted(groups, key=lambda group: group.name))


def selected(groups: Sequence[PieceGroup], selector: str) -> list[int]:
    """Return the indexes of the groups that a colour, a kind or a group's name stands for."""
    names_of = [list(filter(None, (g.name, g.piece.name, g.colour))) for g in groups]
    wanted = selector.replace(" ", "")
    for spelling in (wanted, wanted.lower()):
        found = [index for index, names in enumerate(names_of) if spelling in names]
        if found:
            return found
    hint = suggestion(wanted, [name for names in names_of for name in names]) or "."
    listed = ", ".join(group.name for group in groups)
    raise InputError(f"no piece here is {quoted(selector)}{hint} The groups are {listed}.")


def is_known_by_name(piece: Piece) -> bool:
    """Whether its name alone says how it moves."""
    try:
        return kind_named(piece.name) == piece
    except InputError:
        return False


# The marks of the groups on a board of text.

CHESS_LETTERS = {"king": "K", "queen": "Q", "rook": "R", "bishop": "B", "knight": "N", "pawn": "P"}
_CHESS_COLOURS = ("", "white", "black")
_SPARE_LETTERS = "ACDEFGHIJLMPSTUVYZ"  # O, W and X are read as empty, a wall and blocked


def is_chess(group: PieceGroup) -> bool:
    """Whether a group is a piece of chess, in a colour of chess or in none."""
    if group.piece.name == PAWN.name and group.piece not in (PAWN, PAWN.wrapped()):
        return False  # a user's own piece of that name
    return group.piece.name in CHESS_LETTERS and group.colour in _CHESS_COLOURS


def letters_of(groups: Sequence[PieceGroup]) -> list[str]:
    """Return the mark of each group: its chess letter, or else a free letter of its name.

    Black is in lower case. This is for a layout that `names_pieces`; other queens are all Q.
    """
    letters = {}
    for group in filter(is_chess, groups):
        letters[group.name] = _in_case_of(group, CHESS_LETTERS[group.piece.name])
    for group in groups:
        if is_chess(group):
            continue
        name = group.piece.name if group.colour in _CHESS_COLOURS else group.name
        spare = [letter for letter in name.upper() + _SPARE_LETTERS if letter in _SPARE_LETTERS]
        marks = [_in_case_of(group, letter) for letter in spare]
        letters[group.name] = next(mark for mark in marks if mark not in letters.values())
    return [letters[group.name] for group in groups]


def _in_case_of(group: PieceGroup, letter: str) -> str:
    return letter.lower() if group.colour == "black" else letter


def legend_of(groups: Sequence[PieceGroup]) -> list[str]:
    """Return a line such as `A = amazon` for each group whose mark is not a chess letter."""
    marked = zip(letters_of(groups), groups, strict=True)
    return [f"{letter} = {group.name}" for letter, group in marked if not is_chess(group)]
