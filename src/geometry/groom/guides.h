/* Guides: the few strands that an artist shapes, and that the rest of the hair follows. */
#pragma once

#include "geometry/groom/neighbors.h"
#include "geometry/hit.h"
#include "geometry/strands.h"
#include "math/distribution.h"
#include "math/random.h"

typedef struct kr_guides {
    const kr_strands *source;
    int steps;        /* in each path */
    kr_float4 *paths; /* from each guide's root, in equal steps: x, y, z and width */
    float *lengths;
    kr_site_tree roots;
    struct kr_ring *rings;  /* the neighbours around each */
    kr_distribution shares; /* of the scalp that lies around each */
    kr_box root_bounds;
    float spacing, longest; /* the mean distance to a root's neighbours; the greatest length */
} kr_guides;

/* `source` is of polylines, each with some length, and must outlast the result. */
kr_status kr_guides_prepare(kr_guides *guides, const kr_strands *source, int steps, kr_arena *arena,
                            kr_error *error);

/* A place among the guides' roots, moved by up to `spread`, for hair that has no scalp. */
kr_shape_point kr_guides_root(const kr_guides *guides, float spread, kr_random *random);

/* Fills `steps` + 1 points of a strand that starts at `root`. Returns the nearest guide. */
size_t kr_guides_blend(const kr_guides *guides, kr_vec3 root, kr_float4 *path);

/* `share` of the way along a guide that has colours. */
kr_packed3 kr_guides_color(const kr_guides *guides, size_t guide, float share);
