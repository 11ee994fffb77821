/* The libFuzzer targets. KERATIN_FUZZ names an extension, and so a parser; run.sh runs them all.
 * Each input is written to a file in the current folder, and read as a user's file would be. */
#include "geometry/formats/geometry_file.h"
#include "geometry/formats/ply.h"
#include "geometry/segments.h"
#include "geometry/subdivision/subdivision.h"
#include "image/tone_map.h"
#include "import/json/import_key.h"
#include "import/json/scene_json.h"
#include "import/mtl/material.h"
#include "import/usd/usd.h"
#include "world/world.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Larger jobs are valid, but would leave no time for fuzzing. */
enum { MAX_POINTS = 2000 };

int LLVMFuzzerTestOneInput(const char *data, size_t size);

static kr_status read_geometry(const char *path, kr_arena *arena, kr_error *error) {
    kr_geometry_request request = {path, KR_WANT_STRANDS | KR_WANT_MESH | KR_WANT_CAMERA,
                                   KR_WHOLE_FILE, .arena = arena, .error = error};
    if (kr_path_has_extension(path, ".abc"))
        request.selection.frame = 4;
    kr_transform *transforms = NULL;
    size_t count = 0;
    if (kr_path_has_extension(path, ".ply"))
        kr_ply_read_transforms(path, arena, &transforms, &count, error);
    kr_geometry_file contents;
    KR_TRY(kr_geometry_file_read(&request, &contents));
    const kr_polygon_mesh cage = contents.polygons;
    if (cage.face_count && cage.corner_count < MAX_POINTS)
        KR_TRY(
            kr_subdivide(&cage, &(kr_subdivision){.levels = 1}, arena, &contents.polygons, error));
    kr_mesh mesh;
    KR_TRY(kr_polygon_mesh_triangulate(&contents.polygons, arena, &mesh, error));
    for (size_t i = 0; i < mesh.triangle_count; i++)
        kr_mesh_point_at(&mesh, i, (kr_uv){0.3F, 0.3F});
    kr_strand_statistics statistics = kr_strands_statistics(&contents.strands);
    if (contents.strands.point_count > MAX_POINTS)
        return KR_OK;
    double width = kr_box_radius(&statistics.bounds) / 100;
    const kr_tessellation settings = {.transform = KR_IDENTITY,
                                      .basis = contents.strands.basis,
                                      .width = {width, width},
                                      .tolerance = 1};
    kr_strands flat;
    return kr_strands_to_polylines(&contents.strands, &settings, arena, &flat, error);
}

static kr_status read_materials(const char *path, kr_arena *arena, kr_error *error) {
    const kr_material_slots slots = {.mtl_libraries = {&path, 1, 1}};
    kr_mtl_library library = {0};
    KR_TRY(kr_mtl_read("input.obj", &slots, NULL, arena, &library, error));
    kr_texture_cache textures = {.arena = arena};
    KR_TRY(kr_cache_create(arena, &textures.cache, error));
    kr_material material;
    for (size_t i = 0; i < library.materials.count; i++)
        KR_TRY(kr_mtl_create_material(&library.materials.items[i], "input.obj", NULL, &textures,
                                      &material, error));
    return KR_OK;
}

static kr_status read_tone_map(const char *path, kr_arena *arena, kr_error *error) {
    const kr_tone_map *map = NULL;
    KR_TRY(kr_tone_map_open(path, "", arena, &map, error));
    kr_tone_map_apply(map, kr_vec(-1, 0.3F, 100));
    return KR_OK;
}

static bool is_small(const kr_description *description) {
    for (size_t i = 0; i < description->objects.count; i++) {
        const kr_object_params *keys = description->objects.items[i].values;
        if (keys->groom.strands * llabs(keys->groom.points) > MAX_POINTS ||
            keys->subdivision.levels > 2 ||
            (keys->groom.strands > 0 && keys->groom.clumps > MAX_POINTS))
            return false;
    }
    return description->render.integrator != KR_INTEGRATOR_DUAL_SCATTERING;
}

static kr_status read_scene(const char *path, kr_arena *arena, kr_error *error) {
    static const char materialx[] =
        "{\"materials\": {\"m\": {\"type\": \"openpbr\", \"file\": \"input.mtlx\"}}}";
    const kr_options options = {.threads = 1};
    kr_document document;
    kr_world_context context = {.arena = arena, .options = &options};
    kr_description description;
    kr_world world = {0};
    const char *gltf = kr_arena_format(arena, "{\"import\": \"%s\", \"frame\": 3}", path);
    kr_status status = kr_path_has_extension(path, ".mtlx")
                           ? kr_document_parse(&document, "input.json", materialx, error)
                       : kr_is_imported_format(path)
                           ? kr_document_parse(&document, "input.json", gltf, error)
                           : kr_document_load(&document, path, error);
    if (status == KR_OK)
        status = kr_json_import_scene(&document, (kr_json_import){arena, &options, NULL},
                                      &description, error);
    if (status == KR_OK)
        status = kr_cache_create(arena, &context.cache, error);
    if (status == KR_OK && is_small(&description))
        status = kr_world_update(&world, &description, &context, error);
    kr_document_free(&document);
    return status;
}

/* The reply of the USD importer. A damaged one is the importer's fault, and not the input's. */
static kr_status read_usd_reply(const char *path, kr_arena *arena, kr_error *error) {
    kr_bytes reply;
    KR_TRY(kr_file_read(path, SIZE_MAX - 1, arena, &reply, error));
    kr_imported_scene scene = {arena, error, kr_builder_start(), .files.arena = arena};
    kr_usd_read_reply(path, reply, &scene);
    cJSON_Delete(scene.json.root);
    return KR_OK;
}

/* Whether an input that can name files might name one outside the current folder, or a plugin. */
static bool may_stray(const char *data, size_t size) {
    static const char *const signs[] = {"..", "\"/", "'/", " /", "\t/", "\\", "&#", "plugin"};
    for (size_t i = 0; i < KR_COUNT(signs); i++)
        if (memmem(data, size, signs[i], strlen(signs[i])))
            return true;
    return false;
}

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
    char path[32];
    snprintf(path, sizeof path, "input.%s", getenv("KERATIN_FUZZ"));
    if (!kr_is_geometry_file(path) && !kr_path_has_extension(path, ".reply") &&
        may_stray(data, size))
        return 0;
    remove(path); /* truncating it would wait for the disk */
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        abort();
    kr_arena arena = {0};
    kr_error error = {0};
    kr_status status = kr_is_geometry_file(path)      ? read_geometry(path, &arena, &error)
                       : kr_tone_map_names_file(path) ? read_tone_map(path, &arena, &error)
                       : kr_path_has_extension(path, ".reply")
                           ? read_usd_reply(path, &arena, &error)
                       : kr_path_has_extension(path, ".mtl") ? read_materials(path, &arena, &error)
                                                             : read_scene(path, &arena, &error);
    kr_arena_free(&arena);
    if (status != KR_OK && (status != KR_ERROR_INPUT || !error.cause[0]))
        abort();
    return 0;
}
