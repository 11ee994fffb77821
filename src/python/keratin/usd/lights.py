"""Translating UsdLux lights. A light's intensity is its radiance in nits, which `normalize` divides
by its area in scene units."""

import math
from typing import Any

import numpy as np
from pxr import UsdLux

from .._nodes import Value, dot, node, to_texture
from .reply import Array
from .shapes import rectangle, revolve
from .stage import Stage, is_from_blender
from .textures import Textures, asset_of
from .transforms import aim, transform_keys, unit

LIGHTS = (
    "DistantLight",
    "SphereLight",
    "RectLight",
    "DiskLight",
    "CylinderLight",
    "DomeLight",
    "DomeLight_1",
)

# The inputs that keratin lacks, with the values at which they do nothing.
IGNORED = {
    "diffuse": 1,
    "specular": 1,
    "shaping:focus": 0,
    "shadow:enable": True,
    "shadow:distance": -1,
}

# Takes a row vector from a Y-up frame to a Z-up one.
Y_UP_TO_Z_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])

MIN_SIZE = 1e-9


class Light:
    """One copy of a light prim."""

    def __init__(self, stage: Stage, textures: Textures, prim: Any, matrix: Array) -> None:
        self._stage, self._textures, self._prim, self._matrix = stage, textures, prim, matrix
        self._scales = [float(each) for each in np.linalg.norm(matrix[:3, :3], axis=1)]

    def _name(self, name: str) -> str:
        """Files from before USD 21.02 have no "inputs:" before a light's attributes."""
        own, old = self._prim.GetAttribute(f"inputs:{name}"), self._prim.GetAttribute(name)
        return (
            name
            if old and old.HasAuthoredValue() and not (own and own.HasAuthoredValue())
            else f"inputs:{name}"
        )

    def _number(self, name: str, default: float = 0) -> float:
        return self._stage.number(self._prim, self._name(name), default)

    def _is_blenders(self, name: str) -> bool:
        """Whether an input's value is from Blender's exporter, and no other layer has overridden
        it."""
        attribute = self._prim.GetAttribute(self._name(name))
        return is_from_blender(
            attribute if attribute and attribute.HasAuthoredValue() else self._prim
        )

    def _omit(self, what: str) -> None:
        self._stage.reply.omit(f"left out {what} of these lights", self._prim.GetPath())

    def intensity(self) -> float:
        return max(self._number("intensity", 1), 0) * 2 ** min(self._number("exposure"), 64)

    def color(self) -> list[float]:
        """Blender turns the colour temperature on for every light, and then leaves it at its
        default."""
        color = np.nan_to_num(
            np.array(self._stage.get(self._prim, self._name("color"), (1, 1, 1)), float)
        )
        kelvin = self._number("colorTemperature", 6500)
        if self._number("enableColorTemperature") and not (
            self._is_blenders("enableColorTemperature") and kelvin == 6500
        ):
            color *= UsdLux.BlackbodyTemperatureAsRgb(kelvin)
        return [float(channel) for channel in color.clip(0, 1e15)]

    def radiance(self, area: float) -> float:
        """Blender normalises by the area in square metres, whatever the stage's unit."""
        if not self._number("normalize"):
            return self.intensity()
        unit_area = self._stage.meters_per_unit**2 if self._is_blenders("intensity") else 1
        return self.intensity() / (max(area, MIN_SIZE**2) * unit_area)

    def _texture(self) -> dict[str, Any] | None:
        asset = asset_of(self._stage, self._prim.GetAttribute(self._name("texture:file")))
        return self._textures.keys(asset, "auto") if asset else None

    def _distant(self) -> dict[str, Any]:
        """Blender writes the sun's angular radius for its diameter, and a quarter of its
        strength."""
        angle, lux = min(max(self._number("angle"), 0), 180), self.intensity()
        angle = min(2 * angle, 180) if self._is_blenders("angle") else angle
        lux *= 4 if self._is_blenders("intensity") else 1
        if angle > 0 and not self._number("normalize"):
            lux *= math.pi * math.sin(math.radians(angle / 2)) ** 2
        to_light = unit(self._matrix[2, :3]).tolist()
        return {
            "type": "distant",
            "to_light": to_light,
            "angular_diameter": angle,
            "irradiance": lux,
            "visible": False,
        }

    def _cone(self) -> dict[str, Any]:
        """USD's angle is from the axis. Blender's softness is a share of the range of cosines."""
        if not self._prim.HasAPI(UsdLux.ShapingAPI) and not self._prim.GetAttribute(
            "inputs:shaping:cone:angle"
        ):
            return {}
        half = min(max(self._number("shaping:cone:angle", 90), 0.05), 180)
        blend = min(max(self._number("shaping:cone:softness"), 0), 1)
        if self._is_blenders("shaping:cone:softness"):
            cosine = math.cos(math.radians(half))
            blend = max(
                1 - math.degrees(math.acos(min(cosine + (1 - cosine) * blend, 1))) / half, 0
            )
        return {"angle": 2 * half, "blend": blend} if half < 180 or blend else {}

    def _sphere(self) -> dict[str, Any]:
        """A sphere's intensity is its radiance times the area of its outline."""
        radius = max(self._number("radius") * math.prod(self._scales) ** (1 / 3), MIN_SIZE)
        area = 4 * math.pi * radius**2
        candela = self.radiance(area) * area / 4 * self._stage.meters_per_unit**2
        keys: dict[str, Any] = {
            "type": "point",
            "position": self._matrix[3, :3].tolist(),
            "intensity": candela,
        }
        if radius > MIN_SIZE and not self._stage.get(self._prim, "treatAsPoint"):
            keys |= {"type": "sphere", "radius": radius, "visible": False}
        return (
            keys | {"type": "spot", **aim(self._matrix), **cone} if (cone := self._cone()) else keys
        )

    def _flat(self) -> dict[str, Any]:
        is_disk = self._prim.GetTypeName() == "DiskLight"
        sides = [
            self._number(name)
            for name in (("radius", "radius") if is_disk else ("width", "height"))
        ]
        size = [
            max(abs(side * scale), MIN_SIZE)
            for side, scale in zip(sides, self._scales, strict=False)
        ]
        keys = {"type": "disk", "radius": size} if is_disk else {"type": "rect", "size": size}
        if self._cone().get("angle", 180) < 180:
            self._omit("the cone")
        radiance = self.radiance(size[0] * size[1] * (math.pi if is_disk else 1))
        return (
            keys
            | aim(self._matrix)
            | {"up": unit(self._matrix[1, :3]).tolist(), "radiance": radiance, "visible": False}
        )

    def _dome(self) -> dict[str, Any]:
        """USD's map has +Y at its top and +Z in its centre, and keratin's is half a turn from
        that."""
        keys, texture = {"type": "environment"}, self._texture()
        if texture is None:
            return keys | {"radiance": self.intensity(), "color": self.color()}
        if self._stage.get(self._prim, self._name("texture:format")) not in (
            "automatic",
            "latlong",
        ):
            self._omit("the texture's projection")
        pole = self._stage.get(self._prim, "poleAxis", "Y")
        to_scene = np.diag([-1.0, 1, -1]) @ (
            Y_UP_TO_Z_UP if pole == "Z" or (pole == "scene" and self._stage.is_z_up) else np.eye(3)
        )
        to_scene = to_scene @ (self._matrix[:3, :3] / np.array(self._scales)[:, None])
        turn = to_scene @ Y_UP_TO_Z_UP.T if self._stage.is_z_up else to_scene
        color = {"color": [channel * self.intensity() for channel in self.color()]}
        if turn[1, 1] > 1 - 1e-9 and np.linalg.det(turn) > 0:
            return (
                keys
                | color
                | {
                    "radiance": texture,
                    "rotation": math.degrees(math.atan2(turn[2, 0], turn[2, 2])),
                }
            )
        return (
            keys
            | color
            | {"radiance": to_texture(node("image", _turned_uv(turn), wrap_v="clamp", **texture))}
        )

    def _add_emitter(self, name: str, arrays: dict[str, Array], area: float, color: Any) -> None:
        """A light that keratin lacks becomes a black mesh that emits, and that the camera does not
        see."""
        reply = self._stage.reply
        material = {
            "type": "openpbr",
            "base_color": 0,
            "specular_weight": 0,
            "emission_color": color,
        }
        material["emission_luminance"] = self.radiance(area)
        keys = {"type": "mesh", "arrays": reply.attach(name, **arrays), "visible_to_camera": False}
        reply.add(
            "objects",
            name,
            keys
            | {"material": reply.add("materials", name, material)}
            | transform_keys(self._matrix),
        )
        reply.scene.setdefault("lights", {})

    def add(self) -> None:
        kind, name, scales = self._prim.GetTypeName(), str(self._prim.GetPath()), self._scales
        self._warn_of_omissions()
        if kind == "CylinderLight":  # along X, and open at its ends
            radius, length = abs(self._number("radius")), abs(self._number("length"))
            side = np.array([[radius, -length / 2, 1, 0], [radius, length / 2, 1, 0]])
            area = 2 * math.pi * radius * math.sqrt(scales[1] * scales[2]) * length * scales[0]
            self._add_emitter(name, revolve([side], "X"), area, self.color())
        elif kind == "RectLight" and (texture := self._texture()):
            width, height = abs(self._number("width")), abs(self._number("height"))
            area = width * height * scales[0] * scales[1]
            self._add_emitter(
                name, rectangle(-width, height), area, texture | {"scale": self.color()}
            )
        elif kind.startswith("DomeLight"):
            self._stage.reply.add("lights", name, self._dome())
        else:
            keys = {"DistantLight": self._distant, "SphereLight": self._sphere}.get(
                kind, self._flat
            )()
            self._stage.reply.add("lights", name, keys | {"color": self.color()})

    def _warn_of_omissions(self) -> None:
        for name, neutral in IGNORED.items():
            if self._stage.get(self._prim, self._name(name), neutral) != neutral:
                self._omit(f'the input "{name}"')
        if asset_of(self._stage, self._prim.GetAttribute(self._name("shaping:ies:file"))):
            self._omit("the IES profile")
        if (filters := self._prim.GetRelationship("light:filters")) and filters.GetTargets():
            self._omit("the filters")
        for link in ("lightLink", "shadowLink"):
            excludes = self._prim.GetRelationship(f"collection:{link}:excludes")
            if not self._stage.get(self._prim, f"collection:{link}:includeRoot", True) or (
                excludes and excludes.GetTargets()
            ):
                self._omit("the linking")


def _turned_uv(turn: Array) -> Value:
    """Where an environment map has what its turned copy shows at each UV. Both have Y up."""
    uv = node("uv")
    azimuth, elevation = (uv[0] - 0.5) * (2 * math.pi), (uv[1] - 0.5) * math.pi
    level = node("cos", elevation)
    direction = node(
        "combine",
        level * node("sin", azimuth),
        node("sin", elevation),
        -level * node("cos", azimuth),
    )
    x, y, z = (dot(direction, column.tolist()) for column in np.linalg.inv(turn).T)
    height = node("atan2", y, node("sqrt", x * x + z * z))
    return node("combine", node("atan2", x, -z) / (2 * math.pi) + 0.5, height / math.pi + 0.5)
