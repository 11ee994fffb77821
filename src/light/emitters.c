/* Listing the emitters of the local lights with their bounds, and building the tree over them. */
#include "light/light_sampler.h"

/* Widens a spot light's beam by this many radians, since floats resolve a narrow one poorly. */
#define BEAM_MARGIN 2e-3F

/* Diffuse triangles are copied only if there are at most this many emitters. With more, the copies
 * would take much memory, and would save little beside the descent of the tree. */
enum { MAX_EMITTERS_TO_COPY = 1 << 18 };

/* Returns the spread of a point or spot light, as in kr_light_bounds. A beam of more than a
 * hemisphere counts as a cone of normals, so that its importance does not fade before its edge. */
static float spread_of_beam(const kr_light *light) {
    float half_angle = acosf(kr_clamp(light->cone_cosine, -1, 1)) + BEAM_MARGIN;
    return half_angle < KR_PI / 2 ? half_angle - KR_PI / 2 : kr_min(half_angle, KR_PI);
}

/* Returns the bounds of a whole light. `mesh_boxes` has the box of each mesh that has been needed
 * so far, by its shape's index, so that a mesh is measured once for all its instances. */
static kr_light_bounds bounds_of_light(const kr_light *light, kr_box *mesh_boxes) {
    kr_light_bounds bounds = {.low = light->center,
                              .high = light->center,
                              .point = light->center,
                              .axis = kr_normalize_or(light->axis, kr_vec(0, 0, 1)),
                              .power = light->power};
    if (light->type == KR_EMITTER_POINT) {
        bounds.spread = spread_of_beam(light);
        return bounds;
    }
    const kr_shape *shape = light->instance->shape;
    kr_box box;
    if (shape->kind == KR_SHAPE_QUADRIC) {
        box = kr_quadric_bounds(&shape->quadric);
    } else {
        if (kr_box_is_empty(&mesh_boxes[shape->index]))
            mesh_boxes[shape->index] = kr_mesh_bounds(&shape->mesh);
        box = kr_box_transform(&mesh_boxes[shape->index], &light->instance->transform);
    }
    bounds.low = kr_narrow(box.low);
    bounds.high = kr_narrow(box.high);
    bounds.point = kr_narrow(kr_box_center(&box));
    bounds.spread = light->type == KR_EMITTER_RECT || light->type == KR_EMITTER_DISK ? 0 : KR_PI;
    return bounds;
}

/* The emitters that have been listed so far. */
typedef struct listing {
    const kr_light_builder *builder;
    kr_light_sampler *sampler;
    kr_arena scratch;
    KR_ARRAY(kr_light_bounds) bounds; /* of each of the sampler's emitters */
} listing;

/* Adds an emitter, and gives its index. */
static kr_status add_emitter(listing *l, kr_emitter emitter, const kr_light_bounds *bounds,
                             uint32_t *index) {
    kr_error *error = l->builder->error;
    if (l->bounds.count == KR_MAX_EMITTERS)
        return kr_fail(error, NULL, "there are more than %d lights and emissive triangles",
                       KR_MAX_EMITTERS);
    *index = (uint32_t)l->bounds.count;
    KR_TRY(KR_PUSH(&l->scratch, l->bounds, *bounds, error));
    return KR_PUSH(l->builder->arena, l->sampler->emitters, emitter, error);
}

static kr_status add_triangles(listing *l, kr_light *light) {
    for (uint32_t i = 0; i < light->instance->shape->mesh.triangle_count; i++) {
        kr_light_bounds bounds;
        if (kr_mesh_light_triangle_bounds(light, i, &bounds))
            KR_TRY(add_emitter(l, (kr_emitter){light, i}, &bounds, &light->triangle_emitters[i]));
    }
    return KR_OK;
}

static kr_status list_and_build(listing *l) {
    const kr_light_builder *builder = l->builder;
    const kr_light_group *local = &l->sampler->groups[KR_GROUP_LOCAL];
    kr_box *mesh_boxes = NULL;
    KR_TRY(KR_ALLOC(&l->scratch, mesh_boxes, builder->world->shape_count, builder->error));
    for (size_t i = 0; i < builder->world->shape_count; i++)
        mesh_boxes[i] = KR_EMPTY_BOX;
    for (size_t i = 0; i < local->lights.count; i++) {
        kr_light *light = local->lights.items[i];
        if (light->triangle_emitters) {
            KR_TRY(add_triangles(l, light));
        } else {
            kr_light_bounds bounds = bounds_of_light(light, mesh_boxes);
            KR_TRY(add_emitter(l, (kr_emitter){light, KR_NO_INDEX}, &bounds, &light->emitter));
        }
    }
    return kr_light_sampler_uses_tree(l->sampler, KR_GROUP_LOCAL)
               ? kr_light_tree_build(&l->sampler->tree, l->bounds.items, l->bounds.count,
                                     builder->arena, builder->error)
               : KR_OK;
}

static kr_status copy_diffuse_triangles(const kr_light_builder *builder,
                                        kr_light_sampler *sampler) {
    size_t count = sampler->emitters.count;
    if (!sampler->has_objects || count > MAX_EMITTERS_TO_COPY)
        return KR_OK;
    KR_TRY(KR_ALLOC(builder->arena, sampler->diffuse_triangles, count, builder->error));
    for (size_t i = 0; i < count; i++) {
        kr_emitter emitter = sampler->emitters.items[i];
        if (emitter.triangle != KR_NO_INDEX)
            sampler->diffuse_triangles[i] =
                kr_mesh_light_diffuse_triangle(emitter.light, emitter.triangle);
    }
    return KR_OK;
}

kr_status kr_light_sampler_build_tree(const kr_light_builder *builder, kr_light_sampler *sampler) {
    listing l = {.builder = builder, .sampler = sampler};
    kr_status status = list_and_build(&l);
    kr_arena_free(&l.scratch);
    return status == KR_OK ? copy_diffuse_triangles(builder, sampler) : status;
}
