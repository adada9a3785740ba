"""Runs the examples of the README and the docs, and holds examples/ against brute force.

In a `console` block, the lines under a `$ ` command are its standard output, and `...` stands for
anything. A `pycon` block is a doctest. An `sh` block installs or runs for long, and is left out.
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from itertools import pairwise
from pathlib import Path

import pytest
from helpers import ROOT, brute_force, listed, python_value
from published import COSTAS

from cp_queens import count, load, optimize

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = ROOT / "examples"


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page.read_text(encoding="utf-8"))


def run(command, cli):
    """In this process, unless it needs a shell."""
    program, *words = shlex.split(command, comments=True)
    if program == "cpqueens" and not {"|", "&&", ">"} & set(words):
        return cli(*words)
    if program == "printf" and words[1:3] == ["|", "cpqueens"] and "|" not in words[3:]:
        return cli(*words[3:], stdin=words[0].replace("\\n", "\n"))
    done = subprocess.run(command, shell=True, capture_output=True, text=True, timeout=120)
    return done.returncode, done.stdout, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page(page, cli, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for block in blocks(page, "console"):
        for command, expected in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block):
            code, out, err = run(command, cli)
            assert code == int(command.partition("# exits with ")[2] or 0), err
            assert doctest.OutputChecker().check_output(expected, out, doctest.ELLIPSIS), out
    session = doctest.DocTestParser().get_doctest(
        "\n".join(blocks(page, "pycon")), {}, page.name, None, 0
    )
    assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(session).failed
    for block in blocks(page, "python"):
        sources = [*EXAMPLES.glob("*.py"), *(ROOT / "cp_queens").rglob("model.py")]
        assert any(block in source.read_text() for source in sources), block
    for block in blocks(page, "toml"):
        Path("shown.toml").write_text(block)
        assert load("shown.toml").n == tomllib.loads(block)["n"]
    for link, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
        target = page.parent / link if link else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), (link, anchor)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(("name", "best"), [("weighted.toml", max), ("repair.toml", min)])
def test_the_objectives(name, best):
    table = tomllib.loads((EXAMPLES / name).read_text())
    text = table.get("maximize") or table["minimize"]
    expected = best(python_value(text, q, table["data"]) for q in brute_force(8))
    assert optimize(load(EXAMPLES / name)).objective == expected


@pytest.mark.parametrize("name", ["predicate.py", "own_constraint.py"])
def test_the_models(cli, name):
    expected = sum(all(abs(a - b) <= 5 for a, b in pairwise(q)) for q in brute_force(8))
    assert cli("count", 8, "--model", EXAMPLES / name, "--engine", "cp").out == f"{expected}\n"


def test_the_problem_files():
    assert count(load(EXAMPLES / "costas.toml")).value == COSTAS[7]
    assert listed(load(EXAMPLES / "blocked.param")) == [
        q for q in brute_force(6) if q[0] != 1 and q[2] != 0
    ]
    assert listed(load(EXAMPLES / "position.txt")) == [
        q for q in brute_force(8) if q[0] == 3 and q[1] != 6 and q[3] != 1 and q[7] != 0
    ]
    grid = (EXAMPLES / "regions.txt").read_text().splitlines()[1:]
    (only,) = (q for q in brute_force(7, "no-touch") if len({grid[r][q[r]] for r in range(7)}) == 7)
    assert listed(load(EXAMPLES / "regions.txt")) == [only]


SLOW_EXAMPLES = ("crowded-chessboard", "n-plus-k-queens", "most-nightriders", "gardners-counters")
GALLERY = [
    pytest.param(path, id=path.stem, marks=[pytest.mark.slow] * (path.stem in SLOW_EXAMPLES))
    for path in sorted((EXAMPLES / "gallery").glob("*.toml"))
]


@pytest.mark.parametrize("path", GALLERY)
def test_the_gallery_gives_its_published_answers(cli, path):
    task, answer = re.search(r"`cpqueens (\w+) \S+` gives (\d+) \(", path.read_text()).groups()
    result = cli(task, path, "--format", "json").json
    assert (result["status"], result.get("objective", result["count"])) == ("complete", int(answer))
