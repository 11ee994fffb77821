"""Hold keratin's tone maps against OpenColorIO's, and score screenshots made at twice the size.

The views are those of Blender's config, which is inside the bpy package.
"""

import importlib.util
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR
import PyOpenColorIO as ocio
from common import HERE, KERATIN, read_rgba
from PIL import Image

VIEWS = {
    "aces": "ACES 1.3",
    "aces2": "ACES 2.0",
    "agx": "AgX",
    "pbr_neutral": "Khronos PBR Neutral",
}
SCENES = {
    "backlit_curls": ["film.width=96", "film.height=72", "objects.curls.strands=600"],
    "cornell": ["film.width=64", "film.height=64"],
}
FILTERS = [Image.Resampling.NEAREST, Image.Resampling.BILINEAR, Image.Resampling.LANCZOS]
MAX_FLIP = 0.02


def blender_config() -> Any:
    spec = importlib.util.find_spec("bpy")
    assert spec and spec.origin, "bpy is not installed"
    path = next(Path(spec.origin).parent.glob("*/datafiles/colormanagement/config.ocio"))
    return ocio.Config.CreateFromFile(str(path))


def display(config: Any, view: str, light: np.ndarray) -> np.ndarray:
    """The view's sRGB codes, from 0 to 255, not rounded."""
    codes = np.array(light, np.float32, order="C")
    processor = config.getProcessor("Linear Rec.709", "sRGB", view, ocio.TRANSFORM_DIR_FORWARD)
    processor.getDefaultCPUProcessor().applyRGB(codes)
    return 255 * np.clip(codes, 0, 1)


def enlarge(pixels: np.ndarray, method: Image.Resampling) -> np.ndarray:
    size = (2 * pixels.shape[1], 2 * pixels.shape[0])
    planes = [Image.fromarray(np.array(pixels[..., c], np.float32)) for c in range(3)]
    return np.dstack([np.array(plane.resize(size, method)) for plane in planes])


def keratin(*words: object) -> str:
    return subprocess.check_output([str(KERATIN), *map(str, words)], text=True)


def measure_colors(config: Any, folder: Path) -> None:
    """Colours of every hue and saturation, from 10 stops under middle grey to 10 over."""
    random = np.random.default_rng(1)
    colors = random.random((256, 256, 3)) ** 3 * (random.random((256, 256, 3)) > 0.1)
    levels = 0.18 * 2 ** random.uniform(-10, 10, (256, 256, 1))
    light = np.array(colors * levels, np.float32)
    OpenEXR.File({}, {"RGB": light}).write(str(folder / "colors.exr"))
    print("| Tone map | Mean error in 8-bit codes | Largest |\n|---|---|---|")
    for name, view in VIEWS.items():
        keratin("convert", folder / "colors.exr", folder / "colors.png", "--tone-map", name)
        ours = np.array(Image.open(folder / "colors.png"))[..., :3]
        errors = abs(ours - np.round(display(config, view, light)))
        print(f"| `{name}` | {errors.mean():.3f} | {errors.max():.0f} |", flush=True)


def render(scene: str, folder: Path) -> Path:
    path = folder / f"{scene}.exr"
    changes = [*SCENES[scene], "film.tone_map=none"]
    options = [word for change in changes for word in ("--set", change)]
    source = HERE.parents[1] / "scenes" / f"{scene}.json"
    keratin("render", source, "-q", "--samples", 32, "-o", path, *options)
    return path


def score(reference: Path, name: str, codes: np.ndarray) -> tuple[float, float, bool]:
    """FLIP with the tone map and without it, and whether the hint then names it alone."""
    shot = reference.with_suffix(".png")
    Image.fromarray(np.round(np.clip(codes, 0, 255)).astype(np.uint8)).save(shot)
    right = json.loads(keratin("compare", reference, shot, "--json", "--tone-map", name))
    wrong = json.loads(keratin("compare", reference, shot, "--json"))
    is_named = any(hint.endswith(f"give --tone-map {name}.") for hint in wrong["hints"])
    return right["flip"], wrong["flip"], is_named


def measure_screenshots(config: Any, folder: Path) -> bool:
    """Each filter enlarges each scene, before the view and after it."""
    references = [render(scene, folder) for scene in SCENES]
    print("\n| Tone map | Largest FLIP with it | Least without | Right hints |\n|---|---|---|---|")
    passed = True
    for name, view in VIEWS.items():
        scores = []
        for reference in references:
            light = read_rgba(reference)[..., :3]
            for method in FILTERS:
                before = display(config, view, enlarge(light, method))
                after = enlarge(display(config, view, light), method)
                scores += [score(reference, name, codes) for codes in (before, after)]
        right, wrong, named = zip(*scores, strict=True)
        print(f"| `{name}` | {max(right):.4f} | {min(wrong):.2f} | {sum(named)} of {len(named)} |")
        passed &= max(right) < MAX_FLIP and all(named)
    return passed


def main() -> None:
    config = blender_config()
    with tempfile.TemporaryDirectory() as name:
        measure_colors(config, Path(name))
        if not measure_screenshots(config, Path(name)):
            raise SystemExit("A screenshot scored too high, or got the wrong hint.")


if __name__ == "__main__":
    main()
