/* Choosing the method for a shadow, and tracing an exact one. */
#include "integrator/realtime/shadows.h"

#include "integrator/realtime/light_map.h"
#include "integrator/realtime/voxel_grid.h"

/* A shadow ray finds at most this many cards. */
enum { MAX_CARDS = 256 };

/* The least transmittance of one card, which keeps its optical depth finite. */
#define MIN_CARD_TRANSMITTANCE 1e-6F

/* A kr_strand_visitor that adds a strand to the kr_strand_shadow at `context`. */
static bool count_strand(void *context, const kr_hit *hit) {
    kr_strand_shadow *shadow = context;
    shadow->crossed++;
    shadow->depth = kr_max(shadow->depth, hit->distance);
    return true;
}

/* A card stands for strands at random places, so its optical depth is their expected number. */
static void add_cards(const kr_hair_pass *pass, const kr_ray *ray, kr_strand_shadow *shadow) {
    kr_hit hits[MAX_CARDS];
    size_t count = kr_accel_gather_cards(pass->accel, ray, hits, MAX_CARDS);
    for (size_t i = 0; i < count; i++) {
        kr_interaction at;
        kr_interaction_at(pass->world, ray, &hits[i], &at);
        const float opacity = kr_material_opacity(at.material, &at.point);
        shadow->expected -= logf(kr_max(1 - opacity, MIN_CARD_TRANSMITTANCE));
        shadow->depth = opacity > 0 ? kr_max(shadow->depth, hits[i].distance) : shadow->depth;
    }
}

static kr_strand_shadow trace(const kr_hair_pass *pass, const kr_ray *given, bool counts) {
    kr_strand_shadow shadow = {0};
    kr_ray ray = *given;
    ray.cards = KR_CARDS_SKIPPED;
    if (counts)
        kr_accel_visit_strands(pass->accel, &ray, count_strand, &shadow);
    else
        shadow.crossed = kr_accel_visibility(pass->accel, &ray) == KR_OCCLUDED;
    if (pass->has_cards && (counts || shadow.crossed == 0))
        add_cards(pass, &ray, &shadow);
    return shadow;
}

/* A lamp has one map, from its centre. A sky has one for each of its directions, and a ray reads
 * that of the nearest. */
kr_strand_shadow kr_find_strand_shadow(const kr_hair_pass *pass, const kr_light *light,
                                       const kr_ray *ray, bool counts) {
    if (kr_shadow_is_traced(pass, light))
        return trace(pass, ray, counts);
    const kr_shadows_params *settings = &pass->settings.shadows;
    if (settings->type == KR_SHADOWS_NONE)
        return (kr_strand_shadow){0};
    if (settings->type == KR_SHADOWS_VOXELS)
        return kr_voxel_grid_march(pass->voxels, ray, (float)settings->bias);
    const kr_pass_light *own = &pass->lights[light->entry];
    const int map = own->sky ? kr_sky_nearest_direction(own->sky, ray->line.direction) : 0;
    return kr_light_map_look_up(&own->maps[map], settings, ray->line.origin);
}
