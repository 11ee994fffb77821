#include "integrator/realtime/draw.h"

#include "integrator/realtime/fragments.h"
#include "integrator/realtime/shading.h"
#include "integrator/stages/stages.h"

/* Unless all are shaded, a sample shades at most this many fragments, which are chosen by their
 * weights. The mean is the same, and a pixel's samples then cost little more than exact ones. */
enum { SAMPLED_FRAGMENTS = 4 };

/* When all fragments are shaded, one that leaves less than this share of the sample takes the rest
 * too. */
#define MIN_TRANSMITTANCE 1e-3F

/* The context of `add_light`. */
typedef struct drawing {
    const kr_path_pool *pool;
    const kr_path *path;
    kr_rgb weight;
    kr_fragment_shader shader;
} drawing;

static void add_light(void *context, const kr_incident_light *incident) {
    drawing *d = context;
    kr_shaded_light shaded;
    kr_shade_fragment(&d->shader, incident, &shaded);
    kr_add_direct_light(d->pool, d->path, incident->light, shaded.own.total * d->weight,
                        &shaded.own);
    const kr_rgb multiple = shaded.dual_scattering * d->weight;
    if (d->path->depth == 0)
        kr_add_multiple_scattering(d->pool, d->path, incident->light, multiple);
    else
        kr_add_direct_light(d->pool, d->path, incident->light, multiple, &shaded.own);
}

void kr_draw_fragment(kr_path_pool *pool, kr_path *path, const kr_interaction *at, kr_rgb weight,
                      int number) {
    const kr_fragment_recorder *recorder = pool->stream->recorder;
    drawing d;
    kr_lit_fragment fragment = {
        pool->tracer,  at, path,     kr_hash(~(uint64_t)path->sampler.key, (uint64_t)number),
        &pool->counts, &d, add_light};
    if (recorder) {
        recorder->fragment(recorder->context, &path->sample->pixel, at, weight);
        fragment.context = recorder->context;
        fragment.receive = recorder->light;
    } else {
        d.pool = pool;
        d.path = path;
        d.weight = weight;
        kr_fragment_shader_setup(pool->tracer->hair_pass, at->material, &at->point, at->wo,
                                 &d.shader);
    }
    kr_light_fragment(&fragment);
}

/* One camera ray's compositing. Each fragment owns an interval of [0, 1) as long as its weight, and
 * what lies behind them all owns the rest. Evenly spaced points in [0, 1) choose among them, which
 * is systematic resampling. */
typedef struct compositor {
    kr_path_pool *pool;
    kr_path *path;
    int points;          /* their number, or 0 if every fragment is shaded */
    float offset;        /* of the first point, as a share of their spacing */
    float aov_point;     /* chooses the hit that the AOVs describe */
    float transmittance; /* the share of the sample that no fragment has covered yet */
    float drawn;         /* the sum of the weights with which fragments were drawn */
    int drawn_count;
    bool has_aovs;
} compositor;

/* The share of the sample, as the points estimate it, that the fragments so far cover. */
static float covered_share(const compositor *c) {
    if (c->points == 0)
        return c->transmittance < MIN_TRANSMITTANCE ? 1 : 1 - c->transmittance;
    const float points = (float)c->points;
    return kr_clamp(ceilf((1 - c->transmittance) * points - c->offset), 0, points) / points;
}

static void draw(compositor *c, const kr_hair_fragment *fragment, float weight) {
    kr_path *path = c->path;
    kr_interaction at;
    kr_fragment_interaction(c->pool->tracer, &fragment->ray, &fragment->hit, &at);
    const kr_material *material = path->sample->first_material = at.material;
    const kr_rgb throughput = path->throughput * weight;
    if (kr_material_may_emit(material))
        kr_add_emission(c->pool, path, NULL,
                        throughput * material->model->emission(material->data, &at.point, at.wo));
    if (path->bounces_left > 0)
        kr_draw_fragment(c->pool, path, &at, throughput, c->drawn_count++);
    path->sample->first_material = NULL;
    if (c->has_aovs || c->drawn + weight <= c->aov_point || !c->pool->tracer->layers->has_first_hit)
        return;
    kr_path described = *path;
    described.ray = fragment->ray;
    described.hit = fragment->hit;
    kr_write_first_hit_aovs(c->pool, &described);
    c->has_aovs = true;
}

/* Composites the fragments in front of the path's hit. Returns true if they cover the sample. In a
 * medium, the one fragment that is chosen becomes the path's hit instead, so that the path loop
 * applies the medium to it. */
static bool composite(compositor *c) {
    kr_path *path = c->path;
    kr_ray ray = path->ray;
    ray.t_max = path->has_hit ? path->hit.distance : ray.t_max;
    kr_fragment_list list;
    kr_fragment_list_start(c->pool->tracer, &ray, &list);
    for (kr_hair_fragment fragment; c->drawn < 1 && kr_fragment_list_next(&list, &fragment);) {
        c->transmittance *= 1 - fragment.alpha;
        const float covered = covered_share(c);
        if (covered <= c->drawn)
            continue;
        if (c->points == 1) {
            path->ray = fragment.ray;
            path->hit = fragment.hit;
            path->has_hit = true;
            return true;
        }
        draw(c, &fragment, covered - c->drawn);
        c->drawn = covered;
    }
    return c->drawn == 1;
}

void kr_draw_blended_hair(kr_path_pool *pool, kr_path *path, const kr_dline *line,
                          bool is_in_medium) {
    const kr_tracer *tracer = pool->tracer;
    const kr_hair_pass *pass = tracer->hair_pass;
    const kr_float4 u = kr_sample_get_4d(pool, path->sample, KR_SET_FRAGMENTS);
    compositor c = {pool, path, .offset = u[0], .aov_point = u[1], .transmittance = 1};
    c.points = is_in_medium ? 1 : pass->shades_all_fragments ? 0 : SAMPLED_FRAGMENTS;
    do {
        path->ray.cards = pass->draws_cards ? KR_CARDS_SKIPPED : KR_CARDS_BY_ALPHA_TEST;
        path->has_hit = kr_accel_intersect(tracer->accel,
                                           pass->wide_strands ? KR_SUBSET_SURFACES : KR_SUBSET_ALL,
                                           &path->ray, &path->hit);
    } while (!composite(&c) && !path->has_hit &&
             kr_accel_restart_camera_ray(tracer->accel, line,
                                         kr_camera_ray_length(tracer->camera, line), &path->ray));
    path->ray.cards = KR_CARDS_BY_ALPHA_TEST;

    kr_camera_sample *sample = path->sample;
    path->throughput *= 1 - c.drawn;
    sample->alpha = path->has_hit || !tracer->transparent ? 1 : c.drawn;
    if (path->has_hit && tracer->layers->has_first_hit && !c.has_aovs)
        kr_write_first_hit_aovs(pool, path);
    const int coverage = tracer->layers->first[KR_AOV_HAIR_COVERAGE];
    if (!coverage)
        return;
    const kr_instance *behind = path->has_hit ? &pool->instances[path->hit.id.instance] : NULL;
    const bool is_hair_behind =
        behind &&
        kr_classify_hair(behind->shape->kind == KR_SHAPE_STRANDS,
                         kr_instance_material(behind, path->hit.id.primitive)) != KR_NOT_HAIR;
    sample->layers[coverage] = (kr_float4){is_hair_behind ? 1 : c.drawn, 1};
}
