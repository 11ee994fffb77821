"""Render a benchmark scene with Cycles: peer_cycles.py SCENE SECONDS SEED...

Writes SEED.exr and SEED.json beside the scene. It knows only the keys that the benchmarks use.
Cycles gets unbiased settings: no clamp, glossy filter, denoiser or adaptive sampling.
"""

import json
import math
import sys
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from common import Scene, is_lambertian, read_hair, samples_to_fill, up_for, write_peer_stats
from mathutils import Matrix, Vector

FREE_NORMALS = 2  # the curves' normals are those of the attribute custom_normal


def link(name: str, data: Any) -> Any:
    item = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(item)
    return item


def rgb(value: float | list[float]) -> list[float]:
    return value if isinstance(value, list) else [value] * 3


def make_hair(nodes: Any, keys: Scene) -> Any:
    """Melanin is in the convention "cycles", and Huang's roughness is given as alpha."""
    node = nodes.new("ShaderNodeBsdfHairPrincipled")
    node.model = "HUANG" if keys["type"] == "hair_huang" else "CHIANG"
    node.parametrization = "MELANIN" if "melanin" in keys else "ABSORPTION"
    sockets = {
        "absorption": "Absorption Coefficient",
        "melanin": "Melanin",
        "melanin_redness": "Melanin Redness",
        "roughness": "Roughness",
        "alpha": "Roughness",
        "azimuthal_roughness": "Radial Roughness",
        "aspect_ratio": "Aspect Ratio",
        "ior": "IOR",
        "r_weight": "Reflection",
        "tt_weight": "Transmission",
        "trt_weight": "Secondary Reflection",
    }
    for key in sockets.keys() & keys.keys():
        node.inputs[sockets[key]].default_value = keys[key]
    node.inputs["Offset"].default_value = math.radians(keys["tilt"])
    return node


def set_color(socket: Any, value: Any, folder: Path) -> None:
    """Gives an input a colour, or links it to an image texture."""
    if not isinstance(value, dict):
        socket.default_value = [*rgb(value), 1]
        return
    image = socket.id_data.nodes.new("ShaderNodeTexImage")
    image.image = bpy.data.images.load(str(folder / value["file"]), check_existing=True)
    socket.id_data.links.new(image.outputs["Color"], socket)


def make_principled(nodes: Any, keys: Scene, folder: Path) -> Any:
    """Its random walk takes a mean free path of the radius over 4 pi."""
    node = nodes.new("ShaderNodeBsdfPrincipled")
    node.subsurface_method = "RANDOM_WALK"
    color = keys.get("subsurface_color", keys.get("base_color"))
    set_color(node.inputs["Base Color"], color, folder)
    values = {
        "Metallic": keys.get("base_metalness", 0),
        "Specular IOR Level": 0.5 * keys.get("specular_weight", 1),
        "Roughness": keys.get("specular_roughness", 0.3),
        "Coat Weight": keys.get("coat_weight", 0),
        "Coat Roughness": keys.get("coat_roughness", 0),
        "Coat IOR": keys.get("coat_ior", 1.6),
        "Subsurface Weight": keys.get("subsurface_weight", 0),
        "Subsurface Radius": [1, 0.5, 0.25],
        "Subsurface Scale": 4 * math.pi * keys.get("subsurface_radius", 1),
    }
    for name, value in values.items():
        node.inputs[name].default_value = value
    return node


def make_material(keys: Scene, folder: Path) -> Any:
    """It uses the simplest node that will do, which is the fastest."""
    material = bpy.data.materials.new("material")
    nodes = material.node_tree.nodes
    if keys["type"] != "openpbr":
        node = make_hair(nodes, keys)
    elif "emission_luminance" in keys:
        node = nodes.new("ShaderNodeEmission")
        set_color(node.inputs["Color"], keys["emission_color"], folder)
        node.inputs["Strength"].default_value = keys["emission_luminance"]
        material.cycles.emission_sampling = "FRONT"
    elif is_lambertian(keys):
        node = nodes.new("ShaderNodeBsdfDiffuse")
        set_color(node.inputs["Color"], keys["base_color"], folder)
    else:
        node = make_principled(nodes, keys, folder)
    material.node_tree.links.new(node.outputs[0], nodes["Material Output"].inputs["Surface"])
    return material


def add_object(keys: Scene, materials: Scene, folder: Path) -> None:
    if keys["type"] == "sphere":
        bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=6, radius=keys["radius"])
        data = bpy.context.object.data
        data.shade_smooth()
    elif keys["type"] == "mesh":
        bpy.ops.wm.obj_import(filepath=str(folder / keys["file"]), forward_axis="Y", up_axis="Z")
        data = bpy.context.object.data
    else:
        positions, diameters = read_hair(folder / keys["file"])
        strands, points, _ = positions.shape
        data = bpy.data.hair_curves.new("hair")
        data.add_curves([points] * strands)
        data.attributes["position"].data.foreach_set("vector", positions.ravel().copy())
        radii = diameters.ravel().astype(np.float32) / 2
        data.attributes.new("radius", "FLOAT", "POINT").data.foreach_set("value", radii)
        if axis := materials[keys["material"]].get("major_axis"):
            normals = np.tile(np.array(axis, np.float32), strands * points)
            data.attributes.new("normal_mode", "INT8", "CURVE").data.foreach_set(
                "value", [FREE_NORMALS] * strands
            )
            data.attributes.new("custom_normal", "FLOAT_VECTOR", "POINT").data.foreach_set(
                "vector", normals
            )
        link("hair", data)
        flat = keys.get("shape") == "flat"
        bpy.context.scene.cycles_curves.shape = "RIBBONS" if flat else "THICK"
    data.materials.append(make_material(materials[keys["material"]], folder))


def add_unsampled_sun(keys: Scene) -> None:
    """A disc in the sky that only scattered rays find, so that no BSDF is ever evaluated."""
    world = bpy.context.scene.world
    world.cycles.sampling_method = "NONE"
    nodes, links = world.node_tree.nodes, world.node_tree.links
    half_angle = math.radians(keys["angular_diameter"]) / 2
    cosine, inside = nodes.new("ShaderNodeVectorMath"), nodes.new("ShaderNodeMath")
    cosine.operation, inside.operation = "DOT_PRODUCT", "GREATER_THAN"
    cosine.inputs[1].default_value = Vector(keys["to_light"]).normalized()
    inside.inputs[1].default_value = math.cos(half_angle)
    links.new(nodes.new("ShaderNodeTexCoord").outputs["Generated"], cosine.inputs[0])
    links.new(cosine.outputs["Value"], inside.inputs[0])
    links.new(inside.outputs[0], nodes["Background"].inputs["Strength"])
    radiance = keys["irradiance"] / (math.pi * math.sin(half_angle) ** 2)
    nodes["Background"].inputs["Color"].default_value = [*rgb(radiance), 1]


def add_sky_map(path: Path) -> None:
    """Cycles' maps have +Z up and +X in the centre."""
    tree = bpy.context.scene.world.node_tree
    turn, image = tree.nodes.new("ShaderNodeMapping"), tree.nodes.new("ShaderNodeTexEnvironment")
    turn.inputs["Rotation"].default_value = Matrix(((0, 0, -1), (-1, 0, 0), (0, 1, 0))).to_euler()
    image.image = bpy.data.images.load(str(path))
    tree.links.new(tree.nodes.new("ShaderNodeTexCoord").outputs["Generated"], turn.inputs[0])
    tree.links.new(turn.outputs[0], image.inputs[0])
    tree.links.new(image.outputs[0], tree.nodes["Background"].inputs["Color"])


def look_at(position: list[float], target: list[float]) -> Any:
    """Lamps and cameras face along their -Z."""
    back = (Vector(position) - Vector(target)).normalized()
    right = Vector(up_for(position, target)).cross(back).normalized()
    rotation = Matrix((right, back.cross(right), back)).transposed().to_4x4()
    return Matrix.Translation(position) @ rotation


def add_lamp(keys: Scene) -> None:
    """A sphere, or a square that faces its target. Its power is pi times its area and radiance."""
    if keys["type"] == "sphere":
        lamp = bpy.data.lights.new("lamp", "POINT")
        lamp.shadow_soft_size, lamp.use_soft_falloff = keys["radius"], False
        area = 4 * math.pi * keys["radius"] ** 2
    else:
        lamp = bpy.data.lights.new("lamp", "AREA")
        lamp.size, area = keys["size"], keys["size"] ** 2
    radiance = rgb(keys["radiance"])
    lamp.energy = math.pi * area * max(radiance)
    lamp.color = [channel / max(radiance) for channel in radiance]
    link("lamp", lamp).matrix_world = look_at(keys["position"], keys.get("target", [0, 0, 0]))


def add_light(keys: Scene, strategy: str, folder: Path) -> None:
    if "position" in keys:
        add_lamp(keys)
        return
    if isinstance(keys.get("radiance"), dict):
        add_sky_map(folder / keys["radiance"]["file"])
        return
    if keys["type"] == "distant" and strategy == "bsdf":
        add_unsampled_sun(keys)
        return
    if keys["type"] == "environment":
        background = bpy.context.scene.world.node_tree.nodes["Background"]
        background.inputs["Color"].default_value = [*rgb(keys["radiance"]), 1]
        return
    sun = bpy.data.lights.new("sun", "SUN")
    sun.energy, sun.angle = keys["irradiance"], 0
    link("sun", sun).rotation_euler = Vector(keys["to_light"]).to_track_quat("Z", "Y").to_euler()


def add_camera(keys: Scene) -> None:
    camera = bpy.data.cameras.new("camera")
    camera.sensor_fit, camera.clip_start = "VERTICAL", 0.001
    camera.angle_y = math.radians(keys["fov"])
    bpy.context.scene.camera = link("camera", camera)
    bpy.context.scene.camera.matrix_world = look_at(keys["position"], keys["target"])


def configure(film: Scene) -> None:
    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("world")
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = [0, 0, 0, 1]
    render, cycles = scene.render, scene.cycles
    render.engine, render.use_persistent_data = "CYCLES", True
    render.resolution_x, render.resolution_y = film["width"], film["height"]
    render.image_settings.file_format, render.image_settings.color_depth = "OPEN_EXR", "32"
    render.film_transparent = film.get("transparent", False)
    cycles.pixel_filter_type = "BOX"
    cycles.use_adaptive_sampling = cycles.use_denoising = False
    cycles.sample_clamp_indirect = cycles.blur_glossy = 0
    for kind in ("max", "diffuse", "glossy", "transmission", "transparent_max"):
        setattr(cycles, f"{kind}_bounces", 1024)


def timed_render(samples: int, seed: int, path: Path) -> float:
    scene = bpy.context.scene
    scene.cycles.samples, scene.cycles.seed, scene.render.filepath = samples, seed, str(path)
    start = time.process_time()
    bpy.ops.render.render(write_still=True)
    return time.process_time() - start


def main() -> None:
    path = Path(sys.argv[1])
    scene = json.loads(path.read_text())
    bpy.ops.wm.read_factory_settings(use_empty=True)
    configure(scene["film"])
    add_camera(scene["camera"])
    for keys in scene["objects"].values():
        add_object(keys, scene["materials"], path.parent)
    for keys in scene["lights"].values():
        add_light(keys, scene["render"].get("strategy", "mis"), path.parent)
    samples, scrap = scene["render"]["samples"], path.with_name("scrap.exr")
    start = time.monotonic()
    timed_render(1, 0, scrap)  # loads the scene, which then persists
    loaded = time.monotonic()
    # Taking off a one-sample render leaves out whatever each render costs to start.
    one = timed_render(1, 1000, scrap)
    load_seconds = 2 * loaded - start - time.monotonic()
    if seconds := float(sys.argv[2]):
        samples = samples_to_fill(seconds, (timed_render(samples + 1, 0, scrap) - one) / samples)
    for seed in sys.argv[3:]:
        full = timed_render(samples, int(seed), path.with_name(f"{seed}.exr"))
        seconds = (full - one) * samples / (samples - 1)
        write_peer_stats(path.with_name(f"{seed}.json"), seconds, samples, load_seconds)


if __name__ == "__main__":
    main()
