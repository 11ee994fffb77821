"""Shading networks, in one form whether they are UsdShade prims or a MaterialX document.

usd-core cannot compose a .mtlx file that a stage references, so that is read here.
"""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from xml.etree import ElementTree

from pxr import Sdf, UsdShade

from .reply import Refusal
from .stage import Stage, is_from_blender
from .textures import Asset, asset_of

# A shader's ID is its category and then its types, as in ND_multiply_color3FA.
_TYPE = (
    "float|color|vector|integer|int|boolean|normal|point|string|surfaceshader|displacementshader"
)
_SHADER_ID = re.compile(rf"(?:ND_)?(.*?)((?:_(?:{_TYPE})[234]?(?:FA|I|B)?)*)(?:_\d+)?")

MAX_DOCUMENT_BYTES = 64 << 20

# The most connections that pass a value on unchanged, one after another.
MAX_INTERFACE_DEPTH = 256


@dataclass(eq=False)
class Shader:
    """One node of a network."""

    name: str
    category: str
    types: list[str]
    """Such as "color3". A conversion has that of its input, and then that of its output."""
    input: Callable[[str], Any]
    """Gives a Connection, an Asset, a constant, or None if the input has no value."""
    is_from_blender: bool = False

    @property
    def width(self) -> int:
        """The numbers in its output."""
        kind = self.types[-1] if self.types else "float"
        digit = re.search("[234]", kind)
        return (
            int(digit[0]) if digit else 3 if kind.startswith(("vector", "normal", "point")) else 1
        )


@dataclass(frozen=True)
class Connection:
    shader: Shader
    output: str


@dataclass(eq=False)
class Network:
    """A material."""

    name: str
    surfaces: list[Shader]
    """Its alternatives, in order of preference."""
    displacements: list[Connection] = field(default_factory=list)


class PrimReader:
    """Reads UsdShade networks."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._shaders: dict[Any, Shader] = {}

    def _shader(self, prim: Any) -> Shader:
        if prim.GetPath() not in self._shaders:
            identifier = self._stage.get(prim, "info:id", "") or self._stage.get(
                prim, "info:mdl:sourceAsset:subIdentifier", ""
            )
            parts = _SHADER_ID.fullmatch(str(identifier).replace("\n", " "))
            assert parts
            shader = UsdShade.Shader(prim)
            self._shaders[prim.GetPath()] = Shader(
                str(prim.GetPath()),
                parts[1],
                parts[2].split("_")[1:],
                lambda name: self._value(shader.GetInput(name)),
                is_from_blender(prim),
            )
        return self._shaders[prim.GetPath()]

    def _value(self, port: Any) -> Any:
        attributes = port.GetValueProducingAttributes() if port else []
        if not attributes:
            return None
        attribute = attributes[0]
        if attribute.GetNamespace().startswith("outputs"):
            return Connection(self._shader(attribute.GetPrim()), attribute.GetBaseName())
        if attribute.GetTypeName() == Sdf.ValueTypeNames.Asset:
            return asset_of(self._stage, attribute)
        return self._stage.read(attribute)

    def network(self, material: Any) -> Network:
        """MaterialX says more than a preview surface can, so it comes first. Other renderers'
        shaders come last, only so that a warning can name them."""
        names = [
            "mtlx:surface",
            "surface",
            *(each.GetBaseName() for each in material.GetSurfaceOutputs()),
        ]
        surfaces = [self._value(material.GetOutput(name)) for name in dict.fromkeys(names)]
        displacements = [
            self._value(material.GetOutput(name)) for name in ("mtlx:displacement", "displacement")
        ]
        if any(self._value(output) for output in material.GetVolumeOutputs()):
            self._stage.reply.omit(
                "left out the volume shaders of these materials", material.GetPath()
            )
        return Network(
            str(material.GetPath()),
            [each.shader for each in surfaces if isinstance(each, Connection)],
            [each for each in displacements if isinstance(each, Connection)],
        )


class Document:
    """Reads the networks of a MaterialX file."""

    def __init__(self, path: str) -> None:
        self._path = path
        if os.path.getsize(path) > MAX_DOCUMENT_BYTES:
            raise Refusal(f"{path} passes the limit of {MAX_DOCUMENT_BYTES >> 20} MiB")
        try:
            self._root = ElementTree.parse(path).getroot()
        except ElementTree.ParseError as error:
            raise Refusal(f"cannot read {path}: {error}") from None
        self._parents = {child: parent for parent in self._root.iter() for child in parent}
        self._children = {
            (parent, child.get("name")): child for child, parent in self._parents.items()
        }
        self._shaders: dict[Any, Shader] = {}

    def _inherited(self, element: Any, attribute: str) -> str:
        while element is not None and attribute not in element.attrib:
            element = self._parents.get(element)
        return "" if element is None else str(element.get(attribute))

    def _shader(self, element: Any) -> Shader:
        if element not in self._shaders:
            first = next(
                (port.get("type", "") for port in element if port.get("name") in ("in", "in1")), ""
            )
            own = element.get("type", "")
            self._shaders[element] = Shader(
                f"{os.path.basename(self._path)}: {element.get('name')}",
                element.tag,
                [first, own]
                if element.tag == "convert"
                else [first if element.tag in ("dotproduct", "magnitude", "distance") else own],
                lambda name: self._value(self._children.get((element, name))),
            )
        return self._shaders[element]

    def _value(self, port: Any) -> Any:
        for _ in range(MAX_INTERFACE_DEPTH):
            if port is None:
                return None
            owner = self._parents[port]
            graph = (
                owner
                if owner.tag == "nodegraph" and port.tag == "output"
                else self._parents.get(owner)
            )
            if port.get("nodename"):
                node = self._children.get((graph, port.get("nodename")))
                return (
                    None
                    if node is None
                    else Connection(self._shader(node), port.get("output", "out"))
                )
            if port.get("nodegraph"):
                outputs = self._children.get((self._root, port.get("nodegraph")), ())
                port = next(
                    (
                        o
                        for o in outputs
                        if o.tag == "output" and port.get("output") in (None, o.get("name"))
                    ),
                    None,
                )
            elif port.get("interfacename"):
                port = self._children.get((graph, port.get("interfacename")))
            else:
                return self._constant(port)
        raise Refusal(f"the connections of {self._path} form a loop")

    def _constant(self, port: Any) -> Any:
        kind, text = port.get("type"), port.get("value")
        if not text or kind == "string":
            return text or None
        if kind == "filename":
            written = (self._inherited(port, "fileprefix") + text).replace("\\", "/")
            is_color = self._parents[port].get("type", "").startswith("color")
            space = self._inherited(port, "colorspace") if is_color else ""
            return Asset(
                os.path.normpath(os.path.join(os.path.dirname(self._path), written)), space
            )
        numbers = (
            [float(text == "true")]
            if kind == "boolean"
            else [float(each) for each in text.replace(",", " ").split()]
        )
        return numbers[0] if len(numbers) == 1 else numbers

    def network(self, name: str, path: str) -> Network | None:
        material = self._children.get((self._root, name))
        if material is None or material.tag != "surfacematerial":
            return None
        surface, displacement = (
            self._value(self._children.get((material, port)))
            for port in ("surfaceshader", "displacementshader")
        )
        return Network(
            path,
            [surface.shader] if isinstance(surface, Connection) else [],
            [displacement] if isinstance(displacement, Connection) else [],
        )
