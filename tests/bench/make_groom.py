#!/usr/bin/env python3
"""Write the benchmark groom: a shoulder-length wavy head of hair at life size, as a .hair file.

Metres, +Y up, the face looks along +Z. The scalp is a sphere of radius 0.09 at the origin.
The same arguments always give the same strands.
"""

import argparse
import struct

import numpy as np

SCALP_RADIUS = 0.09
STRANDS_PER_CLUMP = 100


def unit(v: np.ndarray) -> np.ndarray:
    return v / np.linalg.norm(v, axis=-1, keepdims=True)


def scalp_directions(rng: np.random.RandomState, count: int) -> np.ndarray:
    """Uniform directions above a hairline that is high at the brow and low at the nape."""
    d = unit(rng.normal(size=(count * 4, 3)))
    return d[d[:, 1] > 0.05 + 0.6 * d[:, 2]][:count]


def drape(roots: np.ndarray, length: np.ndarray, points: int) -> np.ndarray:
    """Comb each strand away from the parting and let it fall over the strands rooted below it."""
    clearance = SCALP_RADIUS + 0.002 + 0.016 * (roots[:, 1:2] + 0.6) / 1.6
    side = np.where(roots[:, 0:1] < 0, -1.0, 1.0) * np.maximum(roots[:, 2:3] + 0.4, 0.1)
    comb = np.hstack([side, np.full_like(side, -0.2), np.full_like(side, -0.35)])
    position, heading = roots * SCALP_RADIUS, unit(0.5 * roots + unit(comb))
    strand = [position]
    for i in range(1, points):
        moved = position + heading * length / (points - 1)
        floor = SCALP_RADIUS + (clearance - SCALP_RADIUS) * min(1.0, i / 4)
        moved = unit(moved) * np.maximum(np.linalg.norm(moved, axis=1, keepdims=True), floor)
        heading = unit(unit(moved - position) + [0.0, -0.45, 0.0])
        position = moved
        strand.append(position)
    return np.stack(strand, axis=1)


def groom(strands: int, points: int, seed: int) -> np.ndarray:
    rng = np.random.RandomState(seed)
    guides = scalp_directions(rng, max(1, strands // STRANDS_PER_CLUMP))
    clump = rng.randint(len(guides), size=strands)
    roots = unit(guides[clump] + 0.04 * rng.normal(size=(strands, 3)))
    length = rng.uniform(0.24, 0.32, (len(guides), 1))[clump] * rng.uniform(0.85, 1.0, (strands, 1))
    t = np.linspace(0.0, 1.0, points)[None, :, None]
    loose, guided = drape(roots, length, points), drape(guides[clump], length, points)
    phase = rng.uniform(0, 2.0, (len(guides), 1, 3))[clump] + [0.0, 0.0, 1.6]
    wave = 0.008 * t * np.sin(16.0 * t + phase) * [1.0, 0.2, 1.0]
    frizz = 0.0004 * np.cumsum(rng.normal(size=(strands, points, 3)), axis=1) * t
    return loose + 0.6 * t * (guided - loose) + wave + frizz


def curls(strands: int, points: int, seed: int) -> np.ndarray:
    """Short ringlets that stand off the scalp. Each is a clump that narrows toward its tip."""
    rng = np.random.RandomState(seed)
    guides = scalp_directions(rng, max(1, strands // STRANDS_PER_CLUMP))
    clump = rng.randint(len(guides), size=strands)
    t = np.linspace(0.0, 1.0, points)[None, :, None]

    def by_clump(low: float, high: float) -> np.ndarray:
        return rng.uniform(low, high, (len(guides), 1, 1))[clump]

    root = guides[clump][:, None]
    lean = 0.35 * rng.normal(size=(len(guides), 1, 3))[clump] + [0.0, -0.8, -0.2]
    lean -= np.minimum(np.sum(lean * root, axis=-1, keepdims=True), 0) * root
    along = t * rng.uniform(0.8, 1.0, (strands, 1, 1))
    axis = by_clump(0.06, 0.1) * ((along - 0.4 * along**2) * root + 0.8 * along**2 * lean)
    tangent = unit(np.gradient(axis, axis=1))
    side = unit(np.cross(tangent, np.cross(lean, root)))
    angle = 2 * np.pi * (by_clump(2.5, 4.0) * along + by_clump(0.0, 1.0))
    coil = np.cos(angle) * side + np.sin(angle) * np.cross(tangent, side)
    spread = 0.003 * (1 - 0.6 * t) * rng.normal(size=(strands, 1, 3))
    stray = 0.01 * t**2 * rng.normal(size=(strands, 1, 3)) * (rng.rand(strands, 1, 1) < 0.05)
    coil *= by_clump(0.005, 0.009) * np.tanh(6 * along)
    positions: np.ndarray = SCALP_RADIUS * root + axis + coil + spread + stray
    return positions


def write_hair(path: str, positions: np.ndarray, diameter: float, tip: float = 1) -> None:
    """The strands taper evenly, to `tip` times the diameter of their roots."""
    strands, points, _ = positions.shape
    has_points, has_thickness = 2, 4
    header = struct.pack(
        "<4sIIIIff3f88s",
        b"HAIR",
        strands,
        strands * points,
        has_points | (has_thickness if tip != 1 else 0),
        points - 1,
        diameter,
        0.0,
        1.0,
        1.0,
        1.0,
        b"benchmark groom",
    )
    with open(path, "wb") as out:
        out.write(header + positions.astype("<f4").tobytes())
        if tip != 1:
            out.write(
                np.linspace(diameter, tip * diameter, points, dtype="<f4").tobytes() * strands
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output")
    parser.add_argument("--strands", type=int, default=100_000)
    parser.add_argument("--points", type=int, default=24)
    parser.add_argument("--diameter", type=float, default=80e-6)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    write_hair(args.output, groom(args.strands, args.points, args.seed), args.diameter)


if __name__ == "__main__":
    main()
