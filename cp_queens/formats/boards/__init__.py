"""Reads the boards of queens or other pieces that `check` verifies. Start at ../board_file.py.

    chunks of text ──> lines ──> rows ──> placements

1. `spool.py` cuts the text into lines, and sets aside the long blocks that NumPy can parse.
2. One reader turns lines into rows of cells, the `BoardRow` of `context.py`: `plain.py` with
   `bare_rows.py` and `lists.py`, or `solvers.py`, `json_boards.py` or `sat.py`.
3. `settling.py` decides what only the whole file shows, with `numbers.py`. Then `placing.py` and
   `drawings.py` put the pieces on their squares.
"""
