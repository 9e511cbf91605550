"""Learn the shape of a function that you can only call, from very few calls, with a guarantee."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
