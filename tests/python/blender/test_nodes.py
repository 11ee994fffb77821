"""Each translated node must give Cycles' values, both from constants and from a texture."""

import bpy
import keratin
import numpy as np
import pytest
import stage
from keratin.blender import to_scene
from stage import Tree, material


def choices(kind, name):
    return [item.identifier for item in getattr(bpy.types, kind).bl_rna.properties[name].enum_items]


def bend(socket):
    """Gives a curve node a point off each of its diagonals."""
    for index, curve in enumerate(socket.node.mapping.curves):
        curve.points.new(0.4, 0.6 - 0.1 * index)
    socket.node.mapping.update()
    return socket


def ramp(t, factor, **settings):
    socket = t.ValToRGB(factor)
    stage.assign(socket.node.color_ramp, **settings).elements.new(0.45).color = (0.9, 0.1, 0.3, 0.5)
    return socket


def grouped(t, a, b):
    """A group, used twice, with a reroute and a muted node inside."""
    group = bpy.data.node_groups.new("group", "ShaderNodeTree")
    group.interface.new_socket("In", in_out="INPUT", socket_type="NodeSocketFloat")
    group.interface.new_socket("Out", in_out="OUTPUT", socket_type="NodeSocketColor")
    inside, reroute = Tree(group), group.nodes.new("NodeReroute")
    inside.feed(reroute.inputs[0], group.nodes.new("NodeGroupInput").outputs[0])
    result = inside.Invert(1, inside.CombineColor(reroute.outputs[0], 0.2, 0.7), mute=True)
    inside.feed(group.nodes.new("NodeGroupOutput").inputs[0], result)
    return t.VectorMath(t.Group(a, node_tree=group), t.Group(b, node_tree=group))


def fed(make, operation):
    return lambda t, a, b, c: make(t, a, b, c, operation)


def math_case(t, a, b, c, operation):
    return t.Math(t.Math(a, 6, -3, operation="MULTIPLY_ADD"), b, c, operation=operation)


def vector_case(t, a, b, c, operation):
    return t.VectorMath(
        t.VectorMath(a, (0.4, 0.5, 0.1), operation="SUBTRACT"), b, c, operation=operation
    )


def blend_case(t, a, b, c, mode):
    return t.Mix(c, a, b, data_type="RGBA", blend_type=mode)


def range_case(t, a, b, c, kind):
    return t.MapRange(a, 0.3, 0.7, b, c, interpolation_type=kind)


def mapping_case(t, a, b, c, kind):
    mapped = t.Mapping(a, vector_type=kind, Rotation=b, Scale=(2, 0.5, -1))
    return (
        t.VectorMath(mapped, c)
        if kind in ("VECTOR", "NORMAL")
        else t.Mapping(a, c, b, (2, 0.5, -1), vector_type=kind)
    )


FAMILIES = {
    math_case: choices("ShaderNodeMath", "operation"),
    vector_case: [
        name for name in choices("ShaderNodeVectorMath", "operation") if name != "REFRACT"
    ],
    blend_case: choices("ShaderNodeMix", "blend_type"),
    range_case: choices("ShaderNodeMapRange", "interpolation_type"),
    mapping_case: choices("ShaderNodeMapping", "vector_type"),
}
CASES = {
    f"{make.__name__} {name}": fed(make, name) for make, names in FAMILIES.items() for name in names
}
CASES |= {
    "mix numbers": lambda t, a, b, c: t.Mix(a, b, c),
    "old mix": lambda t, a, b, c: t.MixRGB(a, b, c, blend_type="ADD", use_clamp=True),
    "clamp": lambda t, a, b, c: t.Clamp(a, b, c, clamp_type="RANGE"),
    "invert": lambda t, a, b, c: t.Invert(a, b),
    "gamma": lambda t, a, b, c: t.Gamma(a, b),
    "contrast": lambda t, a, b, c: t.BrightContrast(a, b, c),
    "hue": lambda t, a, b, c: t.HueSaturation(a, 1.3, b, 0.8, c),
    "grey": lambda t, a, b, c: t.RGBToBW(a),
    "hsv": lambda t, a, b, c: t.CombineColor(t.SeparateColor(a, mode="HSV"), b, c, mode="HSV"),
    "linear ramp": lambda t, a, b, c: ramp(t, a),
    "stepped ramp": lambda t, a, b, c: ramp(t, a, interpolation="CONSTANT"),
    "spline ramp": lambda t, a, b, c: ramp(t, a, interpolation="B_SPLINE").node.outputs["Alpha"],
    "rgb curves": lambda t, a, b, c: bend(t.RGBCurve(b, a)),
    "float curve": lambda t, a, b, c: bend(t.FloatCurve(b, t.Math(a, 2, operation="MULTIPLY"))),
    "checker": lambda t, a, b, c: t.TexChecker(a, b, c),
    "gradient": lambda t, a, b, c: t.TexGradient(a, gradient_type="RADIAL"),
    "group": lambda t, a, b, c: grouped(t, a, b),
    "blackbody": lambda t, a, b, c: t.Blackbody(t.MapRange(a, 0, 1, 2500, 9000)),
}

CELL = 4  # pixels along a side of each case's square
COLUMNS = 12


def chart(is_constant):
    """Shows each case on a square of its own. Its inputs are three colours, which are constants or
    else come from images. The result is offset, since emission is never negative."""
    scene, random = bpy.context.scene, np.random.default_rng(3)
    for index, case in enumerate(CASES.values()):
        colors = random.uniform(0.1, 0.9, (3, 2, 2, 3))

        def shader(t, case=case, colors=colors):
            if is_constant:
                inputs = [t.Invert(0, color[0, 0]) for color in colors]
            else:
                images = [
                    stage.image(np.dstack([c, np.ones((2, 2))]), is_data=True, is_float=True)
                    for c in colors
                ]
                inputs = [t.TexImage(image=image, interpolation="Closest") for image in images]
            return t.Emission(t.VectorMath(case(t, *inputs), (200, 200, 200)))

        stage.plane(
            material(shader), size=1, location=(index % COLUMNS + 0.5, -(index // COLUMNS) - 0.5, 0)
        )
    stage.assign(scene.camera, location=(COLUMNS / 2, -COLUMNS / 2, 5), rotation_euler=(0, 0, 0))
    stage.assign(scene.camera.data, type="ORTHO", ortho_scale=COLUMNS)
    stage.assign(scene.render, resolution_x=COLUMNS * CELL, resolution_y=COLUMNS * CELL)
    scene.cycles.filter_width = 0.01


@pytest.mark.parametrize("is_constant", [True, False])
def test_nodes_give_the_values_of_cycles(is_constant, capfd):
    chart(is_constant)
    expected, found = (stage.render(engine, 1).rgb - 200 for engine in ("CYCLES", "KERATIN"))
    assert "keratin:" not in "".join(capfd.readouterr())
    wrong = {}
    for index, name in enumerate(CASES):
        row, column = divmod(index, COLUMNS)
        cell = np.s_[row * CELL : (row + 1) * CELL, column * CELL : (column + 1) * CELL]
        assert (expected[cell] > -200).any()
        if not np.allclose(
            found[cell], expected[cell], rtol=0.002, atol=0.015 if name == "blackbody" else 0.002
        ):
            wrong[name] = np.abs(found[cell] - expected[cell]).max()
    assert not wrong


def messages_for(make_shader):
    stage.sky(1)
    stage.ball(material(make_shader, "Skin"))
    with pytest.warns(keratin.KeratinWarning) as caught:
        to_scene().check()
    return [str(warning.message) for warning in caught]


def test_a_node_that_is_not_translated_is_named_with_its_material():
    assert messages_for(lambda t: t.BsdfPrincipled(t.TexNoise(label="Freckles"))) == [
        'material "Skin": the node "Freckles" (Noise Texture) is not translated; '
        "the value 0.5 is used in its place"
    ]


def every_node_type():
    skipped = ("ShaderNodeOutput", "ShaderNodeTree", "ShaderNodeCustomGroup", "ShaderNodeGroup")
    return [
        k
        for k in dir(bpy.types)
        if k.startswith("ShaderNode") and k != "ShaderNode" and not k.startswith(skipped)
    ]


def test_every_output_of_every_node_is_translated_or_named(recwarn):
    """Each must give a valid scene, and either a warning or a translator of its own."""
    from keratin.blender import shader_tree, surfaces

    known = {*shader_tree.TRANSLATORS, *surfaces.SURFACES, "MIX_SHADER", "ADD_SHADER", "EMISSION"}
    known |= {"BACKGROUND", "BSDF_TRANSPARENT", "BSDF_HAIR_PRINCIPLED"}
    unknown = []
    for kind in every_node_type():
        probe = bpy.data.materials.new("probe").node_tree.nodes.new(kind)
        for output in (socket for socket in probe.outputs if socket.enabled):

            def shader(t, kind=kind, output=output):
                socket = getattr(t, kind.removeprefix("ShaderNode"))(output=output.name)
                return socket if output.type == "SHADER" else t.BsdfDiffuse(socket)

            paint = material(shader, f"{kind} {output.name}")
            stage.plane(paint)
            unknown += [paint.name] * (probe.type not in known)
    to_scene().check()
    said = "\n".join(str(warning.message) for warning in recwarn)
    assert len(unknown) > 50
    assert [name for name in unknown if f'material "{name}"' not in said] == []


@pytest.mark.parametrize(
    "make_shader, message",
    [
        (
            lambda t: t.BsdfHairPrincipled(
                Roughness=t.TexImage(image=stage.image(stage.pattern()))
            ),
            "input Roughness that varies",
        ),
        (
            lambda t: t.MixShader(0.3, t.BsdfDiffuse(), t.BsdfAnisotropic()),
            "blends their parameters",
        ),
        (lambda t: t.BsdfDiffuse(Normal=t.NormalMap(space="OBJECT")), "not in tangent space"),
        (
            lambda t: t.BsdfDiffuse(
                t.TexImage(image=stage.image(stage.pattern()), projection="BOX")
            ),
            "projection Box",
        ),
        (
            lambda t: t.BsdfDiffuse(
                t.TexImage(
                    image=stage.assign(
                        stage.image(stage.pattern()), source="FILE", filepath="/gone.png"
                    )
                )
            ),
            "/gone.png is missing",
        ),
    ],
)
def test_a_setting_that_is_not_translated_is_named(make_shader, message):
    assert any('material "Skin"' in text and message in text for text in messages_for(make_shader))
