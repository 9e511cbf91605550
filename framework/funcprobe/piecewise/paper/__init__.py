"""The testers of Hanneke and Yang, "Testing Piecewise Functions"."""

from funcprobe.piecewise.paper.planner import Plan, plan
from funcprobe.piecewise.paper.sensitivity import NoiseSensitivity, noise_sensitivity

__all__ = ["NoiseSensitivity", "Plan", "noise_sensitivity", "plan"]
