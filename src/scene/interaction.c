#include "scene/interaction.h"

static kr_vec3 moved_tangent(const kr_placement *placement, kr_vec3 v) {
    return kr_narrow(kr_dnormalize(kr_transform_vector(&placement->transform, kr_widen(v))));
}

static kr_dvec3 moved_normal(const kr_placement *placement, kr_vec3 n) {
    return kr_transform_normal(&placement->inverse, kr_widen(n));
}

void kr_placement_transform_point(const kr_placement *placement, kr_shape_point *point) {
    const kr_transform *t = &placement->transform;
    kr_dvec3 normal = moved_normal(placement, point->normal);
    double thinning = kr_dlength(normal);
    kr_vec3 local = kr_abs4(point->position);
    /* Embree takes rays into the shape's space in floats, and every term of that rounds. */
    kr_vec3 terms = kr_abs4(kr_narrow(t->x)) * local[0] + kr_abs4(kr_narrow(t->y)) * local[1] +
                    kr_abs4(kr_narrow(t->z)) * local[2] + kr_abs4(kr_narrow(t->origin));
    point->error = point->error / (float)thinning + 2 * KR_ROUNDING * kr_max3(terms);
    point->position = kr_narrow(kr_transform_point(t, kr_widen(point->position)));
    point->normal = kr_narrow(kr_dscale(normal, 1 / thinning));
    point->shading_normal =
        kr_narrow(kr_dnormalize(moved_normal(placement, point->shading_normal)));
    point->tangent = moved_tangent(placement, point->tangent);
    point->bitangent = moved_tangent(placement, point->bitangent);
    if (kr_transform_determinant(t) < 0)
        point->h = -point->h;
}

static kr_shape_point shape_point(const kr_shape *shape, const kr_shape_hit *hit) {
    switch (shape->kind) {
    case KR_SHAPE_STRANDS:
        return kr_segments_point(&shape->segments, hit);
    case KR_SHAPE_MESH:
        return kr_mesh_point(&shape->mesh, hit);
    default:
        return kr_quadric_point(&shape->quadric, hit);
    }
}

/* The incoming ray was clear, so a point a little back along it is on the right side of every
 * other surface too: of the wall in a corner, or of the scalp at a root. A strand needs no more,
 * since rays know to pass through it. */
static kr_vec3 next_origin(const kr_interaction *at, float distance) {
    const kr_shape_point *point = &at->point;
    float rounding = 2 * KR_ROUNDING * (distance + kr_max3(kr_abs4(point->position)));
    kr_vec3 origin = point->position + at->wo * kr_min(rounding, distance);
    if (at->placement->shape->kind == KR_SHAPE_STRANDS)
        return origin;
    float offset = point->error + 0.01F * rounding;
    return origin + point->normal * (kr_dot(point->normal, at->wo) < 0 ? -offset : offset);
}

static kr_line in_shape_space(const kr_placement *placement, kr_line line) {
    if (!placement->is_instanced)
        return line;
    kr_dline moved = kr_dline_transform(&placement->inverse, kr_line_widen(line));
    return (kr_line){kr_narrow(moved.origin), kr_narrow(moved.direction)};
}

void kr_interaction_at(const kr_world *world, const kr_ray *ray, const kr_hit *hit,
                       kr_interaction *at) {
    const kr_placement *placement = &world->placements.items[hit->piece.placement];
    kr_shape_hit local = {in_shape_space(placement, ray->line),
                          hit->distance,
                          hit->piece.primitive,
                          hit->u,
                          hit->v,
                          hit->normal};
    at->point = shape_point(placement->shape, &local);
    if (placement->is_instanced)
        kr_placement_transform_point(placement, &at->point);
    at->point.path.seed = ray->seed;
    at->point.path.from_camera = ray->from_camera;
    at->wo = -ray->line.direction;
    at->piece = hit->piece;
    at->placement = placement;
    at->material = kr_placement_material(placement, hit->piece.primitive);
    at->boundary = NULL;
    at->origin = next_origin(at, hit->distance);
    if (at->material && at->material->card && !kr_interaction_on_strand(at)) {
        kr_random random = {kr_hash4(ray->seed, at->point.position)};
        kr_card_make_strand(at->material->card, kr_random_next(&random), &at->point);
    }
}

/* The same for all the segments that a ray meets in one passage through a strand. */
static uint32_t first_of_passage(const kr_placement *placement, const kr_ray *ray,
                                 uint32_t segment) {
    kr_line line = in_shape_space(placement, ray->line);
    while (segment > 0 &&
           kr_segments_same_passage(&placement->shape->segments, &line, segment - 1, segment))
        segment--;
    return segment;
}

bool kr_hit_is_present(const kr_world *world, const kr_ray *ray, const kr_hit *hit) {
    const kr_material *material =
        kr_placement_material(&world->placements.items[hit->piece.placement], hit->piece.primitive);
    if (!(material->traits & KR_HAS_HOLES))
        return true;
    kr_interaction at;
    kr_interaction_at(world, ray, hit, &at);
    uint64_t key = ray->seed;
    if (!(material->traits & KR_IS_SOLID)) {
        uint32_t piece = hit->piece.primitive;
        if (kr_interaction_on_strand(&at))
            piece = first_of_passage(at.placement, ray, piece);
        key = kr_hash4(kr_hash(key, 2 * (uint64_t)piece + (kr_dot(at.point.normal, at.wo) < 0)),
                       at.wo);
    }
    kr_random random = kr_random_stream(key, hit->piece.placement);
    return kr_random_next(&random) < kr_material_opacity(material, &at.point);
}
