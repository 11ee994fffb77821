/* Tessellating strands into straight segments. Batches of strands are processed in parallel, in two
 * passes: one counts the vertices, and the other writes them. */
#include "geometry/segments.h"

#include "base/threads.h"
#include "geometry/cubic.h"
#include "math/random.h"

#include <string.h>

/* The longest that a segment should be. The error of Embree's hit on a round segment is about
 * (length / radius)^2 float roundings, which is 0.3% of the radius at this length. Short segments
 * also have tighter boxes, and trace faster. */
#define MAX_LENGTH_IN_WIDTHS 100.F

/* Chooses the strands of a level of detail. It is no seed that a groom can have, or the strands
 * that remain would be those that grew in one place. */
#define THINNING_SEED UINT64_MAX

enum {
    POINTS_PER_BATCH = 1 << 14,
    /* A strand whose taper starts partway gets at least this many segments, so that it has a joint
     * near that place. */
    MIN_SEGMENTS_FOR_TAPER = 16,
    /* Splitting for length alone may give as many vertices as the larger of these two allows. */
    TOTAL_VERTEX_BUDGET = 1 << 24,
    VERTEX_BUDGET_PER_POINT = 16,
    /* Whatever the budgets allow, this limit keeps a tiny file from filling the memory. */
    MAX_VERTICES_PER_POINT = 4096,
    /* Over the budget, a span is split for length into no more than this many segments. */
    SPLITS_OVER_BUDGET = 2,
};

/* One strand's transformed control points, with a phantom point before the first and after the
 * last. */
typedef struct control_polygon {
    kr_float4 *points;
    uint32_t *sources; /* each point's index in the groom */
    uint32_t count;
    uint32_t stride; /* the number of points from the start of one span to that of the next */
    float widest;    /* the strand's greatest width */
} control_polygon;

/* A run of strands, which one worker tessellates. */
typedef struct strand_batch {
    const kr_strands *strands;
    const kr_tessellation *settings;
    size_t first, end;  /* its first strand, and one past its last */
    kr_float4 *scratch; /* room for the points of one control polygon */
    uint32_t *sources;  /* room for those points' indices */
    uint32_t
        *span_segments; /* from the first pass, by the index of a span's first point in the groom */
    float max_splits_for_length; /* the most segments that a span gets for its length alone */
    size_t vertex_capacity;      /* from the first pass; the second leaves out repeated vertices */
    kr_segments out; /* its part of the arrays, with counts and indices from its own start */
} strand_batch;

/* All the batches of one set of strands. */
typedef struct batch_list {
    strand_batch *batches;
    size_t count;
    int threads;
} batch_list;

/* Whether the level of detail leaves a strand out. One that is left out of a finer level is left
 * out of every coarser one. */
static bool is_thinned_out(const kr_tessellation *settings, size_t strand) {
    kr_random random = kr_random_stream(THINNING_SEED, strand);
    return kr_random_next(&random) < settings->thinning;
}

/* Transforms a strand's control points. Gives an empty polygon if the strand has no length or no
 * width. A repeated point is kept for a B-spline or a Bezier curve, which it shapes, and is dropped
 * for the other bases, where it would only tie a loop. The phantom points mirror their neighbours,
 * which makes the splines reach the ends. */
static control_polygon load_control_polygon(const strand_batch *batch, size_t strand) {
    const kr_tessellation *settings = batch->settings;
    float width_scale = (float)kr_transform_mean_scale(&settings->transform);
    control_polygon polygon = {.points = batch->scratch + 1,
                               .sources = batch->sources,
                               .stride = settings->basis == KR_BASIS_BEZIER ? 3 : 1};
    for (uint32_t i = batch->strands->first[strand]; i < batch->strands->first[strand + 1]; i++) {
        kr_float4 source = batch->strands->points[i];
        kr_dvec3 position = kr_dstep(batch->strands->origin, kr_widen(source), 1);
        kr_float4 point = kr_narrow(kr_transform_point(&settings->transform, position));
        point[3] = source[3] * width_scale;
        polygon.widest = kr_max(polygon.widest, point[3]);
        if (polygon.count == 0 || settings->basis == KR_BASIS_BSPLINE ||
            settings->basis == KR_BASIS_BEZIER ||
            !kr_equal3(point, polygon.points[polygon.count - 1])) {
            polygon.sources[polygon.count] = i;
            polygon.points[polygon.count++] = point;
        }
    }
    if (!isnan(settings->width[0]))
        polygon.widest = kr_max((float)settings->width[0], (float)settings->width[1]);
    polygon.widest *= (float)(1 + settings->widening);
    if (polygon.count < 2 || polygon.widest == 0)
        return (control_polygon){0};
    polygon.points[-1] = 2 * polygon.points[0] - polygon.points[1];
    polygon.points[polygon.count] =
        2 * polygon.points[polygon.count - 1] - polygon.points[polygon.count - 2];
    return polygon;
}

/* The number of segments for one span: the most that its length, its curvature or the taper
 * needs. */
static uint32_t count_segments(const strand_batch *batch, const kr_cubic *span,
                               const control_polygon *polygon) {
    float widest = polygon->widest, length = kr_length(span->c[1] + span->c[2] + span->c[3]);
    float segment_count =
        kr_min(length / (MAX_LENGTH_IN_WIDTHS * widest), batch->max_splits_for_length);
    if (batch->settings->basis != KR_BASIS_LINEAR)
        segment_count =
            kr_max(segment_count,
                   kr_cubic_segment_count(span, length, widest, (float)batch->settings->tolerance));
    if (batch->settings->taper > 0 && batch->settings->taper_start > 0)
        segment_count = kr_max(segment_count, (float)(MIN_SEGMENTS_FOR_TAPER * polygon->stride) /
                                                  (float)(polygon->count - 1));
    return 1 + (uint32_t)(segment_count * KR_ROUND_UP_FACTOR);
}

/* The first pass over one batch, which sets its vertex capacity. */
static void count_vertices(void *batches, size_t index, const atomic_bool *stop) {
    (void)stop;
    strand_batch *batch = (strand_batch *)batches + index;
    size_t total = 0;
    for (size_t strand = batch->first; strand < batch->end; strand++) {
        if (is_thinned_out(batch->settings, strand))
            continue;
        control_polygon polygon = load_control_polygon(batch, strand);
        for (uint32_t i = 0; i + polygon.stride < polygon.count; i += polygon.stride) {
            kr_cubic span = kr_cubic_make(&polygon.points[i], batch->settings->basis);
            uint32_t segment_count = count_segments(batch, &span, &polygon);
            batch->span_segments[polygon.sources[i]] = segment_count;
            total += segment_count + (i == 0);
        }
    }
    batch->vertex_capacity = total;
}

/* Appends the vertex at `u` along a span, unless it repeats the previous vertex of the strand that
 * starts at vertex `root`. Its width becomes a radius. The difference is what is tested, because
 * that of two tiny coordinates is flushed to zero even when they are not equal. */
static void add_vertex(kr_segments *out, size_t root, const kr_cubic *span, float u,
                       kr_float4 vertex) {
    if (out->vertex_count > root &&
        kr_equal3(vertex - out->vertices[out->vertex_count - 1], kr_splat(0)))
        return;
    vertex[3] = kr_max(vertex[3], 0) / 2;
    kr_vertex_attributes_set_tangent(&out->attributes[out->vertex_count],
                                     kr_cubic_derivative(span, u));
    out->vertices[out->vertex_count++] = vertex;
}

static kr_rgb clamp_color(kr_rgb color) {
    return kr_min4(kr_max4(color, kr_splat(0)), kr_splat(1));
}

/* Colours the newest vertex, which is `u` of the way between two control points of the groom. */
static void set_vertex_color(const kr_strands *strands, const uint32_t sources[2], float u,
                             kr_segments *out) {
    if (!out->colors)
        return;
    kr_rgb color = kr_lerp4(clamp_color(kr_unpack(strands->colors[sources[0]])),
                            clamp_color(kr_unpack(strands->colors[sources[1]])), u);
    for (int c = 0; c < 3; c++)
        out->colors[out->vertex_count - 1][c] = (uint16_t)lrintf(color[c] * UINT16_MAX);
}

/* The radius at the fraction `along` of a strand's length, where its curve has the radius `own`. */
static float radius_at(const kr_tessellation *settings, double along, float own) {
    const double *width = settings->width;
    float radius = isnan(width[0]) ? own : (float)((1 - along) * width[0] + along * width[1]) / 2;
    radius *= (float)(1 + settings->widening);
    if (settings->taper == 0 || along <= settings->taper_start)
        return radius;
    return radius * (float)(1 - settings->taper * (along - settings->taper_start) /
                                    (1 - settings->taper_start));
}

/* Returns the length of the strand that starts at vertex `root`, and adds it to the statistics. */
static double measure_strand(kr_segments *out, size_t root) {
    double total = 0;
    float longest = out->max_length;
    for (size_t i = root + 1; i < out->vertex_count; i++) {
        double length = kr_dlength(kr_widen(out->vertices[i] - out->vertices[i - 1]));
        total += length;
        longest = kr_max(longest, (float)length);
    }
    out->total_length += total;
    out->max_length = longest;
    return total;
}

/* Finishes the strand that starts at vertex `root`. It sets what depends on the distance from the
 * root, which is `along`, the width and the taper, and then extends the bounds. */
static void finish_strand(kr_segments *out, size_t root, const kr_tessellation *settings) {
    kr_float4 previous = out->vertices[root];
    kr_vec3 low = previous, high = previous;
    float thinnest = INFINITY, thickest = 0;
    double total = measure_strand(out, root), length = 0;
    for (size_t i = root; i < out->vertex_count; i++) {
        kr_float4 vertex = out->vertices[i];
        length += kr_dlength(kr_widen(vertex - previous));
        previous = vertex;
        double along = length / total;
        float radius = radius_at(settings, along, vertex[3]);
        out->attributes[i].along = (uint16_t)(along * UINT16_MAX + 0.5);
        out->vertices[i][3] = radius;
        thinnest = kr_min(thinnest, radius);
        thickest = kr_max(thickest, radius);
        low = kr_min4(low, vertex - radius);
        high = kr_max4(high, vertex + radius);
    }
    out->max_radius = kr_max(out->max_radius, thickest);
    out->is_tapered |= thickest - thinnest > KR_ROUNDING * thickest;
    kr_box_merge(&out->bounds, &(kr_box){kr_widen(low), kr_widen(high)});
}

static void add_strand(const strand_batch *batch, size_t strand, kr_segments *out) {
    size_t root = out->vertex_count;
    control_polygon polygon = load_control_polygon(batch, strand);
    for (uint32_t i = 0; i + polygon.stride < polygon.count; i += polygon.stride) {
        kr_cubic span = kr_cubic_make(&polygon.points[i], batch->settings->basis);
        uint32_t segment_count = batch->span_segments[polygon.sources[i]];
        const uint32_t ends[] = {polygon.sources[i], polygon.sources[i + polygon.stride]};
        for (uint32_t segment = 0; segment < segment_count; segment++) {
            float u = (float)segment / (float)segment_count;
            add_vertex(out, root, &span, u,
                       i + segment == 0 ? polygon.points[0] : kr_cubic_point(&span, u));
            set_vertex_color(batch->strands, ends, u, out);
        }
        if (i + polygon.stride + 1 == polygon.count) {
            add_vertex(out, root, &span, 1, polygon.points[i + polygon.stride]);
            set_vertex_color(batch->strands, ends, 1, out);
        }
    }
    if (out->vertex_count < root + 2) {
        out->vertex_count = root;
        out->dropped++;
        return;
    }
    finish_strand(out, root, batch->settings);
    if (out->vertex_count - root > out->max_strand_segments)
        out->max_strand_segments = out->vertex_count - root - 1;
    for (size_t i = root; i + 1 < out->vertex_count; i++)
        out->starts[out->count++] = (uint32_t)i;
    if (out->root_uvs)
        out->root_uvs[out->strand_count] = batch->strands->root_uvs[strand];
    out->strand_ids[out->strand_count++] = (uint32_t)strand;
}

/* The second pass over one batch, which writes its vertices and segments. */
static void add_strands(void *batches, size_t index, const atomic_bool *stop) {
    (void)stop;
    strand_batch *batch = (strand_batch *)batches + index;
    kr_segments out = batch->out; /* a copy shares no cache line with another thread's */
    for (size_t strand = batch->first; strand < batch->end; strand++)
        if (!is_thinned_out(batch->settings, strand))
            add_strand(batch, strand, &out);
    batch->out = out;
}

/* Runs the first pass over all batches, and gives the total number of vertices. */
static kr_status count_all(const batch_list *list, float max_splits_for_length, size_t *total,
                           kr_error *error) {
    for (size_t i = 0; i < list->count; i++)
        list->batches[i].max_splits_for_length = max_splits_for_length;
    KR_TRY(kr_parallel_for_cancellable(
        &(kr_parallel_loop){list->count, list->batches, count_vertices, NULL}, list->threads,
        list->batches->settings->progress, error));
    *total = 0;
    for (size_t i = 0; i < list->count; i++)
        *total += list->batches[i].vertex_capacity;
    return KR_OK;
}

/* Decides how finely to split for length, and gives the total number of vertices. Strands far
 * thinner than hair, which wrong units often give, would need billions of segments. Their segments
 * are left long and are traced flat, which stays precise. */
static kr_status plan_segments(const batch_list *list, kr_segments *segments, size_t *total,
                               kr_error *error) {
    size_t wanted = 0, points = list->batches->strands->point_count;
    KR_TRY(count_all(list, TOTAL_VERTEX_BUDGET, &wanted, error));
    *total = wanted;
    if ((wanted <= TOTAL_VERTEX_BUDGET && wanted <= MAX_VERTICES_PER_POINT * points) ||
        wanted <= VERTEX_BUDGET_PER_POINT * points)
        return KR_OK;
    KR_TRY(count_all(list, SPLITS_OVER_BUDGET, total, error));
    if (wanted <= 2 * *total)
        return count_all(list, TOTAL_VERTEX_BUDGET, total, error);
    segments->is_forced_flat = !segments->is_flat;
    segments->is_flat = true;
    return KR_OK;
}

/* Divides the strands into batches, and gives each its scratch space. */
static kr_status make_batches(const kr_strands *strands, const kr_tessellation *settings,
                              kr_arena *scratch, batch_list *list, kr_error *error) {
    size_t max_points = kr_strands_max_points(strands);
    list->count = 1 + strands->point_count / (POINTS_PER_BATCH + max_points);
    list->threads = settings->threads > 1 ? settings->threads : 1;
    KR_TRY(KR_ALLOC(scratch, list->batches, list->count, error));
    uint32_t *span_segments = NULL;
    KR_TRY(KR_ALLOC(scratch, span_segments, strands->point_count, error));
    for (size_t i = 0; i < list->count; i++) {
        strand_batch *batch = &list->batches[i];
        *batch = (strand_batch){strands, settings, .first = strands->count * i / list->count,
                                .end = strands->count * (i + 1) / list->count,
                                .span_segments = span_segments};
        KR_TRY(KR_ALLOC(scratch, batch->scratch, max_points + 2, error));
        KR_TRY(KR_ALLOC(scratch, batch->sources, max_points, error));
    }
    return KR_OK;
}

static kr_status allocate(const kr_strands *strands, size_t vertices, kr_arena *arena,
                          kr_segments *segments, kr_error *error) {
    if (vertices > KR_MAX_STRAND_POINTS)
        return kr_fail(error, NULL,
                       "the strands need %zu segments and the limit is %d; check their width, or "
                       "raise \"tolerance\"",
                       vertices, KR_MAX_STRAND_POINTS);
    KR_TRY(KR_ALLOC(arena, segments->vertices, vertices, error));
    KR_TRY(KR_ALLOC(arena, segments->attributes, vertices, error));
    KR_TRY(KR_ALLOC(arena, segments->starts, vertices, error));
    KR_TRY(KR_ALLOC(arena, segments->strand_ids, strands->count, error));
    if (strands->root_uvs)
        KR_TRY(KR_ALLOC(arena, segments->root_uvs, strands->count, error));
    return strands->colors ? KR_ALLOC(arena, segments->colors, vertices, error) : KR_OK;
}

/* A view of the arrays of `whole` that starts at the given vertex and strand. */
static kr_segments part_at(const kr_segments *whole, size_t vertex, size_t strand) {
    kr_segments part = *whole;
    part.vertices += vertex;
    part.attributes += vertex;
    part.starts += vertex;
    part.strand_ids += strand;
    part.colors = part.colors ? part.colors + vertex : NULL;
    part.root_uvs = part.root_uvs ? part.root_uvs + strand : NULL;
    return part;
}

/* Appends a batch's result to `whole`, moving it down over any gap that earlier batches left. */
static void append_batch(kr_segments *whole, const kr_segments *part) {
    kr_segments to = part_at(whole, whole->vertex_count, whole->strand_count);
    memmove(to.vertices, part->vertices, part->vertex_count * sizeof *to.vertices);
    memmove(to.attributes, part->attributes, part->vertex_count * sizeof *to.attributes);
    memmove(to.strand_ids, part->strand_ids, part->strand_count * sizeof *to.strand_ids);
    if (to.colors)
        memmove(to.colors, part->colors, part->vertex_count * sizeof *to.colors);
    if (to.root_uvs)
        memmove(to.root_uvs, part->root_uvs, part->strand_count * sizeof *to.root_uvs);
    for (size_t i = 0; i < part->count; i++)
        whole->starts[whole->count++] = part->starts[i] + (uint32_t)whole->vertex_count;
    whole->vertex_count += part->vertex_count;
    whole->strand_count += part->strand_count;
    whole->dropped += part->dropped;
    whole->max_strand_segments = part->max_strand_segments > whole->max_strand_segments
                                     ? part->max_strand_segments
                                     : whole->max_strand_segments;
    whole->max_radius = kr_max(whole->max_radius, part->max_radius);
    whole->max_length = kr_max(whole->max_length, part->max_length);
    whole->total_length += part->total_length;
    whole->is_tapered |= part->is_tapered;
    kr_box_merge(&whole->bounds, &part->bounds);
}

static kr_status tessellate(const batch_list *list, kr_arena *arena, kr_segments *segments,
                            kr_error *error) {
    size_t vertices = 0;
    KR_TRY(plan_segments(list, segments, &vertices, error));
    KR_TRY(allocate(list->batches->strands, vertices, arena, segments, error));
    for (size_t i = 0, start = 0; i < list->count; start += list->batches[i++].vertex_capacity)
        list->batches[i].out = part_at(segments, start, list->batches[i].first);
    KR_TRY(kr_parallel_for_cancellable(
        &(kr_parallel_loop){list->count, list->batches, add_strands, NULL}, list->threads,
        list->batches->settings->progress, error));
    for (size_t i = 0; i < list->count; i++)
        append_batch(segments, &list->batches[i].out);
    return KR_OK;
}

kr_status kr_segments_build(const kr_strands *strands, const kr_tessellation *settings,
                            kr_arena *arena, kr_segments *segments, kr_error *error) {
    *segments = (kr_segments){.is_flat = settings->is_flat,
                              .is_smooth = settings->basis != KR_BASIS_LINEAR,
                              .color = clamp_color(strands->color),
                              .bounds = KR_EMPTY_BOX};
    kr_arena scratch = {0};
    batch_list list;
    kr_status status = make_batches(strands, settings, &scratch, &list, error);
    if (status == KR_OK)
        status = tessellate(&list, arena, segments, error);
    kr_arena_free(&scratch);
    return status;
}
