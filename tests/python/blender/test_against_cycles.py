"""Each shot must look as it does in Cycles, which is an independent witness of every unit."""

import numpy as np
import pytest
import stage
from shots import SHOTS

# How far a block's colour may be from Cycles', as a share of it plus the picture's mean.
BLOCK_TOLERANCE = 0.08


def blocks(pixels, size):
    rows, columns = pixels.shape[0] // size, pixels.shape[1] // size
    return (
        pixels[: rows * size, : columns * size].reshape(rows, size, columns, size, -1).mean((1, 3))
    )


@pytest.mark.parametrize("name", SHOTS)
def test_shot_matches_cycles(name, tmp_path, capfd):
    SHOTS[name](tmp_path)
    expected, found = (stage.render(engine, 128).rgba for engine in ("CYCLES", "KERATIN"))
    assert "keratin:" not in "".join(capfd.readouterr())
    assert found.mean((0, 1)) == pytest.approx(expected.mean((0, 1)), rel=0.03)
    # Moving a silhouette by a pixel would change some pixel's alpha by more than a half.
    assert np.abs(found - expected)[..., 3].max() < 0.3
    ours, theirs = blocks(found[..., :3], 10), blocks(expected[..., :3], 10)
    errors = np.abs(ours - theirs) / (theirs + theirs.mean())
    assert errors.max() < BLOCK_TOLERANCE
