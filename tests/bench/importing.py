"""How the time and memory of importing grow with ten times the input: ./run bench importing
[CASE...]

Each figure is that of `keratin check`, which does all but build the BVH. Time is the least wall
time of a few runs, with the start of Python for USD. Memory is the peak of the largest process.
"""

import json
import math
import os
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from common import KERATIN
from pxr import Sdf, Usd, UsdGeom, Vt

POINTS = 16  # in a curve
RUNS = 3


def lattice(count: int) -> np.ndarray:
    x, z = np.divmod(np.arange(count), math.isqrt(count) + 1)
    return np.stack([x, np.sin(x * z), z], -1).astype(np.float32)


def terrain(triangles: int) -> tuple[np.ndarray, np.ndarray]:
    side = math.isqrt(triangles // 2) + 1
    x, z = np.divmod(np.arange(side * side), side)
    corners = np.flatnonzero((x < side - 1) & (z < side - 1))[:, None]
    indices = corners + [0, 1, side + 1, 0, side + 1, side]
    return np.stack([x, np.sin(x * z), z], -1).astype(np.float32), indices.ravel().astype(np.int32)


def usd_mesh(stage: Any, count: int, path: str = "/mesh") -> None:
    mesh, (points, indices) = UsdGeom.Mesh.Define(stage, path), terrain(count)
    mesh.CreatePointsAttr(Vt.Vec3fArray.FromNumpy(points))
    mesh.CreateFaceVertexIndicesAttr(Vt.IntArray.FromNumpy(indices))
    mesh.CreateFaceVertexCountsAttr([3] * (len(indices) // 3))
    mesh.CreateSubdivisionSchemeAttr("none")


def usd_curves(wrap: str, stage: Any, count: int) -> None:
    along = np.linspace(0, 1, POINTS)[:, None]
    points = (lattice(count)[:, None] + along ** [2, 1, 3] * 8).reshape(-1, 3).astype(np.float32)
    curves = UsdGeom.BasisCurves.Define(stage, "/hair")
    curves.CreatePointsAttr(Vt.Vec3fArray.FromNumpy(points))
    curves.CreateCurveVertexCountsAttr([POINTS] * count)
    curves.CreateWidthsAttr(Vt.FloatArray.FromNumpy(np.full(len(points), 0.1, np.float32)))
    curves.CreateBasisAttr("bspline")
    curves.CreateWrapAttr(wrap)


def usd_point_instances(stage: Any, count: int) -> None:
    instancer = UsdGeom.PointInstancer.Define(stage, "/crowd")
    usd_mesh(stage, 2, "/crowd/mesh")
    instancer.CreatePrototypesRel().AddTarget("/crowd/mesh")
    instancer.CreateProtoIndicesAttr([0] * count)
    instancer.CreatePositionsAttr(Vt.Vec3fArray.FromNumpy(lattice(count)))


def usd_prims(is_instanceable: bool, stage: Any, count: int) -> None:
    stage.CreateClassPrim("/asset")
    usd_mesh(stage, 2, "/asset/mesh")
    with Sdf.ChangeBlock():
        for i, place in enumerate(lattice(count).tolist()):
            prim = Sdf.PrimSpec(stage.GetRootLayer(), f"copy{i}", Sdf.SpecifierDef, "Xform")
            prim.instanceable = is_instanceable
            prim.referenceList.Append(Sdf.Reference(primPath="/asset"))
            types = Sdf.ValueTypeNames
            Sdf.AttributeSpec(prim, "xformOp:translate", types.Double3).default = tuple(place)
            Sdf.AttributeSpec(prim, "xformOpOrder", types.TokenArray).default = [
                "xformOp:translate"
            ]


def write_usd(fill: Callable[[Any, int], None], folder: Path, count: int) -> Path:
    stage = Usd.Stage.CreateNew(str(folder / "a.usdc"))
    fill(stage, count)
    stage.Save()
    return folder / "a.usdc"


def write_glb(kind: str, folder: Path, count: int) -> Path:
    points, indices = terrain(count if kind == "triangles" else 2)
    arrays = [points, indices, lattice(1 if kind == "triangles" else count)]
    nodes: list[Any] = [{"mesh": 0}]
    if kind == "instances":
        nodes[0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 2}}}
    elif kind == "nodes":
        nodes = [{"mesh": 0, "translation": place} for place in arrays[2].tolist()]
    ends = np.cumsum([array.nbytes for array in arrays]).tolist()
    root = {
        "asset": {"version": "2.0"},
        "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "buffers": [{"byteLength": ends[-1]}],
        "bufferViews": [
            {"buffer": 0, "byteOffset": end - array.nbytes, "byteLength": array.nbytes}
            for array, end in zip(arrays, ends, strict=True)
        ],
        "accessors": [
            {
                "bufferView": i,
                "count": len(array),
                "type": "SCALAR" if i == 1 else "VEC3",
                "componentType": 5125 if i == 1 else 5126,
            }
            for i, array in enumerate(arrays)
        ],
    }
    text = json.dumps(root).encode()
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + ends[-1], len(text), b"JSON")
    chunk = struct.pack("<I4s", ends[-1], b"BIN")
    (folder / "a.glb").write_bytes(
        b"".join([header, text, chunk, *map(np.ndarray.tobytes, arrays)])
    )
    return folder / "a.glb"


Writer = Callable[[Path, int], Path]

CASES: dict[str, tuple[Writer, int]] = {
    "usd-pinned-curves": (partial(write_usd, partial(usd_curves, "pinned")), 100_000),
    "usd-curves": (partial(write_usd, partial(usd_curves, "nonperiodic")), 100_000),
    "usd-triangles": (partial(write_usd, usd_mesh), 500_000),
    "usd-point-instances": (partial(write_usd, usd_point_instances), 100_000),
    "usd-instances": (partial(write_usd, partial(usd_prims, True)), 10_000),
    "usd-meshes": (partial(write_usd, partial(usd_prims, False)), 2_000),
    "gltf-triangles": (partial(write_glb, "triangles"), 500_000),
    "gltf-instances": (partial(write_glb, "instances"), 100_000),
    "gltf-nodes": (partial(write_glb, "nodes"), 10_000),
}


def check(path: Path) -> tuple[float, float]:
    """Returns seconds and megabytes."""
    start, environment = time.monotonic(), os.environ | {"KERATIN_PYTHON": sys.executable}
    command = ["time", "--format=%M", str(KERATIN), "check", str(path)]
    result = subprocess.run(command, capture_output=True, check=True, env=environment)
    return time.monotonic() - start, int(result.stderr.split()[-1]) * 1024 / 1e6


def measure(write: Writer, count: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        path = write(Path(folder), count)
        return min(check(path) for _ in range(RUNS))


def main() -> None:
    print(
        "| Case | Count | Seconds | MB | Growth in time | Growth in memory |\n" + "|---" * 6 + "|"
    )
    for name in sys.argv[1:] or CASES:
        write, count = CASES[name]
        small, large = measure(write, count), measure(write, 10 * count)
        print(
            f"| {name} | {count:,} | {small[0]:.2f} | {small[1]:.0f}"
            f" | {large[0] / small[0]:.1f} | {large[1] / small[1]:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
