"""Transforms, which are arrays in the shape (4, 4) or (copies, 4, 4). As in USD, they multiply row
vectors, so `a @ b` applies a and then b, and the last row is the translation."""

from typing import Any

import numpy as np

from .reply import Array

IDENTITY = np.eye(4)

# A transform that flattens an object leaves it this fraction of its size in that direction.
MIN_THICKNESS = 1e-6


def drawable(matrices: Array) -> Array:
    """Drops the transforms that shrink an object to a line or a point, as animators do to hide it.
    Those that flatten it are given a little thickness, since keratin needs their inverses."""
    linear = matrices[:, :3, :3]
    sizes = np.abs(linear).max(axis=(1, 2))
    volumes = np.einsum("ij,ij->i", linear[:, 0], np.cross(linear[:, 1], linear[:, 2]))
    is_flat = np.abs(volumes) <= sizes**3 * MIN_THICKNESS**2
    if not is_flat.any():
        return matrices
    left, scales, right = np.linalg.svd(linear[is_flat])
    is_kept = ~is_flat
    is_kept[is_flat] = scales[:, 1] > scales[:, 0] * MIN_THICKNESS**2
    result = matrices.copy()
    result[is_flat, :3, :3] = (
        left * np.maximum(scales, scales[:, :1] * MIN_THICKNESS)[:, None] @ right
    )
    return np.asarray(result[is_kept])


def transform_keys(matrix: Array) -> dict[str, Any]:
    if (matrix == IDENTITY).all():
        return {}
    return {"transform": {"matrix": [*matrix.T[:3].ravel().tolist(), 0, 0, 0, 1]}}


def unit(vector: Array) -> Array:
    return np.asarray(vector / np.linalg.norm(vector))


def aim(matrix: Array, distance: float = 1) -> dict[str, Any]:
    """Lights and cameras face along their -Z."""
    position = matrix[3, :3]
    return {
        "position": position.tolist(),
        "target": (position - unit(matrix[2, :3]) * distance).tolist(),
    }
