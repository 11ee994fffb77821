"""Blender's shader nodes that read the geometry or an image."""

import math
from typing import Any

from .._nodes import Value, clamp, dot, fraction, node, value
from .attributes import Attributes
from .images import UnreadableImage, color_space
from .math_nodes import apply_mapping
from .shader_tree import Node, Untranslatable, translates

# What Cycles shows for an image that it cannot read.
MISSING_COLOR = (1, 0, 1, 1)

FILTERS = {"Linear": "linear", "Closest": "closest", "Cubic": "cubic", "Smart": "cubic"}
WRAPS = {"REPEAT": "repeat", "EXTEND": "clamp", "CLIP": "clip", "MIRROR": "mirror"}


def _attributes(n: Node) -> Attributes:
    if n.shader.attributes is None:
        raise Untranslatable("use outside a material")
    return n.shader.attributes


def uv_map(n: Node, name: str = "") -> Value:
    return _attributes(n).uv(name) + n.shader.uv_offset


@translates("VALUE", "RGB")
def constant(n: Node) -> Any:
    return n.output.default_value


@translates("UVMAP")
def uv_map_node(n: Node) -> Value:
    if n.blender.from_instancer:
        raise Untranslatable("setting From Instancer")
    return uv_map(n, n.blender.uv_map)


@translates("TEX_COORD")
def texture_coordinate(n: Node) -> Value:
    output, direction = n.output.identifier, n.shader.direction
    if direction is not None and output in ("Generated", "Object") and not n.blender.object:
        return direction
    if output != "UV" or n.blender.from_instancer:
        raise Untranslatable(f"output {n.output.name}")
    return uv_map(n)


@translates("ATTRIBUTE", "VERTEX_COLOR")
def attribute(n: Node) -> Value:
    own, attributes, output = n.blender, _attributes(n), n.output.identifier
    if getattr(own, "attribute_type", "GEOMETRY") != "GEOMETRY":
        raise Untranslatable(f"type {own.attribute_type.title()}")
    name = own.attribute_name if own.type == "ATTRIBUTE" else own.layer_name
    if not name and own.type == "ATTRIBUTE":
        return value(0)
    if output == "Alpha":
        return attributes.alpha(name)
    if name and attributes.geometry.uv_name(name):
        return uv_map(n, name)[0] if output == "Fac" else uv_map(n, name)
    vector, rows = attributes.vector(name), attributes.rows(name)
    if output != "Fac" or rows is None or rows.shape[1] == 1:
        return vector
    return dot(vector, (1, 0, 0) if rows.shape[1] == 2 else (1 / 3,) * 3)


@translates("HAIR_INFO")
def curves_info(n: Node) -> Value:
    attributes, output = _attributes(n), n.output.identifier
    if not attributes.geometry.is_strands:
        return value(0)
    if output == "Tangent Normal":
        raise Untranslatable(f"output {n.output.name}")
    if output in ("Length", "Thickness"):
        return attributes.vector(f".{output.lower()}")
    if output == "Is Strand":
        return value(1)
    return node("root_to_tip" if output == "Intercept" else "strand_random")


def texture_vector(n: Node, default: Value) -> Value:
    """A texture node's coordinates, after the mapping that its sidebar panel has."""
    own = n.blender.texture_mapping
    if (own.mapping_x, own.mapping_y, own.mapping_z) != ("X", "Y", "Z"):
        raise Untranslatable("texture mapping, which swaps axes")
    vector = n["Vector"] if n.source("Vector") else default
    transform = value(own.translation), value(own.rotation), value(own.scale)
    return apply_mapping(own.vector_type, vector, *transform)


def _has_tile(image: Any, uv: Value) -> Value:
    """1 where a UDIM set has a tile, and 0 elsewhere."""
    stops = []
    for number in sorted(tile.number for tile in image.tiles):
        stops += [[number - 0.5, 0], [number - 0.25, 1], [number + 0.25, 1], [number + 0.5, 0]]
    return node("ramp", 1001 + dot(node("floor", uv), (1, 10, 0)), stops=stops)


def _texel(n: Node, uv: Value, wrap: str) -> tuple[Value, Value]:
    """The colour and the alpha of an image."""
    image = n.blender.image
    try:
        color, alpha, lane = n.shader.images.source(image, n.blender.image_user)
    except UnreadableImage as error:
        n.warn(f'cannot use the image "{image.name}", as {error}; it is magenta')
        return value(MISSING_COLOR), value(1)
    options = {"wrap": wrap, "filter": FILTERS[n.blender.interpolation]}
    texel = node("image", uv, **color, **options)
    return texel, (texel if alpha is color else node("image", uv, **alpha, **options))[lane]


def look_up(n: Node, uv: Value, wrap: str) -> Value:
    """The output of an Image Texture or an Environment Texture."""
    image, wants_alpha = n.blender.image, n.output.identifier == "Alpha"
    if image is None:
        n.warn("has no image; it is magenta")
        return value(1 if wants_alpha else MISSING_COLOR)
    if color_space(image) is None:
        n.warn(f"has the colour space {image.colorspace_settings.name}; it is read as sRGB")
    color, alpha = _texel(n, uv, wrap)
    if image.source == "TILED":
        has_tile = _has_tile(image, uv)
        color = node("select", has_tile, color, MISSING_COLOR)
        alpha = node("select", has_tile, alpha, 1)
    has_alpha = image.alpha_mode != "NONE" and image.depth in (16, 32, 64, 128)
    if wants_alpha:
        return alpha if has_alpha or wrap == "clip" else value(1)
    is_data = image.colorspace_settings.is_data or image.alpha_mode == "CHANNEL_PACKED"
    if is_data or not has_alpha or any(output.is_linked for output in n.blender.outputs[1:]):
        return color
    # While the alpha is unused, Cycles multiplies the colour by it, before it decodes sRGB.
    return color * (alpha if image.is_float else alpha**2.2)


@translates("TEX_IMAGE")
def image_texture(n: Node) -> Value:
    if n.blender.projection != "FLAT":
        raise Untranslatable(f"projection {n.blender.projection.title()}")
    default = value(0) if n.source("Vector") else n.shader.direction or uv_map(n)
    return look_up(n, texture_vector(n, default), WRAPS[n.blender.extension])


def _world_vector(n: Node) -> Value:
    """On a material, a texture without coordinates of its own depends on the position."""
    if n.shader.direction is None and not n.source("Vector"):
        raise Untranslatable("Generated coordinates")
    return texture_vector(n, n.shader.direction or value(0))


@translates("TEX_ENVIRONMENT")
def environment_texture(n: Node) -> Value:
    if n.blender.projection != "EQUIRECTANGULAR":
        raise Untranslatable("projection Mirror Ball")
    d = node("normalize", _world_vector(n))
    u = 0.5 - node("atan2", d[1], d[0]) / (2 * math.pi)
    v = 0.5 + node("asin", clamp(d[2], -1, 1)) / math.pi
    return look_up(n, node("combine", u, v), "repeat")


@translates("TEX_GRADIENT")
def gradient_texture(n: Node) -> Value:
    p, kind = _world_vector(n), n.blender.gradient_type
    x, inside = clamp(p[0]), node("max", 1 - node("sqrt", dot(p, p)), 0)
    gradients = {
        "LINEAR": x,
        "QUADRATIC": x * x,
        "EASING": x * x * (3 - 2 * x),
        "DIAGONAL": clamp((p[0] + p[1]) / 2),
        "RADIAL": node("atan2", p[1], p[0]) / (2 * math.pi) + 0.5,
        "SPHERICAL": inside,
        "QUADRATIC_SPHERE": inside * inside,
    }
    return gradients[kind]


@translates("TEX_CHECKER")
def checker_texture(n: Node) -> Value:
    """The nudge keeps a whole coordinate, such as a UV's z, out of the cell below."""
    cells = node("floor", _world_vector(n) * n["Scale"] + 1e-6)
    is_odd = fraction(dot(cells, (0.5, 0.5, 0.5))) > 0.25
    return (
        is_odd if n.output.identifier == "Fac" else node("select", is_odd, n["Color1"], n["Color2"])
    )
