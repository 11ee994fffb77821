"""The benchmark's two interiors: a furnished room, and a hall with 256 lamps.

They use only what all three renderers have. Lamps are out of view or hidden from the camera, since
their edges would be most of the variance. No light reaches the back of a surface, because Mitsuba's
materials have only a front.
"""

from pathlib import Path

import numpy as np
from common import Scene
from PIL import Image
from shapes import (
    Mesh,
    join,
    rectangle,
    superellipsoid,
    tessellate,
    torus_knot,
    vase,
    vectors,
    write_obj,
)

TEXTURE_SIZE = 1024

DIFFUSE = {"specular_weight": 0}
METAL = {"base_metalness": 1}

MATERIALS: Scene = {
    "plaster": {"base_color": [0.7, 0.68, 0.63], **DIFFUSE},
    "wallpaper": {"base_color": {"file": "wallpaper.png"}, **DIFFUSE},
    "rug": {"base_color": {"file": "rug.png"}, **DIFFUSE},
    "fabric": {"base_color": {"file": "fabric.png"}, **DIFFUSE},
    "curtain": {"base_color": [0.55, 0.4, 0.2], **DIFFUSE},
    "wood": {"base_color": {"file": "wood.png"}, "specular_roughness": 0.35},
    "leaf": {"base_color": [0.07, 0.25, 0.05], "specular_roughness": 0.45},
    "glaze": {"base_color": [0.65, 0.66, 0.7], "specular_roughness": 0.2},
    "binding": {"base_color": {"file": "rug.png"}, "specular_roughness": 0.5},
    "brass": {"base_color": [0.9, 0.7, 0.35], "specular_roughness": 0.3, **METAL},
    "steel": {"base_color": [0.6, 0.6, 0.62], "specular_roughness": 0.25, **METAL},
    "glow": {
        "base_color": 0,
        "emission_color": [1, 0.85, 0.65],
        "emission_luminance": 9,
        **DIFFUSE,
    },
}


def noise(rng: np.random.RandomState, width: float, height: float) -> np.ndarray:
    """Tiling noise with a standard deviation of 1, whose features span about this many texels."""
    frequency = np.fft.fftfreq(TEXTURE_SIZE)
    gain = 1 / (1 + (width * frequency) ** 2 + (height * frequency[:, None]) ** 2)
    field: np.ndarray = np.fft.ifft2(np.fft.fft2(rng.normal(size=gain.shape)) * gain).real
    field /= field.std()
    return field


def write_textures(folder: Path) -> None:
    """Each blends two 8-bit sRGB colours by a pattern that runs from about -1 to 1."""
    rng = np.random.RandomState(1)
    x, y = np.meshgrid(*[np.linspace(0, 2 * np.pi, TEXTURE_SIZE, endpoint=False)] * 2)
    planks = rng.uniform(-0.6, 0.6, 8).repeat(TEXTURE_SIZE // 8)
    diamonds = np.sin(5 * (np.cos(3 * x) + np.cos(3 * y)))
    textures = {
        "wood": (planks + 0.3 * noise(rng, 12, 300), (105, 70, 42), (175, 132, 88)),
        "wallpaper": (3 * np.sin(8 * x + np.sin(4 * y)), (178, 190, 182), (214, 212, 198)),
        "rug": (2 * diamonds + 0.3 * noise(rng, 6, 6), (135, 42, 40), (200, 180, 150)),
        "fabric": (0.5 * noise(rng, 10, 10), (62, 88, 125), (105, 132, 165)),
    }
    for name, (pattern, dark, light) in textures.items():
        blend = np.clip(pattern[..., None] + 1, 0, 2) / 2
        codes = (1 - blend) * dark + blend * light
        Image.fromarray(codes.round().astype(np.uint8)).save(folder / f"{name}.png")


def walls(half_width: float, height: float, half_depth: float) -> dict[str, list[Mesh]]:
    """A closed box that faces inward, with its floor centred on the origin."""
    x, y, z = half_width, height, half_depth
    corners = [(-x, 0, -z), (x, 0, -z), (x, 0, z), (-x, 0, z)]
    sides = [(2 * x, 0, 0), (0, 0, 2 * z), (-2 * x, 0, 0), (0, 0, -2 * z)]
    return {
        "wood": [rectangle((-x, 0, z), (2 * x, 0, 0), (0, 0, -2 * z), 2 * x)],
        "plaster": [rectangle((-x, y, -z), (2 * x, 0, 0), (0, 0, 2 * z))],
        "wallpaper": [rectangle(*edge, (0, y, 0), 3) for edge in zip(corners, sides, strict=True)],
    }


def rug(u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Its edges sink into the floor."""
    pile = 0.012 + 0.002 * np.sin(90 * u) * np.sin(70 * v)
    inside = np.tanh(40 * np.sin(np.pi * u) * np.sin(np.pi * v))
    return vectors(2.6 * u - 1.3, pile * inside - 0.001, 0.9 - 1.8 * v)


def curtain(u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """A flattened tube, so that both of its sides are fronts."""
    x = 0.45 * np.sin(2 * np.pi * u)
    folds = (0.05 - 0.025 * v) * np.sin(38 * x + 1.5 * np.sin(3 * v + 9 * x))
    return vectors(x, 2.72 * v - 0.01, folds + 0.008 * np.cos(2 * np.pi * u))


def sofa() -> Mesh:
    parts = [superellipsoid((1.05, 0.13, 0.42), 10, 40, 4).moved((0, 0.2, 0))]
    for x in (-0.6, 0, 0.6):
        parts.append(superellipsoid((0.31, 0.09, 0.36), 5, 40, 2).moved((x, 0.4, 0.08)))
        parts.append(superellipsoid((0.31, 0.26, 0.1), 4, 40, 2).moved((x, 0.68, -0.3), -10))
    arm = superellipsoid((0.1, 0.28, 0.43), 6, 40, 2)
    return join([*parts, arm.moved((-1, 0.36, 0)), arm.moved((1, 0.36, 0))])


def foliage(rng: np.random.RandomState) -> Mesh:
    leaf = superellipsoid((0.022, 0.002, 0.055), 2, 6)
    places = rng.normal(size=(910, 3)).clip(-2, 2) * [0.15, 0.26, 0.15]
    return join([leaf.moved(at, rng.uniform(-10, 60), rng.uniform(0, 360)) for at in places])


def books(rng: np.random.RandomState) -> Mesh:
    """A row along Z, which stands on the origin."""
    heights, places = rng.uniform(0.09, 0.14, 24), np.linspace(-0.55, 0.55, 24)
    row = zip(heights, places, strict=True)
    return join([superellipsoid((0.09, y, 0.021), 12, 12).moved((0, y, z)) for y, z in row])


def furniture() -> dict[str, list[Mesh]]:
    rng = np.random.RandomState(1)
    drape, leg = tessellate(curtain, 320, 50), superellipsoid((0.02, 0.21, 0.02), 3, 24)
    board, shelves = superellipsoid((0.14, 0.015, 0.62), 16, 24), (0.5, 0.9, 1.3, 1.7)
    return {
        "rug": [tessellate(rug, 180, 140).moved((0, 0, -0.2))],
        "curtain": [drape.moved((x, 0, -2.38)) for x in (-1.9, 1.9)],
        "fabric": [sofa().moved((0, 0, -1.9))],
        "wood": [superellipsoid((0.6, 0.02, 0.35), 8, 48).moved((0, 0.42, -0.4))]
        + [board.moved((-2.36, y, -1.2)) for y in shelves],
        "steel": [leg.moved((x, 0.2, z)) for x in (-0.5, 0.5) for z in (-0.67, -0.13)]
        + [vase(0.12, 0.5, 0, 48).moved((1.4, 0, -1.6))],
        "brass": [torus_knot(0.16, 0.022, 2, 3, 700).moved((0.25, 0.6, -0.4), 80, 20)],
        "glaze": [
            vase(0.08, 0.3, 12, 72).moved((-0.3, 0.44, -0.45)),
            vase(0.2, 0.6, 16, 72).moved((-1.55, 0, -1.7)),
        ],
        "leaf": [foliage(rng).moved((-1.55, 1.05, -1.7))],
        "binding": [books(rng).moved((-2.38, y + 0.015, -1.2)) for y in shelves],
        "glow": [torus_knot(0.4, 0.03, 1, 0, 64).moved((0.3, 2.35, 0.3))],
    }


def add_meshes(scene: Scene, name: str, folder: Path, *groups: dict[str, list[Mesh]]) -> None:
    """Writes one OBJ file for each material that the groups name."""
    write_textures(folder)
    for material, keys in MATERIALS.items():
        if meshes := [mesh for group in groups for mesh in group.get(material, [])]:
            file = f"{name}_{material}.obj"
            write_obj(folder / file, join(meshes))
            scene["materials"][material] = {"type": "openpbr", **keys}
            scene["objects"][f"{material}_mesh"] = {
                "type": "mesh",
                "file": file,
                "material": material,
            }


def room(scene: Scene, folder: Path) -> None:
    """Half a million triangles, lit by a window, three lamps and a glowing ring."""
    add_meshes(scene, "room", folder, walls(2.5, 2.7, 2.5), furniture())
    scene["camera"] |= {"position": [1.5, 1.4, 2.1], "target": [-0.5, 0.65, -1.2], "fov": 42}
    window = {"position": [2.49, 1.5, 0.2], "target": [0, 1.5, 0.2], "size": 1.2}
    downlight = {"position": [-1.7, 2.69, -0.9], "target": [-1.7, 0, -0.9], "size": 0.2}
    bulb = {"type": "sphere", "radius": 0.06, "radiance": [60, 45, 28]}
    scene["lights"] = {
        "window": {"type": "rect", **window, "radiance": [3, 3.5, 4.2]},
        "downlight": {"type": "rect", **downlight, "radiance": [50, 45, 38]},
        "standing_lamp": {**bulb, "position": [1.9, 1.6, -1.5]},
        "wall_lamp": {**bulb, "position": [-2.1, 1.9, 1.4]},
    }


def hall_lamp(rng: np.random.RandomState, x: float, z: float) -> Scene:
    """A bulb, or a panel that faces roughly down. The powers span a factor of ten."""
    position = [x, rng.uniform(0.7, 1.8), z]
    radiance = (rng.uniform(0.4, 1, 3) * 10 ** rng.uniform(1, 2)).tolist()
    lamp = {"position": position, "radiance": radiance, "visible": False}
    if rng.rand() < 0.5:
        return {"type": "sphere", "radius": 0.04, **lamp}
    target = [x + rng.uniform(-0.5, 0.5), 0, z + rng.uniform(-0.5, 0.5)]
    return {"type": "rect", "size": 0.14, "target": target, **lamp}


def many_lights(scene: Scene, folder: Path) -> None:
    """A hall 24 m across, with 16 x 16 lamps among its pillars and vases."""
    rng = np.random.RandomState(1)
    pillar, urn = superellipsoid((0.16, 2, 0.16), 8, 12), vase(0.25, 0.6, 0, 16)
    bays = np.arange(-9, 10, 3.0)
    contents = {
        "plaster": [pillar.moved((x, 1.5, z)) for x in bays for z in bays],
        "glaze": [urn.moved((x + 1.5, 0, z + 1.5)) for x in bays for z in bays],
    }
    add_meshes(scene, "hall", folder, walls(12, 3, 12), contents)
    scene["camera"] |= {"position": [7.6, 2.6, 10.8], "target": [3.5, 0, 3.5], "fov": 45}
    rows = np.arange(-11.25, 12, 1.5).tolist()
    places = [(x, z) for x in rows for z in rows]
    scene["lights"] = {f"lamp{i}": hall_lamp(rng, *place) for i, place in enumerate(places)}
