"""Images, with their pixels and layers as NumPy arrays."""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _arguments as arguments
from ._arguments import PathLike
from ._errors import InputError
from ._job import Job
from ._library import Handle, call, decode, lib


class _Pixels:
    """Lends an image's memory to NumPy. An array that uses it keeps the image alive."""

    def __init__(self, image: Handle) -> None:
        self.image = image
        sizes = (lib.kr_image_height, lib.kr_image_width, lib.kr_image_channel_count)
        self.__array_interface__ = {
            "version": 3,
            "typestr": "<f4",
            "shape": tuple(size(image) for size in sizes),
            "data": (lib.kr_image_pixels(image), True),  # read-only
        }


def image_from_array(name: str, source: ArrayLike) -> Handle:
    """Makes an image of floats, which are linear. Integers are refused, since nothing says whether
    they are sRGB codes."""
    pixels = arguments.array(name, source)
    channels = [("height", "width", count) for count in (1, 2, 3, 4)]
    arguments.check_shape(name, pixels, ("height", "width"), *channels)
    if pixels.dtype.kind != "f":
        raise InputError(
            f"{name} holds {pixels.dtype}, but pixels are linear floats; for 8-bit sRGB, such as a "
            "screenshot, use keratin.Image.from_srgb"
        )
    if not pixels.size or max(pixels.shape) > arguments.MAX_INT:
        raise InputError(f"{name} has the shape {pixels.shape}, which no image can have")
    pixels = np.atleast_3d(arguments.floats(name, pixels))
    height, width, count = pixels.shape
    address = arguments.address(pixels)
    return Handle.create(lib.kr_image_create, lib.kr_image_free, address, width, height, count)


class Image:
    """A picture with its layers. It never changes, and its arrays are read-only views of it.

    Colour is linear Rec.709, premultiplied by alpha. Rows run from the top.
    """

    def __init__(self, source: "PathLike | ArrayLike | Image") -> None:
        """Reads an image file, or copies floats of the shape (height, width, 1 to 4 channels)."""
        self.stats: dict[str, Any] = {}
        """For a render, the keys of `keratin render --stats`."""
        self._handle: Handle = handle_of("source", source)

    @classmethod
    def from_srgb(cls, pixels: ArrayLike) -> "Image":
        """Makes an image from 8-bit sRGB with straight alpha, such as an engine's screenshot. Like
        a PNG, it counts as already tone-mapped when it is compared."""
        codes = arguments.array("pixels", pixels, "iu")
        arguments.check_shape("pixels", codes, *[("height", "width", n) for n in (3, 4)])
        codes = arguments.indices("pixels", codes, 256).astype(np.uint8)
        if not codes.size or max(codes.shape) > arguments.MAX_INT:
            raise InputError(f"pixels has the shape {codes.shape}, which no image can have")
        height, width, count = codes.shape
        create, address = lib.kr_image_create_srgb, arguments.address(codes)
        return wrap(Handle.create(create, lib.kr_image_free, address, width, height, count))

    @property
    def pixels(self) -> NDArray[np.float32]:
        """Every channel, in the shape (height, width, len(channels))."""
        return np.asarray(_Pixels(self._handle))

    @property
    def rgba(self) -> NDArray[np.float32]:
        """The picture, in the shape (height, width, 4)."""
        return self.pixels[..., :4]

    @property
    def rgb(self) -> NDArray[np.float32]:
        """The picture over black, in the shape (height, width, 3)."""
        return self.pixels[..., :3]

    @property
    def width(self) -> int:
        return int(lib.kr_image_width(self._handle))

    @property
    def height(self) -> int:
        return int(lib.kr_image_height(self._handle))

    @property
    def samples(self) -> int:
        """The samples that every pixel has at least, or 0 if the image is not a render."""
        return int(lib.kr_image_samples(self._handle))

    @property
    def channels(self) -> list[str]:
        """The channels' names: "R", "G", "B" and "A", and then those such as "hair_R.R"."""
        count = self.pixels.shape[2]
        return [decode(lib.kr_image_channel_name(self._handle, i)) for i in range(count)]

    def _layer_of_each_channel(self) -> list[str]:
        return [name.rpartition(".")[0] or name for name in self.channels[4:]]

    @property
    def layers(self) -> list[str]:
        """The names of the layers (AOVs)."""
        return list(dict.fromkeys(self._layer_of_each_channel()))

    def layer(self, name: str) -> NDArray[np.float32]:
        """A layer, in the shape (height, width, channels), or (height, width) if it has one."""
        arguments.text("name", name)
        found = [i + 4 for i, layer in enumerate(self._layer_of_each_channel()) if layer == name]
        if not found:
            raise InputError(
                f'the image has no layer "{name}" among {self.layers}; a render has only the '
                "layers that its scene asks for in film.aovs"
            )
        if found[-1] - found[0] >= len(found):  # another program has scattered its channels
            return self.pixels[..., found]
        return self.pixels[..., found[0] if len(found) == 1 else slice(found[0], found[-1] + 1)]

    def _copy(self) -> Handle:
        return Handle.create(lib.kr_image_copy, lib.kr_image_free, self._handle)

    def write(
        self,
        path: PathLike,
        *,
        layer: str | None = None,
        exposure: float | None = None,
        tone_map: PathLike | None = None,
        half: bool | None = None,
    ) -> None:
        """Writes an EXR, PNG or JPEG, of the whole image or of one layer. The other arguments
        override the keys of the scene's `film` that have their names."""
        file = arguments.path("path", path)
        given = {"exposure": exposure, "tone_map": tone_map, "half": half}
        keys = {key: value for key, value in given.items() if value is not None}
        image = self._handle
        if layer is not None:
            name = arguments.text("layer", layer)
            image = Handle.create(lib.kr_image_layer, lib.kr_image_free, image, name)
        elif keys:
            image = self._copy()
        for key, value in keys.items():
            call(lib.kr_image_set, image, key.encode(), arguments.to_json(key, value))
        call(lib.kr_image_write, image, file)

    def denoised(self, *, threads: int | None = None) -> "Image":
        """A copy that Open Image Denoise has cleaned. Its layer "raw" is the noisy picture."""
        job, image = Job(threads), self._copy()
        job.run(lambda: call(lib.kr_image_denoise, image, job.options))
        return wrap(image)

    def __array__(self, dtype: "DTypeLike | None" = None, copy: bool | None = None) -> NDArray[Any]:
        return self.rgba.astype(dtype or np.float32, copy=bool(copy))

    def __repr__(self) -> str:
        layers = f" with {', '.join(self.layers)}" if self.layers else ""
        return f"<keratin.Image {self.width} x {self.height}{layers}>"

    def _repr_png_(self) -> bytes:
        """What a notebook shows."""
        with tempfile.TemporaryDirectory() as folder:
            self.write(path := Path(folder, "image.png"))
            return path.read_bytes()

    def __deepcopy__(self, memo: object = None) -> "Image":
        return self

    __copy__ = __deepcopy__

    def __reduce__(self) -> NoReturn:
        raise TypeError("a keratin.Image cannot be pickled; pass its arrays, or write it as an EXR")


ImageLike = Image | PathLike | ArrayLike


def wrap(handle: Handle) -> Image:
    image = Image.__new__(Image)
    image._handle, image.stats = handle, {}
    return image


def handle_of(name: str, source: Any) -> Handle:
    """The library's image for an Image, a path or an array."""
    if isinstance(source, Image):
        return source._handle
    if isinstance(source, str | bytes) or hasattr(source, "__fspath__"):
        return Handle.create(lib.kr_image_read, lib.kr_image_free, arguments.path(name, source))
    return image_from_array(name, source)


def merge(paths: Iterable[PathLike], *, threads: int | None = None) -> Image:
    """Joins the EXRs of all the parts of a render, or averages renders with different seeds."""
    files = [arguments.path("paths", path) for path in arguments.items(paths)]
    if not files:
        raise InputError("paths is empty")
    job, names = Job(threads), arguments.texts(files)
    free = lib.kr_image_free
    return wrap(
        job.run(lambda: Handle.create(lib.kr_image_merge, free, names, len(files), job.options))
    )
