/* Following a shadow ray from surface to surface, with a medium stack of its own. */
#include "integrator/transmittance/shadow_ray.h"

/* A ray that meets more surfaces than this counts as blocked, so that no geometry can trap it. */
enum { MAX_SURFACES = 4096 };

bool kr_interaction_specular(const kr_interaction *at, kr_specular_transmission *lobe) {
    const kr_material *material = at->material;
    return material && material->traits & KR_HAS_SPECULAR_TRANSMISSION &&
           !kr_interaction_on_strand(at) &&
           material->model->specular_transmission(material->data, &at->point, at->wo, lobe) &&
           (material->traits & KR_CASTS_CAUSTICS || kr_specular_is_straight(lobe));
}

kr_rgb kr_thin_wall_transmittance(const kr_interaction *at, const kr_specular_transmission *lobe,
                                  kr_random *random) {
    kr_bsdf_value weight;
    kr_specular_weight(lobe, at->material, &at->point, at->wo, -at->wo, random, &weight);
    return weight.total;
}

void kr_shadow_ray_start(kr_shadow_ray *shadow, const kr_ray *ray, const kr_medium_stack *stack) {
    shadow->ray = *ray;
    shadow->transmittance = kr_splat(1);
    shadow->length = shadow->wavelength = 0;
    kr_medium_stack_copy(&shadow->medium_stack, stack);
}

/* Whether a hit occludes the ray whatever the medium stack holds, which saves building its
 * interaction. */
static bool is_opaque(const kr_world *world, const kr_ray *ray, const kr_hit *hit) {
    const kr_material *material =
        kr_instance_material(&world->instances.items[hit->id.instance], hit->id.primitive);
    return !ray->next_layer && !(material && material->traits & (KR_IS_SOLID | KR_IS_THIN_WALL));
}

kr_shadow_end kr_shadow_ray_follow(const kr_accel *accel, const kr_world *world, kr_subset subset,
                                   kr_random *random, kr_shadow_ray *shadow,
                                   kr_specular_vertex *vertex) {
    bool ignores_occlusion = subset == KR_SUBSET_REFRACTIVE;
    kr_ray *ray = &shadow->ray;
    kr_interaction *at = &vertex->at;
    for (int surfaces = 0; surfaces < MAX_SURFACES; surfaces++) {
        kr_hit hit;
        if (!kr_accel_intersect(accel, subset, ray, &hit))
            return KR_SHADOW_ARRIVES;
        if (!ignores_occlusion && is_opaque(world, ray, &hit))
            return KR_SHADOW_BLOCKED;
        shadow->length += hit.distance;
        bool is_true_intersection = kr_medium_stack_resolve_hit(accel, world, &shadow->medium_stack,
                                                                ray, &hit, at, &vertex->coincident);
        at->point.path.wavelength = shadow->wavelength;
        bool is_specular = is_true_intersection && kr_interaction_specular(at, &vertex->lobe);
        if (is_specular && !kr_specular_is_straight(&vertex->lobe))
            return KR_SHADOW_DEFLECTED;
        if (!is_true_intersection)
            kr_medium_stack_cross(&shadow->medium_stack, world, at, -1);
        else if (!ignores_occlusion)
            shadow->transmittance *=
                is_specular ? kr_thin_wall_transmittance(at, &vertex->lobe, random) : kr_splat(0);
        if (kr_max3(shadow->transmittance) == 0)
            return KR_SHADOW_BLOCKED;
        const uint8_t cards = ray->cards;
        *ray = kr_interaction_spawn_ray(at, ray->line.direction, ray->t_max - hit.distance);
        ray->cards = cards;
    }
    return KR_SHADOW_BLOCKED;
}
