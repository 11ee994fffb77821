/* A child takes the weighted mean of the shapes of the guides around its root (Shepard 1968). */
#include "geometry/groom/guides.h"

#include "math/warp.h"

enum { BLENDED = 4, RING = 6 };

#define RING_REACH 2.5F     /* in usual gaps */
#define SAME_DIRECTION 0.6F /* the cosine of 53 degrees */

typedef struct kr_ring {
    int count;
    uint32_t guides[RING];
} kr_ring;

/* Guides whose shapes differ by this share of their length are taken to be of different locks. */
#define UNLIKE 0.45F

static kr_vec3 root_of(const kr_guides *g, size_t guide) {
    return g->source->points[g->source->first[guide]];
}

static const kr_float4 *path_of(const kr_guides *g, size_t guide) {
    return &g->paths[guide * (size_t)(g->steps + 1)];
}

static void resample(kr_guides *g, size_t guide) {
    const kr_float4 *points = &g->source->points[g->source->first[guide]];
    size_t last = g->source->first[guide + 1] - g->source->first[guide] - 1, at = 0;
    float length = 0, passed = 0;
    for (size_t i = 0; i < last; i++)
        length += kr_length(points[i + 1] - points[i]);
    for (int step = 0; step <= g->steps; step++) {
        float goal = length * (float)step / (float)g->steps, piece;
        while (piece = kr_length(points[at + 1] - points[at]),
               passed + piece < goal && at + 1 < last) {
            passed += piece;
            at++;
        }
        kr_float4 point = kr_lerp4(points[at], points[at + 1],
                                   piece > 0 ? kr_clamp((goal - passed) / piece, 0, 1) : 0);
        g->paths[guide * (size_t)(g->steps + 1) + (size_t)step] =
            point - points[0] * (kr_float4){1, 1, 1, 0};
    }
    g->lengths[guide] = length;
    g->longest = kr_max(g->longest, length);
}

static float mean_gap(const kr_guides *g, size_t guide) {
    kr_neighbors near = kr_site_tree_nearest(&g->roots, root_of(g, guide), RING + 1);
    float sum = 0;
    for (int i = 1; i < near.count; i++)
        sum += near.distances[i];
    return near.count > 1 ? sum / (float)(near.count - 1) : 0;
}

/* A root's nearest neighbour in each direction. The nearest of all would lie along a parting, where
 * guides crowd, and leave bald the gaps beside it. Those far beyond the usual gap are of another
 * patch of hair. Returns the mean distance to them. */
static float find_ring(kr_guides *g, size_t guide) {
    kr_neighbors near = kr_site_tree_nearest(&g->roots, root_of(g, guide), KR_MAX_NEIGHBORS);
    kr_ring *ring = &g->rings[guide];
    kr_vec3 directions[RING];
    float sum = 0;
    for (int i = 0; i < near.count && ring->count < RING; i++) {
        float distance = near.distances[i];
        if (distance == 0 || distance > RING_REACH * g->spacing)
            continue;
        kr_vec3 direction = (root_of(g, near.indices[i]) - root_of(g, guide)) / distance;
        bool is_new = true;
        for (int k = 0; k < ring->count; k++)
            is_new &= kr_dot(direction, directions[k]) < SAME_DIRECTION;
        if (!is_new)
            continue;
        directions[ring->count] = direction;
        ring->guides[ring->count++] = near.indices[i];
        sum += distance;
    }
    return ring->count ? sum / (float)ring->count : 0;
}

kr_status kr_guides_prepare(kr_guides *g, const kr_strands *source, int steps, kr_arena *arena,
                            kr_error *error) {
    size_t count = source->count;
    *g = (kr_guides){.source = source, .steps = steps, .root_bounds = KR_EMPTY_BOX};
    if (count == 0)
        return kr_fail(error, NULL, "no guide has any length or width");
    if (count * (size_t)(steps + 1) > KR_MAX_STRAND_POINTS)
        return kr_fail(error, NULL, "%zu guides of %d points: the limit is %d points", count,
                       steps + 1, KR_MAX_STRAND_POINTS);
    KR_TRY(KR_ALLOC(arena, g->paths, count * (size_t)(steps + 1), error));
    KR_TRY(KR_ALLOC(arena, g->lengths, count, error));
    KR_TRY(KR_ALLOC(arena, g->rings, count, error));
    KR_TRY(kr_site_tree_alloc(&g->roots, count, arena, error));
    KR_TRY(kr_distribution_alloc(&g->shares, count, arena, error));
    for (size_t i = 0; i < count; i++) {
        resample(g, i);
        g->roots.sites[i] = (kr_site){kr_pack(root_of(g, i)), (uint32_t)i};
        kr_box_add(&g->root_bounds, kr_widen(root_of(g, i)));
    }
    kr_site_tree_build(&g->roots);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += mean_gap(g, i);
    g->spacing = (float)(sum / (double)count);
    for (size_t i = 0; i < count; i++)
        g->shares.cdf[i] = kr_max(find_ring(g, i), g->spacing / 2);
    kr_distribution_finish(&g->shares);
    return KR_OK;
}

/* Corners across a seam of the UVs count as the first. */
static kr_uv blend_uvs(const kr_uv *uvs, const size_t corners[3], const float weights[3]) {
    kr_uv first = uvs[corners[0]], uv = first;
    for (int i = 1; i < 3; i++) {
        kr_uv gap = {uvs[corners[i]].u - first.u, uvs[corners[i]].v - first.v};
        if (fabsf(gap.u) + fabsf(gap.v) < 0.5F)
            uv = (kr_uv){uv.u + weights[i] * gap.u, uv.v + weights[i] * gap.v};
    }
    return uv;
}

/* On a triangle of neighbouring roots, which lies close to the scalp that they grew from. */
kr_shape_point kr_guides_root(const kr_guides *g, float spread, kr_random *random) {
    kr_float4 u = kr_random_next4(random), v = kr_random_next4(random);
    size_t guide = kr_distribution_sample(&g->shares, (float[]){u[0]});
    const kr_ring *ring = &g->rings[guide];
    size_t corners[3] = {guide, guide, guide};
    for (int i = 1; i < 3 && ring->count; i++)
        corners[i] = ring->guides[(int)(u[i] * (float)ring->count)];
    kr_uv on = kr_warp_triangle(v[0], v[1]);
    const float weights[] = {1 - on.u - on.v, on.u, on.v};

    kr_frame frame = kr_frame_about(kr_normalize_or(path_of(g, guide)[1], kr_vec(0, 1, 0)));
    kr_shape_point root = {.position = kr_from_frame(&frame, kr_warp_disk(v[2], v[3]) * spread),
                           .normal = frame.z,
                           .shading_normal = frame.z,
                           .tangent = frame.x};
    for (int i = 0; i < 3; i++)
        root.position += root_of(g, corners[i]) * weights[i];
    if (g->source->root_uvs)
        root.uv = blend_uvs(g->source->root_uvs, corners, weights);
    return root;
}

/* From 1 for equal shapes to 0. Without it, hair between the two sides of a parting would be their
 * mean, and stand up or cut through the head. */
static float likeness(const kr_guides *g, size_t a, size_t b) {
    const kr_float4 *first = path_of(g, a), *second = path_of(g, b);
    int middle = (g->steps + 1) / 2;
    float gap = kr_max(2 * kr_length(first[middle] - second[middle]),
                       kr_length(first[g->steps] - second[g->steps]));
    return kr_max(1 - kr_square(gap / (UNLIKE * (g->lengths[a] + g->lengths[b]))), 0);
}

/* A weight falls to zero at the distance of the first guide left out, so that shapes change
 * smoothly over the scalp (Franke and Nielson 1980). */
size_t kr_guides_blend(const kr_guides *g, kr_vec3 root, kr_float4 *path) {
    kr_neighbors near = kr_site_tree_nearest(&g->roots, root, BLENDED + 1);
    int count = near.count < BLENDED ? near.count : BLENDED;
    float nearest = near.distances[0], weights[BLENDED] = {1}, total = 1;
    float cutoff = near.count > BLENDED ? nearest / near.distances[BLENDED] : 0;
    for (int i = 1; i < count && nearest > 0 && cutoff < 1; i++) {
        weights[i] = kr_square((nearest / near.distances[i] - cutoff) / (1 - cutoff)) *
                     likeness(g, near.indices[0], near.indices[i]);
        total += weights[i];
    }
    for (int step = 0; step <= g->steps; step++)
        path[step] = root * (kr_float4){1, 1, 1, 0};
    for (int i = 0; i < count; i++) {
        const kr_float4 *guide = path_of(g, near.indices[i]);
        float share = weights[i] / total;
        for (int step = 0; step <= g->steps; step++)
            path[step] += guide[step] * share;
    }
    return near.indices[0];
}

kr_packed3 kr_guides_color(const kr_guides *g, size_t guide, float share) {
    const uint32_t *first = &g->source->first[guide];
    const kr_packed3 *colors = &g->source->colors[first[0]];
    uint32_t last = first[1] - first[0] - 1, i = (uint32_t)(share * (float)last);
    i = i < last ? i : last - 1;
    return kr_pack(
        kr_lerp4(kr_unpack(colors[i]), kr_unpack(colors[i + 1]), share * (float)last - (float)i));
}
