"""What share of a function of many variables is linear, or additive?"""

__all__: list[str] = []
