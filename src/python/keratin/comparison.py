"""Comparing two images, as `keratin compare` does."""

from collections.abc import Mapping
from ctypes import c_void_p
from typing import Any

from . import _arguments as arguments
from ._arguments import PathLike
from ._job import Job
from ._library import Handle, call, call_for_json, call_for_text, lib
from .image import Image, ImageLike, handle_of, wrap


def criteria_for(keys: Mapping[str, object]) -> Handle:
    """Makes a kr_criteria from keywords. One that is None keeps its default."""
    criteria = Handle.create(lib.kr_criteria_create, lib.kr_criteria_free)
    for key, value in keys.items():
        if value is not None:
            name = arguments.text("a keyword", key)
            call(lib.kr_criteria_set, criteria, name, arguments.to_json(key, value))
    return criteria


class Comparison(dict[str, Any]):
    """The keys of `keratin compare --json`, such as "flip". Printing it shows them as a table."""

    def __init__(self, handle: Handle, reference: Image, image: Image) -> None:
        super().__init__(call_for_json(lib.kr_comparison_text, handle, True))
        self._handle = handle
        self.reference = reference
        self.image = image
        """The image that was compared with the reference."""

    @property
    def passed(self) -> bool:
        """Whether every limit was met, and there was not too much noise to tell."""
        return bool(lib.kr_comparison_passed(self._handle))

    def write_report(self, folder: PathLike) -> None:
        """Writes an HTML report, with both images and their difference, as index.html."""
        listed = (c_void_p * 1)(self._handle.address)
        call(lib.kr_report_write, listed, 1, arguments.path("folder", folder))

    def __str__(self) -> str:
        return call_for_text(lib.kr_comparison_text, self._handle, False).rstrip()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle is a plain dict."""
        return dict, (dict(self),)


def compare(
    reference: ImageLike, test: ImageLike, *, threads: int | None = None, **criteria: object
) -> Comparison:
    """Measures how `test` differs from `reference`. Each is an Image, a path or an array.

    The keywords are the options of `keratin compare`, such as `block=4` or `max_flip=0.05`.
    """
    images = handle_of("reference", reference), handle_of("test", test)
    job, limits = Job(threads), criteria_for(criteria)
    free = lib.kr_comparison_free
    result = job.run(
        lambda: Handle.create(lib.kr_compare, free, *images, None, limits, job.options)
    )
    return Comparison(result, *map(wrap, images))
