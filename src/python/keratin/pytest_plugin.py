"""The pytest fixture `keratin_golden`, which gates a render or a screenshot against a golden."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pytest

from .comparison import Comparison, compare
from .golden import check_golden, render_golden
from .image import Image, ImageLike
from .scene import SceneLike

# The limit for an image whose test gives none.
DEFAULT_MAX_FLIP = 0.05
LIMITS = {"gate", "max_flip", "max_rmse", "max_relmse", "min_ssim", "max_mean_error"}


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("keratin").addoption(
        "--keratin-update", action="store_true", help="write goldens, and do not test against them"
    )


class Golden:
    """One test's goldens. They are EXRs in the folder "golden" beside the test's file."""

    def __init__(self, folder: Path, test_name: str, updates: bool) -> None:
        self._folder, self._test_name, self._updates = folder, test_name, updates
        self._unnamed_count = 0

    def check(self, scene: SceneLike, name: str | None = None, **options: Any) -> Comparison | None:
        """Renders a scene, and fails the test if that differs from the golden by more than noise.

        The keywords are those of keratin.check_golden. With --keratin-update, it returns None.
        """
        __tracebackhide__ = True
        return self._gate(
            name,
            lambda: render_golden(scene, **options),
            lambda golden: check_golden(scene, golden, **options),
        )

    def check_image(
        self,
        image: ImageLike,
        name: str | None = None,
        *,
        reference: SceneLike | None = None,
        **criteria: Any,
    ) -> Comparison | None:
        """Fails the test if an image, such as an engine's screenshot, is too far from the golden.

        The golden is made from the image itself, or by path tracing the scene `reference`. The
        keywords are those of keratin.compare. Without any limit, FLIP may be up to 0.05.
        """
        __tracebackhide__ = True
        if not LIMITS & criteria.keys():
            criteria["max_flip"] = DEFAULT_MAX_FLIP
        return self._gate(
            name,
            lambda: Image(image) if reference is None else render_golden(reference),
            lambda golden: compare(golden, image, **criteria),
        )

    def _file_stem(self, name: str | None) -> str:
        if name is None:
            self._unnamed_count += 1
            name = self._test_name + (f".{self._unnamed_count}" if self._unnamed_count > 1 else "")
        return quote(name, safe="[]=,+ ").removesuffix(".exr")

    def _gate(
        self, name: str | None, make: Callable[[], Image], test: Callable[[Path], Comparison]
    ) -> Comparison | None:
        __tracebackhide__ = True
        stem = self._file_stem(name)
        golden, failed = self._folder / "golden" / f"{stem}.exr", self._folder / "failed"
        render, report = failed / f"{stem}.exr", failed / f"{stem}.report"
        result = None
        if self._updates:
            image = make()
            golden.parent.mkdir(exist_ok=True)
            image.write(golden)
        elif not golden.exists():
            pytest.fail(f"{golden} is missing; make it with `pytest --keratin-update`")
        elif not (result := test(golden)).passed:
            result.write_report(report)
            result.image.write(render)
            pytest.fail(f"against {golden}:\n{result}\nThe report is {report / 'index.html'}")
        render.unlink(missing_ok=True)
        shutil.rmtree(report, ignore_errors=True)
        return result


@pytest.fixture
def keratin_golden(request: pytest.FixtureRequest) -> Golden:
    """Gates renders and screenshots against goldens. `--keratin-update` writes the goldens."""
    names = [request.path.stem, *request.node.nodeid.split("::")[1:]]
    return Golden(request.path.parent, ".".join(names), request.config.getoption("keratin_update"))
