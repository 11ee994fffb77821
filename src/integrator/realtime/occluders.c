#include "integrator/realtime/occluders.h"

/* An opaque card has an infinite optical depth, which could not be filtered. So it counts as this
 * opaque. */
#define MAX_CARD_OPACITY 0.99F

static void visit_segments(const kr_instance *instance, uint32_t stride,
                           const kr_occluder_visitor *visitor) {
    const kr_segments *segments = &instance->shape->segments;
    const kr_float4 widening = {1, 1, 1, (float)stride};
    kr_shape_point root = {0};
    for (uint32_t i = 0; i < segments->count; i++) {
        const uint32_t strand = kr_segments_strand(segments, i);
        if (strand % stride)
            continue;
        const kr_float4 *ends = &segments->vertices[segments->starts[i]];
        if (segments->root_uvs)
            root.root_uv = segments->root_uvs[strand];
        const kr_occluding_segment segment = {kr_instance_vertex(instance, ends[0]) * widening,
                                              kr_instance_vertex(instance, ends[1]) * widening,
                                              kr_material_opacity(instance->materials, &root)};
        visitor->segment(visitor->context, &segment);
    }
}

static void visit_cards(const kr_instance *instance, const kr_occluder_visitor *visitor) {
    for (size_t i = 0; i < instance->shape->mesh.triangle_count; i++) {
        if (!kr_instance_is_card(instance, i))
            continue;
        const kr_vec3 corner = kr_card_corner(instance, i, 0);
        const kr_occluding_triangle triangle = {
            corner,
            {kr_card_corner(instance, i, 1) - corner, kr_card_corner(instance, i, 2) - corner},
            instance,
            i};
        visitor->triangle(visitor->context, &triangle);
    }
}

void kr_visit_occluders(const kr_world *world, uint32_t stride,
                        const kr_occluder_visitor *visitor) {
    for (size_t i = 0; i < world->instances.count; i++) {
        const kr_instance *instance = &world->instances.items[i];
        if (kr_hair_is_fibers(instance->hair))
            visit_segments(instance, stride, visitor);
        else if (kr_may_have_cards(instance))
            visit_cards(instance, visitor);
    }
}

float kr_card_strand_count(const kr_occluding_triangle *triangle, kr_uv weights) {
    const kr_material *material = kr_instance_material(triangle->instance, triangle->index);
    const kr_uv uv = kr_mesh_uv(&triangle->instance->shape->mesh, triangle->index, weights);
    return -logf(1 - kr_min(kr_input_scalar(&material->card->opacity, uv), MAX_CARD_OPACITY));
}
