"""Writes blender.abc with Blender's own exporter: python make_blender_abc.py, with `bpy` 5.0.

Blender is +Z up, and its exporter turns (x, y, z) into (x, z, -y).
"""

import math
from pathlib import Path
from typing import Any

import bpy


def add_hair(name: str, kind: str) -> Any:
    """Two strands that zigzag up from x = 0 and x = 1, with radii that fall from 0.05 by 0.01."""
    curves = bpy.data.hair_curves.new(name)
    curves.add_curves([4, 4])
    points = [(x, 0.5 * (i % 2), i) for x in range(2) for i in range(4)]
    curves.attributes["position"].data.foreach_set("vector", [c for p in points for c in p])
    radii = curves.attributes.new("radius", "FLOAT", "POINT")
    radii.data.foreach_set("value", [0.05 - 0.01 * p[2] for p in points])
    curves.set_types(type=kind)
    hair = bpy.data.objects.new(name, curves)
    bpy.context.scene.collection.objects.link(hair)
    return hair


def add_cube() -> None:
    """Of side 2, mirrored, with two materials. From frame 3 to 5 it moves from x = 0 to 2."""
    bpy.ops.mesh.primitive_cube_add()
    cube = bpy.context.object
    for name in ("sides", "lid"):
        cube.data.materials.append(bpy.data.materials.new(name))
    cube.data.polygons[5].material_index = 1
    cube.scale.y = -1
    cube.keyframe_insert("location", frame=3)
    cube.location.x = 2
    cube.keyframe_insert("location", frame=5)


def main() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    add_hair("catmull", "CATMULL_ROM")
    add_hair("nurbs", "NURBS")
    bpy.ops.object.empty_add(location=(10, 0, 0), rotation=(0, 0, math.pi / 2))
    bpy.context.object.name = "rig"
    bpy.context.object.scale = (2, 2, 2)
    add_hair("poly", "POLY").parent = bpy.data.objects["rig"]
    bpy.ops.curve.primitive_bezier_circle_add()
    bpy.context.object.name = "ring"
    add_cube()
    path = Path(__file__).with_name("blender.abc")
    bpy.ops.wm.alembic_export(filepath=str(path), start=3, end=6, face_sets=True)


if __name__ == "__main__":
    main()
