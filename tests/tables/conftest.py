import pytest

import funcprobe as fp


@pytest.fixture
def read(tmp_path):
    """Save some text or bytes as a file, and read it as a table."""

    def read(content, **options):
        file = tmp_path / "data.csv"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return fp.read_table(file, **options)

    return read
