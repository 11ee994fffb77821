"""Loading libkeratin, calling its functions, and owning what they return."""

import ctypes
import importlib.util
import json
import os
import sys
import weakref
from ctypes import byref, c_bool, c_char_p, c_double, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any

from ._errors import NO_FILE, Error, InputError, without_dict_name
from ._structs import kr_error

PACKAGE = Path(__file__).parent

# The example scenes, the manual and the C headers.
DATA = PACKAGE / "share" / "keratin"

KR_OK, KR_ERROR_INPUT = 0, 2

# Each function's name without "kr_", its result and its parameters. A letter stands for a type:
# pointer, text, int, size_t, double, bool or void. A status is an int, and its error is a pointer.
_TYPES = dict(p=c_void_p, t=c_char_p, i=c_int, z=c_size_t, d=c_double, b=c_bool, v=None)
PROTOTYPES = """
version t:  text_free v:p  error_format t:ppz  text_write i:ttp
file_guard_create i:pp  file_guard_add_output i:ptp  file_guard_free v:p
file_info i:tbppp  groom_convert i:ttptpp  scene_json_schema i:pp

scene_load i:tpp  scene_parse i:ttpp  scene_copy i:ppp  scene_free v:p  scene_set i:pttp
scene_set_resolution i:piip  scene_set_strands i:ptpp  scene_set_mesh i:ptpp
scene_set_texture i:ptpp  scene_to_json i:ptpp  scene_save i:ptp  scene_assets i:pbppp
scene_info i:pbppp  scene_load_plugin i:ptp  scene_is_whole b:p  scene_get_material i:ptipp
scene_fit i:ppppppp  scene_convert i:ptpp

renderer_create i:pppp  renderer_set_scene i:ppp  renderer_render_with i:pppp
renderer_stats i:ppp  renderer_free v:p

image_create i:piiipp  image_read i:tpp  image_copy i:ppp  image_free v:p  image_width i:p
image_height i:p  image_channel_count i:p  image_channel_name t:pi  image_pixels p:p
image_samples i:p  image_layer i:ptpp  image_set i:pttp  image_write i:ptp  image_denoise i:ppp
image_merge i:pzppp  image_create_srgb i:piiipp

sequence_create i:ppppp  sequence_render i:pp  sequence_free v:p

criteria_create i:pp  criteria_set i:pttp  criteria_free v:p  compare i:pptpppp
comparison_text i:pbpp  comparison_passed b:p  comparison_free v:p  report_write i:pztp

golden_render i:ppppp  golden_test i:pptppppp  test_suite_create i:tpppp  test_suite_run i:pp
test_suite_json i:ppp  test_suite_junit i:ppp  test_suite_write_report i:pp  test_suite_free v:p

assessment_create i:ppppp  assessment_add_material i:ptpp  assessment_add_patch i:ppp
assessment_sweep i:ptpp  assessment_run i:pp  assessment_comparison p:pi  assessment_image p:pi
assessment_text i:pbpp  assessment_write_report i:pp  assessment_free v:p

bsdf_create i:ppp  bsdf_free v:p  bsdf_lobe_name t:pi  bsdf_eval_many i:pzppppp
bsdf_albedo i:pdppp  bsdf_plot i:ppzdpp  bsdf_fit i:pppppp  bsdf_bake i:pitpp
""".split()


# The library runs the USD importer with this Python, which is where "keratin[usd]" puts usd-core.
os.environ.setdefault("KERATIN_PYTHON", sys.executable or "python3")


def _load() -> ctypes.CDLL:
    """A CDLL releases the GIL during each call."""
    library = ctypes.CDLL(str(PACKAGE / "lib" / "libkeratin.so.0"))
    for name, signature in zip(PROTOTYPES[::2], PROTOTYPES[1::2], strict=True):
        function = getattr(library, f"kr_{name}")
        function.restype = _TYPES[signature[0]]
        function.argtypes = [_TYPES[letter] for letter in signature[2:]]
    return library


def _offer_slang() -> None:
    """Tells the library of this environment's slangpy, which `python3` on the PATH may not have."""
    spec = importlib.util.find_spec("slangpy")
    if spec and spec.origin:
        os.environ.setdefault("KERATIN_SLANG", os.path.dirname(spec.origin))


lib = _load()
_offer_slang()
VERSION: str = lib.kr_version().decode()


def decode(text: bytes) -> str:
    return text.decode(errors="replace")


def exception_for(status: int, error: kr_error) -> Error:
    """Makes the exception that stands for a failed call."""
    buffer = ctypes.create_string_buffer(ctypes.sizeof(error))
    message = decode(lib.kr_error_format(byref(error), buffer, len(buffer)))
    exception = (InputError if status == KR_ERROR_INPUT else Error)(without_dict_name(message))
    exception.place, exception.cause = decode(error.place), decode(error.cause)
    if not os.fsdecode(error.file).endswith(NO_FILE):
        exception.file = os.fsdecode(error.file)
        exception.line, exception.column = error.line, error.column
    return exception


def call(function: Any, *arguments: object) -> None:
    """Calls a function whose last parameter is a kr_error, and raises that if the call fails."""
    error = kr_error()
    status = function(*arguments, byref(error))
    if status != KR_OK:
        raise exception_for(status, error)


def call_for_text(function: Any, *arguments: object) -> str:
    """Calls a function that gives a new string just before its error."""
    text = c_char_p()
    try:
        call(function, *arguments, byref(text))
        return decode(text.value or b"")
    finally:
        lib.kr_text_free(text)


def call_for_json(function: Any, *arguments: object) -> Any:
    return json.loads(call_for_text(function, *arguments))


class Handle:
    """A pointer that can be passed to the library. It is freed when it is no longer used."""

    def __init__(self, free: Any) -> None:
        """Makes a null pointer. Pass `out` to the function that fills it."""
        self._as_parameter_ = c_void_p()
        self.out = byref(self._as_parameter_)
        self.owner: object = None  # is kept alive for as long as this is
        if free:
            weakref.finalize(self, free, self._as_parameter_).atexit = False

    @classmethod
    def create(cls, function: Any, free: Any, *arguments: object) -> "Handle":
        """Calls a function that gives a new object just before its error."""
        handle = cls(free)
        call(function, *arguments, handle.out)
        return handle

    def part(self, address: int) -> "Handle":
        """A handle for something that this one owns."""
        part = Handle(None)
        part._as_parameter_.value, part.owner = address, self
        return part

    @property
    def address(self) -> int | None:
        return self._as_parameter_.value
