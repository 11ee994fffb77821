/* Making the shapes that rays meet: tessellated strands, transformed meshes and quadrics. */
#include "base/hash.h"
#include "world/loader.h"

kr_quadric kr_area_light_quadric(const kr_entry *light, kr_transform to_space) {
    const kr_light_params *params = light->values;
    const double radius = params->radius, half = light->kind == KR_LIGHT_RECT ? 0.5 : 1;
    kr_quadric_kind kind = KR_QUADRIC_SPHERE;
    kr_dvec3 size = {radius, radius, radius};
    kr_transform placed = kr_translation(params->position);
    if (light->kind == KR_LIGHT_RECT || light->kind == KR_LIGHT_DISK) {
        kind = light->kind == KR_LIGHT_RECT ? KR_QUADRIC_SQUARE : KR_QUADRIC_DISK;
        size = kr_dscale((kr_dvec3){params->size[0], params->size[1], params->size[0]}, half);
        placed = kr_transform_facing(params->position, kr_dsub(params->target, params->position),
                                     params->up);
    }
    return kr_quadric_make(
        kind, kr_transform_then(kr_transform_then(kr_scaling(size), placed), to_space));
}

/* Copies a shape into the world, and numbers it. The vertices are not copied. */
static kr_status add_shape(const kr_loader *l, const kr_shape *original, uint64_t version,
                           kr_shape **shape) {
    KR_TRY(KR_ALLOC(l->context.arena, *shape, 1, l->error));
    **shape = *original;
    (*shape)->index = l->world->shape_count++;
    (*shape)->version = version;
    return KR_OK;
}

kr_status kr_add_quadric_shape(kr_loader *l, kr_quadric quadric, const kr_shape **shape) {
    kr_shape *added = NULL;
    KR_TRY(add_shape(l, &(kr_shape){.kind = KR_SHAPE_QUADRIC, .quadric = quadric},
                     KR_HASH_VALUE(quadric.kind, quadric.transform), &added));
    *shape = added;
    return KR_OK;
}

/* The context of `make_shape`. */
typedef struct shape_request {
    kr_loader *loader;
    kr_object *source;
    kr_transform scene_to_shape;
    kr_level_of_detail level; /* of strands */
} shape_request;

static void warn_of_tessellation(const shape_request *request, const kr_segments *segments) {
    const kr_options *options = request->loader->context.options;
    const char *scene = request->loader->description->name, *name = request->source->entry->name;
    if (segments->dropped)
        kr_warn(options, "%s: objects.%s: left out %zu of %zu strands, of no length or no width",
                scene, name, segments->dropped, request->source->summary->strand_count);
    if (segments->is_forced_flat)
        kr_warn(options,
                "%s: objects.%s is far thinner for its length than hair, and is traced as flat; "
                "check its width and meters_per_unit",
                scene, name);
}

static kr_status tessellate_strands(const shape_request *request,
                                    const kr_source_geometry *geometry, kr_arena *arena,
                                    kr_segments *segments, kr_error *error) {
    const kr_object *source = request->source;
    const kr_object_params *params = source->params;
    const kr_strands *strands = &geometry->strands;
    const double scale = request->scene_to_shape.x.x;
    /* Where strands have children, the key "basis" is for the guides. */
    bool are_children = source->entry->kind == KR_OBJECT_STRANDS && kr_object_is_grown(source);
    const kr_tessellation settings = {
        .transform = kr_transform_then(geometry->transform, request->scene_to_shape),
        .basis = params->basis < 0 || are_children ? strands->basis : (kr_basis)params->basis,
        .is_flat = params->shape == KR_STRAND_FLAT,
        .width = {geometry->width[0] * scale, geometry->width[1] * scale},
        .taper = params->taper,
        .taper_start = params->taper_start,
        .tolerance = params->tolerance,
        .thinning = 1 - request->level.share,
        .widening = request->level.width_scale - 1,
        .threads = request->loader->context.options->threads,
        .progress = request->loader->context.progress};
    return kr_segments_build(strands, &settings, arena, segments, error);
}

/* The shape takes over the source's arrays, and transforms them in place. Tangents are made first,
 * in the file's own space, where its normal maps were baked. */
static kr_status transform_mesh(const shape_request *request, const kr_source_geometry *geometry,
                                kr_arena *arena, kr_mesh *mesh, kr_error *error) {
    kr_transform transform = kr_transform_then(geometry->transform, request->scene_to_shape);
    *mesh = geometry->mesh;
    KR_TRY(kr_arena_keep_alive(arena, geometry->memory, error));
    KR_TRY(kr_mesh_make_tangents(mesh, arena, error));
    kr_mesh_transform(mesh, &transform);
    kr_mesh_drop_flat_normals(mesh);
    return KR_OK;
}

static kr_status make_shape(void *context, kr_arena *arena, void *resource, kr_error *error) {
    const shape_request *request = context;
    const kr_entry *entry = request->source->entry;
    kr_shape *shape = resource;
    kr_source_geometry *geometry = NULL;
    KR_TRY(kr_load_drawn_geometry(request->loader, request->source, &geometry));
    shape->kind = kr_object_has_strands(entry->kind) ? KR_SHAPE_STRANDS : KR_SHAPE_MESH;
    kr_status status = shape->kind == KR_SHAPE_STRANDS
                           ? tessellate_strands(request, geometry, arena, &shape->segments, error)
                           : transform_mesh(request, geometry, arena, &shape->mesh, error);
    kr_unload_geometry(request->source);
    return kr_memory_for(kr_error_in_entry(status, "objects", entry->name, error), error,
                         "the object \"%s\"", entry->name);
}

static const kr_resource_type SHAPE = {sizeof(kr_shape), .make = make_shape};

kr_status kr_make_shape(kr_loader *l, kr_object *source) {
    if (source->shape)
        return KR_OK;
    kr_world *world = l->world;
    shape_request request = {l, source, kr_scene_to_shape(world, source), {1, 1}};
    const kr_render_params *render = &l->description->render;
    if (render->integrator == KR_INTEGRATOR_REALTIME && kr_object_has_strands(source->entry->kind))
        request.level = render->realtime.level_of_detail;
    const uint64_t version =
        KR_HASH_VALUE(KR_HASH_VALUE(source->version, request.scene_to_shape), request.level);
    const kr_shape *shape = NULL;
    KR_TRY(kr_cache_get(l->context.cache, (kr_resource_request){&SHAPE, version, &request},
                        l->context.arena, &shape, l->error));
    source->shape_to_scene = kr_transform_inverse(&request.scene_to_shape);
    if (kr_cache_is_reused(l->context.cache, &SHAPE, version))
        world->reused_shapes++;
    else if (shape->kind == KR_SHAPE_STRANDS)
        warn_of_tessellation(&request, &shape->segments);
    world->strand_count += source->summary->strand_count;
    world->point_count += source->summary->point_count;
    world->segment_count += shape->kind == KR_SHAPE_STRANDS ? shape->segments.count : 0;
    world->triangle_count += shape->kind == KR_SHAPE_MESH ? shape->mesh.triangle_count : 0;
    return add_shape(l, shape, version, &source->shape);
}

static kr_status make_shells(void *mesh, kr_arena *arena, void *shells, kr_error *error) {
    return kr_shells_find(mesh, arena, shells, error);
}

static const kr_resource_type SHELLS = {sizeof(kr_shells), .make = make_shells};

kr_status kr_find_shape_shells(kr_loader *l, kr_shape *shape) {
    if (shape->shells)
        return KR_OK;
    const kr_resource_request request = {&SHELLS, shape->version, &shape->mesh};
    return kr_cache_get(l->context.cache, request, l->context.arena, &shape->shells, l->error);
}
