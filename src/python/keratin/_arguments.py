"""Checking a caller's arguments, and converting them for the library. An error names its argument.

ctypes would cut a string at its first zero byte and wrap a large integer around, and the library
trusts the lengths of arrays. So every argument passes through this module.
"""

import json
import numbers
import os
import sys
from collections.abc import Iterable, Mapping
from ctypes import Array, c_char_p
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InputError, WrongTypeError

PathLike = str | os.PathLike[str]

MAX_INT = 2**31 - 1

# The most points, corners or pixels in an array. It is checked before any copy is made.
MAX_ITEMS = 2**30


def wrong_type(name: str, expected: str, value: object) -> WrongTypeError:
    return WrongTypeError(f"{name} must be {expected}, not {type(value).__name__}")


def text(name: str, value: object) -> bytes:
    if not isinstance(value, str):
        raise wrong_type(name, "a string", value)
    if "\0" in value:
        raise InputError(f"{name} holds a null character")
    try:
        return value.encode(errors="surrogateescape")
    except UnicodeError as error:
        raise InputError(f"{name} is not valid text: {error}") from None


def path(name: str, value: object) -> bytes:
    if not isinstance(value, str | bytes | os.PathLike):
        raise wrong_type(name, "a path", value)
    return text(name, os.fsdecode(value))


def optional_path(name: str, value: object) -> bytes | None:
    return None if value is None else path(name, value)


def integer(name: str, value: object, least: int, most: int = MAX_INT) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise wrong_type(name, "an integer", value)
    if not least <= int(value) <= most:
        raise InputError(f"{name} must be {least} to {most}, not {value}")
    return int(value)


def flag(name: str, value: object) -> bool:
    """Any value that has one truth value, which an array may not."""
    if isinstance(value, np.ndarray) and value.size != 1:
        raise wrong_type(name, "True or False", value)
    return bool(value)


def count(name: str, value: object) -> int:
    """A positive integer. None gives 0, which stands for the library's default."""
    return 0 if value is None else integer(name, value, 1)


def number(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise wrong_type(name, "a number", value)
    if not -sys.float_info.max <= value <= sys.float_info.max:
        raise InputError(f"{name} must be finite, not {value}")
    return float(value)


def seconds(name: str, value: object) -> float:
    """A positive duration. None gives 0, which stands for the library's default."""
    if value is not None and number(name, value) <= 0:
        raise InputError(f"{name} must be above 0, not {value}")
    return 0 if value is None else number(name, value)


def items(value: Any) -> list[Any]:
    """The items of a list. A lone string, path, dict or other object stands for a list of one."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return [value[()]]
    is_list = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
    return list(value) if is_list else [] if value is None else [value]


def mapping(name: str, value: object) -> Mapping[Any, Any]:
    if value is not None and not isinstance(value, Mapping):
        raise wrong_type(name, "a dict", value)
    return value or {}


def pair(name: str, value: Any) -> list[Any]:
    if len(both := items(value)) != 2:
        raise InputError(f"{name} must be two values, not {len(both)}")
    return both


def texts(values: Iterable[bytes]) -> "Array[c_char_p]":
    """A C array of strings, which ends with NULL."""
    listed = list(values)
    return (c_char_p * (len(listed) + 1))(*listed)


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return (value.astype(float) if value.dtype.kind == "f" else value).tolist()
    if isinstance(value, os.PathLike):
        return os.path.abspath(os.fsdecode(value))
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"JSON has no {type(value).__name__}")


def to_json(name: str, value: object) -> bytes:
    """Writes a value as JSON. Arrays become lists, and a Path becomes an absolute file name."""
    try:
        return text(name, json.dumps(value, default=_plain, allow_nan=False, ensure_ascii=False))
    except TypeError as error:
        raise WrongTypeError(f"{name} cannot be written as JSON: {error}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} cannot be written as JSON: {error}") from None


def array(name: str, value: ArrayLike, kinds: str = "fiu") -> NDArray[Any]:
    """The value as an array, with no copy if it is one. `kinds` are NumPy's letters for types."""
    if isinstance(value, np.ma.MaskedArray) and np.any(value.mask):
        raise InputError(f"{name} has masked elements")
    try:
        result = np.asarray(value)
    except (TypeError, ValueError) as error:
        raise WrongTypeError(f"{name} is not an array of numbers: {error}") from None
    if result.size and result.dtype.kind not in kinds:
        expected = "numbers" if "f" in kinds else "integers"
        raise WrongTypeError(f"{name} must hold {expected}, not {result.dtype}")
    if result.size > 4 * MAX_ITEMS:
        raise InputError(f"{name} has {result.size} numbers, which is past the limit")
    return result


def check_shape(name: str, values: NDArray[Any], *shapes: tuple[int | str, ...]) -> int:
    """Returns the index of the first shape that the array has. A word stands for any length."""
    for index, shape in enumerate(shapes):
        lengths = zip(shape, values.shape, strict=False)
        if len(shape) == values.ndim and all(isinstance(a, str) or a == b for a, b in lengths):
            return index
    choices = " or ".join(dict.fromkeys(str(shape).replace("'", "") for shape in shapes))
    raise InputError(f"{name} must have the shape {choices}, not {values.shape}")


def refuse_where(name: str, values: NDArray[Any], is_bad: Any, rule: str) -> None:
    """Raises an error that names the first bad element, if there is one."""
    if is_bad.any():
        index = np.unravel_index(is_bad.argmax(), values.shape)
        element = f"{name}[{', '.join(map(str, index))}]" if index else name
        raise InputError(f"{element} is {values[index]}, but {rule}")


def floats(name: str, values: NDArray[Any], dtype: type = np.float32) -> NDArray[Any]:
    """Finite floats in C order. An array that is so already is not copied."""
    with np.errstate(over="ignore"):
        result = np.require(values, dtype, ["C", "A"])
    if result.size and not (np.isfinite(result.min()) and np.isfinite(result.max())):
        refuse_where(name, values, ~np.isfinite(result), "it must be finite")
    return result


def indices(name: str, values: NDArray[Any], limit: int) -> NDArray[np.uint32]:
    """Integers below `limit`. They are always copied, so that no other thread can change them
    between the library's check and its use of them."""
    refuse_where(name, values, (values < 0) | (values >= limit), f"it must be 0 to {limit - 1}")
    return values.astype(np.uint32, order="C")


def address(values: NDArray[Any] | None) -> int | None:
    """The caller must keep the array until the library has read it."""
    return None if values is None else values.ctypes.data
