#include "bsdf/inputs.h"

#include <string.h>

static kr_graph_point graph_point(const kr_shape_point *point, kr_uv uv) {
    kr_graph_point at = {point->color, uv, point->root_uv, .root_to_tip = point->uv.u,
                         .strand = point->strand};
    memcpy(at.extra_uvs, point->extra_uvs, sizeof at.extra_uvs);
    return at;
}

kr_rgb kr_map_evaluate_at(const kr_map *map, const kr_shape_point *point, kr_uv uv) {
    const kr_graph_point at = graph_point(point, uv);
    return kr_map_evaluate(map, &at);
}

kr_vec3 kr_direction_input(const kr_input *input, const kr_shape_point *point) {
    if (!input->map)
        return input->value;
    if (!input->map->graph)
        return kr_map_normal(input->map, point->uv);
    kr_graph_point at = graph_point(point, point->uv);
    at.is_mirrored = kr_dot(kr_cross(point->shading_normal, point->tangent), point->bitangent) < 0;
    return kr_node_graph_evaluate(input->map->graph, &at);
}
