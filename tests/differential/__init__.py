"""One differential test of all the features together, against a naive oracle.

    cases.py        A problem as plain data, and the Python that states it to the package
    generator.py    The problem of a seed
    grammar.py      Random expressions
    moves.py        How each kind of piece attacks
    oracle.py       The solutions, by trying every arrangement
    comparison.py   Each task's answer, held against the oracle's

`moves.py` and `oracle.py` follow the docs. They import nothing from the package.

    To add              Edit
    A kind of piece     KINDS in moves.py
    A word              `words` in oracle.py, and a template in grammar.py
    An engine           Nothing; but SETTINGS and `is_stated_refusal` in comparison.py, if need be
    A task              A function in comparison.py, and its line in TASKS
"""
