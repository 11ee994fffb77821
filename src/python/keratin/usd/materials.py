"""Finding the material that is bound to a prim, and adding it to the scene.

A material's nodes read primvars by name, and keratin's read numbered UV sets and a colour. So a
material is translated once for each way in which the prims that use it have those primvars.
"""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from pxr import Sdf, UsdShade

from .._nodes import Value, node, to_json, value
from .networks import Document, Network, PrimReader
from .paths import anchor
from .patterns import Context, Node, Untranslatable
from .primvars import DEFAULT_UV, Attributes, Request, Source
from .stage import Stage
from .surfaces import key_to_json, material_json, read
from .textures import Textures

DISPLAY_COLOR, DISPLAY_OPACITY = ("displayColor", 3), ("displayOpacity", 1)

# What a translation gives: the material's JSON, and that of its displacement or None.
Translation = tuple[dict[str, Any], Any]


@dataclass(eq=False)
class Binding:
    """A material that keratin can translate."""

    network: Network
    requests: list[Request]
    """The primvars that it reads, with those of its normal first."""
    variants: dict[Any, tuple[str, Any]] = field(default_factory=dict)
    """For the places of those primvars: its name in the scene, and its displacement."""


def bound_material(prim: Any) -> Any:
    """The material and the relationship that binds it. One for previews serves if there is no
    other."""
    bindings = UsdShade.MaterialBindingAPI(prim)
    full = bindings.ComputeBoundMaterial("full")
    return full if full[0] or full[1] else bindings.ComputeBoundMaterial("preview")


class Materials:
    def __init__(self, stage: Stage, textures: Textures) -> None:
        self._stage, self._textures, self._reader = stage, textures, PrimReader(stage)
        self._bindings: dict[Any, Binding | None] = {}
        self._documents: dict[str, Document] = {}
        self._plain: dict[Any, str] = {}
        self.primvar_names = {DISPLAY_COLOR[0], DISPLAY_OPACITY[0]}
        """Those that any material so far reads."""

    def binding(self, prim: Any) -> Binding | None:
        material, relationship = bound_material(prim)
        path = material.GetPath() if material else self._uncomposed_target(prim, relationship)
        if path is not None and path not in self._bindings:
            network = self._reader.network(material) if material else None
            if not network or not network.surfaces:
                network = self._from_document(path) or network
            if not network:
                self._stage.reply.omit(
                    "left out the materials that are bound but do not exist", path
                )
            self._bindings[path] = self._survey(network) if network else None
        return self._bindings.get(path)

    def _uncomposed_target(self, prim: Any, relationship: Any) -> Any:
        """The path of a bound material that is not on the stage, or None."""
        while not relationship and prim:
            own = prim.GetRelationship("material:binding")
            relationship, prim = (own if own and own.GetTargets() else None), prim.GetParent()
        targets = relationship.GetTargets() if relationship else []
        return targets[-1] if targets else None

    def _from_document(self, path: Any) -> Network | None:
        """Looks for a material in the MaterialX files that its prim, or one above that,
        references."""
        for owner in reversed(path.GetPrefixes()):
            prim = self._stage.usd.GetPrimAtPath(owner)
            for spec in prim.GetPrimStack() if prim else ():
                for arc in (
                    *spec.referenceList.GetAddedOrExplicitItems(),
                    *spec.payloadList.GetAddedOrExplicitItems(),
                ):
                    file = (
                        anchor(spec.layer, arc.assetPath)
                        if arc.assetPath.lower().endswith(".mtlx")
                        else ""
                    )
                    if not os.path.isfile(file):
                        continue
                    if file not in self._documents:
                        self._stage.depend_on(file)
                        self._documents[file] = Document(file)
                    name = (
                        arc.primPath.name
                        if owner == path and arc.primPath != Sdf.Path()
                        else path.name
                    )
                    if network := self._documents[file].network(name, str(path)):
                        return network
        return None

    def _translate(
        self, network: Network, find: Callable[[Request], Source], on_strands: bool
    ) -> Translation | None:
        context = Context(
            self._stage, self._textures, network.name, find, "root_uv" if on_strands else "uv"
        )
        for shader in network.surfaces:
            if keys := material_json(surface := Node(context, shader)):
                height = self._displacement(surface, network)
                return keys, None if height.equals(0) else to_json(height, True, -1e15, 1e15)
        return None

    def _displacement(self, surface: Node, network: Network) -> Value:
        for output in network.displacements:
            try:
                if output.shader.category == "UsdPreviewSurface":
                    return read(Node(surface.context, output.shader), "displacement", 0)
                if "vector3" not in output.shader.types:
                    return surface.follow(output)
                what = "vector displacement"
            except Untranslatable as error:
                what = f'the displacement that depends on the node "{error}"'
            self._stage.reply.omit(f"left out {what}, in these materials", network.name)
        return (
            read(surface, "displacement", 0)
            if surface.shader.category == "UsdPreviewSurface"
            else value(0)
        )

    def _survey(self, network: Network) -> Binding | None:
        """Translates a material once, to learn which primvars it reads."""
        requests: dict[Request, Source] = {}
        if self._translate(
            network, lambda request: requests.setdefault(request, ("color",)), False
        ):
            self.primvar_names.update(name for name, _ in requests if name)
            return Binding(network, list(requests))
        if network.surfaces:
            what = f'left out the materials whose shader is "{network.surfaces[0].category}"'
        else:
            what = "left out the materials that have no shader"
        self._stage.reply.omit(what, network.name)
        return None

    def _bind(self, binding: Binding, attributes: Attributes, on_strands: bool) -> tuple[str, Any]:
        sources = {request: attributes.place(request) for request in binding.requests}
        if any(width == 2 and source == ("missing",) for (_, width), source in sources.items()):
            self._stage.reply.omit(
                "these prims have no UVs for their textures", attributes.prim.GetPath()
            )
        key = tuple(sources.values()), on_strands
        if key not in binding.variants:
            translation = self._translate(
                binding.network, lambda request: sources.get(request, ("missing",)), on_strands
            )
            assert translation
            binding.variants[key] = (
                self._stage.reply.add("materials", binding.network.name, translation[0]),
                translation[1],
            )
        return binding.variants[key]

    def _display_material(self, attributes: Attributes, is_hair: bool) -> str:
        """The material of a prim that has none. Prims of one colour share it."""
        color, opacity = attributes.place(DISPLAY_COLOR), attributes.place(DISPLAY_OPACITY)
        if (key := (is_hair, color, opacity)) not in self._plain:
            keys: dict[str, Any] = (
                {"type": "hair"} if is_hair else {"type": "openpbr", "specular_roughness": 0.5}
            )
            for name, source in (
                ("color" if is_hair else "base_color", color),
                ("opacity" if is_hair else "geometry_opacity", opacity),
            ):
                if source[0] == "constant":
                    keys[name] = key_to_json(name, value(source[1]))
                elif source[0] != "missing":
                    whole = (
                        node("vertex_color") if source[0] == "color" else node("uv", set=source[1])
                    )
                    keys[name] = key_to_json(name, whole if name.endswith("color") else whole[0])
            self._plain[key] = self._stage.reply.add(
                "materials", "hair" if is_hair else "surface", keys
            )
        return self._plain[key]

    def _place_uvs(self, bindings: Sequence[Binding | None], attributes: Attributes) -> None:
        """The first UV set gives the tangents, and is there for a scene's own textures too."""
        requests = [request for binding in bindings if binding for request in binding.requests]
        attributes.place(next((request for request in requests if request[1] == 2), DEFAULT_UV))

    def bind_mesh(
        self, bindings: Sequence[Binding | None], attributes: Attributes
    ) -> tuple[list[str], Any]:
        """Returns the scene's name for each material, and the mesh's displacement or None."""
        self._place_uvs(bindings, attributes)
        bound = [
            self._bind(binding, attributes, False)
            if binding
            else (self._display_material(attributes, False), None)
            for binding in bindings
        ]
        heights = [height for _, height in bound]
        if any(height != heights[0] for height in heights):
            self._stage.reply.omit(
                "left out the displacement of meshes whose subsets differ in it",
                attributes.prim.GetPath(),
            )
            return [name for name, _ in bound], None
        return [name for name, _ in bound], heights[0]

    def bind_curves(self, binding: Binding | None, attributes: Attributes) -> str:
        self._place_uvs([binding], attributes)
        return (
            self._bind(binding, attributes, True)[0]
            if binding
            else self._display_material(attributes, True)
        )
