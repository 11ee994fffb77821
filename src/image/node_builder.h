/* Building a node graph. Operations on constants are folded, identity operations are left out, and
 * equal nodes are shared, so that a graph costs only what varies in it. */
#pragma once

#include "image/node_graph.h"

/* A graph being built. Each node's arguments come before it, and node 0 is the constant 0. */
typedef struct kr_node_builder {
    kr_node *nodes;
    size_t count;
    kr_node_id *copies; /* scratch: for each node, the node that replaces it */
    bool is_full;       /* a node did not fit, and the constant 0 was returned in its place */
} kr_node_builder;

/* Starts an empty graph. The builder lasts as long as `scratch`. */
kr_status kr_node_builder_start(kr_node_builder *builder, kr_arena *scratch, kr_error *error);

/* Adds a node, or returns an earlier one that has the same value. */
kr_node_id kr_node_add(kr_node_builder *builder, kr_node node);

/* Adds a constant, or returns an equal one that is already there. */
kr_node_id kr_node_constant(kr_node_builder *builder, kr_float4 value);

/* Whether a node is a constant that has `value` in all four lanes. */
bool kr_node_is(const kr_node_builder *builder, kr_node_id id, float value);

/* Returns a node that evaluates the node `id` with its UVs replaced by the value of the node
 * `uv`. */
kr_node_id kr_node_at_uv(kr_node_builder *builder, kr_node_id id, kr_node_id uv);

/* One lane of a node as an affine function: `scale` times lane `lane` of the node `source`, plus
 * `offset`. */
typedef struct kr_node_term {
    kr_node_id source;
    int lane;
    float scale, offset;
} kr_node_term;

/* Follows a lane back through shuffles and through arithmetic with constants, as far as it can. */
kr_node_term kr_node_term_of(const kr_node_builder *builder, kr_node_id id, int lane);

/* Makes a map with the value of `root`, but with no range. It is a plain texture if the node
 * amounts to one, and otherwise has a graph in `arena`. `is_vector` says that it is a normal or a
 * tangent. */
kr_status kr_node_builder_finish(kr_node_builder *builder, kr_node_id root, bool is_vector,
                                 kr_arena *arena, kr_map *map, kr_error *error);
