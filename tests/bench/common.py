"""What the benchmark scripts share: grooms, pictures, and running each renderer."""

import json
import os
import struct
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR

HERE = Path(__file__).resolve().parent
KERATIN = HERE.parents[1] / "build" / "keratin"

Scene = dict[str, Any]


@dataclass
class Result:
    """One render. The time is CPU seconds, with any pilot but without loading or the BVH."""

    pixels: np.ndarray
    alpha: np.ndarray
    seconds: float
    stats: dict[str, Any]


@dataclass(frozen=True)
class Keratin:
    """A build of keratin, and the best instruction set that it may use if that is limited."""

    program: Path = KERATIN
    max_isa: str | None = None


THIS_BUILD = Keratin()


def read_hair(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Positions and diameters by strand and point, of a file that make_groom.py wrote."""
    data = path.read_bytes()
    strands, points, _, _, diameter = struct.unpack_from("<IIIIf", data, 4)
    values = np.frombuffer(data, "<f4", offset=128)
    diameters = values[3 * points :] if len(values) > 3 * points else np.full(points, diameter)
    return values[: 3 * points].reshape(strands, -1, 3), diameters.reshape(strands, -1)


def is_lambertian(material: Scene) -> bool:
    return material.get("specular_weight") == 0 and "coat_weight" not in material


def up_for(position: list[float], target: list[float]) -> list[float]:
    """keratin's up direction for a camera or a lamp: +Y, or -Z if it faces along Y."""
    return [0, 0, -1] if position[::2] == target[::2] else [0, 1, 0]


def read_rgba(path: Path) -> np.ndarray:
    with OpenEXR.File(str(path)) as file:
        return np.array(file.channels()["RGBA"].pixels, float)


def read_result(path: Path) -> Result:
    stats = json.loads(path.with_suffix(".json").read_text())
    rgba = read_rgba(path)
    seconds = stats["render_cpu_seconds"] + stats.get("pilot_cpu_seconds", 0)
    return Result(rgba[..., :3], rgba[..., 3], seconds, stats)


def peak_memory_bytes() -> int:
    """Of this program alone. That of getrusage starts at its parent's."""
    return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])


def write_peer_stats(path: Path, seconds: float, samples: int, load_seconds: float) -> None:
    peak = peak_memory_bytes()
    stats = {"render_cpu_seconds": seconds, "samples": samples, "peak_memory_bytes": peak}
    path.write_text(json.dumps(stats | {"load_seconds": load_seconds}))


def samples_to_fill(seconds: float, seconds_a_sample: float) -> int:
    """At least that long. Samplers like a power of two, or three times one."""
    counts = sorted(factor << shift for factor in (2, 3) for shift in range(24))
    return next(count for count in counts if count * seconds_a_sample >= seconds)


def cost_of_noise(first: Result, second: Result) -> float:
    """Variance times CPU seconds. Variance is half the mean squared difference of two seeds."""
    variance = float(np.mean((first.pixels - second.pixels) ** 2)) / 2
    return variance * (first.seconds + second.seconds) / 2


def run_keratin(path: Path, seed: int, *options: str, build: Keratin = THIS_BUILD) -> Result:
    picture = path.with_name(f"{seed}.exr")
    files = ["-o", str(picture), "--stats", str(picture.with_suffix(".json"))]
    command = [str(build.program), "render", str(path), "--quiet", "--seed", str(seed)]
    limit = {"KERATIN_MAX_ISA": build.max_isa} if build.max_isa else {}
    subprocess.run([*command, *files, *options], check=True, env=os.environ | limit)
    return read_result(picture)


def fill_time(build: Keratin, path: Path, seeds: list[int], seconds: float) -> list[Result]:
    """Renders the first seed with ever more samples until it takes `seconds`, and then the rest.

    The pilot does not count toward that time, because more samples do not lengthen it. One trial
    is not enough, since what a render costs to start makes a short one overstate each sample.
    """
    first = run_keratin(path, seeds[0], build=build)
    samples = first.stats["samples"]
    while (took := first.stats["render_cpu_seconds"]) < seconds:
        samples = samples_to_fill(seconds, took / samples)
        first = run_keratin(path, seeds[0], "--samples", str(samples), build=build)
    rest = [run_keratin(path, seed, "--samples", str(samples), build=build) for seed in seeds[1:]]
    return [first, *rest]


def render(
    renderer: str | Keratin, scene: Scene, folder: Path, seeds: list[int], seconds: float = 0
) -> list[Result]:
    """Render once for each seed, with "keratin", another build, or a peer that has a peer_NAME.py.

    With `seconds`, the scene's samples are only a trial, which finds how many fill that time.
    """
    path = folder / "scene.json"
    path.write_text(json.dumps(scene))
    if renderer == "keratin":
        renderer = THIS_BUILD
    if isinstance(renderer, Keratin):
        return fill_time(renderer, path, seeds, seconds)
    peer = [sys.executable, str(HERE / f"peer_{renderer}.py"), str(path), str(seconds)]
    subprocess.run([*peer, *map(str, seeds)], check=True, stdout=subprocess.DEVNULL)
    return [read_result(folder / f"{seed}.exr") for seed in seeds]
