import pytest

import exactmix as em


@pytest.fixture
def read_text(tmp_path):
    """Read a text as if it were a file with this suffix."""

    def read(text, suffix=".csv", **options):
        path = tmp_path / f"chain{suffix}"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return em.read(path, **options)

    return read
