"""Rendering to files, as `keratin render` does: frames, turntables, sweeps and contact sheets."""

import os
from collections.abc import Iterable, Mapping
from ctypes import byref
from pathlib import Path
from typing import Any

from . import _arguments as arguments
from ._arguments import PathLike
from ._errors import InputError, warn
from ._job import Job
from ._library import Handle, call, exception_for, lib
from ._progress import Progress
from ._structs import EVENT_FAILED, EVENT_WROTE, EventCallback, kr_sequence_options
from .rendering import part_fields
from .scene import SceneLike, with_overrides


def _frames(frames: str | Iterable[int] | None) -> bytes | None:
    if frames is None or isinstance(frames, str):
        return None if frames is None else arguments.text("frames", frames)
    least = -arguments.MAX_INT
    return b",".join(b"%d" % arguments.integer("frames", f, least) for f in arguments.items(frames))


def _sweep(path: str, values: object) -> bytes:
    """A string is in the program's notation, such as "0.1:0.5:5"."""
    if isinstance(values, str):
        listed = arguments.text("sweeps", values)
    else:
        listed = b",".join(arguments.to_json("sweeps", value) for value in arguments.items(values))
    return arguments.text("sweeps", path) + b"=" + listed


def render_files(
    scene: SceneLike,
    outputs: PathLike | Iterable[PathLike],
    *,
    frames: str | Iterable[int] | None = None,
    turntable: int | None = None,
    sweeps: Mapping[str, Iterable[object]] | None = None,
    contact_sheet: PathLike | None = None,
    stats: PathLike | None = None,
    force: bool = False,
    samples: int | None = None,
    seed: int | None = None,
    width: int | None = None,
    height: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
    time_limit: float | None = None,
    checkpoint: PathLike | None = None,
    part: tuple[int, int] | None = None,
) -> list[Path]:
    """Renders one picture or a sequence to files, and returns the images that it wrote.

    The keywords are the options of `keratin render`. `sweeps` maps dotted paths to their values. In
    a sequence, a run of # in an output's name stands for the picture's number, and pictures that
    are up to date are skipped. A picture that fails does not stop the others, and the last such
    error is raised at the end.
    """
    job, written, failures = Job(threads), [], []
    files = [arguments.path("outputs", output) for output in arguments.items(outputs)]
    if not files:
        raise InputError("outputs is empty")

    def on_event(user: int, pointer: Any) -> bool:
        event = pointer.contents
        if event.type == EVENT_WROTE:
            written.append(Path(os.fsdecode(event.path)))
        elif event.type == EVENT_FAILED:
            failures.append(exception_for(event.status, event.error.contents))
        return bool(job.on_event(user, pointer))

    settings = kr_sequence_options(
        outputs=arguments.texts(files),
        frames=_frames(frames),
        turntable=arguments.count("turntable", turntable),
        sweeps=arguments.texts(_sweep(*s) for s in arguments.mapping("sweeps", sweeps).items()),
        contact_sheet=arguments.optional_path("contact_sheet", contact_sheet),
        stats=arguments.optional_path("stats", stats),
        force=arguments.flag("force", force),
        time_limit=arguments.seconds("time_limit", time_limit),
        checkpoint=arguments.optional_path("checkpoint", checkpoint),
        on_event=EventCallback(on_event),
        **part_fields(part),
    )
    source = with_overrides(scene, samples, seed, width, height)

    def work() -> None:
        create, free = lib.kr_sequence_create, lib.kr_sequence_free
        call(
            lib.kr_sequence_render,
            Handle.create(create, free, source, byref(settings), job.options),
        )

    try:
        job.run(work, progress)
    finally:
        for failure in failures[:-1]:
            warn(str(failure))
    return written
