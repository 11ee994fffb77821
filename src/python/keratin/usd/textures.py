"""Finding the images that a stage names, which may be UDIM sets, or be inside a .usdz package."""

import glob
import io
import os
import re
import zipfile
from dataclasses import dataclass
from typing import Any

import numpy as np
from pxr import Ar

from .paths import anchor, is_url, outer_file
from .reply import Refusal
from .stage import Stage

# keratin's names for the colour spaces of MaterialX, and for USD's own without their "_scene".
COLOR_SPACES = {
    name: name for name in ("acescg", "adobergb", "lin_adobergb", "lin_displayp3", "lin_rec2020")
}
COLOR_SPACES |= {
    name: name for name in ("g18_rec709", "g22_ap1", "g22_rec709", "srgb_ap1", "srgb_displayp3")
}
COLOR_SPACES |= dict.fromkeys(("srgb", "srgb_texture", "srgb_rec709", "srgb_tx"), "srgb")
COLOR_SPACES |= dict.fromkeys(("linear", "lin_rec709", "lin_srgb"), "linear")
COLOR_SPACES |= dict.fromkeys(("raw", "data", "none", "identity", "non-color"), "raw")
COLOR_SPACES |= {"lin_ap1": "acescg", "lin_ap0": "aces2065_1", "rec709_display": "g24_rec709"}
COLOR_SPACES |= {
    "lin_p3d65": "lin_displayp3",
    "srgb_p3d65": "srgb_displayp3",
    "g22_adobergb": "adobergb",
}

# The names in the ACES configurations of OpenColorIO, without any "Utility - " or "ACES - ".
COLOR_SPACES |= dict.fromkeys(("srgb - texture", "srgb encoded rec.709 (srgb)"), "srgb")
COLOR_SPACES |= dict.fromkeys(
    ("linear - srgb", "linear - rec.709", "linear rec.709 (srgb)", "scene-linear rec.709-srgb"),
    "linear",
)
COLOR_SPACES |= {"aces2065-1": "aces2065_1", "linear rec.709": "linear"}

# Textures in these formats are for one renderer or for GPUs alone.
FOREIGN_IMAGES = (".rat", ".tex", ".ptx", ".ptex", ".rstexbin", ".ktx", ".ktx2", ".sbsar")

# The numbers of the tiles that USD looks for.
UDIMS = range(1001, 1101)


@dataclass(frozen=True)
class Asset:
    """An image file that a layer or a MaterialX document names."""

    path: str
    """In full."""
    color_space: str


def asset_of(stage: Stage, attribute: Any) -> Asset | None:
    given = stage.read(attribute)
    written = getattr(given, "path", given)
    if not written or not isinstance(written, str):
        return None
    path = getattr(given, "resolvedPath", "")
    if not path:
        specs = attribute.GetPropertyStack(stage.time)
        spec = next((each for each in specs if each.HasDefaultValue()), specs[0])
        path = anchor(spec.layer, written)
    return Asset(path, attribute.GetColorSpace())


class Textures:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._sources: dict[str, dict[str, Any] | None] = {}

    def keys(self, asset: Asset, default_space: str) -> dict[str, Any] | None:
        """The keys of a texture or an image node. None, with a warning, if the file is missing."""
        if asset.path not in self._sources:
            self._sources[asset.path] = self._find(asset.path)
        space = COLOR_SPACES.get(
            re.sub(r"^(utility|aces) - |_scene$", "", asset.color_space.lower())
        )
        if asset.color_space not in ("", "auto") and not space:
            self._stage.reply.omit(
                "these colour spaces are unknown, so their textures are read as if they named none",
                asset.color_space,
            )
        source = self._sources[asset.path]
        return source and {**source, "color_space": space or default_space}

    def _find(self, path: str) -> dict[str, Any] | None:
        stage = self._stage
        if path.lower().rstrip("]").endswith(FOREIGN_IMAGES):
            stage.reply.omit(
                "left out the textures whose format keratin lacks", stage.relative(path)
            )
            return None
        tiles = (
            {number: path.replace("<UDIM>", str(number)) for number in UDIMS}
            if "<UDIM>" in path
            else {}
        )
        if path != outer_file(path):
            files = [
                self._embed(each) | {"udim": number}
                for number, each in tiles.items()
                if _exists(each)
            ]
            files = files or ([self._embed(path)] if _exists(path) else [])
            if files:
                stage.depend_on(path)
                return {"arrays": stage.reply.attach(stage.relative(path), files=files)}
        elif os.path.isfile(path) or glob.glob(_tile_pattern(path)):
            return {"file": stage.relative(path)}
        stage.depend_on(tiles.get(UDIMS[0], path))
        kind = "are at network addresses" if is_url(path) else "are missing"
        stage.reply.omit(f"left out the textures that {kind}", stage.relative(path))
        return None

    def _embed(self, path: str) -> dict[str, Any]:
        """A file's name must end in its extension, so the package's brackets become a colon."""
        data = np.frombuffer(_read_packaged(path), np.uint8)
        name = self._stage.relative(path).rstrip("]").replace("[", ": ")
        return {"name": name, "bytes": self._stage.reply.write(data, np.uint8)}


def _read_packaged(path: str) -> bytes:
    """A package is a zip archive, and may hold further packages."""
    file, rest = Ar.SplitPackageRelativePathOuter(path)
    while rest:
        name, rest = Ar.SplitPackageRelativePathOuter(rest)
        try:
            with zipfile.ZipFile(file) as package:
                if package.getinfo(name).compress_type != zipfile.ZIP_STORED:
                    raise Refusal(f'"{name}" is compressed, which a .usdz package may not be')
                file = io.BytesIO(package.read(name))
        except (zipfile.BadZipFile, KeyError, EOFError) as error:
            raise Refusal(f'cannot read "{name}" from its package: {error}') from None
    return bytes(file.getvalue())


def _exists(path: str) -> bool:
    return bool(Ar.GetResolver().Resolve(path))


def _tile_pattern(path: str) -> str:
    """A glob for the tiles of a set, which matches nothing for any other path."""
    pattern = (
        glob.escape(path)
        .replace("<UDIM>", "[1-9]" + "[0-9]" * 3)
        .replace("<UVTILE>", "u[1-9]*_v[1-9]*")
    )
    return pattern if "<" in path else ""
