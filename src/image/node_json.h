/* Node graphs as a scene writes them: `{"nodes": {NAME: NODE, ...}}` (docs/nodes.md). */
#pragma once

#include "image/node_graph.h"
#include "schema/param.h"

/* The type of the key "nodes", for the reference and the JSON Schema. It stores nothing, since
 * kr_read_node_texture reads such a texture as a whole. */
extern const kr_type kr_type_nodes;

/* Compiles the JSON object `texture`, which has the key "nodes", into a map with no range.
 * `is_vector` says that its value is a normal or a tangent. */
kr_status kr_read_node_texture(const kr_reader *reader, const cJSON *texture, bool is_vector,
                               kr_map *map);
