"""keratin's exceptions and warnings."""

import inspect
import re
import warnings
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .image import Image

# What stands for the file of a scene that was given as a dict.
NO_FILE = "<dict>"


class Error(Exception):
    """Any failure. Those of its attributes that do not apply are empty or 0."""

    file = ""
    line = 0
    column = 0
    place = ""  # a dotted path in the scene, or a part of a binary file
    cause = ""
    image: "Image | None" = None  # the finished render, if only its denoising or checkpoint failed


class InputError(Error, ValueError):
    """A mistake in an argument, a scene or an asset."""


class WrongTypeError(InputError, TypeError):
    """An argument of the wrong type."""


class KeratinWarning(UserWarning):
    """Something that does not stop the work, but that may not be what was meant."""


def without_dict_name(message: str) -> str:
    """Removes the file, line and column from a message about a scene that has no file."""
    return re.sub(rf"^[^\n]*?{NO_FILE}(:\d+)*: ", "", message)


def warn(message: str) -> None:
    """Gives a warning, which is attributed to the nearest caller outside this package."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(without_dict_name(message), KeratinWarning, stacklevel=level)
