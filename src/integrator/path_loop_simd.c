/* The path loop.
 *
 * A path alternates between following a ray and scattering at a vertex, until it leaves the scene
 * or Russian roulette ends it. pbrt follows one path at a time through those steps. Here each step
 * is a stage with a queue of paths, and works on 16 of them at once in SIMD lanes, as in a
 * wavefront path tracer (Laine, Karras and Aila 2013, "Megakernels Considered Harmful"; pbrt-v4,
 * chapter 15). The pool of paths is small, so that they and the BVH nodes that they need stay in
 * the cache.
 *
 * stages/ has a file for each stage. shading/ has what differs between kinds of vertex, and
 * transmittance/ has the ways to trace a shadow ray. */
#include "integrator/shading/shading.h"
#include "integrator/stages/stages.h"

/* Returns the shading of the hits in a queue. */
static const kr_shading *shading_of(const kr_path_pool *pool, kr_queue_id hits) {
    if (hits == KR_QUEUE_LAMBERTIAN || hits == KR_QUEUE_FIRST_LAMBERTIAN)
        return &kr_lambertian_shading;
    if (hits != KR_QUEUE_HAIR)
        return &kr_surface_shading;
    if (pool->tracer->hair_pass)
        return &kr_realtime_shading;
    if (pool->tracer->settings->integrator == KR_INTEGRATOR_DUAL_SCATTERING)
        return &kr_dual_scattering_shading;
    return pool->stream->training ? &kr_pilot_hair_shading : &kr_hair_shading;
}

/* Shades a packet of hits: adds the light that is emitted there and the light that arrives
 * directly, and then continues each path in a new direction. */
static void shade_hits(kr_path_pool *pool, const kr_shading *shading, kr_vertices *vertices) {
    /* Find the geometry and the media at each hit. */
    shading->find_interactions(pool, vertices);

    /* Add emission that the ray has hit, with its multiple importance sampling (MIS) weight. */
    kr_add_surface_emission(pool, vertices);

    /* End the paths that have reached a light or the maximum depth, and get the others' BSDFs. */
    kr_end_at_max_depth(pool, vertices);
    if (!vertices->packet.active)
        return;
    kr_vertex_sampling sampling = {0};
    shading->set_up_bsdfs(pool, vertices, &sampling);
    if (!vertices->packet.active)
        return;

    /* Sample direct lighting, by next-event estimation: select a light, sample a point on it, and
     * trace a shadow ray. */
    kr_sample_direct_lighting(pool, vertices, &sampling.lights);

    /* Sample the BSDF for the next direction, update the throughput, and play Russian roulette. */
    kr_scatter(pool, vertices, &sampling.bsdf);
}

void kr_trace_samples(const kr_tracer *tracer, const kr_sample_stream *stream,
                      kr_ray_counts *counts) {
    kr_path_pool pool;
    kr_vertices vertices;
    kr_path_packet *packet = &vertices.packet;
    kr_pool_init(&pool, tracer, stream, stream->training ? &kr_pilot_observer : NULL);

    while (kr_pool_begin_round(&pool)) {
        /* Start new paths at the camera, in place of those that have ended. */
        while (kr_pool_start_paths(&pool, packet))
            kr_trace_camera_rays(&pool, packet);

        /* For a ray in a medium, sample the distance at which it will scatter. */
        while (kr_pool_take(&pool, KR_QUEUE_FREE_FLIGHT, packet))
            kr_sample_free_flights(&pool, packet);

        /* Find each ray's nearest hit. */
        while (kr_pool_take(&pool, KR_QUEUE_INTERSECT, packet))
            kr_intersect_rays(&pool, packet);

        /* Attenuate the rays in a medium, and scatter those that reach that distance unblocked. */
        while (kr_pool_take(&pool, KR_QUEUE_MEDIUM, packet))
            kr_scatter_in_media(&pool, &vertices);

        /* Add the emission of infinite lights to the rays that have left the scene. */
        while (kr_pool_take(&pool, KR_QUEUE_ESCAPED, packet))
            kr_add_infinite_lights(&pool, packet);

        /* Shade the rays that have hit something, one kind of hit at a time. */
        for (kr_queue_id hits = KR_QUEUE_LAMBERTIAN; hits < KR_QUEUES; hits++)
            while (kr_pool_take(&pool, hits, packet))
                shade_hits(&pool, shading_of(&pool, hits), &vertices);
    }

    counts->rays += pool.counts.rays;
    counts->shadow_rays += pool.counts.shadow_rays;
    counts->overflows += pool.counts.overflows;
}
