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


class ImageFiles:
    """Writes the images that have no file of their own into `folder`, named by their contents, so
    that an unchanged image is not loaded again. With `copies`, it writes all of them."""

    def __init__(self, folder: Path, copies: bool) -> None:
        self._folder, self._copies = folder, copies
        self._sources: dict[tuple[int, str], Source] = {}

    def source(self, image: Any, user: Any, tile: int) -> Source:
        """`user` is an ImageUser, and `tile` is the number of a UDIM tile."""
        if image.source == "MOVIE":
            raise UnreadableImage("it is a movie")
        path = bpy.path.abspath(image.filepath.replace("\\", "/"), library=image.library)
        if image.source == "SEQUENCE":
            path = image.filepath_from_user(image_user=user)
        elif image.source == "TILED":
            row, column = divmod(tile - 1001, 10)
            path = path.replace("<UDIM>", str(tile)).replace(
                "<UVTILE>", f"u{column + 1}_v{row + 1}"
            )
        key = image.as_pointer(), path
        if key not in self._sources:
            self._sources[key] = self._find(image, os.path.abspath(path), tile)
        return self._sources[key]

    def _find(self, image: Any, path: str, tile: int) -> Source:
        is_tiled = image.source == "TILED"
        packed = [f for f in image.packed_files if not is_tiled or f.tile_number == tile]
        if is_tiled and (image.is_dirty or not image.filepath and not packed):
            raise UnreadableImage("it has UDIM tiles that are neither saved nor packed")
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
            suffix = Path(path).suffix if image.filepath else ""
            suffix = suffix or (".exr" if image.is_float else ".png")
            path = str(self._store(image, data, suffix))
        keys = {"file": path, "color_space": color_space(image) or "srgb"}
        return keys, keys, 3

    def _path_for(self, image: Any, data: Any, suffix: str) -> Path:
        stem = re.sub(r"[^\w-]+", "_", image.name.removesuffix(suffix))[:40]
        self._folder.mkdir(parents=True, exist_ok=True)
        return self._folder / f"{stem}-{hashlib.blake2b(data, digest_size=8).hexdigest()}{suffix}"

    def _store(self, image: Any, data: bytes, suffix: str) -> Path:
        path = self._path_for(image, data, suffix)
        if not path.exists():
            with tempfile.TemporaryDirectory(dir=self._folder) as folder:
                (partial := Path(folder, "image")).write_bytes(data)
                partial.replace(path)
        return path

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
