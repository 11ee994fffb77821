"""Small scenes of hair, glass, skin and cards, and plain regressions of them, for noise_gate.py."""

import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR
from common import Scene

SIDE = 32
SKY = {"type": "environment", "radiance": 0.2}
VIEW = {"position": [0, 0.6, 3], "target": [0, 0, 0], "fov": 24}
FRONT = {"type": "orthographic", "height": 1, "position": [0, 0, 5], "target": [0, 0, 0]}
HAIR_LAYERS = ["hair_lobes", "depth", "tangent", "h", "root_to_tip", "strand_id", "hair_coverage"]


@dataclass
class Regression:
    """A scene with some keys changed, by their dotted paths. A value of None removes the key."""

    scene: str
    kind: str
    title: str
    changes: dict[str, Any]


def write_image(path: Path, pixels: np.ndarray) -> None:
    rgb = np.broadcast_to(pixels.reshape(*pixels.shape[:2], -1), (*pixels.shape[:2], 3))
    OpenEXR.File({}, {"RGB": np.ascontiguousarray(rgb, np.float32)}).write(str(path))


def write_maps(folder: Path) -> None:
    """Each map, and beside it its mirror images NAME-u.exr and NAME-v.exr."""
    random = np.random.default_rng(1)
    v, u = np.mgrid[0:64, 0:64] / 64
    sky = np.dstack([0.3 + 0.2 * v, 0.4 + 0.1 * v, 0.7 - 0.4 * v]) * (1 + np.sin(19 * u))[..., None]
    sky[18, 40] = 400
    freckles = np.kron(random.random((16, 16)) < 0.15, np.ones((4, 4)))[..., None]
    slope_u, slope_v = 0.25 * np.sin(40 * u), 0.25 * np.sin(31 * v + 9 * u)
    maps = {
        "sky": sky,
        "tiles": np.where((np.floor(12 * u) + np.floor(12 * v)) % 2, 0.6, 0.3),
        "freckles": np.array([0.8, 0.55, 0.45]) * (1 - 0.35 * freckles),
        "bumps": (np.dstack([slope_u, slope_v, np.sqrt(1 - slope_u**2 - slope_v**2)]) + 1) / 2,
        "wisps": (np.sin(50 * u + 14 * u * u + 2 * np.sin(5 * v)) > 1.4 * v - 0.7) * 1.0,
        "stripes": np.where(np.floor(32 * u) % 2, 0.6, 0.4),
    }
    for name, pixels in maps.items():
        write_image(folder / f"{name}.exr", pixels)
        write_image(folder / f"{name}-u.exr", pixels[:, ::-1])
        write_image(folder / f"{name}-v.exr", pixels[::-1])


def clump(x: float, count: int, spread: float, seed: int) -> list[Any]:
    """Wavy strands that hang around `x`, from root to tip."""
    random = np.random.default_rng(seed)
    y = np.linspace(0.55, -0.45, 8)
    strands = []
    for _ in range(count):
        dx, dz = random.normal(0, spread, 2)
        phase = seed + random.normal(0, 0.3)
        wave = [x + dx + 0.03 * np.sin(6 * y + phase), y, dz + 0.08 * np.cos(6 * y + phase)]
        strands.append(np.round(np.transpose(wave), 4).tolist())
    return strands


def strands(points: list[Any], width: float) -> dict[str, Any]:
    return {"type": "strands", "points": points, "width": width, "basis": "catmull_rom"}


def sun(*to_light: float, degrees: float = 0.53) -> dict[str, Any]:
    return {"type": "distant", "to_light": to_light, "irradiance": 3, "angular_diameter": degrees}


def lambert(color: Any) -> dict[str, Any]:
    return {"type": "openpbr", "base_color": color, "specular_weight": 0}


def ball(radius: float, *center: float, material: str = "m") -> dict[str, Any]:
    return {
        "type": "sphere",
        "radius": radius,
        "material": material,
        "transform": {"translate": center},
    }


def scene(
    camera: dict[str, Any],
    materials: dict[str, Any],
    objects: dict[str, Any],
    lights: dict[str, Any],
    **film: Any,
) -> Scene:
    return {
        "version": 1,
        "camera": camera,
        "film": {"width": SIDE, "height": SIDE, **film},
        "render": {"samples": 64},
        "materials": materials,
        "objects": {name: {"material": "m", **keys} for name, keys in objects.items()},
        "lights": lights,
    }


def hair_scenes() -> dict[str, Scene]:
    clumps = {f"clump{i}": strands(clump(0.16 * i - 0.4, 12, 0.03, i), 0.015) for i in range(6)}
    beads = {
        f"bead{i}": ball(0.012, i % 4 / 4 - 0.42, i // 4 / 4 - 0.39, -0.5, material="bead")
        for i in range(16)
    }
    bead = {"type": "openpbr", "base_metalness": 1, "specular_roughness": 0.2}
    return {
        "brown": scene(
            FRONT,
            {"m": {"type": "hair", "eumelanin": 1.3}},
            clumps,
            {"sun": sun(0.3, 0.4, 1, degrees=5), "sky": SKY},
            aovs=HAIR_LAYERS,
        ),
        "blond": scene(
            FRONT,
            {"m": {"type": "hair", "eumelanin": 0.2, "roughness": 0.3}, "bead": bead},
            {"hair": strands(clump(0, 30, 0.25, 1), 0.02), **beads},
            {"sun": sun(0.3, 0, 1), "sky": SKY},
            filter="box",
        ),
        "wisps": scene(
            FRONT,
            {"m": {"type": "hair", "eumelanin": 0.8}},
            {
                "hair": strands(clump(0, 60, 0.2, 2), 0.002),
                "stray": strands(clump(0.42, 3, 0.004, 3), 0.003),
            },
            {"sun": sun(1, 0.2, -0.5, degrees=10), "sky": SKY},
            aovs=[*HAIR_LAYERS, "shadow_strands", "normal", "albedo"],
            half=True,
        ),
    }


def surface_scenes() -> dict[str, Scene]:
    floor = {
        "type": "quad",
        "size": 3,
        "material": "floor",
        "transform": {"translate": [0, -0.5, 0]},
    }
    on_floor = {"ball": ball(0.45, 0, -0.05, 0), "floor": floor}
    tiles = lambert({"file": "tiles.exr"})
    skin = {
        "type": "openpbr",
        "subsurface_weight": 1,
        "subsurface_color": [0.8, 0.55, 0.45],
        "subsurface_radius": 0.03,
        "specular_roughness": 0.4,
    }
    iris = ball(2 / SIDE, material="iris")
    iris["transform"] = [{"scale": [1, 1, 0.05]}, {"translate": [0.1, 0.1, 1]}]
    upright = {"type": "quad", "size": 1, "transform": {"rotate_x": 90}}
    cards = {
        f"card{i}": {
            "type": "quad",
            "size": 0.7,
            "transform": [{"rotate_x": 70 + 10 * i}, {"translate": [0.15 * i - 0.15, 0, -0.2 * i]}],
        }
        for i in range(3)
    }
    fill = {"type": "disk", "position": [-2, 1, 3], "radius": 0.5, "radiance": 20}
    return {
        "glass": scene(
            VIEW,
            {
                "m": {"type": "openpbr", "transmission_weight": 1, "specular_roughness": 0},
                "floor": tiles,
            },
            on_floor,
            {"sky": {"type": "environment", "radiance": {"file": "sky.exr"}}},
        ),
        "fireflies": scene(
            VIEW,
            {
                "m": {"type": "openpbr", "base_metalness": 1, "specular_roughness": 0.03},
                "floor": lambert(0.6),
            },
            on_floor,
            {"sun": sun(1, 1, 0.8, degrees=3), "sky": SKY},
            aovs=["surface_lobes", "lights"],
        ),
        "plastic": scene(
            VIEW | {"target": [0.2, 0.2, 0.3], "fov": 9},
            {
                "m": {
                    "type": "openpbr",
                    "base_color": [0.7, 0.2, 0.1],
                    "specular_roughness": 0.3,
                    "coat_weight": 1,
                },
                "floor": lambert(0.6),
            },
            on_floor,
            {"sun": sun(1, 1, 0.5), "sky": SKY},
            aovs=["depth", "normal"],
        ),
        "skin": scene(
            FRONT,
            {"m": skin, "iris": lambert([0.05, 0.12, 0.25])},
            {"face": ball(1, 0, 0, 0), "iris": iris},
            {"sun": sun(0.5, 0.5, 1)},
            aovs=["depth", "albedo"],
        ),
        "cheek": scene(
            FRONT,
            {
                "m": {
                    "type": "openpbr",
                    "base_color": {"file": "freckles.exr"},
                    "specular_roughness": 0.45,
                    "geometry_normal": {"file": "bumps.exr"},
                }
            },
            {"cheek": upright},
            {"sun": sun(0.5, 0.5, 1), "sky": SKY},
        ),
        "cards": scene(
            FRONT,
            {"m": {"type": "hair", "eumelanin": 0.8, "opacity": {"file": "wisps.exr"}}},
            cards,
            {"key": fill | {"position": [2, 1, 3]}, "fill": fill, "sky": SKY},
            aovs=["lights", "tangent", "root_to_tip"],
            transparent=True,
        ),
        "stripes": scene(
            FRONT,
            {"m": lambert({"file": "stripes.exr"})},
            {"wall": upright},
            {"sky": SKY},
            filter="box",
        ),
    }


def scenes() -> dict[str, Scene]:
    return hair_scenes() | surface_scenes()


def regressions() -> list[Regression]:
    m = "materials.m."
    backward = [strand[::-1] for strand in clump(-0.4, 12, 0.03, 0)]
    pixel = 1 / SIDE
    rows: list[tuple[str, str, str, dict[str, Any]]] = [
        ("brown", "colour", "melanin 1.3 to 1.45", {m + "eumelanin": 1.45}),
        ("brown", "colour", "a little red pigment", {m + "pheomelanin": 0.3}),
        ("brown", "colour", "no residual lobe", {m + "residual_weight": 0}),
        ("brown", "roughness", "0.3 to 0.35", {m + "roughness": 0.35}),
        ("brown", "roughness", "azimuthal, 0.3 to 0.4", {m + "azimuthal_roughness": 0.4}),
        ("brown", "position", "tilt 2 to 4 degrees", {m + "tilt": 4}),
        (
            "brown",
            "position",
            "a clump, by half a pixel",
            {"objects.clump2.transform": {"translate": [pixel / 2, 0, 0]}},
        ),
        ("brown", "missing", "one clump of six", {"objects.clump3": None}),
        ("brown", "layer", "a clump's roots and tips", {"objects.clump0.points": backward}),
        ("brown", "layer", "depth, by 2%", {"camera.position": [0, 0, 5.1]}),
        ("blond", "roughness", "0.3 to 0.36", {m + "roughness": 0.36}),
        ("blond", "colour", "melanin 0.2 to 0.26", {m + "eumelanin": 0.26}),
        ("blond", "position", "the sun, by 5 degrees", {"lights.sun.to_light": [0.3, 0.09, 1]}),
        ("wisps", "missing", "three stray hairs", {"objects.stray": None}),
        ("wisps", "colour", "strands a fifth wider", {"objects.hair.width": 0.0024}),
        ("wisps", "layer", "shadow_strands is gone", {"film.aovs": HAIR_LAYERS}),
        ("glass", "roughness", "0 to 0.2", {m + "specular_roughness": 0.2}),
        ("glass", "colour", "a faint tint", {m + "transmission_color": [0.92, 1, 0.96]}),
        ("glass", "position", "index 1.5 to 1.55", {m + "specular_ior": 1.55}),
        ("glass", "map", "the sky, mirrored", {"lights.sky.radiance.file": "sky-u.exr"}),
        ("glass", "map", "the floor's tiles", {"materials.floor.base_color.file": "tiles-u.exr"}),
        ("fireflies", "colour", "the floor, by 4%", {"materials.floor.base_color": 0.624}),
        ("fireflies", "roughness", "0.03 to 0.1", {m + "specular_roughness": 0.1}),
        (
            "fireflies",
            "position",
            "the ball, by a quarter of a pixel",
            {"objects.ball.transform.translate": [0.01, -0.05, 0]},
        ),
        ("plastic", "roughness", "0.3 to 0.36", {m + "specular_roughness": 0.36}),
        ("plastic", "colour", "green 0.2 to 0.21", {m + "base_color": [0.7, 0.21, 0.1]}),
        (
            "skin",
            "colour",
            "a blue iris turns brown",
            {"materials.iris.base_color": [0.2, 0.1, 0.04]},
        ),
        ("skin", "colour", "a little paler", {m + "subsurface_color": [0.8, 0.58, 0.48]}),
        ("skin", "roughness", "0.4 to 0.46", {m + "specular_roughness": 0.46}),
        (
            "skin",
            "position",
            "the iris, by one pixel",
            {"objects.iris.transform": [{"scale": [1, 1, 0.05]}, {"translate": [0.13, 0.1, 1]}]},
        ),
        ("skin", "layer", "depth, by 1%", {"camera.position": [0, 0, 5.04]}),
        ("cheek", "map", "freckles, upside down", {m + "base_color.file": "freckles-v.exr"}),
        ("cheek", "map", "a normal map's green", {m + "geometry_normal.scale": [1, -1, 1]}),
        ("cards", "map", "opacity, mirrored", {m + "opacity.file": "wisps-u.exr"}),
        ("cards", "layer", "roots at the other end", {m + "card_tangent": "+v"}),
        (
            "cards",
            "layer",
            "two lights trade names",
            {"lights.key.position": [-2, 1, 3], "lights.fill.position": [2, 1, 3]},
        ),
        ("cards", "missing", "the hindmost card", {"objects.card2": None}),
        ("cards", "roughness", "0.3 to 0.36", {m + "roughness": 0.36}),
        (
            "stripes",
            "map",
            "one-pixel stripes trade places",
            {m + "base_color.file": "stripes-u.exr"},
        ),
    ]
    return [Regression(*row) for row in rows]


def changed(original: Scene, changes: dict[str, Any]) -> Scene:
    result = copy.deepcopy(original)
    for path, value in changes.items():
        *above, key = path.split(".")
        section = result
        for name in above:
            section = section[name]
        if value is None:
            del section[key]
        else:
            section[key] = value
    return result
