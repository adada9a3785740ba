"""A CP-SAT model in OR-Tools' own format."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from cp_queens.errors import InputError

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel


def write_cpsat(model: "CpModel", *, as_text: bool) -> bytes:
    """Return the model's protobuf, as text or in binary."""
    # OR-Tools writes only to a named file, and picks text or binary by its extension.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.txt" if as_text else "model.pb")
        if not model.export_to_file(str(path)):
            raise InputError(f"OR-Tools could not write the model to {folder}")
        return path.read_bytes()
