/* Tracing the path of one camera ray, by any of the integrators.
 *
 * `path` is unidirectional path tracing, with next-event estimation (NEE) and multiple importance
 * sampling (MIS), as in pbrt-v4, section 13.4. It is unbiased: by default, paths end only by
 * Russian roulette. `direct` stops after one bounce, and `dual_scattering` approximates the bounces
 * between strands. path.c has the loop, and a list of the files that hold its steps. */
#pragma once

#include "accel/accel.h"
#include "film/camera.h"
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
    const kr_layers *layers;
    const kr_scene_media *scene_media; /* the fog, and the medium stack at the camera */
    const kr_hair_grid *grid;          /* hair density for dual scattering; NULL to trace strands */
    const kr_light *shadow_light;      /* the light of the shadow_strands AOV, or NULL */
    bool transparent;                  /* camera rays that hit nothing have an alpha of 0 */
    const kr_rrs_cache *rrs_cache;     /* learned Russian roulette and splitting in hair, or NULL */
    const kr_caustic_casters *casters; /* NULL if nothing casts caustics, so MNEE is off */
} kr_tracer;

/* Statistics that tracing adds to. */
typedef struct kr_ray_counts {
    uint64_t rays, shadow_rays;
    uint64_t overflows; /* paths that were inside more than KR_MAX_NESTING solids at once */
} kr_ray_counts;

/* The set of four sampler dimensions that generates the camera ray. The path uses the later
 * sets. */
enum { KR_CAMERA_SET = 0 };

/* Traces one sample along a camera ray, like pbrt's Li, and writes one value for each of the film's
 * layers. layers[0] is the radiance that arrives along `line`, with alpha in its last lane.
 * `pixel` is from kr_rrs_cache_pixel. */
void kr_path_trace(const kr_tracer *tracer, kr_dline line, kr_pixel_policy pixel,
                   const kr_sampler *sampler, kr_ray_counts *counts, kr_float4 *layers);

/* Traces one training path of the pilot pass, and fills its record. A path whose camera ray hits
 * anything but hair is not followed. The tracer must have an RRS cache. */
void kr_path_trace_training(const kr_tracer *tracer, kr_dline line, const kr_sampler *sampler,
                            kr_ray_counts *counts, kr_rrs_path_record *record);
