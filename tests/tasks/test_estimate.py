import math
import re

import pytest
from differential.generator import random_oracle
from published import CLASSES, QUEENS, VARIANTS
from published_grids import INDEPENDENT_SETS

from cp_queens import GridProblem, IncompleteError, InputError, Problem, count, estimate
from cp_queens.search.chance.estimating import PRECISE

QUEENS_27 = 234_907_967_154_122_528  # A000170


def holds(found, truth):
    return found.log10 is not None and (
        found.log10_interval[0] <= math.log10(truth) <= found.log10_interval[1]
    )


def known(name):
    """Each is too large for the particles that the tests give it."""
    if name == "classic":
        return Problem(18), QUEENS[18]
    if name == "toroidal":
        return Problem(17, variant=name), VARIANTS[name][17]
    if name == "grid":
        return GridProblem(8, queens=5, dominate=True), INDEPENDENT_SETS[8]
    problem, boards = Problem(11), [()]
    for row in range(11):
        boards = [
            (*q, column)
            for q in boards
            for column in range(11)
            if all(abs(column - c) not in (0, row - r) for r, c in enumerate(q))
        ]
    if name == "sum":
        return problem.require("sum(q[:5]) == 20"), sum(sum(q[:5]) == 20 for q in boards)
    blocked = {(r, c) for r in range(11) for c in range(11) if (r * r + 3 * c) % 13 == 0}
    for square in blocked:
        problem = problem.block(*square)
    return problem, sum(blocked.isdisjoint(enumerate(q)) for q in boards)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["classic", "blocked", "toroidal", "sum", "grid"])
def test_the_interval_holds_the_truth_nine_times_in_ten(name):
    problem, truth = known(name)
    found = [estimate(problem, particles=200, seed=seed, jobs=1) for seed in range(200)]
    assert not any(each.exact for each in found)
    assert sum(holds(each, truth) for each in found) >= 180
    assert sum(holds(each, 2 * truth) for each in found) < 100  # so it is not merely wide


@pytest.mark.slow
def test_27_queens_are_within_two_percent():
    found = estimate(27, seed=1)
    assert (found.status, found.trusted) == ("estimated", True)
    assert 10**found.log10 == pytest.approx(QUEENS_27, rel=0.02)


@pytest.mark.slow
def test_100_queens_have_an_interval_within_ten_percent():
    found = estimate(100, seed=1)
    assert found.trusted
    assert found.log10_interval[1] - found.log10 < math.log10(1.1)


def test_rooks_are_estimated_far_beyond_a_float():
    found = estimate(Problem(180, variant="rooks"), particles=2, seed=1)
    assert found.log10 == pytest.approx(math.lgamma(181) / math.log(10))
    assert str(found).startswith("about 2.01e329 (")


def test_classes():
    found = estimate(14, unique=True, particles=500, seed=1)
    assert 10**found.log10 == pytest.approx(CLASSES[14], rel=0.15)


def agrees(problem, truth):
    """With room for every partial board it is exact; with little, it is still near."""
    found = estimate(problem, seed=1)
    if not truth:
        return (found.status, found.log10) == ("gave_up", None)
    few = estimate(problem, particles=12, seed=1)
    is_near = not few.trusted or abs(few.log10 - math.log10(truth)) <= 3 * (
        few.log10_interval[1] - few.log10
    )
    return is_near and 10**found.log10 == pytest.approx(truth, rel=1e-9 if found.exact else 0.03)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(200))
def test_random_problems(seed):
    oracle = random_oracle(seed)
    assert agrees(oracle.case.problem, len(oracle.solutions))


def test_a_small_count_is_exact():
    found = estimate(Problem(8).require(lambda q: q[0] < q[7]))
    assert (str(found), found.exact) == ("about 46 (46 to 46)", True)


def test_a_seed_gives_the_same_output_for_any_jobs(cli):
    one, three, other = (
        cli("estimate", 13, "--seed", seed, "--jobs", jobs, "--format", "json").out
        for seed, jobs in ((1, 1), (1, 3), (2, 3))
    )
    assert one == three != other


def test_a_few_heavy_runs_are_not_trusted(cli):
    command = ("estimate", 19, "--variant", "toroidal", "--particles", 20, "--seed", 1)
    ran, keys = cli(*command), cli(*command, "--format", "json").json
    assert ran.code == 3
    assert re.fullmatch(r"about [0-9.e]+, but this cannot be trusted\n", ran.out)
    assert "a few runs carry all the weight" in ran.err
    assert (keys["status"], keys["trusted"], keys["particles"]) == ("gave_up", False, 20)
    assert keys["log10_interval"][0] < keys["log10"] < keys["log10_interval"][1]
    assert "trusted" not in cli("estimate", 19, "--particles", 200, "--seed", 1).err


def test_meeting_no_solution_is_never_zero(cli):
    for problem in ((3,), (12, "--variant", "toroidal", "--particles", 10)):
        ran = cli("estimate", *problem, "--format", "json")
        assert (ran.code, ran.json["status"], ran.json["log10"]) == (3, "gave_up", None)
    assert cli("estimate", 3).out == ""


def test_the_command_reports_a_fresh_seed(cli):
    ran = cli("estimate", 12, "--particles", 50, "--format", "json")
    assert (ran.code, ran.json["status"]) == (0, "estimated")
    again = cli("estimate", 12, "--particles", 50, "--format", "json", "--seed", ran.json["seed"])
    assert again.out == ran.out


def test_an_estimate_that_runs_out_of_time_says_so(cli):
    ran = cli("estimate", 50, "--time-limit", 0, "--format", "json")
    assert (ran.code, ran.json["status"], ran.json["log10"]) == (3, "timeout", None)


def test_a_count_that_runs_out_of_time_mentions_it(cli):
    assert "cpqueens estimate" in cli("count", 25, "--time-limit", 0).err
    with pytest.raises(IncompleteError, match="estimate"):
        _ = count(25, time_limit=0).value


@pytest.mark.parametrize("particles", [0, 1.5, 10**12])
def test_bad_particles(particles):
    with pytest.raises(InputError, match="particles"):
        estimate(8, particles=particles)


def test_a_notebook_shows_the_interval():
    assert "about 92 (92 to 92)" in estimate(8)._repr_html_()


@pytest.mark.parametrize(("work", "status"), [(3e6, "gave_up"), (1e7, "estimated")])
def test_a_doubtful_estimate_tries_more_particles(monkeypatch, caplog, work, status):
    little_work = PRECISE._replace(work=work)  # as on a far harder problem
    monkeypatch.setattr("cp_queens.tasks.estimate.PRECISE", little_work)
    found = estimate(Problem(19, variant="toroidal"), seed=1)
    assert f"trying {found.particles:,} particles" in caplog.text
    assert (found.status, found.trusted) == (status, status == "estimated")
    assert status == "gave_up" or holds(found, 820_496)  # A051906
