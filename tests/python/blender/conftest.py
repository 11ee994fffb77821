"""Blender's libraries are made global, as they are in its own program, so that any clash between
their symbols and keratin's shows here."""

import os
import sys

import pytest

flags = sys.getdlopenflags()
sys.setdlopenflags(flags | os.RTLD_GLOBAL)
import bpy  # noqa: E402

sys.setdlopenflags(flags)

import keratin.blender  # noqa: E402
import stage  # noqa: E402


@pytest.fixture(autouse=True)
def scene():
    """An empty stage, with keratin registered."""
    stage.reset()
    keratin.blender.register()
    return bpy.context.scene
