"""The paths of assets."""

import os
import re
from typing import Any

from pxr import Ar, Sdf


def outer_file(path: str) -> str:
    """The file that holds an asset, which may be in a .usdz package."""
    return str(Ar.SplitPackageRelativePathOuter(path)[0])


def is_url(path: str) -> bool:
    """USD may have made one slash of the two. A Windows drive has only one letter."""
    return bool(re.match(r"[A-Za-z][\w+.-]+:/", path))


def anchor(layer: Any, path: str) -> str:
    """The full path of an asset that a layer names, whether or not it exists."""
    path = path.replace("\\", "/")
    if is_url(path):
        return path
    anchored = str(Sdf.ComputeAssetPathRelativeToLayer(layer, path))
    if os.path.isabs(anchored):
        return anchored
    return str(Sdf.ComputeAssetPathRelativeToLayer(layer, f"./{path}"))
