"""One material on its own, as the `keratin bsdf` commands study it."""

from collections.abc import Iterable, Mapping
from ctypes import c_double, c_void_p
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as arguments
from ._arguments import PathLike
from ._errors import InputError
from ._library import Handle, call, call_for_json, call_for_text, decode, lib
from .scene import SceneLike, snapshot

KR_MATERIAL_ANY = 0

# Directions are evaluated this many at a time, so that Ctrl-C is noticed between the batches.
BATCH_SIZE = 4096


def _material(source: SceneLike, name: str | None, plugins: Iterable[PathLike]) -> Handle:
    scene = snapshot("material", source)
    for path in arguments.items(plugins):
        call(lib.kr_scene_load_plugin, scene, arguments.path("plugins", path))
    if name is None and not lib.kr_scene_is_whole(scene):
        return scene
    chosen = None if name is None else arguments.text("name", name)
    return Handle.create(
        lib.kr_scene_get_material, lib.kr_scene_free, scene, chosen, KR_MATERIAL_ANY
    )


def _directions(name: str, value: ArrayLike) -> NDArray[np.float64]:
    vectors = arguments.array(name, value)
    if vectors.shape[-1:] != (3,):
        raise InputError(f"{name} must have the shape (..., 3), not {vectors.shape}")
    vectors = arguments.floats(name, vectors, np.float64)
    with np.errstate(over="ignore"):
        lengths = np.linalg.norm(vectors, axis=-1)
    is_bad = (lengths == 0) | np.isinf(lengths)
    arguments.refuse_where(
        f"the length of {name}", np.asarray(lengths), is_bad, "it is a direction"
    )
    return vectors


class BSDF:
    """A material at a point whose normal is +Z and whose tangent is +X, toward a strand's tip."""

    def __init__(
        self, material: SceneLike, name: str | None = None, *, plugins: Iterable[PathLike] = ()
    ) -> None:
        """Prepares a material, or the one called `name` in a scene."""
        source = _material(material, name, plugins)
        self._handle = Handle.create(lib.kr_bsdf_create, lib.kr_bsdf_free, source)

    @property
    def lobes(self) -> list[str]:
        """The names of the lobes, such as "R" and "TT"."""
        names: list[str] = []
        while name := lib.kr_bsdf_lobe_name(self._handle, len(names)):
            names.append(decode(name))
        return names

    def eval_lobes(
        self, wo: ArrayLike, wi: ArrayLike, h: ArrayLike = 0
    ) -> dict[str, NDArray[np.float64]]:
        """Does what `eval` does, for each lobe apart."""
        to_viewer, to_light = _directions("wo", wo), _directions("wi", wi)
        offsets = arguments.floats("h", arguments.array("h", h), np.float64)
        arguments.refuse_where("h", offsets, np.abs(offsets) > 1, "it must be -1 to 1")
        try:
            shape = np.broadcast_shapes(to_viewer.shape[:-1], to_light.shape[:-1], offsets.shape)
        except ValueError:
            shapes = f"{to_viewer.shape}, {to_light.shape} and {offsets.shape}"
            raise InputError(f"wo, wi and h do not broadcast, with the shapes {shapes}") from None
        columns: list[NDArray[np.float64]] = [
            np.broadcast_to(v, (*shape, 3)).reshape(-1, 3) for v in (to_viewer, to_light)
        ]
        columns.append(np.broadcast_to(offsets, shape).reshape(-1))
        lobes = self.lobes
        values = np.empty((len(columns[0]), len(lobes), 3))
        for start in range(0, len(values), BATCH_SIZE):
            batch = [
                np.ascontiguousarray(c[start : start + BATCH_SIZE]) for c in (*columns, values)
            ]
            call(lib.kr_bsdf_eval_many, self._handle, len(batch[0]), *map(arguments.address, batch))
        return {name: values[:, i].reshape(*shape, 3) for i, name in enumerate(lobes)}

    def eval(self, wo: ArrayLike, wi: ArrayLike, h: ArrayLike = 0) -> NDArray[np.float64]:
        """The BSDF times the cosine, as RGB along the last axis.

        `wo` points to the viewer and `wi` to the light, each in the shape (..., 3). `h` is the
        offset at which a fibre is hit across its width, from -1 to 1. The three broadcast together.
        """
        return np.asarray(sum(self.eval_lobes(wo, wi, h).values()))

    def albedo(self, cosines: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The reflectance and the transmittance, as RGB along the last axis, for viewers in the xz
        plane whose directions have these values of z."""
        values = arguments.floats("cosines", arguments.array("cosines", cosines), np.float64)
        is_bad = (values <= 0) | (values > 1)
        arguments.refuse_where("cosines", values, is_bad, "it must be above 0, up to 1")
        results = np.empty((2, values.size, 3))
        for cosine, above, below in zip(values.flat, *results, strict=True):
            call(lib.kr_bsdf_albedo, self._handle, cosine, *map(arguments.address, (above, below)))
        return results[0].reshape(*values.shape, 3), results[1].reshape(*values.shape, 3)

    @staticmethod
    def plot(bsdfs: "Mapping[str, BSDF]", *, view: float = 30) -> str:
        """Plots the lobes of up to six named fibres, as SVG. `view` is the viewer's inclination
        toward the tip, in degrees."""
        named = dict(arguments.mapping("bsdfs", bsdfs))
        for bsdf in named.values():
            if not isinstance(bsdf, BSDF):
                raise arguments.wrong_type("each value of bsdfs", "a BSDF", bsdf)
        handles = (c_void_p * len(named))(*(bsdf._handle.address for bsdf in named.values()))
        names = arguments.texts(arguments.text("each key of bsdfs", name) for name in named)
        degrees = arguments.number("view", view)
        return call_for_text(lib.kr_bsdf_plot, handles, names, len(named), degrees)

    def fit(
        self, material: SceneLike, *, fixed: Iterable[str] = (), plugins: Iterable[PathLike] = ()
    ) -> dict[str, Any]:
        """Fits a real-time material to this one, and leaves the keys in `fixed` alone. The result
        has the keys "material", "error_before" and "error_after"."""
        shader, errors = _material(material, None, plugins), (c_double * 2)()
        keys = arguments.texts(arguments.text("fixed", key) for key in arguments.items(fixed))
        fitted = call_for_json(lib.kr_bsdf_fit, self._handle, shader, keys, errors)
        return {"material": fitted, "error_before": errors[0], "error_after": errors[1]}

    def bake(self, folder: PathLike, *, size: int = 128) -> list[Path]:
        """Writes look-up textures of `size` texels a side, and returns their paths."""
        texels, place = arguments.integer("size", size, 1), arguments.path("folder", folder)
        paths = call_for_text(lib.kr_bsdf_bake, self._handle, texels, place)
        return [Path(line) for line in paths.splitlines()]

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a keratin.BSDF cannot be pickled or copied; make another from its material"
        )
