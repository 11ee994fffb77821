"""Blender's shader nodes for numbers and vectors. The formulas are those of its manual."""

import math
from collections.abc import Callable

from .._nodes import Value, clamp, dot, fraction, mix, node, value
from .shader_tree import Node, Untranslatable, translates

Operation = Callable[[Value, Value, Value], Value]


def _sign(x: Value) -> Value:
    return (x > 0) - (x < 0)


def _truncate(x: Value) -> Value:
    return node("floor", node("abs", x)) * _sign(x)


def _smooth_min(a: Value, b: Value, distance: Value) -> Value:
    overlap = node("max", distance - node("abs", a - b), 0) / distance
    return node("min", a, b) - overlap**3 * distance / 6


def _length(a: Value) -> Value:
    return node("sqrt", dot(a, a))


def _cross(a: Value, b: Value, _: Value) -> Value:
    return node("combine", *(a[i] * b[k] - a[k] * b[i] for i, k in ((1, 2), (2, 0), (0, 1))))


def _direct(kind: str, count: int) -> Operation:
    return lambda *inputs: node(kind, *inputs[:count])


_ONE_INPUT = dict(SQRT="sqrt", ABSOLUTE="abs", EXPONENT="exp", FLOOR="floor", SINE="sin")
_ONE_INPUT |= dict(COSINE="cos", TANGENT="tan", NORMALIZE="normalize")
_TWO_INPUTS = dict(ADD="add", SUBTRACT="subtract", MULTIPLY="multiply", DIVIDE="divide")
_TWO_INPUTS |= dict(POWER="power", MINIMUM="min", MAXIMUM="max", ARCTAN2="atan2")

# The operations of the Math and Vector Math nodes, on their three inputs.
OPERATIONS: dict[str, Operation] = {
    **{name: _direct(kind, 1) for name, kind in _ONE_INPUT.items()},
    **{name: _direct(kind, 2) for name, kind in _TWO_INPUTS.items()},
    "MULTIPLY_ADD": lambda a, b, c: a * b + c,
    "LOGARITHM": lambda a, b, c: node("log", a) / node("log", b),
    "INVERSE_SQRT": lambda a, b, c: 1 / node("sqrt", a),
    "LESS_THAN": lambda a, b, c: a < b,
    "GREATER_THAN": lambda a, b, c: a > b,
    "SIGN": lambda a, b, c: _sign(a),
    "COMPARE": lambda a, b, c: 1 - (node("abs", a - b) > node("max", c, 1.2e-7)),
    "SMOOTH_MIN": _smooth_min,
    "SMOOTH_MAX": lambda a, b, c: -_smooth_min(-a, -b, c),
    "ROUND": lambda a, b, c: node("floor", a + 0.5),
    "CEIL": lambda a, b, c: -node("floor", -a),
    "TRUNC": lambda a, b, c: _truncate(a),
    "FRACT": lambda a, b, c: fraction(a),
    "FRACTION": lambda a, b, c: fraction(a),
    "MODULO": lambda a, b, c: (a / b - _truncate(a / b)) * b,
    "FLOORED_MODULO": lambda a, b, c: fraction(a / b) * b,
    "WRAP": lambda a, b, c: c + fraction((a - c) / (b - c)) * (b - c),
    "SNAP": lambda a, b, c: node("floor", a / b) * b,
    "PINGPONG": lambda a, b, c: node("abs", fraction((a - b) / (2 * b)) * 2 * b - b),
    "ARCSINE": lambda a, b, c: node("asin", clamp(a, -1, 1)),
    "ARCCOSINE": lambda a, b, c: node("acos", clamp(a, -1, 1)),
    "ARCTANGENT": lambda a, b, c: node("atan2", a, 1),
    "SINH": lambda a, b, c: (node("exp", a) - node("exp", -a)) / 2,
    "COSH": lambda a, b, c: (node("exp", a) + node("exp", -a)) / 2,
    "TANH": lambda a, b, c: 1 - 2 / (node("exp", 2 * clamp(a, -20, 20)) + 1),
    "RADIANS": lambda a, b, c: a * math.radians(1),
    "DEGREES": lambda a, b, c: a * math.degrees(1),
    "CROSS_PRODUCT": _cross,
    "PROJECT": lambda a, b, c: b * (dot(a, b) / dot(b, b)),
    "REFLECT": lambda a, b, c: a - 2 * b * (dot(a, b) / dot(b, b)),
    "FACEFORWARD": lambda a, b, c: node("select", dot(c, b) < 0, a, -a),
    "DOT_PRODUCT": lambda a, b, c: dot(a, b),
    "DISTANCE": lambda a, b, c: _length(a - b),
    "LENGTH": lambda a, b, c: _length(a),
    "SCALE": lambda a, b, c: a * b,
}


@translates("MATH", "VECT_MATH")
def math_node(n: Node) -> Value:
    if n.blender.operation not in OPERATIONS:
        raise Untranslatable(f"operation {n.blender.operation.title()}")
    inputs = [n[socket.identifier] for socket in n.blender.inputs if socket.enabled]
    result = OPERATIONS[n.blender.operation](*[*inputs, value(0), value(0)][:3])
    return clamp(result) if getattr(n.blender, "use_clamp", False) else result


def _clamp_between(x: Value, a: Value, b: Value) -> Value:
    return clamp(x, node("min", a, b), node("max", a, b))


@translates("CLAMP")
def clamp_node(n: Node) -> Value:
    inputs = n["Value"], n["Min"], n["Max"]
    return _clamp_between(*inputs) if n.blender.clamp_type == "RANGE" else clamp(*inputs)


@translates("MAP_RANGE")
def map_range(n: Node) -> Value:
    x, start, end, low, high, *steps = (n[s.identifier] for s in n.blender.inputs if s.enabled)
    t, kind = (x - start) / (end - start), n.blender.interpolation_type
    if kind == "STEPPED":
        t = node("floor", t * (steps[0] + 1)) / steps[0]
    elif kind != "LINEAR":
        t = clamp(t)
        t = t * t * (3 - 2 * t if kind == "SMOOTHSTEP" else t * (t * (6 * t - 15) + 10))
    result = mix(low, high, t)
    return _clamp_between(result, low, high) if n.blender.clamp else result


@translates("SEPXYZ")
def separate_xyz(n: Node) -> Value:
    return n["Vector"]["XYZ".index(n.output.identifier)]


@translates("COMBXYZ")
def combine_xyz(n: Node) -> Value:
    return node("combine", n["X"], n["Y"], n["Z"])


def _rotate(vector: Value, angles: Value, is_inverse: bool) -> Value:
    """Rotates by Euler angles in radians: about X, then Y, then Z."""
    if angles.equals(0):
        return vector
    parts = [vector[axis] for axis in range(3)]
    for axis in (2, 1, 0) if is_inverse else (0, 1, 2):
        angle = -angles[axis] if is_inverse else angles[axis]
        cosine, sine = node("cos", angle), node("sin", angle)
        a, b = parts[axis - 2], parts[axis - 1]
        parts[axis - 2], parts[axis - 1] = a * cosine - b * sine, a * sine + b * cosine
    return node("combine", *parts)


def apply_mapping(kind: str, vector: Value, location: Value, angles: Value, scale: Value) -> Value:
    if kind == "TEXTURE":
        return _rotate(vector - location, angles, True) / scale
    if kind == "NORMAL":
        return node("normalize", _rotate(vector / scale, angles, False))
    return _rotate(vector * scale, angles, False) + (location if kind == "POINT" else 0)


@translates("MAPPING")
def mapping(n: Node) -> Value:
    return apply_mapping(
        n.blender.vector_type, n["Vector"], n["Location"], n["Rotation"], n["Scale"]
    )
