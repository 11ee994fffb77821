/* Validating a caller's arrays and copying them into a polygon mesh. */
#include "geometry/arrays.h"

#include <string.h>

/* What every step of one call needs. */
typedef struct mesh_import {
    const kr_mesh_source *source;
    const char *name;
    kr_arena *arena;
    kr_error *error;
} mesh_import;

/* Checks the arrays' lengths, before any of their elements is read. */
static kr_status check_lengths(const mesh_import *m) {
    const kr_mesh_source *s = m->source;
    if (!s->positions || !s->position_count)
        return kr_fail(m->error, m->name, "positions: the array is missing or empty");
    if (!s->indices || !s->index_count)
        return kr_fail(m->error, m->name, "indices: the array is missing or empty");
    if (s->position_count > KR_MAX_MESH_CORNERS || s->index_count > KR_MAX_MESH_CORNERS)
        return kr_fail(m->error, m->name, "%zu positions and %zu indices: the limit is %d of each",
                       s->position_count, s->index_count, KR_MAX_MESH_CORNERS);
    if (!s->face_sizes && s->index_count % 3 != 0)
        return kr_fail(m->error, m->name,
                       "indices: without face_sizes every face is a triangle, but %zu is not a "
                       "multiple of 3",
                       s->index_count);
    if (s->material_count && !s->material_names)
        return kr_fail(m->error, m->name, "material_names: the array is missing");
    return KR_OK;
}

static kr_status check_face_sizes(const mesh_import *m) {
    const kr_mesh_source *s = m->source;
    size_t corners = 0;
    for (size_t face = 0; face < s->face_count; face++) {
        if (s->face_sizes[face] < 3 || s->face_sizes[face] > KR_MAX_POLYGON_CORNERS)
            return kr_fail(m->error, m->name,
                           "face_sizes[%zu] is %u, but a face must have 3 to %d corners", face,
                           s->face_sizes[face], KR_MAX_POLYGON_CORNERS);
        corners += s->face_sizes[face];
    }
    if (corners != s->index_count)
        return kr_fail(m->error, m->name, "face_sizes add up to %zu, but there are %zu indices",
                       corners, s->index_count);
    return KR_OK;
}

/* Refuses an index of `limit` or more. `targets` says what the indices refer to. */
static kr_status check_indices(const mesh_import *m, const char *array, const uint32_t *indices,
                               size_t count, size_t limit, const char *targets) {
    for (size_t i = 0; i < count; i++)
        if (indices[i] >= limit)
            return kr_fail(m->error, m->name, "%s[%zu] is %u, but there are only %zu %s", array, i,
                           indices[i], limit, targets);
    return KR_OK;
}

/* Copies `count` elements of `size` bytes. An absent array stays NULL. */
static kr_status copy_array(const mesh_import *m, const void *items, size_t count, size_t size,
                            const void **copy) {
    *copy = NULL;
    if (!items)
        return KR_OK;
    void *memory = kr_arena_alloc(m->arena, count, size);
    if (!memory)
        return kr_fail_memory(m->error);
    *copy = memcpy(memory, items, count * size);
    return KR_OK;
}

/* Copies `count` elements of `width` floats each, which must be finite and of a usable size. */
static kr_status copy_floats(const mesh_import *m, const char *array, const float *values,
                             size_t count, size_t width, const void **copy) {
    for (size_t i = 0; i < count * width; i++)
        if (!(fabsf(values[i]) <= KR_MAX_COORDINATE))
            return kr_fail(m->error, m->name,
                           "%s[%zu] holds %g, but values must be finite and within %g of zero",
                           array, i / width, values[i], KR_MAX_COORDINATE);
    return copy_array(m, values, count, width * sizeof(float), copy);
}

static kr_status copy_indices(const mesh_import *m, const uint32_t *indices, size_t count,
                              const uint32_t **copy) {
    const void *memory = NULL;
    KR_TRY(copy_array(m, indices, count, sizeof *indices, &memory));
    *copy = memory;
    return KR_OK;
}

/* Gives the number of an attribute's values, and each corner's index among them. */
static kr_status index_attribute(const mesh_import *m, const kr_polygon_mesh *polygons,
                                 kr_attribute_rate rate, size_t *count, const uint32_t **indices) {
    if (rate == KR_RATE_VERTEX) {
        *count = polygons->position_count;
        *indices = polygons->position_indices;
        return KR_OK;
    }
    uint32_t *identity = NULL;
    KR_TRY(KR_ALLOC(m->arena, identity, polygons->corner_count, m->error));
    for (uint32_t i = 0; i < polygons->corner_count; i++)
        identity[i] = i;
    *count = polygons->corner_count;
    *indices = identity;
    return KR_OK;
}

/* Copies the positions, normals, UVs and colours. The faces must have been copied already. */
static kr_status copy_attributes(const mesh_import *m, kr_polygon_mesh *p) {
    const kr_mesh_source *s = m->source;
    const void *positions = NULL, *normals = NULL, *uvs = NULL, *colors = NULL;
    KR_TRY(copy_floats(m, "positions", s->positions, s->position_count, 3, &positions));
    if (s->normals) {
        KR_TRY(index_attribute(m, p, s->normal_rate, &p->normal_count, &p->normal_indices));
        KR_TRY(copy_floats(m, "normals", s->normals, p->normal_count, 3, &normals));
    }
    if (s->uvs) {
        KR_TRY(index_attribute(m, p, s->uv_rate, &p->uv_count, &p->uv_indices));
        KR_TRY(copy_floats(m, "uvs", s->uvs, p->uv_count, 2, &uvs));
    }
    if (s->colors) {
        KR_TRY(index_attribute(m, p, s->color_rate, &p->color_count, &p->color_indices));
        KR_TRY(copy_floats(m, "colors", s->colors, p->color_count, 3, &colors));
    }
    p->colors = colors;
    p->positions = positions;
    p->normals = normals;
    p->uvs = uvs;
    return KR_OK;
}

static kr_status copy_extras(const mesh_import *m, kr_polygon_mesh *p) {
    const kr_mesh_source *s = m->source;
    const void *values = NULL;
    for (int i = 0; i < KR_EXTRA_UV_SETS && s->extra_uvs[i]; i++) {
        kr_uv_set *set = &p->extra_uv_sets[i];
        KR_TRY(index_attribute(m, p, s->extra_uv_rates[i], &set->count, &set->indices));
        KR_TRY(copy_floats(m, "extra_uvs", s->extra_uvs[i], set->count, 2, &values));
        set->uvs = values;
    }
    if (s->tangents) {
        KR_TRY(copy_floats(m, "tangents", s->tangents, s->position_count, 6, &values));
        p->tangents = values;
    }
    return copy_indices(m, s->holes, p->face_count, &p->holes);
}

static kr_status copy_creases(const mesh_import *m, kr_polygon_mesh *p) {
    const kr_mesh_source *s = m->source;
    kr_crease *creases = NULL;
    if (!s->crease_count)
        return KR_OK;
    if (!s->crease_ends || !s->crease_sharpnesses || s->crease_count > KR_MAX_MESH_CORNERS)
        return kr_fail(m->error, m->name, "creases: an array is missing, or is too long");
    KR_TRY(check_indices(m, "creases", s->crease_ends, 2 * s->crease_count, s->position_count,
                         "positions"));
    KR_TRY(KR_ALLOC(m->arena, creases, s->crease_count, m->error));
    for (size_t i = 0; i < s->crease_count; i++) {
        creases[i] = (kr_crease){{s->crease_ends[2 * i], s->crease_ends[2 * i + 1]},
                                 s->crease_sharpnesses[i]};
        if (!(creases[i].sharpness >= 0))
            return kr_fail(m->error, m->name,
                           "crease %zu has the sharpness %g, which must be 0 or more", i,
                           creases[i].sharpness);
    }
    p->creases = creases;
    p->crease_count = s->crease_count;
    return KR_OK;
}

/* Makes a slot for each material name, and copies each face's slot. */
static kr_status copy_materials(const mesh_import *m, kr_polygon_mesh *p) {
    const kr_mesh_source *s = m->source;
    uint32_t slot = 0;
    for (size_t i = 0; i < s->material_count; i++) {
        if (!s->material_names[i])
            return kr_fail(m->error, m->name, "material_names[%zu] is NULL", i);
        KR_TRY(kr_material_slots_intern(&p->material_slots, s->material_names[i], m->arena, &slot,
                                        m->error));
        if (slot != i)
            return kr_fail(m->error, m->name,
                           "material_names[%zu] repeats material_names[%u], \"%s\"", i, slot,
                           s->material_names[i]);
    }
    if (s->material_indices)
        KR_TRY(check_indices(m, "material_indices", s->material_indices, p->face_count,
                             s->material_count, "material names"));
    if (!s->material_count)
        KR_TRY(kr_material_slots_intern(&p->material_slots, "", m->arena, &slot, m->error));
    return copy_indices(m, s->material_indices, p->face_count, &p->face_slots);
}

kr_status kr_polygon_mesh_from_arrays(const kr_mesh_source *source, const char *name,
                                      kr_arena *arena, kr_polygon_mesh *polygons, kr_error *error) {
    const mesh_import m = {source, name, arena, error};
    KR_TRY(check_lengths(&m));
    if (source->face_sizes)
        KR_TRY(check_face_sizes(&m));
    KR_TRY(check_indices(&m, "indices", source->indices, source->index_count,
                         source->position_count, "positions"));
    *polygons = (kr_polygon_mesh){.position_count = source->position_count,
                                  .corner_count = source->index_count,
                                  .face_count = source->face_sizes ? source->face_count
                                                                   : source->index_count / 3};
    KR_TRY(copy_indices(&m, source->face_sizes, polygons->face_count, &polygons->face_sizes));
    KR_TRY(copy_indices(&m, source->indices, source->index_count, &polygons->position_indices));
    KR_TRY(copy_attributes(&m, polygons));
    KR_TRY(copy_extras(&m, polygons));
    KR_TRY(copy_creases(&m, polygons));
    return copy_materials(&m, polygons);
}
