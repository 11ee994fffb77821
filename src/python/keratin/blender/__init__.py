"""keratin as a render engine inside Blender 4.2 or later (docs/blender.md).

`register()` adds the engine "KERATIN", with its panels and File > Export > keratin Scene.
"""

import bpy

from . import engine, export, panels, settings
from .export import export_scene, to_scene

__all__ = ["export_scene", "register", "to_scene", "unregister"]

_MODULES = (settings, engine, export, panels)


def register() -> None:
    if not hasattr(bpy.types.Scene, "keratin"):
        for module in _MODULES:
            module.register()


def unregister() -> None:
    if hasattr(bpy.types.Scene, "keratin"):
        for module in reversed(_MODULES):
            module.unregister()
