"""Assessing real-time shaders against the path-traced picture, and fitting them to it."""

from collections.abc import Iterable, Mapping
from ctypes import byref, c_double, c_void_p
from typing import Any

from . import _arguments as arguments
from ._arguments import PathLike
from ._job import Job
from ._library import Handle, call, call_for_json, lib
from ._progress import Progress
from ._structs import kr_assessment_options, kr_fit_options, kr_fit_range
from .comparison import Comparison, criteria_for
from .image import wrap
from .scene import SceneLike, snapshot, with_overrides

# The index of the reference in kr_assessment_image.
REFERENCE = -1


def _numbered(argument: str, sources: object, noun: str) -> list[Handle]:
    """Loads patches or materials. A dict has no file by which to title it, so it gets a number."""
    return [
        snapshot(argument, source, f"{noun} {number}" if isinstance(source, Mapping) else None)
        for number, source in enumerate(arguments.items(sources), 1)
    ]


def _shared_fields(job: Job, limits: Handle, cache: object, plugins: object) -> dict[str, object]:
    """The fields that kr_assessment_options and kr_fit_options both have."""
    return {
        "criteria": limits.address,
        "cache": arguments.optional_path("cache", cache),
        "plugins": arguments.texts(arguments.path("plugins", p) for p in arguments.items(plugins)),
        "on_event": job.on_event,
    }


def _results(assessment: Handle) -> list[Comparison]:
    reference = wrap(assessment.part(lib.kr_assessment_image(assessment, REFERENCE)))
    results = []
    for index, keys in enumerate(call_for_json(lib.kr_assessment_text, assessment, True)):
        comparison = assessment.part(lib.kr_assessment_comparison(assessment, index))
        image = wrap(assessment.part(lib.kr_assessment_image(assessment, index)))
        results.append(Comparison(comparison, reference, image))
        results[-1].update(keys)
    return results


def assess(
    scene: SceneLike,
    candidates: SceneLike | Iterable[SceneLike] = (),
    *,
    materials: Mapping[str, SceneLike | Iterable[SceneLike]] | None = None,
    sweeps: Mapping[str, Iterable[object]] | None = None,
    plugins: Iterable[PathLike] = (),
    error_budget: bool = True,
    samples: int | None = None,
    max_samples: int | None = None,
    cache: PathLike | None = None,
    report: PathLike | None = None,
    threads: int | None = None,
    progress: Progress = None,
    **criteria: object,
) -> list[Comparison]:
    """Renders the scene and each candidate, and returns the entries of `keratin assess --json`.

    `candidates` are JSON merge patches of the scene. `materials` maps a material's name to
    the materials that are to replace it in turn. `sweeps` maps dotted paths to the values to try
    with each candidate. The other keywords are the options of `keratin assess`.
    """
    job, source = Job(threads), with_overrides(scene, samples)
    limits = criteria_for(criteria)
    settings = kr_assessment_options(
        owners=limits,
        max_samples=arguments.count("max_samples", max_samples),
        report=arguments.optional_path("report", report),
        no_error_budget=not arguments.flag("error_budget", error_budget),
        **_shared_fields(job, limits, cache, plugins),
    )
    steps: list[tuple[Any, ...]] = [
        (lib.kr_assessment_add_patch, patch)
        for patch in _numbered("candidates", candidates, "candidate")
    ]
    for name, replacements in arguments.mapping("materials", materials).items():
        for material in _numbered("materials", replacements, "material"):
            steps.append(
                (lib.kr_assessment_add_material, arguments.text("materials", name), material)
            )
    for path, values in arguments.mapping("sweeps", sweeps).items():
        listed = arguments.texts(arguments.to_json("sweeps", v) for v in arguments.items(values))
        steps.append((lib.kr_assessment_sweep, arguments.text("sweeps", path), listed))

    def work() -> list[Comparison]:
        create, free = lib.kr_assessment_create, lib.kr_assessment_free
        assessment = Handle.create(create, free, source, byref(settings), job.options)
        for function, *values in steps:
            call(function, assessment, *values)
        call(lib.kr_assessment_run, assessment)
        if settings.report:
            call(lib.kr_assessment_write_report, assessment)
        return _results(assessment)

    return job.run(work, progress)


def fit(
    scene: SceneLike,
    candidate: SceneLike,
    *,
    views: Iterable[SceneLike] = (),
    fixed: Iterable[str] = (),
    ranges: Mapping[str, tuple[float, float]] | None = None,
    plugins: Iterable[PathLike] = (),
    samples: int | None = None,
    cache: PathLike | None = None,
    threads: int | None = None,
    progress: Progress = None,
    **criteria: object,
) -> dict[str, Any]:
    """Fits a candidate's parameters to the scene's picture, and returns the keys of
    `keratin fit --json`. The fitted patch is under "candidate", and the given one is not changed.

    `views` are patches that each add a camera or a lighting. `fixed` names the parameters to leave
    alone, and `ranges` maps others to (least, most).
    """
    job, source = Job(threads), with_overrides(scene, samples)
    patch, patches = snapshot("candidate", candidate), _numbered("views", views, "view")
    bounds = [
        kr_fit_range(
            arguments.text("ranges", key),
            *(arguments.number("ranges", end) for end in arguments.pair("ranges", ends)),
        )
        for key, ends in arguments.mapping("ranges", ranges).items()
    ]
    limits = criteria_for(criteria)
    settings = kr_fit_options(
        views=(c_void_p * (len(patches) + 1))(*(view.address for view in patches)),
        fixed=arguments.texts(arguments.text("fixed", key) for key in arguments.items(fixed)),
        ranges=(kr_fit_range * (len(bounds) + 1))(*bounds),
        owners=(limits, patches),
        **_shared_fields(job, limits, cache, plugins),
    )
    errors, ratio = (c_double * 2)(), (c_double * 3)()
    inputs = source, patch, byref(settings), job.options
    job.run(lambda: call(lib.kr_scene_fit, *inputs, errors, ratio), progress)
    return {
        "version": 1,
        "error_before": errors[0],
        "error_after": errors[1],
        "mean_ratio": list(ratio),
        "candidate": call_for_json(lib.kr_scene_to_json, patch, None),
    }
