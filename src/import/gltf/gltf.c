/* Walking a glTF scene's nodes, and adding an object for each that has a mesh. */
#include "import/gltf/reader.h"
#include "scene/object.h"

#include <string.h>

/* A mesh that is drawn as its file has it, so that nodes can share it. */
typedef struct shared_mesh {
    size_t users;
    bool is_built;
    const char *id;     /* of its arrays; NULL if it has no triangles */
    const char *object; /* the hidden object that instances repeat, if any do */
    kr_box bounds;
} shared_mesh;

/* The walk over one scene. */
typedef struct walker {
    kr_gltf *g;
    KR_ARRAY(size_t) nodes, cameras; /* that are visible, parents first */
    bool *is_listed;                 /* for each node */
    shared_mesh *meshes;
} walker;

static kr_status list_nodes(walker *w, size_t index) {
    kr_gltf *g = w->g;
    if (index == KR_GLTF_NONE || w->is_listed[index])
        return g->status;
    w->is_listed[index] = true;
    const cJSON *node = g->nodes.items[index], *child = NULL;
    if (cJSON_IsFalse(kr_json_get(kr_gltf_extension(node, "KHR_node_visibility"), "visible")))
        return KR_OK;
    KR_TRY(KR_PUSH(&g->scratch, w->nodes, index, g->error));
    if (kr_gltf_follow(g, node, "camera", &g->cameras))
        KR_TRY(KR_PUSH(&g->scratch, w->cameras, index, g->error));
    const size_t mesh = kr_gltf_index(g, kr_json_get(node, "mesh"), &g->meshes);
    if (mesh != KR_GLTF_NONE)
        w->meshes[mesh].users++;
    cJSON_ArrayForEach (child, kr_json_get(node, "children"))
        KR_TRY(list_nodes(w, kr_gltf_index(g, child, &g->nodes)));
    return g->status;
}

/* A file without scenes is a library, and all of its nodes are shown. */
static kr_status list_scene(walker *w) {
    kr_gltf *g = w->g;
    size_t chosen = kr_gltf_index(g, kr_json_get(g->document.root, "scene"), &g->scenes);
    const cJSON *root = NULL;
    if (g->request->scene)
        KR_TRY(kr_gltf_choose(g, &g->scenes, g->request->scene, &chosen));
    for (size_t i = 0; !g->scenes.count && i < g->nodes.count; i++)
        if (g->poses[i].parent == KR_GLTF_NONE)
            KR_TRY(list_nodes(w, i));
    if (g->scenes.count)
        cJSON_ArrayForEach (
            root, kr_json_get(g->scenes.items[chosen == KR_GLTF_NONE ? 0 : chosen], "nodes"))
            KR_TRY(list_nodes(w, kr_gltf_index(g, root, &g->nodes)));
    return g->status;
}

/* The weights of a mesh's morph targets are its node's, or else its own. */
static kr_gltf_deformation morph_of(kr_gltf *g, const cJSON *mesh, const kr_gltf_node *pose) {
    if (pose->weights)
        return (kr_gltf_deformation){pose->weights, .weight_count = pose->weight_count};
    const size_t count = (size_t)cJSON_GetArraySize(kr_json_get(mesh, "weights"));
    double *weights = kr_gltf_allocate(g, &g->scratch, count, sizeof *weights);
    if (weights && count)
        kr_gltf_numbers(g, mesh, "weights", count, weights);
    return (kr_gltf_deformation){weights, .weight_count = weights ? count : 0};
}

static void add_bounds(kr_gltf *g, const kr_box *bounds, const kr_transform *transform) {
    const kr_box placed = kr_box_transform(bounds, transform);
    kr_box_merge(&g->scene->bounds, &placed);
}

/* Reads EXT_mesh_gpu_instancing's transforms, which come before the node's own. Those that scale
 * the mesh to nothing are dropped. */
static kr_transform *read_instances(kr_gltf *g, const cJSON *attributes, size_t *count) {
    const kr_gltf_array arrays[] = {kr_gltf_floats(g, kr_json_get(attributes, "TRANSLATION"), 3, 3),
                                    kr_gltf_floats(g, kr_json_get(attributes, "ROTATION"), 4, 4),
                                    kr_gltf_floats(g, kr_json_get(attributes, "SCALE"), 3, 3)};
    size_t given = 0;
    for (size_t k = 0; k < KR_COUNT(arrays); k++) {
        if (given && arrays[k].floats && arrays[k].count != given)
            kr_gltf_set_error(g, attributes,
                              "its accessors must have one element for each instance");
        given = given ? given : arrays[k].count;
    }
    kr_transform *transforms = kr_gltf_allocate(g, &g->scratch, given, sizeof *transforms);
    *count = 0;
    for (size_t i = 0; transforms && i < given; i++) {
        double parts[3][4] = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
        for (size_t k = 0; k < KR_COUNT(arrays); k++)
            for (size_t c = 0; c < arrays[k].width && arrays[k].floats; c++)
                parts[k][c] = arrays[k].floats[i * arrays[k].width + c];
        transforms[*count] = kr_gltf_compose(parts[0], parts[1], parts[2]);
        *count += kr_transform_is_usable(&transforms[*count]);
    }
    return transforms;
}

/* Adds a node's object: the mesh itself, or an instance if the mesh has other copies. */
static kr_status place_mesh(kr_gltf *g, size_t node, const char *name, shared_mesh *mesh,
                            const kr_transform *world) {
    const cJSON *attributes = kr_json_get(
        kr_gltf_extension(g->nodes.items[node], "EXT_mesh_gpu_instancing"), "attributes");
    size_t count = 0;
    const kr_transform *copies = attributes ? read_instances(g, attributes, &count) : NULL;
    if (!mesh->id || (attributes && !count))
        return g->status;
    const bool is_instance = attributes || mesh->users > 1;
    cJSON *keys =
        kr_gltf_add_entry(g, KR_GLTF_OBJECTS, name, node, is_instance ? "instance" : "mesh");
    KR_TRY(g->status);
    if (is_instance && !mesh->object) {
        const char *source_name = kr_arena_format(&g->scratch, "%s_mesh", keys->string);
        cJSON *source =
            kr_gltf_add_entry(g, KR_GLTF_OBJECTS, source_name ? source_name : "", node, "mesh");
        KR_TRY(g->status);
        kr_put_string(g->json, source, "arrays", mesh->id);
        kr_put(g->json, source, "visible", cJSON_CreateFalse());
        mesh->object = source->string;
    }
    kr_put_string(g->json, keys, is_instance ? "source" : "arrays",
                  is_instance ? mesh->object : mesh->id);
    kr_put_transform(g->json, keys, world);
    for (size_t i = 0; i < (copies ? count : 1); i++) {
        const kr_transform placed = copies ? kr_transform_then(copies[i], *world) : *world;
        add_bounds(g, &mesh->bounds, &placed);
    }
    if (!copies)
        return KR_OK;
    kr_attachment attachment;
    const char *id = NULL;
    KR_TRY(kr_imported_attach(g->scene, kr_import_transforms(copies, count, &attachment, g->error),
                              &attachment, &id));
    kr_put_string(g->json, keys, "arrays", id);
    return KR_OK;
}

/* A skin takes the place of the node's transform. A transform that flattens the mesh, which an
 * object may not have, is applied to its vertices. */
static kr_status add_mesh(walker *w, size_t node, size_t index) {
    kr_gltf *g = w->g;
    const cJSON *json = g->meshes.items[index],
                *skin = kr_gltf_follow(g, g->nodes.items[node], "skin", &g->skins);
    const char *name = kr_gltf_text(g->nodes.items[node], "name");
    const kr_transform *world = kr_gltf_world(g, node);
    const bool is_baked = skin || !kr_transform_is_usable(world);
    name = name[0] ? name : kr_gltf_text(json, "name");
    if (!skin && kr_dlength(kr_dcross(world->x, world->y)) +
                         kr_dlength(kr_dcross(world->y, world->z)) +
                         kr_dlength(kr_dcross(world->z, world->x)) ==
                     0)
        return g->status; /* animators hide an object by scaling it to nothing */
    shared_mesh own = {.users = 1},
                *mesh = is_baked || g->poses[node].weights ? &own : &w->meshes[index];
    if (!mesh->is_built) {
        kr_gltf_deformation deformation = morph_of(g, json, &g->poses[node]);
        deformation.transform = is_baked ? world : NULL;
        if (skin)
            KR_TRY(kr_gltf_skin(g, skin, &g->scratch, &deformation));
        KR_TRY(kr_gltf_build_mesh(g, json, name, &deformation, &mesh->id, &mesh->bounds));
        mesh->is_built = true;
    }
    return place_mesh(g, node, name, mesh, is_baked ? &KR_IDENTITY : world);
}

/* Blender's exporter has converted its lamps' units since version 3.4. */
static bool is_from_recent_blender(const kr_gltf *g) {
    static const char EXPORTER[] = "Khronos glTF Blender I/O v";
    const char *generator = kr_gltf_text(kr_json_get(g->document.root, "asset"), "generator");
    return strncmp(generator, EXPORTER, strlen(EXPORTER)) == 0 &&
           strverscmp(generator + strlen(EXPORTER), "3.4") >= 0;
}

static kr_status import(kr_gltf *g) {
    KR_TRY(kr_gltf_open(g));
    g->scene->is_blender_gltf = is_from_recent_blender(g);
    if (g->request->variant)
        KR_TRY(kr_gltf_choose(g, &g->variants, g->request->variant, &g->variant));
    KR_TRY(kr_gltf_pose(g));
    KR_TRY(kr_gltf_survey_materials(g));
    walker w = {g, .is_listed = kr_gltf_allocate(g, &g->scratch, g->nodes.count, sizeof(bool)),
                .meshes = kr_gltf_allocate(g, &g->scratch, g->meshes.count, sizeof(shared_mesh))};
    KR_TRY(g->status);
    KR_TRY(list_scene(&w));
    for (size_t i = 0; i < w.nodes.count; i++) {
        const cJSON *node = g->nodes.items[w.nodes.items[i]];
        const size_t mesh = kr_gltf_index(g, kr_json_get(node, "mesh"), &g->meshes);
        const cJSON *light =
            kr_gltf_follow(g, kr_gltf_extension(node, "KHR_lights_punctual"), "light", &g->lights);
        if (mesh != KR_GLTF_NONE)
            KR_TRY(add_mesh(&w, w.nodes.items[i], mesh));
        if (light)
            KR_TRY(kr_gltf_add_light(g, light, w.nodes.items[i]));
    }
    KR_TRY(g->status);
    if (!kr_json_get(g->json->root, "objects"))
        KR_TRY(kr_imported_warn(g->scene, "its scene has no triangles to draw"));
    return kr_gltf_add_camera(g, w.cameras.items, w.cameras.count);
}

kr_status kr_gltf_import(const kr_import_request *request, kr_imported_scene *scene) {
    kr_gltf g = {request, scene, &scene->json, scene->error, .variant = KR_GLTF_NONE};
    kr_status status = import(&g);
    status = g.status == KR_OK ? status : g.status;
    kr_arena_free(&g.scratch);
    kr_document_free(&g.document);
    return status;
}
