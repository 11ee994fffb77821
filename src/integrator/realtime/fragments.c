#include "integrator/realtime/fragments.h"

/* A floor on the cosine between a ray and a card, which keeps a footprint finite. */
#define MIN_CARD_COSINE 1e-4

/* Returns how far a card's UVs change across one pixel, by the ray differentials of Igehy 1999,
 * "Tracing Ray Differentials". */
static kr_uv footprint_at(const kr_tracer *tracer, const kr_ray *ray, const kr_hit *hit) {
    const kr_camera *camera = tracer->camera;
    const kr_instance *instance = &tracer->world->instances.items[hit->id.instance];
    const kr_mesh *mesh = &instance->shape->mesh;
    const kr_dvec3 position = kr_widen(ray->line.origin + ray->line.direction * hit->distance);
    const double depth = camera->is_orthographic
                             ? 1
                             : kr_ddot(kr_dsub(position, camera->frame.origin), camera->frame.z);
    const double scale = depth * exp2(tracer->hair_pass->settings.cards.mip_bias);
    const kr_dvec3 direction = kr_widen(kr_instance_local_line(instance, ray->line).direction);
    const kr_dvec3 normal = kr_dnormalize(kr_mesh_area_vector(mesh, hit->id.primitive));
    const double cosine = kr_ddot(normal, direction);
    const kr_uv corner = kr_mesh_uv(mesh, hit->id.primitive, (kr_uv){0, 0});
    kr_uv footprint = {0};
    for (int axis = 0; axis < 2; axis++) {
        kr_dvec3 step =
            kr_dscale(axis ? camera->frame.y : camera->frame.x, camera->pixel_size[axis] * scale);
        step = instance->is_instanced ? kr_transform_vector(&instance->inverse, step) : step;
        step = kr_dstep(step, direction,
                        -kr_ddot(normal, step) /
                            copysign(fmax(fabs(cosine), MIN_CARD_COSINE), cosine));
        const kr_uv moved = kr_mesh_uv(mesh, hit->id.primitive,
                                       kr_mesh_barycentric_offset(mesh, hit->id.primitive, step));
        footprint = (kr_uv){kr_max(footprint.u, fabsf(moved.u - corner.u)),
                            kr_max(footprint.v, fabsf(moved.v - corner.v))};
    }
    return footprint;
}

void kr_fragment_interaction(const kr_tracer *tracer, const kr_ray *ray, const kr_hit *hit,
                             kr_interaction *at) {
    const kr_world *world = tracer->world;
    if (tracer->hair_pass->settings.cards.mip_maps &&
        kr_instance_is_card(&world->instances.items[hit->id.instance], hit->id.primitive))
        kr_interaction_at_card(world, ray, hit, footprint_at(tracer, ray, hit), at);
    else
        kr_interaction_at(world, ray, hit, at);
    at->point.path.camera_up = kr_narrow(tracer->camera->frame.y);
    at->point.path.to_scene = &world->to_scene;
}

/* Starts a search of the widened strands, and finds its first hit. */
static void search_strands(kr_fragment_list *list, kr_ribbon_order order, float t_min) {
    kr_ribbon_search *search = &list->search;
    search->order = order;
    search->t_min = t_min;
    search->next_rank = search->count = search->given = 0;
    search->is_last_batch = false;
    list->ribbon = kr_wide_strands_next(list->tracer->hair_pass->wide_strands, &list->ray, search);
}

/* Whether a k-buffer has given all the strands that it sorts. */
static bool is_k_buffer_full(const kr_fragment_list *list) {
    const kr_thin_strands_params *thin = &list->tracer->hair_pass->settings.thin_strands;
    return thin->type == KR_THIN_STRANDS_K_BUFFER && list->sorted == thin->layers;
}

void kr_fragment_list_start(const kr_tracer *tracer, const kr_ray *ray, kr_fragment_list *list) {
    const kr_hair_pass *pass = tracer->hair_pass;
    list->tracer = tracer;
    list->ray = *ray;
    list->ribbon = NULL;
    list->sorted = 0;
    list->next_card = 0;
    list->card_count = pass->draws_cards ? kr_accel_gather_cards(pass->accel, ray, list->cards,
                                                                 KR_MAX_CARD_FRAGMENTS)
                                         : 0;
    if (pass->wide_strands)
        search_strands(list, is_k_buffer_full(list) ? KR_LAST_DRAWN_FIRST : KR_NEAREST_FIRST, 0);
}

/* The opacity of a fragment's material. */
static float opacity_of(const kr_tracer *tracer, const kr_hair_fragment *fragment) {
    const kr_primitive_id id = fragment->hit.id;
    const kr_instance *instance = &tracer->world->instances.items[id.instance];
    const kr_material *material = kr_instance_material(instance, id.primitive);
    if (instance->is_hidden_from_camera)
        return 0;
    if (!(material->traits & KR_HAS_ALPHA_CUTOUT))
        return 1;
    kr_interaction at;
    kr_fragment_interaction(tracer, &fragment->ray, &fragment->hit, &at);
    return kr_material_opacity(material, &at.point);
}

static void take_card(kr_fragment_list *list, kr_hair_fragment *fragment) {
    const kr_cards_params *cards = &list->tracer->hair_pass->settings.cards;
    fragment->hit = list->cards[list->next_card++];
    fragment->alpha = opacity_of(list->tracer, fragment);
    if (cards->type == KR_CARDS_ALPHA_TEST)
        fragment->alpha = fragment->alpha >= cards->cutoff;
}

/* Dithering is a hashed alpha test (Wyman and McGuire 2017, "Hashed Alpha Testing"). Behind its
 * sorted fragments, a k-buffer blends each strand over those that were drawn before it. */
static void take_strand(kr_fragment_list *list, kr_hair_fragment *fragment) {
    const kr_hair_pass *pass = list->tracer->hair_pass;
    const kr_ribbon_hit ribbon = *list->ribbon;
    kr_ribbon_hit_to_strand(pass->world, &ribbon, &fragment->ray, &fragment->hit);
    fragment->alpha = ribbon.alpha * opacity_of(list->tracer, fragment);
    if (pass->settings.thin_strands.type == KR_THIN_STRANDS_DITHERED) {
        kr_random random =
            kr_random_stream(kr_hash(list->ray.seed, ribbon.id.instance), ribbon.id.primitive);
        fragment->alpha = kr_random_next(&random) < fragment->alpha;
    }
    const bool is_sorting = list->search.order == KR_NEAREST_FIRST;
    list->sorted += is_sorting;
    if (is_sorting && is_k_buffer_full(list))
        search_strands(list, KR_LAST_DRAWN_FIRST, ribbon.distance);
    else
        list->ribbon = kr_wide_strands_next(pass->wide_strands, &list->ray, &list->search);
}

bool kr_fragment_list_next(kr_fragment_list *list, kr_hair_fragment *fragment) {
    do {
        const kr_hit *card =
            list->next_card < list->card_count ? &list->cards[list->next_card] : NULL;
        fragment->ray = list->ray;
        if (card && (!list->ribbon || card->distance < list->ribbon->distance))
            take_card(list, fragment);
        else if (list->ribbon)
            take_strand(list, fragment);
        else
            return false;
    } while (!(fragment->alpha > 0));
    return true;
}
