#include "import/json/preview.h"

#include "bsdf/bsdf.h"
#include "geometry/formats/geometry_file.h"
#include "import/imported_scene.h"

#include <string.h>

/* The scene without its objects. Its lights are all infinitely far away, so it suits a subject of
 * any size. */
static const char STUDIO[] =
    "{\"camera\": {\"from\": [0.5, 0.2, 1], \"fov\": 25},"
    " \"film\": {\"tone_map\": \"filmic\"}, \"render\": {\"samples\": 32},"
    " \"materials\": {\"hair\": {\"type\": \"hair\", \"eumelanin\": 0.9, \"pheomelanin\": 0.4}},"
    " \"objects\": {},"
    " \"lights\": {"
    "  \"key\": {\"type\": \"distant\", \"to_light\": [1, 1, 0.8], \"irradiance\": 2.5,"
    "   \"angular_diameter\": 25, \"visible\": false},"
    "  \"rim\": {\"type\": \"distant\", \"to_light\": [-1, 0.7, -0.6], \"irradiance\": 1.5,"
    "   \"angular_diameter\": 25, \"visible\": false},"
    "  \"fill\": {\"type\": \"environment\", \"radiance\": 0.3}}}";

/* Hair is taken to hang along an axis if its mean direction has at least this component there. */
#define MIN_HANGING_COSINE 0.6

/* Strands are widened to no more than the groom's bounding radius divided by this. */
#define MIN_WIDTHS_PER_RADIUS 150

static cJSON *put_object(kr_builder *json, const char *name, const char *type, const char *path) {
    cJSON *object = kr_put(json, kr_json_get(json->root, "objects"), name, cJSON_CreateObject());
    kr_put_string(json, object, "type", type);
    kr_put_string(json, object, "file", basename(path));
    return object;
}

/* Rotates a groom whose mean strand direction, `heading`, is along -Z or -X, so that it hangs along
 * -Y. Other formats are +Y up by convention, but a .hair file may have any up axis. */
static void put_upright_rotation(kr_builder *json, cJSON *object, kr_dvec3 heading) {
    if (heading.z > -MIN_HANGING_COSINE && heading.x > -MIN_HANGING_COSINE)
        return;
    cJSON *step = kr_put(json, object, "transform", cJSON_CreateObject());
    bool is_z_up = heading.z < heading.x;
    kr_put_number(json, step, is_z_up ? "rotate_x" : "rotate_z", is_z_up ? -90 : 90);
}

/* Returns a width for strands that have none. A few hundred guide curves as thin as real hair would
 * be invisible, so they are widened to cover part of the groom's silhouette. */
static double visible_width(const kr_strands *strands, const kr_strand_statistics *statistics) {
    double radius = kr_box_radius(&statistics->bounds);
    double covering = 2 * radius * radius / (statistics->length * (double)strands->count);
    return fmax(fmin(covering, radius / MIN_WIDTHS_PER_RADIUS),
                KR_HAIR_WIDTH_METERS / statistics->unit.meters);
}

/* Adds the strands as an object, with a guessed unit of length and, if needed, a width. */
static kr_status put_hair(kr_document *document, kr_builder *json, const kr_strands *strands,
                          kr_error *error) {
    kr_strand_statistics statistics = kr_strands_statistics(strands);
    cJSON *object = put_object(json, "hair", "strands", document->path);
    kr_put_string(json, object, "material", "hair");
    kr_put_number(json, json->root, "meters_per_unit", statistics.unit.meters);
    if (kr_path_has_extension(document->path, ".hair"))
        put_upright_rotation(json, object, statistics.heading);
    if (statistics.length == 0 ||
        (strands->has_widths && statistics.width > 0 && statistics.width < statistics.length / 4))
        return KR_OK;
    double width = visible_width(strands, &statistics);
    kr_put_number(json, object, "width", width);
    const char *note = kr_arena_format(
        &document->arena, "%s; drawing them %.3g wide, which objects.hair.width changes",
        strands->has_widths ? "the strands' widths are not usable" : "the strands have no widths",
        width);
    return note ? KR_PUSH(&document->arena, document->notes, note, error) : kr_fail_memory(error);
}

/* A scan has its colours at its vertices. */
static void put_mesh(kr_builder *json, const char *path, const kr_polygon_mesh *mesh) {
    cJSON *object = put_object(json, "mesh", "mesh", path);
    if (!mesh->color_indices)
        return;
    kr_put_string(json, object, "material", "mesh");
    kr_put(json, kr_json_get(json->root, "materials"), "mesh",
           cJSON_Parse("{\"type\": \"openpbr\", \"base_color\": {\"nodes\": {\"output\": "
                       "{\"type\": \"vertex_color\"}}}}"));
}

/* Looks through the file's camera, at an image of that camera's shape. */
static void put_camera(kr_builder *json, const char *path, const kr_file_camera *camera) {
    cJSON_DeleteItemFromObjectCaseSensitive(json->root, "camera");
    kr_put_string(json, kr_put(json, json->root, "camera", cJSON_CreateObject()), "file",
                  basename(path));
    kr_put_film_shape(json, camera->size[0] / camera->size[1]);
}

/* Reads the document's geometry file, and adds an object for its mesh and one for its strands. */
static kr_status add_objects(kr_document *document, kr_arena *scratch, kr_error *error) {
    kr_geometry_file contents;
    const kr_geometry_request request = {
        document->path,       KR_WANT_STRANDS | KR_WANT_MESH | KR_WANT_CAMERA,
        KR_WHOLE_FILE,        .as_written = true,
        .arena = scratch,     .error = error,
        .may_be_absent = true};
    KR_TRY(kr_geometry_file_read(&request, &contents));
    kr_builder json = {.root = document->root};
    unsigned at_other_frames =
        contents.is_animated ? contents.absent : 0; /* may show on another frame */
    bool has_mesh = contents.polygons.face_count || at_other_frames & KR_WANT_MESH,
         has_hair = contents.strands.count || at_other_frames & KR_WANT_STRANDS;
    if (has_mesh)
        put_mesh(&json, document->path, &contents.polygons);
    if (has_hair)
        KR_TRY(put_hair(document, &json, &contents.strands, error));
    if (contents.camera.path)
        put_camera(&json, document->path, &contents.camera);
    if (!has_mesh && !has_hair)
        return kr_fail(error, document->path, "%s",
                       contents.absent ? "its curves and meshes are all hidden or empty"
                                       : "the file holds no strands or faces");
    kr_json_mark_built_in(document->root);
    document->text = NULL;
    return json.failed ? kr_fail_memory(error) : KR_OK;
}

kr_status kr_preview_document(kr_document *document, const char *path, kr_error *error) {
    KR_TRY(kr_document_parse(document, path, STUDIO, error));
    kr_arena scratch = {0};
    kr_status status = add_objects(document, &scratch, error);
    kr_arena_free(&scratch);
    return status;
}

/* Moves a key of the studio's scene into `root`, unless that has it. */
static void take_from_studio(cJSON *studio, cJSON *root, const char *key) {
    if (!kr_json_get(root, key))
        cJSON_AddItemToArray(
            root, cJSON_DetachItemFromObjectCaseSensitive(studio, key)); /* with its key */
}

kr_status kr_preview_complete(cJSON *root, bool may_add_lights, kr_error *error) {
    cJSON *studio = cJSON_Parse(STUDIO);
    if (!studio)
        return kr_fail_memory(error);
    kr_json_mark_built_in(studio);
    take_from_studio(studio, root, "camera");
    if (may_add_lights && !kr_json_get(root, "lights")) {
        take_from_studio(studio, root, "lights");
        take_from_studio(studio, root, "film");
        take_from_studio(kr_json_get(studio, "film"), kr_json_get(root, "film"), "tone_map");
    }
    cJSON_Delete(studio);
    return KR_OK;
}

/* Whether the type of material that `type` names has the key. An unknown type counts as having it,
 * since the importer will refuse that type. */
static bool type_has_key(const char *type, const char *key) {
    const kr_table *table = kr_family_table_named(&kr_material_family, type);
    return !table || kr_table_param_named(table, key);
}

void kr_preview_drop_replaced_pigments(kr_document *document) {
    static const char *const pigments[] = {"eumelanin", "pheomelanin"};
    static const char *const other_ways[] = {"absorption", "color", "melanin", "melanin_redness"};
    cJSON *hair = kr_json_get(kr_json_get(document->root, "materials"), "hair");
    bool has_color = cJSON_IsTrue(kr_json_get(hair, "file_color"));
    for (size_t i = 0; i < KR_COUNT(other_ways); i++)
        has_color |= kr_json_get(hair, other_ways[i]) != NULL;
    const char *type = cJSON_GetStringValue(kr_json_get(hair, "type"));
    for (size_t i = 0; i < KR_COUNT(pigments); i++) {
        cJSON *pigment = kr_json_get(hair, pigments[i]);
        if (pigment && kr_json_is_built_in(pigment) &&
            (has_color || !type_has_key(type, pigments[i])))
            cJSON_Delete(cJSON_DetachItemViaPointer(hair, pigment));
    }
}
