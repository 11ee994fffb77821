"""Golden image tests, as `keratin test` runs them."""

from collections.abc import Iterable, Mapping
from ctypes import byref
from typing import Any

from . import _arguments as arguments
from ._arguments import PathLike
from ._job import Job
from ._library import KR_OK, Handle, call, call_for_json, call_for_text, lib
from ._progress import Progress
from ._structs import EditCallback, kr_test_options
from .comparison import Comparison, criteria_for
from .image import Image, ImageLike, handle_of, wrap
from .scene import SceneLike, with_overrides


def render_golden(
    scene: SceneLike,
    *,
    samples: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
    **criteria: object,
) -> Image:
    """Renders a golden: with its variance, and with enough samples for the criteria to be tested.

    The further keywords are the options of `keratin test`, such as `sensitivity=0.02`.
    """
    job, source, limits = Job(threads), with_overrides(scene, samples, seed), criteria_for(criteria)
    create, free = lib.kr_golden_render, lib.kr_image_free
    return wrap(job.run(lambda: Handle.create(create, free, source, limits, job.options), progress))


def check_golden(
    scene: SceneLike,
    golden: ImageLike,
    *,
    samples: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
    **criteria: object,
) -> Comparison:
    """Renders a scene and compares it with its golden, with more samples while noise hides the
    verdict. The further keywords are the options of `keratin test`."""
    job, source, limits = Job(threads), with_overrides(scene, samples, seed), criteria_for(criteria)
    reference = handle_of("golden", golden)
    image, result = Handle(lib.kr_image_free), Handle(lib.kr_comparison_free)
    inputs = source, reference, None, limits, job.options
    job.run(lambda: call(lib.kr_golden_test, *inputs, image.out, result.out), progress)
    return Comparison(result, wrap(reference), wrap(image))


def _editor(changes: Mapping[str, object] | None, plugins: object) -> Any:
    """Makes the callback that changes each of a suite's scenes."""
    steps: list[tuple[Any, ...]] = [
        (lib.kr_scene_load_plugin, arguments.path("plugins", path))
        for path in arguments.items(plugins)
    ]
    for path, value in arguments.mapping("changes", changes).items():
        steps.append(
            (lib.kr_scene_set, arguments.text("changes", path), arguments.to_json("changes", value))
        )

    def edit(_user: int, _path: bytes, scene: int, error: Any) -> int:
        statuses = (function(scene, *values, error) for function, *values in steps)
        return int(next(filter(None, statuses), KR_OK))

    return EditCallback(edit)


def run_golden_tests(
    path: PathLike,
    *,
    update: bool = False,
    changes: Mapping[str, object] | None = None,
    plugins: Iterable[PathLike] = (),
    report: PathLike | None = None,
    junit: PathLike | None = None,
    threads: int | None = None,
    progress: Progress = None,
    **criteria: object,
) -> dict[str, Any]:
    """Tests a folder of scenes, or one scene, and returns the keys of `keratin test --json`.

    `changes` maps dotted paths to the values to set in each scene. The other keywords are the
    options of `keratin test`.
    """
    job, limits, folder = Job(threads), criteria_for(criteria), arguments.path("path", path)
    guard = Handle.create(lib.kr_file_guard_create, lib.kr_file_guard_free)
    if xml := arguments.optional_path("junit", junit):
        call(lib.kr_file_guard_add_output, guard, xml)
    settings = kr_test_options(
        update=arguments.flag("update", update),
        criteria=limits.address,
        report=arguments.optional_path("report", report),
        edit_scene=_editor(changes, plugins),
        guard=guard.address,
        on_event=job.on_event,
        owners=(limits, guard),
    )

    def work() -> dict[str, Any]:
        create, free = lib.kr_test_suite_create, lib.kr_test_suite_free
        suite = Handle.create(create, free, folder, byref(settings), job.options)
        call(lib.kr_test_suite_run, suite)
        if xml:
            call(lib.kr_text_write, call_for_text(lib.kr_test_suite_junit, suite).encode(), xml)
        if settings.report and not update:
            call(lib.kr_test_suite_write_report, suite)
        return dict(call_for_json(lib.kr_test_suite_json, suite))

    return job.run(work, progress)
