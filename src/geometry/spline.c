/* Every span is evaluated at four places, and the cubic through them is written in Bezier form. */
#include "geometry/spline.h"

/* A span that is not a cubic is followed by this many. A quarter circle is then within 0.01%. */
enum { PIECES_FOR_OTHER_SPANS = 4 };

/* Maya closes a loop by writing its first points again. */
static bool ends_overlap(const kr_spline *s, const kr_float4 *control, size_t overlap) {
    for (size_t i = 0; i < overlap; i++)
        if (s->count < 2 * overlap + 1 || !kr_equal3(control[i], control[s->count - overlap + i]))
            return false;
    return true;
}

void kr_spline_settle(kr_spline *s, const kr_float4 *control) {
    if (s->count < 2)
        *s = (kr_spline){.basis = KR_BASIS_LINEAR, .count = s->count};
    if (s->basis == KR_BASIS_BSPLINE && s->order > s->count) {
        s->order = s->count;
        s->knots = NULL;
        s->is_clamped = true;
    }
    if (s->is_periodic) {
        bool is_bspline = s->basis == KR_BASIS_BSPLINE;
        size_t overlap = is_bspline && ends_overlap(s, control, s->order - 1)
                             ? s->order - 1
                             : ends_overlap(s, control, 1);
        if (!overlap)
            s->knots = NULL;
        if (!s->knots)
            s->count -= overlap;
    }
    /* Blender can write a Bezier curve's anchors without their handles. */
    if (s->basis == KR_BASIS_BEZIER && s->count % 3 != (s->is_periodic ? 0 : 1))
        s->basis = KR_BASIS_CATMULL_ROM;
}

/* Past its ends, a loop wraps around once, and an open curve is mirrored so that it reaches them.
 */
static kr_float4 control_at(const kr_spline *s, const kr_float4 *control, ptrdiff_t i) {
    ptrdiff_t count = (ptrdiff_t)s->count;
    if (i >= 0 && i < count)
        return control[i];
    if (s->is_periodic)
        return control[i < 0 ? i + count : i - count];
    return i < 0 ? 2 * control[0] - control[1] : 2 * control[count - 1] - control[count - 2];
}

static bool is_mirrored(const kr_spline *s) {
    return !s->knots && !s->is_periodic && !s->is_clamped && !s->weights && s->order == 4;
}

static double knot_at(const kr_spline *s, size_t i) {
    if (s->knots)
        return s->knots[i];
    if (s->is_periodic || is_mirrored(s))
        return (double)i;
    return (double)(i < s->order - 1 ? s->order - 1 : i > s->count ? s->count : i);
}

/* De Boor's algorithm, on the points' offsets from one of them, which keeps it precise. */
static kr_float4 bspline_at(const kr_spline *s, const kr_float4 *control, size_t span, float u) {
    kr_float4 points[KR_MAX_SPLINE_ORDER] = {0};
    float weights[KR_MAX_SPLINE_ORDER] = {0};
    size_t degree = s->order - 1;
    ptrdiff_t first = (ptrdiff_t)span - is_mirrored(s);
    kr_float4 base = control_at(s, control, first + 1);
    for (size_t i = 0; i <= degree; i++) {
        weights[i] = s->weights ? s->weights[(span + i) % s->count] : 1;
        points[i] = (control_at(s, control, first + (ptrdiff_t)i) - base) * weights[i];
    }
    double t = (1.0 - u) * knot_at(s, span + degree) + u * knot_at(s, span + degree + 1);
    for (size_t level = 1; level <= degree; level++)
        for (size_t i = degree; i >= level; i--) {
            double low = knot_at(s, span + i), high = knot_at(s, span + i + s->order - level);
            float share = (float)((t - low) / (high - low));
            points[i] = kr_lerp4(points[i - 1], points[i], share);
            weights[i] = kr_lerp(weights[i - 1], weights[i], share);
        }
    return base + points[degree] / weights[degree];
}

static kr_float4 span_at(const kr_spline *s, const kr_float4 *control, size_t span, float u) {
    if (s->basis == KR_BASIS_BSPLINE)
        return bspline_at(s, control, span, u);
    ptrdiff_t i = (ptrdiff_t)span;
    kr_float4 from = control[i], to = control_at(s, control, i + 1), within = to - from;
    if (s->basis == KR_BASIS_LINEAR || kr_equal3(from, to))
        return from + within * u;
    kr_float4 before = from - control_at(s, control, i - 1),
              after = control_at(s, control, i + 2) - to;
    return from + within * u +
           ((before - within) * (1 - u) - (after - within) * u) * (u * (1 - u) / 2);
}

static size_t count_spans(const kr_spline *s) {
    if (s->is_periodic && !s->knots)
        return s->count;
    return s->basis != KR_BASIS_BSPLINE || is_mirrored(s) ? s->count - 1 : s->count + 1 - s->order;
}

/* Appends the cubic that passes through `on` at 0, 1/3, 2/3 and 1. */
static size_t add_piece(kr_float4 *chain, size_t used, const kr_float4 on[4]) {
    if (chain) {
        kr_float4 a = on[1] - on[0], b = on[2] - on[0], c = on[3] - on[0];
        chain[used - 1] = on[0];
        chain[used] = on[0] + (3 * a - 1.5F * b + c / 3);
        chain[used + 1] = on[0] + (3 * b - 1.5F * a - c * (5 / 6.F));
        chain[used + 2] = on[3];
    }
    return used + 3;
}

static size_t add_line(kr_float4 *chain, size_t used, kr_float4 to) {
    kr_float4 from = chain ? chain[used - 1] : to;
    return add_piece(
        chain, used,
        (kr_float4[]){from, kr_lerp4(from, to, 1 / 3.F), kr_lerp4(from, to, 2 / 3.F), to});
}

static size_t add_span(const kr_spline *s, const kr_float4 *control, size_t span, kr_float4 *chain,
                       size_t used) {
    bool is_bspline = s->basis == KR_BASIS_BSPLINE;
    if (is_bspline && knot_at(s, span + s->order - 1) == knot_at(s, span + s->order))
        return used;
    if (used == 1 && !s->is_periodic && s->knots && s->knots[0] != s->knots[s->order - 1])
        used = add_line(chain, used, chain ? span_at(s, control, span, 0) : control[0]);
    int pieces = is_bspline && (s->weights || s->order > 4) ? PIECES_FOR_OTHER_SPANS : 1;
    for (int piece = 0; piece < pieces; piece++) {
        kr_float4 on[4] = {0};
        for (int i = 0; chain && i < 4; i++)
            on[i] = span_at(s, control, span, (float)(3 * piece + i) / (float)(3 * pieces));
        used = add_piece(chain, used, on);
    }
    return used;
}

size_t kr_spline_to_bezier(const kr_spline *s, const kr_float4 *control, kr_float4 *chain) {
    if (s->basis == KR_BASIS_BEZIER || s->count < 2) {
        size_t count = s->count + s->is_periodic;
        for (size_t i = 0; chain && i < count; i++)
            chain[i] = control_at(s, control, (ptrdiff_t)i);
        return count;
    }
    size_t used = 1;
    if (chain)
        chain[0] = control[0];
    for (size_t span = 0; span < count_spans(s); span++)
        used = add_span(s, control, span, chain, used);
    if (!s->is_periodic && s->knots && s->knots[s->count] != s->knots[s->count + s->order - 1])
        used = add_line(chain, used, control[s->count - 1]);
    return used;
}

size_t kr_spline_most_points(size_t count) {
    return 3 * (PIECES_FOR_OTHER_SPANS * count + 2) + 1;
}
