"""Reading primvars, and giving those that materials read a place among keratin's attributes."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pxr import UsdGeom

from .reply import Array, Refusal
from .stage import Stage

# The names that exporters give to a first UV set, in order of preference.
UV_NAMES = ("st", "st0", "st_0", "UVMap", "uv", "map1", "surface_uv_coordinate", "skinprimuv")

# The request for a gprim's first UV set, whatever its name.
DEFAULT_UV = ("", 2)

# A mesh's UV sets. Strands have only one, which is at their roots.
MESH_UV_SETS = 4

# A primvar's name, and how many numbers a material reads from it.
Request = tuple[str, int]

# Where a material finds a primvar: ("uv", set), ("color",), ("constant", numbers) or ("missing",).
Source = tuple[Any, ...]


@dataclass
class Primvar:
    values: Array
    """It has a row for each element."""
    interpolation: str

    def padded(self, width: int) -> Array:
        """A single number fills a colour."""
        if self.values.shape[1] == width:
            return self.values
        if self.values.shape[1] == 1:
            return np.repeat(self.values, width, axis=1)
        return np.pad(self.values[:, :width], ((0, 0), (0, max(width - self.values.shape[1], 0))))


def read_primvar(stage: Stage, prim: Any, name: str) -> Primvar | None:
    """A primvar of numbers, which the prim may inherit, with its indices applied."""
    primvar = UsdGeom.PrimvarsAPI(prim).FindPrimvarWithInheritance(name)
    given = stage.read(primvar.GetAttr()) if primvar else None
    if given is None or (values := np.asarray(given)).dtype.kind not in "fiub" or not values.size:
        return None
    values = values.reshape(len(values) if primvar.GetTypeName().isArray else 1, -1)
    if primvar.IsIndexed():
        indices = np.asarray(stage.read(primvar.GetIndicesAttr()) or (), np.int64)
        if not indices.size:
            return None
        if indices.min() < 0 or indices.max() >= len(values):
            raise Refusal(f'an index of the primvar "{name}" is out of range', prim.GetPath())
        values = values[indices]
    finite = np.nan_to_num(values.astype(np.float32), posinf=0, neginf=0)
    return Primvar(finite, "constant" if len(values) == 1 else primvar.GetInterpolation())


def read_builtin(stage: Stage, prim: Any, name: str) -> Primvar | None:
    """Normals or widths, which are a primvar or else an attribute that acts as one."""
    attribute = prim.GetAttribute(name)
    primvar = read_primvar(stage, prim, name)
    if primvar or not (values := stage.array(prim, name, np.float32)).size:
        return primvar
    interpolation = attribute.GetMetadata("interpolation") or "vertex"
    finite = np.nan_to_num(values.reshape(len(values), -1), posinf=0, neginf=0)
    return Primvar(finite, "constant" if len(values) == 1 else interpolation)


def fit(
    stage: Stage, prim: Any, name: str, primvar: Primvar | None, counts: dict[str, int]
) -> Primvar | None:
    """`counts` has the number of elements for each interpolation. Exporters get a primvar's wrong,
    so if its length does not fit, it takes the first that does."""
    if primvar is None or primvar.interpolation == "constant":
        return primvar
    for interpolation in (primvar.interpolation, *counts):
        if counts.get(interpolation) == len(primvar.values):
            return Primvar(primvar.values, interpolation)
    cause = "has the wrong number of values" if counts else "may not vary over a shape or points"
    stage.reply.omit(f'left out "{name}", which {cause}', prim.GetPath())
    return None


def _default_uv_name(prim: Any) -> str:
    primvars = UsdGeom.PrimvarsAPI(prim).GetPrimvarsWithAuthoredValues()
    types = {each.GetPrimvarName(): str(each.GetTypeName()) for each in primvars}
    typed = sorted(name for name, kind in types.items() if kind.startswith("texCoord2"))
    return str(next((name for name in (*UV_NAMES, *typed) if name in types), ""))


@dataclass
class Attributes:
    """The primvars of one gprim that become its UV sets and its colours."""

    stage: Stage
    prim: Any
    counts: dict[str, int]
    """As for `fit`."""
    max_uv_sets: int
    uv_sets: list[Primvar] = field(default_factory=list)
    colors: Primvar | None = None
    _sources: dict[str, Source] = field(default_factory=dict)

    def place(self, request: Request) -> Source:
        """Finds a primvar its place, unless it has one. Numbers and pairs go into the UV sets."""
        name, width = request
        name = name or _default_uv_name(self.prim)
        if name not in self._sources:
            self._sources[name] = self._place_new(name, width) if name else ("missing",)
        if self._sources[name] == ("missing",) and request[0] and width == 2:
            return self.place(DEFAULT_UV)
        return self._sources[name]

    def _place_new(self, name: str, width: int) -> Source:
        primvar = fit(
            self.stage, self.prim, name, read_primvar(self.stage, self.prim, name), self.counts
        )
        if primvar is None:
            return ("missing",)
        if primvar.interpolation == "constant":
            return "constant", tuple(primvar.padded(4)[0].tolist())
        is_for_uvs = width == 2 or (width == 1 and self.max_uv_sets > 1)
        if is_for_uvs and len(self.uv_sets) < self.max_uv_sets:
            self.uv_sets.append(primvar)
            return "uv", len(self.uv_sets) - 1
        if self.colors is None:
            self.colors = primvar
            return ("color",)
        self.stage.reply.omit(
            f'left out the primvar "{name}", since there are too many', self.prim.GetPath()
        )
        return ("missing",)
