"""Hold dual scattering against path tracing, on the benchmark groom in four colours.

Prints each method's mean over path tracing's, its error in 8 x 8 blocks, and how much sooner it
reaches equal noise. With --picture, also writes the renders side by side with their errors.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
from common import HERE, Scene, cost_of_noise, render
from make_groom import groom, write_hair
from PIL import Image

COLORS: dict[str, Scene] = {
    "blond": {"absorption": [0.06, 0.1, 0.2]},
    "red": {"eumelanin": 0.1, "pheomelanin": 1},
    "brown": {"eumelanin": 1.3},
    "black": {"eumelanin": 8},
    "white": {"absorption": 0.01},
}
METHODS: dict[str, Scene] = {
    "path": {"integrator": "path"},
    "rays": {"integrator": "dual_scattering"},
    "grid": {"integrator": "dual_scattering", "dual_scattering": {"method": "grid"}},
}


def blocks(pixels: np.ndarray) -> np.ndarray:
    height, width, _ = pixels.shape
    return pixels.reshape(height // 8, 8, width // 8, 8, 3).mean(axis=(1, 3))


def error_map(pixels: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Red where too bright and blue where too dark, in full at a factor of two."""
    floor = 0.02 * reference.mean()
    stops = np.log2((blocks(pixels).mean(2) + floor) / (blocks(reference).mean(2) + floor))
    over, under = stops.clip(0, 1), (-stops).clip(0, 1)
    return np.stack([1 - under, 1 - over - under, 1 - over], 2).repeat(8, 0).repeat(8, 1)


def picture_row(pictures: dict[str, np.ndarray]) -> np.ndarray:
    white = np.percentile(blocks(pictures["path"]), 99.5)
    shown = [(pixels / white).clip(0, 1) ** (1 / 2.2) for pixels in pictures.values()]
    return np.hstack([*shown, error_map(pictures["rays"], pictures["path"])])


def measure(title: str, color: str, samples: int, folder: Path) -> np.ndarray:
    scene = json.loads((HERE / f"{title}.json").read_text())
    scene["film"]["transparent"] = True
    del scene["materials"]["hair"]["absorption"]
    scene["materials"]["hair"] |= COLORS[color]
    pictures, costs = {}, {}
    for method, keys in METHODS.items():
        scene["render"] = keys | {"samples": samples}
        first, second = render("keratin", scene, folder, [1, 2])
        pictures[method] = (first.pixels + second.pixels) / 2
        costs[method] = cost_of_noise(first, second)
    reference = blocks(pictures["path"])
    for method in ("rays", "grid"):
        ours = blocks(pictures[method])
        means = ", ".join(f"{x:.2f}" for x in ours.mean(axis=(0, 1)) / reference.mean(axis=(0, 1)))
        error = np.abs(ours - reference).mean() / reference.mean()
        sooner = costs["path"] / costs[method]
        print(
            f"| {title} | {color} | {method} | {means} | {error:.0%} | {sooner:.1f} |", flush=True
        )
    return picture_row(pictures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scene", choices=["blond_sun", "blond_sky"], default="blond_sun")
    parser.add_argument("--colors", nargs="+", choices=COLORS, default=list(COLORS))
    parser.add_argument("--samples", type=int, default=32)
    parser.add_argument("--picture", type=Path)
    args = parser.parse_args()
    print("| Scene | Colour | Method | Mean over path's, RGB | Block error | Sooner |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        write_hair(f"{name}/head.hair", groom(100_000, 24, 1), 80e-6)
        rows = [measure(args.scene, color, args.samples, Path(name)) for color in args.colors]
    if args.picture:
        Image.fromarray((np.vstack(rows) * 255).round().astype(np.uint8)).save(args.picture)


if __name__ == "__main__":
    main()
