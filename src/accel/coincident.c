/* The rules by which two hits count as coincident, and by which one of them wins. */
#include "accel/coincident.h"

/* Faces whose normals differ by more than about a degree meet at an edge, and do not coincide. */
#define MIN_PARALLEL_COSINE 0.9998F

/* A point on a strand's surface is within this many radii of the axis, with room for rounding. */
#define NEAR_AXIS_RADII 1.25F

/* The floor on a segment's squared length, since a segment may be a single point. */
#define MIN_SQUARED_LENGTH 1e-30F

/* The classes of primitive, starting with the one that wins a tie. An emitter must be hit, since
 * light sampling finds it. A face that transmits light must be hit, since the integrator then looks
 * for the faces that coincide with it (volume/coincident_faces.h). */
enum { RANK_LIGHT, RANK_TRANSMISSIVE, RANK_EMISSIVE, RANK_OTHER };

static const kr_instance *instance_of(const kr_world *world, kr_primitive_id id) {
    return &world->instances.items[id.instance];
}

static bool is_strand(const kr_instance *instance) {
    return instance->shape->kind == KR_SHAPE_STRANDS;
}

static int rank_of(const kr_world *world, kr_primitive_id id) {
    const kr_instance *instance = instance_of(world, id);
    const kr_material *material = kr_instance_material(instance, id.primitive);
    if (!material)
        return RANK_LIGHT;
    if (material->traits & (KR_IS_SOLID | KR_IS_THIN_WALL) && !is_strand(instance))
        return RANK_TRANSMISSIVE;
    return kr_material_mean_emission(material) > 0 ? RANK_EMISSIVE : RANK_OTHER;
}

bool kr_primitive_precedes(const kr_world *world, kr_primitive_id a, kr_primitive_id b) {
    int rank_a = rank_of(world, a), rank_b = rank_of(world, b);
    if (rank_a != rank_b)
        return rank_a < rank_b;
    return a.instance != b.instance ? a.instance < b.instance : a.primitive < b.primitive;
}

/* Returns the two vertices of a segment, in object space. */
static const kr_float4 *ends_of(const kr_instance *instance, uint32_t segment) {
    const kr_segments *segments = &instance->shape->segments;
    return &segments->vertices[segments->starts[segment]];
}

/* Returns the point of a strand's axis at a hit, in render space, with the radius in its last
 * lane. */
static kr_float4 axis_point(const kr_world *world, const kr_hit *hit) {
    const kr_instance *instance = instance_of(world, hit->id);
    const kr_float4 *ends = ends_of(instance, hit->id.primitive);
    return kr_instance_vertex(instance, kr_lerp4(ends[0], ends[1], hit->u));
}

/* Returns the point of a segment's axis that is nearest to `point`, with the radius in its last
 * lane. */
static kr_float4 nearest_on_axis(kr_float4 start, kr_float4 end, kr_vec3 point) {
    kr_float4 chord = end - start;
    float u = kr_dot(point - start, chord) / kr_max(kr_dot(chord, chord), MIN_SQUARED_LENGTH);
    return start + chord * kr_clamp(u, 0, 1);
}

/* Whether a segment passes through a point of another strand's axis, with the same radius. */
static bool segment_passes_through(const kr_instance *instance, uint32_t segment, kr_float4 point) {
    const kr_float4 *ends = ends_of(instance, segment);
    kr_float4 apart = point - nearest_on_axis(kr_instance_vertex(instance, ends[0]),
                                              kr_instance_vertex(instance, ends[1]), point);
    float tolerance = KR_COINCIDENT_RADII * point[3] + KR_ROUNDING * kr_max3(kr_abs4(point));
    return kr_length(apart) <= tolerance && fabsf(apart[3]) <= tolerance;
}

bool kr_hit_coincides_with_origin_strand(const kr_world *world, const kr_ray *ray,
                                         const kr_hit *hit) {
    const kr_instance *own = instance_of(world, ray->leaving);
    kr_line line = kr_instance_local_line(own, ray->line);
    kr_vec3 position = line.origin + line.direction * hit->distance;
    float slack = 4 * KR_ROUNDING * kr_max3(kr_abs4(position));
    kr_segment_range self_hits =
        kr_segments_self_hit_range(&own->shape->segments, &line, ray->leaving.primitive);
    for (uint32_t segment = self_hits.first; segment <= self_hits.last; segment++) {
        /* The first test reads nothing of the other strand, which spares most hits a cache miss. */
        const kr_float4 *ends = ends_of(own, segment);
        kr_float4 center = nearest_on_axis(ends[0], ends[1], position);
        kr_vec3 apart = position - center;
        if (kr_dot(apart, apart) <= kr_square(NEAR_AXIS_RADII * center[3] + slack) &&
            segment_passes_through(own, segment, axis_point(world, hit)))
            return true;
    }
    return false;
}

/* Whether two hits, of which one at least is on a strand, are at the same place. Flat strands that
 * cross in one plane are, and so are strands that coincide. */
static bool strand_ties(const kr_world *world, const kr_ray *ray, const kr_hit *nearest,
                        const kr_hit *hit) {
    if (hit->distance - nearest->distance <= kr_distance_error(ray, nearest->distance))
        return true;
    const kr_instance *a = instance_of(world, nearest->id);
    const kr_instance *b = instance_of(world, hit->id);
    return is_strand(a) && is_strand(b) &&
           a->shape->segments.is_flat == b->shape->segments.is_flat &&
           segment_passes_through(b, hit->id.primitive, axis_point(world, nearest));
}

/* Whether two hits on surfaces are at the same place. If so, `*clearance` is a distance along the
 * normal that takes a ray from either face past the rounding errors of both. */
static bool surface_ties(const kr_world *world, const kr_ray *ray, const kr_hit *nearest,
                         const kr_hit *hit, float *clearance) {
    kr_interaction a, b;
    kr_interaction_at(world, ray, nearest, &a);
    kr_interaction_at(world, ray, hit, &b);
    if (fabsf(kr_dot(a.face_normal, b.face_normal)) < MIN_PARALLEL_COSINE)
        return false;
    float gap = fabsf(kr_dot(a.point.position - b.point.position, a.face_normal));
    *clearance = gap + kr_max(a.point.error, b.point.error);
    return gap <= a.point.error + b.point.error ||
           hit->distance - nearest->distance <= KR_ROUNDING * nearest->distance;
}

/* Makes `hit` the winner, if it ties with the nearest hit and precedes the winner so far. */
static void break_tie(kr_candidates *candidates, const kr_world *world, const kr_ray *ray,
                      const kr_hit *hit) {
    const kr_hit *nearest = &candidates->nearest;
    if (hit->distance > candidates->t_max || kr_primitive_id_equal(hit->id, nearest->id))
        return;
    float clearance = 0;
    bool has_strand =
        is_strand(instance_of(world, nearest->id)) || is_strand(instance_of(world, hit->id));
    if (has_strand ? !strand_ties(world, ray, nearest, hit)
                   : !surface_ties(world, ray, nearest, hit, &clearance))
        return;
    kr_hit *winner = &candidates->winner;
    clearance = kr_max(clearance, winner->clearance);
    if (kr_primitive_precedes(world, hit->id, winner->id))
        *winner = *hit;
    /* The next ray must start in front of every primitive in the tie. */
    winner->distance = nearest->distance;
    winner->clearance = clearance;
}

static bool is_nearer(const kr_world *world, const kr_hit *a, const kr_hit *b) {
    return a->distance != b->distance ? a->distance < b->distance
                                      : kr_primitive_precedes(world, a->id, b->id);
}

void kr_candidates_overflow(kr_candidates *candidates, const kr_world *world, const kr_ray *ray,
                            const kr_hit *hit) {
    if (candidates->is_resolved)
        break_tie(candidates, world, ray, hit);
    else if (is_nearer(world, hit, &candidates->hits[0]))
        candidates->hits[0] = *hit;
}

void kr_candidates_resolve(kr_candidates *candidates, const kr_world *world, const kr_ray *ray) {
    const kr_hit *hits = candidates->hits, *nearest = hits;
    size_t count = candidates->count < KR_MAX_CANDIDATES ? candidates->count : KR_MAX_CANDIDATES;
    for (size_t i = 1; i < count; i++)
        if (is_nearer(world, &hits[i], nearest))
            nearest = &hits[i];
    candidates->winner = candidates->nearest = *nearest;
    candidates->is_resolved = true;
    for (size_t i = 0; i < count; i++)
        break_tie(candidates, world, ray, &hits[i]);
}
