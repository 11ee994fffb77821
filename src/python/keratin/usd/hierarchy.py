"""Walking a stage's prims: visibility, purposes, transforms, instances and point instancers.

The walk finds where each drawable prim's copies are. A prototype is walked once, however many
instances it has. Children are taken in the order of their names, since exporters do not keep
theirs.
"""

from collections import defaultdict
from typing import Any

import numpy as np
from pxr import Sdf, Usd, UsdGeom, UsdLux, UsdRender, UsdShade

from .lights import LIGHTS
from .materials import Materials, bound_material
from .primvars import read_primvar
from .reply import Array, Refusal
from .shapes import SHAPES
from .stage import Stage
from .transforms import IDENTITY

DRAWABLE = ("Mesh", "BasisCurves", "NurbsCurves", "Points", *SHAPES, *LIGHTS)

# Limits on the nesting of prims, and on the copies of all of them together.
MAX_DEPTH, MAX_COPIES = 256, 1 << 24

# A point instancer's prototypes are often put under an "over", which the default predicate skips.
CHILDREN = Usd.TraverseInstanceProxies(Usd.PrimIsActive & Usd.PrimIsLoaded)


class Group:
    """Drawable prims, with the transforms of their copies."""

    def __init__(self) -> None:
        self._parts: dict[Any, list[Array]] = defaultdict(list)
        self._prototypes: dict[Group, list[Array]] = defaultdict(list)
        self._copies: dict[Any, Array] | None = None
        self.count = 0

    def _grow(self, count: int, prim: Any) -> None:
        self.count += count
        if self.count > MAX_COPIES:
            raise Refusal(f"its instances pass the limit of {MAX_COPIES} copies", prim.GetPath())

    def add(self, prim: Any, matrix: Array) -> None:
        self._grow(1, prim)
        self._parts[prim].append(matrix[None])

    def add_instances(self, prototype: "Group", matrices: Array, prim: Any) -> None:
        self._grow(prototype.count * len(matrices), prim)
        self._prototypes[prototype].append(matrices)

    def copies(self) -> dict[Any, Array]:
        """Expands the instances. Nothing may be added afterwards."""
        if self._copies is None:
            for prototype, runs in self._prototypes.items():
                outer = np.concatenate(runs)[:, None]
                for prim, inner in prototype.copies().items():
                    self._parts[prim].append((inner @ outer).reshape(-1, 4, 4))
            self._copies = {prim: np.concatenate(runs) for prim, runs in self._parts.items()}
        return self._copies


class Walk:
    def __init__(self, stage: Stage, materials: Materials) -> None:
        self._stage, self._materials = stage, materials
        self._purposes = {"default", *stage.keys["purposes"]}
        self._prototypes: dict[Any, Group] = {}
        self._surveyed: set[Any] = set()
        self.cameras: list[Any] = []
        self.settings: list[Any] = []
        self.skipped_a_purpose = False
        self.root = Group()
        self._visit_children(stage.usd.GetPseudoRoot(), IDENTITY, "default", self.root, 0)

    def _visit_children(
        self, prim: Any, matrix: Array, purpose: str, group: Group, depth: int
    ) -> None:
        if depth > MAX_DEPTH:
            raise Refusal(
                f"prims or prototypes form a loop, or are nested over {MAX_DEPTH} deep",
                prim.GetPath(),
            )
        for child in sorted(prim.GetFilteredChildren(CHILDREN), key=Usd.Prim.GetName):
            if child.HasDefiningSpecifier() and child.GetSpecifier() != Sdf.SpecifierClass:
                self._visit(child, matrix, purpose, group, depth + 1)

    def _placed(self, prim: Any, above: Array) -> Array:
        xformable = UsdGeom.Xformable(prim)
        if not xformable:
            return above
        stage = self._stage
        stage.is_animated = stage.is_animated or xformable.TransformMightBeTimeVarying()
        local = np.array(xformable.GetLocalTransformation(stage.time))
        if not np.isfinite(local).all():
            raise Refusal("its transform is infinite or not a number", prim.GetPath())
        return local if xformable.GetResetXformStack() else local @ above

    def _visit(self, prim: Any, above: Array, purpose: str, group: Group, depth: int) -> None:
        stage, kind = self._stage, prim.GetTypeName()
        if prim.IsA(UsdShade.NodeGraph):
            return
        if prim.IsA(UsdRender.Settings):
            self.settings.append(prim)
        if stage.get(prim, "visibility") == "invisible":
            self._find_hidden_cameras(prim)
            return
        matrix = self._placed(prim, above)
        if (own := prim.GetAttribute("purpose")) and own.HasAuthoredValue():
            purpose = own.Get()
        if kind == "Camera":
            self.cameras.append(prim)
        elif purpose not in self._purposes:
            self.skipped_a_purpose = True
        elif kind in DRAWABLE:
            group.add(prim, matrix)
        elif kind == "PointInstancer":
            self._visit_instancer(prim, matrix, purpose, group, depth)
        elif prim.IsA(UsdGeom.Gprim) or prim.HasAPI(UsdLux.LightAPI):
            stage.reply.omit(f"left out the prims of the type {kind}", prim.GetPath())
        if prim.IsInstance():
            group.add_instances(self._instance_prototype(prim, purpose, depth), matrix[None], prim)
        elif kind != "PointInstancer":
            self._visit_children(prim, matrix, purpose, group, depth)

    def _find_hidden_cameras(self, prim: Any) -> None:
        """Artists hide a camera's rig from their viewport, and still render through it."""
        for each in Usd.PrimRange(prim):
            if each.IsA(UsdGeom.Camera):
                self.cameras.append(each)
            self._stage.is_animated |= bool(
                (own := UsdGeom.Xformable(each)) and own.TransformMightBeTimeVarying()
            )

    def _survey_materials(self, root: Any) -> None:
        """Learns which primvars the materials at or under a prim read."""
        for prim in Usd.PrimRange(root, CHILDREN):
            if prim.IsA(UsdGeom.Gprim) or prim.IsA(UsdGeom.Subset):
                self._materials.binding(prim)

    def _instance_prototype(self, prim: Any, purpose: str, depth: int) -> Group:
        """Instances share a prototype if they also pass on the same material and the same
        primvars."""
        material = bound_material(prim)[0]
        binding = material.GetPath() if material else None
        if binding and binding.HasPrefix(prim.GetPath()):  # each instance has a copy of it
            binding = binding.MakeRelativePath(prim.GetPath())
        if (prim.GetPrototype(), binding) not in self._surveyed:
            self._surveyed.add((prim.GetPrototype(), binding))
            self._survey_materials(prim)
        primvars = tuple(
            (name, primvar.values.tobytes())
            for name in sorted(self._materials.primvar_names)
            if (primvar := read_primvar(self._stage, prim, name))
        )
        key = prim.GetPrototype(), purpose, binding, primvars
        if key not in self._prototypes:
            self._prototypes[key] = Group()
            self._visit_children(prim, IDENTITY, purpose, self._prototypes[key], depth)
        return self._prototypes[key]

    def _point_prototype(self, path: Any, purpose: str, depth: int) -> Group:
        """It keeps its own transform, but not those of the prims above it."""
        if depth > MAX_DEPTH:
            raise Refusal(f"prototypes form a loop, or are nested over {MAX_DEPTH} deep", path)
        if (key := (path, purpose)) not in self._prototypes:
            group, prim = Group(), self._stage.usd.GetPrimAtPath(path)
            if prim and prim.IsActive():
                self._visit(prim, IDENTITY, purpose, group, depth + 1)
            elif not prim:
                self._stage.reply.omit("left out the prototypes that do not exist", path)
            self._prototypes[key] = group
        return self._prototypes[key]

    def _visit_instancer(
        self, prim: Any, matrix: Array, purpose: str, group: Group, depth: int
    ) -> None:
        stage, instancer = self._stage, UsdGeom.PointInstancer(prim)
        indices = stage.array(prim, "protoIndices", np.int64)
        stage.is_animated |= any(
            each.ValueMightBeTimeVarying() for each in prim.GetAuthoredAttributes()
        )
        if not len(indices):
            return
        options = UsdGeom.PointInstancer.ExcludeProtoXform, UsdGeom.PointInstancer.IgnoreMask
        matrices = np.asarray(
            instancer.ComputeInstanceTransformsAtTime(stage.time, stage.time, *options)
        )
        if len(matrices) != len(indices):
            raise Refusal(
                "its positions, orientations, scales or prototypes do not match its protoIndices",
                prim.GetPath(),
            )
        if mask := instancer.ComputeMaskAtTime(stage.time):
            indices, matrices = indices[np.array(mask)], matrices[np.array(mask)]
        self._survey_materials(prim)
        if any(
            each.GetInterpolation() != "constant"
            and each.GetPrimvarName() in self._materials.primvar_names
            for each in UsdGeom.PrimvarsAPI(prim).GetPrimvarsWithAuthoredValues()
        ):
            stage.reply.omit(
                "left out the primvars that vary between the instances of", prim.GetPath()
            )
        order = np.argsort(indices, kind="stable")
        used, starts = np.unique(indices[order], return_index=True)
        paths = instancer.GetPrototypesRel().GetForwardedTargets()
        for index, chosen in zip(used, np.split(order, starts[1:]), strict=False):
            group.add_instances(
                self._point_prototype(paths[index], purpose, depth), matrices[chosen] @ matrix, prim
            )
