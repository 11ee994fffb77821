/* Shading Lambertian surfaces wholly in SIMD lanes. Walls and floors often are such, and most hits
 * are on them. The result is that of bsdf/openpbr/lambertian.c. */
#include "integrator/shading/shading.h"
#include "math/packet_elementary.h"
#include "world/interaction_packet.h"
#include "world/prefetch.h"

/* Returns the cosine of each direction to the shading normal, over pi. That is both the pdf and the
 * BSDF of a white surface. It is 0 below the geometric surface. */
KR_INLINE kr_vfloat cosine_pdf(const kr_vertices *vertices, kr_vvec3 wi) {
    return kr_vselect(kr_vpositive(kr_vdot(wi, vertices->context.normal)),
                      kr_vmax(kr_vdot(wi, vertices->axis), kr_vsplat(0)) * (1 / KR_PI),
                      kr_vsplat(0));
}

static void evaluate(kr_path_pool *pool, kr_vertices *vertices, kr_mask lanes,
                     const kr_light_samples *light, kr_bsdf_values *values) {
    (void)pool, (void)lanes;
    values->pdf = cosine_pdf(vertices, light->direction);
    values->total = kr_vscale(vertices->albedo, values->pdf);
}

/* Samples the cosine-weighted hemisphere about the shading normal. */
static kr_mask sample(kr_path_pool *pool, kr_vertices *vertices, kr_mask lanes,
                      const kr_vsampler *sampler, int branch, kr_bsdf_samples *samples) {
    (void)branch;
    kr_vuv u = kr_vsampler_get_2d(pool->tracer->sobol_pairs, sampler, KR_SET_BSDF);
    kr_vvec3 local = kr_vspherical_direction(kr_vsqrt(u.u), kr_vsqrt(1 - u.u), 2 * KR_PI * u.v);
    samples->wi = kr_vnormalize(kr_vfrom_frame_about(vertices->axis, local));
    samples->weight = vertices->albedo;
    samples->pdf = cosine_pdf(vertices, samples->wi);
    return lanes & kr_vpositive(samples->pdf);
}

/* Builds the interaction of a hit that is not on a flat triangle, and copies it to its lane. */
static kr_uv find_interaction(const kr_world *world, kr_vertices *vertices, int lane) {
    const kr_path *path = vertices->packet.paths[lane];
    kr_interaction *at = &vertices->lanes[lane].at;
    kr_interaction_at(world, &path->ray, &path->hit, at);
    kr_interaction_smooth(at);
    float side = kr_dot(at->point.normal, at->wo) < 0 ? -1 : 1;
    kr_vset_lane(&vertices->context.position, lane, at->origin);
    kr_vset_lane(&vertices->context.normal, lane, at->point.normal * side);
    kr_vset_lane(&vertices->axis, lane, at->point.shading_normal * side);
    return at->point.uv;
}

/* Finds each hit's position, normals and albedo. */
static void find_interactions(kr_path_pool *pool, kr_vertices *vertices) {
    const kr_world *world = pool->tracer->world;
    kr_path *const *paths = vertices->packet.paths;
    kr_vertices_reset(vertices, evaluate);
    const kr_ray *rays[KR_LANES];
    const kr_hit *hits[KR_LANES];
    for (int lane = 0; lane < KR_LANES; lane++) {
        rays[lane] = &paths[lane]->ray;
        hits[lane] = &paths[lane]->hit;
    }
    kr_prefetch_interactions(world, vertices->packet.active, hits);
    kr_mask is_flat =
        kr_flat_triangle_interactions(world, vertices->packet.active, rays, hits,
                                      &vertices->context.position, &vertices->context.normal);
    vertices->axis = vertices->context.normal;
    vertices->has_interaction = vertices->packet.active & ~is_flat;

    const kr_input *colors[KR_LANES];
    kr_uv uvs[KR_LANES];
    KR_FOR_LANES (lane, vertices->packet.active) {
        const kr_hit *hit = hits[lane];
        const kr_material *material = paths[lane]->material;
        kr_uv uv = {0};
        if (!kr_has_lane(is_flat, lane))
            uv = find_interaction(world, vertices, lane);
        else if (material->lambertian_color->map)
            uv = kr_mesh_uv(&world->instances.items[hit->id.instance].shape->mesh,
                            hit->id.primitive, (kr_uv){hit->u, hit->v});
        colors[lane] = material->lambertian_color;
        uvs[lane] = uv;
        kr_input_prefetch(colors[lane], uv);
        if (paths[lane]->depth == 0)
            paths[lane]->sample->first_material = material;
    }
    kr_rgb albedos[KR_LANES] = {0};
    KR_FOR_LANES (lane, vertices->packet.active)
        albedos[lane] = kr_input_color(colors[lane], uvs[lane]);
    vertices->albedo = kr_vxyz(kr_vload(albedos));
}

static void set_up_bsdfs(kr_path_pool *pool, kr_vertices *vertices, kr_vertex_sampling *sampling) {
    kr_vpath_load(vertices->packet.paths, &vertices->state);
    kr_vstore(vertices->origins, kr_vxyzw(vertices->context.position, kr_vsplat(0)));
    kr_plan_surface_sampling(pool, vertices, sampling);
    sampling->bsdf.sample = sample;
}

const kr_shading kr_lambertian_shading = {find_interactions, set_up_bsdfs};
