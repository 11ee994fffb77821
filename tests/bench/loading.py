"""How the time and memory of loading grow with ten times the input: ./run bench loading [CASE...]

Each figure is that of loading and checking a scene, which does all but build the BVH, in a new
process. Time is the least CPU time of a few runs. Growth is against a tenth of the count.
"""

import ctypes
import json
import math
import multiprocessing
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from common import KERATIN, Scene, peak_memory_bytes

POINTS = 8  # in a strand
RUNS = 5
LIBRARY = KERATIN.parent / "src" / "libkeratin.so"
ERROR_BYTES = 4096  # room for a kr_error

Point = tuple[float, float, float]
Writer = Callable[[Path, int], Scene]


def places(count: int) -> Iterator[tuple[int, int]]:
    """On a square lattice."""
    side = math.isqrt(count) + 1
    return (divmod(i, side) for i in range(count))


def strand(x: int, z: int) -> list[Point]:
    return [(x + i * i / 64, i, z) for i in range(POINTS)]


def one_file(kind: str, path: Path) -> Scene:
    return {"objects": {"a": {"type": kind, "file": path.name}}}


def write_strands(extension: str, folder: Path, count: int) -> Scene:
    hair, path = folder / "source.hair", folder / f"a.{extension}"
    with hair.open("wb") as file:
        header = struct.pack("<4sIIIIf", b"HAIR", count, count * POINTS, 2, POINTS - 1, 0.1)
        file.write(header.ljust(128, b"\0"))
        first = np.array(strand(0, 0), "<f4")
        file.writelines((first + np.array([x, 0, z], "<f4")).tobytes() for x, z in places(count))
    subprocess.run([KERATIN, "convert", hair, path], check=True)
    return one_file("strands", path)


def export_alembic(path: Path, objects: int, strands_each: int) -> None:
    import bpy

    bpy.ops.wm.read_factory_settings(use_empty=True)
    curves = bpy.data.hair_curves.new("hair")
    curves.add_curves([POINTS] * strands_each)
    numbers = [c for place in places(strands_each) for point in strand(*place) for c in point]
    curves.attributes["position"].data.foreach_set("vector", numbers)
    curves.set_types(type="POLY")
    for i, (x, z) in enumerate(places(objects)):
        item = bpy.data.objects.new(f"hair{i}", curves)
        item.location = (10 * x, 0, 10 * z)
        bpy.context.scene.collection.objects.link(item)
    bpy.ops.wm.alembic_export(filepath=str(path), start=1, end=1)


def write_alembic(folder: Path, objects: int, strands_each: int) -> Scene:
    path = folder / "a.abc"
    export_alembic(path, objects, strands_each)
    return one_file("strands", path)


def write_mesh(folder: Path, triangles: int) -> Scene:
    path, side = folder / "a.obj", math.isqrt(triangles // 2) + 1
    with path.open("w") as file:
        file.write("s 1\n")
        for x in range(side):
            file.writelines(f"v {x} {math.sin(x * z):.4f} {z}\n" for z in range(side))
        for row in range(1, side * (side - 1), side):
            corners = range(row, row + side - 1)
            file.writelines(f"f {i} {i + 1} {i + side + 1} {i + side}\n" for i in corners)
    return one_file("mesh", path)


def write_materials(folder: Path, count: int) -> Scene:
    (folder / "a.mtl").write_text("".join(f"newmtl m{i}\nKd {i / count}\n" for i in range(count)))
    with (folder / "a.obj").open("w") as file:
        file.write("mtllib a.mtl\n")
        for i, (x, z) in enumerate(places(count)):
            file.write(f"usemtl m{i}\nv {x} 0 {z}\nv {x} 1 {z}\nv {x + 1} 0 {z}\nf -3 -2 -1\n")
    return one_file("mesh", folder / "a.obj")


def many_objects(keys: Scene, _folder: Path, count: int) -> Scene:
    objects: Scene = {"source": {"type": "strands", "points": [strand(0, 0)], "width": 0.1}}
    for i, (x, z) in enumerate(places(count)):
        objects[f"o{i}"] = {**keys, "transform": {"translate": [3 * x, 0, 3 * z]}}
    return {"objects": objects}


def grown(_folder: Path, count: int) -> Scene:
    fur = {"type": "groom", "surface": "ball", "strands": count, "points": POINTS}
    style = {"length": 0.05, "width": 0.0005, "clumping": 0.5, "clumps": count // 100}
    return {"objects": {"ball": {"type": "sphere"}, "fur": fur | style}}


def children(_folder: Path, count: int) -> Scene:
    guides = [strand(*place) for place in places(count // 100)]
    keys = {"children": count, "child_points": POINTS, "width": 0.3}
    return {"objects": {"a": {"type": "strands", "points": guides, **keys}}}


CASES: dict[str, tuple[Writer, int]] = {
    "hair": (partial(write_strands, "hair"), 2_000_000),
    "obj-lines": (partial(write_strands, "obj"), 500_000),
    "mitsuba": (partial(write_strands, "txt"), 500_000),
    "alembic": (lambda folder, count: write_alembic(folder, 1, count), 1_000_000),
    "alembic-objects": (lambda folder, count: write_alembic(folder, count, 50), 10_000),
    "groom": (grown, 1_000_000),
    "children": (children, 1_000_000),
    "triangles": (write_mesh, 3_000_000),
    "materials": (write_materials, 100_000),
    "spheres": (partial(many_objects, {"type": "sphere"}), 100_000),
    "quads": (partial(many_objects, {"type": "quad"}), 100_000),
    "instances": (partial(many_objects, {"type": "instance", "source": "source"}), 100_000),
}


@dataclass
class Cost:
    seconds: float
    megabytes: float


def load(path: Path) -> Cost:
    library, scene = ctypes.CDLL(str(LIBRARY)), ctypes.c_void_p()
    error = ctypes.create_string_buffer(ERROR_BYTES)
    seconds, peak = time.process_time(), peak_memory_bytes()
    if library.kr_scene_load(bytes(path), ctypes.byref(scene), error) or library.kr_scene_check(
        scene, None, error
    ):
        raise RuntimeError(f"keratin failed on {path}")
    return Cost(time.process_time() - seconds, (peak_memory_bytes() - peak) / 1e6)


def measure(write: Writer, count: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "scene.json"
        lights = {"lights": {"sky": {"type": "environment"}}}
        path.write_text(json.dumps(write(path.parent, count) | lights))
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            return min(pool.map(load, [path] * RUNS, chunksize=1), key=lambda cost: cost.seconds)


def main() -> None:
    print("| Case | Count | CPU seconds | Growth | MB | Growth |\n" + "|---" * 6 + "|")
    for name in sys.argv[1:] or CASES:
        write, count = CASES[name]
        small, large = measure(write, count // 10), measure(write, count)
        print(
            f"| {name} | {count:,} | {large.seconds:.1f} | {large.seconds / small.seconds:.1f}"
            f" | {large.megabytes:.0f} | {large.megabytes / small.megabytes:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
