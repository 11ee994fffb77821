"""How far `"quality": "fast"` moves each 16 x 16 block from `reference`, from afar and close up.

A block's error is the standard error of its difference, from the variance layers.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
import OpenEXR
from common import Scene, run_keratin
from race_scenes import make_scene

BLOCK = 16


def head(scene: Scene) -> None:
    """Four blocks of the benchmark's picture, on the sunlit side."""
    scene["film"]["crop"] = [112, 64, 112 + 2 * BLOCK, 64 + 2 * BLOCK]


def enlarged(scene: Scene) -> None:
    """Four blocks of the same picture at 1,024 pixels."""
    crop = [496, 304, 496 + 2 * BLOCK, 304 + 2 * BLOCK]
    scene["film"] |= {"width": 1024, "height": 1024, "crop": crop}


def close_up(scene: Scene) -> None:
    """A strand is three pixels wide."""
    scene["camera"] |= {"target": [0.05, 0.05, -0.06], "fov": 0.07}
    scene["film"] |= {"width": 2 * BLOCK, "height": 2 * BLOCK}


VIEWS = {"head": head, "enlarged": enlarged, "close_up": close_up}


def block_sums(pixels: np.ndarray) -> np.ndarray:
    rows, columns = pixels.shape[0] // BLOCK, pixels.shape[1] // BLOCK
    sums: np.ndarray = pixels.reshape(rows, BLOCK, columns, BLOCK).sum(axis=(1, 3), dtype=float)
    return sums.ravel()


def measure(path: Path, seed: int, samples: int, quality: str) -> tuple[np.ndarray, np.ndarray]:
    """Each block's red, which scatters most, and the variance of that."""
    settings = ["--set", f"render.quality={quality}", "--set", "film.aovs=variance"]
    red = run_keratin(path, seed, "--samples", str(samples), *settings).pixels[..., 0]
    with OpenEXR.File(str(path.with_name(f"{seed}.exr"))) as file:
        return block_sums(red), block_sums(file.channels()["variance"].pixels[..., 0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--views", nargs="+", choices=VIEWS, default=VIEWS)
    parser.add_argument("--samples", type=int, default=2048)
    args = parser.parse_args()
    print("| View | Each block's change, % | Largest error, % |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "scene.json"
        for name in args.views:
            scene = make_scene("blond_sun", path.parent)
            VIEWS[name](scene)
            path.write_text(json.dumps(scene))
            reference, variance = measure(path, 1, args.samples, "reference")
            fast, more_variance = measure(path, 2, args.samples, "fast")
            changes = ", ".join(f"{100 * (x - 1):+.1f}" for x in fast / reference)
            error = np.sqrt(variance + more_variance) / reference
            print(f"| {name} | {changes} | {100 * error.max():.1f} |", flush=True)


if __name__ == "__main__":
    main()
