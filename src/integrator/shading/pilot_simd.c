/* The pilot pass's view of the path loop. Its paths are traced like any others, and this file keeps
 * the records of what each of their rays finds (guiding/rrs_records.h). */
#include "integrator/shading/shading.h"

/* Starts a camera ray's record. A path that starts on a surface is not followed. */
static bool start_record(kr_path_pool *pool, kr_path *path) {
    kr_camera_sample *sample = path->sample;
    kr_rrs_path_record *record = sample->record =
        kr_rrs_batch_add_path(pool->stream->training, sample->pixel.x, sample->pixel.y);
    path->estimate = &record->estimate;
    record->first_hit = KR_HIT_NOTHING;
    if (path->has_hit)
        record->first_hit =
            pool->tracer->world->instances.items[path->hit.id.instance].hair == KR_HAIR_PHYSICAL
                ? KR_HIT_HAIR
                : KR_HIT_OTHER;
    return record->first_hit != KR_HIT_OTHER;
}

static void record_light(const kr_path_pool *pool, const kr_path *path, const kr_light *light,
                         kr_rgb radiance, int scatterings) {
    kr_rrs_path_record *record = path->sample->record;
    int part = kr_rrs_light_part(pool->tracer->rrs_cache, light);
    path->estimate->one_step[part] += radiance;
    record->radiance += radiance;
    if (part == KR_CONTROL_LIGHT && scatterings > 1 && kr_sample_starts_on_fiber(path->sample))
        record->multiple += radiance;
}

const kr_path_observer kr_pilot_observer = {start_record, record_light};

/* Counts the shadow rays that arrive. The noise of their roulette is not the scattered ray's to
 * answer for, so this also takes it out of that ray's estimate. A ray that was skipped counts at
 * the visibility that has been learned. */
static void record_shadow_rays(kr_path_pool *pool, kr_vertices *vertices,
                               const kr_shadow_roulette *roulette, kr_mask traced,
                               kr_mask arrived) {
    const kr_rrs_cache *cache = pool->tracer->rrs_cache;
    const kr_light_samples *light = roulette->light;
    kr_rrs_batch *batch = pool->stream->training;
    KR_FOR_LANES (lane, roulette->lanes) {
        int bin = kr_rrs_shadow_bin(cache, &vertices->lanes[lane].hair.depths, light->lights[lane],
                                    kr_vlane(&light->direction, lane));
        float share = cache->visibility[bin];
        if (kr_has_lane(traced, lane)) {
            batch->shadow_rays[bin]++;
            batch->unoccluded[bin] += kr_has_lane(arrived, lane) ? 1.F : 0.F;
            share = kr_has_lane(arrived, lane) ? 1 - 1 / roulette->survival[lane] : 0;
        }
        vertices->packet.paths[lane]
            ->estimate->one_step[kr_rrs_light_part(cache, light->lights[lane])] +=
            kr_vlane(&roulette->weight, lane) * kr_vlane(&light->radiance, lane) *
            (share / light->pdf[lane]);
    }
}

/* Gives a new branch's ray a record of its own. */
static void record_ray(kr_path_pool *pool, kr_vertices *vertices, int lane, int branch,
                       kr_path *path) {
    path->estimate = kr_rrs_batch_add_ray(pool->stream->training, path->estimate,
                                          &vertices->lanes[lane].hair.predictions.branches[branch],
                                          path->throughput);
}

/* A vertex in hair ends the one-step estimate of the ray that hit it, with its prediction. */
static void set_up_bsdfs(kr_path_pool *pool, kr_vertices *vertices, kr_vertex_sampling *sampling) {
    kr_set_up_hair(pool, vertices, sampling);
    KR_FOR_LANES (lane, vertices->packet.active & ~kr_futile_bounces(pool->tracer, vertices))
        for (int part = 0; part < KR_LIGHT_PARTS; part++)
            vertices->packet.paths[lane]->estimate->one_step[part] +=
                vertices->lanes[lane].hair.predictions.total[part];
    /* The estimate over a strand's offsets is near enough to learn from, and needs no more rays. */
    sampling->lights.resample = NULL;
    sampling->lights.observe = record_shadow_rays;
    sampling->bsdf.finish = record_ray;
}

const kr_shading kr_pilot_hair_shading = {kr_find_interactions, set_up_bsdfs};
