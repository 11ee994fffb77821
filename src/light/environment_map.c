/* Preparing an environment map: the distribution by which its texels are importance sampled. */
#include "base/hash.h"
#include "image/node_graph.h"
#include "light/environment.h"

/* MIS compensation (Karlik et al. 2019, "MIS Compensation: Optimizing Sampling Techniques in
 * Multiple Importance Sampling"). BSDF samples already find the uniform part of a map, so its mean
 * is subtracted from each texel's weight. At least this fraction of the weight stays, so that every
 * texel can be sampled. */
#define MIN_COMPENSATED_FRACTION 0.1F

/* The fewest rows of the image that a node graph is baked to. */
enum { MIN_BAKED_HEIGHT = 512 };

/* A texel's mean radiance over the three channels, times the light's colour. */
static float brightness(const kr_environment_map *map, kr_rgb color, int x, int y) {
    return kr_mean3(kr_map_texel(&map->map, x, y) * color);
}

/* The sine of the polar angle at the middle of a row, to which its solid angle is proportional. */
static double sin_theta_of_row(const kr_environment_map *map, int y) {
    return sin(KR_PI_DOUBLE * (y + 0.5) / map->height);
}

/* Sets each texel's weight to its brightness, and finds the mean of that over the sphere. */
static void weigh_by_brightness(kr_environment_map *map, kr_rgb color) {
    double sum = 0;
    for (int y = 0; y < map->height; y++) {
        float *weights = kr_distribution_2d_weights(&map->distribution, (size_t)y);
        double row = 0;
        for (int x = 0; x < map->width; x++) {
            weights[x] = brightness(map, color, x, y);
            row += weights[x];
        }
        sum += row * sin_theta_of_row(map, y);
    }
    map->mean_brightness = (float)(sum / map->width / map->height) * KR_PI / 2;
}

/* Returns the mean of a linearly filtered signal over one texel, from its value and those of its
 * two neighbours. */
static float filtered_mean(float before, float own, float after) {
    const float neighbour_weight = 1 / 8.F;
    return neighbour_weight * before + (1 - 2 * neighbour_weight) * own + neighbour_weight * after;
}

/* Turns the brightness in row `y` into its final weights, by filtering it, subtracting
 * `compensation` and multiplying by the solid angle. `above` holds the brightness of the row above,
 * and is left with this row's. `line` is scratch. */
static void finish_row(kr_environment_map *map, int y, float compensation, float *above,
                       float *line) {
    float *own = kr_distribution_2d_weights(&map->distribution, (size_t)y);
    const float *below =
        y + 1 < map->height ? kr_distribution_2d_weights(&map->distribution, (size_t)y + 1) : own;
    for (int x = 0; x < map->width; x++) {
        line[x] = filtered_mean(y > 0 ? above[x] : own[x], own[x], below[x]);
        above[x] = own[x];
    }
    float sin_theta = (float)sin_theta_of_row(map, y);
    for (int x = 0, last = map->width - 1; x <= last; x++) {
        float mean = filtered_mean(line[x > 0 ? x - 1 : last], line[x], line[x < last ? x + 1 : 0]);
        own[x] = kr_max(mean - compensation, MIN_COMPENSATED_FRACTION * mean) * sin_theta;
    }
}

/* Whether a map's colours are floats whose filtering is not weighted by an alpha that varies. The
 * texture must have been composited over black, which leaves such an alpha only in data. */
static bool has_plain_texels(const kr_map *map) {
    const kr_texture *texture = map->texture;
    return !texture->decoder && texture->channels >= 3 && map->channel < 0 &&
           !(texture->is_data && texture->was_premultiplied);
}

/* The context of `make_map`. */
typedef struct map_request {
    const kr_light_params *params;
    bool is_compensated;
} map_request;

/* A sky gives the light that its image shows over black. A node graph is baked to an image. */
static kr_status make_plain_map(const kr_map *given, kr_arena *arena, kr_map *map,
                                kr_error *error) {
    *map = *given;
    if (given->texture)
        return kr_texture_over_black(given->texture, arena, &map->texture, error);
    kr_texture *baked = NULL;
    KR_TRY(KR_ALLOC(arena, baked, 1, error));
    *map = (kr_map){.scale = kr_splat(1), .channel = -1, .max = given->max, .texture = baked};
    return kr_node_graph_bake(given, 2 * MIN_BAKED_HEIGHT, MIN_BAKED_HEIGHT, arena, baked, error);
}

static kr_status make_map(void *context, kr_arena *arena, void *resource, kr_error *error) {
    const map_request *request = context;
    const kr_light_params *params = request->params;
    kr_environment_map *map = resource;
    KR_TRY(make_plain_map(params->sky.map, arena, &map->map, error));
    const kr_texture *texture = map->map.texture;
    map->texels = has_plain_texels(&map->map) ? texture->samples : NULL;
    map->width = texture->window.width;
    map->height = texture->window.height;
    map->channels = texture->channels;

    size_t width = (size_t)map->width;
    float *scratch = NULL;
    KR_TRY(KR_ALLOC(arena, scratch, 2 * width, error));
    KR_TRY(kr_distribution_2d_alloc(&map->distribution, width, (size_t)map->height, arena, error));
    weigh_by_brightness(map, params->color);
    for (int y = 0; y < map->height; y++)
        finish_row(map, y, request->is_compensated ? map->mean_brightness : 0, scratch,
                   scratch + width);
    kr_distribution_2d_finish(&map->distribution);
    kr_arena_release(arena, scratch);
    return KR_OK;
}

/* The result may point to the map's own texture. Any world that asks for it holds that too. */
static const kr_resource_type MAP = {sizeof(kr_environment_map), .make = make_map};

kr_status kr_environment_map_get(const kr_light_builder *builder, const kr_light_params *params,
                                 const kr_environment_map **map) {
    map_request request = {params, !builder->is_plain};
    uint64_t version = KR_HASH_VALUE(kr_map_texels_version(params->sky.map), params->color);
    version = KR_HASH_VALUE(version, request.is_compensated);
    return kr_memory_for(kr_cache_get(builder->cache,
                                      (kr_resource_request){&MAP, version, &request},
                                      builder->arena, map, builder->error),
                         builder->error, "an environment map's sampling tables");
}
