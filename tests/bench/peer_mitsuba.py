"""Render a benchmark scene with Mitsuba 3: peer_mitsuba.py SCENE SECONDS SEED...

Writes SEED.exr and SEED.json beside the scene. It knows only the keys that the benchmarks use, and
takes melanin to be in the convention "mitsuba". Given seconds to fill, it takes the faster of its
scalar and LLVM variants.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import drjit as dr
import mitsuba as mi
import numpy as np
from common import Scene, is_lambertian, read_hair, samples_to_fill, up_for, write_peer_stats

mi.set_variant("scalar_rgb")

MIN_TRIAL_SECONDS = 1  # long enough to hide what each render costs to start


def rgb(value: float | list[float]) -> Scene:
    return {"type": "rgb", "value": value}


def make_medium(keys: Scene) -> Scene:
    """Van de Hulst's inversion of the colour, as the OpenPBR specification gives it."""
    color = np.array(keys["subsurface_color"])
    s = 4.09712 + 4.20863 * color - np.sqrt(9.59217 + 41.6808 * color + 17.7126 * color**2)
    extinction = {"sigma_t": rgb([0.25, 0.5, 1]), "scale": 4 / keys["subsurface_radius"]}
    return {"type": "homogeneous", "albedo": rgb(list(1 - s**2)), **extinction}


def make_color(value: Any, folder: Path, gain: float = 1) -> Scene:
    """A constant, or a texture that stays in 8-bit sRGB."""
    if not isinstance(value, dict):
        return rgb((gain * np.array(value)).tolist())
    layout, number = mi.Bitmap.PixelFormat.RGB, mi.Struct.Type
    linear = mi.Bitmap(str(folder / value["file"])).convert(layout, number.Float32, False)
    scaled = mi.Bitmap(gain * np.array(linear)).convert(layout, number.UInt8, True)
    return {"type": "bitmap", "bitmap": scaled}


def plastic_gain(plastic: Scene) -> float:
    """The factor on a rough plastic's colour that restores the light which Mitsuba's model loses.

    The loss is 12% at a roughness of 0.35. It is found head-on, from the albedo of a white base.
    """
    cosines = np.arange(0.5, 64) / 64
    with mi.variant_context("scalar_rgb"):
        white = mi.load_dict(plastic | {"diffuse_reflectance": rgb(1)})
        context, hit = mi.BSDFContext(), mi.SurfaceInteraction3f()
        context.type_mask, hit.wi = int(mi.BSDFFlags.Diffuse), mi.Vector3f(0, 0, 1)
        values = [white.eval(context, hit, [(1 - z * z) ** 0.5, 0, z])[0] for z in cosines]
    reflectance = ((plastic["int_ior"] - 1) / (plastic["int_ior"] + 1)) ** 2
    return float((1 - reflectance) / (2 * np.pi * np.mean(values)))


def make_surface(keys: Scene, folder: Path) -> Scene:
    if is_lambertian(keys):
        return {"type": "diffuse", "reflectance": make_color(keys["base_color"], folder)}
    layer = "coat" if "coat_weight" in keys else "specular"
    ggx = {"distribution": "ggx", "alpha": keys[f"{layer}_roughness"] ** 2}
    if "base_metalness" in keys:
        color = np.array(keys["base_color"])
        k = 2 * np.sqrt(color / (1 - color))  # with an eta of 1, this reflects that colour head-on
        return {"type": "roughconductor", **ggx, "eta": rgb(1), "k": rgb(list(k))}
    ggx["int_ior"] = keys.get(f"{layer}_ior", 1.5)
    if "subsurface_weight" in keys:
        return {"type": "roughdielectric", **ggx}
    plastic = {"type": "roughplastic", **ggx}
    base = make_color(keys["base_color"], folder, plastic_gain(plastic))
    return plastic | {"diffuse_reflectance": base}


def make_hair(keys: Scene) -> Scene:
    melanin = {key: keys[key] for key in ("eumelanin", "pheomelanin") if key in keys}
    return {
        "type": "hair",
        "longitudinal_roughness": keys["roughness"],
        "azimuthal_roughness": keys["azimuthal_roughness"],
        "scale_tilt": keys["tilt"] * (1 if keys.get("convention") == "mitsuba" else -1),
        "int_ior": keys["ior"],
        "ext_ior": 1.0,
        **(melanin or {"sigma_a": rgb(keys["absorption"])}),
    }


def write_curves(path: Path, strands: np.ndarray, diameters: np.ndarray) -> None:
    controls = np.dstack([strands, diameters / 2])
    ends = [2 * controls[:, [end]] - controls[:, [near]] for end, near in ((0, 1), (-1, -2))]
    points = np.concatenate([ends[0], controls, ends[1]], axis=1)
    layout = "%.9g %.9g %.9g %.9g\n" * points.shape[1] + "\n"
    with path.open("w") as out:
        out.writelines(layout % tuple(strand.ravel().tolist()) for strand in points)


def make_mesh(keys: Scene, material: Scene, folder: Path) -> Scene:
    mesh: Scene = {"type": "obj", "filename": str(folder / keys["file"])}
    mesh["face_normals"] = keys.get("normals") == "flat"
    if "emission_luminance" in material:
        radiance = [material["emission_luminance"] * x for x in material["emission_color"]]
        return mesh | {"emitter": {"type": "area", "radiance": rgb(radiance)}}
    return mesh | {"bsdf": make_surface(material, folder)}


def make_object(keys: Scene, materials: Scene, folder: Path) -> Scene:
    material = materials[keys["material"]]
    if keys["type"] == "mesh":
        return make_mesh(keys, material, folder)
    if keys["type"] == "sphere":
        inside = {"interior": make_medium(material)} if "subsurface_weight" in material else {}
        bsdf = make_surface(material, folder)
        return {"type": "sphere", "radius": keys["radius"], "bsdf": bsdf, **inside}
    source = folder / keys["file"]
    path = source.with_suffix(".txt")
    if not path.exists() or path.stat().st_mtime_ns <= source.stat().st_mtime_ns:
        write_curves(path, *read_hair(source))
    # Its linearcurve gives the shading frame no tangent, which puts hair's highlights astray.
    return {"type": "bsplinecurve", "filename": str(path), "bsdf": make_hair(material)}


def make_light(keys: Scene, folder: Path) -> Scene:
    turn = mi.ScalarTransform4f()
    if "position" in keys:
        glow = {"emitter": {"type": "area", "radiance": rgb(keys["radiance"])}}
        if keys["type"] == "sphere":
            return {"type": "sphere", "center": keys["position"], "radius": keys["radius"], **glow}
        aim = keys["position"], keys.get("target", [0, 0, 0])
        to_world = turn.look_at(*aim, up_for(*aim)).scale(keys["size"] / 2)
        return {"type": "rectangle", "to_world": to_world, **glow}
    if isinstance(keys.get("radiance"), dict):
        name = str(folder / keys["radiance"]["file"])
        return {"type": "envmap", "filename": name, "to_world": turn.rotate([0, 1, 0], 180)}
    if keys["type"] == "environment":
        return {"type": "constant", "radiance": rgb(keys["radiance"])}
    direction = [-x for x in keys["to_light"]]
    return {"type": "directional", "direction": direction, "irradiance": rgb(keys["irradiance"])}


def make_sensor(camera: Scene, film: Scene) -> Scene:
    return {
        "type": "perspective",
        "fov": camera["fov"],
        "fov_axis": "y",
        "to_world": mi.ScalarTransform4f().look_at(camera["position"], camera["target"], [0, 1, 0]),
        "sampler": {"type": "multijitter"},
        "film": {
            "type": "hdrfilm",
            "width": film["width"],
            "height": film["height"],
            "pixel_format": "rgba",
            "rfilter": {"type": "box"},
        },
    }


def load(keys: Scene, folder: Path, variant: str) -> tuple[Any, float]:
    """The scene, and the seconds that Mitsuba took to load it."""
    mi.set_variant(variant)
    hides_lamps = not all(light.get("visible", True) for light in keys["lights"].values())
    hides = hides_lamps or keys["film"].get("transparent", False)
    has_medium = any("subsurface_weight" in item for item in keys["materials"].values())
    description = {
        "type": "scene",
        "integrator": {"type": "volpathmis" if has_medium else "path", "hide_emitters": hides},
        "sensor": make_sensor(keys["camera"], keys["film"]),
        **{
            name: make_object(item, keys["materials"], folder)
            for name, item in keys["objects"].items()
        },
        **{name: make_light(item, folder) for name, item in keys["lights"].items()},
    }
    start = time.monotonic()
    return mi.load_dict(description), time.monotonic() - start


def timed_render(scene: Any, samples: int, seed: int) -> tuple[Any, float]:
    start = time.process_time()
    picture = mi.Bitmap(mi.render(scene, spp=samples, seed=seed))
    return picture, time.process_time() - start


def try_variant(keys: Scene, folder: Path, variant: str) -> tuple[float, str]:
    """Seconds for each sample, once any kernel is compiled."""
    scene, samples = load(keys, folder, variant)[0], keys["render"]["samples"]
    while True:
        if variant != "scalar_rgb":
            timed_render(scene, samples, 0)
        if (seconds := timed_render(scene, samples, 0)[1]) >= MIN_TRIAL_SECONDS:
            return seconds / samples, variant
        samples *= 4


def main() -> None:
    path, seconds = Path(sys.argv[1]), float(sys.argv[2])
    keys = json.loads(path.read_text())
    samples, variant = keys["render"]["samples"], "scalar_rgb"
    if seconds:
        variants = ["scalar_rgb", "llvm_ad_rgb"][: 1 + dr.has_backend(dr.JitBackend.LLVM)]
        each, variant = min(try_variant(keys, path.parent, name) for name in variants)
        samples = samples_to_fill(seconds, each)
    scene, load_seconds = load(keys, path.parent, variant)
    if variant != "scalar_rgb":
        timed_render(scene, samples, 0)
    for seed in sys.argv[3:]:
        picture, seconds = timed_render(scene, samples, int(seed))
        picture.write(str(path.with_name(f"{seed}.exr")))
        write_peer_stats(path.with_name(f"{seed}.json"), seconds, samples, load_seconds)


if __name__ == "__main__":
    main()
