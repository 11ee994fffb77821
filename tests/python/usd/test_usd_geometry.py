"""Curves against the basis matrices of USD's schema, and meshes and shapes against closed forms."""

import math

import keratin
import numpy as np
import pytest
from layers import at, converted, move, near, prim, scene, shape, square, view, write

MATRICES = {
    "bezier": np.array([[-1, 3, -3, 1], [3, -6, 3, 0], [-3, 3, 0, 0], [1, 0, 0, 0]]),
    "bspline": np.array([[-1, 3, -3, 1], [3, -6, 3, 0], [-3, 0, 3, 0], [1, 4, 1, 0]]) / 6,
    "catmullRom": np.array([[-1, 3, -3, 1], [2, -5, 4, -1], [-1, 0, 1, 0], [0, 2, 0, 0]]) / 2,
}
POINTS = np.array([[-3, -3], [-3.5, 1], [-2, 3], [1, 3.5], [3, 2], [3.5, -2], [0, -3]])
WIDTH = 0.3


def trace(points, basis, wrap):
    """Many points along one curve."""
    t = np.linspace(0, 1, 200)[:, None]
    if wrap == "periodic":
        points = np.vstack([points, points[: 1 if basis in ("linear", "bezier") else 3]])
    elif wrap == "pinned" and basis in ("bspline", "catmullRom"):
        points = np.vstack([2 * points[0] - points[1], points, 2 * points[-1] - points[-2]])
    if basis == "linear":
        return np.vstack([a + (b - a) * t for a, b in zip(points, points[1:], strict=False)])
    starts = range(0, len(points) - 3, 3 if basis == "bezier" else 1)
    return np.vstack([t ** [3, 2, 1, 0] @ MATRICES[basis] @ points[i : i + 4] for i in starts])


def curves(points, *lines, kind="BasisCurves", counts=None):
    listed = ", ".join(f"({x}, {y}, 0)" for x, y in points)
    return prim(
        kind,
        "hair",
        f"point3f[] points = [{listed}]",
        f"int[] curveVertexCounts = {counts or [len(points)]}",
        *lines,
    )


def assert_follows(shot, expected):
    """Every point of the curve is covered, and no pixel far from it is."""
    alpha = view(shot).rgba[..., 3]
    rows, columns = np.nonzero(alpha)
    drawn = np.stack([columns + 0.5, -rows - 0.5], -1) / 8 + (-4, 4)
    assert np.linalg.norm(drawn[:, None] - expected, axis=-1).min(1).max() < WIDTH / 2 + 0.1
    assert min(at(alpha, *point) for point in expected[10:-10]) > 0.4


CONSTANT_WIDTH = f'float[] widths = [{WIDTH}] (interpolation = "constant")'


@pytest.mark.parametrize("wrap", ["nonperiodic", "periodic", "pinned"])
@pytest.mark.parametrize("basis", ["linear", *MATRICES])
def test_a_curve_follows_its_basis_and_its_wrap(basis, wrap):
    points = POINTS[:6] if (basis, wrap) == ("bezier", "periodic") else POINTS
    kind = (
        'uniform token type = "linear"' if basis == "linear" else f'uniform token basis = "{basis}"'
    )
    shot = write(curves(points, kind, f'uniform token wrap = "{wrap}"', CONSTANT_WIDTH))
    assert_follows(shot, trace(points, basis, wrap))


def test_a_rational_curve_is_an_arc():
    lines = (
        "int[] order = [3]",
        "double[] knots = [0, 0, 0, 1, 1, 1]",
        f"double[] pointWeights = [1, {0.5**0.5}, 1]",
    )
    angles = np.linspace(0, math.pi / 2, 200)
    shot = write(curves([(3, 0), (3, 3), (0, 3)], *lines, CONSTANT_WIDTH, kind="NurbsCurves"))
    assert_follows(shot, 3 * np.stack([np.cos(angles), np.sin(angles)], -1))


@pytest.mark.parametrize(
    ("interpolation", "widths", "expected"),
    [
        ("uniform", [0.5], 0.5),
        ("varying", [0.2, 1, 0.2], 0.6),
        ("vertex", [0, 0, 1.2, 0, 0], 0.575),
    ],
)
def test_widths_are_diameters_that_follow_their_interpolation(interpolation, widths, expected):
    lines = (
        'uniform token basis = "bspline"',
        f'float[] widths = {widths} (interpolation = "{interpolation}")',
    )
    alpha = view(write(curves([(x, 0) for x in (-8, -4, 0, 4, 8)], *lines))).rgba[..., 3]
    assert alpha[:, 15:17].mean(1).sum() / 8 == pytest.approx(expected, abs=0.03)


def test_curves_without_a_material_are_hair_of_their_display_colour():
    colors = 'color3f[] primvars:displayColor = [(1, 0, 0), (0, 0, 1)] (interpolation = "uniform")'
    points = [(-3, 1), (3, 1), (-3, -1), (3, -1)]
    shot = write(
        curves(points, 'uniform token type = "linear"', CONSTANT_WIDTH, colors, counts=[2, 2])
    )
    assert [each["type"] for each in converted(shot)["materials"].values()] == ["hair"]
    albedo = view(shot).layer("albedo")
    assert (at(albedo, 0, 1).argmax(), at(albedo, 0, -1).argmax()) == (0, 2)


def test_a_mesh_is_subdivided_by_default_and_keeps_its_corners_and_holes():
    rounded = square("a", 'token interpolateBoundary = "edgeOnly"').replace(
        '"none"', '"catmullClark"'
    )
    # The outline is then the closed B-spline of the square, which encloses 61/90 of it.
    assert shape(view(write(rounded))) == near(61 / 90, 0.5, 0.5)
    assert shape(view("shot.usda", subdivision=0)) == near(1, 0.5, 0.5)
    corners = "int[] cornerIndices = [0, 1, 2, 3]\nfloat[] cornerSharpnesses = [10, 10, 10, 10]\n}"
    assert shape(view(write(rounded[:-1] + corners))) == near(1, 0.5, 0.5)
    twice = (
        square("a", "int[] holeIndices = [1]")
        .replace("[4]", "[3, 3]")
        .replace("[0, 1, 2, 3]", "[0, 1, 2, 0, 2, 3]")
    )
    assert shape(view(write(twice))) == near(0.5, 2 / 3, 1 / 3)


@pytest.mark.parametrize("orientation", ["rightHanded", "leftHanded"])
def test_indexed_face_varying_primvars_stay_at_their_corners(orientation):
    colors = (
        'color3f[] primvars:displayColor = [(1, 0, 0), (0, 0, 1)] (interpolation = "faceVarying")'
    )
    lines = (
        colors,
        "int[] primvars:displayColor:indices = [0, 0, 1, 1]",
        f'uniform token orientation = "{orientation}"',
    )
    albedo = view(write(square("a", *lines))).layer("albedo")
    assert at(albedo, 0.5, 0.1)[0] > 0.8 and at(albedo, 0.5, 0.9)[2] > 0.8


@pytest.mark.parametrize(
    ("kind", "lines", "expected"),
    [
        ("Sphere", "double radius = 2", (4 * math.pi, 1, 0)),
        ("Cube", "double size = 3", (9, 1, 0)),
        ("Cylinder", 'uniform token axis = "X"', (4, 1, 0)),
        ("Cone", 'uniform token axis = "Y"', (2, 1, -1 / 3)),
        ("Capsule", 'uniform token axis = "Y"', (1 + math.pi / 4, 1, 0)),
        ("Plane", "double width = 3", (6, 1, 0)),
        (
            "Points",
            "point3f[] points = [(0, 2, 0), (0, -1, 0)]\nfloat[] widths = [1, 1]",
            (math.pi / 2, 1, 0.5),
        ),
    ],
)
def test_shapes_have_their_sizes(kind, lines, expected):
    assert shape(keratin.render(scene(write(prim(kind, "a", lines, move(1, 0)))))) == near(
        *expected
    )
