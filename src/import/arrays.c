#include "import/arrays.h"

#include "base/hash.h"
#include "image/input.h"
#include "image/udim_files.h"
#include "scene/object.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const kr_type kr_type_strand_arrays = {.name = "strands", .read = kr_read_attachment};
const kr_type kr_type_mesh_arrays = {.name = "a mesh", .read = kr_read_attachment};
const kr_type kr_type_transform_arrays = {.name = "transforms", .read = kr_read_attachment};

/* Starts an attachment, and gives its zeroed data of `size` bytes. */
static kr_status start_attachment(const kr_type *type, size_t size, kr_attachment *attachment,
                                  void **data, kr_error *error) {
    *attachment = (kr_attachment){.type = type, .memory = kr_shared_arena_create()};
    *data = attachment->memory ? kr_arena_alloc(&attachment->memory->arena, 1, size) : NULL;
    attachment->data = *data;
    return *data ? KR_OK : kr_fail_memory(error);
}

static void set_id(kr_attachment *attachment, uint64_t hash) {
    snprintf(attachment->id, sizeof attachment->id, "%016" PRIx64, hash);
}

/* Continues a hash with an array of `count` items, which may be absent. */
#define HASH_ARRAY(seed, items, count)                                                             \
    kr_hash_bytes(seed, items, (items) ? (count) * sizeof *(items) : 0)

static uint64_t hash_strands(const kr_strands *strands) {
    const int flags[] = {strands->has_widths, (int)strands->basis};
    uint64_t hash = KR_HASH_VALUE(KR_HASH_VALUE(0, flags), strands->origin);
    hash = HASH_ARRAY(hash, strands->first, strands->count + 1);
    hash = HASH_ARRAY(hash, strands->points, strands->point_count);
    hash = HASH_ARRAY(hash, strands->root_uvs, strands->count);
    return HASH_ARRAY(hash, strands->colors, strands->point_count);
}

static uint64_t hash_polygons(const kr_polygon_mesh *mesh) {
    uint64_t hash = HASH_ARRAY(0, mesh->positions, mesh->position_count);
    hash = HASH_ARRAY(hash, mesh->normals, mesh->normal_count);
    hash = HASH_ARRAY(hash, mesh->uvs, mesh->uv_count);
    hash = HASH_ARRAY(hash, mesh->position_indices, mesh->corner_count);
    hash = HASH_ARRAY(hash, mesh->normal_indices, mesh->corner_count);
    hash = HASH_ARRAY(hash, mesh->uv_indices, mesh->corner_count);
    hash = HASH_ARRAY(hash, mesh->colors, mesh->color_count);
    hash = HASH_ARRAY(hash, mesh->color_indices, mesh->corner_count);
    hash = HASH_ARRAY(hash, mesh->face_sizes, mesh->face_count);
    hash = HASH_ARRAY(hash, mesh->face_slots, mesh->face_count);
    for (const kr_uv_set *set = mesh->extra_uv_sets;
         set != mesh->extra_uv_sets + KR_EXTRA_UV_SETS && set->indices; set++)
        hash = HASH_ARRAY(HASH_ARRAY(hash, set->uvs, set->count), set->indices, mesh->corner_count);
    hash = HASH_ARRAY(hash, mesh->tangents, mesh->position_count);
    hash = HASH_ARRAY(hash, mesh->holes, mesh->face_count);
    hash = HASH_ARRAY(hash, mesh->creases, mesh->crease_count);
    for (size_t i = 0; i < mesh->material_slots.names.count; i++)
        hash = kr_hash_text(hash, mesh->material_slots.names.items[i]);
    return hash;
}

kr_status kr_import_strands_source(const kr_strands_source *source, kr_attachment *attachment,
                                   kr_error *error) {
    void *strands = NULL;
    KR_TRY(
        start_attachment(&kr_type_strand_arrays, sizeof(kr_strands), attachment, &strands, error));
    KR_TRY(kr_strands_from_arrays(source, NULL, &attachment->memory->arena, strands, error));
    set_id(attachment, hash_strands(strands));
    return KR_OK;
}

kr_status kr_import_mesh_source(const kr_mesh_source *source, kr_attachment *attachment,
                                kr_error *error) {
    void *mesh = NULL;
    KR_TRY(
        start_attachment(&kr_type_mesh_arrays, sizeof(kr_polygon_mesh), attachment, &mesh, error));
    KR_TRY(kr_polygon_mesh_from_arrays(source, NULL, &attachment->memory->arena, mesh, error));
    set_id(attachment, hash_polygons(mesh));
    return KR_OK;
}

kr_status kr_import_strand_arrays(const kr_strand_arrays *arrays, kr_attachment *attachment,
                                  kr_error *error) {
    static const kr_basis BASES[] = {[KR_CURVE_LINEAR] = KR_BASIS_LINEAR,
                                     [KR_CURVE_CATMULL_ROM] = KR_BASIS_CATMULL_ROM,
                                     [KR_CURVE_BSPLINE] = KR_BASIS_BSPLINE,
                                     [KR_CURVE_BEZIER] = KR_BASIS_BEZIER};
    *attachment = (kr_attachment){0};
    if ((size_t)arrays->basis >= KR_COUNT(BASES))
        return kr_fail(error, NULL, "basis is %d, which is not a kr_curve_basis",
                       (int)arrays->basis);
    const kr_strands_source source = {.points = arrays->points,
                                      .double_points = arrays->double_points,
                                      .point_count = arrays->point_count,
                                      .strand_count = arrays->strand_count,
                                      .counts = arrays->counts,
                                      .widths = arrays->widths,
                                      .colors = arrays->colors,
                                      .root_uvs = arrays->root_uvs,
                                      .basis = BASES[arrays->basis]};
    return kr_import_strands_source(&source, attachment, error);
}

kr_status kr_import_mesh_arrays(const kr_mesh_arrays *arrays, kr_attachment *attachment,
                                kr_error *error) {
    const kr_mesh_source source = {
        .positions = arrays->positions,
        .position_count = arrays->vertex_count,
        .indices = arrays->indices,
        .index_count = arrays->corner_count,
        .face_sizes = arrays->face_sizes,
        .face_count = arrays->face_count,
        .normals = arrays->normals,
        .normal_rate = arrays->normals_per_corner ? KR_RATE_CORNER : KR_RATE_VERTEX,
        .uvs = arrays->uvs,
        .uv_rate = arrays->uvs_per_corner ? KR_RATE_CORNER : KR_RATE_VERTEX,
        .colors = arrays->colors,
        .color_rate = arrays->colors_per_corner ? KR_RATE_CORNER : KR_RATE_VERTEX,
        .material_indices = arrays->material_indices,
        .material_names = arrays->material_names,
        .material_count = arrays->material_count,
        .crease_count = arrays->crease_count,
        .crease_ends = arrays->crease_vertices,
        .crease_sharpnesses = arrays->crease_sharpnesses};
    return kr_import_mesh_source(&source, attachment, error);
}

static bool is_opaque(const kr_picture *picture) {
    for (size_t i = 0; i < kr_window_area(&picture->window); i++)
        if (picture->pixels[i * (size_t)picture->channel_count + 3] != 1)
            return false;
    return true;
}

kr_status kr_import_pixel_array(const kr_picture *picture, kr_attachment *attachment,
                                kr_error *error) {
    void *data = NULL;
    KR_TRY(
        start_attachment(&kr_type_memory_image, sizeof(kr_memory_image), attachment, &data, error));
    const int width = picture->window.width, height = picture->window.height;
    const size_t area = kr_window_area(&picture->window), channels = is_opaque(picture) ? 3 : 4;
    float *pixels = NULL;
    KR_TRY(KR_ALLOC(&attachment->memory->arena, pixels, area * channels, error));
    for (size_t i = 0; i < area; i++)
        for (size_t c = 0; c < channels; c++) {
            pixels[i * channels + c] = picture->pixels[i * (size_t)picture->channel_count + c];
            if (!isfinite(pixels[i * channels + c]))
                return kr_fail(error, NULL, "pixel (%zu, %zu) is infinite or not a number",
                               i % (size_t)width, i / (size_t)width);
        }
    kr_memory_image *array = data;
    *array = (kr_memory_image){.window = {0, 0, width, height, width, height},
                               .channels = (int)channels,
                               .pixels = pixels};
    array->version = HASH_ARRAY(KR_HASH_VALUE(0, array->window), pixels, area * channels);
    set_id(attachment, array->version);
    return KR_OK;
}

kr_status kr_import_transforms(const kr_transform *transforms, size_t count,
                               kr_attachment *attachment, kr_error *error) {
    void *list = NULL;
    kr_transform *copies = NULL;
    KR_TRY(start_attachment(&kr_type_transform_arrays, sizeof(kr_transform_list), attachment, &list,
                            error));
    KR_TRY(KR_ALLOC(&attachment->memory->arena, copies, count, error));
    for (size_t i = 0; i < count; i++) {
        if (!kr_transform_is_usable(&transforms[i]))
            return kr_fail(error, NULL, "transform %zu is flat, too large or not a number", i);
        copies[i] = transforms[i];
    }
    *(kr_transform_list *)list = (kr_transform_list){copies, count};
    set_id(attachment, kr_hash_bytes(0, copies, count * sizeof *copies));
    return KR_OK;
}

static kr_status copy_image_file(const kr_memory_image *given, kr_shared_arena *memory,
                                 kr_memory_image *copy, kr_error *error) {
    *copy = (kr_memory_image){
        kr_hash_bytes((uint64_t)given->udim, given->file.data, given->file.size), memory,
        .file.size = given->file.size, .name = kr_arena_format(&memory->arena, "%s", given->name),
        .udim = given->udim};
    KR_TRY(KR_ALLOC(&memory->arena, copy->file.data, given->file.size, error));
    if (given->file.size)
        memcpy(copy->file.data, given->file.data, given->file.size);
    return copy->name ? KR_OK : kr_fail_memory(error);
}

kr_status kr_import_image_files(const kr_memory_image *files, size_t count,
                                kr_attachment *attachment, kr_error *error) {
    void *data = NULL;
    kr_memory_image *copies = NULL;
    KR_TRY(
        start_attachment(&kr_type_memory_image, sizeof(kr_memory_image), attachment, &data, error));
    KR_TRY(KR_ALLOC(&attachment->memory->arena, copies, count, error));
    const bool is_set = count != 1 || files->udim;
    kr_memory_image *image = data;
    *image = (kr_memory_image){.memory = attachment->memory, .tiles = copies, .tile_count = count};
    for (size_t i = 0; i < count; i++) {
        if (is_set && (files[i].udim < KR_FIRST_UDIM || files[i].udim > KR_LAST_UDIM))
            return kr_fail(error, files[i].name, "%d is not the number of a UDIM tile",
                           files[i].udim);
        KR_TRY(copy_image_file(&files[i], attachment->memory, &copies[i], error));
        image->version = KR_HASH_VALUE(image->version, copies[i].version);
    }
    if (!is_set)
        *image = copies[0];
    set_id(attachment, image->version);
    return count ? KR_OK : kr_fail(error, NULL, "a UDIM set has no tile");
}
