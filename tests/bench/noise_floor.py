"""Hold the noise floors against real renders of one scene with different seeds.

Floors are taken from some pairs of renders, and the truth from other pairs.
"""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from common import HERE, KERATIN

GOLDENS = HERE.parent / "goldens"
WIDE_VIEW = ["camera.fov=32", "film.half=false"]
SCENES = {
    "Head of hair": (HERE.parents[1] / "scenes" / "demo.json", ["objects.hair.strands=15000"]),
    "Lock of hair": (GOLDENS / "hair_chiang.json", WIDE_VIEW),
    "Smooth ball": (
        GOLDENS / "openpbr_layers.json",
        [*WIDE_VIEW, "materials.m.coat_weight=0", "materials.m.specular_roughness=0.6"],
    ),
    "Glass, with fireflies": (GOLDENS / "openpbr_glass.json", WIDE_VIEW),
}
PAIRS = 3
CLEAN_SAMPLES = 512

# The samples of the reference and of the test, the test's format, and the side of a block.
CASES = {
    "4 and 4": (4, 4, "exr", 1),
    "64 and 64": (64, 64, "exr", 1),
    "64 and 4": (64, 4, "exr", 1),
    "4 and 4, `--block 4`": (4, 4, "exr", 4),
    "4 and a clean PNG": (4, CLEAN_SAMPLES, "png", 1),
}


def render(folder: Path, name: str, samples: int, seed: int, kind: str) -> Path:
    path = folder / f"{samples}-{seed}.{kind}"
    scene, changes = SCENES[name]
    changes = ["film.width=64", "film.height=64", "film.aovs=variance", *changes]
    options = [word for change in changes for word in ("--set", change)]
    command = [str(KERATIN), "render", str(scene), "-q", "-o", str(path), *options]
    if not path.exists():
        subprocess.run([*command, "--samples", str(samples), "--seed", str(seed)], check=True)
    return path


def errors(measures: dict[str, float]) -> list[float]:
    return [measures["flip"], measures["rmse"], measures["relmse"], 1 - measures["ssim"]]


def ratios(folder: Path, name: str, case: tuple[int, int, str, int]) -> np.ndarray:
    reference_samples, test_samples, kind, block = case
    results = []
    for pair in range(2 * PAIRS):
        reference = render(folder, name, reference_samples, 2 * pair + 1, "exr")
        test = render(folder, name, test_samples, 0 if kind == "png" else 2 * pair + 2, kind)
        command = [str(KERATIN), "compare", str(reference), str(test), "--block", str(block)]
        results.append(json.loads(subprocess.check_output([*command, "--json"])))
    floors = [errors(result["noise_floor"]) for result in results[:PAIRS]]
    truths = [errors(result) for result in results[PAIRS:]]
    return np.asarray(np.mean(floors, 0) / np.mean(truths, 0))


def main() -> None:
    print("| Scene | Samples | FLIP | RMSE | Relative MSE | 1 - SSIM |\n|---|---|---|---|---|---|")
    for name in SCENES:
        with tempfile.TemporaryDirectory() as folder:
            for title, case in CASES.items():
                cells = " | ".join(f"{ratio:.2f}" for ratio in ratios(Path(folder), name, case))
                print(f"| {name} | {title} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
