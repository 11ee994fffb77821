"""The engine's settings: `scene.keratin` and `view_layer.keratin`."""

import ctypes
import os
from typing import Any

import bpy
from bpy import props

from .._errors import warn
from .passes import AOVS

INTEGRATORS = [
    ("PATH", "Path Tracing", "Unbiased path tracing"),
    ("DUAL_SCATTERING", "Dual Scattering", "A fast approximation of multiple scattering in hair"),
]

# Blender makes its properties from a class's annotations.
_RENDER_PROPERTIES = {
    "samples": props.IntProperty(
        name="Samples", description="Samples for each pixel", default=128, min=1, max=2**30
    ),
    "noise_target": props.FloatProperty(
        name="Noise Target",
        description="Stop sampling where the noise is below this. 0 samples every pixel alike",
        min=0,
        max=1,
        precision=4,
    ),
    "time_limit": props.FloatProperty(
        name="Time Limit", description="Seconds to spend on a frame. 0 means no limit", min=0
    ),
    "use_denoising": props.BoolProperty(
        name="Denoise", description="Denoise with Blender's own copy of Open Image Denoise"
    ),
    "seed": props.IntProperty(name="Seed", description="Selects the pattern of noise", min=0),
    "use_animated_seed": props.BoolProperty(
        name="Animated Seed", description="Give each frame its own pattern of noise"
    ),
    "integrator": props.EnumProperty(name="Integrator", items=INTEGRATORS),
    "max_bounces": props.IntProperty(
        name="Max Bounces", description="-1 means no limit, which is unbiased", default=-1, min=-1
    ),
}


def _update_passes(_settings: Any, context: Any) -> None:
    context.view_layer.update_render_passes()


_PASS_PROPERTIES = {
    name: props.BoolProperty(name=label, update=_update_passes)
    for name, (label, _, _) in AOVS.items()
}

RENDER_KEYS = tuple(_RENDER_PROPERTIES)

_GROUPS = {
    owner: type(name, (bpy.types.PropertyGroup,), {"__annotations__": properties})
    for owner, name, properties in (
        (bpy.types.Scene, "KeratinRenderSettings", _RENDER_PROPERTIES),
        (bpy.types.ViewLayer, "KeratinPassSettings", _PASS_PROPERTIES),
    )
}


def _has_denoiser() -> bool:
    """The dynamic linker finds Blender's loaded copy by its name, here and in keratin."""
    try:
        ctypes.CDLL(os.environ.get("KERATIN_OIDN") or "libOpenImageDenoise.so.2")
    except OSError:
        warn("this Blender has no Open Image Denoise, so the picture is not denoised")
        return False
    return True


def render_keys(scene: Any) -> dict[str, Any]:
    """The key `render` of the keratin scene."""
    own = scene.keratin
    frame_seed = (scene.frame_current % 2**16) << 31 if own.use_animated_seed else 0
    keys = {"integrator": own.integrator.lower(), "samples": own.samples}
    keys["seed"] = own.seed + frame_seed
    if own.noise_target > 0:
        keys["noise_target"] = max(own.noise_target, 1e-6)
    if own.max_bounces >= 0:
        keys["max_bounces"] = own.max_bounces
    if own.use_denoising and _has_denoiser():
        keys["denoise"] = True
    return keys


def register() -> None:
    for owner, group in _GROUPS.items():
        bpy.utils.register_class(group)
        owner.keratin = props.PointerProperty(type=group)


def unregister() -> None:
    for owner, group in _GROUPS.items():
        del owner.keratin
        bpy.utils.unregister_class(group)
