/* Reading a shadow map or a deep opacity map. */
#include "integrator/realtime/light_map.h"

/* A filtered transmittance counts as at least this, so that its logarithm is finite. */
#define MIN_TRANSMITTANCE 1e-30F

/* Returns the face of a cube that a point is in, or the map's only face. */
static const kr_map_face *face_of(const kr_light_map *map, kr_vec3 position) {
    if (map->face_count == 1)
        return map->faces;
    const kr_vec3 offset = position - map->faces->view.origin, size = kr_abs4(offset);
    const int axis = size[0] >= size[1] && size[0] >= size[2] ? 0 : size[1] >= size[2] ? 1 : 2;
    return &map->faces[2 * axis + (offset[axis] < 0)];
}

/* Returns the strands in front of a point that is `depth` behind a texel's nearest hair. They are
 * taken to be spread evenly through each layer. */
static float strands_before(const kr_light_map *map, const kr_map_face *face, size_t texel,
                            float depth) {
    if (map->layers == 0)
        return depth / face->strand_spacing;
    const float *counts = &face->counts[texel * (size_t)map->layers];
    const int layer = kr_light_map_layer(map, depth);
    const float start = layer ? map->layer_ends[layer - 1] : 0;
    return kr_lerp(layer ? counts[layer - 1] : 0, counts[layer],
                   kr_min((depth - start) / (map->layer_ends[layer] - start), 1));
}

/* This is percentage-closer filtering: each texel's transmittance is found first, and then they are
 * averaged (Reeves, Salesin and Cook 1987, "Rendering Antialiased Shadows with Depth Maps"). */
kr_strand_shadow kr_light_map_look_up(const kr_light_map *map, const kr_shadows_params *settings,
                                      kr_vec3 position) {
    const kr_map_face *face = face_of(map, position);
    const kr_light_view *view = &face->view;
    const kr_vec3 place = kr_light_view_project(view, position);
    const float radius = (float)settings->filter_radius, size = (float)view->resolution;
    if ((view->is_perspective && !(place[2] > 0)) ||
        !(kr_min(place[0], place[1]) >= 0 && kr_max(place[0], place[1]) <= size))
        return (kr_strand_shadow){0};
    const float depth = place[2] - (float)settings->bias / kr_light_view_scale(view, place[2]);
    const kr_vec3 low = kr_max4(place + 0.5F - radius, kr_splat(0)),
                  high = kr_min4(place - 0.5F + radius, kr_splat(size - 1));
    float total = 0, transmittance = 0, mean_depth = 0;
    for (int y = (int)low[1]; y <= (int)high[1]; y++)
        for (int x = (int)low[0]; x <= (int)high[0]; x++) {
            const size_t texel = (size_t)y * (size_t)view->resolution + (size_t)x;
            const float weight = (radius - fabsf((float)x + 0.5F - place[0])) *
                                 (radius - fabsf((float)y + 0.5F - place[1]));
            const float behind = kr_max(depth - face->depths[texel], 0);
            total += weight;
            mean_depth += weight * behind;
            transmittance +=
                weight * (behind > 0 ? expf(-strands_before(map, face, texel, behind)) : 1);
        }
    return (kr_strand_shadow){.expected =
                                  -logf(kr_clamp(transmittance / total, MIN_TRANSMITTANCE, 1)),
                              .depth = mean_depth / total};
}
