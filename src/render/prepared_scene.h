/* Everything that a render reads. It is prepared from a scene, and then left unchanged. */
#pragma once

#include "film/camera.h"
#include "film/filter.h"
#include "integrator/path.h"

/* Start from zero, with the first two fields set if need be. Do not move it, and release it even
 * after a failure. */
typedef struct kr_prepared_scene {
    kr_cache *cache;   /* holds the resources of earlier scenes; if NULL, it gets its own */
    bool skips_unused; /* leaves out the objects and materials that no ray can meet */

    /* Filled by kr_prepared_scene_load. */
    kr_arena arena;
    kr_description description;
    kr_world world;
    kr_file_list files; /* the assets that it was made from */
    kr_light_sampler lights;
    const kr_light *shadow_light; /* for the layer `shadow_strands`; otherwise NULL */
    kr_layers layers;
    kr_camera camera;
    kr_filter filter;
    kr_sobol sobol;
    kr_sobol_pairs sobol_pairs;

    /* Filled by kr_prepared_scene_build. The pointers after the first are NULL if not needed. */
    kr_accel *accel;
    const kr_hair_grid *grid;
    const kr_caustic_casters *casters;
    const kr_rrs_cache *rrs_cache;
    const struct kr_hair_pass *hair_pass;
    kr_scene_media scene_media;

    double load_seconds, build_seconds, pilot_cpu_seconds;
} kr_prepared_scene;

/* Imports the scene and loads its assets. This is all that can fail through bad input. */
kr_status kr_prepared_scene_load(kr_prepared_scene *prepared, const kr_document *document,
                                 const kr_options *options, kr_error *error);

/* Builds the BVHs of a loaded scene, and then runs the pilot render. */
kr_status kr_prepared_scene_build(kr_prepared_scene *prepared, const kr_options *options,
                                  kr_error *error);

/* The parts of a built scene that paths read. */
kr_tracer kr_prepared_scene_tracer(const kr_prepared_scene *prepared);

/* Frees the scene, and lets go of its resources in the cache. */
void kr_prepared_scene_release(kr_prepared_scene *prepared);
