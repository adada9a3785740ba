import json
import os
import shutil
import subprocess
import sys
import threading

import dratify
import pytest
from helpers import ROOT, brute_force, python, start
from pysat.card import CardEnc, ITotalizer

from cp_queens import DisagreementError, GridProblem, InputError, Problem, export, load, prove
from cp_queens.formats.export.proof_folder import FILES
from cp_queens.search.listing.finding import Finder
from cp_queens.search.optimum import OptimumSearch
from cp_queens.tasks import prove as proving

slow = pytest.mark.slow


def is_verified(folder, without=None):
    lines = (folder / "formula.cnf").read_text().splitlines()
    if without is not None:
        del lines[without]
        header = next(i for i, line in enumerate(lines) if line.startswith("p cnf"))
        *words, clauses = lines[header].split()
        lines[header] = " ".join([*words, str(int(clauses) - 1)])
    formula = dratify.parse_dimacs("\n".join(lines))
    return dratify.check_proof(formula, (folder / "proof.drat").read_text()).ok


@pytest.mark.parametrize(
    ("arguments", "count", "objective"),
    [
        ("3", 0, None),
        ("1", 1, None),
        ("8", 92, None),
        ("2 --queens 0", 1, None),
        ("2x3 --queens any", 9, None),  # none, one of six, or a knight's move apart
        (f"{ROOT}/examples/regions.txt", 1, None),
        ("6 --maximize q[0]", 1, 4),
        ("4 --minimize q[0]//4", 1, 0),
        ("6 --minimize (q[0]%2,-q[1])", 1, [0, -5]),
        ("3 --minimize q[0]", 0, None),
        ("6 --maximize 1//(q[0]//5)", 0, None),
        ("6 --minimize 6//(q[0]-1)", 1, 2),
        ("3 --piece king --maximize pieces()", 1, 4),
        ("3 --piece king --minimize pieces()", 1, 0),
        ("4 --armies 2 --maximize army", 1, 2),  # A250000
        pytest.param("12 --variant toroidal", 0, None, marks=slow),  # A051906
        pytest.param("10", 724, None, marks=slow),  # A000170
        pytest.param("8 --queens 4 --dominate --allow-attacks", 0, None, marks=slow),  # A075458
        pytest.param("6 --armies 2 --maximize army", 1, 5, marks=slow),  # A250000
    ],
)
def test_an_outside_checker_accepts_the_proof(cli, tmp_path, arguments, count, objective):
    folder = tmp_path / "proof"
    ran = cli("prove", *arguments.split(), "-o", folder, "--format", "json")
    claim = "optimum" if "imize" in arguments else "count"
    expected = {"status": "complete", "claim": claim, "count": count, "objective": objective}
    assert (ran.code, {key: ran.json[key] for key in expected}) == (0, expected)
    assert sorted(os.listdir(tmp_path)) == ["proof"]
    assert sorted(os.listdir(folder)) == sorted(FILES)
    assert is_verified(folder)
    assert len(json.loads((folder / "solutions.json").read_text())["solutions"]) == count
    if count:
        assert (
            cli("check", folder / "solutions.json", "--problem", folder / "problem.toml").code == 0
        )
    if count and claim == "count":
        assert not is_verified(folder, without=-1)


def test_the_files_state_the_claim(tmp_path):
    problem = Problem(7).require("q[0] < q[1]")
    proof, expected = prove(problem, tmp_path), [q for q in brute_force(7) if q[0] < q[1]]
    assert json.loads((tmp_path / "solutions.json").read_text())["solutions"] == [
        *map(list, expected)
    ]
    assert load(tmp_path / "problem.toml") == problem
    readme = (tmp_path / "README.txt").read_text()
    assert all(words in readme for words in ("exactly 20 solutions", "drat-trim", "The lowering"))
    assert str(proof) in proof._repr_html_()
    clauses, exported = (
        [line for line in text.splitlines() if line[0] not in "cp"]
        for text in ((tmp_path / "formula.cnf").read_text(), export(problem, format="dimacs"))
    )
    ruled_out = [" ".join(str(-1 - 7 * r - c) for r, c in enumerate(q)) + " 0" for q in expected]
    assert clauses == exported + ruled_out


def test_a_proof_that_is_cut_short_leaves_nothing(cli, tmp_path):
    ran = cli("prove", 30, "--variant", "toroidal", "--time-limit", 0.2, "-o", tmp_path / "proof")
    assert (ran.code, os.listdir(tmp_path)) == (3, [])
    assert "Nothing is proved" in ran.out


def test_an_objective_that_is_never_defined_does_not_prove_that_there_is_no_solution(cli, tmp_path):
    """No solution of size 6 starts with column 5."""
    ran = cli("prove", 6, "--maximize", "1 // (q[0] // 5)", "-o", tmp_path)
    assert ran.out == "The problem has no solution on which the objective is defined.\n"
    assert ran.out in (tmp_path / "README.txt").read_text()


def with_file_size_limit(limit):
    """Options for a child process, in which a write past the limit fails as on a full disk."""
    resource = pytest.importorskip("resource")
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))}


@slow
def test_a_full_temporary_disk_gives_no_proof(tmp_path):
    process = start("prove", 9, "-o", tmp_path / "proof", **with_file_size_limit(4096))
    out, err = process.communicate()
    assert (process.returncode, out, os.listdir(tmp_path)) == (2, "", [])
    assert "cannot write the proof to a temporary file" in err


@slow
def test_a_full_disk_is_found_before_the_search(tmp_path):
    """The search would run out of time, and exit with 3."""
    endless = ("prove", 30, "--variant", "toroidal", "--time-limit", 20)
    process = start(*endless, "-o", tmp_path / "proof", **with_file_size_limit(1))
    _, err = process.communicate()
    assert (process.returncode, os.listdir(tmp_path)) == (2, [])
    assert f"cannot write {tmp_path / 'proof'}" in err


@pytest.mark.skipif(sys.platform != "linux", reason="it needs a folder that even root cannot write")
def test_a_folder_that_cannot_be_made_is_found_before_the_search(cli):
    ran = cli("prove", 30, "--variant", "toroidal", "--time-limit", 20, "-o", "/proc/proof")
    assert (ran.code, "cannot write /proc/proof" in ran.err) == (2, True)


def test_an_objective_that_is_too_large_is_refused_before_the_search(tmp_path, monkeypatch):
    monkeypatch.setattr(OptimumSearch, "find", lambda *_, **__: pytest.fail("it searched"))
    with pytest.raises(InputError, match="limit of 3,000,000 clauses"):
        prove(8, tmp_path / "proof", minimize="q")
    assert os.listdir(tmp_path) == []


@slow
def test_a_proof_that_is_cut_short_writes_into_no_other_file(tmp_path):
    """The files take every descriptor that the proof had, and stay open until the process exits."""
    ran = python(
        "import os, threading, time\n"
        "from cp_queens import Observer, prove\n"
        "class Impatient(Observer):\n"
        "    reports = 0\n"
        "    def progress(self, progress): self.reports += progress.activity == 'proving'\n"
        "    def should_stop(self): return self.reports > 2\n"
        f"os.chdir({str(tmp_path)!r})\n"
        "print(prove(12, 'proof', observer=Impatient()).status)\n"
        "while any(each.name == 'cpqueens' for each in threading.enumerate()): time.sleep(0.01)\n"
        "for number in range(20): os.open(str(number), os.O_CREAT | os.O_WRONLY)"
    )
    assert ran.stdout == "interrupted\n"
    assert [path.stat().st_size for path in tmp_path.iterdir()] == [0] * 20


def test_no_encoder_runs_on_the_main_thread(tmp_path, monkeypatch):
    """There PySAT takes over Ctrl-C, and raises an error of its own in place of the interrupt."""
    threads = {"atmost": set(), "new": set()}

    def watch(owner, name):
        original = getattr(owner, name)

        def watched(*arguments, **options):
            threads[name].add(threading.current_thread().name)
            return original(*arguments, **options)

        monkeypatch.setattr(owner, name, watched)

    watch(CardEnc, "atmost")
    watch(ITotalizer, "new")
    export(GridProblem(3, armies=2), format="dimacs")
    prove(GridProblem(3), tmp_path, maximize="queens")
    assert threads == {"atmost": {"cpqueens"}, "new": {"cpqueens"}}


def test_only_an_earlier_proof_is_replaced(cli, tmp_path, monkeypatch):
    folder = tmp_path / "proof"
    assert [cli("prove", n, "-o", folder).code for n in (4, 5)] == [0, 0]
    with monkeypatch.context() as patch:
        patch.setattr(proving, "dimacs_lines", lambda *_: map(os.rmdir, ["no such folder"]))
        assert cli("prove", 6, "-o", folder).code == 2
    assert (os.listdir(tmp_path), load(folder / "problem.toml").n) == (["proof"], 5)
    (folder / "notes.txt").write_text("mine")
    ran = cli("prove", 4, "-o", folder)
    assert (ran.code, (folder / "notes.txt").read_text()) == (2, "mine")


@pytest.mark.parametrize(
    ("fault", "words"),
    [(lambda b: b[1:], "one more board"), (lambda b: b * 0, "the checker rejects")],
)
def test_a_lost_or_wrong_board_is_never_certified(tmp_path, monkeypatch, fault, words):
    boards = Finder.boards
    monkeypatch.setattr(Finder, "boards", lambda *given: map(fault, boards(*given)))
    with pytest.raises(DisagreementError, match=words):
        prove(6, tmp_path / "proof")
    assert os.listdir(tmp_path) == []


def test_python_rules_are_refused(cli, tmp_path):
    for command in (["prove", 6, "-o", tmp_path / "p"], ["export", 6, "-o", tmp_path / "p.cnf"]):
        ran = cli(*command, "--model", ROOT / "examples/predicate.py")
        assert (ran.code, "write it as an expression" in ran.err) == (2, True)


def test_the_variables_of_an_export():
    problem = GridProblem(2, 3, pieces=["king", "rook"], peace="none").place(1, 2, "rook")
    lines = export(problem, format="dimacs").splitlines()
    assert f"{1 + (1 * 2 + 1) * 3 + 2} 0" in lines
    assert "c group 1: rook" in lines
    assert f"c p show {' '.join(map(str, range(1, 13)))} 0" in lines


def test_no_comment_is_too_long_for_drat_trim():
    """Here both the list of the squares and the text of the problem are longer than it reads."""
    problem = Problem(114).require(f"q[0] > 0  # {'x' * 70_000}")
    comments = [line for line in export(problem, format="dimacs").splitlines() if line[0] == "c"]
    assert max(len(line.encode()) for line in comments) < 65_536
    assert "c t pmc" in comments
    shown = [line.split()[3:] for line in comments if line.startswith("c p show ")]
    assert {words.pop() for words in shown} == {"0"}
    assert [int(word) for words in shown for word in words] == [*range(1, 114**2 + 1)]


@pytest.mark.skipif(not shutil.which("cadical"), reason="cadical is not installed")
@pytest.mark.parametrize(
    "problem", ["30 -c q[0]+q[1]==q[2]", "5x6 --dominate --queens 4", "5 --armies 2 --queens 4"]
)
def test_check_accepts_the_answer_of_cadical(cli, tmp_path, problem):
    (size, *rules), path = problem.split(), tmp_path / "formula.cnf"
    assert cli("export", size, *rules, "-o", path).code == 0
    answer = subprocess.run(["cadical", path], capture_output=True, text=True).stdout
    assert cli("check", "-", "--problem", size, *rules, stdin=answer).out == "1 valid board.\n"
    assert cli("check", "-", "--problem", size, *rules, "-c", "0", stdin=answer).code == 1


@pytest.mark.parametrize(
    ("answer", "code", "words"),
    [
        ("s SATISFIABLE\nv 2 8 9\nv 15 17 -18 0", 0, "1 valid board"),
        ("c hello\ns SATISFIABLE\nv 2 8 9 15 0\ns SATISFIABLE\nv 3 5 12 14 0", 0, "2 valid boards"),
        ("s SATISFIABLE\nv 1 2 8 9 15 0", 1, "same row"),
        ("s SATISFIABLE\nv 2 8 9 15", 2, "cut off"),
        ("s SATISFIABLE\nv 2 -2 8 9 15 0", 2, "both true and false"),
        ("s SATISFIABLE\nv 2 8 9 15 0\n1 3 0 2", 2, "line 3"),
        ("s UNSATISFIABLE", 2, "cpqueens prove"),
        ("\x1b[32mc\xa0hi\x1b[0m\n\x1b[1ms SATISFIABLE\x1b[0m\nv 2\xa08 9 15 0", 0, "1 valid"),
        ("SAT\n-1 2 -3 8 9 15 -16 0\n", 0, "1 valid board"),
        ("UNSAT\n", 2, "cpqueens prove"),
        ("s SATISFIABLE\nv 2 8\ns SATISFIABLE\nv 9 15 0", 2, "line 2: this answer is cut off"),
        ("s SATISFIABLE\nv 2 8 9 15 0\ns SATISFIABLE", 2, "v lines of its board are missing"),
        ("c stray\0\ns SATISFIABLE\nv 2 8 9 15 0\n", 2, "not a text file"),
    ],
)
def test_the_lines_of_a_sat_solver(cli, answer, code, words):
    ran = cli("check", "-", "--problem", 4, stdin=answer)
    assert (ran.code, words in ran.out + ran.err) == (code, True)
    assert cli("check", "-", stdin=answer).code == 2
