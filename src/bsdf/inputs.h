/* The values of a material's textured parameters at a shading point. */
#pragma once

#include "geometry/hit.h"
#include "image/node_graph.h"

/* Evaluates a map's graph at a point. `uv` is the value of its UV nodes. */
kr_rgb kr_map_evaluate_at(const kr_map *map, const kr_shape_point *point, kr_uv uv);

/* The value of a surface material's parameter. A scalar is in the first lane. */
static inline kr_rgb kr_surface_input(const kr_input *input, const kr_shape_point *point) {
    if (!input->map)
        return input->value;
    return input->map->graph ? kr_map_evaluate_at(input->map, point, point->uv)
                             : kr_map_lookup(input->map, point->uv);
}

/* The value of a hair material's parameter at a point of a strand or a card. */
static inline kr_rgb kr_fiber_input(const kr_input *input, const kr_shape_point *point) {
    if (!input->map)
        return input->value;
    kr_rgb value = input->map->graph
                       ? kr_map_evaluate_at(input->map, point, point->root_uv)
                       : kr_map_lookup_filtered(input->map, point->root_uv, point->path.footprint);
    value[3] = 0;
    return value;
}

/* The value of a normal or tangent input, in tangent space. It need not have unit length. */
kr_vec3 kr_direction_input(const kr_input *input, const kr_shape_point *point);
