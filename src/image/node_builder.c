/* Constant folding, algebraic simplification and common-subexpression elimination for node
 * graphs. */
#include "image/node_builder.h"

#include <string.h>

kr_status kr_node_builder_start(kr_node_builder *builder, kr_arena *scratch, kr_error *error) {
    *builder = (kr_node_builder){.count = 1}; /* a node of zeros is the constant 0 */
    KR_TRY(KR_ALLOC(scratch, builder->nodes, KR_MAX_GRAPH_NODES, error));
    return KR_ALLOC(scratch, builder->copies, KR_MAX_GRAPH_NODES, error);
}

static bool is_equal(kr_float4 a, kr_float4 b) {
    return kr_equal3(a, b) && a[3] == b[3];
}

static bool is_constant(const kr_node_builder *builder, kr_node_id id) {
    return builder->nodes[id].op == KR_OP_CONSTANT;
}

bool kr_node_is(const kr_node_builder *builder, kr_node_id id, float value) {
    return is_constant(builder, id) && is_equal(builder->nodes[id].constant, kr_splat(value));
}

/* Whether the node only passes on one of its arguments, which is then put in `same`. */
static bool is_redundant(const kr_node_builder *builder, const kr_node *node, kr_node_id *same) {
    kr_node_id first = node->args[0], second = node->args[1];
    *same = first;
    switch (node->op) {
    case KR_OP_SHUFFLE:
        return memcmp(node->lanes, (const uint8_t[]){0, 1, 2, 3}, sizeof node->lanes) == 0;
    case KR_OP_ADD:
        *same = kr_node_is(builder, first, 0) ? second : first;
        return kr_node_is(builder, first, 0) || kr_node_is(builder, second, 0);
    case KR_OP_SUBTRACT:
        return kr_node_is(builder, second, 0);
    case KR_OP_MULTIPLY:
        if (kr_node_is(builder, first, 0) || kr_node_is(builder, second, 1))
            return true;
        *same = second;
        return kr_node_is(builder, first, 1) || kr_node_is(builder, second, 0);
    case KR_OP_DIVIDE:
    case KR_OP_POWER:
    case KR_OP_SIGNED_POWER:
        return kr_node_is(builder, second, 1);
    case KR_OP_SELECT:
        *same = kr_node_is(builder, first, 0) ? node->args[2] : second;
        return kr_node_is(builder, first, 0) || kr_node_is(builder, first, 1);
    case KR_OP_NORMALIZE:
        return builder->nodes[first].op == KR_OP_NORMALIZE;
    default:
        return false;
    }
}

/* Whether the node's value depends on the shading point, so that it cannot be folded to a
 * constant. */
static bool is_varying(const kr_node_builder *builder, const kr_node *node) {
    return kr_op_attribute(node->op) || node->image || !is_constant(builder, node->args[0]) ||
           !is_constant(builder, node->args[1]) || !is_constant(builder, node->args[2]);
}

static bool is_same_node(const kr_node *a, const kr_node *b) {
    return a->op == b->op && a->image == b->image && a->ramp == b->ramp &&
           is_equal(a->constant, b->constant) && memcmp(a->args, b->args, sizeof a->args) == 0 &&
           memcmp(a->lanes, b->lanes, sizeof a->lanes) == 0;
}

kr_node_id kr_node_add(kr_node_builder *builder, kr_node node) {
    const kr_node *nodes = builder->nodes;
    kr_node_id id = 0;
    if (is_redundant(builder, &node, &id))
        return id;
    if (!is_varying(builder, &node))
        node = (kr_node){.constant = kr_node_apply(&node, nodes[node.args[0]].constant,
                                                   nodes[node.args[1]].constant,
                                                   nodes[node.args[2]].constant, NULL)};
    for (id = 0; id < builder->count; id++)
        if (is_same_node(&nodes[id], &node))
            return id;
    if (builder->count == KR_MAX_GRAPH_NODES) {
        builder->is_full = true;
        return 0;
    }
    builder->nodes[builder->count++] = node;
    return id;
}

kr_node_id kr_node_constant(kr_node_builder *builder, kr_float4 value) {
    return kr_node_add(builder, (kr_node){.op = KR_OP_CONSTANT, .constant = value});
}

/* Sets `copies` to 1 for `root` and the nodes that it needs, and to 0 for the others before it. */
static void mark_needed(kr_node_builder *builder, kr_node_id root) {
    memset(builder->copies, 0, root * sizeof *builder->copies);
    builder->copies[root] = 1;
    for (kr_node_id id = root; id > 0; id--)
        for (int i = 0; i < 3 && builder->copies[id]; i++)
            builder->copies[builder->nodes[id].args[i]] = 1;
    builder->copies[0] = 0;
}

/* Returns the node `id` with each argument replaced by its entry in `copies`. */
static kr_node with_copied_args(const kr_node_builder *builder, kr_node_id id) {
    kr_node node = builder->nodes[id];
    for (int i = 0; i < 3; i++)
        node.args[i] = builder->copies[node.args[i]];
    return node;
}

kr_node_id kr_node_at_uv(kr_node_builder *builder, kr_node_id id, kr_node_id uv) {
    mark_needed(builder, id);
    for (kr_node_id i = 1; i <= id; i++)
        if (builder->copies[i])
            builder->copies[i] = builder->nodes[i].op == KR_OP_UV
                                     ? uv
                                     : kr_node_add(builder, with_copied_args(builder, i));
    return builder->copies[id];
}

/* If the term's source is a shuffle, or arithmetic with one constant, folds that node into the
 * term's lane, scale and offset, and returns true. */
static bool fold_into_term(const kr_node_builder *builder, kr_node_term *term) {
    const kr_node *node = &builder->nodes[term->source];
    if (node->op == KR_OP_SHUFFLE) {
        term->source = node->args[node->lanes[term->lane] / 4];
        term->lane = node->lanes[term->lane] % 4;
        return true;
    }
    int constant_arg = is_constant(builder, node->args[1]) ? 1 : 0;
    if (!is_constant(builder, node->args[constant_arg]))
        return false;
    float k = builder->nodes[node->args[constant_arg]].constant[term->lane];
    if (node->op == KR_OP_MULTIPLY) {
        term->scale *= k;
    } else if (node->op == KR_OP_DIVIDE && constant_arg == 1 && k != 0) {
        term->scale /= k;
    } else if (node->op == KR_OP_ADD) {
        term->offset += term->scale * k;
    } else if (node->op == KR_OP_SUBTRACT) {
        term->offset += term->scale * (constant_arg ? -k : k);
        term->scale *= constant_arg ? 1 : -1;
    } else {
        return false;
    }
    term->source = node->args[1 - constant_arg];
    return true;
}

kr_node_term kr_node_term_of(const kr_node_builder *builder, kr_node_id id, int lane) {
    kr_node_term term = {id, lane, 1, 0};
    while (fold_into_term(builder, &term))
        continue;
    return term;
}

/* Copies the nodes that `root` needs into a graph in `arena`. */
static kr_status copy_graph(kr_node_builder *builder, kr_node_id root, kr_arena *arena,
                            kr_node_graph *graph, kr_error *error) {
    KR_TRY(KR_ALLOC(arena, graph->nodes, (size_t)root + 1, error));
    graph->count = 1;
    mark_needed(builder, root);
    for (kr_node_id id = 1; id <= root; id++)
        if (builder->copies[id]) {
            graph->attributes |= kr_op_attribute(builder->nodes[id].op);
            graph->nodes[graph->count] = with_copied_args(builder, id);
            builder->copies[id] = (kr_node_id)graph->count++;
        }
    return KR_OK;
}

/* Whether a plain map can look the image up as the node `lookup` does. If so, fills in that map. */
static bool find_plain_lookup(const kr_node_builder *b, const kr_node *lookup, kr_map *map) {
    const kr_node_image *image = lookup->image;
    kr_address_mode address = image->address[0];
    if (image->map->udim || image->filter != KR_TEXEL_LINEAR || address != image->address[1] ||
        (address != KR_ADDRESS_PERIODIC && address != KR_ADDRESS_CLAMP))
        return false;
    *map = *image->map;
    map->wrap = address == KR_ADDRESS_CLAMP ? KR_WRAP_CLAMP : KR_WRAP_REPEAT;
    for (int axis = 0; axis < 2; axis++) {
        kr_node_term term = kr_node_term_of(b, lookup->args[0], axis);
        if (b->nodes[term.source].op != KR_OP_UV || term.lane != axis)
            return false;
        map->uv_scale[axis] = term.scale;
        map->uv_offset[axis] = term.offset;
    }
    return true;
}

/* Whether `root` is only an image's colour, or one channel of it, scaled and offset. If so, fills
 * in the plain map that gives it, which is faster to look up than a graph. */
static bool find_plain_map(const kr_node_builder *b, kr_node_id root, bool is_vector, kr_map *map) {
    kr_node_term first = kr_node_term_of(b, root, 0);
    const kr_node *lookup = &b->nodes[first.source];
    if (lookup->op != (is_vector ? KR_OP_NORMAL_IMAGE : KR_OP_IMAGE) ||
        !find_plain_lookup(b, lookup, map))
        return false;
    bool is_color = true, is_one_channel = !is_vector;
    for (int i = 0; i < 3; i++) {
        kr_node_term term = kr_node_term_of(b, root, i);
        if (term.source != first.source || (is_vector && term.offset != 0))
            return false;
        is_color &= term.lane == i;
        is_one_channel &= term.lane == first.lane;
        map->scale[i] = term.scale;
        map->offset[i] = term.offset;
    }
    map->channel = is_color ? -1 : first.lane;
    return is_color || is_one_channel;
}

kr_status kr_node_builder_finish(kr_node_builder *builder, kr_node_id root, bool is_vector,
                                 kr_arena *arena, kr_map *map, kr_error *error) {
    if (find_plain_map(builder, root, is_vector, map))
        return KR_OK;
    *map = (kr_map){.channel = -1};
    KR_TRY(KR_ALLOC(arena, map->graph, 1, error));
    return copy_graph(builder, root, arena, map->graph, error);
}
