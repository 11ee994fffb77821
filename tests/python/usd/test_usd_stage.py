"""Composition, instancing, time, cameras, dependencies, and damaged files."""

import json
import subprocess
import sys
from pathlib import Path

import keratin
import numpy as np
import pytest
from layers import (
    SQUARE,
    TRANSLATED,
    converted,
    move,
    near,
    prim,
    scene,
    shape,
    square,
    view,
    write,
)


def program(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "keratin", *arguments], capture_output=True, text=True
    )


def test_sublayers_references_and_payloads_compose_and_are_listed():
    write(square(), name="asset.usda", metadata='defaultPrim = "square"')
    write(prim("", "a", move(1, 1), metadata="references = @asset.usda@"), name="layout.usda")
    shot = write(
        f'over "a" {{\n{move(2, 2)}\n}}',
        prim("", "b", move(-3, 0), metadata="payload = @asset.usda@"),
        square("off", metadata="active = false"),
        f'class Mesh "template" {{{SQUARE}}}',
        metadata="subLayers = [@layout.usda@]",
    )
    assert shape(view(shot)) == near(2, 0, 1.5)
    listed = program("check", shot, "--json").stdout
    assert "asset.usda" in listed and "layout.usda" in listed
    render = ["render", shot, "--width", "8", "--samples", "1", "--checkpoint", "a.checkpoint"]
    assert program(*render).returncode == program(*render).returncode == 0
    Path("asset.usda").write_text(Path("asset.usda").read_text().replace("(1, 1, 0)", "(2, 1, 0)"))
    assert program(*render).returncode == 2


def test_variants_can_be_chosen():
    choices = (
        f'variantSet "side" = {{\n"left" {{\n{move(-2, 0)}\n}}\n"right" {{\n{move(2, 0)}\n}}\n}}'
    )
    metadata = 'variants = {\nstring side = "left"\n}\nvariantSets = "side"'
    shot = write(*(square(name, choices, metadata=metadata) for name in "ab"))
    assert shape(view(shot)) == near(1, -1.5, 0.5)
    assert shape(view(shot, variants={"side": "right"})) == near(1, 2.5, 0.5)
    assert shape(view(shot, variants={"/b:side": "right"})) == near(2, 0.5, 0.5)
    with pytest.raises(keratin.InputError, match="it has left, right"):
        view(shot, variants={"side": "middle"})


def test_purposes_and_visibility_are_inherited():
    shot = write(
        *(
            prim("Xform", name, f'uniform token purpose = "{name}"', move(x, 0), square())
            for x, name in enumerate(("render", "proxy", "guide"))
        ),
        prim("Scope", "hidden", 'token visibility = "invisible"', square("inner", move(-3, -3))),
    )
    assert shape(view(shot)) == near(1, 0.5, 0.5)
    assert shape(view(shot, purposes=["proxy", "guide"])) == near(2, 2, 0.5)


def test_time_samples_are_interpolated():
    motion = "double3 xformOp:translate.timeSamples = {10: (0, 0, 0), 20: (2, 0, 0)}"
    hiding = 'token visibility.timeSamples = {10: "inherited", 30: "invisible"}'
    shot = write(
        square("a", motion, TRANSLATED, hiding), metadata="startTimeCode = 20\nendTimeCode = 30"
    )
    assert shape(view(shot)) == near(1, 2.5, 0.5)
    reused = scene(shot, frame=15)
    assert shape(keratin.render(reused)) == near(1, 1.5, 0.5)
    reused.set("frame", 10)
    assert shape(keratin.render(reused)) == near(1, 0.5, 0.5)
    with pytest.warns(keratin.KeratinWarning):
        assert shape(view(shot, frame=30)) == (0,)


def test_instances_nest_inside_point_instancers():
    write(prim("Xform", "asset", square()), name="asset.usda", metadata='defaultPrim = "asset"')
    instance = prim(
        "Xform", "copy", move(0, -1), metadata="instanceable = true\nreferences = @asset.usda@"
    )
    instancer = prim(
        "PointInstancer",
        "crowd",
        move(-1, 0),
        "rel prototypes = [</crowd/kinds/plain>, </crowd/kinds/copy>]",
        "int[] protoIndices = [0, 1, 0]",
        "point3f[] positions = [(0, 0, 0), (2, 0, 0), (-2, -3, 0)]",
        "quath[] orientations = [(0.70711, 0, 0, 0.70711), (1, 0, 0, 0), (1, 0, 0, 0)]",
        "float3[] scales = [(2, 1, 1), (1, 2, 1), (1, 1, 1)]",
        "int64[] invisibleIds = [2]",
        prim("Scope", "kinds", square("plain"), instance),
    )
    assert shape(view(write(instancer))) == near(4, 0, 0)


def test_a_skeleton_poses_its_mesh():
    identity = "((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))"
    joints, binding = 'uniform token[] joints = ["a", "a/b"]', 'apiSchemas = ["SkelBindingAPI"]'
    skeleton = prim(
        "Skeleton",
        "bones",
        joints,
        *(
            f"uniform matrix4d[] {name}Transforms = [{identity}, {identity}]"
            for name in ("bind", "rest")
        ),
        "rel skel:animationSource = </root/clip>",
        metadata=binding,
    )
    clip = prim(
        "SkelAnimation",
        "clip",
        joints,
        "float3[] translations.timeSamples = "
        "{0: [(0, 0, 0), (0, 0, 0)], 10: [(0, -2, 0), (2, 0, 0)]}",
        "quatf[] rotations = [(1, 0, 0, 0), (1, 0, 0, 0)]",
        "half3[] scales = [(1, 1, 1), (1, 1, 1)]",
    )
    skin = square(
        "skin",
        "rel skel:skeleton = </root/bones>",
        'int[] primvars:skel:jointIndices = [0, 1, 1, 0] (interpolation = "vertex")',
        'float[] primvars:skel:jointWeights = [1, 1, 1, 1] (interpolation = "vertex")',
        metadata=binding,
    )
    shot = write(prim("SkelRoot", "root", skeleton, clip, skin))
    assert shape(view(shot, frame=5)) == near(2, 1, -0.5)
    assert shape(view(shot)) == near(1, 0.5, 0.5)


def test_the_camera_keeps_its_lens_and_the_stage_its_units():
    lens = "float focalLength = 20\nfloat horizontalAperture = 40\nfloat verticalAperture = 40"
    cameras = [
        prim("Camera", "a", lens, move(0, 0, 4)),
        prim("Camera", "shifted", lens, move(0, 0, 4), "float horizontalApertureOffset = 10"),
        prim("Camera", "flat", 'token projection = "orthographic"', lens, move(0, 0, 4)),
    ]
    shot = write(square(), *cameras, metadata='upAxis = "Z"')
    for name, expected in (("a", (1, 0.5, 0.5)), ("shifted", (1, -1.5, 0.5)), ("/flat", (4, 1, 1))):
        keys = {
            "import": {"file": shot, "camera": name},
            "film": {"width": 64, "height": 64, "transparent": True, "filter": "box"},
        }
        assert shape(keratin.render(keys, samples=4)) == near(*expected)
    keys = converted(shot)
    assert (keys["meters_per_unit"], keys["up_axis"]) == (0.01, "z")


def test_what_is_left_out_is_named_once():
    shot = write(
        square(),
        prim("Volume", "smoke"),
        prim("Volume", "fire"),
        prim("", "far", metadata="references = @https://example.invalid/a.usd@"),
    )
    errors = program("render", shot, "--width", "8", "--samples", "1", "--frames", "1-2").stderr
    assert (
        errors.count("/smoke") == errors.count("Volume") == errors.count("network addresses") == 1
    )


LOOP = prim(
    "PointInstancer",
    "p",
    "rel prototypes = [</p>]",
    "int[] protoIndices = [0]",
    "point3f[] positions = [(0, 0, 0)]",
)


def crowd(depth):
    """Each level has a hundred times the copies."""
    inner = crowd(depth - 1) if depth else square("p")
    points = ", ".join(["(0, 0, 0)"] * 100)
    return prim(
        "PointInstancer",
        "p",
        "rel prototypes = [<p>]",
        f"int[] protoIndices = {[0] * 100}",
        f"point3f[] positions = [{points}]",
        inner,
    )


FAULTS = {
    "cannot read .shot.usda. as USD": "def Mesh {",
    "/square: a face uses a point": square().replace("[0, 1, 2, 3]", "[0, 1, 2, 9]"),
    "faceVertexCounts add up to 5": square().replace("[4]", "[5]"),
    "not a number|finite": square().replace("(1, 1, 0)", "(1, nan, 0)"),
    "loop": LOOP,
    "limit of 16777216 copies": crowd(5),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_damaged_or_excessive_stage_is_refused(cause):
    with pytest.raises(keratin.InputError, match=cause):
        keratin.Scene(write(FAULTS[cause])).check()


def test_a_damaged_binary_layer_is_refused_with_its_name():
    export = "from pxr import Sdf; Sdf.Layer.FindOrOpen('shot.usda').Export('asset.usdc')"
    write(square())
    subprocess.run([sys.executable, "-c", export], check=True)
    shot = write(metadata="subLayers = [@asset.usdc@]")
    assert shape(view(shot)) == near(1, 0.5, 0.5)
    Path("asset.usdc").write_bytes(Path("asset.usdc").read_bytes()[:-40])
    for file in (shot, "asset.usdc"):
        result = program("check", file)
        assert result.returncode == 2 and "asset.usdc" in result.stderr


@pytest.mark.parametrize("extension", ["usda", "usd"])
def test_layers_from_windows_may_have_backslashes_and_byte_order_marks(extension):
    Path("parts").mkdir()
    asset = write(square(), name=f"parts/asset.{extension}", metadata='defaultPrim = "square"')
    layout = write(
        prim("", "a", metadata=f"payload = @..\\parts\\asset.{extension}@"),
        name="parts/layout.usda",
    )
    shot = write(metadata="subLayers = [@.\\parts\\layout.usda@]")
    for file in (asset, layout, shot):
        assert shape(view(shot)) == near(1, 0.5, 0.5)
        Path(file).write_text(Path(file).read_text(), "utf-8-sig", newline="\r\n")
    assert shape(view(shot)) == near(1, 0.5, 0.5)
    assert asset in program("check", shot).stdout


def test_a_turntable_of_a_camera_that_looks_down_stays_level():
    tilt = 'float xformOp:rotateX = -30\nuniform token[] xformOpOrder = ["xformOp:rotateX"]'
    assert converted(write(square(), prim("Camera", "a", tilt)))["camera"]["up"] == near(0, 1, 0)


def test_no_code_is_run_from_beside_the_file():
    for name in ("numpy.py", "pxr.py", "json.py", "sitecustomize.py"):
        Path(name).write_text("open('ran', 'w')")
    Path("plugInfo.json").write_text(
        json.dumps({"Plugins": [{"Name": "numpy", "Type": "python", "Info": {}}]})
    )
    assert np.isfinite(view(write(square())).rgba).all()
    assert not Path("ran").exists()
