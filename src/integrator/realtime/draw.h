/* Where the hair pass (hair_pass.h) joins the path loop. */
#pragma once

#include "integrator/pool.h"
#include "integrator/realtime/lighting.h"

/* Something that is given a stream's fragments of hair in place of their being shaded. */
typedef struct kr_fragment_recorder {
    void *context; /* is passed to both functions */
    /* Is given each fragment, with the factor on its radiance in its sample. */
    void (*fragment)(void *context, const kr_pixel_sample *sample, const kr_interaction *at,
                     kr_rgb weight);
    /* Is given each light of the latest fragment. */
    void (*light)(void *context, const kr_incident_light *incident);
} kr_fragment_recorder;

/* Lights and shades a fragment, and adds its radiance times `weight` to the path's sample. That
 * leaves out the fragment's emission. Each of a sample's fragments has its own `number`. */
void kr_draw_fragment(kr_path_pool *pool, kr_path *path, const kr_interaction *at, kr_rgb weight,
                      int number);

/* Takes the place of intersecting a camera ray, if the pass blends fragments. It draws the hair in
 * front of the first opaque hit, and writes the sample's alpha and its first-hit AOVs. The path is
 * left with that hit, and its throughput is scaled by the share of it that shows. */
void kr_draw_blended_hair(kr_path_pool *pool, kr_path *path, const kr_dline *line,
                          bool is_in_medium);
