"""Turning the objects and instances of a depsgraph into keratin's."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .curves import HairCurves, ParticleHair, Strands, strand_arguments
from .materials import Materials, unique_name
from .meshes import mesh_arguments
from .omissions import Omissions

# The types of object that Cycles renders and keratin does not.
UNSUPPORTED = {"VOLUME": "a volume", "POINTCLOUD": "a point cloud"}

# The ray visibility that keratin has no counterpart of.
RAY_TYPES = ("diffuse", "glossy", "transmission", "shadow")

# An object that is scaled to nothing along one axis keeps this share of its size along it.
MIN_THICKNESS = 1e-6


@dataclass
class Shape:
    """One geometry with its materials, and the places at which it appears."""

    name: str
    kind: str  # "mesh" or "strands"
    arguments: dict[str, Any]  # for Scene.add_mesh or Scene.add_strands
    placements: list[dict[str, Any]] = field(default_factory=list)


def _transform(matrix: Any) -> dict[str, Any] | None:
    """Returns None for a matrix that leaves nothing to see."""
    rows = [number for row in matrix for number in row]
    if abs(matrix.determinant()) > MIN_THICKNESS * matrix.to_scale().length ** 3:
        return {"matrix": rows}
    thickened = np.reshape(rows, (4, 4))
    left, scales, right = np.linalg.svd(thickened[:3, :3])
    if scales[1] <= MIN_THICKNESS * scales[0]:
        return None
    thickened[:3, :3] = left * np.maximum(scales, MIN_THICKNESS * scales[0]) @ right
    return {"matrix": thickened.ravel().tolist()}


def warn_of_visibility(item: Any, omissions: Omissions) -> None:
    """Names the settings by which an object or a light would affect only some rays."""
    settings = [f"{ray} ray visibility" for ray in RAY_TYPES if not getattr(item, f"visible_{ray}")]
    if item.type != "LIGHT":  # on a light, these say whether it shines on a shadow catcher
        settings += ["holdout"] * item.is_holdout + ["shadow catcher"] * item.is_shadow_catcher
    if item.light_linking.receiver_collection or item.light_linking.blocker_collection:
        settings.append("light linking")
    if settings:
        omissions.add(f'object "{item.name}"', f"keratin ignores its {', '.join(settings)}")


class Objects:
    """Gathers the shapes of a scene. Each geometry is read once, however many instances it has."""

    def __init__(self, materials: Materials, omissions: Omissions, depsgraph: Any) -> None:
        self._materials, self._omissions = materials, omissions
        self._layer = depsgraph.view_layer
        curves = getattr(depsgraph.scene_eval, "cycles_curves", None)
        self._curve_shape = curves.shape if curves else "THICK"
        self._by_source: dict[Any, list[Shape]] = {}
        self._seen_by_camera: dict[int, bool] = {}

    def _is_seen_by_camera(self, item: Any) -> bool:
        """Also names, once for each object, the visibility that keratin ignores."""
        original = item.original
        key = original.as_pointer()
        if key not in self._seen_by_camera:
            warn_of_visibility(item, self._omissions)
            if not item.is_holdout and original.holdout_get(view_layer=self._layer):
                owner = f'object "{item.name}"'
                self._omissions.add(owner, "keratin ignores the holdout of its collection")
            is_indirect = original.indirect_only_get(view_layer=self._layer)
            self._seen_by_camera[key] = item.visible_camera and not is_indirect
        return self._seen_by_camera[key]

    def _strands(self, name: str, strands: Strands, item: Any, slot: int) -> list[Shape]:
        slots = item.material_slots
        material = slots[min(max(slot, 0), len(slots) - 1)].material if slots else None
        arguments = strand_arguments(strands, material, self._materials, self._curve_shape)
        return [Shape(name, "strands", arguments)] if arguments else []

    def _own_shapes(self, item: Any) -> list[Shape]:
        if item.type == "CURVES":
            return (
                self._strands(item.name, HairCurves(item.data), item, 0) if item.data.points else []
            )
        arguments = mesh_arguments(item, self._materials)
        return [Shape(item.name, "mesh", arguments)] if arguments else []

    def _particle_shapes(self, item: Any) -> list[Shape]:
        shapes = []
        for modifier in item.modifiers:
            if modifier.type == "PARTICLE_SYSTEM" and modifier.show_render:
                system = modifier.particle_system
                if system.settings.type == "HAIR" and system.settings.render_type == "PATH":
                    name, slot = f"{item.name} {system.name}", system.settings.material - 1
                    shapes += self._strands(name, ParticleHair(item, modifier), item, slot)
        return shapes

    def add(self, instance: Any) -> None:
        """Adds one of `depsgraph.object_instances`, which is valid only until the next is read. A
        curve, a text or a metaball is among those as a mesh too."""
        item = instance.object
        if item.type in UNSUPPORTED:
            self._omissions.add(f'object "{item.name}"', f"{UNSUPPORTED[item.type]} is left out")
        if item.type not in ("MESH", "CURVES"):
            return
        original, layer, shapes = item.original.as_pointer(), self._layer, []
        if instance.show_self and (layer.use_strand if item.type == "CURVES" else layer.use_solid):
            slots = (slot.material and slot.material.as_pointer() for slot in item.material_slots)
            source = (item.data.as_pointer(), *slots)
            if source not in self._by_source:
                self._by_source[source] = self._own_shapes(item)
            shapes += self._by_source[source]
        if instance.show_particles and layer.use_strand and item.particle_systems:
            if original not in self._by_source:
                evaluated = instance.instance_object if instance.is_instance else item
                self._by_source[original] = self._particle_shapes(evaluated)
            shapes += self._by_source[original]
        if shapes and (transform := _transform(instance.matrix_world)):
            placement: dict[str, Any] = {"transform": transform}
            owners = (item, instance.parent) if instance.is_instance else (item,)
            if not all([self._is_seen_by_camera(owner) for owner in owners]):
                placement["visible_to_camera"] = False
            for shape in shapes:
                shape.placements.append(placement)

    def finish(self) -> tuple[dict[str, Any], list[Shape]]:
        """Returns the scene's `objects`, and the shapes whose arrays they still need. The shapes
        come first among the objects, where they are quick to find."""
        shapes = [s for found in self._by_source.values() for s in found if s.placements]
        objects: dict[str, Any] = {}
        for shape in shapes:
            shape.name = unique_name(shape.name, objects)
            keys = shape.placements[0] if len(shape.placements) == 1 else {"visible": False}
            objects[shape.name] = {"type": shape.kind, **keys}
        for shape in shapes:
            for number, keys in enumerate(shape.placements if len(shape.placements) > 1 else (), 1):
                instance = {"type": "instance", "source": shape.name, **keys}
                objects[unique_name(f"{shape.name} #{number}", objects)] = instance
        return objects, shapes
