import pytest
from helpers import (
    SORTING_ENGINES,
    brute_force,
    classes,
    is_classic_solution,
    listed,
    python_value,
)

from cp_queens import InputError, Problem, optimize, q
from cp_queens.search.run.run import Run

DRIFT = "sum(abs(q[r] - r) for r in range(n))"


@pytest.mark.slow
@pytest.mark.parametrize("engine", SORTING_ENGINES)
@pytest.mark.parametrize(
    ("sense", "text", "value", "boards"),
    [
        ("--minimize", DRIFT, 20, 42),
        ("--maximize", DRIFT, 28, 2),
        ("--maximize", "sum(r * q[r] for r in range(n))", 110, 10),
    ],
)
def test_known_optima(cli, engine, sense, text, value, boards):
    command = ["optimize", 8, sense, text, "--engine", engine, "--format", "json", "--cross-check"]
    answer = cli(*command, "--all").json
    expected = [list(board) for board in brute_force(8) if python_value(text, board) == value]
    assert (answer["status"], answer["objective"], answer["bound"]) == ("complete", value, value)
    assert (answer["count"], answer["solutions"]) == (boards, expected)
    assert cli(*command).json["solutions"] == expected[:1]


@pytest.mark.parametrize("engine", ["auto", "cp"])
@pytest.mark.parametrize("most", [6, 2, 0, -1])
def test_a_rule_that_cpsat_cannot_see(engine, most):
    result = optimize(
        Problem(8).require(lambda b: b[0] <= most),
        maximize=q[0] * 8 + q[1],
        all=True,
        engine=engine,
    )
    allowed = [b for b in brute_force(8) if b[0] <= most]
    assert result.status == "complete"
    assert [b.columns for b in result.boards] == [b for b in allowed if b[:2] == max(allowed)[:2]]


@pytest.mark.parametrize(
    "text", ["sum((7 * r + 3 * q[r] ** 2) % 11 for r in range(n))", "q[0] + q[1] // q[2]"]
)
def test_the_linear_relaxation_loses_no_best_board(text):
    values = {
        board: python_value(text, board) for board in listed(11, engine="backtrack") if board[3]
    }
    best = min(value for value in values.values() if value is not None)
    result = optimize(Problem(11).require(lambda b: b[3]), minimize=text, all=True, engine="cp")
    assert result.objective == best
    assert [board.columns for board in result.boards] == [b for b in values if values[b] == best]


def test_objectives_beyond_floating_point():
    assert optimize(8, maximize="2**58 + q[0]", engine="cp").objective == 2**58 + 7


@pytest.mark.parametrize("engine", ["auto", "cp", "backtrack", "counters"])
def test_a_timeout_gives_the_best_so_far_and_does_not_call_it_optimal(cli, monkeypatch, engine):
    def run_out_of_time(_, text):
        if text.startswith("Found"):
            monkeypatch.setattr(Run, "seconds", 1000.0)

    monkeypatch.setattr("cp_queens.cli.console.ConsoleObserver.remark", run_out_of_time)
    n, options = 13 if engine == "counters" else 20, ["--time-limit", 1000, "--format", "json"]
    text = "sum(q[r] * q[r - 1] * q[r - 2] for r in range(n))"  # no engine has a good bound for it
    ran = cli("optimize", n, "--minimize", text, "--engine", engine, *options)
    (board,) = ran.json["solutions"]
    assert (ran.code, ran.json["status"]) == (3, "timeout")
    assert is_classic_solution(board)
    assert 0 <= ran.json["bound"] < ran.json["objective"] == python_value(text, board)
    assert "so far" in ran.err
    assert "optim" not in ran.err


def test_the_objective_is_a_public_part_of_a_problem():
    problem = Problem(6).maximize(q[0] + 1)
    assert (Problem(6).objective, problem.objective.sense) == (None, "maximize")
    assert str(problem.objective) == "q[0] + 1"
    assert problem == Problem(6).minimize("q[1]").maximize("q[0] + 1") != Problem(6)
    assert optimize(problem.block(0, 4)).objective == 4


@pytest.mark.parametrize("engine", ["cp", "backtrack"])
@pytest.mark.parametrize("text", [DRIFT, "q[0] % 2"])
def test_one_best_board_of_each_class(engine, text):
    least = min(python_value(text, board) for board in brute_force(8))
    best = [board for board in brute_force(8) if python_value(text, board) == least]
    result = optimize(8, minimize=text, all=True, unique=True, engine=engine)
    assert [board.columns for board in result.boards] == classes(best)


def test_the_objective_comes_from_the_file_unless_overridden(cli, file):
    path = file('n = 6\nmaximize = "q[0]"', "p.toml")
    assert cli("optimize", path, "--format", "json").json["objective"] == 4
    assert cli("optimize", path, "--minimize", "q[0]", "--format", "json").json["objective"] == 1


@pytest.mark.parametrize(
    "options", [{}, {"minimize": "q[0]", "maximize": "q[0]"}, {"minimize": len}]
)
def test_it_needs_one_objective(options):
    with pytest.raises(InputError):
        optimize(8, **options)


@pytest.mark.parametrize("engine", ["auto", "backtrack", "cp", "sat"])
@pytest.mark.parametrize(
    "squares",
    [
        ["--place", "0,0", "--place", "1,1"],
        ["--place", "0,0", "--place", "0,1"],
        ["--place", "0,0", "--block", "0,0"],
        [word for column in range(12) for word in ("--block", f"3,{column}")],
    ],
)
def test_squares_that_plainly_leave_no_board_have_no_optimum(cli, engine, squares):
    ran = cli(
        "optimize", 12, *squares, "--minimize", "q[2]", "--engine", engine, "--format", "json"
    )
    assert (ran.code, ran.json["status"], ran.json["objective"]) == (0, "complete", None)
