"""Showing keratin's warnings in Blender's interface."""

import contextlib
import warnings
from collections.abc import Iterator
from typing import Any

from .._errors import KeratinWarning


@contextlib.contextmanager
def warnings_reported_by(reporter: Any) -> Iterator[None]:
    """`reporter` is a render engine or an operator."""
    with warnings.catch_warnings():
        warnings.simplefilter("always", KeratinWarning)
        warnings.showwarning = lambda message, *_: reporter.report(
            {"WARNING"}, f"keratin: {message}"
        )
        yield
