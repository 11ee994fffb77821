"""The speed of the Python package and of the Blender engine: ./run bench binding [PART...]

The parts are `arrays`, `rendering`, `syncing` and `character`. Each time is the least wall time of
a few runs. `character` renders a bust with both engines, and writes out/blender_character.png.
"""

import importlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import keratin
import keratin.blender
import numpy as np
from common import KERATIN

ROOT = Path(__file__).resolve().parents[2]
RUNS = 3

sys.path += [str(ROOT / "tests/python/blender"), str(ROOT / "scenes/character")]
stage, shots, bust = map(importlib.import_module, ("stage", "shots", "make_character"))


def least_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def random_strands(count: int, dtype: type = np.float32) -> Any:
    steps = np.random.default_rng(0).normal(0, 0.01, (count, 16, 3))
    return steps.cumsum(axis=1).astype(dtype)


def arrays() -> None:
    for dtype in (np.float32, np.float64):
        add = partial(keratin.Scene().add_strands, "hair", random_strands(10**6, dtype), width=8e-5)
        print(f"A million strands of 16 points, as {dtype.__name__}: {least_seconds(add):.2f} s")


def rendering() -> None:
    scene = ROOT / "scenes/demo.json"
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "demo.exr")
        command = [str(KERATIN), "render", str(scene), "-o", str(output), "--samples=8", "--quiet"]
        program = least_seconds(lambda: subprocess.run(command, check=True))
        python = least_seconds(
            lambda: keratin.render(scene, samples=8, progress=False).write(output)
        )
    print(f"The demo takes {python / program:.2f} times the program's {program:.1f} s")


def add_curves() -> None:
    paint = stage.material(lambda t: t.BsdfHairPrincipled(Color=t.Attribute(attribute_name="c")))
    data = stage.curves(random_strands(10**5), 5e-5, paint).data
    stage.set_attribute(
        data, "c", "FLOAT_COLOR", "CURVE", np.random.default_rng(0).random((10**5, 4))
    )


def add_particles(**settings: object) -> None:
    hair = stage.ball().modifiers.new("hair", "PARTICLE_SYSTEM").particle_system.settings
    stage.assign(hair, type="HAIR", **settings)


def add_triangles() -> None:
    stage.ball().modifiers.new("smooth", "SUBSURF").render_levels = 4


def syncing() -> None:
    """Times only keratin's part, after Blender has evaluated the scene."""
    cases: dict[str, Callable[[], object]] = {
        "100,000 hair curves of 16 points, with colours": add_curves,
        "100,000 particle hairs of 9 points": lambda: add_particles(
            count=1000, child_type="INTERPOLATED", rendered_child_count=100
        ),
        "A million triangles": add_triangles,
        "100,000 instances": lambda: add_particles(
            count=10**5, render_type="OBJECT", instance_object=stage.cube()
        ),
    }
    export: Any = keratin.blender.export
    translate = export.translate
    for name, build in cases.items():

        def timed(*arguments: Any, name: str = name) -> Any:
            print(f"{name}: {least_seconds(lambda: translate(*arguments)):.2f} s")
            return keratin.Scene()

        stage.reset()
        build()
        export.translate = timed
        keratin.blender.to_scene()
    export.translate = translate


def paint_bust() -> None:
    def hair(t: Any) -> Any:
        melanin = t.MapRange(t.HairInfo(output="Intercept"), 0, 1, 0.7, 0.4)
        return t.BsdfHairPrincipled(
            model="CHIANG",
            parametrization="MELANIN",
            Melanin=melanin,
            Melanin_Redness=0.6,
            Random_Color=0.3,
            Random_Roughness=0.2,
        )

    paints = {
        "skin": stage.principled(
            Base_Color=(0.7, 0.42, 0.32),
            Subsurface_Weight=1,
            Subsurface_Scale=0.01,
            Roughness=0.45,
            subsurface_method="RANDOM_WALK",
        ),
        "cornea": stage.principled(Base_Color=1, Transmission_Weight=1, Roughness=0, IOR=1.376),
        "sclera": stage.principled(Base_Color=(0.8, 0.75, 0.7), Roughness=0.1),
        "iris": stage.matte((0.1, 0.22, 0.12)),
        "pupil": stage.matte(0),
    }
    for item in bpy.context.scene.objects:
        for slot in item.material_slots:
            slot.material = paints.get(slot.material.name, slot.material)
        if item.type == "MESH":
            item.data.shade_smooth()
        elif item.type == "CURVES":
            item.data.materials.append(stage.material(hair))


def character() -> None:
    stage.reset()
    bust.add_head()
    bust.add_eyes()
    bust.add_curves("brows", bust.brows())
    bust.add_curves("hair", bust.hair_guides())
    guides, scene = bpy.data.objects["hair"], bpy.context.scene
    shots.hair_nodes(guides, "Duplicate Hair Curves", Amount=80, Radius=0.008)
    shots.hair_nodes(guides, "Frizz Hair Curves", Distance=0.001)
    paint_bust()
    stage.aim(scene.camera, (-0.3, -0.9, 0.02), (0, 0, -0.025)).data.lens = 90
    stage.light("AREA", (0.55, -0.8, 0.45), energy=10, shape="DISK", size=0.5)
    stage.light("SPOT", (-0.7, 0.6, 0.5), energy=40, shadow_soft_size=0.15, use_soft_falloff=False)
    stage.sky(0.18)
    stage.assign(scene.render, resolution_x=320, resolution_y=384)
    pictures = []
    for engine in ("CYCLES", "KERATIN"):
        start = time.perf_counter()
        pictures.append(stage.render(engine, 128).rgb)
        mean = pictures[-1].mean((0, 1), dtype=float).round(4)
        print(f"{engine}: {time.perf_counter() - start:.0f} s, mean {mean}")
    keratin.Image(np.hstack(pictures)).write(ROOT / "out/blender_character.png", tone_map="agx")


PARTS = {part.__name__: part for part in (arrays, rendering, syncing, character)}

if __name__ == "__main__":
    keratin.blender.register()
    for chosen in sys.argv[1:] or PARTS:
        PARTS[chosen]()
