"""Describing and converting files."""

from ctypes import byref, c_double
from typing import Any

from . import _arguments as arguments
from ._arguments import PathLike
from ._job import Job
from ._library import call, call_for_json, lib


def info(path: PathLike) -> dict[str, Any]:
    """Describes a groom, mesh, image, material or scene, with the keys of `keratin info --json`."""
    job, file = Job(), arguments.path("path", path)
    return dict(job.run(lambda: call_for_json(lib.kr_file_info, file, True, job.options)))


def convert_groom(
    source: PathLike, output: PathLike, *, object: str | None = None, frame: float | None = None
) -> None:
    """Writes a file's strands as .hair, .obj, .ply or Mitsuba's .txt. `object` and `frame` choose
    from an Alembic file."""
    job = Job()
    values = (
        arguments.path("source", source),
        None if object is None else arguments.text("object", object),
        None if frame is None else byref(c_double(arguments.number("frame", frame))),
        arguments.path("output", output),
    )
    job.run(lambda: call(lib.kr_groom_convert, *values, job.options))


def schema() -> dict[str, Any]:
    """The JSON Schema of the scene format."""
    return dict(call_for_json(lib.kr_scene_json_schema))
