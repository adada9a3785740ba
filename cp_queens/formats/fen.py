"""Reads Forsyth-Edwards Notation (FEN), in which a number stands for so many empty squares."""

import re

from cp_queens.errors import InputError

CHESS_MARKS = frozenset("kqrbnpKQRBNP")
_QUEENS = frozenset("Qq")
_FEN = re.compile(
    r"""(?:\[FEN\s+)?"?                                     # as a tag of PGN
    (?P<ranks>[0-9.A-Za-z]++(?:/[0-9.A-Za-z]++)*+)
    (?:\s+[wb](?:\s+[-\w]+){0,4}                            # the side to move, and so on
       (?:\s*+[A-Za-z](?:"[^"]*"|[^;"/])*+(?:;|$))*         # the operations of EPD
    )?"?\]?""",
    re.VERBOSE,
)


def fen_ranks(text: str, letters: frozenset[str] = CHESS_MARKS) -> list[str]:
    """Return the ranks of a line of FEN or EPD from the top, with a dot for each empty square.

    There are none if the line has another form, or a letter that is not among `letters`.
    """
    fen = _FEN.fullmatch(text)
    if fen is None or re.search("[0-9]{3}", fen["ranks"]):
        return []
    if not letters.issuperset(re.findall("[A-Za-z]", fen["ranks"])):
        return []
    return re.sub("[0-9]+", lambda run: "." * int(run[0]), fen["ranks"]).split("/")


def is_plainly_fen(ranks: list[str], pieces: frozenset[str] = _QUEENS) -> bool:
    """Tell whether ranks can be nothing else, such as a date or a word.

    There must be several, with one of the pieces on them, or they must make an empty square board.
    """
    if len(ranks) < 2:
        return False
    return not pieces.isdisjoint("".join(ranks)) or set(ranks) == {"." * len(ranks)}


def need_only_queens(line: int, ranks: list[str]) -> None:
    if piece := re.search("[^.Qq]", "".join(ranks)):
        raise InputError(f"line {line}: this FEN has a piece that is not a queen, {piece[0]}")


def need_even_ranks(line: int, ranks: list[str]) -> None:
    if len({len(rank) for rank in ranks}) > 1:
        raise InputError(f"line {line}: the ranks of this FEN are not all of one length")
