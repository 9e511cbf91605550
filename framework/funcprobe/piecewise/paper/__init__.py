"""The testers of Hanneke and Yang."""

__all__: list[str] = []
