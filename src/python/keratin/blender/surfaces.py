"""Blender's surface BSDFs, as the keys of OpenPBR."""

import math
from collections.abc import Callable

import numpy as np

from .._nodes import Operand, Value, clamp, mix, node, value
from .normals import normal_of, use_uv_tangent
from .shader_tree import Node

Keys = dict[str, Operand | None]


def _anisotropy(n: Node, amount: Value, rotation: Value) -> Keys:
    """Cycles divides one of GGX's alphas by an aspect, and multiplies the other by it. OpenPBR's
    anisotropy is one less their ratio, and its roughness keeps their mean square."""
    roughness = clamp(n["Roughness"])
    if amount.equals(0):
        return {"specular_roughness": roughness}
    use_uv_tangent(n)
    ratio, angle = 1 - 0.9 * clamp(amount), 2 * math.pi * rotation
    return {
        "specular_roughness": roughness * ((1 + ratio * ratio) / (2 * ratio)) ** 0.25,
        "specular_roughness_anisotropy": 1 - ratio,
        "geometry_tangent": node("combine", node("cos", angle), node("sin", angle)),
    }


def _skin_radius_scale(color: Value, ior: float) -> list[float]:
    """Cycles' Random Walk (Skin) scales the radius by sqrt(3 (1 - a)), where a is the reduced
    albedo for which the dipole reflects the colour (Jensen et al. 2001, "A Practical Model for
    Subsurface Light Transport", section 2.4)."""
    fresnel = -1.440 / ior**2 + 0.710 / ior + 0.668 + 0.0636 * ior
    albedo = 1 - np.linspace(1, 0, 256) ** 2
    scale = np.sqrt(3 * (1 - albedo))
    boundary = np.exp(-4 / 3 * (1 + fresnel) / (1 - fresnel) * scale)
    reflectance = albedo / 2 * (1 + boundary) * np.exp(-scale)
    return [float(each) for each in np.interp(color.lanes[:3], reflectance, scale)]


def _seen_color(color: Value, entry_cosine: float) -> Value:
    """The colour that Cycles' random walk really gives. It chooses the medium as if light entered
    diffusely, at a mean cosine of 2/3, but then refracts the light, which goes deeper. A deep
    medium of albedo 1 - s^2 reflects about (1 - s) / (1 + 2 mu s) of the light that enters at the
    cosine mu (Hapke 1981, "Bidirectional Reflectance Spectroscopy")."""
    color = clamp(color)
    return color * (7 / 3) / (color * (4 / 3 - 2 * entry_cosine) + (1 + 2 * entry_cosine))


def _subsurface(n: Node, color: Value, method: str, prefix: str) -> Keys:
    """`prefix` starts the names of the node's inputs. Only the method for skin has an IOR of its
    own, and lets half of the light enter diffusely. The others divide the radius by 4 pi."""
    is_skin = method == "RANDOM_WALK_SKIN"
    ior = float(clamp(n[f"{prefix}IOR" if is_skin else "IOR"], 1.01, 3.8).lanes[0])
    scale: Operand = _skin_radius_scale(color, ior) if is_skin else 1 / (4 * math.pi)
    refracted_cosine = 2 / 3 * ior**2 * (1 - (1 - 1 / ior**2) ** 1.5)  # the mean, under a sky
    if method != "BURLEY":
        color = _seen_color(color, (refracted_cosine + 2 / 3) / 2 if is_skin else refracted_cosine)
    anisotropy: Operand = 0 if method == "BURLEY" else clamp(n[f"{prefix}Anisotropy"], 0, 0.9)
    return {
        "subsurface_color": color,
        "subsurface_radius": n[f"{prefix}Scale"],
        "subsurface_radius_scale": n[f"{prefix}Radius"] * scale,
        "subsurface_scatter_anisotropy": anisotropy,
    }


def _thin_film(n: Node) -> Keys:
    nanometres = n["Thin Film Thickness"]
    if nanometres.equals(0):
        return {}
    return {
        "thin_film_weight": nanometres > 0.1,
        "thin_film_thickness": nanometres / 1000,
        "thin_film_ior": n["Thin Film IOR"],
    }


def _compensates(n: Node) -> Keys:
    return {"energy_compensation": n.blender.distribution == "MULTI_GGX"}


def _layers(n: Node) -> Keys:
    """Cycles' coat does not darken what is under it, or weaken its highlight. In OpenPBR, the
    base's IOR is relative to the coat's, so an opaque base gets a higher one."""
    keys: Keys = {}
    if not (weight := n["Coat Weight"]).equals(0):
        keys |= {"coat_weight": weight, "coat_color": n["Coat Tint"], "coat_darkening": 0}
        keys |= {"coat_roughness": n["Coat Roughness"], "coat_ior": n["Coat IOR"]}
        if n["Transmission Weight"].equals(0):
            keys["specular_ior"] = n["IOR"] / mix(1, 1 / n["Coat IOR"], clamp(weight))
        keys["geometry_coat_normal"] = normal_of(n, "Coat Normal")
    if not (weight := n["Sheen Weight"]).equals(0):
        keys |= {"fuzz_weight": weight, "fuzz_color": n["Sheen Tint"]}
        keys["fuzz_roughness"] = n["Sheen Roughness"]
    return keys


def principled(n: Node) -> Keys:
    """Specular IOR Level doubles the reflectance at 1, and leaves glass alone. Glass takes its
    colour half on the way in, and half on the way out."""
    color, transmission = n["Base Color"], n["Transmission Weight"]
    keys: Keys = {"base_color": color, "base_metalness": n["Metallic"]}
    keys["base_diffuse_roughness"] = n["Diffuse Roughness"]
    is_unscaled = node("max", clamp(transmission), clamp(n["Metallic"]))
    keys["specular_weight"] = mix(2 * n["Specular IOR Level"], 1, is_unscaled)
    keys |= {"specular_color": n["Specular Tint"], "specular_ior": n["IOR"]}
    keys |= _anisotropy(n, n["Anisotropic"], n["Anisotropic Rotation"])
    if not transmission.equals(0):
        keys["transmission_weight"] = transmission
        keys["transmission_color"] = node("sqrt", clamp(color))
    if not (weight := n["Subsurface Weight"]).equals(0):
        keys["subsurface_weight"] = weight
        keys |= _subsurface(n, color, n.blender.subsurface_method, "Subsurface ")
    return keys | _layers(n) | _thin_film(n) | _compensates(n)


def diffuse(n: Node) -> Keys:
    return {
        "base_color": n["Color"],
        "base_diffuse_roughness": n["Roughness"],
        "specular_weight": 0,
    }


def metal(n: Node) -> Keys:
    """A Glossy BSDF or a Metallic BSDF."""
    keys: Keys = {"base_metalness": 1, "specular_weight": 1, "specular_roughness": n["Roughness"]}
    if not n["Anisotropy"].equals(0):
        n.warn("has an Anisotropy, which only the Principled BSDF has in keratin; 0 is used")
    if n.blender.type == "BSDF_GLOSSY":
        keys["base_color"] = n["Color"]
    elif n.blender.fresnel_type == "F82":
        keys |= {"base_color": n["Base Color"], "specular_color": n["Edge Tint"]}
    else:
        ior, extinction = n["IOR"], n["Extinction"]
        keys["base_color"] = ((ior - 1) ** 2 + extinction**2) / ((ior + 1) ** 2 + extinction**2)
    return keys | _thin_film(n) | _compensates(n)


def glass(n: Node) -> Keys:
    keys: Keys = {"transmission_weight": 1, "transmission_color": n["Color"], "specular_weight": 1}
    keys |= {"specular_color": n["Color"], "specular_ior": n["IOR"]}
    return keys | {"specular_roughness": n["Roughness"]} | _thin_film(n) | _compensates(n)


def subsurface_scattering(n: Node) -> Keys:
    keys: Keys = {"subsurface_weight": 1, "specular_weight": 0}
    return keys | _subsurface(n, n["Color"], n.blender.falloff, "")


def translucent(n: Node) -> Keys:
    """A thin wall's subsurface transmits all of its light when its anisotropy is 1."""
    keys: Keys = {"subsurface_weight": 1, "subsurface_color": n["Color"], "specular_weight": 0}
    return keys | {"subsurface_scatter_anisotropy": 1, "geometry_thin_walled": True}


SURFACES: dict[str, Callable[[Node], Keys]] = {
    "BSDF_PRINCIPLED": principled,
    "BSDF_DIFFUSE": diffuse,
    "BSDF_GLOSSY": metal,
    "BSDF_METALLIC": metal,
    "BSDF_GLASS": glass,
    "SUBSURFACE_SCATTERING": subsurface_scattering,
    "BSDF_TRANSLUCENT": translucent,
}


def surface_keys(n: Node) -> dict[str, Value]:
    keys = SURFACES[n.blender.type](n) | {"geometry_normal": normal_of(n, "Normal")}
    return {name: value(given) for name, given in keys.items() if given is not None}
