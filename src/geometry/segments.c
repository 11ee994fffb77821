/* Hits on tessellated strands: which of them count, and the local geometry at one. */
#include "geometry/segments.h"

#include "geometry/capsule.h"

/* A ray that passes a joint at more than this many radii has left the strand there. */
#define CLEAR_RADII 1.5F

/* The wedge at a bend overlaps the next segment by this many radii, so rounding opens no crack. */
#define WEDGE_OVERLAP_RADII 0.01F

/* Whether the ray's line misses a vertex by more than CLEAR_RADII of its radii, allowing for
 * rounding. */
static inline bool passes_clear(const kr_line *ray, kr_float4 vertex) {
    float slack = 4 * KR_ROUNDING * kr_max3(kr_abs4(ray->origin));
    kr_vec3 miss = kr_cross(vertex - ray->origin, ray->direction);
    return kr_dot(miss, miss) >
           kr_square(CLEAR_RADII * vertex[3] + slack) * kr_dot(ray->direction, ray->direction);
}

/* The ray has left the strand if it passes clear of any joint between the two segments. Testing
 * the joints, and not counting them, makes the answer independent of the tessellation. */
bool kr_segments_is_self_hit(const kr_segments *segments, const kr_line *ray, uint32_t from,
                             uint32_t to) {
    if (from == to)
        return true;
    uint32_t low = from < to ? from : to, high = from < to ? to : from;
    if (high - low >= segments->max_strand_segments) /* which spares most hits a cache miss */
        return false;
    uint32_t strand = kr_segments_strand(segments, from);
    if (kr_segments_strand(segments, to) != strand)
        return false;
    for (uint32_t joint = low + 1; joint <= high; joint++)
        if (passes_clear(ray, segments->vertices[joint + strand]))
            return false;
    return true;
}

kr_segment_range kr_segments_self_hit_range(const kr_segments *segments, const kr_line *ray,
                                            uint32_t from) {
    uint32_t strand = kr_segments_strand(segments, from), first = from, last = from;
    while (!passes_clear(ray, segments->vertices[first + strand]) && first > 0 &&
           kr_segments_strand(segments, first - 1) == strand)
        first--;
    while (!passes_clear(ray, segments->vertices[last + 1 + strand]) &&
           last + 1 < segments->count && kr_segments_strand(segments, last + 1) == strand)
        last++;
    return (kr_segment_range){first, last};
}

/* Whether a ray is inside a capsule at this distance. Comparing distances, and not positions, means
 * that rounding cannot put each of two entries inside the other's segment. */
static bool is_inside(const kr_float4 *ends, const kr_line *ray, double distance) {
    kr_capsule_span span;
    return kr_capsule_intersect(ends, ray, &span) && span.enter < distance && distance < span.leave;
}

bool kr_segments_is_inside_joint(const kr_segments *segments, const kr_line *ray, uint32_t segment,
                                 double distance) {
    const kr_float4 *ends = &segments->vertices[segments->starts[segment]];
    return (!passes_clear(ray, ends[0]) && segment > 0 &&
            kr_segments_continue(segments, segment - 1) && is_inside(ends - 1, ray, distance)) ||
           (!passes_clear(ray, ends[1]) && kr_segments_continue(segments, segment) &&
            is_inside(ends + 1, ray, distance));
}

bool kr_segments_on_ribbon(const kr_segments *segments, const kr_line *ray, uint32_t segment,
                           float u) {
    if (u < 1)
        return u > 0;
    if (!kr_segments_continue(segments, segment))
        return false;
    const kr_float4 *next = &segments->vertices[segments->starts[segment + 1]];
    kr_vec3 onward = kr_cross(next[1] - next[0], ray->direction);
    kr_vec3 to_ray = kr_cross(ray->origin - next[0], ray->direction);
    float margin = WEDGE_OVERLAP_RADII * next[0][3] * kr_length(ray->direction) * kr_length(onward);
    return kr_dot(to_ray, onward) <= margin;
}

/* The colour at `u` along the segment that begins at vertex `start`. */
static kr_rgb color_at(const kr_segments *segments, uint32_t start, float u) {
    if (!segments->colors)
        return segments->color;
    const uint16_t *from = segments->colors[start], *to = segments->colors[start + 1];
    return kr_lerp4(kr_vec(from[0], from[1], from[2]), kr_vec(to[0], to[1], to[2]), u) / UINT16_MAX;
}

kr_shape_point kr_segments_point(const kr_segments *segments, const kr_shape_hit *hit) {
    uint32_t start = segments->starts[hit->primitive];
    const kr_float4 *ends = &segments->vertices[start];
    const kr_vertex_attributes *attributes = &segments->attributes[start];
    kr_vec3 view = -kr_normalize(hit->ray.direction);
    kr_vec3 chord = kr_normalize_or(ends[1] - ends[0], view);

    /* x faces the viewer and y = chord x view, so h is the ray's offset along -y. */
    kr_frame frame = kr_frame_toward(chord, view);
    float radius = kr_lerp(ends[0][3], ends[1][3], hit->u);
    float h = radius > 0 ? kr_clamp(kr_dot(ends[0] - hit->ray.origin, frame.y) / radius, -1, 1) : 0;

    kr_shape_point point = {
        .position = hit->ray.origin + hit->ray.direction * hit->distance,
        .normal = frame.x * kr_complement(h) - frame.y * h,
        .tangent = chord,
        .bitangent = -frame.y,
        .uv = {kr_lerp(attributes[0].along, attributes[1].along, hit->u) * (1.F / UINT16_MAX),
               (h + 1) / 2},
        .h = h,
        .strand = segments->strand_ids[start - hit->primitive],
        .color = color_at(segments, start, hit->u)};
    if (segments->root_uvs)
        point.root_uv = segments->root_uvs[start - hit->primitive];
    if (!segments->is_flat)
        point.normal = kr_normalize_or(hit->normal, point.normal);
    point.shading_normal = point.normal;
    if (segments->is_smooth) {
        kr_vec3 tangent = kr_lerp4(kr_vertex_attributes_tangent(attributes[0]),
                                   kr_vertex_attributes_tangent(attributes[1]), hit->u);
        point.tangent = kr_normalize_or(tangent, chord);
        /* Tilt the normal with the tangent, so that a thick tube shows no facets. */
        kr_vec3 tilt = point.tangent - chord;
        point.shading_normal =
            kr_normalize_or(point.normal - chord * kr_dot(point.normal, tilt), point.normal);
    }
    return point;
}

/* Makes strands of the segments' vertices, with widths in place of radii. */
static kr_status copy_segments(const kr_segments *segments, kr_arena *arena, kr_strands *polylines,
                               kr_error *error) {
    KR_TRY(kr_strands_alloc(polylines, segments->strand_count, segments->vertex_count, NULL, arena,
                            error));
    if (segments->root_uvs)
        KR_TRY(KR_ALLOC(arena, polylines->root_uvs, polylines->count, error));
    if (segments->colors)
        KR_TRY(KR_ALLOC(arena, polylines->colors, polylines->point_count, error));
    for (uint32_t i = 0; i < segments->count; i++)
        polylines->first[kr_segments_strand(segments, i) + 1] = segments->starts[i] + 2;
    for (size_t i = 0; segments->root_uvs && i < polylines->count; i++)
        polylines->root_uvs[i] = segments->root_uvs[i];
    for (size_t i = 0; i < polylines->point_count; i++) {
        polylines->points[i] = segments->vertices[i] * (kr_float4){1, 1, 1, 2};
        const uint16_t *color = segments->colors ? segments->colors[i] : NULL;
        if (color)
            polylines->colors[i] = kr_pack(kr_vec(color[0], color[1], color[2]) / UINT16_MAX);
    }
    return KR_OK;
}

kr_status kr_strands_to_polylines(const kr_strands *strands, const kr_tessellation *settings,
                                  kr_arena *arena, kr_strands *polylines, kr_error *error) {
    kr_arena scratch = {0};
    kr_segments segments;
    kr_status status = kr_segments_build(strands, settings, &scratch, &segments, error);
    if (status == KR_OK)
        status = copy_segments(&segments, arena, polylines, error);
    kr_arena_free(&scratch);
    polylines->has_widths = strands->has_widths;
    polylines->has_colors = strands->has_colors;
    polylines->color = strands->color;
    return status;
}
