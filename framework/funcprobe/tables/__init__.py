"""Tables as people save them."""

__all__: list[str] = []
