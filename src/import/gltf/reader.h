/* The state of importing one glTF file, and the steps that share it. Private to this folder.
 *
 * The first error in the JSON or in an accessor is kept in `status`, and what is read after it has
 * its default. So a step can read on, and check once. */
#pragma once

#include "import/gltf/gltf.h"
#include "import/gltf/tinygltf.h"

/* Stands for a reference that is absent. */
#define KR_GLTF_NONE SIZE_MAX

/* One of the file's top-level lists, such as its nodes. */
typedef struct kr_gltf_list {
    const char *noun; /* for one item */
    const cJSON **items;
    size_t count;
} kr_gltf_list;

/* An accessor's elements, decoded. It has `floats` or `integers`, or neither if it is absent. */
typedef struct kr_gltf_array {
    size_t count, width;
    const float *floats;
    const uint32_t *integers;
} kr_gltf_array;

/* A node at the frame. */
typedef struct kr_gltf_node {
    size_t parent;
    double translation[3], rotation[4], scale[3];
    const double *weights; /* of its morph targets; NULL for those of its mesh */
    size_t weight_count;
    bool is_animated[4]; /* for each of those four properties: whether an animation has set it */
    bool is_placed;      /* `world` is known */
    kr_transform world;
} kr_gltf_node;

/* Stands for the alpha of the vertex colours, which a mesh carries as the u of a UV set. */
enum { KR_GLTF_VERTEX_ALPHA = -1 };

/* What a material needs of the meshes that use it. */
typedef struct kr_gltf_material {
    const char *name;           /* in the scene; NULL until it is converted */
    bool has_colors, has_alpha; /* some primitive that uses it has these in COLOR_0 */
    /* For each of the mesh's UV sets: the n of TEXCOORD_n, or KR_GLTF_VERTEX_ALPHA. */
    int uv_sets[1 + KR_EXTRA_UV_SETS];
    int uv_set_count;
} kr_gltf_material;

/* Where an image's pixels are. */
typedef struct kr_gltf_image {
    const char *source; /* a file's name, or an attachment's ID; NULL until the image is used */
    bool is_embedded;
} kr_gltf_image;

typedef struct kr_gltf {
    const kr_import_request *request;
    kr_imported_scene *scene;
    kr_builder *json; /* the scene's */
    kr_error *error;
    kr_status status;
    kr_arena scratch;
    kr_document document;
    kr_tinygltf *model;
    double budget; /* how many more bytes may be decoded, which bounds the time and memory of any
                      file */
    kr_gltf_list accessors, animations, cameras, images, lights, materials, meshes, nodes, samplers,
        scenes, skins, textures, variants;
    kr_gltf_array *arrays;            /* for each accessor, once it is decoded */
    kr_gltf_node *poses;              /* for each node */
    kr_gltf_material *material_needs; /* for each material, and then for the default one */
    kr_gltf_image *image_sources;     /* for each image */
    size_t variant;                   /* the chosen material variant */
    kr_names names[3];                /* those that are taken, for each kr_gltf_section */
} kr_gltf;

/* Reading the file and its JSON (file.c, values.c). */

/* Reads and parses the file, checks its version and its extensions, and fills in the lists. */
kr_status kr_gltf_open(kr_gltf *g);

/* Decodes a URI that names a file, and finds that file. The result is absolute, or relative to the
 * glTF file. A network address is refused. */
kr_status kr_gltf_find_file(kr_gltf *g, const cJSON *uri, const char **name);

/* Records an error at a JSON value, unless there is one already. */
void kr_gltf_set_error(kr_gltf *g, const cJSON *node, const char *format, ...) KR_PRINTF(3);

/* Records an error, and yields the status to return. */
#define kr_gltf_fail(g, ...) (kr_gltf_set_error(g, __VA_ARGS__), KR_ERROR_INPUT)

/* Allocates scratch memory, and counts it against the budget. Returns NULL after any error. */
void *kr_gltf_allocate(kr_gltf *g, kr_arena *arena, size_t count, size_t size);

/* The object of an extension of `node`, or NULL. */
static inline const cJSON *kr_gltf_extension(const cJSON *node, const char *name) {
    return kr_json_get(kr_json_get(node, "extensions"), name);
}

/* The number under `key` of `node`, which may be NULL, or else `fallback`. */
double kr_gltf_number(kr_gltf *g, const cJSON *node, const char *key, double fallback);

/* Reads a list of `count` numbers. If it is absent, `numbers` keeps its defaults. */
void kr_gltf_numbers(kr_gltf *g, const cJSON *node, const char *key, size_t count, double *numbers);

/* The string under `key`, or else "". */
const char *kr_gltf_text(const cJSON *node, const char *key);

/* The index in `list` that the number `value` refers to, or KR_GLTF_NONE if `value` is NULL. */
size_t kr_gltf_index(kr_gltf *g, const cJSON *value, const kr_gltf_list *list);

/* The item of `list` that `key` of `node` refers to, or NULL. */
const cJSON *kr_gltf_follow(kr_gltf *g, const cJSON *node, const char *key,
                            const kr_gltf_list *list);

/* Finds the item that a user has chosen, by its name or its number. */
kr_status kr_gltf_choose(kr_gltf *g, const kr_gltf_list *list, const char *choice, size_t *index);

typedef enum kr_gltf_section { KR_GLTF_MATERIALS, KR_GLTF_OBJECTS, KR_GLTF_LIGHTS } kr_gltf_section;

/* Adds an entry of this type to the scene. It is called `name`, or if that is empty or taken, that
 * and `number`. Returns NULL after any error. */
cJSON *kr_gltf_add_entry(kr_gltf *g, kr_gltf_section section, const char *name, size_t number,
                         const char *type);

/* Accessors (accessors.c). */

/* Decodes the accessor that the number `value` refers to, as floats. Its elements must have
 * `min_width` to `max_width` components. It is empty if `value` is NULL. */
kr_gltf_array kr_gltf_floats(kr_gltf *g, const cJSON *value, size_t min_width, size_t max_width);

/* Does what kr_gltf_floats does, for unsigned integers. */
kr_gltf_array kr_gltf_integers(kr_gltf *g, const cJSON *value, size_t width);

/* Nodes and animation (pose.c, animation.c). */

/* Links the nodes into trees, and gives them their own properties at the request's frame. */
kr_status kr_gltf_pose(kr_gltf *g);

/* Overwrites the properties that the chosen animations set. */
kr_status kr_gltf_animate(kr_gltf *g);

/* A scaling, then a rotation by the quaternion (x, y, z, w), and then a translation. */
kr_transform kr_gltf_compose(const double t[3], const double q[4], const double s[3]);

/* The transform of a matrix that is stored column by column. */
static inline kr_transform kr_gltf_matrix(const double m[16]) {
    return (kr_transform){
        {m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
}

/* From a node's space to the scene's. */
const kr_transform *kr_gltf_world(kr_gltf *g, size_t node);

/* Meshes (meshes.c, deformation.c). */

/* How a mesh is deformed. */
typedef struct kr_gltf_deformation {
    const double *weights; /* of its morph targets */
    size_t weight_count;
    const kr_transform *joints; /* from the bind pose to the scene; NULL if it is not skinned */
    size_t joint_count;
    const kr_transform *transform; /* if not NULL, it moves the vertices that no joint moves */
} kr_gltf_deformation;

/* The vertices of a mesh that is being built. */
typedef struct kr_gltf_vertices {
    kr_packed3 *positions, *normals;
    kr_vertex_tangents *tangents;
} kr_gltf_vertices;

/* Finds the matrices of a skin's joints. */
kr_status kr_gltf_skin(kr_gltf *g, const cJSON *skin, kr_arena *arena,
                       kr_gltf_deformation *deformation);

/* Writes the deformed vertices of a primitive whose indices are in `used`. Normals and tangents
 * that it lacks are left as they are. */
kr_status kr_gltf_deform(kr_gltf *g, const cJSON *primitive, const kr_gltf_deformation *deformation,
                         const uint32_t *used, size_t count, kr_gltf_vertices out);

/* The index of a primitive's material among `material_needs`. */
size_t kr_gltf_material_of(kr_gltf *g, const cJSON *json);

/* Notes which materials are used with vertex colours. Call it before any mesh is built. */
kr_status kr_gltf_survey_materials(kr_gltf *g);

/* Builds one mesh from all the triangles of a glTF mesh's primitives, and converts their materials.
 * `*id` is that of its arrays, or NULL if it has no triangles. */
kr_status kr_gltf_build_mesh(kr_gltf *g, const cJSON *mesh, const char *name,
                             const kr_gltf_deformation *deformation, const char **id,
                             kr_box *bounds);

/* Converts a material, unless that has been done (materials.c). */
kr_status kr_gltf_convert_material(kr_gltf *g, size_t index);

/* Lights and cameras (lights.c, camera.c). */

kr_status kr_gltf_add_light(kr_gltf *g, const cJSON *light, size_t node);

/* Gives the scene the camera of one of the `nodes`, if there are any. */
kr_status kr_gltf_add_camera(kr_gltf *g, const size_t *nodes, size_t count);
