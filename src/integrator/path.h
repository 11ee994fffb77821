/* Tracing camera samples, by any of the integrators. This is all that the rest of the renderer
 * sees of this folder. Start reading at path_loop_simd.c.
 *
 * `path` is unidirectional path tracing, with next-event estimation (NEE) and multiple importance
 * sampling (MIS), as in pbrt-v4, section 13.4. It is unbiased: by default, paths end only by
 * Russian roulette. `direct` stops after one bounce, and `dual_scattering` approximates the bounces
 * between strands. `realtime` is `direct`, with hair drawn as an engine would (realtime/). */
#pragma once

#include "accel/accel.h"
#include "base/isa.h"
#include "film/camera.h"
#include "film/filter.h"
#include "film/layers.h"
#include "guiding/rrs_records.h"
#include "integrator/manifold/caustic_casters.h"
#include "math/sobol.h"
#include "volume/hair_grid.h"
#include "volume/medium_segment.h"

/* Everything that a path reads. The threads share it and never write to it. */
typedef struct kr_tracer {
    const kr_world *world;
    const kr_accel *accel;
    const kr_light_sampler *lights;
    const kr_render_params *settings;
    const kr_camera *camera;
    const kr_filter *filter;
    const kr_sobol *sobol;
    const kr_sobol_pairs *sobol_pairs;
    const kr_layers *layers;
    const kr_scene_media *scene_media; /* the fog, and the medium stack at the camera */
    const kr_hair_grid *grid;          /* hair density for dual scattering; NULL to trace strands */
    const kr_light *shadow_light;      /* the light of the shadow_strands AOV, or NULL */
    const kr_rrs_cache *rrs_cache;     /* learned Russian roulette and splitting in hair, or NULL */
    const kr_caustic_casters *casters; /* NULL if nothing casts caustics, so MNEE is off */
    const struct kr_hair_pass *hair_pass; /* NULL except for the realtime integrator */
    kr_isa isa;                           /* the instruction set that the path loop runs with */
    bool transparent;                     /* camera rays that hit nothing have an alpha of 0 */
} kr_tracer;

/* Statistics that tracing adds to. */
typedef struct kr_ray_counts {
    uint64_t rays, shadow_rays;
    uint64_t overflows; /* paths that were inside more than KR_MAX_NESTING solids at once */
} kr_ray_counts;

/* A sample can be confined to one cell of a grid over the pixel's filter, this many cells across.
 */
enum { KR_STRATA_ACROSS = 4 };

/* One sample of one pixel. Its result depends on nothing else. */
typedef struct kr_pixel_sample {
    int x, y;       /* the pixel, counted from the top left of the frame */
    uint64_t key;   /* seeds the pixel's random numbers */
    uint32_t index; /* the sample's place in the pixel's sequence */
    int stratum;    /* the cell that it is confined to, counted from 1; 0 leaves it free */
} kr_pixel_sample;

/* The `key` of a pixel's samples. It depends only on the seed and the pixel's place in the frame.
 */
static inline uint64_t kr_pixel_key(int64_t seed, int x, int y) {
    return kr_hash((uint64_t)seed, (uint64_t)y << 32 | (uint64_t)x);
}

/* Where the samples to trace come from, and where their results go. */
typedef struct kr_sample_stream {
    void *context; /* is passed to both functions */
    /* Gives the next sample, or returns false if there are no more. */
    bool (*next)(void *context, kr_pixel_sample *sample);
    /* Optional: receives each sample's result, in the order in which `next` gave them. There is one
     * value for each of the film's layers. layers[0] is the radiance, with alpha in its last lane.
     */
    void (*finish)(void *context, const kr_pixel_sample *sample, kr_float4 *layers);
    /* If this is not NULL, the samples are training paths of the pilot pass, and are added to it.
     */
    kr_rrs_batch *training;
    /* If this is not NULL, it is given the realtime integrator's hair, which then adds no light. */
    const struct kr_fragment_recorder *recorder;
} kr_sample_stream;

/* Traces all the samples of a stream on the calling thread, which must be a worker of
 * kr_parallel_for: the pool of paths takes most of that thread's stack. */
void kr_trace_samples(const kr_tracer *tracer, const kr_sample_stream *stream,
                      kr_ray_counts *counts) KR_PER_ISA(kr_trace_samples);
KR_DISPATCHED(kr_trace_samples);
