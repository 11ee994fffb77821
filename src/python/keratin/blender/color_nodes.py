"""Blender's shader nodes for colours, and its ramps and curves."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._nodes import Value, clamp, dot, fraction, mix, node, value
from .shader_tree import LUMINANCE, Node, Untranslatable, translates

# A ramp or a curve that is not piecewise linear is sampled in this many steps, as Cycles does.
TABLE_STEPS = 256


def _with_hsv_of(a: Value, b: Value, lanes: tuple[int, int, int]) -> Value:
    """Colour `a`, with the hue, saturation or value of `b` in each of the lanes that is 1."""
    return node("hsv_to_rgb", mix(node("rgb_to_hsv", a), node("rgb_to_hsv", b), lanes))


def _has_hue(color: Value) -> Value:
    return node("rgb_to_hsv", color)[1] > 0


def _overlay(a: Value, b: Value) -> Value:
    return node("select", a < 0.5, 2 * a * b, 1 - 2 * (1 - a) * (1 - b))


def _dodge(a: Value, b: Value, t: Value) -> Value:
    return node("select", t * b < 1, node("min", a / (1 - t * b), 1), node("abs", a) > 0)


def _burn(a: Value, b: Value, t: Value) -> Value:
    return (mix(1, b, t) > 0) * clamp(1 - (1 - a) / mix(1, b, t))


# Each blend mode of the Mix node at a factor of 1, where a lower factor only fades that in.
_FULL_BLENDS: dict[str, Callable[[Value, Value], Value]] = {
    "MIX": lambda a, b: b,
    "ADD": lambda a, b: a + b,
    "SUBTRACT": lambda a, b: a - b,
    "MULTIPLY": lambda a, b: a * b,
    "DIVIDE": lambda a, b: node("select", b, a / b, a),
    "SCREEN": lambda a, b: 1 - (1 - a) * (1 - b),
    "OVERLAY": _overlay,
    "SOFT_LIGHT": lambda a, b: a * (a + 2 * b * (1 - a)),
    "LINEAR_LIGHT": lambda a, b: a + 2 * b - 1,
    "DIFFERENCE": lambda a, b: node("abs", a - b),
    "DARKEN": lambda a, b: node("min", a, b),
    "LIGHTEN": lambda a, b: node("max", a, b),
    "HUE": lambda a, b: node("select", _has_hue(b), _with_hsv_of(a, b, (1, 0, 0)), a),
    "COLOR": lambda a, b: node("select", _has_hue(b), _with_hsv_of(a, b, (1, 1, 0)), a),
    "SATURATION": lambda a, b: node("select", _has_hue(a), _with_hsv_of(a, b, (0, 1, 0)), a),
    "VALUE": lambda a, b: _with_hsv_of(a, b, (0, 0, 1)),
}


def _blend(mode: str, a: Value, b: Value, t: Value) -> Value:
    if mode in _FULL_BLENDS:
        return mix(a, _FULL_BLENDS[mode](a, b), t)
    if mode == "EXCLUSION":
        return node("max", mix(a, a + b - 2 * a * b, t), 0)
    return _dodge(a, b, t) if mode == "DODGE" else _burn(a, b, t)


@translates("MIX", "MIX_RGB")
def mix_node(n: Node) -> Value:
    own = n.blender
    t, a, b = (n[socket.identifier] for socket in own.inputs if socket.enabled)
    t = clamp(t) if getattr(own, "clamp_factor", True) else t
    if getattr(own, "data_type", "RGBA") != "RGBA":
        return mix(a, b, t)
    result = _blend(own.blend_type, a, b, t)
    return clamp(result) if (own.clamp_result if own.type == "MIX" else own.use_clamp) else result


@translates("INVERT")
def invert(n: Node) -> Value:
    return mix(n["Color"], 1 - n["Color"], n["Fac"])


@translates("GAMMA")
def gamma(n: Node) -> Value:
    return node("select", n["Color"] > 0, n["Color"] ** n["Gamma"], n["Color"])


@translates("BRIGHTCONTRAST")
def brightness_contrast(n: Node) -> Value:
    return node("max", (1 + n["Contrast"]) * n["Color"] + n["Bright"] - n["Contrast"] / 2, 0)


@translates("HUE_SAT")
def hue_saturation(n: Node) -> Value:
    hsv = node("rgb_to_hsv", n["Color"])
    hue, saturation = fraction(hsv[0] + n["Hue"] + 0.5), clamp(hsv[1] * n["Saturation"])
    changed = node("hsv_to_rgb", node("combine", hue, saturation, hsv[2] * n["Value"]))
    return node("max", mix(n["Color"], changed, n["Fac"]), 0)


@translates("RGBTOBW")
def rgb_to_grey(n: Node) -> Value:
    return dot(n["Color"], LUMINANCE)


def _is_hsv(n: Node) -> bool:
    if n.blender.mode == "HSL":
        raise Untranslatable("mode HSL")
    return bool(n.blender.mode == "HSV")


@translates("SEPARATE_COLOR")
def separate_color(n: Node) -> Value:
    color = node("rgb_to_hsv", n["Color"]) if _is_hsv(n) else n["Color"]
    return color[("Red", "Green", "Blue").index(n.output.identifier)]


@translates("COMBINE_COLOR")
def combine_color(n: Node) -> Value:
    color = node("combine", n["Red"], n["Green"], n["Blue"])
    return node("hsv_to_rgb", color) if _is_hsv(n) else color


def _stop(position: float, *color: float) -> list[float]:
    return [float(f"{number:.7g}") for number in (position, *color)]


@translates("VALTORGB")
def color_ramp(n: Node) -> Value:
    ramp = n.blender.color_ramp
    elements = sorted(ramp.elements, key=lambda element: element.position)
    if ramp.color_mode == "RGB" and ramp.interpolation == "LINEAR":
        stops = [_stop(e.position, *e.color) for e in elements]
    elif ramp.color_mode == "RGB" and ramp.interpolation == "CONSTANT":
        pairs = zip([elements[0], *elements], elements, strict=False)
        stops = [_stop(e.position, *side.color) for before, e in pairs for side in (before, e)]
    else:
        stops = [_stop(x, *ramp.evaluate(x)) for x in np.linspace(0, 1, TABLE_STEPS + 1)]
    color = node("ramp", n["Fac"], stops=stops)
    return color[3] if n.output.identifier == "Alpha" else color


def _curve(mapping: Any, curves: list[Any], x: Value) -> Value:
    """Applies curves one after another. Two far stops continue the table in straight lines."""
    ends = [point.location[0] for curve in mapping.curves for point in curve.points]
    low, high, far = min(ends), max(ends), 1000
    xs = ys = [low - far, *np.linspace(low, high, TABLE_STEPS + 1), high + far]
    for curve in curves:
        ys = [mapping.evaluate(curve, y) for y in ys]
    return node("ramp", x, stops=[_stop(x, y, y, y, y) for x, y in zip(xs, ys, strict=True)])


@translates("CURVE_FLOAT", "CURVE_RGB", "CURVE_VEC")
def curves(n: Node) -> Value:
    factor, given = (n[socket.identifier] for socket in n.blender.inputs)
    mapping = n.blender.mapping
    mapping.initialize()
    own = list(mapping.curves)
    if len(own) == 1:
        return mix(given, _curve(mapping, own, given), factor)
    channels = [_curve(mapping, [*own[3:], own[c]], given[c]) for c in range(3)]
    return mix(given, node("combine", *channels), factor)


def blackbody_color(kelvin: float) -> tuple[float, ...]:
    """A black body's linear Rec.709 colour at a luminance of 1. The colour matching functions are
    the multi-lobe fit of Wyman, Sloan and Shirley 2013, "Simple Analytic Approximations to the CIE
    XYZ Color Matching Functions"."""
    nanometres = np.arange(380.0, 781.0)
    lobes = (  # each is its weight, its peak, and its widths below and above that
        ((1.056, 599.8, 37.9, 31.0), (0.362, 442.0, 16.0, 26.7), (-0.065, 501.1, 20.4, 26.2)),
        ((0.821, 568.8, 46.9, 40.5), (0.286, 530.9, 16.3, 31.1)),
        ((1.217, 437.0, 11.8, 36.0), (0.681, 459.0, 26.0, 13.8)),
    )
    second_radiation_constant = 1.4388e7  # in nanometre kelvins
    planck = nanometres**-5 / np.expm1(second_radiation_constant / (nanometres * kelvin))
    xyz = np.zeros(3)
    for axis, parts in enumerate(lobes):
        for weight, peak, below, above in parts:
            offsets = (nanometres - peak) / np.where(nanometres < peak, below, above)
            xyz[axis] += weight * planck @ np.exp(-(offsets**2) / 2)
    to_rec709 = ((3.2406, -1.5372, -0.4986), (-0.9689, 1.8758, 0.0415), (0.0557, -0.2040, 1.0570))
    return tuple(np.maximum(np.dot(to_rec709, xyz / xyz[1]), 0))


@translates("BLACKBODY")
def blackbody(n: Node) -> Value:
    """Cycles holds the colour beyond 800 K and 12,000 K."""
    kelvin = clamp(n["Temperature"], 800, 12000)
    if kelvin.is_constant:
        return value(blackbody_color(kelvin.lanes[0]))
    stops = [_stop(t, *blackbody_color(t), 1) for t in np.geomspace(800, 12000, 64)]
    return node("ramp", kelvin, stops=stops)
