/* Continuing paths from their hits: BSDF sampling, splitting and Russian roulette. */
#include "integrator/russian_roulette.h"
#include "integrator/spawn.h"
#include "integrator/stages/stages.h"

/* One branch of each lane's path, while it is being made. */
typedef struct branches {
    kr_vpath state;
    kr_bsdf_samples samples;
    kr_path *paths[KR_LANES]; /* the idle path in the lanes that have none */
    kr_mask alive;
} branches;

/* Sets the state from which branch `i` of each lane starts. */
KR_INLINE void start_branches(const kr_vpath *parent, const kr_bsdf_sampling *sampling, int i,
                              kr_vpath *state) {
    *state = *parent;
    if (!sampling->splits_evenly) {
        state->sampler.key += (uint32_t)i * kr_vmix(state->sampler.vertex + state->sampler.key);
    } else {
        kr_vfloat count = kr_vto_float(sampling->counts);
        state->sampler = kr_vsampler_split(state->sampler, sampling->counts, i);
        state->throughput = kr_vscale(state->throughput, 1 / count);
        state->split_factor *= count;
    }
    state->sampler.counter = kr_vmix(state->sampler.counter + (uint32_t)i);
}

/* Samples the BSDF for branch `i` of each of `lanes`, and plays Russian roulette. */
static void sample_branches(kr_path_pool *pool, kr_vertices *vertices,
                            const kr_bsdf_sampling *sampling, kr_mask lanes, int i,
                            branches *next) {
    kr_vpath *state = &next->state;
    start_branches(&vertices->state, sampling, i, state);
    lanes = sampling->sample(pool, vertices, lanes, &state->sampler, i, &next->samples);
    state->throughput = kr_vmul(state->throughput, next->samples.weight);

    /* A weight that is not finite is a bug in a BSDF. A NaN lets the film count the sample as bad.
     */
    kr_vvec3 both = kr_vabs3(kr_vadd(state->throughput, next->samples.wi));
    kr_mask is_finite = kr_vless(both.x + both.y + both.z, kr_vsplat(INFINITY));
    KR_FOR_LANES (lane, lanes & ~is_finite)
        vertices->packet.paths[lane]->sample->layers[0] = kr_splat(NAN);
    lanes &= is_finite;

    kr_vfloat survival = kr_survival_probability(state, sampling->roulette_threshold, 1);
    if (lanes & kr_vless(survival, kr_vsplat(1)))
        lanes &= kr_russian_roulette(
            state, survival,
            kr_vsampler_get_2d(pool->tracer->sobol_pairs, &state->sampler, KR_SET_ROULETTE).u);
    next->alive = lanes;
}

/* Gives each branch its ray, and the extras that go with it. Returns the lanes that have bounced,
 * which those that went straight through a smooth thin wall have not. */
static kr_mask spawn_rays(const kr_path_pool *pool, const kr_vertices *vertices, branches *next) {
    kr_vec3 wi[KR_LANES];
    kr_vstore(wi, kr_vxyzw(next->samples.wi, kr_vsplat(0)));
    kr_mask bounced = next->alive & ~vertices->has_bsdf;
    KR_FOR_LANES (lane, bounced)
        kr_vertex_spawn_ray(pool, vertices, lane, wi[lane], INFINITY, &next->paths[lane]->ray);
    KR_FOR_LANES (lane, next->alive & vertices->has_bsdf)
        bounced |= kr_lane_if(kr_path_leave_hit(pool, vertices, lane, next->paths[lane], wi[lane],
                                                next->samples.pdf[lane],
                                                &next->samples.by_lane[lane].value),
                              lane);
    KR_FOR_LANES (lane, pool->has_extras ? bounced : 0) {
        kr_path *path = next->paths[lane];
        path->extras->emission_weight = kr_splat(1);
        if (path->depth == 0 && pool->has_lobe_layers)
            kr_record_first_sample(path, kr_has_lane(vertices->has_bsdf, lane)
                                             ? &next->samples.by_lane[lane].value
                                             : NULL);
    }
    return bounced;
}

/* Moves each branch on to its next vertex, with what MIS needs if its ray hits a light. */
static void advance(kr_path_pool *pool, const kr_vertices *vertices, kr_mask bounced,
                    branches *next) {
    kr_vpath *state = &next->state;
    kr_mask uses_a_bounce = bounced;
    KR_FOR_LANES (lane, pool->has_media ? bounced : 0)
        uses_a_bounce &= ~kr_lane_if(kr_path_in_subsurface(next->paths[lane]), lane);
    state->scatter_pdf = kr_vselect(bounced, next->samples.pdf, state->scatter_pdf);
    state->depth += kr_vone_if(bounced);
    state->bounces_left -= kr_vone_if(uses_a_bounce);
    state->sampler.vertex += 1;
    kr_vpath_store(next->paths, state);

    kr_path *moved[KR_LANES];
    memcpy(moved, next->paths, sizeof moved);
    KR_FOR_LANES (lane, next->alive & ~bounced)
        moved[lane] = &pool->idle_path;
    KR_SCATTER3(moved, previous.position, vertices->context.position);
    KR_SCATTER3(moved, previous.normal, vertices->context.normal);
}

/* A path's last branch is the path itself, and the others are copies that go on its stack. */
void kr_scatter(kr_path_pool *pool, kr_vertices *vertices, const kr_bsdf_sampling *sampling) {
    kr_path *const *paths = vertices->packet.paths;
    kr_path *tops[KR_LANES];
    KR_FOR_LANES (lane, vertices->packet.active) {
        tops[lane] = paths[lane];
        paths[lane]->is_intersected = false;
    }
    kr_mask lanes = vertices->packet.active & ~kr_futile_bounces(pool->tracer, vertices),
            continued = 0;
    for (int i = 0; (lanes &= kr_vnegative_int(i - sampling->counts)); i++) {
        branches next;
        sample_branches(pool, vertices, sampling, lanes, i, &next);
        kr_mask is_last = kr_vequal_int(sampling->counts, kr_vsplat_int(i + 1));
        for (int lane = 0; lane < KR_LANES; lane++)
            next.paths[lane] = kr_has_lane(next.alive, lane) ? paths[lane] : &pool->idle_path;
        KR_FOR_LANES (lane, next.alive & ~is_last) {
            next.paths[lane] = tops[lane] = kr_pool_push_branch(pool, paths[lane], tops[lane]);
            tops[lane]->random = kr_random_stream(paths[lane]->random.state, (uint64_t)i);
        }
        advance(pool, vertices, spawn_rays(pool, vertices, &next), &next);
        KR_FOR_LANES (lane, sampling->finish ? next.alive : 0)
            sampling->finish(pool, vertices, lane, i, next.paths[lane]);
        continued |= next.alive & is_last;
    }

    KR_FOR_LANES (lane, vertices->packet.active & ~continued)
        paths[lane]->has_ended = true;
    KR_FOR_LANES (lane, vertices->packet.active) {
        if (tops[lane]->has_ended)
            kr_pool_end_path(pool, tops[lane]);
        else
            kr_pool_follow_ray(pool, tops[lane]);
    }
}
