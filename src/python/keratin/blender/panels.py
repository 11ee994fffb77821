"""The engine's panels in the Properties editor."""

from typing import Any

import bpy

from .engine import ENGINE
from .passes import AOVS
from .settings import RENDER_KEYS

# Blender's panels that keratin uses, besides all those that it shows for any engine.
SHARED_PANELS = {
    "DATA_PT_camera_dof",
    "DATA_PT_camera_dof_aperture",
    "DATA_PT_EEVEE_light",
    "EEVEE_MATERIAL_PT_context_material",
    "EEVEE_MATERIAL_PT_surface",
    "EEVEE_WORLD_PT_surface",
    "VIEWLAYER_PT_override",
}

# Those that it shows for any engine, but that the ones above replace.
REPLACED_PANELS = {"DATA_PT_light"}


class _Panel:
    bl_space_type, bl_region_type = "PROPERTIES", "WINDOW"
    layout: Any

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.engine == ENGINE)

    def show(self, owner: Any, *names: str) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        column = self.layout.column()
        for name in names:
            column.prop(owner, name)


class KERATIN_PT_sampling(_Panel, bpy.types.Panel):  # type: ignore[misc]
    bl_label, bl_context = "Sampling", "render"

    def draw(self, context: Any) -> None:
        self.show(context.scene.keratin, *RENDER_KEYS)


class KERATIN_PT_film(_Panel, bpy.types.Panel):  # type: ignore[misc]
    """The filter and the curves' shape are Cycles' own settings, so both engines agree on them."""

    bl_label, bl_context = "Film and Curves", "render"

    def draw(self, context: Any) -> None:
        scene = context.scene
        self.show(scene.render, "film_transparent", "use_persistent_data")
        if hasattr(scene, "cycles"):
            self.show(scene.cycles, "pixel_filter_type", "filter_width")
            self.show(scene.cycles_curves, "shape")


class KERATIN_PT_passes(_Panel, bpy.types.Panel):  # type: ignore[misc]
    bl_label, bl_context = "Passes", "view_layer"

    def draw(self, context: Any) -> None:
        self.show(context.view_layer, "use_pass_z", "use_pass_normal")
        self.show(context.view_layer.keratin, *AOVS)


class KERATIN_PT_visibility(_Panel, bpy.types.Panel):  # type: ignore[misc]
    bl_label, bl_context = "Ray Visibility", "object"

    def draw(self, context: Any) -> None:
        self.show(context.object, "visible_camera")


OWN_PANELS = KERATIN_PT_sampling, KERATIN_PT_film, KERATIN_PT_passes, KERATIN_PT_visibility


def _shared_panels() -> list[Any]:
    return [
        panel
        for panel in bpy.types.Panel.__subclasses__()
        if hasattr(panel, "COMPAT_ENGINES")
        and panel.__name__ not in REPLACED_PANELS
        and ("BLENDER_RENDER" in panel.COMPAT_ENGINES or panel.__name__ in SHARED_PANELS)
    ]


def register() -> None:
    for panel in OWN_PANELS:
        bpy.utils.register_class(panel)
    for panel in _shared_panels():
        panel.COMPAT_ENGINES.add(ENGINE)


def unregister() -> None:
    for panel in _shared_panels():
        panel.COMPAT_ENGINES.discard(ENGINE)
    for panel in OWN_PANELS:
        bpy.utils.unregister_class(panel)
