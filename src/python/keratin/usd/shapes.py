"""USD's intrinsic shapes: the sphere, cube, plane, cylinder, cone and capsule."""

import math
from typing import Any

import numpy as np

from .reply import Array
from .stage import Stage

# The facets around a round shape, which then lie within 0.06% of its radius.
SIDES = 96

# The steps from the rim of a capsule to one of its poles.
CAP_STEPS = 24

ROUND_SHAPES = ("Cylinder", "Cylinder_1", "Cone", "Capsule", "Capsule_1")
SHAPES = ("Sphere", "Cube", "Plane", *ROUND_SHAPES)

# For a shape that is built along Z: its coordinates, in the order that puts it along each axis.
AXES = {"X": [2, 0, 1], "Y": [1, 2, 0], "Z": [0, 1, 2]}

SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])


def _polygons(corners: Array, **attributes: Array) -> dict[str, Array]:
    """The arrays of a mesh whose faces, in the shape (faces, corners, 3), share no vertices."""
    count, size = corners.shape[:2]
    flat = {
        name: each.reshape(count * size, -1).astype(np.float32) for name, each in attributes.items()
    }
    positions = corners.reshape(-1, 3).astype(np.float32)
    return {
        "positions": positions,
        "indices": np.arange(count * size),
        "face_sizes": np.full(count, size),
        **flat,
    }


def revolve(profile: list[Array], axis: str) -> dict[str, Array]:
    """A surface of revolution. Each part of the profile is smooth, and has rows of a radius, a
    height, and the normal's two components. The parts run from the bottom to the top."""
    angles = 2 * math.pi * (np.arange(SIDES + 1) % SIDES) / SIDES
    quads = []
    for part in profile:
        r, z, outward, upward = (np.outer(column, np.ones(SIDES + 1)) for column in part.T)
        cosines, sines = np.cos(angles), np.sin(angles)
        grid = np.stack([r * cosines, r * sines, z, outward * cosines, outward * sines, upward], -1)
        quads.append(
            np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], 2).reshape(
                -1, 4, 6
            )
        )
    corners, order = np.concatenate(quads), AXES.get(axis, AXES["Z"])
    return _polygons(corners[..., :3][..., order], normals=corners[..., 3:][..., order])


def _profile(kind: str, bottom: float, top: float, height: float) -> list[Array]:
    half, slope = height / 2, (bottom - top) / height if height else 0
    if kind.startswith("Capsule"):  # the side is tangent to both spheres
        rim = math.asin(min(max(slope, -1), 1))
        rows = []
        for radius, center, start, end in (
            (bottom, -half, -math.pi / 2, rim),
            (top, half, rim, math.pi / 2),
        ):
            angles = np.linspace(start, end, CAP_STEPS + 1)
            outward, upward = np.cos(angles).round(12), np.sin(angles)
            rows.append(np.stack([radius * outward, center + radius * upward, outward, upward], -1))
        return [np.concatenate(rows)]
    side = np.array([[bottom, -half, 1, slope], [top, half, 1, slope]])
    return [
        np.array([[0, -half, 0, -1], [bottom, -half, 0, -1]]),
        side,
        np.array([[top, half, 0, 1], [0, half, 0, 1]]),
    ]


def rectangle(width: float, height: float, axis: str = "Z") -> dict[str, Array]:
    """It faces along the axis."""
    corners = np.pad(SQUARE * (width / 2, height / 2), ((0, 0), (0, 1)))
    return _polygons(corners[None][..., AXES.get(axis, AXES["Z"])], uvs=(SQUARE + 1) / 2)


def shape_arrays(stage: Stage, prim: Any) -> dict[str, Array]:
    """The mesh of any of the shapes but the sphere, which keratin has itself."""
    kind, axis = prim.GetTypeName(), stage.get(prim, "axis", "Z")
    if kind == "Cube":
        top = np.pad(SQUARE, ((0, 0), (0, 1)), constant_values=1)
        faces = [face[:, order] for order in AXES.values() for face in (top, -top[::-1])]
        return _polygons(np.array(faces) * (stage.number(prim, "size", 2) / 2))
    if kind == "Plane":  # its width is along X, or along Z if it faces X
        width, length = stage.number(prim, "width", 2), stage.number(prim, "length", 2)
        return rectangle(*((width, length) if axis == "Z" else (length, width)), axis)
    radius = stage.number(prim, "radius", 1)
    bottom, top_radius = (
        stage.number(prim, "radiusBottom", radius),
        stage.number(prim, "radiusTop", radius),
    )
    profile = _profile(
        kind, bottom, 0 if kind == "Cone" else top_radius, stage.number(prim, "height", 2)
    )
    return revolve(profile, axis)
