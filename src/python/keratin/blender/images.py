"""Finding or making a file for each of Blender's images."""

import hashlib
import os
import re
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..image import Image

# keratin's names for the colour spaces of Blender's own OpenColorIO configuration.
COLOR_SPACES = {
    "sRGB": "srgb",
    "Linear Rec.709": "linear",
    "scene_linear": "linear",
    "ACES2065-1": "aces2065_1",
    "ACEScct": "acescct",
    "ACEScg": "acescg",
    "Display P3": "srgb_displayp3",
    "Linear CIE-XYZ D65": "lin_ciexyzd65",
    "Linear DCI-P3 D65": "lin_displayp3",
    "Linear Rec.2020": "lin_rec2020",
    "Rec.1886": "g24_rec709",
    "Rec.2020": "g24_rec2020",
}

# The Exif or TIFF tag Orientation, in either byte order, with a value that turns the image. keratin
# would obey it and Blender does not.
_TURNED = re.compile(
    rb"\x01\x12\x00\x03\x00\x00\x00\x01\x00[\x02-\x08]|\x12\x01\x03\x00\x01\x00\x00\x00[\x02-\x08]"
)
_EXIF_BYTES = 1 << 16

# The formats that Blender may read, but that the wheel does not.
_OTHER_FORMATS = (".avif", ".heic", ".heif", ".svg")

# The keys of a texture for an image's colour, those for its alpha, and the lane that holds that.
Source = tuple[dict[str, str], dict[str, str], int]


class UnreadableImage(Exception):
    """Its message says why."""


def color_space(image: Any) -> str | None:
    settings = image.colorspace_settings
    return "raw" if settings.is_data else COLOR_SPACES.get(settings.name)


def _is_read_alike(path: str, data: bytes | None) -> bool:
    """Whether keratin would read the file, or its packed `data`, as Blender does."""
    if data is None:
        with open(path, "rb") as file:
            data = file.read(_EXIF_BYTES)
    return Path(path).suffix.lower() not in _OTHER_FORMATS and not _TURNED.search(
        data, 0, _EXIF_BYTES
    )


def _tile_path(pattern: str, number: int) -> str:
    row, column = divmod(number - 1001, 10)
    return pattern.replace("<UDIM>", str(number)).replace("<UVTILE>", f"u{column + 1}_v{row + 1}")


def _suffix(image: Any, path: str) -> str:
    return (Path(path).suffix if image.filepath else "") or (".exr" if image.is_float else ".png")


def _file_source(image: Any, path: str) -> Source:
    keys = {"file": path, "color_space": color_space(image) or "srgb"}
    return keys, keys, 3


def _store(path: Path, data: bytes) -> Path:
    if not path.exists():
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            (partial := Path(folder, "image")).write_bytes(data)
            partial.replace(path)
    return path


class ImageFiles:
    """Writes the images that have no file of their own into `folder`, named by their contents, so
    that an unchanged image is not loaded again. With `copies`, it writes all of them."""

    def __init__(self, folder: Path, copies: bool) -> None:
        self._folder, self._copies = folder, copies
        self._sources: dict[tuple[int, str], Source] = {}

    def source(self, image: Any, user: Any) -> Source:
        """`user` is an ImageUser."""
        if image.source == "MOVIE":
            raise UnreadableImage("it is a movie")
        path = bpy.path.abspath(image.filepath.replace("\\", "/"), library=image.library)
        if image.source == "SEQUENCE":
            path = image.filepath_from_user(image_user=user)
        key = image.as_pointer(), path
        if key not in self._sources:
            find = self._find_tiles if image.source == "TILED" else self._find
            self._sources[key] = find(image, os.path.abspath(path))
        return self._sources[key]

    def _find(self, image: Any, path: str) -> Source:
        packed = image.packed_files
        if image.is_dirty or (image.source == "GENERATED" and not packed):
            return self._from_pixels(image)
        if not packed and not os.path.isfile(path):
            raise UnreadableImage(f"its file {path} is missing")
        if image.source == "FILE" and not image.size[0]:
            raise UnreadableImage(f"Blender cannot read its file {path}")
        data = packed[0].packed_file.data if packed else None
        if image.source == "FILE" and not _is_read_alike(path, data):
            return self._from_pixels(image)
        if data or self._copies:
            data = data or Path(path).read_bytes()
            path = str(_store(self._path_for(image, data, _suffix(image, path)), data))
        return _file_source(image, path)

    def _find_tiles(self, image: Any, pattern: str) -> Source:
        packed = {file.tile_number: file.packed_file.data for file in image.packed_files}
        if image.is_dirty or not (image.filepath or packed):
            raise UnreadableImage("it has UDIM tiles that are neither saved nor packed")
        paths = {t.number: _tile_path(pattern, t.number) for t in image.tiles}
        for number, path in paths.items():
            if number not in packed and not os.path.isfile(path):
                raise UnreadableImage(f"its file {path} is missing")
        if packed or self._copies:
            tiles = {n: packed.get(n) or Path(path).read_bytes() for n, path in paths.items()}
            digests = b"".join(b"%d" % n + hashlib.blake2b(t).digest() for n, t in tiles.items())
            pattern = str(self._path_for(image, digests, f".<UDIM>{_suffix(image, pattern)}"))
            for number, data in tiles.items():
                _store(Path(_tile_path(pattern, number)), data)
        return _file_source(image, pattern)

    def _path_for(self, image: Any, data: Any, suffix: str) -> Path:
        stem = re.sub(r"[^\w-]+", "_", image.name.removesuffix(suffix))[:40]
        self._folder.mkdir(parents=True, exist_ok=True)
        return self._folder / f"{stem}-{hashlib.blake2b(data, digest_size=8).hexdigest()}{suffix}"

    def _from_pixels(self, image: Any) -> Source:
        """Blender holds floats as linear and premultiplied, and bytes as they are in their file.
        Alpha gets a file of its own, so that no colour is lost where it is 0."""
        width, height = image.size
        if not width or not height:
            raise UnreadableImage("it has no pixels")
        pixels = np.empty((height, width, image.channels), np.float32)
        image.pixels.foreach_get(pixels.ravel())
        pixels = np.nan_to_num(pixels[::-1], posinf=0, neginf=0)
        colors = pixels[..., : 3 if image.channels >= 3 else 1]
        alpha = pixels[..., 3:] if image.channels == 4 else np.ones((1, 1, 1), np.float32)
        space = color_space(image) or "srgb"
        if image.is_float and space != "raw":
            space = "linear"
            if image.alpha_mode in ("STRAIGHT", "PREMUL"):
                colors = colors / np.where(alpha > 0, alpha, 1)
        keys = []
        for part, part_space in ((colors, space), (alpha, "raw")):
            path = self._path_for(image, repr(part.shape).encode() + part.tobytes(), ".exr")
            if not path.exists():
                Image(part).write(path)
            keys.append({"file": str(path), "color_space": part_space})
        return keys[0], keys[1], 0
