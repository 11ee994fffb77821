"""The Blender extension. Its code is in the keratin wheel, which Blender installs with it."""

from keratin.blender import register, unregister

__all__ = ["register", "unregister"]
