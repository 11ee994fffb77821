#include "geometry/cubic.h"

/* The most that a segment may turn, in radians, at a tolerance of one width. It keeps thick
 * strands smooth, for which a width would be too loose a bound. The corners of a slender one show
 * less, so it is up to doubled as a span's length reaches this many widths. */
#define MAX_TURN 0.1F
#define SLENDER 128.F

enum { MAX_PIECES_FOR_SHAPE = 64 };

/* Differences come first, since they are exact for nearby points. */
kr_cubic kr_cubic_make(const kr_float4 *p, kr_basis basis) {
    if (basis == KR_BASIS_BEZIER) {
        kr_float4 a = p[1] - p[0], b = p[2] - p[1], c = p[3] - p[2];
        return (kr_cubic){{p[0], 3 * a, 3 * (b - a), (c - b) - (b - a)}};
    }
    kr_float4 before = p[0] - p[-1], within = p[1] - p[0], after = p[2] - p[1];
    kr_float4 bend = within - before, twist = (after - within) - bend;
    if (basis == KR_BASIS_CATMULL_ROM)
        return (kr_cubic){{p[0], (before + within) / 2, (bend - twist) / 2, twist / 2}};
    if (basis == KR_BASIS_BSPLINE)
        return (kr_cubic){{p[0] + bend / 6, (before + within) / 2, bend / 2, twist / 6}};
    return (kr_cubic){{p[0], within}};
}

/* A chord over a step du strays at most du^2 / 8 times the largest acceleration across the curve in
 * the step's middle third, and a cubic's is largest toward an end. The same bound holds the width's
 * profile to a hundredth. */
float kr_cubic_pieces(const kr_cubic *s, float length, float widest, float tolerance) {
    kr_vec3 middle = kr_normalize_or(kr_cubic_velocity(s, 0.5F), kr_splat(0)), headings[2];
    for (int end = 0; end < 2; end++)
        headings[end] = kr_normalize_or(kr_cubic_velocity(s, (float)end), middle);
    float turn = kr_length(headings[0] - middle) + kr_length(headings[1] - middle);
    float most_turn = MAX_TURN * sqrtf(tolerance) * kr_clamp(2 * length / (SLENDER * widest), 1, 2);
    int pieces = 1 + (int)(kr_min(turn / most_turn, MAX_PIECES_FOR_SHAPE) * 0.9999F);
    for (; pieces < MAX_PIECES_FOR_SHAPE; pieces++) {
        float across = 0, inset = 1 / (3 * (float)pieces);
        for (int end = 0; end < 2; end++) {
            kr_float4 acceleration = 2 * s->c[2] + 6 * (end ? 1 - inset : inset) * s->c[3];
            float sideways = kr_max(kr_length(kr_reject(acceleration, headings[end])),
                                    kr_length(kr_reject(acceleration, middle)));
            across = kr_max(across, sideways + 100 * fabsf(acceleration[3]));
        }
        if (across <= 8 * tolerance * widest * (float)(pieces * pieces))
            break;
    }
    return (float)pieces;
}
