"""Following the links of a shader's node tree, through groups, reroutes and muted nodes."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from .._nodes import Value, dot, value
from .attributes import Attributes, TooManyAttributes
from .images import ImageFiles
from .omissions import Omissions

# The luminance of linear Rec.709, by which Blender turns a colour into a number.
LUMINANCE = (0.2126, 0.7152, 0.0722)

# The function that translates each type of node that gives a number, a colour or a vector.
TRANSLATORS: dict[str, Callable[["Node"], Any]] = {}


class Untranslatable(Exception):
    """A translator raises this for a setting or an output that keratin has no counterpart of. The
    message names that, in words that follow "its"."""


def translates(*types: str) -> Callable[[Any], Any]:
    """Registers a translator for these values of a Blender node's `type`."""

    def register(translator: Callable[["Node"], Any]) -> Any:
        TRANSLATORS.update(dict.fromkeys(types, translator))
        return translator

    return register


@dataclass
class Shader:
    """One material, light or world, while it is being translated."""

    owner: str  # for messages, such as 'material "Skin"'
    omissions: Omissions
    images: ImageFiles
    attributes: Attributes | None = None  # of the geometry that a material is on
    direction: Value | None = None  # for a world, the direction in which it is seen
    uv_offset: tuple[float, float] = (0, 0)  # is added to the UVs, to find the slope of a bump map
    results: dict[Any, Value] = field(default_factory=dict)

    def shifted(self, uv_offset: tuple[float, float]) -> "Shader":
        return replace(self, uv_offset=uv_offset, results={})


def _socket(sockets: Any, identifier: str) -> Any:
    """A socket's name changes between Blender's releases, but its identifier does not."""
    return next((socket for socket in sockets if socket.identifier == identifier), None)


def _convert(result: Value, source: str, target: str) -> Value:
    """Blender's implicit conversion between two types of socket."""
    if target in ("RGBA", "VECTOR") or source not in ("RGBA", "VECTOR"):
        return result
    return dot(result, LUMINANCE if source == "RGBA" else (1 / 3,) * 3)


@dataclass
class Node:
    """A Blender node, as it is reached through one of its outputs."""

    shader: Shader
    blender: Any
    output: Any = None
    groups: tuple[Any, ...] = ()  # the group nodes that it is inside, outermost first

    def has(self, identifier: str) -> bool:
        return _socket(self.blender.inputs, identifier) is not None

    def _follow(self, socket: Any) -> tuple["Node | None", Any, list[str]]:
        """Finds the node that feeds an input, or else the last socket on the way, whose own value
        then applies. It also lists the sockets' types from there to the input."""
        groups, types = self.groups, []
        while True:
            types.append(socket.type)
            links = [link for link in socket.links if link.is_valid and not link.is_muted]
            if not links:
                return None, socket, types[::-1]
            source, output = links[0].from_node, links[0].from_socket
            if source.mute or source.type == "REROUTE":
                through = (k.from_socket for k in source.internal_links if k.to_socket == output)
                following = source.inputs[0] if source.type == "REROUTE" else next(through, None)
            elif source.type == "GROUP":
                inside = source.node_tree.nodes if source.node_tree else ()
                ends = (n for n in inside if n.type == "GROUP_OUTPUT" and n.is_active_output)
                following = next((_socket(end.inputs, output.identifier) for end in ends), None)
                groups += (source,)
            elif source.type == "GROUP_INPUT" and groups:
                following, groups = _socket(groups[-1].inputs, output.identifier), groups[:-1]
            else:
                return (
                    Node(self.shader, source, output, groups),
                    socket,
                    [output.type, *types[::-1]],
                )
            if following is None:
                return None, socket, types[::-1]
            socket = following

    def source(self, identifier: str) -> "Node | None":
        """The node that feeds an input, or None if it is not linked."""
        socket = _socket(self.blender.inputs, identifier)
        return self._follow(socket)[0] if socket else None

    def __getitem__(self, identifier: str) -> Value:
        """The value of an input. It is 0 for an input that this release of Blender lacks."""
        socket = _socket(self.blender.inputs, identifier)
        if socket is None:
            return value(0)
        source, last, types = self._follow(socket)
        result = source.evaluate() if source else value(getattr(last, "default_value", 0))
        for before, after in zip(types, types[1:], strict=False):
            result = _convert(result, before, after)
        return result

    def constant(self, identifier: str) -> float:
        """The value of an input that cannot vary in keratin."""
        result = self[identifier]
        if not result.is_constant:
            name = _socket(self.blender.inputs, identifier).name
            self.warn(f"has an input {name} that varies; {result.lanes[0]:.3g} is used all over")
        return float(result.lanes[0])

    def warn(self, message: str) -> None:
        """`message` follows the node's name."""
        place = "".join(f' in the group "{group.node_tree.name}"' for group in self.groups[-1:])
        name, kind = self.blender.label or self.blender.name, self.blender.bl_label
        title = f'"{name}"' + ("" if name.startswith(kind) else f" ({kind})")
        self.shader.omissions.add(self.shader.owner, f"the node {title}{place} {message}")

    def evaluate(self) -> Value:
        """The value of the output."""
        key = tuple(each.as_pointer() for each in (self.output, *self.groups))
        if key not in self.shader.results:
            self.shader.results[key] = self._translate()
        return self.shader.results[key]

    def _translate(self) -> Value:
        problem = "is not translated"
        try:
            if self.blender.type in TRANSLATORS:
                return value(TRANSLATORS[self.blender.type](self))
        except Untranslatable as error:
            problem = f"is not translated, because of its {error}"
        except TooManyAttributes:
            problem = "is not translated, because other attributes fill the object's three channels"
        stand_in, description = self._stand_in()
        self.warn(f"{problem}; {description} is used in its place")
        return stand_in

    def _stand_in(self) -> tuple[Value, str]:
        """A node that filters a value passes it on. Any other gives a typical value."""
        kind = self.blender.type
        if kind == "LIGHT_PATH":  # a material is as the camera sees it, and a world as it shines
            is_on = self.output.identifier == "Is Camera Ray" and self.shader.direction is None
            return value(is_on), f"{is_on:d} for {self.output.name}"
        for socket in () if kind.startswith("TEX_") else self.blender.inputs:
            if (
                socket.enabled
                and socket.type == self.output.type != "VALUE"
                and not socket.hide_value
            ):
                return self[socket.identifier], f"its input {socket.name}"
        typical = (
            0.1 if kind in ("FRESNEL", "LAYER_WEIGHT") else 0 if kind == "NEW_GEOMETRY" else 0.5
        )
        return value(typical), f"the value {typical}"
