"""Laying out a caller's arrays as the structs of keratin/arrays.h."""

from collections.abc import Sequence
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as arguments
from ._errors import InputError
from ._structs import kr_mesh_arrays, kr_strand_arrays

# In the order of kr_curve_basis.
Basis = Literal["linear", "catmull_rom", "bspline", "bezier"]

# Arrays by the names of the struct's fields that point to them.
Arrays = dict[str, NDArray[Any]]


def _point_to(struct: Any, arrays: Arrays) -> None:
    for field, values in arrays.items():
        setattr(struct, field, arguments.address(values))
    struct.owners = arrays


def _sizes(name: str, value: ArrayLike, total: int, noun: str) -> NDArray[np.uint32]:
    """The sizes of the runs into which `total` items are divided."""
    sizes = arguments.array(name, value, "iu")
    arguments.check_shape(name, sizes, ("n",))
    result = arguments.indices(name, sizes, total + 1)
    if (found := result.sum(dtype=np.uint64)) != total:
        raise InputError(f"{name} add up to {found}, but there are {total} {noun}")
    return result


def _not_negative(name: str, values: NDArray[Any], dtype: type) -> NDArray[Any]:
    values = arguments.floats(name, values, dtype)
    arguments.refuse_where(name, values, values < 0, "it must not be negative")
    return values


def _linear_colors(name: str, value: ArrayLike, is_clamped: bool) -> NDArray[Any]:
    """Bytes are sRGB codes, as they are in a PLY file. Other numbers are linear, and one above 1 is
    taken for a code if it is an integer, or if the library would clamp it."""
    values = arguments.array(name, value)
    if values.dtype == np.uint8:
        return srgb_to_linear(np.arange(256) / 255).astype(np.float32).take(values)
    if is_clamped or values.dtype.kind != "f":
        rule = "linear colours run from 0 to 1; give 8-bit sRGB as numpy.uint8"
        arguments.refuse_where(name, values, values > 1.001, rule)
    return values


def srgb_to_linear(codes: NDArray[Any]) -> NDArray[Any]:
    """Decodes values from 0 to 1."""
    return np.where(codes <= 0.04045, codes / 12.92, ((codes + 0.055) / 1.055) ** 2.4)


def plain_width(width: ArrayLike | None) -> Any:
    """The value of the key "width", for a number or a (root, tip). None for any other width."""
    if width is None:
        return None
    values = arguments.array("width", width)
    is_pair = values.shape == (2,) and isinstance(width, tuple | list)
    return _not_negative("width", values, float).tolist() if is_pair or not values.ndim else None


def _for_each_point(
    name: str, value: ArrayLike, shape: tuple[int, ...], counts: Any, size: tuple[int, ...]
) -> NDArray[np.float32]:
    """Spreads an attribute that is given for each point or for each strand. `shape` is that of the
    points without their last axis, `counts` has each strand's points, and `size` is one value's."""
    values = arguments.array(name, value)
    shapes = (*shape, *size), (len(counts), *size)
    is_per_strand = arguments.check_shape(name, values, *shapes) == 1
    values = _not_negative(name, values, np.float32)
    return np.repeat(values, counts, axis=0) if is_per_strand else values


def strand_arrays(
    points: ArrayLike,
    counts: ArrayLike | None,
    width: ArrayLike | None,
    colors: ArrayLike | None,
    root_uvs: ArrayLike | None,
    basis: Basis,
) -> kr_strand_arrays:
    if arguments.text("basis", basis).decode(errors="replace") not in get_args(Basis):
        raise InputError(f"basis must be one of {', '.join(get_args(Basis))}, not {basis}")
    xyz = arguments.array("points", points)
    if counts is None and xyz.ndim == 2:
        raise InputError(
            f"points has the shape {xyz.shape}; give counts too, or the shape (strands, points, 3)"
        )
    arguments.check_shape("points", xyz, ("strands", "points", 3) if counts is None else ("n", 3))
    if not xyz.size:
        raise InputError("points is empty")
    shape, total = xyz.shape[:-1], xyz.size // 3
    is_double = xyz.dtype == np.float64
    field, dtype = ("double_points", np.float64) if is_double else ("points", np.float32)
    arrays: Arrays = {field: arguments.floats("points", xyz, dtype)}
    if counts is None:
        sizes = np.broadcast_to(shape[1], shape[0])
    else:
        sizes = arrays["counts"] = _sizes("counts", counts, total, "points")
    if width is not None:
        arrays["widths"] = _for_each_point("width", width, shape, sizes, ())
    if colors is not None:
        linear = _linear_colors("colors", colors, is_clamped=True)
        arrays["colors"] = _for_each_point("colors", linear, shape, sizes, (3,))
    if root_uvs is not None:
        uvs = arguments.array("root_uvs", root_uvs)
        arguments.check_shape("root_uvs", uvs, (len(sizes), 2))
        arrays["root_uvs"] = arguments.floats("root_uvs", uvs)
    struct = kr_strand_arrays(
        strand_count=len(sizes), point_count=total, basis=get_args(Basis).index(basis)
    )
    _point_to(struct, arrays)
    return struct


def _faces(faces: ArrayLike, face_sizes: ArrayLike | None, vertex_count: int) -> Arrays:
    corners = arguments.array("faces", faces, "iu")
    arguments.check_shape("faces", corners, ("faces", "corners") if face_sizes is None else ("n",))
    if not corners.size:
        raise InputError("faces is empty")
    if face_sizes is not None:
        sizes = _sizes("face_sizes", face_sizes, corners.size, "corners in faces")
    elif corners.shape[1] < 3:
        raise InputError(f"faces has the shape {corners.shape}, but a face has at least 3 corners")
    else:
        sizes = np.full(len(corners), corners.shape[1], np.uint32)
    return {"indices": arguments.indices("faces", corners, vertex_count), "face_sizes": sizes}


def mesh_arrays(
    positions: ArrayLike,
    faces: ArrayLike,
    face_sizes: ArrayLike | None,
    attributes: dict[str, ArrayLike | None],
    material_names: Sequence[str] | None,
    material_indices: ArrayLike | None,
) -> kr_mesh_arrays:
    """`attributes` has the arguments normals, uvs and colors, and their forms with "corner_"."""
    xyz = arguments.array("positions", positions)
    arguments.check_shape("positions", xyz, ("vertices", 3))
    if not xyz.size:
        raise InputError("positions is empty")
    arrays = {
        "positions": arguments.floats("positions", xyz),
        **_faces(faces, face_sizes, len(xyz)),
    }
    corners, face_count = arrays["indices"], len(arrays["face_sizes"])
    names = [arguments.text("material_names", name) for name in arguments.items(material_names)]
    struct = kr_mesh_arrays(
        vertex_count=len(xyz),
        corner_count=corners.size,
        face_count=face_count,
        material_count=len(names),
        material_names=arguments.texts(names),
    )
    for name, value in attributes.items():
        if value is None:
            continue
        field, values = name.removeprefix("corner_"), arguments.array(name, value)
        if field in arrays:
            raise InputError(f"give {field} or corner_{field}, but not both")
        rows = [xyz.shape[:1]] if field == name else [corners.shape, (corners.size,)]
        arguments.check_shape(name, values, *[(*row, 2 if field == "uvs" else 3) for row in rows])
        values = _linear_colors(name, values, is_clamped=False) if field == "colors" else values
        arrays[field] = arguments.floats(name, values)
        setattr(struct, f"{field}_per_corner", field != name)
    if material_indices is not None:
        if not names:
            raise InputError("material_indices needs material_names")
        slots = arguments.array("material_indices", material_indices, "iu")
        arguments.check_shape("material_indices", slots, (face_count,))
        arrays["material_indices"] = arguments.indices("material_indices", slots, len(names))
    _point_to(struct, arrays)
    return struct


def add_creases(struct: kr_mesh_arrays, creases: ArrayLike, sharpness: ArrayLike) -> None:
    """`sharpness` is one number, or one for each crease."""
    pairs, amounts = (
        arguments.array("creases", creases, "iu"),
        arguments.array("sharpness", sharpness),
    )
    arguments.check_shape("creases", pairs, ("creases", 2))
    arguments.check_shape("sharpness", amounts, (), (len(pairs),))
    arrays = {
        "crease_vertices": arguments.indices("creases", pairs, struct.vertex_count),
        "crease_sharpnesses": _not_negative("sharpness", np.full(len(pairs), amounts), np.float32),
    }
    struct.crease_count = len(pairs)
    _point_to(struct, struct.owners | arrays)
