"""The kinds of piece that have a name, and Betza's notation for all the others."""

import re

from cp_queens.errors import InputError, quoted, suggestion
from cp_queens.problems.pieces import KING, QUEEN, ROOK, Piece, Ride, rides_of

_LEAP_OF_LETTER = {
    "W": (0, 1),  # wazir
    "F": (1, 1),  # ferz
    "D": (0, 2),  # dabbaba
    "N": (1, 2),  # knight
    "A": (2, 2),  # alfil
    "H": (0, 3),  # threeleaper
    "C": (1, 3),  # camel
    "L": (1, 3),  # camel, as Betza first wrote it
    "Z": (2, 3),  # zebra
    "J": (2, 3),  # zebra, likewise
    "G": (3, 3),  # tripper
}
_LEAPS_OF_CHESS_LETTER = {"R": "W", "B": "F", "Q": "WF", "K": "WF"}
_CHESS_RIDERS = "RBQ"
_MOVE = re.compile(
    rf"(?:(?P<leaper>[{''.join(_LEAP_OF_LETTER)}K])(?P<again>(?P=leaper))?"
    rf"|(?P<rider>[{_CHESS_RIDERS}]))"
    r"(?P<steps>0|[1-9][0-9]?)?"
)


def from_betza(notation: str, name: str) -> Piece:
    """Return the piece that Betza's notation describes.

    Each move is a letter for a leap. It rides if the letter is doubled, or is that of a chess piece
    that rides, or is followed by the most steps that it may take, where 0 is any number.
    """
    rides: list[Ride] = []
    leaps = []
    position = 0
    while position < len(notation):
        move = _MOVE.match(notation, position)
        if move is None:
            letters = ", ".join([*_LEAP_OF_LETTER, *_LEAPS_OF_CHESS_LETTER])
            raise InputError(
                f"{quoted(notation)} is not Betza's notation, at {quoted(notation[position:])}: "
                f"write {letters}, each doubled to ride, or with a number of steps"
            )
        position = move.end()
        letter = move["leaper"] or move["rider"]
        for each in _LEAPS_OF_CHESS_LETTER.get(letter, letter):
            if move["rider"] or move["again"] or move["steps"]:
                limit = int(move["steps"] or 0) or None
                rides += rides_of(_LEAP_OF_LETTER[each], limit)
            else:
                leaps.append(_LEAP_OF_LETTER[each])
    return Piece(name, rides, leaps)


BLOCKER = Piece("blocker")
PAWN = Piece("pawn", leaps=[(-1, -1), (-1, 1)], directed=True)

KINDS = {
    "king": KING,
    "queen": QUEEN,
    "rook": ROOK,
    "bishop": from_betza("B", "bishop"),
    "knight": from_betza("N", "knight"),
    "pawn": PAWN,
    "amazon": from_betza("QN", "amazon"),
    "empress": from_betza("RN", "empress"),
    "princess": from_betza("BN", "princess"),
    "nightrider": from_betza("NN", "nightrider"),
    "camel": from_betza("C", "camel"),
    "counter": Piece("counter"),
    "blocker": BLOCKER,
}

# This list never grows. A user's own piece hides any newer kind, so a new one breaks no problem.
RESERVED_KINDS = (
    *("king", "queen", "rook", "bishop", "knight", "amazon", "empress", "princess"),
    *("nightrider", "camel", "blocker"),
)


def kind_named(kind: object) -> Piece:
    """Return the piece that a name or Betza's notation stands for."""
    name = kind.strip() if isinstance(kind, str) else ""
    if name.lower() in KINDS:
        return KINDS[name.lower()]
    if re.fullmatch(r"[A-Z][A-Z0-9]{0,39}", name):
        return from_betza(name, name)
    raise InputError(
        f"unknown kind of piece {quoted(kind)}{suggestion(name, KINDS) or '.'} Choose from "
        f"{', '.join(KINDS)}, or write Betza's notation in capitals, such as BN."
    )
