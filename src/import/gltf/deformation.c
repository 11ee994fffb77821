/* Deforming vertices: first by morph targets, and then by linear blend skinning. */
#include "import/gltf/reader.h"

/* A vertex may have this many sets of four joints. */
enum { MAX_JOINT_SETS = 8 };

/* The attributes that are deformed. */
enum { POSITION, NORMAL, TANGENT, ATTRIBUTES };
static const char *const NAMES[ATTRIBUTES] = {"POSITION", "NORMAL", "TANGENT"};

/* The attributes of a primitive, or the offsets of one of its morph targets. */
typedef struct attribute_set {
    kr_gltf_array arrays[ATTRIBUTES];
    double weight;
} attribute_set;

/* All that deforms one primitive. */
typedef struct deformer {
    const kr_gltf_deformation *deformation;
    attribute_set *sets; /* the primitive's own, and then the targets that have any weight */
    size_t set_count;
    kr_gltf_array joints[MAX_JOINT_SETS], weights[MAX_JOINT_SETS];
} deformer;

kr_status kr_gltf_skin(kr_gltf *g, const cJSON *skin, kr_arena *arena,
                       kr_gltf_deformation *deformation) {
    const cJSON *listed = kr_json_get(skin, "joints"), *item = NULL;
    const kr_gltf_array inverses =
        kr_gltf_floats(g, kr_json_get(skin, "inverseBindMatrices"), 16, 16);
    kr_transform *joints =
        kr_gltf_allocate(g, arena, (size_t)cJSON_GetArraySize(listed), sizeof *joints);
    size_t count = 0;
    KR_TRY(g->status);
    cJSON_ArrayForEach (item, listed) {
        const size_t node = kr_gltf_index(g, item, &g->nodes);
        double matrix[16] = {1, [5] = 1, [10] = 1, [15] = 1};
        if (node == KR_GLTF_NONE || (inverses.floats && count >= inverses.count))
            return kr_gltf_fail(g, item, "this joint has no node, or no inverse bind matrix");
        for (size_t i = 0; i < 16 && inverses.floats; i++)
            matrix[i] = inverses.floats[16 * count + i];
        joints[count++] = kr_transform_then(kr_gltf_matrix(matrix), *kr_gltf_world(g, node));
    }
    deformation->joints = joints;
    deformation->joint_count = count;
    return g->status;
}

static void check_count(kr_gltf *g, const cJSON *value, const kr_gltf_array *array, size_t count) {
    if (array->width && array->count != count)
        kr_gltf_set_error(g, value, "it has %zu elements, but the primitive has %zu vertices",
                          array->count, count);
}

static void add_set(kr_gltf *g, deformer *d, const cJSON *attributes, double weight) {
    attribute_set *set = &d->sets[d->set_count++];
    set->weight = weight;
    for (int i = 0; i < ATTRIBUTES; i++) {
        const cJSON *value = kr_json_get(attributes, NAMES[i]);
        set->arrays[i] = kr_gltf_floats(g, value, 3, i == TANGENT ? 4 : 3);
        check_count(g, value, &set->arrays[i], d->sets->arrays[POSITION].count);
    }
}

static void find_influences(kr_gltf *g, deformer *d, const cJSON *attributes) {
    for (int i = 0; i < MAX_JOINT_SETS; i++) {
        char joints_key[16], weights_key[16];
        snprintf(joints_key, sizeof joints_key, "JOINTS_%d", i);
        snprintf(weights_key, sizeof weights_key, "WEIGHTS_%d", i);
        const cJSON *joints = kr_json_get(attributes, joints_key),
                    *weights = kr_json_get(attributes, weights_key);
        if (!joints || !weights)
            return;
        d->joints[i] = kr_gltf_integers(g, joints, 4);
        d->weights[i] = kr_gltf_floats(g, weights, 4, 4);
        check_count(g, joints, &d->joints[i], d->sets->arrays[POSITION].count);
        check_count(g, weights, &d->weights[i], d->sets->arrays[POSITION].count);
    }
}

static kr_dvec3 morph(const deformer *d, int attribute, size_t vertex) {
    kr_dvec3 sum = {0};
    for (const attribute_set *set = d->sets; set != d->sets + d->set_count; set++) {
        const kr_gltf_array *array = &set->arrays[attribute];
        const float *v = array->floats ? array->floats + vertex * array->width : NULL;
        if (v)
            sum = kr_dstep(sum, (kr_dvec3){v[0], v[1], v[2]}, set->weight);
    }
    return sum;
}

/* Blends the matrices of a vertex's joints. Quantized weights do not quite add up to 1, so they are
 * normalised. Returns false if it uses a joint that the skin lacks. */
static bool blend_joints(const deformer *d, size_t vertex, kr_transform *blended) {
    kr_transform sum = {0};
    double total = 0;
    for (int set = 0; set < MAX_JOINT_SETS && d->joints[set].integers && d->weights[set].floats;
         set++)
        for (size_t i = 4 * vertex; i < 4 * vertex + 4; i++) {
            const double weight = d->weights[set].floats[i];
            if (weight == 0)
                continue;
            if (d->joints[set].integers[i] >= d->deformation->joint_count)
                return false;
            const kr_transform *t = &d->deformation->joints[d->joints[set].integers[i]];
            sum = (kr_transform){kr_dstep(sum.x, t->x, weight), kr_dstep(sum.y, t->y, weight),
                                 kr_dstep(sum.z, t->z, weight),
                                 kr_dstep(sum.origin, t->origin, weight)};
            total += weight;
        }
    if (total > 0)
        *blended = kr_transform_then(sum, kr_scaling((kr_dvec3){1 / total, 1 / total, 1 / total}));
    return true;
}

/* A direction in floats, which is zero if it is not finite. */
static kr_packed3 pack_direction(kr_dvec3 v) {
    return kr_pack(isfinite(kr_dlength(v)) ? kr_direction_of(v, kr_splat(0)) : kr_splat(0));
}

/* Normals are transformed by the cofactor matrix, which even a flattening transform has. */
static void write_vertex(const deformer *d, size_t vertex, const kr_transform *t, size_t slot,
                         kr_gltf_vertices out) {
    const kr_gltf_array *own = d->sets->arrays;
    const kr_dvec3 position = kr_transform_point(t, morph(d, POSITION, vertex));
    out.positions[slot] = kr_pack(kr_dlength(position) <= KR_MAX_COORDINATE ? kr_narrow(position)
                                                                            : kr_splat(INFINITY));
    if (!own[NORMAL].floats)
        return;
    const kr_transform cofactors = {kr_dcross(t->y, t->z), kr_dcross(t->z, t->x),
                                    .z = kr_dcross(t->x, t->y)};
    const kr_dvec3 normal = morph(d, NORMAL, vertex), tangent = morph(d, TANGENT, vertex);
    out.normals[slot] = pack_direction(kr_dscale(kr_transform_vector(&cofactors, normal),
                                                 kr_transform_determinant(t) < 0 ? -1 : 1));
    if (!own[TANGENT].floats)
        return;
    const double handedness =
        own[TANGENT].width == 4 && own[TANGENT].floats[4 * vertex + 3] < 0 ? -1 : 1;
    out.tangents[slot] = (kr_vertex_tangents){
        pack_direction(kr_transform_vector(t, tangent)),
        pack_direction(kr_transform_vector(t, kr_dscale(kr_dcross(normal, tangent), handedness)))};
}

kr_status kr_gltf_deform(kr_gltf *g, const cJSON *primitive, const kr_gltf_deformation *deformation,
                         const uint32_t *used, size_t count, kr_gltf_vertices out) {
    const cJSON *attributes = kr_json_get(primitive, "attributes"),
                *targets = kr_json_get(primitive, "targets");
    deformer d = {deformation,
                  .sets = kr_gltf_allocate(g, &g->scratch, 1 + (size_t)cJSON_GetArraySize(targets),
                                           sizeof *d.sets)};
    KR_TRY(g->status);
    add_set(g, &d, attributes, 1);
    const cJSON *target = targets ? targets->child : NULL;
    for (size_t i = 0; i < deformation->weight_count && target; i++, target = target->next)
        if (deformation->weights[i] != 0)
            add_set(g, &d, target, deformation->weights[i]);
    g->budget -= (double)count * (double)d.set_count; /* for the time that it takes */
    if (deformation->joints)
        find_influences(g, &d, attributes);
    for (size_t i = 0; i < count && g->status == KR_OK; i++) {
        kr_transform transform = deformation->transform ? *deformation->transform : KR_IDENTITY;
        if (!blend_joints(&d, used[i], &transform))
            return kr_gltf_fail(g, attributes,
                                "vertex %u uses a joint that is not among the skin's %zu", used[i],
                                deformation->joint_count);
        write_vertex(&d, used[i], &transform, i, out);
    }
    kr_arena_release(&g->scratch, d.sets);
    return g->status;
}
