/* Going on from a vertex: its weight, its medium, and Russian roulette. */
#include "integrator/walk.h"

/* A path whose throughput falls below this plays roulette to get back up to it. The first hits on
 * surfaces are well stratified, so there the roulette's own noise would stand out; and a faint
 * gloss may be mirroring a lamp. */
#define ROULETTE_AT_FIRST 0.05F
#define ROULETTE_ON_SURFACES 0.25F
#define ROULETTE_IN_SOLIDS 1.0F
#define ROULETTE_ELSEWHERE 0.5F

/* In a closed white room the throughput never falls. Past this length, paths must take a risk. A
 * dense medium needs far more steps than a room, so they count for less. */
#define LONG_PATH 512
#define LONG_PATH_RISK 0.002F
#define STEP_IN_MEDIUM (1 / 128.F)

void kr_walk_cross(kr_walk *walk, const kr_interaction *at, kr_bsdf_value *value, kr_media *media) {
    float clear = kr_sum3(value->lobes[KR_TRANSMISSION]),
          dense = kr_sum3(value->lobes[KR_SUBSURFACE]);
    int lobe = dense > 0 ? KR_SUBSURFACE : KR_TRANSMISSION;
    if (clear > 0 && dense > 0) {
        lobe = kr_random_next(&walk->random) * (clear + dense) < dense ? KR_SUBSURFACE
                                                                       : KR_TRANSMISSION;
        value->total = value->lobes[lobe] *= (clear + dense) / kr_sum3(value->lobes[lobe]);
        value->lobes[KR_SUBSURFACE + KR_TRANSMISSION - lobe] = kr_splat(0);
    }
    kr_media_cross(media, walk->tracer->world, at, lobe);
}

static float least_throughput(const kr_walk *walk, bool in_medium) {
    if (in_medium)
        return walk->media.count && !walk->drifts ? ROULETTE_IN_SOLIDS : ROULETTE_ELSEWHERE;
    if (kr_ray_leaves_strand(&walk->ray))
        return ROULETTE_ELSEWHERE;
    return walk->depth < 2 ? ROULETTE_AT_FIRST : ROULETTE_ON_SURFACES;
}

bool kr_walk_move_on(kr_walk *walk, bool in_medium) {
    float step = in_medium ? STEP_IN_MEDIUM : 1, least = least_throughput(walk, in_medium);
    bool in_solid = in_medium && walk->media.count;
    float chance = kr_min(kr_walk_is_guided(walk) ? 1 : kr_max3(walk->throughput) / least,
                          walk->length < LONG_PATH ? 1 : 1 - LONG_PATH_RISK * step);
    if (chance < 1 && (in_solid ? kr_random_next(&walk->random)
                                : kr_walk_numbers(walk, KR_SET_ROULETTE)[0]) >= chance)
        return false;
    walk->throughput /= chance;
    walk->found_share = kr_splat(1);
    walk->depth++;
    walk->first_set += in_solid ? 0 : KR_SETS_PER_VERTEX;
    walk->bounces += !kr_walk_in_subsurface(walk);
    walk->length += step;
    return true;
}

bool kr_walk_turn(kr_walk *walk, const kr_interaction *at, kr_bsdf_sample *sample) {
    if (kr_is_solid(at) && kr_interaction_crosses(at, sample->wi))
        kr_walk_cross(walk, at, &sample->value, &walk->media);
    walk->throughput *= sample->value.total / sample->value.pdf;
    if (!kr_is_finite3(walk->throughput + sample->wi)) { /* a bug: let the film count it */
        walk->layers[0] = kr_splat(NAN);
        return false;
    }
    if (walk->depth == 0)
        kr_walk_note_first_sample(walk, &sample->value);
    walk->ray = kr_interaction_ray(at, kr_normalize(sample->wi), INFINITY);
    walk->ray_pdf = sample->value.pdf;
    if (kr_is_solid(at))
        walk->outward = at->point.normal * -copysignf(1, kr_dot(at->point.normal, sample->wi));
    if (walk->vertex.averaged && walk->tracer->lights->can_be_hit) { /* MIS needs one density */
        kr_bsdf_value value;
        at->material->model->eval(walk->vertex.averaged, sample->wi, &walk->random, &value);
        walk->ray_pdf = kr_max(value.pdf, 1e-20F);
    }
    return kr_walk_move_on(walk, false);
}
