"""Hold keratin's hair against Mitsuba 3's BSDF values, and against its and Cycles' renders.

The renders are of three crossed sheets of strands that do not touch, so that no renderer's rule for
overlapping strands comes into it. Each peer gets the same numbers as keratin, which reads them in
that peer's convention. The exit status is 1 if any difference is past its limit.

Cycles evaluates Huang's model by other formulas than it samples it with, and the two disagree. So
the limit holds where Cycles only samples, under suns 30 degrees wide; its evaluation is listed too.
Its elliptical strands also cast narrower shadows than ours, so those sheets are sparser.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from common import KERATIN, Scene, render
from make_groom import unit, write_hair

LIGHTS: dict[str, Scene] = {
    "Rootward": {"type": "distant", "to_light": [0.3, -0.4, 1], "irradiance": 1},
    "Tipward": {"type": "distant", "to_light": [-0.3, 0.4, 1], "irradiance": 1},
    "Side": {"type": "distant", "to_light": [1, 0.2, -0.3], "irradiance": 1},
    "Behind": {"type": "distant", "to_light": [0.2, 0.25, -1], "irradiance": 1},
    "Sky": {"type": "environment", "radiance": 1},
}
CHIANG = {"type": "hair", "roughness": 0.3, "azimuthal_roughness": 0.4, "ior": 1.55}
HUANG = {"type": "hair_huang", "alpha": 0.2, "aspect_ratio": 1, "ior": 1.55}
MITSUBA = {"convention": "mitsuba", "eumelanin": 0.25, "pheomelanin": 0.15}
CYCLES = {"convention": "cycles", "melanin": 0.25, "melanin_redness": 0.5}
ELLIPSE = {"aspect_ratio": 0.7, "major_axis": [1, 0, 0]}


@dataclass
class Check:
    peer: str
    material: Scene
    limit: float
    strategy: str = "mis"
    width: float = 0.003


RENDERS = {
    "chiang-mitsuba": Check("mitsuba", CHIANG | MITSUBA, 0.02),
    "chiang-cycles": Check("cycles", CHIANG | CYCLES, 0.02),
    "huang-cycles": Check("cycles", HUANG | CYCLES, 0.05, "bsdf"),
    "ellipse-cycles": Check("cycles", HUANG | CYCLES | ELLIPSE, 0.05, "bsdf", 0.0005),
    "huang-cycles-evaluated": Check("cycles", HUANG | CYCLES, math.inf),
}


def mitsuba_values(material: Scene, wo: np.ndarray, wi: np.ndarray, h: np.ndarray) -> np.ndarray:
    """Mitsuba's frame has the tangent along y and the tube's normal along z, which carries h."""
    from peer_mitsuba import make_hair, mi

    tangent = np.array([1.0, 0.0, 0.0])
    across = unit(np.cross(tangent, wo))
    normal = np.cross(across, tangent) * np.sqrt(1 - h * h)[:, None] - across * h[:, None]
    frames = np.stack([np.cross(tangent, normal), np.broadcast_to(tangent, wo.shape), normal], 1)
    bsdf, hit = mi.load_dict(make_hair(material)), mi.SurfaceInteraction3f()
    values = []
    for frame, to_viewer, to_light in zip(frames, wo, wi, strict=True):
        hit.wi = mi.Vector3f(frame @ to_viewer)
        values.append(list(bsdf.eval(mi.BSDFContext(), hit, mi.Vector3f(frame @ to_light))))
    return np.array(values)


def check_values(folder: Path) -> bool:
    print("| Roughness | Tilt | Median | 99th percentile | Worst |\n|---|---|---|---|---|")
    passed = True
    for roughness in (0.1, 0.3, 0.8):
        for tilt in (0, 4):
            material = CHIANG | MITSUBA | {"roughness": roughness, "tilt": tilt}
            (folder / "m.json").write_text(json.dumps(material))
            command = [str(KERATIN), "bsdf", "eval", str(folder / "m.json"), "--count", "20000"]
            lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout
            rows = np.loadtxt(lines.splitlines()[1:], delimiter=",")
            theirs = mitsuba_values(material, rows[:, 0:3], rows[:, 3:6], rows[:, 6])
            gaps = (np.abs(rows[:, 7:10] - theirs) / np.maximum(theirs, 1e-6)).max(axis=1)
            figures = " | ".join(f"{x:.2%}" for x in np.percentile(gaps, [50, 99, 100]))
            print(f"| {roughness} | {tilt} | {figures} |", flush=True)
            passed &= bool(gaps.max() < 0.01)
    return passed


def crossed_sheets() -> np.ndarray:
    """Each sheet is turned and leant a little, so that the three see the light differently."""
    rng = np.random.RandomState(1)
    strands = []
    for depth, turn, lean in ((0.0, 0.0, 0.0), (-0.6, 0.3, 0.15), (-1.2, -0.25, -0.15)):
        along = unit(np.array([np.sin(turn), np.cos(turn), lean]))
        across = np.array([np.cos(turn), -np.sin(turn), 0])
        for offset in np.linspace(-1, 1, 101) + rng.uniform(-0.005, 0.005, 101):
            strands.append(np.outer(np.linspace(-1, 1, 9), along) + offset * across + [0, 0, depth])
    return np.array(strands)


def compare(check: Check, material: Scene, light: Scene, samples: int, folder: Path) -> float:
    """The worst channel's difference in the mean radiance of the hair that the camera sees."""
    if check.strategy == "bsdf" and light["type"] == "distant":
        light, samples = light | {"angular_diameter": 30}, 4 * samples
    scene: Scene = {
        "camera": {"position": [0, 0, 5], "target": [0, 0, 0], "fov": 10},
        "film": {"width": 64, "height": 64, "filter": "box", "transparent": True},
        "render": {"samples": samples},
        "materials": {"hair": material},
        "objects": {"sheets": {"type": "strands", "file": "sheets.hair", "material": "hair"}},
        "lights": {"light": light},
    }
    ours = render("keratin", scene, folder, [1])[0]
    scene["render"]["strategy"] = check.strategy
    theirs = render(check.peer, scene, folder, [1])[0]
    gaps = ours.pixels.mean(axis=(0, 1)) / theirs.pixels.mean(axis=(0, 1)) - 1
    return float(gaps[np.abs(gaps).argmax()])


def check_renders(names: list[str], changes: Scene, samples: int, folder: Path) -> bool:
    print(f"| Model and peer | Tilt | {' | '.join(LIGHTS)} |\n|{'---|' * (2 + len(LIGHTS))}")
    passed = True
    for name in names:
        check = RENDERS[name]
        write_hair(str(folder / "sheets.hair"), crossed_sheets(), check.width)
        for tilt in (0, 4):
            keys = check.material | {"tilt": tilt} | changes
            gaps = [compare(check, keys, light, samples, folder) for light in LIGHTS.values()]
            print(f"| {name} | {tilt} | {' | '.join(f'{x:+.1%}' for x in gaps)} |", flush=True)
            passed &= max(map(abs, gaps)) < check.limit
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    checks = ["values", *RENDERS]
    parser.add_argument("--checks", nargs="+", choices=checks, default=checks)
    parser.add_argument("--samples", type=int, default=256)
    parser.add_argument("--material", type=json.loads, default={}, help="keys to change, as JSON")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        passed = "values" not in args.checks or check_values(Path(name))
        renders = [check for check in args.checks if check in RENDERS]
        passed &= check_renders(renders, args.material, args.samples, Path(name))
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
