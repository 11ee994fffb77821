"""keratin: a physically based path tracer for hair and surfaces.

    scene = keratin.Scene("shot.json")
    image = keratin.render(scene, samples=64)
    image.write("shot.exr")

This package is a thin binding over keratin's C API. Its manual is docs/python.md, in the folder
`keratin.DATA`.
"""

from ._errors import Error, InputError, KeratinWarning
from ._library import DATA, VERSION
from .bsdf import BSDF
from .comparison import Comparison, compare
from .files import convert_groom, info, schema
from .golden import check_golden, render_golden, run_golden_tests
from .image import Image, merge
from .lab import assess, fit
from .rendering import Renderer, render
from .scene import Scene
from .sequence import render_files

__version__ = VERSION

__all__ = [
    "BSDF",
    "DATA",
    "Comparison",
    "Error",
    "Image",
    "InputError",
    "KeratinWarning",
    "Renderer",
    "Scene",
    "assess",
    "check_golden",
    "compare",
    "convert_groom",
    "fit",
    "info",
    "merge",
    "render",
    "render_files",
    "render_golden",
    "run_golden_tests",
    "schema",
]
