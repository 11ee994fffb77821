"""The progress bar, for a terminal or a notebook."""

import shutil
import sys
import time
from collections.abc import Callable

from . import _arguments as arguments

# True shows a bar, False hides it, and None shows it in a terminal or a notebook. A function gets
# the name of the stage, and the fraction of it that is done.
Progress = bool | Callable[[str, float], object] | None

BAR_WIDTH = 24


class ProgressBar:
    """One line on standard error, which is erased at the end."""

    def __init__(self, progress: Progress) -> None:
        if progress is None:
            progress = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
        if not isinstance(progress, bool) and not callable(progress):
            raise arguments.wrong_type("progress", "True, False, None or a function", progress)
        self.report = progress if callable(progress) else self._draw if progress else None
        self._stage, self._start, self._line = "", 0.0, ""

    def _draw(self, stage: str, done: float) -> None:
        now = time.monotonic()
        if stage != self._stage:
            self._stage, self._start = stage, now
        line = f"[{'#' * round(done * BAR_WIDTH):{BAR_WIDTH}}] {done:4.0%} {stage}"
        if 0 < done < 1 and now - self._start > 1:
            line += f", {(now - self._start) * (1 - done) / done:.0f} s left"
        self._show(line[: shutil.get_terminal_size().columns - 1])

    def _show(self, line: str, end: str = "") -> None:
        if line != self._line:
            print(f"\r{line:{len(self._line)}}", end=end, file=sys.stderr, flush=True)
        self._line = line

    def close(self) -> None:
        self._show("", end="\r")
