/* The version of each object's geometry, and its cached summary. */
#include "base/hash.h"
#include "world/loader.h"

/* The context of the functions that make this file's resources. */
typedef struct source_request {
    kr_loader *loader;
    kr_object *source;
} source_request;

/* The resource is a bool, which says whether the object's file changes from frame to frame. Only
 * reading the file can tell. */
static kr_status make_is_animated(void *context, kr_arena *arena, void *resource, kr_error *error) {
    (void)arena, (void)error;
    const source_request *request = context;
    KR_TRY(kr_load_given_geometry(request->loader, request->source));
    *(bool *)resource = request->source->given.is_animated;
    return KR_OK;
}

static const kr_resource_type IS_ANIMATED = {sizeof(bool), .make = make_is_animated};

/* Makes a version depend on the object called `name`, which may be NULL. */
static kr_status depend_on_object(kr_loader *l, const char *name, uint64_t *version) {
    if (!name)
        return KR_OK;
    const kr_object *object = kr_loader_object(l, name);
    KR_TRY(kr_find_given_version(l, object->source));
    *version = KR_HASH_VALUE(KR_HASH_VALUE(*version, object->source->given_version), object->after);
    return KR_OK;
}

kr_status kr_find_given_version(kr_loader *l, kr_object *source) {
    if (source->given_version)
        return KR_OK;
    const kr_description *scene = l->description;
    uint64_t version = KR_HASH_VALUE(source->entry->version, source->params->transform);
    version = KR_HASH_VALUE(KR_HASH_VALUE(version, scene->meters_per_unit), scene->up_axis);
    version = KR_HASH_VALUE(version, source->params->follows_frame);
    KR_TRY(depend_on_object(l, source->params->scalp, &version));
    if (source->params->scalp)
        version = KR_HASH_VALUE(version, source->after);
    if (source->params->follows_frame) {
        const bool *is_animated = NULL;
        const kr_resource_request request = {&IS_ANIMATED, version, &(source_request){l, source}};
        KR_TRY(kr_cache_get(l->context.cache, request, l->context.arena, &is_animated, l->error));
        source->is_animated = *is_animated;
    }
    source->given_version = source->is_animated ? KR_HASH_VALUE(version, scene->frame) : version;
    return KR_OK;
}

static kr_status find_version(kr_loader *l, kr_object *source) {
    const kr_object_params *params = source->params;
    KR_TRY(kr_find_given_version(l, source));
    source->version = source->given_version;
    KR_TRY(depend_on_object(l, params->surface, &source->version));
    KR_TRY(depend_on_object(l, params->guides, &source->version));
    for (size_t i = 0; i < params->avoid.count; i++)
        KR_TRY(depend_on_object(l, params->avoid.items[i], &source->version));
    return KR_OK;
}

static void summarize_strands(const kr_strands *strands, kr_geometry_summary *summary) {
    summary->strand_count = strands->count;
    summary->point_count = strands->point_count;
    summary->has_uvs = strands->root_uvs;
    summary->has_colors = strands->has_colors;
    summary->is_absent = strands->count == 0;
}

static kr_status summarize_mesh(const kr_mesh *mesh, kr_arena *arena, kr_geometry_summary *summary,
                                kr_error *error) {
    kr_slot_summary *slots = NULL;
    KR_TRY(KR_ALLOC(arena, slots, mesh->material_slots.names.count, error));
    summary->slots = slots;
    summary->has_uvs = mesh->uv_indices;
    summary->has_colors = mesh->color_indices;
    summary->is_absent = mesh->triangle_count == 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        bool lacks_uvs = !kr_triangle_corners(mesh->uv_indices, i);
        summary->lacks_uvs |= lacks_uvs;
        if (mesh->slots) {
            slots[mesh->slots[i]].has_faces = true;
            slots[mesh->slots[i]].lacks_uvs |= lacks_uvs;
        }
    }
    return kr_material_slots_copy(&mesh->material_slots, arena, &summary->material_slots, error);
}

static kr_status make_summary(void *context, kr_arena *arena, void *resource, kr_error *error) {
    const source_request *request = context;
    kr_geometry_summary *summary = resource;
    kr_source_geometry *geometry = NULL;
    KR_TRY(kr_load_drawn_geometry(request->loader, request->source, &geometry));
    summary->bounds = geometry->bounds;
    summary->is_incomplete = geometry->is_incomplete;
    const kr_source_geometry *given = &request->source->given;
    if (given->strands.count && !given->strands.has_widths &&
        !kr_is_set(request->source->params->width[0]))
        summary->default_width = given->width[0];
    size_t kind = request->source->entry->kind;
    if (kr_object_has_strands(kind))
        summarize_strands(&geometry->strands, summary);
    else if (kind != KR_OBJECT_SPHERE)
        KR_TRY(summarize_mesh(&geometry->mesh, arena, summary, error));
    return KR_OK;
}

static const kr_resource_type SUMMARY = {sizeof(kr_geometry_summary), .make = make_summary};

kr_status kr_summarize_geometry(kr_loader *l, kr_object *source) {
    if (source->summary)
        return KR_OK;
    KR_TRY(find_version(l, source));
    const kr_resource_request request = {&SUMMARY, source->version, &(source_request){l, source}};
    KR_TRY(kr_cache_get(l->context.cache, request, l->context.arena, &source->summary, l->error));
    if (source->summary->default_width > 0 && (source->params->visible || source->is_instanced) &&
        !kr_cache_is_reused(l->context.cache, &SUMMARY, source->version))
        kr_warn(l->context.options,
                "%s: objects.%s has no width; using 80 micrometres, or %g units",
                l->description->name, source->entry->name, source->summary->default_width);
    return KR_OK;
}
