"""Building small Blender scenes, and rendering them with either engine."""

import math
import tempfile
from pathlib import Path

import bpy
import keratin
import numpy as np
from mathutils import Vector


def reset():
    """A camera that looks at the origin, in a black world. Cycles gets unbiased settings."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.resolution_x, scene.render.resolution_y = 80, 60
    scene.render.film_transparent = True
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.render.image_settings.color_depth = "32"
    cycles = scene.cycles
    cycles.use_adaptive_sampling = cycles.use_denoising = False
    cycles.sample_clamp_indirect = cycles.blur_glossy = 0
    for kind in ("max", "diffuse", "glossy", "transmission", "transparent_max"):
        setattr(cycles, f"{kind}_bounces", 1024)
    scene.camera = aim(add("camera", bpy.data.cameras.new("camera")), (1.5, -5, 2.2))
    scene.world = bpy.data.worlds.new("world")
    sky(0)


def render(engine, samples=64):
    """Presses F12, and returns the picture that Blender saves."""
    scene = bpy.context.scene
    scene.render.engine = engine
    scene.cycles.samples = scene.keratin.samples = samples
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder, "picture.exr"))
        bpy.ops.render.render(write_still=True)
        return keratin.Image(scene.render.filepath)


def assign(owner, **properties):
    for name, given in properties.items():
        setattr(owner, name, given)
    return owner


def add(name, data, **properties):
    item = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(item)
    return assign(item, **properties)


def aim(item, position, target=(0, 0, 0)):
    item.location = position
    item.rotation_euler = (Vector(position) - Vector(target)).to_track_quat("Z", "Y").to_euler()
    return item


def light(kind, position=(2, -2, 3), **properties):
    return aim(add("lamp", assign(bpy.data.lights.new("lamp", kind), **properties)), position)


def sky(strength):
    background = bpy.context.scene.world.node_tree.nodes["Background"]
    background.inputs["Color"].default_value = (strength, strength, strength, 1)
    return background


def daylight():
    sky(0.4)
    light("SUN", energy=2.5, angle=0.2)


class Tree:
    """Adds nodes to a node tree, as in `tree.Math(a, 2, operation="ADD")`, and returns the first
    output in use. Positional arguments are the inputs in use. A keyword in capitals names an input,
    and `output` names another output."""

    def __init__(self, owner):
        self.tree = getattr(owner, "node_tree", owner)

    def feed(self, socket, given):
        if isinstance(given, bpy.types.NodeSocket):
            self.tree.links.new(given, socket)
        elif socket.type == "RGBA":
            socket.default_value = (*np.broadcast_to(given, 3), 1)
        else:
            socket.default_value = given

    def __getattr__(self, kind):
        def make(*inputs, output=None, **settings):
            node = self.tree.nodes.new(f"ShaderNode{kind}")
            assign(node, **{key: given for key, given in settings.items() if key.islower()})
            for socket, given in zip([s for s in node.inputs if s.enabled], inputs, strict=False):
                self.feed(socket, given)
            for key, given in settings.items():
                if not key.islower():
                    self.feed(node.inputs[key.replace("_", " ")], given)
            return node.outputs[output] if output else next(s for s in node.outputs if s.enabled)

        return make

    def finish(self, shader):
        self.feed(self.tree.get_output_node("ALL").inputs["Surface"], shader)


def material(make_shader, name="material"):
    """`make_shader` takes a Tree, and returns the socket for the surface."""
    result = bpy.data.materials.new(name)
    tree = Tree(result)
    tree.finish(make_shader(tree))
    return result


def principled(**inputs):
    return material(lambda tree: tree.BsdfPrincipled(**inputs))


def matte(color=0.6):
    return material(lambda tree: tree.BsdfDiffuse(color))


def _primitive(operator, paint, **arguments):
    operator(**arguments)
    item = bpy.context.object
    item.data.materials.append(paint or matte())
    return item


def ball(paint=None, radius=1, location=(0, 0, 0)):
    make = bpy.ops.mesh.primitive_uv_sphere_add
    item = _primitive(make, paint, segments=64, ring_count=32, radius=radius, location=location)
    item.data.shade_smooth()
    return item


def cube(paint=None, **arguments):
    return _primitive(bpy.ops.mesh.primitive_cube_add, paint, **arguments)


def plane(paint=None, **arguments):
    return _primitive(bpy.ops.mesh.primitive_plane_add, paint, **arguments)


def still_life():
    ball(matte((0.7, 0.5, 0.3)), radius=0.6)
    plane(size=3.2, location=(0, 0, -0.6))


def set_attribute(data, name, kind, domain, numbers):
    attribute = data.attributes.get(name) or data.attributes.new(name, kind, domain)
    field = {"FLOAT": "value", "FLOAT_COLOR": "color", "BYTE_COLOR": "color"}.get(kind, "vector")
    attribute.data.foreach_set(field, np.asarray(numbers, np.float32).ravel())


def curves(points, radii, paint):
    """`points` has the shape (curves, points, 3)."""
    data = bpy.data.hair_curves.new("hair")
    data.add_curves([points.shape[1]] * len(points))
    set_attribute(data, "position", "FLOAT_VECTOR", "POINT", points)
    set_attribute(data, "radius", "FLOAT", "POINT", np.broadcast_to(radii, points.shape[:2]))
    data.materials.append(paint)
    return add("hair", data)


def curtain(paint, count=400, radius=0.003):
    """Wavy strands that hang side by side, in some depth. Their root UVs run along the curtain."""
    random = np.random.default_rng(1)
    across, along = np.linspace(0, 1, count)[:, None], np.linspace(0, 1, 8)
    x = 2.4 * across - 1.2 + 0.08 * np.sin(5 * along + 9 * across)
    y = random.uniform(-0.3, 0.3, (count, 1)) - 0.5 * np.sin(math.pi * along)
    points = np.stack(np.broadcast_arrays(x, y, 1 - 2 * along), axis=-1)
    item = curves(points, radius * (1 - 0.5 * along), paint)
    uvs = np.hstack([across, random.uniform(0, 1, (count, 1))])
    set_attribute(item.data, "surface_uv_coordinate", "FLOAT2", "CURVE", uvs)
    return item


def pattern(size=32):
    """Smooth, lopsided RGBA, with rows from the bottom."""
    v, u = np.mgrid[0 : 1 : size * 1j, 0 : 1 : size * 1j]
    return np.stack(
        [0.1 + 0.8 * u, 0.1 + 0.8 * v * v, 0.5 + 0.4 * np.sin(9 * u + 4 * v), u * 0 + 1], -1
    )


def image(pixels, name="image", is_data=False, is_float=False, file=None):
    """An image that is only in memory, or else is loaded from the file that it is saved to."""
    height, width = pixels.shape[:2]
    result = bpy.data.images.new(
        name, width, height, alpha=True, float_buffer=is_float, is_data=is_data
    )
    result.pixels.foreach_set(pixels.astype(np.float32).ravel())
    if file is None:
        return result
    if is_float:
        keratin.Image(pixels[::-1]).write(file)
    else:
        assign(result, filepath_raw=str(file), file_format="PNG").save()
    bpy.data.images.remove(result)
    result = bpy.data.images.load(str(file))
    if is_data:
        result.colorspace_settings.name = "Non-Color"
    return result
