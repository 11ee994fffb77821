/* Describing what a file holds, for `keratin info`. The facts are gathered in a JSON tree, which is
 * either returned as JSON or printed as lines for people. */
#include "api/handles.h"
#include "base/file_format.h"
#include "geometry/formats/geometry_file.h"
#include "image/oiio.h"
#include "import/json/import_key.h"
#include "import/json/scene_json.h"
#include "lab/probe.h"
#include "render/prepared_scene.h"

#include <stdlib.h>
#include <string.h>

/* The "version" of the JSON. */
enum { INFO_FORMAT_VERSION = 1 };

/* Real hair is 0.02 to 0.2 mm wide, and a sparse groom makes up for its gaps with a few times more.
 * Widths ten times outside that range, or over a quarter of the strands' length, get a warning. */
#define MIN_PLAUSIBLE_MILLIMETERS 0.002
#define MAX_PLAUSIBLE_MILLIMETERS 2.0
#define MAX_PLAUSIBLE_WIDTH_PER_LENGTH 0.25

/* The state of describing one file or scene. */
typedef struct info_builder {
    const char *path;
    kr_options options;
    kr_arena arena;
    kr_builder json;
    kr_error *error;
} info_builder;

static void put_count(info_builder *q, const char *key, size_t count) {
    kr_put_number(&q->json, q->json.root, key, (double)count);
}

/* Adds an item to the top level of the description, and returns it. */
static cJSON *put(info_builder *q, const char *key, cJSON *item) {
    return kr_put(&q->json, q->json.root, key, item);
}

static void put_bounds(info_builder *q, const char *key, kr_box box) {
    if (kr_box_is_empty(&box)) {
        put(q, key, cJSON_CreateNull());
        return;
    }
    const double low[] = {box.low.x, box.low.y, box.low.z};
    const double high[] = {box.high.x, box.high.y, box.high.z};
    cJSON *bounds = put(q, key, cJSON_CreateArray());
    kr_put(&q->json, bounds, NULL, cJSON_CreateDoubleArray(low, 3));
    kr_put(&q->json, bounds, NULL, cJSON_CreateDoubleArray(high, 3));
}

/* Warns if the widths are implausible for hair, which usually means that their unit is wrong. */
static void warn_of_widths(const info_builder *q, const kr_strand_statistics *statistics) {
    double millimeters = 1000 * statistics->width * statistics->unit.meters;
    if (statistics->length > 0 &&
        (millimeters < MIN_PLAUSIBLE_MILLIMETERS || millimeters > MAX_PLAUSIBLE_MILLIMETERS ||
         statistics->width > statistics->length * MAX_PLAUSIBLE_WIDTH_PER_LENGTH))
        kr_warn(&q->options,
                "%s: the widths are implausible for hair: %.3g on strands %.3g long, or %.3g mm if "
                "the unit is %s; a scene's \"width\" overrides them",
                q->path, statistics->width, statistics->length, millimeters, statistics->unit.name);
}

static void put_strands(info_builder *q, const kr_strands *strands, const char *bounds_key) {
    kr_strand_statistics statistics = kr_strands_statistics(strands);
    put_count(q, "strands", strands->count);
    put_count(q, "points", strands->point_count);
    put_count(q, "degenerate", statistics.degenerate);
    put_bounds(q, bounds_key, statistics.bounds);
    kr_put_float(&q->json, q->json.root, "mean_length", (float)statistics.length);
    bool has_widths = strands->has_widths && strands->point_count;
    put(q, "widths",
        has_widths ? cJSON_CreateFloatArray(statistics.widths, 2) : cJSON_CreateNull());
    put(q, "likely_units", cJSON_CreateString(statistics.unit.name));
    put(q, "has_root_uvs", cJSON_CreateBool(strands->root_uvs != NULL));
    put(q, "has_colors", cJSON_CreateBool(strands->has_colors));
    if (has_widths)
        warn_of_widths(q, &statistics);
}

static void put_mesh(info_builder *q, const kr_polygon_mesh *polygons, const char *bounds_key) {
    kr_box bounds = KR_EMPTY_BOX;
    for (size_t i = 0; i < polygons->corner_count; i++)
        kr_box_add(&bounds,
                   kr_widen(kr_unpack(polygons->positions[polygons->position_indices[i]])));
    put_count(q, "triangles", kr_polygon_mesh_triangle_count(polygons));
    put_count(q, "vertices", polygons->position_count);
    put_bounds(q, bounds_key, bounds);
    put(q, "has_normals", cJSON_CreateBool(polygons->normal_indices || polygons->smoothing_groups));
    put(q, "has_uvs", cJSON_CreateBool(polygons->uv_indices != NULL));
    cJSON *names = put(q, "materials", cJSON_CreateArray());
    const kr_material_slots *slots = &polygons->material_slots;
    for (size_t i = 0; i < slots->names.count; i++)
        if (slots->names.items[i][0])
            kr_put_string(&q->json, names, NULL, slots->names.items[i]);
}

/* Adds what only an Alembic file has: its objects, what was left out, and its frames. */
static void put_alembic(info_builder *q, const kr_geometry_file *contents) {
    put_count(q, "guides", contents->guide_count);
    cJSON *paths = put(q, "objects", cJSON_CreateArray());
    for (size_t i = 0; i < contents->objects.count; i++)
        kr_put_string(&q->json, paths, NULL, contents->objects.items[i]);
    cJSON *reasons = put(q, "left_out", cJSON_CreateObject());
    for (size_t i = 0; i < contents->left_out.count; i++)
        kr_put_string(&q->json, reasons, contents->left_out.items[i].path,
                      kr_omission_name(contents->left_out.items[i].reason));
    if (isnan(contents->frames[0]))
        return;
    kr_put_floats(&q->json, q->json.root, "frames",
                  (float[]){(float)contents->frames[0], (float)contents->frames[1]}, 2);
    kr_put_float(&q->json, q->json.root, "fps", (float)contents->fps);
}

/* Describes a groom or a mesh. If a file has both strands and faces, an OBJ file counts as a mesh
 * and an Alembic file as a groom. */
static kr_status describe_geometry(info_builder *q) {
    const kr_geometry_request request = {
        q->path,  KR_WANT_STRANDS | KR_WANT_MESH, KR_WHOLE_FILE, true, &q->options, &q->arena,
        q->error, .may_be_absent = true};
    kr_geometry_file contents;
    KR_TRY(kr_geometry_file_read(&request, &contents));
    bool is_archive = contents.objects.count || contents.absent;
    bool has_faces = contents.polygons.face_count || contents.absent & KR_WANT_MESH;
    bool has_curves = contents.strands.count || contents.absent & KR_WANT_STRANDS;
    bool is_mesh = has_faces && !(is_archive && has_curves);
    put(q, "kind", cJSON_CreateString(is_mesh ? "mesh" : "groom"));
    if (!is_mesh || contents.strands.count)
        put_strands(q, &contents.strands, is_mesh ? "hair_bounds" : "bounds");
    if (has_faces)
        put_mesh(q, &contents.polygons, is_mesh ? "bounds" : "mesh_bounds");
    if (is_archive)
        put_alembic(q, &contents);
    return KR_OK;
}

/* Adds the mean and the maximum of the picture's first channels, which are R, G, B and A. */
static void put_pixel_statistics(info_builder *q, const kr_picture *picture) {
    size_t area = kr_window_area(&picture->window);
    double mean[4] = {0}, max[4] = {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
    for (size_t i = 0; i < 4 * area; i++) {
        float value = picture->pixels[i / 4 * (size_t)picture->channel_count + i % 4];
        mean[i % 4] += value / (double)area;
        max[i % 4] = fmax(max[i % 4], value);
    }
    put(q, "mean", cJSON_CreateDoubleArray(mean, 3));
    put(q, "max", cJSON_CreateDoubleArray(max, 3));
    put(q, "mean_alpha", cJSON_CreateNumber(mean[3]));
}

static kr_status describe_image(info_builder *q) {
    kr_raster header;
    kr_picture picture;
    KR_TRY(kr_raster_read(q->path, 0, &q->arena, &header, q->error));
    KR_TRY(kr_picture_read(q->path, &q->arena, &picture, q->error));
    const kr_picture *metadata = &header.metadata;
    const kr_window *w = &metadata->window;
    kr_error note;
    if (kr_picture_refuse_part(metadata, q->path, "the image", &note) != KR_OK)
        kr_warn_error(&q->options, &note);
    put(q, "kind", cJSON_CreateString("image"));
    put(q, "width", cJSON_CreateNumber(w->frame_width));
    put(q, "height", cJSON_CreateNumber(w->frame_height));
    const int crop[] = {w->x, w->y, w->x + w->width, w->y + w->height};
    put(q, "crop", cJSON_CreateIntArray(crop, 4));
    put(q, "channels", cJSON_CreateStringArray(metadata->channel_names, metadata->channel_count));
    put_pixel_statistics(q, &picture);
    cJSON *settings = put(q, "settings", cJSON_CreateObject());
    for (size_t i = 0; i < metadata->attribute_count; i++) {
        const kr_attribute *item = &metadata->attributes[i];
        kr_put(&q->json, settings, strchr(item->name, ':') + 1,
               item->text ? cJSON_CreateString(item->text) : cJSON_CreateNumber(item->number));
    }
    return KR_OK;
}

static void put_entries(info_builder *q, const char *key, const kr_entries *entries,
                        const kr_family *family) {
    cJSON *types = put(q, key, cJSON_CreateObject());
    for (const kr_entry *e = entries->items; e != entries->items + entries->count; e++)
        kr_put_string(&q->json, types, e->name, family->member(e->kind)->name);
}

/* Adds the values that a material's model derives from its keys, if the model reports any. */
static void put_resolved(info_builder *q, cJSON *parent, const char *key,
                         const kr_material *material) {
    if (material->model->describe)
        material->model->describe(material->data, &q->json,
                                  kr_put(&q->json, parent, key, cJSON_CreateObject()));
}

static void put_scene(info_builder *q, const kr_prepared_scene *prepared) {
    const kr_description *description = &prepared->description;
    const kr_world *world = &prepared->world;
    kr_transform to_scene = kr_transform_inverse(&world->to_render);
    put(q, "kind", cJSON_CreateString("scene"));
    put_count(q, "width", (size_t)description->film.width);
    put_count(q, "height", (size_t)description->film.height);
    put_count(q, "samples", (size_t)description->render.samples);
    put_count(q, "strands", world->strand_count);
    put_count(q, "points", world->point_count);
    put_count(q, "segments", world->segment_count);
    put_count(q, "triangles", world->triangle_count);
    put_bounds(q, "bounds", kr_box_transform(&world->object_bounds, &to_scene));
    put_entries(q, "materials", &description->materials, &kr_material_family);
    put_entries(q, "objects", &description->objects, &kr_object_family);
    put_entries(q, "lights", &description->lights, &kr_light_family);
    cJSON *resolved = put(q, "resolved", cJSON_CreateObject());
    for (size_t i = 0; i < description->materials.count; i++)
        put_resolved(q, resolved, description->materials.items[i].name, &world->materials[i]);
}

static kr_status describe_material(info_builder *q, const kr_document *document) {
    kr_material material;
    KR_TRY(kr_probe_load(document, &q->arena, &material, NULL, q->error));
    put(q, "kind", cJSON_CreateString("material"));
    put(q, "type", cJSON_CreateString(material.model->table.name));
    put_resolved(q, q->json.root, "resolved", &material);
    return KR_OK;
}

/* Describes a loaded JSON document, which is a scene or a single material. */
static kr_status describe_scene(info_builder *q, const kr_scene *scene) {
    if (kr_scene_is_material(scene))
        return describe_material(q, &scene->document);
    kr_prepared_scene prepared = {0};
    kr_status status = kr_prepared_scene_load(&prepared, &scene->document, &q->options, q->error);
    if (status == KR_OK)
        put_scene(q, &prepared);
    kr_prepared_scene_release(&prepared);
    return status;
}

static kr_status describe_json(info_builder *q) {
    kr_scene *scene = NULL;
    KR_TRY(kr_scene_load(q->path, &scene, q->error));
    kr_status status = describe_scene(q, scene);
    kr_scene_free(scene);
    return status;
}

static kr_status describe_file(info_builder *q) {
    if (kr_is_geometry_file(q->path))
        return describe_geometry(q);
    if (kr_path_has_extension(q->path, ".json") || kr_path_has_extension(q->path, ".jsonc") ||
        kr_path_has_extension(q->path, ".mtlx") || kr_is_imported_format(q->path))
        return describe_json(q);
    if (kr_oiio_knows(q->path))
        return describe_image(q);
    KR_TRY(kr_file_refuse_foreign(q->path, KR_READS_SCENE | KR_READS_IMAGE, q->error));
    const char *problem = kr_file_problem(q->path);
    return kr_fail(q->error, q->path, "cannot read: %s",
                   problem ? problem
                           : "the name does not end in .json, .mtlx, " KR_IMPORTED_EXTENSIONS
                             ", " KR_GEOMETRY_EXTENSIONS ", nor in an image's extension");
}

/* Writes a name from a file, with a question mark for each control character. */
static void write_text(FILE *stream, const char *text) {
    for (; *text; text++)
        fputc((unsigned char)*text < ' ' ? '?' : *text, stream);
}

/* Writes a value in plain text for people. The members of an object go on indented lines. */
static void write_value(FILE *stream, const cJSON *value, int depth) {
    if (depth > 0 && value->string) {
        fprintf(stream, "\n%*s", 2 * depth, "");
        write_text(stream, value->string);
        fputs(": ", stream);
    }
    if (cJSON_IsNumber(value))
        fprintf(stream, value->valuedouble == floor(value->valuedouble) ? "%.0f" : "%.6g",
                value->valuedouble);
    else if (cJSON_IsString(value))
        write_text(stream, value->valuestring);
    else if (!value->child)
        fputs(cJSON_IsTrue(value) ? "yes" : cJSON_IsFalse(value) ? "no" : "none", stream);
    for (const cJSON *item = value->child; item; item = item->next) {
        if (cJSON_IsArray(value) && item != value->child)
            fputs(cJSON_IsArray(item) ? " to " : ", ", stream);
        write_value(stream, item, depth + 1);
    }
}

/* Makes the text for people, with a line for each key of the description. */
static kr_status write_lines(const cJSON *json, char **text, kr_error *error) {
    if (!json)
        return kr_fail_memory(error);
    kr_text lines;
    KR_TRY(kr_text_start(&lines, error));
    for (const cJSON *item = json->child->next; item; item = item->next) { /* past the version */
        fprintf(lines.stream, "%-12s ", item->string);
        write_value(lines.stream, item, 0);
        fputc('\n', lines.stream);
    }
    return kr_text_finish(&lines, KR_OK, text, error);
}

/* Describes `scene`, or the file at `path` if `scene` is NULL. */
static kr_status describe(const char *path, const kr_scene *scene, bool as_json,
                          const kr_options *options, char **text, kr_error *error) {
    info_builder q = {.path = path, .error = error};
    KR_TRY(kr_options_resolve(options, &q.options, error));
    q.json = kr_builder_start();
    put_count(&q, "version", INFO_FORMAT_VERSION);
    kr_status status = scene ? describe_scene(&q, scene) : describe_file(&q);
    kr_arena_free(&q.arena);
    cJSON *json = kr_builder_finish(&q.json);
    if (status == KR_OK && as_json)
        return kr_json_to_text(json, text, error);
    if (status == KR_OK)
        status = write_lines(json, text, error);
    cJSON_Delete(json);
    return status;
}

kr_status kr_file_info(const char *path, bool as_json, const kr_options *options, char **text,
                       kr_error *error) {
    KR_REQUIRE_RESULT(text, path);
    return describe(path, NULL, as_json, options, text, error);
}

kr_status kr_scene_info(const kr_scene *scene, bool as_json, const kr_options *options, char **text,
                        kr_error *error) {
    KR_REQUIRE_RESULT(text, scene);
    return describe(NULL, scene, as_json, options, text, error);
}
