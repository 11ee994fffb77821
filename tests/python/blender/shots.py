"""Small scenes that keratin must render as Cycles does. Each takes a folder for its files."""

import math
from pathlib import Path

import bpy
import numpy as np
from stage import (
    Tree,
    add,
    aim,
    assign,
    ball,
    cube,
    curtain,
    daylight,
    image,
    light,
    material,
    matte,
    pattern,
    plane,
    principled,
    set_attribute,
    sky,
    still_life,
)

SHOTS = {}


def shot(function):
    SHOTS[function.__name__] = function
    return function


@shot
def point_lights(folder):
    still_life()
    light("POINT", (2, -2, 3), energy=300, color=(1, 0.8, 0.6))
    light("POINT", (-2, -1, 1), energy=60, shadow_soft_size=0.4, use_soft_falloff=False)
    light(
        "POINT",
        (0, -3, 1),
        energy=40,
        shadow_soft_size=0.1,
        exposure=1,
        use_temperature=True,
        temperature=3000,
    )


@shot
def spot_lights(folder):
    still_life()
    light("SPOT", (2, -2, 3), energy=400, spot_size=0.6, spot_blend=0.5).scale = (1, 1, 1.5)
    light(
        "SPOT",
        (-2, 0, 2),
        energy=200,
        spot_size=0.9,
        spot_blend=0.1,
        shadow_soft_size=0.3,
        use_soft_falloff=False,
        color=(0.3, 0.5, 1),
    )


@shot
def area_lights(folder):
    still_life()
    light("AREA", (2, -2, 3), energy=60, shape="RECTANGLE", size=2, size_y=0.3).scale = (0.5, 2, 1)
    light("AREA", (-2, -1, 1), energy=20, shape="ELLIPSE", size=0.3, size_y=2, color=(1, 0.3, 0.2))
    light("AREA", (0, 2, 2), energy=3, shape="DISK", size=1.5, normalize=False)
    light("AREA", (-1, 1, 0.5), energy=2, size=0.4).visible_camera = True
    bpy.context.scene.render.film_transparent = False  # Cycles gives lamps no alpha


@shot
def area_lights_with_spread(folder):
    still_life()
    light(
        "AREA", (2, -2, 3), energy=10, shape="RECTANGLE", size=2, size_y=1, spread=math.radians(8)
    )
    light(
        "AREA", (-2, -1, 1), energy=10, shape="DISK", spread=math.radians(70), color=(0.2, 0.4, 1)
    )


@shot
def sun_and_plain_sky(folder):
    still_life()
    daylight()
    bpy.context.scene.render.film_transparent = False


def _hdri(folder, **mapping):
    pixels = pattern(64)[::2] ** 2
    pixels[22:26, 10:14, :3] = 30
    tree = Tree(bpy.context.scene.world)
    vector = tree.Mapping(tree.TexCoord(), **mapping)
    bpy.context.scene.render.film_transparent = False
    bpy.context.scene.camera.data.lens = 20
    still_life()
    return tree, tree.TexEnvironment(
        vector, image=image(pixels, is_float=True, file=folder / "sky.exr")
    )


@shot
def turned_hdri(folder):
    tree, color = _hdri(folder, Rotation=(0, 0, 0.7))
    tree.finish(tree.Background(color, 0.8))


@shot
def tilted_hdri_and_gradient(folder):
    tree, color = _hdri(folder, Rotation=(0.4, -0.3, 2))
    height = tree.SeparateXYZ(tree.TexCoord(), output="Z")
    tree.finish(tree.AddShader(tree.Background(color), tree.Background(tree.ValToRGB(height), 2)))


@shot
def shifted_camera_with_depth_of_field(folder):
    daylight()
    for step in range(4):
        cube(size=0.5, location=(step * 0.5 - 0.7, step * 1.5 - 2.5, 0.8 - step * 0.5))
    scene = bpy.context.scene
    camera = assign(
        scene.camera.data, lens=35, shift_x=0.1, shift_y=-0.07, clip_start=2.9, clip_end=7.7
    )
    assign(camera.dof, use_dof=True, aperture_fstop=0.15, focus_object=bpy.context.object)
    scene.camera.rotation_euler.y = 0.2
    assign(scene.render, resolution_x=60, resolution_y=80)


@shot
def orthographic_camera_with_a_border(folder):
    still_life()
    daylight()
    scene = bpy.context.scene
    assign(
        scene.camera.data,
        type="ORTHO",
        ortho_scale=3,
        sensor_fit="VERTICAL",
        shift_x=-0.2,
        shift_y=0.1,
    )
    assign(scene.render, use_border=True, border_min_x=0.33, border_min_y=0.12, border_max_y=0.61)
    scene.cycles.pixel_filter_type = "GAUSSIAN"


def _hair(make_shader, shape="RIBBONS"):
    daylight()
    bpy.context.scene.cycles_curves.shape = shape
    return curtain(material(make_shader))


@shot
def chiang_melanin_with_variation(folder):
    inputs = dict(
        Melanin=0.4,
        Melanin_Redness=0.6,
        Tint=(1, 0.8, 0.9),
        Random_Color=0.8,
        Random_Roughness=0.4,
        Coat=0.4,
    )
    _hair(lambda t: t.BsdfHairPrincipled(model="CHIANG", parametrization="MELANIN", **inputs))


@shot
def chiang_color_ramp(folder):
    def shader(t):
        ramp = t.ValToRGB(t.HairInfo(output="Intercept"))
        elements = ramp.node.color_ramp.elements
        elements[0].color, elements[1].color = (0.05, 0.02, 0.01, 1), (0.1, 0.3, 0.9, 1)
        elements.new(0.4).color = (0.9, 0.6, 0.2, 1)
        return t.BsdfHairPrincipled(model="CHIANG", parametrization="COLOR", Color=ramp)

    _hair(shader, "THICK")


@shot
def chiang_absorption_from_the_scalp(folder):
    def shader(t):
        texel = t.TexImage(image=image(pattern(), file=folder / "scalp.png"))
        absorption = t.VectorMath(
            texel, t.Attribute(attribute_name="dye", output="Fac"), operation="MULTIPLY"
        )
        return t.BsdfHairPrincipled(
            model="CHIANG", parametrization="ABSORPTION", Absorption_Coefficient=absorption
        )

    data = _hair(shader).data
    set_attribute(data, "dye", "FLOAT", "POINT", np.tile(np.linspace(0.2, 4, 8), len(data.curves)))


def _huang(**inputs):
    """Only a sky lights it, since Cycles samples lamps for this model with a bias of its own."""
    sky(1)
    bpy.context.scene.world.cycles.sampling_method = "NONE"
    curtain(material(lambda t: t.BsdfHairPrincipled(model="HUANG", **inputs)))


@shot
def huang_melanin(folder):
    _huang(parametrization="MELANIN", Melanin=0.3, Aspect_Ratio=1, Random_Color=0.5)


@shot
def huang_elliptical_color(folder):
    _huang(parametrization="COLOR", Color=(0.6, 0.3, 0.1))


@shot
def surface_shader_on_curves(folder):
    def shader(t):
        color = t.CombineColor(
            t.HairInfo(output="Intercept"),
            t.HairInfo(output="Random"),
            t.Attribute(attribute_name="paint"),
        )
        return t.BsdfDiffuse(color)

    data = _hair(shader, "THICK").data
    colors = np.linspace((0, 0, 0, 1), (1, 1, 1, 1), len(data.curves))
    set_attribute(data, "paint", "FLOAT_COLOR", "CURVE", colors)


@shot
def particle_hair(folder):
    daylight()
    scalp = assign(ball(radius=0.5), scale=(1.2, 1, 1), location=(0.1, 0, 0.1))
    texture = image(pattern())
    scalp.data.materials.append(
        material(lambda t: t.BsdfHairPrincipled(model="CHIANG", Color=t.TexImage(image=texture)))
    )
    hair = scalp.modifiers.new("hair", "PARTICLE_SYSTEM").particle_system.settings
    assign(hair, type="HAIR", count=60, hair_length=0.7, material=2, radius_scale=0.015, shape=-0.4)
    assign(
        hair, child_type="INTERPOLATED", child_percent=1, rendered_child_count=15, clump_factor=0.5
    )
    assign(hair, child_length=0.6, child_length_threshold=0.5, roughness_endpoint=0.2)


def hair_nodes(item, name, **inputs):
    """Adds one of the hair node groups that come with Blender."""
    library = Path(
        bpy.utils.system_resource("DATAFILES"), "assets/nodes/procedural_hair_node_assets.blend"
    )
    with bpy.data.libraries.load(str(library)) as (_, wanted):
        wanted.node_groups = [name]
    modifier = assign(item.modifiers.new(name, "NODES"), node_group=wanted.node_groups[0])
    sockets = {
        s.name: s.identifier
        for s in modifier.node_group.interface.items_tree
        if s.item_type == "SOCKET"
    }
    for key, given in inputs.items():
        modifier[sockets[key.replace("_", " ")]] = given


@shot
def geometry_nodes_hair(folder):
    daylight()
    paint = material(
        lambda t: t.BsdfHairPrincipled(model="CHIANG", parametrization="MELANIN", Melanin=0.5)
    )
    guides = curtain(paint, count=20)
    hair_nodes(guides, "Duplicate Hair Curves", Amount=20, Radius=0.05)
    hair_nodes(guides, "Set Hair Curve Profile", Radius=0.004)


@shot
def plastic_and_metal(folder):
    daylight()
    ball(
        principled(Base_Color=(0.7, 0.2, 0.1), Roughness=0.3, Specular_IOR_Level=0.8),
        0.7,
        (-0.8, 0, 0),
    )
    brushed = material(
        lambda t: t.BsdfPrincipled(
            (0.9, 0.7, 0.3),
            1,
            0.4,
            Anisotropic=0.8,
            Anisotropic_Rotation=0.1,
            Tangent=t.Tangent(direction_type="UV_MAP"),
        )
    )
    ball(brushed, 0.7, (0.8, 0, 0))
    plane(size=4, location=(0, 0, -0.7)).data.materials.clear()


@shot
def coat_and_sheen(folder):
    daylight()
    ball(
        principled(Base_Color=(0.1, 0.3, 0.6), Coat_Weight=1, Coat_Tint=(1, 0.9, 0.7)),
        0.7,
        (-0.8, 0, 0),
    )
    ball(
        principled(Base_Color=(0.4, 0.1, 0.2), Sheen_Weight=1, Diffuse_Roughness=0.5),
        0.7,
        (0.8, 0, 0),
    )


@shot
def glass(folder):
    sky(1)
    ball(
        principled(Base_Color=(0.6, 0.9, 0.7), Transmission_Weight=1, Roughness=0.1),
        0.7,
        (-0.8, 0, 0),
    )
    ball(material(lambda t: t.BsdfGlass((0.9, 0.8, 1))), 0.7, (0.8, 0, 0))
    plane(size=4, location=(0, 0, -0.75))


@shot
def subsurface(folder):
    daylight()
    ball(
        principled(
            Base_Color=(0.8, 0.5, 0.3),
            Subsurface_Weight=1,
            Subsurface_Scale=0.3,
            subsurface_method="RANDOM_WALK",
        )
    )


@shot
def subsurface_for_skin(folder):
    daylight()
    ball(
        principled(
            Base_Color=(0.8, 0.5, 0.3),
            Subsurface_Weight=1,
            Subsurface_Scale=0.05,
            subsurface_method="RANDOM_WALK_SKIN",
        )
    )


@shot
def textures_with_mapping_and_alpha(folder):
    daylight()
    cutout = pattern()
    cutout[..., 3] = np.hypot(*np.mgrid[-1:1:32j, -1:1:32j]) < 0.9

    def shader(t):
        uv = t.Mapping(t.TexCoord(output="UV"), (0.1, 0.3, 0), (0, 0, 0.5), (2, 1.5, 1))
        texel = t.TexImage(uv, image=image(cutout, file=folder / "leaf.png"))
        return t.BsdfPrincipled(texel, Alpha=texel.node.outputs["Alpha"], Roughness=texel)

    plane(material(shader), size=3)


@shot
def packed_normal_map(folder):
    daylight()
    waves = np.sin(np.linspace(0, 2 * math.pi, 64))[:, None] * (0.3, 0.2, 0, 0) + (0.5, 0.5, 0.9, 1)
    normals = image(np.tile(waves, (4, 1, 1)), is_data=True, file=folder / "normals.png")
    normals.pack()
    (folder / "normals.png").unlink()
    paint = material(lambda t: t.BsdfDiffuse(Normal=t.NormalMap(0.8, t.TexImage(image=normals))))
    paint.cycles.use_bump_map_correction = False  # it darkens what is tilted
    plane(paint, size=3)


@shot
def udim_tiles(folder):
    daylight()
    for tile, pixels in (
        (1001, pattern(256)),
        (1002, pattern(256)[::-1]),
        (1011, pattern(256) ** 4),
    ):
        image(pixels, file=folder / f"skin.{tile}.png")
    tiles = assign(bpy.data.images.load(str(folder / "skin.1001.png")), source="TILED")
    assert len(tiles.tiles) == 3

    def shader(t):
        uv = t.Mapping(t.TexCoord(output="UV"), Scale=(2, 2, 1))
        return t.BsdfDiffuse(t.TexImage(uv, image=tiles))

    plane(material(shader), size=3)


@shot
def bump_map_and_vertex_colors(folder):
    daylight()

    def shader(t):
        height = t.TexImage(image=image(pattern(128), is_data=True, is_float=True))
        normal = t.Bump(Distance=1.5, Strength=0.8, Height=t.SeparateColor(height, output="Blue"))
        return t.BsdfDiffuse(t.VertexColor(layer_name="paint"), Normal=normal)

    mesh = plane(material(shader), size=3).data
    mesh.materials[0].cycles.use_bump_map_correction = False  # it darkens what is tilted
    set_attribute(
        mesh,
        "paint",
        "BYTE_COLOR",
        "CORNER",
        [(1, 0.1, 0.1, 1), (0.1, 1, 0.1, 1), (0.1, 0.1, 1, 1), (1, 1, 1, 1)],
    )


@shot
def emission_and_mixed_shaders(folder):
    still_life()
    panel = plane(
        material(lambda t: t.Emission(t.Blackbody(4000), 8)), size=0.8, location=(-1, 0, 0.6)
    )
    panel.rotation_euler = (0.3, 1, 0)
    veil = material(
        lambda t: t.MixShader(
            0.6, t.BsdfTransparent(), t.AddShader(t.Emission(0.2), t.BsdfTranslucent())
        )
    )
    aim(plane(veil, size=1), (1, 0, 0.3), (0, -2, 0))
    hidden = plane(
        material(lambda t: t.Emission((0.2, 0.5, 1), 3)), size=1, location=(0.4, -1.5, 1)
    )
    hidden.visible_camera = False


@shot
def instances_modifiers_and_visibility(folder):
    daylight()
    first = cube(matte((0.8, 0.2, 0.2)), size=0.6, location=(-1, 0, 0))
    first.data.materials.append(matte((0.2, 0.8, 0.2)))
    first.data.polygons[5].material_index = 1
    assign(first.modifiers.new("smooth", "SUBSURF"), levels=0, render_levels=2)
    add("mirrored", first.data, location=(1, 0, 0.6), scale=(-1, 0.5, 1.5))
    plane(size=0.5, location=(0, -1, 0)).scale = (1, 1, 0)
    add("hidden", first.data, scale=(4, 4, 4), hide_render=True)
    add("hidden in the viewport", first.data, location=(0, 1.5, 0), hide_viewport=True)
    group = bpy.data.collections.new("group")
    text = assign(bpy.data.curves.new("text", "FONT"), body="k", extrude=0.1)
    group.objects.link(bpy.data.objects.new("text", text))
    for x in (-0.5, 0.2):
        add(
            "copy",
            None,
            instance_type="COLLECTION",
            instance_collection=group,
            location=(x, 0, 0.5),
        )
    emitter = plane(size=2, location=(0, 0, -0.6))
    emitter.show_instancer_for_render = False
    scatter = emitter.modifiers.new("scatter", "PARTICLE_SYSTEM").particle_system.settings
    assign(
        scatter,
        type="HAIR",
        count=12,
        render_type="OBJECT",
        instance_object=first,
        particle_size=0.1,
    )
