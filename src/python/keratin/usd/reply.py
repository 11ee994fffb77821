"""The importer's reply, which src/import/usd/reply.c reads.

It is arrays of numbers, each at a multiple of 8 bytes, then JSON, and then the offset of that JSON
as 8 bytes. The JSON has the scene, in which a key "arrays" holds an index in its list "arrays".
Each item of that list gives the offset and the size of each array of a mesh, of strands, of
transforms or of an image's files.
"""

import json
import struct
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# A warning names this many of the prims that it is about.
MAX_NAMES = 4


class Refusal(Exception):
    """The file is damaged, or passes a limit. `place` is a prim's path, or empty."""

    def __init__(self, cause: str, place: object = "") -> None:
        super().__init__(cause)
        self.cause, self.place = cause, str(place)


class Reply:
    def __init__(self, output: BinaryIO) -> None:
        self._output, self._size = output, 0
        self._arrays: list[dict[str, Any]] = []
        self._omissions: dict[str, dict[str, None]] = {}
        self.scene: dict[str, Any] = {}

    def write(self, values: Any, dtype: type) -> list[int]:
        """Writes an array, and returns its offset and its size."""
        array: Array = np.ascontiguousarray(values, dtype)
        place = [self._size, array.nbytes]
        padding = bytes(-array.nbytes % 8)
        self._output.write(array.reshape(-1).view(np.uint8).data)
        self._output.write(padding)
        self._size += array.nbytes + len(padding)
        return place

    def attach(self, prim: object, **fields: Any) -> int:
        """Returns the value for a key "arrays". Arrays of integers and of floats get 32 bits."""
        item = {"prim": str(prim)}
        for name, given in fields.items():
            if isinstance(given, np.ndarray):
                given = self.write(given, np.float32 if given.dtype.kind == "f" else np.uint32)
            if given is not None:
                item[name] = given
        self._arrays.append(item)
        return len(self._arrays) - 1

    def add(self, section: str, name: str, keys: dict[str, Any]) -> str:
        """Adds a material, an object or a light, and returns its name, numbered if it was taken."""
        entries = self.scene.setdefault(section, {})
        unique = f"{name}:{len(entries)}" if name in entries else name
        entries[unique] = keys
        return unique

    def omit(self, what: str, name: object) -> None:
        """Records a warning. Those that say the same are given once, with all their names."""
        self._omissions.setdefault(what, {})[str(name)] = None

    def _warnings(self) -> list[str]:
        texts = []
        for what, names in self._omissions.items():
            listed = ", ".join(f'"{name}"' for name in list(names)[:MAX_NAMES])
            more = f" and {len(names) - MAX_NAMES} more" if len(names) > MAX_NAMES else ""
            texts.append(f"{what}: {listed}{more}")
        return texts

    def _end(self, description: dict[str, Any]) -> None:
        text = json.dumps(description, ensure_ascii=False, allow_nan=False)
        self._output.write(text.encode(errors="surrogateescape") + struct.pack("<Q", self._size))

    def finish(self, **facts: Any) -> None:
        self._end(
            {"scene": self.scene, "arrays": self._arrays, "warnings": self._warnings(), **facts}
        )

    def refuse(self, refusal: Refusal) -> None:
        self._end({"error": {"cause": refusal.cause, "place": refusal.place}})
