/* Starting paths: sampling the film and the lens, and intersecting the camera rays. They are
 * coherent, so they are intersected in packets of their own. */
#include "integrator/realtime/draw.h"
#include "integrator/stages/stages.h"

/* Generates a camera ray. u[0] and u[1] sample the pixel's filter, and u[2] and u[3] the lens. */
static kr_dline generate_ray(const kr_tracer *tracer, const kr_pixel_sample *pixel, kr_float4 u) {
    if (pixel->stratum) {
        int column = (pixel->stratum - 1) % KR_STRATA_ACROSS,
            row = (pixel->stratum - 1) / KR_STRATA_ACROSS;
        u[0] = kr_min(((float)column + u[0]) / KR_STRATA_ACROSS, KR_BELOW_ONE);
        u[1] = kr_min(((float)row + u[1]) / KR_STRATA_ACROSS, KR_BELOW_ONE);
    }
    return kr_camera_ray(tracer->camera, pixel->x + 0.5 + kr_filter_offset(tracer->filter, u[0]),
                         pixel->y + 0.5 + kr_filter_offset(tracer->filter, u[1]),
                         (kr_uv){u[2], u[3]});
}

/* Finds the solids that a camera ray starts in. Returns whether it starts in a medium. */
static bool enter_media(const kr_tracer *tracer, kr_path *path, const kr_dline *line) {
    kr_path_extras *extras = path->extras;
    /* Unless the rays start at the lens, each pixel's may start in a different solid. */
    if (tracer->camera->is_orthographic || tracer->camera->near > 0)
        kr_medium_stack_init_at(tracer->accel, tracer->world, line->origin, &extras->medium_stack);
    else
        kr_medium_stack_copy(&extras->medium_stack, &tracer->scene_media->at_camera);
    path->throughput = kr_splat(kr_square(kr_medium_stack_ior(&extras->medium_stack)));
    if (!kr_random_walk_start(&extras->walk, tracer->scene_media, &extras->medium_stack))
        return false;
    extras->walk.precise_origin = line->origin;
    extras->walk.origin_offset =
        (float)kr_ddot(kr_dsub(kr_widen(path->ray.line.origin), line->origin), line->direction);
    return true;
}

/* Draws the realtime integrator's blended hair, and sends the path on to what lies behind it. */
static void blend_hair(kr_path_pool *pool, kr_path *path, const kr_dline *line) {
    path->throughput = kr_splat(1);
    path->is_intersected = true;
    bool is_in_medium = pool->has_media && enter_media(pool->tracer, path, line);
    kr_draw_blended_hair(pool, path, line, is_in_medium);
    if (is_in_medium && enter_media(pool->tracer, path, line)) /* again, as its ray has moved */
        kr_pool_enqueue(pool, KR_QUEUE_FREE_FLIGHT, path);
    else if (kr_max3(path->throughput) > 0)
        kr_pool_follow_hit(pool, path);
    else
        kr_pool_end_path(pool, path);
}

void kr_trace_camera_rays(kr_path_pool *pool, kr_path_packet *packet) {
    const kr_tracer *tracer = pool->tracer;
    const kr_vsampler sampler = kr_vsampler_load(packet->paths);
    kr_float4 u[KR_LANES];
    kr_vstore(u, kr_vsampler_get_4d(tracer->sobol_pairs, &sampler, KR_SET_CAMERA));

    /* A ray from far away is traced in stretches, which start near what it may hit (accel.h). */
    kr_dline lines[KR_LANES];
    KR_FOR_LANES (lane, packet->active) {
        kr_path *path = packet->paths[lane];
        lines[lane] = generate_ray(tracer, &path->sample->pixel, u[lane]);
        kr_accel_start_camera_ray(tracer->accel, &lines[lane],
                                  kr_camera_ray_length(tracer->camera, &lines[lane]),
                                  (uint32_t)path->random.state, &path->ray);
        pool->counts.rays++;
    }
    if (tracer->hair_pass && kr_hair_pass_blends(tracer->hair_pass)) {
        KR_FOR_LANES (lane, packet->active)
            blend_hair(pool, packet->paths[lane], &lines[lane]);
        return;
    }
    for (kr_mask lanes = packet->active; lanes;) {
        kr_find_nearest_hits(pool, packet, lanes);
        KR_FOR_LANES (lane, lanes) {
            kr_path *path = packet->paths[lane];
            if (path->has_hit ||
                !kr_accel_restart_camera_ray(tracer->accel, &lines[lane],
                                             kr_camera_ray_length(tracer->camera, &lines[lane]),
                                             &path->ray))
                lanes &= ~kr_lane_if(true, lane);
        }
    }

    KR_FOR_LANES (lane, packet->active) {
        kr_path *path = packet->paths[lane];
        path->throughput = kr_splat(1);
        path->is_intersected = true;
        path->sample->alpha = path->has_hit || !tracer->transparent ? 1 : 0;
        if (path->has_hit && tracer->layers->has_first_hit)
            kr_write_first_hit_aovs(pool, path);
        if (pool->observer && !pool->observer->start(pool, path))
            kr_pool_end_path(pool, path);
        else if (pool->has_media && enter_media(tracer, path, &lines[lane]))
            kr_pool_enqueue(pool, KR_QUEUE_FREE_FLIGHT, path);
        else
            kr_pool_follow_hit(pool, path);
    }
}
