"""A scene that Blender exports as USD or glTF must look as it does in the Blender engine."""

import math
import warnings

import bpy
import keratin
import numpy as np
import pytest
import stage
from stage import Tree, add, assign, ball, cube, image, light, material, pattern, plane, principled
from test_against_cycles import blocks

EXPORTERS = {
    "preview.usdc": lambda path: bpy.ops.wm.usd_export(filepath=path),
    "materialx.usdz": lambda path: bpy.ops.wm.usd_export(
        filepath=path, generate_materialx_network=True
    ),
    "y_up_centimetres.usda": lambda path: bpy.ops.wm.usd_export(
        filepath=path,
        convert_orientation=True,
        convert_scene_units="CENTIMETERS",
        use_instancing=True,
    ),
    "shot.glb": lambda path: bpy.ops.export_scene.gltf(
        filepath=path, export_cameras=True, export_lights=True, export_apply=True
    ),
    "unitless.gltf": lambda path: bpy.ops.export_scene.gltf(
        filepath=path,
        export_cameras=True,
        export_lights=True,
        export_apply=True,
        export_format="GLTF_SEPARATE",
        export_import_convert_lighting_mode="COMPAT",
    ),
}


def common_scene(folder):
    """What both formats carry."""
    waves = np.sin(np.linspace(0, 2 * math.pi, 32))[:, None] * (0.3, 0.2, 0, 0) + (0.5, 0.5, 0.9, 1)

    def floor(t):
        uv = t.Mapping(t.TexCoord(output="UV"), (0.1, 0.3, 0), (0, 0, 0.5), (1.5, 1.5, 1))
        normals = image(np.tile(waves, (4, 1, 1)), is_data=True, file=folder / "normals.png")
        color = t.TexImage(uv, image=image(pattern(), file=folder / "floor.png"))
        return t.BsdfPrincipled(color, Normal=t.NormalMap(1, t.TexImage(image=normals)))

    plane(material(floor), size=3.4, location=(0, 0, -0.5))
    ball(principled(Base_Color=(0.9, 0.7, 0.3), Metallic=1, Roughness=0.4), 0.45, (-0.9, 0, 0))
    ball(
        principled(Base_Color=(0.1, 0.3, 0.6), Coat_Weight=1, Coat_Roughness=0.35),
        0.45,
        (0.9, 0.3, 0),
    )
    smooth = cube(principled(Base_Color=(0.7, 0.2, 0.1)), size=0.8, location=(0, 0.5, 0))
    smooth.data.shade_smooth()
    assign(smooth.modifiers.new("smooth", "SUBSURF"), levels=3, render_levels=3)
    glow = cube(
        principled(Emission_Color=(0.2, 1, 0.4), Emission_Strength=1.5),
        size=0.3,
        location=(0, -1, -0.3),
    )
    add("mirrored", glow.data, location=(0.8, -0.9, -0.2), scale=(-1, 0.5, 1.5))
    light("SUN", energy=1.5, angle=0)
    light("POINT", (-2, -1, 1), energy=60, shadow_soft_size=0, color=(1, 0.8, 0.6))
    light("SPOT", (1, 1, 3), energy=150, shadow_soft_size=0, spot_size=0.8, spot_blend=0.3)


def add_what_only_usd_carries(folder):
    light("AREA", (2, 0, 2), energy=15, shape="RECTANGLE", size=2, size_y=0.5)
    light("AREA", (-1, -2, 2), energy=10, shape="DISK", color=(0.4, 0.5, 1))
    light("POINT", (0, -2, 1), energy=20, shadow_soft_size=0.3, use_soft_falloff=False)
    bpy.data.lights["lamp"].angle = 0.3
    tree = Tree(bpy.context.scene.world)
    sky = image(pattern(64)[::2] ** 2, is_float=True, file=folder / "sky.exr")
    vector = tree.Mapping(tree.TexCoord(), Rotation=(0, 0, 0.7))
    tree.feed(stage.sky(1).inputs["Color"], tree.TexEnvironment(vector, image=sky))
    stage.curtain(principled(Base_Color=(0.5, 0.3, 0.1)), count=60, radius=0.008).location = (
        0,
        1.5,
        0.4,
    )
    bpy.context.scene.render.film_transparent = False
    assign(bpy.context.scene.camera.data, shift_x=0.05, shift_y=-0.04)


def assert_export_matches(name, folder):
    for tree in (each.node_tree for each in bpy.data.materials):
        tree.nodes.remove(tree.nodes["Principled BSDF"])  # unused, but the USD exporter takes it
    expected = stage.render("KERATIN", 256).rgba
    EXPORTERS[name](str(folder / name))
    scene = keratin.Scene(folder / name)
    scene.set("film.transparent", bpy.context.scene.render.film_transparent)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*divided its lights by 683")
        found = keratin.render(scene, width=80, samples=256).rgba
    assert found.mean((0, 1)) == pytest.approx(expected.mean((0, 1)), rel=0.03)
    assert np.abs(found - expected)[..., 3].max() < 0.3
    ours, theirs = blocks(found[..., :3], 10), blocks(expected[..., :3], 10)
    assert (np.abs(ours - theirs) / (theirs + theirs.mean())).max() < 0.03


@pytest.mark.parametrize("name", EXPORTERS)
def test_an_export_matches_the_engine(name, tmp_path):
    common_scene(tmp_path)
    if ".usd" in name:
        add_what_only_usd_carries(tmp_path)
    assert_export_matches(name, tmp_path)


def test_an_orthographic_camera_matches_the_engine(tmp_path, scene):
    common_scene(tmp_path)
    assign(scene.camera.data, type="ORTHO", ortho_scale=4)
    assert_export_matches("shot.glb", tmp_path)


def test_a_plain_world_matches_the_engine(tmp_path):
    common_scene(tmp_path)
    stage.sky(0.3).inputs["Strength"].default_value = 2
    assert_export_matches("preview.usdc", tmp_path)


def test_an_alembic_camera_sees_what_blenders_does(tmp_path, scene):
    stage.still_life()
    assign(scene.camera.data, lens=40, shift_x=0.1, shift_y=-0.05)
    scene.camera.rotation_euler.y = 0.2
    bpy.ops.wm.alembic_export(filepath=str(tmp_path / "shot.abc"), start=1, end=1)
    shot = keratin.Scene(tmp_path / "shot.abc")
    shot.set("film.transparent", True)
    found = keratin.render(shot, width=80, height=60, samples=64).rgba
    assert np.abs(found - stage.render("KERATIN").rgba)[..., 3].max() < 0.3
