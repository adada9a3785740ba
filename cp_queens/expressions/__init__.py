"""The expression language: its syntax, its tree and its value on a board.

    text ──> source, syntax ──┐
                              ├──> Python's `ast` ──> expand ──> tree ──> evaluate
    q[0] < q[1] ──> operators ┘

Read `tree.py` and `evaluate.py` first: they are all that an engine sees. `build.py` makes the
nodes. `expand.py` runs an expression once, with the variables left unknown, and `language.py`
lists the names and functions that it may use.
"""
