"""Translating Blender's materials into the JSON of keratin's."""

import functools
import json
from typing import Any

import bpy

from .._nodes import Value, to_json, value
from ..files import schema
from . import color_nodes, input_nodes, math_nodes  # noqa: F401 (they register their translators)
from .attributes import Attributes
from .closures import Closure, closure_of
from .images import ImageFiles
from .omissions import Omissions
from .shader_tree import Node, Shader

# What Cycles gives an object that has no material.
DEFAULT_SURFACE = {"type": "openpbr", "base_color": 0.8, "specular_roughness": 0.5}

# The least value of a key that must be above 0.
TINY = 1e-4


def output_node(owner: Any, shader: Shader) -> Node | None:
    """The output node that Cycles would use, of a material, a world or a light."""
    output = owner.node_tree.get_output_node("CYCLES") if uses_nodes(owner) else None
    return Node(shader, output) if output else None


def uses_nodes(owner: Any) -> bool:
    """Blender 5 always uses the nodes of a material or a world."""
    is_always_on = bpy.app.version >= (5, 0) and not isinstance(owner, bpy.types.Light)
    return owner.node_tree is not None and (is_always_on or owner.use_nodes)


@functools.cache
def _key_schemas(kind: str) -> dict[str, Any]:
    """The JSON Schema of each key of a type of material, which has the key's range and default."""
    choices = schema()["properties"]["materials"]["additionalProperties"]["oneOf"]
    return next(c["properties"] for c in choices if kind in c["properties"]["type"]["enum"])


def _alternatives(key_schema: Any) -> list[Any]:
    nested = key_schema.get("anyOf")
    return [each for part in nested for each in _alternatives(part)] if nested else [key_schema]


def _key_to_json(given: Value, key_schema: Any) -> Any:
    """A constant is clamped to the key's range, as Cycles clamps its inputs. A key that takes no
    texture gets a typical value."""
    forms = _alternatives(key_schema)
    types = {form.get("type", "texture"): form for form in forms}
    if "boolean" in types:
        return bool(given.lanes[0] > 0.5)
    if "texture" not in types:
        given = value(given.lanes)
    if "number" not in types:
        return given.lanes[:3].tolist() if given.is_constant else to_json(given, False, -1, 1)
    number = types["number"]
    least = TINY if "exclusiveMinimum" in number else number.get("minimum", -1e15)
    return to_json(given, "array" not in types, least, number.get("maximum", 1e15))


def _to_material(closure: Closure, shader: Shader) -> dict[str, Any]:
    closure = closure.as_material()
    kind, keys = str(closure.kind), dict(closure.keys)
    keys["geometry_opacity" if kind == "openpbr" else "opacity"] = closure.opacity
    if not closure.emission.equals(0) and kind == "openpbr":
        keys |= {"emission_color": closure.emission, "emission_luminance": value(1)}
        if not {"transmission_weight", "subsurface_weight"} & keys.keys():
            keys["geometry_thin_walled"] = value(True)  # so that it shines from both sides
    elif not closure.emission.equals(0):
        shader.omissions.add(shader.owner, "hair cannot emit light; its emission is left out")
    result = {"type": kind} | ({} if kind == "openpbr" else {"convention": "cycles"})
    for key, given in keys.items():
        key_schema = _key_schemas(kind)[key]
        if (written := _key_to_json(given, key_schema)) != key_schema.get("default"):
            result[key] = written
    return result


def _translate(material: Any, shader: Shader) -> dict[str, Any]:
    if not uses_nodes(material):
        keys = {"base_color": material.diffuse_color, "base_metalness": material.metallic}
        keys["specular_roughness"] = material.roughness
        return _to_material(Closure("openpbr", {k: value(v) for k, v in keys.items()}), shader)
    output = output_node(material, shader)
    if output is None:
        return _to_material(Closure(), shader)
    for name in ("Volume", "Displacement"):
        if source := output.source(name):
            source.warn(f"is left out, since the output's {name} is not translated")
    if output.source("Volume") and not output.source("Surface"):
        return _to_material(Closure(opacity=value(0)), shader)
    return _to_material(closure_of(output, "Surface"), shader)


class Materials:
    """A scene's materials. One of Blender's may become several, if it reads attributes that its
    objects hold differently."""

    def __init__(self, omissions: Omissions, images: ImageFiles, override: Any) -> None:
        """`override` is the view layer's material for everything, or None."""
        self._omissions, self._images, self._override = omissions, images, override
        self.by_name: dict[str, dict[str, Any]] = {}
        self._names: dict[tuple[str, str], str] = {}

    def name_for(self, material: Any, attributes: Attributes) -> str:
        """Translates a material, which may be None, for one geometry."""
        material = self._override or material
        name = material.name if material else "default"
        shader = Shader(f'material "{name}"', self._omissions, self._images, attributes)
        keys = _translate(material, shader) if material else DEFAULT_SURFACE
        identity = name, json.dumps(keys)
        if identity not in self._names:
            self._names[identity] = unique_name(name, self.by_name)
            self.by_name[self._names[identity]] = keys
        return self._names[identity]


def unique_name(name: str, taken: dict[str, Any]) -> str:
    """keratin's dotted paths give a backslash a meaning, so names do without it."""
    candidate = name = name.replace("\\", "_")
    number = len(taken)
    while candidate in taken:
        candidate, number = f"{name}_{number}", number + 1
    return candidate
