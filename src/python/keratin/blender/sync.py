"""Making a keratin scene from Blender's depsgraph. Coordinates stay Blender's own, with Z up."""

from typing import Any

import bpy

from ..scene import Scene
from .camera import camera_keys, film_keys
from .images import ImageFiles
from .lights import light_keys, light_name, world_keys
from .materials import Materials, unique_name
from .objects import Objects, warn_of_visibility
from .omissions import Omissions
from .passes import aovs_of, missing_passes
from .settings import render_keys


def _warn_of_settings(scene: Any, omissions: Omissions) -> None:
    render, cycles = scene.render, getattr(scene, "cycles", None)
    working_space = getattr(getattr(bpy.data, "colorspace", None), "working_space", None)
    ignored = {
        "motion blur": render.use_motion_blur,
        "pixel aspect ratio": render.pixel_aspect_x != render.pixel_aspect_y,
        "stereoscopy": render.use_multiview,
        "film exposure": cycles and cycles.film_exposure != 1,
        "transparent glass": cycles and cycles.film_transparent_glass and render.film_transparent,
        f"working space {working_space}": working_space not in (None, "Linear Rec.709"),
    }
    for setting in filter(ignored.get, ignored):
        omissions.add(f'scene "{scene.name}"', f"keratin ignores its {setting}")


def translate(depsgraph: Any, images: ImageFiles, camera: Any = None) -> Scene:
    """Translates a depsgraph that was evaluated for rendering. `camera` overrides the scene's. What
    cannot be translated gets a KeratinWarning."""
    scene, layer, omissions = depsgraph.scene_eval, depsgraph.view_layer_eval, Omissions()
    _warn_of_settings(scene, omissions)
    if missing := missing_passes(depsgraph.view_layer):
        omissions.add(f'view layer "{layer.name}"', f"keratin has no pass for {', '.join(missing)}")
    camera = camera or scene.camera
    keys: dict[str, Any] = {"version": 1, "up_axis": "z"}
    keys["camera"] = camera_keys(camera and camera.evaluated_get(depsgraph), scene, omissions)
    keys["film"] = film_keys(scene) | {"aovs": aovs_of(depsgraph.view_layer)}
    keys["render"] = render_keys(depsgraph.scene)

    materials = Materials(omissions, images, layer.material_override)
    objects, lights = Objects(materials, omissions, depsgraph), {}
    world = getattr(layer, "world_override", None) or scene.world
    if world and layer.use_sky and (sky := world_keys(world, omissions, images)):
        lights["world"] = sky
    for instance in depsgraph.object_instances:
        item = instance.object
        if item.type != "LIGHT":
            objects.add(instance)
        elif instance.show_self and (
            lamp := light_keys(item, instance.matrix_world, omissions, images)
        ):
            warn_of_visibility(item, omissions)
            lights[unique_name(light_name(item.name), lights)] = lamp

    keys["objects"], shapes = objects.finish()
    result = Scene(keys | {"materials": materials.by_name, "lights": lights})
    for shape in shapes:
        add: Any = result.add_mesh if shape.kind == "mesh" else result.add_strands
        add(shape.name, **shape.arguments)
        shape.arguments = {}  # the scene has its own copy
    return result
