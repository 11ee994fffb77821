"""Translating surface shaders into the keys of keratin's OpenPBR and hair materials."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from .._nodes import Operand, Value, clamp, mix, node, to_json, to_texture, value
from .networks import Connection
from .patterns import TRANSLATORS, Node, Untranslatable

Keys = dict[str, Operand]

# OpenPBR's parameters, under the weight that turns each group on.
GROUPS = {
    "": """geometry_normal base_weight base_color base_metalness base_diffuse_roughness
        specular_weight specular_color specular_roughness specular_ior geometry_opacity
        geometry_thin_walled""",
    "specular_roughness_anisotropy": "geometry_tangent",
    "transmission_weight": """transmission_color transmission_depth transmission_scatter
        transmission_scatter_anisotropy transmission_dispersion_scale
        transmission_dispersion_abbe_number""",
    "subsurface_weight": """subsurface_color subsurface_radius subsurface_radius_scale
        subsurface_scatter_anisotropy""",
    "coat_weight": """coat_color coat_roughness coat_roughness_anisotropy coat_ior coat_darkening
        geometry_coat_normal geometry_coat_tangent""",
    "fuzz_weight": "fuzz_color fuzz_roughness",
    "emission_luminance": "emission_color",
    "thin_film_weight": "thin_film_thickness thin_film_ior",
}

# The keys that may be above 1. Any other runs from 0 to 1, unless its name says otherwise.
UNBOUNDED = """specular_weight specular_color transmission_depth transmission_dispersion_abbe_number
    subsurface_radius subsurface_radius_scale emission_luminance emission_color thin_film_thickness
    absorption""".split()

# The reflectance at normal incidence of a dielectric whose index of refraction is 1.5.
DEFAULT_REFLECTANCE = 0.04

MAX_TILT_DEGREES = 20


def _is_color(key: str) -> bool:
    return key.endswith(("color", "Color", "_scatter", "_radius_scale", "absorption"))


def key_to_json(key: str, given: Value) -> Any:
    """A constant is clamped to its key's range, as a texture is when it is read."""
    if key == "geometry_thin_walled":
        return bool(given.lanes[0] > 0.5)
    if key.endswith(("normal", "tangent")):
        return given.lanes[:3].tolist() if given.is_constant else to_texture(given)
    least = -1 if key.endswith("scatter_anisotropy") else 1e-3 if key.endswith("ior") else 0
    return to_json(
        given, not _is_color(key), least, 1e15 if key in UNBOUNDED or key.endswith("ior") else 1
    )


def read(n: Node, name: str, default: Operand) -> Value:
    """A shader's input. If a node that feeds it cannot be translated, it has its default."""
    try:
        return replace(n, is_color=_is_color(name))[name, default]
    except Untranslatable as error:
        what = f'left out the inputs that depend on the node "{error}", in these materials'
        n.context.stage.reply.omit(what, n.context.material)
        return value(default)


def _clear_coat(keys: Keys) -> None:
    """Makes the coat one that neither darkens the base nor weakens its highlight. In OpenPBR the
    base's index is relative to the coat's, so an opaque base gets a higher one."""
    if "coat_weight" in keys:
        keys.setdefault("coat_darkening", 0)
        if "transmission_weight" not in keys:
            inverse = mix(1, 1 / value(keys.get("coat_ior", 1.6)), clamp(keys["coat_weight"]))
            keys["specular_ior"] = keys.get("specular_ior", 1.5) / inverse


def _drop_unused(keys: Keys) -> Keys:
    """Removes each layer whose weight is 0, with its other keys."""
    for weight, members in GROUPS.items():
        if weight and value(keys.get(weight, 0)).equals(0):
            keys = {
                key: given for key, given in keys.items() if key not in (weight, *members.split())
            }
    return keys


def _emit_from_both_sides(keys: Keys) -> None:
    """In OpenPBR only a thin wall does."""
    if (
        "emission_luminance" in keys
        and not {"transmission_weight", "subsurface_weight"} & keys.keys()
    ):
        keys["geometry_thin_walled"] = 1


def open_pbr(n: Node) -> Keys:
    """An input that is not translated is left out, which gives it OpenPBR's default."""
    keys: Keys = {}
    absent = value(0)
    for weight, members in GROUPS.items():
        if weight and (amount := read(n, weight, 0)).equals(0):
            continue
        keys |= {weight: amount} if weight else {}
        keys |= {
            key: given for key in members.split() if (given := read(n, key, absent)) is not absent
        }
    if n.shader.is_from_blender:  # its exporter copies the numbers of Cycles' own model
        _clear_coat(keys)
        _emit_from_both_sides(keys)
        if "transmission_color" in keys:
            keys["transmission_color"] = node("sqrt", keys["transmission_color"])
    return keys


def _anisotropy(n: Node, layer: str, roughness: float) -> Keys:
    """Standard Surface keeps the product of GGX's two alphas, and OpenPBR keeps their mean
    square."""
    ratio = 1 - clamp(read(n, f"{layer}_anisotropy", 0), 0, 0.98)
    own = read(n, f"{layer}_roughness", roughness)
    if ratio.equals(1):
        return {f"{layer}_roughness": own}
    angle = read(n, f"{layer}_rotation", 0) * (-2 * math.pi)
    return {
        f"{layer}_roughness": own * ((1 + ratio * ratio) / (2 * ratio)) ** 0.25,
        f"{layer}_roughness_anisotropy": 1 - ratio,
        "geometry_coat_tangent" if layer == "coat" else "geometry_tangent": node(
            "combine", node("cos", angle), node("sin", angle)
        ),
    }


# OpenPBR's parameters that Standard Surface has too, with their names and their defaults there.
STANDARD_SURFACE: dict[str, tuple[str, Operand]] = {
    "geometry_normal": ("normal", (0, 0, 1)),
    "base_weight": ("base", 1),
    "base_color": ("base_color", 0.8),
    "base_diffuse_roughness": ("diffuse_roughness", 0),
    "base_metalness": ("metalness", 0),
    "specular_color": ("specular_color", 1),
    "specular_ior": ("specular_IOR", 1.5),
    "transmission_weight": ("transmission", 0),
    "transmission_color": ("transmission_color", 1),
    "transmission_depth": ("transmission_depth", 0),
    "transmission_scatter": ("transmission_scatter", 0),
    "transmission_scatter_anisotropy": ("transmission_scatter_anisotropy", 0),
    "transmission_dispersion_abbe_number": ("transmission_dispersion", 0),
    "subsurface_weight": ("subsurface", 0),
    "subsurface_color": ("subsurface_color", 1),
    "subsurface_radius": ("subsurface_scale", 1),
    "subsurface_radius_scale": ("subsurface_radius", 1),
    "subsurface_scatter_anisotropy": ("subsurface_anisotropy", 0),
    "fuzz_weight": ("sheen", 0),
    "fuzz_color": ("sheen_color", 1),
    "coat_weight": ("coat", 0),
    "coat_color": ("coat_color", 1),
    "coat_ior": ("coat_IOR", 1.5),
    "coat_darkening": ("coat_affect_color", 0),
    "geometry_coat_normal": ("coat_normal", (0, 0, 1)),
    "thin_film_ior": ("thin_film_IOR", 1.5),
    "emission_luminance": ("emission", 0),
    "emission_color": ("emission_color", 1),
    "geometry_opacity": ("opacity", 1),
    "geometry_thin_walled": ("thin_walled", 0),
}


def standard_surface(n: Node) -> Keys:
    """Its `specular` does not weaken a metal, and its thin film is in nanometres. The power that
    matches its sheen's roughness to a fuzz's is that of MaterialX's own translation."""
    keys: Keys = {key: read(n, *source) for key, source in STANDARD_SURFACE.items()}
    nanometres = read(n, "thin_film_thickness", 0)
    keys["specular_weight"] = mix(read(n, "specular", 1), 1, clamp(keys["base_metalness"]))
    keys["transmission_dispersion_scale"] = value(keys["transmission_dispersion_abbe_number"]) > 0
    keys["fuzz_roughness"] = read(n, "sheen_roughness", 0.3) ** 0.4
    keys |= {"thin_film_weight": nanometres > 0, "thin_film_thickness": nanometres / 1000}
    keys = _drop_unused(keys | _anisotropy(n, "specular", 0.2) | _anisotropy(n, "coat", 0.1))
    _clear_coat(keys)
    return keys


def preview_surface(n: Node) -> Keys:
    """Blender adds an input `specular`, which is a half for the usual reflectance."""
    keys: Keys = {
        "geometry_normal": read(n, "normal", (0, 0, 1)),
        "base_color": read(n, "diffuseColor", 0.18),
    }
    keys |= {"specular_roughness": read(n, "roughness", 0.5), "specular_ior": read(n, "ior", 1.5)}
    if read(n, "useSpecularWorkflow", 0).equals(0):
        keys["base_metalness"] = metalness = read(n, "metallic", 0)
        if n.shader.is_from_blender:
            keys["specular_weight"] = mix(2 * read(n, "specular", 0.5), 1, clamp(metalness))
    else:
        color = read(n, "specularColor", 0)
        largest = node("max", color[0], node("max", color[1], color[2]))
        keys |= {
            "specular_weight": largest / DEFAULT_REFLECTANCE,
            "specular_color": color / largest,
            "specular_ior": 1.5,
        }
    opacity, threshold = read(n, "opacity", 1), read(n, "opacityThreshold", 0)
    if not threshold.equals(0):
        keys["geometry_opacity"] = 1 - (opacity < threshold)
    elif n.text("opacityMode") == "transparent" and not opacity.equals(1):
        keys |= {"transmission_weight": 1 - opacity, "geometry_thin_walled": 1}
    else:
        keys["geometry_opacity"] = opacity
    keys |= {
        "coat_weight": read(n, "clearcoat", 0),
        "coat_roughness": read(n, "clearcoatRoughness", 0.01),
        "coat_ior": 1.5,
    }
    emission = read(n, "emissiveColor", 0)
    keys = _drop_unused(
        keys | {"emission_color": emission, "emission_luminance": float(not emission.equals(0))}
    )
    _clear_coat(keys)
    _emit_from_both_sides(keys)
    return keys


def unlit_surface(n: Node) -> Keys:
    keys: Keys = {"base_color": 0, "specular_weight": 0, "geometry_opacity": read(n, "opacity", 1)}
    keys |= {
        "emission_luminance": read(n, "emission", 1),
        "emission_color": read(n, "emission_color", 1),
    }
    return keys | {"geometry_thin_walled": 1}


def _longitudinal_variance(roughness: Any) -> Any:
    """Chiang et al. 2016, equation 7."""
    return (0.726 * roughness + 0.812 * roughness**2 + 3.7 * roughness**20) ** 2


def _azimuthal_scale(roughness: Any) -> Any:
    """Chiang et al. 2016, equation 8."""
    return 0.265 * roughness + 1.194 * roughness**2 + 5.372 * roughness**22


def _hair_roughness(n: Node) -> Value:
    """The R lobe's variance and logistic scale. keratin derives the other lobes' from them."""
    return node(
        "combine",
        _longitudinal_variance(clamp(n["longitudinal", 0.1])),
        _azimuthal_scale(clamp(n["azimuthal", 0.2])),
    )


def _absorption_from_color(n: Node) -> Value:
    """Chiang et al. 2016, equation 9."""
    roughness, divisor = n["azimuthal_roughness", 0.2], value(0)
    for coefficient in (0.245, 5.574, -10.73, 2.532, -0.215, 5.969):
        divisor = divisor * roughness + coefficient
    root = node("log", clamp(replace(n, is_color=True)["color", 1], 0.001)) / divisor
    return root * root


def _absorption_from_melanin(n: Node) -> Value:
    """Each pigment's colour is the exponential of minus its absorption in d'Eon et al. 2011."""
    amount = node("log", node("max", 1 - n["melanin_concentration", 0.25], 1e-4))
    eumelanin = node("log", n["eumelanin_color", (0.657704, 0.498077, 0.254107)])
    pheomelanin = node("log", n["pheomelanin_color", (0.829444, 0.67032, 0.349938)])
    return amount * mix(eumelanin, pheomelanin, n["melanin_redness", 0.5])


TRANSLATORS["chiang_hair_roughness"] = _hair_roughness
TRANSLATORS["chiang_hair_absorption_from_color"] = _absorption_from_color
TRANSLATORS["deon_hair_absorption_from_melanin"] = _absorption_from_melanin


def chiang_hair(n: Node) -> dict[str, Any]:
    """The JSON of the material. Only its absorption can vary. A `cuticle_angle` from 0 to 1 is a
    tilt from -90 to 90 degrees."""

    def constant(name: str, default: Operand) -> Any:
        given = read(n, name, default)
        if not given.is_constant or (name.startswith("tint") and np.ptp(given.lanes[:3]) > 0):
            n.context.stage.reply.omit(
                f"hair takes one number for {name}, so a typical one is used in", n.context.material
            )
        return given.lanes

    steps = np.linspace(0, 1, 4097)
    variance, scale = constant("roughness_R", (0.1, 0.1))[:2]
    tilt = (constant("cuticle_angle", 0.5)[0] - 0.5) * 180
    return {
        "type": "hair",
        "absorption": key_to_json("absorption", read(n, "absorption_coefficient", 0)),
        "roughness": round(float(np.interp(variance, _longitudinal_variance(steps), steps)), 6),
        "azimuthal_roughness": round(float(np.interp(scale, _azimuthal_scale(steps), steps)), 6),
        "tilt": round(float(np.clip(tilt, -MAX_TILT_DEGREES, MAX_TILT_DEGREES)), 4),
        "ior": float(np.clip(constant("ior", 1.55)[0], 1, 10)),
        **{
            f"{key}_weight": float(constant(f"tint_{lobe}", 1)[:3].mean().clip(0, 1))
            for key, lobe in (("r", "R"), ("tt", "TT"), ("trt", "TRT"), ("residual", "TRT"))
        },
    }


SURFACES: dict[str, Callable[[Node], Keys]] = {
    "UsdPreviewSurface": preview_surface,
    "open_pbr_surface": open_pbr,
    "standard_surface": standard_surface,
    "surface_unlit": unlit_surface,
}


def material_json(n: Node) -> dict[str, Any] | None:
    """The material of a surface shader, or None if keratin lacks that shader."""
    bsdf = n.shader.input("bsdf") if n.shader.category == "surface" else Connection(n.shader, "")
    if isinstance(bsdf, Connection) and bsdf.shader.category == "chiang_hair_bsdf":
        n.context.uv_node = "uv"
        return chiang_hair(replace(n, shader=bsdf.shader)) | {
            "opacity": key_to_json("opacity", read(n, "opacity", 1))
        }
    if n.shader.category not in SURFACES:
        return None
    keys = {
        key: key_to_json(key, value(given)) for key, given in SURFACES[n.shader.category](n).items()
    }
    return {"type": "openpbr"} | {key: given for key, given in keys.items() if given != [0, 0, 0]}
