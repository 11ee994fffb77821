/* Shading hits of any material, by calling its kr_bsdf_model lane by lane, and deciding how many
 * samples a hit on a surface takes. */
#include "integrator/russian_roulette.h"
#include "integrator/shading/shading.h"
#include "integrator/spawn.h"

/* The samples of the BSDF and of the lights that a camera ray's hit takes when it splits. They
 * share the cost of that ray and of setting up the BSDF, and are stratified with each other. More
 * branches would leave too little time for camera rays, which outlines and textures need. */
enum { BRANCHES_AT_FIRST_HIT = 2, LIGHT_SAMPLES_AT_SPLIT = 4 };

/* The light samples at a first hit that does not split, and at the exit of a subsurface random
 * walk, which was expensive. */
enum { LIGHT_SAMPLES_AT_FIRST_HIT = 2, LIGHT_SAMPLES_AT_SUBSURFACE_EXIT = 4 };

void kr_load_vertices(kr_vertices *vertices) {
    kr_vec3 normals[KR_LANES] = {0};
    KR_FOR_LANES (lane, vertices->packet.active) {
        const kr_light_context context = kr_light_context_at_hit(&vertices->lanes[lane].at);
        vertices->origins[lane] = context.position;
        normals[lane] = context.normal;
    }
    vertices->context =
        (kr_light_contexts){kr_vxyz(kr_vload(vertices->origins)), kr_vxyz(kr_vload(normals))};
    kr_vpath_load(vertices->packet.paths, &vertices->state);
}

/* In a scene with strands or media, most of the noise comes from those, so time that is spent on
 * the other pixels would be wasted. */
void kr_plan_surface_sampling(const kr_path_pool *pool, const kr_vertices *vertices,
                              kr_vertex_sampling *sampling) {
    const kr_tracer *tracer = pool->tracer;
    kr_mask is_first =
        tracer->settings->plain ? 0 : kr_vpath_is_first(&vertices->state) & ~vertices->is_on_strand;
    kr_mask splits = tracer->world->segment_count || pool->has_media ? 0 : is_first;
    const kr_vint one = kr_vsplat_int(1), branches = kr_vsplat_int(BRANCHES_AT_FIRST_HIT);
    sampling->lights.counts =
        kr_vselect_int(splits, kr_vsplat_int(LIGHT_SAMPLES_AT_SPLIT),
                       kr_vselect_int(is_first, kr_vsplat_int(LIGHT_SAMPLES_AT_FIRST_HIT), one));
    sampling->bsdf.counts = kr_vselect_int(splits, branches, one);
    sampling->bsdf.splits_evenly = true;
    sampling->bsdf.roulette_threshold =
        kr_vselect(vertices->is_on_strand, kr_vsplat(KR_ROULETTE_ELSEWHERE),
                   kr_roulette_threshold_on_surfaces(&vertices->state));
}

void kr_load_bsdf_samples(kr_bsdf_samples *samples, kr_mask lanes) {
    static const kr_bsdf_sample none = {0};
    const kr_bsdf_sample *sources[KR_LANES];
    for (int lane = 0; lane < KR_LANES; lane++)
        sources[lane] = kr_has_lane(lanes, lane) ? &samples->by_lane[lane] : &none;
    const kr_vrgb value = kr_vxyz(kr_vgather(sources, offsetof(kr_bsdf_sample, value.total)));
    const kr_vfloat pdf = kr_vgather(sources, offsetof(kr_bsdf_sample, value.pdf)).x;
    samples->wi = kr_vxyz(kr_vgather(sources, offsetof(kr_bsdf_sample, wi)));
    samples->weight = (kr_vrgb){value.x / pdf, value.y / pdf, value.z / pdf};
    samples->pdf = pdf;
}

/* The kr_sample_function of vertices that have a model's BSDF. */
static kr_mask sample_models(kr_path_pool *pool, kr_vertices *vertices, kr_mask lanes,
                             const kr_vsampler *sampler, int branch, kr_bsdf_samples *samples) {
    (void)branch;
    kr_float4 u[KR_LANES];
    kr_vstore(u, kr_vsampler_get_4d(pool->tracer->sobol_pairs, sampler, KR_SET_BSDF));
    kr_mask sampled = 0;
    KR_FOR_LANES (lane, lanes) {
        const kr_vertex *vertex = &vertices->lanes[lane];
        kr_random *random = &vertices->packet.paths[lane]->random;
        kr_bsdf_sample *sample = &samples->by_lane[lane];
        if (!vertex->at.material->model->sample(&vertex->bsdf, u[lane], random, sample))
            continue;
        if (kr_is_solid(&vertex->at) && kr_interaction_crosses(&vertex->at, sample->wi))
            kr_choose_medium(random, &sample->value);
        sampled |= kr_lane_if(true, lane);
    }
    kr_load_bsdf_samples(samples, sampled);
    samples->wi = kr_vnormalize(samples->wi);
    return sampled;
}

/* Limits a path to one wavelength when it first scatters from a dispersive surface. That surface's
 * own emission has been added already, in full colour. */
static void disperse(const kr_path_pool *pool, kr_path *path) {
    if (path->extras->wavelength > 0)
        return;
    const kr_wavelength chosen = kr_sample_wavelength(pool, path->sample);
    path->extras->wavelength = chosen.nanometres;
    path->throughput *= chosen.weight;
}

static void set_up_bsdfs(kr_path_pool *pool, kr_vertices *vertices, kr_vertex_sampling *sampling) {
    kr_mask exits_subsurface = 0;
    KR_FOR_LANES (lane, vertices->packet.active) {
        kr_vertex *vertex = &vertices->lanes[lane];
        const kr_material *material = vertex->at.material;
        if (material->traits & KR_DISPERSES)
            disperse(pool, vertices->packet.paths[lane]);
        if (material->traits & KR_IS_SHADER) /* a real-time shader receives only direct light */
            vertices->packet.paths[lane]->bounces_left = 1;
        if (!kr_has_lane(vertices->has_specular_lobe, lane))
            kr_interaction_smooth(&vertex->at);
        material->model->setup(material->data, &vertex->at.point, vertex->at.wo, &vertex->bsdf);
        exits_subsurface |= kr_lane_if(vertex->at.point.path.in_subsurface, lane);
    }
    vertices->has_bsdf = vertices->packet.active;
    kr_load_vertices(vertices);

    kr_plan_surface_sampling(pool, vertices, sampling);
    sampling->lights.counts =
        kr_vselect_int(pool->tracer->settings->plain ? 0 : exits_subsurface,
                       kr_vsplat_int(LIGHT_SAMPLES_AT_SUBSURFACE_EXIT), sampling->lights.counts);
    sampling->bsdf.sample = sample_models;
}

const kr_shading kr_surface_shading = {kr_find_interactions, set_up_bsdfs};
