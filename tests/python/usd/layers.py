"""Writing USD layers as text, and measuring what keratin draws of them."""

from pathlib import Path

import keratin
import numpy as np
import pytest

# The view runs from -4 to 4.
PIXELS_PER_UNIT = 8
CAMERA = {
    "type": "orthographic",
    "position": [0, 0, 20],
    "target": [0, 0, 0],
    "up": [0, 1, 0],
    "height": 8,
}

# The inside of a mesh: a unit square that faces +Z.
SQUARE = """
point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
int[] faceVertexCounts = [4]
int[] faceVertexIndices = [0, 1, 2, 3]
texCoord2f[] primvars:st = [(0, 0), (1, 0), (1, 1), (0, 1)] (interpolation = "vertex")
uniform token subdivisionScheme = "none"
"""


TRANSLATED = 'uniform token[] xformOpOrder = ["xformOp:translate"]'


def prim(kind, name, *lines, metadata=""):
    return "\n".join([f'def {kind} "{name}" ({metadata})', "{", *lines, "}"])


def square(name="square", *lines, metadata=""):
    return prim("Mesh", name, SQUARE, *lines, metadata=metadata)


def move(x, y, z=0):
    return f"double3 xformOp:translate = ({x}, {y}, {z})\n{TRANSLATED}"


def write(*prims, name="shot.usda", metadata="metersPerUnit = 1"):
    Path(name).write_text("\n".join(["#usda 1.0", f"(\n{metadata}\n)", *prims, ""]))
    return name


def scene(file, frame=None, samples=16, **keys):
    """`keys` are those of "import"."""
    result = keratin.Scene(
        {
            "import": {"file": str(file), **keys},
            "camera": CAMERA,
            "film": {
                "width": 64,
                "height": 64,
                "filter": "box",
                "transparent": True,
                "aovs": ["albedo"],
            },
            "render": {"samples": samples},
        }
    )
    if frame is not None:
        result.set("frame", frame)
    return result


def view(file, **options):
    return keratin.render(scene(file, **options))


def at(pixels, x, y):
    return pixels[int((4 - y) * PIXELS_PER_UNIT), int((4 + x) * PIXELS_PER_UNIT)]


def shape(image):
    """The area that is drawn, and its centroid's x and y."""
    alpha = image.rgba[..., 3] / PIXELS_PER_UNIT**2
    rows, columns = (np.indices(alpha.shape) + 0.5) / PIXELS_PER_UNIT - 4
    area = alpha.sum()
    return (area, (alpha * columns).sum() / area, -(alpha * rows).sum() / area) if area else (0,)


def near(*numbers):
    return pytest.approx(numbers, abs=0.02)


BOUND = "rel material:binding = </m>"


def material(*shaders, context=""):
    """The material /m, whose surface is its shader "s"."""
    return prim(
        "Material", "m", f"token outputs:{context}surface.connect = </m/s.outputs:out>", *shaders
    )


def shader(name, identifier, *lines, output="token outputs:out"):
    return prim("Shader", name, f'uniform token info:id = "{identifier}"', output, *lines)


def converted(file, **options):
    """The keys of the scene that `keratin convert` writes."""
    keratin.Scene({"import": {"file": file, **options}}).convert("converted.json")
    return keratin.Scene("converted.json").to_dict()
