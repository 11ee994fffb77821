"""Memory for a million strands, and the gain from a second thread."""

import json
import tempfile
from pathlib import Path

import numpy as np
from common import run_keratin
from make_groom import groom, write_hair
from race_scenes import make_scene

ROUNDS = 3


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        path = folder / "scene.json"
        path.write_text(json.dumps(make_scene("blond_sun", folder)))
        seconds = [
            run_keratin(path, 0, "--samples", "4", "--threads", threads).stats["render_seconds"]
            for threads in "12" * ROUNDS
        ]
        gains = np.divide(seconds[::2], seconds[1::2])
        print("Two threads against one:", ", ".join(f"{gain:.2f}" for gain in gains), flush=True)

        write_hair(str(folder / "head.hair"), groom(1_000_000, 24, 1), 80e-6)
        stats = run_keratin(path, 0, "--samples", "1").stats
        print(
            f"A million strands: {stats['segments'] / 1e6:.0f} million segments, "
            f"{stats['peak_memory_bytes'] / 1e9:.2f} GB, and "
            f"{stats['load_seconds'] + stats['build_seconds']:.0f} s to load and build"
        )


if __name__ == "__main__":
    main()
