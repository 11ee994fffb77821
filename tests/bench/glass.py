"""Compare the light that is found through glass with what scattered rays alone find.

Each scene has a sun 20 degrees wide, which scattered rays can hit, and a camera that sees only
what is behind the glass.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
import OpenEXR
from common import HERE, Scene, run_keratin

GLASS = {"type": "openpbr", "transmission_weight": 1, "specular_roughness": 0}
SUN = {"type": "distant", "angular_diameter": 20}
PIXELS = 16


def eye(folder: Path, wears_spectacles: bool) -> Scene:
    source = HERE.parents[1] / "scenes" / "eye.json"
    lines = [line for line in source.read_text().splitlines() if not line.lstrip().startswith("//")]
    scene: Scene = json.loads("\n".join(lines))
    if not (folder / "eye").exists():
        (folder / "eye").symlink_to(source.with_suffix(""))
    scene["camera"] = {
        "type": "orthographic",
        "position": [0, 0, 14],
        "target": [0, 0, 0],
        "height": 8,
    }
    scene["lights"] = {"sun": SUN | {"to_light": [-1, 0.4, 1]}}
    if wears_spectacles:
        lens = [{"scale": [25, 25, 2]}, {"translate": [0, 0, 22]}]
        scene["materials"]["lens"] = GLASS
        scene["objects"]["lens"] = {"type": "sphere", "material": "lens", "transform": lens}
    return scene


def ball_over_floor(**keys: object) -> Scene:
    view = {"position": [-0.5, 0.1, 0], "target": [-0.5, 0, 0], "up": [0, 0, -1], "height": 1.6}
    return {
        "camera": {"type": "orthographic"} | view,
        "materials": {"glass": GLASS | keys},
        "objects": {
            "floor": {"type": "quad", "size": 6},
            "ball": {
                "type": "sphere",
                "material": "glass",
                "transform": {"translate": [0, 1.3, 0]},
            },
        },
        "lights": {"sun": SUN | {"to_light": [0.5, 1, 0]}},
    }


def measure(scene: Scene, folder: Path, strategy: str, samples: int) -> tuple[float, float]:
    """The picture's mean green, and its standard error."""
    scene["film"] = {"width": PIXELS, "height": PIXELS, "filter": "box", "aovs": ["variance"]}
    scene["render"] = {"strategy": strategy, "samples": samples}
    (folder / "scene.json").write_text(json.dumps(scene))
    mean = run_keratin(folder / "scene.json", 1).pixels[..., 1].mean()
    with OpenEXR.File(str(folder / "1.exr"), separate_channels=True) as file:
        variance = np.array(file.channels()["variance.G"].pixels, float)
    return float(mean), float(np.sqrt(variance.sum())) / PIXELS**2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--samples", type=int, default=2048, help="scattered rays get 8 times as many"
    )
    samples = parser.parse_args().samples
    print("| What is lit | Default over scattered rays alone |\n|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        scenes = {
            "The iris of `eye.json`": eye(folder, False),
            "That iris behind a spectacle lens": eye(folder, True),
            "A floor near the focus of a glass ball": ball_over_floor(),
            "That floor, under a ball of roughness 0.2": ball_over_floor(specular_roughness=0.2),
        }
        for label, scene in scenes.items():
            found, error = measure(scene, folder, "mis", samples)
            truth, truth_error = measure(scene, folder, "bsdf", 8 * samples)
            print(
                f"| {label} | {found / truth:.3f} ± {np.hypot(error, truth_error) / truth:.3f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
