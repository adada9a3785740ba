"""`python -m cp_queens` is the `cpqueens` command."""

from cp_queens.cli.main import main

main()
