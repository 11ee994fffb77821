"""Opening and composing a stage, reading its values at one time, and finding its files."""

import os
import re
from typing import Any

import numpy as np
from pxr import Ar, Sdf, Tf, Usd, UsdGeom

from .reply import Array, Refusal, Reply
from .skinning import bake_skinning

# Layers in these formats need plugins that usd-core lacks.
FOREIGN_LAYERS = (".mtlx", ".abc")

# Selecting a variant can bring in further variant sets, up to this many deep.
MAX_VARIANT_DEPTH = 16

# The largest magnitude of a number in a scene.
LARGEST = 1e15


def describe(error: Exception) -> str:
    """USD's own words for a failure, without the places in its source."""
    remarks = [getattr(each, "commentary", str(each)) for each in error.args]
    return " ".join(remarks[0].split())[:300] if remarks else type(error).__name__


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


class Stage:
    """A composed stage at one time, and the reply that is being made from it."""

    def __init__(self, path: str, keys: dict[str, Any], reply: Reply) -> None:
        self.keys, self.reply = keys, reply
        self._folder = os.path.dirname(os.path.abspath(path))
        self._files: dict[str, None] = {}
        try:
            self.usd = Usd.Stage.Open(os.path.abspath(path))
        except Tf.ErrorException as error:
            raise Refusal(f"cannot read it as USD: {describe(error)}") from None
        self.usd.SetEditTarget(self.usd.GetSessionLayer())
        self._select_variants(keys.get("variants", {}))
        self._check_composition()
        start = self.usd.GetStartTimeCode() if self.usd.HasAuthoredTimeCodeRange() else None
        frame = keys.get("frame", start)
        self.time = Usd.TimeCode.EarliestTime() if frame is None else Usd.TimeCode(frame)
        self.is_from_blender = self.usd.GetRootLayer().documentation.startswith("Blender")
        self.meters_per_unit = float(UsdGeom.GetStageMetersPerUnit(self.usd))
        up_axis = UsdGeom.GetStageUpAxis(self.usd)
        self.is_z_up = bool(up_axis == "Z")
        if up_axis not in ("Y", "Z"):
            reply.omit("USD has only the up axes Y and Z, so Y is used in place of", up_axis)
        self.is_animated = bake_skinning(self.usd, self.time)

    def _select_variants(self, choices: dict[str, str]) -> None:
        """A key is a set's name, or a prim's path, a colon and that name."""
        unused: dict[str, set[str]] = {key: set() for key in choices}
        for _ in range(MAX_VARIANT_DEPTH if choices else 0):
            edits = []
            for prim in self.usd.Traverse():
                for name in prim.GetVariantSets().GetNames() if prim.HasVariantSets() else ():
                    own, variants = f"{prim.GetPath()}:{name}", prim.GetVariantSet(name)
                    key = own if own in choices else name
                    if key in unused:
                        unused[key].update(variants.GetVariantNames())
                    if key in choices and variants.HasAuthoredVariant(choices[key]):
                        unused.pop(key, None)
                        if variants.GetVariantSelection() != choices[key]:
                            edits.append((prim.GetPath(), name, choices[key]))
            with Sdf.ChangeBlock():
                for path, name, choice in edits:
                    Sdf.CreatePrimInLayer(self.usd.GetSessionLayer(), path).variantSelections[
                        name
                    ] = choice
            if not edits:
                break
        for key, names in unused.items():
            if not names:
                raise Refusal(f'no prim has the variant set "{key}"')
            listed = ", ".join(sorted(names))
            raise Refusal(
                f'the variant set "{key}" has no variant "{choices[key]}"; it has {listed}'
            )

    def _check_composition(self) -> None:
        """A layer that is missing is left out, as in any USD viewer. One that is damaged is
        refused."""
        for error in self.usd.GetCompositionErrors():
            text = " ".join(str(error).split())
            paths = re.findall(r"@(.+?)@", text)
            layer = Sdf.Layer.Find(paths[1]) if text.startswith("Could not") and paths[1:] else None
            if not layer:
                self.reply.omit("left out what USD cannot compose", text[:200])
                continue
            path = anchor(layer, paths[0])
            self.depend_on(path)
            if is_url(path):
                self.reply.omit("left out the layers that are at network addresses", path)
            elif not Ar.GetResolver().Resolve(path):
                self.reply.omit("left out the layers that are missing", paths[0])
            elif not path.lower().endswith(FOREIGN_LAYERS):
                raise Refusal(
                    f'cannot read its layer "{self.relative(path)}", which may be damaged'
                )
            elif path.lower().endswith(".abc"):
                self.reply.omit(
                    "left out the Alembic layers, which a scene can name as files", paths[0]
                )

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
