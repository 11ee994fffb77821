/* The hair of a realtime render, traced and lit once so that it can be shaded many times, like an
 * engine's G-buffer. It holds each sample's fragments, and the light that reaches each of them. */
#pragma once

#include "integrator/realtime/hair_pass.h"
#include "render/prepared_scene.h"

typedef struct kr_gbuffer kr_gbuffer;

/* What to record. */
typedef struct kr_gbuffer_request {
    const kr_prepared_scene *prepared; /* has the realtime integrator, and outlives the buffer */
    /* For each pixel of the film's window: whether to record it. */
    const bool *is_wanted;
    /* The samples are doubled, up to `max_samples`, for as long as the fragments and their lights
     * together then stay under `max_records`. */
    int max_samples;
    size_t max_records;
    int threads;
} kr_gbuffer_request;

/* Traces the scene's hair. */
kr_status kr_gbuffer_record(const kr_gbuffer_request *request, kr_arena *arena, kr_gbuffer **result,
                            kr_error *error);

/* Whether any fragment has a material that is not a real-time shader. */
bool kr_gbuffer_has_physical_hair(const kr_gbuffer *gbuffer);

/* How to shade the buffer. */
typedef struct kr_gbuffer_shading {
    /* They may differ from the scene's only in numbers that tracing does not depend on. */
    const kr_realtime_params *settings;
    /* One for each of the scene's materials. One with no model is left as it is. */
    const kr_material *materials;
    int halvings; /* the samples that are shaded are halved this often, but are at least one */
    int threads;
} kr_gbuffer_shading;

/* Writes the hair's radiance in each pixel of the film's window, in rows from the top. */
kr_status kr_gbuffer_shade(kr_gbuffer *gbuffer, const kr_gbuffer_shading *shading, kr_rgb *pixels,
                           kr_error *error);
