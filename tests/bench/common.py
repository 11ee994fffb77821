"""What the benchmark scripts share: grooms, pictures, and running each renderer."""

import json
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


def read_hair(path: Path) -> tuple[np.ndarray, float]:
    """Positions by strand and point, and the diameter, of a file that make_groom.py wrote."""
    data = path.read_bytes()
    strands, points, _, _, diameter = struct.unpack_from("<IIIIf", data, 4)
    return np.frombuffer(data, "<f4", 3 * points, 128).reshape(strands, -1, 3), diameter


def read_obj(path: Path) -> tuple[list[list[float]], list[list[int]]]:
    """Vertices and faces, of a file that race_scenes.py wrote."""
    rows = [line.split() for line in path.read_text().splitlines()]
    vertices = [[float(x) for x in row[1:]] for row in rows if row[0] == "v"]
    return vertices, [[int(x) - 1 for x in row[1:]] for row in rows if row[0] == "f"]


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


def run_keratin(path: Path, seed: int, *options: str) -> Result:
    picture = path.with_name(f"{seed}.exr")
    files = ["-o", str(picture), "--stats", str(picture.with_suffix(".json"))]
    command = [str(KERATIN), "render", str(path), "--quiet", "--seed", str(seed)]
    subprocess.run([*command, *files, *options], check=True)
    return read_result(picture)


def render(
    renderer: str, scene: Scene, folder: Path, seeds: list[int], seconds: float = 0
) -> list[Result]:
    """Render with "keratin", or with a peer that has a peer_NAME.py, once for each seed.

    With `seconds`, the scene's samples are only a trial, which finds how many fill that time.
    """
    path = folder / "scene.json"
    path.write_text(json.dumps(scene))
    if renderer != "keratin":
        peer = [sys.executable, str(HERE / f"peer_{renderer}.py"), str(path), str(seconds)]
        subprocess.run([*peer, *map(str, seeds)], check=True, stdout=subprocess.DEVNULL)
        return [read_result(folder / f"{seed}.exr") for seed in seeds]
    samples = scene["render"]["samples"]
    if seconds:
        trial = run_keratin(path, 0).stats["render_cpu_seconds"]
        samples = samples_to_fill(seconds, trial / samples)
    return [run_keratin(path, seed, "--samples", str(samples)) for seed in seeds]
