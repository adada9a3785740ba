"""A problem as a MiniZinc model. Start reading at writer.py."""

from cp_queens.formats.export.minizinc.writer import write_minizinc

__all__ = ["write_minizinc"]
