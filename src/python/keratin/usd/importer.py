"""The steps of an import, and the objects that drawable prims become."""

import sys
from typing import Any, BinaryIO

import numpy as np
from pxr import Tf, UsdLux

from .camera import add_camera
from .composition import describe
from .curves import curves_keys
from .hierarchy import MAX_COPIES, MAX_DEPTH, Walk
from .lights import LIGHTS, Light
from .materials import Materials
from .meshes import Surface, choose_levels, mesh_area, mesh_keys
from .primvars import Attributes, fit, read_builtin
from .reply import Array, Refusal, Reply
from .shapes import shape_arrays
from .stage import Stage
from .textures import Textures
from .transforms import IDENTITY, drawable, transform_keys

# The most lights that instances may make.
MAX_LIGHTS = 100_000


class Importer:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._reply = stage, stage.reply
        self._textures = Textures(stage)
        self._materials = Materials(stage, self._textures)
        self._surfaces: list[Surface] = []
        self._boxes: list[Array] = []

    def _whole_material(self, prim: Any) -> str:
        """The material of a shape, which has only constant primvars."""
        attributes = Attributes(self._stage, prim, {}, max_uv_sets=0)
        return self._materials.bind_mesh([self._materials.binding(prim)], attributes)[0][0]

    def _spheres_of_points(self, prim: Any, matrices: Array) -> Array:
        """The transforms that turn a sphere of diameter 1 into each point."""
        points = self._stage.array(prim, "points", np.float64).reshape(-1, 3)
        if len(points) * len(matrices) > MAX_COPIES:
            raise Refusal(f"its points pass the limit of {MAX_COPIES} copies", prim.GetPath())
        widths = fit(
            self._stage,
            prim,
            "widths",
            read_builtin(self._stage, prim, "widths"),
            {"vertex": len(points)},
        )
        spheres = np.repeat(IDENTITY[None], len(points), axis=0)
        spheres[:, :3] *= widths.values[:, :1, None] if widths else 1
        spheres[:, 3, :3] = points
        return np.asarray(spheres @ matrices[:, None]).reshape(-1, 4, 4)

    def _geometry(self, prim: Any) -> tuple[dict[str, Any], Array] | None:
        """The keys of a prim's object, and points that bound it. None if it is empty."""
        stage, kind = self._stage, prim.GetTypeName()
        if kind == "Mesh":
            return mesh_keys(stage, prim, self._materials, self._surfaces)
        if kind.endswith("Curves"):
            return curves_keys(stage, prim, self._materials)
        if kind in ("Sphere", "Points"):
            radius = abs(stage.number(prim, "radius", 1)) if kind == "Sphere" else 0.5
            keys = {"type": "sphere", "radius": radius, "material": self._whole_material(prim)}
            return (keys, np.outer([-1, 1], [radius] * 3)) if radius else None
        arrays = shape_arrays(stage, prim)
        keys = {
            "type": "mesh",
            "arrays": self._reply.attach(prim.GetPath(), **arrays),
            "material": self._whole_material(prim),
        }
        return keys, arrays["positions"]

    def _add_object(self, prim: Any, matrices: Array) -> None:
        """A prim that has several copies is a hidden source, and one instance that places them
        all."""
        name = str(prim.GetPath())
        if not len(matrices) or not (found := self._geometry(prim)):
            return
        keys, points = found
        if prim.HasAPI(UsdLux.LightAPI):
            self._light_mesh(prim, keys, points, matrices[0])
        if len(matrices) == 1:
            keys |= transform_keys(matrices[0])
            self._reply.add("objects", name, keys)
        else:
            keys["visible"] = False
            source = self._reply.add("objects", f"{name}:source", keys)
            copies = self._reply.attach(
                name, transforms=self._reply.write(matrices[:, :, :3], np.float64)
            )
            self._reply.add(
                "objects", name, {"type": "instance", "source": source, "arrays": copies}
            )
        sample = points[:: len(points) // 1000 + 1]  # the bounds need only be rough
        center, radii = (sample.min(0) + sample.max(0)) / 2, np.ptp(sample, axis=0) / 2
        centers, reach = (
            center @ matrices[:, :3, :3] + matrices[:, 3, :3],
            radii @ np.abs(matrices[:, :3, :3]),
        )
        self._boxes += [(centers - reach).min(0), (centers + reach).max(0)]

    def _light_mesh(self, prim: Any, keys: dict[str, Any], points: Array, matrix: Array) -> None:
        """Makes a prim that has MeshLightAPI emit its light's colour, in place of its material."""
        light, area = Light(self._stage, self._textures, prim, matrix), 1.0
        if prim.GetTypeName() == "Mesh":
            area = mesh_area(self._stage, prim, points @ matrix[:3, :3])
        material = {
            "type": "openpbr",
            "base_color": 0,
            "specular_weight": 0,
            "emission_color": light.color(),
        }
        material["emission_luminance"] = light.radiance(area)
        keys["material"] = self._reply.add("materials", str(prim.GetPath()), material)
        self._reply.scene.setdefault("lights", {})

    def _add(self, prim: Any, matrices: Array) -> None:
        if prim.GetTypeName() not in LIGHTS:
            is_points = prim.GetTypeName() == "Points"
            self._add_object(
                prim, drawable(self._spheres_of_points(prim, matrices) if is_points else matrices)
            )
        elif len(matrices) + len(self._reply.scene.get("lights", ())) > MAX_LIGHTS:
            raise Refusal(f"its copies pass the limit of {MAX_LIGHTS} lights", prim.GetPath())
        else:
            for matrix in drawable(matrices):
                Light(self._stage, self._textures, prim, matrix).add()

    def run(self) -> None:
        stage, scene = self._stage, self._reply.scene
        scene |= {
            "meters_per_unit": stage.meters_per_unit,
            "up_axis": "z" if stage.is_z_up else "y",
        }
        walk = Walk(stage, self._materials)
        for prim, matrices in walk.root.copies().items():
            try:
                self._add(prim, matrices)
            except MALFORMED as error:
                raise Refusal(
                    f"its values are not as USD's schema has them ({describe(error)})",
                    prim.GetPath(),
                ) from None
        if "objects" not in scene:
            hint = " (import.purposes can add proxies and guides)" if walk.skipped_a_purpose else ""
            self._reply.omit(
                f"there is nothing to draw{hint} in", stage.usd.GetRootLayer().GetDisplayName()
            )
        choose_levels(self._surfaces, stage.keys.get("subdivision"))
        corners = np.nan_to_num(self._boxes or [np.zeros(3)], posinf=0, neginf=0)
        bounds = np.array([corners.min(0), corners.max(0)])
        add_camera(stage, walk.cameras, walk.settings, bounds)
        self._reply.finish(
            files=stage.files(),
            is_animated=stage.is_animated,
            bounds=self._reply.write(bounds, np.float64),
        )


# What a value of the wrong type or shape leads to. A file can give any attribute any type.
MALFORMED = (Tf.ErrorException, TypeError, ValueError, IndexError, ArithmeticError)


def run(path: str, keys: dict[str, Any], output: BinaryIO) -> None:
    sys.setrecursionlimit(16 * MAX_DEPTH)
    np.seterr(all="ignore")
    reply = Reply(output)
    try:
        Importer(Stage(path, keys, reply)).run()
    except Refusal as refusal:
        reply.refuse(refusal)
    except MALFORMED as error:
        reply.refuse(
            Refusal(f"it is damaged, or has a value of the wrong type ({describe(error)})")
        )
