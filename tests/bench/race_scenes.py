"""The benchmark's scenes, with the files that they need."""

import json
import math
from pathlib import Path

import numpy as np
import OpenEXR
from common import HERE, Scene
from interiors import many_lights, room
from make_groom import curls, groom, unit, write_hair

HAIR_SCENES = ["blond_sun", "blond_sky", "brown", "blond_studio", "fur_ball", "curly"]
SURFACE_SCENES = ["cornell", "coated", "subsurface", "room", "many_lights"]

STUDIO: Scene = {
    "studio": {"type": "environment", "radiance": {"file": "studio.exr"}},
    "key": {"type": "sphere", "position": [1.1, 0.8, -0.35], "radius": 0.15, "radiance": 50},
    "rim": {"type": "sphere", "position": [-0.9, 0.7, 0.7], "radius": 0.1, "radiance": 100},
}

BALLS: Scene = {
    "coated": {
        "base_color": [0.6, 0.15, 0.1],
        "specular_weight": 0,
        "coat_weight": 1,
        "coat_roughness": 0.2,
        "coat_ior": 1.5,
        "coat_darkening": 0,
    },
    "subsurface": {
        "subsurface_weight": 1,
        "subsurface_color": [0.8, 0.55, 0.45],
        "subsurface_radius": 0.004,
        "specular_roughness": 0.3,
    },
}


def write_studio(path: Path) -> None:
    """Three soft boxes in a dim room."""
    down, across = np.meshgrid(np.arange(0.5, 128) / 128, np.arange(0.5, 256) / 256, indexing="ij")
    nits = 0.2 - 0.15 * down
    for u, v, width, height, box in (
        (0.6, 0.3, 0.05, 0.08, 8),
        (0.2, 0.35, 0.03, 0.08, 3),
        (0.9, 0.12, 0.1, 0.03, 4),
    ):
        nits[(abs(across - u) < width) & (abs(down - v) < height)] = box
    OpenEXR.File({}, {"RGB": np.dstack([nits] * 3).astype(np.float32)}).write(str(path))


def fur(strands: int) -> np.ndarray:
    """25 mm long, on the benchmark's scalp."""
    rng = np.random.RandomState(1)
    roots = unit(rng.normal(size=(strands, 1, 3)))
    lean = 0.4 * rng.normal(size=(strands, 1, 3)) + [0, -0.5, 0]
    t = np.linspace(0, 1, 4)[None, :, None]
    return 0.088 * roots + 0.025 * (t * roots + 0.5 * t * t * lean)


def box_faces(center: list[float], half: list[float], degrees: float) -> np.ndarray:
    """By face and corner, facing out: -X, +X, -Y, +Y, -Z and +Z."""
    square = np.array([[1, -1, -1], [1, 1, -1], [1, 1, 1], [1, -1, 1]])
    faces = [
        np.roll(square[::side] * [side, 1, 1], axis, axis=1)
        for axis in range(3)
        for side in (-1, 1)
    ]
    c, s = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array(faces) * half @ np.array([[c, 0, -s], [0, 1, 0], [s, 0, c]]) + center


def add_mesh(scene: Scene, path: Path, faces: np.ndarray, color: list[float]) -> None:
    lines = [f"v {x} {y} {z}" for x, y, z in faces.reshape(-1, 3)]
    lines += [f"f {i + 1} {i + 2} {i + 3} {i + 4}" for i in range(0, 4 * len(faces), 4)]
    path.write_text("\n".join(lines) + "\n")
    paint = f"{path.stem}_paint"
    scene["materials"][paint] = {"type": "openpbr", "base_color": color, "specular_weight": 0}
    scene["objects"][path.stem] = {
        "type": "mesh",
        "file": path.name,
        "normals": "flat",
        "material": paint,
    }


def cornell(scene: Scene, folder: Path) -> None:
    """The lamp is just out of view, since its edges would be most of the variance."""
    walls = box_faces([0, 1, 0], [1, 1, 1], 0)[:, ::-1]
    tall = box_faces([-0.35, 0.6, -0.3], [0.3, 0.6, 0.3], 18)
    short = box_faces([0.35, 0.3, 0.35], [0.3, 0.3, 0.3], -17)
    add_mesh(scene, folder / "left.obj", walls[:1], [0.63, 0.065, 0.05])
    add_mesh(scene, folder / "right.obj", walls[1:2], [0.14, 0.45, 0.09])
    add_mesh(scene, folder / "white.obj", np.vstack([walls[2:5], tall, short]), [0.73, 0.71, 0.68])
    scene["camera"] |= {"position": [0, 1, 3.4], "target": [0, 0.8, 0], "fov": 34}
    lamp = {"position": [0, 1.995, 0], "size": 0.45, "radiance": 15}
    scene["lights"] = {"lamp": {"type": "rect", **lamp}}


def surface_scene(name: str, folder: Path) -> Scene:
    scene: Scene = json.loads((HERE / "brown.json").read_text()) | {"materials": {}, "objects": {}}
    if build := {"cornell": cornell, "room": room, "many_lights": many_lights}.get(name):
        build(scene, folder)
        return scene
    add_mesh(scene, folder / "floor.obj", box_faces([0, -1.1001, 0], [1, 1, 1], 0)[3:4], [0.3] * 3)
    scene["materials"]["shell"] = {"type": "openpbr", **BALLS[name]}
    scene["objects"]["ball"] = {"type": "sphere", "radius": 0.1, "material": "shell"}
    scene["camera"] |= {"position": [0.55, 0.2, -0.55], "target": [0, -0.01, 0], "fov": 20}
    return scene | {"lights": {"studio": STUDIO["studio"]}}


def make_scene(name: str, folder: Path) -> Scene:
    write_studio(folder / "studio.exr")
    if name in SURFACE_SCENES:
        return surface_scene(name, folder)
    source = {"blond_studio": "blond_sun", "fur_ball": "brown"}.get(name, name)
    scene: Scene = json.loads((HERE / f"{source}.json").read_text())
    if name == "blond_studio":
        scene["lights"] = STUDIO
    if name == "fur_ball":
        write_hair(str(folder / "fur.hair"), fur(1_000_000), 30e-6)
        scene["objects"]["hair"]["file"] = "fur.hair"
        scene["camera"] |= {"target": [0, 0, 0], "fov": 20}
    elif name == "curly":
        write_hair(str(folder / "curly.hair"), curls(40_000, 48, 1), 120e-6, tip=0.4)
    elif not (folder / "head.hair").exists():
        write_hair(str(folder / "head.hair"), groom(100_000, 24, 1), 80e-6)
    return scene
