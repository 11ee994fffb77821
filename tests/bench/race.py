"""Race keratin against Cycles and Mitsuba to equal noise.

The figure is variance times CPU seconds, so lower is better. Variance is half the mean squared
difference between two seeds' pictures. A ratio counts only where the means agree.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from common import Result, Scene, cost_of_noise, render
from PIL import Image
from race_scenes import HAIR_SCENES, SURFACE_SCENES, make_scene

RACES = [*HAIR_SCENES, *SURFACE_SCENES, "blond_sun:flat"]


def mean_of(results: list[Result]) -> np.ndarray:
    mean: np.ndarray = np.mean([result.pixels for result in results], axis=(0, 1, 2))
    return mean


def print_row(race: str, name: str, results: list[Result], best_peer: float) -> None:
    cost, stats = cost_of_noise(*results), results[0].stats
    cells = [
        race,
        name,
        ", ".join(f"{c:.4f}" for c in mean_of(results)),
        f"{stats['samples']}",
        f"{np.mean([result.seconds for result in results]):.1f}",
        f"{cost:.3g}",
        f"{best_peer / cost:.2f}",
        f"{stats['load_seconds'] + stats.get('build_seconds', 0):.1f}",
        f"{stats['peak_memory_bytes'] / 1e6:.0f}",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)


def save_side_by_side(runs: dict[str, list[Result]], path: Path) -> None:
    row = np.hstack([results[0].pixels for results in runs.values()])
    Image.fromarray(np.uint8(255 * np.clip(row, 0, 1) ** (1 / 2.2))).save(path)


def run(race: str, args: argparse.Namespace, folder: Path) -> dict[str, list[Result]]:
    name, _, shape = race.partition(":")
    scene: Scene = make_scene(name, folder)
    scene["render"]["samples"] = 4 if name in HAIR_SCENES else 16
    if shape:
        scene["objects"]["hair"]["shape"] = shape
    peers = [peer for peer in args.peers if not (shape and peer == "mitsuba")]  # it has no ribbons
    runs = {who: render(who, scene, folder, [1, 2], args.seconds) for who in [*peers, "keratin"]}
    if race == "blond_sun":
        scene["render"]["quality"] = "fast"
        runs["keratin, fast"] = render("keratin", scene, folder, [1, 2], args.seconds)
    return runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", nargs="+", default=RACES, help=f"of {RACES}")
    parser.add_argument("--peers", nargs="*", default=["cycles", "mitsuba"])
    parser.add_argument("--seconds", type=float, default=10, help="the least CPU time of a render")
    parser.add_argument("--pictures", type=Path, help="a folder for each race's, side by side")
    args = parser.parse_args()
    print(
        "| Scene | Renderer | Mean RGB | Samples | CPU s | Variance x time | Sooner | Load s | MB |"
    )
    print("|---" * 9 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for race in args.scenes:
            runs = run(race, args, Path(folder))
            costs = [cost_of_noise(*runs[peer]) for peer in args.peers if peer in runs]
            for name, results in runs.items():
                print_row(race, name, results, min(costs, default=np.nan))
            if args.pictures:
                save_side_by_side(runs, args.pictures / f"{race}.png")


if __name__ == "__main__":
    main()
