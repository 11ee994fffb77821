/* What the importers of whole scenes share. An importer translates a glTF or USD file at one frame
 * into a scene's JSON, with its geometry and embedded images as attachments.
 * import/json/import_key.h then merges the importing scene's own keys over that. */
#pragma once

#include "base/name_summary.h"
#include "import/arrays.h"
#include "schema/builder.h"

/* What to import. The fields up to `light_scale` are the keys under "import". */
typedef struct kr_import_request {
    const char *file;
    const char *camera;    /* NULL for the file's own choice */
    const cJSON *variants; /* an object of strings, or NULL */
    unsigned purposes;     /* a bit for each of kr_usd_purposes */
    int64_t subdivision;   /* -1 to choose for each mesh */
    const char *scene, *animation, *variant;
    double fps, light_scale;
    double frame; /* NaN if the scene has none */
} kr_import_request;

/* USD's purposes, besides the default one, and then NULL. */
extern const char *const kr_usd_purposes[];

/* The objects that lack the same thing, so that one warning can name them all. */
typedef struct kr_import_omission {
    const char *what;
    kr_names seen;
    kr_name_summary names;
} kr_import_omission;

/* An import's result. It does not change once it is made. */
typedef struct kr_imported_scene {
    kr_arena *arena; /* owns all of it */
    kr_error *error; /* while it is being made */
    /* The scene. Its files are absolute, or relative to the imported file. It lacks "camera" or
     * "lights" if the file has none. */
    kr_builder json;
    KR_ARRAY(kr_attachment) attachments;
    kr_file_list files; /* all that was read, apart from the images that the JSON names */
    KR_ARRAY(const char *) warnings;
    KR_ARRAY(kr_import_omission) omissions;
    kr_box bounds;                           /* of the objects, roughly */
    bool is_animated;                        /* it depends on the frame */
    bool is_metered;                         /* its exposure was chosen to suit its lights */
    bool is_blender_gltf;                    /* from an exporter that can convert watts to lumens */
    uint64_t request_version, files_version; /* tell whether it is still current */
    double frame;
} kr_imported_scene;

/* Finishes adding arrays. `status` is that of making `attachment`, whose reference this takes over.
 * `*id` is what the JSON's key "arrays" refers to it by. */
kr_status kr_imported_attach(kr_imported_scene *scene, kr_status status,
                             const kr_attachment *attachment, const char **id);

/* Records that something of the object `name` was left out. `what` must be a constant, and is
 * followed in the warning by a colon and the names. */
kr_status kr_imported_omit(kr_imported_scene *scene, const char *what, const char *name);

/* Adds a warning, which need not name the file. */
kr_status kr_imported_warn(kr_imported_scene *scene, const char *format, ...) KR_PRINTF(2);

/* Adds the warnings for all that was left out. */
kr_status kr_imported_warn_of_omissions(kr_imported_scene *scene);

/* Returns the object under `key` of `parent`, which is added if it is not there. */
cJSON *kr_put_section(kr_builder *json, cJSON *parent, const char *key);

/* Adds [x, y, z] at full precision. */
void kr_put_vector(kr_builder *json, cJSON *parent, const char *key, kr_dvec3 vector);

/* Gives an object the key "transform", unless that would be the identity. */
void kr_put_transform(kr_builder *json, cJSON *object, const kr_transform *transform);

/* Gives the scene's film a size whose width is `aspect` times its height. */
void kr_put_film_shape(kr_builder *json, double aspect);

/* The `up` for a camera that has the axes of `frame` and looks along its -Z. Of all those that give
 * the same picture, it is the nearest to `vertical`, so that a turntable stays level. */
kr_dvec3 kr_level_up(const kr_transform *frame, kr_dvec3 vertical);
