"""Scenes: loading them, editing them, and giving them arrays."""

import os
import threading
from collections.abc import Mapping, Sequence
from ctypes import byref
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments as arguments
from ._arguments import PathLike
from ._errors import NO_FILE, InputError
from ._geometry import Basis, add_creases, mesh_arrays, plain_width, strand_arrays
from ._job import Job
from ._library import Handle, call, call_for_json, lib
from .image import Image, handle_of


def escape(name: str) -> str:
    """Makes a name fit to be one step of a dotted path."""
    return name.replace(".", "\\.")


def _load(argument: str, source: object, name: PathLike | None) -> Handle:
    """File names are made absolute, so that a change of the working folder does no harm."""
    if source is None or isinstance(source, Mapping):
        file = os.path.abspath(arguments.path("name", NO_FILE if name is None else name))
        text = arguments.to_json(argument, source or {})
        return Handle.create(lib.kr_scene_parse, lib.kr_scene_free, text, file)
    if not isinstance(source, str | bytes | os.PathLike):
        raise arguments.wrong_type(argument, "a Scene, a path or a dict", source)
    if name is not None:
        raise InputError("name is only for a scene that is given as a dict")
    file = os.path.join(os.getcwdb(), arguments.path(argument, source))
    return Handle.create(lib.kr_scene_load, lib.kr_scene_free, file)


class Scene:
    """A scene, a single material or a patch, with the keys of docs/scene-reference.md.

    Its keys are validated when it is rendered or checked, so edits may come in any order.
    """

    def __init__(self, source: "SceneLike | None" = None, *, name: PathLike | None = None) -> None:
        """Loads a file, or copies a dict or another scene. With no source, the scene is empty.

        A file may be JSON, USD, glTF, MaterialX, a groom or a mesh. `name` stands for a dict's
        file: it is in messages, and relative paths start from its folder, not the working one.
        """
        self._handle: Handle = snapshot("source", {} if source is None else source, name)
        self._lock = threading.RLock()
        self._renderer: Any = None  # what keratin.render keeps between renders of this scene

    def _call(self, function: Any, *values: object) -> None:
        with self._lock:
            call(function, self._handle, *values)

    def set(self, path: str, value: object) -> None:
        """Sets the value at a dotted path, such as "lights.sun.irradiance", as `--set` does.

        The value is anything that JSON can hold, a NumPy array of numbers, a Path, or an Image for
        a texture. None removes the key.
        """
        key = arguments.text("path", path)
        if isinstance(value, Image):
            self.set_texture(path, value)
        else:
            self._call(lib.kr_scene_set, key, arguments.to_json(f"the value of {path}", value))

    def _put(self, function: Any, name: str, data: object, path: str, keys: dict[str, Any]) -> None:
        """Gives the scene some arrays, and sets keys of the object or texture at `path`."""
        transform = keys.get("transform")
        if isinstance(transform, np.ndarray) and transform.shape == (4, 4):
            keys["transform"] = {"matrix": transform}
        edits = [
            (arguments.text("a key", f"{path}.{key}"), arguments.to_json(key, value))
            for key, value in keys.items()
        ]
        with self._lock:
            self._call(function, arguments.text("name", name), data)
            for key, value in edits:
                self._call(lib.kr_scene_set, key, value)

    def add_strands(
        self,
        name: str,
        points: ArrayLike,
        *,
        counts: ArrayLike | None = None,
        width: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        root_uvs: ArrayLike | None = None,
        basis: Basis = "linear",
        **keys: object,
    ) -> None:
        """Adds strands, or replaces those of the object `name`, which keeps its other keys.

        `points` has the shape (strands, points, 3), root first. With `counts`, which has each
        strand's number of points, it has the shape (points, 3). `width` is the diameter: a number,
        a tuple (root, tip), or an array with one for each point or each strand. `colors` has linear
        RGB for each point or each strand, and `root_uvs` has the shape (strands, 2). Any further
        keywords are keys of the object, such as `material`.
        """
        arguments.text("name", name)
        path = f"objects.{escape(name)}"
        if "radius" in keys:
            raise InputError("strands have no radius; give their diameter as width")
        if (plain := plain_width(width)) is not None:
            keys["width"], width = plain, None
        struct = strand_arrays(points, counts, width, colors, root_uvs, basis)
        with self._lock:
            self._put(lib.kr_scene_set_strands, name, byref(struct), path, keys)
            if width is not None:  # removing a key that is not there would give a warning
                self.set(f"{path}.width", 0)
                self.set(f"{path}.width", None)

    def add_mesh(
        self,
        name: str,
        positions: ArrayLike,
        faces: ArrayLike,
        *,
        face_sizes: ArrayLike | None = None,
        normals: ArrayLike | str | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        corner_normals: ArrayLike | None = None,
        corner_uvs: ArrayLike | None = None,
        corner_colors: ArrayLike | None = None,
        material_names: Sequence[str] | None = None,
        material_indices: ArrayLike | None = None,
        creases: ArrayLike | None = None,
        sharpness: ArrayLike = 10,
        **keys: object,
    ) -> None:
        """Adds a mesh, or replaces that of the object `name`, which keeps its other keys.

        `positions` has the shape (vertices, 3). `faces` has their indices, counter-clockwise, in
        the shape (faces, corners), or in one run that `face_sizes` divides. `normals`, `uvs` and
        `colors` have a row for each vertex, and their `corner_` forms have one for each index in
        `faces`. `normals` may also be "smooth" or "flat". `material_indices` gives each face one of
        `material_names`. `creases` has pairs of vertices, whose edges have a `sharpness` under
        subdivision. Any further keywords are keys of the object, such as `material`.
        """
        arguments.text("name", name)
        if isinstance(normals, str):
            keys["normals"], normals = normals, None
        attributes = dict(normals=normals, uvs=uvs, colors=colors)
        attributes |= dict(
            corner_normals=corner_normals, corner_uvs=corner_uvs, corner_colors=corner_colors
        )
        struct = mesh_arrays(
            positions, faces, face_sizes, attributes, material_names, material_indices
        )
        if creases is not None:
            add_creases(struct, creases, sharpness)
        self._put(lib.kr_scene_set_mesh, name, byref(struct), f"objects.{escape(name)}", keys)

    def set_texture(self, path: str, pixels: "Image | ArrayLike", **keys: object) -> None:
        """Makes the key at a dotted path a texture, such as "materials.skin.base_color".

        `pixels` is an Image, or linear floats of the shape (height, width, 1 to 4 channels), with
        rows from the top. Any further keywords are keys of the texture, such as `uv_scale`.
        """
        arguments.text("path", path)
        self._put(lib.kr_scene_set_texture, path, handle_of("pixels", pixels), path, keys)

    def set_resolution(self, width: int | None = None, height: int | None = None) -> None:
        """Sets the size in pixels. If only one is given, the other keeps the aspect ratio."""
        sides = arguments.count("width", width), arguments.count("height", height)
        self._call(lib.kr_scene_set_resolution, *sides)

    def load_plugin(self, path: PathLike) -> None:
        """Loads a shader for materials of the type "plugin", as `--plugin` does. Its code runs."""
        self._call(lib.kr_scene_load_plugin, arguments.path("path", path))

    def _describe(self, function: Any) -> Any:
        job, scene = Job(), snapshot("self", self)
        return job.run(lambda: call_for_json(function, scene, True, job.options))

    def check(self) -> Any:
        """Validates the scene and reads its files. Returns the JSON of `keratin check --json`."""
        return self._describe(lib.kr_scene_assets)

    def info(self) -> dict[str, Any]:
        """Loads the scene, and returns the keys of `keratin info --json`."""
        return dict(self._describe(lib.kr_scene_info))

    def to_dict(self) -> dict[str, Any]:
        """A copy of the scene's JSON, with absolute file names. Arrays appear as their hashes."""
        with self._lock:
            return dict(call_for_json(lib.kr_scene_to_json, self._handle, None))

    def save(self, path: PathLike) -> None:
        """Writes JSON that the program renders alike. Arrays go into "assets" beside it."""
        self._call(lib.kr_scene_save, arguments.path("path", path))

    def convert(self, path: PathLike) -> None:
        """Does what `save` does, but also writes out all that the scene imports, as `keratin
        convert` does."""
        job, scene, file = Job(), snapshot("self", self), arguments.path("path", path)
        job.run(lambda: call(lib.kr_scene_convert, scene, file, job.options))

    def copy(self) -> "Scene":
        """A scene that can be edited apart from this one. The two share their arrays."""
        return Scene(self)

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> "Scene":
        return self.copy()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a keratin.Scene cannot be pickled; save it, and pass its path")


SceneLike = Scene | PathLike | Mapping[str, Any]


def snapshot(argument: str, source: object, name: PathLike | None = None) -> Handle:
    """A private copy of a scene, which a long call can use while the original is being edited."""
    if source is None:
        raise arguments.wrong_type(argument, "a Scene, a path or a dict", source)
    if not isinstance(source, Scene):
        return _load(argument, source, name)
    with source._lock:
        return Handle.create(lib.kr_scene_copy, lib.kr_scene_free, source._handle)


def with_overrides(
    source: SceneLike,
    samples: int | None = None,
    seed: int | None = None,
    width: int | None = None,
    height: int | None = None,
) -> Handle:
    """A snapshot, with the changes that the program's options of these names make."""
    scene = Scene.__new__(Scene)
    scene._handle, scene._lock = snapshot("scene", source), threading.RLock()
    if samples is not None:
        scene.set("render.samples", arguments.integer("samples", samples, 1, 2**30))
    if seed is not None:
        scene.set("render.seed", arguments.integer("seed", seed, 0, 10**15))
    if width is not None or height is not None:
        scene.set_resolution(width, height)
    return scene._handle
