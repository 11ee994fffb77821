"""Rendering a scene into an Image."""

import threading
from collections.abc import Callable
from ctypes import byref
from typing import Any

from . import _arguments as arguments
from ._arguments import PathLike
from ._errors import Error
from ._job import Job
from ._library import Handle, call, call_for_json, lib
from ._progress import Progress
from ._structs import RefreshCallback, kr_render_options
from .image import Image, wrap
from .scene import Scene, SceneLike, with_overrides


def part_fields(part: tuple[int, int] | None) -> dict[str, int]:
    """The fields of a struct of options that choose one part of a render."""
    if part is None:
        return {}
    index, count = (arguments.integer("part", value, 1) for value in arguments.pair("part", part))
    return {"part": arguments.integer("part[0]", index, 1, count), "part_count": count}


def _refresher(job: Job, refresh: Callable[[Image], object]) -> Any:
    """Makes the callback that posts a copy of each unfinished picture. While one is waiting, later
    ones are dropped, so that a slow receiver cannot fill the memory."""
    if not callable(refresh):
        raise arguments.wrong_type("refresh", "a function", refresh)
    is_waiting = threading.Event()

    def deliver(image: Image) -> None:
        refresh(image)
        is_waiting.clear()

    def on_refresh(_user: int, image: int) -> None:
        if is_waiting.is_set():
            return
        try:
            copy = wrap(Handle.create(lib.kr_image_copy, lib.kr_image_free, image))
        except Error:  # there is no memory for a copy, but the render itself may still finish
            return
        is_waiting.set()
        job.post(lambda: deliver(copy))

    return RefreshCallback(on_refresh)


class Renderer:
    """Keeps what one render has loaded for the next, even if that is of another Scene.

    It reuses the geometry, BVHs, textures and tables that are the same in both, and gives the same
    pixels as a new renderer would.
    """

    def __init__(self) -> None:
        # It is taken out during a render, so that no two renders ever share it.
        self._idle: list[tuple[Job, Handle]] = []

    def _take(self, threads: int | None) -> tuple[Job, Handle]:
        fresh = Job(threads), Handle(lib.kr_renderer_free)
        try:
            kept = self._idle.pop()
        except IndexError:
            return fresh
        return kept if kept[0].threads == fresh[0].threads else fresh

    def render(
        self,
        scene: SceneLike,
        *,
        samples: int | None = None,
        seed: int | None = None,
        width: int | None = None,
        height: int | None = None,
        threads: int | None = None,
        progress: Progress = None,
        time_limit: float | None = None,
        checkpoint: PathLike | None = None,
        checkpoint_interval: float | None = None,
        part: tuple[int, int] | None = None,
        refresh: Callable[[Image], object] | None = None,
        refresh_interval: float = 1,
    ) -> Image:
        """Renders a scene. The keywords are the options of `keratin render`, with times in seconds.

        They do not change the scene. `part` is (index, count), counted from 1. `refresh` is called
        with the unfinished picture every `refresh_interval`. It and a `progress` function run on
        the calling thread, and an exception from either one cancels the render, as Ctrl-C does.
        """
        source = with_overrides(scene, samples, seed, width, height)
        settings = kr_render_options(
            checkpoint=arguments.optional_path("checkpoint", checkpoint),
            checkpoint_interval=arguments.seconds("checkpoint_interval", checkpoint_interval),
            time_limit=arguments.seconds("time_limit", time_limit),
            refresh_interval=arguments.seconds("refresh_interval", refresh_interval),
            **part_fields(part),
        )
        job, renderer = self._take(threads)
        if refresh is not None:
            settings.refresh = _refresher(job, refresh)

        def work() -> Image:
            if renderer.address:
                call(lib.kr_renderer_set_scene, renderer, source)
            else:
                call(lib.kr_renderer_create, source, job.options, renderer.out)
            image = wrap(Handle(lib.kr_image_free))
            try:
                call(lib.kr_renderer_render_with, renderer, byref(settings), image._handle.out)
            except Error as error:
                error.image = image if image._handle.address else None
                raise
            image.stats = call_for_json(lib.kr_renderer_stats, renderer)
            return image

        try:
            return job.run(work, progress)
        finally:
            if job.is_idle:
                self._idle[:] = [(job, renderer)]


def render(
    scene: SceneLike,
    *,
    samples: int | None = None,
    seed: int | None = None,
    width: int | None = None,
    height: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
    **options: Any,
) -> Image:
    """Renders a Scene, a file or a dict. See Renderer.render for the keywords.

    A Scene keeps what was loaded for it, so rendering it again after an edit loads only what has
    changed.
    """
    renderer = Renderer()
    if isinstance(scene, Scene):
        renderer = scene._renderer = scene._renderer or renderer
    return renderer.render(
        scene,
        samples=samples,
        seed=seed,
        width=width,
        height=height,
        threads=threads,
        progress=progress,
        **options,
    )
