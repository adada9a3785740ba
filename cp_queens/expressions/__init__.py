"""The expression language: its syntax, its tree and its value on a board."""
