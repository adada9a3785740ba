"""The `dp` engine: counting by dynamic programming, with no solution ever listed.

Start at frontier.py, which is the algorithm. The other files prepare its steps, and keep its sums.
"""
