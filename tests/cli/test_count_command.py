"""Ranges of sizes, counts by an expression, and counts of any size in every output."""

import csv
import io
import json
import re
import sys
from collections import Counter
from dataclasses import replace
from decimal import Decimal

import pytest
from helpers import brute_force
from published import CLASSES, QUEENS

from cp_queens import GridProblem, IncompleteError, Progress, compare, count, heatmap
from cp_queens.cli.console import progress_line
from cp_queens.cli.runner import as_json
from cp_queens.render.comparison import as_csv
from cp_queens.render.heat import heat_table
from cp_queens.render.terminal import Screen

HUGE = 10**5000
DIGITS = "1" + "0" * 5000
WITH_COMMAS = "100" + ",000" * 1666


def exactly(text):
    return json.loads(text, parse_int=Decimal)


def test_a_range_is_a_b_file(cli):
    ran = cli("count", "1..9")
    assert (ran.code, ran.out) == (0, "".join(f"{n} {QUEENS[n]}\n" for n in range(1, 10)))
    assert "Counted 9 sizes" in ran.err


def test_a_range_as_json_with_other_options(cli):
    ran = cli("count", "4..6", "--unique", "--cross-check", "--format", "json")
    assert [(each["n"], each["count"]) for each in ran.json] == [(n, CLASSES[n]) for n in (4, 5, 6)]
    assert {each["cross_check"]["status"] for each in ran.json} == {"confirmed"}
    assert "Confirmed by cp" in ran.err


def test_the_first_size_that_does_not_finish_ends_the_run(cli, file):
    model = file("def constraints(n): return 'q[0] < 0' if n < 30 else []", "model.py")
    command = ("count", "28..32", "--model", model, "--time-limit", 0.5)
    ran = cli(*command)
    assert (ran.code, ran.out) == (3, "28 0\n29 0\n")
    assert "n = 30 did not finish" in ran.err
    statuses = [each["status"] for each in cli(*command, "--format", "json").json]
    assert statuses == ["complete", "complete", "timeout"]


def test_a_refusal_on_the_way_keeps_the_earlier_counts(cli, file, tmp_path):
    model = file("def constraints(n): return 'q[9] == 0' if n == 6 else []", "model.py")
    ran = cli("count", "4..7", "--model", model, "-o", tmp_path / "b.txt")
    assert (ran.code, (tmp_path / "b.txt").read_text()) == (2, "4 2\n5 10\n")
    assert "cpqueens: n = 6: " in ran.err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("8..4", "write 4..8"),
        ("0..4", "at least 1"),
        ("4..8 --place 5,5", "n = 4: .*off the board"),
        ("4..70 --piece king", "n = 70: .*at most 64"),
        ("4..8 --checkpoint c.db", "one problem"),
        ("8 --by nothing", "nothing"),
    ],
)
def test_refusals_come_before_any_count(cli, arguments, words):
    ran = cli("count", *arguments.split())
    assert (ran.code, ran.out) == (2, "")
    assert re.search(words, ran.err)


def test_kings_by_their_number(cli):
    lines = cli("count", 8, "--piece", "king", "--by", "pieces()").out.splitlines()
    assert (lines[:3], lines[-1]) == (["0 1", "1 64", "2 1806"], "16 281571")  # A193580


def test_undefined_values_come_last(cli):
    counts = Counter(8 // (q[0] - 2) if q[0] != 2 else None for q in brute_force(7))
    expected = [
        *sorted(each for each in counts.items() if each[0] is not None),
        (None, counts[None]),
    ]
    command = ("count", 7, "--by", "8 // (q[0] - 2)")
    assert cli(*command, "--format", "json").json["by"] == [list(each) for each in expected]
    assert cli(*command).out == "".join(f"{json.dumps(value)} {k}\n" for value, k in expected)


def test_a_range_by_a_tuple(cli):
    expected = [f"{n} {q[0]} {q[1]} 1" for n in (4, 5) for q in brute_force(n)]
    assert cli("count", "4..5", "--by", "(q[0], q[1])").out.splitlines() == expected


def test_an_unfinished_count_by_prints_nothing(cli):
    assert cli("count", 30, "--by", "q[0]", "--time-limit", 0.05)[:2] == (3, "")


@pytest.mark.parametrize("command", ["count", "heatmap"])
def test_an_engine_without_a_lower_bound_says_so(cli, command):
    ran = cli(command, 12, "--piece", "knight", "--engine", "dp", "--time-limit", 0)
    assert (ran.code, "dp has no number until it has finished" in ran.err) == (3, True)


def test_a_huge_count(cli, monkeypatch):
    limit = sys.get_int_max_str_digits()
    total = replace(count(4), lower_bound=HUGE).about(GridProblem(4))
    assert f"lower_bound={DIGITS}," in repr(total)
    assert f"{WITH_COMMAS} solutions" in total._repr_html_()
    with pytest.raises(IncompleteError, match=DIGITS):
        int(replace(total, status="timeout"))
    assert WITH_COMMAS in progress_line(Progress("counting", 1.0, HUGE, 0.5, None))

    by_value = replace(total, counted_by={3: HUGE})
    for result, text in ((total, f"{DIGITS}\n"), (by_value, f"3 {DIGITS}\n")):
        monkeypatch.setattr("cp_queens.cli.commands.count.count", lambda *_, r=result, **__: r)
        assert cli("count", 4)[:2] == (0, text)
        assert exactly(cli("count", 4, "--format", "json").out)["count"] == HUGE
    assert exactly(cli("count", "4..4", "--format", "json").out)[0]["by"] == [[3, HUGE]]
    assert sys.get_int_max_str_digits() == limit


def test_a_huge_count_in_a_comparison(cli, monkeypatch):
    small = compare(4, engines="scan", task="count")
    result = replace(small, runs=[replace(small.runs[0], count=HUGE)])
    assert next(csv.DictReader(io.StringIO(as_csv(result))))["count"] == DIGITS
    assert DIGITS in repr(result)
    assert WITH_COMMAS in result._repr_html_()
    monkeypatch.setattr("cp_queens.cli.commands.compare.compare", lambda *_, **__: result)
    assert WITH_COMMAS in cli("compare", 4).out
    assert exactly(cli("compare", 4, "--format", "json").out)["runs"][0]["count"] == HUGE


def test_a_huge_heatmap():
    squares = [[HUGE, HUGE - 1], [HUGE // 4, 1]]
    heat = replace(heatmap(2), count=HUGE, squares=squares).about(GridProblem(2))
    assert exactly(as_json(heat, None))["squares"] == squares
    assert list(map(Decimal, heat_table(heat, None).split())) == [*squares[0], *squares[1]]
    assert DIGITS in repr(heat)
    assert f"<title>{DIGITS}</title>" in heat._repr_svg_()
    shares = re.findall(r"[<>]?[0-9.]+%", heat_table(heat, Screen(80, None, True)))
    assert shares == ["100%", ">99.9%", "25.0%", "<0.1%"]


def test_a_heatmap_beyond_a_float(cli):
    answer = cli("heatmap", 33, "--piece", "counter", "--format", "json").json
    assert (answer["count"], answer["squares"][5][7]) == (2**1089, 2**1088)
