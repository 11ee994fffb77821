"""Blender's Normal Map and Bump nodes, as normals in tangent space."""

from dataclasses import replace

from .._nodes import Value, clamp, mix, node, value
from .shader_tree import Node

# The step in UV over which a bump map's slope is found. It is half a texel of a 4K image.
BUMP_STEP = 1 / 8192


def _has_uvs(n: Node, name: str = "") -> bool:
    """Tangents come from the UVs, so this asks for them."""
    attributes = n.shader.attributes
    if attributes is None or attributes.geometry.is_strands:
        return False
    found = attributes.geometry.uv_name(name)
    attributes.uv_name = attributes.uv_name or found
    if found and found != attributes.uv_name:
        n.warn(f'takes its tangents from the UV map "{attributes.uv_name}", and not from "{found}"')
    return found is not None


def _normal_map(n: Node) -> Value | None:
    if n.blender.space != "TANGENT":
        n.warn("is not translated, because it is not in tangent space; the normal is left alone")
        return None
    if not _has_uvs(n, n.blender.uv_map):
        return None
    tilted, strength = 2 * n["Color"] - 1, n["Strength"]
    if getattr(n.blender, "convention", "OPENGL") == "DIRECTX":
        tilted *= (1, -1, 1)
    if strength.equals(1):
        return tilted
    return node(
        "combine", tilted[0] * strength, tilted[1] * strength, mix(1, tilted[2], clamp(strength))
    )


def _bump(n: Node) -> Value | None:
    """Heights are distances, so slopes depend on the UV map's density. Its mean is used."""
    below, height = normal_of(n, "Normal"), n["Height"]
    attributes = n.shader.attributes
    if height.is_constant or attributes is None:
        return below
    density = attributes.geometry.uv_density(attributes.uv_name) if attributes.uv_name else 0
    if density == 0:
        n.warn("is not translated, because its height does not follow a mesh's UVs")
        return below
    steps = (BUMP_STEP, 0.0), (0.0, BUMP_STEP)
    rises = [replace(n, shader=n.shader.shifted(step))["Height"] - height for step in steps]
    scale = n["Distance"] * ((1 if n.blender.invert else -1) / (BUMP_STEP * density))
    below = value((0, 0, 1)) if below is None else node("normalize", below)
    bumped = node("normalize", below + node("combine", *rises) * scale)
    return mix(below, bumped, node("max", n["Strength"], 0))


def normal_of(n: Node, identifier: str) -> Value | None:
    """The normal that feeds an input, or None for the surface's own."""
    source = n.source(identifier)
    if source is None:
        return None
    kind = source.blender.type
    if kind in ("NORMAL_MAP", "BUMP"):
        return _bump(source) if kind == "BUMP" else _normal_map(source)
    if kind != "NEW_GEOMETRY" or source.output.identifier != "Normal":
        source.warn("is not translated as a normal; the surface's own is used in its place")
    return None


def use_uv_tangent(n: Node) -> None:
    """keratin's anisotropy always follows the UVs. This warns unless Blender's does too."""
    source = n.source("Tangent")
    follows_uvs = (
        source and source.blender.type == "TANGENT" and source.blender.direction_type == "UV_MAP"
    )
    _has_uvs(n, source.blender.uv_map if source and follows_uvs else "")
    if not follows_uvs:
        n.warn("has a tangent that is not a UV map's; its anisotropy follows the UVs in keratin")
