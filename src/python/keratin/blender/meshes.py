"""Reading an evaluated Blender mesh, as the arguments of Scene.add_mesh."""

from typing import Any

import numpy as np

from .attributes import Attributes, Floats, read, read_attribute
from .materials import Materials


class Mesh:
    """A mesh in Blender's own triangles, so that a bent quad folds as it does in Cycles."""

    is_strands = False

    def __init__(self, data: Any) -> None:
        self.data = data
        self.positions = read(data.attributes["position"].data, "vector", 3)
        self.corners = read(data.loop_triangles, "loops", 3, np.int32).ravel()
        self.vertices = read(data.loops, "vertex_index", 1, np.int32)[self.corners, 0]
        self.polygons = read(data.loop_triangle_polygons, "value", 1, np.int32)[:, 0]

    def uv_name(self, name: str) -> str | None:
        layers = self.data.uv_layers
        return next((k.name for k in layers if (k.name == name if name else k.active_render)), None)

    def attribute(self, name: str) -> Floats | None:
        attribute = self.data.attributes.get(name or self.data.attributes.default_color_name)
        rows = read_attribute(attribute)
        if rows is None or attribute.domain == "EDGE":
            return None
        if attribute.domain == "FACE":
            return rows.take(self.polygons.repeat(3), axis=0)
        return rows.take(self.corners if attribute.domain == "CORNER" else self.vertices, axis=0)

    def uv_density(self, name: str) -> float:
        areas = []
        for corners in (self.positions[self.vertices], self.attribute(name)):
            assert corners is not None
            a, b, c = (
                np.pad(corners, ((0, 0), (0, 3 - corners.shape[1])))
                .reshape(-1, 3, 3)
                .swapaxes(0, 1)
            )
            areas.append(np.linalg.norm(np.cross(b - a, c - a), axis=1).sum(dtype=float))
        return float(np.sqrt(areas[0] / areas[1])) if areas[1] > 0 else 0

    def normals(self) -> dict[str, Floats]:
        if self.data.normals_domain == "FACE":
            return {}
        if self.data.normals_domain == "POINT":
            return {"normals": read(self.data.vertex_normals, "vector", 3)}
        return {"corner_normals": read(self.data.corner_normals, "vector", 3)[self.corners]}


def mesh_arguments(item: Any, materials: Materials) -> dict[str, Any] | None:
    """`item` is an evaluated object. Returns None if it has no faces."""
    if not item.data.polygons:
        return None
    mesh = Mesh(item.data)
    attributes = Attributes(mesh)
    slots = [slot.material for slot in item.material_slots] or [None]
    given = read_attribute(item.data.attributes.get("material_index"))
    indices = np.zeros(len(mesh.polygons)) if given is None else given[mesh.polygons, 0]
    used, indices = np.unique(indices.clip(0, len(slots) - 1).astype(int), return_inverse=True)
    of_slots = [materials.name_for(slots[slot], attributes) for slot in used]
    names, of_used = np.unique(of_slots, return_inverse=True)
    if any(materials.by_name[name]["type"] != "openpbr" for name in of_slots):
        attributes.uv()  # hair cards take their direction from the UVs
    uvs = mesh.attribute(attributes.uv_name) if attributes.uv_name else None
    return {
        "positions": mesh.positions,
        "faces": mesh.vertices.reshape(-1, 3),
        "corner_uvs": None if uvs is None else np.nan_to_num(uvs, posinf=0, neginf=0),
        "corner_colors": attributes.colors,
        "material_names": names.tolist(),
        "material_indices": of_used[indices],
        **mesh.normals(),
    }
