"""An unknown name gets advice, and the advice works."""

import shlex

import pytest


@pytest.mark.parametrize(
    ("board", "wrong", "advice", "right"),
    [
        ("3 --piece knight", "knights", 'pieces("knight")', None),
        ("3 --piece knight", "knight", 'pieces("knight")', None),
        ("3 --piece empress", "empresses", 'pieces("empress")', None),
        ("3 --piece BN", "BNs", 'pieces("BN")', None),
        ("3 --armies 2", "pieces(white)", 'pieces("white")', None),
        ("4", "queens[0]", "q[0]", None),
        ("4", "len(lines(rook))", '"rook"', 'len(lines("rook"))'),
    ],
)
def test_the_advice_works(cli, board, wrong, advice, right):
    command = ["optimize", *shlex.split(board), "--engine", "cp", "--maximize"]
    refused = cli(*command, wrong)
    assert refused.code == 2
    assert advice in refused.err.splitlines()[0]
    assert cli(*command, right or advice).code == 0


def test_pieces_that_are_not_on_the_board_must_be_added_first(cli):
    refused = cli("optimize", 4, "--maximize", "knights")
    assert '--piece knight, and pieces("knight")' in refused.err
