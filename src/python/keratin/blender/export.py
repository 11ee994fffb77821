"""Exporting a Blender scene as JSON and assets that the `keratin` program renders alike."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import bpy
from bpy import props
from bpy_extras.io_utils import ExportHelper

from .._arguments import PathLike
from .._errors import Error, InputError, warn
from ..scene import Scene
from .engine import temporary_images
from .images import ImageFiles
from .reports import warnings_reported_by
from .sync import translate


def _capture(scene: Any, view_layer: Any, images: ImageFiles) -> Scene:
    """Only a render engine gets a depsgraph with the render's visibility, subdivision and child
    hairs. So a stand-in engine "renders" the scene, and only translates it."""
    if not hasattr(scene, "keratin"):
        raise InputError("call keratin.blender.register() first")
    if scene.camera is None:
        raise InputError("the scene has no camera")
    outcomes: list[Scene | Exception] = []

    class CapturingEngine(bpy.types.RenderEngine):  # type: ignore[misc]
        bl_idname, bl_label = "KERATIN_EXPORT", "keratin export"
        bl_use_postprocess = bl_use_shading_nodes_custom = False

        def render(self, depsgraph: Any) -> None:
            try:
                if depsgraph.view_layer.name == view_layer.name:
                    outcomes.append(translate(depsgraph, images))
            except Exception as error:  # Blender would print it, and go on
                outcomes.append(error)

    chosen = scene.render.engine
    bpy.utils.register_class(CapturingEngine)
    try:
        scene.render.engine = CapturingEngine.bl_idname
        bpy.ops.render.render(scene=scene.name, layer=view_layer.name)
    finally:
        scene.render.engine = chosen
        bpy.utils.unregister_class(CapturingEngine)
    outcome = outcomes[0] if outcomes else Error(f'Blender did not render "{view_layer.name}"')
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _scene_and_layer(scene: Any, view_layer: Any) -> tuple[Any, Any]:
    scene = scene or bpy.context.scene
    is_current = scene == bpy.context.scene
    return scene, view_layer or (bpy.context.view_layer if is_current else scene.view_layers[0])


def to_scene(scene: Any = None, view_layer: Any = None) -> Scene:
    """Translates a Blender scene at its frame, by default the current one, as F12 would."""
    return _capture(*_scene_and_layer(scene, view_layer), temporary_images())


def export_scene(
    path: PathLike, scene: Any = None, view_layer: Any = None, frames: Iterable[int] | None = None
) -> list[Path]:
    """Writes a JSON file, with all that it needs in the folder "assets" beside it.

    With `frames`, it writes one for each, and they share the assets that do not change. A frame's
    number replaces the last run of # in the name, or else goes before its extension. Returns the
    JSON files.
    """
    scene, view_layer = _scene_and_layer(scene, view_layer)
    target = Path(bpy.path.abspath(str(path))).absolute()
    if target.suffix.lower() != ".json":
        raise InputError(f"{target}: a scene's name must end in .json")
    target.parent.mkdir(parents=True, exist_ok=True)
    if hasattr(scene, "keratin") and scene.keratin.use_denoising:
        warn("Denoise is on, so the keratin program will need Open Image Denoise for this scene")

    def write(file: Path) -> Path:
        _capture(scene, view_layer, ImageFiles(target.parent / "assets", copies=True)).save(file)
        return file

    if frames is None:
        return [write(target)]
    name = target.name if "#" in target.name else f"{target.stem}.####{target.suffix}"
    before, marks, after = re.split(r"(#+)(?=[^#]*$)", name)
    current, written = (scene.frame_current, scene.frame_subframe), []
    try:
        for frame in frames:
            scene.frame_set(frame)
            written.append(write(target.with_name(f"{before}{frame:0{len(marks)}d}{after}")))
    finally:
        scene.frame_set(current[0], subframe=current[1])
    return written


class ExportKeratinScene(bpy.types.Operator, ExportHelper):  # type: ignore[misc]
    """Write JSON and assets that the keratin program renders to the same picture"""

    bl_idname, bl_label = "export_scene.keratin", "Export keratin scene"
    filename_ext = ".json"
    __annotations__ = {
        "filter_glob": props.StringProperty(default="*.json", options={"HIDDEN"}),
        "animation": props.BoolProperty(
            name="Animation", description="Write a file for each frame of the scene's range"
        ),
    }

    def execute(self, context: Any) -> set[str]:
        scene = context.scene
        frames = range(scene.frame_start, scene.frame_end + 1, scene.frame_step)
        try:
            with warnings_reported_by(self):
                export_scene(self.filepath, frames=frames if self.animation else None)
        except (Error, OSError) as error:
            self.report({"ERROR"}, f"keratin: {error}")
            return {"CANCELLED"}
        return {"FINISHED"}


def _add_to_menu(menu: Any, _context: Any) -> None:
    menu.layout.operator(ExportKeratinScene.bl_idname, text="keratin Scene (.json)")


def register() -> None:
    bpy.utils.register_class(ExportKeratinScene)
    bpy.types.TOPBAR_MT_file_export.append(_add_to_menu)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(_add_to_menu)
    bpy.utils.unregister_class(ExportKeratinScene)
