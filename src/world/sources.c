/* Loading an object's source geometry from its file or its arrays. */
#include "geometry/displacement.h"
#include "world/loader.h"

#include <string.h>

kr_status kr_find_material_slot(const kr_material_slots *slots, const char *name, size_t *slot,
                                kr_error *error) {
    *slot = kr_names_find(&slots->by_name, name);
    if (*slot != KR_NOT_FOUND)
        return KR_OK;
    kr_suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < slots->names.count; i++)
        kr_suggestion_offer(&suggestion, slots->names.items[i]);
    return kr_fail(error, NULL, "no face of the mesh uses \"%s\"%s", name,
                   kr_suggestion_advice(&suggestion));
}

/* Settles the strands' width, and their bounds with it. */
static void measure_strands(const kr_loader *l, const kr_object *source,
                            kr_source_geometry *geometry) {
    const kr_strands *strands = &geometry->strands;
    double *width = geometry->width;
    memcpy(width, source->params->width, sizeof geometry->width);
    if (!kr_is_set(width[0]) && !strands->has_widths)
        width[0] = width[1] = KR_HAIR_WIDTH_METERS / l->description->meters_per_unit;
    float max_own_width = 0;
    kr_box bounds = KR_EMPTY_BOX;
    for (size_t i = 0; i < strands->point_count; i++) {
        kr_dvec3 point = kr_dstep(strands->origin, kr_widen(strands->points[i]), 1);
        kr_box_add(&bounds, kr_transform_point(&geometry->transform, point));
        max_own_width = kr_max(max_own_width, strands->points[i][3]);
    }
    double max_width = kr_is_set(width[0])
                           ? fmax(width[0], width[1])
                           : max_own_width * kr_transform_mean_scale(&geometry->transform);
    geometry->bounds = kr_box_expand(&bounds, max_width / 2);
}

/* A `basis` is the user's own reading of the control points, so the file's is not applied first. */
static kr_status read_file(const kr_loader *l, kr_object *source, unsigned wants, kr_arena *arena,
                           kr_geometry_file *file) {
    const kr_object_params *params = source->params;
    kr_geometry_request request = {
        .path = params->file,
        .wants = wants,
        .selection = params->selection,
        .as_written = params->basis >= 0,
        .options = l->context.options,
        .arena = arena,
        .error = l->error,
        .may_be_absent = true,
        .progress = l->context.progress,
        .is_for_subdivision = params->subdivision.levels > 0,
        .points_per_strand = params->points_per_strand > 0 ? (size_t)params->points_per_strand : 0};
    if (wants == KR_WANT_MESH) /* a mesh has no such key */
        request.selection.group = -1;
    KR_TRY(kr_geometry_file_read(&request, file));
    source->given.is_animated = params->follows_frame && file->is_animated;
    source->given.is_incomplete = file->is_animated && file->absent;
    return KR_OK;
}

static kr_status read_strands(const kr_loader *l, kr_object *source) {
    kr_arena *arena = &source->given.memory->arena;
    kr_strands *strands = &source->given.strands;
    kr_geometry_file file;
    KR_TRY(read_file(l, source, KR_WANT_STRANDS, arena, &file));
    *strands = file.strands;
    if (!source->given.is_incomplete)
        return KR_OK;
    /* Curves without UVs or colours get zeros when they are read with curves that have them. They
     * get the same while those are absent, so that their material suits them on every frame. */
    strands->has_colors = true;
    return strands->root_uvs ? KR_OK : KR_ALLOC(arena, strands->root_uvs, strands->count, l->error);
}

static kr_status load_strands(kr_loader *l, kr_object *source) {
    const kr_object_params *params = source->params;
    kr_source_geometry *given = &source->given;
    if (params->strands)
        given->strands = *params->strands;
    else
        KR_TRY(read_strands(l, source));
    size_t count = given->strands.count;
    if (params->root_uvs.items && count && params->root_uvs.count != count)
        return kr_fail_in(l->error, ("objects.%s.root_uvs", source->entry->name),
                          "%zu UVs for %zu strands", params->root_uvs.count, count);
    if (params->root_uvs.items)
        given->strands.root_uvs = params->root_uvs.items;
    measure_strands(l, source, given);
    return params->scalp ? kr_take_root_uvs_from_scalp(l, source) : KR_OK;
}

/* Reads, subdivides and triangulates a mesh. Its polygons belong to `scratch`. */
static kr_status make_triangles(const kr_loader *l, kr_object *source, kr_arena *scratch) {
    const kr_object_params *params = source->params;
    kr_geometry_file file;
    kr_polygon_mesh refined;
    const kr_polygon_mesh *polygons = params->polygons ? params->polygons : &file.polygons;
    if (!params->polygons)
        KR_TRY(read_file(l, source, KR_WANT_MESH, scratch, &file));
    if (params->subdivision.levels > 0 && polygons->face_count) {
        kr_status status =
            kr_subdivide(polygons, &params->subdivision, scratch, &refined, l->error);
        if (status == KR_ERROR_INPUT)
            kr_error_set_place(l->error, "objects.%s.subdivision", source->entry->name);
        KR_TRY(status);
        polygons = &refined;
    }
    return kr_polygon_mesh_triangulate(polygons, &source->given.memory->arena, &source->given.mesh,
                                       l->error);
}

static kr_status displace(const kr_loader *l, kr_object *source) {
    const kr_input *height = &source->params->displacement;
    kr_mesh *mesh = &source->given.mesh;
    if ((!height->map && height->value[0] == 0) || !mesh->triangle_count)
        return KR_OK;
    if (kr_input_attributes(height) & KR_ATTRIBUTE_UV && !mesh->uv_indices)
        return kr_fail_in(l->error, ("objects.%s.displacement", source->entry->name),
                          "a texture needs UVs, and the mesh has none");
    if (height->map)
        KR_TRY(kr_loader_bind(l, height->map));
    KR_TRY(kr_mesh_displace(mesh, height, &source->given.memory->arena, l->error));
    return kr_cache_check(l->context.cache, l->error); /* a UDIM tile may have been damaged */
}

static kr_status load_polygons(const kr_loader *l, kr_object *source) {
    const kr_normals normals = source->params->normals;
    kr_mesh *mesh = &source->given.mesh;
    kr_arena scratch = {0};
    kr_status status = make_triangles(l, source, &scratch);
    kr_arena_free(&scratch);
    KR_TRY(status);
    if (normals != KR_NORMALS_FILE)
        mesh->normal_indices = NULL;
    if (normals == KR_NORMALS_SMOOTH)
        KR_TRY(kr_mesh_smooth(mesh, NULL, &source->given.memory->arena, l->error));
    return displace(l, source);
}

static kr_status load_mesh(const kr_loader *l, kr_object *source) {
    kr_source_geometry *given = &source->given;
    KR_TRY(source->entry->kind == KR_OBJECT_MESH
               ? load_polygons(l, source)
               : kr_mesh_quad(&given->mesh, source->params->size, &given->memory->arena, l->error));
    kr_box bounds = kr_mesh_bounds(&given->mesh);
    given->bounds = kr_box_transform(&bounds, &given->transform);
    return KR_OK;
}

static kr_status load_given(kr_loader *l, kr_object *source) {
    switch (source->entry->kind) {
    case KR_OBJECT_STRANDS:
        return load_strands(l, source);
    case KR_OBJECT_MESH:
    case KR_OBJECT_QUAD:
        return load_mesh(l, source);
    case KR_OBJECT_SPHERE: {
        kr_quadric sphere = kr_quadric_make(KR_QUADRIC_SPHERE, kr_sphere_transform(source->params));
        source->given.bounds = kr_quadric_bounds(&sphere);
        return KR_OK;
    }
    default: /* a groom is given nothing */
        return KR_OK;
    }
}

/* Gives empty geometry its memory and the object's transform. */
static kr_status start_geometry(const kr_object *source, kr_source_geometry *geometry,
                                kr_error *error) {
    *geometry = (kr_source_geometry){.memory = kr_shared_arena_create(),
                                     .transform = source->params->transform};
    return geometry->memory ? KR_OK : kr_fail_memory(error);
}

kr_status kr_load_given_geometry(kr_loader *l, kr_object *source) {
    if (source->given.memory)
        return KR_OK;
    KR_TRY(start_geometry(source, &source->given, l->error));
    return kr_memory_for(load_given(l, source), l->error, "the object \"%s\"", source->entry->name);
}

kr_status kr_load_drawn_geometry(kr_loader *l, kr_object *source, kr_source_geometry **geometry) {
    *geometry = kr_object_is_grown(source) ? &source->grown : &source->given;
    if ((*geometry)->memory)
        return KR_OK;
    KR_TRY(kr_load_given_geometry(l, source));
    if (!kr_object_is_grown(source))
        return KR_OK;
    const char *name = source->entry->name;
    KR_TRY(start_geometry(source, &source->grown, l->error));
    kr_status status = kr_error_in_entry(kr_grow_hair(l, source), "objects", name, l->error);
    KR_TRY(kr_memory_for(status, l->error, "the hair of the object \"%s\"", name));
    KR_TRY(kr_cache_check(l->context.cache, l->error)); /* a UDIM tile may have been damaged */
    measure_strands(l, source, &source->grown);
    source->grown.is_incomplete = source->given.is_incomplete;
    return KR_OK;
}

void kr_unload_geometry(kr_object *source) {
    kr_shared_arena_release(source->given.memory);
    kr_shared_arena_release(source->grown.memory);
    source->given = source->grown = (kr_source_geometry){0};
}
