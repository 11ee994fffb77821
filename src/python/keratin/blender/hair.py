"""Blender's Principled Hair BSDF, as keratin's Chiang or Huang hair."""

import math

from .._nodes import Operand, Value, clamp, node, value
from .shader_tree import Node


def _color_keys(n: Node) -> dict[str, Operand]:
    """Random Color scales the melanin by each strand's own random number, as it does in Cycles."""
    if n.blender.parametrization == "ABSORPTION":
        return {"absorption": n["Absorption Coefficient"]}
    if n.blender.parametrization == "COLOR":
        return {"color": n["Color"]}
    is_on_strands = n.shader.attributes and n.shader.attributes.geometry.is_strands
    random = n["Random"] if n.source("Random") or not is_on_strands else node("strand_random")
    melanin = n["Melanin"] * (1 + (2 * random - 1) * clamp(n["Random Color"]))
    return {"melanin": melanin, "melanin_redness": n["Melanin Redness"], "tint": n["Tint"]}


def _variation(n: Node, roughness: float) -> float:
    """keratin varies the width of Chiang's highlights, and Cycles varies the roughness, in which
    that width is quadratic (Chiang et al. 2016, equation 7). So this scales by the ratio of their
    relative changes."""
    amount = n.constant("Random Roughness")
    if n.blender.model == "HUANG":
        return amount
    return amount * (0.726 + 2 * 0.812 * roughness) / (0.726 + 0.812 * roughness)


def hair_keys(n: Node) -> tuple[str, dict[str, Value]]:
    """Returns the type of material, and its keys."""
    roughness = min(max(n.constant("Roughness"), 0), 1)
    keys = _color_keys(n) | {"tilt": math.degrees(n.constant("Offset")), "ior": n.constant("IOR")}
    keys["roughness_variation"] = _variation(n, roughness)
    if n.blender.model == "HUANG":  # its one roughness also turns a colour into absorption
        kind, inputs = "hair_huang", {"aspect_ratio": "Aspect Ratio", "r_weight": "R lobe"}
        inputs |= {"tt_weight": "TT lobe", "trt_weight": "TRT lobe"}
        keys |= {"alpha": roughness, "azimuthal_roughness": roughness}
    else:
        kind, inputs = "hair", {"azimuthal_roughness": "Radial Roughness", "coat": "Coat"}
        keys["roughness"] = roughness
    keys |= {key: n.constant(identifier) for key, identifier in inputs.items()}
    return kind, {name: value(given) for name, given in keys.items()}
