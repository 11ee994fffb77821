"""Race keratin against Cycles and Mitsuba to equal noise.

The figure is variance times CPU seconds, so lower is better. Variance is half the mean squared
difference between two seeds' pictures. The column "Sooner" says how many times sooner a renderer
reaches any noise level than the faster peer does. A peer counts only if its mean agrees with
keratin's. The last table repeats that column for each keratin that ran.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from common import THIS_BUILD, Keratin, Result, Scene, cost_of_noise, render
from PIL import Image
from race_scenes import HAIR_SCENES, SURFACE_SCENES, make_scene

RACES = [*HAIR_SCENES, *SURFACE_SCENES, "blond_sun:flat"]

# A peer whose mean differs from keratin's by more than this fraction renders another picture.
MAX_DIFFERENCE = 0.1

COLUMNS = [
    "Scene",
    "Renderer",
    "Mean RGB",
    "Samples",
    "CPU s",
    "Variance x time",
    "Sooner",
    "Load s",
    "MB",
]


def mean_of(results: list[Result]) -> np.ndarray:
    mean: np.ndarray = np.mean([result.pixels for result in results], axis=(0, 1, 2))
    return mean


def faster_peer(runs: dict[str, list[Result]], peers: list[str]) -> tuple[str, float]:
    """Its name, and its variance times CPU seconds."""
    ours = mean_of(runs["keratin"])
    costs = {
        peer: cost_of_noise(*runs[peer])
        for peer in peers
        if peer in runs and np.allclose(mean_of(runs[peer]), ours, rtol=MAX_DIFFERENCE)
    }
    return min(costs.items(), key=lambda item: item[1], default=("none", np.nan))


def print_cells(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_heading(*cells: str) -> None:
    print_cells(*cells)
    print("|---" * len(cells) + "|")


def print_row(race: str, name: str, results: list[Result], best_peer: float) -> None:
    cost, stats = cost_of_noise(*results), results[0].stats
    print_cells(
        race,
        name,
        ", ".join(f"{c:.4f}" for c in mean_of(results)),
        f"{stats['samples']}",
        f"{np.mean([result.seconds for result in results]):.1f}",
        f"{cost:.3g}",
        f"{best_peer / cost:.2f}",
        f"{stats['load_seconds'] + stats.get('build_seconds', 0):.1f}",
        f"{stats['peak_memory_bytes'] / 1e6:.0f}",
    )


def save_side_by_side(runs: dict[str, list[Result]], path: Path) -> None:
    row = np.hstack([results[0].pixels for results in runs.values()])
    Image.fromarray(np.uint8(255 * np.clip(row, 0, 1) ** (1 / 2.2))).save(path)


def builds(args: argparse.Namespace) -> dict[str, Keratin]:
    limited = {f"keratin, {isa}": Keratin(max_isa=isa) for isa in args.max_isas}
    others = {str(program): Keratin(program.resolve()) for program in args.programs}
    return {"keratin": THIS_BUILD} | limited | others


def run(race: str, args: argparse.Namespace, folder: Path) -> dict[str, list[Result]]:
    name, _, shape = race.partition(":")
    scene: Scene = make_scene(name, folder)
    scene["render"]["samples"] = 4 if name in HAIR_SCENES else 16
    if shape:
        scene["objects"]["hair"]["shape"] = shape
    peers = [peer for peer in args.peers if not (shape and peer == "mitsuba")]  # it has no ribbons
    contestants: dict[str, str | Keratin] = {**{peer: peer for peer in peers}, **builds(args)}
    runs = {
        key: render(who, scene, folder, [1, 2], args.seconds) for key, who in contestants.items()
    }
    if race == "blond_sun":
        scene["render"]["quality"] = "fast"
        runs["keratin, fast"] = render("keratin", scene, folder, [1, 2], args.seconds)
    return runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", nargs="+", default=RACES, help=f"of {RACES}")
    parser.add_argument("--peers", nargs="*", default=["cycles", "mitsuba"])
    parser.add_argument("--programs", nargs="+", type=Path, default=[], help="other builds to race")
    parser.add_argument(
        "--max-isas", nargs="+", default=[], help="values of KERATIN_MAX_ISA to race"
    )
    parser.add_argument("--seconds", type=float, default=10, help="the least CPU time of a render")
    parser.add_argument("--pictures", type=Path, help="a folder for each race's, side by side")
    args = parser.parse_args()
    print_heading(*COLUMNS)
    summary = []
    with tempfile.TemporaryDirectory() as folder:
        for race in args.scenes:
            runs = run(race, args, Path(folder))
            peer, cost = faster_peer(runs, args.peers)
            for name, results in runs.items():
                print_row(race, name, results, cost)
            ratios = [f"{cost / cost_of_noise(*runs[name]):.2f}" for name in builds(args)]
            summary.append([race, peer, *ratios])
            if args.pictures:
                save_side_by_side(runs, args.pictures / f"{race}.png")
    print()
    print_heading("Scene", "Faster peer", *builds(args))
    for row in summary:
        print_cells(*row)


if __name__ == "__main__":
    main()
