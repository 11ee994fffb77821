"""Translating Blender's lights and its world.

A pixel of 1 in Cycles is 1 nit in keratin. In those units, a lamp of P watts emits P lumens, and a
sun's strength is in lux.
"""

import math
import re
from typing import Any

from mathutils import Vector

from .._nodes import Value, node, to_json, value
from .closures import closure_of
from .images import ImageFiles
from .materials import output_node, uses_nodes
from .omissions import Omissions
from .shader_tree import Node, Shader


def light_name(name: str) -> str:
    """A name that its layer, "light_NAME", spells in the same way, and that fits a pass's name."""
    return re.sub(r"\W", "_", name).encode()[:50].decode(errors="ignore")


def _color(light: Any, shader: Shader) -> list[float]:
    """All that multiplies a light's power."""
    color = value(light.color) * 2 ** getattr(light, "exposure", 0)
    if getattr(light, "use_temperature", False):
        color *= value(light.temperature_color)
    if output := output_node(light, shader):
        color *= closure_of(output, "Surface").emission
    if not color.is_constant:
        shader.omissions.add(shader.owner, "its colour varies with direction; a mean is used")
    return [max(float(channel), 0) for channel in color.lanes[:3]]


def aim(matrix: Any) -> dict[str, list[float]]:
    """Lights and cameras face along their -Z. Blender's vectors are only floats, so the sum is made
    of Python's."""
    forward = -matrix.col[2].xyz.normalized()
    position = list(matrix.translation)
    return {"position": position, "target": [a + b for a, b in zip(position, forward, strict=True)]}


def _area(light: Any, matrix: Any, normalizes: bool) -> dict[str, Any]:
    width = light.size * matrix.col[0].xyz.length
    height = light.size_y if light.shape in ("RECTANGLE", "ELLIPSE") else light.size
    height *= matrix.col[1].xyz.length
    width, height = max(width, 1e-6), max(height, 1e-6)
    is_round = light.shape in ("DISK", "ELLIPSE")
    area = width * height * (math.pi / 4 if is_round else 1)
    keys: dict[str, Any] = {"type": "disk", "radius": [width / 2, height / 2]}
    keys = keys if is_round else {"type": "rect", "size": [width, height]}
    keys |= {**aim(matrix), "up": list(matrix.col[1].xyz)}
    if (spread := math.degrees(light.spread)) < 179.99:
        keys["spread"] = max(spread, 0.1)
    return keys | {"power": light.energy * (1 if normalizes else area)}


def _point_or_spot(light: Any, matrix: Any, normalizes: bool, shader: Shader) -> dict[str, Any]:
    """A spot is a point light that is masked, so its power is that of the whole sphere."""
    radius = light.shadow_soft_size
    area = 4 * math.pi * radius**2 if radius > 0 else 4
    keys = {"intensity": light.energy * (1 if normalizes else area) / (4 * math.pi)}
    keys |= {"radius": radius} if radius > 0 else {}
    if light.type == "POINT":
        return {
            "type": "sphere" if radius > 0 else "point",
            "position": list(matrix.translation),
            **keys,
        }
    x, y, z = (matrix.col[axis].xyz.length for axis in range(3))
    if abs(x - y) > 0.01 * x:
        shader.omissions.add(shader.owner, "its scale makes the cone oval; it is kept round")
    # Cycles blends over a share of the range of cosines, and keratin over a share of the angle.
    outer = light.spot_size / 2
    inner = math.acos(min(math.cos(outer) + (1 - math.cos(outer)) * light.spot_blend, 1))
    outer, inner = (
        math.atan2(math.sqrt(x * y) * math.sin(a), z * math.cos(a)) for a in (outer, inner)
    )
    cone = {"angle": max(2 * math.degrees(outer), 0.1), "blend": min(max(1 - inner / outer, 0), 1)}
    return {"type": "spot", **aim(matrix), **cone, **keys}


def light_keys(
    item: Any, matrix: Any, omissions: Omissions, images: ImageFiles
) -> dict[str, Any] | None:
    """`item` is a light's object. Returns None if it gives no light."""
    light, shader = item.data, Shader(f'light "{item.name}"', omissions, images)
    normalizes = getattr(light, "normalize", True)
    if light.energy < 0:
        omissions.add(shader.owner, "its power is negative; it is left out")
    is_portal = light.type == "AREA" and getattr(getattr(light, "cycles", None), "is_portal", False)
    if light.energy <= 0 or is_portal or matrix.determinant() == 0:
        return None
    if not light.use_shadow:
        omissions.add(shader.owner, "it casts shadows in keratin, although they are turned off")
    keys: dict[str, Any]
    if light.type == "SUN":
        area = math.pi * math.sin(light.angle / 2) ** 2 if light.angle > 0 else 1
        keys = {"type": "distant", "to_light": list(matrix.col[2].xyz)}
        keys["angular_diameter"] = min(math.degrees(light.angle), 180)
        keys["irradiance"] = light.energy * (1 if normalizes else area)
    elif light.type == "AREA":
        keys = _area(light, matrix, normalizes)
    else:
        keys = _point_or_spot(light, matrix, normalizes, shader)
    if keys["type"] != "point":
        keys["visible"] = bool(item.visible_camera)
    return keys | {"color": _color(light, shader)}


def _sky_direction() -> Value:
    """The direction at each UV of an environment map in a Z-up keratin scene."""
    uv = node("uv")
    azimuth, elevation = (uv[0] - 0.5) * (2 * math.pi), (uv[1] - 0.5) * math.pi
    level = node("cos", elevation)
    x, y = level * node("sin", azimuth), level * node("cos", azimuth)
    return node("combine", x, y, node("sin", elevation))


def _turn_of(texture: Node) -> float | None:
    """The angle in degrees by which an Environment Texture is turned about Z, or None if anything
    else is done to its coordinates."""
    own, source, angle = texture.blender.texture_mapping, texture.source("Vector"), 0.0
    if any(own.translation) or any(own.rotation) or own.scale != Vector((1, 1, 1)):
        return None
    if source and source.blender.type == "MAPPING":
        angles = source["Rotation"]
        if not (angles * (1, 1, 0)).equals(0) or not source["Location"].equals(0):
            return None
        if not source["Scale"].equals(1) or not source.source("Vector"):
            return None
        angle = math.degrees(angles.lanes[2]) * (
            1 if source.blender.vector_type == "TEXTURE" else -1
        )
        source = source.source("Vector")
    return angle if source is None or source.evaluate() is texture.shader.direction else None


def _plain_map(output: Node) -> dict[str, Any] | None:
    """The keys of a world that is only an HDRI, which keratin then reads texel for texel. Blender
    has +X in the middle of the image, where keratin has +Y."""
    background = output.source("Surface")
    if not background or background.blender.type != "BACKGROUND":
        return None
    texture, strength = background.source("Color"), background["Strength"]
    if not texture or texture.blender.type != "TEX_ENVIRONMENT" or not strength.is_constant:
        return None
    texel = texture.evaluate()
    if texel.keys.get("type") == "multiply":  # by its alpha, as keratin does to any sky
        texel = texel.inputs[0]
    if texel.keys.get("type") != "image" or (turn := _turn_of(texture)) is None:
        return None
    radiance = {key: texel.keys[key] for key in ("file", "color_space")}
    return {"radiance": radiance, "rotation": turn - 90, "color": max(float(strength.lanes[0]), 0)}


def world_keys(world: Any, omissions: Omissions, images: ImageFiles) -> dict[str, Any] | None:
    """Returns None for a world that is black."""
    shader = Shader(f'world "{world.name}"', omissions, images, direction=_sky_direction())
    output, keys = output_node(world, shader), None
    radiance = value(0 if uses_nodes(world) else world.color)
    if output:
        if volume := output.source("Volume"):
            volume.warn("is left out, since the output's Volume is not translated")
        radiance, keys = closure_of(output, "Surface").emission, _plain_map(output)
    if radiance.equals(0):
        return None
    keys = {"type": "environment", **(keys or {"radiance": to_json(radiance, False, 0, 1e15)})}
    if rays := getattr(world, "cycles_visibility", None):
        keys["visible"] = bool(rays.camera)
        if not (rays.diffuse and rays.glossy and rays.transmission):
            omissions.add(shader.owner, "keratin ignores its ray visibility, except the camera's")
    return keys
