"""Posing UsdSkel's skinned meshes and blend shapes, in a stage's session layer."""

from typing import Any

from pxr import Usd, UsdSkel

SKELETAL_TYPES = ("SkelRoot", "Skeleton", "SkelAnimation")


def _is_skeletal(prototype: Any) -> bool:
    prims = Usd.PrimRange(prototype, Usd.TraverseInstanceProxies())
    return any(prim.GetTypeName() in SKELETAL_TYPES for prim in prims)


def _expand_skeletal_instances(usd: Any) -> None:
    """An instance cannot be edited, so those that hold a skeleton become plain prims."""
    while prototypes := set(filter(_is_skeletal, usd.GetPrototypes())):
        paths = [prim.GetPath() for prim in usd.Traverse() if prim.GetPrototype() in prototypes]
        if not paths:
            return
        for path in paths:
            usd.GetPrimAtPath(path).SetInstanceable(False)


def bake_skinning(usd: Any, time: Any) -> bool:
    """Returns whether the stage has any. USD bakes only at the times of samples, so all that a
    pose depends on is first held at its value for `time`."""
    _expand_skeletal_instances(usd)
    roots = [prim for prim in usd.Traverse() if prim.GetTypeName() in SKELETAL_TYPES]
    for prim in {prim for root in roots for prim in Usd.PrimRange(root)}:
        for attribute in prim.GetAuthoredAttributes():
            if attribute.GetNumTimeSamples() and (held := attribute.Get(time)) is not None:
                attribute.Set(held)
    return bool(roots) and UsdSkel.BakeSkinning(usd.Traverse())
