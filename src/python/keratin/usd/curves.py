"""Translating basis curves and NURBS curves into strands."""

from typing import Any

import numpy as np
from pxr import UsdGeom

from .materials import Materials
from .primvars import Attributes, Primvar, fit, read_builtin
from .reply import Array, Refusal
from .splines import (
    TO_BEZIER,
    Spans,
    basis_spans,
    enumerate_runs,
    nurbs_spans,
    span_counts,
    starts_of,
)
from .stage import Stage

PINNED_BASES = {"bspline": "bspline", "catmullRom": "catmull_rom"}
MAX_NURBS_ORDER = 16


class Curves:
    """How a prim's primvars become values at the points of strands. Curves that have too few points
    for their basis are dropped."""

    def __init__(self, stage: Stage, prim: Any, counts: Array) -> None:
        self.given_counts = counts
        self.spans: Spans | None = None
        self._order: Any = slice(None)
        """Without spans: picks the file's point for each of ours."""
        basis, wrap = stage.get(prim, "basis", "bezier"), stage.get(prim, "wrap", "nonperiodic")
        self._cubic = basis, wrap
        self.basis, segments = "linear", np.where(counts >= 2, counts - (wrap != "periodic"), 0)
        if prim.IsA(UsdGeom.NurbsCurves):
            self.spans = _nurbs(stage, prim, counts)
            segments = self.spans.counts
        elif stage.get(prim, "type") == "cubic" and basis in TO_BEZIER:
            segments = span_counts(counts, basis, wrap)
            if wrap == "pinned" and basis in PINNED_BASES:
                self.basis = PINNED_BASES[basis]
            else:
                self.spans = basis_spans(counts, basis, wrap)
        elif stage.get(prim, "type") == "cubic":
            stage.reply.omit(f'the basis "{basis}" is drawn as linear', prim.GetPath())
        self.is_kept, self._segments = segments > 0, segments
        self.varying_counts = np.where(self.is_kept, segments + (wrap != "periodic"), 0)
        self.element_counts = {
            "vertex": int(counts.sum()),
            "varying": int(self.varying_counts.sum()),
        }
        self.element_counts |= {
            "uniform": len(counts),
            "faceVarying": self.element_counts["varying"],
        }
        if not self.spans and (wrap == "periodic" or not self.is_kept.all()):
            curves, places = enumerate_runs(np.where(self.is_kept, segments + 1, 0))
            self._order = starts_of(counts)[curves] + places % counts[curves]
            self._varying_order = starts_of(self.varying_counts)[curves] + places % counts[curves]
        else:
            self._varying_order = self._order

    def prepare_for_widths(self, widths: Primvar | None) -> None:
        """Varying widths are linear along a span, which only a Bezier chain can give a cubic
        curve."""
        if widths and widths.interpolation in ("varying", "faceVarying") and self.basis != "linear":
            self.spans = basis_spans(self.given_counts, *self._cubic)

    @property
    def counts(self) -> Array:
        """The points of each strand."""
        return np.asarray(self._segments[self.is_kept] * (3 if self.spans else 1) + 1)

    def at_points(self, primvar: Primvar, width: int) -> Array:
        values = primvar.padded(width)
        if primvar.interpolation == "constant":
            return np.repeat(values, self.counts.sum(), axis=0)
        if primvar.interpolation == "uniform":
            return np.repeat(values[self.is_kept], self.counts, axis=0)
        is_vertex = primvar.interpolation == "vertex"
        if not self.spans:
            return np.asarray(values[self._order if is_vertex else self._varying_order])
        if is_vertex:
            return self.spans.of_vertices(values)
        return self.spans.of_varying(values, self.varying_counts)

    def at_roots(self, primvar: Primvar, width: int) -> Array:
        if primvar.interpolation == "uniform":
            return np.asarray(primvar.padded(width)[self.is_kept])
        return np.asarray(self.at_points(primvar, width)[starts_of(self.counts)])


def _nurbs(stage: Stage, prim: Any, counts: Array) -> Spans:
    orders = stage.array(prim, "order", np.int64)
    orders = np.repeat(orders, len(counts)) if len(orders) == 1 else orders
    knots, weights = (stage.array(prim, name, np.float64) for name in ("knots", "pointWeights"))
    if len(orders) != len(counts) or orders.min() < 2 or orders.max() > MAX_NURBS_ORDER:
        raise Refusal(f"each curve needs an order from 2 to {MAX_NURBS_ORDER}", prim.GetPath())
    if len(knots) != (counts + orders).sum() or len(weights) not in (0, counts.sum()):
        raise Refusal(
            "its knots or its weights do not match its points and its orders", prim.GetPath()
        )
    return nurbs_spans(counts, orders, knots, weights)


def curves_keys(
    stage: Stage, prim: Any, materials: Materials
) -> tuple[dict[str, Any], Array] | None:
    """Returns the object's keys and its points, or None if it has no curves."""
    points, counts = (
        stage.array(prim, "points", np.float32),
        stage.array(prim, "curveVertexCounts", np.int64),
    )
    if not len(points) or not len(counts):
        return None
    if counts.min() < 0 or counts.sum() != len(points):
        cause = f"curveVertexCounts add up to {counts.sum()}, but there are {len(points)} points"
        raise Refusal(cause, prim.GetPath())
    curves = Curves(stage, prim, counts)
    if not curves.is_kept.all():
        stage.reply.omit(
            "left out the curves that have too few points for their basis", prim.GetPath()
        )
    if not curves.is_kept.any():
        return None
    if read_builtin(stage, prim, "normals"):
        stage.reply.omit("left out the normals of curves, which are drawn as tubes", prim.GetPath())
    widths = fit(stage, prim, "widths", read_builtin(stage, prim, "widths"), curves.element_counts)
    curves.prepare_for_widths(widths)
    attributes = Attributes(stage, prim, curves.element_counts, max_uv_sets=1)
    material = materials.bind_curves(materials.binding(prim), attributes)
    arrays = stage.reply.attach(
        prim.GetPath(),
        basis="bezier" if curves.spans else curves.basis,
        counts=curves.counts,
        points=curves.at_points(Primvar(points, "vertex"), 3),
        widths=curves.at_points(widths, 1).clip(min=0) if widths else None,
        colors=curves.at_points(attributes.colors, 3) if attributes.colors else None,
        root_uvs=curves.at_roots(attributes.uv_sets[0], 2) if attributes.uv_sets else None,
    )
    return {"type": "strands", "arrays": arrays, "material": material}, points
