"""Translating meshes, with their subsets and their subdivision."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pxr import UsdGeom

from .materials import Materials
from .primvars import MESH_UV_SETS, Attributes, Primvar, fit, read_builtin
from .reply import Array, Refusal
from .stage import Stage

SCHEMES = {"catmullClark": "catmull_clark", "loop": "loop", "bilinear": "bilinear"}
BOUNDARIES = {"edgeAndCorner": "edges_and_corners", "edgeOnly": "edges", "none": "none"}
LINEAR_UVS = {"none": "none", "cornersOnly": "corners_only", "cornersPlus1": "corners_plus1"}
LINEAR_UVS |= {"cornersPlus2": "corners_plus2", "boundaries": "boundaries", "all": "all"}

# A surface is subdivided until it has the first number of faces, or the second number of levels.
SMOOTH_GOAL, DISPLACED_GOAL = (50_000, 5), (1_000_000, 9)

# The goals are lowered until all the surfaces together have no more faces than this.
MAX_TOTAL_FACES = 4_000_000


@dataclass
class Surface:
    """A subdivision surface whose levels are not chosen yet."""

    keys: dict[str, Any]
    faces: int
    """After one level."""

    def levels(self, share: float) -> int:
        faces, most = DISPLACED_GOAL if "displacement" in self.keys else SMOOTH_GOAL
        return min(max(1 + math.ceil(math.log(faces * share / self.faces, 4)), 0), most)


def choose_levels(surfaces: Sequence[Surface], forced: int | None) -> None:
    """USD leaves the number of levels to the renderer."""
    share = 1.0
    while sum(s.faces * 4 ** (n - 1) for s in surfaces if (n := s.levels(share))) > MAX_TOTAL_FACES:
        share /= 2
    for surface in surfaces:
        surface.keys["subdivision"] = surface.levels(share) if forced is None else forced
        if not surface.keys["subdivision"] and surface.keys["subdivision_scheme"] != "bilinear":
            surface.keys["normals"] = "smooth"


class Topology:
    """A mesh's faces, wound counter-clockwise, without those that have under three corners."""

    def __init__(self, stage: Stage, prim: Any, point_count: int) -> None:
        sizes = stage.array(prim, "faceVertexCounts", np.int64)
        indices = stage.array(prim, "faceVertexIndices", np.int32)
        if sizes.min(initial=0) < 0 or sizes.sum() != len(indices):
            cause = (
                f"faceVertexCounts add up to {sizes.sum()}, but there are {len(indices)} indices"
            )
            raise Refusal(cause, prim.GetPath())
        if indices.min(initial=0) < 0 or indices.max(initial=-1) >= point_count:
            raise Refusal(
                f"a face uses a point that is not among its {point_count}", prim.GetPath()
            )
        self.counts = {"faceVarying": len(indices), "vertex": point_count, "varying": point_count}
        self.counts["uniform"] = len(sizes)
        self.faces = sizes >= 3
        """Which of the file's faces are kept."""
        self.sizes = sizes[self.faces]
        self.corners: Any = slice(None) if self.faces.all() else np.repeat(self.faces, sizes)
        """Picks the file's corner for each of ours."""
        if stage.get(prim, "orientation") == "leftHanded":
            ends = np.cumsum(sizes)
            backward = np.repeat(2 * ends - sizes - 1, sizes) - np.arange(len(indices))
            self.corners = backward[self.corners]
        self.indices = indices[self.corners]

    def attribute(
        self, name: str, primvar: Primvar | None, width: int, by_corner: bool
    ) -> dict[str, Array]:
        """The array of an attribute, under its name in the reply."""
        if primvar is None:
            return {}
        values = primvar.padded(width)
        if primvar.interpolation == "constant":
            values = np.repeat(values, self.counts["vertex"], axis=0)
        if primvar.interpolation == "uniform":
            return {f"corner_{name}": np.repeat(values[self.faces], self.sizes, axis=0)}
        if primvar.interpolation == "faceVarying":
            return {f"corner_{name}": values[self.corners]}
        return {f"corner_{name}": values[self.indices]} if by_corner else {name: values}

    def mask(self, faces: Array) -> Array:
        """Which of the kept faces are among these faces of the file."""
        chosen = np.zeros(len(self.faces), bool)
        chosen[faces[(faces >= 0) & (faces < len(chosen))]] = True
        return np.asarray(chosen[self.faces])


def mesh_area(stage: Stage, prim: Any, points: Array) -> float:
    """The area of a mesh that has these points, from the vector area of each face."""
    topology = Topology(stage, prim, len(points))
    starts = np.cumsum(topology.sizes) - topology.sizes
    corners = points[topology.indices] - np.repeat(
        points[topology.indices[starts]], topology.sizes, axis=0
    )
    vectors = np.add.reduceat(np.cross(corners, np.roll(corners, -1, axis=0)), starts)
    return float(np.linalg.norm(vectors, axis=1).sum() / 2)


def _creases(stage: Stage, prim: Any) -> dict[str, Array]:
    """A crease is a chain of points. It has one sharpness, or one for each of its edges."""
    chains, lengths, corners = (
        stage.array(prim, name, np.int64)
        for name in ("creaseIndices", "creaseLengths", "cornerIndices")
    )
    sharpnesses = stage.array(prim, "creaseSharpnesses", np.float32)
    of_corners = stage.array(prim, "cornerSharpnesses", np.float32)
    is_valid = lengths.min(initial=1) >= 1 and lengths.sum() == len(chains)
    if is_valid and len(sharpnesses) == len(lengths):
        sharpnesses = np.repeat(sharpnesses, lengths - 1)
    if (
        not is_valid
        or len(sharpnesses) != len(chains) - len(lengths)
        or len(of_corners) != len(corners)
    ):
        stage.reply.omit("left out the creases whose arrays do not match", prim.GetPath())
        return {}
    starts = np.delete(np.arange(len(chains)), np.cumsum(lengths) - 1)
    ends = np.stack(
        [np.append(chains[starts], corners), np.append(chains[starts + 1], corners)], -1
    )
    values = np.nan_to_num(np.append(sharpnesses, of_corners)).clip(0, 10)
    return {"crease_ends": ends, "crease_sharpnesses": values} if len(values) else {}


def _subdivision_keys(stage: Stage, prim: Any, topology: Topology) -> dict[str, Any]:
    scheme = SCHEMES.get(stage.get(prim, "subdivisionScheme"))
    if scheme is None:
        return {}
    if scheme == "loop" and topology.sizes.max() > 3:
        stage.reply.omit(
            "Loop subdivision needs triangles, so Catmull-Clark is used for", prim.GetPath()
        )
        scheme = "catmull_clark"
    if stage.get(prim, "triangleSubdivisionRule") == "smooth":
        stage.reply.omit('left out the triangleSubdivisionRule "smooth"', prim.GetPath())
    return {
        "subdivision_scheme": scheme,
        "subdivision_boundary": BOUNDARIES.get(
            stage.get(prim, "interpolateBoundary"), "edges_and_corners"
        ),
        "subdivision_linear_uvs": LINEAR_UVS.get(
            stage.get(prim, "faceVaryingLinearInterpolation"), "corners_plus1"
        ),
    }


def _divide_faces(
    stage: Stage, prim: Any, materials: Materials, topology: Topology
) -> tuple[list[Any], Array, Array]:
    """Gives the bindings, each face's index among them, and which faces are holes or hidden."""
    bindings = [materials.binding(prim)]
    slots = np.zeros(len(topology.sizes), np.int64)
    holes = topology.mask(stage.array(prim, "holeIndices", np.int64))
    for subset in UsdGeom.Subset.GetAllGeomSubsets(UsdGeom.Imageable(prim)):
        if stage.get(subset.GetPrim(), "elementType") != "face":
            continue
        faces = topology.mask(stage.array(subset.GetPrim(), "indices", np.int64))
        if stage.get(subset.GetPrim(), "visibility") == "invisible":
            holes |= faces
        if (binding := materials.binding(subset.GetPrim())) is not bindings[0]:
            bindings += [] if binding in bindings else [binding]
            slots[faces] = bindings.index(binding)
    if len(bindings) == 1:
        return bindings, slots, holes
    used, slots = np.unique(slots, return_inverse=True)
    return [bindings[index] for index in used], slots, holes


def mesh_keys(
    stage: Stage, prim: Any, materials: Materials, surfaces: list[Surface]
) -> tuple[dict[str, Any], Array] | None:
    """Returns the object's keys and its points, or None if it has no faces."""
    points = stage.array(prim, "points", np.float32)
    if not len(points) or not len((topology := Topology(stage, prim, len(points))).sizes):
        return None
    keys = {"type": "mesh", **_subdivision_keys(stage, prim, topology)}
    is_subdivided = "subdivision_scheme" in keys
    bindings, slots, holes = _divide_faces(stage, prim, materials, topology)
    attributes = Attributes(stage, prim, topology.counts, MESH_UV_SETS)
    names, displacement = materials.bind_mesh(bindings, attributes)
    keys |= {} if displacement is None else {"displacement": displacement}

    # keratin joins the equal points of a mesh whose attributes are at its vertices, which would
    # change a subdivision surface. So those get theirs at the corners. USD ignores their normals.
    arrays = topology.attribute("colors", attributes.colors, 3, is_subdivided)
    for number, uvs in enumerate(attributes.uv_sets):
        arrays |= topology.attribute(f"uvs{number or ''}", uvs, 2, is_subdivided)
    if not is_subdivided:
        normals = fit(stage, prim, "normals", read_builtin(stage, prim, "normals"), topology.counts)
        arrays |= topology.attribute("normals", normals, 3, False)
    else:
        arrays |= _creases(stage, prim)
        if keys["subdivision_scheme"] != "bilinear" or displacement is not None:
            is_loop = keys["subdivision_scheme"] == "loop"
            surfaces.append(
                Surface(keys, 4 * len(topology.sizes) if is_loop else len(topology.indices))
            )
    unique, places = np.unique(names, return_inverse=True)
    keys["arrays"] = stage.reply.attach(
        prim.GetPath(),
        positions=points,
        indices=topology.indices,
        face_sizes=topology.sizes,
        holes=holes if holes.any() else None,
        material_names=unique.tolist(),
        material_indices=places[slots] if len(unique) > 1 else None,
        **arrays,
    )
    return keys, points
