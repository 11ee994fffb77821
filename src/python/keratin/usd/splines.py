"""Turning USD's curves into forms that keratin draws exactly.

keratin's B-splines and Catmull-Rom splines are USD's pinned ones. Any other cubic curve becomes a
chain of Bezier spans. All the curves of a prim are handled at once, as arrays.
"""

from dataclasses import dataclass

import numpy as np

from .reply import Array

# Each row gives one Bezier point of a span from the span's four control points.
TO_BEZIER = {
    "bezier": np.eye(4),
    "bspline": np.array([[1, 4, 1, 0], [0, 4, 2, 0], [0, 2, 4, 0], [0, 1, 4, 1]]) / 6,
    "catmullRom": np.array([[0, 6, 0, 0], [-1, 6, 1, 0], [0, 1, 6, -1], [0, 0, 6, 0]]) / 6,
}

# Each row gives one Bezier point of a span from the curve's points at 0, 1/3, 2/3 and 1.
FROM_SAMPLES = np.array([[6, 0, 0, 0], [-5, 18, -9, 2], [2, -9, 18, -5], [0, 0, 0, 6]]) / 6


def starts_of(counts: Array) -> Array:
    return np.asarray(np.cumsum(counts) - counts)


def enumerate_runs(counts: Array) -> tuple[Array, Array]:
    """For each item of runs of these lengths: its run, and its place in that run."""
    runs = np.repeat(np.arange(len(counts)), counts)
    return runs, np.arange(len(runs)) - starts_of(counts)[runs]


@dataclass
class Spans:
    """The cubic spans of some curves. Each Bezier point is a weighted sum of control points."""

    counts: Array
    """The spans of each curve, which may be none."""
    indices: Array
    """The control points of each span, in the shape (spans, points)."""
    weights: Array
    """In the shape (4, points), or (spans, 4, points) if the spans differ."""

    def _chain(self, rows: list[Array], last: Array) -> Array:
        """Joins the first three Bezier points of every span, and each curve's last one."""
        counts = self.counts[self.counts > 0]
        inner = np.stack(rows, axis=1).reshape(-1, last.shape[1])
        return np.insert(inner, 3 * np.cumsum(counts), last, axis=0)

    def _last_spans(self) -> Array:
        return np.asarray(np.cumsum(self.counts[self.counts > 0]) - 1)

    def of_vertices(self, values: Array) -> Array:
        """The chains of values that are interpolated as the points are."""
        controls = [values.take(column, axis=0) for column in self.indices.T]

        def bezier_point(row: int, spans: Array | slice) -> Array:
            weights = (
                self.weights[spans, row] if self.weights.ndim == 3 else self.weights[None, row]
            )
            total = np.zeros_like(controls[0][spans])
            for control, weight in zip(controls, weights.T.astype(np.float32), strict=True):
                total += control[spans] * weight[:, None] if weight.any() else 0
            return np.asarray(total)

        return self._chain(
            [bezier_point(row, slice(None)) for row in range(3)],
            bezier_point(3, self._last_spans()),
        )

    def of_varying(self, values: Array, counts: Array) -> Array:
        """The chains of values that are linear along each span. `counts` has those of each
        curve."""
        curves, places = enumerate_runs(self.counts)
        first = starts_of(counts)[curves]
        start, end = values[first + places], values[first + (places + 1) % counts[curves]]
        return self._chain(
            [start + (end - start) * (k / 3) for k in range(3)], end[self._last_spans()]
        )


def span_counts(counts: Array, basis: str, wrap: str) -> Array:
    """The spans of cubic curves with these numbers of points."""
    if basis == "bezier":
        return np.asarray(counts // 3 if wrap == "periodic" else np.maximum(counts - 1, 0) // 3)
    if wrap == "periodic":
        return np.where(counts >= 3, counts, 0)
    return np.asarray(np.maximum(counts - (1 if wrap == "pinned" else 3), 0))


def basis_spans(counts: Array, basis: str, wrap: str) -> Spans:
    spans = span_counts(counts, basis, wrap)
    curves, places = enumerate_runs(spans)
    is_pinned = wrap == "pinned" and basis != "bezier"
    own = (places * 3 if basis == "bezier" else places - is_pinned).astype(np.int32)[
        :, None
    ] + np.arange(4, dtype=np.int32)
    weights = TO_BEZIER[basis]
    if wrap == "periodic":
        own %= counts[curves, None].astype(np.int32)
    elif is_pinned:  # a phantom point mirrors its neighbour, as in 2 P0 - P1
        weights = np.repeat(weights[None].astype(np.float32), len(curves), axis=0)
        for end, near, far, is_phantom in (
            (0, 1, 2, places == 0),
            (3, 2, 1, places == spans[curves] - 1),
        ):
            weights[is_phantom, :, near] += 2 * weights[is_phantom, :, end]
            weights[is_phantom, :, far] -= weights[is_phantom, :, end]
            weights[is_phantom, :, end] = 0
        own = own.clip(0, counts[curves, None] - 1)
    return Spans(spans, own + starts_of(counts)[curves, None].astype(np.int32), weights)


def nurbs_spans(counts: Array, orders: Array, knots: Array, point_weights: Array) -> Spans:
    """Evaluates each span's basis functions by the Cox-de Boor recursion, and fits a cubic through
    four of its points. That is exact up to degree 3, without weights."""
    curves, places = enumerate_runs(np.maximum(counts - orders + 1, 0))
    degrees = orders[curves] - 1
    knot = starts_of(counts + orders)[curves] + places + degrees
    has_length = knots[knot + 1] > knots[knot]
    curves, places, degrees, knot = (each[has_length] for each in (curves, places, degrees, knot))
    t = knots[knot, None] + (knots[knot + 1] - knots[knot])[:, None] * np.linspace(0, 1, 4)
    functions = np.zeros((len(curves), 4, int(orders.max())))
    functions[..., 0] = 1
    for degree in range(1, functions.shape[2]):
        rows, carried = degrees >= degree, np.zeros(4)
        for r in range(degree):
            low, high = knots[knot[rows] + r + 1 - degree, None], knots[knot[rows] + r + 1, None]
            share = functions[rows, :, r] / (high - low)
            functions[rows, :, r] = carried + (high - t[rows]) * share
            carried = (t[rows] - low) * share
        functions[rows, :, degree] = carried
    own = np.minimum(places[:, None] + np.arange(functions.shape[2]), counts[curves, None] - 1)
    indices = own + starts_of(counts)[curves, None]
    if len(point_weights):
        functions *= point_weights[indices][:, None]
        functions /= functions.sum(axis=2, keepdims=True)
    return Spans(np.bincount(curves, minlength=len(counts)), indices, FROM_SAMPLES @ functions)
