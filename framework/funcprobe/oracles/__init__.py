"""Access to f. Every query passes through one `Meter`."""

from funcprobe.oracles.by_hand import ByHand
from funcprobe.oracles.command import Command
from funcprobe.oracles.errors import LabelsNeeded, LedgerError
from funcprobe.oracles.workers import parallel

__all__ = ["ByHand", "Command", "LabelsNeeded", "LedgerError", "parallel"]
