"""Writing a chain to a file."""

import os
import shutil
import tempfile
from pathlib import Path

from exactmix.chain.core import Chain, require_chain
from exactmix.errors import InvalidInput
from exactmix.files.json_format import write_json
from exactmix.files.matrices import write_matrix
from exactmix.files.reading import as_path

__all__ = ["write"]

_DELIMITERS = {"csv": ",", "tsv": "\t"}


def write(chain: Chain, path: str | os.PathLike[str], *, format: str | None = None) -> None:
    """Write a chain as "json", "csv" or "tsv"; the suffix gives the format unless it is named.

    JSON reads back equal, with states, labels and parameters. A table keeps the entries, and the
    states as text. The file is replaced in one step, so an error leaves an older one as it was.

    >>> import pathlib, tempfile
    >>> cube = em.families.hypercube(2)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     em.write(cube, pathlib.Path(folder, "cube.json"))
    ...     em.read(pathlib.Path(folder, "cube.json")) == cube
    True
    """
    chain, path = require_chain(chain), as_path(path)
    format = format or path.suffix.lower().removeprefix(".")
    if format not in ("json", *_DELIMITERS):
        raise InvalidInput(f"cannot write {path.name}: the format must be json, csv or tsv")
    text = write_json(chain) if format == "json" else write_matrix(chain, _DELIMITERS[format])
    try:
        replace_file(path, text.encode())
    except UnicodeError:
        raise InvalidInput(f"cannot write {path.name}: a name is not valid Unicode") from None


def replace_file(path: Path, content: bytes) -> None:
    """Give a file this content in one step, or leave it as it was."""
    try:
        target = path.resolve()
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".exactmix-") as folder:
            draft = Path(folder, "draft")
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InvalidInput(f"cannot write {path}: {error.strerror}") from None
