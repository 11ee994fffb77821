"""Reading a stage's values at one time, and listing its files."""

import os
from typing import Any

import numpy as np
from pxr import Usd, UsdGeom

from .composition import compose
from .paths import is_url, outer_file
from .reply import Array, Refusal, Reply
from .skinning import bake_skinning

# The largest magnitude of a number in a scene.
LARGEST = 1e15


def is_from_blender(owner: Any) -> bool:
    """Whether Blender's exporter wrote an attribute's value, or any part of a prim."""
    specs = owner.GetPrimStack() if isinstance(owner, Usd.Prim) else owner.GetPropertyStack()[:1]
    return any(spec.layer.documentation.startswith("Blender") for spec in specs)


class Stage:
    """A composed stage at one time, and the reply that is being made from it."""

    def __init__(self, path: str, keys: dict[str, Any], reply: Reply) -> None:
        self.keys, self.reply = keys, reply
        self._folder = os.path.dirname(os.path.abspath(path))
        self._files: dict[str, None] = {}
        self.usd = compose(os.path.abspath(path), keys.get("variants", {}), reply, self.depend_on)
        start = self.usd.GetStartTimeCode() if self.usd.HasAuthoredTimeCodeRange() else None
        frame = keys.get("frame", start)
        self.time = Usd.TimeCode.EarliestTime() if frame is None else Usd.TimeCode(frame)
        self.meters_per_unit = float(UsdGeom.GetStageMetersPerUnit(self.usd))
        up_axis = UsdGeom.GetStageUpAxis(self.usd)
        self.is_z_up = bool(up_axis == "Z")
        if up_axis not in ("Y", "Z"):
            reply.omit("USD has only the up axes Y and Z, so Y is used in place of", up_axis)
        self.is_animated = bake_skinning(self.usd, self.time)

    def read(self, attribute: Any) -> Any:
        """An attribute's value, or None."""
        if not attribute:
            return None
        self.is_animated = self.is_animated or attribute.ValueMightBeTimeVarying()
        return attribute.Get(self.time)

    def get(self, prim: Any, name: str, default: Any = None) -> Any:
        found = self.read(prim.GetAttribute(name))
        return default if found is None else found

    def number(self, prim: Any, name: str, default: float) -> float:
        found = self.get(prim, name, default)
        if not isinstance(found, int | float) or not abs(found) < float("inf"):
            raise Refusal(f"{name} is {found}, which is not a finite number", prim.GetPath())
        return min(max(float(found), -LARGEST), LARGEST)

    def array(self, prim: Any, name: str, dtype: type) -> Array:
        """An array, which is empty if it has no value."""
        return np.asarray(self.get(prim, name, ()), dtype)

    def relative(self, path: str) -> str:
        """A file's name relative to the root layer, unless it is outside that one's folder."""
        return path.removeprefix(os.path.join(self._folder, ""))

    def depend_on(self, path: str) -> None:
        """Lists a file, even a missing one, whose change could change the scene."""
        if not is_url(path):
            self._files[self.relative(outer_file(path))] = None

    def files(self) -> list[str]:
        for layer in self.usd.GetUsedLayers():
            if layer.realPath:
                self.depend_on(layer.realPath)
        return sorted(self._files)
