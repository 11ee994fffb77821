"""Write the globe and the iris texture of eye.json into this folder. Needs NumPy and Pillow."""

from pathlib import Path

import numpy as np
from PIL import Image

GLOBE_RADIUS = 12.0  # millimetres
LIMBUS_RADIUS = 5.8  # where the cornea meets the sclera
PUPIL_RADIUS = 1.7
AROUND = 48

# A ring of vertices: its radius, its z, and the radial and z parts of its normal.
Ring = tuple[float, float, float, float]


def sclera_rings() -> list[Ring]:
    angles = np.linspace(np.arcsin(LIMBUS_RADIUS / GLOBE_RADIUS), np.pi, 18)
    return [
        (GLOBE_RADIUS * s, GLOBE_RADIUS * c, s, c)
        for s, c in zip(np.sin(angles), np.cos(angles), strict=True)
    ]


def iris_rings() -> list[Ring]:
    """A shallow dish that sinks from the limbus toward the pupil."""
    radii = np.linspace(PUPIL_RADIUS, LIMBUS_RADIUS, 6)
    limbus_z, curvature = np.sqrt(GLOBE_RADIUS**2 - LIMBUS_RADIUS**2), 0.07
    return [
        (r, limbus_z - curvature * (LIMBUS_RADIUS**2 - r**2) / 2, -curvature * r, 1) for r in radii
    ]


def lathe(material: str, rings: list[Ring]) -> str:
    """A surface of revolution about Z, with UVs that project the iris from the front."""
    lines = [f"usemtl {material}"]
    for radius, z, normal_radial, normal_z in rings:
        for angle in np.linspace(0, 2 * np.pi, AROUND, endpoint=False):
            c, s = np.cos(angle), np.sin(angle)
            u, v = 0.5 + 0.5 * radius / LIMBUS_RADIUS * np.array([c, s])
            lines += [
                f"v {radius * c:.3f} {radius * s:.3f} {z:.3f}",
                f"vt {u:.3f} {v:.3f}",
                f"vn {normal_radial * c:.3f} {normal_radial * s:.3f} {normal_z:.3f}",
            ]
    for start in range(-len(rings) * AROUND, -AROUND, AROUND):
        for i in range(AROUND):
            here, after = start + i, start + (i + 1) % AROUND
            corners = (here, here + AROUND, after + AROUND, after)
            lines.append("f " + " ".join(f"{k}/{k}/{k}" for k in corners))
    return "\n".join(lines) + "\n"


def iris_picture(size: int = 256) -> Image.Image:
    """Radial fibres, amber at the pupil and blue-green farther out, with a dark ring at the rim."""
    random = np.random.default_rng(1)
    y, x = (np.mgrid[:size, :size] + 0.5) / size * 2 - 1
    radius, angle = np.hypot(x, y), np.arctan2(y, x)
    fibres = np.zeros_like(radius)
    for count in random.integers(12, 110, 40):
        phase, twist, swell = random.uniform(0, 2 * np.pi, 3)
        fibres += (
            np.sin(count * angle + phase + twist * radius) * np.sin(9 * radius + swell) / count**0.3
        )
    outward = np.clip((radius + 0.02 * fibres - 0.42) / 0.2, 0, 1)[..., None]
    color = (1 - outward) * [0.34, 0.17, 0.04] + outward * [0.11, 0.24, 0.27]
    color *= (np.exp(0.25 * fibres) * np.clip((1.03 - radius) / 0.12, 0.2, 1))[..., None]
    return Image.fromarray((255 * np.clip(color, 0, 1) ** (1 / 2.2)).astype(np.uint8))


def main() -> None:
    folder, iris = Path(__file__).parent, iris_rings()
    pupil: list[Ring] = [(0, iris[0][1], 0, 1), iris[0]]
    parts = [lathe("pupil", pupil), lathe("iris", iris), lathe("sclera", sclera_rings())]
    (folder / "globe.obj").write_text("# Made by make_eye.py\n" + "".join(parts))
    iris_picture().save(folder / "iris.png", optimize=True)


if __name__ == "__main__":
    main()
