"""The built-in function classes."""
