/* The tree of nodes, and their transforms. */
#include "import/gltf/reader.h"

/* The most nodes on the way from a root to a leaf. */
enum { MAX_DEPTH = 1024 };

kr_transform kr_gltf_compose(const double t[3], const double q[4], const double s[3]) {
    const double x = q[0], y = q[1], z = q[2], w = q[3], squared = x * x + y * y + z * z + w * w;
    const double k = squared > 0 ? 2 / squared : 0; /* which also normalises the quaternion */
    return (kr_transform){
        kr_dscale((kr_dvec3){1 - k * (y * y + z * z), k * (x * y + z * w), k * (x * z - y * w)},
                  s[0]),
        kr_dscale((kr_dvec3){k * (x * y - z * w), 1 - k * (x * x + z * z), k * (y * z + x * w)},
                  s[1]),
        kr_dscale((kr_dvec3){k * (x * z + y * w), k * (y * z - x * w), 1 - k * (x * x + y * y)},
                  s[2]),
        {t[0], t[1], t[2]}};
}

static void read_properties(kr_gltf *g, const cJSON *node, kr_gltf_node *pose) {
    *pose = (kr_gltf_node){KR_GLTF_NONE, .rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
    kr_gltf_numbers(g, node, "translation", 3, pose->translation);
    kr_gltf_numbers(g, node, "rotation", 4, pose->rotation);
    kr_gltf_numbers(g, node, "scale", 3, pose->scale);
    const size_t count = (size_t)cJSON_GetArraySize(kr_json_get(node, "weights"));
    double *weights = count ? kr_gltf_allocate(g, &g->scratch, count, sizeof *weights) : NULL;
    if (!weights)
        return;
    kr_gltf_numbers(g, node, "weights", count, weights);
    pose->weights = weights;
    pose->weight_count = count;
}

kr_status kr_gltf_pose(kr_gltf *g) {
    for (size_t i = 0; i < g->nodes.count; i++)
        read_properties(g, g->nodes.items[i], &g->poses[i]);
    for (size_t i = 0; i < g->nodes.count; i++) {
        const cJSON *item = NULL;
        cJSON_ArrayForEach (item, kr_json_get(g->nodes.items[i], "children")) {
            const size_t child = kr_gltf_index(g, item, &g->nodes);
            if (child == KR_GLTF_NONE || g->poses[child].parent != KR_GLTF_NONE)
                return kr_gltf_fail(g, item, "a node may be the child of only one other");
            g->poses[child].parent = i;
        }
    }
    for (size_t i = 0; i < g->nodes.count; i++)
        for (size_t above = i, depth = 0; above != KR_GLTF_NONE; above = g->poses[above].parent)
            if (++depth > MAX_DEPTH)
                return kr_gltf_fail(g, g->nodes.items[i],
                                    "nodes form a loop, or are nested more than %d deep",
                                    MAX_DEPTH);
    KR_TRY(g->status);
    return kr_gltf_animate(g);
}

const kr_transform *kr_gltf_world(kr_gltf *g, size_t node) {
    kr_gltf_node *pose = &g->poses[node];
    if (pose->is_placed)
        return &pose->world;
    const cJSON *json = g->nodes.items[node];
    const bool is_animated = pose->is_animated[0] || pose->is_animated[1] || pose->is_animated[2];
    double matrix[16] = {1, [5] = 1, [10] = 1, [15] = 1};
    kr_gltf_numbers(g, json, "matrix", 16, matrix);
    pose->world = kr_json_get(json, "matrix") && !is_animated
                      ? kr_gltf_matrix(matrix)
                      : kr_gltf_compose(pose->translation, pose->rotation, pose->scale);
    if (pose->parent != KR_GLTF_NONE)
        pose->world = kr_transform_then(pose->world, *kr_gltf_world(g, pose->parent));
    pose->is_placed = true;
    return &pose->world;
}
