"""Results as pictures and as HTML. Each module is imported when it is first used."""
