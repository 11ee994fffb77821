"""Measure the realtime integrator's shadows against exact ones, and a compiled shader against C.

The first table has each shadowing method's error on blond and brown hair. The second has the
difference between docs/examples/hair.hlsl and its twin in C, and the ratio of their speeds.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from common import HERE, KERATIN, Result, Scene, run_keratin
from make_groom import groom, write_hair

ROOT = HERE.parents[1]
COLORS = {"blond": [0.06, 0.1, 0.2], "brown": [0.545, 0.906, 1.781]}
SHADOWS: list[Scene] = [
    {"type": "none"},
    *({"type": "shadow_map", "resolution": n} for n in (64, 256, 1024)),
    *({"type": "deep_opacity_map", "resolution": n, "layers": 16} for n in (64, 256, 1024)),
    *({"type": "deep_opacity_map", "resolution": 256, "layers": n} for n in (2, 4, 64)),
    *({"type": "voxels", "resolution": n} for n in (64, 128, 256, 512)),
]
BLOCK = 4


def draw(folder: Path, hair: Scene, render: Scene, *options: str, seed: int = 1) -> Result:
    """The benchmark groom under its sun."""
    scene = json.loads((HERE / "blond_sun.json").read_text())
    scene["film"] |= {"width": 128, "height": 128}
    scene["materials"]["hair"] = hair
    scene["render"] = render
    (folder / "scene.json").write_text(json.dumps(scene))
    return run_keratin(folder / "scene.json", seed, *options)


def block_error(picture: Result, reference: Result) -> float:
    """The mean absolute error of the blocks, over the reference's mean."""
    height, width, _ = reference.pixels.shape
    shape = (height // BLOCK, BLOCK, width // BLOCK, BLOCK, 3)
    blocks = (picture.pixels - reference.pixels).reshape(shape).mean(axis=(1, 3))
    return float(np.abs(blocks).mean() / reference.pixels.mean())


def shadow_errors(folder: Path, color: str, multiple: str, samples: int) -> list[float]:
    """The error of exact shadows with another seed, which is the noise, and of each method."""

    def with_shadows(shadows: Scene, seed: int) -> Result:
        parts = {"shadows": shadows, "multiple_scattering": {"type": multiple}}
        hair = {"type": "hair", "absorption": COLORS[color], "far_field": True}
        render = {"integrator": "realtime", "samples": samples, "realtime": parts}
        return draw(folder, hair, render, seed=seed)

    exact = with_shadows({}, 1)
    return [block_error(with_shadows(shadows, 2), exact) for shadows in [{}, *SHADOWS]]


def print_shadows(folder: Path, samples: int) -> None:
    cases = [(color, multiple) for multiple in ("none", "dual_scattering") for color in COLORS]
    columns = [shadow_errors(folder, color, multiple, samples) for color, multiple in cases]
    print("| Type | Resolution | Layers |", " | ".join(f"{c}, {m}" for c, m in cases), "|")
    for shadows, errors in zip([{"type": "exact"}, *SHADOWS], zip(*columns), strict=True):
        settings = [str(shadows.get(key, "")) for key in ("type", "resolution", "layers")]
        print("|", " | ".join([*settings, *(f"{error:.0%}" for error in errors)]), "|")


def print_compiled_shader(folder: Path) -> None:
    """With a map for each of 32 directions of a sky, few rays are traced for each shading."""
    build = KERATIN.parent
    subprocess.run(["cmake", "--build", build, "--target", "hair_twin"], check=True)
    plugins = [build / "tests/libhair_twin.so", ROOT / "docs/examples/hair.hlsl"]
    parts = {
        "shadows": {"type": "deep_opacity_map"},
        "sky": {"type": "directions", "directions": 32},
    }
    render = {"integrator": "realtime", "samples": 16, "realtime": parts}
    print("| Lights | Largest relative difference | HLSL's speed over C's |")
    sky = ["--set", 'lights.sky={"type": "environment", "radiance": 0.3}']
    for title, lights in (("A sun", []), ("A sun, and a sky as 32 directions", sky)):
        runs = [
            [draw(folder, {"type": "plugin"}, render, "--plugin", str(p), *lights) for p in plugins]
            for _ in range(3)
        ]
        twin, hlsl = (result.pixels for result in runs[0])
        difference = np.max(np.abs(hlsl - twin) / (twin + 1e-6))
        speed = np.median([first.seconds / second.seconds for first, second in runs])
        print(f"| {title} | {difference:.1e} | {speed:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["shadows", "shader"])
    parser.add_argument("--samples", type=int, default=32)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        write_hair(f"{name}/head.hair", groom(100_000, 24, 1), 80e-6)
        if args.only != "shader":
            print_shadows(Path(name), args.samples)
        if args.only != "shadows":
            print_compiled_shader(Path(name))


if __name__ == "__main__":
    main()
