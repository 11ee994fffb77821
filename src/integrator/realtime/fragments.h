/* The fragments of hair along a camera ray: hits on widened strands, and on cards, each with an
 * alpha. They come in the order in which they are composited, from front to back. */
#pragma once

#include "integrator/realtime/hair_pass.h"

/* One fragment. */
typedef struct kr_hair_fragment {
    kr_ray ray; /* the camera ray, moved sideways for a strand so that it meets the true one */
    kr_hit hit;
    float alpha; /* above 0 */
} kr_hair_fragment;

/* A camera ray finds at most this many cards. */
enum { KR_MAX_CARD_FRAGMENTS = 512 };

/* The fragments that a ray has yet to give. */
typedef struct kr_fragment_list {
    const kr_tracer *tracer;
    kr_ray ray;
    kr_ribbon_search search;
    const kr_ribbon_hit *ribbon; /* the next hit on a strand, or NULL */
    int64_t sorted;              /* the strands that have been given in order of depth */
    size_t card_count, next_card;
    kr_hit cards[KR_MAX_CARD_FRAGMENTS];
} kr_fragment_list;

/* Starts the list of a ray, whose `t_max` is at the first opaque thing that it hits. */
void kr_fragment_list_start(const kr_tracer *tracer, const kr_ray *ray, kr_fragment_list *list);

/* Gives the next fragment, or returns false if there are no more. */
bool kr_fragment_list_next(kr_fragment_list *list, kr_hair_fragment *fragment);

/* Builds the interaction of a camera ray's hit on hair, with all that a shader may read. On a card,
 * that includes the footprint that chooses a mip level. */
void kr_fragment_interaction(const kr_tracer *tracer, const kr_ray *ray, const kr_hit *hit,
                             kr_interaction *at);
