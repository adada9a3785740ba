import pickle

import pytest

from cp_queens import InputError, Problem, at
from cp_queens.expressions import build
from cp_queens.expressions.context import Function
from cp_queens.expressions.expand import expand


def selectors_in(source):
    seen = []

    def record(context, *arguments, selector=None):
        seen.append(selector)
        return build.TRUE

    language = Problem(4).layout.language()
    functions = {**language.functions, "at": Function(record, "at(...)", selects=True)}
    expand(source, language._replace(functions=functions), {})
    return seen


@pytest.mark.parametrize("selector", ["white:queen", "#", "(]", "+1" * 300, "it's", "a\\'\"", ""])
def test_quoted_text_reaches_the_function(selector):
    text = f"at(0, 1, {selector!r}) + at({selector!r}, )  # it's a comment\n + at(1 + 1)"
    assert selectors_in(text) == [selector, selector, None]
    built = pickle.loads(pickle.dumps(at(0, 1, selector)))
    assert selectors_in(built) == selectors_in(str(built)) == [selector]


@pytest.mark.parametrize(
    "text",
    ["'a'", "abs('a')", "at('a', 1)", "at(('a'))", "at(1 + 'a')", "at(f'a')", "at(')", "at['a']"],
)
def test_quoted_text_is_refused_anywhere_else(text):
    with pytest.raises(InputError, match="not quoted text"):
        selectors_in(text)


def test_a_selector_is_text_that_names_some_pieces():
    with pytest.raises(InputError, match="no piece here is 'white'"):
        Problem(4).require(at(0, 0, "white"))
    with pytest.raises(InputError, match="a selector is text"):
        at(0, 0, 1)
