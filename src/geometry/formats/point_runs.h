/* Dividing a list of points into strands, for files that do not count each strand's points. */
#pragma once

#include "base/arena.h"
#include "math/vector.h"

/* Runs of points, one for each strand. Set the first four fields, and call one of the functions. */
typedef struct kr_point_runs {
    const char *path; /* for messages */
    kr_arena *arena;
    kr_error *error;
    size_t point_count;

    size_t count;
    uint32_t *lengths; /* of each run; NULL if all are equally long */
    uint32_t *order; /* the index of each point of the runs; NULL if they are in the file's order */
} kr_point_runs;

/* Starts a run wherever the points' label changes. A label has `width` numbers. */
kr_status kr_runs_from_labels(const float *labels, size_t width, kr_point_runs *runs);

/* Chains edges that share a point. A point on no edge is left out of `order` and `point_count`. */
kr_status kr_runs_from_edges(const uint32_t *from, const uint32_t *to, size_t edge_count,
                             kr_point_runs *runs);

/* Finds the runs of a bare point cloud, from the gaps between one strand's tip and the next one's
 * root. They must be equally long, or else each have a colour of its own. `colors` may be NULL. */
kr_status kr_runs_from_gaps(const kr_packed3 *points, const float *colors, kr_point_runs *runs);
