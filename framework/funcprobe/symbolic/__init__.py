"""Formulas: parsing them, proving things about them, and making classes of them."""

__all__: list[str] = []
