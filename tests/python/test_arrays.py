"""Strands, meshes and textures from arrays, checked against what their geometry must cover."""

import gc
import json

import keratin
import numpy as np
import pytest

from scenes import SQUARE, SQUARE_UVS, comb, front_view


def coverage(scene):
    return keratin.render(scene, samples=256).rgba[..., 3].mean()


@pytest.mark.parametrize(
    "width, expected",
    [(0.1, 0.4), ((0.2, 0), 0.4), (np.full((8, 4), 0.05), 0.2), (np.repeat([0.2, 0.1], 4), 0.6)],
)
def test_each_form_of_width_covers_its_share_of_the_view(width, expected):
    scene = front_view()
    scene.add_strands("comb", comb(), width=0.01)
    scene.add_strands("comb", comb(), width=width)
    assert coverage(scene) == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        np.ndarray.tolist,
        lambda points: points.astype(">f8"),
        lambda points: points.repeat(2, axis=1)[:, ::2],
        lambda points: np.frombuffer(b"." + points.tobytes(), np.float32, offset=1).reshape(
            points.shape
        ),
    ],
)
def test_any_layout_of_points_gives_the_same_picture(convert):
    plain, other = front_view(), front_view()
    plain.add_strands("comb", comb(points=5), width=0.1)
    other.add_strands("comb", convert(comb(points=5)), width=0.1)
    assert np.array_equal(keratin.render(plain).rgba, keratin.render(other).rgba)


def test_counts_divide_flat_points():
    scene = front_view()
    points = np.concatenate([comb(1, 2)[0], comb(1, 5)[0] + (0.5, 0, 0)])
    scene.add_strands("two", points, counts=[2, 5], width=np.array([0.1, 0.3]))
    assert coverage(scene) == pytest.approx(0.2, abs=0.005)


def glowing(color):
    return {
        "type": "openpbr",
        "base_color": 0,
        "specular_weight": 0,
        "emission_luminance": 1,
        "emission_color": color,
    }


def test_a_texture_has_its_first_row_at_the_top():
    scene = front_view(pixels=4, materials={"m": glowing(1)})
    scene.set("film.filter", "center")
    texels = np.random.default_rng(0).random((4, 4, 3), np.float32)
    scene.add_mesh("square", SQUARE, [[0, 1, 2, 3]], uvs=SQUARE_UVS, material="m")
    scene.set_texture("materials.m.emission_color", texels)
    assert keratin.render(scene).rgb == pytest.approx(texels, abs=1e-5)


def test_faces_have_their_own_materials_and_corner_colors():
    painted = glowing({"nodes": {"output": {"type": "vertex_color"}}})
    scene = front_view(materials={"red": glowing([1, 0, 0]), "painted": painted})
    scene.add_mesh(
        "a.b",
        SQUARE,
        [0, 1, 2, 0, 2, 3],
        face_sizes=[3, 3],
        corner_colors=np.repeat([[0, 0, 1], [0, 1, 0]], 3, axis=0),
        material_names=["painted", "red"],
        material_indices=[1, 0],
        normals="smooth",
    )
    picture = keratin.render(scene).rgb
    assert (picture[-1, -2].tolist(), picture[0, 1].tolist()) == ([1, 0, 0], [0, 1, 0])


def test_colors_of_bytes_are_srgb_and_a_matrix_is_a_transform():
    scene = front_view(materials={"m": glowing({"nodes": {"output": {"type": "vertex_color"}}})})
    colors, matrix = np.tile(np.uint8([255, 188, 0]), (4, 1)), np.diag([0.5, 1, 1, 1])
    scene.add_mesh("a", SQUARE, [[0, 1, 2, 3]], colors=colors, material="m", transform=matrix)
    assert keratin.render(scene).rgba.mean((0, 1)) * 2 == pytest.approx([1, 0.503, 0, 1], abs=1e-3)


def test_a_saved_scene_renders_the_same(tmp_path):
    random = np.random.default_rng(1)
    scene = front_view(
        materials={"m": {"type": "openpbr"}, "h": {"type": "hair", "file_color": True}}
    )
    points = comb().astype(float) + (0, 0, 0.5)
    scene.add_strands(
        "comb",
        points,
        width=random.uniform(0.01, 0.1, (8, 4)),
        colors=random.random((8, 3)),
        basis="bezier",
        material="h",
    )
    scene.add_mesh("wall", SQUARE, [[0, 1, 2, 3]], corner_uvs=SQUARE_UVS, material="m")
    scene.set_texture(
        "materials.m.base_color", random.random((3, 5, 4)) / 2 + (0, 0, 0, 0.5), uv_scale=2
    )
    scene.set("film.exposure", 0.1 + 0.2)
    scene.save(tmp_path / "shot.json")
    assert json.loads((tmp_path / "shot.json").read_text())["film"]["exposure"] == 0.1 + 0.2
    assert np.array_equal(keratin.render(tmp_path / "shot.json").rgba, keratin.render(scene).rgba)


def test_arrays_are_views_that_keep_their_image_alive():
    scene = front_view()
    scene.add_strands("comb", comb(), width=0.1)
    scene.set("film.aovs", ["hair_lobes", "depth"])
    image = keratin.render(scene)
    rgba, lobe, depth = image.rgba, image.layer("hair_R"), image.layer("depth")
    assert (rgba.dtype, rgba.shape, lobe.shape, depth.shape) == (
        np.float32,
        (16, 16, 4),
        (16, 16, 3),
        (16, 16),
    )
    assert np.shares_memory(lobe, image.pixels) and np.shares_memory(np.asarray(image), rgba)
    assert not rgba.flags.writeable
    before = rgba.copy()
    del image, lobe, depth
    gc.collect()
    keratin.render(front_view())
    assert np.array_equal(rgba, before)


def test_rendering_again_reuses_what_did_not_change():
    scene = front_view(materials={"m": {"type": "hair"}})
    scene.add_strands("comb", comb(), width=0.1, material="m")
    assert keratin.render(scene).stats["reused_shapes"] == 0
    scene.set("materials.m.eumelanin", np.float32(0.25))
    again = keratin.render(scene)
    assert (again.stats["reused_shapes"], again.stats["reused_bvhs"]) == (1, 1)
    assert np.array_equal(again.rgba, keratin.render(scene.copy()).rgba)
