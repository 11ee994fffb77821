"""Measure how often the noise gate fails a new seed, and what it catches, on the benchmark groom.

Seed 0 is the golden. Brightness is changed in the hair's layers alone, after rendering.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR
from common import HERE, KERATIN
from make_groom import groom, write_hair

LAYERS = 'film.aovs=["variance", "hair_lobes"]'


def render(scene: Path, name: str, seed: int, change: str = "version=1", isa: str = "") -> Path:
    picture = scene.with_name(f"{scene.stem}-{name}{seed}.exr")
    if not picture.exists():
        options = ["--seed", str(seed), "--set", LAYERS]
        command = [str(KERATIN), "render", str(scene), "-q", "-o", str(picture), "--set", change]
        subprocess.run(command + options, check=True, env=os.environ | {"KERATIN_MAX_ISA": isa})
    return picture


def render_seeds(scene: Path, count: int) -> list[Path]:
    """In one run, which builds the BVH once."""
    pattern = scene.with_name(f"{scene.stem}-seed#.exr")
    options = ["--sweep", f"render.seed=1:{count}:{count}", "--set", LAYERS]
    subprocess.run([KERATIN, "render", scene, "-q", "-o", pattern, *options], check=True)
    return [scene.with_name(f"{scene.stem}-seed{seed}.exr") for seed in range(1, count + 1)]


def brighten(picture: Path, share: float) -> Path:
    """Leaves out the lobes' layers, which the gate does not read."""
    with OpenEXR.File(str(picture)) as file:
        layers = {name: channel.pixels for name, channel in file.channels().items()}
        header = {"keratin:samples": file.header()["keratin:samples"]}
    rgba = layers["RGBA"].copy()
    rgba[..., :3] += share * sum(layers[name] for name in layers if name.startswith("hair_"))
    variance = (layers["variance"] * (1 + share) ** 2).astype(np.float32)
    changed = picture.with_name("changed.exr")
    OpenEXR.File(header, {"RGBA": rgba, "variance": variance}).write(str(changed))
    return changed


def gate(golden: Path, picture: Path) -> dict[str, Any]:
    command = [str(KERATIN), "compare", str(golden), str(picture), "--gate", "noise", "--json"]
    result: dict[str, Any] = json.loads(subprocess.run(command, capture_output=True).stdout)["gate"]
    return result


def print_row(title: str, gates: list[dict[str, Any]]) -> None:
    worst = [g["worst"]["sigmas"] / g["worst"]["limit"] for g in gates]
    passed = sum(g["passed"] for g in gates)
    print(
        f"| {title} | {passed} of {len(gates)} | {min(worst):.2f} to {max(worst):.2f} |", flush=True
    )


def measure(title: str, seeds: int, samples: int, folder: Path) -> None:
    scene = folder / f"{title}.json"
    keys = json.loads((HERE / scene.name).read_text())
    keys["render"]["samples"] = samples
    scene.write_text(json.dumps(keys))
    golden = brighten(render(scene, "seed", 0), 0).rename(folder / "golden.exr")
    print_row(
        "Tilt, by 3 degrees", [gate(golden, render(scene, "tilt", 1, "materials.hair.tilt=3"))]
    )
    others = [render(scene, "sse", seed, isa="sse4.2") for seed in (0, 1)]
    print_row("SSE4.2, with the same seed and another", [gate(golden, other) for other in others])
    pictures = render_seeds(scene, seeds)
    gates = [gate(golden, picture) for picture in pictures]
    print_row("New seeds", gates)
    print_row("Hair 2% brighter", [gate(golden, brighten(p, 0.02)) for p in pictures])
    biases = [(-1) ** i * g["smallest_bias"] for i, g in enumerate(gates)]
    stated = [gate(golden, brighten(p, bias)) for p, bias in zip(pictures, biases, strict=True)]
    print_row(f"Hair changed by the stated bias, {np.abs(biases).mean():.2%}", stated)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scene", choices=["brown", "blond_sun", "blond_sky"], default="brown")
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--samples", type=int, default=64)
    parser.add_argument("--keep", type=Path, help="a folder whose renders are kept and used again")
    args = parser.parse_args()
    print("| Change | Passed | Worst square, over its limit |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = args.keep or Path(name)
        write_hair(f"{folder}/head.hair", groom(100_000, 24, 1), 80e-6)
        measure(args.scene, args.seeds, args.samples, folder)


if __name__ == "__main__":
    main()
