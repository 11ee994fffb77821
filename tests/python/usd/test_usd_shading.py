"""Lights against closed forms, and materials against their specifications."""

import math
import subprocess
import sys
from pathlib import Path

import keratin
import numpy as np
import pytest
from layers import BOUND, at, converted, material, move, prim, scene, shader, square, view, write

MATTE = material(
    shader(
        "s",
        "ND_open_pbr_surface_surfaceshader",
        "color3f inputs:base_color = (1, 1, 1)",
        "float inputs:specular_weight = 0",
    ),
    context="mtlx:",
)
FLOOR = prim("Plane", "floor", "double width = 8", "double length = 8", BOUND)

# Red, green, blue and white, in reading order.
QUARTERS = (
    np.array([[[1, 0, 0], [0, 1, 0]], [[0, 0, 1], [1, 1, 1]]], np.float32).repeat(8, 0).repeat(8, 1)
)


def lit(kind, *lines):
    return view(write(FLOOR, MATTE, prim(kind, "lamp", move(0, 0, 10), *lines)), samples=64).rgb


NORMALIZE = "bool inputs:normalize = true"


@pytest.mark.parametrize(
    ("kind", "lines", "irradiance"),
    [
        ("DistantLight", f"float inputs:intensity = 2\nfloat inputs:exposure = 1\n{NORMALIZE}", 4),
        ("DistantLight", "float inputs:intensity = 3\nfloat inputs:angle = 60", 3 * math.pi / 4),
        ("SphereLight", "float inputs:intensity = 100\nfloat inputs:radius = 2", 4 * math.pi),
        ("SphereLight", f"float inputs:intensity = 400\n{NORMALIZE}", 1),
        ("DiskLight", "float inputs:intensity = 26\nfloat inputs:radius = 2", math.pi),
        ("RectLight", f"float inputs:intensity = 100\nfloat inputs:width = 0.5\n{NORMALIZE}", 1),
        ("RectLight", "float intensity = 100", 1),
        ("CylinderLight", "float inputs:intensity = 1000\nfloat inputs:radius = 0.05", 1),
        ("DomeLight", "float inputs:intensity = 0.5", math.pi / 2),
    ],
)
def test_a_light_gives_the_irradiance_that_usdlux_defines(kind, lines, irradiance):
    assert lit(kind, lines)[29:35, 29:35].mean() * math.pi == pytest.approx(irradiance, rel=0.02)


def test_blenders_sun_is_restored_through_other_layers_unless_they_override_it():
    write(
        prim("DistantLight", "sun", "float inputs:intensity = 1", NORMALIZE),
        square(),
        name="blender.usda",
        metadata='doc = "Blender v5.0.1"',
    )
    for layer, irradiance in (("", 4), ('over "sun" {\nfloat inputs:intensity = 3\n}', 3)):
        keys = converted(write(layer, metadata="subLayers = [@blender.usda@]"))
        assert keys["lights"]["/sun"]["irradiance"] == irradiance


def test_a_cone_is_measured_from_its_axis():
    cone = "float inputs:shaping:cone:angle = 11.31\nfloat inputs:radius = 0.01"
    pixels = lit("SphereLight", cone, NORMALIZE, "float inputs:intensity = 400")
    assert at(pixels, 1.8, 0)[0] > 0.25 and at(pixels, 2.2, 0)[0] == 0


def test_a_rect_lights_texture_starts_at_its_positive_corner():
    keratin.Image(QUARTERS).write("a.exr")
    size = "float inputs:width = 8\nfloat inputs:height = 8"
    lamp = prim("RectLight", "lamp", move(0, 0, 0.01), size, "asset inputs:texture:file = @a.exr@")
    assert at(view(write(FLOOR, MATTE, lamp), samples=64).rgb, 2, 2) == pytest.approx(
        [1, 0, 0], abs=0.05
    )


def test_a_dome_has_openexrs_orientation():
    """Its longitude runs from +180 degrees at the left to -180, with 0 toward +Z and 90 toward
    +X."""
    sky = np.zeros((32, 64, 3), np.float32)
    sky[:, 12:20, 0] = sky[:, 28:36, 2] = sky[:4, :, 1] = 1
    keratin.Image(sky).write("sky.exr")
    shot = write(
        prim("Sphere", "far", move(50, 50, 50)),
        prim("DomeLight", "sky", "asset inputs:texture:file = @sky.exr@"),
    )
    for channel, target in enumerate(([1, 0, 0], [0.1, 1, -0.1], [0, 0, 1])):
        camera = {"position": [0, 0, 0], "target": target, "fov": 1}
        pixels = keratin.render(
            {"import": shot, "camera": camera, "film": {"width": 2, "height": 2}}, samples=1
        ).rgb
        assert pixels.mean((0, 1)) == pytest.approx(np.eye(3)[channel], abs=1e-3)


def textured(file, *lines, uv="</m/uv.outputs:result>"):
    """A square whose colour is a texture's."""
    return write(
        square("a", BOUND),
        material(
            shader(
                "s",
                "UsdPreviewSurface",
                "color3f inputs:diffuseColor.connect = </m/t.outputs:rgb>",
                "float inputs:ior = 1",
            ),
            shader(
                "t",
                "UsdUVTexture",
                f"asset inputs:file = @{file}@",
                f"float2 inputs:st.connect = {uv}",
                *lines,
                output="float3 outputs:rgb",
            ),
            shader(
                "uv",
                "UsdPrimvarReader_float2",
                'string inputs:varname = "st"',
                output="float2 outputs:result",
            ),
            shader(
                "moved",
                "UsdTransform2d",
                "float2 inputs:in.connect = </m/uv.outputs:result>",
                "float inputs:rotation = 90",
                "float2 inputs:translation = (2, 0)",
                output="float2 outputs:result",
            ),
        ),
    )


def color_at_top_left(shot):
    return pytest.approx(at(view(shot).layer("albedo"), 0.3, 0.8), abs=0.01)


def test_a_preview_texture_has_its_uvs_scale_bias_and_colour_space():
    keratin.Image(QUARTERS * 0.5).write("a b.png")
    assert color_at_top_left(textured("a b.png")) == [0.5, 0, 0]
    assert color_at_top_left(textured("a b.png", 'token inputs:sourceColorSpace = "raw"')) == [
        0.735,
        0,
        0,
    ]
    assert color_at_top_left(
        textured(
            "a b.png", "float4 inputs:scale = (0.5, 1, 1, 1)", "float4 inputs:bias = (0, 0.1, 0, 0)"
        )
    ) == [0.25, 0.1, 0]
    assert color_at_top_left(textured("a b.png", uv="</m/moved.outputs:result>")) == [0, 0, 0.5]
    with pytest.warns(keratin.KeratinWarning, match="absent.png"):
        assert color_at_top_left(
            textured("absent.png", "float4 inputs:fallback = (0, 1, 0, 1)")
        ) == [0, 1, 0]


@pytest.mark.parametrize("name", ["maps/a.1002.png", "maps/a.<UDIM>.png"])
def test_a_package_brings_its_textures_and_converts_without_them(name):
    Path("maps").mkdir()
    keratin.Image(QUARTERS).write("maps/a.1002.png")
    keratin.Image(QUARTERS * 0).write("maps/a.1001.png")
    shot = textured(name, uv="</m/moved.outputs:result>")
    assert color_at_top_left(shot) == [0, 0, 1]
    pack = "from pxr import UsdUtils; UsdUtils.CreateNewUsdzPackage('shot.usda', 'shot.usdz')"
    subprocess.run([sys.executable, "-c", pack], check=True)
    for file in Path("maps").iterdir():
        file.unlink()
    assert color_at_top_left("shot.usdz") == [0, 0, 1]
    Path("cut.usdz").write_bytes(Path("shot.usdz").read_bytes()[:-400])
    with pytest.raises(keratin.InputError, match="cut short"):
        view("cut.usdz")
    scene("shot.usdz").convert("alone.json")
    assert np.array_equal(keratin.render("alone.json").pixels, view("shot.usdz").pixels)


def test_a_scale_and_a_bias_reach_the_alpha_of_a_black_texture():
    keratin.Image(QUARTERS).write("a.png")
    lines = (
        "asset inputs:file = @a.png@",
        "float4 inputs:scale = (0, 0, 0, 0.5)",
        "float4 inputs:bias = (0, 0, 0, 0.25)",
    )
    surface = shader("s", "UsdPreviewSurface", "float inputs:opacity.connect = </m/t.outputs:a>")
    shot = write(
        square("a", BOUND),
        material(surface, shader("t", "UsdUVTexture", *lines, output="float outputs:a")),
    )
    assert view(shot, samples=64).rgba[24:32, 32:40, 3].mean() == pytest.approx(0.75, abs=0.02)


def test_instances_pass_their_own_primvars_to_a_shared_material():
    surface = shader(
        "s", "UsdPreviewSurface", "color3f inputs:diffuseColor.connect = </m/tint.outputs:result>"
    )
    reader = shader(
        "tint",
        "UsdPrimvarReader_float3",
        'string inputs:varname = "tint"',
        output="float3 outputs:result",
    )
    copies = [
        prim(
            "Xform",
            name,
            move(x, 0),
            BOUND,
            f"color3f primvars:tint = {tint}",
            metadata="instanceable = true\nreferences = </asset>",
        )
        for name, x, tint in (("a", 0, (1, 0, 0)), ("b", 2, (0, 0, 1)))
    ]
    albedo = view(
        write(f'class "asset" {{\n{square()}\n}}', *copies, material(surface, reader))
    ).layer("albedo")
    assert (at(albedo, 0.5, 0.5).argmax(), at(albedo, 2.5, 0.5).argmax()) == (0, 2)


def test_a_preview_material_serves_if_there_is_no_other():
    shot = write(square("a", BOUND.replace("binding", "binding:preview")), MATTE)
    assert list(converted(shot)["materials"]) == ["/m"]


def test_subsets_have_their_own_materials():
    subset = prim(
        "GeomSubset",
        "half",
        'uniform token familyName = "materialBind"',
        "int[] indices = [1]",
        BOUND,
    )
    mesh = square("a", "color3f[] primvars:displayColor = [(0, 0, 0)]", subset)
    albedo = view(
        write(mesh.replace("[4]", "[3, 3]").replace("[0, 1, 2, 3]", "[0, 1, 2, 0, 2, 3]"), MATTE)
    ).layer("albedo")
    assert at(albedo, 0.2, 0.8)[0] > 0.99 and at(albedo, 0.8, 0.2)[0] < 0.1


def keys_of(*shaders, context="mtlx:"):
    return converted(write(square("a", BOUND), material(*shaders, context=context)))["materials"][
        "/m"
    ]


def test_surface_shaders_become_openpbr():
    preview = shader(
        "s",
        "UsdPreviewSurface",
        "float inputs:metallic = 1",
        "float inputs:opacity = 0.4",
        "float inputs:opacityThreshold = 0.5",
        "float inputs:clearcoat = 0.5",
    )
    keys = keys_of(preview, context="")
    assert (keys["base_metalness"], keys["geometry_opacity"], keys["coat_weight"]) == (1, 0, 0.5)
    standard = shader(
        "s",
        "ND_standard_surface_surfaceshader",
        "float inputs:sheen = 0.5",
        "float inputs:thin_film_thickness = 500",
        "float inputs:specular_IOR = 2",
    )
    keys = keys_of(standard)
    assert (keys["fuzz_weight"], keys["thin_film_thickness"], keys["specular_ior"]) == (0.5, 0.5, 2)


def test_chiang_hair_keeps_its_roughness_and_its_melanin():
    keys = keys_of(
        shader("s", "ND_surface", "token inputs:bsdf.connect = </m/hair.outputs:out>"),
        shader(
            "hair",
            "ND_chiang_hair_bsdf",
            "float2 inputs:roughness_R.connect = </m/rough.outputs:roughness_R>",
            "vector3f inputs:absorption_coefficient.connect = </m/melanin.outputs:absorption>",
        ),
        shader(
            "rough",
            "ND_chiang_hair_roughness",
            "float inputs:longitudinal = 0.25",
            "float inputs:azimuthal = 0.4",
            output="float2 outputs:roughness_R",
        ),
        shader(
            "melanin",
            "ND_deon_hair_absorption_from_melanin",
            f"float inputs:melanin_concentration = {1 - 1 / math.e}",
            "float inputs:melanin_redness = 0",
            output="vector3f outputs:absorption",
        ),
    )
    assert keys["type"] == "hair"
    assert (keys["roughness"], keys["azimuthal_roughness"]) == pytest.approx((0.25, 0.4), abs=1e-3)
    assert keys["absorption"] == pytest.approx((0.419, 0.697, 1.37), abs=1e-3)


def test_a_referenced_materialx_file_is_read():
    Path("look.mtlx").write_text("""<materialx version="1.38">
      <standard_surface name="s" type="surfaceshader">
        <input name="metalness" type="float" value="0.5"/>
      </standard_surface>
      <surfacematerial name="gold" type="material">
        <input name="surfaceshader" type="surfaceshader" nodename="s"/>
      </surfacematerial>
    </materialx>""")
    shot = write(
        square("a", "rel material:binding = </looks/Materials/gold>"),
        prim("Scope", "looks", metadata="references = @look.mtlx@</MaterialX>"),
    )
    assert converted(shot)["materials"]["/looks/Materials/gold"]["base_metalness"] == 0.5


def test_displacement_moves_the_surface():
    surface = shader("s", "UsdPreviewSurface", "float inputs:displacement = 0.5")
    shot = write(square("a", BOUND).replace('"none"', '"bilinear"'), material(surface))
    depths = scene(shot, subdivision=1)
    depths.set("film.aovs", ["depth"])
    assert at(keratin.render(depths).layer("depth"), 0.5, 0.5) == pytest.approx(19.5)
