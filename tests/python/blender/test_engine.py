"""The render engine: passes, frames, refining, cancelling, denoising, exporting and installing."""

import json
import subprocess
import sys
from pathlib import Path

import bpy
import keratin
import numpy as np
import pytest
import stage
from keratin.blender import engine, export_scene, to_scene
from shots import SHOTS

PROGRAM = Path(sys.executable).with_name("keratin")


def render_layers(scene, path):
    """Renders with keratin, and returns every pass as Blender saves it."""
    stage.assign(scene.render, engine="KERATIN", filepath=str(path))
    scene.render.image_settings.media_type = "MULTI_LAYER_IMAGE"
    scene.keratin.samples = 8
    bpy.ops.render.render(write_still=True)
    return keratin.Image(path)


def test_layers_become_passes(scene, tmp_path):
    SHOTS["particle_hair"](tmp_path)
    bpy.data.objects["lamp"].name = "Sün.001 — key"
    layer = stage.assign(bpy.context.view_layer, use_pass_z=True, use_pass_normal=True)
    stage.assign(layer.keratin, **dict.fromkeys(keratin.blender.passes.AOVS, True))
    saved, own = render_layers(scene, tmp_path / "passes.exr"), keratin.render(to_scene())
    for name in set(own.layers) - {"depth", "normal"}:
        assert np.array_equal(saved.layer(f"ViewLayer.{name}"), own.layer(name)), name
    assert np.array_equal(saved.layer("ViewLayer.Normal"), own.layer("normal"))
    depth = saved.layer("ViewLayer.Depth")
    assert depth[0, 0] == 1e10
    assert depth[30, 40] == pytest.approx(scene.camera.location.length - 0.7, abs=0.5)
    assert own.layer("hair_R").max() > 0 and own.layer("light_Sün_001___key").max() > 0


def test_the_passes_of_instanced_lamps_and_of_clashing_names_add_up(scene, tmp_path):
    stage.ball()
    for name in ("Key.1", "Key 1"):
        stage.light("POINT", energy=100).name = name
    rig = bpy.data.collections.new("rig")
    rig.objects.link(bpy.data.objects.new("Fill", bpy.data.lights.new("fill", "POINT")))
    for x in (-1, 1):
        empty = stage.add("rig", None, location=(x, -2, 0))
        stage.assign(empty, instance_type="COLLECTION", instance_collection=rig)
    bpy.context.view_layer.keratin.lights = True
    saved = render_layers(scene, tmp_path / "passes.exr")
    lights = [saved.layer(name) for name in saved.layers if name.startswith("ViewLayer.light_")]
    assert sum(light.max() > 0 for light in lights) == 4
    assert sum(lights) == pytest.approx(saved.rgba[..., :3], abs=1e-4)


def test_the_bundled_denoiser_is_used(scene):
    stage.still_life()
    stage.light("AREA", energy=100, size=4)
    stage.sky(0.5)
    truth, noisy = stage.render("KERATIN", 256), stage.render("KERATIN", 2)
    scene.keratin.use_denoising = True
    denoised = stage.render("KERATIN", 2)
    assert keratin.compare(truth, denoised)["rmse"] < keratin.compare(truth, noisy)["rmse"] * 0.9


def test_the_picture_refines_and_can_be_cancelled(scene, monkeypatch):
    stage.still_life()
    stage.daylight()
    shown, show = [], engine.KeratinEngine.show

    def record(self, layer_name, image):
        shown.append(image.samples)
        show(self, layer_name, image)

    monkeypatch.setattr(engine, "REFRESH_INTERVAL", 0.05)
    monkeypatch.setattr(engine.KeratinEngine, "show", record)
    monkeypatch.setattr(engine.KeratinEngine, "is_cancelled", lambda _: len(set(shown)) >= 3)
    scene.keratin.time_limit = 60  # in case it is never cancelled
    picture = stage.render("KERATIN", 2**30)
    assert shown == sorted(shown) and len(set(shown)) == 3
    assert picture.rgb.mean() > 0.1


def test_a_mistake_stops_the_render_with_its_cause(scene):
    scene.camera.data.type = "PANO"
    with pytest.raises(RuntimeError, match='keratin: camera "camera"'):
        stage.render("KERATIN")


def animate(scene):
    stage.daylight()
    stage.curtain(stage.material(lambda t: t.BsdfHairPrincipled()), count=50)
    ball = stage.ball(radius=0.3)
    for frame in (1, 3):
        ball.location.x = frame / 2 - 1
        ball.keyframe_insert("location", frame=frame)
    stage.assign(scene, frame_start=1, frame_end=3)


def test_an_animation_and_its_export_give_the_same_frames(scene, tmp_path):
    animate(scene)
    stage.assign(
        scene.render, engine="KERATIN", filepath=str(tmp_path / "f#"), use_persistent_data=True
    )
    stage.assign(scene.keratin, samples=4, use_animated_seed=True)
    bpy.ops.render.render(animation=True)
    assert bpy.ops.export_scene.keratin(filepath=str(tmp_path / "shot.json"), animation=True) == {
        "FINISHED"
    }
    frames = [keratin.Image(tmp_path / f"f{frame}.exr").rgba for frame in (1, 2, 3)]
    for frame, pixels in enumerate(frames, 1):
        assert np.array_equal(keratin.render(tmp_path / f"shot.{frame:04}.json").rgba, pixels)
    assert not np.array_equal(frames[0][..., 3], frames[2][..., 3])
    assert len(list((tmp_path / "assets").iterdir())) == 2
    assert (scene.render.engine, scene.frame_current) == ("KERATIN", 1)


@pytest.mark.parametrize(
    "name",
    [
        "textures_with_mapping_and_alpha",
        "chiang_absorption_from_the_scalp",
        "bump_map_and_vertex_colors",
        "instances_modifiers_and_visibility",
        "turned_hdri",
        "packed_normal_map",
        "udim_tiles",
    ],
)
def test_the_program_renders_an_export_to_the_same_picture(name, tmp_path):
    (sources := tmp_path / "sources").mkdir()
    SHOTS[name](sources)
    expected = stage.render("KERATIN", 4)
    export_scene(tmp_path / "export" / "shot.json")
    sources.rename(tmp_path / "gone")
    moved = (tmp_path / "export").rename(tmp_path / "farm")
    run = subprocess.run(
        [PROGRAM, "render", moved / "shot.json", "-o", moved / "shot.exr", "--quiet"],
        capture_output=True,
    )
    assert (run.returncode, run.stderr) == (0, b"")
    assert np.array_equal(keratin.Image(moved / "shot.exr").rgba, expected.rgba)
    assert "/tmp" not in (moved / "shot.json").read_text()


def test_instances_share_their_geometry():
    ball = stage.ball()
    for x in range(20):
        stage.add("copy", ball.data, location=(x, 0, 0))
    stage.daylight()
    assert to_scene().info()["triangles"] == len(ball.data.loop_triangles)


def test_blender_reads_an_exported_mesh(tmp_path):
    cube = stage.cube(stage.material(lambda t: t.BsdfDiffuse(t.UVMap())))
    (path,) = export_scene(tmp_path / "cube.json")
    bpy.ops.wm.ply_import(
        filepath=str(tmp_path / json.loads(path.read_text())["objects"][cube.name]["file"])
    )
    assert (len(bpy.context.object.data.polygons), tuple(bpy.context.object.dimensions)) == (
        12,
        (2, 2, 2),
    )


def in_new_collection(item):
    """Moves an object into a collection of its own, and returns the view layer's side of that."""
    root, collection = bpy.context.scene.collection, bpy.data.collections.new("own")
    root.children.link(collection)
    root.objects.unlink(item)
    collection.objects.link(item)
    return bpy.context.view_layer.layer_collection.children[collection.name]


@pytest.mark.parametrize("switch", ["use_strand", "use_solid", "use_sky", "indirect_only"])
def test_a_view_layer_leaves_out_what_it_does_in_cycles(switch):
    stage.daylight()
    stage.curtain(stage.matte(), count=50)
    collection = in_new_collection(stage.ball(radius=0.5))
    setattr(
        collection if switch == "indirect_only" else bpy.context.view_layer,
        switch,
        switch == "indirect_only",
    )
    expected, found = (stage.render(name, 16).rgba.mean((0, 1)) for name in ("CYCLES", "KERATIN"))
    assert found == pytest.approx(expected, rel=0.05)


def test_a_texture_is_found_by_a_windows_path_and_a_damaged_one_is_named(tmp_path):
    stage.sky(1)
    texture = stage.image(stage.pattern(), file=tmp_path / "skin.png")
    texture.filepath_raw = texture.filepath.replace("/skin", "\\skin")
    stage.ball(stage.material(lambda t: t.BsdfDiffuse(t.TexImage(image=texture)), "Skin"))
    assert "skin.png" in str(to_scene().check())
    (tmp_path / "skin.png").write_text("not an image")
    texture.reload()
    with pytest.warns(keratin.KeratinWarning, match='material "Skin".*cannot read its file'):
        to_scene().check()


def test_settings_that_keratin_ignores_are_named(scene):
    stage.assign(stage.ball(), name="Cornea", visible_shadow=False)
    stage.add("Smoke", bpy.data.volumes.new("smoke"))
    scene.render.use_motion_blur = bpy.context.view_layer.use_pass_mist = True
    in_new_collection(stage.assign(stage.cube(), name="Matte")).holdout = True
    with pytest.warns(keratin.KeratinWarning) as caught:
        to_scene()
    assert {str(warning.message) for warning in caught} == {
        'scene "Scene": keratin ignores its motion blur',
        'object "Cornea": keratin ignores its shadow ray visibility',
        'object "Smoke": a volume is left out',
        'object "Matte": keratin ignores the holdout of its collection',
        'view layer "ViewLayer": keratin has no pass for Mist',
    }


def test_unregistering_removes_the_engine(scene):
    keratin.blender.unregister()
    with pytest.raises(TypeError):
        scene.render.engine = "KERATIN"
    assert not hasattr(scene, "keratin")


INSTALL = """
import sys, bpy, numpy
sys.path.remove(sys.argv[2])  # which hides the keratin that is installed there
install = bpy.ops.extensions.package_install_files
install(filepath=sys.argv[1], repo="user_default", enable_on_install=True)
bpy.context.scene.render.engine = "KERATIN"
bpy.context.scene.render.resolution_percentage = 4
bpy.context.scene.render.filepath = sys.argv[3]
bpy.ops.render.render(write_still=True)
print("FROM", sys.modules["keratin"].__file__)
"""


def test_the_extension_installs_and_renders_the_default_cube(tmp_path, monkeypatch):
    (archive,) = Path(__file__).parents[3].glob("out/keratin-*-blender.zip")
    monkeypatch.setenv("BLENDER_USER_RESOURCES", str(tmp_path))
    packages = str(Path(keratin.__file__).parents[1])
    command = [sys.executable, "-c", INSTALL, archive, packages, tmp_path / "cube.png"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert f"FROM {tmp_path}" in run.stdout, run.stdout + run.stderr
    assert keratin.Image(tmp_path / "cube.png").rgb.max() > 0.3
