"""Access to f. Every query passes through one `Meter`."""

__all__: list[str] = []
