"""Building the node graph of a keratin texture (docs/nodes.md) with ordinary arithmetic.

Operations on constants are done at once, so a key that no texture affects stays a plain number.
"""

import colorsys
from collections.abc import Callable
from typing import Any, Union

import numpy as np
from numpy.typing import NDArray

Lanes = NDArray[np.float64]
Operand = Union["Value", float, tuple[float, ...], list[float]]


def _ramp(x: Lanes, stops: list[list[float]]) -> Any:
    positions, *channels = np.transpose(stops)
    return [np.interp(x[0], positions, channel) for channel in channels]


def _hsv_to_rgb(hsv: Lanes) -> Any:
    return (*colorsys.hsv_to_rgb(hsv[0] % 1, max(hsv[1], 0), hsv[2]), hsv[3])


# What each type of node computes from its inputs and its other keys.
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("add", "subtract", "multiply", "divide", "power")},
    **{name: getattr(np, name) for name in ("abs", "floor", "sqrt", "log", "exp", "greater")},
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "sum")},
    **{name: getattr(np, f"arc{name[1:]}") for name in ("asin", "acos", "atan2")},
    "min": np.minimum,
    "max": np.maximum,
    "select": np.where,
    "normalize": lambda a: [*a[:3] / np.linalg.norm(a[:3]), 0],
    "extract": lambda a, channel: a["rgba".index(channel)],
    "combine": lambda *parts: [part[0] for part in parts],
    "ramp": _ramp,
    "rgb_to_hsv": lambda a: (*colorsys.rgb_to_hsv(*a[:3]), a[3]) if max(a[:3]) > 0 else a * 0,
    "hsv_to_rgb": _hsv_to_rgb,
}


def _lanes(numbers: Any) -> Lanes:
    """One number fills all four lanes, and a shorter list is followed by zeros."""
    given = np.nan_to_num(np.asarray(numbers, float), posinf=0, neginf=0).clip(-1e15, 1e15)
    return np.full(4, given) if given.ndim == 0 else np.pad(given, (0, 4 - len(given)))


class Value:
    """Four lanes: a colour, a vector, or a number that fills them all."""

    def __init__(self, lanes: Lanes, keys: dict[str, Any], inputs: tuple["Value", ...]) -> None:
        self.lanes = lanes
        """A constant's value. For any other node, it is a typical value."""
        self.keys, self.inputs = keys, inputs

    @property
    def is_constant(self) -> bool:
        return not self.keys

    def equals(self, number: float) -> bool:
        """In the first three lanes."""
        return self.is_constant and bool((self.lanes[:3] == number).all())

    def is_all(self, number: float) -> bool:
        """In the fourth lane too, which may be an alpha."""
        return self.is_constant and bool((self.lanes == number).all())

    def __add__(self, other: Operand) -> "Value":
        return self if value(other).is_all(0) else node("add", self, other)

    def __sub__(self, other: Operand) -> "Value":
        return self if value(other).is_all(0) else node("subtract", self, other)

    def __rsub__(self, other: Operand) -> "Value":
        return node("subtract", other, self)

    def __mul__(self, other: Operand) -> "Value":
        a, b = self, value(other)
        for first, second in ((a, b), (b, a)):
            if first.is_all(1):
                return second
            if first.is_all(0):
                return value(0)
        return node("multiply", a, b)

    def __truediv__(self, other: Operand) -> "Value":
        """Division by 0 gives 0, as it does in Blender."""
        return node("divide", self, other)

    def __rtruediv__(self, other: Operand) -> "Value":
        return node("divide", other, self)

    def __pow__(self, other: Operand) -> "Value":
        return node("power", self, other)

    def __neg__(self) -> "Value":
        return 0 - self

    def __gt__(self, other: Operand) -> "Value":
        return node("greater", self, other)

    def __lt__(self, other: Operand) -> "Value":
        return node("greater", other, self)

    def __getitem__(self, lane: int) -> "Value":
        return node("extract", self, channel="rgba"[lane])

    __radd__, __rmul__ = __add__, __mul__


def value(operand: Any) -> Value:
    return operand if isinstance(operand, Value) else Value(_lanes(operand), {}, ())


def node(kind: str, *operands: Operand, **keys: Any) -> Value:
    """A node of keratin's type `kind`, or a constant if all of its inputs are constants."""
    inputs = tuple(map(value, operands))
    if kind not in _FUNCTIONS:  # an image or an attribute, whose typical value is mid-grey
        return Value(
            _lanes([0.5, 0.5, 0.5, 1] if kind == "image" else 0.5), {"type": kind, **keys}, inputs
        )
    with np.errstate(all="ignore"):
        lanes = _lanes(_FUNCTIONS[kind](*(each.lanes for each in inputs), **keys))
    if all(each.is_constant for each in inputs):
        return Value(lanes, {}, ())
    return Value(lanes, {"type": kind, **keys}, inputs)


def clamp(x: Operand, least: Operand = 0, most: Operand = 1) -> Value:
    return node("min", node("max", x, least), most)


def mix(a: Operand, b: Operand, weight: Operand) -> Value:
    """Linear interpolation, which gives `b` where the weight is 1."""
    start, end, t = value(a), value(b), value(weight)
    is_same = start.is_constant and end.is_constant and (start.lanes == end.lanes).all()
    return start if start is end or is_same else start * (1 - t) + end * t


def dot(a: Operand, b: Operand) -> Value:
    """Of the first three lanes."""
    return node("sum", node("multiply", a, node("multiply", b, (1, 1, 1, 0))))


def fraction(x: Value) -> Value:
    return x - node("floor", x)


def _json_number(lanes: Lanes) -> float | list[float]:
    rounded = [float(str(np.float32(lane))) for lane in lanes]  # 0.8, and not 0.800000012
    return rounded[0] if len(set(rounded)) == 1 else rounded


def to_texture(root: Value) -> dict[str, Any]:
    """The JSON of a value that is not constant."""
    nodes: dict[str, Any] = {}
    names: dict[int, str] = {}

    def refer_to(each: Value) -> str | float | list[float]:
        if each.is_constant:
            return _json_number(each.lanes)
        if id(each) not in names:
            inputs = {"inputs": [refer_to(part) for part in each.inputs]} if each.inputs else {}
            names[id(each)] = "output" if each is root else f"{each.keys['type']}_{len(nodes) + 1}"
            nodes[names[id(each)]] = each.keys | inputs
        return names[id(each)]

    refer_to(root)
    return {"nodes": nodes}


def to_json(x: Value, is_scalar: bool, least: float, most: float) -> Any:
    """The JSON of a key with this range. keratin clamps a texture to that itself."""
    if not x.is_constant:
        return to_texture(x)
    return _json_number(x.lanes[: 1 if is_scalar else 3].clip(least, most))
