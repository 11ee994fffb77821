/* Building interactions from hits, offsetting ray origins, and the stochastic alpha test. */
#include "world/interaction.h"

#include "geometry/terminator.h"

#include <string.h>

static kr_vec3 transform_tangent(const kr_instance *instance, kr_vec3 v) {
    return kr_narrow(kr_dnormalize(kr_transform_vector(&instance->transform, kr_widen(v))));
}

static kr_dvec3 transform_normal(const kr_instance *instance, kr_vec3 n) {
    return kr_transform_normal(&instance->inverse, kr_widen(n));
}

/* Transforms a shading point, with its error bound, from object space to render space. */
static void transform_point(const kr_instance *instance, kr_shape_point *point) {
    const kr_transform *t = &instance->transform;
    kr_dvec3 normal = transform_normal(instance, point->normal);
    double normal_scale = kr_dlength(normal);
    kr_vec3 local = kr_abs4(point->position);
    /* Embree takes rays into the shape's space in floats, and every term of that rounds. */
    kr_vec3 terms = kr_abs4(kr_narrow(t->x)) * local[0] + kr_abs4(kr_narrow(t->y)) * local[1] +
                    kr_abs4(kr_narrow(t->z)) * local[2] + kr_abs4(kr_narrow(t->origin));
    point->error = point->error / (float)normal_scale + 2 * KR_ROUNDING * kr_max3(terms);
    point->position = kr_narrow(kr_transform_point(t, kr_widen(point->position)));
    point->normal = kr_narrow(kr_dscale(normal, 1 / normal_scale));
    point->shading_normal =
        kr_narrow(kr_dnormalize(transform_normal(instance, point->shading_normal)));
    if (kr_equal3(point->tangent, kr_splat(0)))
        return;
    point->tangent = transform_tangent(instance, point->tangent);
    point->bitangent = transform_tangent(instance, point->bitangent);
    if (instance->shape->kind == KR_SHAPE_STRANDS && kr_transform_determinant(t) < 0) {
        point->h = -point->h; /* a strand's cross-section is right-handed, even in a mirror */
        point->uv.v = 1 - point->uv.v;
        point->bitangent = -point->bitangent;
    }
}

/* Flips the normals of a point in object space, if need be, to point out of the mesh's solid. */
static void face_outward(const kr_instance *instance, size_t triangle, kr_shape_point *point) {
    const kr_shells *shells = instance->shape->shells;
    uint32_t shell = shells->of_triangle[triangle];
    if (!shells->list.items[shell].is_closed ||
        !(kr_instance_material(instance, triangle)->traits & KR_IS_SOLID))
        return;
    kr_dvec3 by_winding = kr_mesh_area_vector(&instance->shape->mesh, triangle);
    bool is_inward =
        (kr_ddot(by_winding, kr_widen(point->normal)) < 0) != shells->is_wound_inward[triangle];
    if (is_inward != (instance->is_cavity && instance->is_cavity[shell])) {
        point->normal = -point->normal;
        point->shading_normal = -point->shading_normal;
    }
}

static void point_to_render_space(const kr_instance *instance, size_t primitive,
                                  kr_shape_point *point) {
    if (instance->shape->shells)
        face_outward(instance, primitive, point);
    if (instance->is_instanced)
        transform_point(instance, point);
}

kr_shape_point kr_instance_mesh_point(const kr_instance *instance, size_t triangle,
                                      kr_uv barycentrics) {
    kr_shape_point point = kr_mesh_point_at(&instance->shape->mesh, triangle, barycentrics);
    point_to_render_space(instance, triangle, &point);
    return point;
}

/* The surface of an area light has no material, and is described in full. */
static bool reads_tangents(const kr_material *material) {
    return !material || !(material->traits & KR_IGNORES_TANGENTS);
}

/* Clears what a hit on a mesh or a quadric may leave unset. That is faster than clearing all. */
static void clear_optional_fields(kr_shape_point *point) {
    point->tangent = point->bitangent = point->color = kr_splat(0);
    point->uv = point->root_uv = (kr_uv){0};
    memset(point->extra_uvs, 0, sizeof point->extra_uvs);
    point->h = 0;
    point->strand = 0;
    point->is_card = false;
    point->path = (kr_path_context){0};
}

/* Describes a hit in object space, with only what its material reads. */
static void set_shape_point(const kr_shape *shape, const kr_material *material,
                            const kr_shape_hit *hit, kr_shape_point *point) {
    if (shape->kind == KR_SHAPE_STRANDS) {
        *point = kr_segments_point(&shape->segments, hit);
        return;
    }
    bool needs_tangents = reads_tangents(material),
         needs_uv = needs_tangents || material->traits & KR_IS_TEXTURED;
    clear_optional_fields(point);
    if (shape->kind == KR_SHAPE_QUADRIC) {
        kr_dvec3 local = kr_quadric_local_hit(&shape->quadric, hit);
        kr_quadric_set_point(&shape->quadric, local, point);
        if (needs_uv)
            kr_quadric_set_uv(&shape->quadric, local, point);
        return;
    }
    kr_uv weights = {hit->u, hit->v};
    kr_mesh_set_hit_point(&shape->mesh, hit, point);
    if (needs_uv)
        point->uv = kr_mesh_uv(&shape->mesh, hit->primitive, weights);
    if (needs_uv && shape->mesh.color_indices)
        point->color = kr_mesh_color(&shape->mesh, hit->primitive, weights);
    if (needs_uv && shape->mesh.extra_uv_indices[0])
        kr_mesh_set_extra_uvs(&shape->mesh, hit->primitive, weights, point);
    if (needs_tangents)
        kr_mesh_set_tangents(&shape->mesh, hit->primitive, weights, point);
}

/* Returns the origin for rays that leave on the side of `wo`. The incoming ray was unoccluded, so a
 * point a little back along it is on the right side of every other surface too: of the wall in a
 * corner, or of the scalp at a root. A strand needs no offset along its normal, since rays pass
 * through the strand that they leave. */
static kr_vec3 offset_ray_origin(const kr_interaction *at, float distance) {
    const kr_shape_point *point = &at->point;
    float rounding = 2 * KR_ROUNDING * (distance + kr_max3(kr_abs4(point->position)));
    kr_vec3 origin = point->position + at->wo * kr_min(rounding, distance);
    if (at->instance->shape->kind == KR_SHAPE_STRANDS)
        return origin;
    float offset = point->error + KR_NORMAL_OFFSET_FRACTION * rounding;
    return origin + point->normal * (kr_dot(point->normal, at->wo) < 0 ? -offset : offset);
}

/* Builds all of an interaction, but leaves a card as a surface. */
static inline void describe_hit(const kr_world *world, const kr_ray *ray, const kr_hit *hit,
                                kr_interaction *at) {
    const kr_instance *instance = &world->instances.items[hit->id.instance];
    kr_shape_hit local = {kr_instance_local_line(instance, ray->line),
                          hit->distance,
                          hit->id.primitive,
                          hit->u,
                          hit->v,
                          hit->normal};
    at->material = kr_instance_material(instance, hit->id.primitive);
    set_shape_point(instance->shape, at->material, &local, &at->point);
    point_to_render_space(instance, hit->id.primitive, &at->point);
    at->point.error += hit->clearance;
    at->point.path.seed = ray->seed;
    at->point.path.from_camera = ray->from_camera;
    at->wo = -ray->line.direction;
    at->id = hit->id;
    at->instance = instance;
    at->barycentrics = (kr_uv){hit->u, hit->v};
    at->coincident = NULL;
    at->other_layer = KR_COINCIDENT_NONE;
    at->is_gap_behind = false;
    at->face_normal = at->point.normal;
    at->normal_spread = 0;
    at->origin = offset_ray_origin(at, hit->distance);
}

static void turn_card_into_strand(kr_interaction *at) {
    kr_random random = {kr_hash4(at->point.path.seed, at->point.position)};
    kr_card_make_strand(at->material->card, kr_random_next(&random), &at->point);
}

void kr_interaction_at(const kr_world *world, const kr_ray *ray, const kr_hit *hit,
                       kr_interaction *at) {
    describe_hit(world, ray, hit, at);
    if (kr_interaction_hair(at) == KR_HAIR_CARD)
        turn_card_into_strand(at);
}

void kr_interaction_at_card(const kr_world *world, const kr_ray *ray, const kr_hit *hit,
                            kr_uv footprint, kr_interaction *at) {
    describe_hit(world, ray, hit, at);
    at->point.path.footprint = footprint;
    turn_card_into_strand(at);
}

/* A sphere's point is found from its normal, which floats hold better than its position. */
kr_shape_point kr_interaction_nearby(const kr_interaction *at, kr_vec3 offset) {
    const kr_instance *instance = at->instance;
    kr_shape_point point;
    if (instance->shape->kind == KR_SHAPE_QUADRIC) {
        const kr_quadric *sphere = &instance->shape->quadric;
        kr_dvec3 local =
            kr_dnormalize(kr_transform_normal(&sphere->transform, kr_widen(at->point.normal)));
        point = kr_quadric_point_at(
            sphere, kr_dstep(local, kr_transform_vector(&sphere->inverse, kr_widen(offset)), 1));
    } else {
        kr_dvec3 local = instance->is_instanced
                             ? kr_transform_vector(&instance->inverse, kr_widen(offset))
                             : kr_widen(offset);
        kr_uv step = kr_mesh_barycentric_offset(&instance->shape->mesh, at->id.primitive, local);
        point = kr_instance_mesh_point(
            instance, at->id.primitive,
            (kr_uv){at->barycentrics.u + step.u, at->barycentrics.v + step.v});
    }
    point.path = at->point.path;
    return point;
}

kr_vec3 kr_interaction_tangent(const kr_interaction *at) {
    return kr_interaction_on_strand(at) || reads_tangents(at->material)
               ? at->point.tangent
               : kr_interaction_nearby(at, kr_splat(0)).tangent;
}

/* Coincident faces have no room between them for a smooth surface, and a hair card scatters to all
 * sides, so neither is smoothed. */
void kr_interaction_smooth(kr_interaction *at) {
    const kr_shape *shape = at->instance->shape;
    if (shape->kind != KR_SHAPE_MESH || at->coincident || at->other_layer || at->point.is_card)
        return;
    at->normal_spread = kr_mesh_normal_spread(&shape->mesh, at->id.primitive);
    if (at->normal_spread > 0)
        at->point.normal = kr_terminator_horizon_normal(&at->point, at->wo, at->normal_spread);
}

/* A ray into a solid is never offset, since it would skip part of the medium. */
kr_vec3 kr_interaction_terminator_offset(const kr_interaction *at, kr_vec3 direction) {
    bool is_in_front = kr_dot(at->point.normal, direction) >= 0;
    kr_vec3 side = is_in_front ? at->face_normal : -at->face_normal;
    float fraction = kr_terminator_offset_weight(kr_dot(side, direction), at->normal_spread);
    if (fraction == 0 || (!is_in_front && at->material->traits & KR_IS_SOLID))
        return kr_splat(0);
    const kr_instance *instance = at->instance;
    if (instance->is_instanced)
        side = kr_direction_of(kr_transform_normal(&instance->transform, kr_widen(side)), side);
    kr_vec3 offset =
        kr_terminator_offset(&instance->shape->mesh, at->id.primitive, at->barycentrics, side) *
        fraction;
    return instance->is_instanced
               ? kr_narrow(kr_transform_vector(&instance->transform, kr_widen(offset)))
               : offset;
}

/* Returns one segment that stands for all those that a ray meets in one crossing of a strand, so
 * that they share one alpha test. */
static uint32_t first_segment_of_crossing(const kr_instance *instance, const kr_ray *ray,
                                          uint32_t segment) {
    kr_line line = kr_instance_local_line(instance, ray->line);
    while (segment > 0 &&
           kr_segments_is_self_hit(&instance->shape->segments, &line, segment - 1, segment))
        segment--;
    return segment;
}

/* The winding decides which side is the back, in the shape's own space, as it does in glTF. */
static bool is_back_face(const kr_instance *instance, const kr_ray *ray, uint32_t triangle) {
    return instance->shape->kind == KR_SHAPE_MESH &&
           kr_ddot(kr_mesh_area_vector(&instance->shape->mesh, triangle),
                   kr_widen(kr_instance_local_line(instance, ray->line).direction)) > 0;
}

bool kr_hit_passes_alpha_test(const kr_world *world, const kr_ray *ray, const kr_hit *hit) {
    const kr_instance *instance = &world->instances.items[hit->id.instance];
    if (instance->is_hidden_from_camera && ray->from_camera)
        return false;
    if (ray->cards != KR_CARDS_BY_ALPHA_TEST) {
        bool is_card = kr_instance_is_card(instance, hit->id.primitive);
        if (is_card || ray->cards == KR_CARDS_ONLY)
            return is_card && ray->cards == KR_CARDS_ONLY;
    }
    const kr_material *material = kr_instance_material(instance, hit->id.primitive);
    if (material && material->traits & KR_CULLS_BACKFACES && ray->from_camera &&
        is_back_face(instance, ray, hit->id.primitive))
        return false;
    if (!material || !(material->traits & KR_HAS_ALPHA_CUTOUT))
        return true;
    kr_interaction at;
    kr_interaction_at(world, ray, hit, &at);
    uint64_t key = ray->seed >> KR_SEED_VERTEX_BITS;
    if (!(material->traits & KR_IS_SOLID)) {
        uint32_t primitive = hit->id.primitive;
        if (kr_interaction_on_strand(&at))
            primitive = first_segment_of_crossing(at.instance, ray, primitive);
        key = kr_hash(ray->seed, 2 * (uint64_t)primitive + (kr_dot(at.point.normal, at.wo) < 0));
        /* A manifold walk needs the cutouts to stay where they are while its rays turn. */
        if (!(material->traits & KR_CASTS_CAUSTICS) || kr_interaction_on_strand(&at))
            key = kr_hash4(key, at.wo);
    }
    kr_random random = kr_random_stream(key, hit->id.instance);
    return kr_random_next(&random) < kr_material_opacity(material, &at.point);
}
