/* Evaluating a node graph, loading its images, estimating its mean, and baking it. */
#include "image/node_graph.h"

/* A mean is taken on a grid of this many points along each side of a tile. */
enum { MEAN_GRID = 256 };

/* A floor on the estimated mean. */
#define MIN_MEAN 1e-6F

static kr_float4 finite_or_zero(kr_float4 x) {
    return kr_select4(kr_abs4(x) < INFINITY, x, kr_splat(0));
}

static kr_float4 each_lane(float (*function)(float), kr_float4 a) {
    return finite_or_zero(
        (kr_float4){function(a[0]), function(a[1]), function(a[2]), function(a[3])});
}

static kr_float4 each_pair(float (*function)(float, float), kr_float4 a, kr_float4 b) {
    return finite_or_zero((kr_float4){function(a[0], b[0]), function(a[1], b[1]),
                                      function(a[2], b[2]), function(a[3], b[3])});
}

static float signed_power(float base, float exponent) {
    return base == 0 ? 0 : copysignf(powf(fabsf(base), exponent), base);
}

static kr_float4 shuffle(kr_float4 a, kr_float4 b, const uint8_t lanes[4]) {
    const float both[] = {a[0], a[1], a[2], a[3], b[0], b[1], b[2], b[3]};
    return (kr_float4){both[lanes[0]], both[lanes[1]], both[lanes[2]], both[lanes[3]]};
}

/* The hexcone model of Smith 1978, "Color Gamut Transform Pairs". */
static kr_float4 rgb_to_hsv(kr_float4 c) {
    float value = kr_max3(c), chroma = value + kr_max3(-c);
    if (!(value > 0 && chroma > 0))
        return (kr_float4){0, 0, value, c[3]};
    int top = c[0] == value ? 0 : c[1] == value ? 1 : 2;
    float hue = ((float)(2 * top) + (c[(top + 1) % 3] - c[(top + 2) % 3]) / chroma) / 6;
    return (kr_float4){hue < 0 ? hue + 1 : hue, chroma / value, value, c[3]};
}

/* A channel is full within a sixth of a turn of its own hue, and fades out over the next sixth. */
static kr_float4 hsv_to_rgb(kr_float4 hsv) {
    kr_float4 rgb = hsv;
    for (int c = 0; c < 3; c++) {
        float turns = hsv[0] - (float)c / 3, sixths = 6 * fabsf(turns - roundf(turns));
        rgb[c] = hsv[2] * (1 - kr_max(hsv[1], 0) * kr_clamp(sixths - 1, 0, 1));
    }
    return rgb;
}

static kr_float4 ramp_at(const kr_ramp *ramp, float x) {
    size_t after = 0; /* the first stop past x */
    for (size_t end = ramp->count; after < end;) {
        size_t middle = (after + end) / 2;
        if (ramp->positions[middle] <= x)
            after = middle + 1;
        else
            end = middle;
    }
    if (after == 0 || after == ramp->count)
        return ramp->colors[after ? after - 1 : 0];
    float from = ramp->positions[after - 1], to = ramp->positions[after];
    return kr_lerp4(ramp->colors[after - 1], ramp->colors[after], (x - from) / (to - from));
}

/* The last mixing step of Jenkins' hash lookup3 (2006), on the pair (strand, 0). Blender numbers
 * its curves by the same hash, so that each strand varies here as it does there. */
static float strand_random(uint32_t strand) {
    static const int ROTATIONS[] = {14, 11, 25, 16, 4, 14, 24};
    const uint32_t start = 0xdeadbeef + 2 * 4 + 13; /* for a key of two words, and the seed 13 */
    uint32_t words[3] = {start + strand, start, start};
    for (size_t step = 0; step < KR_COUNT(ROTATIONS); step++) {
        uint32_t *word = &words[(step + 2) % 3], other = words[(step + 1) % 3];
        *word = (*word ^ other) - (other << ROTATIONS[step] | other >> (32 - ROTATIONS[step]));
    }
    return (float)words[2] * 0x1p-32F;
}

unsigned kr_op_attribute(kr_op op) {
    switch (op) {
    case KR_OP_UV:
    case KR_OP_EXTRA_UV:
    case KR_OP_HANDEDNESS:
        return KR_ATTRIBUTE_UV;
    case KR_OP_ROOT_UV:
        return KR_ATTRIBUTE_ROOT_UV;
    case KR_OP_ROOT_TO_TIP:
    case KR_OP_STRAND_RANDOM:
        return KR_ATTRIBUTE_STRAND;
    default:
        return op == KR_OP_VERTEX_COLOR ? KR_ATTRIBUTE_COLOR : 0U;
    }
}

static kr_float4 read_attribute(kr_op op, const kr_graph_point *point) {
    switch (op) {
    case KR_OP_UV:
        return (kr_float4){point->uv.u, point->uv.v, 0, 0};
    case KR_OP_ROOT_UV:
        return (kr_float4){point->root_uv.u, point->root_uv.v, 0, 0};
    case KR_OP_ROOT_TO_TIP:
        return kr_splat(point->root_to_tip);
    case KR_OP_STRAND_RANDOM:
        return kr_splat(strand_random(point->strand));
    case KR_OP_VERTEX_COLOR:
        return (kr_float4){point->color[0], point->color[1], point->color[2], 1};
    default:
        return kr_splat(point->is_mirrored ? -1 : 1);
    }
}

/* The operations of one argument that the C library has. */
static float (*const FUNCTIONS[])(float) = {
    [KR_OP_FLOOR] = floorf, [KR_OP_ROUND] = roundf, [KR_OP_SQRT] = sqrtf, [KR_OP_LOG] = logf,
    [KR_OP_EXP] = expf,     [KR_OP_SIN] = sinf,     [KR_OP_COS] = cosf,   [KR_OP_TAN] = tanf,
    [KR_OP_ASIN] = asinf,   [KR_OP_ACOS] = acosf};

kr_float4 kr_node_apply(const kr_node *node, kr_float4 a, kr_float4 b, kr_float4 c,
                        const kr_graph_point *point) {
    switch (node->op) {
    case KR_OP_CONSTANT:
        return node->constant;
    case KR_OP_UV:
    case KR_OP_ROOT_UV:
    case KR_OP_ROOT_TO_TIP:
    case KR_OP_STRAND_RANDOM:
    case KR_OP_VERTEX_COLOR:
    case KR_OP_HANDEDNESS:
        return read_attribute(node->op, point);
    case KR_OP_EXTRA_UV:
        return (kr_float4){point->extra_uvs[node->lanes[0]].u, point->extra_uvs[node->lanes[0]].v};
    case KR_OP_RAMP:
        return ramp_at(node->ramp, a[0]);
    case KR_OP_IMAGE:
        return kr_node_image_color(node->image, (kr_uv){a[0], a[1]}, b);
    case KR_OP_NORMAL_IMAGE:
        return kr_node_image_normal(node->image, (kr_uv){a[0], a[1]});
    case KR_OP_SHUFFLE:
        return shuffle(a, b, node->lanes);
    case KR_OP_ADD:
        return a + b;
    case KR_OP_SUBTRACT:
        return a - b;
    case KR_OP_MULTIPLY:
        return a * b;
    case KR_OP_DIVIDE:
        return finite_or_zero(a / b);
    case KR_OP_MIN:
        return kr_min4(a, b);
    case KR_OP_MAX:
        return kr_max4(a, b);
    case KR_OP_POWER:
        return each_pair(powf, a, b);
    case KR_OP_SIGNED_POWER:
        return each_pair(signed_power, a, b);
    case KR_OP_ATAN2:
        return each_pair(atan2f, a, b);
    case KR_OP_GREATER:
        return kr_select4(a > b, kr_splat(1), kr_splat(0));
    case KR_OP_SELECT:
        return kr_select4(a != 0, b, c);
    case KR_OP_ABS:
        return kr_abs4(a);
    case KR_OP_SUM:
        return kr_splat(kr_sum4(a));
    case KR_OP_NORMALIZE:
        return finite_or_zero(kr_vec(a[0], a[1], a[2]) / kr_length(a));
    case KR_OP_RGB_TO_HSV:
        return rgb_to_hsv(a);
    case KR_OP_HSV_TO_RGB:
        return hsv_to_rgb(a);
    default:
        return each_lane(FUNCTIONS[node->op], a);
    }
}

kr_float4 kr_node_graph_evaluate(const kr_node_graph *graph, const kr_graph_point *point) {
    kr_float4 values[KR_MAX_GRAPH_NODES], last = values[0] = kr_splat(0);
    for (size_t i = 1; i < graph->count; i++) {
        const kr_node *node = &graph->nodes[i];
        const kr_node_id *args = node->args;
        last = values[i] =
            kr_node_apply(node, values[args[0]], values[args[1]], values[args[2]], point);
    }
    return finite_or_zero(last);
}

kr_rgb kr_map_evaluate(const kr_map *map, const kr_graph_point *point) {
    return kr_map_clamp(map, kr_node_graph_evaluate(map->graph, point));
}

kr_status kr_node_graph_bind(const kr_node_graph *graph, kr_texture_cache *cache, kr_error *error) {
    for (size_t i = 0; i < graph->count; i++)
        if (graph->nodes[i].image)
            KR_TRY(kr_map_bind(graph->nodes[i].image->map, cache, error));
    return KR_OK;
}

/* The mean of a map over one unit square of UV space, by the midpoint rule. */
static kr_rgb mean_over_tile(const kr_map *map, int column, int row) {
    kr_rgb mean = {0};
    for (int y = 0; y < MEAN_GRID; y++) {
        kr_rgb line = {0};
        for (int x = 0; x < MEAN_GRID; x++)
            line += kr_map_lookup(map, (kr_uv){(float)column + ((float)x + 0.5F) / MEAN_GRID,
                                               (float)row + ((float)y + 0.5F) / MEAN_GRID});
        mean += line / (MEAN_GRID * MEAN_GRID);
    }
    return mean;
}

/* The mean of a map over the tiles that a UDIM set has. */
static kr_rgb mean_over_tiles(const kr_map *map, const kr_udim_set *udim_set) {
    kr_rgb sum = {0};
    for (size_t i = 0; i < udim_set->count; i++)
        sum += mean_over_tile(map, udim_set->tiles[i].column, udim_set->tiles[i].row);
    return sum / (float)udim_set->count;
}

kr_rgb kr_map_estimate_mean(const kr_map *map) {
    const kr_udim_set *udim_set = map->udim;
    for (size_t i = 0; !udim_set && i < map->graph->count; i++) {
        const kr_node_image *image = map->graph->nodes[i].image;
        udim_set = image ? image->map->udim : NULL;
    }
    return kr_max4(udim_set ? mean_over_tiles(map, udim_set) : mean_over_tile(map, 0, 0),
                   kr_splat(MIN_MEAN));
}

kr_status kr_node_graph_bake(const kr_map *map, int min_width, int min_height, kr_arena *arena,
                             kr_texture *texture, kr_error *error) {
    kr_window window = {0, 0, min_width, min_height, min_width, min_height};
    for (size_t i = 0; map->graph && i < map->graph->count; i++) {
        const kr_node_image *image = map->graph->nodes[i].image;
        const kr_window *own = image && image->map->texture ? &image->map->texture->window : NULL;
        window = own && kr_window_area(own) > kr_window_area(&window) ? *own : window;
    }
    kr_packed3 *texel = NULL;
    KR_TRY(KR_ALLOC(arena, texel, kr_window_area(&window), error));
    *texture = (kr_texture){.window = window, .channels = 3, .samples = texel, .is_data = true};
    for (int y = 0; y < window.height; y++)
        for (int x = 0; x < window.width; x++)
            *texel++ =
                kr_pack(kr_map_lookup(map, (kr_uv){((float)x + 0.5F) / (float)window.width,
                                                   1 - ((float)y + 0.5F) / (float)window.height}));
    return KR_OK;
}
