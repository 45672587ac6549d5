"""Naming a file, and replacing its content in one step."""

import os
import shutil
import tempfile
from pathlib import Path

from exactmix.errors import InvalidInput, brief


def as_path(path: object) -> Path:
    """Read an argument that names a file."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InvalidInput(f"expected the path of a file, not {brief(path)}")
    return Path(os.path.expanduser(path))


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
