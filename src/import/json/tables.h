/* The parameter tables and value types that the files of the JSON importer share. */
#pragma once

#include "import/json/scene_json.h"

/* What the table of the whole scene reads: the typed scene, and the keys that only JSON has. */
typedef struct kr_scene_file {
    kr_description scene;
    const char *schema;
    int64_t version;
    kr_entries animation; /* the tracks, which point into the document */
} kr_scene_file;

/* The types of camera. */
extern const kr_family kr_camera_family;

/* The family of the entries under a top-level key, such as "materials", or NULL if it has none. */
const kr_family *kr_family_of_section(const char *key);

/* The keys of the camera of type "matrix". */
extern const kr_table kr_matrix_camera_table;

/* The keys under "render.realtime". */
extern const kr_table kr_realtime_table;

/* The keys that every object made of strands has. */
extern const kr_table kr_fiber_table;

/* The keys that style grown hair. The table inherits kr_fiber_table. */
extern const kr_table kr_style_table;

/* The keys of an object of type "groom". */
extern const kr_param kr_groom_rows[];

/* Checks the rules that span a groom's keys. */
kr_status kr_groom_check(const kr_reader *reader, const cJSON *node, void *values);

/* Value types, with the C types of their fields. */
extern const kr_type kr_type_transform;         /* kr_transform */
extern const kr_type kr_type_transform_list;    /* const kr_transform_list * */
extern const kr_type kr_type_inline_strands;    /* const kr_strands * */
extern const kr_type kr_type_uv_list;           /* kr_uv_list */
extern const kr_type kr_type_name_list;         /* kr_name_list */
extern const kr_type kr_type_material_bindings; /* kr_material_bindings */

/* Reads 16 numbers, or 4 lists of 4, in the order in which they are written. */
kr_status kr_read_matrix(const kr_reader *reader, const kr_param *param, const cJSON *node,
                         void *numbers);

/* The JSON Schema of what kr_read_matrix reads. */
#define KR_SCHEMA_MATRIX                                                                           \
    KR_SCHEMA_EITHER(KR_SCHEMA_NUMBERS(16), KR_SCHEMA_LIST(KR_SCHEMA_NUMBERS(4), 4, 4))

/* Turns the default directions of the camera and the lights to the scene's up axis. `root` is the
 * JSON that the scene was read from, which shows what the user gave. */
void kr_turn_defaults_to_up_axis(const cJSON *root, kr_description *description);

/* Does to the JSON of a preview's studio what kr_turn_defaults_to_up_axis does to the scene, for
 * when the JSON is about to be written out and so become the user's own. */
void kr_turn_built_in_directions(cJSON *root);
