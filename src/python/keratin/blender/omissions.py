"""Naming what keratin cannot translate, so that nothing is dropped silently."""

from .._errors import warn


class Omissions:
    """Gives each distinct message once, as a KeratinWarning."""

    def __init__(self) -> None:
        self._given: set[str] = set()

    def add(self, owner: str, message: str) -> None:
        """`owner` is such as 'material "Skin"'."""
        text = f"{owner}: {message}"
        if text not in self._given:
            self._given.add(text)
            warn(text)
