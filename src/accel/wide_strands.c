/* Embree holds flat curves that are at least as wide as the ribbons, and a filter function tests
 * each of its hits exactly. So all the instances of a groom can share one BVH, although each is
 * widened by its own distance from the camera. */
#include "accel/wide_strands.h"

#include "accel/device.h"

#include <stdlib.h>

/* Embree's curves are this much wider than the ribbons, to allow for rounding. */
#define RADIUS_MARGIN 1.01F

struct kr_wide_strands {
    const kr_world *world;
    kr_min_radius min_radius;
    RTCScene scene;
};

static float min_radius_at(const kr_min_radius *min_radius, kr_vec3 position) {
    return kr_max(min_radius->at_origin + kr_dot(min_radius->gradient, position), 0);
}

/* How a ray passes a segment, as seen along the ray. */
typedef struct passage {
    float u;           /* where along the segment it comes nearest */
    kr_float4 nearest; /* that point of the axis, with the strand's radius in its last lane */
    float distance;    /* along the ray */
    kr_vec3 offset;    /* from the axis to the ray */
} passage;

static passage find_passage(const kr_world *world, kr_primitive_id id, const kr_line *line) {
    const kr_instance *instance = &world->instances.items[id.instance];
    const kr_segments *segments = &instance->shape->segments;
    const kr_float4 *ends = &segments->vertices[segments->starts[id.primitive]];
    const kr_float4 from = kr_instance_vertex(instance, ends[0]),
                    to = kr_instance_vertex(instance, ends[1]);
    const kr_vec3 chord = kr_reject(to - from, line->direction);
    passage p = {.u = kr_dot(kr_reject(line->origin - from, line->direction), chord) /
                      kr_dot(chord, chord)};
    p.nearest = kr_lerp4(from, to, p.u);
    p.distance = kr_dot(p.nearest - line->origin, line->direction);
    p.offset = line->origin + line->direction * p.distance - p.nearest;
    p.offset[3] = 0;
    return p;
}

/* One batch of a search. Embree passes `context` to the filter function. The search's hits form a
 * max-heap by rank until the query ends. */
typedef struct ribbon_query {
    kr_embree_context context;
    const kr_wide_strands *strands;
    const kr_ray *ray;
    kr_ribbon_search *search;
} ribbon_query;

/* Objects are drawn in the order of the scene, and strands in the order of their groom. The bits
 * of a positive float are in the same order as its value. */
static uint64_t rank_of(kr_ribbon_order order, kr_primitive_id id, float distance) {
    if (order == KR_LAST_DRAWN_FIRST)
        return INT64_MAX - ((uint64_t)id.instance << 32 | id.primitive);
    uint32_t bits = 0;
    memcpy(&bits, &distance, sizeof bits);
    return (uint64_t)bits << 32 | id.primitive;
}

/* Adds a hit to the heap. If that is full, the hit takes the place of the one of highest rank. */
static void push(kr_ribbon_search *search, kr_ribbon_hit hit) {
    kr_ribbon_hit *heap = search->hits;
    size_t at = 0;
    if (search->count < KR_RIBBON_BATCH) {
        for (at = search->count++; at > 0 && heap[(at - 1) / 2].rank < hit.rank; at = (at - 1) / 2)
            heap[at] = heap[(at - 1) / 2];
    } else {
        for (size_t child = 1; child < KR_RIBBON_BATCH; at = child, child = 2 * child + 1) {
            child += child + 1 < KR_RIBBON_BATCH && heap[child + 1].rank > heap[child].rank;
            if (heap[child].rank <= hit.rank)
                break;
            heap[at] = heap[child];
        }
    }
    heap[at] = hit;
}

/* Each segment is a rectangle. At a joint, the overlap on the inside makes up for the gap on the
 * outside. */
static bool find_ribbon_hit(const ribbon_query *query, kr_primitive_id id, kr_ribbon_hit *hit) {
    const passage p = find_passage(query->strands->world, id, &query->ray->line);
    if (!(p.u >= 0 && p.u < 1 && p.distance > query->search->t_min &&
          p.distance < query->ray->t_max))
        return false;
    const float radius = p.nearest[3],
                drawn = kr_max(radius, min_radius_at(&query->strands->min_radius, p.nearest));
    *hit = (kr_ribbon_hit){rank_of(query->search->order, id, p.distance), id, p.distance, p.u,
                           radius / drawn};
    return radius > 0 && kr_dot(p.offset, p.offset) <= drawn * drawn;
}

/* Once a batch of the nearest hits is full, the ray need go no farther than the last of them. To
 * shorten it, the hit must be accepted, since Embree then reads `tfar` again. */
static void filter_ribbon_hit(const struct RTCFilterFunctionNArguments *call) {
    const ribbon_query *query = (const ribbon_query *)call->context;
    kr_ribbon_search *search = query->search;
    kr_ribbon_hit hit;
    call->valid[0] = 0;
    if (!find_ribbon_hit(query, kr_embree_hit((const struct RTCHit *)call->hit, 0).id, &hit) ||
        hit.rank < search->next_rank ||
        (search->count == KR_RIBBON_BATCH && hit.rank >= search->hits[0].rank))
        return;
    push(search, hit);
    if (search->count < KR_RIBBON_BATCH || search->order != KR_NEAREST_FIRST)
        return;
    call->valid[0] = -1;
    ((struct RTCRay *)call->ray)->tfar = search->hits[0].distance * (1 + 64 * KR_ROUNDING);
}

static int by_rank(const void *first, const void *second) {
    const kr_ribbon_hit *a = first, *b = second;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

const kr_ribbon_hit *kr_wide_strands_next(const kr_wide_strands *strands, const kr_ray *ray,
                                          kr_ribbon_search *search) {
    if (search->given == search->count && !search->is_last_batch) {
        float start = search->count && search->order == KR_NEAREST_FIRST
                          ? search->hits[search->count - 1].distance
                          : search->t_min;
        ribbon_query query = {.strands = strands, .ray = ray, .search = search};
        struct RTCRayHit record;
        kr_embree_set_ray(&record.ray, ray->line, start * (1 - 64 * KR_ROUNDING), ray->t_max);
        record.hit.geomID = record.hit.instID[0] = RTC_INVALID_GEOMETRY_ID;
        search->count = search->given = 0;
        kr_embree_intersect(strands->scene, &query.context, &record);
        qsort(search->hits, search->count, sizeof *search->hits, by_rank);
        search->is_last_batch = search->count < KR_RIBBON_BATCH;
    }
    if (search->given == search->count)
        return NULL;
    search->next_rank = search->hits[search->given].rank + 1;
    return &search->hits[search->given++];
}

void kr_ribbon_hit_to_strand(const kr_world *world, const kr_ribbon_hit *ribbon, kr_ray *ray,
                             kr_hit *hit) {
    const passage p = find_passage(world, ribbon->id, &ray->line);
    const kr_vec3 offset = p.offset * ribbon->alpha;
    const bool is_flat = world->instances.items[ribbon->id.instance].shape->segments.is_flat;
    float before_axis = is_flat ? 0 : kr_sqrt(kr_square(p.nearest[3]) - kr_dot(offset, offset));
    ray->line.origin += offset - p.offset;
    *hit = (kr_hit){ribbon->id, kr_max(ribbon->distance - before_axis, 0), .u = ribbon->u};
}

/* One build of the ribbons' BVH. */
typedef struct wide_builder {
    kr_wide_strands *strands;
    const kr_accel_context *context;
    const kr_embree_device *device;
    kr_error *error;
} wide_builder;

static bool is_drawn(const kr_instance *instance) {
    return kr_hair_is_fibers(instance->hair) && instance->shape->segments.count > 0;
}

/* The most by which an instance's inverse can lengthen a vector, or a little more. */
static float max_inverse_scale(const kr_instance *instance) {
    const kr_transform *t = &instance->inverse;
    return (float)(instance->is_stretched
                       ? sqrt(kr_ddot(t->x, t->x) + kr_ddot(t->y, t->y) + kr_ddot(t->z, t->z))
                       : kr_dlength(t->x) * 1.1);
}

/* The radius in a shape's own space that is enough for the whole of one of its instances. */
static float radius_for_instance(const kr_min_radius *min_radius, const kr_instance *instance) {
    const kr_segments *segments = &instance->shape->segments;
    const kr_box bounds = kr_box_transform(&segments->bounds, &instance->transform);
    float radius = segments->max_radius * (float)kr_transform_mean_scale(&instance->transform);
    for (int corner = 0; corner < 8; corner++)
        radius =
            kr_max(radius, min_radius_at(min_radius, kr_narrow(kr_box_corner(&bounds, corner))));
    return radius * max_inverse_scale(instance);
}

/* Attaches a shape's segments, with radii of at least `min_radius`. */
static kr_status attach_widened(const wide_builder *b, RTCScene scene, const kr_segments *segments,
                                kr_min_radius min_radius, size_t id) {
    kr_segments wide = *segments;
    KR_TRY(KR_ALLOC(b->context->arena, wide.vertices, wide.vertex_count, b->error));
    for (size_t i = 0; i < wide.vertex_count; i++) {
        kr_float4 vertex = segments->vertices[i];
        vertex[3] = kr_max(vertex[3], min_radius_at(&min_radius, vertex)) * RADIUS_MARGIN;
        wide.vertices[i] = vertex;
    }
    RTCGeometry geometry =
        kr_embree_new_segments(b->device->handle, &wide, RTC_GEOMETRY_TYPE_FLAT_LINEAR_CURVE);
    rtcSetGeometryIntersectFilterFunction(geometry, filter_ribbon_hit);
    return kr_embree_attach(b->device, scene, geometry, id, b->error);
}

/* The bottom-level BVH of an instanced shape, and the radius that all its instances need. */
typedef struct shared_shape {
    RTCScene scene;
    float radius;
} shared_shape;

static kr_status attach_instance(const wide_builder *b, shared_shape *shared, size_t id) {
    const kr_accel_context *context = b->context;
    const kr_instance *instance = &b->strands->world->instances.items[id];
    if (!shared->scene) {
        KR_TRY(kr_embree_new_scene(context, context->arena, &shared->scene, b->error));
        KR_TRY(attach_widened(b, shared->scene, &instance->shape->segments,
                              (kr_min_radius){.at_origin = shared->radius}, 0));
        KR_TRY(kr_embree_commit(b->device, shared->scene, context->progress, 0, b->error));
    }
    return kr_embree_attach(b->device, b->strands->scene,
                            kr_embree_new_instance(b->device->handle, shared->scene, instance), id,
                            b->error);
}

kr_status kr_wide_strands_build(const kr_world *world, kr_min_radius min_radius,
                                const kr_accel_context *context, const kr_wide_strands **result,
                                kr_error *error) {
    wide_builder b = {.context = context, .error = error};
    shared_shape *shapes = NULL;
    KR_TRY(KR_ALLOC(context->arena, b.strands, 1, error));
    KR_TRY(KR_ALLOC(context->arena, shapes, world->shape_count, error));
    *b.strands = (kr_wide_strands){.world = world, .min_radius = min_radius};
    *result = b.strands;
    KR_TRY(
        kr_embree_get_device(context->cache, context->threads, context->arena, &b.device, error));
    KR_TRY(kr_embree_new_scene(context, context->arena, &b.strands->scene, error));
    const kr_instance *instances = world->instances.items;
    for (size_t id = 0; id < world->instances.count; id++) {
        if (!is_drawn(&instances[id]) || !instances[id].is_instanced)
            continue;
        float *radius = &shapes[instances[id].shape->index].radius;
        *radius = kr_max(*radius, radius_for_instance(&min_radius, &instances[id]));
    }
    for (size_t id = 0; id < world->instances.count; id++) {
        const kr_shape *shape = instances[id].shape;
        if (is_drawn(&instances[id]))
            KR_TRY(instances[id].is_instanced
                       ? attach_instance(&b, &shapes[shape->index], id)
                       : attach_widened(&b, b.strands->scene, &shape->segments, min_radius, id));
    }
    return kr_embree_commit(b.device, b.strands->scene, context->progress, 0, error);
}
