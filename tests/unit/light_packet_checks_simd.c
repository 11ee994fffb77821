#include "unit/light_packet_checks.h"

#include "light/light_packet.h"
#include "support/support.h"

enum { ROUNDS = 128 };

/* Rounding may tip a lane into the next light or texel, or be magnified at a light's rim. */
enum { MAX_ODD_LANES = ROUNDS * KR_LANES / 100 };

/* The inputs and the results of one packet. */
typedef struct packet {
    kr_light_contexts contexts;
    kr_vfloat4 u;
    kr_light_samples samples;
    kr_mask lit;
} packet;

static void set_inputs(packet *p, int lane, kr_light_context context, kr_float4 u) {
    kr_vset_lane(&p->contexts.position, lane, context.position);
    kr_vset_lane(&p->contexts.normal, lane, context.normal);
    p->u.x[lane] = u[0], p->u.y[lane] = u[1], p->u.z[lane] = u[2], p->u.w[lane] = u[3];
}

static kr_light_context context_of(const packet *p, int lane) {
    return (kr_light_context){kr_vlane(&p->contexts.position, lane),
                              kr_vlane(&p->contexts.normal, lane)};
}

static kr_light_sample sample_of(const packet *p, int lane) {
    const kr_light_samples *s = &p->samples;
    return (kr_light_sample){kr_vlane(&s->direction, lane), s->t_max[lane],
                             kr_vlane(&s->radiance, lane), s->pdf[lane]};
}

static bool is_close(float a, float b, float tolerance) {
    return a == b || fabsf(a - b) <= tolerance * fabsf(b);
}

static bool is_close3(kr_vec3 a, kr_vec3 b, float tolerance) {
    return kr_max3(kr_abs4(a - b)) <= tolerance * kr_max3(kr_abs4(b));
}

static bool samples_agree(kr_light_sample a, kr_light_sample b, float tolerance) {
    return is_close3(a.direction, b.direction, tolerance) &&
           is_close(a.t_max, b.t_max, tolerance) && is_close3(a.radiance, b.radiance, tolerance) &&
           is_close(a.pdf, b.pdf, tolerance);
}

static bool matches_scalar(const kr_light_sampler *sampler, int group, const packet *p, int lane) {
    kr_light_context context = context_of(p, lane);
    kr_sampled_light scalar;
    if (!kr_select_and_sample_light(sampler, group, &context, kr_vlane4(&p->u, lane), &scalar))
        return !kr_has_lane(p->lit, lane);
    return kr_has_lane(p->lit, lane) && p->samples.lights[lane] == scalar.light &&
           kr_has_lane(p->samples.is_delta, lane) == kr_light_is_delta(scalar.light) &&
           samples_agree(sample_of(p, lane), scalar.sample, 1e-3F);
}

/* Samples one lane again, in another place of a packet whose other lanes hold NaN. */
static bool is_same_alone(const kr_light_sampler *sampler, int group, const packet *p, int lane) {
    int place = (lane + 5) % KR_LANES;
    packet alone;
    for (int other = 0; other < KR_LANES; other++)
        set_inputs(&alone, other, (kr_light_context){kr_splat(NAN), kr_splat(NAN)}, kr_splat(NAN));
    set_inputs(&alone, place, context_of(p, lane), kr_vlane4(&p->u, lane));
    alone.lit = kr_light_sampler_sample_packet(sampler, group, kr_lane_if(true, place),
                                               &alone.contexts, &alone.u, &alone.samples);
    return alone.lit == kr_lane_if(kr_has_lane(p->lit, lane), place) &&
           (!alone.lit || samples_agree(sample_of(&alone, place), sample_of(p, lane), 0));
}

static bool reaches_own_light(const packet *p, int lane) {
    const kr_instance *instance = p->samples.lights[lane]->instance;
    if (!instance || instance->shape->kind != KR_SHAPE_QUADRIC)
        return false;
    kr_line ray = {context_of(p, lane).position, sample_of(p, lane).direction};
    double distances[2];
    kr_quadric_intersect(&instance->shape->quadric, kr_line_widen(ray), distances);
    return distances[0] <= p->samples.t_max[lane];
}

void check_light_samples(const kr_light_sampler *sampler, int group, const char *what) {
    kr_random random = kr_random_stream(1, 0);
    int odd = 0, dependent = 0, too_long = 0, lit = 0;
    for (int round = 0; round < ROUNDS; round++) {
        packet p;
        for (int lane = 0; lane < KR_LANES; lane++) {
            kr_light_context context = {4 * kr_random_next4(&random) - 2, kr_splat(0)};
            context.normal = lane % 3 ? random_direction(&random) : context.normal;
            set_inputs(&p, lane, context, kr_random_next4(&random));
        }
        p.lit = kr_light_sampler_sample_packet(sampler, group, KR_ALL_LANES, &p.contexts, &p.u,
                                               &p.samples);
        for (int lane = 0; lane < KR_LANES; lane++) {
            odd += !matches_scalar(sampler, group, &p, lane);
            dependent += !is_same_alone(sampler, group, &p, lane);
            too_long += kr_has_lane(p.lit, lane) && reaches_own_light(&p, lane);
            lit += kr_has_lane(p.lit, lane);
        }
    }
    cr_expect_gt(lit, 4 * MAX_ODD_LANES, "only %d lanes are lit by %s", lit, what);
    cr_expect_leq(odd, MAX_ODD_LANES, "%d lanes differ from scalar code for %s", odd, what);
    cr_expect_eq(dependent, 0, "%d lanes depend on their neighbours for %s", dependent, what);
    cr_expect_eq(too_long, 0, "%d shadow rays reach their light for %s", too_long, what);
}

void check_infinite_light(const kr_light *light, const char *what) {
    kr_random random = kr_random_stream(2, 0);
    int odd = 0;
    for (int round = 0; round < ROUNDS; round++) {
        kr_vvec3 directions;
        for (int lane = 0; lane < KR_LANES; lane++)
            kr_vset_lane(&directions, lane, lane ? random_direction(&random) : kr_splat(NAN));
        kr_vrgb radiance;
        kr_vfloat pdf;
        kr_mask lanes = KR_ALL_LANES & ~kr_first_lanes(1);
        kr_infinite_light_radiance_packet(light, lanes, &directions, &radiance, &pdf);
        KR_FOR_LANES (lane, lanes) {
            float scalar_pdf = 0;
            kr_rgb scalar = light->radiance(light, kr_vlane(&directions, lane), &scalar_pdf);
            odd += !is_close3(kr_vlane(&radiance, lane), scalar, 1e-3F) ||
                   !is_close(pdf[lane], scalar_pdf * light->pmf, 1e-3F);
        }
    }
    cr_expect_leq(odd, MAX_ODD_LANES, "%d lanes differ from scalar code for %s", odd, what);
}
