"""Giving a geometry's attributes to its materials.

A keratin mesh or groom has one set of UVs, and one colour of three channels. The first UV map that
a material reads gets the former. Any other attributes share the channels of the latter.
"""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from .._nodes import Value, node, value

Floats = NDArray[np.float32]

# The field in which each type of attribute has its numbers, how many it has, and their type.
_LAYOUTS: dict[str, tuple[str, int, type]] = {
    "FLOAT": ("value", 1, np.float32),
    "INT": ("value", 1, np.int32),
    "INT8": ("value", 1, np.int32),
    "BOOLEAN": ("value", 1, np.bool_),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color", 4, np.float32),
}


def read(collection: Any, field: str, width: int = 1, dtype: type = np.float32) -> NDArray[Any]:
    """Copies one field of every item of a Blender collection, as rows of `width` numbers."""
    numbers: NDArray[Any] = np.empty(len(collection) * width, dtype)
    collection.foreach_get(field, numbers)
    return numbers.reshape(-1, width)


def read_attribute(attribute: Any) -> Floats | None:
    """Returns None for an attribute that is missing, or that no shader can read."""
    if attribute is None or attribute.data_type not in _LAYOUTS:
        return None
    return read(attribute.data, *_LAYOUTS[attribute.data_type]).astype(np.float32, copy=False)


class Geometry(Protocol):
    """A mesh or strands, as their materials see them."""

    is_strands: bool

    def uv_name(self, name: str) -> str | None:
        """The UV map of this name, or the default one for "". None if there is no such map."""

    def attribute(self, name: str) -> Floats | None:
        """An attribute's rows, for each corner or point. "" is the default colour attribute."""

    def uv_density(self, name: str) -> float:
        """The mean distance on the surface that one unit of a UV map spans, or 0."""


class TooManyAttributes(Exception):
    """The colour's three channels are taken."""


class Attributes:
    """What the materials of one geometry have asked of it."""

    def __init__(self, geometry: Geometry) -> None:
        self.geometry = geometry
        self.uv_name: str | None = None
        self._channels: list[Floats] = []
        self._cache: dict[str, Floats | None] = {}

    def uv(self, name: str = "") -> Value:
        found = self.geometry.uv_name(name)
        if found is None:
            return value(0)
        self.uv_name = self.uv_name or found
        if found != self.uv_name:
            return self.vector(found)
        return node("root_uv" if self.geometry.is_strands else "uv")

    def rows(self, name: str) -> Floats | None:
        if name not in self._cache:
            self._cache[name] = self.geometry.attribute(name)
        return self._cache[name]

    def vector(self, name: str) -> Value:
        """An attribute as a colour or a vector. One that is missing is 0, as in Cycles."""
        rows = self.rows(name)
        if rows is None:
            return value(0)
        parts = [self._channel(column) for column in rows.T[:3]]
        return parts[0] if len(parts) == 1 else node("combine", *parts)

    def alpha(self, name: str) -> Value:
        rows = self.rows(name)
        return value(1) if rows is None or rows.shape[1] < 4 else self._channel(rows[:, 3])

    def _channel(self, column: Floats) -> Value:
        """Strands store colours from 0 to 1, so each channel is scaled to that range."""
        column = np.nan_to_num(column, posinf=0, neginf=0)
        low, high = float(column.min()), float(column.max())
        if low == high:
            return value(low)
        low, high = (0, 1) if low >= 0 and 0.1 < high <= 1 else (low, high)
        scaled = ((column - low) / (high - low)).clip(0, 1)
        matches = (i for i, other in enumerate(self._channels) if np.array_equal(other, scaled))
        index = next(matches, len(self._channels))
        if index == 3:
            raise TooManyAttributes
        if index == len(self._channels):
            self._channels.append(scaled)
        return node("vertex_color")[index] * (high - low) + low

    @property
    def colors(self) -> Floats | None:
        """The colour of each corner or point, or None if no material reads it."""
        if not self._channels:
            return None
        return np.stack([*self._channels, *self._channels[:1] * 2][:3], axis=-1)
