"""Translating the nodes that feed a surface shader: USD's preview nodes, and MaterialX's.

Directions are in tangent space, where the surface's normal is +Z and its tangent is +X.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .._nodes import Operand, Value, clamp, dot, fraction, mix, node, value
from .networks import Connection, Shader
from .primvars import DEFAULT_UV, Request, Source
from .reply import Refusal
from .stage import Stage
from .textures import Asset, Textures

# The most nodes on the way from a surface shader to a leaf.
MAX_DEPTH = 100

WRAPS = {
    "periodic": "repeat",
    "clamp": "clamp",
    "mirror": "mirror",
    "constant": "clip",
    "black": "clip",
}
LUMINANCE = (0.2126, 0.7152, 0.0722)


class Untranslatable(Exception):
    """Its message is the category of a node that keratin lacks."""


@dataclass
class Context:
    """The translation of one material, for geometry that has its primvars in certain places."""

    stage: Stage
    textures: Textures
    material: str
    find: Callable[[Request], Source]
    uv_node: str
    """The type of node that reads the first UV set."""
    values: dict[Any, Value] = field(default_factory=dict)


@dataclass(frozen=True)
class Node:
    """A shader that is being evaluated. `n["name", default]` is the value of one of its inputs."""

    context: Context
    shader: Shader
    is_color: bool = False
    """It feeds a colour, and not data such as a roughness."""
    depth: int = 0

    def __getitem__(self, key: tuple[str, Operand]) -> Value:
        name, default = key
        given = self.shader.input(name)
        if isinstance(given, Connection):
            return self.follow(given)
        if given is None or isinstance(given, str | Asset):
            return value(default)
        return value(np.asarray(given, float).ravel()[:4] if np.ndim(given) else float(given))

    def follow(self, connection: Connection) -> Value:
        key = connection.shader, self.is_color
        if self.depth > MAX_DEPTH:
            raise Refusal(
                f"its nodes form a loop, or a chain of over {MAX_DEPTH}", self.context.material
            )
        if key not in self.context.values:
            if connection.shader.category not in TRANSLATORS:
                raise Untranslatable(connection.shader.category or "a shader without an ID")
            source = replace(self, shader=connection.shader, depth=self.depth + 1)
            self.context.values[key] = value(TRANSLATORS[connection.shader.category](source))
        whole, lane = self.context.values[key], connection.output.removeprefix("out")
        return whole["rgbaxyzw".index(lane) % 4] if len(lane) == 1 and lane in "rgbaxyzw" else whole

    def text(self, name: str, default: str = "") -> str:
        given = self.shader.input(name)
        return given if isinstance(given, str) and given else default

    def primvar(self, request: Request, default: Operand) -> Value:
        source = self.context.find(request)
        if source[0] == "missing":
            return value(default)
        if source[0] == "constant":
            whole = value(source[1])
        elif source[0] == "color":
            whole = node("vertex_color")
        else:
            whole = node("uv", set=source[1]) if source[1] else node(self.context.uv_node)
        return whole[0] if request[1] == 1 else whole

    def uv(self, name: str = "texcoord") -> Value:
        is_connected = isinstance(self.shader.input(name), Connection)
        return self[name, 0] if is_connected else self.primvar(DEFAULT_UV, 0)

    def image(self, uv: Value, space: str, wraps: tuple[str, str]) -> Value | None:
        """The RGBA of the node's file, or None if it has none."""
        asset = self.shader.input("file")
        keys = self.context.textures.keys(asset, space) if isinstance(asset, Asset) else None
        if keys is None:
            return None
        wrap, wrap_v = (WRAPS.get(self.text(name), "repeat") for name in wraps)
        keys |= {"wrap": wrap} | ({} if wrap_v == wrap else {"wrap_v": wrap_v})
        keys |= (
            {"filter": self.text("filtertype")}
            if self.text("filtertype") in ("closest", "cubic")
            else {}
        )
        return node("image", uv, **keys)


def _rotate(v: Value, degrees: Value) -> Value:
    """Anticlockwise."""
    if degrees.equals(0):
        return v
    cosine, sine = (node(name, degrees * (math.pi / 180)) for name in ("cos", "sin"))
    return node("combine", v[0] * cosine - v[1] * sine, v[0] * sine + v[1] * cosine)


def _cross(a: Value, b: Value) -> Value:
    return node(
        "combine",
        *(a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3] for i in range(3)),
    )


def _rotate_3d(n: Node) -> Value:
    """Rodrigues' formula. MaterialX turns clockwise, and Blender's exporter assumes the
    opposite."""
    v, axis = n["in", 0], node("normalize", n["axis", (0, 1, 0)])
    angle = n["amount", 0] * (math.pi / 180 * (1 if n.shader.is_from_blender else -1))
    if angle.equals(0):
        return v
    return mix(axis * dot(axis, v), v, node("cos", angle)) + _cross(axis, v) * node("sin", angle)


def _place_2d(n: Node) -> Value:
    """It places the image, so the UVs get the inverse transform."""
    pivot, scale, turn, offset = n["pivot", 0], n["scale", 1], -n["rotate", 0], n["offset", 0]
    if n["operationorder", 0].equals(0):
        return _rotate((n.uv() - pivot) / scale, turn) - offset + pivot
    return _rotate(n.uv() - pivot - offset, turn) / scale + pivot


def _preview_texture(n: Node) -> Value:
    """With no colour space, only a texture that feeds a colour is taken for one."""
    space = {"raw": "raw", "sRGB": "srgb"}.get(
        n.text("sourceColorSpace"), "auto" if n.is_color else "raw"
    )
    texel = n.image(n.uv("st"), space, ("wrapS", "wrapT"))
    return n["fallback", (0, 0, 0, 1)] if texel is None else texel * n["scale", 1] + n["bias", 0]


def _image(n: Node) -> Value:
    uv = n.uv() * n["uvtiling", 1] - n["uvoffset", 0]
    uv = (
        uv / n["realworldimagesize", 1] * n["realworldtilesize", 1]
        if n.shader.category == "tiledimage"
        else uv
    )
    is_color = n.is_color and n.shader.types[-1].startswith("color")
    texel = n.image(uv, "auto" if is_color else "raw", ("uaddressmode", "vaddressmode"))
    return n["default", 0] if texel is None else texel[0] if n.shader.width == 1 else texel


def _lanes(width: int) -> Value:
    return value([float(lane < width) for lane in range(4)])


def _dot(n: Node, a: Value, b: Value) -> Value:
    return node("sum", a * b * _lanes(n.shader.width))


def _convert(n: Node) -> Value:
    """A fourth channel that is added is 1, and any other is 0."""
    given, width = replace(n.shader, types=n.shader.types[:1]).width, n.shader.width
    if given == 1 or given >= width:
        return n["in", 0]
    return n["in", 0] * _lanes(given) + (0, 0, 0, float(width == 4))


def _normal_map(n: Node) -> Value:
    scale = n["scale", 1]
    return (n["in", (0.5, 0.5, 1)] * 2 - 1) * node("combine", scale[0], scale[1], 1)


def _remap(n: Node) -> Value:
    share = (n["in", 0] - n["inlow", 0]) / (n["inhigh", 1] - n["inlow", 0])
    share = share if n["gamma", 1].equals(1) else node("max", share, 0) ** (1 / n["gamma", 1])
    return mix(
        n["outlow", 0], n["outhigh", 1], share if n["doclamp", 0].equals(0) else clamp(share)
    )


def _smoothstep(n: Node) -> Value:
    t = clamp((n["in", 0] - n["low", 0]) / (n["high", 1] - n["low", 0]))
    return t * t * (3 - 2 * t)


def _adjust_hsv(color: Value, hue: Operand, factors: Operand) -> Value:
    hsv = node("rgb_to_hsv", color)
    return node("hsv_to_rgb", node("combine", fraction(hsv[0] + hue), hsv[1], hsv[2]) * factors)


def _color_correct(n: Node) -> Value:
    color = n["in", 1] if n["hue", 0].equals(0) else _adjust_hsv(n["in", 1], n["hue", 0], 1)
    color = node("max", mix(dot(color, LUMINANCE), color, n["saturation", 1]), 0) ** (
        1 / n["gamma", 1]
    )
    color = mix(color, 1, n["lift", 0]) * n["gain", 1]
    return ((color - n["contrastpivot", 0.5]) * n["contrast", 1] + n["contrastpivot", 0.5]) * value(
        2
    ) ** n["exposure", 0]


def _choose(n: Node, condition: Value) -> Value:
    return node("select", condition, n["in1", 0], n["in2", 0])


def _unary(kind: str) -> Callable[[Node], Value]:
    return lambda n: node(kind, n["in", 0])


def _binary(kind: str, default: float) -> Callable[[Node], Value]:
    return lambda n: node(kind, n["in1", 0], n["in2", default])


def _primvar_reader(name: str, default: str) -> Callable[[Node], Value]:
    return lambda n: n.primvar((n.text(name), n.shader.width), n[default, 0])


def _texcoord(n: Node) -> Value:
    index = int(n["index", 0].lanes[0])
    return n.primvar((f"st{index}", 2) if index else DEFAULT_UV, 0)


TRANSLATORS: dict[str, Callable[[Node], Operand]] = {
    "UsdUVTexture": _preview_texture,
    "UsdPrimvarReader": _primvar_reader("varname", "fallback"),
    "UsdTransform2d": lambda n: _rotate(n.uv("in") * n["scale", 1], n["rotation", 0])
    + n["translation", 0],
    **dict.fromkeys(("image", "tiledimage"), _image),
    **dict.fromkeys(
        ("geompropvalue", "geompropvalueuniform"), _primvar_reader("geomprop", "default")
    ),
    "texcoord": _texcoord,
    "geomcolor": lambda n: n.primvar(("displayColor", 3), 0),
    "place2d": _place_2d,
    "rotate2d": lambda n: _rotate(n["in", 0], -n["amount", 0]),
    "rotate3d": _rotate_3d,
    "normal": lambda n: (0, 0, 1),
    "tangent": lambda n: (1, 0, 0),
    "bitangent": lambda n: (0, 1, 0),
    "normalmap": _normal_map,
    "constant": lambda n: n["value", 0],
    **dict.fromkeys(("dot", "separate2", "separate3", "separate4"), lambda n: n["in", 0]),
    "convert": _convert,
    "extract": lambda n: n["in", 0][int(n["index", 0].lanes[0]) % 4],
    **dict.fromkeys(
        ("combine2", "combine3", "combine4"),
        lambda n: node("combine", *(n[f"in{i + 1}", 0] for i in range(int(n.shader.category[-1])))),
    ),
    **{kind: _binary(kind, 0) for kind in ("add", "subtract", "min", "max")},
    **{kind: _binary(kind, 1) for kind in ("multiply", "divide", "power")},
    **{
        kind: _unary(kind)
        for kind in ("floor", "sqrt", "exp", "sin", "cos", "tan", "asin", "acos", "normalize")
    },
    "absval": _unary("abs"),
    "ln": _unary("log"),
    "rgbtohsv": _unary("rgb_to_hsv"),
    "hsvtorgb": _unary("hsv_to_rgb"),
    "ceil": lambda n: -node("floor", -n["in", 0]),
    "fract": lambda n: fraction(n["in", 0]),
    "modulo": lambda n: fraction(n["in1", 0] / n["in2", 1]) * n["in2", 1],
    "invert": lambda n: n["amount", 1] - n["in", 0],
    "clamp": lambda n: clamp(n["in", 0], n["low", 0], n["high", 1]),
    "mix": lambda n: mix(n["bg", 0], n["fg", 0], n["mix", 0]),
    **dict.fromkeys(("remap", "range"), _remap),
    "smoothstep": _smoothstep,
    "contrast": lambda n: (n["in", 0] - n["pivot", 0.5]) * n["amount", 1] + n["pivot", 0.5],
    "luminance": lambda n: dot(n["in", 0], n["lumacoeffs", LUMINANCE]),
    "saturate": lambda n: mix(
        dot(n["in", 0], n["lumacoeffs", LUMINANCE]), n["in", 0], n["amount", 1]
    ),
    "hsvadjust": lambda n: _adjust_hsv(
        n["in", 0], n["amount", (0, 1, 1)][0], n["amount", 1] * (0, 1, 1, 0) + (1, 0, 0, 0)
    ),
    "colorcorrect": _color_correct,
    "ifgreater": lambda n: _choose(n, n["value1", 1] > n["value2", 0]),
    "ifgreatereq": lambda n: _choose(n, 1 - (n["value1", 1] < n["value2", 0])),
    "ifequal": lambda n: _choose(n, 1 - (node("abs", n["value1", 0] - n["value2", 0]) > 0)),
    "dotproduct": lambda n: _dot(n, n["in1", 0], n["in2", 0]),
    "magnitude": lambda n: node("sqrt", _dot(n, n["in", 0], n["in", 0])),
    "crossproduct": lambda n: _cross(n["in1", 0], n["in2", 0]),
    "ramplr": lambda n: mix(n["valuel", 0], n["valuer", 0], clamp(n.uv()[0])),
    "ramptb": lambda n: mix(n["valueb", 0], n["valuet", 0], clamp(n.uv()[1])),
    "displacement": lambda n: n["displacement", 0] * n["scale", 1],
}
