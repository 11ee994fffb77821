"""Hold OpenPBR's approximate layering against the exact walk.

Prints, for each material, the largest gap in albedo over views and channels, the difference between
the two renders of a ball, and how much longer `exact` takes to reach equal noise. With --sheet, it
instead renders every MaterialX file in a folder, in both modes, to one picture.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from common import KERATIN, Scene, cost_of_noise, render
from PIL import Image, ImageDraw

RED = [0.8, 0.2, 0.1]
GOLD: Scene = {"base_metalness": 1, "base_color": [0.95, 0.7, 0.3]}
GLASS: Scene = {"transmission_weight": 1}
MATERIALS: dict[str, Scene] = {
    "Plastic": {"base_color": RED},
    "Rough diffuse": {"base_color": RED, "base_diffuse_roughness": 1, "specular_roughness": 0.8},
    "Metal": GOLD,
    "Rough metal": GOLD | {"specular_roughness": 0.8},
    "Coated plastic": {"base_color": RED, "coat_weight": 1},
    "Tinted coat on metal": GOLD | {"coat_weight": 1, "coat_color": RED},
    "Rough coat": {"base_color": RED, "coat_weight": 1, "coat_roughness": 0.5},
    "Fuzz": {"base_color": RED, "fuzz_weight": 1},
    "Thin film on metal": GOLD | {"thin_film_weight": 1},
    "Glass": GLASS | {"specular_roughness": 0},
    "Frosted glass": GLASS | {"specular_roughness": 0.6},
    "Subsurface": {"subsurface_weight": 1, "subsurface_color": RED, "subsurface_radius": 0.1},
}
LAYERINGS = ("approximate", "exact")


def ball(material: Scene, pixels: int, samples: int) -> Scene:
    """On a floor, under a softbox and a dim sky."""
    floor = [{"scale": 20}, {"translate": [0, -1, 0]}]
    return {
        "camera": {"position": [0, 2, 6], "target": [0, 0, 0], "fov": 21},
        "film": {"width": pixels, "height": pixels},
        "render": {"samples": samples},
        "materials": {
            "ball": material,
            "floor": {"type": "openpbr", "base_color": 0.3, "specular_weight": 0},
        },
        "objects": {
            "ball": {"type": "sphere", "material": "ball"},
            "floor": {"type": "quad", "material": "floor", "transform": floor},
        },
        "lights": {
            "key": {"type": "rect", "position": [-4, 5, 4], "size": [4, 4], "radiance": 8},
            "sky": {"type": "environment", "radiance": 0.3},
        },
    }


def indoors(scene: Scene) -> Scene:
    """The same in a closed room, where bounced light brings noise of its own."""
    wall = {"type": "openpbr", "base_color": 0.7, "specular_weight": 0}
    return scene | {
        "materials": scene["materials"] | {"wall": wall},
        "objects": scene["objects"]
        | {"room": {"type": "sphere", "radius": 10, "material": "wall"}},
    }


def albedos(material: Scene, folder: Path) -> np.ndarray:
    path = folder / "material.json"
    path.write_text(json.dumps(material))
    command = [str(KERATIN), "bsdf", "albedo", str(path), "--cos", "1,0.7,0.4,0.2", "--json"]
    views = json.loads(subprocess.check_output(command))
    return np.array([[view["reflectance"], view["transmittance"]] for view in views])


def blocks(pixels: np.ndarray) -> np.ndarray:
    return pixels.reshape(16, 8, 16, 8, 3).mean(axis=(1, 3))


def print_row(title: str, keys: Scene, samples: int, folder: Path) -> None:
    modes = [{"type": "openpbr", "layering": layering} | keys for layering in LAYERINGS]
    gap = np.abs(albedos(modes[0], folder) - albedos(modes[1], folder)).max()
    scenes = [ball(mode, 128, samples) for mode in modes]
    studio = [render("keratin", scene, folder, [1, 2]) for scene in scenes]
    room = [render("keratin", indoors(scene), folder, [1, 2]) for scene in scenes]
    ours, truth = (blocks(first.pixels + second.pixels) for first, second in studio)
    mean, error = ours.mean() / truth.mean(), np.abs(ours - truth).mean() / truth.mean()
    costs = [f"{cost_of_noise(*b) / cost_of_noise(*a):.1f} ×" for a, b in (studio, room)]
    print(f"| {title} | {gap:.3f} | {mean:.3f} | {error:.1%} | {' | '.join(costs)} |", flush=True)


def contact_sheet(files: list[Path], samples: int, folder: Path) -> Image.Image:
    size, columns = 96, 9
    sheet = Image.new("RGB", (2 * size * columns, size * -(-len(files) // columns)))
    for index, file in enumerate(files):
        x, y = index % columns * 2 * size, index // columns * size
        for side, layering in enumerate(LAYERINGS):
            material = {"type": "openpbr", "file": str(file.resolve()), "layering": layering}
            pixels = render("keratin", ball(material, size, samples), folder, [1])[0].pixels
            shown = (pixels.clip(0, 1) ** (1 / 2.2) * 255).round().astype(np.uint8)
            sheet.paste(Image.fromarray(shown), (x + side * size, y))
        ImageDraw.Draw(sheet).text((x + 2, y), file.stem.removeprefix("open_pbr_"), "black")
    return sheet


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=64)
    parser.add_argument("--sheet", nargs=2, type=Path, metavar=("FOLDER", "PICTURE"))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if args.sheet:
            files = sorted(args.sheet[0].glob("*.mtlx"))
            contact_sheet(files, args.samples, Path(name)).save(args.sheet[1])
            return
        print("| Material | Albedo gap | Mean ratio | Block error | Cost, studio | Cost, room |")
        print("|---|---|---|---|---|---|")
        for title, keys in MATERIALS.items():
            print_row(title, keys, args.samples, Path(name))


if __name__ == "__main__":
    main()
