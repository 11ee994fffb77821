/* Building a world's BVHs with Embree, or finding them in the cache. Vertices are shared with
 * Embree, and not copied.
 *
 * Each subset of the world has a top-level BVH, which holds the primitives of the shapes that are
 * in render space. An instanced shape has a bottom-level BVH of its own. Round hair of constant
 * width is usually in a slender BVH instead (slender_bvh.h), of which each subset and each
 * instanced shape may have one.
 */
#include "accel/callbacks.h"
#include "accel/device.h"
#include "accel/packets.h"
#include "accel/slender_bvh.h"
#include "accel/triangle_pairs.h"
#include "base/hash.h"

/* Strands that lie among each other trace faster in one BVH than in two. So slender strands
 * leave the top-level BVH only if they have at least this many times the segments that would
 * remain. */
enum { MIN_SLENDER_MAJORITY = 3 };

/* One build of a world's BVHs. */
typedef struct accel_builder {
    kr_accel *accel;
    const kr_accel_context *context;
    const kr_embree_device *device;
} accel_builder;

/* The context of the functions that make a BVH. */
typedef struct bvh_request {
    const accel_builder *builder;
    const kr_instance *instance; /* for a bottom-level BVH: any instance of the shape */
    kr_subset subset;            /* for a top-level BVH */
} bvh_request;

/* The context of the function that makes a slender BVH. */
typedef struct slender_request {
    const accel_builder *builder;
    KR_ARRAY(kr_slender_member) members;
    uint64_t version; /* a hash of the members' IDs and shapes */
    size_t segment_count;
} slender_request;

RTCGeometry kr_embree_new_segments(RTCDevice device, const kr_segments *segments,
                                   enum RTCGeometryType type) {
    RTCGeometry geometry = rtcNewGeometry(device, type);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT4,
                               segments->vertices, 0, sizeof(kr_float4), segments->vertex_count);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT,
                               segments->starts, 0, sizeof(uint32_t), segments->count);
    return geometry;
}

static RTCGeometry new_strands(RTCDevice device, const kr_segments *segments) {
    if (segments->is_flat)
        return kr_embree_new_segments(device, segments, RTC_GEOMETRY_TYPE_FLAT_LINEAR_CURVE);
    RTCGeometry geometry =
        kr_embree_new_segments(device, segments, RTC_GEOMETRY_TYPE_ROUND_LINEAR_CURVE);
    kr_embree_link_segments(geometry, segments);
    return geometry;
}

static RTCGeometry new_mesh(RTCDevice device, const kr_mesh *mesh) {
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                               mesh->positions, 0, sizeof(kr_packed3), mesh->position_count);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                               mesh->triangles, 0, sizeof(kr_triangle), mesh->triangle_count);
    return geometry;
}

/* The traits that decide an instance's callbacks. An instanced shape gets those of the whole world,
 * since its instances may have different materials. */
static unsigned callback_traits(const kr_world *world, const kr_instance *instance) {
    return (instance->is_instanced ? world->traits : instance->traits) & KR_ACCEL_TRAITS;
}

static RTCGeometry new_geometry(const accel_builder *b, const kr_instance *instance) {
    RTCDevice device = b->device->handle;
    const kr_shape *shape = instance->shape;
    bool as_quads = kr_accel_uses_quads(b->accel, instance);
    RTCGeometry geometry = NULL;
    if (shape->kind == KR_SHAPE_STRANDS) {
        geometry = new_strands(device, &shape->segments);
    } else if (shape->kind == KR_SHAPE_MESH) {
        geometry =
            as_quads ? kr_embree_new_quads(device, &shape->mesh) : new_mesh(device, &shape->mesh);
    } else {
        geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_USER);
        rtcSetGeometryUserPrimitiveCount(geometry, 1);
    }
    if (shape->kind == KR_SHAPE_STRANDS)
        kr_embree_set_strand_callbacks(geometry, instance);
    else
        kr_embree_set_surface_callbacks(geometry, instance,
                                        callback_traits(b->accel->world, instance), as_quads);
    return geometry;
}

/* Attaches an instance's shape under `id`, and the caps of round strands under `id_count + id`. */
static kr_status attach_shape(const accel_builder *b, RTCScene scene, const kr_instance *instance,
                              size_t id, size_t id_count, kr_error *error) {
    const kr_shape *shape = instance->shape;
    KR_TRY(kr_embree_attach(b->device, scene, new_geometry(b, instance), id, error));
    if (shape->kind != KR_SHAPE_STRANDS || shape->segments.is_flat)
        return KR_OK;
    RTCGeometry caps = kr_embree_new_caps(b->device->handle, &shape->segments, (unsigned)id);
    return caps ? kr_embree_attach(b->device, scene, caps, id_count + id, error)
                : kr_embree_check(b->device, error);
}

RTCGeometry kr_embree_new_instance(RTCDevice device, RTCScene scene, const kr_instance *instance) {
    const kr_transform *t = &instance->transform;
    const kr_packed3 columns[] = {kr_pack(kr_narrow(t->x)), kr_pack(kr_narrow(t->y)),
                                  kr_pack(kr_narrow(t->z)), kr_pack(kr_narrow(t->origin))};
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(geometry, scene);
    rtcSetGeometryTransform(geometry, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, columns);
    return geometry;
}

/* Attaches a transformed reference to the bottom-level BVH of an instance's shape. */
static kr_status attach_instance(const accel_builder *b, RTCScene scene,
                                 const kr_instance *instance, size_t id, kr_error *error) {
    RTCScene shape = b->accel->shape_scenes[instance->shape->index];
    return kr_embree_attach(b->device, scene,
                            kr_embree_new_instance(b->device->handle, shape, instance), id, error);
}

bool kr_embree_holds(const kr_instance *instance, kr_subset subset) {
    if (instance->is_hidden_light || subset == KR_SUBSET_HIDDEN_LIGHTS)
        return instance->is_hidden_light && subset == KR_SUBSET_HIDDEN_LIGHTS;
    if (!kr_hair_is_strands(instance->hair))
        return subset != KR_SUBSET_REFRACTIVE ||
               instance->traits & (KR_IS_SOLID | KR_CASTS_CAUSTICS);
    return instance->shape->segments.count > 0 &&
           (subset == KR_SUBSET_ALL ||
            (subset == KR_SUBSET_SURFACES && !kr_hair_is_fibers(instance->hair)));
}

/* Whether an instance would be a member of its subset's slender BVH. */
static bool is_slender_in_render_space(const kr_instance *instance) {
    return !instance->is_instanced && instance->shape->kind == KR_SHAPE_STRANDS &&
           kr_segments_are_slender(&instance->shape->segments);
}

bool kr_accel_is_in_bvh(const kr_accel *accel, const kr_instance *instance, kr_subset subset) {
    return kr_embree_holds(instance, subset) && !kr_quadric_list_has(&accel->quadrics, instance) &&
           !(accel->slender[subset] && is_slender_in_render_space(instance));
}

/* Whether an instanced shape has a slender BVH, for which its bottom-level BVH only stands. */
static bool has_own_slender_bvh(const kr_shape *shape) {
    return shape->kind == KR_SHAPE_STRANDS &&
           kr_slender_bvh_pays(&(kr_slender_member){&shape->segments, 0}, 1);
}

/* The fraction of the world's segments and triangles that `count` is, for reporting progress. */
static double share_of_primitives(const kr_world *world, size_t count) {
    return (double)count / (double)(world->segment_count + world->triangle_count + 1);
}

/* The fraction of the world's segments and triangles that a shape has. */
static double share_of_world(const kr_world *world, const kr_shape *shape) {
    return share_of_primitives(world, shape->kind == KR_SHAPE_STRANDS ? shape->segments.count
                                      : shape->kind == KR_SHAPE_MESH  ? shape->mesh.triangle_count
                                                                      : 0);
}

static kr_status make_slender(void *context, kr_arena *arena, void *resource, kr_error *error) {
    const slender_request *request = context;
    const accel_builder *b = request->builder;
    const kr_world *world = b->accel->world;
    kr_slender_bvh *bvh = resource;
    KR_TRY(kr_embree_new_scene(b->context, arena, &bvh->scene, error));
    const kr_slender_input input = {request->members.items,
                                    request->members.count,
                                    b->device,
                                    b->context->threads,
                                    b->context->progress,
                                    share_of_primitives(world, request->segment_count)};
    return kr_slender_bvh_build(&input, arena, bvh, error);
}

static const kr_resource_type SLENDER = {sizeof(kr_slender_bvh), .make = make_slender};

static kr_status add_member(slender_request *request, const kr_shape *shape, uint32_t id,
                            kr_error *error) {
    const uint64_t facts[] = {id, shape->version};
    request->version = KR_HASH_VALUE(request->version, facts);
    request->segment_count += shape->segments.count;
    return KR_PUSH(request->builder->context->arena, request->members,
                   ((kr_slender_member){&shape->segments, id}), error);
}

/* Attaches the geometry that stands for an instanced shape's slender BVH, which `arena` then owns.
 */
static kr_status attach_slender(const accel_builder *b, RTCScene scene, const kr_shape *shape,
                                kr_arena *arena, kr_error *error) {
    slender_request request = {.builder = b};
    KR_TRY(add_member(&request, shape, 0, error));
    const kr_slender_bvh *bvh = NULL;
    KR_TRY(kr_cache_get(b->context->cache,
                        (kr_resource_request){&SLENDER, request.version, &request}, arena, &bvh,
                        error));
    return kr_embree_attach(b->device, scene, kr_slender_bvh_new_geometry(b->device->handle, bvh),
                            0, error);
}

static kr_status make_bottom_level(void *context, kr_arena *arena, void *resource,
                                   kr_error *error) {
    const bvh_request *request = context;
    const accel_builder *b = request->builder;
    RTCScene *scene = resource;
    KR_TRY(kr_embree_new_scene(b->context, arena, scene, error));
    const kr_shape *shape = request->instance->shape;
    const bool is_slender = has_own_slender_bvh(shape);
    KR_TRY(is_slender ? attach_slender(b, *scene, shape, arena, error)
                      : attach_shape(b, *scene, request->instance, 0, 1, error));
    return kr_embree_commit(b->device, *scene, b->context->progress,
                            is_slender ? 0 : share_of_world(b->accel->world, shape), error);
}

static kr_status make_top_level(void *context, kr_arena *arena, void *resource, kr_error *error) {
    const bvh_request *request = context;
    const accel_builder *b = request->builder;
    const kr_world *world = b->accel->world;
    RTCScene *scene = resource;
    KR_TRY(kr_embree_new_scene(b->context, arena, scene, error));
    double share = 0;
    for (size_t id = 0; id < world->instances.count; id++) {
        const kr_instance *instance = &world->instances.items[id];
        if (!kr_accel_is_in_bvh(b->accel, instance, request->subset))
            continue;
        KR_TRY(instance->is_instanced
                   ? attach_instance(b, *scene, instance, id, error)
                   : attach_shape(b, *scene, instance, id, world->instances.count, error));
        share += instance->is_instanced ? 0 : share_of_world(world, instance->shape);
    }
    return kr_embree_commit(b->device, *scene, b->context->progress, share, error);
}

/* A BVH does not keep its shapes' vertices alive. It is only found by a world that has shapes of
 * the same versions, and those are then the same vertices. */
static const kr_resource_type BOTTOM_LEVEL = {sizeof(RTCScene), .make = make_bottom_level};
static const kr_resource_type TOP_LEVEL = {sizeof(RTCScene), .make = make_top_level};

/* A hash of all that the Embree geometry of an instance's shape depends on. */
static uint64_t geometry_version(const kr_world *world, const kr_instance *instance) {
    const unsigned traits = callback_traits(world, instance);
    return KR_HASH_VALUE(instance->shape->version, traits);
}

/* A hash of all that a subset's BVH depends on. Subsets with the same instances share one BVH. */
static uint64_t top_level_version(const kr_accel *accel, kr_subset subset) {
    const kr_world *world = accel->world;
    uint64_t version = KR_HASH_VALUE(world->instances.count, accel->has_quads);
    for (size_t id = 0; id < world->instances.count; id++) {
        const kr_instance *instance = &world->instances.items[id];
        if (!kr_accel_is_in_bvh(accel, instance, subset))
            continue;
        const uint64_t facts[] = {id, geometry_version(world, instance), instance->is_instanced};
        version = KR_HASH_VALUE(KR_HASH_VALUE(version, facts), instance->transform);
    }
    return version;
}

/* Gets the bottom-level BVH of an instanced shape, unless an earlier instance has. */
static kr_status get_bottom_level(const accel_builder *b, const kr_instance *instance,
                                  kr_error *error) {
    RTCScene *scene = &b->accel->shape_scenes[instance->shape->index];
    if (*scene)
        return KR_OK;
    const kr_resource_request request = {&BOTTOM_LEVEL, geometry_version(b->accel->world, instance),
                                         &(bvh_request){b, .instance = instance}};
    const RTCScene *cached = NULL;
    KR_TRY(kr_cache_get(b->context->cache, request, b->context->arena, &cached, error));
    *scene = *cached;
    b->accel->reused_shapes += kr_cache_is_reused(b->context->cache, request.type, request.version);
    return KR_OK;
}

static kr_bvh_box box_of(RTCScene scene) {
    struct RTCBounds bounds;
    rtcGetSceneBounds(scene, &bounds);
    return (kr_bvh_box){kr_vec(bounds.lower_x, bounds.lower_y, bounds.lower_z),
                        kr_vec(bounds.upper_x, bounds.upper_y, bounds.upper_z)};
}

/* Gets a subset's slender BVH, if one pays. */
static kr_status get_slender(const accel_builder *b, kr_subset subset, kr_error *error) {
    kr_accel *accel = b->accel;
    slender_request slender = {.builder = b};
    size_t remaining = 0;
    for (uint32_t id = 0; id < accel->world->instances.count; id++) {
        const kr_instance *instance = &accel->world->instances.items[id];
        if (instance->is_instanced || instance->shape->kind != KR_SHAPE_STRANDS ||
            !kr_embree_holds(instance, subset))
            continue;
        if (is_slender_in_render_space(instance))
            KR_TRY(add_member(&slender, instance->shape, id, error));
        else
            remaining += instance->shape->segments.count;
    }
    if (slender.segment_count < MIN_SLENDER_MAJORITY * remaining ||
        !kr_slender_bvh_pays(slender.members.items, slender.members.count))
        return KR_OK;
    const kr_resource_request request = {&SLENDER, slender.version, &slender};
    KR_TRY(kr_cache_get(b->context->cache, request, b->context->arena, &accel->slender[subset],
                        error));
    accel->slender_boxes[subset] = box_of(accel->slender[subset]->scene);
    if (subset == KR_SUBSET_ALL &&
        kr_cache_is_reused(b->context->cache, request.type, request.version))
        accel->reused_shapes += slender.members.count;
    return KR_OK;
}

static kr_status get_top_level(const accel_builder *b, kr_subset subset, kr_error *error) {
    const kr_world *world = b->accel->world;
    KR_TRY(get_slender(b, subset, error));
    const kr_resource_request request = {&TOP_LEVEL, top_level_version(b->accel, subset),
                                         &(bvh_request){b, .subset = subset}};
    const RTCScene *cached = NULL;
    KR_TRY(kr_cache_get(b->context->cache, request, b->context->arena, &cached, error));
    b->accel->scenes[subset] = *cached;
    b->accel->boxes[subset] = box_of(*cached);
    if (subset != KR_SUBSET_ALL ||
        !kr_cache_is_reused(b->context->cache, request.type, request.version))
        return KR_OK;
    for (size_t id = 0; id < world->instances.count; id++) {
        const kr_instance *instance = &world->instances.items[id];
        b->accel->reused_shapes += !instance->is_instanced &&
                                   kr_accel_is_in_bvh(b->accel, instance, subset) &&
                                   instance->shape->kind != KR_SHAPE_QUADRIC;
    }
    return KR_OK;
}

static void set_user_data(RTCScene scene, size_t id, const kr_instance *instance) {
    rtcSetGeometryUserData(rtcGetGeometry(scene, (unsigned)id), (void *)instance);
}

void kr_accel_activate(const kr_accel *accel) {
    for (size_t id = 0; id < accel->world->instances.count; id++) {
        const kr_instance *instance = &accel->world->instances.items[id];
        for (int subset = 0; subset < KR_SUBSETS; subset++) {
            if (!accel->scenes[subset] || !kr_accel_is_in_bvh(accel, instance, (kr_subset)subset))
                continue;
            if (!instance->is_instanced)
                set_user_data(accel->scenes[subset], id, instance);
            else if (!has_own_slender_bvh(instance->shape))
                set_user_data(accel->shape_scenes[instance->shape->index], 0, instance);
        }
    }
}

kr_status kr_accel_build(const kr_world *world, const kr_accel_context *context, kr_accel **result,
                         kr_error *error) {
    KR_TRY(KR_ALLOC(context->arena, *result, 1, error));
    kr_accel *accel = *result;
    *accel =
        (kr_accel){.world = world,
                   .center = kr_box_center(&world->bounds),
                   .radius = kr_box_radius(&world->bounds),
                   .focus_center = kr_box_center(&world->focus),
                   .focus_radius = kr_box_radius(&world->focus),
                   .surface_tolerance = KR_SURFACE_TIE_TOLERANCE * kr_world_max_plane_error(world)};
    KR_TRY(KR_ALLOC(context->arena, accel->shape_scenes, world->shape_count, error));
    kr_quadric_list_init(&accel->quadrics, world);
    accel->has_quads = kr_world_suits_quads(world);
    accel_builder builder = {accel, context, NULL};
    KR_TRY(kr_embree_get_device(context->cache, context->threads, context->arena, &builder.device,
                                error));
    for (size_t id = 0; id < world->instances.count; id++) {
        const kr_instance *instance = &world->instances.items[id];
        if (instance->is_instanced && kr_embree_holds(instance, KR_SUBSET_ALL))
            KR_TRY(get_bottom_level(&builder, instance, error));
    }
    const bool is_needed[KR_SUBSETS] = {[KR_SUBSET_ALL] = true,
                                        [KR_SUBSET_SURFACES] = context->needs_surfaces,
                                        [KR_SUBSET_REFRACTIVE] = world->traits & KR_CASTS_CAUSTICS,
                                        [KR_SUBSET_HIDDEN_LIGHTS] = world->has_hidden_lights};
    for (int subset = 0; subset < KR_SUBSETS; subset++)
        if (is_needed[subset])
            KR_TRY(get_top_level(&builder, (kr_subset)subset, error));
    accel->packets = kr_packet_plan_for(accel, builder.device->handle);
    kr_accel_activate(accel);
    return KR_OK;
}

size_t kr_accel_reused_shapes(const kr_accel *accel) {
    return accel->reused_shapes;
}
