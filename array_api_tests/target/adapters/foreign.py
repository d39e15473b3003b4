"""Adapters that come from outside the suite: named by the user, or registered by a package."""

import dis
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from types import CodeType, FunctionType, ModuleType
from typing import Any, get_args

from ...errors import LIBRARY_ERRORS, UsageError, describe, show, unknown
from ...spaces.planner import Cost
from ..loading import attribute_of, imported, is_dotted_name
from .base import GUIDE, Adapter


def named_adapter(name: str, xp: Any) -> Adapter:
    """`name` is MODULE:FUNCTION."""
    return foreign_adapter(f"the adapter {name!r}", lambda: _function(name), xp)


def _function(name: str) -> Any:
    module, _, attribute = name.partition(":")
    if not (is_dotted_name(module) and is_dotted_name(attribute)) or module.endswith(".py"):
        raise UsageError("give MODULE:FUNCTION, such as my_adapter:adapt for adapt in my_adapter.py.")
    return attribute_of(imported(module), module, attribute)


def foreign_adapter(title: str, load: Callable[[], Any], xp: Any) -> Adapter:
    try:
        adapt = load()
        if not callable(adapt):
            raise UsageError(f"it must be a function that takes xp, not {show(adapt, 60)}.")
        return _completed(adapt(xp))
    except UsageError as error:
        raise UsageError(f"cannot use {title}: {error} {GUIDE}") from None
    except LIBRARY_ERRORS as error:
        problem = f"{title} raised {describe(error)}."
        if "slow_calls" in problem:
            problem += ' Give cost="compiles" in its place, as CHANGELOG.md says under "Upgrading".'
        raise UsageError(f"{problem} {GUIDE}") from error


def _completed(adapter: object) -> Adapter:
    """With the imports that its functions need in a reproducer."""
    if not isinstance(adapter, Adapter):
        raise UsageError(f"it must return an Adapter, not {show(adapter, 60)}.")
    if not isinstance(adapter.name, str):
        raise UsageError(f"the first argument of Adapter is its name, not {show(adapter.name, 60)}.")
    if adapter.cost not in (None, *get_args(Cost)):
        raise unknown("cost", str(adapter.cost), get_args(Cost))
    for field in ("devices", "streams", "setup", "notes", "gpus"):
        if isinstance(getattr(adapter, field), str):
            raise UsageError(f"{field} must be a list of strings, not one string.")
    imports: list[str] = []
    for role, function in _carried(adapter).items():
        if not isinstance(function, FunctionType) or function.__name__ == "<lambda>":
            raise UsageError(f"reproducers carry the source of {role}, so write it with def.")
        if local := [name for name in function.__code__.co_freevars if name != "xp"]:
            raise UsageError(f"reproducers carry {role} alone, so move {local[0]} to the top of the module.")
        imports += _imports(function, {function})
    return replace(adapter, setup=[*adapter.setup, *sorted({*imports} - {"import numpy as np"})])


def _carried(adapter: Adapter) -> dict[str, object]:
    found = {
        role: getattr(adapter, role) for role in ("to_host", "put", "address", "use_device", "synchronize")
    }
    found |= {f"the make of {name}": each.make for name, each in adapter.representations.items()}
    found |= {mode: f for engine in adapter.autodiff for mode, f in engine.modes.items()}
    return {role: function for role, function in found.items() if function is not None}


def _imports(function: FunctionType, seen: set[FunctionType]) -> Iterator[str]:
    """For the globals that it uses. A reproducer carries the functions among them, but for NumPy's."""
    for name in _loaded_globals(function.__code__) & function.__globals__.keys():
        value = function.__globals__[name]
        home = str(getattr(value, "__module__", ""))
        if isinstance(value, ModuleType):
            yield f"import {name}" if name == value.__name__ else f"import {value.__name__} as {name}"
        elif not isinstance(value, FunctionType) or home.partition(".")[0] == "numpy":
            is_at_home = getattr(sys.modules.get(home), name, None) is value
            yield f"from {home if is_at_home else function.__globals__['__name__']} import {name}"
        elif value not in seen:
            seen.add(value)
            yield from _imports(value, seen)


def _loaded_globals(code: CodeType) -> set[str]:
    inner = [_loaded_globals(const) for const in code.co_consts if isinstance(const, CodeType)]
    return {step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"}.union(*inner)
