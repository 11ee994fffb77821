"""Triangle meshes with smooth normals and UVs, made from parametric surfaces.

A surface maps arrays u and v, each from 0 to 1, to positions with one more axis. Its front is the
side that dp/du x dp/dv points to. Lengths are in metres, and +Y is up.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from make_groom import unit

Surface = Callable[[np.ndarray, np.ndarray], np.ndarray]
Triple = tuple[float, float, float]

STEP = 1e-5  # in u and v, for the central differences that give normals
POLE_GAP = 1e-3  # in v, so that no triangle at a pole has zero area


@dataclass
class Mesh:
    """The position, normal and UV of each vertex, and the three vertices of each triangle."""

    positions: np.ndarray
    normals: np.ndarray
    uvs: np.ndarray
    triangles: np.ndarray

    def moved(self, offset: Triple | np.ndarray, tilt: float = 0, turn: float = 0) -> "Mesh":
        """A copy that is tilted about X and turned about Y, in degrees, and then moved."""
        (c, d), (s, t) = np.cos(np.radians([tilt, turn])), np.sin(np.radians([tilt, turn]))
        about_x = np.array([[1, 0, 0], [0, c, s], [0, -s, c]])
        matrix = about_x @ np.array([[d, 0, -t], [0, 1, 0], [t, 0, d]])
        positions = self.positions @ matrix + offset
        return Mesh(positions, self.normals @ matrix, self.uvs, self.triangles)


def vectors(*components: np.ndarray | float) -> np.ndarray:
    return np.stack(np.broadcast_arrays(*components), axis=-1)


def tessellate(surface: Surface, columns: int, rows: int, repeats: float = 1) -> Mesh:
    """A grid with two triangles in each cell. Its UVs run from 0 to `repeats`."""
    u, v = (x.ravel() for x in np.meshgrid(*(np.linspace(0, 1, n + 1) for n in (columns, rows))))
    along_u = surface(u + STEP, v) - surface(u - STEP, v)
    along_v = surface(u, v + STEP) - surface(u, v - STEP)
    corners = np.arange(u.size).reshape(rows + 1, -1)[:-1, :-1].reshape(-1, 1)
    triangles = (corners + [0, 1, columns + 2, 0, columns + 2, columns + 1]).reshape(-1, 3)
    return Mesh(surface(u, v), unit(np.cross(along_u, along_v)), repeats * vectors(u, v), triangles)


def rectangle(corner: Triple, across: Triple, up: Triple, repeats: float = 1) -> Mesh:
    return tessellate(lambda u, v: corner + np.outer(u, across) + np.outer(v, up), 1, 1, repeats)


def on_sphere(u: np.ndarray, v: np.ndarray) -> np.ndarray:
    longitude, polar = 2 * np.pi * u, np.pi * (POLE_GAP + (1 - 2 * POLE_GAP) * v)
    return vectors(
        np.sin(polar) * np.sin(longitude), -np.cos(polar), np.sin(polar) * np.cos(longitude)
    )


def superellipsoid(half_size: Triple, power: float, rows: int, repeats: float = 1) -> Mesh:
    """An ellipsoid if `power` is 2, and ever more like a box as it grows."""

    def surface(u: np.ndarray, v: np.ndarray) -> np.ndarray:
        direction = on_sphere(u, v)
        return direction / np.linalg.norm(direction, power, axis=-1, keepdims=True) * half_size

    return tessellate(surface, 2 * rows, rows, repeats)


def vase(radius: float, height: float, flutes: int, rows: int) -> Mesh:
    """It is closed at the top, and stands on the origin."""

    def surface(u: np.ndarray, v: np.ndarray) -> np.ndarray:
        x, y, z = on_sphere(u, v).T
        width = (
            radius * (0.9 - 0.4 * np.sin(3 * y + 0.6)) * (1 + 0.03 * np.sin(2 * np.pi * flutes * u))
        )
        return vectors(width * x, height * (y + 1) / 2, width * z)

    return tessellate(surface, 2 * rows, rows)


def torus_knot(radius: float, thickness: float, turns: int, twists: int, rows: int) -> Mesh:
    """A tube that goes `turns` times about Y. With one turn and no twists, it is a torus."""

    def center(v: np.ndarray) -> np.ndarray:
        around, through = 2 * np.pi * turns * v, 2 * np.pi * twists * v
        distance = 1 + 0.4 * np.cos(through)
        path = vectors(distance * np.cos(around), 0.5 * np.sin(through), distance * np.sin(around))
        return radius / 1.4 * path

    def surface(u: np.ndarray, v: np.ndarray) -> np.ndarray:
        tangent = unit(center(v + STEP) - center(v - STEP))
        side = unit(np.cross(tangent, [0, 1, 0]))
        angle = 2 * np.pi * u[:, None]
        ring = np.cos(angle) * side + np.sin(angle) * np.cross(tangent, side)
        points: np.ndarray = center(v) + thickness * ring
        return points

    return tessellate(surface, 32, rows)


def join(meshes: list[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(mesh.positions) for mesh in meshes[:-1]])
    return Mesh(
        np.vstack([mesh.positions for mesh in meshes]),
        np.vstack([mesh.normals for mesh in meshes]),
        np.vstack([mesh.uvs for mesh in meshes]),
        np.vstack([mesh.triangles + start for mesh, start in zip(meshes, starts, strict=True)]),
    )


def write_obj(path: Path, mesh: Mesh) -> None:
    statements = {
        "v %.7f %.7f %.7f\n": mesh.positions,
        "vn %.5f %.5f %.5f\n": mesh.normals,
        "vt %.5f %.5f\n": mesh.uvs,
        "f %d/%d/%d %d/%d/%d %d/%d/%d\n": np.repeat(mesh.triangles + 1, 3, axis=1),
    }
    with path.open("w") as out:
        for line, rows in statements.items():
            out.write(line * len(rows) % tuple(rows.ravel().tolist()))
