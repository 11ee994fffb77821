"""Hold keratin's FLIP against NVIDIA's flip-evaluator, on pairs of HDR renders."""

import json
import subprocess
import tempfile
from pathlib import Path

import flip_evaluator
import numpy as np
from common import HERE, KERATIN, read_rgba

CHANGES = {
    "A new seed": ["render.seed=1"],
    "Karis's shader": ['materials.hair={"type": "karis"}'],
    "A brighter key": ["lights.key.radiance=60"],
}
SETTINGS = {"studio": [], "black background": ["film.transparent=true"]}


def render(path: Path, changes: list[str]) -> np.ndarray:
    changes = ["film.width=120", "film.height=150", "objects.hair.strands=5000", *changes]
    options = [word for change in changes for word in ("--set", change)]
    scene = HERE.parents[1] / "scenes" / "demo.json"
    command = [str(KERATIN), "render", str(scene), "-q", "--samples", "8", "-o", str(path)]
    subprocess.run(command + options, check=True)
    return np.ascontiguousarray(read_rgba(path)[..., :3], np.float32)


def main() -> None:
    print("| Pair | keratin | flip-evaluator |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        first, second = Path(name) / "a.exr", Path(name) / "b.exr"
        for place, setting in SETTINGS.items():
            reference = render(first, setting)
            for title, change in CHANGES.items():
                theirs = flip_evaluator.evaluate(
                    reference, render(second, setting + change), "HDR"
                )[1]
                command = [str(KERATIN), "compare", str(first), str(second), "--json"]
                ours = json.loads(subprocess.check_output(command))["flip"]
                print(f"| {title}, {place} | {ours:.6f} | {theirs:.6f} |", flush=True)


if __name__ == "__main__":
    main()
