"""Translating a stage's camera and its render settings. A lens and its apertures are measured in
tenths of a scene unit."""

import math
from typing import Any

import numpy as np
from pxr import UsdGeom, UsdRender

from .reply import Array, Refusal
from .stage import Stage, is_from_blender
from .transforms import aim, drawable, unit

# The pixels along an image's shorter side, as for any imported camera, and its most lopsided shape.
SHORTER_SIDE, MAX_ASPECT = 540, 16

# A lens that would be longer than this many metres has been given in millimetres.
MAX_FOCAL_LENGTH = 1.2

# A camera whose top is further than this from the vertical looks up or down, or is on its side.
MIN_UPRIGHT_COSINE = 0.05


def _choose(stage: Stage, cameras: list[Any], settings: Any) -> Any:
    name = stage.keys.get("camera")
    if name is None:
        targets = (
            UsdRender.SettingsBase(settings).GetCameraRel().GetForwardedTargets()
            if settings
            else []
        )
        chosen = stage.usd.GetPrimAtPath(targets[0]) if targets else None
        return chosen if chosen and chosen.IsA(UsdGeom.Camera) else next(iter(cameras), None)
    for prim in cameras:
        if name in (
            str(prim.GetPath()),
            prim.GetName(),
            prim.GetParent().GetName(),
            str(prim.GetParent().GetPath()),
        ):
            return prim
    listed = ", ".join(str(prim.GetPath()) for prim in cameras[:8]) or "none"
    raise Refusal(f'there is no camera "{name}"; it has {listed}')


def _film(stage: Stage, settings: Any, aperture: list[float]) -> dict[str, Any]:
    """Gives the image's size, and fits the camera's aperture to it by the settings' policy."""
    aspect = min(max(aperture[0] / aperture[1], 1 / MAX_ASPECT), MAX_ASPECT)
    size = [round(SHORTER_SIDE * max(aspect, 1)), round(SHORTER_SIDE / min(aspect, 1))]
    if settings and settings.GetAttribute("resolution").HasAuthoredValue():
        size = [max(int(side), 1) for side in stage.get(settings, "resolution")]
        policy, is_wider = (
            stage.get(settings, "aspectRatioConformPolicy"),
            size[0] / size[1] > aspect,
        )
        keeps_height = {
            "adjustApertureWidth": True,
            "adjustApertureHeight": False,
            "cropAperture": not is_wider,
        }
        if keeps_height.get(policy, is_wider):
            aperture[0] = aperture[1] * size[0] / size[1]
        else:
            aperture[1] = aperture[0] * size[1] / size[0]
        if stage.number(settings, "pixelAspectRatio", 1) != 1:
            stage.reply.omit("left out the pixelAspectRatio of", settings.GetPath())
    if settings and tuple(stage.get(settings, "dataWindowNDC", (0, 0, 1, 1))) != (0, 0, 1, 1):
        stage.reply.omit("left out the dataWindowNDC of", settings.GetPath())
    return {"width": size[0], "height": size[1]}


def _lens(stage: Stage, prim: Any, height: float) -> dict[str, Any]:
    if stage.get(prim, "projection") == "orthographic":
        # Blender writes this one aperture in whole units.
        return {"type": "orthographic", "height": height if is_from_blender(prim) else height / 10}
    focal_length, stop, distance = (
        stage.number(prim, name, 0) for name in ("focalLength", "fStop", "focusDistance")
    )
    if focal_length <= 0:
        raise Refusal("the camera's focalLength must be above 0", prim.GetPath())
    keys = {
        "type": "perspective",
        "fov": min(2 * math.degrees(math.atan(height / 2 / focal_length)), 179),
    }
    if stop > 0 and distance > 0:
        is_in_millimetres = focal_length / 10 * stage.meters_per_unit > MAX_FOCAL_LENGTH
        length = (
            focal_length / 1000 / stage.meters_per_unit if is_in_millimetres else focal_length / 10
        )
        keys |= {"aperture": length / stop, "focus_distance": distance}
    return keys


def _level_up(matrix: Array, vertical: Array) -> Array:
    """Of all the up vectors that give the same picture, the nearest to `vertical`, so that a
    turntable stays level."""
    up = unit(matrix[1, :3])
    right = unit(np.cross(up, matrix[2, :3]))
    return unit(vertical - right * (right @ vertical)) if up @ vertical > MIN_UPRIGHT_COSINE else up


def add_camera(stage: Stage, cameras: list[Any], settings: list[Any], bounds: Array) -> None:
    """`cameras` and `settings` are the stage's prims of those types. The camera's target is level
    with the middle of the `bounds`, so that a turntable circles the objects."""
    chosen = UsdRender.Settings.GetStageRenderSettings(stage.usd).GetPrim() or next(
        iter(settings), None
    )
    prim = _choose(stage, cameras, chosen)
    if not prim:
        return
    matrices = drawable(
        np.array([UsdGeom.Xformable(prim).ComputeLocalToWorldTransform(stage.time)])
    )
    aperture = [stage.number(prim, f"{axis}Aperture", 0) for axis in ("horizontal", "vertical")]
    if not len(matrices) or min(aperture) <= 0:
        raise Refusal("the camera has no aperture, or is scaled to nothing", prim.GetPath())
    matrix, film = matrices[0], _film(stage, chosen, aperture)
    distance, size = (
        float((matrix[3, :3] - bounds.mean(0)) @ unit(matrix[2, :3])),
        np.linalg.norm(np.ptp(bounds, axis=0)),
    )
    keys = _lens(stage, prim, aperture[1]) | aim(matrix, distance if distance > size / 200 else 1)
    keys["up"] = _level_up(matrix, np.eye(3)[2 if stage.is_z_up else 1]).tolist()
    offsets = [
        stage.number(prim, f"{axis}ApertureOffset", 0) for axis in ("horizontal", "vertical")
    ]
    keys |= {"shift": [offsets[0] / aperture[0], offsets[1] / aperture[1]]} if any(offsets) else {}
    near, far = stage.get(prim, "clippingRange")
    keys |= {"clip": [near, min(far, 1e15)]} if 0 <= near < min(far, 1e15) else {}
    if len(stage.get(prim, "clippingPlanes", ())):
        stage.reply.omit("left out the extra clipping planes of", prim.GetPath())
    brightness = (
        stage.number(prim, "exposure:time", 1) * stage.number(prim, "exposure:iso", 100) / 100
    )
    brightness *= (
        stage.number(prim, "exposure:responsivity", 1)
        / max(stage.number(prim, "exposure:fStop", 1), 1e-3) ** 2
    )
    exposure = stage.number(prim, "exposure", 0) + math.log2(max(brightness, 1e-30))
    stage.reply.scene |= {
        "camera": keys,
        "film": film | ({"exposure": min(max(exposure, -64), 64)} if exposure else {}),
    }
