"""Reading Blender's hair curves and particle hair, as the arguments of Scene.add_strands."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._geometry import srgb_to_linear
from .attributes import Attributes, Floats, read, read_attribute
from .materials import Materials

# The radius that Cycles gives curves that have none.
DEFAULT_RADIUS = 0.005

# Curves are divided into straight segments that stray by at most a strand's width, and by at most
# this fraction of the groom's size, which matters only for thick strands.
MAX_STRAY = 5e-4

ROOT_UV_NAME = "surface_uv_coordinate"


class Strands:
    """What both kinds of hair have."""

    is_strands = True
    points: Floats
    counts: NDArray[np.int32]
    radii: Floats

    def uv_name(self, name: str) -> str | None:
        raise NotImplementedError

    def per_strand(self, name: str) -> Floats | None:
        raise NotImplementedError

    def distances(self) -> tuple[Any, Any]:
        """For each point: its distance from the root, and its strand's whole length."""
        steps = np.linalg.norm(np.diff(self.points, axis=0, prepend=self.points[:1]), axis=1)
        travelled, ends = steps.cumsum(dtype=float), self.counts.cumsum()
        starts = travelled[ends - self.counts].repeat(self.counts)
        return travelled - starts, travelled[ends - 1].repeat(self.counts) - starts

    def attribute(self, name: str) -> Floats | None:
        """ ".length" and ".thickness" are those outputs of the Curves Info node."""
        if name in (".length", ".thickness"):
            numbers = self.distances()[1] if name == ".length" else 2 * self.radii
            return np.asarray(numbers[:, None], np.float32)
        rows = self.per_strand(name)
        return None if rows is None else rows.repeat(self.counts, axis=0)

    def uv_density(self, name: str) -> float:
        return 0


class HairCurves(Strands):
    """A Curves object, whether it was sculpted or made by geometry nodes."""

    def __init__(self, data: Any) -> None:
        self.data = data
        self.points = read(data.attributes["position"].data, "vector", 3)
        self.counts = np.diff(read(data.curve_offset_data, "value", 1, np.int32)[:, 0])
        radii = self.attribute("radius")
        self.radii = (
            np.full(len(self.points), DEFAULT_RADIUS, np.float32) if radii is None else radii[:, 0]
        )

    def uv_name(self, name: str) -> str | None:
        """As in Cycles, the default is the first 2D vector that each curve has."""
        maps = [
            a.name for a in self.data.attributes if (a.data_type, a.domain) == ("FLOAT2", "CURVE")
        ]
        wanted = name or (ROOT_UV_NAME if ROOT_UV_NAME in maps else next(iter(maps), ""))
        return wanted if wanted in maps else None

    def per_strand(self, name: str) -> Floats | None:
        return read_attribute(self.data.attributes.get(name))

    def attribute(self, name: str) -> Floats | None:
        name = name or self.data.attributes.default_color_name
        found = self.data.attributes.get(name)
        return (
            read_attribute(found) if found and found.domain == "POINT" else super().attribute(name)
        )


class ParticleHair(Strands):
    """The hair of one particle system, in the coordinates of its emitter."""

    def __init__(self, item: Any, modifier: Any) -> None:
        self.item, self.modifier, self.system = item, modifier, modifier.particle_system
        system, own = self.system, self.system.settings
        parents, children = len(system.particles), len(system.child_particles)
        has_children = own.child_type != "NONE" and children > 0
        self.numbers = range(parents, parents + children) if has_children else range(parents)
        steps = 2**own.render_step + 1 + (own.kink_extra_steps if own.kink == "SPIRAL" else 0)
        at = system.co_hair  # Blender has no call that gives many points at once
        points = (at(item, particle_no=i, step=k) for i in self.numbers for k in range(steps))
        world = np.fromiter(itertools.chain.from_iterable(points), np.float32).reshape(-1, steps, 3)
        for k in range(1, steps):  # a strand that has been cut short gives zeros after its end
            is_cut = ~world[:, k].any(axis=1)
            world[is_cut, k] = world[is_cut, k - 1]
        to_local = np.array(item.matrix_world.inverted_safe(), np.float32)
        self.points = world.reshape(-1, 3) @ to_local[:3, :3].T + to_local[:3, 3]
        self.counts = np.full(len(world), steps, np.int32)
        self.radii = self._radii(own) if len(world) else np.empty(0, np.float32)

    def _radii(self, own: Any) -> Floats:
        """The settings that Blender calls radii are diameters. Shape bends the taper."""
        travelled, lengths = self.distances()
        left = (1 - travelled / np.where(lengths > 0, lengths, 1)).clip(0, 1)
        exponent = 1 + own.shape if own.shape < 0 else 1 / max(1 - own.shape, 1e-6)
        diameters = own.tip_radius + (own.root_radius - own.tip_radius) * left**exponent
        if own.use_close_tip:
            diameters[self.counts.cumsum() - 1] = 0
        return np.asarray(diameters * own.radius_scale / 2, np.float32)

    def uv_name(self, name: str) -> str | None:
        layers = self.item.data.uv_layers
        return next((k.name for k in layers if (k.name == name if name else k.active_render)), None)

    def per_strand(self, name: str) -> Floats | None:
        """A UV map or a byte colour attribute of the emitter, at each root."""
        mesh, system = self.item.data, self.system
        name = name or mesh.attributes.default_color_name
        parent = system.particles[0] if system.particles else None
        roots = (
            (system.particles[i] if i < len(system.particles) else parent, i) for i in self.numbers
        )
        if (layer := mesh.uv_layers.find(name)) >= 0:
            uv_at = system.uv_on_emitter
            uvs = [uv_at(self.modifier, particle=p, particle_no=i, uv_no=layer) for p, i in roots]
            return np.array(uvs, np.float32)
        if (layer := mesh.vertex_colors.find(name)) < 0:
            return None
        color_at = system.mcol_on_emitter
        codes = np.array(
            [color_at(self.modifier, p, particle_no=i, vcol_no=layer) for p, i in roots]
        )
        return srgb_to_linear(codes).astype(np.float32)


def strand_arguments(
    strands: Strands, material: Any, materials: Materials, shape: str
) -> dict[str, Any] | None:
    """`shape` is the curve shape of Cycles' settings. Returns None if there is nothing to see."""
    is_kept = strands.counts > 1
    if not is_kept.any() or not (widest := 2 * float(np.nanmax(strands.radii))) > 0:
        return None
    attributes = Attributes(strands)
    name = materials.name_for(material, attributes)
    uvs = strands.per_strand(attributes.uv_name) if attributes.uv_name else None
    points: Any = slice(None) if is_kept.all() else is_kept.repeat(strands.counts)
    colors, size = attributes.colors, float(np.ptp(strands.points))
    return {
        "points": strands.points[points],
        "counts": strands.counts[is_kept],
        "width": (2 * strands.radii[points]).clip(0),
        "colors": None if colors is None else colors[points],
        "root_uvs": None if uvs is None else uvs[is_kept],
        "basis": "linear" if shape == "THICK_LINEAR" else "catmull_rom",
        "shape": "flat" if shape == "RIBBONS" else "round",
        "tolerance": float(
            2 ** np.clip(np.floor(np.log2(MAX_STRAY * size / widest + 1e-9)), -6, 0)
        ),
        "material": name,
    }
