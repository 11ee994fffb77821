"""Running a long call of the library on a thread of its own.

The caller's thread waits in ordinary Python, and runs the callbacks that the other one posts to it.
So Ctrl-C, or an exception from a callback, can cancel the call and then be raised as usual. Neither
could pass through the library's own stack frames.
"""

import contextlib
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from ctypes import byref
from functools import partial
from typing import Any, TypeVar

from . import _arguments as arguments
from . import _structs as structs
from ._errors import warn
from ._library import decode
from ._progress import Progress, ProgressBar

Result = TypeVar("Result")

# Indexed by kr_phase.
PHASES = ("loading", "building the BVH", "training the pilot", "fitting")

# A signal may be delivered to any thread, so the waiting one must wake this often to notice it.
POLL_SECONDS = 0.05


class _Mailbox:
    """The library's callbacks, which run on the worker thread and only post to the caller's."""

    def __init__(self) -> None:
        self.tasks: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self.report: Callable[[str, float], object] | None = None
        self.prefix = ""
        self.is_cancelled = False

    def on_warning(self, _user: int, message: bytes) -> None:
        self.tasks.put(partial(warn, decode(message)))

    def on_progress(self, _user: int, done: float, stage: str = "rendering") -> bool:
        if self.report:
            self.tasks.put(partial(self.report, self.prefix + stage, done))
        return not self.is_cancelled

    def on_phase(self, user: int, phase: int, done: float) -> bool:
        return self.on_progress(user, done, PHASES[phase])

    def on_event(self, _user: int, event: Any) -> bool:
        if event.contents.type == structs.EVENT_STARTED and event.contents.label:
            self.prefix = f"{decode(event.contents.label)}: "
        return not self.is_cancelled


class Job:
    """A kr_options, and a way to make the calls that use it, one at a time."""

    def __init__(self, threads: int | None = None) -> None:
        self.threads = arguments.count("threads", threads)
        self._mailbox = mailbox = _Mailbox()
        self.is_idle = True
        """It stays False if a second Ctrl-C ends the wait for a cancelled call."""
        self.on_event = structs.EventCallback(mailbox.on_event)
        self.options = byref(
            structs.kr_options(
                threads=self.threads,
                warning=structs.WarningCallback(mailbox.on_warning),
                progress=structs.ProgressCallback(mailbox.on_progress),
                phase_progress=structs.PhaseCallback(mailbox.on_phase),
            )
        )

    def post(self, task: Callable[[], object]) -> None:
        """Has the caller's thread run a task. Call it from the worker thread."""
        self._mailbox.tasks.put(task)

    def run(self, work: Callable[[], Result], progress: Progress = False) -> Result:
        """Runs `work` on a new thread, and returns or raises what it does."""
        mailbox = self._mailbox
        bar = ProgressBar(progress)
        mailbox.report, mailbox.prefix, mailbox.is_cancelled = bar.report, "", False
        tasks = mailbox.tasks = queue.SimpleQueue()
        outcome: Future[Result] = Future()

        def work_and_finish() -> None:
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)
            tasks.put(None)

        worker = threading.Thread(target=work_and_finish, name="keratin")
        try:
            self.is_idle = False
            worker.start()
            while True:
                with contextlib.suppress(queue.Empty):
                    task = tasks.get(timeout=POLL_SECONDS)
                    if task is None:
                        return outcome.result()
                    task()
        finally:
            mailbox.is_cancelled = True
            bar.close()
            if worker.ident:
                worker.join()
                self.is_idle = True
