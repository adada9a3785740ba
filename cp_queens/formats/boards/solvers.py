"""Reads boards as solvers print them: answer sets, arrays, and named variables."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from cp_queens.errors import InputError, quoted, shorten
from cp_queens.formats.boards.context import BoardContext, BoardRow
from cp_queens.formats.boards.lists import lines_of_list, outside_brackets, read_list, rows_in_list
from cp_queens.formats.boards.plain import LIKE_A_BOARD, read_plain
from cp_queens.formats.brackets import SOLVER_LIST, Atom, Brackets, Item, in_order_of_index
from cp_queens.formats.cells import COMMENT, TextLine

BOARD_NAME = re.compile(r"(?i)q|queens?|stars|solutions?|boards?|col(umn)?s|positions?")


def board_name(names: Collection[str], context: BoardContext) -> str:
    """Return the name of the board among the arrays of one solution."""
    likely = [name for name in names if len(names) == 1 or BOARD_NAME.fullmatch(name)]
    if len(likely) != 1:
        listed = shorten(" or ".join(sorted(likely or names)))
        raise InputError(f"the board could be {listed}; print only one, or call it q")
    if others := sorted(set(names) - set(likely)):
        context.remark(f"Read {likely[0]} as the board, and ignored {shorten(', '.join(others))}.")
    return likely[0]


def without_comments(
    lines: list[TextLine], comment: re.Pattern[str], context: BoardContext
) -> list[TextLine]:
    """Drop the lines that start with a match, and list them as skipped."""
    kept = []
    for line in lines:
        if comment.match(line.text):
            context.skipped.append(line.number)
        else:
            kept.append(line)
    return kept


def _joined(lines: list[TextLine]) -> str:
    return "\n".join(line.text for line in lines)


def _cut_out(lines: list[TextLine], matches: Iterable[re.Match[str]]) -> list[TextLine]:
    """Return what is left of the lines without some matches in their joined text."""
    text = _joined(lines)
    parts = []
    end = 0
    for match in matches:
        parts += [text[end : match.start()], "\n" * match[0].count("\n")]
        end = match.end()
    left = "".join([*parts, text[end:]]).split("\n")
    return [
        line._replace(text=rest.strip())
        for line, rest in zip(lines, left, strict=False)
        if rest.strip()
    ]


def _with_other_lines(
    rows: list[BoardRow], others: list[TextLine], context: BoardContext
) -> list[BoardRow]:
    """Add the rows of the lines that are not in the solver's format, in the order of the file."""
    return sorted([*rows, *read_plain(others, context)], key=lambda row: row.line)


# Answer set programming

_ASP_PAIR = re.compile(r"\b([A-Za-z]\w{0,50})\(\s*([0-9]{1,9})\s*,\s*([0-9]{1,9})\s*\)")
_ATOMS = re.compile(r"(?:ANSWER\s+|\{)?(?:[A-Za-z]\w*+(?:\([-\w\s,]*+\))?[.,]?\s*+)++\}?")
_QUEEN_PREDICATE = re.compile(r"(?i)q|queens?|stars?")
_CLINGO_LOG = re.compile(
    r"(?i)answer\W*[0-9]+(\s*\(time.*)?|(cpu )?time\s*:.*|[a-z][\w ]*version .*"
)


def is_asp(lines: list[TextLine], _: BoardContext) -> bool:
    texts = (line.text for line in lines if "(" in line.text)
    return any(_ASP_PAIR.search(text) and _ATOMS.fullmatch(text) for text in texts)


def read_asp(lines: list[TextLine], context: BoardContext) -> list[BoardRow]:
    """Read answer sets. Each is a line of atoms, which may be wrapped, or has a line for each."""
    lines = without_comments(lines, COMMENT, context)
    predicate = _queen_predicate(lines, context)
    context.base = 1
    rows: list[BoardRow] = []
    follows_heading = False
    is_in_answer = False
    for line in lines:
        pairs = _asp_pairs(line, predicate, context)
        row = BoardRow("pairs", line.number, pairs, is_first=line.follows_blank)
        is_wrapped = is_in_answer and bool(pairs) and not line.follows_blank
        if follows_heading:
            rows.append(row)
        elif is_wrapped:
            rows[-1] = rows[-1]._replace(cells=[*rows[-1].cells, *pairs])
        elif len(pairs) == 1:
            rows.append(row._replace(kind="numbers", cells=pairs[0]))
        else:
            rows.append(row if pairs else row._replace(kind="prose", cells=""))
        is_in_answer = follows_heading or is_wrapped
        follows_heading = line.text.startswith("Answer:")
    return rows


def _queen_predicate(lines: list[TextLine], context: BoardContext) -> str | None:
    """Return the name of the atoms that are queens."""
    names: set[str] = {atom[1] for line in lines for atom in _ASP_PAIR.finditer(line.text)}
    names.discard("block")
    if len(names) <= 1:
        return min(names, default=None)
    queens = set(filter(_QUEEN_PREDICATE.fullmatch, names))
    if len(queens) != 1:
        listed = " or ".join(sorted(names)[:5])
        raise context.error(lines[0].number, f"the queens could be {listed}; show only one")
    context.remark(f"Ignored the atoms named {', '.join(sorted(names - queens))}.")
    return queens.pop()


def _asp_pairs(line: TextLine, predicate: str | None, context: BoardContext) -> list[list[int]]:
    """Return the queens on a line. Refuse a broken atom, and a board in another format."""
    text = line.text
    pairs = [[int(r), int(c)] for name, r, c in _ASP_PAIR.findall(text) if name == predicate]
    if pairs:
        is_wrong = len(re.findall(rf"\b{predicate}\b", text)) != len(pairs)
    elif "(" in text:
        is_wrong = bool(predicate and re.search(rf"\b{predicate}\s*\(", text))
    else:
        is_a_board = line.number in context.blocks or bool(LIKE_A_BOARD.search(text[:999]))
        is_wrong = is_a_board and not _CLINGO_LOG.fullmatch(text)
    if is_wrong:
        raise context.error(line.number, f"cannot read {quoted(text)} as atoms such as queen(1,2)")
    return pairs


# MiniZinc

_END_OF_SOLUTION = "-" * 10
_ARRAY = re.compile(r"(?m)^(?P<name>\w+)\s*=\s*(?:\[[^;=]*\]|array[12]d[^;=]*\))\s*;")
_NO_VALUE = re.compile(rf"[ ;]*|{_END_OF_SOLUTION}|\w+\s*=")
_SOLVER_LIST = re.compile(SOLVER_LIST)


def is_minizinc(lines: list[TextLine], _: BoardContext) -> bool:
    if any(_SOLVER_LIST.search(line.text, 0, 200) for line in lines):
        return True
    has_solutions = any(line.text == _END_OF_SOLUTION for line in lines)
    return has_solutions and any(line.text.endswith("];") for line in lines)


def read_minizinc(
    lines: list[TextLine], context: BoardContext, *, is_one_solution: bool = False
) -> Iterator[BoardRow]:
    """Read MiniZinc's output. Where a solution has several arrays, only one is the board."""
    text = _joined(lines)
    solutions = text.split(f"\n{_END_OF_SOLUTION}")
    names = max((set(_ARRAY.findall(solution)) for solution in solutions), key=len)
    if len(names) > 1 and (len(solutions) > 1 or is_one_solution):
        others = names - {board_name(names, context)}
        lines = _cut_out(lines, (each for each in _ARRAY.finditer(text) if each["name"] in others))
    return read_plain([line for line in lines if not _NO_VALUE.fullmatch(line.text)], context)


# Essence

_LETTING = re.compile(r"(?i)letting +(?P<name>\w+) *(?:=|be\b)\s*")
_COLLECTION = re.compile(r"(?i)(?:function|sequence|relation)?\s*(?=[\[({])")
_DOMAIN = re.compile(r";\s*int\([-\d., ]*\)")
_NO_ARRAY = re.compile(r"(?i)\$|language\s+essence|letting +(?!n\b)\w+ *(=|be) *-?\w+$")
_PARAMETER = re.compile(r"(?i)(letting\s+)?(n|blocks|init|diags)\s*(=|be\b)")


def is_essence(lines: list[TextLine], _: BoardContext) -> bool:
    return any(line.text[:8].lower() == "letting " for line in lines)


def read_essence(lines: list[TextLine], context: BoardContext) -> list[BoardRow]:
    """Read the solutions of Conjure and Savile Row, in which each `letting` gives a value."""
    lines = [
        line._replace(text=_DOMAIN.sub("", line.text.partition("$")[0]).strip())
        for line in without_comments(lines, _NO_ARRAY, context)
    ]
    has_parameters = any(_PARAMETER.match(line.text) for line in lines)
    if has_parameters or not re.search(r"[\[({]", _joined(lines)):
        raise InputError("this is a problem, not its boards; give it as --problem")
    names = {letting["name"] for line in lines if (letting := _LETTING.match(line.text))}
    wanted = board_name(names, context) if names else None
    rows = []
    others = []
    remaining = (line for line in lines if line.text)
    for line in remaining:
        letting = _LETTING.match(line.text)
        if letting is None:
            others.append(line)
            continue
        value = line._replace(text=line.text[letting.end() :])
        if not value.text:
            value = next(remaining, value)
        start = _COLLECTION.match(value.text)
        if start is None:
            raise context.error(line.number, f"cannot read the value of {letting['name']}")
        value = value._replace(text=value.text[start.end() :])
        if letting["name"] == wanted:
            listed, after = read_list(value, remaining, context)
            if after:
                raise outside_brackets(after)
            rows += listed
        else:
            lines_of_list(value, remaining)  # which are passed over
    return _with_other_lines(rows, others, context)


# Named variables, as z3 and the solvers of XCSP3 print them

_INDEXED_NAME = re.compile(r"(?P<array>[A-Za-z_]+?)((?:_*[0-9]{1,9}+|\[[0-9]{1,9}\]){1,2})")
_ASSIGNMENT = re.compile(r"([A-Za-z][\w\[\]]{0,50})[ ]*=[ ]*(-?[0-9]{1,3}|[Tt]rue|[Ff]alse)\b")
_ASSIGNMENTS = re.compile(
    rf"(?m)^[\[{{]?(?:{_ASSIGNMENT.pattern}[,;]?\s*){{3,}}[\]}}]?[,;]?$"
    r"|^(?:v\s+)?<instantiation\b(?:(?!<instantiation)[\s\S])*?</instantiation>"
)
_XCSP3_LOG = re.compile("[csod]( |$)")
_XCSP3_LISTS = re.compile(r"<list>(?P<names>[^<]*)</list>\s*<values>(?P<values>[^<]*)<")
_XCSP3_RUN = re.compile(r"(?P<value>.+?)(?:x(?P<times>[0-9]{1,4}))?")

_Array = dict[tuple[int, ...], str]  # the value at each index


class _Variable(NamedTuple):
    name: str
    value: str


def has_variables(lines: list[TextLine], _: BoardContext) -> bool:
    return any(map(_variables, _ASSIGNMENTS.finditer(_joined(lines))))


def read_variables(lines: list[TextLine], context: BoardContext) -> list[BoardRow]:
    """Read `q_3 = 1` as the column of a row, and `x_1_2 = True` as a queen on a square."""
    lines = without_comments(lines, _XCSP3_LOG, context)
    text = _joined(lines)
    rows = []
    answers = []
    index = 0  # of the line on which the answer starts
    counted_to = 0
    for answer in _ASSIGNMENTS.finditer(text):
        arrays = _arrays(_variables(answer), context)
        if not arrays:
            continue
        answers.append(answer)
        index += text.count("\n", counted_to, answer.start())
        counted_to = answer.start()
        for array in arrays[board_name(arrays, context)]:
            rows += _rows_of_array(array, lines[index].number, context)
    return _with_other_lines(rows, _cut_out(lines, answers), context)


def _variables(answer: re.Match[str]) -> list[_Variable]:
    """Return the variables of an answer; none unless three or more of them have an index."""
    if "<" in answer[0]:
        return _xcsp3_variables(answer[0])
    variables = [_Variable(name, value) for name, value in _ASSIGNMENT.findall(answer[0])]
    indexed = sum(bool(_INDEXED_NAME.fullmatch(variable.name)) for variable in variables)
    return variables if indexed > 2 else []


def _xcsp3_variables(instantiation: str) -> list[_Variable]:
    """Pair the names with the values. `q[]` is a whole array, and `0x3` is 0 three times."""
    lists = _XCSP3_LISTS.search(re.sub(r"(?m)^v\b", "", instantiation))
    names = lists["names"].split() if lists else []
    words = lists["values"].split() if lists else []
    values: list[str] = []
    for word in words:
        if run := _XCSP3_RUN.fullmatch(word):
            values += [run["value"]] * int(run["times"] or 1)
    if len(names) == 1 and names[0].endswith("[]"):
        names = [f"q[{index}]" for index in range(len(values))]
    if len(names) != len(values) or not any(map(_INDEXED_NAME.fullmatch, names)):
        raise InputError("an XCSP3 <list> must be one whole array, or name a variable a value")
    return [_Variable(name, value) for name, value in zip(names, values, strict=True)]


def _arrays(variables: list[_Variable], context: BoardContext) -> dict[str, list[_Array]]:
    """Gather the variables by the name of their array. A repeated index starts another board."""
    arrays: dict[str, list[_Array]] = {}
    for name, value in variables:
        indexed = _INDEXED_NAME.fullmatch(name)
        if indexed is None:
            context.remark(f"Ignored the variable {quoted(name)}.")
            continue
        index = tuple(map(int, re.findall("[0-9]+", name)))
        boards = arrays.setdefault(indexed["array"], [{}])
        if index in boards[-1]:
            boards.append({})
        boards[-1][index] = value
    return arrays


def _rows_of_array(array: _Array, line: int, context: BoardContext) -> list[BoardRow]:
    if all(len(index) == 1 for index in array):
        values: list[tuple[int, list[Item]]] = [
            (index[0], [Atom(line, value)]) for index, value in array.items()
        ]
        return rows_in_list(Brackets(line, in_order_of_index(values, line)), context)
    queens = []
    for index, value in array.items():
        if len(index) != 2 or value.lower() not in ("0", "1", "false", "true"):
            raise context.error(line, "each square needs a row, a column, and 0 or 1 as its value")
        if value.lower() in ("1", "true"):
            queens.append(list(index))
    return [BoardRow("pairs", line, queens, is_first=True)]
