"""Everything funcprobe raises on purpose."""


class FuncprobeError(Exception):
    """The root of funcprobe's errors."""


class InputError(FuncprobeError, ValueError):
    """An argument, table or file cannot be used."""


class OracleError(FuncprobeError, RuntimeError):
    """The function under test failed, or gave something that is no value."""


class BudgetError(InputError):
    """The next queries would exceed the budget."""


class PluginError(FuncprobeError, RuntimeError):
    """A plugin cannot be loaded, or broke the contract of a hook."""
