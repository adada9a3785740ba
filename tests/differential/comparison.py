"""Each task's answer to a case, held against the oracle's."""

import json
import math
import random
import re
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import dratify

import cp_queens
from cp_queens import Board, InputError, Observer
from cp_queens.engines import catalog

ENGINES = catalog.complete_engines()
COUNTING_ENGINES = [name for name, entry in catalog.ENGINES.items() if not entry.lister]
ENGINES_FOR_ROWS = ["scan", "counters", "csp"]
TRACED_ENGINES = [*ENGINES_FOR_ROWS, "backtrack"]
CP_SETTINGS = {"variable": ["first", "middle", "random"]}
CP_SETTINGS_BY_ROWS = {
    "model": ["alldifferent", "binary", "boolean", "dual"],
    "variable": ["first", "smallest", "middle", "random"],
    "value": ["first", "middle", "random"],
}
SETTINGS = {
    "cp": CP_SETTINGS,
    "cp-plain": CP_SETTINGS,
    "csp": {
        "propagate": ["none", "forward", "arc"],
        "variable": ["first", "smallest", "middle", "random"],
        "value": ["first", "middle", "least-constraining", "random"],
    },
    "sat": {
        "solver": ["cadical195", "glucose4", "maplesat", "minisat22"],
        "encoding": ["pairwise", "seqcounter", "ladder", "bitwise", "totalizer", "cardnetwrk"],
    },
}


class Silent(Observer):
    def notice(self, text):
        pass

    remark = notice


def stated(board):
    """Return a Board or a Position as the oracle writes a solution."""
    if isinstance(board, Board):
        return tuple((row, column, "queen") for row, column in enumerate(board))
    return tuple((*square, group) for square, group in board.pieces.items())


def all_stated(boards):
    return [stated(board) for board in boards]


def is_stated_refusal(case, engine, message, by=None):
    """Return whether the docs say that this engine, or task, may refuse this case so."""
    name = engine.partition(":")[0]
    if "needs one queen in each row" in message:
        return not case.by_rows and name in ENGINES_FOR_ROWS
    if "3,000,000 clauses" in message:
        return name in ("sat", "prove")
    if name == "dp":
        board = case.board
        refusals = {
            "Python": case.predicate is not None,
            "up to n = 64": board.rows > 64,
            "only over 400 squares": board.rows * board.columns * len(case.sizes) > 400,
            "MB of memory": bool(case.rules) or by is not None,
        }
        return any(applies and words in message for words, applies in refusals.items())
    if "CP-SAT" in message:
        return case.has_large_numbers and name in ("cp", "cp-plain", "explain")
    return False


class Refused(Exception):
    """An engine has refused a case, as the docs say that it may."""


class Trial:
    """A case, and the means to put questions about it to the package. The seed varies those."""

    def __init__(self, oracle, seed):
        self.oracle = oracle
        self.case = oracle.case
        self.seed = seed
        self.chance = random.Random(f"tasks {seed}")
        self.last_call = ""

    def questions(self):
        """Choose the tasks, each with its engine."""
        questions = [(self.chance.choice([solve, count]), engine) for engine in ENGINES]
        questions += [(count, engine) for engine in COUNTING_ENGINES]
        if self.sometimes():
            questions.append((self.chance.choice([solve, count]), "auto"))
        tasks = [task for task in TASKS if applies(task, self)]
        (task,) = self.chance.choices(tasks, [TASKS[task] for task in tasks])
        questions.append((task, self.any_engine()))
        return questions

    def run(self, task, engine):
        """Hold one task against the oracle. Return False if it was refused, as the docs allow."""
        try:
            task(self, self.with_settings(engine))
        except Refused:
            return False
        except Exception as error:
            error.add_note(self.reproducer())
            raise
        return True

    def any_engine(self):
        """Choose an engine that takes this kind of problem, and most often what users get."""
        engines = ENGINES
        if not self.case.by_rows:
            engines = [engine for engine in ENGINES if engine not in ENGINES_FOR_ROWS]
        return self.chance.choice([*engines, "auto", "auto", "backtrack", "backtrack"])

    def or_counting(self, engine):
        """Return this engine, or as often one that counts without listing."""
        return self.chance.choice(COUNTING_ENGINES) if self.sometimes(0.5) else engine

    def with_settings(self, engine):
        if engine == "dp":
            return "dp:memory=50"  # a large diagram takes half a minute to fill the default
        settings = SETTINGS.get(engine, {})
        if engine in ("cp", "cp-plain") and self.case.by_rows and self.case.board.rows < 20:
            settings = CP_SETTINGS_BY_ROWS
        if self.sometimes(0.3):
            for key, values in settings.items():
                engine += f":{key}={self.chance.choice(values)}"
        return engine

    def sometimes(self, probability=0.25):
        return self.chance.random() < probability

    def ask(self, function, *arguments, **options):
        """Call a function of the package on the problem."""
        written = [*map(repr, arguments), *(f"{key}={value!r}" for key, value in options.items())]
        self.last_call = f"{function}({', '.join(['problem', *written])})"
        problem = self.case.problem
        try:
            result = getattr(cp_queens, function)(problem, *arguments, **options, observer=Silent())
            if function == "solve":  # which is lazy
                return result, all_stated(result)
            return result
        except InputError as error:
            engines = options.get("engines", [options.get("engine", function)])
            if options.get("cross_check"):
                engines = [*engines, "cp"]
            by = options.get("by")
            if any(is_stated_refusal(self.case, engine, str(error), by) for engine in engines):
                raise Refused from error
            raise

    @property
    def goal(self):
        return {self.case.sense: self.case.objective}

    def expected(self, unique):
        solutions = self.oracle.solutions
        return self.oracle.classes(solutions) if unique else solutions

    def reproducer(self):
        lines = [
            f"# seed {self.seed}",
            "from cp_queens import *",
            self.case.source(),
            self.last_call,
        ]
        return "\n".join(lines)


def search_options(trial, engine):
    options = {"engine": engine, "jobs": trial.chance.choice([1, 1, 1, 2])}
    if engine.partition(":")[0] not in COUNTING_ENGINES and trial.sometimes():
        options["unique"] = True
    return options


def solve(trial, engine):
    options = search_options(trial, engine)
    order = trial.chance.choice(["sorted", "found"])
    result, boards = trial.ask("solve", order=order, **options)
    if order == "found":
        boards.sort()
    assert (result.status, boards) == ("complete", trial.expected("unique" in options))


def count(trial, engine):
    options = search_options(trial, engine)
    result = trial.ask("count", **options)
    assert (result.status, result.value) == ("complete", len(trial.expected("unique" in options)))


def count_by(trial, engine):
    """The case's objective stands for the expression. The values rise, and None comes last."""
    options = search_options(trial, trial.or_counting(engine))
    result = trial.ask("count", by=trial.case.objective, **options)
    solutions = trial.expected("unique" in options)
    assert (result.status, result.value) == ("complete", len(solutions))
    assert result.by == trial.oracle.counts_by(trial.case.objective, solutions)
    assert list(result.by) == sorted(result.by, key=lambda value: (value is None, value))


def optimize(trial, engine, **options):
    options |= search_options(trial, engine)
    with_ties = "unique" in options or trial.sometimes(0.5)
    result = trial.ask("optimize", all=with_ties, **trial.goal, **options)
    best, ties = trial.oracle.optimum
    assert (result.status, result.objective, result.bound) == ("complete", best, best)
    boards = all_stated(result.boards)
    if trial.case.board.rows > 16:  # they come as they are found
        boards.sort()
    if "unique" in options:
        assert boards == trial.oracle.classes(ties)
    elif with_ties:
        assert boards == ties
    else:
        assert len(boards) == min(1, len(ties))
        assert set(boards) <= set(ties)
    return result


def first_boards(trial, engine):
    """A limit gives so many different solutions, and in sorted order the first ones."""
    limit = trial.chance.randint(1, 5)
    has_own_order = engine == "sat" or ":" in engine
    order = "found" if has_own_order else trial.chance.choice(["sorted", "found"])
    options = search_options(trial, engine)
    expected = trial.expected("unique" in options)
    result, boards = trial.ask("solve", limit=limit, order=order, **options)
    assert result.status == ("limit" if len(expected) >= limit else "complete")
    if order == "sorted":
        assert boards == expected[:limit]
    assert len(boards) == len(set(boards) & set(expected)) == min(limit, len(expected))


def cross_check(trial, engine):
    task = trial.chance.choice(["solve", "count", "optimize"])
    if task == "solve":
        result, boards = trial.ask("solve", engine=engine, cross_check=True)
        assert sorted(boards) == trial.oracle.solutions
    elif task == "count":
        result = trial.ask("count", engine=trial.or_counting(engine), cross_check=True)
        assert result.value == len(trial.oracle.solutions)
    else:
        result = optimize(trial, engine, cross_check=True)
    assert result.cross_check.status == "confirmed"


def heatmap(trial, engine):
    result = trial.ask("heatmap", engine=trial.or_counting(engine))
    uses = Counter(piece[:2] for solution in trial.oracle.solutions for piece in solution)
    board = trial.case.board
    assert (result.status, result.count) == ("complete", len(trial.oracle.solutions))
    assert result.squares == [[uses[r, c] for c in range(board.columns)] for r in range(board.rows)]


def sample(trial, engine):
    """Only solutions are drawn, and with enough draws all of them."""
    unique = trial.sometimes()
    expected = trial.expected(unique)
    is_few = len(expected) <= 5
    draws = 150 if is_few else 10  # one of five is missed once in 10**13 times
    result = trial.ask("sample", count=draws, unique=unique, seed=trial.seed, jobs=1)
    assert (result.status, len(result)) == ("complete", draws if expected else 0)
    drawn = set(all_stated(result))
    assert drawn == set(expected) if is_few else drawn <= set(expected)


def estimate(trial, engine):
    """With room for every partial board, an estimate is the count. Otherwise it is near."""
    unique = trial.sometimes()
    expected = len(trial.expected(unique))
    result = trial.ask("estimate", unique=unique, seed=trial.seed, jobs=1)
    if not expected:
        assert (result.status, result.log10) == ("gave_up", None)
        return
    assert result.status == "estimated"
    assert math.isclose(10**result.log10, expected, rel_tol=1e-9 if result.exact else 0.1)


def explain(trial, engine):
    oracle = trial.oracle
    result = trial.ask("explain")
    assert (result.status, result.satisfiable) == ("complete", bool(oracle.solutions))
    if oracle.solutions:
        assert stated(result.board) in oracle.solutions
        return
    assert result.minimal
    assert not oracle.satisfying(result.conflict)
    for member in result.conflict:
        assert oracle.satisfying(set(result.conflict) - {member})
    if not oracle.unconstrained:
        assert result.repair is None
        return
    tests = oracle.constraints.values()
    fewest = min(sum(not test(each) for test in tests) for each in oracle.unconstrained)
    assert len(result.repair) == fewest
    repaired = oracle.satisfying(oracle.constraints.keys() - result.repair)
    assert stated(result.board) in [each.stated for each in repaired]


def check(trial, engine):
    """The checker accepts solutions, and rejects other arrangements."""
    case = trial.case
    solutions = set(trial.oracle.solutions)
    boards = trial.chance.sample(trial.oracle.solutions, min(4, len(solutions)))
    for pool in (trial.oracle.candidates, trial.oracle.unconstrained):
        boards += [each.stated for each in trial.chance.sample(pool, min(4, len(pool)))]
    for board in boards[:4]:  # with one piece moved along its row, perhaps to a wall
        if board:
            row, _, group = board[-1]
            column = trial.chance.randrange(case.board.columns)
            if all(piece[:2] != (row, column) for piece in board):
                boards.append(tuple(sorted([*board[:-1], (row, column, group)])))
    for board in boards:
        if case.by_rows:
            written = [column for _, column, _ in board]
        elif case.pieces:
            written = list(board)
        else:
            written = [piece[:2] for piece in board]
        trial.last_call = f"check({written}, problem)"
        assert (not cp_queens.check(written, case.problem)) == (board in solutions)


def prove(trial, engine):
    """The claim is true, and an outside checker accepts its proof."""
    with TemporaryDirectory() as parent:
        folder = Path(parent, "proof")
        if trial.sometimes(0.5):
            result = trial.ask("prove", str(folder), **trial.goal)
            assert result.objective == trial.oracle.optimum[0]
        else:
            result = trial.ask("prove", str(folder))
            boards = json.loads((folder / "solutions.json").read_text())["solutions"]
            assert result.count == len(boards) == len(trial.oracle.solutions)
        assert result.status == "complete"
        formula = dratify.parse_dimacs((folder / "formula.cnf").read_text())
        assert dratify.check_proof(formula, (folder / "proof.drat").read_text()).ok


def compare(trial, engine):
    task = trial.chance.choice(["list", "count", "first", "optimize"])
    goal = trial.goal if task == "optimize" else {}
    if task == "count":
        engine = trial.or_counting(engine)
    engines = sorted({engine, "backtrack"})
    result = trial.ask("compare", engines=engines, task=task, **goal)
    assert (result.status, result.agree, len(result.runs)) == ("complete", True, len(engines))
    found = len(trial.oracle.solutions)
    for run in result.runs:
        if task == "optimize":
            assert run.objective == trial.oracle.optimum[0]
        else:
            assert run.count == (min(found, 1) if task == "first" else found)


def trace(trial, engine):
    """A trace is a tree that has every solution, and never prunes the way to one."""
    engine = trial.with_settings(trial.chance.choice(TRACED_ENGINES))
    result = trial.ask("trace", engines=[engine])
    (run,) = result.runs
    logged = re.findall(r"^ +(\d+),(\d+)", str(result), re.MULTILINE)
    assert [(int(r), int(c)) for r, c in logged] == [node.square for node in run.nodes]
    assert (run.status, sorted(all_stated(run.solutions))) == ("complete", trial.oracle.solutions)
    assert [node.id for node in run.nodes] == list(range(run.stats.nodes))
    parents = {node.parent for node in run.nodes}
    # Below each node: the squares that are still open, and the solutions that are still possible.
    open_squares = {None: set(run.open_squares)}
    possible = {None: [{piece[:2] for piece in each} for each in trial.oracle.solutions]}
    for node in run.nodes:
        assert (node.outcome == "open") == (node.id in parents)
        assert (node.outcome == "fail") == bool(node.reason)
        assert {node.square, *node.removed} <= open_squares[node.parent]
        open_squares[node.id] = open_squares[node.parent].difference(node.removed)
        possible[node.id] = [each for each in possible[node.parent] if node.square in each]
        for solution in possible[node.id]:
            assert node.outcome != "fail"
            assert solution.isdisjoint(node.removed)


def hint(trial, engine):
    """Every step holds in every solution, and the steps go as far as the solutions agree."""
    result = trial.ask("hint", all=True)
    solutions = [{piece[:2] for piece in each} for each in trial.oracle.solutions]
    if not solutions:
        assert result.outcome in ("mistakes", "clash", "no_solution")
        assert not result.steps
        return
    assert result.outcome == ("solved" if len(solutions) == 1 else "nothing_forced")
    for step in result.steps:
        for solution in solutions:
            if step.action == "place":
                assert solution.issuperset(step.squares)
            else:
                assert solution.isdisjoint(step.squares)


def save_and_load(trial, engine):
    """A problem file loads back to the same problem."""
    trial.last_call = "load(file_of(export(problem)))"
    problem = getattr(trial.case.problem, trial.case.sense)(trial.case.objective)
    with TemporaryDirectory() as folder:
        path = Path(folder, "problem.toml")
        path.write_text(cp_queens.export(problem), encoding="utf-8")
        assert cp_queens.load(path) == problem


# Every engine lists or counts each case. Then it gets one of these, chosen with these weights.
TASKS = {
    optimize: 16,
    first_boards: 3,
    cross_check: 2,
    heatmap: 3,
    sample: 3,
    estimate: 2,
    explain: 3,
    check: 4,
    prove: 1,
    compare: 1,
    trace: 4,
    hint: 8,
    save_and_load: 2,
    count_by: 4,
}


def applies(task, trial):
    case = trial.case
    if task is explain:
        return trial.oracle.knows_every_arrangement
    if task in (prove, save_and_load):
        return not case.predicate
    if task is trace:
        return case.by_rows and case.board.rows <= 8
    if task is hint:
        has_expressions = any(rule.method == "require" for rule in case.rules)
        return (case.by_rows or case.board.stars) and not has_expressions and not case.predicate
    return True
