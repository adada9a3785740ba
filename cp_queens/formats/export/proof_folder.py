"""The folder of a proof, which is put in place whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from cp_queens.errors import InputError, quoted

FILES = ("problem.toml", "solutions.json", "formula.cnf", "proof.drat", "README.txt")


class ProofFolder:
    """A context in which files go to a hidden draft, until `put_in_place` renames it to `path`.

    Enter it before a search, so that a place that cannot be written costs no work.
    """

    def __init__(self, output: object) -> None:
        if not isinstance(output, str | os.PathLike) or os.fspath(output) in ("", "-"):
            raise InputError(f"a proof needs the name of a folder, not {quoted(output)}")
        self._name = os.fspath(output)
        self.path = Path(os.path.realpath(output))
        hidden = f".cpqueens-{secrets.token_hex(6)}"
        self._draft = self.path.parent / f"{hidden}.part"
        self._earlier_proof = self.path.parent / f"{hidden}.old"

    def __enter__(self) -> Self:
        with self._reporting_errors():
            self._check_replaceable()
            self._draft.mkdir()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._earlier_proof.exists() and not self.path.exists():
            self._earlier_proof.rename(self.path)  # the draft failed to take its place
        shutil.rmtree(self._draft, ignore_errors=True)
        shutil.rmtree(self._earlier_proof, ignore_errors=True)

    def write(self, name: str, chunks: Iterable[bytes]) -> None:
        with self._reporting_errors(), open(self._draft / name, "wb") as file:
            file.writelines(chunks)

    def put_in_place(self) -> None:
        with self._reporting_errors():
            self._check_replaceable()  # again, since a search can take long
            if self.path.exists():
                self.path.rename(self._earlier_proof)
            self._draft.rename(self.path)

    def _check_replaceable(self) -> None:
        """Refuse to replace anything but an empty folder or an earlier proof."""
        path = self.path
        if not path.parent.is_dir():
            raise InputError(f"cannot write {self._name}: there is no folder {path.parent}")
        if not path.exists():
            return
        if not path.is_dir() or set(os.listdir(path)) not in (set(), set(FILES)):
            raise InputError(
                f"{self._name} holds something other than a proof; name a new or empty folder"
            )
        if path == Path.cwd():
            raise InputError("a proof replaces its folder, so name another than the current one")
        if os.path.ismount(path):
            raise InputError(
                f"a proof replaces its folder, and {self._name} is a mount point; "
                "name a new folder inside it"
            )

    @contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"cannot write {self.path}: {error.strerror}") from error
