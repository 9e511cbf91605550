"""The `funcprobe` command: parsing and printing only."""

from funcprobe.cli.app import main

__all__ = ["main"]
