"""Function classes: what a plugin subclasses, and the checked view that testers use."""
