"""What share of a function of many variables is linear, or additive?"""

from funcprobe.shares.answer import Linearity
from funcprobe.shares.blocks import Design, Response, in_blocks
from funcprobe.shares.choice import LinearityPlan, plan_linearity
from funcprobe.shares.estimator import Cost, Estimate, Estimator
from funcprobe.shares.features import Features
from funcprobe.shares.inputs import Inputs
from funcprobe.shares.probe import Probe
from funcprobe.shares.problem import Problem
from funcprobe.shares.question import linearity
from funcprobe.shares.ratios import degrees_of_freedom

__all__ = [
    "Cost",
    "Design",
    "Estimate",
    "Estimator",
    "Features",
    "Inputs",
    "Linearity",
    "LinearityPlan",
    "Probe",
    "Problem",
    "Response",
    "degrees_of_freedom",
    "in_blocks",
    "linearity",
    "plan_linearity",
]
