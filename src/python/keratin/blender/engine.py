"""The render engine "KERATIN"."""

from functools import partial
from pathlib import Path
from typing import Any

import bpy

from .._errors import Error
from ..image import Image
from ..rendering import Renderer
from .images import ImageFiles
from .passes import passes_of, pixels_of
from .reports import warnings_reported_by
from .sync import translate

ENGINE = "KERATIN"

# How often the unfinished picture is shown, in seconds. That takes time, so it is done less often
# for a picture that has more than REFRESH_PIXELS in all its passes.
REFRESH_INTERVAL = 1
REFRESH_PIXELS = 2e6


class Cancelled(Exception):
    """The user has pressed Esc."""


def temporary_images() -> ImageFiles:
    """Blender deletes its temporary folder when it quits."""
    return ImageFiles(Path(bpy.app.tempdir, "keratin"), copies=False)


class KeratinEngine(bpy.types.RenderEngine):  # type: ignore[misc]
    bl_idname = ENGINE
    bl_label = "keratin"
    bl_use_shading_nodes_custom = False  # materials are made of the nodes of Cycles
    bl_use_eevee_viewport = True

    # It lasts from frame to frame for as long as Blender keeps the engine.
    renderer: Renderer | None = None

    def update_render_passes(self, scene: Any, view_layer: Any) -> None:
        """Tells the compositor what a render will have."""
        self.register_pass(scene, view_layer, "Combined", 4, "RGBA", "COLOR")
        for name, channels in passes_of(scene, view_layer):
            kind = {"RGB": "COLOR", "XYZ": "VECTOR"}.get(channels, "VALUE")
            self.register_pass(scene, view_layer, name, len(channels), channels, kind)

    def render(self, depsgraph: Any) -> None:
        with warnings_reported_by(self):
            try:
                self.render_layer(depsgraph)
            except Cancelled:
                pass
            except (Error, OSError) as error:
                if image := getattr(error, "image", None):
                    self.show(depsgraph.view_layer.name, image)
                self.error_set(f"keratin: {error}")  # shows it above the picture
                self.report({"ERROR"}, f"keratin: {error}")  # makes the operator fail

    def render_layer(self, depsgraph: Any) -> None:
        layer, render = depsgraph.view_layer, depsgraph.scene.render
        self.update_stats("", "reading the scene")
        scene = translate(depsgraph, temporary_images(), self.camera_override)
        passes = dict(passes_of(depsgraph.scene, layer))
        if layer.keratin.lights:
            # Instances of lamps, and lamps whose names clash, are named only by the translation.
            for name in (f"light_{light}" for light in scene.to_dict()["lights"]):
                if name not in passes:
                    passes[name] = "RGB"
                    self.add_pass(name, 3, "RGB", layer=layer.name)
        pixels = self.resolution_x * self.resolution_y * (1 + len(passes))
        self.renderer = self.renderer or Renderer()
        image = self.renderer.render(
            scene,
            threads=render.threads if render.threads_mode == "FIXED" else None,
            time_limit=depsgraph.scene.keratin.time_limit or None,
            progress=self.report_progress,
            refresh=partial(self.show, layer.name),
            refresh_interval=REFRESH_INTERVAL * max(pixels / REFRESH_PIXELS, 1),
        )
        self.show(layer.name, image)

    def is_cancelled(self) -> bool:
        return bool(self.test_break())

    def report_progress(self, stage: str, done: float) -> None:
        if self.is_cancelled():
            raise Cancelled
        self.update_progress(done if stage == "rendering" else 0)
        if not bpy.app.background:  # there, each update would print a line
            self.update_stats("", stage)

    def show(self, layer_name: str, image: Image) -> None:
        """Hands a picture, finished or not, to Blender."""
        result = self.begin_result(0, 0, image.width, image.height, layer=layer_name)
        for render_pass in result.layers[0].passes:
            if (pixels := pixels_of(image, render_pass.name)) is not None:
                render_pass.rect.foreach_set(pixels.ravel())
        self.end_result(result)


def register() -> None:
    bpy.utils.register_class(KeratinEngine)


def unregister() -> None:
    bpy.utils.unregister_class(KeratinEngine)
