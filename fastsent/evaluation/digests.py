"""A digest of a setting or a scorer that changes when its behaviour may, and is the same in every process."""

import sys
import sysconfig
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import joblib
import numpy as np

_LIBRARY_FOLDERS = (
    *map(sysconfig.get_path, ("stdlib", "purelib", "platlib")),
    str(Path(__file__).parents[1]),
)


def digest_of(value: Any) -> str:
    """Pickling would give only a function's name. This reads a user's own code, and every value that it can reach."""
    return _digest(value, {})


def _digest(value: Any, seen: dict[int, tuple[str, Any]]) -> str:
    """`seen` has each object's digest, and holds the object so that no other gets its id."""
    if isinstance(value, str | bytes | int | float | None):
        return repr(value)
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        return joblib.hash(value)
    if id(value) not in seen:
        seen[id(value)] = "a cycle", value
        parts = [_digest(part, seen) for part in _parts_of(value)]
        if isinstance(value, set | frozenset):  # their order follows the hash seed
            parts.sort()
        seen[id(value)] = joblib.hash(repr([type(value).__name__, parts])), value
    return seen[id(value)][0]


def _parts_of(value: Any) -> list[Any]:
    if type(value) in (list, tuple, set, frozenset):
        return list(value)
    if type(value) is dict:
        return [part for item in sorted(value.items(), key=lambda item: repr(item[0])) for part in item]
    if isinstance(value, ModuleType):
        return [value.__name__]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, value.co_consts]
    if isinstance(value, FunctionType):
        return _parts_of_function(value)
    if isinstance(value, type):
        if _is_in_library(getattr(sys.modules.get(value.__module__), "__file__", None), value.__module__):
            return [value.__module__, value.__qualname__]
        members = {name: part for name, part in vars(value).items() if callable(part) or name[:2] != "__"}
        return [value.__bases__, members]
    if isinstance(value, staticmethod | classmethod | property):
        return [value.fget if isinstance(value, property) else value.__func__]
    try:
        reduced = value.__reduce_ex__(4)
    except TypeError:  # such as a lock or an open file
        return []
    if isinstance(reduced, str):  # it is pickled by name, as a cached function is
        return [reduced, getattr(value, "__wrapped__", None)]
    return [*reduced[:3], *(list(items or ()) for items in reduced[3:5])]


def _parts_of_function(function: FunctionType) -> list[Any]:
    code = function.__code__
    if _is_in_library(code.co_filename, function.__module__) and "<locals>" not in function.__qualname__:
        return [function.__module__, function.__qualname__, getattr(function, "__wrapped__", None)]
    closure = [_contents(cell) for cell in function.__closure__ or ()]
    used = {name: function.__globals__[name] for name in _names_in(code) if name in function.__globals__}
    return [code, function.__defaults__, function.__kwdefaults__, closure, used]


def _contents(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # a variable that is not yet assigned
        return None


def _names_in(code: CodeType) -> set[str]:
    return set(code.co_names).union(
        *(_names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    )


def _is_in_library(file: str | None, module: str | None) -> bool:
    """Installed code goes by its name. The code of a notebook or a prompt has no file, and is the user's own."""
    if (module or "").partition(".")[0] in sys.stdlib_module_names and not file:
        return True
    return file is not None and any(map(Path(file).is_relative_to, _LIBRARY_FOLDERS))
