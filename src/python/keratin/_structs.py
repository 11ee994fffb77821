"""The structs and callback types of include/keratin/. Each class has its struct's name."""

from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char,
    c_char_p,
    c_double,
    c_int,
    c_size_t,
    c_void_p,
    sizeof,
)

Texts = POINTER(c_char_p)


def _fields(kind: type, names: str) -> list[tuple[str, type]]:
    return [(name, kind) for name in names.split()]


class Sized(Structure):
    """A struct that starts with its own size.

    A keyword that is not a field becomes an attribute. The attribute `owners` keeps alive the
    arrays and handles whose addresses the fields hold.
    """

    def __init__(self, **fields: object) -> None:
        super().__init__(size=sizeof(self), **fields)


class kr_error(Structure):
    _fields_ = [
        ("file", c_char * 1024),
        *_fields(c_int, "line column"),
        ("place", c_char * 256),
        ("cause", c_char * 1536),
    ]


class kr_event(Structure):
    _fields_ = [
        ("type", c_int),
        ("label", c_char_p),
        *_fields(c_int, "number count"),
        ("path", c_char_p),
        ("image", c_void_p),
        ("samples", c_int),
        ("seconds", c_double),
        ("status", c_int),
        ("error", POINTER(kr_error)),
        ("result", c_void_p),
    ]


# The values of kr_event_type that the binding uses.
EVENT_STARTED, EVENT_WROTE, EVENT_FAILED = 1, 7, 9

WarningCallback = CFUNCTYPE(None, c_void_p, c_char_p)
ProgressCallback = CFUNCTYPE(c_bool, c_void_p, c_double)
PhaseCallback = CFUNCTYPE(c_bool, c_void_p, c_int, c_double)
RefreshCallback = CFUNCTYPE(None, c_void_p, c_void_p)
EventCallback = CFUNCTYPE(c_bool, c_void_p, POINTER(kr_event))
EditCallback = CFUNCTYPE(c_int, c_void_p, c_char_p, c_void_p, POINTER(kr_error))


class kr_options(Sized):
    _fields_ = [
        ("size", c_size_t),
        ("threads", c_int),
        ("user", c_void_p),
        ("warning", WarningCallback),
        ("progress", ProgressCallback),
        ("asset", c_void_p),
        ("phase_progress", PhaseCallback),
    ]


class kr_strand_arrays(Sized):
    _fields_ = [
        *_fields(c_size_t, "size strand_count point_count"),
        *_fields(c_void_p, "points double_points counts widths colors root_uvs"),
        ("basis", c_int),
    ]


class kr_mesh_arrays(Sized):
    _fields_ = [
        *_fields(c_size_t, "size vertex_count"),
        ("positions", c_void_p),
        ("corner_count", c_size_t),
        ("indices", c_void_p),
        ("face_count", c_size_t),
        *_fields(c_void_p, "face_sizes normals uvs"),
        *_fields(c_bool, "normals_per_corner uvs_per_corner"),
        ("material_count", c_size_t),
        ("material_names", Texts),
        *_fields(c_void_p, "material_indices colors"),
        ("colors_per_corner", c_bool),
        ("crease_count", c_size_t),
        *_fields(c_void_p, "crease_vertices crease_sharpnesses"),
    ]


class kr_render_options(Sized):
    _fields_ = [
        ("size", c_size_t),
        *_fields(c_int, "part part_count"),
        ("checkpoint", c_char_p),
        *_fields(c_double, "checkpoint_interval time_limit"),
        ("refresh", RefreshCallback),
        ("refresh_interval", c_double),
    ]


class kr_sequence_options(Sized):
    _fields_ = [
        ("size", c_size_t),
        ("frames", c_char_p),
        ("turntable", c_int),
        ("sweeps", Texts),
        ("only", POINTER(c_int)),
        ("force", c_bool),
        ("outputs", Texts),
        *_fields(c_char_p, "contact_sheet stats"),
        *_fields(c_int, "part part_count"),
        ("checkpoint", c_char_p),
        *_fields(c_double, "checkpoint_interval refresh_interval"),
        ("no_refresh", c_bool),
        *_fields(c_double, "time_limit time_spent"),
        ("guard", c_void_p),
        ("on_event", EventCallback),
    ]


class kr_test_options(Sized):
    _fields_ = [
        ("size", c_size_t),
        ("update", c_bool),
        ("criteria", c_void_p),
        ("report", c_char_p),
        ("edit_scene", EditCallback),
        ("guard", c_void_p),
        ("on_event", EventCallback),
    ]


class kr_assessment_options(Sized):
    _fields_ = [
        ("size", c_size_t),
        ("criteria", c_void_p),
        ("max_samples", c_int),
        ("cache", c_char_p),
        ("plugins", Texts),
        ("report", c_char_p),
        ("guard", c_void_p),
        ("on_event", EventCallback),
        ("no_error_budget", c_bool),
    ]


class kr_fit_range(Structure):
    _fields_ = [("key", c_char_p), *_fields(c_double, "min max")]


class kr_fit_options(Sized):
    _fields_ = [
        ("size", c_size_t),
        ("criteria", c_void_p),
        ("views", POINTER(c_void_p)),
        ("fixed", Texts),
        ("ranges", POINTER(kr_fit_range)),
        ("cache", c_char_p),
        ("plugins", Texts),
        ("guard", c_void_p),
        ("on_event", EventCallback),
    ]
