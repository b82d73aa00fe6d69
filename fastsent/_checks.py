"""Argument checks whose errors name the option, what arrived and what would do."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np


def wrong(name: str, value: object, wanted: str) -> ValueError:
    return ValueError(f"{name} is {value!r}, but must be {wanted}.")


def one_of(name: str, value: Any, choices: Collection[str | None], also: str = "") -> Any:
    if not (value is None or isinstance(value, str)) or value not in choices:
        raise wrong(name, value, "one of " + ", ".join(map(repr, choices)) + (also and f", or {also}"))
    return value


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise wrong(name, value, "True or False")
    return bool(value)


def is_whole(value: Any, lowest: int, highest: float = math.inf) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and lowest <= int(value) <= highest


def whole(name: str, value: Any, lowest: int, highest: float = math.inf, also: str = "") -> int:
    if not is_whole(value, lowest, highest):
        upper = "up" if highest == math.inf else f"to {highest:,}"
        raise wrong(name, value, f"a whole number from {lowest} {upper}" + (also and f", or {also}"))
    return int(value)


def positive(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise wrong(name, value, "a number above 0")
    return float(value)


def fraction(name: str, value: Any) -> float:
    if not isinstance(value, Real | np.bool_) or not 0 <= float(value) <= 1:
        raise wrong(name, value, "a number from 0 to 1")
    return float(value)
