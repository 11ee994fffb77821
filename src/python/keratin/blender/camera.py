"""Translating Blender's camera and its output settings."""

import math
from typing import Any

from .._errors import InputError
from .lights import aim
from .omissions import Omissions

# keratin's tone maps that are nearest to Blender's view transforms. They matter only to the PNG of
# an exported scene.
TONE_MAPS = {"AgX": "agx", "Filmic": "filmic", "Khronos PBR Neutral": "pbr_neutral"}
TONE_MAPS |= {"ACES 1.3": "aces", "ACES 2.0": "aces2"}


def resolution(scene: Any) -> tuple[int, int]:
    render = scene.render
    sides = render.resolution_x, render.resolution_y
    width, height = (max(side * render.resolution_percentage // 100, 1) for side in sides)
    return width, height


def _focus_distance(camera: Any) -> float:
    dof = camera.data.dof
    if not dof.focus_object:
        return float(dof.focus_distance)
    target = dof.focus_object.matrix_world
    if dof.focus_object.pose and (bone := dof.focus_object.pose.bones.get(dof.focus_subtarget)):
        target = target @ bone.matrix
    axis = camera.matrix_world.col[2].xyz.normalized()
    return float(abs(axis.dot(target.translation - camera.matrix_world.translation)))


def camera_keys(camera: Any, scene: Any, omissions: Omissions) -> dict[str, Any]:
    if camera is None or camera.type != "CAMERA":
        raise InputError("the scene has no camera")
    own, owner = camera.data, f'camera "{camera.name}"'
    if own.type not in ("PERSP", "ORTHO"):
        raise InputError(f"{owner}: keratin has only perspective and orthographic cameras")
    width, height = resolution(scene)
    # The sensor, the orthographic scale and the shift are all measured along one side of the image.
    fits_width = own.sensor_fit == "HORIZONTAL" or (own.sensor_fit == "AUTO" and width >= height)
    side = width if fits_width else height
    keys: dict[str, Any] = {**aim(camera.matrix_world), "up": list(camera.matrix_world.col[1].xyz)}
    keys["shift"] = [own.shift_x * side / width, own.shift_y * side / height]
    keys["clip"] = [own.clip_start, max(own.clip_end, own.clip_start * 1.001)]
    if camera.matrix_world.is_negative:
        omissions.add(owner, "its scale is negative, but the picture is not mirrored")
    if own.type == "ORTHO":
        if own.dof.use_dof:
            omissions.add(owner, "an orthographic camera has no depth of field in keratin")
        return {"type": "orthographic", "height": own.ortho_scale * height / side, **keys}
    sensor = own.sensor_height if own.sensor_fit == "VERTICAL" else own.sensor_width
    keys["fov"] = min(2 * math.degrees(math.atan(sensor * height / side / (2 * own.lens))), 179)
    if own.dof.use_dof:
        keys["aperture"] = own.lens / 1000 / max(own.dof.aperture_fstop, 1e-5)
        keys["focus_distance"] = max(_focus_distance(camera), 1e-5)
        if own.dof.aperture_blades >= 3 or own.dof.aperture_ratio != 1:
            omissions.add(owner, "its aperture is round in keratin, with no blades or ratio")
    return keys


def _filter_keys(scene: Any) -> dict[str, Any]:
    """Cycles' Blackman-Harris filter has its width as its radius, and its Gaussian a quarter of its
    width as its standard deviation."""
    cycles = getattr(scene, "cycles", None)
    if cycles is None or cycles.pixel_filter_type == "BLACKMAN_HARRIS":
        return {"filter_radius": cycles.filter_width if cycles else scene.render.filter_size}
    if cycles.pixel_filter_type == "BOX":
        return {"filter": "box"}
    return {"filter": "gaussian", "filter_radius": 3 * cycles.filter_width / 4}


def film_keys(scene: Any) -> dict[str, Any]:
    render, view = scene.render, scene.view_settings
    width, height = resolution(scene)
    keys = {"width": width, "height": height, "transparent": render.film_transparent}
    keys |= {"exposure": view.exposure, "tone_map": TONE_MAPS.get(view.view_transform, "none")}
    if render.use_border:  # Blender counts rows from the bottom
        left, right = (int(x * width) for x in (render.border_min_x, render.border_max_x))
        bottom, top = (height - int(y * height) for y in (render.border_min_y, render.border_max_y))
        keys["crop"] = [left, top, right, bottom]
    return keys | _filter_keys(scene)
