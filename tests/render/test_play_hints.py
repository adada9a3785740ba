"""The hints of the page to play on, held against the board that the player sees."""

import random
from collections import Counter
from functools import cache
from itertools import product

import pytest
import test_play_page
from star_player import LivePlayer, touch

from cp_queens import generate, hint, solve
from cp_queens.problems.rules import Block, Place, Region

pytestmark = pytest.mark.slow
browser = test_play_page.browser
visit = test_play_page.visit

PUZZLES = [
    ("regions", 10, {"stars": 2, "seed": 5}),
    ("regions", 10, {"stars": 2, "seed": 6}),
    ("regions", 10, {"stars": 2, "seed": 0, "difficulty": "hard"}),
    ("regions", 9, {"stars": 2, "seed": 5, "difficulty": "medium"}),  # with bands
    ("regions", 12, {"stars": 3, "seed": 0}),
    ("regions", 9, {"seed": 1, "difficulty": "medium"}),
    ("regions", 9, {"seed": 2, "difficulty": "hard"}),
    ("regions", 8, {"seed": 0, "difficulty": "hard"}),
    ("regions", 8, {"seed": 3, "variant": "classic"}),
    ("blocked", 9, {"seed": 1, "blocked": 25}),  # with several solutions
]

# It uses the page as a player does, and reports each hint with the board that was then on show.
PLAY = """([first, later]) => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const squareOf = (cell) => cell.dataset.square.split(",").map(Number);
  const squares = (selector) => all(selector).map(squareOf);
  const press = (id) => document.getElementById(id).click();
  const words = () => document.getElementById("message").textContent;
  const mark = ([row, column, key]) => {
    const cell = document.querySelector(`[data-square="${row},${column}"]`);
    if (!["", "dot"].includes(cell.dataset.shape)) return;
    cell.focus();
    cell.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  };
  Element.prototype.scrollIntoView = () => {}; // it would lay the page out for every hint
  press("clear");
  first.forEach(mark);
  const hints = [];
  while (!words().startsWith("Solved") && hints.length < 300) {
    press("hint");
    hints.push({
      words: words(),
      queens: squares('[data-shape="queen"]'),
      crosses: squares('[data-shape="cross"]'),
      place: squares('[data-preview="queen"]'),
      block: squares('[data-preview="cross"]'),
    });
    press("hint");
    (later[hints.length] ?? []).forEach(mark);
  }
  return hints;
}"""


@cache
def puzzle(number):
    kind, n, options = PUZZLES[number]
    problem = generate(kind, n, **options).problem
    boards = solve(problem, engine="cp")
    return problem, [set(getattr(board, "pieces", None) or enumerate(board)) for board in boards]


def check_game(page, number, first, later=()):
    """Plays to the end, and returns the rule of each hint."""
    problem, solutions = puzzle(number)
    n, stars = problem.n, getattr(problem, "stars", 1)

    def given(kind):
        return {(rule.row, rule.column) for rule in problem.constraints if isinstance(rule, kind)}

    def attacks(a, b):
        on_a_diagonal = abs(a[0] - b[0]) == abs(a[1] - b[1])
        return on_a_diagonal if problem.variant == "classic" else touch(a, b)

    regions = {rule.name: rule.members for rule in problem.constraints if isinstance(rule, Region)}
    rules = []
    for shown in page.evaluate(PLAY, [first, list(later)]):
        words = shown.pop("words")
        board = {name: set(map(tuple, squares)) for name, squares in shown.items()}
        queens, crosses = board["queens"] | given(Place), board["crosses"] | given(Block)
        agreeing = [each for each in solutions if each >= queens and each.isdisjoint(crosses)]
        if "with your marks" in words:  # past the last deduction
            assert len(solutions) > 1
            ((row, column),) = board["place"]
            with_it = [each for each in agreeing if (row, column) in each]
            is_forced = with_it == agreeing
            assert with_it and words.endswith(f"on {row},{column}.")
            assert words.startswith("Every solution" if is_forced else f"{len(agreeing)} solutions")
            continue
        action = "place" if board["place"] else "block"
        player = LivePlayer(n, stars, regions, queens, crosses, attacks)
        rules.append(player.check(words, action, board[action]))
        assert all(each >= board["place"] and each.isdisjoint(board["block"]) for each in agreeing)
    assert test_play_page.said(page).startswith("Solved")
    return rules


def test_every_number_and_square_in_the_hints_of_100_games(visit):
    dice, rules = random.Random(1), Counter()
    for number in range(len(PUZZLES)):
        problem, solutions = puzzle(number)
        page = visit(problem)
        for _ in range(10):
            solution = dice.choice(solutions)
            empty = sorted(set(product(range(problem.n), repeat=2)) - solution)
            right = [(*square, "q") for square in dice.sample(sorted(solution), 4)]
            right += [(*square, "x") for square in dice.sample(empty, 6)]
            first = right[: dice.randint(1, 2)] + right[4 : dice.randint(4, 7)]
            # With several solutions, a hint may lead away from the one that the marks are from.
            later = [dice.sample(right, dice.random() < 0.1) for _ in range(40)]
            rules.update(check_game(page, number, first, later if len(solutions) == 1 else ()))
    assert len(rules) == 7 and min(rules.values()) >= 20, rules


@pytest.mark.parametrize(("number", "stars"), [(0, [(0, 6), (9, 7)]), (1, [(4, 2)])])
def test_games_in_which_hints_of_the_empty_board_would_be_false(visit, number, stars):
    page = visit(puzzle(number)[0])
    assert check_game(page, number, [(*square, "q") for square in stars])


@pytest.mark.parametrize("number", range(len(PUZZLES)))
def test_from_the_empty_board_the_words_are_those_of_the_command(visit, number):
    """The page's dots do the steps of the rule "queen", so last squares come in another order."""
    problem, _ = puzzle(number)
    steps = hint(problem, all=True).steps
    expected = [step.reason for step in steps if step.rule not in ("queen", "last-square")]
    heard = [shown["words"] for shown in visit(problem).evaluate(PLAY, [[], []])]
    heard = [words.replace("argument at hand", "argument here") for words in heard]
    assert [words for words in heard if " left in " not in words][: len(expected)] == expected
