"""The errors that belong to ledgers and to labelling by hand."""

from funcprobe.errors import FuncprobeError


class LedgerError(FuncprobeError, RuntimeError):
    """A ledger is refused, or cannot be written."""


class LabelsNeeded(FuncprobeError):
    """A `ByHand` sheet lists points that need values. Fill them in and ask the same question again."""
