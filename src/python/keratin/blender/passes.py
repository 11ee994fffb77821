"""keratin's layers (AOVs) as Blender's render passes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..image import Image
from .lights import light_name

# Each AOV that a view layer can turn on: its label, its channels, and the layers that it adds.
AOVS = {
    "hair_lobes": (
        "Hair Lobes",
        "RGB",
        "hair_R hair_TT hair_TRT hair_residual hair_multiple surface volume background",
    ),
    "surface_lobes": (
        "Surface Lobes",
        "RGB",
        "diffuse specular transmission subsurface coat fuzz emission",
    ),
    "lights": ("Each Light", "RGB", ""),
    "albedo": ("Albedo", "RGB", "albedo"),
    "variance": ("Variance", "RGB", "variance"),
    "tangent": ("Tangent", "XYZ", "tangent"),
    "hair_coverage": ("Hair Coverage", "X", "hair_coverage"),
    "root_to_tip": ("Root to Tip", "X", "root_to_tip"),
    "h": ("Offset Across Strand", "X", "h"),
    "strand_id": ("Strand ID", "X", "strand_id"),
    "shadow_strands": ("Shadow Strands", "X", "shadow_strands"),
    "samples": ("Samples", "X", "samples"),
}

# The layers that have passes of Blender's own: the pass's name, its channels and its switch.
STANDARD = {"depth": ("Depth", "Z", "use_pass_z"), "normal": ("Normal", "XYZ", "use_pass_normal")}

# The depth that Cycles gives the background.
FAR_AWAY = 1e10


def aovs_of(view_layer: Any) -> list[str]:
    """The view layer's choices, as the key `film.aovs`."""
    own = [name for name in AOVS if getattr(view_layer.keratin, name)]
    return own + [name for name, (_, _, switch) in STANDARD.items() if getattr(view_layer, switch)]


def missing_passes(view_layer: Any) -> list[str]:
    """The labels of Blender's passes that are turned on, but that keratin does not make."""
    made = {
        "use_pass_combined",
        "use_pass_cryptomatte_accurate",
        *(k for _, _, k in STANDARD.values()),
    }
    switches = (p for p in view_layer.bl_rna.properties if p.identifier.startswith("use_pass_"))
    wanted = [
        p.name for p in switches if p.identifier not in made and getattr(view_layer, p.identifier)
    ]
    return wanted + [aov.name for aov in view_layer.aovs]


def passes_of(scene: Any, view_layer: Any) -> Iterator[tuple[str, str]]:
    """The name and the channels of each pass that is known before a render, besides Combined."""
    for aov in aovs_of(view_layer):
        if aov in STANDARD:
            yield STANDARD[aov][:2]
        else:
            yield from ((layer, AOVS[aov][1]) for layer in AOVS[aov][2].split())
    if view_layer.keratin.lights:
        lamps = [light_name(item.name) for item in scene.objects if item.type == "LIGHT"]
        yield from ((f"light_{name}", "RGB") for name in dict.fromkeys(["world", *lamps]))
        yield "emissive_objects", "RGB"
    if scene.keratin.use_denoising:
        yield "raw", "RGB"


def pixels_of(image: Image, pass_name: str) -> NDArray[np.float32] | None:
    """A pass's pixels, with rows from the bottom. None if the image has no such layer."""
    layer = next((k for k, (name, _, _) in STANDARD.items() if name == pass_name), pass_name)
    if layer != "Combined" and layer not in image.layers:
        return None
    pixels = (image.rgba if layer == "Combined" else image.layer(layer))[::-1]
    return np.ascontiguousarray(
        np.where(pixels > 0, pixels, FAR_AWAY) if layer == "depth" else pixels, np.float32
    )
