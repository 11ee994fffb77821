#include "geometry/formats/point_runs.h"

/* A division is believed if its mean gap between strands is this many times its mean step along
 * them. In points that have no order, the two are equal. */
#define MIN_GAP_RATIO 3

/* The longest strand that is looked for, in points. */
enum { MAX_RUN_LENGTH = 4096 };

/* Neural Haircut, Gaussian Haircut and the USC-HairSalon data that they learn from have strands of
 * this many points. */
enum { USUAL_RUN_LENGTH = 100 };

kr_status kr_runs_from_labels(const float *labels, size_t width, kr_point_runs *runs) {
    KR_TRY(KR_ALLOC(runs->arena, runs->lengths, runs->point_count, runs->error));
    runs->count = 0;
    for (size_t i = 0; i < runs->point_count; i++) {
        bool is_new = i == 0;
        for (size_t c = 0; c < width && !is_new; c++)
            is_new = labels[i * width + c] != labels[(i - 1) * width + c];
        runs->count += is_new;
        runs->lengths[runs->count - 1]++;
    }
    return KR_OK;
}

/* The edges at one point. */
typedef struct links {
    uint32_t neighbors[2], count;
    bool starts_edge, is_taken;
} links;

static kr_status add_link(const kr_point_runs *runs, links *all, uint32_t point,
                          uint32_t neighbor) {
    if (point >= runs->point_count)
        return kr_fail(runs->error, runs->path, "an edge uses vertex %u, but there are only %zu",
                       point, runs->point_count);
    if (all[point].count == 2)
        return kr_fail(runs->error, runs->path,
                       "three edges meet at vertex %u, but a strand cannot branch", point);
    all[point].neighbors[all[point].count++] = neighbor;
    return KR_OK;
}

/* Appends the chain that starts at `root`. A loop ends where it meets its root again. */
static void follow_chain(kr_point_runs *runs, links *all, uint32_t root, size_t *used) {
    const size_t first = *used;
    for (uint32_t point = root; !all[point].is_taken;) {
        links *own = &all[point];
        own->is_taken = true;
        runs->order[(*used)++] = point;
        point = own->neighbors[own->count == 2 && all[own->neighbors[0]].is_taken];
    }
    if (all[root].count == 2)
        runs->order[(*used)++] = root;
    runs->lengths[runs->count++] = (uint32_t)(*used - first);
}

kr_status kr_runs_from_edges(const uint32_t *from, const uint32_t *to, size_t edge_count,
                             kr_point_runs *runs) {
    links *all = NULL;
    KR_TRY(KR_ALLOC(runs->arena, all, runs->point_count, runs->error));
    KR_TRY(KR_ALLOC(runs->arena, runs->order, 2 * edge_count, runs->error));
    KR_TRY(KR_ALLOC(runs->arena, runs->lengths, edge_count, runs->error));
    for (size_t i = 0; i < edge_count; i++) {
        KR_TRY(add_link(runs, all, from[i], to[i]));
        KR_TRY(add_link(runs, all, to[i], from[i]));
        all[from[i]].starts_edge = true;
    }
    /* A root is an end at which an edge starts. Failing that it is any end, and then any point. */
    size_t used = 0;
    for (uint32_t round = 0; round < 3; round++)
        for (uint32_t i = 0; i < runs->point_count; i++)
            if (!all[i].is_taken && all[i].count == 1 + round / 2 &&
                (round > 0 || all[i].starts_edge))
                follow_chain(runs, all, i, &used);
    runs->point_count = used;
    return KR_OK;
}

static double step_to(const kr_packed3 *points, size_t index) {
    return kr_length(kr_unpack(points[index]) - kr_unpack(points[index - 1]));
}

/* The mean gap between runs over the mean step along them. `total` is the sum of both. */
static double gap_ratio(const kr_packed3 *points, const kr_point_runs *runs, double total) {
    double gaps = 0;
    if (runs->count < 2 || 2 * runs->count > runs->point_count)
        return 0;
    for (size_t run = 0, end = 0; run + 1 < runs->count; run++) {
        end += runs->lengths ? runs->lengths[run] : runs->point_count / runs->count;
        gaps += step_to(points, end);
    }
    return gaps / (double)(runs->count - 1) /
           ((total - gaps) / (double)(runs->point_count - runs->count));
}

/* Any multiple of the true length also has only gaps between its runs, but it has gaps within them
 * too. So the true length has the greatest ratio. */
kr_status kr_runs_from_gaps(const kr_packed3 *points, const float *colors, kr_point_runs *runs) {
    const size_t count = runs->point_count;
    double total = 0, best = 0;
    for (size_t i = 1; i < count; i++)
        total += step_to(points, i);
    if (colors) {
        KR_TRY(kr_runs_from_labels(colors, 3, runs));
        best = gap_ratio(points, runs, total);
    }
    for (size_t length = 2; length <= MAX_RUN_LENGTH; length++) {
        const kr_point_runs even = {.point_count = count, .count = count / length};
        const double ratio = count % length ? 0 : gap_ratio(points, &even, total);
        if (ratio > best) {
            best = ratio;
            runs->count = even.count;
            runs->lengths = NULL;
        }
    }
    if (best >= MIN_GAP_RATIO)
        return KR_OK;
    runs->count = 1;
    runs->lengths = NULL;
    return count == USUAL_RUN_LENGTH ? KR_OK
                                     : kr_fail(runs->error, runs->path,
                                               "it has only points, and their order shows no "
                                               "strands; if they are strands, give "
                                               "them the key \"points_per_strand\" in a scene");
}
