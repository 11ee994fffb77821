"""Small scenes and arrays that several tests use."""

import keratin
import numpy as np

SQUARE = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], np.float32)
SQUARE_UVS = (SQUARE[:, :2] + 1) / 2


def front_view(pixels=16, **keys):
    """An orthographic view of the square from -1 to 1, under a white sky."""
    return keratin.Scene(
        {
            "camera": {
                "type": "orthographic",
                "position": [0, 0, 5],
                "target": [0, 0, 0],
                "height": 2,
            },
            "film": {"width": pixels, "height": pixels, "filter": "box", "transparent": True},
            "render": {"samples": 16},
            "lights": {"sky": {"type": "environment"}},
            **keys,
        }
    )


def comb(count=8, points=4):
    """Upright strands that cross the whole view, evenly spaced."""
    x, y = np.meshgrid(
        (np.arange(count) + 0.5) * 2 / count - 1, np.linspace(-2, 2, points), indexing="ij"
    )
    return np.stack([x, y, 0 * x], axis=-1).astype(np.float32)


def tuft():
    scene = front_view(materials={"fur": {"type": "hair", "eumelanin": 0.5}})
    scene.add_strands("tuft", comb(), width=0.1, material="fur")
    scene.set("lights.sun", {"type": "distant", "to_light": [1, 1, 1]})
    return scene
