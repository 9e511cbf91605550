"""Formulas: parsing them, proving things about them, and making classes of them."""

from funcprobe.symbolic.containment import Membership, membership
from funcprobe.symbolic.verification import Crossing, Verification, verify

__all__ = ["Crossing", "Membership", "Verification", "membership", "verify"]
