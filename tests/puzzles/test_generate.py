from collections import Counter
from hashlib import sha256
from itertools import combinations, product

import pytest
from helpers import ATTACKS, brute_force, is_connected
from svg_reading import queens_in, words_in

from cp_queens import DisagreementError, IncompleteError, Observer, generate, hint, load
from cp_queens.puzzles import making
from cp_queens.puzzles.deductions import WorkedOut

DIFFICULTIES = ("easy", "medium", "hard")


def squares_of(problem):
    return tuple((rule.row, rule.column) for rule in problem.constraints)


def solutions_by_brute_force(problem):
    name = {square: region.name for region in problem.constraints for square in region.members}
    assert len(name) == problem.n**2
    boards = brute_force(problem.n, problem.variant)
    return [q for q in boards if len({name[square] for square in enumerate(q)}) == problem.n]


@pytest.mark.slow
@pytest.mark.parametrize("n", [6, 7, 8])
def test_fifty_seeds_have_one_solution(n):
    for seed in range(50):
        # The few that are asked for by difficulty cost as much as all the others.
        difficulty = DIFFICULTIES[seed % 3] if seed < 6 else None
        made = generate("regions", n, difficulty=difficulty, seed=seed)
        regions = [region.members for region in made.problem.constraints]
        assert len(solutions_by_brute_force(made.problem)) == 1
        assert len(regions) == n and all(map(is_connected, regions))
        assert made.difficulties == ["easy"] or min(map(len, regions)) > 1
        if difficulty:
            found = hint(made.problem, all=True)
            assert found.difficulty == made.difficulties[0] == difficulty
            assert "search" not in {step.rule for step in found.steps}


@pytest.mark.parametrize(
    ("n", "difficulty", "variant"), [(4, "medium", None), (5, "hard", None), (7, None, "classic")]
)
def test_the_smallest_puzzles_and_another_variant(n, difficulty, variant):
    problem = generate("regions", n, difficulty=difficulty, variant=variant, seed=0).problem
    assert problem.variant == (variant or "no-touch")
    assert len(solutions_by_brute_force(problem)) == 1


def test_the_engines_catch_a_second_solution(monkeypatch):
    class EachRowIsARegion:
        def __init__(self, grid, *_, **__):
            self.regions = [row.squares for row in grid.rows]

        def fill(self, check):
            return True

    monkeypatch.setattr(making, "Growth", EachRowIsARegion)
    monkeypatch.setattr(making, "work_out", lambda *_: WorkedOut(["queen"], 0))
    with pytest.raises(DisagreementError, match="should have the one solution"):
        generate("regions", 8, seed=0)


@pytest.mark.parametrize(
    ("arguments", "digest"),
    [
        ("regions 8 --difficulty hard", "28d1ebb56143"),
        ("regions 7 --difficulty easy", "28829f079bfc"),
        ("blocked 12 --blocked 50", "1c612d5f8ad0"),
        ("blocked 12 --blocked 125", "7f864f89eb03"),
        ("completion 20 --placed 14", "a1ece20c89c4"),
    ],
)
def test_a_seed_keeps_its_problem(cli, arguments, digest):
    """People publish seeds. A digest shows only that a problem has stayed the same."""
    grid = cli("generate", *arguments.split(), "--seed", 1, "--format", "grid").out
    assert sha256(grid.encode()).hexdigest()[:12] == digest


def test_a_fresh_seed_is_reported_and_makes_the_file_again(cli):
    ran = cli("generate", "blocked", 9, "--blocked", 30, "--variant", "semi")
    command = ran.out.splitlines()[0].split()[2:]
    assert f"seed {command[-1]}," in ran.err
    assert cli(*command).out == ran.out
    assert generate("blocked", 9, blocked=30).problem != generate("blocked", 9, blocked=30).problem


def assert_as_likely(drawn, chances):
    """Pearson's test, at five standard deviations."""
    seen, cells = Counter(drawn), len(chances) - 1
    assert set(seen) <= set(chances)
    expected = {outcome: len(drawn) * chance for outcome, chance in chances.items()}
    assert sum((seen[o] - e) ** 2 / e for o, e in expected.items()) < cells + 5 * (2 * cells) ** 0.5


@pytest.mark.parametrize(("n", "blocked"), [(3, 3), (3, 5), (3, 6), (4, 11)])
def test_blocked_squares_are_uniform(n, blocked):
    board = list(product(range(n), repeat=2))
    allowed = [
        squares
        for squares in combinations(board, blocked)
        if all(len(set(axis)) == n for axis in zip(*set(board) - set(squares), strict=True))
    ]
    made = generate("blocked", n, blocked=blocked, seed=0, count=1500)
    assert_as_likely([*map(squares_of, made.problems)], dict.fromkeys(allowed, 1 / len(allowed)))


@pytest.mark.parametrize(("n", "blocked"), [(1, 0), (56, 56 * 55), (56, 56 * 53), (1000, 2000)])
def test_every_line_keeps_a_square(n, blocked):
    squares = squares_of(generate("blocked", n, blocked=blocked, seed=0).problem)
    assert len(set(squares)) == blocked
    assert all(k < n for axis in zip(*squares, strict=True) for k in Counter(axis).values())


def clash(a, b, n, variant="classic"):
    (r, c), (s, d) = sorted([a, b])
    return r == s or c == d or ATTACKS[variant](s - r, d - c, n)


def test_each_queen_is_uniform_among_the_free_squares():
    board, chances = list(product(range(4), repeat=2)), Counter()
    for first in board:
        free = [square for square in board if not clash(first, square, 4)]
        for second in free:
            chances[tuple(sorted([first, second]))] += 1 / 16 / len(free)
    made = generate("completion", 4, placed=2, seed=0, count=2000)
    assert_as_likely([*map(squares_of, made.problems)], chances)


@pytest.mark.parametrize(
    ("n", "placed", "variant"),
    [(8, 8, "classic"), (10_000, 200, "classic"), *((13, 8, variant) for variant in ATTACKS)],
)
def test_placed_queens_are_at_peace(n, placed, variant):
    queens = squares_of(generate("completion", n, placed=placed, variant=variant, seed=0).problem)
    assert len(queens) == placed
    assert not any(clash(a, b, n, variant) for a, b in combinations(queens, 2))


@pytest.mark.parametrize("format", ["toml", "grid"])
@pytest.mark.parametrize(
    ("kind", "options"),
    [("regions", {}), ("blocked", {"blocked": 28}), ("completion", {"placed": 3})],
)
def test_a_folder_loads_as_the_same_problems(cli, tmp_path, format, kind, options):
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    folder = tmp_path / "new" / "v1.5"
    ran = cli(
        "generate", kind, 6, *flags, "--seed", 9, "--count", 2, "--format", format, "-o", folder
    )
    assert (ran.code, ran.out) == (0, "")
    expected = [generate(kind, 6, seed=seed, **options).problem for seed in (9, 10)]
    assert [load(path) for path in sorted(folder.iterdir())] == expected


def test_a_sheet_is_blank(cli):
    sheet = cli("generate", "regions", 6, "--count", 4, "--seed", 7, "--format", "svg").out
    assert queens_in(sheet) == [[]] * 4
    assert "Seed 10, " in words_in(sheet)
    assert sheet == generate("regions", 6, count=4, seed=7)._repr_svg_()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("region 8", "did you mean regions"),
        ("regions 3", "start at n = 4"),
        ("regions 4 --difficulty hard", "start at n = 5"),
        ("regions 15", "up to n = 14"),
        ("regions 8 --difficulty evil", "easy, medium, hard"),
        ("regions 8 --placed 3", "--placed is for generate completion"),
        ("regions 8 --count 2", "give -o a folder"),
        ("regions 8 --count 0", "at least 1"),
        ("regions 8 --count 401 --format svg", "room for 400"),
        ("regions 8 --variant classic --format grid", "no place for the variant"),
        ("blocked 8", "needs --blocked"),
        ("blocked 8 --blocked 57", "at most 56"),
        ("completion 8 --placed 9", "at most 8"),
        ("completion 8 --placed 2 --seed -1", "seed"),
    ],
)
def test_what_cannot_be_made_is_refused(cli, arguments, words):
    ran = cli("generate", *arguments.split())
    assert (ran.code, ran.out) == (2, "")
    assert words in ran.err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [("completion 3 --placed 3", "Gave up"), ("regions 14 --time-limit 0", "partial")],
)
def test_making_nothing_leaves_an_older_file(cli, file, arguments, words):
    path = file("older", "a.toml")
    ran = cli("generate", *arguments.split(), "-o", path)
    assert (ran.code, path.read_text()) == (3, "older")
    assert words in ran.err
    assert list(path.parent.iterdir()) == [path]


def test_a_stop_keeps_the_finished_problems():
    class Impatient(Observer):
        checks = 0

        def should_stop(self):
            self.checks += 1
            return self.checks > 3

    made = generate("blocked", 8, blocked=5, seed=0, count=9, observer=Impatient())
    assert made.status == "interrupted"
    assert made.problems == generate("blocked", 8, blocked=5, seed=0, count=3).problems
    assert "partial" in made._repr_svg_()
    with pytest.raises(IncompleteError):
        _ = generate("regions", 8, time_limit=0).problem
