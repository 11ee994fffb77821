/* The pilot pass: a short render that trains the cache for Russian roulette and splitting (RRS) in
 * hair (guiding/rrs_cache.h). Its result depends only on the scene and the frame's size, and not
 * on the seed, the sample count, the crop or the number of threads. */
#pragma once

#include "render/prepared_scene.h"

/* Runs the pilot and sets `prepared->rrs_cache`. That stays NULL for a `plain` render, for any
 * integrator but the path tracer, and for a scene in which there is nothing to train on. */
kr_status kr_pilot_run(kr_prepared_scene *prepared, int threads, kr_progress *progress,
                       kr_error *error);
