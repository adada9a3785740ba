import random
from dataclasses import replace

import pytest
from differential import comparison
from differential.cases import Predicate, Rule
from differential.comparison import Trial
from differential.generator import random_oracle
from differential.oracle import Oracle
from helpers import is_classic_solution

from cp_queens import Problem, explain
from cp_queens.search.conflict import ConflictSearch
from cp_queens.search.run.run import Stopped

THREE = ["--place", "0,0", "--place", "1,2", "--place", "7,3"]


def test_two_queens_that_do_not_attack_each_other_can_conflict(cli):
    answer = cli("explain", 8, *THREE, "--format", "json").json
    assert (answer["status"], answer["satisfiable"], answer["minimal"]) == ("complete", False, True)
    assert answer["conflict"] == ["place 0,0", "place 1,2"]
    assert len(answer["repair"]) == 1
    assert is_classic_solution(answer["board"])
    assert "0 |[Q] .  ." in cli("explain", 8, *THREE).out


@pytest.mark.slow
@pytest.mark.parametrize("predicate", [None, Predicate(1000)])  # no one model can hold Python
@pytest.mark.parametrize("seed", range(60))
def test_problems_that_need_several_repairs(seed, predicate):
    case = random_oracle(seed).case
    chance = random.Random(seed)
    placed = [Rule("place", square) for square in chance.choices(case.board.squares, k=4)]
    oracle = Oracle(replace(case, rules=(*case.rules, *placed), predicate=predicate))
    if not oracle.knows_every_arrangement:
        pytest.skip("the board is too large")
    assert Trial(oracle, seed).run(comparison.explain, "auto")


@pytest.mark.parametrize("arguments", [[3, "--place", "0,0"], [8, "--variant", "toroidal"]])
def test_when_the_rules_alone_have_no_solution(cli, arguments):
    answer = cli("explain", *arguments, "--format", "json").json
    assert (answer["satisfiable"], answer["conflict"], answer["repair"]) == (False, [], None)
    assert "rules alone" in cli("explain", *arguments).out


def test_members_are_in_the_users_own_words(cli, file):
    path = file(
        'n = 8\nplace = [\n "a8",\n [5, 6],\n]\nconstraints = [\n "q[1] < 9",\n "q[0]>0",\n]',
        "p.toml",
    )
    text = cli("explain", path).out
    assert "place a8  (line 3)\n  q[0]>0  (line 8)" in text


def test_python_is_a_member():
    def starts_even(columns):
        return columns[0] % 2 == 0

    found = explain(Problem(8).require(starts_even, lambda q: False).place(0, 1))
    assert found.conflict[0].startswith(("starts_even", "lambda at test_explain.py"))
    assert len(found.repair) == 2


@pytest.mark.parametrize(
    "rules", [["q[14] == q[15] + 1"], ["q[14] < q[15]", "q[15] < q[9]", "q[9] < q[14]"]]
)
def test_rules_that_contradict_each_other_are_not_searched_for(rules):
    found = explain(Problem(30).require(*rules, "q[0] > 2"), time_limit=60)
    assert (found.status, found.conflict) == ("complete", rules)
    assert found.stats.nodes < 100_000


def test_a_huge_board():
    found = explain(Problem(5000).place(0, 0).place(9, 9).place(20, 20).block(5, 7))
    assert len(found.conflict) == len(found.repair) == 2
    assert is_classic_solution(found.board.columns)


def test_a_time_limit_keeps_the_conflict_so_far(cli, monkeypatch):
    solve, calls = ConflictSearch.solve, iter(range(100))

    def run_out_of_time(self, rules):
        if next(calls) == 3:
            raise Stopped("timeout")
        return solve(self, rules)

    monkeypatch.setattr(ConflictSearch, "solve", run_out_of_time)
    ran = cli("explain", 8, *THREE)
    assert ran.code == 3
    assert "may not be minimal, has 3" in ran.out
    assert explain(Problem(30, variant="toroidal"), time_limit=0.1).satisfiable is None


def test_a_clash_is_reported_on_a_board_that_no_engine_takes(cli):
    squares = ["--place", "0,0", "--place", "1,2", "--place", "500,77"]
    ran = cli("explain", 1001, "--variant", "amazon", *squares, "--format", "json")
    assert (ran.json["satisfiable"], ran.json["conflict"]) == (False, ["place 0,0", "place 1,2"])
    assert (ran.code, ran.json["minimal"], ran.json["repair"]) == (3, False, None)
