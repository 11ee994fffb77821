"""Reducing a tree of Blender's shaders, such as BSDFs and their mixes, to one keratin material."""

from dataclasses import dataclass, field, replace

from .._nodes import Value, clamp, dot, mix, value
from .hair import hair_keys
from .shader_tree import LUMINANCE, Node
from .surfaces import SURFACES, surface_keys

# What a surface that lacks one of these keys has for it, when it is blended with one that has it.
# Any other key describes a lobe that the first surface does not have.
ABSENT = {
    f"{lobe}_weight": 0 for lobe in ("transmission", "subsurface", "coat", "fuzz", "thin_film")
}
NEUTRAL = {**ABSENT, "base_metalness": 0, "specular_color": 1, "geometry_normal": (0, 0, 1)}


@dataclass
class Closure:
    """A keratin material. With no `kind`, it scatters no light."""

    kind: str | None = None
    keys: dict[str, Value] = field(default_factory=dict)
    emission: Value = field(default_factory=lambda: value(0))
    opacity: Value = field(default_factory=lambda: value(1))

    def as_material(self) -> "Closure":
        """The same closure with a kind: one that scatters nothing becomes a black surface."""
        black = {"base_color": value(0), "specular_weight": value(0)}
        return self if self.kind else replace(self, kind="openpbr", keys=black)


def _blend(n: Node, a: Closure, b: Closure, weight: Value) -> Closure:
    """keratin has one BSDF at each point, so a mix of two becomes a blend of their parameters."""
    a, b = a.as_material(), b.as_material()
    if a.kind != b.kind or (a.kind != "openpbr" and a.keys.keys() != b.keys.keys()):
        n.warn("mixes shaders of different kinds; only the one with the greater share is used")
        return b if weight.lanes[0] > 0.5 else a
    n.warn("mixes two BSDFs; keratin blends their parameters, which is only roughly the same")
    keys = {}
    for key in {**a.keys, **b.keys}:
        absent = NEUTRAL.get(key, a.keys.get(key) or b.keys[key])
        keys[key] = mix(a.keys.get(key, value(absent)), b.keys.get(key, value(absent)), weight)
    return Closure(a.kind, keys)


def _mix(n: Node) -> Closure:
    factor = clamp(n["Fac"])
    if factor.equals(0) or factor.equals(1):
        return closure_of(n, "Shader" if factor.equals(0) else "Shader_001")
    a, b = closure_of(n, "Shader"), closure_of(n, "Shader_001")
    opacity = mix(a.opacity, b.opacity, factor)
    if a.opacity.equals(0) or b.opacity.equals(0):
        return replace(b if a.opacity.equals(0) else a, opacity=opacity)
    weight = factor * b.opacity / opacity  # the share of b in the rays that stop
    blended = _blend(n, a, b, weight) if a.kind or b.kind else Closure()
    return replace(blended, emission=mix(a.emission, b.emission, weight), opacity=opacity)


def _add(n: Node) -> Closure:
    a, b = closure_of(n, "Shader"), closure_of(n, "Shader_001")
    if (a.kind and b.kind) or a.opacity.equals(0) or b.opacity.equals(0):
        n.warn("adds two BSDFs, which would make light; only one of them is used")
    scatterer = b if a.opacity.equals(0) or (b.kind and not a.kind) else a
    return replace(scatterer, emission=a.emission + b.emission)


def _transparent(n: Node) -> Closure:
    color = n["Color"]
    if not color.is_constant or len(set(color.lanes[:3])) > 1:
        n.warn("has a colour, but keratin's transparency is grey")
    return Closure(opacity=value(0) if color.equals(1) else 1 - clamp(dot(color, LUMINANCE)))


def closure_of(user: Node, identifier: str) -> Closure:
    """The shader that feeds an input. An input that is not linked is black."""
    n = user.source(identifier)
    if n is None:
        return Closure()
    kind = n.blender.type
    if n.output.type != "SHADER":  # a colour that is used as a shader is emitted
        return Closure(emission=n.evaluate())
    if kind in ("MIX_SHADER", "ADD_SHADER"):
        return _mix(n) if kind == "MIX_SHADER" else _add(n)
    if kind in ("EMISSION", "BACKGROUND"):
        return Closure(emission=n["Color"] * n["Strength"])
    if kind == "BSDF_TRANSPARENT":
        return _transparent(n)
    if kind == "BSDF_HAIR_PRINCIPLED":
        return Closure(*hair_keys(n))
    if kind == "BSDF_PRINCIPLED":
        emission = n["Emission Color"] * n["Emission Strength"]
        return Closure("openpbr", surface_keys(n), emission, n["Alpha"])
    if kind in SURFACES:
        return Closure("openpbr", surface_keys(n))
    color = n["Color"] if n.has("Color") else value(0.8)
    if kind == "BSDF_HAIR":
        n.warn("is not translated; physical hair of its colour is used in its place")
        return Closure("hair", {"color": color})
    n.warn("is not translated; a diffuse surface is used in its place")
    return Closure("openpbr", {"base_color": color, "specular_weight": value(0)})
