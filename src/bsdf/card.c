/* The parameters that all hair models share, and the strands that a hair card stands for. */
#include "bsdf/card.h"

/* A card counts as this many strands for each unit of UV, for the parameters that vary from strand
 * to strand. */
#define STRANDS_ACROSS 512

/* A UV this far outside the unit square is taken for rounding, and not for another tile. */
#define UV_TOLERANCE 1e-4F

/* A flow map's direction is ignored where it is shorter than this, in units of the map's range. It
 * covers the rounding of a half to 8 bits. */
#define MIN_FLOW 0.01F

/* The choices of `card_tangent`. */
enum { DOWN, UP, LEFT, RIGHT };
static const char *const DIRECTIONS[] = {"-v", "+v", "-u", "+u", NULL};

static const kr_param table_rows[] = {
    {KR_KEY(kr_card_params, opacity, scalar_input, "1",
            "The hair's opacity (alpha): the probability that a ray, including a shadow ray, stops "
            "at it. To read a texture's alpha channel, give the texture `\"channel\": \"a\"`."),
     .range = KR_UNIT_RANGE},
    {KR_KEY(kr_card_params, card_tangent, choice, "\"-v\"",
            "For hair cards (a hair material on a surface): the direction from root to tip in the "
            "surface's UVs. With `-v`, the roots are at the top of the texture."),
     .choices = DIRECTIONS},
    {KR_KEY(kr_card_params, flow_map, texture, NULL,
            "For hair cards: a flow map, which gives the direction from root to tip at each texel. "
            "Red runs from -u at 0 to +u at 1, and green from -v to +v. Where both are a half, "
            "`card_tangent` applies.")},
    {KR_KEY(kr_card_params, root_map, texture, NULL,
            "For hair cards: a root map, which is 0 at a strand's root and 1 at its tip. Without "
            "it, that runs along `card_tangent`."),
     .range = KR_UNIT_RANGE},
    {KR_KEY(kr_card_params, id_map, texture, NULL,
            "For hair cards: an ID map, in which each strand has a grey of its own. It chooses the "
            "random variation between strands, and is read without filtering."),
     .range = KR_UNIT_RANGE},
    {0}};

const kr_table kr_card_table = {
    .name = "any hair",
    .help = "Every hair model has these keys. On strands, textures are read at the UV of the root. "
            "On hair cards, they are read at the card's own UV.",
    .params = table_rows};

/* Returns the flow map's direction at a point of a surface, or else `fallback`. */
static kr_vec3 flow_direction(const kr_input *flow_map, const kr_shape_point *point,
                              kr_vec3 fallback) {
    if (!flow_map->map)
        return fallback;
    kr_rgb flow = kr_fiber_input(flow_map, point) - 0.5F;
    return kr_square(flow[0]) + kr_square(flow[1]) > kr_square(MIN_FLOW)
               ? point->tangent * flow[0] + point->bitangent * flow[1]
               : fallback;
}

void kr_card_make_strand(const kr_card_params *card, float u, kr_shape_point *point) {
    bool along_v = card->card_tangent <= UP;
    bool is_reversed = card->card_tangent == DOWN || card->card_tangent == LEFT;
    kr_uv uv = point->root_uv = point->uv;
    float along = along_v ? uv.v : uv.u, across = along_v ? uv.u : uv.v;
    kr_vec3 tangent = (along_v ? point->bitangent : point->tangent) * (is_reversed ? -1.F : 1.F);
    tangent = flow_direction(&card->flow_map, point, tangent);
    point->tangent = kr_frame_toward(point->shading_normal, tangent).x;
    along -= along < -UV_TOLERANCE || along > 1 + UV_TOLERANCE ? floorf(along) : 0;
    point->uv = (kr_uv){kr_clamp(is_reversed ? 1 - along : along, 0, 1), u};
    point->h = 2 * u - 1;
    point->strand = (uint32_t)kr_min(fabsf(across) * STRANDS_ACROSS, 1e9F);
    point->is_card = true;
    if (card->root_map.map)
        point->uv.u = kr_fiber_input(&card->root_map, point)[0];
    if (card->id_map.map)
        point->strand =
            (uint32_t)lrintf(kr_map_lookup_nearest(card->id_map.map, uv)[0] * UINT16_MAX);
}
