"""Measure what `keratin test` catches, and how often it fails a scene that has not changed.

Tests start with 64 samples, and goldens with 256. Each golden and test has a seed of its own.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from common import KERATIN
from gate_scenes import changed, regressions, scenes, write_maps

# A golden's own luck matters, so each is replaced after this many tests.
TESTS_OF_A_GOLDEN = 5

Result = dict[str, Any]


def run_tests(folder: Path, seed: int, *options: str) -> list[Result]:
    command = [str(KERATIN), "test", str(folder), "--json", "-q", "--seed", str(seed), *options]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    results: list[Result] = json.loads(done.stdout)["tests"]
    for result in results:
        if result["verdict"] == "error":
            sys.exit(result["error"])
    if (done.returncode == 0) != all(r["verdict"] in ("passed", "updated") for r in results):
        sys.exit(f"The status {done.returncode} does not match the verdicts.")
    return results


def make_goldens(folder: Path, seed: int, samples: int) -> None:
    run_tests(folder, 1_000_000 + seed, "--update", "--samples", str(samples))


def severity(result: Result) -> float:
    """The worst square's difference over its limit, so that it fails above 1."""
    worst = result["comparison"]["gate"]["worst"]
    return float(worst["sigmas"] / worst["limit"])


def span(values: list[float], form: str) -> str:
    return " to ".join(dict.fromkeys(format(end, form) for end in (min(values), max(values))))


def measure_regressions(originals: Path, folder: Path, seeds: int, golden_samples: int) -> bool:
    """Whether none passed."""
    rows = regressions()
    for index, row in enumerate(rows):
        keys = changed(scenes()[row.scene], row.changes)
        (folder / f"{index:02}.json").write_text(json.dumps(keys))
    (folder / "golden").mkdir()
    runs = []
    for seed in range(seeds):
        make_goldens(originals, seed, golden_samples)
        for index, row in enumerate(rows):
            shutil.copy(originals / f"golden/{row.scene}.exr", folder / f"golden/{index:02}.exr")
        runs.append(run_tests(folder, seed))
    print("| Scene | Kind | Change | Passed | Inconclusive | Samples | Worst over its limit |")
    print("|---|---|---|---|---|---|---|")
    for row, results in zip(rows, zip(*runs, strict=True), strict=True):
        verdicts = [result["verdict"] for result in results]
        print(
            f"| {row.scene} | {row.kind} | {row.title} | {verdicts.count('passed')} of {seeds} "
            f"| {verdicts.count('inconclusive')} | {span([r['samples'] for r in results], 'd')} "
            f"| {span([severity(r) for r in results], '.2f')} |"
        )
    passed = sum(result["verdict"] == "passed" for results in runs for result in results)
    print(
        f"\n{passed} of {seeds * len(rows)} runs of {len(rows)} regressions passed.\n", flush=True
    )
    return passed == 0


def measure_false_alarms(folder: Path, seeds: int, golden_samples: int) -> bool:
    """Whether at most one run in 1,000 did not pass."""
    by_scene: dict[str, list[Result]] = defaultdict(list)
    for seed in range(seeds):
        if seed % TESTS_OF_A_GOLDEN == 0:
            make_goldens(folder, 1000 + seed, golden_samples)
        for result in run_tests(folder, 1000 + seed):
            by_scene[Path(result["name"]).stem].append(result)
    print("| Scene | Passed | Took more samples | Smallest bias | Worst square over its limit |")
    print("|---|---|---|---|---|")
    for name, results in by_scene.items():
        biases = [result["comparison"]["gate"]["smallest_bias"] for result in results]
        print(
            f"| {name} | {sum(r['verdict'] == 'passed' for r in results)} of {seeds} "
            f"| {sum(r['samples'] > 64 for r in results)} | {span(biases, '.1%')} "
            f"| {np.max([severity(r) for r in results]):.2f} |"
        )
    verdicts = [result["verdict"] for results in by_scene.values() for result in results]
    alarms = len(verdicts) - verdicts.count("passed")
    print(f"\n{alarms} of {len(verdicts)} runs of unchanged scenes did not pass.")
    return alarms <= max(len(verdicts) // 1000, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--regression-seeds", type=int, default=3, help="for each regression")
    parser.add_argument("--seeds", type=int, default=100, help="for each unchanged scene")
    parser.add_argument("--golden-samples", type=int, default=256)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        originals, regressed = Path(name, "originals"), Path(name, "regressed")
        for folder in originals, regressed:
            folder.mkdir()
            write_maps(folder)
        for title, keys in scenes().items():
            (originals / f"{title}.json").write_text(json.dumps(keys))
        is_good = args.regression_seeds == 0 or measure_regressions(
            originals, regressed, args.regression_seeds, args.golden_samples
        )
        is_good &= args.seeds == 0 or measure_false_alarms(
            originals, args.seeds, args.golden_samples
        )
    sys.exit(not is_good)


if __name__ == "__main__":
    main()
