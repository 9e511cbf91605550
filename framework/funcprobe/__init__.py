"""Learn the shape of a function that you can only call, from very few calls, with a guarantee."""
# ruff: noqa

from funcprobe.arrays import Bools as Bools, Floats as Floats, Ints as Ints
from funcprobe.classes.base import FunctionClass as FunctionClass
from funcprobe.classes.digits import shifted as shifted, short as short
from funcprobe.classes.fits import Erm as Erm, Fit as Fit, Fits as Fits
from funcprobe.classes.lookup import function_class as function_class
from funcprobe.errors import (
    BudgetError as BudgetError,
    FuncprobeError as FuncprobeError,
    InputError as InputError,
    OracleError as OracleError,
    PluginError as PluginError,
)
from funcprobe.hookspecs import hookimpl as hookimpl
from funcprobe.oracles import *
from funcprobe.oracles.rows import Pool as Pool, Table as Table
from funcprobe.piecewise.check import check as check
from funcprobe.piecewise.paper import *
from funcprobe.piecewise.verdict import Verdict as Verdict, Witness as Witness
from funcprobe.registry import load_plugin as load_plugin
from funcprobe.shares import *
from funcprobe.symbolic import *
from funcprobe.tables import *
from funcprobe.piecewise.count import Count as Count, count as count
from funcprobe.piecewise.distance import Distance as Distance, distance as distance
from funcprobe.piecewise.function import PiecewiseFunction as PiecewiseFunction
from funcprobe.piecewise.recover import Recovery as Recovery, recover as recover
from funcprobe.piecewise.storage import fit_from_json as fit_from_json, load_fit as load_fit
