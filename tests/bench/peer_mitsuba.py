"""Render a benchmark scene with Mitsuba 3: peer_mitsuba.py SCENE SECONDS SEED...

Writes SEED.exr and SEED.json beside the scene. It knows only the keys that the benchmarks use, and
takes hair's keys to be in the convention "mitsuba". Given seconds to fill, it takes the faster of
its scalar and LLVM variants.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import drjit as dr
import mitsuba as mi
import numpy as np
from common import Scene, read_hair, samples_to_fill, write_peer_stats

mi.set_variant("scalar_rgb")


def rgb(value: float | list[float]) -> Scene:
    return {"type": "rgb", "value": value}


def make_medium(keys: Scene) -> Scene:
    """Van de Hulst's inversion of the colour, as the OpenPBR specification gives it."""
    color = np.array(keys["subsurface_color"])
    s = 4.09712 + 4.20863 * color - np.sqrt(9.59217 + 41.6808 * color + 17.7126 * color**2)
    extinction = {"sigma_t": rgb([0.25, 0.5, 1]), "scale": 4 / keys["subsurface_radius"]}
    return {"type": "homogeneous", "albedo": rgb(list(1 - s**2)), **extinction}


def make_material(keys: Scene) -> Scene:
    if "coat_weight" in keys:
        coat = {"distribution": "ggx", "alpha": keys["coat_roughness"] ** 2}
        base = {"diffuse_reflectance": rgb(keys["base_color"]), "int_ior": keys["coat_ior"]}
        return {"type": "roughplastic", **coat, **base}
    if "subsurface_weight" in keys:
        alpha = keys["specular_roughness"] ** 2
        return {"type": "roughdielectric", "distribution": "ggx", "alpha": alpha, "int_ior": 1.5}
    if keys["type"] == "openpbr":
        return {"type": "diffuse", "reflectance": rgb(keys["base_color"])}
    melanin = {key: keys[key] for key in ("eumelanin", "pheomelanin") if key in keys}
    return {
        "type": "hair",
        "longitudinal_roughness": keys["roughness"],
        "azimuthal_roughness": keys["azimuthal_roughness"],
        "scale_tilt": keys["tilt"],
        "int_ior": keys["ior"],
        "ext_ior": 1.0,
        **(melanin or {"sigma_a": rgb(keys["absorption"])}),
    }


def write_curves(path: Path, strands: np.ndarray, diameter: float) -> None:
    ends = [2 * strands[:, [end]] - strands[:, [near]] for end, near in ((0, 1), (-1, -2))]
    points = np.concatenate([ends[0], strands, ends[1]], axis=1)
    layout = f"%.9g %.9g %.9g {diameter / 2}\n" * points.shape[1] + "\n"
    with path.open("w") as out:
        out.writelines(layout % tuple(strand.ravel().tolist()) for strand in points)


def make_object(keys: Scene, materials: Scene, folder: Path) -> Scene:
    material = materials[keys["material"]]
    bsdf = make_material(material)
    if keys["type"] == "sphere":
        inside = {"interior": make_medium(material)} if "subsurface_weight" in material else {}
        return {"type": "sphere", "radius": keys["radius"], "bsdf": bsdf, **inside}
    if keys["type"] == "mesh":
        name = str(folder / keys["file"])
        return {"type": "obj", "filename": name, "face_normals": True, "bsdf": bsdf}
    source = folder / keys["file"]
    path = source.with_suffix(".txt")
    if not path.exists() or path.stat().st_mtime_ns <= source.stat().st_mtime_ns:
        write_curves(path, *read_hair(source))
    # Its linearcurve gives the shading frame no tangent, which puts hair's highlights astray.
    return {"type": "bsplinecurve", "filename": str(path), "bsdf": bsdf}


def make_light(keys: Scene, folder: Path) -> Scene:
    turn = mi.ScalarTransform4f()
    if "position" in keys:
        glow = {"emitter": {"type": "area", "radiance": rgb(keys["radiance"])}}
        if keys["type"] == "sphere":
            return {"type": "sphere", "center": keys["position"], "radius": keys["radius"], **glow}
        down = turn.translate(keys["position"]).rotate([1, 0, 0], 90).scale(keys["size"] / 2)
        return {"type": "rectangle", "to_world": down, **glow}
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
    hides_sky = keys["film"].get("transparent", False)
    has_medium = any("subsurface_weight" in item for item in keys["materials"].values())
    description = {
        "type": "scene",
        "integrator": {"type": "volpathmis" if has_medium else "path", "hide_emitters": hides_sky},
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
    if variant != "scalar_rgb":
        timed_render(scene, samples, 0)
    return timed_render(scene, samples, 0)[1] / samples, variant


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
