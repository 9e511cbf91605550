"""Questions about the pieces of a function of one variable."""
