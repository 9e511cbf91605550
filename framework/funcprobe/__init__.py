"""Learn the shape of a function that you can only call, from very few calls, with a guarantee."""

from funcprobe.arrays import Bools, Floats, Ints
from funcprobe.classes.base import FunctionClass
from funcprobe.classes.digits import shifted, short
from funcprobe.classes.fits import Erm, Fit, Fits
from funcprobe.classes.lookup import function_class
from funcprobe.errors import BudgetError, FuncprobeError, InputError, OracleError, PluginError
from funcprobe.hookspecs import hookimpl
from funcprobe.oracles import ByHand, Command, LabelsNeeded, LedgerError, parallel
from funcprobe.oracles.rows import Pool, Table
from funcprobe.piecewise.check import check
from funcprobe.piecewise.count import Count, count
from funcprobe.piecewise.distance import Distance, distance
from funcprobe.piecewise.function import PiecewiseFunction
from funcprobe.piecewise.paper import NoiseSensitivity, Plan, noise_sensitivity, plan
from funcprobe.piecewise.recover import Recovery, recover
from funcprobe.piecewise.storage import fit_from_json, load_fit
from funcprobe.piecewise.verdict import Verdict, Witness
from funcprobe.registry import load_plugin
from funcprobe.shares import (
    Cost,
    Design,
    Estimate,
    Estimator,
    Features,
    Inputs,
    Linearity,
    LinearityPlan,
    Probe,
    Problem,
    Response,
    degrees_of_freedom,
    in_blocks,
    linearity,
    plan_linearity,
)
from funcprobe.symbolic import Crossing, Membership, Verification, membership, verify
from funcprobe.tables import read_pool, read_table

__all__ = [
    "Bools",
    "BudgetError",
    "ByHand",
    "Command",
    "Cost",
    "Count",
    "Crossing",
    "Design",
    "Distance",
    "Erm",
    "Estimate",
    "Estimator",
    "Features",
    "Fit",
    "Fits",
    "Floats",
    "FuncprobeError",
    "FunctionClass",
    "InputError",
    "Inputs",
    "Ints",
    "LabelsNeeded",
    "LedgerError",
    "Linearity",
    "LinearityPlan",
    "Membership",
    "NoiseSensitivity",
    "OracleError",
    "PiecewiseFunction",
    "Plan",
    "PluginError",
    "Pool",
    "Probe",
    "Problem",
    "Recovery",
    "Response",
    "Table",
    "Verdict",
    "Verification",
    "Witness",
    "check",
    "count",
    "degrees_of_freedom",
    "distance",
    "fit_from_json",
    "function_class",
    "hookimpl",
    "in_blocks",
    "linearity",
    "load_fit",
    "load_plugin",
    "membership",
    "noise_sensitivity",
    "parallel",
    "plan",
    "plan_linearity",
    "read_pool",
    "read_table",
    "recover",
    "shifted",
    "short",
    "verify",
]
