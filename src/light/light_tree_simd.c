/* Descending the light tree: the importance of a node's children, and the choice among them. */
#include "light/packet_emitters.h"

_Static_assert((int)KR_LIGHT_TREE_WIDTH == KR_LANES, "a packet holds a node's children");

/* The squared distance to a cluster is taken this fraction of the way from that of the nearest
 * point of its box to that of its centre, since the nearest emitters give most of the light. */
#define CENTER_WEIGHT 0.5F

/* The squared distance also gains this fraction of the box's squared radius, so that it is not 0
 * for a receiver in the middle of the box. */
#define RADIUS_WEIGHT 0.05F

/* The floor on a squared distance, for a receiver that is right on a point light. */
#define MIN_SQUARED_DISTANCE 1e-20F

/* The floor on the product of the two cosines. A child that seems to face away is still chosen now
 * and then, so the estimate is unbiased even where its bounds are wrong. */
#define MIN_COSINES 1e-4F

/* An importance is kept within this factor of 1, so that sums of them are neither 0 nor infinite.
 */
#define IMPORTANCE_RANGE 1e30F

/* The bounds of a cluster of emitters in each lane, as in kr_light_node. */
typedef struct clusters {
    kr_vvec3 center, half_extent, axis;
    kr_vfloat cos_spread, sin_spread, setback, intensity;
} clusters;

/* The importance of the cluster in each lane. */
typedef struct importances {
    kr_vfloat value;
    kr_mask faces; /* the lanes where the cluster and the receiver may face each other */
} importances;

/* Reads one of a node's arrays: all of it if `child` is negative, and otherwise one child's element
 * into every lane. */
KR_INLINE kr_vfloat read(const float *array, int child) {
    return child < 0 ? kr_vload_floats(array) : kr_vsplat(array[child]);
}

/* Reads the three arrays of a vector, as `read` does. */
KR_INLINE kr_vvec3 read_vector(const float arrays[3][KR_LIGHT_TREE_WIDTH], int child) {
    return (kr_vvec3){read(arrays[0], child), read(arrays[1], child), read(arrays[2], child)};
}

/* The `child` that stands for all of a node's children, each in its own lane. */
enum { ALL_CHILDREN = -1 };

/* Returns the bounds of one child in every lane, or those of ALL_CHILDREN. */
KR_INLINE clusters clusters_of(const kr_light_node *node, int child) {
    return (clusters){read_vector(node->center, child), read_vector(node->half_extent, child),
                      read_vector(node->axis, child),   read(node->cos_spread, child),
                      read(node->sin_spread, child),    read(node->setback, child),
                      read(node->intensity, child)};
}

/* Returns a typical squared distance to the emitters in a box, given the vector to its centre. */
KR_INLINE kr_vfloat squared_distance(kr_vvec3 to_center, kr_vvec3 half_extent) {
    kr_vvec3 gap = kr_vsub(kr_vabs3(to_center), half_extent);
    kr_vfloat zero = kr_vsplat(0);
    gap = (kr_vvec3){kr_vmax(gap.x, zero), kr_vmax(gap.y, zero), kr_vmax(gap.z, zero)};
    return (1 - CENTER_WEIGHT) * kr_vdot(gap, gap) + CENTER_WEIGHT * kr_vdot(to_center, to_center) +
           (RADIUS_WEIGHT * kr_vdot(half_extent, half_extent) + MIN_SQUARED_DISTANCE);
}

/* Returns how far in front of a cluster's emitters the receiver is, at most. Over the distance,
 * that bounds the cosine at the emitter. It is infinite where some normal points at the receiver,
 * or where the receiver is in the beam of a spot light, which has no cosine. */
KR_INLINE kr_vfloat height_over_emitters(const clusters *c, kr_vvec3 to_center) {
    kr_vfloat along = -kr_vdot(c->axis, to_center);
    kr_vfloat across = kr_vsqrt(kr_vdot(to_center, to_center) - along * along);
    kr_vfloat height = along * c->cos_spread + across * c->sin_spread + c->setback;
    kr_mask is_outside_cone = kr_vless(along * c->sin_spread, across * c->cos_spread);
    kr_mask is_beam = kr_vnegative(c->sin_spread);
    kr_mask is_full = (is_beam & kr_vpositive(height)) | (~is_beam & ~is_outside_cone);
    return kr_vselect(is_full, kr_vsplat(INFINITY), height);
}

/* Returns how far a cluster's box rises over the receiver's tangent plane. Over the distance, that
 * bounds the cosine at the receiver. It is infinite for a receiver that has no normal. */
KR_INLINE kr_vfloat height_over_receiver(const clusters *c, kr_vvec3 to_center, kr_vvec3 normal) {
    kr_vfloat height = kr_vdot(normal, to_center) + kr_vdot(kr_vabs3(normal), c->half_extent);
    return kr_vselect(kr_vpositive(kr_vdot(normal, normal)), height, kr_vsplat(INFINITY));
}

/* Limits an importance to its range. That also turns NaN into a number. */
KR_INLINE kr_vfloat limit(kr_vfloat importance) {
    return kr_vclamp(importance, 1 / IMPORTANCE_RANGE, IMPORTANCE_RANGE);
}

/* Estimates the irradiance from each lane's cluster at that lane's receiver: the intensity, times
 * both cosines, over the squared distance. */
KR_INLINE importances importance_at(const clusters *c, const kr_light_contexts *receivers) {
    kr_vvec3 to_center = kr_vsub(c->center, receivers->position);
    kr_vfloat inverse_square = 1 / squared_distance(to_center, c->half_extent);
    kr_vfloat inverse = kr_vsqrt(inverse_square);
    kr_vfloat cosines =
        kr_vclamp(height_over_emitters(c, to_center) * inverse, 0, 1) *
        kr_vclamp(height_over_receiver(c, to_center, receivers->normal) * inverse, 0, 1);
    return (importances){
        limit(c->intensity * inverse_square * kr_vmax(cosines, kr_vsplat(MIN_COSINES))),
        kr_vpositive(cosines)};
}

/* Returns the probability of choosing each of a node's children, given their importances. */
KR_INLINE kr_vfloat probabilities(const kr_light_tree *tree, const kr_light_node *node,
                                  importances importance) {
    kr_mask children = kr_first_lanes(node->count), faces = importance.faces & children;
    kr_vfloat value = kr_vselect(children, importance.value, kr_vsplat(0));
    float uniform = faces ? tree->uniform_probability : 0;
    kr_vfloat share = kr_vsplat(uniform / kr_max((float)__builtin_popcount(faces), 1));
    return value * ((1 - uniform) / kr_vsum(value)) + kr_vselect(faces, share, kr_vsplat(0));
}

/* Returns the probability of choosing each of a node's children for one receiver. */
KR_INLINE kr_vfloat probabilities_at(const kr_light_tree *tree, const kr_light_node *node,
                                     const kr_light_context *context) {
    const clusters children = clusters_of(node, ALL_CHILDREN);
    const kr_light_contexts receiver = {kr_vsplat3(context->position), kr_vsplat3(context->normal)};
    return probabilities(tree, node, importance_at(&children, &receiver));
}

/* Returns the probability of choosing each of a node's children for a segment. The mean of
 * 1 / distance^2 along a segment of length L that passes at d is about 1 / (d (d + L / pi)). */
KR_INLINE kr_vfloat probabilities_near(const kr_light_tree *tree, const kr_light_node *node,
                                       kr_line line, float length) {
    kr_vvec3 to_center = kr_vsub(read_vector(node->center, ALL_CHILDREN), kr_vsplat3(line.origin));
    kr_vvec3 direction = kr_vsplat3(line.direction);
    kr_vfloat nearest = kr_vclamp(kr_vdot(to_center, direction), 0, length);
    kr_vfloat distance = kr_vsqrt(squared_distance(kr_vstep(to_center, direction, -nearest),
                                                   read_vector(node->half_extent, ALL_CHILDREN)));
    kr_vfloat value = read(node->power, ALL_CHILDREN) / (distance * (distance + length / KR_PI));
    return probabilities(tree, node, (importances){limit(value), KR_ALL_LANES});
}

/* Chooses a child by inverting the CDF of the probabilities. It remaps `*u` to [0, 1), multiplies
 * `*pmf` by the child's probability, and returns the child's entry in the node. */
KR_INLINE int32_t choose(const kr_light_node *node, kr_vfloat probability, float *u, float *pmf) {
    kr_vfloat cdf = kr_vprefix_sum(probability);
    kr_mask candidates = kr_vless(kr_vsplat(*u), cdf) & kr_first_lanes(node->count);
    if (!candidates) /* rounding has left the CDF short of 1 */
        candidates =
            kr_first_lanes(node->count) & ~kr_vless(probability, kr_vsplat(0.5F / KR_LANES));
    int child = __builtin_ctz(candidates);
    *u = kr_clamp(1 - (cdf[child] - *u) / probability[child], 0, KR_BELOW_ONE);
    *pmf *= probability[child];
    return node->child[child];
}

uint32_t kr_light_tree_sample(const kr_light_tree *tree, const kr_light_context *context, float *u,
                              float *pmf) {
    int32_t next = 0;
    for (*pmf = 1; next >= 0;) {
        const kr_light_node *node = &tree->nodes.items[next];
        next = choose(node, probabilities_at(tree, node, context), u, pmf);
    }
    return (uint32_t)~next;
}

uint32_t kr_light_tree_sample_near(const kr_light_tree *tree, kr_vec3 start, kr_vec3 end, float *u,
                                   float *pmf) {
    kr_line line = {start, kr_normalize_or(end - start, kr_splat(0))};
    float length = kr_length(end - start);
    int32_t next = 0;
    for (*pmf = 1; next >= 0;) {
        const kr_light_node *node = &tree->nodes.items[next];
        next = choose(node, probabilities_near(tree, node, line, length), u, pmf);
    }
    return (uint32_t)~next;
}

float kr_light_tree_pmf(const kr_light_tree *tree, const kr_light_context *context,
                        uint32_t emitter) {
    float pmf = 1;
    for (uint32_t place = tree->places[emitter]; place != KR_NO_INDEX;) {
        const kr_light_node *node = &tree->nodes.items[place / KR_LIGHT_TREE_WIDTH];
        pmf *= probabilities_at(tree, node, context)[place % KR_LIGHT_TREE_WIDTH];
        place = node->place;
    }
    return pmf;
}

/* Does what `probabilities_at` does at the root, with a receiver in each lane and one child at a
 * time. That needs no sums across lanes, and a root with few children costs little. */
static void root_probabilities(const kr_light_tree *tree, const kr_light_contexts *contexts,
                               kr_vfloat probability[KR_LIGHT_TREE_WIDTH]) {
    const kr_light_node *root = tree->nodes.items;
    kr_mask faces[KR_LIGHT_TREE_WIDTH];
    kr_vfloat zero = kr_vsplat(0), total = zero, facing = zero;
    for (int child = 0; child < root->count; child++) {
        const clusters cluster = clusters_of(root, child);
        importances importance = importance_at(&cluster, contexts);
        probability[child] = importance.value;
        faces[child] = importance.faces;
        total += importance.value;
        facing = kr_vselect(importance.faces, facing + 1, facing);
    }
    kr_vfloat uniform =
        kr_vselect(kr_vpositive(facing), kr_vsplat(tree->uniform_probability), zero);
    kr_vfloat scale = (1 - uniform) / total, share = uniform / facing;
    for (int child = 0; child < root->count; child++)
        probability[child] = probability[child] * scale + kr_vselect(faces[child], share, zero);
}

/* Does what `choose` does at the root, with a receiver in each lane. */
static kr_vint choose_at_root(const kr_light_tree *tree, const kr_light_contexts *contexts,
                              kr_vfloat *u, kr_vfloat *pmf) {
    const kr_light_node *root = tree->nodes.items;
    kr_vfloat probability[KR_LIGHT_TREE_WIDTH], cdf = kr_vsplat(0), start = cdf, chosen = cdf;
    kr_vint next = kr_vsplat_int(0);
    root_probabilities(tree, contexts, probability);
    for (int child = 0; child < root->count; child++) {
        kr_vfloat end = cdf + probability[child];
        kr_mask is_reached = ~kr_vless(*u, cdf) & kr_vless(cdf, end);
        start = kr_vselect(is_reached, cdf, start);
        chosen = kr_vselect(is_reached, probability[child], chosen);
        next = kr_vselect_int(is_reached, kr_vsplat_int(root->child[child]), next);
        cdf = end;
    }
    *u = kr_vclamp((*u - start) / chosen, 0, KR_BELOW_ONE);
    *pmf = chosen;
    return next;
}

/* Below the root, the lanes take turns at each level, so that their long chains of dependent
 * instructions overlap. */
void kr_light_tree_sample_packet(const kr_light_tree *tree, kr_mask lanes,
                                 const kr_light_contexts *contexts, kr_vfloat *u, kr_vfloat *pmf,
                                 kr_vint *emitters) {
    kr_vint next = choose_at_root(tree, contexts, u, pmf);
    for (lanes &= ~kr_vnegative_int(next); lanes; lanes &= ~kr_vnegative_int(next)) {
        kr_vfloat probability[KR_LANES];
        KR_FOR_LANES (lane, lanes) {
            const kr_light_context context = {kr_vlane(&contexts->position, lane),
                                              kr_vlane(&contexts->normal, lane)};
            probability[lane] = probabilities_at(tree, &tree->nodes.items[next[lane]], &context);
        }
        KR_FOR_LANES (lane, lanes)
            next[lane] = choose(&tree->nodes.items[next[lane]], probability[lane],
                                (float *)u + lane, (float *)pmf + lane);
    }
    *emitters = ~next;
}
