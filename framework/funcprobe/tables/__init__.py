"""Tables from files. The readers, and polars with them, are imported on first use."""

from funcprobe.tables.reading import read_pool, read_table

__all__ = ["read_pool", "read_table"]
