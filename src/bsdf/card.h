/* Hair cards: a surface that has a hair material stands for many parallel strands. */
#pragma once

#include "bsdf/inputs.h"
#include "schema/types.h"

/* The parameters that every hair model has. Each model's own parameter struct starts with this. */
typedef struct kr_card_params {
    kr_input opacity;
    int card_tangent; /* The direction in UV from root to tip, as an index of the key's choices. */
    kr_input flow_map, root_map, id_map; /* each is used only if it has a texture */
} kr_card_params;

/* The parameter table that fills a kr_card_params. */
extern const kr_table kr_card_table;

/* Turns a hit on a surface into a hit on a strand that lies in the surface. The surface's UV
 * becomes the root UV, at which textures are read. `u` is uniform on [0, 1), and chooses the offset
 * h across the strand. */
void kr_card_make_strand(const kr_card_params *card, float u, kr_shape_point *point);
